"""Germs: exact forms of functions for all large values of the variable, with their leading terms and limits.

A germ is a polynomial in constants, powers of the scale's levels, reciprocals and roots of germs, and tame
functions of germs. Nothing in it is truncated. It has a series in its fastest level whose coefficients are again
germs, in slower levels. So two terms that cancel to every order in `x` still leave `exp(-x)` to be seen, and a
coefficient counts as leading only once its own leading constant is proved nonzero. This is the method of multiseries
(Richardson, Salvy, Shackell and van der Hoeven, ISSAC 1996).
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import accumulate, chain, count
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra import factoring, zero
from mfproofs.kernel.algebra.polynomial import UNIT, Monomial, Poly, Rational, ordered_powers, read
from mfproofs.kernel.expansion.constants import Constants
from mfproofs.kernel.expansion.scale import Level, Scale
from mfproofs.kernel.expansion.series import NOUGHT, UNITY, Row, Series, Term, composed, product, scaled, total
from mfproofs.terms.tree import Add, Call, Expr, Sym, call
from mfproofs.terms.work import spend

_TERMS_BEFORE_ALGEBRA = 7
_MOST_ZERO_TERMS = 80


class Leading(NamedTuple):
    """A germ is asymptotic to this nonzero constant times these powers of levels."""

    constant: Poly
    powers: Poly


class Tame(NamedTuple):
    """A function that is smooth where its argument goes, with derivatives that grow at most like powers.

    `at` writes it at a tree, and `taylor` gives its Taylor coefficients at a germ. If the argument tends to
    infinity, `far` gives the coefficients of its asymptotic series in one over the argument.
    """

    at: Callable[[Expr], Expr]
    taylor: Callable[[Poly], Iterator[Poly]]
    far: Callable[[], Iterator[Poly]] | None = None


class Germs:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.scale = Scale(constants.sign)
        self._names: dict[tuple[Expr, Poly], Sym] = {}
        self._meanings: dict[str, tuple[Tame, Poly]] = {}
        self._series: dict[Poly, Series] = {}
        self._products: dict[Monomial, Series] = {}
        self._leading: dict[Poly, Leading | None] = {}
        self._exponentials: dict[Poly, Poly] = {}
        # An exponential is the atom `exp(name)`, so that its powers combine: the name stands for the argument.
        self._itself = Tame(lambda argument: argument, self._exp_taylor)
        self._log = Tame(lambda argument: call("log", argument), self._log_taylor)

    def is_constant(self, germ: Poly) -> bool:
        return self.scale.top(germ) is None

    def leading(self, germ: Poly) -> Leading | None:
        """None if the germ is 0."""
        if germ not in self._leading:
            self._leading[germ] = self._find_leading(germ)
        return self._leading[germ]

    def sign(self, germ: Poly) -> int:
        if self.is_constant(germ):
            return self.constants.sign(germ)
        leading = self.leading(germ)
        return self.constants.sign(leading.constant) if leading else 0

    def limit(self, germ: Poly) -> Poly | None:
        """The constant whose difference from the germ tends to 0, or None if the germ's size tends to infinity."""
        while not self.is_constant(germ):
            term, _ = self._first_not_small(germ, self._counts)
            if self.constants.sign(term.exponent) > 0:
                return None
            germ = term.coefficient
        return factoring.cancel(germ)

    def large_term(self, germ: Poly) -> tuple[Level, Term] | None:
        """The first term of the germ that is a positive power of a level, or None if the germ is bounded.

        A coefficient that is a constant may be 0 for some values of the parameters.
        """
        while level := self.scale.top(germ):
            term, _ = self._first_not_small(
                germ, lambda c: not self.constants.vanishes(c) if self.is_constant(c) else self._counts(c)
            )
            if self.constants.sign(term.exponent) > 0:
                return level, term
            germ = term.coefficient
        return None

    def power(self, germ: Poly, exponent: Rational) -> Poly:
        if exponent.denominator == 1:
            if exponent < 0 and not self.leading(germ):
                raise Unsupported("a divisor is 0")
            return factoring.power(germ, int(exponent))
        if exponent > 0 and self.is_constant(germ) and self.constants.decide(germ.tree >= 0):
            return self.constants.scope.normal(germ.tree**exponent)
        if exponent > 0 and not self.leading(germ):
            return NOUGHT
        (constant, powers), unit = self._as_positive(germ)
        root = UNITY if unit == UNITY else factoring.raised([(call("sqrt", unit.tree), 2 * exponent)])
        return self.constants.scope.normal(constant.tree**exponent) * _raised(powers, exponent) * root

    def log(self, germ: Poly) -> Poly:
        (constant, powers), unit = self._as_positive(germ)
        return self.constants.scope.normal(call("log", constant.tree)) + self.scale.log(powers) + self._log_unit(unit)

    def exp(self, germ: Poly) -> Poly:
        if germ not in self._exponentials:
            self._exponentials[germ] = self._find_exp(germ)
        return self._exponentials[germ]

    def tame(self, function: Tame, argument: Poly) -> Poly:
        """A function of a germ that is not constant. The caller has checked that it is tame there."""
        return Poly.atom(self._name(function, argument))

    def written(self, germ: Poly) -> Expr:
        """The germ as an ordinary tree in the variable."""

        def write(node: Expr) -> Expr:
            level = self.scale.top_of(node)
            if isinstance(node, Sym) and node.name in self._meanings:
                function, argument = self._meanings[node.name]
                return function.at(self.written(argument))
            if level and level.is_power(node):
                exponent = level.exponent_in(next(iter(read(node).terms))).tree
                return level.tree**exponent if level.tree else call("exp", exponent * self.written(level.log or NOUGHT))
            return node.map(write) if level else node

        return write(germ.tree)

    def _counts(self, coefficient: Poly) -> bool:
        return self.leading(coefficient) is not None

    def _find_leading(self, germ: Poly) -> Leading | None:
        if not (level := self.scale.top(germ)):
            return Leading(factoring.cancel(germ), UNITY) if self.constants.is_nonzero(germ) else None
        term, _ = self._first(germ)
        inner = self.leading(term.coefficient)
        return inner and Leading(inner.constant, inner.powers * level**term.exponent)

    def _first(self, germ: Poly) -> tuple[Term, Row]:
        """The first term that is not 0, and those after it."""
        terms = iter(self._expanded(germ))
        for passed, term in enumerate(terms):
            if self._counts(term.coefficient):
                return term, terms
            if self._is_seen_to_vanish(germ, passed):
                break
        return Term(NOUGHT, NOUGHT), iter(())

    def _first_not_small(self, germ: Poly, counts: Callable[[Poly], bool]) -> tuple[Term, Row]:
        """The first term with a positive exponent that counts, or else the one with exponent 0; and the rest."""
        terms = iter(self._expanded(germ))
        for term in terms:
            growth = self.constants.sign(term.exponent)
            if growth < 0:
                return Term(NOUGHT, NOUGHT), chain([term], terms)
            if growth == 0 or counts(term.coefficient):
                return term, terms
        return Term(NOUGHT, NOUGHT), terms

    def _is_seen_to_vanish(self, germ: Poly, passed: int) -> bool:
        """No number of zero terms shows a germ to be 0, so algebra is asked: the cheap kind first."""
        if passed > _MOST_ZERO_TERMS:
            raise Unsupported("a function seems to be 0, and could not be shown to be")
        scope = self.constants.scope
        if passed == 1:
            return not zero.numerator(germ, scope)
        return passed == _TERMS_BEFORE_ALGEBRA and scope.is_zero(self.written(germ))

    def _as_positive(self, germ: Poly) -> tuple[Leading, Poly]:
        """The leading term of a positive germ, and the factor that is left, which tends to 1."""
        if not (leading := self.leading(germ)) or self.sign(germ) < 0:
            raise Unsupported("a logarithm or a root is undefined")
        unit = germ * factoring.power(leading.constant, -1) * _raised(leading.powers, -1)
        return leading, UNITY if self.is_constant(unit) else factoring.cancel(unit)

    def _log_unit(self, unit: Poly) -> Poly:
        (monomial, coefficient), *others = unit
        if others or coefficient != 1 or not all(self._exponent_of(atom) for atom, _ in monomial):
            return self.tame(self._log, unit)
        return Poly.sum(self._exponent_of(atom) * k for atom, k in monomial)

    def _exponent_of(self, atom: Expr) -> Poly:
        """The small germ of which the atom is the exponential, or 0 if it is another kind of atom."""
        match atom:
            case Call("exp", (Sym(name),)) if name in self._meanings:
                return self._meanings[name][1]
        return NOUGHT

    def _find_exp(self, germ: Poly) -> Poly:
        """Large terms are taken out as powers of levels, one class of growth at a time."""
        result = UNITY
        while found := self.large_term(germ):
            spend(100)
            powers, germ = self._split_exp(germ, *found)
            result *= powers
        limit = self.limit(germ)
        assert limit is not None
        result *= self.constants.scope.normal(call("exp", limit.tree))
        if self.is_constant(germ):
            return result
        multiple, small = (germ - limit).primitive()
        return result * Poly.product([(call("exp", self._name(self._itself, small)), multiple)])

    def _split_exp(self, germ: Poly, level: Level, first: Term) -> tuple[Poly, Poly]:
        """`exp(germ)` as a power of one level times the exponential of a smaller germ."""
        # Below a symbolic exponent, no number of cases need say where the large terms end. So they stay together.
        is_whole = first.exponent.number is None and self.scale.top(germ) is level
        constant, size = first.coefficient, level**first.exponent
        log, taken = size, constant * size
        if (is_whole or not self.is_constant(constant)) and (leading := self.leading(constant)):
            constant, size, taken = leading.constant, leading.powers * size, germ if is_whole else taken
            log = factoring.cancel(taken * factoring.power(constant, -1))
        faster = self.scale.exponential(log, size, level)
        assert faster.log is not None
        powers = faster ** factoring.cancel(self.constants.steady(constant))
        return powers, germ - (taken if faster.log == log else faster.log * constant)

    def _exp_taylor(self, centre: Poly) -> Iterator[Poly]:
        coefficient = self.exp(centre)
        for k in count(1):
            yield coefficient
            coefficient *= Fraction(1, k)

    def _log_taylor(self, centre: Poly) -> Iterator[Poly]:
        yield self.log(centre)
        for k in count(1):
            yield self.power(centre, -k) * Fraction((-1) ** (k + 1), k)

    def _name(self, function: Tame, argument: Poly) -> Sym:
        key = function.at(Sym("_")), argument
        if key not in self._names:
            name = self._names[key] = Sym(f"_germ{len(self._names)}")
            self._meanings[name.name] = function, argument
            self.scale.house(name, self._top(argument))
        return self._names[key]

    def _top(self, germ: Poly) -> Level:
        level = self.scale.top(germ)
        assert level is not None
        return level

    def _expanded(self, germ: Poly) -> Series:
        """The series of a germ in its fastest level."""
        if germ not in self._series:
            level = self._top(germ)
            groups: dict[Monomial, dict[Monomial, Rational]] = {}
            for monomial, coefficient in germ.ordered:
                fast = frozenset(power for power in monomial if self.scale.top_of(power[0]) is level)
                groups.setdefault(fast, {})[monomial - fast] = coefficient
            others = {fast: frozenset(power for power in fast if not level.is_power(power[0])) for fast in groups}
            terms = {fast: Term(level.exponent_in(fast), Poly(slow)) for fast, slow in groups.items()}
            rows = (scaled(self._of_product(others[fast]), terms[fast]) for fast in groups)
            self._series[germ] = Series(total(rows, self.constants.sign))
        return self._series[germ]

    def _of_product(self, monomial: Monomial) -> Series:
        if monomial not in self._products:
            self._products[monomial] = Series(self._multiplied(monomial))
        return self._products[monomial]

    def _multiplied(self, monomial: Monomial) -> Row:
        if monomial == UNIT:
            yield Term(NOUGHT, UNITY)
            return
        (atom, exponent), *others = ordered_powers(monomial)
        if others:
            halves = [(atom, exponent)], others
        elif exponent > 1 and isinstance(atom, (Sym, Add)):
            halves = [(atom, exponent // 2)], [(atom, exponent - exponent // 2)]
        else:
            yield from self._of_power(atom, exponent)
            return
        left, right = (self._of_product(frozenset(half)) for half in halves)
        yield from product(left, right, self.constants.sign)

    def _of_power(self, atom: Expr, exponent: Rational) -> Iterable[Term]:
        match atom:
            case Call("exp"):
                return self._of_function(self._itself, self._exponent_of(atom) * exponent)
            case Call("sqrt", (base,)):
                return self._by_binomial_series(read(base), Fraction(exponent) / 2)
            case Sym(name) if exponent == 1:
                return self._of_function(*self._meanings[name])
        return self._expanded(read(atom)) if exponent == 1 else self._by_binomial_series(read(atom), exponent)

    def _by_binomial_series(self, base: Poly, exponent: Rational) -> Row:
        first, rest = self._first(base)
        small = Series(scaled(rest, Term(-first.exponent, self.power(first.coefficient, -1))))
        ratios = (Fraction(exponent - k) / (k + 1) for k in count())
        coefficients = map(Poly.constant, accumulate(ratios, operator.mul, initial=Fraction(1)))
        front = Term(first.exponent * exponent, self.power(first.coefficient, exponent))
        return scaled(composed(coefficients, small, self.constants.sign), front)

    def _of_function(self, function: Tame, argument: Poly) -> Row:
        """Taylor's series about the part of the argument in slower levels, unless the fastest one makes it large."""
        # The positive powers in a bounded argument are all 0, so they need no test.
        first, rest = self._first_not_small(argument, self._counts if function.far else lambda _: False)
        if function.far and self.constants.sign(first.exponent) > 0:
            return composed(function.far(), Series(self._by_binomial_series(argument, -1)), self.constants.sign)
        coefficients = self._slower(function.taylor(factoring.cancel(first.coefficient)), self._top(argument))
        return composed(coefficients, Series(rest), self.constants.sign)

    def _slower(self, coefficients: Iterator[Poly], level: Level) -> Iterator[Poly]:
        for coefficient in coefficients:
            if not self.scale.is_below(coefficient, level):
                raise Unsupported("a Taylor coefficient is not in slower levels")
            yield coefficient


def _raised(powers: Poly, exponent: Rational) -> Poly:
    [monomial] = powers.terms
    return Poly.product((atom, k * exponent) for atom, k in monomial)
