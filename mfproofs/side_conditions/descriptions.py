"""What z3 is told of an atom that it cannot look into."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.consequences import (
    Bounds,
    Consequence,
    Enclosure,
    Granted,
    Membership,
    Monotone,
    NormalForm,
    Specialisation,
    TermBounds,
)
from mfproofs.kernel.signs import relations_for
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.instances import parts_of, witnesses
from mfproofs.side_conditions.relations import signs_by_definiteness
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Call,
    Const,
    Div,
    Expr,
    Fold,
    Index,
    MatrixOp,
    Member,
    Pow,
    Rel,
    is_call,
    is_universal,
)

Told: TypeAlias = tuple[Consequence, Expr]
"""A consequence of a scope's facts, and its statement."""

_MOST_COMPARED = 6


def description(atom: Expr, scope: Scope, linked: bool) -> tuple[Told, ...]:
    """What is known of the atom and, if `linked`, its normal form."""
    if not linked and (outer := scope.outside(atom)):
        return description(atom, outer, linked)
    if (atom, linked) not in scope.descriptions:
        with scope.describing():
            own = tuple(tell(_link(atom, scope) if linked else _about(atom, scope), scope))
        scope.descriptions[atom, linked] = (*description(atom, scope, False), *own) if linked else own
    return scope.descriptions[atom, linked]


def tell(consequences: Iterable[Consequence], scope: Scope) -> Iterator[Told]:
    return ((consequence, consequence.statement(scope)) for consequence in consequences)


def comparisons(atom: Expr, earlier: list[Expr]) -> Iterator[Consequence]:
    """How a function's value compares with its other values."""
    if isinstance(atom, Call):
        alike = [other for other in earlier if is_call(other, atom.name)]
        yield from (Monotone(atom, other) for other in alike[:_MOST_COMPARED] if atom.free or other.free)


def _about(atom: Expr, scope: Scope) -> Iterator[Consequence]:
    match atom:
        case Member():
            yield Membership(atom)
            return
        case Fold("all"):
            if scope.holds(atom):
                yield Granted(atom)
            for part in parts_of(atom):
                yield from (Specialisation(atom, part.position, place) for place in witnesses(part.loops, scope))
            return
        case Fold(_, loops):
            yield TermBounds(atom, tuple(witnesses(opened(loops, TRUE, scope)[0], scope)))
        case Div() | Pow() | Call():
            yield Bounds(atom)
    if isinstance(atom, (Fold, Index, MatrixOp)):
        yield from (Granted(Rel(op, atom, ZERO)) for op in relations_for(signs_by_definiteness(atom, scope)))
    if not atom.free:
        yield Enclosure(atom)


def _link(atom: Expr, scope: Scope) -> Iterator[Consequence]:
    if isinstance(atom, (Call, Const, Index, Pow, MatrixOp, Fold)) and not is_universal(atom):
        with suppress(Unsupported):
            if scope.normal(atom).tree is not atom:
                yield NormalForm(atom)
