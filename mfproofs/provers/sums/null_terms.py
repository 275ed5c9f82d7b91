"""Terms whose sums are 0, which may be added to a gathered term in any amounts."""

from collections.abc import Iterator

from mfproofs.heuristics.trees import index_names, span
from mfproofs.kernel.algebra.factoring import power
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.goals import Goal
from mfproofs.provers.sums.forms import Form, Piece, assumed_sums
from mfproofs.provers.sums.gathering import Gathered, placed, unconditional
from mfproofs.provers.sums.parts import is_defined, numbers_in
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.functions import exp
from mfproofs.terms.tree import ONE, Expr, Fold, Sym, is_call

_MOST_TERMS = 120


def null_terms(goal: Goal, form: Form, gathered: Gathered) -> list[Expr]:
    """The term of each known sum less its mean, at each scale that puts it on a footing with some part of the form."""
    scope, frame = scope_of(goal.facts), gathered.loops
    known = (*(piece.unscaled for piece in form), *assumed_sums(scope), *_from_logarithms(gathered, scope))
    found: dict[Expr, None] = {}
    for piece in dict.fromkeys(known):
        if piece.loops and {*map(span, piece.loops)} <= {*map(span, frame)}:
            total = scope.normal(piece.total)
            own, mean = (unconditional(next(placed(each, frame, None))) for each in (piece, Piece(total.tree)))
            scales = (scale.tree for scale in _scales(total, form, gathered, scope))
            found |= dict.fromkeys(scale * (own - mean) for scale in scales if is_defined(scale, goal))
    return list(found)[:_MOST_TERMS]


def _scales(total: Poly, form: Form, gathered: Gathered, scope: Scope) -> Iterator[Poly]:
    """For a sum with this total: what brings it to the size of a term of the form, the scales of the form's sums,
    and the parameters inside them. One that is 0 may also stand where another's mean does."""
    sums = [piece for piece in form if piece.loops]
    per_term = power(scope.normal(Fold("sum", gathered.loops, ONE)), -1)
    wholes = [scope.normal(piece.total) for piece in form]
    per_unit = power(total, -1) if len(total) == 1 else per_term
    yield from (size * per_unit for size in _monomials(Poly.constant(1), Poly.sum(wholes), *wholes))
    yield from (rates := _monomials(*(scope.normal(piece.scale) for piece in sums)))
    inside = frozenset().union(*(piece.body.free & piece.total.free for piece in sums))
    yield from (Poly.atom(node) for node in numbers_in(gathered.term) if isinstance(node, Sym) and node.name in inside)
    if not total:
        means = _monomials(*(scope.normal(piece.unscaled.total) * per_term for piece in sums))
        yield from (rate * mean for rate in rates for mean in means)


def _monomials(*polys: Poly) -> list[Poly]:
    return [Poly({monomial: 1}) for monomial in dict.fromkeys(m for poly in polys for m, _ in poly.ordered)]


def _from_logarithms(gathered: Gathered, scope: Scope) -> Iterator[Piece]:
    """For a term `w*log(u)`, the sums of `w`, `w*u` and `w/u`, which tangents bring in, if their values are plain."""
    inside = scope.under(gathered.loops)
    indices = index_names(gathered.loops)

    def is_weight(atom: Expr) -> bool:
        return bool(atom.free & indices) and not is_call(atom, "log")

    for weight, logarithms in inside.normal(gathered.term).collect(is_weight).items():
        if running := Poly({monomial: c for monomial, c in logarithms if term_tree(monomial).free & indices}):
            for side in (0, 1, -1):
                term = inside.normal(term_tree(weight) * exp((running.primitive()[1] * side).tree))
                piece = Piece(ONE, gathered.loops, term.tree)
                if Fold not in scope.normal(piece.total).tree.kinds:
                    yield piece
