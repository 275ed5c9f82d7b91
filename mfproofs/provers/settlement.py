"""Settles the closed statements that are left of a problem once a model has given its unknowns their values."""

from contextlib import suppress

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.provers import limits
from mfproofs.provers.disproof import is_shown
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr

_UNITS = 250_000


class Settlement:
    """Many models leave the same statement, so the answers are remembered."""

    def __init__(self) -> None:
        self._proved: dict[tuple[Expr, ...], bool] = {}

    def proves(self, problem: Problem) -> bool:
        key = (problem.claim, *problem.assumptions)
        if key not in self._proved:
            self._proved[key] = is_shown(problem, _UNITS)
        return self._proved[key]

    def refutes_limit(self, problem: Problem) -> bool:
        with attempt(_UNITS), suppress(Unsupported):
            return limits.find(problem, effort=0) is not None
        return False
