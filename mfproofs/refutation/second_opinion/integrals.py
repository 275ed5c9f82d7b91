"""Claims about integrals, by quadrature of the integrands as typed. Floats raise a suspicion, and balls confirm it."""

import numpy as np

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import SIGNS, Expr, Rel

_ROUNDING = 1e-9
_FINDINGS = {Truth.FAILS: "is false by rigorous quadrature", Truth.UNDEFINED: "has an integral that does not exist"}


def objection(link: Expr, point: Point, problem: Problem) -> str:
    """Why a statement about integrals fails at a point. Empty unless that is certain."""
    if isinstance(link, Rel):
        left, right = (evaluate(side, point, FLOATS, problem) for side in link.children)
        is_tie = np.abs(left - right) <= _ROUNDING * (np.abs(left) + np.abs(right) + _ROUNDING**0.5)
        if np.all(np.isin(np.where(is_tie, 0, np.sign(left - right)), list(SIGNS[link.op]))):
            return ""
    return _FINDINGS.get(evaluate(link, point, Balls(), problem), "")
