"""Does a ratio grow with the size? The answer is an exponent, with what noise and a dying transient leave open.

Exact values are measured in powers of log(n), and samples in powers of n. A ratio *grows* if its exponent is
surely positive and stays above half the scale's resolution. It is *bounded* if an exponent as large as the
resolution is ruled out. It may be neither.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import special

from mfproofs.evidence.experiments.frequencies import Frequencies

Floats: TypeAlias = NDArray[np.float64]

POWER_RESOLUTION = 0.1
LOGARITHM_RESOLUTION = 0.4
_SLOWEST_DECAY = 0.9
_TOP_SHARES = (0.3, 0.1, 0.03, 0.01)
_FEWEST_TOP_DRAWS = 5
_SUSPICION = 0.05


@dataclass(frozen=True)
class Growth:
    """The exponent at the largest sizes, the interval that noise allows it, and the `limit` that it is heading for.

    `share` is below 1 if this is the growth of that share of the draws, the largest, which outgrow the rest.
    """

    exponent: float
    low: float
    high: float
    limit: float
    resolution: float
    share: float = 1

    def __neg__(self) -> Growth:
        return Growth(-self.exponent, -self.high, -self.low, -self.limit, self.resolution, self.share)

    @property
    def rises(self) -> bool:
        return self.low > 0 and self.exponent > self.resolution / 2

    @property
    def grows(self) -> bool:
        return self.rises and self.limit > self.resolution / 2

    def bounded(self, tolerated: float = 0) -> bool:
        """Whether growth is ruled out, from the resolution on, or from the exponent `tolerated` if that is larger."""
        return not self.rises and max(self.high, self.limit) < max(self.resolution, tolerated)


def exact_growth(sizes: Sequence[float], log_ratios: Floats) -> Growth:
    """The growth of exact values, as a power of log(n)."""
    x = np.log(np.log(np.array(sizes, float)))
    slopes = np.diff(log_ratios) / np.diff(x)
    directions = np.sign(slopes[abs(slopes) > LOGARITHM_RESOLUTION])
    if np.count_nonzero(np.diff(directions)) >= 2:
        return _fitted_growth(x, log_ratios)
    stride = max(1, (len(x) - 1) // 5)
    late = np.arange(len(x))[::-stride][3::-1]
    slopes = np.diff(log_ratios[late]) / np.diff(x[late])
    last = float(slopes[-1])
    return Growth(last, last, last, _limit(slopes.tolist()), LOGARITHM_RESOLUTION)


def sampled_growth(sizes: Sequence[float], log_ratios: Floats, error: float) -> Growth:
    """The growth of samples, one row a size, as a power of n. Each end of the interval errs with chance `error`."""
    x = np.log(np.array(sizes, float))
    middle = (len(x) - 1) // 2
    overall, late = _ranked_growth(x, log_ratios, error), _ranked_growth(x[middle:], log_ratios[middle:], error)
    if late.low <= overall.exponent <= late.high:
        return overall
    early = _ranked_growth(x[: middle + 1], log_ratios[: middle + 1], error)
    return replace(late, limit=_limit([early.exponent, late.exponent]))


def growth_of_largest(sizes: Sequence[int], log_ratios: Floats, bulk: Growth, error: float) -> Growth:
    """`bulk`, unless the largest draws outgrow it, as when a quantity is 1 in a tenth of the draws and else 1/n.

    Their exponent is that of a regression on a high quantile. It replaces the bulk's if it is surely larger, or
    likely to be much larger. If such draws grow rarer, the interval spans both exponents.
    """
    x, quantiles = np.log(np.array(sizes, float)), _quantiles(log_ratios.size)
    critical, suspicious = -special.ndtri(error / len(_TOP_SHARES)), -special.ndtri(_SUSPICION)
    found = []
    for share in (share for share in _TOP_SHARES if share * log_ratios.size >= _FEWEST_TOP_DRAWS):
        slope_at = _rank_slopes(x, log_ratios, np.maximum(0, np.log(share / (1 - quantiles))))
        if slope_at(critical) > bulk.high or slope_at(suspicious) > bulk.exponent + 2 * bulk.resolution:
            # A handful of draws can never show a fall as surely as `error` asks, however steep it is.
            slope, high = slope_at(0), slope_at(-critical)
            high = high if high < math.inf else slope_at(-suspicious)
            found.append(Growth(slope, slope_at(critical), high, slope, bulk.resolution, share))
    if not found:
        return bulk
    top = max(found, key=lambda growth: growth.exponent)
    # Wider shares measure the same exponent more sharply, for as long as they hold none of the bulk.
    top = max((each for each in found if each.high >= top.exponent - bulk.resolution / 4), key=lambda each: each.low)
    residuals = log_ratios - top.exponent * x[:, None]
    is_large = residuals >= np.quantile(residuals, 1 - top.share / 2, method="higher") - 1
    grow_rarer = Frequencies(sizes, is_large.sum(1), log_ratios.shape[1], error).trend < -suspicious
    return replace(top, low=bulk.low) if grow_rarer or (bulk.rises and not top.rises) else top


def _limit(slopes: list[float]) -> float:
    """Where two or three successive slopes are heading."""
    decays = [later / earlier if earlier else math.inf for earlier, later in pairwise(slopes)]
    if len(slopes) == 2:
        return slopes[1] * decays[0] if 0 < decays[0] < 1 else slopes[1]
    # A lower-order term leaves slopes that shrink by a steady factor, or by a large one.
    if 0 < 0.7 * decays[0] <= decays[1] <= min(max(decays[0], 0.6), _SLOWEST_DECAY):
        return 0
    earlier, later = slopes[1] - slopes[0], slopes[2] - slopes[1]
    decay = min(max(later / earlier, 0), _SLOWEST_DECAY) if earlier else 0
    return slopes[2] + later * decay / (1 - decay)


def _fitted_growth(x: Floats, y: Floats) -> Growth:
    """For values that swing up and down: a straight line, with the swings taken as noise."""
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    margin = float(special.stdtrit(len(x) - 2, 0.995) * math.sqrt(covariance[0, 0]))
    return Growth(float(slope), float(slope - margin), float(slope + margin), float(slope), LOGARITHM_RESOLUTION)


def _ranked_growth(x: Floats, y: Floats, error: float) -> Growth:
    """The slopes at which a rank test finds no trend left. It assumes nothing of the noise, not even a mean.

    A rank's score adds a normal quantile to an exponential one, which heeds the large values that an order bounds.
    """
    quantiles = _quantiles(y.size)
    slope_at = _rank_slopes(x, y, special.ndtri(quantiles) - 2 * np.log1p(-quantiles))
    critical, slope = -special.ndtri(error), slope_at(0)
    return Growth(slope, slope_at(critical), slope_at(-critical), slope, POWER_RESOLUTION)


def _quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _rank_slopes(x: Floats, y: Floats, scores: Floats) -> Callable[[float], float]:
    """The slope that, taken from `y`, leaves a given standardised trend in the scores of the ranks."""
    x, y = np.repeat(x - x.mean(), y.shape[1]), y.ravel()
    for tied in (np.sort(y) == -math.inf, np.sort(y) == math.inf):
        scores = np.where(tied, scores[tied].mean(), scores) if tied.any() else scores
    deviation = math.sqrt(scores.var(ddof=1) * (x @ x))
    steepest = math.asinh(np.ptp(y[np.isfinite(y)]) / np.diff(np.unique(x)).min()) + 1

    def slope_at(trend: float) -> float:
        def excess(angle: float) -> float:
            return float(x[np.argsort(y - math.sinh(angle) * x)] @ scores - trend * deviation)

        if excess(-steepest) <= 0:
            return -math.inf
        if excess(steepest) >= 0:
            return math.inf
        return math.sinh(scipy.optimize.brentq(excess, -steepest, steepest, xtol=1e-4))

    return slope_at
