"""Spells out a derivation as steps of the kernel, with a proof of every side condition that they are granted.

Each rule is run once more, in a context that asks the search's scopes and notes what they grant. A condition is
granted only once its own proof is at hand, so no step can come to rest on itself.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

from mfproofs.errors import Unsupported
from mfproofs.kernel.contexts import LocalContext
from mfproofs.kernel.goals import Dependency, Goal, Inapplicable, require
from mfproofs.kernel.rules.registry import Premises
from mfproofs.provers.reductions import Derivation, Inference, by_name
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.plans import Plan
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import Evaluates, Expr, Simplifies


@dataclass(frozen=True, eq=False)
class KernelStep:
    """`path` is that of the step's context, unless that is the one which the goal's facts give."""

    goal: Goal
    path: tuple[tuple[Expr, str], ...] | None
    rule: Callable[..., Premises]
    arguments: Mapping[str, Any]
    conditions: tuple[KernelStep, ...]
    premises: tuple[KernelStep, ...]


class Elaborator:
    """`solve` searches for a premise that comes out otherwise than it did in the search.

    The oracles have answered once in the search and will again in the replay. Only if it is `wary` are they asked here.
    """

    def __init__(self, solve: Callable[[Goal], Derivation | None], wary: bool = False) -> None:
        self.steps: dict[Goal, KernelStep] = {}
        self.wary = wary
        self._solve = solve
        self._open: set[Goal] = set()

    def of_derivation(self, derivation: Derivation) -> KernelStep:
        """Raises `Inapplicable` or `Unsupported` if the kernel will not follow it."""
        # One goal may have several inferences, as when a cut states the claim itself.
        waiting: dict[Goal, list[Inference]] = {}
        for inference in derivation.step.inferences[::-1]:
            waiting.setdefault(inference.goal, []).append(inference)
        proved = {premise.goal: premise for premise in derivation.premises}

        def close(goal: Goal, _: int = 0) -> KernelStep:
            scope = scope_of(goal.facts)
            if goal in self.steps:
                return self.steps[goal]
            if waiting.get(goal):
                inference = waiting[goal].pop()
                if inference.rule is None:
                    return self._of_granted(goal, scope)
                return self._applied(goal, inference.rule, inference.arguments, scope, close)
            if (found := proved.get(goal) or self._solve(goal)) and found is not derivation:
                return self.of_derivation(found)
            raise Inapplicable("a premise came out otherwise than in the search")

        return close(derivation.goal)

    def of_condition(self, goal: Goal, scope: Scope) -> KernelStep | None:
        """The proof of something that the scope grants, if it has one that does not need a condition still open."""
        if goal not in self.steps and goal not in self._open:
            self._open.add(goal)
            try:
                with suppress(Inapplicable, Unsupported):
                    self._of_granted(goal, scope)
            finally:
                self._open.discard(goal)
        return self.steps.get(goal)

    def _of_granted(self, goal: Goal, scope: Scope) -> KernelStep:
        reason, home = scope.reason_for(goal.claim)
        return self._of_plan(goal, reason(), home)

    def _of_plan(self, goal: Goal, plan: Plan, scope: Scope) -> KernelStep:
        def close(premise: Goal, from_end: int) -> KernelStep:
            way = plan.then[-from_end] if from_end <= len(plan.then) else scope
            if isinstance(way, Plan):
                return self._of_plan(premise, way, scope)
            for where in dict.fromkeys((cast(Scope, way), scope_of(premise.facts))):
                if step := self.of_condition(premise, where):
                    return step
            raise Inapplicable("a plan leaves a premise that is not granted")

        return self._applied(
            goal, plan.rule, by_name(plan.rule, plan.arguments), cast(Scope, plan.within or scope), close
        )

    def _applied(
        self,
        goal: Goal,
        rule: Callable[..., Premises],
        arguments: Mapping[str, Any],
        scope: Scope,
        close: Callable[[Goal, int], KernelStep],
    ) -> KernelStep:
        root, usual = _Recording.starting(self), scope_of(goal.facts)
        require(scope is usual or set(scope.facts) <= set(usual.facts), "a scope has facts that its goal lacks")
        left = rule(goal, root.along(scope.path), **arguments)
        premises = tuple(close(premise, len(left) - place) for place, premise in enumerate(left))
        conditions = tuple(filter(None, root.answers.values()))
        self.steps[goal] = KernelStep(
            goal, None if scope is usual else scope.path, rule, arguments, conditions, premises
        )
        return self.steps[goal]


class _Recording(LocalContext):
    """The contexts of one step. Each has a twin among the search's scopes, which knows most answers already."""

    elaborator: Elaborator
    answers: dict[Goal, KernelStep | None]

    @classmethod
    def starting(cls, elaborator: Elaborator) -> Self:
        root = cls()
        root.elaborator, root.answers = elaborator, {}
        return root

    @cached_property
    def scope(self) -> Scope:
        return self.parent.scope.child(self.fact, self.index) if self.parent else scope_of(())

    def grants(self, statement: Expr) -> bool:
        return self.evident(statement) or (self.scope.recalls(statement) and self._is_proved(statement))

    def suggests(self, kind: type[Simplifies | Evaluates], term: Expr) -> Expr | None:
        other = self.scope.suggests(kind, term)
        return other if other is not None and self._is_proved(kind(term, other)) else None

    def relies_on(self, dependency: Dependency) -> None:
        """Only a replay keeps the list."""

    def consults(self, oracle: str, affirms: Callable[[], bool]) -> bool:
        return not self.root.elaborator.wary or affirms()

    def _is_proved(self, statement: Expr) -> bool:
        goal, answers = Goal(statement, self.facts), self.root.answers
        if goal not in answers:
            answers[goal] = self.root.elaborator.of_condition(goal, self.scope)
        return answers[goal] is not None
