"""Inputs run through a function and through its formula, and whether the two agree.

An entry may be off by a number of roundings of the reference, and by as many times the distance that one rounding
of the input, of a sum over an axis or of an inverted matrix moves it. That number lets a quarter of the digits go:
it is 8192 in float64, and 54 in float32.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.code_checks.function_under_test import Execution, FunctionUnderTest, as_numbers
from mfproofs.evidence.code_checks.input_space import FloatType, Inputs, Sample
from mfproofs.evidence.code_checks.reference import DIRECTIONS, Floats, ReferenceFormula
from mfproofs.terms.tree import TRUE

_NOISE = 16
"""An error of up to this many roundings says nothing about the code."""


class Diagnosis(StrEnum):
    """What is wrong with a function, from the most basic fault to the subtlest."""

    CHANGED_INPUT = "changed input"
    EXCEPTION = "exception"
    WRONG_SHAPE = "wrong shape"
    OVERFLOW = "overflow"
    UNDERFLOW = "underflow"
    CANCELLATION = "cancellation"
    NOT_A_NUMBER = "not a number"
    CLIPPING = "clipping"
    WRONG_FORMULA = "wrong formula"
    LOST_DIGITS = "lost digits"


@dataclass(frozen=True, eq=False)
class CodeTrial:
    """`fault` is what one trial shows: `WRONG_FORMULA` for any finite value out of tolerance, and `OVERFLOW` for any
    infinite one. Telling the causes apart takes more than one."""

    sample: Sample
    arguments: Inputs
    execution: Execution
    reference: Floats
    result: Floats
    tolerance: Floats
    fault: Diagnosis | None = None

    @property
    def point(self) -> Inputs:
        return self.sample.inputs

    @cached_property
    def error(self) -> Floats:
        """Each entry's distance from the reference, which is infinite where the result is no number."""
        return np.fmin(abs(self.result - self.reference), np.inf)

    @cached_property
    def excess(self) -> Floats:
        """Each entry's error, in units of its tolerance."""
        return np.asarray(self.error / self.tolerance)

    @cached_property
    def severity(self) -> float:
        return float(self.excess.max())

    @cached_property
    def _harms(self) -> Floats:
        size = np.maximum(abs(self.reference), abs(self.result))
        # Below a rounding of 1, errors rank by their relative size alone.
        harms = self.error / size * np.maximum(self.error / np.maximum(size, 1), 1e-16)
        return np.where(np.isinf(self.error), np.inf, np.where(self.excess > 1, harms, 0))

    @property
    def harm(self) -> float:
        """How much the worst entry that is out of tolerance matters: its relative error, times its error beside 1.

        So -36 for -5005 is near 1, the most for a finite result, and 0 for 4e-17 is near 0.
        """
        return float(self._harms.max())

    @property
    def worst(self) -> tuple[int, ...]:
        """The position of that entry."""
        return tuple(map(int, np.unravel_index(self._harms.argmax(), self.reference.shape)))


