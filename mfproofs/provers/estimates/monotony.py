"""An estimate of a part gives one of the whole, where the whole rises or falls with that part."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.context.naming import Naming, arithmetic_facts
from mfproofs.provers.estimates.positions import Estimate, Position, Source, by_parts, function_of
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.tacticals import Tactic, then
from mfproofs.terms.entries import indices_of
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import TRUE, Add, Call, Div, Expr, Fold, Index, Loop, MatrixOp, Mul, Neg, Num, Pow, Rel
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named


class Slope(NamedTuple):
    """The sign with which a term follows one of its parts, by the `known` signs, while that part is `above` 0."""

    sign: int
    known: tuple[Expr, ...] = ()
    above: str = ""

    def needs(self, part: Expr) -> Expr:
        return part > 0 if self.above == ">" else part >= 0 if self.above else TRUE


def estimates(term: Expr, position: Position, sources: Sequence[Source]) -> Iterator[Estimate]:
    """Those of the whole first, and then those of its parts."""
    spend(10)
    is_met = isinstance(term, Num) or (isinstance(term, (Call, Fold, MatrixOp)) and position.wants(term))
    for source in sources if position.is_joining or not is_met else ():
        yield from (each._replace(core=(term, each.bound)) for each in source(term, position))
    if is_met:
        return
    if isinstance(term, Fold):
        yield from _under_fold(term, position, sources) if term.kind in ("sum", "max", "min") else ()
        return
    for place, part in enumerate(term.children):
        if part.free and (slope := _slope(term, place, position)).sign:
            yield from _through(term, place, slope, position, sources)


def _slope(term: Expr, place: int, position: Position) -> Slope:
    match term, place:
        case (Add(), _) | (Call("max" | "min"), _):
            return Slope(1)
        case Neg(), _:
            return Slope(-1)
        case Mul(factors), _:
            return _by_signs(1, (*factors[:place], *factors[place + 1 :]), position)
        case Div(_, below), 0:
            return _by_signs(1, [below], position)
        case Div(above, _), 1:
            return _by_signs(-1, [above], position)._replace(above=">")
        case Pow(_, exponent), 0:
            return _by_signs(1, [exponent], position)._replace(above=">=" if position.seems(exponent > 0) else ">")
        case Pow(base, _), 1 if position.seems(base > 0):
            return _by_signs(1, [base - 1], position)
        case Call(name, (_,)), _:
            return Slope(function_named(name).trend or 0)
    return Slope(0)


def _by_signs(sign: int, factors: Sequence[Expr], position: Position) -> Slope:
    known: list[Expr] = []
    for factor in factors:
        if not (own := position.sign(factor)):
            return Slope(0)
        sign *= own
        known += [factor >= 0 if own > 0 else factor <= 0] * bool(factor.free)
    return Slope(sign, tuple(known))


def _through(term: Expr, place: int, slope: Slope, position: Position, sources: Sequence[Source]) -> Iterator[Estimate]:
    part, inner = term.children[place], position.within(term, slope.sign)
    for estimate in estimates(part, inner, sources):
        crux = inner.comparison(part, estimate.bound)
        bound, needs = _with_part(term, place, estimate.bound), slope.needs(crux.right)
        if position.seems(needs) and (not isinstance(term, Call) or position.seems(conditions(bound))):
            parts, known = (*term.children, estimate.bound), (*slope.known, needs)
            yield Estimate(bound, partial(_by_crux, crux, estimate.proof, parts, known), estimate.core)


def _by_crux(crux: Rel, proof: Tactic, parts: Sequence[Expr], known: Sequence[Expr], goal: Goal) -> Reduction:
    return by_parts(goal, {crux: proof}, parts, *known)


def _with_part(term: Expr, place: int, part: Expr) -> Expr:
    parts = iter((*term.children[:place], part, *term.children[place + 1 :]))
    return term.map(lambda _: next(parts))


def _under_fold(term: Fold, position: Position, sources: Sequence[Source]) -> Iterator[Estimate]:
    loops, body = rebind(term.loops, term.body, position.taken)
    for estimate in estimates(body, position.inside(loops).within(term), sources):
        bound = Fold(term.kind, loops, estimate.bound)
        yield Estimate(
            bound, partial(_by_terms, loops, position.comparison(body, estimate.bound), estimate.proof), estimate.core
        )


def _by_terms(loops: tuple[Loop, ...], crux: Rel, proof: Tactic, goal: Goal) -> Reduction:
    """Two folds compare as their terms do. That is left to be shown of any two arrays."""
    names = Naming(goal)
    arrays = [names.of(function_of(loops, side)) for side in crux.children]
    folds = zip(cast(tuple[Fold, ...], goal.claim.children), arrays, strict=True)
    general = Rel(">=", *(Fold(fold.kind, fold.loops, Index(x, indices_of(fold.loops))) for fold, x in folds))
    each = Fold("all", loops, Rel(">=", *(Index(x, indices_of(loops)) for x in arrays)))
    lemma = Fold("all", loops, crux)
    ranges = [fact for fact in arithmetic_facts(goal) if fact.free <= general.free]
    step = then(rules.cut(goal, lemma), names.reduction, general, (*ranges, each))
    return chained(step, then(rules.generalisation(goal.asking(lemma)), proof))
