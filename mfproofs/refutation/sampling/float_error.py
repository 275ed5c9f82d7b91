"""Values and statements at a batch of points, in floats, allowing for rounding.

This is the one model of rounding error: evaluate again with far worse rounding, and see how much moves.
"""

from functools import cached_property, reduce
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.floats import FLOATS, Floats
from mfproofs.evaluation.numbers.system import Truths, Values
from mfproofs.evaluation.points import Point, evaluator_at
from mfproofs.evaluation.tensors import every_entry, lined_up
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import ZERO, And, Chain, Expr, Fold, Multiset, Not, Or, Rel
from mfproofs.terms.work import spend

NOISE = 1e-12
"""A slack closer to 0 than this may be a tie, or lie on either side of one."""

_CLEAR_VIOLATION = 1e-7
_JITTER = 1e-14
_JITTERS = _JITTER * np.array([1, -0.7, 0.4, 0.9, -1, 0.6, -0.3])
_EXACT_FUNCTIONS = ("abs", "min", "max", "sign", "delta", "floor")
_TINY, _UNDERFLOW = 1e-280, 1e-300
_CAUTION = 8
"""A gap is shortened by this many times the amount by which worse rounding moves it."""


class _Jittered(Floats):
    """Floats that round and underflow far worse than floats do, which shows how far to trust a result."""

    is_native = False

    def __init__(self) -> None:
        self._jitters = cycle(_JITTERS)

    def add(self, x: Values, y: Values) -> Values:
        size = np.abs(x) + np.abs(y)
        spend(np.size(size) / 40)
        # Sums of small integers stay exact, as they may be indices or exponents.
        return x + y + next(self._jitters) * size * ((x != np.rint(x)) | (y != np.rint(y)) | (size > 1e15))

    def multiply(self, x: Values, y: Values) -> Values:
        return x * y + _UNDERFLOW * np.sign(x) * np.sign(y)

    def divide(self, x: Values, y: Values) -> Values:
        return np.where(np.isinf(y), np.nan, x / y + _UNDERFLOW * np.sign(x))

    def power(self, x: Values, y: Values) -> Values:
        return super().power(x, y) + _UNDERFLOW * (x != 0)

    def roughly(self, x: Values, error: Values) -> Values:
        return x + error / _CAUTION

    def call(self, name: str, *args: Values) -> Values:
        if name in _EXACT_FUNCTIONS:
            return super().call(name, *args)
        # The argument was rounded too, which is all of the error of `log` near 1 or of `sin` near pi.
        *orders, x = args
        moved = x * (1 + _JITTER * (x != np.rint(x)))
        return super().call(name, *orders, moved) * (1 + next(self._jitters)) + _UNDERFLOW


class FloatBatch:
    """Measures statements at one batch of points. Statements that share parts share the work."""

    def __init__(self, batch: Point, problem: Problem | None = None) -> None:
        self._batch, self._problem = batch, problem
        self.plain = evaluator_at(batch, FLOATS, problem, batch=True)

    @cached_property
    def _jittered(self) -> Evaluator:
        return evaluator_at(self._batch, _Jittered(), self._problem, batch=True)

    def slack(self, statement: Expr, *, is_cautious: bool = False) -> NDArray[np.float64]:
        """Per point, from -1 to 1: below `-NOISE` where it clearly fails, and `nan` where it seems undefined.

        Rounding is taken into account where the statement seems to fail, and with `is_cautious` where it seems to hold.
        """
        with FLOATS.active():
            slacks = _slack([self.plain], statement)
            if is_cautious or np.any(slacks < -NOISE):
                slacks = _slack([self.plain, self._jittered], statement)
        return np.broadcast_to(slacks, self.plain.cells)

    def contradicts(self, statement: Expr) -> bool:
        """Whether the statement fails at some point by far more than rounding could explain."""
        return bool(np.any(self.slack(statement) < -_CLEAR_VIOLATION))

    def values(self, expr: Expr) -> NDArray[np.float64]:
        """A number's value at each point, or `nan` where it seems undefined."""
        with FLOATS.active():
            return np.broadcast_to(self.plain.value(expr).values, self.plain.cells)

    def error_scale(self, expr: Expr) -> NDArray[np.float64]:
        """The size of which a number's rounding error is a share: its own, or more where its parts cancel."""
        values = self.values(expr)
        with FLOATS.active():
            return np.asarray(np.fmax(np.abs(values), np.abs(self._jittered.value(expr).values - values) / _JITTER))

    def truths(self, statement: Expr) -> Truths:
        with FLOATS.active():
            return self.plain.truth(statement)


def plain_slack(here: Evaluator, statement: Expr) -> Any:
    """As `FloatBatch.slack`, with no regard to rounding."""
    return _slack([here], statement)


def _slack(evaluators: list[Evaluator], statement: Expr) -> Any:
    """By the first evaluator, leaving out as much of each gap as the others put in doubt."""
    match statement:
        case Rel() if Multiset not in statement.kinds:
            return _relation(evaluators, statement)
        case Chain(links):
            return reduce(np.minimum, (_slack(evaluators, link) for link in links))
        case And(parts):
            least = np.asarray(1.0)
            for part in parts:
                least = np.where(least < -NOISE, least, np.minimum(least, _slack(evaluators, part)))
            return least
        case Or(parts):
            return -_slack(evaluators, And(tuple(map(Not, parts))))
        case Not(operand):
            return -_slack(evaluators, operand)
        case Fold("all", loops, body):
            inside = [here.entering(loops) for here in evaluators]
            _, lengths, taken = inside[0]
            slacks = np.choose(taken, [_slack([inner for inner, _, _ in inside], body), 1, np.nan, np.nan])
            return lined_up(slacks, lengths, evaluators[0].depth).min(0)
    truths = [here.truth(statement) for here in evaluators]
    is_sure = (truths[0] == truths[-1]) & (Multiset not in statement.kinds)
    return np.choose(truths[0], [1, -1, np.nan, np.nan]) * is_sure


def _relation(evaluators: list[Evaluator], relation: Rel) -> Any:
    ((left, right), shape), *others = (here.aligned(relation.children) for here in evaluators)
    gap = right - left
    for (other_left, other_right), _ in others:
        gap = np.sign(gap) * np.fmax(np.abs(gap) - _CAUTION * np.abs(gap - (other_right - other_left)), 0)
    # Against 0, a gap is all of the sides' size, so that size would leave a walk no slope to follow.
    gap = gap / (np.abs(left) + np.abs(right) + (1 if ZERO in relation.children else _TINY))
    signed = {"==": -np.abs(gap), "!=": np.abs(gap), "<": gap, "<=": gap}.get(relation.op, -gap)
    return -every_entry(-signed, len(shape))
