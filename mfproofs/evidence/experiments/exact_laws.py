"""Laws whose tails are computed, not sampled, and held as logarithms so that no tail underflows.

>>> row = binomial(5_000_000, 0.4) - binomial(5_000_000, 0.1)
>>> round(abs(row - row.mean).log_tail(100_000))
-3031
"""

from __future__ import annotations

import math
import struct
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import scipy  # Its packages load on first use, and some take half a second.
from numpy.typing import NDArray
from scipy import special

from mfproofs.errors import ClaimError
from mfproofs.evidence.precision import as_fraction

MAX_LATTICE_POINTS = 10**7
_FINITE_FLOATS = 0x7FF << 52


class ExactLaw(ABC):
    """The law of a real random variable X."""

    @abstractmethod
    def log_tail(self, t: float) -> float:
        """log P(X >= t)."""

    def log_lower_tail(self, t: float) -> float:
        """log P(X <= t)."""
        return _log_complement(self.log_tail(math.nextafter(t, math.inf)))

    def level(self, log_probability: float) -> float:
        """The largest t with log P(X >= t) >= log_probability."""
        ranks = range(_FINITE_FLOATS)
        if self.log_tail(0.0) >= log_probability:
            above = bisect_left(ranks, True, key=lambda rank: self.log_tail(_nth_float(rank)) < log_probability)
            return _nth_float(above - 1)
        return -_nth_float(
            bisect_left(ranks, True, key=lambda rank: self.log_tail(-_nth_float(rank)) >= log_probability)
        )

    def maximum(self, count: int) -> ExactLaw:
        """The law of the largest of `count` independent copies."""
        if count < 1:
            raise ClaimError(f"a maximum needs at least one copy, not {count}")
        return _Maximum(self, count)

    def __abs__(self) -> ExactLaw:
        return _Absolute(self)


@dataclass(frozen=True)
class _Absolute(ExactLaw):
    law: ExactLaw

    def log_tail(self, t: float) -> float:
        return min(0.0, float(np.logaddexp(self.law.log_tail(t), self.law.log_lower_tail(-t)))) if t > 0 else 0.0


@dataclass(frozen=True)
class _Maximum(ExactLaw):
    law: ExactLaw
    count: int

    def log_tail(self, t: float) -> float:
        single = self.law.log_tail(t)
        union = single + math.log(self.count)
        # Below exp(-40) the union bound is exact to rounding, and the complement would underflow.
        return union if union < -40 else _log_complement(self.count * _log_complement(single))


@dataclass(frozen=True)
class _SciPyLaw(ExactLaw):
    frozen: Any

    def log_tail(self, t: float) -> float:
        with np.errstate(all="ignore"):
            return float(self.frozen.logsf(math.nextafter(t, -math.inf)))

    def log_lower_tail(self, t: float) -> float:
        with np.errstate(all="ignore"):
            return float(self.frozen.logcdf(t))


@dataclass(frozen=True)
class _ScaledBinomial:
    """`weight * Binomial(trials, p)`, with a positive weight and 0 < p < 1."""

    weight: Fraction
    trials: int
    p: Fraction

    @cached_property
    def logit(self) -> float:
        return math.log(self.p / (1 - self.p))


@dataclass(frozen=True)
class BinomialSum(ExactLaw):
    """A constant plus multiples of independent binomials. The two sides of `+` and `-` are always independent."""

    terms: tuple[_ScaledBinomial, ...]
    shift: Fraction

    @property
    def mean(self) -> Fraction:
        return self.shift + sum(term.weight * term.trials * term.p for term in self.terms)

    def log_tail(self, t: float) -> float:
        if not self.terms:
            return 0.0 if as_fraction(t) <= self.shift else -math.inf
        return _log_lattice_tail(self.terms, math.ceil((as_fraction(t) - self.shift) / _step(self.terms)))

    def log_lower_tail(self, t: float) -> float:
        return (-self).log_tail(-t)

    def __add__(self, other: BinomialSum | float | Fraction) -> BinomialSum:
        if isinstance(other, BinomialSum):
            return BinomialSum(self.terms + other.terms, self.shift + other.shift)
        return BinomialSum(self.terms, self.shift + as_fraction(other))

    def __neg__(self) -> BinomialSum:
        failures = tuple(_ScaledBinomial(term.weight, term.trials, 1 - term.p) for term in self.terms)
        return BinomialSum(failures, -self.shift - sum(term.weight * term.trials for term in self.terms))

    def __sub__(self, other: BinomialSum | float | Fraction) -> BinomialSum:
        return self + -other

    def __rsub__(self, other: float | Fraction) -> BinomialSum:
        return -self + other

    def __mul__(self, factor: float | Fraction) -> BinomialSum:
        scale = as_fraction(factor)
        if scale < 0:
            return -self * -scale
        terms = tuple(_ScaledBinomial(term.weight * scale, term.trials, term.p) for term in self.terms if scale)
        return BinomialSum(terms, self.shift * scale)

    def __truediv__(self, divisor: float | Fraction) -> BinomialSum:
        return self * (1 / as_fraction(divisor))

    __radd__, __rmul__ = __add__, __mul__


