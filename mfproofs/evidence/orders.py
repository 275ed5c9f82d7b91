"""From measurements to a verdict on an order such as `O(sqrt(n))`, whether they are exact or sampled.

A claim is supported only if the same test, on the same measurements, contradicts a wrong rate beside it.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from mfproofs.errors import ClaimError
from mfproofs.evidence.formulas import Definitions, Expression
from mfproofs.evidence.growth import Floats, Growth
from mfproofs.evidence.precision import WIDE, as_fraction, log10_for_plot, shown_from_log
from mfproofs.evidence.report import Evidence, Plot, Series
from mfproofs.verdict import Verdict

EXACT_SIZES = tuple(10**power for power in range(2, 8))

_ORDER = re.compile(r"\s*(O|o|Theta|Omega|Θ|Ω)(?:_?[Pp])?\s*\((.*?)(?:,\s*\(\s*\w+\s*,\s*oo\s*\))?\s*\)\s*", re.DOTALL)
_GREEK = {"Θ": "Theta", "Ω": "Omega"}

# How far a default wrong rate is from the claimed one, nearest first: the factor, and its logarithm.
_FACTORS: dict[str, Callable[[float], float]] = {
    "sqrt(log({n}))": lambda n: math.log(math.log(n)) / 2,
    **{f"{{n}}**{power}": partial(special.xlogy, power) for power in (0.1, 0.25, 0.5, 1, 2, 4)},
    "exp(sqrt({n}))": math.sqrt,
    "exp({n})": float,
    "exp({n}**2)": lambda n: float(n) ** 2,
}


@dataclass(frozen=True)
class Rate:
    """An order, with the natural logarithm of its expression at each size."""

    kind: str
    text: str
    logs: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{self.kind}({self.text})"


@dataclass(frozen=True)
class OrderClaim:
    """The claimed rate at some sizes, and the wrong one if the user named it."""

    formula: Expression
    sizes: tuple[int, ...]
    rate: Rate
    wrong: Rate | None

    @property
    def variable(self) -> str:
        return self.formula.size

    def wrong_rates(self) -> Iterator[Rate]:
        if self.wrong:
            yield self.wrong
            return
        sign, operator = (1, "*") if self.rate.kind == "Omega" else (-1, "/")
        for factor, logarithm in _FACTORS.items():
            logs = tuple(log + sign * logarithm(n) for log, n in zip(self.rate.logs, self.sizes, strict=True))
            yield Rate(self.rate.kind, f"{self.formula.operand}{operator}{factor.format(n=self.variable)}", logs)


@dataclass(frozen=True)
class Measurements:
    """What was measured: the logarithm of a typical value at each size, and how to judge it against a rate.

    `growth` takes the logarithms of `typical / rate`, and gives the growth of the quantity's ratio to that rate,
    as its large values show it and as its small values do. Its exponents are powers of `scale`, a formula in `{n}`.
    """

    method: str
    label: str
    typical: tuple[Any, ...]
    growth: Callable[[Floats], tuple[Growth, Growth]]
    scale: str
    noisy: bool = False

    def against(self, rate: Rate) -> tuple[Growth, Growth]:
        return self.growth(_differences(self.typical, rate.logs))


def checked_sizes(sizes: Iterable[float]) -> tuple[int, ...]:
    """The sizes in order, each rounded to a whole number."""
    whole = sorted({round(as_fraction(n)) for n in (sizes if isinstance(sizes, Iterable) else [sizes])})
    if len(whole) < 3 or whole[0] < 3 or whole[-1] > 1e150:
        raise ClaimError(f"sizes must be three or more different numbers from 3 to 1e150, not {whole}")
    return tuple(whole)


def read_order(claim: str, wrong: str | None, sizes: Iterable[float], let: Definitions | None) -> OrderClaim:
    """`wrong` may be a bare expression, which then has the claim's kind of order."""
    sizes = checked_sizes(sizes)
    kind, text = _split(claim)
    if kind is None:
        raise ClaimError(f"write the claim as O(...), o(...), Theta(...) or Omega(...), such as O({claim})")
    formula = Expression.read(text, let)
    wrong_rate = None
    if wrong is not None:
        wrong_kind, wrong_text = _split(wrong)
        wrong_rate = Rate(wrong_kind or kind, wrong_text, Expression.read(wrong_text, let).logs(sizes))
    return OrderClaim(formula, sizes, Rate(kind, text, formula.logs(sizes)), wrong_rate)


