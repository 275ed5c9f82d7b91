"""Claims about indicators of statements on every index, or on an extreme, as in the union bound."""

from collections.abc import Iterator
from functools import partial

from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.measures.naming import with_plain_tests
from mfproofs.provers.measures.steps import attempted, in_turn, settled, then
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.base import GLANCE
from mfproofs.terms.analysis import Integral
from mfproofs.terms.tree import Expr, Fold, If, Rel

NAME = "an event at every index, or not at some"


def by_events(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Where a claim chooses by a statement about every index, that holds or else it fails at one."""
    if isinstance(goal.claim, Rel) and Integral not in goal.claim.kinds and (folds := _in_tests(goal.claim)):
        yield from filter(None, [attempted(partial(in_turn, goal, with_plain_tests, _by_cases))])
        for test in (fold for fold in folds if fold.kind == "all" and not search.depth_in(NAME)):
            yield rules.every_or_some(goal, test.loops, test.body)


def _by_cases(goal: Goal, done: frozenset[Expr] = frozenset()) -> Reduction:
    """A proof by z3, once each extreme is attained and each universal statement holds or has failed."""
    fold = next((fold for fold in _in_tests(goal.claim) if fold not in done), None)
    if fold is None:
        return attempted(partial(rules.by_z3, goal, 4 * GLANCE)) or rules.side_condition(goal)
    further = partial(_by_cases, done=done | {fold})
    step = rules.every_or_some(goal, fold.loops, fold.body) if fold.kind == "all" else rules.attained(goal, fold)
    return then(settled(step, further), goal, further)


def _in_tests(claim: Expr) -> list[Fold]:
    """The quantifiers and extremes in the tests of a claim that stand under no loop."""
    tests = (node.test for node in claim.walk() if isinstance(node, If)) if {If, Fold} <= claim.kinds else ()
    folds = (node for test in tests for node in test.walk() if isinstance(node, Fold) and node.free <= claim.free)
    return [fold for fold in dict.fromkeys(folds) if fold.kind in ("all", "max", "min")]
