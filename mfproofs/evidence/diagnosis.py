"""From failing trials to what is wrong, and to a small input that shows it.

Rounding errors jump about when the input moves a little, and a wrong formula's error does not. That tells lost
digits from a wrong formula, wherever they occur.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mfproofs.evidence.patterns import pattern
from mfproofs.evidence.reference import Inputs, is_integer
from mfproofs.evidence.shrinking import entries, simplified
from mfproofs.evidence.trials import Bench, Diagnosis, Trial, as_numbers

_PROBED = 4
_LARGEST_NUDGE = 0.01


class Mismatch(AssertionError):
    """A function is not its formula. `inputs` has the arguments that show it, and `pattern` may be empty."""

    diagnosis: Diagnosis
    pattern: str
    inputs: Inputs


@dataclass(frozen=True)
class Failures:
    """The trials of one round, of which some failed. In an `extreme` round, all ordinary inputs have passed."""

    bench: Bench
    trials: Sequence[Trial]
    extreme: bool
    admits: Callable[[Inputs], bool]

    def mismatch(self) -> Mismatch:
        failed = self._most_basic()
        diagnosis, found = failed[0].fault or Diagnosis.WRONG_FORMULA, ""
        if diagnosis is Diagnosis.WRONG_FORMULA:
            found = pattern(failed, [trial for trial in self.trials if not trial.fault])
            again = self.bench.measure(failed[0].point)
            if again and not np.allclose(again.result, failed[0].result, rtol=self.bench.relative, atol=0):
                found = "varies from call to call"
            elif self._is_rounding(failed, found):
                diagnosis, found = Diagnosis.LOST_DIGITS, ""
        shown = self._smallest(failed)
        heading = f"{diagnosis}: {found}" if found else diagnosis
        lines = [
            f"{self.bench.subject.name} does not match its formula ({heading}).",
            f"    {self.bench.subject.call_text(shown.arguments)}",
            *self._account(diagnosis, shown),
            self._extent(diagnosis, len(failed)),
        ]
        error = Mismatch("\n".join(lines))
        error.diagnosis, error.pattern, error.inputs = diagnosis, found, shown.arguments
        error.__cause__ = shown.run.error
        return error

    def _most_basic(self) -> list[Trial]:
        """The trials with the most basic fault. At ordinary inputs, wrong values explain those that are not finite."""
        order = list(Diagnosis)
        if not self.extreme:
            order.insert(order.index(Diagnosis.OVERFLOW), Diagnosis.WRONG_FORMULA)
        fault = min((trial.fault for trial in self.trials if trial.fault), key=order.index)
        return [trial for trial in self.trials if trial.fault is fault]

    def _is_rounding(self, failed: list[Trial], found: str) -> bool:
        ranked = sorted(failed, key=lambda trial: trial.severity)
        if not self.extreme:
            worst = ranked[-_PROBED:]
            return 2 * sum(map(self._is_erratic, worst)) > len(worst)
        # Where a small term is absorbed whole, the error is steady, but it is below a rounding of 1.
        absorbed = all(abs(trial.result - trial.reference)[trial.worst] < self.bench.epsilon for trial in ranked)
        vanished = all(trial.result[trial.worst] == 0 for trial in ranked)
        return (absorbed and (vanished or not found)) or any(map(self._is_erratic, ranked[:_PROBED]))

    def _is_erratic(self, trial: Trial) -> bool:
        """Whether the worst entry's error bends sharply, over steps that change the reference by about that error."""
        at = trial.worst
        value, error = trial.reference[at], (trial.result - trial.reference)[at]
        step = self.bench.epsilon
        while (step := 3 * step) < _LARGEST_NUDGE:
            sides = [self.bench.measure(_nudged(trial.point, way * step, self.bench.floats.dtype)) for way in (1, -1)]
            errors = [(side.result - side.reference)[at] for side in sides if side and not side.fault]
            change = max((abs(side.reference[at] - value) for side in sides if side), default=0)
            if len(errors) < 2 or change > min(10_000 * abs(error), abs(value) / 10):
                return False
            if abs(sum(errors) - 2 * error) > abs(error) / 20:
                return True
        return False

    def _smallest(self, failed: list[Trial]) -> Trial:
        # An error that is barely out of tolerance would convince no one.
        plain = math.sqrt(min(max(trial.severity for trial in failed), 1e12))
        first = min((t for t in failed if t.severity >= plain), key=lambda t: (entries(t.point), -t.severity))

        def retried(point: Inputs) -> Trial | None:
            trial = self.bench.attempt(point) if self.admits(point) else None
            return trial if trial and trial.fault is first.fault and trial.severity >= plain else None

        return retried(simplified(first.point, lambda point: bool(retried(point)), self.bench.floats.dtype)) or first

    def _account(self, diagnosis: Diagnosis, trial: Trial) -> Iterator[str]:
        if trial.run.changed:
            yield f"changes its argument {' and '.join(trial.run.changed)}."
        elif trial.run.error is not None:
            yield f"raises {type(trial.run.error).__name__}: {trial.run.error}"
        elif diagnosis is Diagnosis.WRONG_SHAPE:
            yield _shapes(trial)
        else:
            at, number = trial.worst, self.bench.floats.dtype.type
            entry = f" at {list(at)}" if at else ""
            yield f"returns {number(trial.result[at])!s}{entry}, but the formula gives {number(trial.reference[at])!s}."
        if diagnosis is Diagnosis.LOST_DIGITS:
            yield self._digits(trial)
        for name, value in self.bench.subject.unseen(trial.point).items():
            yield f"It has no parameter for {name} = {np.asarray(value).tolist()}."

    def _digits(self, trial: Trial) -> str:
        at, full = trial.worst, round(-math.log10(self.bench.epsilon))
        error, size = abs(trial.result - trial.reference)[at], abs(trial.reference[at])
        kept = min(full, max(0, math.floor(math.log10(size / error)))) if size else 0
        return (
            f"It loses {full - kept} of {full} digits there, an error of {error:.1g}, which the input does not excuse."
        )

    def _extent(self, diagnosis: Diagnosis, count: int) -> str:
        if not self.extreme:
            return f"This happens at {count} of {len(self.trials)} ordinary inputs."
        mends = ", or say what is enough with digits= or atol=" if diagnosis is Diagnosis.LOST_DIGITS else ""
        return (
            f"Ordinary inputs pass, and this happens at {count} of {len(self.trials)} edge cases. "
            f"If such inputs cannot occur, narrow the assumptions{mends}."
        )


def _shapes(trial: Trial) -> str:
    result, expected = as_numbers(trial.run.result), trial.reference
    if result is None:
        return f"returns {trial.run.result!r:.100}, but the formula is a real array of shape {expected.shape}."
    transposed = result.T.shape == expected.shape and np.allclose(result.T, expected, rtol=1e-3)
    remark = " It is transposed." if transposed else ""
    return f"returns the shape {result.shape}, but the formula has {expected.shape}.{remark}"


def _nudged(point: Inputs, step: float, dtype: np.dtype[np.floating]) -> Inputs:
    """Equal entries move alike and whole arrays stay, so symmetry, zeros and labels are kept."""
    generator, nudged = np.random.default_rng(0), dict(point)
    for name, value in point.items():
        if not is_integer(value) and np.any(value != np.rint(value)):
            distinct, positions = np.unique(value, return_inverse=True)
            moved = distinct * (1 + step * generator.uniform(0.3, 1, len(distinct)))
            nudged[name] = moved.astype(dtype).astype(float)[positions].reshape(np.shape(value))[()]
    return nudged
