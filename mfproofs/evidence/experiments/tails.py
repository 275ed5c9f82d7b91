"""A tail bound against the exact tail, from levels near 0 to far beyond what sampling could reach."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from mfproofs.errors import ClaimError
from mfproofs.evidence.experiments.exact_laws import ExactLaw, as_law
from mfproofs.evidence.expressions import Definitions, Expression, Setting, settings, shown_setting
from mfproofs.evidence.precision import WIDE, arguments_for, log10_for_plot, shown_from_log
from mfproofs.evidence.report import Curve, Evidence, Plot
from mfproofs.verdict import Verdict

_LOG_TAILS = (-0.1, -0.4, -0.7, -1, -1.5, -2, -3, -5, -10, -20, -50, -100, -300, -1000, -10_000)
_FURTHER_LOG_TAILS = (-1e-9, -1e-3, -0.02, -1e5, -1e6)
_SHARES_OF_THE_LOWEST = (0.9, 0.7, 0.5, 0.3, *(10.0**-power for power in (1, 2, 3, 4, 6, 9, 12, 30)))
_BISECTIONS = 8
_WRONG_POWERS = (1.1, 1.25, 1.5, 2, 4, 10, 100)
_ROUNDING = 1e-7


@dataclass(frozen=True)
class _TailLevel:
    setting: Setting
    t: float
    log_tail: float


def tail_bound(
    law: Any,
    bound: str,
    at: Setting | Iterable[Setting] = (),
    *,
    let: Definitions | None = None,
    wrong: str | None = None,
    level: str = "t",
) -> Evidence:
    """Test that `P(X >= t) <= bound` for t > 0, where `level` names t.

    `law` is the law of X, or a function that makes it from the parameters in each setting of `at`. `wrong` is a
    bound that must fail; by default it is the first of bound**1.1, bound**1.25, ... that does.

    >>> from mfproofs.evidence.experiments.exact_laws import binomial
    >>> evidence = tail_bound(lambda n: binomial(n, 0.5) - n / 2, "exp(-2*t**2/n)", at=[{"n": 100}, {"n": 10**6}])
    >>> print(evidence.verdict, evidence.rejected)
    supported exp(-2*t**2/n)**1.1
    """
    formula = Expression.read(bound, let)
    levels = [found for setting in settings(at) for found in _levels(law, setting, formula, level)]
    if not levels:
        raise ClaimError("this law has no mass above 0, so it has no tail to bound")

    def logs_of(expression: Expression) -> list[Any]:
        return [_log_bound(expression, each.setting, level, each.t) for each in levels]

    def holds(logs: list[Any]) -> bool:
        return all(each.log_tail <= log + _ROUNDING for each, log in zip(levels, logs, strict=True))

    logs = logs_of(formula)
    ratios = [each.log_tail - log for each, log in zip(levels, logs, strict=True)]
    tightest = levels[ratios.index(max(ratios))]
    where = shown_setting({**tightest.setting, level: float(f"{tightest.t:.6g}")})
    summary = f"the tail is at most {shown_from_log(max(ratios))} times the bound, which it reaches at {where}"
    curves = [Curve("measured", "exact tail", log10_for_plot(each.log_tail for each in levels))]
    curves.append(Curve("claimed", bound, log10_for_plot(logs)))
    verdict = Verdict.CONTRADICTED
    if holds(logs):
        neighbours = {f"{formula.operand}**{power}": [power * log for log in logs] for power in _WRONG_POWERS}
        neighbours = {wrong: logs_of(Expression.read(wrong, let))} if wrong else neighbours
        failing = [
            Curve("rejected", text, log10_for_plot(each)) for text, each in neighbours.items() if not holds(each)
        ]
        curves += failing[:1]
        verdict = Verdict.SUPPORTED if failing else Verdict.UNDECIDED
        summary += "" if failing else f", but {wrong or 'every wrong bound tried'} holds too"
    return Evidence(
        verdict,
        f"exact tails at {len(levels)} levels",
        f"P(X >= {level}) <= {bound}",
        summary,
        (*levels[0].setting, level, "exact tail", "bound", "ratio"),
        tuple(
            (*map(str, each.setting.values()), f"{each.t:.6g}", *map(shown_from_log, (each.log_tail, log, ratio)))
            for each, log, ratio in zip(levels, logs, ratios, strict=True)
        ),
        _plot(levels, curves, tightest.setting, level),
        f"a tail that passes the bound by {_ROUNDING:g} of it, at the levels searched",
        curves[2].label if curves[2:] else "",
    )


def _log_bound(bound: Expression, setting: Setting, name: str, t: float) -> Any:
    return WIDE.log(max(0, bound.at({**setting, name: t})))


def _levels(source: ExactLaw | Callable[..., Any], setting: Setting, bound: Expression, name: str) -> list[_TailLevel]:
    """Positive levels with tails of many sizes, and any other that a search finds harder for the bound."""
    law = as_law(source(**arguments_for(source, setting)) if callable(source) else source)

    def log_ratio(t: float) -> Any:
        # A bound such as 1/log(t) has no value at some of the levels that only the search tries.
        with suppress(ClaimError):
            if _is_exact(law, t):
                return law.log_tail(t) - _log_bound(bound, setting, name, t)
        return -math.inf

    # For a discrete law these are atoms, where a falling bound is hardest to keep.
    shown, further = ({law.level(each) for each in tails} for tails in (_LOG_TAILS, _FURTHER_LOG_TAILS))
    shown, further = ({t for t in levels if _is_exact(law, t)} for levels in (shown, further))
    if shown and log_ratio(hardest := _hardest(log_ratio, shown | further)) > max(map(log_ratio, shown)) + _ROUNDING:
        shown.add(hardest)
    return [_TailLevel(setting, t, law.log_tail(t)) for t in sorted(shown)]


def _is_exact(law: ExactLaw, t: float) -> bool:
    """A SciPy law may underflow, and the last levels before it does are inexact."""
    return 1e-300 < t < 1e300 and not math.isclose(law.log_tail(t), -725, abs_tol=25)


def _hardest(log_ratio: Callable[[float], Any], landmarks: set[float]) -> float:
    """The level with the largest ratio, on a grid from near 0 through the landmarks, refined around its best point."""
    grid = sorted(landmarks | {min(landmarks) * share for share in _SHARES_OF_THE_LOWEST})
    for _ in range(2):
        grid = sorted(grid + _midpoints(grid))
    ratios = {t: log_ratio(t) for t in grid}
    for _ in range(_BISECTIONS):
        grid = sorted(ratios)
        best = grid.index(max(grid, key=ratios.__getitem__))
        ratios |= {t: log_ratio(t) for t in _midpoints(grid[max(0, best - 1) : best + 2])}
    return max(ratios, key=ratios.__getitem__)


def _midpoints(levels: list[float]) -> list[float]:
    return [math.sqrt(low) * math.sqrt(high) for low, high in pairwise(levels)]


def _plot(levels: list[_TailLevel], curves: list[Curve], setting: Setting, name: str) -> Plot:
    kept = [k for k, each in enumerate(levels) if each.setting is setting]
    series = tuple(Curve(curve.role, curve.label, tuple(curve.log10[k] for k in kept)) for curve in curves)
    label = f"{name}, at {shown_setting(setting)}" if setting else name
    return Plot(label, tuple(levels[k].t for k in kept), series, "linear")
