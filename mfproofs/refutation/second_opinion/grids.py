"""The nodes of the trapezoidal rule, after a change of variable under which the tails fall off quickly.

>>> x, lengths, *_ = table("unit", 48, FINE, 0.3)
>>> round(float(lengths @ np.log(x)), 9)
-1.0
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Support: TypeAlias = Literal["natural", "unit", "positive", "real"]
Row: TypeAlias = NDArray[np.float64]


class Grid(NamedTuple):
    """How fine a rule is, and how far into the tails it reaches, as shares of the fine rule's."""

    density: float
    reach: float


COARSE, FINE = Grid(0.77, 0.85), Grid(1, 1)


def table(support: Support, fine: int, grid: Grid, shift: float) -> Row:
    """Four rows: the nodes, the length that each stands for, and the steps outwards at the two ends, as 1 and -1.

    The fine rule has `fine` nodes, and `shift` moves them by that share of a step.
    """
    nodes, lengths = _nodes(support, round(fine * grid.density), grid.reach, shift)
    lower, upper = np.zeros((2, len(nodes)))
    upper[-2:] = -1, 1
    lower[:2] = (0, 0) if support == "natural" else (1, -1)
    return np.stack([nodes, lengths, lower, upper])


def _nodes(support: Support, count: int, share: float, shift: float) -> tuple[Row, Row]:
    if support == "natural":
        counts = np.arange(count // 4 + 8, dtype=float)
        return counts, np.ones_like(counts)
    reach = share * {"real": min(30, math.sqrt(math.pi * count)), "unit": 3, "positive": 4.6}[support]
    step = 2 * reach / count
    t = step * (np.arange(count) + shift) - reach
    if support == "unit":
        u = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
        return u, step * np.pi * np.cosh(t) * u * (1 - u)
    if support == "positive":
        fall = np.exp(-t - 0.5)
        x = np.exp(t + 0.5 - fall)
        return x, step * x * (1 + fall)
    return t, np.full(count, step)
