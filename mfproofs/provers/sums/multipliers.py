"""Lagrange multipliers, from a linear program over sampled points.

A term that is sometimes negative may cease to be once other terms, whose sums are 0, are added to it. The program
asks for the least such addition, and is given the points at which its answer fails until a round answer fails at none.
Floats only choose here: the kernel checks that the sum is unchanged, and the new term still needs a proof.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.refutation.sampling import draws
from mfproofs.refutation.sampling.draws import Rows
from mfproofs.refutation.sampling.regions import Region
from mfproofs.terms.entries import free_in
from mfproofs.terms.tree import Expr
from mfproofs.terms.work import spend

_FIRST_POINTS = 400
_ROUNDS = 6
_WORST = 12
_NEIGHBOURS = 25
_STEPS = (1, 0.3, 0.05)
_MOVING = 0.6
"""The chance that a step changes a given coordinate."""
_DENOMINATORS = (1, 2, 4, 6, 12, 24)
_NOISE = 1e-9


def multipliers(facts: tuple[Expr, ...], term: Expr, additions: Sequence[Expr]) -> list[Fraction] | None:
    """Multiples of the additions with which the term seems never negative, under some facts about numbers."""
    table = _Table(facts, (term, *additions))
    points = table.draw()
    for _ in range(_ROUNDS if len(points) else 0):
        solution = _least_solution(table.values(points))
        if solution is None:
            break
        for rounded in _roundings(solution):
            mixture = np.array([1, *rounded], float)
            if np.min(table.values(points) @ mixture) > -_NOISE:
                points = np.vstack((points, worst := table.worst(points, mixture)))
                if np.min(table.values(worst) @ mixture) > -_NOISE:
                    return rounded
        points = np.vstack((points, table.worst(points, np.array([1, *solution]))))
    return None


def positive_combination(target: Poly, polys: Sequence[Poly]) -> list[Poly]:
    """Some of the polynomials, of which the target seems to be a sum with positive coefficients; or none."""
    from scipy.optimize import nnls

    monomials = list(dict.fromkeys(monomial for poly in (target, *polys) for monomial, _ in poly.ordered))
    spend(100 + len(monomials) * len(polys))
    table = np.array([[poly.terms.get(monomial, 0) for poly in (target, *polys)] for monomial in monomials], float)
    coefficients, error = nnls(table[:, 1:], table[:, 0])
    return [poly for poly, c in zip(polys, coefficients, strict=True) if c > _NOISE and error < _NOISE]


class _Table:
    """The values of some trees at points that meet some facts, with a row for each point."""

    def __init__(self, facts: tuple[Expr, ...], trees: tuple[Expr, ...]) -> None:
        self._region = Region.of_numbers(sorted(free_in(*facts, *trees)), facts)
        self._trees, self._rng = trees, np.random.default_rng(0)
        self._last: tuple[Rows, Rows] | None = None

    def draw(self) -> Rows:
        return self._region.draw(self._rng, _FIRST_POINTS, draws.SPREAD)

    def values(self, points: Rows) -> Rows:
        """Each row is scaled to a largest size of 1, and is all 0 if one of its values is not finite."""
        if self._last is None or self._last[0] is not points:
            with FLOATS.active():
                rows = np.column_stack(list(map(self._region.floats(points).values, self._trees)))
                self._last = points, np.nan_to_num(rows / np.abs(rows).max(1, keepdims=True))
        return self._last[1]

    def worst(self, points: Rows, mixture: Rows) -> Rows:
        """Points at which a mixture of the trees is least, found by random steps from the worst of the given ones."""
        for step in _STEPS:
            points = self._lowest(points, mixture)
            moved = np.repeat(points, _NEIGHBOURS, 0)
            moved *= np.exp(step * self._rng.normal(size=moved.shape) * (self._rng.random(moved.shape) < _MOVING))
            points = np.vstack((points, self._region.admitted(self._region.complete(moved))))
        return self._lowest(points, mixture)

    def _lowest(self, points: Rows, mixture: Rows) -> Rows:
        return points[np.argsort(self.values(points) @ mixture, kind="stable")[:_WORST]]


def _least_solution(rows: Rows) -> Rows | None:
    """The multipliers of least total size with which no row adds up to less than 0."""
    from scipy.optimize import linprog

    spend(2500 + rows.size / 2)
    both_signs = np.hstack((rows[:, 1:], -rows[:, 1:]))
    result = linprog(np.ones(both_signs.shape[1]), -both_signs, rows[:, 0] + _NOISE, bounds=(0, 100))
    return np.subtract(*np.split(result.x, 2)) if result.success else None


def _roundings(solution: Rows) -> Iterator[list[Fraction]]:
    """Round numbers near a solution. As it is the least, those further from 0 may do where the nearest do not."""
    outward = np.sign(solution) * 0.45
    rounded = (
        tuple(Fraction(round(value), denominator) for value in solution * denominator + push)
        for push in (0, outward)
        for denominator in _DENOMINATORS
    )
    return map(list, dict.fromkeys(rounded))
