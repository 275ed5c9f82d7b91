"""Finite stand-ins for what runs over infinitely many values, so that floats can steer the search. They prove nothing.

A quantifier or an extreme runs over some probes, a series is a partial sum, and a limit is a value far out. An inner
quantifier reaches further than an outer one, so that it can answer it.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import count

import numpy as np

from mfproofs.language.shapes import SPACES, space_shape
from mfproofs.refutation.models.draws import Draws, Floats, Sizes
from mfproofs.refutation.models.outcomes import MEAN
from mfproofs.refutation.models.recurrences import offset_of
from mfproofs.refutation.models.structures import Parameter
from mfproofs.terms.analysis import Exists, Extreme, Integral, Optimiser, Tail
from mfproofs.terms.problem import Shape
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    OO,
    TRUE,
    ZERO,
    And,
    Expr,
    Fold,
    ForAll,
    Given,
    Index,
    Limit,
    Loop,
    Member,
    Mul,
    Named,
    Neg,
    Num,
    Rel,
    Sym,
    Variable,
    all_of,
    call,
    eq,
    lift,
    whole,
)

_INFINITE = (ForAll, Extreme, Optimiser, Integral, Limit, Exists)
_FIRST = np.array(
    [0, 1, -1, 2, -2, 1 / 2, -1 / 2, 4, -4, 3, -3, 1 / 4, -1 / 4, 3 / 2, -3 / 2, 30, -30, 1 / 64, -1 / 64]
)
_OUTER = 11
"""So many probes has a variable with another quantifier inside. For a number they are the first of `_FIRST`."""
_NUDGES = np.array([0, 0, 0, 0, 1 / 64, -1 / 64, 1 / 8, -1 / 8])
_TERMS = 48


class Probing:
    """`tables` has the length of each table that cannot be read past its end. Other tables settle by `horizon`."""

    def __init__(self, probes: int, tables: Mapping[str, int], horizon: int, sizes: Callable[[Shape], Sizes]) -> None:
        self._probes, self._tables, self._horizon, self._sizes = probes, tables, horizon, sizes
        self._rng, self._numbers = np.random.default_rng(probes), count()
        self.values: dict[str, Floats] = {}
        """The probes that the trees so far read."""
        self.of = cache(self._finite)

    def _finite(self, node: Expr) -> Expr:
        if node.kinds.isdisjoint(_INFINITE):
            return node
        match node:
            case ForAll(variables, body):
                while isinstance(body, ForAll):
                    variables, body = variables + body.variables, body.body
                return Fold("all", *self._looped(variables, body))
            case Extreme(kind, variables, body):
                return Fold("max" if kind in ("sup", "max") else "min", *self._looped(variables, body))
            case Optimiser(kind, (variable, *_), body):
                [loop], (point, value) = (
                    (found := self._looped((variable,), And((variable.index, body))))[0],
                    found[1].children,
                )
                best = Fold("max" if kind == "argmax" else "min", (loop,), value)
                at_best = (Loop(loop.index, loop.start, loop.stop, all_of((loop.where, eq(value, best)))),)
                return Fold("sum", at_best, point) / Fold("sum", at_best, ONE)
            case Integral((Tail(index, start, where),), body):
                terms = min((self._horizon, *self._tables.values())) - 2 if body.free & self._tables.keys() else _TERMS
                partial_sum = Fold(
                    "sum", (Loop(index, self.of(start), self.of(start) + terms, self.of(where)),), self.of(body)
                )
                late = substitute(self.of(body), {index.name: self.of(start) + terms})
                return Given(call("abs", late) < lift(1) / 100, partial_sum) if terms == _TERMS else partial_sum
            case Limit(body, variable, point, side):
                near = (
                    lift(2 * _TERMS)
                    if point is OO
                    else lift(-2 * _TERMS)
                    if point is Neg(OO)
                    else point + lift(-1 if side == "-" else 1) / 2**20
                )
                return substitute(self.of(body), {variable.name: near})
            case Exists(term):
                return eq(Mul((ZERO, self.of(term))), 0)
        return node.map(self.of)

    def _looped(self, variables: tuple[Variable, ...], body: Expr) -> tuple[tuple[Loop, ...], Expr]:
        """An integer has a loop of its own, and the real variables share the last, in which they are drawn together."""
        is_outer = not body.kinds.isdisjoint((ForAll, Extreme, Optimiser))
        shared, length = self._fresh(), _OUTER if is_outer else self._probes
        loops, tests, values = list[Loop](), list[Expr](), dict[str, Expr]()
        for variable in variables:
            name, facts, probes = variable.index.name, list(variable.facts), self._fresh()
            if any(
                isinstance(fact, Member) and fact.element is variable.index and fact.space in ("integers", "range")
                for fact in facts
            ):
                index = self._fresh()
                self.values[probes.name] = self._integers(variable, body, is_outer)
                loops.append(Loop(index, ZERO, lift(len(self.values[probes.name])), TRUE))
                facts = [fact for fact in facts if fact is not whole(variable.index)]
            else:
                index, space, sizes = shared, "reals", Sizes()
                if (
                    facts
                    and isinstance(first := facts[0], Member)
                    and first.element is variable.index
                    and first.space in SPACES
                ):
                    space, sizes, facts = first.space, self._sizes(space_shape(first.space, first.args)), facts[1:]
                self.values[probes.name] = self._reals(space, sizes, length, len(variables) == 1)
            where = substitute(self.of(all_of(facts)), values := values | {name: Index(probes, (index,))})
            tests.append(where)
        if len(loops) < len(variables):
            loops.append(Loop(shared, ZERO, lift(length), TRUE))
        last = loops.pop()
        return (*loops, Loop(last.index, ZERO, last.stop, all_of(tests))), substitute(self.of(body), values)

    def _integers(self, variable: Variable, body: Expr, is_outer: bool) -> Floats:
        starts = (
            fact.right
            for fact in variable.facts
            if isinstance(fact, Rel) and fact.op == ">=" and fact.left is variable.index
        )
        start = max((int(bound.value) for bound in starts if isinstance(bound, Num)), default=-2)
        ends = [
            self._tables[node.base.name] - max(offset_of(node.indices[0], variable.index) or 0, 0)
            for node in body.walk()
            if isinstance(node, Index) and isinstance(node.base, Sym) and node.base.name in self._tables
        ]
        if ends:
            return np.arange(min(start, min(ends) - 1), min(ends), dtype=float)
        has_means = any(isinstance(node, Named) and node.name == MEAN for node in body.walk())
        far = [] if is_outer else [12] if has_means else [12, 100]
        return np.array([*range(start, max(self._horizon, start + 2) + 1), *(start + each for each in far)], float)

    def _reals(self, space: str, sizes: Sizes, length: int, is_alone: bool) -> Floats:
        values = Draws(self._rng, length, 1).of(Parameter("", kind=space), sizes)
        if space != "reals":
            return values
        each = (length, *(1 for _ in sizes))
        values = values * self._rng.choice([1, -1], each) + self._rng.choice(_NUDGES, each) * self._rng.choice(
            [0, 1, 1], values.shape
        )
        values = np.where(
            self._rng.random(each) < 0.15 * (np.prod(sizes) > 1), self._rng.integers(0, 2, values.shape), values
        )
        if is_alone and np.prod(sizes) == 1:
            values[: len(_FIRST)] = _FIRST[:length].reshape(-1, *sizes)
        return np.asarray(values)

    def _fresh(self) -> Sym:
        return Sym(f"_probe{next(self._numbers)}")