def judge(claim: OrderClaim, data: Measurements) -> Evidence:
    """The verdict, which is `undecided` where a measurement is 0 or no wrong rate can be rejected."""
    if zeros := [n for n, log in zip(claim.sizes, data.typical, strict=True) if WIDE.isinf(log)]:
        summary = (
            f"the {data.label} is 0 at {claim.variable} = {zeros[0]}, as far as was computed, which measures no rate"
        )
        return unsettled(claim, data, summary)
    upper, lower = data.against(claim.rate)
    verdict = _verdict(claim.rate.kind, upper, lower, _tolerated(claim) if data.noisy else 0)
    growth = lower if claim.rate.kind == "Omega" or (claim.rate.kind == "Theta" and (-lower).rises) else upper
    scale = data.scale.format(n=claim.variable)
    summary = f"the ratio to {claim.rate.text} moves like {scale}**{_shown(growth.exponent)}"
    if growth.low < growth.high:
        summary += f" (exponent from {_shown(growth.low)} to {_shown(growth.high)})"
    rejected = next(
        (rate for rate in claim.wrong_rates() if _verdict(rate.kind, *data.against(rate)) is Verdict.CONTRADICTED), None
    )
    if verdict is Verdict.UNDECIDED:
        summary += ", which settles nothing: try larger sizes" + data.noisy * ", more draws, or a farther wrong rate"
    elif verdict is Verdict.SUPPORTED and rejected is None:
        verdict = Verdict.UNDECIDED
        summary += f", but the same data do not reject {claim.wrong or 'any wrong rate'}"
    visible = max(growth.resolution, growth.high - growth.low)
    sensitivity = f"a factor of {scale}**{visible:.2g} in the ratio" if visible < math.inf else "nothing"
    shown = rejected if verdict is Verdict.SUPPORTED else None
    return _evidence(claim, data, verdict, summary, sensitivity, shown)


def unsettled(claim: OrderClaim, data: Measurements, summary: str) -> Evidence:
    return _evidence(claim, data, Verdict.UNDECIDED, summary, "", None)


def _verdict(kind: str, upper: Growth, lower: Growth, tolerated: float = 0) -> Verdict:
    if kind == "o":
        holds, fails = (-upper).grows, (-upper).bounded()
    else:
        sides = {"O": (upper,), "Omega": (-lower,), "Theta": (upper, -lower)}[kind]
        holds, fails = all(side.bounded(tolerated) for side in sides), any(side.grows for side in sides)
    return Verdict.CONTRADICTED if fails else Verdict.SUPPORTED if holds else Verdict.UNDECIDED


def _tolerated(claim: OrderClaim) -> float:
    """The power of n between the claimed rate and the user's wrong one, which is all that noisy data must resolve."""
    if claim.wrong is None:
        return 0
    gaps = _differences(claim.rate.logs, claim.wrong.logs)
    return float(abs(gaps[-1] - gaps[0])) / math.log(claim.sizes[-1] / claim.sizes[0])


def _differences(left: tuple[Any, ...], right: tuple[Any, ...]) -> Floats:
    return np.array([float(a - b) for a, b in zip(left, right, strict=True)])


def _shown(exponent: float) -> str:
    return f"{round(exponent, 3) + 0.0:.3g}"


def _split(order: str) -> tuple[str | None, str]:
    if not isinstance(order, str):
        raise ClaimError(f'a rate is text, such as "O(sqrt(n))", not {order!r}')
    match = _ORDER.fullmatch(order)
    return (_GREEK.get(match[1], match[1]), match[2].strip()) if match else (None, order.strip())


def _evidence(
    claim: OrderClaim, data: Measurements, verdict: Verdict, summary: str, sensitivity: str, rejected: Rate | None
) -> Evidence:
    rates = (claim.rate, rejected) if rejected else (claim.rate,)
    rows = tuple(
        (str(n), shown_from_log(log), *(shown_from_log(log - rate.logs[k]) for rate in rates))
        for k, (n, log) in enumerate(zip(claim.sizes, data.typical, strict=True))
    )
    series = [Series("measured", data.label, log10_for_plot(data.typical))]
    for rate in rates:
        # An order leaves its constant open, so each rate is drawn through the first measurement.
        constant = 0 if WIDE.isinf(data.typical[0]) else data.typical[0] - rate.logs[0]
        curve = log10_for_plot(log + constant for log in rate.logs)
        series.append(Series("rejected" if rate is rejected else "claimed", f"C·({rate.text})", curve))
    return Evidence(
        verdict,
        data.method,
        str(claim.rate),
        summary,
        (claim.variable, data.label, *(f"over {rate.text}" for rate in rates)),
        rows,
        Plot(claim.variable, tuple(map(float, claim.sizes)), tuple(series)),
        sensitivity,
        str(rejected or ""),
    )
