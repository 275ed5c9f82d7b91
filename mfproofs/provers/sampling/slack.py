"""How nearly a statement fails at a batch of points, in floats, allowing for rounding."""

from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mfproofs.language.evaluation import Point, evaluator_at
from mfproofs.language.evaluator import Evaluator
from mfproofs.language.numbers.floats import FLOATS, Floats
from mfproofs.language.numbers.system import FAILS, HOLDS, Values
from mfproofs.language.problem import Problem
from mfproofs.language.tree import OO, And, Chain, Expr, Fold, Multiset, Neg, Not, Or, Rel

NOISE = 1e-12
"""A slack closer to 0 than this may be a tie, or lie on either side of one."""

_JITTERS = 1e-14 * np.array([1, -0.7, 0.4, 0.9, -1, 0.6, -0.3])
_EXACT_FUNCTIONS = ("abs", "min", "max", "sign", "delta", "floor")
_TINY = 1e-280


class _Jittered(Floats):
    """Floats that round far worse than floats do, which shows how much a result owes to rounding."""

    def __init__(self) -> None:
        self._jitters = cycle(_JITTERS)

    def add(self, x: Values, y: Values) -> Values:
        size = np.abs(x) + np.abs(y)
        # Sums of small integers stay exact, as they may be indices or exponents.
        return x + y + next(self._jitters) * size * ((x != np.rint(x)) | (y != np.rint(y)) | (size > 1e15))

    def call(self, name: str, *args: Values) -> Values:
        return super().call(name, *args) * (1 if name in _EXACT_FUNCTIONS else 1 + next(self._jitters))


def slack(statement: Expr, batch: Point, problem: Problem | None = None) -> NDArray[np.float64]:
    """Per point, from -1 to 1: below `-NOISE` where it clearly fails, `nan` where it seems undefined."""
    plain = _measure(FLOATS, statement, batch, problem)
    if not np.any(plain < -NOISE):
        return plain
    doubt = np.nan_to_num(4 * np.abs(plain - _measure(_Jittered(), statement, batch, problem)), nan=1)
    return np.where(plain < -NOISE, np.minimum(plain + doubt, 0), plain)


def _measure(numbers: Floats, statement: Expr, batch: Point, problem: Problem | None) -> NDArray[np.float64]:
    with numbers.active():
        here = evaluator_at(batch, numbers, problem, batch=True)
        return np.broadcast_to(_slack(here, statement), here.cells)


def _slack(here: Evaluator, statement: Expr) -> Any:
    match statement:
        case Rel(op, left, right) if Multiset not in statement.kinds and not {left, right} & {OO, Neg(OO)}:
            (x, y), shape = here.aligned((left, right))
            gap = (y - x) / (np.abs(x) + np.abs(y) + _TINY)
            signed = {"==": -np.abs(gap), "!=": np.abs(gap), "<": gap, "<=": gap}.get(op, -gap)
            return np.min(signed, axis=tuple(range(-min(len(shape), np.ndim(signed)), 0))) if shape else signed
        case Chain(links):
            return np.minimum.reduce(np.broadcast_arrays(*(_slack(here, link) for link in links)))
        case And(parts):
            least = np.float64(1)
            for part in parts:
                least = np.where(least < -NOISE, least, np.minimum(least, _slack(here, part)))
            return least
        case Or(parts):
            return -_slack(here, And(tuple(map(Not, parts))))
        case Not(operand):
            return -_slack(here, operand)
        case Fold("all", loops, body):
            inner, lengths, taken = here.entering(loops)
            slacks = np.where(taken == HOLDS, _slack(inner, body), np.where(taken == FAILS, 1, np.nan))
            return np.broadcast_to(slacks, np.broadcast_shapes(slacks.shape, (*lengths, *[1] * here.depth))).min(
                tuple(range(len(lengths)))
            )
    return np.choose(here.truth(statement), [1, -1, np.nan, np.nan])
