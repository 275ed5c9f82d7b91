"""What Arb says of a function of one variable at a constant point, where floats see only their own rounding.

Like the floats, it guides the search and decides nothing.
"""

from functools import lru_cache

from flint import arb, arb_series

from mfproofs.errors import Unsupported
from mfproofs.kernel.enclosures import Enclosures
from mfproofs.terms.ball_series import series_length
from mfproofs.terms.balls import precision
from mfproofs.terms.tree import Expr, Sym

_BITS = 256


@lru_cache(maxsize=1 << 10)
def sign_at(function: Expr, x: Sym, point: Expr) -> int:
    """The sign of the value, or 0 if it seems to vanish, has none, or depends on other variables.

    >>> from mfproofs.terms.functions import exp
    >>> from mfproofs.terms.tree import ONE
    >>> x = Sym("x")
    >>> sign_at(exp(x) - 1 - x, x, ONE / 10**20)
    1
    """
    try:
        with precision(_BITS):
            return _sign(Enclosures({x.name: Enclosures({}).of(point)}).of(function))
    except Unsupported:
        return 0


@lru_cache(maxsize=1 << 10)
def derivative_signs(function: Expr, x: Sym, point: Expr, count: int) -> tuple[int, ...]:
    """The signs of the value and the first derivatives, `count` in all, or none if the function is not analytic there.

    >>> from mfproofs.terms.tree import ZERO, call
    >>> x = Sym("x")
    >>> derivative_signs(call("sin", x) - x, x, ZERO, 5)
    (0, 0, 0, -1, 0)
    """
    try:
        with series_length(count, _BITS):
            series = Enclosures({x.name: arb_series([Enclosures({}).of(point), 1])}).of(function)
            return tuple(_sign(series[k]) for k in range(count)) if isinstance(series, arb_series) else ()
    except Unsupported:
        return ()


def _sign(ball: arb) -> int:
    return int(ball > 0) - int(ball < 0)
