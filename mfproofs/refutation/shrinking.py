"""Makes a failing point as small and as round as it can be: a counterexample, or an input on which some code fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from mfproofs.budgets import attempt, unmetered
from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.heuristics.rounding import ROUND_NUMBERS, heights, to_digits
from mfproofs.refutation.probes import Failure, fails_at_ties, probe
from mfproofs.refutation.sampling import draws
from mfproofs.refutation.sampling.draws import Rows
from mfproofs.refutation.sampling.float_error import NOISE
from mfproofs.refutation.sampling.regions import Region
from mfproofs.refutation.sampling.sizes_and_indices import Layout, Layouts
from mfproofs.terms.work import OutOfTime, spend

_WORK = 250_000
_MOST_SINGLE_CHANGES = 400
_MOST_PROBES = 40
_MIXTURES = 96
_FEW_ROUND_NUMBERS = ROUND_NUMBERS[:5]
_TRIED_IN_TURN = 3
"""Sizes below this are tried from the smallest up, and larger ones by bisection."""

Explorer = Callable[[Layout, bool], Failure | None]
"""Looks for a failure at a layout, or if told so only for a defined one."""


def shrink(failure: Failure, layouts: Layouts, explore: Explorer, bits: int, rng: np.random.Generator) -> Failure:
    """It has a budget of its own, so that a point found late in a search is shrunk as well as any."""
    with suppress(OutOfTime), unmetered():
        with attempt(_WORK):
            for smaller in _smaller(failure, layouts, explore, rng):
                failure = smaller
        with attempt(_WORK), suppress(Unsupported):
            for simpler in _simpler(failure, bits, rng):
                failure = simpler
    return failure


def rounder(region: Region, row: Rows, fails: Callable[[Rows], bool], most: int = 200) -> Rows:
    """A row of the region that still fails, for a test that is expensive and may be called `most` times.

    All of the row, then each array and then each number is made as round as the test allows.

    >>> rounder(Region.of_numbers("xy", ()), np.array([731.618, -0.2183]), lambda row: row[0] > 710)
    array([1000.,    0.])
    """
    calls = iter(range(most))
    for mask in reversed(_parts(region, row, most)) if len(row) else ():
        with FLOATS.active():
            candidates = np.where(mask, _roundings(row, _FEW_ROUND_NUMBERS), row)
        tried = zip(_rounder_among(region, row, candidates), calls, strict=False)
        row = next((candidate for candidate, _ in tried if fails(candidate)), row)
    return row


def _smaller(failure: Failure, layouts: Layouts, explore: Explorer, rng: np.random.Generator) -> Iterator[Failure]:
    for name in layouts.sizes + layouts.indices:
        low = int(name in layouts.sizes)
        while low < (old := failure.region.layout).values[name]:
            wanted = low if low < _TRIED_IN_TURN else (low + old.values[name]) // 2
            values = {**old.values, name: wanted}
            new = layouts.near([values[size] for size in layouts.sizes], [values[i] for i in layouts.indices], rng)
            is_better = new and new.values[name] < old.values[name] and new.is_regular >= old.is_regular
            if new and is_better and (smaller := explore(new, failure.is_defined)):
                yield (failure := smaller)
            else:
                low = wanted + 1


def _simpler(failure: Failure, bits: int, rng: np.random.Generator) -> Iterator[Failure]:
    """By floats alone for as long as they can see the failure, and otherwise by probing at every step."""
    region, claim, only_defined = failure.region, failure.region.problem.claim, failure.is_defined

    def failing(rows: Rows) -> Rows:
        slacks = region.floats(rows).slack(claim) if len(rows) else np.zeros(0)
        return rows[slacks < -NOISE if only_defined else np.isnan(slacks)]

    if len(rows := failing(failure.row[None])):
        while len(rows):
            row, rows = rows[0], failing(_rounder_rows(region, rows[0], rng))
        if simpler := probe(region, [row], None, only_defined=only_defined):
            yield simpler
            return
    while len(rows := _rounder_rows(region, failure.row, rng)):
        rows = rows[~(region.floats(rows).slack(claim, is_cautious=True) > NOISE)][:_MOST_PROBES]
        if not (simpler := probe(region, rows, None if fails_at_ties(claim) else bits, only_defined=only_defined)):
            return
        yield (failure := simpler)


def _rounder_rows(region: Region, row: Rows, rng: np.random.Generator) -> Rows:
    """Admissible rows that are rounder than `row` and mostly like it, for a test that takes many at once."""
    if not len(row):
        return np.zeros((0, 0))
    with FLOATS.active():
        models = _roundings(row, ROUND_NUMBERS)
        masks = _parts(region, row, _MOST_SINGLE_CHANGES // len(models))
        with_round_parts = np.where(masks[:, None], models, row).reshape(-1, len(row))
        candidates = np.vstack([with_round_parts, _mixed_with_round_rows(region, row, rng)])
    return _rounder_among(region, row, candidates)


def _rounder_among(region: Region, row: Rows, rows: Rows) -> Rows:
    """Those of the rows that are admissible and rounder than `row`, the roundest first."""
    rows = region.complete(np.vstack([rows, region.normalised(rows)]) if region.solved else rows)
    spend(500 + rows.size / 2)
    scores = heights(rows)
    is_rounder = scores < heights(row) - 1e-9
    rows = rows[is_rounder][np.argsort(scores[is_rounder], kind="stable")]
    _, firsts = np.unique(rows, axis=0, return_index=True)
    return region.admitted(rows[np.sort(firsts)])


def _roundings(row: Rows, constants: Rows) -> Rows:
    """The row rounded in several ways, and with each of the constants throughout."""
    powers = np.floor(np.log10(np.abs(row) + (row == 0)))
    exponents = (*(np.round(powers * share) for share in (0.25, 0.5, 0.7, 0.85)), powers - 1, powers, powers + 1)
    return np.vstack(
        [
            np.outer(constants, np.ones(len(row))),
            [to_digits(row, digits) for digits in (1, 2, 3, 4, 6, 9, 13)],
            [to_digits(np.sign(row) * 10**exponent, 1) for exponent in exponents],
            [np.ceil(row), np.floor(row)],
        ]
    )


def _parts(region: Region, row: Rows, most_singles: int) -> NDArray[np.bool_]:
    """Masks for the least round of the single numbers, for each array, and for the whole row."""
    roughest = region.free[np.argsort(-heights(row[region.free, None]), kind="stable")]
    columns = np.arange(len(row))
    singles = roughest[:most_singles, None] == columns
    return np.vstack([singles, np.unique(region.groups)[:, None] == region.groups, columns >= 0])


def _mixed_with_round_rows(region: Region, row: Rows, rng: np.random.Generator) -> Rows:
    fresh = draws.draw(rng, _MIXTURES, region.box, region.groups, draws.ROUND)
    return np.where(rng.random(fresh.shape) < rng.uniform(0.1, 1.3, (_MIXTURES, 1)), fresh, row)
