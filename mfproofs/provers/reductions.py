"""What the search works with: reductions of a goal to simpler ones, and derivations made of those."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mfproofs.kernel.goals import Goal, require
from mfproofs.kernel.reading import parameters
from mfproofs.kernel.rules.registry import Premises


class Inference(NamedTuple):
    """A rule of the kernel at a goal. With no rule, the goal's scope grants it and has the plan."""

    goal: Goal
    rule: Callable[..., Premises] | None
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Reduction:
    """The premises imply the goal, by some inferences. The first is at the goal, and each other at a premise."""

    goal: Goal
    premises: tuple[Goal, ...]
    inferences: tuple[Inference, ...] = field(compare=False)


@dataclass(frozen=True, eq=False)
class Derivation:
    step: Reduction
    premises: tuple[Derivation, ...] = ()

    @property
    def goal(self) -> Goal:
        return self.step.goal


def chained(first: Reduction, second: Reduction) -> Reduction:
    """Two reductions as one, where the second is of a premise of the first."""
    require(second.goal in first.premises)
    premises = (*(premise for premise in first.premises if premise != second.goal), *second.premises)
    return Reduction(first.goal, premises, first.inferences + second.inferences)


def by_name(rule: Callable[..., Premises], arguments: Sequence[Any]) -> dict[str, Any]:
    """A rule's arguments, under the names that it gives them."""
    return dict(zip(parameters(rule), arguments, strict=False))
