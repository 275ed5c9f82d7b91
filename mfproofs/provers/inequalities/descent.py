"""Descent: isolate a term, differentiate, and anchor the function where it is least.

Floats show the sign of each candidate derivative, and so say which end to anchor at, or where to split the domain.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np

from mfproofs.algebra.definedness import conditions
from mfproofs.algebra.derivatives import slope
from mfproofs.algebra.polynomial import read, term_tree
from mfproofs.errors import Unsupported
from mfproofs.kernel import logic, monotonicity
from mfproofs.kernel.monotonicity import INFINITIES, End, Side
from mfproofs.kernel.proof import Inapplicable, Reduction
from mfproofs.language.names import substitute
from mfproofs.language.tree import TRUE, Expr, Rel, Sym, ne
from mfproofs.provers.inequalities.complexity import complexity
from mfproofs.provers.inequalities.forms import Form, isolations
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.landscape import uniform
from mfproofs.provers.inequalities.places import crossings, landmarks, steady_until

_SIDES: tuple[Side, Side] = (-1, 1)
_FOR_A_LIMIT, _FOR_A_NEW_PROBLEM, _FOR_A_VALLEY, _FOR_A_SPLIT, _FOR_A_CUT = 1.5, 1, 0.3, 1.5, 2


def descents(problem: Inequality) -> Iterator[Move]:
    for x in problem.variables:
        forms = {form.poly: form for form in isolations(problem.function, x, problem.land)}
        for form in forms.values():
            with suppress(Unsupported):
                yield from _Descent(problem, x, form).moves()


def peaks(problem: Inequality) -> Iterator[Move]:
    """Moves for a function that rises and then falls, so that only its ends matter."""
    for x in problem.variables:
        for form in isolations(problem.function, x, problem.land):
            with suppress(Unsupported):
                yield from _Descent(problem, x, form).peaks()


def levels(problem: Inequality) -> Iterator[Move]:
    """Moves for an equation: a derivative that is 0, and one value."""
    for x in problem.variables:
        for form in isolations(problem.function, x, problem.land):
            descent = _Descent(problem, x, form)
            if (cost := complexity(descent.rate)) < complexity(problem.function):
                yield Move(cost, descent.level())


class _Descent:
    """One form of the function, and its derivative by one variable."""

    def __init__(self, problem: Inequality, x: Sym, form: Form) -> None:
        self.problem, self.land, self.x, self.form = problem, problem.land, x, form
        self.rate = slope(form.poly, x, problem.scope)

    def moves(self) -> Iterator[Move]:
        problem, land, x = self.problem, self.land, self.x
        cost = complexity(self.rate) + 0.1 * len(self.form.divisor)
        if turning := [read(atom) for atom, _ in self.form.divisor if not land.sign(read(atom))]:
            yield Move(cost + _FOR_A_CUT, problem.splits(turning[0]))
        elif sign := land.sign(self.rate):
            side: Side = -1 if sign > 0 else 1
            yield Move(cost + self._cost_of_end(side), self._from_end(side))
        else:
            signs = land.signs(self.rate)
            for root in crossings(self.rate, x, land):
                is_valley = uniform(signs * land.offsets(x, root)) > 0
                yield Move(cost + (_FOR_A_VALLEY if is_valley else _FOR_A_SPLIT), problem.split(x, root))
            if len(problem.variables) == 1:
                yield from self._cuts(cost)
            else:
                yield Move(cost + _FOR_A_CUT, problem.splits(self.rate, [y for y in problem.variables if y is not x]))
                if not self.form.divisor:
                    yield from self._peak(Form(self.rate))

    def peaks(self) -> Iterator[Move]:
        if not self.land.sign(self.rate) and all(self.land.sign(read(atom)) for atom, _ in self.form.divisor):
            for shape in isolations(self.rate, self.x, self.land):
                yield from self._peak(shape)

    def level(self) -> Iterator[Reduction]:
        for side in _SIDES:
            for point in self.land.zeros(self.form.poly, self.x, self.land.bounds(self.x, side)):
                yield from self._anchored(side, point)
        for point in landmarks(self.form.poly, self.x, self.land)[:2]:
            yield from self.problem.split(self.x, point)

    def _peak(self, shape: Form) -> Iterator[Move]:
        bend = slope(shape.poly, self.x, self.problem.scope)
        if self.land.sign(-bend) > 0 and all(self.land.sign(read(atom)) for atom, _ in shape.divisor):
            yield Move(complexity(bend) + sum(map(self._cost_of_end, _SIDES)) + _FOR_A_VALLEY, self._between(shape))

    def _cuts(self, cost: float) -> Iterator[Move]:
        """In one variable, a piece next to an end where enclosures would fail, and on which the form is monotone."""
        for side in _SIDES:
            edge = self._edge(side)
            if not self.problem.is_clear_at(self.x, edge):
                place = side * np.inf if edge is INFINITIES[side] else self.land.values(edge)[0]
                if point := steady_until(self.land.values(self.x), self.land.signs(self.rate), side, place):
                    yield Move(cost + _FOR_A_CUT, self.problem.cut(self.x, point))
                return

    def _edge(self, side: Side) -> Expr:
        return next(iter(self.land.bounds(self.x, side)), INFINITIES[side])

    def _cost_of_end(self, side: Side) -> float:
        edge = self._edge(side)
        others = _FOR_A_NEW_PROBLEM * (len(self.problem.variables) > 1)
        if edge is INFINITIES[side] or np.any(np.isnan(self.land.margins_at(self.form.poly, self.x, [edge]))):
            return _FOR_A_LIMIT + others
        return 0 if self.land.zeros(self.form.poly, self.x, [edge]) else others

    def _from_end(self, side: Side) -> Iterator[Reduction]:
        bounds = self.land.bounds(self.x, side)
        for point in bounds or [INFINITIES[side]]:
            with suppress(Inapplicable, Unsupported):
                yield from self._anchored(side, point)
        for one, other in combinations(bounds[:2], 2):
            yield logic.cases(self.problem.goal, (one < other, one >= other))

    def _anchored(self, side: Side, point: Expr) -> Iterator[Reduction]:
        if splits := self._clearing():
            yield from splits
            return
        region = self._region(End(side, point), *(End(-side, far) for far in self.land.bounds(self.x, -side)))
        end = self._end(side, point, region)
        if end.limit is not None and not self.problem.scope.holds(end.admits(self.x)):
            yield from self.problem.split(self.x, point)
            return
        for strictly in self._strictness(end):
            step = partial(monotonicity.from_end, x=self.x, end=end, region=region, strictly=strictly)
            yield self.problem.in_form(self.form, step)

    def _between(self, shape: Form) -> Iterator[Reduction]:
        if splits := self._clearing():
            yield from splits
            return
        region = self._region(*(End(side, self._edge(side)) for side in _SIDES))
        low, high = (self._end(side, self._edge(side), region) for side in _SIDES)
        weight = term_tree(frozenset(shape.powers), shape.scale)
        for strictly in self._strictness(low, high):
            arguments = (self.x, (low, high), region, weight, shape.poly.tree, strictly)
            yield self.problem.in_form(self.form, lambda goal: monotonicity.between_ends(goal, *arguments))  # noqa: B023

    def _clearing(self) -> list[Reduction]:
        """A split that sets apart the edge on which a divisor vanishes."""
        doubtful = (atom for atom, _ in self.form.divisor if not self.problem.scope.holds(ne(atom, 0)))
        return [split for atom in doubtful for split in self.problem.splits(read(atom))][:1]

    def _region(self, *ends: End) -> list[Expr]:
        bounding = set(self.land.walls(self.x).values())
        others = [fact for fact in self.problem.goal.facts if self.x.name in fact.free and fact not in bounding]
        walls = [wall for end in sorted(ends, key=lambda end: end.side) if (wall := end.admits(self.x)) is not TRUE]
        return [*walls, *(fact for fact in others if isinstance(fact, Rel))]

    def _end(self, side: Side, point: Expr, region: list[Expr]) -> End:
        function = self.form.poly.tree
        if point is not INFINITIES[side]:
            value = substitute(function, {self.x.name: point})
            if self.problem.scope.holds(conditions(value)):
                return End(side, point)
        return End(side, point, self.problem.limit(function, self.x, End(side, point), region))

    def _strictness(self, *ends: End) -> list[bool]:
        """Whether to ask for a strict derivative, or for strictly positive ends: the likelier first."""
        if self.problem.op != ">" or not all(self.problem.scope.holds(end.admits(self.x)) for end in ends):
            return [False]
        return [True, False]
