"""Descent: isolate a term, differentiate, and anchor the function where it is least.

Floats show the sign of each candidate derivative, and so say which end to anchor at, or where to split the domain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations

import numpy as np

from mfproofs.algebra.definedness import conditions
from mfproofs.algebra.derivatives import slope
from mfproofs.algebra.polynomial import read, term_tree
from mfproofs.errors import Unsupported
from mfproofs.kernel import logic, monotonicity
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.monotonicity import INFINITIES, SIDES, End, Side
from mfproofs.kernel.proof import Inapplicable, Reduction
from mfproofs.language.names import substitute
from mfproofs.language.tree import TRUE, Expr, Rel, Sym, conjuncts, ne
from mfproofs.provers.inequalities.complexity import GAIN, complexity, functions_in
from mfproofs.provers.inequalities.forms import Form, core, isolations, plain_forms
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.landscape import uniform
from mfproofs.provers.inequalities.places import crossings, landmarks, steady_until
from mfproofs.provers.trees import is_call

_FOR_A_QUOTIENT = 0.9
_MOST_AT_A_ZERO = 3.5
"""Next to a zero of finite order, plain derivatives come to an end however heavy they look."""
_FOR_A_LIMIT, _FOR_A_NEW_PROBLEM, _FOR_A_VALLEY, _FOR_A_SPLIT, _FOR_A_CUT = 1.5, 1, 0.3, 1, 2


def descents(problem: Inequality) -> Iterator[Move]:
    for x in problem.variables:
        yield Move(0, _weighed(problem, x, plain_forms(problem.function, x, problem.core)))
        yield Move(_FOR_A_QUOTIENT, _weighed(problem, x, isolations(problem.core, x, problem.land)))


def peaks(problem: Inequality) -> Iterator[Move]:
    """Moves for a function that rises and then falls, so that only its ends matter."""
    for descent in _every_descent(problem):
        yield Move(complexity(descent.rate) - GAIN, descent.peaks())


def recurrences(problem: Inequality) -> Iterator[Move]:
    """Moves for the gamma family, which a step of 1 removes as a derivative removes a logarithm."""
    for x in problem.variables:
        moving = [
            atom for atom in problem.core.poly.atoms if is_call(atom, "loggamma", "polygamma") and x.name in atom.free
        ]
        if moving and not problem.land.bounds(x, 1):
            yield Move(_FOR_A_LIMIT, _by_steps(problem, x))


def _by_steps(problem: Inequality, x: Sym) -> Iterator[Move]:
    region = [fact for fact in problem.goal.facts if x.name in fact.free]
    for form in (*plain_forms(problem.function, x, problem.core), *isolations(problem.core, x, problem.land)):
        step = form.poly - problem.scope.normal(substitute(form.poly.tree, {x.name: x + 1}))
        if complexity(step) < complexity(form.poly) and problem.land.seems_nonnegative(step):
            rule = partial(monotonicity.by_steps, x=x, region=region)
            yield Move(complexity(step) + _FOR_A_LIMIT, map(problem.in_form, [form], [rule]))


def levels(problem: Inequality) -> Iterator[Move]:
    """Moves for an equation: a derivative that is 0, and one value."""
    for descent in _every_descent(problem):
        if (cost := complexity(descent.rate)) < complexity(problem.function):
            yield Move(cost, descent.level())


def _weighed(problem: Inequality, x: Sym, forms: Iterable[Form]) -> Iterator[Move]:
    for form in forms:
        descent = _Descent(problem, x, form)
        cost = complexity(descent.rate) + 0.1 * len(form.divisor)
        if not form.divisor and cost > _MOST_AT_A_ZERO and descent.touches_smoothly():
            cost = _MOST_AT_A_ZERO + cost / 100
        yield Move(cost, descent.moves(cost))


def _every_descent(problem: Inequality) -> Iterator[_Descent]:
    for x in problem.variables:
        for form in (*plain_forms(problem.function, x, problem.core), *isolations(problem.core, x, problem.land)):
            yield _Descent(problem, x, form)


class _Descent:
    """One form of the function, and its derivative by one variable."""

    def __init__(self, problem: Inequality, x: Sym, form: Form) -> None:
        self.problem, self.land, self.x, self.form = problem, problem.land, x, form
        self.rate = slope(form.poly, x, problem.scope)

    def touches_smoothly(self) -> bool:
        """Whether, in one variable, the trouble is a finite end at which the derivative has a value."""
        ends = self.problem.troublesome_ends[:1]
        return any(self.land.is_regular_at(self.form.poly.tree + self.rate.tree, self.x, end.point) for end in ends)

    def moves(self, cost: float) -> Iterator[Move]:
        problem, land, x = self.problem, self.land, self.x
        if turning := [read(atom) for atom, _ in self.form.divisor if not land.sign(read(atom))]:
            yield Move(cost + _FOR_A_CUT, problem.splits(turning[0]))
        elif sign := land.sign(self.rate):
            side: Side = -1 if sign > 0 else 1
            yield Move(cost + self._cost_of_end(side), self._from_end(side))
        else:
            signs = land.signs(self.rate)
            for root in crossings(self.rate, x, land):
                is_valley = uniform(signs * land.offsets(x, root)) > 0
                yield Move(
                    cost
                    + root.size / 60
                    + (_FOR_A_VALLEY + self._cost_at(root) if is_valley else _FOR_A_SPLIT + _FOR_A_NEW_PROBLEM),
                    problem.split(x, root),
                )
            if len(problem.variables) == 1:
                yield from self._cuts(cost)
            else:
                yield Move(cost + _FOR_A_CUT, problem.splits(self.rate, [y for y in problem.variables if y is not x]))
                yield Move(cost, self._peak(Form(self.rate)))

    def peaks(self) -> Iterator[Move]:
        if not self.land.sign(self.rate) and all(self.land.sign(read(atom)) for atom, _ in self.form.divisor):
            base = core(self.rate, self.land)
            for shape in (*plain_forms(self.rate, self.x, base), *isolations(base, self.x, self.land)):
                yield from self._peak(shape)

    def level(self) -> Iterator[Reduction]:
        for side in SIDES:
            for point in self.land.zeros(self.form.poly, self.x, self.land.bounds(self.x, side)):
                yield from self._anchored(side, point)
        for point in landmarks(self.form.poly, self.x, self.land)[:2]:
            yield from self.problem.split(self.x, point)

    def _peak(self, shape: Form) -> Iterator[Move]:
        bend = slope(shape.poly, self.x, self.problem.scope)
        if self.land.sign(-bend) > 0 and all(self.land.sign(read(atom)) for atom, _ in shape.divisor):
            yield Move(complexity(bend) + sum(map(self._cost_of_end, SIDES)) + _FOR_A_VALLEY, self._between(shape))

    def _cuts(self, cost: float) -> Iterator[Move]:
        """In one variable, a piece next to an end where enclosures would fail, and on which the form is monotone."""
        for end in self.problem.troublesome_ends[:1]:
            xs, signs = self.land.values(self.x), self.land.signs(self.rate)
            if point := steady_until(xs, signs, end.side, self.land.place(end)):
                limit = self._cost_of_end(end.side) * (signs[np.argsort(-end.side * xs)][:40].sum() * end.side < 0)
                yield Move(cost + _FOR_A_CUT + limit, self.problem.cut(self.x, point))

    def _cost_of_end(self, side: Side) -> float:
        edge = self.problem.edge(self.x, side)
        fact = self.land.walls(self.x).get(edge, TRUE)
        is_implicit = bool(functions_in(fact)) and self.x not in fact.children
        return self._cost_at(edge) + _FOR_A_SPLIT * is_implicit

    def _cost_at(self, edge: Expr) -> float:
        others = _FOR_A_NEW_PROBLEM * (len(self.problem.variables) > 1)
        if not self.land.is_regular_at(self.form.poly.tree, self.x, edge):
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
        end = self._end(side, point)
        far: Side = 1 if side < 0 else -1
        region = self._region(end, *(End(far, bound) for bound in self.land.bounds(self.x, far)))
        return self._applying(partial(monotonicity.from_end, x=self.x, end=end, region=region), end)

    def _between(self, shape: Form) -> Iterator[Reduction]:
        low, high = (self._end(side, self.problem.edge(self.x, side)) for side in SIDES)
        weight, region = term_tree(frozenset(shape.powers), shape.scale), self._region(low, high)
        rule = partial(monotonicity.between_ends, x=self.x, ends=(low, high), region=region)
        yield from self._applying(partial(rule, weight=weight, shape=shape.poly.tree), low, high)

    def _applying(self, rule: Callable[..., Reduction], *ends: End) -> Iterator[Reduction]:
        """The rule on this form, or first a split that it needs."""
        problem = self.problem
        mattering = (end for end in ends if end.is_open or problem.op == ">")
        reached = [end for end in mattering if not problem.scope.holds(end.admits(self.x))]
        splits = chain(self._clearing(ends), *(problem.split(self.x, end.point) for end in reached if end.is_open))
        if split := next(splits, None):
            yield split
            return
        try:
            for strictly in (True, False) if problem.op == ">" and not reached else (False,):
                yield problem.in_form(self.form, partial(rule, strictly=strictly))
        except Question as question:
            yield logic.cases(problem.goal, question.cases)

    def _clearing(self, ends: Iterable[End]) -> Iterator[Reduction]:
        """Splits that set apart an edge on which a divisor vanishes, or a value at an end is undefined."""
        values = (substitute(self.form.poly.tree, {self.x.name: end.point}) for end in ends if not end.is_open)
        needs = [ne(atom, 0) for atom, _ in self.form.divisor]
        for need in (*needs, *(part for value in values for part in conjuncts(conditions(value)))):
            if isinstance(need, Rel) and need.free and not self.problem.plainly(need):
                yield from self.problem.splits(self.problem.scope.normal(need.left - need.right))

    def _region(self, *ends: End) -> list[Expr]:
        bounding = set(self.land.walls(self.x).values())
        others = [fact for fact in self.problem.goal.facts if self.x.name in fact.free and fact not in bounding]
        walls = [wall for end in sorted(ends, key=lambda end: end.side) if (wall := end.admits(self.x)) is not TRUE]
        return [*walls, *(fact for fact in others if isinstance(fact, Rel))]

    def _end(self, side: Side, point: Expr) -> End:
        function = self.form.poly.tree
        is_regular = self.land.is_regular_at(function, self.x, point)
        return End(side, point, not is_regular)
