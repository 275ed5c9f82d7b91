"""Orders in probability, from a sampler with a stated error rate, or from an exact law with none."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from mfproofs.evidence.experiments.default_sizes import parity_limit
from mfproofs.evidence.experiments.exact_laws import ExactLaw, as_law
from mfproofs.evidence.experiments.frequencies import Frequencies
from mfproofs.evidence.experiments.growth import Floats, Growth, exact_growth, growth_of_largest, sampled_growth
from mfproofs.evidence.experiments.orders import Measurements, OrderClaim, judge, judge_exact, read_order, with_limit
from mfproofs.evidence.experiments.seeded_draws import Design, is_sampler
from mfproofs.evidence.expressions import Definitions
from mfproofs.evidence.precision import WIDE
from mfproofs.evidence.report import Evidence
from mfproofs.verdict import Verdict

_CHANCE_BEYOND = {1: 0.01, -1: 0.25}
"""For an upper bound and for a lower one, the chance that lies beyond the quantile that is followed."""

_LEAST_CHANCE = 1e-12
_VISIBLE_DRAWS = 20


def order_in_probability(
    source: Callable[..., Any],
    claim: str,
    sizes: Iterable[float] | None = None,
    *,
    let: Definitions | None = None,
    wrong: str | None = None,
    draws: int = 50,
    seed: int = 0,
    error: float = 0.002,
    workers: int = 1,
) -> Evidence:
    """Test the `claim` that a random quantity is `O_P`, `o_P`, `Theta_P` or `Omega_P` of an expression.

    `source` is a sampler `(n, generator) -> number`, or a function `n -> law`, which needs no draws and sees far
    smaller discrepancies. Samples must resolve a factor of n**0.1, or the gap to `wrong` if that is wider.

    >>> print(order_in_probability(lambda n, rng: rng.binomial(n, 0.5) - n / 2, "O_P(sqrt(n))").verdict)
    supported
    """
    design, read = Design(draws, seed, error, workers), partial(read_order, claim, wrong, let=let)
    if is_sampler(source):
        order = read(design.sizes(source, sizes))
        evidence = with_limit(
            _judge_samples(order, design.logs(source, order.sizes), design), parity_limit(order.sizes)
        )
    else:
        laws = _Laws(source)
        evidence = judge_exact(read, sizes, laws.log_quantile, lambda order: judge(order, laws.measurements(order)))
    return replace(evidence, claim=_in_probability(evidence.claim), rejected=_in_probability(evidence.rejected))


def _in_probability(order: str) -> str:
    return order.replace("(", "_P(", 1)


def _judge_samples(order: OrderClaim, logs: Floats, design: Design) -> Evidence:
    sizes, error = order.sizes, design.error / len(order.sides)
    quartiles = np.quantile(logs, 0.75, axis=1, method="higher")

    def growth(log_ratios: Floats) -> tuple[Growth, Growth]:
        ratios = logs - quartiles[:, None] + log_ratios[:, None]
        bulk = sampled_growth(sizes, ratios, error)
        upper = growth_of_largest(sizes, ratios, bulk, error)
        return upper, -growth_of_largest(sizes, -ratios, -bulk, error)

    reach = f", if {min(1, _VISIBLE_DRAWS / logs.size):.0%} of the draws have it"
    typical = tuple(map(WIDE.mpf, quartiles))
    evidence = judge(order, Measurements(f"rank test, {design}", "upper quartile", typical, growth, "{n}", True, reach))
    zeros = Frequencies(sizes, np.isinf(logs).sum(1), design.draws, error)
    # No lower bound holds for a quantity that keeps a chance of being 0.
    is_often_zero = zeros.late.mean() > _VISIBLE_DRAWS / len(sizes) and not zeros.dies_out
    if -1 in order.sides and is_often_zero and evidence.verdict is not Verdict.CONTRADICTED:
        summary = f"it is 0 in {zeros.late.mean() / design.draws:.1%} of the draws at the larger sizes"
        verdict = Verdict.CONTRADICTED if zeros.lasts and np.isfinite(quartiles).all() else Verdict.UNDECIDED
        return replace(evidence, verdict=verdict, summary=summary, rejected="")
    return evidence


class _Laws:
    """The laws of `abs(X)`. An upper bound in probability is about a high quantile, and a lower one about a low one."""

    def __init__(self, source: Callable[[int], Any]) -> None:
        self._law: Callable[[int], ExactLaw] = cache(lambda n: abs(as_law(source(n))))
        self._level = cache(lambda n, log_tail: self._law(n).level(log_tail))

    def log_quantile(self, n: int, side: int, beyond: float | None = None) -> Any:
        beyond = beyond or _CHANCE_BEYOND[side]
        return WIDE.log(self._level(n, math.log(beyond) if side > 0 else math.log1p(-beyond)))

    def measurements(self, order: OrderClaim) -> Measurements:
        chances = {side: self._chance_to_follow(order.sizes, side) for side in sorted(order.sides)}
        logs = [tuple(self.log_quantile(n, side, chance) for n in order.sizes) for side, chance in chances.items()]
        spread = np.array([float(high - low) for low, high in zip(logs[0], logs[-1], strict=True)])

        def growth(log_ratios: Floats) -> tuple[Growth, Growth]:
            return exact_growth(order.sizes, log_ratios + spread), exact_growth(order.sizes, log_ratios)

        percent = 100 * (chances[-1] if -1 in chances else 1 - chances[1])
        return Measurements("quantiles of the exact law", f"{percent:.12g}% quantile", logs[0], growth, "log({n})")

    def _chance_to_follow(self, sizes: Sequence[int], side: int) -> float:
        """The usual chance, or a smaller one if the law keeps that much mass ever farther beyond the usual quantile."""
        chances = []
        for n in sizes[-3:]:
            far = math.exp(self.log_quantile(n, side)) * (math.log(n) / math.log(sizes[0])) ** side
            law = self._law(n)
            chances.append(law.log_tail(math.nextafter(far, math.inf)) if side > 0 else law.log_lower_tail(far))
        lasts = chances[-1] > max(math.log(_LEAST_CHANCE), max(chances) + math.log(0.9))
        return min(_CHANCE_BEYOND[side], float(f"{math.exp(chances[-1]) / 2:.1g}")) if lasts else _CHANCE_BEYOND[side]
