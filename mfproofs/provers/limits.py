"""Limits and orders: the proof by expansion, and the search for parameters at which such a claim fails.

Both follow the questions that an expansion raises. For a proof, each is answered or split into its cases. For a
refutation, the cases show where to look: a claim that fails only where a coefficient vanishes fails in one of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from mfproofs.algebra.definedness import bare
from mfproofs.algebra.lowering import lowered
from mfproofs.errors import Unsupported
from mfproofs.kernel import limits
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.logic import is_pointwise
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction, Refutation
from mfproofs.kernel.statement import facts_of
from mfproofs.language.evaluation import Point
from mfproofs.language.problem import Problem
from mfproofs.language.reader import read
from mfproofs.language.tree import Call, Expr, Fold, Num, Order, Pow, Rel, Sym, all_of, conjuncts, eq, negate
from mfproofs.provers import counterexamples
from mfproofs.provers.points import admissible
from mfproofs.provers.search import Search
from mfproofs.provers.sequences import sequences

_MOST_QUESTIONS = 5
_POINTS = (1, 3, 8)


def by_expansion(goal: Goal, search: Search) -> Iterator[Reduction]:
    if not isinstance(goal.claim, (Rel, Order)) or is_pointwise(goal.claim):
        return
    step = _expanded(goal, scope_of(goal.facts))
    if isinstance(step, Reduction):
        yield step
        return
    yield from _settling(goal, _sharpened(step), search)
    yield limits.by_parameters(goal, step)
    yield from _settling(goal, [negate(case) for case in step if negate(case) not in step], search)


def find(problem: Problem, effort: int) -> Refutation | None:
    """A refutation of a claim with a limit or an order, if one is found. The efforts are those of `counterexamples`."""
    facts = facts_of(problem)
    for part in conjuncts(bare(lowered(problem.claim, problem))):
        for point in _suspects(problem, Goal(part, facts), (), effort):
            if refutation := limits.refute(problem, point, sequences(part, facts)):
                return refutation
    return None


@lru_cache(maxsize=256)
def _expanded(goal: Goal, scope: Scope) -> Reduction | tuple[Expr, ...]:
    """The expansion, or the cases to tell apart first. The scope is part of the key, so that it is forgotten with it."""
    try:
        return limits.by_expansion(goal, sequences(goal.claim, goal.facts))
    except Question as question:
        bars = (node.args[0] for node in question.cases[0].walk() if isinstance(node, Call) and node.name == "abs")
        inside = next((tree for tree in bars if tree.free <= goal.free), None)
        cases = question.cases if inside is None else (inside > 0, inside < 0, eq(inside, 0))
        return (
            question.cases
            if any(map(scope.holds, cases))
            else tuple(case for case in cases if not scope.holds(negate(case)))
        )


def _sharpened(cases: tuple[Expr, ...]) -> list[Expr]:
    """The cases, with a sign tried in place of `!=`: it is what a proof would show, and may be asked for next."""
    unequal = [case for case in cases if isinstance(case, Rel) and case.op == "!="]
    return [*(side for case in unequal for side in (case.left > case.right, case.left < case.right)), *cases]


def _settling(goal: Goal, statements: list[Expr], search: Search) -> Iterator[Reduction]:
    """The claim with the help of the first statement that can be proved, if it is beyond what the scope decides."""
    for statement in statements:
        premise = goal.asking(statement)
        if (
            _is_transcendental(all_of((statement, *goal.facts)))
            and search.plausible(premise)
            and search.solve(premise, 0.6)
        ):
            yield limits.by_parameters(goal, [statement])
            return


def _is_transcendental(statement: Expr) -> bool:
    return any(
        isinstance(node, (Call, Fold)) or (isinstance(node, Pow) and not isinstance(node.exponent, Num))
        for node in statement.walk()
    )


def _suspects(problem: Problem, goal: Goal, cases: tuple[Expr, ...], effort: int) -> Iterator[Point]:
    """Points in the given cases at which the goal may fail."""
    narrowed = replace(problem, assumptions=problem.assumptions + cases)
    scope = scope_of(goal.facts)
    step: Reduction | tuple[Expr, ...] | None = None
    with suppress(Unsupported, Inapplicable):
        step = Reduction(goal, "", "", (goal,)) if is_pointwise(goal.claim) else _expanded(goal, scope)
    if isinstance(step, Reduction):
        for needed in (premise.claim for premise in step.premises if not scope.holds(premise.claim)):
            yield from _against(narrowed, needed, effort)
    elif step and len(cases) < _MOST_QUESTIONS:
        for case in step:
            yield from _suspects(problem, goal.asking(goal.claim, case), (*cases, case), effort)
    else:
        yield from admissible(narrowed, _POINTS[effort])


def _against(problem: Problem, statement: Expr, effort: int) -> Iterator[Point]:
    """A small point at which a statement about the parameters fails, with a value for each name of the problem."""
    mentions = all_of(eq(Sym(name), Sym(name)) for name in sorted(problem.claim.free - problem.ranks.keys()))
    found = counterexamples.find(replace(problem, claim=all_of((statement, mentions))), effort)
    if found:
        yield {name: _exact(value) for name, value in found.point.items()}


def _exact(shown: Any) -> Any:
    if isinstance(shown, list):
        return [_exact(entry) for entry in shown]
    return shown if isinstance(shown, int) else read(shown, statement=False).claim