class Comparator:
    """Tries a function at the precision of `dtype`, or to `digits` digits. Errors up to `atol` never count.

    Its arithmetic overflows freely, so use it where NumPy's warnings are off.
    """

    def __init__(self, function: FunctionUnderTest, dtype: FloatType, digits: int | None, atol: float) -> None:
        self.function, self.dtype, self.floats = function, dtype, np.finfo(dtype)
        _check_tolerance(digits, atol, dtype)
        self.epsilon = float(self.floats.eps)
        self.relative = self.epsilon**0.75 if digits is None else 10.0**-digits
        self.noise = min(0.5, _NOISE * self.epsilon / self.relative)
        self.floor = max(atol, float(self.floats.tiny) / self.epsilon**0.5)
        self.roundings = min(self.relative / self.epsilon, self.epsilon**-0.25)
        self._largest = max(float(self.floats.max) * self.epsilon, float(self.floats.max) ** 0.75)
        specification = function.specification
        self.reference = ReferenceFormula(specification.tree, specification.problem)
        self._mask = ReferenceFormula(specification.mask, specification.problem)

    def compare(self, samples: Sequence[Sample]) -> list[CodeTrial | None]:
        """A trial for each, or None where the formula is undefined, singular, or too large for the floats."""
        measured = self.measure(samples)
        judged = iter(self.judge([trial for trial in measured if trial]))
        return [trial and next(judged) for trial in measured]

    def measure(self, samples: Sequence[Sample]) -> list[CodeTrial | None]:
        """The trials, with the faults that need no tolerance."""
        return _by_region(self._measure, samples, samples)

    def judge(self, trials: Sequence[CodeTrial]) -> list[CodeTrial | None]:
        return _by_region(self._judge, trials, [trial.sample for trial in trials])

    def _measure(self, samples: Sequence[Sample]) -> Iterator[CodeTrial | None]:
        points = [sample.inputs for sample in samples]
        is_masked = self.function.specification.where is not TRUE
        masks = self._mask.values(points) if is_masked else [None] * len(points)
        known = zip(samples, self.reference.values(points), self.function.arguments(points), masks, strict=True)
        for sample, reference, arguments, mask in known:
            is_usable = reference is not None and arguments is not None and abs(reference).max() < self._largest
            yield self._trial(sample, arguments, reference, mask) if is_usable else None

    def _trial(self, sample: Sample, arguments: Any, reference: Any, mask: Floats | None) -> CodeTrial:
        execution = self.function.run(arguments)
        result = as_numbers(execution.result)
        tolerance = self.relative * abs(reference) + self.floor
        if fault := _basic_fault(execution, result, reference):
            return CodeTrial(sample, arguments, execution, reference, reference * np.nan, tolerance, fault)
        values = np.asarray(result, float)
        if mask is not None:
            values = np.where(mask.reshape(mask.shape + (1,) * (values.ndim - mask.ndim)), values, 0)
        return CodeTrial(sample, arguments, execution, reference, values, tolerance, _range_fault(execution, values))

    def _judge(self, trials: Sequence[CodeTrial]) -> Iterator[CodeTrial | None]:
        """The conditioning is measured only as far as it takes to excuse a result."""
        may_give_up = (Diagnosis.EXCEPTION, Diagnosis.OVERFLOW, Diagnosis.NOT_A_NUMBER)
        singular = self._singular([trial for trial in trials if trial.fault in may_give_up])
        widened = {trial: trial for trial in trials}
        # An error within the tolerance guides the search, unless the conditioning explains it.
        suspects = [trial for trial in trials if not trial.fault and trial.severity > self.noise]
        for allowance in self._allowances():
            if not suspects:
                break
            movements = allowance([trial.point for trial in suspects], [trial.reference for trial in suspects])
            for trial, movement in zip(suspects, movements, strict=True):
                wider = np.fmin(trial.tolerance + max(self.roundings, 8) * movement, self.floats.max)
                widened[trial] = replace(trial, tolerance=np.maximum(widened[trial].tolerance, wider))
            suspects = [trial for trial in suspects if widened[trial].severity > 1]
        widened |= {trial: replace(widened[trial], fault=Diagnosis.WRONG_FORMULA) for trial in suspects}
        return (None if trial in singular else widened[trial] for trial in trials)

    def _allowances(self) -> Iterator[Callable[[list[Inputs], list[Floats]], list[Any]]]:
        def inversion(points: list[Inputs], centres: list[Floats]) -> list[Any]:
            errors = self.reference.inversion_errors(points, self.epsilon)
            return [error * abs(centre).max() for error, centre in zip(errors, centres, strict=True)]

        for direction in range(DIRECTIONS):
            yield partial(self.reference.movements, epsilon=self.epsilon, direction=direction)
            yield partial(self.reference.summation_errors, epsilon=self.epsilon, direction=direction)
            if not direction:
                yield inversion

    def _singular(self, trials: Sequence[CodeTrial]) -> set[CodeTrial]:
        """Those at which rounding leaves no digit of the result, or of an inverse in it, so that code may give up."""
        if not trials:
            return set()
        points, centres = [trial.point for trial in trials], [trial.reference for trial in trials]
        movements = self.reference.movements(points, centres, self.epsilon, 0)
        inversions = self.reference.inversion_errors(points, self.epsilon)
        return {
            trial
            for trial, movement, inversion in zip(trials, movements, inversions, strict=True)
            if self.roundings * movement.max() > abs(trial.reference).max() > 0 or self.roundings * inversion > 1
        }


def _by_region(
    run: Callable[[list[Any]], Iterator[CodeTrial | None]], items: Sequence[Any], samples: Sequence[Sample]
) -> list[CodeTrial | None]:
    """What `run` makes of each item, when it is given those of one region at a time."""
    groups, results = defaultdict(list), dict[int, CodeTrial | None]()
    for k, sample in enumerate(samples):
        groups[sample.region].append(k)
    for places in groups.values():
        results.update(zip(places, run([items[k] for k in places]), strict=True))
    return [results[k] for k in range(len(items))]


def _check_tolerance(digits: int | None, atol: float, dtype: FloatType) -> None:
    most = np.finfo(dtype).precision
    if digits is not None and not (isinstance(digits, int) and 1 <= digits <= most):
        raise ClaimError(f"For {dtype}, digits is from 1 to {most}, not {digits!r}. For more, use compare_values.")
    if not (isinstance(atol, Real) and 0 <= float(atol) < np.inf):
        raise ClaimError(f"atol must be finite and at least 0, not {atol!r}.")


def _basic_fault(execution: Execution, result: Any, reference: Floats) -> Diagnosis | None:
    if execution.changed:
        return Diagnosis.CHANGED_INPUT
    if execution.error is not None:
        return Diagnosis.OVERFLOW if isinstance(execution.error, OverflowError) else Diagnosis.EXCEPTION
    return Diagnosis.WRONG_SHAPE if result is None or result.shape != reference.shape else None


def _range_fault(execution: Execution, values: Floats) -> Diagnosis | None:
    if np.isfinite(values).all():
        return None
    return Diagnosis.OVERFLOW if execution.left_the_range or np.isinf(values).any() else Diagnosis.NOT_A_NUMBER
