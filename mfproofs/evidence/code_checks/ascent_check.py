"""Does an update never lower an objective? Its value before and after each step has certain digits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.code_checks.function_under_test import FunctionUnderTest, as_numbers
from mfproofs.evidence.code_checks.input_space import (
    FloatType,
    Inputs,
    InputSpace,
    Sample,
    check_sampling,
    float_type,
    shrunk,
    typed,
    with_inputs,
)
from mfproofs.evidence.code_checks.reference import DIRECTIONS, ReferenceFormula
from mfproofs.evidence.report import Evidence
from mfproofs.evidence.specification import as_derived
from mfproofs.language.shapes import shape_of
from mfproofs.language.text import to_text
from mfproofs.verdict import Verdict

_STEPS_TO_SETTLE = 200
_LONGEST_CYCLE = 8
_SHARES = (0.02, -0.02, 1e-4, -1e-4)


class Descent(AssertionError):
    """An update lowers its objective, or fails to give a next point. `inputs` has the arguments that show it."""

    inputs: Inputs


class _BadStep(Exception):
    """What a step does wrong, as the rest of a sentence about the call."""


def assert_ascends(
    update: Callable[..., Any],
    objective: object,
    let: object = None,
    assume: object = (),
    *,
    random: object = None,
    updates: str | Sequence[str] | None = None,
    steps: int = 3,
    dtype: Any = np.float64,
    examples: int = 100,
    seed: int = 0,
) -> Evidence:
    """Raise `Descent`, an `AssertionError`, if one of `steps` steps from some start lowers `objective`.

    The parameters of `update` bind by name, as for `assert_matches`. It returns the new value of the input that
    `updates` names, or a tuple if it names several. By default that is its first parameter.

    >>> print(assert_ascends(lambda x, c: (x + c) / 2, "-(x - c)**2").verdict)
    supported
    """
    __tracebackhide__ = True
    check_sampling(examples, seed)
    derived, precision = as_derived(objective, assume, let, random), float_type(dtype)
    function = FunctionUnderTest(update, derived, precision)
    if function.specification.axes or shape_of(derived.tree, derived.problem):
        raise ClaimError("An objective is one number: it has no shape and no free index.")
    names = [updates] if isinstance(updates, str) else list(updates or islice(function.parameters, 1))
    if not names or not derived.tree.free.issuperset(names):
        raise ClaimError(f"Say what the update returns with updates=, among {', '.join(sorted(derived.tree.free))}.")
    space = InputSpace(function.specification.problem, function.trees)
    climber = _Climber(function, ReferenceFormula(derived.tree, derived.problem), names, precision)
    ordinary = space.ordinary(examples // 5, seed, precision)
    function.choose_array_type([call for sample in ordinary[:5] if (call := function.arguments([sample.inputs])[0])])
    gains: list[float] = []
    for samples in (ordinary, space.edge_cases(examples - examples // 5, seed, precision)):
        for sample in sorted(samples, key=lambda sample: len(sample.row)):
            with np.errstate(all="ignore"):
                gains += climber.explore(sample, steps)
    if not any(gain > 0 for gain in gains):
        raise ClaimError("No step raised the objective, so nothing was tested: the update may return its input.")
    return Evidence(
        Verdict.SUPPORTED,
        f"{precision} steps against certain values, seed {seed}",
        f"{function.name} never lowers {to_text(derived.tree)}",
        f"none of {len(gains)} steps lowers it",
        sensitivity=f"a fall of {climber.roundings * climber.epsilon:.1g} of a well-conditioned objective",
        rejected=f"that no step raises it: {sum(gain > 0 for gain in gains)} do",
    )


@dataclass(frozen=True)
class _Climber:
    update: FunctionUnderTest
    objective: ReferenceFormula
    names: Sequence[str]
    dtype: FloatType

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.dtype).eps)

    @property
    def roundings(self) -> float:
        return float(self.epsilon**-0.25)

    def explore(self, sample: Sample, steps: int) -> Iterator[float]:
        """The gain of each step from a sample, and then from any higher point beside the last.

        An update that settles at the wrong place gains from almost everywhere else.
        """
        end = start = sample.inputs
        current = sample
        height: Any = self.objective.at(start)
        for _ in range(steps):
            if (step := self._checked_step(current, height)) is None:
                return
            before, (end, height) = height, step
            yield (gain := float(height - before))
            if not gain:
                break
            if (following := with_inputs(sample, end)) is None:
                return
            current = following
        besides = [
            end | {name: self._toward(start[name], end[name], share) for name in self.names} for share in _SHARES
        ]
        for beside, there in zip(besides, self.objective.values(besides), strict=True):
            admitted = with_inputs(sample, beside) if there is not None and there > height else None
            if admitted and (step := self._checked_step(admitted, there)):
                yield float(step[1] - there)

    def _toward(self, start: Any, end: Any, share: float) -> Any:
        return np.nan_to_num(typed(end + share * (start - end), self.dtype)).astype(float)

    def _checked_step(self, sample: Sample, height: Any) -> tuple[Inputs, Any] | None:
        try:
            return self._step(sample.inputs, height)
        except _BadStep:
            raise self._descent(sample) from None

    def _step(self, point: Inputs, before: Any) -> tuple[Inputs, Any] | None:
        """The next point and its height, or None if rounding carries it onto the edge of the objective's domain."""
        if before is None or not np.isfinite(before) or (moved := self._next(point)) is None:
            return None
        after = self.objective.at(moved)
        if after is None:
            inside = {name: moved[name] + self.epsilon**0.5 * (point[name] - moved[name]) for name in self.names}
            if self.objective.at(moved | inside) is None:
                raise _BadStep(f"returns {self._shown(moved)}, where the objective is undefined.")
            return None
        if after < before and before - after > self._tolerance([point, moved], [before, after]):
            raise _BadStep(f"returns {self._shown(moved)}, and lowers it from {before} to {after}.")
        return moved, after

    def _tolerance(self, points: list[Inputs], heights: list[Any]) -> float:
        movements = [self.objective.movements(points, heights, self.epsilon, way) for way in range(DIRECTIONS)]
        return float(self.roundings * (self.epsilon * abs(heights[0]) + np.max(movements)))

    def _next(self, point: Inputs) -> Inputs | None:
        if (arguments := self.update.arguments([point])[0]) is None:
            return None
        run = self.update.run(arguments)
        if run.error is not None:
            raise _BadStep(f"raises {type(run.error).__name__}: {run.error}")
        results = run.result if len(self.names) > 1 and isinstance(run.result, (tuple, list)) else [run.result]
        values = list(map(as_numbers, results))
        if [getattr(value, "shape", None) for value in values] != [np.shape(point[name]) for name in self.names]:
            raise _BadStep(f"returns {run.result!r:.200}, which is no new value for {', '.join(self.names)}.")
        moved = point | {name: value.astype(float)[()] for name, value in zip(self.names, values, strict=True)}
        if not all(np.isfinite(value).all() for value in values):
            raise _BadStep(f"returns {self._shown(moved)}.")
        return moved

    def _descent(self, sample: Sample) -> Descent:
        def complaint(candidate: Inputs) -> str:
            try:
                self._step(candidate, self.objective.at(candidate))
            except _BadStep as step:
                return str(step)
            return ""

        point = shrunk(sample, lambda each: bool(complaint(each.inputs)), self.dtype).inputs
        arguments, period = self.update.arguments([point])[0] or {}, self._period(point)
        error = Descent(
            f"{self.update.name} does not ascend its objective.\n    {self.update.call_text(arguments)}\n"
            + complaint(point)
            + (f"\nFrom there the updates cycle, with period {period}." if period > 1 else "")
        )
        error.inputs = arguments
        return error

    def _period(self, point: Inputs) -> int:
        """The length of the cycle that the updates settle into, or 0."""
        states: list[Any] = []
        with suppress(_BadStep):
            while len(states) < _STEPS_TO_SETTLE and (point := self._next(point) or {}):
                states.append(np.concatenate([np.ravel(point[name]) for name in self.names]))
        if len(states) < _STEPS_TO_SETTLE:
            return 0
        gaps = [np.abs(states[-1] - states[-1 - period]).max() for period in range(1, _LONGEST_CYCLE + 1)]
        settled = (period for period, gap in enumerate(gaps, 1) if gap < self.epsilon**0.5 * gaps[0])
        return next(settled, 0) if gaps[0] > self.epsilon**0.25 else 0

    def _shown(self, point: Mapping[str, Any]) -> str:
        return ", ".join(f"{name} = {np.asarray(point[name]).tolist()}" for name in self.names)
