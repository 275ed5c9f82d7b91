"""Does a function compute a formula? One call in a test says so, or says what is wrong.

The function meets ordinary inputs first, where a wrong formula shows most plainly, and then extreme ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.diagnosis import Failures
from mfproofs.evidence.reference import Inputs
from mfproofs.evidence.report import Evidence
from mfproofs.evidence.specification import as_derived
from mfproofs.evidence.strategies import InputSpace, float_type
from mfproofs.evidence.subject import Subject
from mfproofs.evidence.trials import Bench, Trial, as_numbers
from mfproofs.language.text import to_text
from mfproofs.verdict import Verdict

_ENOUGH_FAILURES = 25
_WRONG_BY = 30
"""The error that must be noticed, in units of the relative tolerance."""


def assert_matches(
    function: Callable[..., Any],
    formula: object,
    let: object = None,
    assume: object = (),
    *,
    random: object = None,
    digits: int | None = None,
    atol: float = 0,
    dtype: Any = np.float64,
    examples: int = 400,
    seed: int = 0,
) -> Evidence:
    """Raise `Mismatch`, an `AssertionError`, unless `function` computes `formula` wherever the assumptions hold.

    Parameters bind by name. Free indices are the axes of the result, in the order assumed. The inputs are of type
    `dtype`, and the tolerance follows from the result's type and the conditioning, unless `digits` says how many
    are needed. Errors up to `atol` never count.

    >>> print(assert_matches(lambda x: np.log1p(x), "log(1 + x)", assume="x > -1").verdict)
    supported
    """
    __tracebackhide__ = True
    derived = as_derived(formula, assume, let, random)
    subject = Subject(function, derived, float_type(dtype))
    space = InputSpace(subject.specification.problem, subject.trees)
    precision = _precision(subject, space.examples(5, seed, float_type(dtype)), float_type(dtype))
    _check_tolerance(digits, atol, precision)
    bench, rounds = Bench(subject, precision, digits, atol), []
    for points, extreme in space.rounds(examples, seed, precision):
        rounds.append(_round(bench, points))
        if any(trial.fault for trial in rounds[-1]):
            raise Failures(bench, rounds[-1], extreme, space.admits).mismatch()
    trials = [trial for trials in rounds for trial in trials]
    if not trials:
        raise ClaimError("The formula is undefined, or too large, at every input tried: add assumptions.")
    wrong_by = _WRONG_BY * bench.relative
    if not any(spoiled and spoiled.fault for spoiled in (bench.judge(_spoiled(trial, wrong_by)) for trial in trials)):
        raise ClaimError("The tolerance is so wide that a wrong function would pass: lower atol, or widen the inputs.")
    return Evidence(
        Verdict.SUPPORTED,
        f"{precision} code against certain values, seed {seed}",
        f"{subject.name} computes {to_text(derived.tree)}",
        f"it matches at all {len(trials)} inputs",
        ("inputs", "tried", "largest error, in tolerances"),
        tuple(map(_row, ("ordinary", "edge cases"), rounds)),
        sensitivity=f"a relative error of {wrong_by:.1g}",
        rejected=f"the same results, off by {wrong_by:.1g} of themselves",
    )


def _round(bench: Bench, points: Sequence[Inputs]) -> list[Trial]:
    """The trials, until enough have failed to show a pattern."""
    trials: list[Trial] = []
    for trial in filter(None, map(bench.attempt, points)):
        trials.append(trial)
        if trial.fault and sum(bool(each.fault) for each in trials) == _ENOUGH_FAILURES:
            break
    return trials


def _precision(subject: Subject, points: Sequence[Inputs], dtype: Any) -> Any:
    """The coarser of the inputs' type and the result's."""
    calls = [arguments for arguments in map(subject.arguments, points) if arguments is not None]
    results = [as_numbers(subject.run(arguments).result) for arguments in calls]
    return min([dtype, *(result.dtype for result in results if result is not None)], key=lambda each: each.itemsize)


def _check_tolerance(digits: int | None, atol: float, precision: Any) -> None:
    most = np.finfo(precision).precision
    if digits is not None and not (isinstance(digits, int) and 1 <= digits <= most):
        raise ClaimError(f"For {precision}, digits is from 1 to {most}, not {digits!r}. For more, use compare_values.")
    if not (isinstance(atol, Real) and 0 <= float(atol) < np.inf):
        raise ClaimError(f"atol must be finite and at least 0, not {atol!r}.")


def _spoiled(trial: Trial, error: float) -> Trial:
    return replace(trial, result=np.where(trial.result == 0, error, trial.result * (1 + error)))


def _row(label: str, trials: Sequence[Trial]) -> tuple[str, ...]:
    return label, str(len(trials)), f"{max((trial.severity for trial in trials), default=0):.2g}"
