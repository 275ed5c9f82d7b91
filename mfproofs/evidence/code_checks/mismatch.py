"""The account of a mismatch: its worst error first, at an input that is small and round, and then its extent."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mfproofs.evidence.code_checks.diagnosis import Cause
from mfproofs.evidence.code_checks.error_search import ErrorSearch, Sweep
from mfproofs.evidence.code_checks.function_under_test import as_numbers
from mfproofs.evidence.code_checks.input_space import Inputs, Sample, shrunk
from mfproofs.evidence.code_checks.sweep_lines import lines_through
from mfproofs.evidence.code_checks.trials import CodeTrial, Comparator, Diagnosis
from mfproofs.heuristics.rounding import heights

_NEARLY = 0.25
"""The input shown does at least this share of the worst harm."""

_MOST_ENTRIES_FOR_AN_ONSET = 12
_EXPLANATIONS = {
    Diagnosis.CLIPPING: "A floor, a ceiling or an added epsilon holds the result still while the formula moves on.",
    Diagnosis.CANCELLATION: "A small number is lost in a sum before its logarithm is taken: try log1p or expm1.",
    Diagnosis.UNDERFLOW: "A number on the way is too small for the floats: work with its logarithm throughout.",
}


class Mismatch(AssertionError):
    """A function is not its formula. `inputs` has the arguments that show it, and `pattern` may be empty."""

    diagnosis: Diagnosis
    pattern: str
    inputs: Inputs


def mismatch(search: ErrorSearch, causes: Sequence[Cause]) -> Mismatch:
    cause, comparator = causes[0], search.comparator
    extent, shown = _extent(search, cause), _simplest(search, cause)
    function = comparator.function
    lines = [
        f"{function.name} does not match its formula ({cause}).",
        f"    {function.call_text(shown.arguments)}",
        _outcome(comparator, shown) + ".",
        *_details(comparator, cause, shown),
        " ".join(filter(None, (_onset(search, cause, shown), extent))),
    ]
    for other in causes[1:]:
        also = _simplest(search, other)
        lines.append(f"Also ({other}): {function.call_text(also.arguments)} {_outcome(comparator, also)}.")
    error = Mismatch("\n".join(lines))
    error.diagnosis, error.pattern, error.inputs = cause.diagnosis, cause.pattern, shown.arguments
    error.__cause__ = shown.execution.error
    return error


def _simplest(search: ErrorSearch, cause: Cause) -> CodeTrial:
    """A trial with few entries and round ones, whose error is of the same kind as the worst and nearly as bad."""
    worst, comparator = cause.worst, search.comparator
    # Any plain instance will do of an error that has a pattern, or that is everywhere.
    is_pattern = cause.diagnosis is Diagnosis.WRONG_FORMULA and (cause.pattern or _is_widespread(search))
    least = worst.harm * (1e-4 if is_pattern else _NEARLY)

    def is_alike(trial: CodeTrial | None) -> bool:
        if not (trial and trial.fault is worst.fault and trial.harm >= least):
            return False
        if cause.diagnosis is Diagnosis.CANCELLATION:  # Much farther out, the same call underflows too.
            return bool(abs(trial.reference[trial.worst]) < 2 * abs(worst.reference[worst.worst]))
        return cause.diagnosis is not Diagnosis.CLIPPING or trial.result[trial.worst] == worst.result[worst.worst]

    def fails(sample: Sample) -> bool:
        trial = comparator.compare([sample])[0]
        return bool(trial and is_alike(trial) and search.counts(trial))

    alike = [trial for trial in cause.trials if is_alike(trial)]
    fewest = min(len(trial.sample.row) for trial in alike)
    first = min((t for t in alike if len(t.sample.row) == fewest), key=lambda t: float(heights(t.sample.row)))
    again = comparator.compare([shrunk(first.sample, fails, comparator.dtype)])[0]
    return again if again and again.fault else first


def _is_widespread(search: ErrorSearch) -> bool:
    return 3 * sum(bool(trial.fault) for trial in search.ordinary) > len(search.ordinary)


def _outcome(comparator: Comparator, trial: CodeTrial) -> str:
    execution = trial.execution
    if execution.changed:
        return f"changes its argument {' and '.join(execution.changed)}"
    if execution.error is not None:
        return f"raises {type(execution.error).__name__}: {str(execution.error).rstrip('.')}"
    if trial.fault is Diagnosis.WRONG_SHAPE:
        return _shapes(trial)
    at, number = trial.worst, comparator.dtype.type
    entry = f" at {list(at)}" if at else ""
    return f"returns {number(trial.result[at])!s}{entry}, but the formula gives {number(trial.reference[at])!s}"


def _shapes(trial: CodeTrial) -> str:
    returned, expected = trial.execution.result, trial.reference
    if (result := as_numbers(returned)) is None:
        return f"returns {returned!r:.100}, but the formula is a real array of shape {expected.shape}"
    transposed = result.T.shape == expected.shape and np.allclose(result.T, expected, rtol=1e-3)
    remark = ". It is transposed" if transposed else ""
    return f"returns the shape {result.shape}, but the formula has {expected.shape}{remark}"


def _details(comparator: Comparator, cause: Cause, trial: CodeTrial) -> Iterator[str]:
    if cause.diagnosis in _EXPLANATIONS:
        yield _EXPLANATIONS[cause.diagnosis]
    if cause.diagnosis is Diagnosis.LOST_DIGITS:
        at, full = trial.worst, round(-math.log10(comparator.epsilon))
        error, size = trial.error[at], abs(trial.reference[at])
        kept = min(full, max(0, math.floor(math.log10(size) - math.log10(error)))) if size else 0
        lost = f"{full - kept} of {full} digits"
        yield f"It loses {lost} there, an error of {error:.2g}, which the input does not excuse."
    for name, value in comparator.function.unseen(trial.point).items():
        yield f"It has no parameter for {name} = {np.asarray(value).tolist()}."


def _onset(search: ErrorSearch, cause: Cause, shown: CodeTrial) -> str:
    """Where the failures begin and end, as one number of the input shown moves."""
    if len(shown.sample.row) > _MOST_ENTRIES_FOR_AN_ONSET or _is_widespread(search):
        return ""

    def fails(trial: CodeTrial) -> bool:
        return trial.fault is shown.fault

    for line in (line for line in lines_through(shown.sample, search.names) if line.kind == "value"):
        sweep = search.survey(line, 40)
        if line.start not in sweep.trials or not fails(sweep.trials[line.start]):
            continue
        stuck = sum(np.array_equal(trial.result, shown.result) for trial in sweep.trials.values())
        if cause.diagnosis is Diagnosis.CLIPPING and stuck < 3:
            continue
        edges = partial(_edges, sweep, fails, outermost=cause.diagnosis is Diagnosis.LOST_DIGITS)
        for low, high in filter(None, edges()):
            search.narrow(sweep, low, high, 5, lambda left, right: fails(left) != fails(right))
        below, above = edges()
        if sum(map(fails, sweep.trials.values())) == 1 and (below or above):
            return f"This happens only at {line.label} = {line.start:g}."
        if below and above:
            first, last = _position(below[1]), _position(above[0])
            return f"This happens for {line.label} {f'near {first}' if first == last else f'from {first} to {last}'}."
        if edge := below or above:
            return f"This happens for {line.label} {'above' if below else 'below'} {_position(edge[bool(below)])}."
    return ""


def _position(t: float) -> str:
    return f"{t:.3g}" if abs(t) > 1e-299 else "0"


def _edges(sweep: Sweep, fails: Callable[[CodeTrial], bool], *, outermost: bool) -> list[tuple[float, float] | None]:
    """The steps at which the run of failures through the start begins and ends, or the outermost of scattered ones."""
    trials, start = sweep.in_order(), sweep.line.start
    steps = [(a, b) for (a, left), (b, right) in pairwise(trials) if fails(left) != fails(right)]
    below, above = [step for step in steps if step[1] <= start], [step for step in steps if step[0] >= start]
    if outermost:
        return [None if fails(trials[0][1]) else below[0], None if fails(trials[-1][1]) else above[-1]]
    return [below[-1] if below else None, above[0] if above else None]


def _extent(search: ErrorSearch, cause: Cause) -> str:
    """How common the failure is, and what would make the check pass if it does not matter."""
    if count := sum(bool(trial.fault) for trial in search.ordinary):
        text = f"{count} of {len(search.ordinary)} ordinary inputs fail."
        if cause.diagnosis is not Diagnosis.LOST_DIGITS:
            return text
    else:
        text = "Ordinary inputs pass. If such inputs cannot occur, narrow the assumptions."
        for size in search.space.sizes:
            small = max(region.layout.values[size] for region in search.space.regions)
            if (least := min(trial.point[size] for trial in search.failed)) > small:
                return f"It passes at small sizes, and fails at {size} = {least}. The arguments are in `inputs`."
    error = max(float(trial.error[trial.excess > 1].max()) for trial in search.failed if trial.severity > 1)
    if cause.diagnosis is Diagnosis.LOST_DIGITS and error < search.comparator.epsilon**0.5:
        text += f" If an error of {error:.0e} does not matter, pass atol={10.0 ** math.ceil(math.log10(2 * error)):g}."
    return text
