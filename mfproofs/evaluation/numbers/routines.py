"""How each function is computed in mpmath and on NumPy arrays, at arguments inside its domain.

A function with a definition needs no routine, unless that definition loses digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from mfproofs.terms.balls import LARGEST_ORDER, LONGEST_RECURRENCE


@dataclass(frozen=True)
class Routines:
    """`digits` takes an mpmath context before the arguments."""

    digits: Callable[..., Any]
    floats: Callable[..., Any]


def special(name: str) -> Callable[..., Any]:
    """A function of SciPy, which is slow to import and which most claims never need."""
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def _named(name: str, floats: Callable[..., Any]) -> Routines:
    return Routines(lambda mp, *args: getattr(mp, name)(*args), floats)


def _sigmoid_of_floats(x: Any) -> Any:
    small = np.exp(-np.abs(x))
    return np.where(x >= 0, 1, small) / (1 + small)


def _logit_of_floats(x: Any) -> Any:
    return np.where(np.abs(x - 0.5) < 0.25, 2 * np.arctanh(2 * x - 1), np.log(x) - np.log1p(-x))


def _polygamma_of_floats(k: Any, x: Any) -> Any:
    """SciPy steps up from a negative argument one unit at a time, and cannot be interrupted."""
    is_near = x > -LONGEST_RECURRENCE
    return np.where(is_near, special("polygamma")(k, np.where(is_near, x, 1)), np.nan)


def _besseli_of_digits(mp: Any, nu: Any, x: Any) -> Any:
    return mp.besseli(abs(nu) if mp.isint(nu) else nu, x).real if abs(nu) < LARGEST_ORDER else mp.nan


def _gamma_between(mp: Any, a: Any, start: Any, stop: Any) -> Any:
    """mpmath recurses without end at some points outside the domain."""
    return mp.gammainc(a, start, stop, regularized=True) if a > 0 and min(start, stop) >= 0 else mp.nan


def _binomial_of_floats(n: Any, k: Any) -> Any:
    binomial, is_whole = special("binom"), k == np.floor(k)
    values = np.where((n < 0) & (k >= 0) & is_whole, (-1.0) ** k * binomial(k - n - 1, k), binomial(n, k))
    return np.where((n < k) & (k < 0) & is_whole, 0.0, values)


ROUTINES: dict[str, Routines] = {
    "exp": _named("exp", np.exp),
    "log": _named("log", np.log),
    "expm1": _named("expm1", np.expm1),
    "log1p": _named("log1p", np.log1p),
    "log2": Routines(lambda mp, x: mp.log(x, 2), np.log2),
    "sqrt": _named("sqrt", np.sqrt),
    "abs": Routines(lambda _, x: abs(x), np.abs),
    "min": Routines(lambda _, x, y: min(x, y), np.minimum),
    "max": Routines(lambda _, x, y: max(x, y), np.maximum),
    "sign": _named("sign", np.sign),
    "delta": Routines(lambda mp, x, y: mp.mpf(x == y), lambda x, y: 1 - np.abs(np.sign(x - y))),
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
    "asinh": _named("asinh", np.arcsinh),
    "acosh": _named("acosh", np.arccosh),
    "atanh": _named("atanh", np.arctanh),
    "erf": _named("erf", special("erf")),
    "erfc": _named("erfc", special("erfc")),
    "erfinv": _named("erfinv", special("erfinv")),
    "ndtr": _named("ncdf", special("ndtr")),
    "lambertw": _named("lambertw", lambda x: special("lambertw")(x).real),
    "zeta": _named("zeta", special("zeta")),
    "sigmoid": _named("sigmoid", _sigmoid_of_floats),
    "logit": Routines(lambda mp, x: mp.log(x / (1 - x)), _logit_of_floats),
    "softplus": Routines(lambda mp, x: mp.log1p(mp.exp(x)), lambda x: np.logaddexp(0, x)),
    "xlogy": Routines(
        lambda mp, x, y: x * mp.log(y) if x else x,
        lambda x, y: x * np.log(np.where((x == 0) & ~np.isnan(y), 1, y)),
    ),
    "gamma": _named("gamma", special("gamma")),
    "loggamma": _named("loggamma", special("gammaln")),
    "digamma": _named("digamma", special("digamma")),
    "polygamma": _named("polygamma", _polygamma_of_floats),
    "factorial": _named("factorial", lambda x: special("gamma")(x + 1)),
    "binomial": _named("binomial", _binomial_of_floats),
    "gammaln": Routines(lambda mp, x: mp.loggamma(x).real, special("gammaln")),
    "beta": _named("beta", special("beta")),
    "besseli": Routines(_besseli_of_digits, special("iv")),
    "besselk": Routines(lambda mp, nu, x: mp.besselk(nu, x) if abs(nu) < LARGEST_ORDER else mp.nan, special("kv")),
    "gammainc": Routines(lambda mp, a, x: _gamma_between(mp, a, 0, x), special("gammainc")),
    "gammaincc": Routines(lambda mp, a, x: _gamma_between(mp, a, x, mp.inf), special("gammaincc")),
    "betainc": Routines(lambda mp, a, b, x: mp.betainc(a, b, 0, x, regularized=True), special("betainc")),
}
