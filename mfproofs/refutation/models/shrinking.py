"""The plainest model near one that seems to refute a claim: most of its parameters 0, and the rest round."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mfproofs.heuristics.rounding import heights
from mfproofs.refutation.models.adjustments import Batch
from mfproofs.refutation.models.candidates import Candidates, count_of, rows_of
from mfproofs.refutation.models.draws import Floats
from mfproofs.refutation.models.structures import Parameter

_ROUNDS = 5
_MOST_CHANGES = 200
_TOGETHER = 24
_WEIGHT_OF_AN_INTEGER = 4


class _Change(NamedTuple):
    name: str
    place: tuple[int | slice, ...]
    value: Floats | float


def complexity(batch: Batch, candidates: Candidates) -> Floats:
    """For each candidate, roughly how much there is to read. A member that is like the last is not shown."""
    total = np.zeros(count_of(batch))
    for name, values in batch.items():
        members = np.prod(values.shape[1 : 1 + candidates.parameters[name].members], dtype=int)
        table = values.reshape(len(values), members, -1)
        lengths, differs = heights(table), (table != table[:, -1:]).any(-1)
        weight = _WEIGHT_OF_AN_INTEGER if name in candidates.choices.columns else 1
        total += weight * lengths[:, -1] + np.where(differs, lengths + 1, 0).sum(1)
    return total


def shrunk(one: Batch, candidates: Candidates, rng: np.random.Generator) -> Batch:
    """Each round tries single changes, and then as many of the good ones together as still refute the claim."""

    def tried(trials: list[list[_Change]]) -> tuple[Batch, Floats]:
        batch = rows_of(one, np.zeros(len(trials), int))
        for row, changes in enumerate(trials):
            for name, place, value in reversed(changes):
                batch[name][(row, *place)] = value
        batch = candidates.adjusted(batch, rng, candidates.adjustments)
        return batch, np.where(candidates.marks(batch).refute, complexity(batch, candidates), np.inf)

    for _ in range(_ROUNDS):
        changes, now = list(islice(_changes(one, candidates), _MOST_CHANGES)), complexity(one, candidates)[0]
        costs = tried([[change] for change in changes])[1] if changes else np.zeros(0)
        good = [changes[row] for row in np.argsort(costs, kind="stable") if costs[row] < now]
        if not good:
            break
        best = list({(each.name, repr(each.place)): each for each in reversed(good)}.values())[::-1]
        ends = np.unique(np.linspace(1, len(best), _TOGETHER).astype(int))
        subsets = [[each for each in best if rng.random() < 0.6] for _ in range(_TOGETHER)]
        batch, costs = tried([good[:1], *(best[:end] for end in ends), *subsets])
        if costs.min() < now:
            one = rows_of(batch, [costs.argmin()])
    return one


def _changes(one: Batch, candidates: Candidates) -> Iterator[_Change]:
    """Whole parameters first, then members, and then entries."""
    for changes_of in (_wholes, _members, _entries):
        for name, (array,) in one.items():
            changes = changes_of(candidates.parameters[name], array)
            yield from (change for change in changes if np.any(array[change.place] != change.value))


def _wholes(parameter: Parameter, array: Floats) -> Iterator[_Change]:
    values: list[Floats | float] = [0, 1, np.abs(array), np.rint(array), np.sign(array), np.rint(array / 2)]
    if parameter.kind in ("law", "simplex"):
        values = [1 / array.shape[-1]]
    elif parameter.kind in ("symmetric", "positive_definite", "positive_semidefinite"):
        values += [np.eye(len(array)), np.diag(np.diag(array))]
    elif parameter.kind == "random":
        least = array.min(parameter.members, keepdims=True)
        values += [least, array - least, np.sign(array - least)]
    return (_Change(parameter.name, (), value) for value in values)


def _members(parameter: Parameter, array: Floats) -> Iterator[_Change]:
    """All members like one, or some like the last."""
    lengths = array.shape[: parameter.members]
    last = array[(-1,) * len(lengths)]
    for axis, length in enumerate(lengths):
        for member in range(length):
            before = (slice(None),) * axis
            yield _Change(parameter.name, (), array.take([member], axis))
            yield _Change(parameter.name, (*before, slice(member + 1, None)), array.take([member], axis))
            yield from (_Change(parameter.name, (*before, slice(member, None)), value) for value in (0, last))
            yield _Change(parameter.name, (*before, member), last)
    if len(lengths) > 1:
        yield from (_Change(parameter.name, member, last) for member in np.ndindex(lengths))


def _entries(parameter: Parameter, array: Floats) -> Iterator[_Change]:
    if array.size > 1 and parameter.kind != "law":
        for entry in np.argwhere(array).tolist():
            yield from (_Change(parameter.name, tuple(entry), value) for value in (0, 1))
