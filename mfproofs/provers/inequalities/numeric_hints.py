"""What floats say of a goal's domain: the signs of functions on it, its bounds, and where a function vanishes.

It guides the search, and decides nothing. A sign that rounding could have produced counts as 0, which here means
unknown.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.rules.monotonicity import INFINITIES, End, Side
from mfproofs.provers.inequalities.complexity import functions_in
from mfproofs.provers.inequalities.float_signs import Floats, PointBatch
from mfproofs.provers.inequalities.precise import sign_at
from mfproofs.provers.inequalities.roots import solutions
from mfproofs.refutation.sampling.draws import Mix
from mfproofs.refutation.sampling.regions import Region
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.tree import OO, Add, Div, Expr, Fold, Index, Rel, Sym, is_call

_MIX = Mix((0, 3, 4, 2, 3, 0), reach=4)
_DRAWS = (240, 4000)
_ENOUGH_POINTS = 60
_NOISE, _SAME = 1e-11, 1e-13
"""A margin below the first has no sign, and one below the second is taken for a zero."""
_LONG_RELATION = 24
_VANISHING = 1e-14
_PROBES = 4


class NumericHints:
    """Points that meet a scope's facts."""

    def __init__(self, scope: Scope, names: frozenset[str]) -> None:
        self.scope = scope
        self.points = _drawn(scope.facts, sorted(names))
        self.is_sparse = self.points.count < _ENOUGH_POINTS
        scope.gives_up = self._is_hopeless

    def values(self, expr: Expr) -> Floats:
        return self.points.values(expr)

    def contradicts(self, statement: Expr) -> bool:
        """Whether the statement clearly fails at some point."""
        return self._covers(statement) and self.points.floats.contradicts(statement)

    def signs(self, poly: Poly) -> Floats:
        coefficient, powers = factor(poly)
        signs = np.full(self.points.count, (coefficient > 0) - (coefficient < 0), float)
        for atom, exponent in powers:
            if not is_call(atom, "exp") and exponent.denominator == 1:
                signs = signs * self._signs_of_factor(atom) ** int(2 - exponent % 2)
        return signs

    def sign(self, poly: Poly) -> int:
        """1 or -1 if the other sign is never seen, and else 0."""
        return uniform(self.signs(poly))

    def seems_nonnegative(self, poly: Poly) -> bool:
        """Like `sign`, but quicker for a polynomial whose factors are of no interest."""
        return not np.any(self.points.margins(poly) < -_NOISE)

    def offsets(self, x: Sym, point: Expr) -> Floats:
        """The signs of `x - point`, or `nan` where the point is undefined."""
        here, there = self.values(x), self.values(point)
        with FLOATS.active():
            return np.where(np.abs(here - there) <= _SAME * np.abs(here), 0, np.sign(here - there))

    @lru_cache(maxsize=1 << 10)  # noqa: B019
    def boundaries(self, x: Sym) -> dict[Expr, Expr]:
        """The values of `x` at which a fact may turn from true to false, each with that fact."""
        boundaries: dict[Expr, Expr] = {}
        for fact in self.scope.facts:
            if isinstance(fact, Rel) and x.name in fact.free:
                with suppress(Unsupported):
                    roots = solutions(self.scope.normal(fact.left - fact.right), x, self.scope)
                    boundaries |= {root: fact for root in roots if self.is_defined(root)}
        return boundaries

    def bounds(self, x: Sym, side: Side) -> list[Expr]:
        """The boundaries on one side of `x` that are somewhere the nearest, the most often nearest first."""
        boundaries = [boundary for boundary in self.boundaries(x) if not np.any(self.offsets(x, boundary) == side)]
        if len(boundaries) <= 1:
            return boundaries
        counts = np.bincount(
            np.argmin([side * self.values(boundary) for boundary in boundaries], axis=0), minlength=len(boundaries)
        )
        return [boundaries[k] for k in np.argsort(-counts, kind="stable") if counts[k]]

    def is_defined(self, expr: Expr) -> bool:
        """Whether the tree seems to be defined throughout."""
        return not np.any(np.isnan(self.values(expr)))

    def is_inside(self, x: Sym, point: Expr) -> bool:
        """Whether `x` is seen on both sides of the point."""
        offsets = self.offsets(x, point)
        return self.is_defined(point) and bool(np.any(offsets > 0) and np.any(offsets < 0))

    def place(self, end: End) -> float:
        """Where an end lies, if it is a constant or infinite."""
        return end.side * np.inf if end.point is INFINITIES[end.side] else float(self.values(end.point)[0])

    def is_positive_at(self, poly: Poly, x: Sym, place: Expr) -> bool:
        margins = self._margins_at(poly, x, [place])
        return bool(np.all(margins > _SAME)) or (not np.any(margins < -_SAME) and sign_at(poly.tree, x, place) > 0)

    def is_regular_at(self, expr: Expr, x: Sym, place: Expr) -> bool:
        """Whether the tree seems to have a value when `x` is moved to a place."""
        if OO in place.walk():
            return False
        moved = self._moved(x, (place,))
        divisors = (moved.values(node.denominator) for node in expr.walk() if isinstance(node, Div))
        return bool(np.all(np.isfinite(moved.values(expr))) and all(np.all(np.abs(d) > _VANISHING) for d in divisors))

    def zeros(self, poly: Poly, x: Sym, places: Sequence[Expr]) -> list[Expr]:
        """Those of the places at which the polynomial seems to vanish."""
        margins = self._margins_at(poly, x, places) if places else ()
        near = (place for place, row in zip(places, margins, strict=True) if np.all(np.abs(row) < _SAME))
        return [place for place in near if not sign_at(poly.tree, x, place)]

    @cached_property
    def moderate(self) -> PointBatch:
        """A few points of moderate size."""
        wildness = sum(np.abs(np.log(np.abs(column) + 1e-3) + 0.5) for column in self.points.columns.values())
        probes = np.argsort(wildness)[: 8 * _PROBES : 8]
        return PointBatch({name: column[probes] for name, column in self.points.columns.items()}, len(probes))

    def _margins_at(self, poly: Poly, x: Sym, places: Sequence[Expr]) -> Floats:
        """For each place, a row of the margins when `x` is moved there."""
        return self._moved(x, tuple(places)).margins(poly).reshape(len(places), -1)

    @lru_cache(maxsize=1 << 8)  # noqa: B019
    def _moved(self, x: Sym, places: tuple[Expr, ...]) -> PointBatch:
        """The moderate points, with `x` at each of the places in turn."""
        columns = {name: np.tile(column, len(places)) for name, column in self.moderate.columns.items()}
        columns[x.name] = np.concatenate([self.moderate.values(place) for place in places])
        return PointBatch(columns, len(columns[x.name]))

    def _is_hopeless(self, relation: Expr) -> bool:
        """Whether it is false, or is so long and full of functions that z3 would only spend time on it."""
        is_long = isinstance(relation, Rel) and relation.op != "==" and relation.size > _LONG_RELATION
        return (is_long and len(functions_in(relation)) > 1 and self._covers(relation)) or self.contradicts(relation)

    def _covers(self, expr: Expr) -> bool:
        return expr.free <= self.points.columns.keys() and expr.kinds.isdisjoint((Index, Fold))

    @lru_cache(maxsize=1 << 10)  # noqa: B019
    def _signs_of_factor(self, atom: Expr) -> Floats:
        margins = self.points.margins(read(atom) if isinstance(atom, Add) else Poly.atom(atom))
        return np.where(np.abs(margins) > _NOISE, np.sign(margins), 0)


@lru_cache(maxsize=256)
def hints_for(scope: Scope, names: frozenset[str]) -> NumericHints:
    return NumericHints(scope, names)


def uniform(signs: Floats) -> int:
    """1 or -1 if the other sign is not among these, and else 0."""
    if not np.any(signs < 0):
        return 1
    return 0 if np.any(signs > 0) else -1


def _drawn(facts: tuple[Expr, ...], names: list[str]) -> PointBatch:
    region = Region.of_numbers(names, facts)
    for count in _DRAWS:
        rows = region.draw(np.random.default_rng(0), count, _MIX)[: _DRAWS[0]]
        if len(rows) >= _ENOUGH_POINTS:
            break
    if not len(rows):
        raise Unsupported("no point was found that meets the facts")
    return PointBatch(dict(zip(names, rows.T, strict=True)), len(rows))
