"""Running a user's function at a chosen precision, and holding what it returns without underflow.

Users compute with mpmath's global precision, so it is set for the length of one call, under a lock.
"""

import inspect
import math
import reprlib
import threading
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from numbers import Rational
from typing import Any

import mpmath
import numpy as np

from mfproofs.errors import ClaimError

MAX_DIGITS = 10**6
MAX_DRAWS = 10**5
MAX_SEED = 2**128

WIDE = mpmath.MPContext()
"""Arithmetic for logarithms, wide enough to subtract those of two rates such as exp(-n) at the largest size."""
WIDE.dps = 180

_GLOBAL_PRECISION = threading.RLock()


def checked_count(name: str, count: int, least: int, most: int) -> int:
    if not (isinstance(count, int) and least <= count <= most):
        raise ClaimError(f"{name} must be a whole number from {least} to {most:,}, not {count!r}")
    return count


def checked_digits(digits: int) -> int:
    return checked_count("digits", digits, 1, MAX_DIGITS)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """The parameters that have a name of their own."""
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        raise ClaimError(f"{function!r} is no function with named parameters, such as `lambda x: f(x)`.") from None
    return {name: each for name, each in parameters.items() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}


def arguments_for(function: Callable[..., Any], setting: Mapping[str, Any]) -> dict[str, Any]:
    """The values in a setting that the function has parameters for, or all of them if it takes any keyword."""
    parameters = parameters_of(function)
    required = {name for name, each in parameters.items() if each.default is each.empty}
    if missing := required - {*setting, "digits"}:
        raise ClaimError(f"The function's parameter `{min(missing)}` has no value in `at`.")
    takes_any = len(parameters) < len(inspect.signature(function).parameters)
    return {name: value for name, value in setting.items() if takes_any or name in parameters}


def call_at(digits: int, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Call `function` with mpmath at `digits`, which it is also passed if it has a parameter of that name."""
    if "digits" in parameters_of(function):
        keywords["digits"] = digits
    with _GLOBAL_PRECISION, mpmath.workdps(digits):
        return function(*args, **keywords)


def as_mpf(value: Any, context: Any = WIDE) -> Any:
    """A finite real number of any common type, in `context`."""
    if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Rational):
        return context.mpf(int(value.numerator)) / int(value.denominator)
    if not (isinstance(value, float) or hasattr(value, "_mpf_")) or not context.isfinite(number := context.mpf(value)):
        raise ClaimError(f"expected one finite real number, but the function returned {reprlib.repr(value)}")
    return number


def as_fraction(number: float | Fraction | str) -> Fraction:
    """A parameter as typed: a float is the decimal that it prints as, as in a claim."""
    try:
        return Fraction(str(number))
    except ValueError:
        raise ClaimError(f"expected a finite number, not {number!r}") from None


def shown_from_log(log: Any) -> str:
    """Four digits of the number whose natural logarithm this is."""
    return str(WIDE.nstr(WIDE.exp(log), 4)) if abs(log) < 1e9 or WIDE.isinf(log) else f"exp({WIDE.nstr(log, 6)})"


def log10_for_plot(logs: Iterable[Any]) -> tuple[float | None, ...]:
    return tuple(None if WIDE.isinf(log) else float(log) / math.log(10) for log in logs)
