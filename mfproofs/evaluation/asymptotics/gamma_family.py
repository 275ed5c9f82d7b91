"""The gamma function and its relatives at large arguments, by Stirling's series (DLMF 5.11.1, 5.11.2 and 5.11(ii))."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from flint import arb, fmpq

from mfproofs.errors import Unsupported
from mfproofs.evaluation.asymptotics.enclosures import Beyond, Enclosure

_HALF, _ONE = fmpq(1, 2), fmpq(1)


def gamma(beyond: Beyond, x: Enclosure) -> Enclosure:
    """The power of the slope is kept out of the exponent, so that a rational ratio of terms stays one."""
    slope = _slope(beyond, x)
    return beyond.multiply(beyond.exponential(slope, x), beyond.exp(_without_slope(beyond, x, slope)))


def loggamma(beyond: Beyond, x: Enclosure) -> Enclosure:
    slope = _slope(beyond, x)
    return beyond.add(beyond.times(arb(slope).log(), x), _without_slope(beyond, x, slope))


def digamma(beyond: Beyond, x: Enclosure) -> Enclosure:
    _slope(beyond, x)
    rest = beyond.enveloped(_bernoulli(lambda n: _ONE / n), x)
    return beyond.subtract(beyond.log(x), beyond.add(beyond.times(_HALF, beyond.raised(x, -_ONE)), rest))


def _slope(beyond: Beyond, x: Enclosure) -> Any:
    """The first coefficient of an argument, which must be positive and grow."""
    if not (beyond.grows(x) and beyond.sign(x) > 0):
        raise Unsupported("the argument of gamma does not tend to infinity")
    return beyond.first_coefficient(x)


def _without_slope(beyond: Beyond, x: Enclosure, slope: Any) -> Enclosure:
    """`loggamma(x) - x*log(slope)`."""
    main = beyond.multiply(beyond.add(x, beyond.constant(-_HALF)), beyond.log(beyond.times(1 / slope, x)))
    rest = beyond.multiply(x, beyond.enveloped(_bernoulli(lambda n: _ONE / (n * (n - 1))), x))
    return beyond.add(beyond.subtract(main, x), beyond.constant((2 * arb.pi() / slope).log() / 2), rest)


def _bernoulli(weight: Callable[[int], Any]) -> Iterator[Any]:
    """The coefficients of the series whose terms are the Bernoulli numbers from the second on, each with a weight."""
    return (fmpq.bernoulli(n) * weight(n) if n >= 2 else fmpq(0) for n in count())
