"""The table of functions: all that the provers know about each one.

A function with a `definition` is rewritten through it, so only the others need a derivative. Every statement in
an entry holds on the function's whole domain, unless it carries a guard of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from mfproofs.terms.tree import (
    HALF,
    ONE,
    PI,
    TRUE,
    ZERO,
    Const,
    Expr,
    If,
    Num,
    Operand,
    all_of,
    any_of,
    call,
    eq,
    implies,
    lift,
    ne,
    negate,
    whole,
)


@dataclass(frozen=True)
class Function:
    """A real function. The callables take its arguments as trees, and all but `definition` speak of the last one.

    - `domain`: exactly where it is defined.
    - `smooth`: an open set on which it is analytic, if its domain is not one.
    - `definition`: the same function, in terms of others, on the whole domain.
    - `formula`: the same function where it is analytic, if `definition` will not do for differentiating.
    - `inverse`: its argument, from its value.
    - `trend`, `bend`: the signs of its first and second derivatives, where they are the same on a connected domain.
    - `values`: exact values, as pairs of argument and value.
    - `reflection`: its value at x, through its value at -x.
    - `bounds`: given the value and then the arguments, statements that relate them.
    """

    name: str
    arity: int = 1
    domain: Callable[..., Expr] = lambda *_: TRUE
    smooth: Callable[..., Expr] | None = None
    definition: Callable[..., Expr] | None = None
    formula: Callable[..., Expr] | None = None
    derivative: Callable[..., Expr] | None = None
    inverse: Callable[[Expr], Expr] | None = None
    trend: Literal[-1, 0, 1] = 0
    bend: Literal[-1, 0, 1] = 0
    values: tuple[tuple[Expr, Expr], ...] = ()
    reflection: Callable[[Expr], Expr] | None = None
    bounds: Callable[..., tuple[Expr, ...]] = lambda *_: ()

    def analytic_on(self, *args: Expr) -> Expr:
        return (self.smooth or self.domain)(*args)

    def analytic_form(self, *args: Expr) -> Expr:
        form = self.formula or self.definition
        return form(*args) if form else call(self.name, *args)


def exp(x: Operand) -> Expr:
    return call("exp", x)


def log(x: Operand) -> Expr:
    return call("log", x)


def sqrt(x: Operand) -> Expr:
    return call("sqrt", x)


def power_domain(base: Expr, exponent: Expr) -> Expr:
    """Exactly where `base**exponent` is defined."""
    if isinstance(exponent, Num):
        if exponent.value.denominator == 1:
            return TRUE if exponent.value >= 0 else ne(base, 0)
        return base >= 0 if exponent.value > 0 else base > 0
    return any_of((base > 0, all_of((eq(base, 0), exponent >= 0)), all_of((base < 0, whole(exponent)))))


def _off_poles(x: Expr) -> Expr:
    return any_of((x > 0, negate(whole(x))))


def _same_sign(y: Expr, x: Expr) -> tuple[Expr, ...]:
    return implies(x > 0, y > 0), implies(x < 0, y < 0), implies(eq(x, 0), eq(y, 0))


def _odd(name: str) -> Callable[[Expr], Expr]:
    return lambda x: -call(name, -x)


def _polygamma_bounds(y: Expr, k: Expr, x: Expr) -> tuple[Expr, ...]:
    if not isinstance(k, Num) or k is ZERO:
        return ()
    return (implies(x > 0, y > 0 if k.value % 2 else y < 0),)


_THIRD = lift(Fraction(1, 3))

_TABLE = (
    Function(
        "exp",
        derivative=exp,
        inverse=log,
        trend=1,
        bend=1,
        values=((ZERO, ONE),),
        bounds=lambda y, x: (y > 0, y >= 1 + x, implies(ne(x, 0), y > 1 + x), *_same_sign(y - 1, x)),
    ),
    Function(
        "log",
        domain=lambda x: x > 0,
        derivative=lambda x: 1 / x,
        inverse=exp,
        trend=1,
        bend=-1,
        values=((ONE, ZERO), (Const("E"), ONE)),
        bounds=lambda y, x: (y <= x - 1, implies(ne(x, 1), y < x - 1), *_same_sign(y, x - 1)),
    ),
    Function(
        "sqrt",
        domain=lambda x: x >= 0,
        smooth=lambda x: x > 0,
        definition=lambda x: x**HALF,
        inverse=lambda y: y**2,
        trend=1,
        bend=-1,
        bounds=lambda y, x: (y >= 0, eq(y * y, x)),
    ),
    Function("abs", smooth=lambda x: ne(x, 0), definition=lambda x: If(x >= 0, x, -x), bend=1),
    Function("min", 2, smooth=ne, definition=lambda x, y: If(x <= y, x, y)),
    Function("max", 2, smooth=ne, definition=lambda x, y: If(x >= y, x, y)),
    Function("sign", smooth=lambda x: ne(x, 0), definition=lambda x: If(x > 0, ONE, If(x < 0, -ONE, ZERO))),
    Function("delta", 2, smooth=ne, definition=lambda i, j: If(eq(i, j), ONE, ZERO)),
    Function(
        "floor",
        smooth=lambda x: negate(whole(x)),
        derivative=lambda _: ZERO,
        bounds=lambda y, x: (whole(y), y <= x, x < y + 1),
    ),
    Function(
        "sin",
        derivative=lambda x: call("cos", x),
        values=((ZERO, ZERO), (PI / 6, HALF), (PI / 4, sqrt(2) / 2), (PI / 3, sqrt(3) / 2), (PI / 2, ONE)),
        reflection=_odd("sin"),
        bounds=lambda y, x: (y >= -1, y <= 1, *_same_sign(x - y, x), implies(all_of((x > 0, x < PI)), y > 0)),
    ),
    Function(
        "cos",
        derivative=lambda x: -call("sin", x),
        values=((ZERO, ONE), (PI / 6, sqrt(3) / 2), (PI / 4, sqrt(2) / 2), (PI / 3, HALF), (PI / 2, ZERO)),
        reflection=lambda x: call("cos", -x),
        bounds=lambda y, x: (
            eq(y**2 + call("sin", x) ** 2, 1),
            y >= -1,
            y <= 1,
            implies(all_of((2 * x > -PI, 2 * x < PI)), y > 0),
        ),
    ),
    Function("tan", domain=lambda x: ne(call("cos", x), 0), definition=lambda x: call("sin", x) / call("cos", x)),
    Function(
        "asin",
        domain=lambda x: all_of((x >= -1, x <= 1)),
        smooth=lambda x: all_of((x > -1, x < 1)),
        derivative=lambda x: 1 / sqrt(1 - x**2),
        trend=1,
        values=((ZERO, ZERO), (HALF, PI / 6), (sqrt(2) / 2, PI / 4), (sqrt(3) / 2, PI / 3), (ONE, PI / 2)),
        reflection=_odd("asin"),
        bounds=lambda y, x: (2 * y >= -PI, 2 * y <= PI, *_same_sign(y - x, x)),
    ),
    Function(
        "acos",
        domain=lambda x: all_of((x >= -1, x <= 1)),
        smooth=lambda x: all_of((x > -1, x < 1)),
        definition=lambda x: PI / 2 - call("asin", x),
        trend=-1,
    ),
    Function(
        "atan",
        derivative=lambda x: 1 / (1 + x**2),
        trend=1,
        values=((ZERO, ZERO), (_THIRD * sqrt(3), PI / 6), (ONE, PI / 4), (sqrt(3), PI / 3)),
        reflection=_odd("atan"),
        bounds=lambda y, x: (2 * y > -PI, 2 * y < PI, *_same_sign(y, x), *_same_sign(x - y, x)),
    ),
    Function("sinh", definition=lambda x: (exp(x) - exp(-x)) / 2, trend=1, bounds=lambda y, x: _same_sign(y - x, x)),
    Function("cosh", definition=lambda x: (exp(x) + exp(-x)) / 2, bend=1, bounds=lambda y, _: (y >= 1,)),
    Function(
        "tanh",
        definition=lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
        inverse=lambda y: call("atanh", y),
        trend=1,
        bounds=lambda y, x: (y > -1, y < 1, *_same_sign(y, x)),
    ),
    Function(
        "atanh",
        domain=lambda x: all_of((x > -1, x < 1)),
        definition=lambda x: (log(1 + x) - log(1 - x)) / 2,
        trend=1,
        bounds=lambda y, x: _same_sign(y - x, x),
    ),
    Function(
        "erf",
        definition=lambda x: 1 - call("erfc", x),
        trend=1,
        bounds=lambda y, x: (y > -1, y < 1, *_same_sign(y, x)),
    ),
    Function(
        "erfc",
        derivative=lambda x: -2 * exp(-(x**2)) / sqrt(PI),
        trend=-1,
        values=((ZERO, ONE),),
        reflection=lambda x: 2 - call("erfc", -x),
        bounds=lambda y, x: (y > 0, y < 2, *_same_sign(1 - y, x)),
    ),
    Function(
        "sigmoid",
        definition=lambda x: 1 / (1 + exp(-x)),
        derivative=lambda x: call("sigmoid", x) * (1 - call("sigmoid", x)),
        inverse=lambda y: call("logit", y),
        trend=1,
        bounds=lambda y, x: (y > 0, y < 1, *_same_sign(y - HALF, x)),
    ),
    Function(
        "logit",
        domain=lambda x: all_of((x > 0, x < 1)),
        definition=lambda x: log(x) - log(1 - x),
        trend=1,
        bounds=lambda y, x: _same_sign(y, x - HALF),
    ),
    Function(
        "softplus",
        definition=lambda x: log(1 + exp(x)),
        derivative=lambda x: call("sigmoid", x),
        trend=1,
        bend=1,
        bounds=lambda y, x: (y > 0, y > x),
    ),
    Function(
        "xlogy",
        2,
        domain=lambda x, y: any_of((eq(x, 0), y > 0)),
        smooth=lambda _, y: y > 0,
        definition=lambda x, y: If(eq(x, 0), ZERO, x * log(y)),
        formula=lambda x, y: x * log(y),
    ),
    Function(
        "gamma",
        domain=_off_poles,
        derivative=lambda x: call("gamma", x) * call("digamma", x),
        values=((ONE, ONE), (HALF, sqrt(PI))),
        bounds=lambda y, x: (ne(y, 0), implies(x > 0, y > 0)),
    ),
    Function(
        "loggamma",
        domain=lambda x: x > 0,
        derivative=lambda x: call("digamma", x),
        bend=1,
        values=((ONE, ZERO), (HALF, log(PI) / 2)),
    ),
    Function("digamma", domain=_off_poles, definition=lambda x: call("polygamma", 0, x)),
    Function(
        "polygamma",
        2,
        domain=lambda k, x: all_of((whole(k), k >= 0, _off_poles(x))),
        derivative=lambda k, x: call("polygamma", k + 1, x),
        bounds=_polygamma_bounds,
    ),
    Function("factorial", domain=lambda x: _off_poles(x + 1), definition=lambda x: call("gamma", x + 1)),
    Function(
        "binomial",
        2,
        domain=lambda n, k: any_of((_off_poles(n + 1), whole(k))),
        smooth=lambda n, k: all_of((n > -1, k > -1, n - k > -1)),
        formula=lambda n, k: call("gamma", n + 1) / (call("gamma", k + 1) * call("gamma", n - k + 1)),
        bounds=lambda y, n, k: (implies(all_of((k > -1, n - k > -1, n > -1)), y > 0),),
    ),
)

FUNCTIONS: dict[str, Function] = {function.name: function for function in _TABLE}
