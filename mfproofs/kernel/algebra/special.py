"""Normal forms of the gamma family and of the sine and cosine, by their functional equations."""

from fractions import Fraction
from math import factorial, floor

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.polynomial import Poly, common_measure
from mfproofs.terms.functions import FUNCTIONS, exp, log, sqrt
from mfproofs.terms.tree import (
    HALF,
    ONE,
    PI,
    ZERO,
    Call,
    Const,
    Expr,
    add,
    all_of,
    any_of,
    call,
    lift,
    mul,
    whole,
)

_MOST_STEPS = 200
_MOST_PARTS = 4
_AT_ONE = {-1: ZERO, 0: -Const("EulerGamma"), 1: PI**2 / 6, 3: PI**4 / 15}


def gamma(x: Poly, context: Context) -> Expr | None:
    """A simpler tree for `gamma(x)`, or None if it is an atom. The functions below answer in the same way."""
    if context.holds(x.tree > 0):
        return exp(call("loggamma", x.tree))
    if -_MOST_STEPS < x.offset < 0 or context.holds(x.tree > -_MOST_PARTS):
        return call("gamma", x.tree + 1) / x.tree
    if 1 <= x.offset < _MOST_STEPS and context.holds(FUNCTIONS["gamma"].domain((x - 1).tree)):
        return (x.tree - 1) * call("gamma", x.tree - 1)
    return None


def polygamma(order: int, x: Poly, context: Context) -> Expr | None:
    """The derivative of `loggamma` of order `order + 1`: shifted towards 0, then split by Gauss's formula."""

    def at(argument: Expr) -> Expr:
        return call("loggamma", argument) if order < 0 else call("polygamma", order, argument)

    def step(argument: Expr) -> Expr:
        return log(argument) if order < 0 else (-1) ** order * factorial(order) / argument ** (order + 1)

    def gauss(y: Expr, parts: int) -> Expr:
        """What the value at `parts * y` has beyond the values at y, y + 1/parts, ..., each over `parts**(order+1)`."""
        if order < 0:
            return (parts * y - HALF) * log(parts) + Fraction(1 - parts, 2) * log(2 * PI)
        return log(parts) if order == 0 else ZERO

    if not -_MOST_STEPS < x.offset < _MOST_STEPS:
        return None
    if (up := -floor(x.offset)) > 0:
        return at(x.tree + up) - add(step(x.tree + k) for k in range(up))
    for down in (floor(x.offset), floor(x.offset) - 1):
        if down > 0 and context.holds((x - down).tree > 0):
            return at(x.tree - down) + add(step(x.tree - k) for k in range(1, down + 1))
    if x.number == 1:
        return _AT_ONE.get(order)
    if x.number == Fraction(1, 2):
        return (at(ONE) - gauss(HALF, 2)) * (1 << order + 1) - at(ONE)
    variable = x - x.offset
    parts = common_measure(variable.terms.values())
    if 1 < parts <= _MOST_PARTS and parts.denominator == 1 and context.holds(x.tree > 0):
        y = x.tree / parts
        return add(at(y + k / parts) for k in range(int(parts))) / parts ** (order + 1) + gauss(y, int(parts))
    backwards = variable.primitive()[0] < 0 if variable else x.offset > Fraction(1, 2)
    if backwards and order <= 1 and context.holds(all_of((x.tree > 0, x.tree < 1))):
        sine, cosine, mirrored = call("sin", PI * x.tree), call("cos", PI * x.tree), at(1 - x.tree)
        return [log(PI / sine) - mirrored, mirrored - PI * cosine / sine, (PI / sine) ** 2 - mirrored][order + 1]
    return None


def binomial(top: Poly, bottom: Poly, context: Context) -> Expr | None:
    n, k, rest = top.tree, bottom.tree, (top - bottom).tree
    if (count := bottom.number) is not None and count.denominator == 1 and 0 <= count < _MOST_STEPS:
        return mul(n - j for j in range(int(count))) / factorial(int(count))
    if context.holds(FUNCTIONS["binomial"].analytic_on(n, k)):
        return FUNCTIONS["binomial"].analytic_form(n, k)
    if context.holds(all_of((n > -1, any_of(all_of((whole(pole), pole < 0)) for pole in (k, rest))))):
        return ZERO
    return None


def circular(name: str, x: Poly, context: Context) -> Expr | None:
    """`sin(x)` or `cos(x)`, with whole quarter turns taken out of `x`."""
    turns = x.terms.get(frozenset({(PI, 1)}), 0)
    if quarters := floor(2 * turns):
        rest = x.tree - PI * Fraction(quarters, 2)
        cycle = [call("sin", rest), call("cos", rest), -call("sin", rest), -call("cos", rest)]
        return cycle[(quarters + (name == "cos")) % 4]
    half_turns = x * Poly({frozenset({(PI, -1)}): 1})
    if PI in x.atoms and PI not in half_turns.atoms and context.holds(whole(half_turns.tree)):
        return ZERO if name == "sin" else lift(-1) ** half_turns.tree
    match x.tree:
        case Call("asin", (y,)):
            return y if name == "sin" else sqrt(1 - y**2)
        case Call("atan", (y,)):
            return (y if name == "sin" else ONE) / sqrt(1 + y**2)
    return None
