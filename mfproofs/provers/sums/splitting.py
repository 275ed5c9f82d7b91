"""The difference of the sides as two or more parts, none of which is negative."""

from collections.abc import Iterator, Sequence

from mfproofs.algebra.compact import compact, signed_sum
from mfproofs.algebra.polynomial import Poly
from mfproofs.kernel import comparisons
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.instances import parts_of
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.names import substitute
from mfproofs.language.tree import Add, Expr, Fold, Rel
from mfproofs.provers.search import Search
from mfproofs.provers.sums import forms
from mfproofs.provers.sums.forms import Piece
from mfproofs.provers.sums.gathering import span
from mfproofs.provers.sums.termwise import bounds_sums


def by_parts(goal: Goal, search: Search) -> Iterator[Reduction]:
    if bounds_sums(goal, search) and excess(goal.claim)[1] == ">=":
        for parts in (*_by_range(goal), *_by_assumed_bound(goal)):
            yield comparisons.by_signs(goal, Add(tuple(parts)), [part >= 0 for part in parts])


def _by_range(goal: Goal) -> Iterator[Sequence[Expr]]:
    """The sums over each range, with the rest of the difference beside those of one range in turn."""
    form = forms.as_typed(excess(goal.claim)[0])
    groups: dict[tuple[tuple[Expr, Expr], ...], list[Expr]] = {}
    for piece in form:
        if piece.loops:
            groups.setdefault(tuple(map(span, piece.loops)), []).append(piece.total)
    if len(groups) > 1:
        choices = (
            [signed_sum((*totals, forms.constant_of(form) if key == host else 0)) for key, totals in groups.items()]
            for host in groups
        )
        yield from dict.fromkeys(map(tuple, choices))


def _by_assumed_bound(goal: Goal) -> Iterator[Sequence[Expr]]:
    """Where a fact bounds every row's sum by one number, what is lost by putting each row's own sum for that number."""
    scope = scope_of(goal.facts)
    poly = scope.normal(excess(goal.claim)[0])
    for loops, statement, *_ in (part for fact in scope.facts for part in parts_of(fact)):
        if not (
            len(loops) == 1
            and isinstance(statement, Rel)
            and statement.op not in ("==", "!=")
            and Fold in statement.kinds
        ):
            continue
        [loop], slack = loops, excess(statement)[0]
        bound = next((side for side in statement.children if loop.index.name not in side.free), None)
        if bound is None or len((form := scope.normal(bound)).atoms) != 1 or form != Poly.atom(form.atoms[0]):
            continue
        side = 1 if (bound is statement.left) == (statement.op in (">", ">=")) else -1
        lost = [
            Piece(side * piece.scale, piece.loops, piece.body * substitute(slack, {loop.index.name: own.index})).total
            for piece in forms.multiplied(poly.by_powers(form.atoms[0]).get(1, Poly({})).tree)
            for own in [own for own in piece.loops if span(own) == span(loop)][:1]
        ]
        if lost:
            yield signed_sum(lost), compact(poly - scope.normal(signed_sum(lost)))
