"""The choice of splits for a difference substitution.

A cone is given by its edges, and a split puts the sum of two edges in place of each in turn.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import dist
from typing import NamedTuple, TypeAlias

from flint import fmpz_mpoly

from mfproofs.kernel.rules.polynomials import halves

Split: TypeAlias = tuple[int, int]

_MOST_SPLITS, _MOST_DEPTH = 400, 24


class _Cone(NamedTuple):
    form: fmpz_mpoly
    edges: tuple[tuple[int, ...], ...]
    depth: int = 0


def splits_for(form: fmpz_mpoly) -> list[Split] | None:
    """Splits that leave no negative coefficient, if they are found."""
    for cost in (_by_negative_terms, _by_angle):
        if (splits := _splits(form, cost)) is not None:
            return splits
    return None


def _splits(form: fmpz_mpoly, cost: Callable[[_Cone, Split], tuple[float, ...]]) -> list[Split] | None:
    axes = range(form.context().nvars())
    pairs = list(combinations((k for k in axes if form.degrees()[k]), 2))
    cones = [_Cone(form, tuple(tuple(int(i == j) for j in axes) for i in axes))]
    splits: list[Split] = []
    while cones:
        cone = cones.pop()
        if not _negative_terms(cone.form):
            continue
        if len(splits) == _MOST_SPLITS or cone.depth == _MOST_DEPTH or _is_negative_on_an_edge(cone.form):
            return None
        i, j = min(pairs, key=lambda pair: cost(cone, pair))
        splits.append((i, j))
        middle = tuple(map(sum, zip(cone.edges[i], cone.edges[j], strict=True)))
        for half, lost in zip(halves(cone.form, i, j), (j, i), strict=True):
            cones.append(_Cone(half, (*cone.edges[:lost], middle, *cone.edges[lost + 1 :]), cone.depth + 1))
    return splits


def _by_negative_terms(cone: _Cone, pair: Split) -> tuple[float, ...]:
    """Few negative terms are left, and the new edge is simple, as the points where the sides meet tend to be."""
    left = sum(map(_negative_terms, halves(cone.form, *pair)))
    return (left * sum(sum(cone.edges[k]) for k in pair),)


def _by_angle(cone: _Cone, pair: Split) -> tuple[float, ...]:
    return (-dist(*(_direction(cone.edges[k]) for k in pair)),)


def _direction(edge: Sequence[int]) -> list[float]:
    return [entry / sum(edge) for entry in edge]


def _negative_terms(form: fmpz_mpoly) -> int:
    return sum(coefficient < 0 for coefficient in form.coeffs())


def _is_negative_on_an_edge(form: fmpz_mpoly) -> bool:
    axes, degree = range(form.context().nvars()), form.total_degree()
    return any(form[tuple(degree * (i == j) for j in axes)] < 0 for i in axes)
