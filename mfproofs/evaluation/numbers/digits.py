"""mpmath at a given number of digits, in a context of its own. It rounds, so it certifies nothing."""

import operator
from collections.abc import Callable
from numbers import Rational
from typing import Any

import mpmath
import numpy as np
from mpmath.libmp import NoConvergence

from mfproofs.evaluation.numbers.routines import ROUTINES
from mfproofs.evaluation.numbers.system import FAILS, HOLDS, LARGEST_INDEX, Gap, Objects, Values
from mfproofs.terms.tree import SIGNS, Relation

_CONSTANTS = {"pi": "pi", "E": "e", "EulerGamma": "euler"}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "negate": operator.neg,
    "*": operator.mul,
    "/": operator.truediv,
}
_LARGEST_ARGUMENT = 4096
"""In bits. The time that mpmath takes to reduce an argument grows with its magnitude."""


class Digits(Objects):
    """Results are `mpmath.mpf`s, with all their digits. One instance serves one thread at a time."""

    def __init__(self, digits: int) -> None:
        self.cost = 3 + digits / 50
        self._context = mpmath.mp.clone()
        self._context.dps = digits
        self.bits = 4 * self._context.prec

    def number(self, given: Any) -> Any:
        if isinstance(given, Rational):
            return self._context.fdiv(int(given.numerator), int(given.denominator))
        return self._context.convert(given)

    def export(self, x: Values) -> Values:
        return np.frompyfunc(lambda entry: entry if type(entry) is Gap else mpmath.mp.make_mpf(entry._mpf_), 1, 1)(x)

    def constant(self, name: str) -> Any:
        return +getattr(self._context, _CONSTANTS[name])

    def compute(self, operation: str, *args: Any) -> Any:
        context = self._context
        try:
            if operation in _ARITHMETIC:
                return _ARITHMETIC[operation](*args)
            if operation not in ("log", "sqrt", "abs", "min", "max") and context.mag(args[-1]) > _LARGEST_ARGUMENT:
                return Gap.UNKNOWN
            value = operator.pow(*args) if operation == "**" else ROUTINES[operation].digits(context, *args)
        except (ArithmeticError, ValueError, NoConvergence):
            return Gap.UNKNOWN
        return value if isinstance(value, context.mpf) and context.isfinite(value) else Gap.UNKNOWN

    def holds(self, op: Relation, x: Any) -> int:
        return HOLDS if (x > 0) - (x < 0) in SIGNS[op] else FAILS

    def integer(self, x: Any) -> tuple[int, int]:
        return int(max(-LARGEST_INDEX, min(x, LARGEST_INDEX))), HOLDS if self._context.isint(x) else FAILS
