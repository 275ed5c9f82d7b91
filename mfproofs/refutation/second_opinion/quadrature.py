"""Moments as finite sums: over the outcomes of a law, or over the nodes of the trapezoidal rule for its density.

The sums are trees in the laws' parameters, so the evaluator takes them under loops and derivatives like any other.
The densities are written here afresh, and nothing is taken from the table of laws.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, count, product
from typing import NamedTuple

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.language.random_variables import law_shown
from mfproofs.language.reader import read
from mfproofs.language.shapes import Shapes
from mfproofs.refutation.second_opinion.grids import Grid, Support, table
from mfproofs.terms.entries import free_in
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.laws import Draw, Drawn
from mfproofs.terms.problem import Problem, RandomVariable
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    HALF,
    ONE,
    PI,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    Given,
    If,
    Index,
    Loop,
    Moment,
    Named,
    Sym,
    add,
    all_of,
    call,
    conjuncts,
    eq,
    lift,
    mul,
    ne,
)

_MOST_OUTCOMES = 600
_MOST_COORDINATES = 3
_MOST_MEMBERS = 9
_NODES = {1: 400, 2: 48, 3: 20}
"""For each coordinate of the fine rule, by their number."""


class _Draw(NamedTuple):
    """A value as a tree in the indices of some loops, the weight of each, and the density or the mass there."""

    value: Expr
    weight: Expr
    density: Expr | None = None


@dataclass
class _Axis:
    """The loop over one coordinate. It has `outcomes`, or else runs over nodes in its support."""

    index: Sym
    outcomes: Expr | None = None
    support: Support = "real"


class Quadrature:
    """Writes the moments at one point as sums. Their nodes are arrays in `point(grid)`.

    If it `checks_tails`, a sum whose terms still rise at an end of a rule has no known value.
    """

    def __init__(self, problem: Problem, point: Point, checks_tails: bool = False) -> None:
        self._problem, self._point, self._checks_tails = problem, point, checks_tails
        self._names = (Sym(f"_node{k}") for k in count())
        self._axes: list[_Axis] = []
        self._sums: dict[Expr, Expr] = {}
        self._tables: dict[str, tuple[Support, int]] = {}

    @property
    def is_exact(self) -> bool:
        """Whether all the laws so far had finitely many outcomes."""
        return not self._tables

    def point(self, grid: Grid) -> Point:
        # Each axis has its own shift, which keeps the nodes off the lines where poles and jumps lie.
        shifts = (math.log(math.pi + k) % 1 for k in count())
        tables = {name: table(*rule, grid, next(shifts)) for name, rule in self._tables.items()}
        return {**self._point, **tables, **{f"{name}count": rows.shape[1] for name, rows in tables.items()}}

    def written(self, expr: Expr) -> Expr:
        if Moment in expr.kinds and expr not in self._sums:
            self._sums[expr] = self._rewritten(expr)
        return self._sums.get(expr, expr)

    def _rewritten(self, expr: Expr) -> Expr:
        if isinstance(expr, Named):
            return self.written(expr.body)
        match expr.map(self.written):
            case Moment(kind, (Drawn((Draw(z, shown),), body),)):
                variable = law_shown(shown, Shapes(self._problem), read).variable(())
                draw = self._draw(variable.law, *variable.parameters)
                if kind == "Var" or (kind == "entropy" and draw.density is None):
                    raise Unsupported("no quadrature is known for this moment")
                function = -log(draw.density) if kind == "entropy" and draw.density else body
                return self._summed(draw.weight, substitute(function, {z.name: draw.value}))
            case Moment("E", (x,)):
                return self._mean(x)
            case Moment("Var" | "Cov", args):
                return self._mean(mul(x - self._mean(x) for x in (args[0], args[-1])))
            case Moment("entropy", (x,)):
                return self._entropy(x)
            case Moment():
                raise Unsupported("no quadrature is known for this moment")
            case other:
                return other

    def _mean(self, body: Expr) -> Expr:
        if self._problem.has_outcomes:
            raise Unsupported("no quadrature is known for variables that may depend on each other")
        draws: dict[str, _Draw] = {}
        for name in filter(self._problem.ancestors(body.free).__contains__, self._problem.random):
            draws[name] = self._family(name, body, {earlier: draw.value for earlier, draw in draws.items()})
        body = substitute(self._within_families(body), {name: draw.value for name, draw in draws.items()})
        return self._summed(mul(draw.weight for draw in draws.values()), body)

    def _entropy(self, x: Expr) -> Expr:
        while isinstance(x, Named):
            x = x.body
        base, indices = (x.base, x.indices) if isinstance(x, Index) else (x, ())
        variable = self._problem.random[base.name] if isinstance(base, Sym) else None
        if variable is None or len(indices) != len(variable.indices):
            raise Unsupported("no quadrature is known for the entropy of an entry")
        draw = self._draw(variable.law, *_of_member(variable, variable.parameters, indices))
        if draw.density is None:
            raise Unsupported("no quadrature is known for the entropy of an array")
        return self._summed(draw.weight, -log(draw.density))

    def _summed(self, weight: Expr, body: Expr) -> Expr:
        """The sum over the axes that have been made since the last one."""
        axes, self._axes = self._axes, []
        coordinates = [axis for axis in axes if axis.outcomes is None]
        outcomes = math.prod(self._integer(axis.outcomes) for axis in axes if axis.outcomes)
        if len(coordinates) > _MOST_COORDINATES or outcomes * 6 ** len(coordinates) > _MOST_OUTCOMES:
            raise Unsupported("too many outcomes")
        self._tables |= {f"{axis.index.name}s": (axis.support, _NODES[len(coordinates)]) for axis in coordinates}
        loops = tuple(Loop(axis.index, ZERO, axis.outcomes or Sym(f"{axis.index.name}scount"), TRUE) for axis in axes)
        term = If(ne(weight, 0), weight * body, ZERO)
        ends = (Index(Sym(f"{axis.index.name}s"), (lift(row), axis.index)) for axis in coordinates for row in (2, 3))
        decays = all_of(Fold("sum", loops, call("abs", term) * end) <= 0 for end in ends)
        total = Fold("sum", loops, term) if loops else body
        return Given(decays, total) if self._checks_tails else total

    def _family(self, name: str, body: Expr, earlier: dict[str, Expr]) -> _Draw:
        variable, draws = self._problem.random[name], []
        length = self._members(name, body)
        for member in product(map(lift, range(length)), repeat=len(variable.indices)):
            [valid] = _of_member(variable, [variable.valid], member)
            fixed = all_of(part for part in conjuncts(valid) if part.free.isdisjoint(earlier))
            if evaluate(fixed, self._point, Balls(), self._problem) is not Truth.HOLDS:
                raise Unsupported("a law is not surely in range")
            parameters = _of_member(variable, variable.parameters, member)
            if any(self._problem.random[other].indices for other in free_in(*parameters) & earlier.keys()):
                raise Unsupported("no quadrature is known for a law that depends on a family")
            draws.append(self._draw(variable.law, *(substitute(each, earlier) for each in parameters)))
        values = [draw.value for draw in draws]
        for _ in variable.indices:
            values = [self._array(values[k : k + length]) for k in range(0, len(values), length)]
        return _Draw(values[0], mul(draw.weight for draw in draws))

    def _members(self, name: str, body: Expr) -> int:
        """How many members of a family the tree seems to read, along each of its indices."""
        rank = len(self._problem.random[name].indices)
        reads = (node for node in body.walk() if isinstance(node, Index) and node.base is Sym(name))
        ends = [index + 1 for read in reads for index in read.indices[:rank]]
        if not all(end.free <= self._point.keys() for end in ends):
            ends += [loop.stop for loop in self._problem.claim.walk() if isinstance(loop, Loop)]
        length = max((self._integer(end) for end in ends if end.free <= self._point.keys()), default=1) if rank else 1
        if length < 1 or length**rank > _MOST_MEMBERS:
            raise Unsupported("too many members")
        return length

    def _within_families(self, body: Expr) -> Expr:
        """The tree, made unknown wherever it reads a member that has not been drawn."""

        def visit(node: Expr) -> Expr:
            if node.free.isdisjoint(self._problem.random):
                return node
            match node.map(visit):
                case Index(Sym(name), indices) as read if name in self._problem.random:
                    members = indices[: len(self._problem.random[name].indices)]
                    return Given(all_of(index < self._members(name, body) for index in members), read)
                case other:
                    return other

        return visit(body)

    def _draw(self, law: str, *parameters: Expr) -> _Draw:
        match law, parameters:
            case "Bernoulli", (p,):
                k = self._outcome(lift(2))
                mass: Expr = If(eq(k, 1), p, 1 - p)
                return _Draw(k, mass, mass)
            case "Categorical", (phi,):
                k = self._outcome(lift(self._length(phi)))
                return _Draw(k, Index(phi, (k,)), Index(phi, (k,)))
            case "Poisson", (rate,):
                k, _ = self._node("natural")
                return _Draw(k, mass := exp(k * log(rate) - rate - call("loggamma", k + 1)), mass)
            case "Uniform", (a, b):
                u, step = self._node("unit")
                return _Draw(a + (b - a) * u, step, 1 / (b - a))
            case "Beta", (a, b):
                u, step = self._node("unit")
                scale = call("loggamma", a + b) - call("loggamma", a) - call("loggamma", b)
                density = exp((a - 1) * log(u) + (b - 1) * log(1 - u) + scale)
                return _Draw(u, density * step, density)
            case "Gamma", (a, rate):
                x, step = self._node("positive")
                density = exp((a - 1) * log(x) - x - call("loggamma", a))
                return _Draw(x / rate, density * step, density * rate)
            case "Normal", (m, var):
                z, step = self._node("real")
                density = exp(-z * z / 2) / sqrt(2 * PI)
                return _Draw(m + sqrt(var) * z, density * step, density / sqrt(var))
            case "Rademacher", ():
                return _Draw(2 * self._outcome(lift(2)) - 1, HALF, HALF)
            case "Binomial", (m, p):
                k = self._outcome(m + 1)
                return _Draw(k, mass := call("binomial", m, k) * p**k * (1 - p) ** (m - k), mass)
            case "Geometric", (p,):
                k, _ = self._node("natural")
                return _Draw(k + 1, p * (1 - p) ** k, p * (1 - p) ** k)
            case "Laplace", (m, scale):
                sign, size = self._draw("Rademacher"), self._draw("Gamma", ONE, ONE)
                return _Draw(m + scale * sign.value * size.value, size.weight / 2, exp(-size.value) / (2 * scale))
            case "LogNormal", (m, var):
                normal = self._draw("Normal", m, var)
                return _Draw(exp(normal.value), normal.weight)
            case "InverseGamma", (a, scale):
                inverse = self._draw("Gamma", a, scale)
                return _Draw(1 / inverse.value, inverse.weight)
            case "MultivariateNormal", (m, cov):
                return self._normal_vector(m, cov)
            case "Dirichlet", (alpha,):
                return self._shares([_entry(alpha, k) for k in range(self._length(alpha))])
            case "Graph", (p,):
                return self._graph(p)
        raise Unsupported("no quadrature is known for this law")

    def _normal_vector(self, m: Expr, cov: Expr) -> _Draw:
        """The mean plus the Cholesky factor times independent standard normals."""
        size = self._length(m)
        if size > _MOST_COORDINATES:
            raise Unsupported("too many outcomes")
        draws, root = [self._draw("Normal", ZERO, ONE) for _ in range(size)], dict[tuple[int, int], Expr]()
        for j, i in combinations_with_replacement(range(size), 2):
            rest = _entry(cov, i, j) - add(root[i, k] * root[j, k] for k in range(j))
            root[i, j] = sqrt(rest) if i == j else rest / root[j, j]
        entries = [_entry(m, i) + add(root[i, j] * draws[j].value for j in range(i + 1)) for i in range(size)]
        return _Draw(self._array(entries), mul(draw.weight for draw in draws))

    def _shares(self, weights: list[Expr]) -> _Draw:
        """Each share is a beta variable's part of what those before it have left."""
        draws = [self._draw("Beta", weight, add(weights[k + 1 :])) for k, weight in enumerate(weights[:-1])]
        parts = [*(draw.value for draw in draws), ONE]
        shares = [part * mul(1 - earlier for earlier in parts[:k]) for k, part in enumerate(parts)]
        return _Draw(self._array(shares), mul(draw.weight for draw in draws))

    def _graph(self, p: Expr) -> _Draw:
        nodes = range(self._length(p))
        edges = {pair: self._draw("Bernoulli", _entry(p, *pair)) for pair in combinations(nodes, 2)}
        rows = ([ZERO if i == j else edges[min(i, j), max(i, j)].value for j in nodes] for i in nodes)
        return _Draw(self._array(list(map(self._array, rows))), mul(edge.weight for edge in edges.values()))

    def _outcome(self, outcomes: Expr) -> Expr:
        self._axes.append(_Axis(next(self._names), outcomes))
        return self._axes[-1].index

    def _node(self, support: Support) -> tuple[Expr, Expr]:
        """A node, and the length that it stands for."""
        self._axes.append(_Axis(index := next(self._names), support=support))
        rows = Sym(f"{index.name}s")
        return Index(rows, (ZERO, index)), Index(rows, (ONE, index))

    def _array(self, entries: Sequence[Expr]) -> Expr:
        index, chosen = next(self._names), entries[-1]
        for k, entry in enumerate(entries[:-1]):
            chosen = If(eq(index, k), entry, chosen)
        return Array((Loop(index, ZERO, lift(len(entries)), TRUE),), chosen)

    def _length(self, array: Expr) -> int:
        return len(evaluate(array, self._point, FLOATS, self._problem))

    def _integer(self, expr: Expr) -> int:
        return int(np.nan_to_num(evaluate(expr, self._point, FLOATS, self._problem)))


def _of_member(variable: RandomVariable, trees: Sequence[Expr], member: Sequence[Expr]) -> list[Expr]:
    values = {index.name: value for index, value in zip(variable.indices, member, strict=True)}
    return [substitute(tree, values) for tree in trees]


def _entry(array: Expr, *indices: int) -> Expr:
    return Index(array, tuple(map(lift, indices)))
