"""Taylor series of the table's functions, on Arb's series of balls.

If the constant term of the argument is a ball, each coefficient holds the true one at every point of that ball. The
caller must know the function to be analytic there, and must check that the coefficients are finite.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flint import arb, arb_series, ctx

from mfproofs.errors import Unsupported
from mfproofs.terms.balls import enclose, precision


@contextmanager
def series_length(terms: int, bits: int) -> Iterator[None]:
    """Like `precision`, and also set the number of terms at which Arb cuts every series off."""
    with precision(bits):
        before, ctx.cap = ctx.cap, terms
        try:
            yield
        finally:
            ctx.cap = before


def compose(name: str, x: Any, order: int = 0) -> Any:
    """The series of a function of one argument at the series `x`. `order` is the first argument of `polygamma`.

    >>> with series_length(4, 53):
    ...     [round(float(term), 4) for term in compose("tanh", arb_series([0, 1])).coeffs()]
    [0.0, 1.0, 0.0, -0.3333]
    """
    if name in ("digamma", "polygamma"):
        terms = (enclose("polygamma", arb(order + k), x[0]) / arb.fac_ui(k) for k in range(ctx.cap))
        return arb_series(list(terms))(_without_constant(x))
    if name not in _SERIES:
        raise Unsupported(f"no series of {name} is known")
    return _without_constant(_SERIES[name](x)) + enclose(name, x[0])


def _without_constant(x: Any) -> Any:
    return arb_series([0, *x.coeffs()[1:]], prec=x.prec)


def _sigmoid(x: Any) -> Any:
    """By the recurrence from `y' = y*(1 - y)`, which stays finite on wide balls."""
    terms, rest = [enclose("sigmoid", x[0])], [enclose("sigmoid", -x[0])]
    for k in range(1, ctx.cap):
        terms.append(sum(a * b for a, b in zip(terms, reversed(rest), strict=True)) / k)
        rest.append(-terms[-1])
    return arb_series(terms)(_without_constant(x))


_BUILT_IN = "exp log sqrt sin cos tan asin acos atan erf erfc gamma lambertw zeta"
_SERIES: dict[str, Callable[[Any], Any]] = {
    **{name: getattr(arb_series, name) for name in _BUILT_IN.split()},
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": lambda x: 2 * _sigmoid(2 * x) - 1,
    "atanh": lambda x: ((1 + x).log() - (1 - x).log()) / 2,
    "sigmoid": _sigmoid,
    "logit": lambda x: x.log() - (1 - x).log(),
    "softplus": lambda x: (_sigmoid(x) * x.derivative()).integral(),
    "loggamma": arb_series.lgamma,
    "factorial": lambda x: (x + 1).gamma(),
}
