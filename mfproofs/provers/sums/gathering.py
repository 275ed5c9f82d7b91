"""Bringing sums over different loops under common ones.

A sum keeps inside it the loops that are not common. One that lacks a common loop is spread over it by a weight, whose
own sum over that loop is 1.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from mfproofs.heuristics.trees import index_names, only_where, span, unconditioned
from mfproofs.kernel.algebra.factoring import cancel, power
from mfproofs.kernel.algebra.sums import Loops
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.folds import Exchange
from mfproofs.printing.compact import signed_sum
from mfproofs.provers.sums.forms import Form, Piece, assumed_sums, constant_of, piece_of, scaled
from mfproofs.provers.sums.parts import folds_in, is_defined
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import free_in
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import ONE, TRUE, ZERO, Expr, Fold, If, Loop, all_of, for_all

_MOST_PLACEMENTS = 4
_LETTERS = ("i", "j", "k", "l", "a", "b", "c")


class Gathered(NamedTuple):
    """`sum(term for loops)`."""

    loops: Loops
    term: Expr


class Weight(NamedTuple):
    """A share for each index of `over`, such that the shares add up to 1. It may depend on a `given` index."""

    over: Loop
    share: Expr
    given: Loop | None = None


def frames(form: Form, scope: Scope) -> Iterator[Loops]:
    """Loops under which to gather, with fresh indices: all that the sums have, and then each one alone."""
    longest, *others = sorted((piece.loops for piece in form), key=len, reverse=True)
    whole = list(longest)
    for loops in others:
        for place, loop in enumerate(loops):
            needed = sum(span(earlier) == span(loop) for earlier in loops[: place + 1])
            if needed > sum(span(present) == span(loop) for present in whole) and _is_fixed(loop, loops):
                whole.append(loop)
    alone = {span(loop): [loop] for loop in whole if _is_fixed(loop, whole) and len(whole) > 1}
    taken = scope.names | free_in(*(piece.total for piece in form))
    for chosen in (whole, *alone.values()):
        yield rebind(unconditioned(chosen), ONE, taken, _LETTERS)[0]


def weights(form: Form, goal: Goal) -> Iterator[Weight]:
    """The weights other than equal shares: rows that add up to 1, and positive rows and sums over their totals."""
    scope = scope_of(goal.facts)
    for loops, statement, *_ in scope.parts:
        for row in map(piece_of, folds_in(statement, "sum") if len(loops) == 1 else ()):
            if _is_simple(row) and scope.under(loops).is_zero(row.total - 1):
                yield Weight(row.loops[0], row.body, loops[0])
    for piece in form:
        for row in filter(_is_simple, map(piece_of, folds_in(piece.body, "sum"))):
            given = [loop for loop in piece.loops if loop.index.name in row.total.free]
            if len(given) == 1 and scope.holds(for_all(given, row.total > 0)):
                yield Weight(row.loops[0], row.body / row.total, given[0])
    for piece in dict.fromkeys((*assumed_sums(scope), *(piece.unscaled for piece in form))):
        total = scope.normal(piece.total).tree
        if _is_simple(piece) and any(scope.signs_by_form(tree) == {1} for tree in (piece.total, total)):
            yield Weight(piece.loops[0], piece.body / total)


def gatherings(form: Form, frame: Loops, weight: Weight | None, goal: Goal) -> Iterator[Gathered]:
    """The form as one sum over the frame, in each of a few ways to match its loops with the frame's.

    If all its sums have one condition, the constant is first shared among just the terms that meet it.
    """
    scope, constant = scope_of(goal.facts), constant_of(form)
    most = _MOST_PLACEMENTS if len(frame) == 1 else 1
    choices = [list(islice(placed(piece, frame, weight), most)) for piece in form if piece.loops]
    spread = [] if scope.is_zero(constant) else [next(placed(Piece(constant), frame, weight))]
    for parts in islice(product(*choices), _MOST_PLACEMENTS):
        loops = parts[0].loops
        has_one_condition = loops != frame and all(part.loops == loops for part in parts)
        if has_one_condition:
            count = scope.normal(Fold("sum", loops, ONE))
            share = cancel(scope.normal(constant) * power(count, -1)).tree if spread and count else ZERO
            if is_defined(share, goal):
                yield Gathered(loops, signed_sum((*(part.term for part in parts), share)))
        if spread or not has_one_condition:
            yield Gathered(frame, signed_sum(map(unconditional, (*parts, *spread))))


def placed(piece: Piece, frame: Loops, weight: Weight | None) -> Iterator[Gathered]:
    """The piece as a sum over the frame, to which its conditions are added."""
    loops, body = rebind(piece.loops, piece.body, piece.total.free | index_names(frame), _LETTERS)
    may_stay_inside = weight and weight.given and len(frame) == len(loops) == 1
    for matching in (*_matchings(loops, frame, {}), *([{}] if may_stay_inside else [])):
        indices = _indices(matching)
        renamed = [
            Loop(matching.get(loop.index.name, loop).index, *(substitute(part, indices) for part in loop.children[1:]))
            for loop in loops
        ]
        inner = tuple(loop for loop, old in zip(renamed, loops, strict=True) if old.index.name not in matching)
        term = substitute(body, indices)
        for missing in (loop for loop in frame if loop not in matching.values()):
            term = scaled(_share(missing, renamed, weight), term)
        conditions = all_of(loop.where for loop in renamed if loop not in inner)
        if conditions.free & index_names(inner):
            term, conditions = If(conditions, term, ZERO), TRUE
        yield Gathered((*frame[:-1], only_where(frame[-1], conditions)), Piece(piece.scale, inner, term).total)


def unconditional(gathered: Gathered) -> Expr:
    """The term, or 0 where the loops' conditions fail."""
    reached = all_of(loop.where for loop in gathered.loops)
    return gathered.term if reached is TRUE else If(reached, gathered.term, ZERO)


