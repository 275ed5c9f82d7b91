"""What expansions know of the special functions: Taylor coefficients, tails at infinity, and identities."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import factorial, prod
from typing import NamedTuple

from flint import fmpq

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import HALF, ONE, PI, ZERO, Call, Expr, Num, Sym, call, lift

Y = Sym("_argument")
"""The argument, in the trees of this module."""

RANGES = {"tanh": (-1, 1), "sigmoid": (0, 1), "erfc": (0, 2), "atan": (-2, 2)}
"""Bounds on the functions that stay bounded whatever their argument does, besides the sine and the cosine."""


class Tail(NamedTuple):
    """A function is `head + factor * rest`, where `rest` has the asymptotic series `coefficient(k) / Y**k`, summed.

    The series may be differentiated, so `rest` and all its derivatives are bounded at infinity.
    """

    head: Expr
    factor: Expr
    coefficient: Callable[[int], Expr]


def tail(function: Call) -> Tail | None:
    """How a function of `Y` behaves at `+oo`: DLMF 5.11.1, 5.11.2, 5.15.9 and 7.12.1."""
    match function:
        case Call("loggamma"):
            return Tail((Y - HALF) * log(Y) - Y + log(2 * PI) / 2, ONE, lambda k: _stirling(-1, k))
        case Call("polygamma", (Num(order), _)):
            return Tail(ZERO if order else log(Y), ONE, lambda k: _stirling(int(order), k))
        case Call("erfc"):
            return Tail(ZERO, exp(-(Y**2)) / sqrt(PI), _mills)
    return None


def moved(function: Call, limit: Poly | None, side: int) -> Expr:
    """An identity that moves the argument `Y`, of the given sign, from a singular point or from infinity."""
    match function:
        case Call("gamma"):
            if limit is None and side > 0:
                return exp(call("loggamma", Y))
            return PI / (call("sin", PI * Y) * call("gamma", 1 - Y))
        case Call("loggamma") if side > 0:
            return call("loggamma", Y + 1) - log(Y)
        case Call("polygamma", (Num(order), _)) if limit is not None and limit.number is not None:
            return call("polygamma", order, Y + 1) + factorial(int(order)) / (-Y) ** (order + 1)
        case Call("erfc"):
            return 2 - call("erfc", -Y)
        case Call("atan"):
            return side * PI / 2 - call("atan", 1 / Y)
        case Call("asin"):
            return side * (PI / 2 - call("asin", sqrt(1 - Y**2)))
    raise Unsupported(f"no expansion is known of {function.name} there")


def at(tree: Expr, argument: Expr) -> Expr:
    return substitute(tree, {Y.name: argument})


@lru_cache(maxsize=1 << 10)
def taylor_coefficient(function: Expr, context: Context, k: int) -> Poly:
    """The k-th derivative of a tree in `Y` over k factorial, where the facts make the tree analytic."""
    if k == 0:
        return context.normal(function)
    return slope(taylor_coefficient(function, context, k - 1), Y, context) * Fraction(1, k)


def _stirling(order: int, k: int) -> Expr:
    """The coefficient of `Y**-k` in the derivative of `loggamma` of order `order + 1`."""
    if k < max(order, 1):
        return ZERO
    number = fmpq.bernoulli(k - order)
    sign = (-1) ** (k + 1)
    return lift(sign * Fraction(int(number.p), int(number.q)) * factorial(k - 1) / factorial(k - order))


def _mills(k: int) -> Expr:
    return lift(prod(Fraction(-odd, 2) for odd in range(1, k - 1, 2))) if k % 2 else ZERO
