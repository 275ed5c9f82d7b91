"""How many digits a function gets right, against the magnitude of each input.

The inputs lie on a grid that the formula, the assumptions and the seed fix, whatever the function is. So two versions
of a function can be compared cell by cell.
"""

from __future__ import annotations

import hashlib
import json
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.code_checks.function_under_test import FunctionUnderTest
from mfproofs.evidence.code_checks.input_space import InputSpace, Sample, check_sampling, float_type
from mfproofs.evidence.code_checks.matching import prepared
from mfproofs.evidence.code_checks.random_stream import StableGenerator
from mfproofs.evidence.code_checks.sweep_lines import SweepLine, extremes, lines_through
from mfproofs.evidence.code_checks.trials import CodeTrial, Comparator
from mfproofs.evidence.report import aligned
from mfproofs.evidence.specification import as_derived
from mfproofs.files import write_atomically
from mfproofs.language.text import to_text

_FORMAT = 1
_EXTREMES = 40
_TABLE_STEP = 2
"""Neighbouring cells share a row of the table while their digits differ by less than this."""


class LessAccurate(AssertionError):
    """A function has fewer digits than were recorded for it."""


@dataclass(frozen=True)
class Cell:
    """The worst of the inputs at which `input` has one sign and one power of ten.

    `digits` are right at `at`, where rounding the input once would leave `allowed`. A `nan` has none.
    """

    input: str
    low: float
    high: float
    at: float
    digits: float
    allowed: float