def exchanges(frame: Loops) -> Iterator[list[Exchange]]:
    """Sets of ways to exchange indices that run over one range: the two halves of the frame, and all ways at once."""
    spans, same = list(map(span, frame)), tuple(range(len(frame)))
    if all(_is_fixed(loop, frame) for loop in frame):
        orders = [order for order in permutations(same) if order != same and [spans[k] for k in order] == spans]
        halves = same[len(same) // 2 :] + same[: len(same) // 2]
        if halves in orders and len(same) > 3:
            yield [halves]
        elif orders:
            yield orders


def _matchings(loops: Loops, frame: Loops, done: dict[str, Loop]) -> Iterator[dict[str, Loop]]:
    """For as many of the frame's loops as can be, one of the piece's that has the same range."""
    if not frame:
        yield done
        return
    fitting = [
        loop
        for loop in loops
        if loop.index.name not in done
        and tuple(substitute(end, _indices(done)) for end in span(loop)) == span(frame[0])
    ]
    for matched in [done | {loop.index.name: frame[0]} for loop in fitting] or [done]:
        yield from _matchings(loops, frame[1:], matched)


def _indices(matching: dict[str, Loop]) -> dict[str, Expr]:
    return {name: loop.index for name, loop in matching.items()}


def _share(missing: Loop, present: Sequence[Loop], weight: Weight | None) -> Expr:
    if weight and span(weight.over) == span(missing):
        values: dict[str, Expr] = {weight.over.index.name: missing.index}
        if weight.given is None:
            return substitute(weight.share, values)
        for loop in present:
            if span(loop) == span(weight.given):
                return substitute(weight.share, values | {weight.given.index.name: loop.index})
    return 1 / (missing.stop - missing.start)


def _is_simple(piece: Piece) -> bool:
    return len(piece.loops) == 1 and piece.loops[0].where is TRUE


def _is_fixed(loop: Loop, loops: Sequence[Loop]) -> bool:
    """Whether the loop's range is free of the others' indices."""
    return not any(other.index.name in loop.start.free | loop.stop.free for other in loops)
