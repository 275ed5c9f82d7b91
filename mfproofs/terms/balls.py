"""The functions on Arb's balls. Each result holds the true value at every point of the arguments, or is not finite.

A routine is only asked for values inside its function's domain. A function with a definition needs none.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flint import acb, arb, ctx, fmpq

LONGEST_RECURRENCE = 10_000
LARGEST_ORDER = 500
"""Of a Bessel function. Beyond it, one value can take seconds."""

CONSTANTS = {"pi": arb.pi, "E": arb.const_e, "EulerGamma": arb.const_euler}
_NARROW = 30
_ARB_LOCK = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set Arb's precision, which all threads share, for a block that no other thread's block overlaps."""
    with _ARB_LOCK:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def enclose(name: str, *args: Any) -> Any:
    """A ball that holds a function's value at every point of the given balls, which must lie in its domain.

    A result that is not finite says nothing.

    >>> with precision(53):
    ...     enclose("sigmoid", arb(0, 30)).is_finite()
    True
    """
    routine = ROUTINES[name]
    *others, x = args
    is_monotone = name in _MONOTONE.split() or (name in ("digamma", "polygamma") and x > 0)
    if is_monotone and x.rel_accuracy_bits() < _NARROW:
        return routine(*others, x.lower()).union(routine(*others, x.upper()))
    return routine(*args)


def enclose_power(base: Any, exponent: Any) -> Any:
    """Like `enclose`, for `base**exponent`. The exponent is a ball or an `fmpq`."""
    if not base.contains(0):
        return base**exponent
    if exponent == 0:
        return arb(1)
    is_integer = type(exponent) is fmpq and exponent.q == 1
    if not (exponent > 0 and (is_integer or base >= 0)):
        return arb.nan()
    return arb(0).union(base.lower() ** exponent).union(base.upper() ** exponent)


def _softplus_of_ball(x: Any) -> Any:
    return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()


def _delta_of_balls(x: Any, y: Any) -> Any:
    return arb(1) if x == y else arb(0) if x != y else arb(0).union(1)


def _polygamma_of_balls(k: Any, x: Any) -> Any:
    if not (k < LONGEST_RECURRENCE and x > -LONGEST_RECURRENCE):
        return arb.nan()
    return x.digamma() if k == 0 else acb(x).polygamma(acb(k)).real


def _besseli_of_balls(nu: Any, x: Any) -> Any:
    is_real = x > 0 or nu.is_integer() or (x == 0 and nu > 0)
    return x.bessel_i(nu) if is_real and abs(nu) < LARGEST_ORDER else arb.nan()


def _binomial_of_balls(n: Any, k: Any) -> Any:
    if n.is_integer() and k.is_integer() and n < 0:
        # With k <= n < 0 the quotient of gammas has a limit that depends on the direction.
        if k < 0:
            return arb(0) if k > n else arb.nan()
        return k.cos_pi() * _binomial_of_balls(k - n - 1, k)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


_MONOTONE = "exp log sqrt asin acos atan sinh tanh acosh atanh erf erfc erfinv lambertw sigmoid logit softplus"
_BUILT_IN = "exp log sqrt min max floor sin cos tan asin acos atan sinh cosh tanh atanh erf erfc gamma digamma"
ROUTINES: dict[str, Callable[..., Any]] = {
    **{name: getattr(arb, name) for name in _BUILT_IN.split()},
    **{name: getattr(arb, name) for name in ("acosh", "erfinv", "lambertw", "zeta")},
    "abs": abs,
    "sign": arb.sgn,
    "delta": _delta_of_balls,
    "sigmoid": lambda x: 1 / (1 + (-x).exp()),
    "logit": lambda x: (x / (1 - x)).log(),
    "softplus": _softplus_of_ball,
    "xlogy": lambda x, y: x if x.is_zero() else x * y.log(),
    "loggamma": arb.lgamma,
    "polygamma": _polygamma_of_balls,
    "factorial": lambda x: (x + 1).gamma(),
    "binomial": _binomial_of_balls,
    "besseli": _besseli_of_balls,
    "besselk": lambda nu, x: x.bessel_k(nu) if x > 0 and abs(nu) < LARGEST_ORDER else arb.nan(),
    "gammainc": lambda a, x: x.gamma_lower(a, regularized=1) if a > 0 and x >= 0 else arb.nan(),
    "gammaincc": lambda a, x: x.gamma_upper(a, regularized=1) if a > 0 and x >= 0 else arb.nan(),
    "betainc": lambda a, b, x: x.beta_lower(a, b, regularized=1) if a > 0 and b > 0 and 0 <= x <= 1 else arb.nan(),
}
