"""Putting rules together, where all premises but the last are side conditions."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TypeAlias, TypeVar

from mfproofs.errors import Unsupported
from mfproofs.kernel.consequences import Consequence
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.measures.stated import is_outcome, parts_in
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists
from mfproofs.terms.probability import OUTCOME, at_outcome
from mfproofs.terms.tree import ZERO, Sym, conjuncts

T = TypeVar("T")
Tactic: TypeAlias = Callable[[Goal], Reduction]


def attempted(task: Callable[[], T]) -> T | None:
    """What a task gives, unless one of its rules does not apply."""
    with suppress(Inapplicable, Unsupported):
        return task()
    return None


def settled(step: Reduction, tactic: Tactic = rules.side_condition) -> Reduction:
    """A step with each premise but the last put to a tactic."""
    *others, last = step.premises
    for premise in dict.fromkeys(others):
        step = chained(step, tactic(premise)) if premise != last else step
    return Reduction(step.goal, (*(premise for premise in step.premises if premise != last), last), step.inferences)


def then(step: Reduction | None, goal: Goal, *tactics: Tactic) -> Reduction:
    """A step, or none yet at a goal, and each tactic in turn at the premise that is last. An idle one is left out."""
    step = step or Reduction(goal, (goal,), ())
    for tactic in tactics:
        following = tactic(step.premises[-1])
        step = step if following.goal in following.premises else chained(step, following)
    return step


def in_turn(goal: Goal, *tactics: Tactic) -> Reduction:
    """Each tactic at the last premise of those before it. If all are idle, the goal is its own premise."""
    return then(None, goal, *tactics)


def knowing(goal: Goal, consequences: Iterable[Consequence]) -> Reduction:
    """The goal with those of some consequences of its facts that apply and are news."""
    scope = scope_of(goal.facts)
    said = {each: attempted(partial(each.statement, scope)) for each in consequences}
    news = [each for each, statement in said.items() if statement and not set(conjuncts(statement)) <= set(goal.facts)]
    return rules.consequence(goal, news) if news else in_turn(goal)


def proving_first(step: Reduction, premise: Goal, tactic: Tactic) -> Reduction:
    """A step whose last premise is put to a tactic, so that another is the last."""
    step = then(step, step.goal, tactic)
    return Reduction(step.goal, (*(each for each in step.premises if each != premise), premise), step.inferences)


def at_any_outcome(goal: Goal) -> Reduction:
    """A claim about every value at one of them. If that is an outcome, with what the almost sure facts say of it."""
    step = rules.generalisation(goal)
    outcomes = filter(is_outcome, map(Sym, sorted(step.premises[-1].free - goal.free)))
    sure = ((fact, outcome) for outcome in outcomes for fact in goal.facts if at_outcome((fact,), outcome))
    return then(
        step, goal, partial(knowing, consequences=[part.at([x]) for fact, x in sure for part in parts_in(fact)])
    )


def without_outcomes(goal: Goal) -> Reduction:
    """The goal with those parts of its almost sure facts that are not random."""
    sure = (part for fact in goal.facts if at_outcome((fact,), ZERO) for part in parts_in(fact))
    fixed = (
        part for part in sure if not any(OUTCOME.name in each.free for each in (*part.bindings[1:], part.statement))
    )
    return knowing(
        goal,
        [
            part.at([ZERO])
            for part in fixed
            if Exists not in part.statement.kinds and not scope_of(goal.facts).evident(part.statement)
        ],
    )
