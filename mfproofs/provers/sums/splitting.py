"""The difference of the sides as two or more parts, none of which is negative."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from mfproofs.heuristics.trees import span
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.printing.compact import compact, signed_sum
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.provers.sums import forms
from mfproofs.provers.sums.applicability import bounds_sums
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import ZERO, Add, Expr, Fold, Loop, Rel


def by_parts(goal: Goal, search: Search) -> Iterator[Reduction]:
    if bounds_sums(goal, search) and difference_of(goal.claim)[1] == ">=":
        for parts in (*_by_range(goal), *_by_assumed_bound(goal)):
            yield rules.sign_rules(goal, Add(tuple(parts)), [part >= 0 for part in parts])


def _by_range(goal: Goal) -> Iterator[Sequence[Expr]]:
    """The sums over each range, with the rest of the difference beside those of one range in turn."""
    form = forms.as_typed(difference_of(goal.claim)[0])
    groups: dict[tuple[tuple[Expr, Expr], ...], Expr] = {}
    for piece in (piece for piece in form if piece.loops):
        spans = tuple(map(span, piece.loops))
        groups[spans] = groups.get(spans, ZERO) + piece.total
    for host in groups if len(groups) > 1 else ():
        yield [total + forms.constant_of(form) if spans == host else total for spans, total in groups.items()]


def _by_assumed_bound(goal: Goal) -> Iterator[Sequence[Expr]]:
    """What is lost by putting each row's own sum for a number that bounds them all, and what is left."""
    scope = scope_of(goal.facts)
    poly = scope.normal(difference_of(goal.claim)[0])
    for loop, bound, row in _row_bounds(scope):
        lost = []
        for piece in forms.multiplied(poly.by_powers(bound).get(1, Poly({})).tree):
            if index := next((own.index for own in piece.loops if span(own) == span(loop)), None):
                gap = bound - substitute(row, {loop.index.name: index})
                lost.append(piece._replace(body=piece.body * gap).total)
        if lost:
            yield signed_sum(lost), compact(poly - scope.normal(signed_sum(lost)))


def _row_bounds(scope: Scope) -> Iterator[tuple[Loop, Expr, Expr]]:
    """The facts that compare a tree with sums, at each index of a loop, with one number."""
    for loops, statement, *_ in scope.parts:
        if len(loops) == 1 and isinstance(statement, Rel) and statement.op not in ("==", "!="):
            for bound, row in permutations(statement.children):
                if Fold in row.kinds and bound.free and loops[0].index.name not in bound.free:
                    yield loops[0], scope.normal(bound).tree, row
