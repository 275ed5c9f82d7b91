"""Witnesses for linear reasoning, so that a proof need not rest on z3.

By Farkas's lemma, a comparison that follows from linear ones is a combination of them with multipliers of the right
signs. Fourier-Motzkin elimination finds those, with each monomial as an unknown.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Monomial, Poly
from mfproofs.kernel.rules import arithmetic
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.plans import Plan
from mfproofs.terms.tree import (
    NEGATED,
    SIGNS,
    ZERO,
    Add,
    Div,
    Expr,
    FunctionSymbol,
    Index,
    Member,
    Mul,
    Neg,
    Num,
    Rel,
    Sym,
    lift,
)

_MOST_ROWS, _MOST_NODES = 60, 40
_ARITHMETIC = frozenset((Num, Sym, FunctionSymbol, Index, Add, Neg, Mul, Div, Rel))


class _Row(NamedTuple):
    """`poly` is at least 0, or above it, and is this combination of the differences of some comparisons."""

    poly: Poly
    is_strict: bool
    multipliers: dict[Rel, Fraction]


def by_multipliers(claim: Expr, facts: Iterable[Expr], scope: Scope) -> Plan | None:
    """The plan for an inequality whose difference is a constant and a combination of the facts' differences."""
    if not (isinstance(claim, Rel) and claim.op not in ("==", "!=") and _is_small(claim)):
        return None
    sources = {part: fact for fact in facts for part in _comparisons(fact) if _is_small(part)}
    denial = Rel(NEGATED[claim.op], claim.left, claim.right)
    rows = [row for part in (denial, *sources) for row in _rows(part, scope.root)]
    if (
        denial in sources
        or not (absurd := _absurdity(rows))
        or not (scale := abs(absurd.multipliers.get(denial, Fraction(0))))
    ):
        return None
    used = {part: k / scale for part, k in absurd.multipliers.items() if k and part is not denial}
    terms = [Mul((Num(k), part.left if part.right is ZERO else part.left - part.right)) for part, k in used.items()]
    form = Add((*terms, lift(-absurd.poly.offset / scale)))
    return Plan(
        arithmetic.sign_rules,
        (form, (), list(used)),
        within=scope.of(tuple(dict.fromkeys(map(sources.__getitem__, used)))),
    )


def _comparisons(fact: Expr) -> tuple[Rel, ...]:
    match fact:
        case Rel(op) if op != "!=":
            return (fact,)
        case Member(element, "range", (start, stop)):
            return element >= start, element < stop
    return ()


def _is_small(comparison: Rel) -> bool:
    return comparison.kinds <= _ARITHMETIC and comparison.size <= _MOST_NODES


def _rows(comparison: Rel, plain: Scope) -> Iterator[_Row]:
    with suppress(Unsupported):
        difference = plain.normal(comparison.left - comparison.right)
        for side in (side for side in (1, -1) if -side not in SIGNS[comparison.op]):
            yield _Row(difference * side, 0 not in SIGNS[comparison.op], {comparison: Fraction(side)})


def _absurdity(rows: list[_Row]) -> _Row | None:
    """A combination that says something false of a constant."""
    while rows and len(rows) <= _MOST_ROWS:
        for row in rows:
            if (number := row.poly.number) is not None and (number < 0 or (number == 0 and row.is_strict)):
                return row
        rows = [row for row in rows if row.poly.number is None]
        if rows:
            unknown = rows[0].poly.ordered[-1][0]
            above, below = ([row for row in rows if side * row.poly.terms.get(unknown, 0) > 0] for side in (1, -1))
            combined = (_cancelling(unknown, one, other) for one in above for other in below)
            rows = [*combined, *(row for row in rows if unknown not in row.poly.terms)]
    return None


def _cancelling(unknown: Monomial, one: _Row, other: _Row) -> _Row:
    ratio = Fraction(one.poly.terms[unknown]) / -other.poly.terms[unknown]
    multipliers = dict(one.multipliers)
    for comparison, k in other.multipliers.items():
        multipliers[comparison] = multipliers.get(comparison, Fraction(0)) + ratio * k
    return _Row(one.poly + other.poly * ratio, one.is_strict or other.is_strict, multipliers)
