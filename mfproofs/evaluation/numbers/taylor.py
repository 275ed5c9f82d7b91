"""Taylor arithmetic of the first order over any number system, on one side of a point.

`Jet(value, slope)` stands for a function `value + slope*t + o(t)` as t falls to 0. Higher derivatives come from jets
whose parts are jets. A comparison that ties at the point is decided by the slope, and is unknown if that is 0 too.
While no comparison has tied, every jet holds on both sides.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.system import (
    FAILS,
    HOLDS,
    UNKNOWN,
    Integers,
    Numbers,
    Truths,
    Values,
    everywhere,
)
from mfproofs.terms.tree import Expr, Relation, call
from mfproofs.theories.functions import function_named

Formulas: TypeAlias = Callable[[Numbers, Callable[..., Expr], tuple[Values, ...]], Values]
"""Evaluates, in a system and at some arguments, a formula from the table of functions."""


@dataclass(frozen=True, slots=True)
class Jet:
    system: "Taylor"
    value: Values
    slope: Values


class Taylor(Numbers):
    """Its numbers are its own jets, and the numbers of `base`, which are constants."""

    def __init__(self, base: Numbers, formulas: Formulas) -> None:
        self.base, self._formulas = base, formulas
        self.cost = 3 * base.cost
        self.has_tied = False
        self._zero = base.convert(0)

    def parts(self, x: Values) -> tuple[Values, Values]:
        return (x.value, x.slope) if self._moves(x) else (x, self._zero)

    def convert(self, given: Any) -> Values:
        return self.base.convert(given)

    def constant(self, name: str) -> Values:
        return self.base.constant(name)

    def add(self, x: Values, y: Values) -> Values:
        if not self._moves(x):
            return Jet(self, self.base.add(x, y.value), y.slope) if self._moves(y) else self.base.add(x, y)
        if not self._moves(y):
            return Jet(self, self.base.add(x.value, y), x.slope)
        return Jet(self, self.base.add(x.value, y.value), self.base.add(x.slope, y.slope))

    def negate(self, x: Values) -> Values:
        return self._linear(self.base.negate, x)

    def multiply(self, x: Values, y: Values) -> Values:
        times = self.base.multiply
        if not self._moves(x):
            return self._linear(lambda part: times(x, part), y)
        if not self._moves(y):
            return self._linear(lambda part: times(part, y), x)
        return Jet(self, times(x.value, y.value), self.base.add(times(x.slope, y.value), times(x.value, y.slope)))

    def divide(self, x: Values, y: Values) -> Values:
        base = self.base
        if not self._moves(y):
            return self._linear(lambda part: base.divide(part, y), x)
        value, slope = self.parts(x)
        quotient = base.divide(value, y.value)
        return Jet(self, quotient, base.divide(base.add(slope, base.negate(base.multiply(quotient, y.slope))), y.value))

    def power(self, x: Values, y: Values) -> Values:
        base = self.base
        if self._moves(y):
            value, slope = self.parts(x)
            logarithm = Jet(self, self._formula(_log, value), base.divide(slope, value))
            power = base.restrict(base.defined(logarithm.value), base.power(value, y.value))
            return Jet(self, power, base.multiply(power, self.multiply(y, logarithm).slope))
        if not self._moves(x):
            return base.power(x, y)
        # The slope of x**0 is 0 even at 0, where x**-1 has no value.
        lowered = base.subtract(y, base.convert(np.where(base.compare("==", y) == HOLDS, 0, 1)))
        return Jet(self, base.power(x.value, y), base.multiply(base.multiply(y, base.power(x.value, lowered)), x.slope))

    def has_routine(self, name: str) -> bool:
        return self.base.has_routine(name)

    def call(self, name: str, *args: Values) -> Values:
        function, last = function_named(name), args[-1]
        if not any(map(self._moves, args)):
            return self.base.call(name, *args)
        if name == "abs":
            return self._larger(last, self.negate(last))
        if name == "max":
            return self._larger(*args)
        if name == "min":
            return self.negate(self._larger(*map(self.negate, args)))
        if name == "floor":
            return self._floor(last)
        if function.derivative is None:
            return self._unless_undefined(self._formulas(self, function.definition or function.analytic_form, args))
        if name != "polygamma" and any(map(self._moves, args[:-1])):
            raise Unsupported(f"no formula is known for the derivative of {name} by a parameter")
        values = [self.parts(arg)[0] for arg in args]
        slope = self.base.multiply(self._formula(function.derivative, *values), self.parts(last)[1])
        return Jet(self, self.base.call(name, *values), slope)

    def compare(self, op: Relation, x: Values) -> Truths:
        if not self._moves(x):
            return self.base.compare(op, x)
        truths, apart = self.base.compare(op, x.value), self.base.compare("!=", x.value)
        if everywhere(apart):
            return truths
        return self._break_ties(apart, x.slope, truths, self.base.compare(op, x.slope))

    def defined(self, x: Values) -> Truths:
        value, slope = self.parts(x)
        return np.maximum(self.base.defined(value), self.base.defined(slope))

    def integers(self, x: Values) -> tuple[Integers, Truths]:
        if not self._moves(x):
            return self.base.integers(x)
        integers, whole = self.base.integers(x.value)
        return integers, self._break_ties(
            np.where(whole == FAILS, HOLDS, np.maximum(whole, FAILS)), x.slope, whole, FAILS
        )

    def select(self, test: Truths, then: Values, otherwise: Values) -> Values:
        if not (self._moves(then) or self._moves(otherwise)):
            return self.base.select(test, then, otherwise)
        pairs = zip(self.parts(then), self.parts(otherwise), strict=True)
        return Jet(self, *(self.base.select(test, *pair) for pair in pairs))

    def rearrange(self, change: Callable[[NDArray[Any]], Any], x: Values) -> Values:
        return self._linear(lambda part: self.base.rearrange(change, part), x)

    def _moves(self, x: Values) -> bool:
        return type(x) is Jet and x.system is self

    def _linear(self, change: Callable[[Values], Values], x: Values) -> Values:
        return Jet(self, change(x.value), change(x.slope)) if self._moves(x) else change(x)

    def _break_ties(self, apart: Truths, slope: Values, at_point: Truths, beside: Truths) -> Truths:
        """`at_point` where the value is clear of a tie, and `beside` where it ties and the slope leads away."""
        self.has_tied |= bool(np.any(apart == FAILS))
        beside = np.where(self.base.compare("!=", slope) == HOLDS, beside, UNKNOWN)
        return np.choose(apart, [at_point, beside, apart, apart])

    def _larger(self, x: Values, y: Values) -> Values:
        """Unlike a comparison, a maximum is known where values and slopes both tie."""
        base, (value, slope) = self.base, self.parts(self.subtract(x, y))
        apart = base.compare("!=", value)
        self.has_tied |= bool(np.any(apart == FAILS))
        return self.select(np.choose(apart, [base.compare(">", value), base.compare(">=", slope), apart, apart]), x, y)

    def _floor(self, x: Jet) -> Values:
        floor = self.base.call("floor", x.value)
        below = self.base.subtract(floor, self.base.convert(1))
        return self.base.select(self.compare(">=", self.subtract(x, floor)), floor, below)

    def _formula(self, formula: Callable[..., Expr], *values: Values) -> Values:
        return self._unless_undefined(self._formulas(self.base, formula, values))

    def _unless_undefined(self, x: Values) -> Values:
        """That a formula for a slope is undefined says nothing of the derivative: `asin(1 - t**4)` has one."""
        defined = self.defined(x)
        return x if everywhere(defined) else self.select(np.minimum(defined, UNKNOWN), x, x)


def _log(x: Expr) -> Expr:
    return call("log", x)
