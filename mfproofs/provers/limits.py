"""Limits and orders: the proof by expansion, and the search for parameters at which a claim fails.

Both follow the questions that an expansion raises. For a proof, each is answered or split into its cases. For a
refutation, the cases show where to look: a claim that fails only where a coefficient vanishes fails in one of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse
from typing import Any, TypeAlias

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.evaluation.points import Point
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.language.reader import read
from mfproofs.provers import rules
from mfproofs.provers.cases import possible
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.provers.sequences import periods, sequences
from mfproofs.refutation import counterexamples, divergence
from mfproofs.refutation.admissible_points import admissible
from mfproofs.refutation.record import Refutation
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    FALSE,
    Call,
    Expr,
    Fold,
    Num,
    Order,
    Pow,
    Rel,
    Sym,
    all_of,
    conjuncts,
    eq,
    is_call,
    negate,
)

Cases: TypeAlias = tuple[Expr, ...]

MOST_QUESTIONS = 5
_GLANCE = 100_000
_POINTS = (1, 3, 8)
"""How many points each effort tries where the expansion gives no lead."""


def by_expansion(goal: Goal, search: Search) -> Iterator[Reduction]:
    if not isinstance(goal.claim, (Rel, Order)) or is_pointwise(goal.claim):
        return
    step = _expanded(goal, scope_of(goal.facts))
    if isinstance(step, Reduction):
        yield step
        return
    yield from _settling(goal, _sharpened(step), search)
    yield rules.parameter_cases(goal, step)
    yield from _settling(goal, tuple(negate(case) for case in step if negate(case) not in step), search)


def find(problem: Problem, effort: int) -> Refutation | None:
    """A refutation of a claim with a limit or an order, if one is found. The efforts are those of `counterexamples`."""
    facts = lowered_facts(problem)
    for part in conjuncts(bare(lowered(problem.claim, problem))):
        for point in _suspects(problem, Goal(_first_entry(part), facts), (), effort):
            if refutation := divergence.refute(problem, point, sequences(part, facts)):
                return refutation
    return None


def obstacle(problem: Problem) -> str:
    """Why a limit or an order in a claim has no expansion, if that is so."""
    try:
        with attempt(_GLANCE), suppress(Inapplicable):
            for part in filterfalse(is_pointwise, conjuncts(problem.claim)):
                facts = lowered_facts(problem)
                _expanded(Goal(_first_entry(bare(lowered(part, problem))), facts), scope_of(facts))
    except Unsupported as reason:
        return str(reason)
    return ""


def _first_entry(claim: Expr) -> Expr:
    """A claim about the limit of an array mostly fails at its first entry, if it fails at any."""
    if isinstance(claim, Fold) and not is_pointwise(claim):
        return substitute(claim.body, {loop.index.name: loop.start for loop in claim.loops})
    return claim


@lru_cache(maxsize=256)
def _expanded(goal: Goal, scope: Scope) -> Reduction | Cases:
    """The expansion, or the cases to tell apart first. With the scope in its key, it is forgotten when that is."""
    obstacles = []
    for period in periods(goal.claim, goal.facts):
        try:
            return rules.expansion(goal, period)
        except Question as question:
            return open_cases(question, scope)
        except Unsupported as reason:
            obstacles.append(reason)
    raise obstacles[0]


def open_cases(question: Question, scope: Scope) -> Cases:
    """The question's cases, or first those of an absolute value in it, which the normal form then drops."""
    first = question.cases[0]
    for node in first.walk():
        if is_call(node, "abs") and node.free <= first.free:
            [inside] = node.children
            cases = possible((inside > 0, inside < 0, eq(inside, 0)), scope)
            if len(cases) > 1:
                return cases
    return question.cases


def _sharpened(cases: Cases) -> Cases:
    """The cases, after the two signs of a `!=`: a proof would show one of those, and it may be asked for next."""
    unequal = [case for case in cases if isinstance(case, Rel) and case.op == "!="]
    return *(side for case in unequal for side in (case.left > case.right, case.left < case.right)), *cases


def _settling(goal: Goal, statements: Cases, search: Search) -> Iterator[Reduction]:
    """The claim with the help of the first statement that can be proved. The scope has tried the algebraic ones."""
    for statement in statements:
        if _is_transcendental(all_of((statement, *goal.facts))):
            premise = goal.asking(statement)
            if search.plausible(premise) and search.solve(premise, 0.6):
                yield rules.parameter_cases(goal, [statement])
                return


def _is_transcendental(statement: Expr) -> bool:
    return any(
        isinstance(node, (Call, Fold)) or (isinstance(node, Pow) and not isinstance(node.exponent, Num))
        for node in statement.walk()
    )


def _suspects(problem: Problem, goal: Goal, cases: Cases, effort: int) -> Iterator[Point]:
    """Points in the given cases at which the goal may fail."""
    narrowed, scope = replace(problem, assumptions=problem.assumptions + cases), scope_of(goal.facts)
    if is_pointwise(goal.claim):
        if not scope.holds(goal.claim):
            yield from _against(narrowed, goal.claim, effort)
        return
    step: Reduction | Cases = ()
    with suppress(Unsupported, Inapplicable):
        step = _expanded(goal, scope)
    if isinstance(step, Reduction):
        for premise in step.premises:
            yield from _suspects(problem, premise, cases, effort)
    elif step and len(cases) < MOST_QUESTIONS:
        for case in step:
            yield from _suspects(problem, goal.asking(goal.claim, case), (*cases, case), effort)
    else:
        yield from _against(narrowed, FALSE, effort)
        yield from admissible(narrowed, _POINTS[effort])


def _against(problem: Problem, statement: Expr, effort: int) -> Iterator[Point]:
    """A small point at which a statement about the parameters fails, with a value for each name of the problem."""
    mentions = (eq(Sym(name), Sym(name)) for name in sorted(problem.claim.free - problem.ranks.keys()))
    if found := counterexamples.find(replace(problem, claim=all_of((statement, *mentions))), effort):
        yield {name: _exact(value) for name, value in found.point.items()}


def _exact(shown: Any) -> Any:
    if isinstance(shown, list):
        return [_exact(entry) for entry in shown]
    return shown if isinstance(shown, int) else scope_of(()).normal(read(shown, statement=False).claim).tree
