"""Estimates that need no sum to be opened: what the facts say of a term, and the usual bounds on a function."""

from collections.abc import Iterator
from functools import partial

from mfproofs.heuristics.trees import index_names
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.consequences import Consequence, Granted, Particular
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.context.congruence import terms_in
from mfproofs.provers.estimates.positions import Estimate, Position, by_naming, citing, function_of, restated, squared
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.tacticals import Tactic, idle
from mfproofs.side_conditions.matching import Values, are_alike, matched
from mfproofs.terms.functions import exp, sqrt
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Add, Call, Expr, Fold, Loop, Member, Num, Pow, Rel, Sym, add, call, eq, is_call


def by_facts(term: Expr, position: Position) -> Iterator[Estimate]:
    """A bound that is assumed of a term, or of the size of which it is the square."""
    if not (isinstance(term, Sym) and position.whole):
        yield from _assumed(term, position)
    if position.upward and (root := _root_of(term, position)):
        yield from (squared(root, each) for each in _assumed(root, position))


def _root_of(term: Expr, position: Position) -> Expr | None:
    """The absolute value or the length of which a term is the square, unless that root is taken around it."""
    match term:
        case Pow(base, Num(2)):
            return call("abs", base)
        case Fold("sum", _, Pow(_, Num(2))) if not position.is_radicand:
            return sqrt(term)
    return None


def of_names(term: Expr, position: Position) -> Iterator[Estimate]:
    """A bound that is assumed of a name which the other side lacks."""
    if isinstance(term, Sym) and position.whole and not position.wants(term):
        yield from _assumed(term, position)


def _assumed(term: Expr, position: Position) -> Iterator[Estimate]:
    for fact, side, other in position.assumed:
        if (values := _place_of(term, side, fact.loops, position)) is not None:
            place = tuple(values[loop.index.name] for loop in fact.loops)
            bound, reason = substitute(other, values), Particular(fact.assumption, fact.position, place)
            yield Estimate(bound, _told(position.comparison(substitute(side, values), bound), reason))


def by_extremes(term: Expr, position: Position) -> Iterator[Estimate]:
    """A maximum or a minimum that is worth reaching, and has the term among its own."""
    kind = "max" if position.upward else "min"
    for fold in position.landmarks:
        match fold:
            case Fold(own, (loop,), body) if own == kind and loop.where is TRUE and fold.free <= position.goal.free:
                for place in (_place_of(term, body, (loop,), position) or {}).values():
                    values = {"a": loop.start, "b": loop.stop, "j": place, "x": function_of([loop], body)}
                    yield Estimate(fold, citing(f"estimates.term_and_{kind}", **values))


def at_range_ends(term: Expr, position: Position) -> Iterator[Estimate]:
    """A function of an index at the end of its range, if the other side has that."""
    for fact in position.goal.facts if isinstance(term, (Call, Pow)) else ():
        match fact:
            case Member(Sym(name), "range", (start, stop)) if name in term.free:
                bounds = (substitute(term, {name: end}) for end in (start, stop - 1))
                yield from (Estimate(bound, idle) for bound in bounds if position.wants(bound))


def by_twins(term: Expr, position: Position) -> Iterator[Estimate]:
    """The term of a fold on the other side, if it is the same number in another form."""
    for aim in position.aims[1:] if isinstance(position.whole, Fold) else ():
        if not are_alike(term, aim, position.scope) and position.seems(eq(term, aim)):
            yield from [Estimate(aim, rules.normal_form)] * position.scope.is_zero(term - aim)


def _place_of(term: Expr, pattern: Expr, loops: tuple[Loop, ...], position: Position) -> Values | None:
    """The indices within some loops at which a pattern is the term."""
    values = matched(pattern, term, index_names(loops), {}, position.scope) if type(pattern) is type(term) else None
    is_whole = values is not None and len(values) == len(loops)
    return values if values is not None and is_whole and position.seems(in_range(loops, values)) else None


def _told(comparison: Rel, reason: Consequence) -> Tactic:
    def proof(goal: Goal) -> Reduction:
        ranges = (Granted(fact) for fact in goal.facts if isinstance(fact, Member))
        return rules.polynomial_arithmetic(goal, [reason, *ranges], "smt")

    return partial(restated, comparison=comparison, proof=proof)


def of_functions(term: Expr, position: Position) -> Iterator[Estimate]:
    match term, position.upward:
        case (Call("ceil", (x,)), False) | (Call("floor", (x,)), True):
            yield Estimate(x, idle)
        case Call("ceil" | "floor", (x,)), upward:
            yield Estimate(x + (1 if upward else -1), idle)
        case Call("sqrt", (Add(terms),)), True:
            for first, rest in cuts(terms):
                if position.sign(first) == position.sign(rest) == 1:
                    yield Estimate(sqrt(first) + sqrt(rest), citing("estimates.root_of_sum", x=first, y=rest))
        case Pow(Add() as base, p), True if p.free and _has_exponentials(position):
            if position.seems(base > 0) and position.sign(p) == 1:
                yield Estimate(exp(p * (base - 1)), citing("estimates.power_below_exponential", x=base, p=p))


def _has_exponentials(position: Position) -> bool:
    """Whether the other side has one, or an assumed bound has a logarithm to undo one."""
    bounds = (node for each in position.assumed for side in each[1:] for node in side.walk())
    return any(is_call(node, "exp") for node in position.wanted) or any(is_call(node, "log") for node in bounds)


def without_function(term: Expr, position: Position) -> Iterator[Estimate]:
    """A tangent, or one branch of a choice, in place of a function. The square of a sum gives way to squares."""
    match term, position.upward:
        case Call("log", (x,)), True:
            yield Estimate(x - 1, citing("estimates.logarithm_below_tangent", x=x))
        case Call("log", (x,)), False:
            yield Estimate(1 - 1 / x, citing("estimates.logarithm_above_hyperbola", x=x))
        case Call("exp", (x,)), False:
            yield Estimate(1 + x, citing("estimates.exponential_above_tangent", x=x))
        case (Call("min", branches), True) | (Call("max", branches), False):
            yield from (Estimate(branch, by_naming(*branches)) for branch in branches)
        case Pow(Add() as base, Num(2)), True if Fold in base.kinds:
            parts = terms_in(base)
            yield Estimate(len(parts) * add(part**2 for part in parts), by_naming(*parts))


def cuts(terms: tuple[Expr, ...]) -> Iterator[tuple[Expr, Expr]]:
    """The ways to cut a sum in two as it is written."""
    return ((add(terms[:place]), add(terms[place:])) for place in range(1, len(terms)))
