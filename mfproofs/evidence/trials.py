"""One input, run through a function and through its formula, and whether the two agree.

An entry may be off by a number of roundings of the reference, and by as many times the distance that one rounding
of the input, of a sum over an axis or of an inverted matrix moves it. That number lets a quarter of the digits go:
it is 8192 in float64, and 54 in float32.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from mfproofs.evidence.growth import Floats
from mfproofs.evidence.reference import Inputs, Reference
from mfproofs.evidence.subject import Run, Subject
from mfproofs.terms.tree import TRUE


class Diagnosis(StrEnum):
    """What is wrong with a function, from the most basic fault to the subtlest."""

    CHANGED_INPUT = "changed input"
    EXCEPTION = "exception"
    WRONG_SHAPE = "wrong shape"
    OVERFLOW = "overflow"
    NOT_A_NUMBER = "not a number"
    WRONG_FORMULA = "wrong formula"
    LOST_DIGITS = "lost digits"


@dataclass(frozen=True)
class Trial:
    """`fault` is `WRONG_FORMULA` for every value out of tolerance: telling lost digits apart takes more than one."""

    point: Inputs
    arguments: Inputs
    run: Run
    reference: Floats
    result: Floats
    tolerance: Floats
    fault: Diagnosis | None = None

    @property
    def excess(self) -> Floats:
        """Each entry's error, in units of its tolerance."""
        with np.errstate(all="ignore"):
            return np.asarray(np.nan_to_num(abs(self.result - self.reference) / self.tolerance, nan=np.inf))

    @property
    def worst(self) -> tuple[int, ...]:
        """The position of the entry that is farthest out."""
        return tuple(map(int, np.unravel_index(self.excess.argmax(), self.reference.shape)))

    @property
    def severity(self) -> float:
        return float(self.excess.max())


class Bench:
    """Tries a subject at the precision of `dtype`, or to `digits` digits. Errors up to `atol` never count."""

    def __init__(self, subject: Subject, dtype: Any, digits: int | None, atol: float) -> None:
        self.subject, self.floats = subject, np.finfo(dtype)
        self.epsilon = float(self.floats.eps)
        self.relative = self.epsilon**0.75 if digits is None else 10.0**-digits
        self._roundings = min(self.relative / self.epsilon, self.epsilon**-0.25)
        self._floor = max(atol, float(self.floats.tiny) / self.epsilon**0.5)
        specification = subject.specification
        self._reference = Reference(specification.tree, specification.problem)
        self._mask = None if specification.where is TRUE else Reference(specification.mask, specification.problem)

    def attempt(self, point: Inputs) -> Trial | None:
        """The trial, or None if the formula is undefined or singular at the point, or too large for the floats."""
        trial = self.measure(point)
        return trial and self.judge(trial)

    def measure(self, point: Inputs) -> Trial | None:
        """The trial, with the faults that need no tolerance."""
        reference, arguments = self._reference.at(point), self.subject.arguments(point)
        if reference is None or arguments is None or not np.all(abs(reference) < float(self.floats.max) * self.epsilon):
            return None
        run = self.subject.run(arguments)
        result = as_numbers(run.result)
        tolerance = self.relative * abs(reference) + self._floor
        if fault := _basic_fault(run, result, reference):
            return Trial(point, arguments, run, reference, reference * np.nan, tolerance, fault)
        values = np.asarray(result, float)
        if self._mask is not None:
            mask = np.asarray(self._mask.at(point), bool)
            values = np.where(mask.reshape(mask.shape + (1,) * (values.ndim - mask.ndim)), values, 0)
        return Trial(point, arguments, run, reference, values, tolerance, _range_fault(run, values))

    def judge(self, trial: Trial) -> Trial | None:
        """The conditioning is measured only as far as it takes to excuse the result."""
        if trial.fault in (Diagnosis.EXCEPTION, Diagnosis.OVERFLOW, Diagnosis.NOT_A_NUMBER):
            return None if self._is_singular(trial) else trial
        if trial.fault or trial.severity <= 1:
            return trial
        least = trial.tolerance
        for movement in self._movements(trial):
            trial = replace(trial, tolerance=np.maximum(trial.tolerance, least + self._roundings * movement))
            if trial.severity <= 1:
                return trial
        return replace(trial, fault=Diagnosis.WRONG_FORMULA)

    def _movements(self, trial: Trial) -> Iterator[Any]:
        yield from self._reference.movements(trial.point, self.epsilon)
        yield from self._reference.summation_errors(trial.point, self.epsilon)
        yield self._reference.inversion_error(trial.point, self.epsilon) * np.max(abs(trial.reference))

    def _is_singular(self, trial: Trial) -> bool:
        """Whether rounding leaves no digit of the result, or of an inverse in it, so that code may give up."""
        movement = next(self._reference.movements(trial.point, self.epsilon), 0)
        swamped = self._roundings * np.max(movement) > np.max(abs(trial.reference)) > 0
        return bool(swamped) or self._roundings * self._reference.inversion_error(trial.point, self.epsilon) > 1


def as_numbers(result: Any) -> Any:
    """What a function returned as an array of real numbers, or None if it is none."""
    try:
        array = np.asarray(result.toarray() if hasattr(result, "toarray") else result)
        return None if result is None or array.dtype.kind not in "biufO" else array.astype(_float_type(array))
    except (TypeError, ValueError):
        return None


def _float_type(array: Any) -> Any:
    return array.dtype if array.dtype in (np.float16, np.float32) else np.dtype(float)


def _basic_fault(run: Run, result: Any, reference: Floats) -> Diagnosis | None:
    if run.changed:
        return Diagnosis.CHANGED_INPUT
    if run.error is not None:
        return Diagnosis.OVERFLOW if isinstance(run.error, OverflowError) else Diagnosis.EXCEPTION
    return Diagnosis.WRONG_SHAPE if result is None or result.shape != reference.shape else None


def _range_fault(run: Run, values: Floats) -> Diagnosis | None:
    if np.isfinite(values).all():
        return None
    return Diagnosis.OVERFLOW if run.out_of_range or np.isinf(values).any() else Diagnosis.NOT_A_NUMBER
