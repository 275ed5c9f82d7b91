"""The value of a polynomial in atoms as a share of the size of its terms, which says whether floats can tell its sign.

Exponentials are scaled by the largest of them, so a margin survives where the value itself would overflow.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.kernel.algebra.polynomial import Monomial, Poly
from mfproofs.refutation.sampling.float_error import FloatBatch
from mfproofs.terms.tree import Expr, is_call
from mfproofs.terms.work import spend

Floats: TypeAlias = NDArray[np.float64]

_UNDERFLOW = 1e-290


class PointBatch:
    """A batch of points, with the values that have been computed on it."""

    def __init__(self, columns: dict[str, Floats], count: int) -> None:
        self.columns, self.count = columns, count
        self.floats = FloatBatch(columns)

    def values(self, expr: Expr) -> Floats:
        return np.broadcast_to(self.floats.values(expr), self.count)

    def with_values(self, values: dict[str, Expr]) -> PointBatch:
        return PointBatch(self.columns | {name: self.values(value) for name, value in values.items()}, self.count)

    def margins(self, poly: Poly) -> Floats:
        """The value as a share of the size of the terms, from -1 to 1, or `nan` if floats cannot tell."""
        spend(20 + 25 * len(poly))
        total, size = np.zeros(self.count), np.zeros(self.count)
        with FLOATS.active():
            parts = poly.collect(lambda atom: is_call(atom, "exp"))
            rates = list(map(self._logarithm, parts))
            highest = np.max(rates, axis=0, initial=-np.inf)
            for rate, part in zip(rates, parts.values(), strict=True):
                value, bound = self._with_size(part)
                scale = np.exp(rate - highest)
                total, size = total + scale * value, size + scale * bound * (1 + np.abs(rate) * (rate != highest))
            return np.where(np.isfinite(size), total / (size + _UNDERFLOW), np.nan)

    def _logarithm(self, exponentials: Monomial) -> Floats:
        return sum((float(k) * self.values(atom.children[0]) for atom, k in exponentials), np.zeros(self.count))

    def _with_size(self, poly: Poly) -> tuple[Floats, Floats]:
        """The value, and the size of which its rounding error is a share."""
        total, size = np.zeros(self.count), np.zeros(self.count)
        for monomial, coefficient in poly:
            term = np.full(self.count, float(coefficient))
            bound = np.abs(term)
            for atom, k in monomial:
                value = self.values(atom)
                if is_call(atom, "erfc"):
                    value = np.where(value > _UNDERFLOW, value, np.nan)
                power = value ** float(k)
                term *= power
                bound *= self.floats.error_scale(atom) ** float(k) if k > 0 and atom.children else np.abs(power)
            total, size = total + term, size + bound
        return total, size
