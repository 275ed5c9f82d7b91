"""The coefficients and exponents of an expansion, and the questions that it asks about them.

A constant is a normal form in the parameters. It may also hold *bounded terms*: symbols for bounded functions, such as
a sine, of which only a closed range is known. A constant is continuous in its bounded terms. So one that is nonzero for
all of their values stays away from 0, and can lead an expansion like any number.
"""

from collections.abc import Callable, Hashable

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.enclosures import constant_truth
from mfproofs.language.text import to_text
from mfproofs.terms.tree import Expr, Sym, all_of, eq, ne, negate


class Question(Unsupported):
    """The expansion depends on which of these statements about the parameters holds. They leave nothing out."""

    def __init__(self, *cases: Expr) -> None:
        super().__init__(f"it depends on whether {to_text(cases[0])}")
        self.cases = cases


class Oscillation(Unsupported):
    """The answer depends on more than the range of a bounded term."""

    def __init__(self) -> None:
        super().__init__("the expression may keep oscillating")


class Constants:
    """Answers that hold for all values of the bounded terms, at every point of a scope. None is ever guessed."""

    def __init__(self, scope: Context) -> None:
        self.scope = scope
        self.bounded: set[str] = set()
        self._symbols: dict[Hashable, Sym] = {}
        self._signs: dict[Poly, int] = {}

    def bounded_term(self, meaning: Hashable, closed: Callable[[Sym], Expr]) -> Sym:
        """The symbol for a bounded function, whose values all lie in a closed set."""
        if meaning not in self._symbols:
            symbol = self._symbols[meaning] = Sym(f"_bounded_term{len(self._symbols)}")
            self.bounded.add(symbol.name)
            self.scope = self.scope.assuming(closed(symbol))
        return self._symbols[meaning]

    def steady(self, constant: Poly) -> Poly:
        """The constant without bounded terms, which it must not depend on."""
        if constant.free & self.bounded:
            constant = self.scope.normal(constant.tree)
        if constant.free & self.bounded:
            raise Oscillation
        return constant

    def decide(self, statement: Expr) -> bool:
        if not statement.free and (truth := constant_truth(statement)) is not None:
            return truth
        if self.scope.holds(statement):
            return True
        if self.scope.holds(negate(statement)):
            return False
        raise self._doubt(statement, negate(statement))

    def vanishes(self, constant: Poly) -> bool:
        """Whether algebra alone shows it to be 0."""
        return not constant or (constant.number is None and self.scope.is_zero(constant.tree))

    def is_nonzero(self, constant: Poly) -> bool:
        if constant.number is not None:
            return bool(constant)
        return not self.vanishes(constant) and bool(self._by_factors(constant, signed=False))

    def sign(self, constant: Poly) -> int:
        if (number := constant.number) is not None:
            return (number > 0) - (number < 0)
        if constant not in self._signs:
            self._signs[constant] = 0 if self.vanishes(constant) else self._by_factors(constant, signed=True)
        return self._signs[constant]

    def _by_factors(self, constant: Poly, signed: bool) -> int:
        """The sign, or only its absolute value. Factors make smaller questions, whose answers serve again."""
        coefficient, powers = factor(self.scope.normal(constant.tree))
        sign = (coefficient > 0) - (coefficient < 0)
        for atom, exponent in powers:
            if signed and exponent % 2:
                sign *= self._sign_of(atom)
            elif exponent > 0:
                sign *= self.decide(ne(atom, 0))
            if not sign:
                break
        return sign

    def _sign_of(self, tree: Expr) -> int:
        cases = {1: tree > 0, -1: tree < 0, 0: eq(tree, 0)}
        for test in (self.scope.evident, self.scope.holds):
            for sign, case in cases.items():
                if test(case):
                    return sign
        raise self._doubt(*(case for case in cases.values() if not self.scope.holds(negate(case))))

    def _doubt(self, *cases: Expr) -> Unsupported:
        return Question(*cases) if cases and cases[0].free.isdisjoint(self.bounded) else Oscillation()


def in_unit_interval(term: Expr) -> Expr:
    return all_of((term >= 0, term <= 1))
