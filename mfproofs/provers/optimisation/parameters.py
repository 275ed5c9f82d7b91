"""The parameters of an inequality, such as step sizes: sampled values, and exact rational functions of them.

>>> from mfproofs.language.text import to_text
>>> from mfproofs.side_conditions.scopes import scope_of
>>> L, scope = Sym("L"), scope_of(())
>>> parameters = Parameters([L], [L > 2], scope)
>>> ratio = parameters.ratio(scope.normal(L**2 - 1)) / parameters.ratio(scope.normal(L + 1))
>>> to_text(parameters.tree(ratio)), bool((ratio.values > 1).all())
('L - 1', True)
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import HOLDS
from mfproofs.evaluation.points import evaluate
from mfproofs.heuristics.semidefinite import Floats
from mfproofs.kernel.algebra.polynomial import Poly, Rational, read, term_tree
from mfproofs.kernel.goals import Inapplicable, require
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import Add, Call, Const, Div, Expr, If, Mul, Neg, Num, Pow, Rel, Sym, add, all_of, mul
from mfproofs.terms.work import spend

_DRAWS, _SAMPLES = 2000, 24
_ROUNDING, _ROOT = 1e-10, 12


@dataclass(frozen=True)
class Ratio:
    """A rational function in lowest terms, with its value at each sample.

    A sum that vanishes at all samples counts as 0. So relations among the parameters, as that between a root and its
    square, need not be known here.
    """

    above: fmpq_mpoly
    below: fmpq_mpoly
    values: Floats

    def __bool__(self) -> bool:
        return not self.above.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(-self.above, self.below, -self.values)

    def __add__(self, other: Ratio) -> Ratio:
        if not (self and other):
            return self or other
        values = self.values + other.values
        if (np.abs(values) <= _ROUNDING * np.abs(self.values)).all():
            return _reduced(0 * self.above, self.below, 0 * values)
        return _reduced(self.above * other.below + other.above * self.below, self.below * other.below, values)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return _reduced(self.above * other.above, self.below * other.below, self.values * other.values)

    def __truediv__(self, other: Ratio) -> Ratio:
        return _reduced(self.above * other.below, self.below * other.above, self.values / other.values)

    @property
    def size(self) -> int:
        return len(self.above) + len(self.below) + int(self.above.total_degree() + self.below.total_degree())


def _reduced(above: fmpq_mpoly, below: fmpq_mpoly, values: Floats) -> Ratio:
    spend(15 + len(above) * len(below))
    common = above.gcd(below)
    return Ratio(above / common, below / common, values)


class Parameters:
    """Some atoms, at sampled points that meet some constraints. The first sample is the most moderate."""

    def __init__(self, atoms: Iterable[Expr], constraints: Sequence[Rel], scope: Scope) -> None:
        self._atoms = list(dict.fromkeys(part for atom in atoms for part in _opened(atom)))
        leaves = list(dict.fromkeys(leaf for tree in (*self._atoms, *constraints) for leaf in leaves_of(tree)))
        self._names: dict[Expr, Expr] = {leaf: Sym(f"_p{k}") for k, leaf in enumerate(leaves)}
        rows = _sampled([scope.is_whole(leaf) for leaf in leaves], self._named(constraints))
        self.count, self._point = len(rows), _as_point(rows)
        self._values: dict[Expr, Floats] = {}

    def values(self, poly: Poly) -> Floats:
        """The value of a polynomial in the parameters at each sample."""
        total = np.zeros(self.count)
        for monomial, coefficient in poly:
            term = np.full(self.count, float(coefficient))
            for atom, exponent in monomial:
                term = term * self._of_atom(atom) ** float(exponent)
            total += term
        return total

    def ratio(self, poly: Poly) -> Ratio:
        total = self.constant(0)
        for monomial, coefficient in poly:
            term = self.constant(coefficient)
            for atom, exponent in monomial:
                term *= self._power(atom, exponent)
            total += term
        return total

    def constant(self, value: Rational) -> Ratio:
        above = self._ring.constant(fmpq(value.numerator, value.denominator))
        return Ratio(above, self._ring.constant(1), np.full(self.count, float(value)))

    def tree(self, ratio: Ratio) -> Expr:
        """The ratio as a product of its factors."""
        (top, above), (bottom, below) = ratio.above.factor(), ratio.below.factor()
        spend(100 + 30 * ratio.size)
        scale = _fraction(top / bottom)
        numerator = mul((scale.numerator, *(self._polynomial(part) ** int(k) for part, k in above)))
        return numerator / mul((scale.denominator, *(self._polynomial(part) ** int(k) for part, k in below)))

    @cached_property
    def _ring(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get(("p", 2 * len(self._atoms) + 1), "lex")

    def _power(self, atom: Expr, exponent: Rational) -> Ratio:
        """Each atom has two generators: itself, and a root of it for its fractional powers."""
        if isinstance(atom, Add):
            base, k = self.ratio(read(atom)), exponent
        else:
            order = 1 if exponent.denominator == 1 else _ROOT
            generator = self._ring.gen(2 * self._atoms.index(atom) + (order > 1))
            base, k = Ratio(generator, self._ring.constant(1), self._of_atom(atom) ** (1 / order)), exponent * order
        require(k.denominator == 1)
        above, below = (base.above, base.below) if k > 0 else (base.below, base.above)
        return Ratio(above ** abs(int(k)), below ** abs(int(k)), base.values ** int(k))

    def _polynomial(self, polynomial: fmpq_mpoly) -> Expr:
        def term(row: tuple[int, ...], coefficient: fmpq) -> Expr:
            exponents = (
                int(whole) + Fraction(int(part), _ROOT) for whole, part in zip(row[::2], row[1::2], strict=False)
            )
            powers = frozenset((atom, k) for atom, k in zip(self._atoms, exponents, strict=True) if k)
            return term_tree(powers, _fraction(coefficient))

        return add(term(row, coefficient) for row, coefficient in polynomial.terms())

    def _named(self, constraints: Sequence[Rel]) -> Expr:
        return all_of(replace(each, self._names) for each in constraints)

    def _of_atom(self, atom: Expr) -> Floats:
        if atom not in self._values:
            self._values[atom] = _at(replace(atom, self._names), self._point)
        return self._values[atom]


def leaves_of(tree: Expr) -> Iterator[Expr]:
    """The variables, entries, sums and calls of unknown functions, on which a tree does arithmetic."""
    if isinstance(tree, (Rel, Add, Neg, Mul, Div, Pow, Call, If, Num, Const)):
        yield from (leaf for child in tree.children for leaf in leaves_of(child))
    else:
        yield tree


def _opened(atom: Expr) -> list[Expr]:
    """A sum in a denominator is no parameter of its own."""
    return [part for inner in read(atom).atoms for part in _opened(inner)] if isinstance(atom, Add) else [atom]


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _as_point(rows: Floats) -> dict[str, Floats]:
    """One more name keeps the number of rows, if there are no columns."""
    return {f"_p{k}": column for k, column in enumerate(rows.T)} | {"_p": np.zeros(len(rows))}


def _at(tree: Expr, point: dict[str, Floats]) -> Floats:
    return np.asarray(evaluate(tree, point, FLOATS, batch=True), float)


def _sampled(are_whole: list[bool], constraints: Expr) -> Floats:
    """Rows that meet the constraints. Parameters are usually positive, so signs are drawn only if that fails."""
    rng, shape = np.random.default_rng(0), (_DRAWS, len(are_whole))
    for spread, share_negative in ((1.0, 0.0), (2.5, 0.0), (1.5, 0.3)):
        spend(500 + 100 * len(are_whole))
        logarithms = rng.normal(0, spread, shape)
        signs = np.where(rng.random(shape) < share_negative, -1, 1)
        rows = signs * np.where(are_whole, np.floor(3.5 * np.exp(logarithms)), np.exp(logarithms))
        meets = np.flatnonzero(evaluate(constraints, _as_point(rows), FLOATS, batch=True) == HOLDS)
        if len(meets) >= _SAMPLES / 2:
            moderate = meets[np.argsort((logarithms[meets] ** 2).sum(1))[len(meets) // 10]]
            return rows[[moderate, *meets[:_SAMPLES]]]
    raise Inapplicable("no parameters were found that meet the facts")
