"""Moving a point within its region: downhill to where a claim is tightest, and towards rounder numbers."""

from collections.abc import Callable

import numpy as np

from mfproofs.language.numbers.floats import FLOATS
from mfproofs.language.tree import Expr
from mfproofs.provers.sampling import draws
from mfproofs.provers.sampling.draws import ROUND_NUMBERS, Rows, heights
from mfproofs.provers.sampling.regions import Region
from mfproofs.provers.sampling.slack import NOISE
from mfproofs.work import spend

_WALKERS, _PROPOSALS = 12, 20
_MOST_SINGLE_CHANGES = 400
_MOST_SIMPLIFICATIONS = 24


def descend(region: Region, link: Expr, rows: Rows, steps: int, rng: np.random.Generator) -> Rows:
    """Where independent walkers that lower the link's slack end up. They stop once one finds it clearly negative."""

    def measure(points: Rows) -> Rows:
        # Walkers are kept out of ties, where rounding would hold them for ever.
        slacks = region.slack(link, points)
        return np.where((np.abs(slacks) > NOISE) & region.admits(points), slacks, np.inf)

    slacks = measure(rows)
    ranked = np.argsort(slacks)[: max(1, int(np.isfinite(slacks).sum()))]
    starts = ranked[(len(ranked) * np.linspace(0, 0.8, _WALKERS) ** 2).astype(int)]
    walkers, slacks, strides = rows[starts], slacks[starts], np.zeros_like(rows[starts])
    for _ in range(steps):
        if slacks.min() < 0:
            break
        proposals = _proposals(region, walkers, strides, rng)
        tried = measure(proposals).reshape(_WALKERS, _PROPOSALS)
        best = proposals[np.arange(_WALKERS) * _PROPOSALS + tried.argmin(1)]
        moves = (tried.min(1) < slacks)[:, None]
        strides, walkers = np.where(moves, best - walkers + strides / 2, strides), np.where(moves, best, walkers)
        slacks = np.minimum(slacks, tried.min(1))
    return walkers


def _proposals(region: Region, walkers: Rows, strides: Rows, rng: np.random.Generator) -> Rows:
    rows, box = np.repeat(walkers, _PROPOSALS, 0), region.box
    spend(200 + rows.size / 8)
    each = (len(rows), 1)
    with FLOATS.active():
        to_bound = np.fmin(np.fmin(rows - box.low, box.high - rows), np.abs(rows))
        scales = np.choose(rng.integers(0, 3, each), [np.abs(rows), to_bound, np.ones_like(rows)])
        noise = rng.normal(size=rows.shape) * (rng.random(rows.shape) < rng.uniform(0.2, 1.5, each))
        jumps = scales * noise * 10 ** (0.3 - 5 * rng.random(each) ** 2)
        onward = np.repeat(strides, _PROPOSALS, 0) * rng.exponential(1.5, each)
        moved = np.clip(rows + np.where(rng.random(each) < 0.25, onward + jumps / 100, jumps), box.low, box.high)
    return region.complete(region.normalised(np.where(box.holds(moved), moved, rows)))


def simplify(region: Region, row: Rows, pick: Callable[[Rows], Rows | None], rng: np.random.Generator) -> Rows:
    """The row, made rounder for as long as `pick` accepts one of the rounder rows, which come roundest first."""
    for _ in range(_MOST_SIMPLIFICATIONS if len(row) else 0):
        rows = region.complete(_rounder(region, row, rng))
        spend(500 + rows.size / 2)
        scores = heights(rows)
        order = np.argsort(scores, kind="stable")
        rows = rows[order[scores[order] < heights(row) - 1e-9]]
        _, firsts = np.unique(rows, axis=0, return_index=True)
        rows = rows[np.sort(firsts)]
        rows = rows[region.admits(rows)]
        picked = pick(rows) if len(rows) else None
        if picked is None:
            break
        row = picked
    return row


def _rounder(region: Region, row: Rows, rng: np.random.Generator) -> Rows:
    """Rows with one number, one array, a random part or the whole of `row` made round."""
    with FLOATS.active():
        powers = np.floor(np.log10(np.abs(row) + (row == 0)))
        near = [[float(f"{value:.{digits}g}") for value in row] for digits in (1, 2, 3, 4, 6, 9, 13)]
        tens = [
            [float(f"1e{power:.0f}") for power in exponents]
            for exponents in (powers // 2, powers - 1, powers, powers + 1)
        ]
    models = np.vstack(
        [np.outer(ROUND_NUMBERS, np.ones(len(row))), near, np.sign(row) * tens, np.ceil(row), np.floor(row)]
    )
    columns = np.arange(len(row))
    singles = region.free[:, None] == columns
    arrays = np.unique(region.groups)[:, None] == region.groups
    if len(singles) * len(models) > _MOST_SINGLE_CHANGES:
        singles = singles[
            np.argsort(-heights(row[region.free, None]), kind="stable")[: _MOST_SINGLE_CHANGES // len(models)]
        ]
    masks = np.vstack([singles, arrays, columns >= 0])
    changed = np.where(masks[:, None], models, row).reshape(-1, len(row))
    with FLOATS.active():
        fresh = draws.draw(rng, 96, region.box, region.groups, draws.ROUND)
    mixed = np.where(rng.random(fresh.shape) < rng.uniform(0.1, 1.3, (len(fresh), 1)), fresh, row)
    rows = np.vstack([changed, mixed])
    return np.vstack([rows, region.normalised(rows)]) if region.solved else rows
