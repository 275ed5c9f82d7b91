"""What a rule is, and the table in which a certificate names one."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

from mfproofs.kernel.goals import Goal

Premises: TypeAlias = tuple[Goal, ...]

Rule = TypeVar("Rule", bound=Callable[..., Premises])
RULES: dict[str, Callable[..., Premises]] = {}


def rule(function: Rule) -> Rule:
    """Enters a rule under its own name. A replay reads its arguments by their annotations."""
    RULES[function.__name__] = function
    return function
