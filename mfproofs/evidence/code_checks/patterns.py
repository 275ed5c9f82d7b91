"""The shape of a wrong formula's error, in words. A pattern is named only if every failing trial shows it."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from mfproofs.evidence.code_checks.input_space import Inputs, is_integer
from mfproofs.evidence.code_checks.reference import Floats
from mfproofs.evidence.code_checks.trials import CodeTrial

_FEWEST_VALUES = 3
_PLAIN_ERROR = 20
_MULTIPLES = {-1: "the negative of the reference", 2: "twice the reference", 0.5: "half the reference", 0: "zero"}

_PLACES: dict[str, Callable[[tuple[int, ...]], Any]] = {
    "on the diagonal": lambda shape: np.eye(*shape, dtype=bool) if len(shape) == 2 else None,
    "above the diagonal": lambda shape: ~np.tri(*shape, dtype=bool) if len(shape) == 2 else None,
    "below the diagonal": lambda shape: np.tri(*shape, -1, dtype=bool) if len(shape) == 2 else None,
    "off the diagonal": lambda shape: ~np.eye(*shape, dtype=bool) if len(shape) == 2 else None,
    "at the first index": lambda shape: np.indices(shape)[0] == 0 if shape else None,
    "at the last index": lambda shape: np.indices(shape)[0] == shape[0] - 1 if shape else None,
}


def pattern(failed: Sequence[CodeTrial], passed: Sequence[CodeTrial]) -> str:
    """How the result differs from the reference, or nothing if no pattern fits."""
    if all(trial.reference.shape == trial.reference.T.shape and _close(trial, trial.reference.T) for trial in failed):
        return "transposed"
    change, place = _change(failed), _place(failed, passed)
    return f"{change}, {place}" if change and place else f"differs {place}" if place else change


def _close(trial: CodeTrial, expected: Floats, slack: float = 1) -> bool:
    """Whether the entries that are wrong have the expected values."""
    error = abs(trial.result - expected)
    return bool(np.all((trial.excess <= 1) | (error <= 4 * slack * trial.tolerance)))


def _change(failed: Sequence[CodeTrial]) -> str:
    results, references, tolerances = (
        np.concatenate([getattr(trial, field)[trial.excess > 1] for trial in failed])
        for field in ("result", "reference", "tolerance")
    )
    # Errors that barely pass the tolerance would fit any pattern.
    if len(set(references)) < _FEWEST_VALUES or max(trial.severity for trial in failed) < _PLAIN_ERROR:
        return ""
    sharpest = np.argmax(abs(references) / tolerances)
    ratio, offset = results[sharpest] / references[sharpest], (results - references)[tolerances.argmin()]
    if all(_close(trial, ratio * trial.reference, 1 + abs(ratio)) for trial in failed):
        return _multiple(float(ratio))
    margin = abs(offset) * 1e-5
    if np.all(abs(results - references - offset) <= 4 * tolerances + margin):
        return f"the reference {'plus' if offset > 0 else 'minus'} {abs(offset):.6g}"
    for text, factor in _factors(failed[0].point):
        ratios = [factor(trial.point) for trial in failed]
        if all(
            _close(trial, each * trial.reference, 1 + abs(each)) for trial, each in zip(failed, ratios, strict=True)
        ):
            return f"the reference {text}"
    return ""


def _multiple(ratio: float) -> str:
    simple = Fraction(ratio).limit_denominator(12)
    if simple != 1 and abs(ratio - simple) <= 1e-6 * abs(ratio):
        return _MULTIPLES.get(float(simple), f"{simple} times the reference")
    if abs(ratio - 1) < 1e-3:
        return f"the reference times 1 {'+' if ratio > 1 else '-'} {abs(ratio - 1):.3g}"
    return f"{ratio:.6g} times the reference"


def _factors(point: Inputs) -> Iterator[tuple[str, Callable[[Inputs], float]]]:
    """The factors that a slip with one scalar input leaves, as words and as functions of the inputs."""
    forms: dict[str, Callable[[float], float]] = {
        "times {0}": lambda x: x,
        "over {0}": lambda x: 1 / x if x else np.nan,
        "times {0}/({0} - 1)": lambda x: x / (x - 1) if x != 1 else np.nan,
        "times ({0} - 1)/{0}": lambda x: (x - 1) / x if x else np.nan,
    }

    def applied(form: Callable[[float], float], name: str) -> Callable[[Inputs], float]:
        return lambda inputs: form(inputs[name])

    for name in sorted(name for name, value in point.items() if not np.ndim(value)):
        yield from ((text.format(name), applied(form, name)) for text, form in forms.items())


def _place(failed: Sequence[CodeTrial], passed: Sequence[CodeTrial]) -> str:
    if sum(trial.reference.size > 1 for trial in failed) >= _FEWEST_VALUES:
        for text, mask_of in _PLACES.items():
            masks = [mask_of(trial.reference.shape) for trial in failed]
            if masks[0] is not None and all(np.all(m | (t.excess <= 1)) for m, t in zip(masks, failed, strict=True)):
                return f"only {text}"
    if len(failed) >= _FEWEST_VALUES:
        for name, value in failed[0].point.items():
            wrong, right = ({np.ravel(trial.point[name])[0] for trial in trials} for trials in (failed, passed))
            if is_integer(value) and not np.ndim(value) and len(wrong) == 1 and max(right, default=0) > value:
                return f"only at {name} = {value}"
    return ""
