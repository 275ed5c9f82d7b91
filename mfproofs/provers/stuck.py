"""Where a search that failed is stuck: the smallest goal that would have been enough, in the user's own names."""

from contextlib import suppress

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Goal
from mfproofs.language.text import to_text
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import lowered, lowered_facts
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import Diff, Expr, MatrixOp, Moment, Named, Pow, Sym, all_of


def smallest_open_goal(problem: Problem, search: Search) -> Goal | None:
    """A claim, with what it may assume beyond the problem's own assumptions. None if that is the whole claim."""
    root = Goal(problem.claim, problem.hypotheses)
    if not (opened := search.left_open.get(root)):
        return None
    own = all_of((problem.claim, *problem.hypotheses))
    names = {node.name for node in own.walk() if isinstance(node, Sym)}
    reached, waiting = dict.fromkeys(opened), list(opened)
    while waiting:
        for goal in search.left_open.get(waiting.pop(), ()):
            if goal not in reached and not search.has_proved(goal):
                reached[goal] = None
                waiting.append(goal)
    typed, known = _as_typed(problem), set(lowered_facts(problem))

    def shown(goal: Goal) -> Goal:
        new = (fact for fact in goal.facts if fact not in known and fact.free & goal.claim.free)
        return Goal(replace(goal.claim, typed), tuple(replace(fact, typed) for fact in new))

    candidates = [
        shown(goal) for goal in reached if goal.free <= names and goal.claim.free and not search.has_proved(goal)
    ]
    smallest = min(candidates, key=lambda goal: len(to_text(all_of((goal.claim, *goal.facts)))), default=None)
    is_smaller = smallest and len(to_text(smallest.claim)) < len(to_text(problem.claim))
    return smallest if is_smaller else None


def _as_typed(problem: Problem) -> dict[Expr, Expr]:
    """The way back from the lowering of each definition, matrix form, mean and derivative that the user wrote."""
    typed: dict[Expr, Expr] = {}
    whole = all_of((problem.claim, *problem.assumptions))
    for node in whole.walk():
        if isinstance(node, (Named, MatrixOp, Moment, Diff, Pow)) and node.free and node.free <= whole.free:
            with suppress(Unsupported, ClaimError):
                if (lower := bare(lowered(node, problem))).children:
                    typed.setdefault(lower, node)
    return typed