def binomial(n: int, p: float | Fraction) -> BinomialSum:
    """The number of successes in `n` trials. Such laws can be added, subtracted, shifted and scaled."""
    if not (n >= 0 and n == int(n) and 0 <= p <= 1):
        raise ClaimError(f"binomial(n, p) needs a whole n >= 0 and 0 <= p <= 1, not n = {n}, p = {p}")
    if n == 0 or p in (0, 1):
        return BinomialSum((), Fraction(int(n * p)))
    return BinomialSum((_ScaledBinomial(Fraction(1), int(n), as_fraction(p)),), Fraction(0))


def as_law(value: object) -> ExactLaw:
    if isinstance(value, ExactLaw):
        return value
    if hasattr(value, "logsf"):
        return _SciPyLaw(value)
    raise ClaimError(
        f"expected a law, such as binomial(n, p) or scipy.stats.norm(), but got {value!r}. "
        "A sampler takes two parameters, the size and a NumPy generator"
    )


def _step(terms: tuple[_ScaledBinomial, ...]) -> Fraction:
    weights = [term.weight for term in terms]
    return Fraction(math.gcd(*(w.numerator for w in weights)), math.lcm(*(w.denominator for w in weights)))


@lru_cache(maxsize=1024)
def _log_lattice_tail(terms: tuple[_ScaledBinomial, ...], k: int) -> float:
    """log P(the sum of the terms is at least k steps).

    Tilting the law by exp(tilt * x) keeps each term binomial and moves the mean to k. There the convolution is of
    ordinary size, so an FFT gets it to rounding however deep the tail is.
    """
    strides = [int(term.weight / _step(terms)) for term in terms]
    top = sum(stride * term.trials for stride, term in zip(strides, terms, strict=True))
    if not 0 < k <= top:
        return 0.0 if k <= 0 else -math.inf
    weights, trials = np.array(strides, float), np.array([term.trials for term in terms], float)
    logits = np.array([term.logit for term in terms])

    def overshoot(tilt: float) -> float:
        return float(weights * trials @ special.expit(logits + tilt * weights)) - (k - 0.5)

    tilt = 0.0 if overshoot(0) >= 0 else scipy.optimize.brentq(overshoot, 0, 800)
    tilted = logits + tilt * weights
    starts, masses = zip(*map(_central_masses, strides, trials, special.expit(tilted)), strict=True)
    mass = reduce(scipy.signal.convolve, masses)
    beyond = np.arange(len(mass)) + (sum(starts) - k)
    kept = beyond >= 0
    cumulant = float(trials @ (np.logaddexp(0, tilted) - np.logaddexp(0, logits)))
    return min(0.0, cumulant - tilt * k + math.log(mass[kept] @ np.exp(-tilt * beyond[kept])))


def _central_masses(stride: int, trials: float, p: float) -> tuple[int, NDArray[np.float64]]:
    """The first point and the masses of `stride * Binomial(trials, p)`, without tails that are below rounding."""
    reach = 9 * math.sqrt(trials * p * (1 - p)) + 30
    first, last = max(0, int(trials * p - reach)), int(min(trials, trials * p + reach))
    if stride * (last - first) > MAX_LATTICE_POINTS:
        raise ClaimError(
            f"this law has more than {MAX_LATTICE_POINTS:,} likely values: "
            "use fewer trials, or weights that are small multiples of one number"
        )
    masses = np.zeros(stride * (last - first) + 1)
    masses[::stride] = scipy.stats.binom.pmf(np.arange(first, last + 1), trials, p)
    return stride * first, masses


def _nth_float(rank: int) -> float:
    return float(struct.unpack("d", struct.pack("q", rank))[0])


def _log_complement(log_probability: float) -> float:
    if log_probability < -1:
        return math.log1p(-math.exp(log_probability))
    return math.log(-math.expm1(log_probability)) if log_probability < 0 else -math.inf
