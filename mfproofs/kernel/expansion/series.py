"""Lazy series in the falling powers of one large quantity.

A function *has* a series if, less the terms before any given one, it is at most that term's power times a factor
that grows more slowly than every power. So each exponent bounds the remainder before it. A coefficient may be 0, and
a series that ends is exact. Terms are computed only when asked for, so no order has to be chosen beforehand.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.expansion.constants import Question
from mfproofs.terms.work import spend

Sign: TypeAlias = Callable[[Poly], int]
NOUGHT, UNITY = Poly({}), Poly.constant(1)


class Term(NamedTuple):
    exponent: Poly
    coefficient: Poly


Row: TypeAlias = Iterator[Term]


class Series:
    """Terms with strictly falling exponents, which can be read many times."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._source = iter(terms)
        self._known: list[Term] = []
        self._failure: BaseException | None = None

    def __iter__(self) -> Row:
        for place in count():
            if place == len(self._known) and not self._extend():
                return
            yield self._known[place]

    def _extend(self) -> bool:
        # A generator that has raised looks like one that has ended, which would make the series exact.
        if self._failure:
            raise self._failure
        try:
            term = next(self._source, None)
        except BaseException as failure:
            self._failure = failure
            raise
        if term:
            self._known.append(term)
        return term is not None


def scaled(terms: Iterable[Term], by: Term) -> Row:
    for exponent, coefficient in terms:
        yield Term(exponent + by.exponent if by.exponent else exponent, coefficient and coefficient * by.coefficient)


def total(rows: Iterable[Row], sign: Sign) -> Row:
    """The sum of finitely many series."""
    return _merged(list(rows), iter(()), sign)


def product(left: Series, right: Series, sign: Sign) -> Row:
    return _staggered((scaled(right, term) for term in left), sign)


def composed(coefficients: Iterable[Poly], small: Series, sign: Sign) -> Row:
    """A power series, convergent or asymptotic, at a series whose exponents are negative."""

    def rows() -> Iterator[Row]:
        power = Series([Term(NOUGHT, UNITY)])
        for coefficient in coefficients:
            yield scaled(power, Term(NOUGHT, coefficient))
            power = Series(product(small, power, sign))

    return _staggered(rows(), sign)


def _staggered(rows: Iterator[Row], sign: Sign) -> Row:
    """The sum of series each of which starts below the one before. After an empty one, all are empty."""
    yield from _merged(list(islice(rows, 1)), rows, sign)


def _merged(due: list[Row], later: Iterator[Row], sign: Sign) -> Row:
    heads: dict[Row, Term] = {}
    newest = due[-1] if due else None
    while True:
        heads.update((row, term) for row in due if (term := next(row, None)))
        if not heads:
            return
        spend(20 + 5 * len(heads))
        due = _highest(heads, sign)
        terms = [heads.pop(row) for row in due]
        yield terms[0] if len(terms) == 1 else Term(terms[0].exponent, Poly.sum(term.coefficient for term in terms))
        if newest in due and (newest := next(later, None)):
            due.append(newest)


def _highest(heads: dict[Row, Term], sign: Sign) -> list[Row]:
    """The rows with the greatest exponent. A comparison that is in question waits, since it may not be needed."""
    first, *others = heads
    best, waiting = [first], set()
    for row in others:
        exponent, greatest = heads[row].exponent, heads[best[0]].exponent
        try:
            side = 0 if exponent == greatest else sign(exponent - greatest)
        except Question:
            if row in waiting:
                raise
            waiting.add(row)
            others.append(row)
        else:
            best = [row] if side > 0 else best if side < 0 else [*best, row]
    return best
