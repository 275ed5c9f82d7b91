"""Terms whose sums are 0, which may be added to a gathered term in any amounts."""

from collections.abc import Iterator
from itertools import islice

from mfproofs.algebra.factoring import power
from mfproofs.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.proof import Goal
from mfproofs.language.functions import exp
from mfproofs.language.tree import ONE, Call, Expr, Fold, Sym
from mfproofs.provers.sums.forms import Form, Piece, assumed_sums, is_defined, numbers_in
from mfproofs.provers.sums.gathering import Gathered, placed, span, unconditional

_MOST = 120


def null_terms(goal: Goal, form: Form, gathered: Gathered) -> list[Expr]:
    """The term of each known sum less its mean, scaled so that it is of a kind with some part of the form."""
    scope, frame = scope_of(goal.facts), gathered.loops
    wholes = (
        Poly.constant(1),
        Poly.sum(scope.normal(piece.total) for piece in form),
        *(scope.normal(piece.total) for piece in form),
    )
    sizes = _monomials(*wholes)
    rates = _monomials(*(scope.normal(piece.scale) for piece in form if piece.loops))
    count = scope.normal(Fold("sum", frame, ONE))
    means = _monomials(
        *(scope.normal(piece._replace(scale=ONE).total) * power(count, -1) for piece in form if piece.loops)
    )
    names = frozenset().union(*(piece.body.free & piece.total.free for piece in form))
    parameters = [Poly.atom(node) for node in numbers_in(gathered.term) if isinstance(node, Sym) and node.name in names]
    known = (*(piece._replace(scale=ONE) for piece in form), *assumed_sums(scope), *_from_logarithms(gathered, scope))

    def terms() -> Iterator[Expr]:
        for piece in dict.fromkeys(known):
            if piece.loops and {*map(span, piece.loops)} <= {*map(span, frame)}:
                total = scope.normal(piece.total)
                own, mean = (unconditional(next(placed(each, frame, None))) for each in (piece, Piece(total.tree)))
                per = power(total if len(total) == 1 else count, -1)
                scales = [size * per for size in sizes] + rates + parameters
                scales += [] if total else [rate * other for rate in rates for other in means]
                yield from (scale.tree * (own - mean) for scale in scales if is_defined(scale.tree, goal))

    return list(islice(dict.fromkeys(terms()), _MOST))


def _monomials(*polys: Poly) -> list[Poly]:
    return [Poly({monomial: 1}) for monomial in dict.fromkeys(m for poly in polys for m, _ in poly.ordered)]


def _from_logarithms(gathered: Gathered, scope: Scope) -> Iterator[Piece]:
    """For a term `w*log(u)`, those of the sums of `w`, `w*u` and `w/u` whose values are plain. Tangents bring them in."""
    inside = scope.under(gathered.loops)
    indices = {loop.index.name for loop in gathered.loops}

    def is_weight(atom: Expr) -> bool:
        return bool(atom.free & indices) and not (isinstance(atom, Call) and atom.name == "log")

    for weight, logarithms in inside.normal(gathered.term).collect(is_weight).items():
        if running := Poly({monomial: c for monomial, c in logarithms if term_tree(monomial).free & indices}):
            for side in (0, 1, -1):
                term = inside.normal(term_tree(weight) * exp((running.primitive()[1] * side).tree))
                if Fold not in scope.normal((piece := Piece(ONE, gathered.loops, term.tree)).total).tree.kinds:
                    yield piece
