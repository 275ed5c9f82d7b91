"""How each function of the table is computed: on Arb balls, in mpmath and on NumPy arrays.

A routine is only asked for values inside its function's domain. A ball routine returns a ball that holds the value at
every point of its arguments, or one that is not finite.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from flint import acb, arb

_LONGEST_RECURRENCE = 10_000


@dataclass(frozen=True)
class Routines:
    """`digits` takes an mpmath context before the arguments."""

    ball: Callable[..., Any]
    digits: Callable[..., Any]
    floats: Callable[..., Any]


def _special(name: str) -> Callable[..., Any]:
    """A function of SciPy, which is slow to import and which most claims never need."""
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def _named(name: str, floats: Callable[..., Any], ball: Callable[..., Any] | None = None) -> Routines:
    return Routines(ball or getattr(arb, name), lambda mp, *args: getattr(mp, name)(*args), floats)


def _sigmoid_of_floats(x: Any) -> Any:
    small = np.exp(-np.abs(x))
    return np.where(x >= 0, 1, small) / (1 + small)


def _logit_of_floats(x: Any) -> Any:
    return np.where(np.abs(x - 0.5) < 0.25, 2 * np.arctanh(2 * x - 1), np.log(x) - np.log1p(-x))


def _softplus_of_ball(x: Any) -> Any:
    return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()


def _delta_of_balls(x: Any, y: Any) -> Any:
    return arb(1) if x == y else arb(0) if x != y else arb(0).union(1)


def _polygamma_of_balls(k: Any, x: Any) -> Any:
    if not (k < _LONGEST_RECURRENCE and x > -_LONGEST_RECURRENCE):
        return arb.nan()
    return x.digamma() if k == 0 else acb(x).polygamma(acb(k)).real


def _polygamma_of_floats(k: Any, x: Any) -> Any:
    """SciPy steps up from a negative argument one unit at a time, and cannot be interrupted."""
    is_near = x > -_LONGEST_RECURRENCE
    return np.where(is_near, _special("polygamma")(k, np.where(is_near, x, 1)), np.nan)


def _binomial_of_balls(n: Any, k: Any) -> Any:
    if n.is_integer() and k.is_integer() and n < 0:
        # With k <= n < 0 the quotient of gammas has a limit that depends on the direction.
        if k < 0:
            return arb(0) if k > n else arb.nan()
        return k.cos_pi() * _binomial_of_balls(k - n - 1, k)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _binomial_of_floats(n: Any, k: Any) -> Any:
    binomial, is_whole = _special("binom"), k == np.floor(k)
    values = np.where((n < 0) & (k >= 0) & is_whole, (-1.0) ** k * binomial(k - n - 1, k), binomial(n, k))
    return np.where((n < k) & (k < 0) & is_whole, 0.0, values)


ROUTINES: dict[str, Routines] = {
    "exp": _named("exp", np.exp),
    "log": _named("log", np.log),
    "sqrt": _named("sqrt", np.sqrt),
    "abs": Routines(abs, lambda _, x: abs(x), np.abs),
    "min": Routines(arb.min, lambda _, x, y: min(x, y), np.minimum),
    "max": Routines(arb.max, lambda _, x, y: max(x, y), np.maximum),
    "sign": _named("sign", np.sign, arb.sgn),
    "delta": Routines(_delta_of_balls, lambda mp, x, y: mp.mpf(x == y), lambda x, y: 1 - np.abs(np.sign(x - y))),
    "floor": _named("floor", np.floor),
    "sin": _named("sin", np.sin),
    "cos": _named("cos", np.cos),
    "tan": _named("tan", np.tan),
    "asin": _named("asin", np.arcsin),
    "acos": _named("acos", np.arccos),
    "atan": _named("atan", np.arctan),
    "sinh": _named("sinh", np.sinh),
    "cosh": _named("cosh", np.cosh),
    "tanh": _named("tanh", np.tanh),
    "atanh": _named("atanh", np.arctanh),
    "erf": _named("erf", _special("erf")),
    "erfc": _named("erfc", _special("erfc")),
    "sigmoid": _named("sigmoid", _sigmoid_of_floats, lambda x: 1 / (1 + (-x).exp())),
    "logit": Routines(lambda x: (x / (1 - x)).log(), lambda mp, x: mp.log(x / (1 - x)), _logit_of_floats),
    "softplus": Routines(_softplus_of_ball, lambda mp, x: mp.log1p(mp.exp(x)), lambda x: np.logaddexp(0, x)),
    "xlogy": Routines(
        lambda x, y: x if x.is_zero() else x * y.log(),
        lambda mp, x, y: x * mp.log(y) if x else x,
        lambda x, y: x * np.log(np.where((x == 0) & ~np.isnan(y), 1, y)),
    ),
    "gamma": _named("gamma", _special("gamma")),
    "loggamma": _named("loggamma", _special("gammaln"), arb.lgamma),
    "digamma": _named("digamma", _special("digamma")),
    "polygamma": _named("polygamma", _polygamma_of_floats, _polygamma_of_balls),
    "factorial": _named("factorial", lambda x: _special("gamma")(x + 1), lambda x: (x + 1).gamma()),
    "binomial": _named("binomial", _binomial_of_floats, _binomial_of_balls),
}
