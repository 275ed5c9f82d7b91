"""Estimates that need no sum to be opened: what the facts say of a term, and the usual bounds on a function."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mfproofs.heuristics.trees import index_names
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.consequences import Consequence, Granted, Particular
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.estimates.positions import Estimate, Position, citing, function_of, restated
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.tacticals import Tactic, idle
from mfproofs.side_conditions.instances import Fact
from mfproofs.side_conditions.matching import Values, are_alike, matched
from mfproofs.terms.functions import exp, sqrt
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, ZERO, Add, Call, Expr, Fold, Loop, Member, Pow, Rel, Sym, add, eq, is_call


class _Assumed(NamedTuple):
    """A part of an assumption, which bounds its `side` by the `other`."""

    fact: Fact
    side: Expr
    other: Expr


def assumed_bounds(position: Position) -> Iterator[_Assumed]:
    """Those in the position's direction."""
    for fact in position.scope.parts:
        match fact.statement:
            case Rel("==", left, right):
                yield from (_Assumed(fact, left, right), _Assumed(fact, right, left))
            case Rel("<" | "<=", lesser, greater) | Rel(">" | ">=", greater, lesser):
                yield _Assumed(fact, *(lesser, greater)[:: 1 if position.upward else -1])


def by_facts(term: Expr, position: Position) -> Iterator[Estimate]:
    """A bound that is assumed of a term, if that is no mere sign."""
    if not isinstance(term, Sym):
        yield from _assumed(term, position)


def of_names(term: Expr, position: Position) -> Iterator[Estimate]:
    """A bound that is assumed of a name which the other side lacks."""
    if isinstance(term, Sym) and not position.wants(term):
        yield from _assumed(term, position)


def _assumed(term: Expr, position: Position) -> Iterator[Estimate]:
    for fact, side, other in assumed_bounds(position):
        if other is not ZERO and (values := _place_of(term, side, fact.loops, position)) is not None:
            place = tuple(values[loop.index.name] for loop in fact.loops)
            bound, reason = substitute(other, values), Particular(fact.assumption, fact.position, place)
            yield Estimate(bound, _told(position.comparison(substitute(side, values), bound), reason))


def by_extremes(term: Expr, position: Position) -> Iterator[Estimate]:
    """A maximum or a minimum on the other side that has the term among its own."""
    kind = "max" if position.upward else "min"
    for fold in position.wanted:
        match fold:
            case Fold(own, (loop,), body) if own == kind and loop.where is TRUE:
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
    for aim in position.aims[1:]:
        if term is position.term and not are_alike(term, aim, position.scope) and position.seems(eq(term, aim)):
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
        case Pow(Add() as base, p), True if p.free and any(is_call(part, "exp") for part in position.wanted):
            if position.seems(base > 0) and position.sign(p) == 1:
                yield Estimate(exp(p * (base - 1)), citing("estimates.power_below_exponential", x=base, p=p))


def cuts(terms: tuple[Expr, ...]) -> Iterator[tuple[Expr, Expr]]:
    """The ways to cut a sum in two as it is written."""
    return ((add(terms[:place]), add(terms[place:])) for place in range(1, len(terms)))
