"""Is a computed quantity O, o, Theta or Omega of an expression?

A value counts only once two precisions agree on it and it is not 0, so cancellation and underflow confirm nothing.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from mfproofs.evidence.experiments.growth import Floats, Growth, exact_growth
from mfproofs.evidence.experiments.orders import (
    Measurements,
    OrderClaim,
    judge,
    judge_exact,
    rate_of,
    read_order,
    unsettled,
)
from mfproofs.evidence.expressions import Definitions, Expression
from mfproofs.evidence.precision import MAX_DIGITS, WIDE, as_mpf, call_at
from mfproofs.evidence.report import Evidence

_FIRST_DIGITS = 30
_SPARE_DIGITS = 2000
_AGREEMENT = 1e-10


def measure_rate(
    quantity: str | Callable[..., Any],
    claim: str,
    sizes: Iterable[float] | None = None,
    *,
    let: Definitions | None = None,
    wrong: str | None = None,
) -> Evidence:
    """Test the `claim` that `abs(quantity)` has some order as the size grows.

    `quantity` is an expression, or a function of the size (and of `digits`, if it has that parameter) that returns a
    number. `wrong` is a rate that the measurements must reject; by default it is the nearest one that they do.

    >>> import mpmath
    >>> evidence = measure_rate(lambda n: 1 - mpmath.tanh(n), "Theta(exp(-2*n))", [10, 100, 1000], wrong="exp(-2.2*n)")
    >>> print(evidence.verdict, evidence.rows[-1][1])
    supported 5.153e-869
    """
    rate, formula = rate_of(claim, let), Expression.read(quantity, let) if isinstance(quantity, str) else quantity

    @cache
    def measured(n: int) -> tuple[Any, int | None]:
        if isinstance(formula, Expression):
            return formula.at({formula.size: n}), None
        return _settled(formula, n, rate.logs([n])[0])

    def log_value(n: int, _side: int) -> Any:
        return WIDE.log(abs(measured(n)[0] or 0))

    read = partial(read_order, claim, wrong, let=let)
    return judge_exact(read, sizes, log_value, lambda order: _judged(order, list(map(measured, order.sizes))))


def _judged(order: OrderClaim, measured: list[tuple[Any, int | None]]) -> Evidence:
    values, digits = zip(*measured, strict=True)
    if None in digits:
        method = "measured rate, in ball arithmetic"
    else:
        method = f"measured rate, at up to {max(digits):,} digits" if any(digits) else "measured rate, in floats"

    def growth(log_ratios: Floats) -> tuple[Growth, Growth]:
        return (exact_growth(order.sizes, log_ratios),) * 2

    data = Measurements(method, "value", tuple(WIDE.log(abs(value or 0)) for value in values), growth, "log({n})")
    if None in values:
        return unsettled(
            order, data, f"no two precisions agree at {order.variable} = {order.sizes[values.index(None)]}"
        )
    return judge(order, data)


def _settled(quantity: Callable[..., Any], n: int, log_rate: Any) -> tuple[Any, int]:
    """The value on which two precisions agree, or 0, or None; and the digits used, which are 0 for a float."""
    first = call_at(_FIRST_DIGITS, quantity, n)
    value, digits = as_mpf(first), _FIRST_DIGITS
    if isinstance(first, float):
        return value, 0
    # A difference of numbers near 1 loses about as many digits as the claimed rate has leading zeros.
    expected_loss = int(max(0, -log_rate / math.log(10)))
    ladder = {2**k * _FIRST_DIGITS for k in range(1, 16)} | {expected_loss + k * _FIRST_DIGITS for k in (2, 3)}
    for digits in sorted(rung for rung in ladder if rung <= min(3 * expected_loss + _SPARE_DIGITS, MAX_DIGITS)):
        previous, value = value, as_mpf(call_at(digits, quantity, n))
        if value and abs(value - previous) <= _AGREEMENT * abs(value):
            return value, digits
    return None if value else value, digits
