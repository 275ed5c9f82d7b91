"""Points that meet a problem's hypotheses: certified ones for the kernel, and rough ones that prune the search."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from mfproofs.budgets import attempt, unmetered
from mfproofs.errors import Unsupported
from mfproofs.evaluation.points import Point
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.refutation.confirmation import meets
from mfproofs.refutation.sampling import draws, local_search
from mfproofs.refutation.sampling.float_error import FloatBatch
from mfproofs.refutation.sampling.matrix_points import matrix_points, ties_matrices
from mfproofs.refutation.sampling.regions import Region
from mfproofs.refutation.sampling.sampler import Sampler, sampler_of
from mfproofs.refutation.sampling.sizes_and_indices import Layout, Layouts
from mfproofs.refutation.sampling.z3_points import model
from mfproofs.refutation.unknowns import has_unknowns
from mfproofs.terms.analysis import Interval
from mfproofs.terms.problem import Problem
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.tree import TRUE, ZERO, And, Expr, Fold, Index, Loop, Member, Not, Or, Sym

_SIZES = (2, 3, 1, 4, 5, 6, 8, 12, 32)
_MIXES = ((draws.GENERIC, 24), (draws.ROUND, 128), (draws.VARIED, 512), (draws.WILD, 512))
_WORK_TO_PRUNE = 30_000


def admissible(problem: Problem, count: int) -> list[Point]:
    """Up to `count` exact points at which the hypotheses certainly hold. They are small, and as generic as can be.

    Where the claim's arrays would be too large to write out, the points have only the names in the hypotheses.
    """
    if ties_matrices(problem):
        tied = (point for point in matrix_points(problem, sampler_of(problem).layouts()) if meets(problem, point))
        if points := list(islice(tied, count)):
            return points
    return _points(problem, count) or _points(replace(problem, claim=TRUE), count)


def _points(problem: Problem, count: int) -> list[Point]:
    """If there are sizes, the points come from more than one layout."""
    rng, points, regions = np.random.default_rng(0), list[Point](), list[Region]()
    sampler = sampler_of(problem)
    for region in sampler.regions(_small_layouts(sampler.layouts(), rng)):
        regions.append(region)
        wanted = math.ceil(count / 2) if region.layout.values and not points else count - len(points)
        with suppress(Unsupported):
            found = (_certified(region, region.draw(rng, tries, mix), wanted) for mix, tries in _MIXES)
            points += next(filter(None, found), [])
        if len(points) >= count or (points and len(regions) > 2):
            break
    return points or next(filter(None, (_in_narrow(region, count, rng) for region in regions[:3])), [])


def _small_layouts(layouts: Layouts, rng: np.random.Generator) -> Iterator[Layout | None]:
    yield from (layouts.of_size(size, rng, same_indices=size == 3) for size in _SIZES)
    yield from (layouts.at_random(size + 1, rng) for size in _SIZES * 2)


def _certified(region: Region, rows: draws.Rows, count: int) -> list[Point]:
    points: list[Point] = []
    for row in rows[: count + 3]:
        with suppress(Unsupported):
            point = region.exact(row)
            if point not in points and meets(region.problem, point):
                points.append(point)
        if len(points) == count:
            break
    return points


def _in_narrow(region: Region, count: int, rng: np.random.Generator) -> list[Point]:
    """Points of a region that random draws have missed."""
    with suppress(Unsupported):
        if meets(region.problem, point := model(region)):
            return [point]
    with suppress(Unsupported):
        return _certified(region, local_search.enter(region, rng), count)
    return []


def plausible(goal: Goal) -> bool:
    """False only if floats show the claim to be clearly false at a point that meets the facts. It decides nothing."""
    # Quadrature in floats may miss a narrow peak, and not know it.
    if Interval in goal.claim.kinds or has_unknowns(Problem(goal.claim, goal.facts)):
        return True
    with attempt(_WORK_TO_PRUNE), suppress(Unsupported):
        batches = _samples(goal.facts, _uses(goal))
        return not any(FloatBatch(batch).contradicts(goal.claim) for batch in batches)
    return True


class RoughPoints:
    """The points of one goal, as counterexamples to the questions that come up on the way to its proof."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self._met, self._whole = goal, frozenset(goal.facts), And((goal.claim, *goal.facts))

    @cached_property
    def _batches(self) -> list[FloatBatch]:
        claim, facts = self._goal.claim, self._goal.facts
        is_plain = is_pointwise(claim) and not has_unknowns(Problem(claim, facts))
        return list(map(FloatBatch, _samples(facts, _uses(self._goal)))) if is_plain else []

    def contradict(self, question: Goal) -> bool:
        """Whether its claim clearly fails at one that meets its facts, for some values of its own indices."""
        statement, names = question.claim, self._whole.free
        for fact in (fact for fact in reversed(question.facts) if fact not in self._met):
            match fact:
                case Member(Sym(name) as index, "range", (start, stop)) if name not in names:
                    statement = Fold("all", (Loop(index, start, stop, TRUE),), statement)
                case _:
                    statement = Or((Not(fact), statement))
        is_covered = statement.free <= names and have_one_rank((statement, self._whole))
        if is_covered and Interval not in statement.kinds and not has_unknowns(Problem(statement, ())):
            with attempt(_WORK_TO_PRUNE), suppress(Unsupported):
                return any(batch.contradicts(statement) for batch in self._batches)
        return False


def _uses(goal: Goal) -> Expr:
    """A tree that uses each name as the claim does (as an array, an index, a size or a number) and says no more.

    So the goals of one search, which differ in their claims, share their samples.
    """
    names = goal.claim.free
    uses: set[Expr] = set(map(Sym, goal.free))
    for node in () if goal.claim.kinds.isdisjoint((Index, Loop)) else goal.claim.walk():
        match node:
            case Index(Sym() as array, indices):
                uses.add(Index(array, (ZERO,) * len(indices)))
                uses.update(Index(ZERO, (Sym(name),)) for name in names if Sym(name) in indices)
            case Loop(_, start, stop):
                uses.update(Member(ZERO, "range", (ZERO, Sym(name))) for name in (start.free | stop.free) & names)
    return And(tuple(sorted(uses, key=lambda use: use.order)))


@lru_cache(maxsize=256)
def _samples(facts: tuple[Expr, ...], uses: Expr) -> list[Point]:
    entries = (node for node in And((*facts, uses)).walk() if isinstance(node, Index))
    ranks = {entry.base.name: len(entry.indices) for entry in entries if isinstance(entry.base, Sym)}
    problem, rng = Problem(uses, facts, ranks=ranks), np.random.default_rng(0)
    batches: list[Point] = []
    # No search is charged for this, or its budget would depend on what an earlier one had left in the cache.
    with unmetered(), attempt(_WORK_TO_PRUNE), suppress(Unsupported):
        for region in Sampler(problem, shortest=5).of_sizes((3, 2, 4), rng, same_indices_at=2):
            if len(rows := region.draw(rng, 32 if region.layout.values else 128, draws.SPREAD)):
                batches.append(region.batch(rows))
            if len(batches) == 2:
                break
    return batches
