"""Does the chance of an event die out as the size grows? The answer comes from how often it occurs at each size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

_LASTING, _NEGLIGIBLE = 0.05, 0.01


@dataclass(frozen=True)
class Frequencies:
    """In how many of `draws` draws an event occurred at each size. A test on them errs with chance `error`."""

    sizes: Sequence[int]
    counts: NDArray[np.int64]
    draws: int
    error: float

    @property
    def late(self) -> NDArray[np.int64]:
        """The counts at the larger half of the sizes."""
        return self.counts[len(self.counts) // 2 :]

    @property
    def trend(self) -> float:
        """Cochran and Armitage's statistic against log(n), which is standard normal if the chance is constant."""
        x = np.log(np.array(self.sizes, float))
        x, share = x - x.mean(), self.counts.mean() / self.draws
        variance = share * (1 - share) * self.draws * (x @ x)
        return float(x @ self.counts) / math.sqrt(variance) if variance else 0

    @property
    def dies_out(self) -> bool:
        """It never occurs at the larger sizes, or it surely grows rarer and ends at 1% or less."""
        if not self.late.any():
            return self.visible < 0.5
        return bool(self.trend < special.ndtri(self.error) and self._last.mean() <= _NEGLIGIBLE * self.draws)

    @property
    def lasts(self) -> bool:
        """It surely grows more common, or it surely stays above 5% with no sign of falling."""
        if self.trend > -special.ndtri(self.error):
            return True
        (low, high), (last_low, last_high) = self._interval(self.late), self._interval(self.counts[-1:])
        falls = min(high, last_high) < self.counts[: len(self.counts) // 2].mean() / self.draws - _LASTING
        return max(low, last_low) > _LASTING and not falls

    @property
    def visible(self) -> float:
        """The least lasting chance that these draws rule out."""
        return self._interval(self._last if self.late.any() else self.late)[1]

    @property
    def _last(self) -> NDArray[np.int64]:
        return self.counts[-max(1, len(self.counts) // 4) :]

    def _interval(self, counts: NDArray[np.int64]) -> tuple[float, float]:
        """Clopper and Pearson's interval for the chance at some sizes."""
        count, total = int(counts.sum()), len(counts) * self.draws
        low = special.betaincinv(count, total - count + 1, self.error / 2) if count else 0
        high = special.betaincinv(count + 1, total - count, 1 - self.error / 2) if count < total else 1
        return float(low), float(high)
