"""Random walks downhill: to where a claim is tightest, and into a region too small to be hit by chance."""

from collections.abc import Callable

import numpy as np

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.refutation.sampling import draws
from mfproofs.refutation.sampling.draws import Rows
from mfproofs.refutation.sampling.float_error import NOISE
from mfproofs.refutation.sampling.regions import Region
from mfproofs.terms.tree import And, Expr, Rel, conjuncts
from mfproofs.terms.work import spend

_WALKERS, _PROPOSALS = 12, 20
_STARTS_TO_ENTER, _STEPS_TO_ENTER = 256, 80


def descend(region: Region, link: Expr, rows: Rows, steps: int, rng: np.random.Generator) -> Rows:
    """Where independent walkers that lower the link's slack end up. They stop once one finds it clearly negative."""

    def measure(points: Rows) -> Rows:
        # Walkers are kept out of ties, where rounding would hold them for ever.
        slacks = region.floats(points).slack(link)
        return np.where((np.abs(slacks) > NOISE) & region.admits(points), slacks, np.inf)

    return _walk(region, measure, rows, steps, rng)


def enter(region: Region, rng: np.random.Generator) -> Rows:
    """Rows that meet the hypotheses, found by lessening their violation of the inequalities among them."""
    stated = conjuncts(And(region.problem.hypotheses))
    facts = [fact for fact in stated if isinstance(fact, Rel) and fact.op not in ("==", "!=")]

    def measure(points: Rows) -> Rows:
        floats = region.floats(points)
        shortfall = sum((np.maximum(-floats.slack(fact), 0) for fact in facts), np.zeros(len(points)))
        return np.where(region.admits(points), -1, np.nan_to_num(shortfall, nan=np.inf))

    if not (facts and region.variables):
        return np.zeros((0, len(region.variables)))
    starts = region.candidates(rng, _STARTS_TO_ENTER, draws.VARIED)
    return region.admitted(_walk(region, measure, starts, _STEPS_TO_ENTER, rng))


def _walk(region: Region, measure: Callable[[Rows], Rows], rows: Rows, steps: int, rng: np.random.Generator) -> Rows:
    """Walkers start from a spread of the rows that favours the lowest, and each takes its best proposal if it helps."""
    slacks = measure(rows)
    ranked = np.argsort(slacks)[: max(1, int(np.isfinite(slacks).sum()))]
    starts = ranked[(len(ranked) * np.linspace(0, 0.8, _WALKERS) ** 2).astype(int)]
    walkers: Rows = rows[starts]
    slacks, strides = slacks[starts], np.zeros_like(walkers)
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
    """Jumps of many sizes in some of the coordinates, and now and then a longer step the way a walker has come."""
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
