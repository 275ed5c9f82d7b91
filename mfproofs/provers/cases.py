"""What a scope leaves open, for the provers that split a goal into cases. The kernel checks that the cases cover it."""

from collections.abc import Iterable
from itertools import takewhile

from mfproofs.side_conditions.base import Scope
from mfproofs.terms.tree import Expr, negate


def possible(cases: Iterable[Expr], scope: Scope) -> tuple[Expr, ...]:
    """The cases that the scope does not rule out."""
    return tuple(case for case in cases if not scope.holds(negate(case)))


def lower_bound(expr: Expr, candidates: range, scope: Scope) -> int | None:
    """The greatest of some rising integers that the scope shows the tree to reach, if it reaches any."""
    return max(takewhile(lambda bound: scope.holds(expr >= bound), candidates), default=None)