@dataclass(frozen=True)
class Accuracy:
    """Print it for a table. `fingerprint` stands for the formula and the inputs."""

    claim: str
    fingerprint: str
    cells: tuple[Cell, ...]

    def __str__(self) -> str:
        rows = [
            (
                cell.input,
                *(f"{t:.2g}" for t in (cell.low, cell.high)),
                f"{cell.digits:.1f}",
                f"{cell.at:.3g}",
                f"{cell.allowed:.1f}",
            )
            for cell in _merged(self.cells)
        ]
        return "\n".join((self.claim, *aligned([("input", "from", "to", "digits", "worst at", "allowed"), *rows])))

    def figure(self) -> Any:
        """A Plotly figure with a panel for each input: the digits that are right, and those that the input allows."""
        from mfproofs.evidence.code_checks.accuracy_plot import figure

        return figure(self.claim, [(cell.input, cell.at, cell.digits, cell.allowed) for cell in self.cells])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Record the cells as JSON, one a line."""
        cells = ",\n".join(json.dumps(asdict(cell)) for cell in self.cells)
        head = json.dumps({"format": _FORMAT, "claim": self.claim, "fingerprint": self.fingerprint})
        write_atomically(Path(path), f'{head[:-1]}, "cells": [\n{cells}\n]}}\n')

    def assert_no_worse(self, than: Accuracy | str | os.PathLike[str], *, slack: float = 1) -> None:
        """Raise `LessAccurate` if a cell has lost more than `slack` digits, against another measurement or a saved one.

        A missing file is written, and that run fails, so that a test cannot pass with nothing to compare.
        """
        __tracebackhide__ = True
        if not (isinstance(slack, (int, float)) and 0 <= slack < math.inf):
            raise ClaimError(f"slack is a number of digits, at least 0, not {slack!r}.")
        if not isinstance(than, Accuracy) and not Path(than).exists():
            self.save(than)
            raise LessAccurate(f"There was no record at {than}, so one was written. Keep it, and run the test again.")
        earlier = than if isinstance(than, Accuracy) else _load(Path(than))
        if earlier.fingerprint != self.fingerprint:
            raise ClaimError("The record is of another formula, type or inputs. Delete it to record these.")
        known = {(cell.input, cell.low, cell.high): cell.digits for cell in earlier.cells}
        pairs = ((known.get((cell.input, cell.low, cell.high), 0), cell) for cell in self.cells)
        if worse := [(before, cell) for before, cell in pairs if cell.digits < before - slack]:
            before, cell = max(worse, key=lambda pair: (pair[0] - pair[1].digits, -abs(math.log(abs(pair[1].at) or 1))))
            raise LessAccurate(
                f"{self.claim} less accurately than before, in {len(worse)} of {len(self.cells)} ranges. At worst, "
                f"{cell.input} = {cell.at!r} has {cell.digits:.1f} digits, and that range had {before:.1f}."
            )


def measure_accuracy(
    function: Callable[..., Any],
    formula: object,
    let: object = None,
    assume: object = (),
    *,
    random: object = None,
    dtype: Any = np.float64,
    examples: int = 400,
    seed: int = 0,
) -> Accuracy:
    """The digits of `formula` that `function` gets right, as each input in turn runs through all magnitudes.

    The arguments are those of `assert_matches`, and `examples` is the number of positions for each input.

    >>> naive = measure_accuracy(lambda x: np.log(1 + x), "log(1 + x)", assume="x > 0")
    >>> careful = measure_accuracy(lambda x: np.log1p(x), "log(1 + x)", assume="x > 0")
    >>> min(cell.digits for cell in naive.cells), min(cell.digits for cell in careful.cells) > 15
    (0.0, True)
    >>> careful.assert_no_worse(naive)
    """
    check_sampling(examples, seed)
    derived = as_derived(formula, assume, let, random)
    with np.errstate(all="ignore"):
        under_test = FunctionUnderTest(function, derived, float_type(dtype))
        space, precision = prepared(under_test, seed)
        comparator, generator = Comparator(under_test, precision, None, 0), StableGenerator(seed, 4)
        base = _base(comparator, space, seed)
        lines = [line for line in lines_through(base, under_test.names) if line.kind != "gap"] if base else []
        cells, fingerprint = list[Cell](), hashlib.sha256(f"{to_text(derived.tree)} {precision}".encode())
        for line in lines:
            beyond = (extremes(_EXTREMES, precision, large=large) for large in (False, True) if line.kind != "shift")
            samples = line.samples(line.grid(examples, precision, generator), precision, examples)
            samples |= line.samples(np.concatenate([[], *beyond]), precision)
            numbers = (f"{number:.6g}" for number in (*line.origin, *line.direction, *samples))
            fingerprint.update(" ".join((line.label, *numbers)).encode())
            trials = zip(samples, comparator.measure(list(samples.values())), strict=True)
            cells += _cells(comparator, line, {t: trial for t, trial in trials if trial})
    if not cells:
        raise ClaimError(
            "There is nothing to measure: the formula has no input that varies, or is undefined throughout."
        )
    return Accuracy(f"{under_test.name} computes {to_text(derived.tree)}", fingerprint.hexdigest()[:16], tuple(cells))


def _base(comparator: Comparator, space: InputSpace, seed: int) -> Sample | None:
    """An ordinary sample at which the formula has a value, of size 3 if there is one."""
    samples = space.ordinary(40, seed, comparator.dtype) or space.edge_cases(40, seed, comparator.dtype)
    samples.sort(key=lambda sample: (sample.region.layout.largest != 3, -min(len(sample.row), 20), len(sample.row)))
    return next((sample for sample in samples if comparator.reference.at(sample.inputs) is not None), None)


def _cells(comparator: Comparator, line: SweepLine, trials: dict[float, CodeTrial]) -> Iterator[Cell]:
    decades = defaultdict(list)
    for t, trial in sorted(trials.items()):
        decades[_decade(t)].append((_digits(comparator, trial.error, trial), t))
    worst = {decade: min(found) for decade, found in decades.items()}
    chosen = [trials[t] for _, t in worst.values()]
    points, centres = [trial.point for trial in chosen], [trial.reference for trial in chosen]
    movements = comparator.reference.movements(points, centres, comparator.epsilon / 2, 0) if chosen else []
    for ((low, high), (digits, t)), trial, movement in zip(worst.items(), chosen, movements, strict=True):
        yield Cell(line.label, low, high, t, digits, _digits(comparator, movement, trial))


def _decade(t: float) -> tuple[float, float]:
    """The powers of ten on either side of a number."""
    power = Decimal(repr(t)).adjusted()
    ends = (math.copysign(min(float(f"1e{each}"), 1e308), t) if t else 0.0 for each in (power, power + 1))
    low, high = sorted(ends)
    return low, high


def _digits(comparator: Comparator, error: Any, trial: CodeTrial) -> float:
    """Those of the worst entry, up to all that the type has. Subnormal values count as the least normal one."""
    relative = np.max(error / np.maximum(abs(trial.reference), float(comparator.floats.tiny)))
    return round(-math.log10(min(1, max(relative, comparator.epsilon / 2))), 1) + 0.0


def _merged(cells: Sequence[Cell]) -> Iterator[Cell]:
    for _, group in groupby(cells, lambda cell: cell.input):
        runs: list[list[Cell]] = []
        for cell in group:
            if runs and all(abs(cell.digits - other.digits) < _TABLE_STEP for other in runs[-1]):
                runs[-1].append(cell)
            else:
                runs.append([cell])
        for run in runs:
            worst = min(run, key=lambda cell: (cell.digits, abs(math.log(abs(cell.at) or 1))))
            yield replace(worst, low=run[0].low, high=run[-1].high)


def _load(path: Path) -> Accuracy:
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        cells = tuple(replace(cell := Cell(**each), digits=float(cell.digits)) for each in record["cells"])
        return Accuracy(record["claim"], record["fingerprint"], cells)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ClaimError(f"{path} is no record of accuracy ({error}). Delete it to write one.") from None
