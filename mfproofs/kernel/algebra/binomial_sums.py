"""The binomial theorem, for sums of `binomial(n, k) * x**k * y**(n - k)` times a polynomial in `k`."""

from collections.abc import Iterator
from math import factorial

from flint import fmpz

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.terms.functions import exp
from mfproofs.terms.tree import ZERO, Call, Div, Expr, If, Loop, Mul, Neg, Pow, add, all_of, call, lift, mul


def binomial_sum(loop: Loop, body: Expr, context: Context) -> Expr | None:
    """The closed form of such a sum over `range(n + 1)`, or None if it is not one."""
    k, n = loop.index, loop.stop - 1
    factors = list(_factors(body))
    if loop.start is not ZERO or not any(isinstance(part, Call) and part.name == "binomial" for part in factors):
        return None
    inside = context.under([loop])
    chosen: dict[str, list[Expr]] = {"binomial": [], "x": [], "y": [], "rest": []}
    for part in factors:
        match part:
            case Call("binomial", (top, bottom)) if bottom is k and not inside.normal(top - n):
                chosen["binomial"].append(part)
            case Pow(base, exponent) if k.name not in base.free and not inside.normal(exponent - k):
                chosen["x"].append(base)
            case Pow(base, exponent) if k.name not in base.free and not inside.normal(exponent + k - n):
                chosen["y"].append(base)
            case Call("exp", (argument,)) if set(rates := inside.normal(argument).by_powers(k)) == {1}:
                chosen["x"].append(exp(rates[1].tree))
            case _:
                chosen["rest"].append(part)
    x, y = mul(chosen["x"]), mul(chosen["y"])
    coefficients = {degree: part.tree for degree, part in inside.normal(mul(chosen["rest"])).by_powers(k).items()}
    steady = (x, y, *coefficients.values())
    if len(chosen["binomial"]) != 1 or min(coefficients, default=0) < 0 or any(k.name in part.free for part in steady):
        return None
    if not context.holds(all_of((n >= 0, *map(conditions, steady)))):
        return None
    # k**d is a combination of falling powers of k, and the m-th of those takes m factors x out of the theorem.
    return add(
        coefficient
        * int(fmpz.stirling_s2(int(degree), m))
        * If(n >= m, factorial(m) * call("binomial", n, m) * x**m * (x + y) ** (n - m), ZERO)
        for degree, coefficient in coefficients.items()
        for m in range(int(degree) + 1)
    )


def _factors(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Mul(parts):
            for part in parts:
                yield from _factors(part)
        case Neg(operand):
            yield from (lift(-1), *_factors(operand))
        case Div(above, below):
            yield from (*_factors(above), 1 / below)
        case _:
            yield expr
