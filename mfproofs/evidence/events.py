"""Does an event hold with high probability, that is, does the chance that it fails tend to 0?

The claim is supported only if the same draws, or the same law, contradict a neighbouring event.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from mfproofs.errors import ClaimError
from mfproofs.evidence.formulas import Definitions, Expression
from mfproofs.evidence.growth import Floats, exact_growth
from mfproofs.evidence.laws import as_law
from mfproofs.evidence.precision import log10_for_plot, shown_from_log
from mfproofs.evidence.report import Evidence, Plot, Series
from mfproofs.evidence.sampling import Design, is_sampler, sizes_for
from mfproofs.verdict import Verdict

_RARE = 0.05
_ROUNDING = 1e-12
_DIVISORS = (2, 4, 10, 100, 10**4, 10**8)

_Judgement: TypeAlias = tuple[Verdict, str, str]
"""A verdict, its summary and its sensitivity."""


@dataclass(frozen=True)
class _Event:
    """An event, with the logarithm of the probability or the frequency with which it fails at each size."""

    text: str
    log_failures: Floats


def with_high_probability(
    source: Callable[..., Any],
    bound: str | None = None,
    sizes: Iterable[float] | None = None,
    *,
    let: Definitions | None = None,
    wrong: str | None = None,
    draws: int = 50,
    seed: int = 0,
    error: float = 0.002,
    workers: int = 1,
) -> Evidence:
    """Test that `abs(X) <= bound` with a probability that tends to 1.

    `source` is as for `order_in_probability`. With no bound, it is a sampler that returns whether the event holds.
    `wrong` is a bound that must fail; by default it is the first of bound/2, bound/4, ... that does.

    >>> print(with_high_probability(lambda n, rng: rng.normal(), "sqrt(2*log(n))").verdict)
    supported
    """
    design, sizes = Design(draws, seed, error, workers), sizes_for(source, sizes)
    if bound is None and (wrong is not None or not is_sampler(source)):
        raise ClaimError('a law or a wrong bound needs the bound that is claimed, such as "3*sqrt(n*log(n))"')
    variable = "n" if bound is None else Expression.read(bound, let).size
    bounds = [] if bound is None else list(_bounds(bound, wrong, sizes, let))
    if is_sampler(source):
        events = _sampled_events(design.logs(source, sizes), bounds)
        return _evidence(events, partial(_judge_frequencies, design), f"frequencies, {design}", variable, sizes)
    laws = [abs(as_law(source(n))) for n in sizes]
    events = (
        _Event(text, np.array([law.log_tail(t) for law, t in zip(laws, np.exp(logs), strict=True)]))
        for text, logs in bounds
    )
    return _evidence(events, partial(_judge_probabilities, sizes), "tails of the exact law", variable, sizes)


def _bounds(
    bound: str, wrong: str | None, sizes: Sequence[int], let: Definitions | None
) -> Iterator[tuple[str, Floats]]:
    """The claimed event and then the wrong ones, each with the logarithms of its bound."""
    operand = Expression.read(bound, let).operand
    for text in (bound, *([wrong] if wrong else (f"{operand}/{divisor}" for divisor in _DIVISORS))):
        yield f"abs(X) <= {text}", np.array(Expression.read(text, let).logs(sizes), float) + _ROUNDING


def _sampled_events(logs: Floats, bounds: list[tuple[str, Floats]]) -> Iterator[_Event]:
    failures = {text: logs > log_bounds[:, None] for text, log_bounds in bounds}
    if not bounds:
        if np.any(np.isfinite(logs) & (logs != 0)):
            raise ClaimError("with no bound, the sampler must return True or False")
        failures = {"the event": logs < 0, "its opposite": logs == 0}
    with np.errstate(divide="ignore"):
        return iter([_Event(text, np.log(failed.mean(axis=1))) for text, failed in failures.items()])


def _judge_frequencies(design: Design, event: _Event) -> _Judgement:
    counts = np.rint(np.exp(event.log_failures) * design.draws)
    early, late = np.split(counts, [len(counts) // 2])
    failed, total = int(late.sum()), len(late) * design.draws
    low, high = _interval(failed, total, design.error / 2)
    last_low, last_high = _interval(int(counts[-1]), design.draws, design.error / 2)
    falling = min(high, last_high) < early.mean() / design.draws - _RARE
    summary = f"it fails in {failed} of {total} draws at the {len(late)} largest sizes"
    if max(low, last_low) > _RARE and not falling:
        verdict = Verdict.CONTRADICTED
    elif max(failed / total, last_low) <= _RARE and high < 0.5:
        verdict = Verdict.SUPPORTED
    else:
        verdict, summary = Verdict.UNDECIDED, summary + ", which settles nothing: try larger sizes or more draws"
    visible = _interval(int(_RARE * total), total, design.error / 2)[1]
    return verdict, summary, f"a lasting chance of failure of {visible:.0%}"


def _interval(count: int, total: int, error: float) -> tuple[float, float]:
    """Clopper and Pearson's interval for a probability."""
    low = special.betaincinv(count, total - count + 1, error) if count else 0
    high = special.betaincinv(count + 1, total - count, 1 - error) if count < total else 1
    return float(low), float(high)


def _judge_probabilities(sizes: Sequence[int], event: _Event) -> _Judgement:
    logs = event.log_failures
    summary = f"at the largest size it fails with probability {shown_from_log(logs[-1])}"
    if logs[-1] == -math.inf:
        return Verdict.SUPPORTED, summary, "any chance of failure"
    decay = -exact_growth(sizes, np.where(np.isinf(logs), logs[np.isfinite(logs)].min(), logs))
    verdict = Verdict.SUPPORTED if decay.grows else Verdict.CONTRADICTED if decay.bounded() else Verdict.UNDECIDED
    return verdict, summary, f"a chance of failure that falls more slowly than log(n)**-{decay.resolution / 2}"


def _evidence(
    events: Iterator[_Event], decide: Callable[[_Event], _Judgement], method: str, variable: str, sizes: Sequence[int]
) -> Evidence:
    shown = [next(events)]
    verdict, summary, sensitivity = decide(shown[0])
    if verdict is Verdict.SUPPORTED:
        if rejected := next((event for event in events if decide(event)[0] is Verdict.CONTRADICTED), None):
            shown.append(rejected)
        else:
            verdict, summary = Verdict.UNDECIDED, summary + ", but no wrong bound is rejected"
    curves = tuple(
        Series("rejected" if k else "measured", f"failure of {event.text}", log10_for_plot(event.log_failures))
        for k, event in enumerate(shown)
    )
    return Evidence(
        verdict,
        method,
        f"{shown[0].text}, with high probability",
        summary,
        (variable, *(curve.label for curve in curves)),
        tuple((str(n), *(shown_from_log(event.log_failures[k]) for event in shown)) for k, n in enumerate(sizes)),
        Plot(variable, tuple(map(float, sizes)), curves),
        sensitivity,
        shown[1].text if shown[1:] else "",
    )
