"""Plans: how the kernel can show what a scope has granted. One is drawn up only if a proof comes to need it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from mfproofs.kernel.contexts import LocalContext
from mfproofs.kernel.rules.registry import Premises


class Plan(NamedTuple):
    """A rule with its arguments. `then` has, for each of its last premises, a plan or a scope that grants it.

    Any other premise, and each side condition, is put to the scope that made the plan, or to the narrower one
    `within` which the rule is to be applied.
    """

    rule: Callable[..., Premises]
    arguments: tuple[Any, ...] = ()
    then: tuple[Plan | LocalContext, ...] = ()
    within: LocalContext | None = None


Reason: TypeAlias = Callable[[], Plan]


def by(rule: Callable[..., Premises], *arguments: Any, then: tuple[Plan | LocalContext, ...] = ()) -> Reason:
    return lambda: Plan(rule, arguments, then)
