"""The search for a counterexample.

Floats rank many points, balls probe the few that look wrong or too close to call, and the point that is found is
shrunk to the smallest and roundest that still fails. Only the kernel's confirmation counts. The search is seeded.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.kernel.counterexample import refute
from mfproofs.kernel.proof import Refutation
from mfproofs.language.evaluation import certain_truth
from mfproofs.language.problem import Problem
from mfproofs.language.tree import Limit, Moment, Not, Order, Rel, conjuncts
from mfproofs.provers.sampling.aims import aims
from mfproofs.provers.sampling.draws import EXTREME, GENERIC, ROUND, VARIED, WILD, Mix, Rows, heights
from mfproofs.provers.sampling.layouts import Layout, Layouts
from mfproofs.provers.sampling.moves import descend, simplify
from mfproofs.provers.sampling.regions import Region
from mfproofs.provers.sampling.slack import NOISE
from mfproofs.work import OutOfTime, attempt, metered


@dataclass(frozen=True)
class _Effort:
    """`rows` points of each mix are drawn at each size, and `probes` of each doubtful kind go to balls of `bits`."""

    sizes: tuple[int, ...]
    unequal: int
    mixes: tuple[Mix, ...]
    rows: int
    probes: int
    bits: int = 256
    steps: int = 0
    aims: int = 0
    passes: int = 1


_EFFORTS = (
    _Effort((2, 1, 3), 1, (ROUND, VARIED), 96, 1),
    _Effort((1, 2, 3, 4, 0, 5, 6, 8, 12, 32, -1), 6, (ROUND, VARIED, WILD, EXTREME), 384, 8, 512, 25, 16),
    _Effort(
        (1, 2, 3, 4, 7, 9, 10, 16, 24, 64, 200, 1000), 12, (ROUND, VARIED, WILD, EXTREME), 2048, 32, 2048, 80, 64, 4
    ),
)
_CELLS = 30_000
"""Points times terms in one batch."""
_SMALL = 4
"""Up to this size the search goes deep, and beyond it only wide."""
_SHRINKING, _SHRINKING_SECONDS = 300_000, 1
"""Shrinking has a budget of its own, so that a point found late in a search is shrunk as well as any."""
_RANKED = 64


def find(problem: Problem, effort: int) -> Refutation | None:
    """A refutation at a point, if one is found. Effort 0 is a glance, 1 is thorough and 2 is stubborn."""
    if not problem.claim.kinds.isdisjoint((Limit, Order, Moment)):
        return None
    hunt = _Hunt(problem, _EFFORTS[effort], effort)
    if not Layouts(problem).names:
        return refute(problem, {})
    found = hunt.run()
    return found and hunt.shrunk(found).refutation


def describe(problem: Problem, effort: int) -> str:
    """What `find` tries, for a reader."""
    plan, layouts = _EFFORTS[effort], Layouts(problem)
    if not layouts.names:
        return "evaluation of the constants, to over a thousand digits"
    reach = max(mix.reach for mix in plan.mixes)
    kinds = [f"round numbers, bounds and random points at scales from 1e-{reach:g} to 1e{reach:g}"]
    kinds += ["poles, kinks and ties", "local minima of the margin"] if plan.steps else []
    sizes = [size for size in sorted(plan.sizes) if size > 0 and _is_affordable(size, layouts.depth)]
    where = f", with {', '.join(layouts.sizes)} near {', '.join(map(str, sizes))}" if layouts.sizes else ""
    return f"a search for a counterexample among {'; '.join(kinds)}{where}"


def _is_affordable(size: int, depth: int) -> bool:
    return bool(size <= _SMALL or size**depth <= _CELLS / 4)


@dataclass(frozen=True)
class _Found:
    region: Region
    row: Rows
    refutation: Refutation
    is_defined: bool


class _Hunt:
    def __init__(self, problem: Problem, effort: _Effort, seed: int) -> None:
        self.problem, self.effort, self.rng = problem, effort, np.random.default_rng(seed)
        self.depth = Layouts(problem).depth
        relations = [node.op for node in problem.claim.walk() if isinstance(node, Rel)]
        self.fails_at_ties = Not in problem.claim.kinds or not {"<", ">", "!="}.isdisjoint(relations)

    def run(self) -> _Found | None:
        """Points where the sides are defined and differ are preferred, and irregular layouts are a last resort."""
        undefined, irregular = None, []
        for layout in self._layouts():
            if not layout.is_regular:
                irregular.append(layout)
            elif (found := self._explore(layout, only_defined=bool(undefined))) and found.is_defined:
                return found
            elif (undefined := undefined or found) and self.effort.steps:
                break
        last_resorts = (self._explore(layout) for layout in irregular if self.effort.steps)
        return undefined or next(filter(None, last_resorts), None)

    def _layouts(self) -> Iterator[Layout]:
        effort, rng = self.effort, self.rng
        for _ in range(effort.passes):
            layouts = Layouts(self.problem)
            for size in (size for size in effort.sizes if size in range(_SMALL + 1)):
                alike = (False, True) if effort.steps else (size == 3,)
                yield from filter(None, (layouts.of_size(size, rng, same_indices=same) for same in alike))
            yield from filter(None, (layouts.at_random(_SMALL, rng) for _ in range(effort.unequal)))
            larger = (size for size in effort.sizes if _is_affordable(size, layouts.depth))
            yield from filter(None, (layouts.of_size(size, rng) for size in larger))

    def _explore(self, layout: Layout, *, only_defined: bool = False) -> _Found | None:
        is_small = layout.largest <= _SMALL
        with suppress(Unsupported):
            region = Region(self.problem, layout)
            rows = self._draw(region, self.effort.mixes, self.effort.rows)
            probes = self.effort.probes if not layout.values else min(self.effort.probes, 2) * is_small
            found = self._examine(region, rows, probes, only_defined=only_defined)
            if found or not self.effort.steps or not region.variables:
                return found
            return (self._aim(layout) if layout.largest <= 2 else None) or self._descend(region, rows)
        return None

    def _draw(self, region: Region, mixes: tuple[Mix, ...], count: int) -> Rows:
        terms = region.layout.largest**self.depth if region.layout.values else 1
        count = min(count, max(_CELLS // max(terms, 1) // len(mixes), 12))
        rows = np.vstack([region.draw(self.rng, count, mix) for mix in mixes])
        return (
            rows
            if len(rows) > 3 or not region.variables
            else np.vstack([rows, region.draw(self.rng, 4 * count, VARIED)])
        )

    def _aim(self, layout: Layout) -> _Found | None:
        for aim in aims(self.problem)[: self.effort.aims]:
            with suppress(Unsupported):
                region = Region(self.problem, layout, [aim])
                rows = np.vstack([region.draw(self.rng, 32, mix) for mix in (ROUND, GENERIC)]) if region.solved else []
                if len(rows) and (found := self._examine(region, np.asarray(rows), 2, is_aimed=True)):
                    return found
        return None

    def _descend(self, region: Region, rows: Rows) -> _Found | None:
        if not len(rows) or region.layout.largest > 2 * _SMALL:
            return None
        steps = self.effort.steps // (3 if region.layout.values else 1)
        for link in conjuncts(self.problem.claim):
            if not (isinstance(link, Rel) and link.op == "=="):
                walkers = descend(region, link, rows, steps, self.rng)
                if found := self._examine(region, walkers, 0):
                    return found
        return None

    def _examine(
        self, region: Region, rows: Rows, probes: int, *, only_defined: bool = False, is_aimed: bool = False
    ) -> _Found | None:
        """Probe the rows that floats show to fail, then those too close to call, then those that seem undefined."""
        if not len(rows):
            return None
        slacks = region.slack(self.problem.claim, rows)
        close, gaps = _roundest(rows[np.abs(slacks) <= NOISE]), _roundest(rows[np.isnan(slacks)])
        suspects = [
            *((row, False) for row in _roundest(rows[slacks < -NOISE])[: 2 + probes]),
            *(
                (row, is_aimed or self.fails_at_ties)
                for row in close[: probes * (self.fails_at_ties or probes > 1)][:4]
            ),
            *((row, False) for row in close[::-1][:: max(1, len(close) // max(probes, 1))][:probes]),
            *((row, True) for row in gaps[: (1 + probes // 2) * (not only_defined)]),
            *((row, False) for row in self.rng.permutation(gaps)[: probes // 2]),
        ]
        return next(filter(None, (self._probe(region, row, exactly=exactly) for row, exactly in suspects)), None)

    def _probe(self, region: Region, row: Rows, *, exactly: bool) -> _Found | None:
        with suppress(Unsupported):
            point = region.exact(row)
            if refutation := refute(self.problem, point, bits=None if exactly else self.effort.bits):
                is_defined = bool(refutation.values) or certain_truth(refutation.link, point).name == "FAILS"
                return _Found(region, row, refutation, is_defined)
        return None

    def shrunk(self, found: _Found) -> _Found:
        """The same kind of failure at smaller sizes and rounder numbers, as far as some spare work allows."""
        with suppress(OutOfTime), metered(_SHRINKING_SECONDS):
            with attempt(_SHRINKING):
                for smaller in self._smaller(found):
                    found = smaller
            with attempt(_SHRINKING), suppress(Unsupported):
                for rounder in self._rounder(found):
                    found = rounder
        return found

    def _smaller(self, found: _Found) -> Iterator[_Found]:
        """Lower each size by bisection, and then each index."""
        layouts = Layouts(self.problem)
        brief = _Hunt(self.problem, replace(_EFFORTS[0], bits=self.effort.bits), 0)
        for name in layouts.sizes + layouts.indices:
            low = int(name in layouts.sizes)
            for wanted in iter(lambda: low if low < 3 else (low + found.region.layout.values[name]) // 2, None):  # noqa: B023
                values = found.region.layout.values
                if wanted >= values[name]:
                    break
                lowered = {**values, name: wanted}
                layout = layouts.near(
                    [lowered[size] for size in layouts.sizes], [lowered[i] for i in layouts.indices], self.rng
                )
                is_lower = (
                    layout
                    and layout.values[name] < values[name]
                    and layout.is_regular >= found.region.layout.is_regular
                )
                smaller = brief._explore(layout, only_defined=found.is_defined) if layout and is_lower else None
                if smaller and smaller.is_defined >= found.is_defined:
                    yield (found := smaller)
                else:
                    low = wanted + 1

    def _rounder(self, found: _Found) -> Iterator[_Found]:
        region, claim = found.region, self.problem.claim

        def failing(rows: Rows) -> Rows:
            slacks = region.slack(claim, rows)
            return rows[slacks < -NOISE if found.is_defined else np.isnan(slacks)]

        def confirmed(row: Rows, *, exactly: bool = True) -> _Found | None:
            other = self._probe(region, row, exactly=exactly)
            return other if other and other.is_defined >= found.is_defined else None

        if len(failing(found.row[None])):
            row = simplify(region, found.row, lambda rows: next(iter(failing(rows)), None), self.rng)
            if rounder := confirmed(row):
                yield rounder
                return
        steps: list[_Found] = []

        def pick(rows: Rows) -> Rows | None:
            rows = rows[~(region.slack(claim, rows) > NOISE)][:40]
            other = next(filter(None, map(partial(confirmed, exactly=self.fails_at_ties), rows)), None)
            steps.extend([other] if other else [])
            return other and other.row

        with attempt(_SHRINKING / 4):
            simplify(region, found.row, pick, self.rng)
        yield from steps


def _roundest(rows: Rows) -> Rows:
    """Some of the rows, without repeats and the roundest first."""
    if len(rows) < 2:
        return rows
    rows = np.unique(np.vstack([rows[:_RANKED], rows[:: 1 + 2 * len(rows) // _RANKED]]), axis=0)
    return rows[np.argsort(heights(rows), kind="stable")]
