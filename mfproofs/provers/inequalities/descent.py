"""Descent: isolate a term, differentiate, and anchor the function where it is least.

Floats show the sign of each candidate derivative, and so say which end to anchor at, or where to split the domain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.polynomial import Poly, read, term_tree
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.monotonicity import INFINITIES, End, Side
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import GAIN, bulk, complexity, functions_in
from mfproofs.provers.inequalities.factorings import Factoring, core, every_form, isolations, plain_forms
from mfproofs.provers.inequalities.inequality import SIDES, Inequality, Move
from mfproofs.provers.inequalities.numeric_hints import uniform
from mfproofs.provers.inequalities.split_points import crossings, simple_values, steady_until
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.entries import free_in
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Expr, Rel, Sym, conjuncts, is_call, ne

_FOR_A_QUOTIENT, _FOR_A_DIVISOR, _FOR_A_NODE = 0.9, 0.1, 1 / 60
_FOR_A_LIMIT, _FOR_A_NEW_GOAL, _FOR_A_VALLEY = 1.5, 1, 0.3
_FOR_A_SPLIT, _FOR_A_CUT = 1, 2
_MOST_AT_A_ZERO = 3.5
"""Next to a zero of finite order, plain derivatives come to an end however heavy they look."""
_NEAR_AN_END = 40
"""The number of samples that show how a function behaves next to an end."""


def descents(inequality: Inequality) -> Iterator[Move]:
    for x in inequality.variables:
        yield Move(0, _weighed(inequality, x, plain_forms(inequality.function, x, inequality.core)))
        yield Move(_FOR_A_QUOTIENT, _weighed(inequality, x, isolations(inequality.core, x, inequality.hints)))


def peaks(inequality: Inequality) -> Iterator[Move]:
    """Moves for a function that rises and then falls, so that only its ends matter."""
    for descent in _every_descent(inequality):
        yield from descent.when_promising(descent.between_ends(), GAIN)


def recurrences(inequality: Inequality) -> Iterator[Move]:
    """Moves for the gamma family, which a step of 1 removes as a derivative removes a logarithm."""
    moving = free_in(*(atom for atom in inequality.core.poly.atoms if is_call(atom, "loggamma", "polygamma")))
    for x in inequality.variables:
        if x.name in moving and not inequality.hints.bounds(x, 1):
            yield Move(_FOR_A_LIMIT, _by_steps(inequality, x))


def _by_steps(inequality: Inequality, x: Sym) -> Iterator[Move]:
    region = [fact for fact in inequality.goal.facts if x.name in fact.free]
    for form in every_form(inequality.function, x, inequality.core, inequality.hints):
        step = form.poly - inequality.scope.normal(substitute(form.poly.tree, {x.name: x + 1}))
        if complexity(step) < complexity(form.poly) and inequality.hints.seems_nonnegative(step):
            rule = partial(rules.descending_steps, x=x, region=region)
            yield Move(complexity(step) + _FOR_A_LIMIT, map(inequality.in_form, [form], [rule]))


def levels(inequality: Inequality) -> Iterator[Move]:
    """Moves for an equation: a derivative that is 0, and one value."""
    for descent in _every_descent(inequality):
        if (cost := complexity(descent.rate)) < complexity(inequality.function):
            yield Move(cost, descent.level())


def _weighed(inequality: Inequality, x: Sym, forms: Iterable[Factoring]) -> Iterator[Move]:
    for form in forms:
        descent = _DescentOn(inequality, x, form)
        yield from descent.when_promising(descent.from_anchors())


def _every_descent(inequality: Inequality) -> Iterator[_DescentOn]:
    for x in inequality.variables:
        for form in every_form(inequality.function, x, inequality.core, inequality.hints):
            yield _DescentOn(inequality, x, form)


class _DescentOn:
    """One form of the function, and its derivative by one variable."""

    def __init__(self, inequality: Inequality, x: Sym, form: Factoring) -> None:
        self.inequality, self.hints, self.x, self.form = inequality, inequality.hints, x, form
        self.rate = slope(form.poly, x, inequality.scope)

    def when_promising(self, moves: Iterator[Move], discount: float = 0) -> Iterator[Move]:
        """Ranking a move factors the derivative, which is expensive in several variables. So a large one waits."""
        if len(self.inequality.variables) > 1:
            yield Move(bulk(self.rate) - discount, moves)
        else:
            yield from moves

    def from_anchors(self) -> Iterator[Move]:
        cost = complexity(self.rate) + _FOR_A_DIVISOR * len(self.form.divisor)
        if not self.form.divisor and cost > _MOST_AT_A_ZERO and self._touches_smoothly():
            cost = _MOST_AT_A_ZERO + cost / 100
        yield Move(cost, self._moves(cost))

    def between_ends(self) -> Iterator[Move]:
        yield Move(complexity(self.rate) - GAIN, self._peaks())

    def level(self) -> Iterator[Reduction]:
        for side in SIDES:
            for point in self.hints.zeros(self.form.poly, self.x, self.hints.bounds(self.x, side)):
                yield from self._anchored(side, point)
        for point in simple_values(self.form.poly, self.x, self.hints)[:2]:
            yield from self.inequality.split(self.x, point)

    def _touches_smoothly(self) -> bool:
        """Whether, in one variable, the trouble is a finite end at which the derivative has a value."""
        ends = self.inequality.troublesome_ends[:1]
        return any(self.hints.is_regular_at(self.form.poly.tree + self.rate.tree, self.x, end.point) for end in ends)

    def _moves(self, cost: float) -> Iterator[Move]:
        inequality, hints, x = self.inequality, self.hints, self.x
        if turning := self._turning(self.form):
            yield Move(cost + _FOR_A_CUT, inequality.splits(turning[0]))
        elif sign := hints.sign(self.rate):
            side: Side = -1 if sign > 0 else 1
            yield Move(cost + self._cost_of_end(side), self._from_end(side))
        else:
            for root in crossings(self.rate, x, hints):
                yield Move(cost + self._cost_of_split(root), inequality.split(x, root))
            if len(inequality.variables) == 1:
                yield from self._cuts(cost)
            else:
                others = [y for y in inequality.variables if y is not x]
                yield Move(cost + _FOR_A_CUT, inequality.splits(self.rate, others))
                yield Move(cost, self._peak(Factoring(self.rate)))

    def _peaks(self) -> Iterator[Move]:
        if not self.hints.sign(self.rate) and not self._turning(self.form):
            for shape in every_form(self.rate, self.x, core(self.rate, self.hints), self.hints):
                yield from self._peak(shape)

    def _turning(self, form: Factoring) -> list[Poly]:
        """The factors of a form's divisor that change sign."""
        return [read(atom) for atom, _ in form.divisor if not self.hints.sign(read(atom))]

    def _peak(self, shape: Factoring) -> Iterator[Move]:
        bend = slope(shape.poly, self.x, self.inequality.scope)
        if self.hints.sign(-bend) > 0 and not self._turning(shape):
            yield Move(complexity(bend) + sum(map(self._cost_of_end, SIDES)) + _FOR_A_VALLEY, self._between(shape))

    def _cuts(self, cost: float) -> Iterator[Move]:
        """In one variable, a piece next to an end where enclosures would fail, and on which the form is monotone."""
        for end in self.inequality.troublesome_ends[:1]:
            xs, signs = self.hints.values(self.x), self.hints.signs(self.rate)
            if point := steady_until(xs, signs, end.side, self.hints.place(end)):
                falls_to_end = signs[np.argsort(-end.side * xs)][:_NEAR_AN_END].sum() * end.side < 0
                anchoring = self._cost_of_end(end.side) if falls_to_end else 0
                yield Move(cost + _FOR_A_CUT + anchoring, self.inequality.cut(self.x, point))

    def _cost_of_split(self, root: Expr) -> float:
        """At the bottom of a valley, both sides can be anchored there. Elsewhere, each is a new goal."""
        is_valley = uniform(self.hints.signs(self.rate) * self.hints.offsets(self.x, root)) > 0
        rest = _FOR_A_VALLEY + self._cost_at(root) if is_valley else _FOR_A_SPLIT + _FOR_A_NEW_GOAL
        return _FOR_A_NODE * root.size + rest

    def _cost_of_end(self, side: Side) -> float:
        edge = self.inequality.edge(self.x, side)
        fact = self.hints.boundaries(self.x).get(edge, TRUE)
        is_implicit = bool(functions_in(fact)) and self.x not in fact.children
        return self._cost_at(edge) + _FOR_A_SPLIT * is_implicit

    def _cost_at(self, edge: Expr) -> float:
        others = _FOR_A_NEW_GOAL * (len(self.inequality.variables) > 1)
        if not self.hints.is_regular_at(self.form.poly.tree, self.x, edge):
            return _FOR_A_LIMIT + others
        return 0 if self.hints.zeros(self.form.poly, self.x, [edge]) else others

    def _from_end(self, side: Side) -> Iterator[Reduction]:
        bounds = self.hints.bounds(self.x, side)
        for point in bounds or [INFINITIES[side]]:
            with suppress(Inapplicable, Unsupported):
                yield from self._anchored(side, point)
        for one, other in combinations(bounds[:2], 2):
            yield rules.cases(self.inequality.goal, (one < other, one >= other))

    def _anchored(self, side: Side, point: Expr) -> Iterator[Reduction]:
        end = self._end(side, point)
        far: Side = 1 if side < 0 else -1
        region = self._region(end, *(End(far, bound) for bound in self.hints.bounds(self.x, far)))
        return self._applying(partial(rules.monotonicity, x=self.x, end=end, region=region), end)

    def _between(self, shape: Factoring) -> Iterator[Reduction]:
        low, high = (self._end(side, self.inequality.edge(self.x, side)) for side in SIDES)
        weight, region = term_tree(frozenset(shape.powers), shape.scale), self._region(low, high)
        rule = partial(rules.unimodality, x=self.x, ends=(low, high), region=region)
        yield from self._applying(partial(rule, weight=weight, shape=shape.poly.tree), low, high)

    def _applying(self, rule: Callable[..., Reduction], *ends: End) -> Iterator[Reduction]:
        """The rule on this form, or first a split that it needs."""
        inequality = self.inequality
        mattering = (end for end in ends if end.is_open or inequality.op == ">")
        reached = [end for end in mattering if not inequality.scope.holds(end.admits(self.x))]
        splits = chain(self._clearing(ends), *(inequality.split(self.x, end.point) for end in reached if end.is_open))
        if split := next(splits, None):
            yield split
            return
        try:
            for strictly in (True, False) if inequality.op == ">" and not reached else (False,):
                yield inequality.in_form(self.form, partial(rule, strictly=strictly))
        except Question as question:
            yield rules.cases(inequality.goal, question.cases)

    def _clearing(self, ends: Iterable[End]) -> Iterator[Reduction]:
        """Splits that set apart an edge on which a divisor vanishes, or a value at an end is undefined."""
        values = (substitute(self.form.poly.tree, {self.x.name: end.point}) for end in ends if not end.is_open)
        needs = [ne(atom, 0) for atom, _ in self.form.divisor]
        for need in (*needs, *(part for value in values for part in conjuncts(conditions(value)))):
            if isinstance(need, Rel) and need.free and not self.inequality.plainly(need):
                yield from self.inequality.splits(self.inequality.scope.normal(need.left - need.right))

    def _region(self, *ends: End) -> list[Expr]:
        bounding = set(self.hints.boundaries(self.x).values())
        others = [fact for fact in self.inequality.goal.facts if self.x.name in fact.free and fact not in bounding]
        boundaries = [
            boundary for end in sorted(ends, key=lambda end: end.side) if (boundary := end.admits(self.x)) is not TRUE
        ]
        return [*boundaries, *(fact for fact in others if isinstance(fact, Rel))]

    def _end(self, side: Side, point: Expr) -> End:
        is_regular = self.hints.is_regular_at(self.form.poly.tree, self.x, point)
        return End(side, point, not is_regular)
