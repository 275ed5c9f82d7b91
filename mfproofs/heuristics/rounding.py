"""Round numbers: the exact number that a float stands for, how round it is, and rounder ones nearby."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]

ROUND_NUMBERS = np.array([0, 1, 2, 1 / 2, -1, 3, 1 / 3, 2 / 3, 1 / 4, 3 / 4, -2, -1 / 2, 3 / 2, 4, 1 / 10, 9 / 10, 10])

_DENOMINATORS = np.arange(1.0, 1001)
_LARGEST_FRACTION = 1e9
"""Beyond this, the fractions with those denominators lie so close that every float is near one."""


@lru_cache(maxsize=1 << 14)
def exact(value: float) -> Fraction:
    """The short fraction that a float has rounded, or else its shortest decimal.

    >>> exact(1 / 3), exact(0.12345)
    (Fraction(1, 3), Fraction(2469, 20000))
    """
    if abs(value) < _LARGEST_FRACTION:
        numerators = np.rint(value * _DENOMINATORS)
        is_near = np.abs(numerators / _DENOMINATORS - value) <= 2 * math.ulp(value)
        if is_near[first := int(is_near.argmax())]:
            return Fraction(int(numerators[first]), first + 1)
    return Fraction(repr(value))


def heights(rows: _Floats) -> _Floats:
    """How far from round each row is, as a person would judge it."""
    values, places = np.unique(rows, return_inverse=True)
    each = np.array([_height(value) for value in values.tolist()])[places].reshape(rows.shape)
    return np.asarray(each.sum(-1))


@lru_cache(maxsize=1 << 14)
def _height(value: float) -> float:
    if not math.isfinite(value):
        return math.inf
    fraction = exact(value)
    digits = [len(str(abs(part)).rstrip("0")) for part in fraction.as_integer_ratio()]
    size = math.log2(abs(fraction.numerator) + fraction.denominator)
    return min(size, 3 + 3 * max(digits) + size / 8) + 0.2 * (fraction.denominator > 1) + 0.7 * (value < 0)


def to_digits(values: _Floats, digits: int) -> _Floats:
    return np.reshape([float(f"{value:.{digits}g}") for value in values.flat], values.shape)


def nearest_fractions(values: _Floats) -> _Floats:
    """A short fraction in place of each finite number."""
    fractions = [Fraction(value).limit_denominator(64) if math.isfinite(value) else value for value in values.flat]
    return np.array(fractions, float).reshape(values.shape)


def just_beyond(end: float, outward: int, tolerance: float) -> list[Fraction]:
    """A few round numbers on one side of `end`, or within a relative tolerance of it, the nearest first."""
    if not 1e-6 < abs(end) < 1e6:
        return []
    unit = Fraction(10) ** int(np.floor(np.log10(abs(end))))
    near = end - outward * tolerance * abs(end)
    steps = (unit / 10, unit, Fraction(1, 2), Fraction(1))
    beyond = {outward * step * int(np.ceil(outward * near / step)) for step in steps}
    # The best constant is often a simple fraction that the samples only approach.
    simple = (Fraction(end).limit_denominator(limit) for limit in (4, 12))
    beyond.update(ratio for ratio in simple if outward * (ratio - near) >= 0)
    if abs(end) < 1:
        inverse = int(np.floor(1 / near) if outward > 0 else np.ceil(1 / near))
        beyond.add(Fraction(1, inverse or 1))
    return sorted(beyond, key=lambda ratio: abs(ratio / end - 1) + ratio.denominator / 200)
