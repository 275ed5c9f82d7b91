"""The scale of an expansion: quantities that tend to infinity, each faster than every power of those before it.

It starts with the variable. Iterated logarithms are added below as they are needed, and exponentials wherever they
belong. The logarithm of each level is a function of slower levels only. A power of a level is written as
`exp(exponent * name)`, where the name stands for that logarithm, so that exponents can be any constants.
"""

from __future__ import annotations

from dataclasses import dataclass

from mfproofs.kernel.algebra.polynomial import Monomial, Poly, read, term_tree
from mfproofs.kernel.expansion.series import Sign
from mfproofs.terms.tree import Call, Expr, Sym, call

T = Sym("_large")
"""The variable, which tends to `+oo`."""


@dataclass(eq=False)
class Level:
    """`log` is its logarithm, and `size` the product of powers of levels to which that is asymptotic.

    The variable and its iterated logarithms have a `tree`, and the slowest of them has no `log` yet.
    """

    name: Sym
    tree: Expr | None = None
    log: Poly | None = None
    size: Poly | None = None

    def __pow__(self, exponent: Poly) -> Poly:
        powers = ((call("exp", term_tree(monomial | {(self.name, 1)})), k) for monomial, k in exponent)
        return Poly({frozenset(powers): 1})

    def is_power(self, atom: Expr) -> bool:
        return isinstance(atom, Call) and atom.name == "exp" and self.name.name in atom.free

    def exponent_in(self, monomial: Monomial) -> Poly:
        logarithm = Poly.sum(read(atom.children[0]) * k for atom, k in monomial if self.is_power(atom))
        return Poly({share - {(self.name, 1)}: k for share, k in logarithm})


class Scale:
    def __init__(self, sign: Sign) -> None:
        self._sign = sign
        self.variable = Level(Sym("_level0"), T)
        self.levels = [self.variable]
        """From the slowest to the fastest."""
        self._homes = {self.variable.name.name: self.variable}
        self._tops: dict[Expr, Level | None] = {}

    def house(self, name: Sym, level: Level) -> None:
        """Record that a name stands for a function of this level and slower ones."""
        self._homes[name.name] = level

    def top(self, germ: Poly) -> Level | None:
        """The fastest level that it depends on, or None for a constant."""
        return self._fastest({self.top_of(atom) for monomial in germ.terms for atom, _ in monomial})

    def top_of(self, atom: Expr) -> Level | None:
        if atom not in self._tops:
            self._tops[atom] = self._fastest(set(map(self._homes.get, atom.free)))
        return self._tops[atom]

    def is_below(self, germ: Poly, level: Level) -> bool:
        top = self.top(germ)
        return top is None or self.levels.index(top) < self.levels.index(level)

    def log(self, powers: Poly) -> Poly:
        """The logarithm of a product of powers of levels."""
        [monomial] = powers.terms
        exponents = [(level, level.exponent_in(monomial)) for level in self.levels]
        return Poly.sum(exponent * self._log_of(level) for level, exponent in exponents if exponent)

    def exponential(self, log: Poly, size: Poly, above: Level) -> Level:
        """The level whose logarithm is asymptotic to `size`. If there is none, `exp(log)` becomes that level.

        `log` is asymptotic to `size`, grows like a power of `above`, and depends on no faster level.
        """
        place = self.levels.index(above) + 1
        for level in self.levels[place:]:
            assert level.size is not None
            side = self._compare(size, level.size)
            if side == 0:
                return level
            if side < 0:
                break
            place += 1
        return self._insert(place, None, log, size)

    def _log_of(self, level: Level) -> Poly:
        if level.log is None:
            assert level.tree is not None
            level.log = level.size = self._insert(0, call("log", level.tree)) ** Poly.constant(1)
        return level.log

    def _insert(self, place: int, tree: Expr | None, log: Poly | None = None, size: Poly | None = None) -> Level:
        level = Level(Sym(f"_level{len(self.levels)}"), tree, log, size)
        self.levels.insert(place, level)
        self.house(level.name, level)
        return level

    def _compare(self, one: Poly, other: Poly) -> int:
        [left], [right] = one.terms, other.terms
        sides = (self._sign(level.exponent_in(left) - level.exponent_in(right)) for level in reversed(self.levels))
        return next(filter(None, sides), 0)

    def _fastest(self, levels: set[Level | None]) -> Level | None:
        return next((level for level in reversed(self.levels) if level in levels), None)
