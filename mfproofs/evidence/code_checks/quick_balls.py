"""The number system for a first, quick pass over a formula."""

import math
from typing import Any

import numpy as np
from flint import arb

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Values


class TooCostly(Exception):
    """An evaluation would take more operations than it was allowed."""


class QuickBalls(Balls):
    """As certain as `Balls`, but a float stays a ball, so an exact tie may come out unknown.

    No rational grows long then, and sums and products can run in NumPy's own loops. `count` is the number of operations
    on single numbers, which may not pass `most`.
    """

    def __init__(self, bits: int, most: float = math.inf) -> None:
        super().__init__(bits)
        self.most, self.count = most, 0

    def number(self, given: Any) -> Any:
        return arb(given) if isinstance(given, float) else super().number(given)

    def call(self, name: str, *args: Values) -> Values:
        self.count += np.broadcast(*args).size
        if self.count > self.most:
            raise TooCostly
        try:
            return _LOOPS[name](*args, dtype=object)
        except (KeyError, TypeError):  # Another operation, or a gap among the entries.
            return super().call(name, *args)


_LOOPS: dict[str, np.ufunc] = {"+": np.add, "*": np.multiply, "negate": np.negative}
