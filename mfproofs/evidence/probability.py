"""Orders in probability, from a sampler with a stated error rate, or from an exact law with none."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mfproofs.evidence.formulas import Definitions
from mfproofs.evidence.growth import Floats, Growth, exact_growth, sampled_growth
from mfproofs.evidence.laws import as_law
from mfproofs.evidence.orders import Measurements, judge, read_order
from mfproofs.evidence.precision import WIDE
from mfproofs.evidence.report import Evidence
from mfproofs.evidence.sampling import Design, is_sampler, sizes_for

_HIGH_QUANTILE, _LOW_QUANTILE = 0.99, 0.25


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
    design = Design(draws, seed, error, workers)
    order = read_order(claim, wrong, sizes_for(source, sizes), let)
    if is_sampler(source):
        data = _samples(design.logs(source, order.sizes), order.sizes, design, order.rate.kind)
    else:
        data = _quantiles(source, order.sizes, order.rate.kind)
    evidence = judge(order, data)
    return replace(evidence, claim=_in_probability(evidence.claim), rejected=_in_probability(evidence.rejected))


def _in_probability(order: str) -> str:
    return order.replace("(", "_P(", 1)


def _samples(logs: Floats, sizes: Sequence[int], design: Design, kind: str) -> Measurements:
    quartiles = np.quantile(logs, 0.75, axis=1, method="higher")
    error = design.error / 2 if kind == "Theta" else design.error

    def growth(log_ratios: Floats) -> tuple[Growth, Growth]:
        return (sampled_growth(sizes, logs - quartiles[:, None] + log_ratios[:, None], error),) * 2

    typical = tuple(map(WIDE.mpf, quartiles))
    return Measurements(f"rank test, {design}", "upper quartile", typical, growth, "{n}", noisy=True)


def _quantiles(source: Callable[..., Any], sizes: Sequence[int], kind: str) -> Measurements:
    """An upper bound in probability is about a high quantile, and a lower bound about a low one."""
    laws = [abs(as_law(source(n))) for n in sizes]
    quantiles = {"Omega": (_LOW_QUANTILE,), "Theta": (_LOW_QUANTILE, _HIGH_QUANTILE)}.get(kind, (_HIGH_QUANTILE,))
    logs = [tuple(WIDE.log(law.level(math.log1p(-quantile))) for law in laws) for quantile in quantiles]
    spread = np.array([float(high - low) for low, high in zip(logs[0], logs[-1], strict=True)])

    def growth(log_ratios: Floats) -> tuple[Growth, Growth]:
        return exact_growth(sizes, log_ratios + spread), exact_growth(sizes, log_ratios)

    return Measurements("quantiles of the exact law", f"{quantiles[0]:.0%} quantile", logs[0], growth, "log({n})")
