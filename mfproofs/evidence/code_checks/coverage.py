"""What a pass covers: the range of each input that was tried, and where the code first fails beyond it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mfproofs.evidence.code_checks.diagnosis import range_cause
from mfproofs.evidence.code_checks.error_search import ErrorSearch, Sweep
from mfproofs.evidence.code_checks.sweep_lines import reach
from mfproofs.evidence.code_checks.trials import CodeTrial, Diagnosis


@dataclass(frozen=True)
class Coverage:
    """The least and the greatest value of one input that passed, and the one nearest to 0."""

    name: str
    low: float
    high: float
    smallest: float
    failures: tuple[str, ...]

    COLUMNS = ("input", "from", "to", "nearest to 0", "first fails beyond that")

    def row(self) -> tuple[str, ...]:
        return self.name, *self._ends, _shown(self.smallest), ", ".join(self.failures) or "not found"

    def __str__(self) -> str:
        return f"{self.name} from {' to '.join(self._ends)}"

    @property
    def _ends(self) -> tuple[str, str]:
        low, high = _shown(self.low), _shown(self.high)
        return (low, high) if low != high else (f"{self.low:.12g}", f"{self.high:.12g}")


def coverage(search: ErrorSearch) -> list[Coverage]:
    """One for each input of a search that found no mismatch."""
    edges = [edge for large in (True, False) for edge in _first_failures(search, large=large)]
    limit, found = 4 * reach(search.comparator.dtype), []
    within = [t for t in search.passed if search.extent(t.sample.region, t.sample.row)[1] <= limit] or search.passed
    for name in sorted(search.names | set(search.space.sizes)):
        values = np.concatenate([np.ravel(trial.point[name]) for trial in within]).astype(float)
        own = [(t, text) for names, t, text in edges if name in names]
        least = max((abs(t) for t, _ in own if abs(t) < 1), default=0)
        smallest = abs(values[abs(values) > least]).min(initial=math.inf)
        found.append(Coverage(name, values.min(), values.max(), smallest, tuple(text for _, text in own)))
    return found


def _first_failures(search: ErrorSearch, *, large: bool) -> list[tuple[tuple[str, ...], float, str]]:
    """For each input, the failure nearest to the usual magnitudes, above them or below: its names, place and text."""

    def first_on(sweep: Sweep) -> float | None:
        failing = (t for t, trial in sweep.trials.items() if trial.fault and (abs(t) > 1) == large)
        return min(failing, key=distance, default=None)

    def distance(t: float) -> tuple[float, bool]:
        return abs(t) if large else -abs(t), t < 0

    sweeps = [
        sweep
        for sweep in search.sweeps
        if sweep.line.kind in ("value", "scale") and search.is_usual(sweep.line.region, sweep.line.origin)
    ]
    starts = sorted(
        ((t, sweep) for sweep in sweeps if (t := first_on(sweep)) is not None), key=lambda p: distance(p[0])
    )
    found, seen = [], set[tuple[str, ...]]()
    for t, sweep in starts:
        if sweep.line.names not in seen:
            seen.add(sweep.line.names)
            inner = [u for u in sweep.trials if distance(u) < distance(t) and u * np.sign(t) > 0]
            for low, high in pairwise(sorted((t, max(inner, key=distance))) if inner else ()):
                search.narrow(sweep, low, high, 4, lambda left, right: bool(left.fault) != bool(right.fault))
            first = first_on(sweep) or t
            text = f"{sweep.line.label} = {_shown(first)} ({_kind(search, sweep.trials[first])})"
            found.append((sweep.line.names, first, text))
    # The scale of all inputs is worth naming only if no single one fails.
    return [each for each in found if len(each[0]) == 1] or found[:1]


def _kind(search: ErrorSearch, trial: CodeTrial) -> str:
    if trial.fault in (Diagnosis.OVERFLOW, Diagnosis.NOT_A_NUMBER):
        return str(range_cause(search.comparator, [trial]))
    if trial.execution.left_the_range:
        return str(Diagnosis.OVERFLOW if "overflow" in trial.execution.warnings else Diagnosis.UNDERFLOW)
    return "a wrong value" if trial.fault is Diagnosis.WRONG_FORMULA else str(trial.fault)


def _shown(value: float) -> str:
    if not math.isfinite(value):
        return ""
    text = f"{value:.2g}" if abs(value) >= 1e5 or abs(value) < 0.01 else f"{value:.5g}"
    return text.replace("e+", "e")
