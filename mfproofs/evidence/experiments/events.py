"""Does an event hold with high probability, that is, does the chance that it fails tend to 0?

The claim is supported only if the same draws, or the same law, contradict a neighbouring event.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.errors import ClaimError
from mfproofs.evidence.experiments.default_sizes import checked_sizes, hardest_sizes, parity_limit
from mfproofs.evidence.experiments.exact_laws import ExactLaw, as_law
from mfproofs.evidence.experiments.frequencies import Frequencies
from mfproofs.evidence.experiments.growth import Floats, Growth, exact_growth, sampled_growth
from mfproofs.evidence.experiments.orders import with_limit
from mfproofs.evidence.experiments.seeded_draws import Design, is_sampler
from mfproofs.evidence.expressions import Definitions, Expression
from mfproofs.evidence.precision import log10_for_plot, shown_from_log
from mfproofs.evidence.report import Curve, Evidence, Plot
from mfproofs.verdict import Verdict

_HIGH_TAIL = math.log(0.01)
_ROUNDING = 1e-12
_DIVISORS = (2, 4, 10, 100, 10**4, 10**8)

_Judgement: TypeAlias = tuple[Verdict, str, str]
"""A verdict, its summary and its sensitivity."""


@dataclass(frozen=True)
class _Event:
    """An event, with the logarithm of the probability or the frequency with which it fails at each size.

    `approach` is the growth of the quantity's ratio to its bound, if there is one.
    """

    text: str
    log_failures: Floats
    approach: Growth | None = None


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
    design = Design(draws, seed, error, workers)
    if bound is None and (wrong is not None or not is_sampler(source)):
        raise ClaimError('a law or a wrong bound needs the bound that is claimed, such as "3*sqrt(n*log(n))"')
    variable = "n" if bound is None else Expression.read(bound, let).size
    if bound is None or is_sampler(source):
        sizes = design.sizes(source, sizes)
        logs = design.logs(source, sizes)
        events = _stated_events(logs) if bound is None else _sampled_events(logs, sizes, design, bound, wrong, let)
        decide, method, limit = (
            partial(_judge_frequencies, sizes, design),
            f"frequencies, {design}",
            parity_limit(sizes),
        )
    else:
        law, formula = cache(lambda n: abs(as_law(source(n)))), Expression.read(bound, let)
        if sizes is None:
            sizes, limit = hardest_sizes(lambda n: law(n).log_tail(math.exp(formula.logs([n])[0] + _ROUNDING)))
        else:
            limit = parity_limit(sizes := checked_sizes(sizes))
        events = _exact_events(list(map(law, sizes)), sizes, bound, wrong, let)
        decide, method = partial(_judge_probabilities, sizes), "tails of the exact law"
    return with_limit(_evidence(events, decide, method, variable, sizes), limit)


def _bounds(
    bound: str, wrong: str | None, sizes: Sequence[int], let: Definitions | None
) -> Iterator[tuple[str, Floats]]:
    """The claimed event and then the wrong ones, each with the logarithms of its bound."""
    operand = Expression.read(bound, let).operand
    for text in (bound, *([wrong] if wrong else (f"{operand}/{divisor}" for divisor in _DIVISORS))):
        yield f"abs(X) <= {text}", np.array(Expression.read(text, let).logs(sizes), float) + _ROUNDING


def _stated_events(logs: Floats) -> Iterator[_Event]:
    if np.any(np.isfinite(logs) & (logs != 0)):
        raise ClaimError("with no bound, the sampler must return True or False")
    yield _Event("the event", _log_shares(logs < 0))
    yield _Event("its opposite", _log_shares(logs == 0))


def _sampled_events(
    logs: Floats, sizes: Sequence[int], design: Design, bound: str, wrong: str | None, let: Definitions | None
) -> Iterator[_Event]:
    for text, log_bounds in _bounds(bound, wrong, sizes, let):
        ratios = logs - log_bounds[:, None]
        approach = sampled_growth(sizes, ratios, design.error) if np.isfinite(ratios[-1]).any() else None
        yield _Event(text, _log_shares(ratios > 0), approach)


def _exact_events(
    laws: Sequence[ExactLaw], sizes: Sequence[int], bound: str, wrong: str | None, let: Definitions | None
) -> Iterator[_Event]:
    quantiles = np.array([law.level(_HIGH_TAIL) for law in laws])
    for text, logs in _bounds(bound, wrong, sizes, let):
        tails = np.array([law.log_tail(t) for law, t in zip(laws, np.exp(logs), strict=True)])
        yield _Event(text, tails, exact_growth(sizes, np.log(quantiles) - logs) if quantiles.all() else None)


def _log_shares(failed: NDArray[np.bool_]) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(failed.mean(axis=1)))


def _judge_frequencies(sizes: Sequence[int], design: Design, event: _Event) -> _Judgement:
    counts = np.rint(np.exp(event.log_failures) * design.draws).astype(int)
    failures = Frequencies(sizes, counts, design.draws, design.error)
    late = failures.late
    summary = f"it fails in {late.sum()} of {len(late) * design.draws} draws at the {len(late)} largest sizes"
    if failures.lasts:
        verdict = Verdict.CONTRADICTED
        summary += f", and in {counts.sum() - late.sum()} at the {len(counts) - len(late)} smallest"
    elif failures.dies_out:
        verdict = Verdict.SUPPORTED
    else:
        verdict, summary = Verdict.UNDECIDED, summary + ", which settles nothing: try larger sizes or more draws"
    return verdict, summary, f"a lasting chance of failure of {failures.visible:.0%}"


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
    if verdict is Verdict.SUPPORTED and (approach := shown[0].approach) and approach.grows:
        verdict, summary = Verdict.UNDECIDED, summary + ", but the quantity grows faster than its bound"
    if verdict is Verdict.SUPPORTED:
        if rejected := next((event for event in events if decide(event)[0] is Verdict.CONTRADICTED), None):
            shown.append(rejected)
        else:
            verdict, summary = Verdict.UNDECIDED, summary + ", but no wrong bound is rejected"
    curves = tuple(
        Curve("rejected" if k else "measured", f"failure of {event.text}", log10_for_plot(event.log_failures))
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
