"""A claim with its sums written out at a small size, for a reader who wants to see the terms."""

from collections.abc import Iterator

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth, evaluate
from mfproofs.terms.entries import free_in
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Expr, Fold, Loop, Member, Named, Sym, lift
from mfproofs.terms.unrolling import joined

_MOST_TERMS = 16


def written_out(problem: Problem, size: int = 2) -> Expr:
    """The claim with every size set to `size`, and its free indices to 0, 1, ... A fold that stays open is kept."""
    members = [fact for fact in problem.hypotheses if isinstance(fact, Member) and isinstance(fact.element, Sym)]
    bounds = free_in(*(node for node in problem.claim.walk() if isinstance(node, Loop)))
    values = {name: lift(size) for fact in members if fact in problem.inferred for name in fact.free & bounds}
    indices = (name for fact in members if fact.space == "range" for name in fact.element.free)
    values |= {name: lift(k % size) for k, name in enumerate(indices)}
    return _opened(substitute(problem.claim, values))


def _opened(expr: Expr) -> Expr:
    if Fold not in expr.kinds:
        return expr
    if isinstance(expr, Named):
        return _opened(expr.body)
    if isinstance(expr, Fold):
        try:
            terms = [_opened(term) for term in _terms(expr.loops, expr.body)]
        except Unsupported:
            return expr
        return joined(expr.kind, terms) if terms or expr.kind not in ("max", "min") else expr
    return expr.map(_opened)


def _terms(loops: tuple[Loop, ...], body: Expr) -> Iterator[Expr]:
    if not loops:
        yield body
        return
    loop, rest = loops[0], Fold("sum", loops[1:], body)
    values = range(*(int(evaluate(end, {}, FLOATS)) for end in (loop.start, loop.stop)))
    if len(values) > _MOST_TERMS:
        raise Unsupported("too many terms to show")
    for value in values:
        inner = substitute(rest, {loop.index.name: lift(value)})
        if isinstance(inner, Fold) and certain_truth(loop.where, {loop.index.name: value}, None) is Truth.HOLDS:
            yield from _terms(inner.loops, inner.body)
