"""Certified numbers: exact rationals (`fmpq`) while they stay rational and of modest length, else Arb balls.

Every ball holds the true value, and a comparison is decided only when it is certain.
"""

import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from mfproofs.evaluation.numbers.system import FAILS, HOLDS, LARGEST_INDEX, UNKNOWN, Gap, Objects
from mfproofs.terms.balls import CONSTANTS, ROUTINES, enclose, enclose_power, precision
from mfproofs.terms.tree import NEGATED, Relation

LONGEST_RATIONAL = 100_000
"""In bits. A longer result is kept as a ball."""

_LARGEST_FACTORIAL = 5_000
_COMPARISONS: dict[Relation, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def settle(ball: Any) -> Any:
    """The ball as an entry: a rational if it is one point of modest size, and a gap if it is not finite."""
    if not ball.is_finite():
        return Gap.UNKNOWN
    if ball.is_exact():
        mantissa, exponent = ball.man_exp()
        if abs(exponent) < LONGEST_RATIONAL:
            return mantissa * fmpq(2) ** int(exponent)
    return ball


class Balls(Objects):
    """Exact rationals, and balls of `bits` bits. Points may hold balls too, and then stand for all within them."""

    def __init__(self, bits: int = 64) -> None:
        self.bits = bits
        self.cost = 1 + bits / 256 + (bits / 1024) ** 2

    def active(self) -> AbstractContextManager[object]:
        return precision(self.bits)

    def number(self, given: Any) -> Any:
        if isinstance(given, (fmpq, int)):
            return fmpq(given)
        if isinstance(given, arb) or hasattr(given, "_mpf_"):
            return settle(arb(given))
        return fmpq(*map(int, Fraction(given).as_integer_ratio()))

    def constant(self, name: str) -> Any:
        return CONSTANTS[name]()

    def has_routine(self, name: str) -> bool:
        return name in ROUTINES

    def compute(self, operation: str, *args: Any) -> Any:
        if operation in _ARITHMETIC:
            return _ARITHMETIC[operation](*args)
        if operation in _RATIONAL and all(type(arg) is fmpq for arg in args):
            value = _RATIONAL[operation](*args)
            if value is not None:
                return value
        return settle(enclose(operation, *map(arb, args)))

    def holds(self, op: Relation, x: Any) -> int:
        return HOLDS if _COMPARISONS[op](x, 0) else FAILS if _COMPARISONS[NEGATED[op]](x, 0) else UNKNOWN

    def integer(self, x: Any) -> tuple[int, int]:
        if type(x) is fmpq:
            return int(x.floor()), HOLDS if x.q == 1 else FAILS
        if x.is_integer():
            return (int(x.unique_fmpz()) if abs(x) < LARGEST_INDEX else LARGEST_INDEX * (1 if x > 0 else -1)), HOLDS
        return 0, UNKNOWN if x.contains_integer() else FAILS


def _shortened(x: Any) -> Any:
    return arb(x) if type(x) is fmpq and x.height_bits() > LONGEST_RATIONAL else x


def _multiply(x: Any, y: Any) -> Any:
    return fmpq(0) if x == 0 or y == 0 else _shortened(x * y)


def _divide(x: Any, y: Any) -> Any:
    if type(y) is fmpq:
        return _multiply(x, 1 / y) if y else Gap.UNKNOWN
    return settle(x / y)


def _root(x: Any, degree: Any) -> Any:
    """The rational root of a rational, or None."""
    if degree == 1:
        return x
    if x < 0 or degree > x.height_bits() + 1:
        return None
    root = fmpq(x.p.root(int(degree)), x.q.root(int(degree)))
    return root if root ** int(degree) == x else None


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is fmpq and type(exponent) is fmpq and base:
        root = _root(base, exponent.q)
        if root is not None and root.height_bits() * abs(exponent.p) <= LONGEST_RATIONAL:
            return root ** int(exponent.p)
    return settle(enclose_power(arb(base), exponent))


def _factorial(x: Any) -> Any:
    return fmpq(fmpz.fac_ui(int(x))) if x.q == 1 and 0 <= x <= _LARGEST_FACTORIAL else None


def _binomial(n: Any, k: Any) -> Any:
    if n.q == 1 and 0 <= n < 2 * k:
        k = n - k
        if k.q == 1 and k < 0:
            return fmpq(0)
    if k.q != 1 or k < 0 or k * n.height_bits() > LONGEST_RATIONAL:
        return None
    value = fmpq(1)
    for step in range(int(k)):
        value *= (n - step) / (step + 1)
    return value


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": lambda x, y: _shortened(x + y),
    "negate": operator.neg,
    "*": _multiply,
    "/": _divide,
    "**": _power,
}

_RATIONAL: dict[str, Callable[..., Any]] = {
    "sqrt": lambda x: _root(x, 2),
    "abs": abs,
    "min": min,
    "max": max,
    "delta": lambda x, y: fmpq(int(x == y)),
    "floor": lambda x: fmpq(x.floor()),
    "gamma": lambda x: _factorial(x - 1),
    "factorial": _factorial,
    "binomial": _binomial,
}
"""The exact value at rationals, or None, for the functions that often have one which a ball would lose."""
