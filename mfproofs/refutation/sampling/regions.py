"""The points of one layout that meet a problem's hypotheses, as rows of floats and as exact points.

A row meets them up to rounding. Whether an exact point does is for the kernel to confirm.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.floats import FLOATS, Floats
from mfproofs.evaluation.numbers.system import HOLDS, Gap, Truths, Values
from mfproofs.evaluation.numbers.traced import Traced, tree_of
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.evaluation.tensors import Tensor
from mfproofs.heuristics import rounding
from mfproofs.refutation.sampling import draws
from mfproofs.refutation.sampling.constraints import constraints_of, entry_names
from mfproofs.refutation.sampling.draws import Box, Mix, Rows
from mfproofs.refutation.sampling.float_error import FloatBatch
from mfproofs.refutation.sampling.parametrisation import Parametrisation
from mfproofs.refutation.sampling.sizes_and_indices import Layout
from mfproofs.terms.entries import free_in
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, Expr, Num, Relation, Sym, all_of
from mfproofs.terms.work import spend

_ROUNDING = 1e-11


class _Lenient(Floats):
    """Floats in which an equation holds up to rounding."""

    def compare(self, op: Relation, x: Values) -> Truths:
        return super().compare("<=", np.abs(x) - _ROUNDING) if op == "==" else super().compare(op, x)


class Region:
    """`targets` are further statements that drawn points should meet, though they need not.

    A row has a column for each of `variables`, which lies within `box` and belongs to the array numbered in `groups`.
    The variables in `solved` are computed from the others, and the columns in `free` are those that a change can move.
    """

    def __init__(self, problem: Problem, layout: Layout, targets: Sequence[Expr] = ()) -> None:
        self.problem, self.layout = problem, layout
        self.variables = [entry for name, shape in layout.shapes.items() for entry in entry_names(name, shape)]
        self._columns = {name: column for column, name in enumerate(self.variables)}
        counts = [math.prod(shape) for shape in layout.shapes.values()]
        self.groups = np.repeat(np.arange(len(counts)), counts)
        self._spans = {
            name: slice(end - count, end)
            for name, count, end in zip(layout.shapes, counts, np.cumsum(counts), strict=True)
        }
        self.constraints = constraints_of((*problem.hypotheses, *targets), layout.values, layout.shapes)
        self._recipe = recipe = Parametrisation(self.variables, self.constraints)
        limits = [(each.low, each.high, each.is_low_open, each.is_high_open) for each in recipe.intervals.values()]
        self.box = Box(*np.array(limits, float).reshape(-1, 4).T)
        self._is_integer = np.array([name in recipe.integers for name in self.variables], bool)
        self._solution_trees = [tree for trees in recipe.solutions.values() for tree in trees]
        self.solved = frozenset(recipe.solutions)
        # A variable with several solutions takes the one nearest to its column, so that column still matters.
        self.free = np.flatnonzero([len(recipe.solutions.get(name, ())) != 1 for name in self.variables])

    @staticmethod
    def of_numbers(names: Iterable[str], facts: tuple[Expr, ...]) -> Region:
        """The region of facts without arrays or sizes. Its columns are the names, in their order."""
        return Region(Problem(TRUE, facts), Layout({}, dict.fromkeys(names, ()), largest=1, is_regular=True))

    def draw(self, rng: np.random.Generator, count: int, *mixes: Mix) -> Rows:
        """Those of `count` random rows of each mix that meet the hypotheses, in floats."""
        count = count if self.variables else 1
        drawn = []
        for mix in mixes:
            spend(300 + count * len(self.variables) / 4)
            drawn.append(self.admitted(self.candidates(rng, count, mix)))
        return np.vstack(drawn)

    def draw_enough(self, rng: np.random.Generator, enough: int, *rounds: tuple[int, Sequence[Mix]]) -> Rows:
        """What `draw` gives for each count and its mixes in turn, until there are enough rows."""
        rows = np.zeros((0, len(self.variables)))
        for count, mixes in rounds:
            rows = np.vstack([rows, self.draw(rng, count, *mixes)])
            if len(rows) >= enough or not self.variables:
                break
        return rows

    def candidates(self, rng: np.random.Generator, count: int, mix: Mix) -> Rows:
        """Random rows that follow the parametrisation, and so are likely to meet the hypotheses."""
        with FLOATS.active():
            rows = draws.draw(rng, count, self.box, self.groups, mix)
            self._make_definite(rows, rng, mix)
            rows = np.where(self._is_integer, np.round(rows), rows)
            for name, bounds in self._recipe.bounds.items():
                column = self._columns[name]
                rows[:, column] = draws.redraw(rng, rows[:, column], self._between(rows, column, bounds), mix)
            for name, solutions in self._recipe.solutions.items():
                if len(solutions) > 1:
                    options = _options(self._evaluator(rows, solutions), solutions, count)
                    rows[:, self._columns[name]] = options[rng.integers(0, len(solutions), count), np.arange(count)]
        return self.complete(self.normalised(rows))

    def normalised(self, rows: Rows) -> Rows:
        """The rows, with the variables that must have a given total scaled to it, so that none is singled out."""
        rows = rows.copy()
        for name, solutions in self._recipe.solutions.items() if self._recipe.totals else ():
            if len(solutions) == 1 and isinstance(solutions[0], Sym):
                rows[:, self._columns[name]] = rows[:, self._columns[solutions[0].name]]
        for total in self._recipe.totals:
            columns, slopes = [self._columns[name] for name in total if name], [total[name] for name in total if name]
            with FLOATS.active():
                rows[:, columns] /= (rows[:, columns] @ slopes)[:, None] / -total[""]
        return rows

    def complete(self, rows: Rows) -> Rows:
        """The rows, with integers rounded and equations solved."""
        rows = np.where(self._is_integer, np.round(rows), rows) + 0.0
        with FLOATS.active():
            here = self._evaluator(rows, self._solution_trees)
            for name, solutions in self._recipe.solutions.items():
                column = rows[:, self._columns[name]]
                if len(solutions) == 1:
                    column[:] = here.value(solutions[0]).values
                else:
                    options = _options(here, solutions, len(rows))
                    column[:] = options[_nearest(options, column), np.arange(len(rows))]
        return rows

    def admits(self, rows: Rows) -> NDArray[np.bool_]:
        if not len(rows):
            return np.zeros(0, bool)
        truths = evaluate(all_of(self.problem.hypotheses), self.batch(rows), _Lenient(), self.problem, batch=True)
        return np.asarray((truths == HOLDS) & np.isfinite(rows).all(1))

    def admitted(self, rows: Rows) -> Rows:
        return rows[self.admits(rows)]

    def floats(self, rows: Rows) -> FloatBatch:
        return FloatBatch(self.batch(rows), self.problem)

    def batch(self, rows: Rows) -> Point:
        """The rows, as `evaluate` takes a batch."""
        fixed = {
            name: np.asarray(value)[None] if np.ndim(value) else value for name, value in self.layout.values.items()
        }
        fixed[""] = np.zeros(len(rows))  # It gives the batch its length where no name does.
        return fixed | {
            name: rows[:, self._spans[name]].reshape(-1, *shape) for name, shape in self.layout.shapes.items()
        }

    def exact(self, row: Rows) -> Point:
        """The exact point that a row stands for. Raises `Unsupported` if its equations have no solution there."""
        spend(10 * len(row))
        entries: dict[str, Any] = dict(zip(self.variables, map(rounding.exact, row.tolist()), strict=True))
        numbers = Traced(64, lambda _: False)
        with numbers.active(), FLOATS.active():
            rough = self._evaluator(row[None], self._solution_trees)
            here = Evaluator(numbers, {name: Tensor(numbers.convert(entries[name])) for name in rough.bound})
            for name, solutions in self._recipe.solutions.items():
                choice = _nearest(_options(rough, solutions, 1), row[self._columns[name]])[0] if solutions[1:] else 0
                here.bound[name] = here.value(solutions[choice])
                value = np.asarray(here.bound[name].values).item()
                if isinstance(value, Gap):
                    raise Unsupported("an equation has no solution here")
                tree = tree_of(value)
                entries[name] = tree.value if isinstance(tree, Num) else tree
        return self.assemble(entries)

    def assemble(self, entries: dict[str, Any]) -> Point:
        """The point that has these exact values for the variables."""
        flat = np.empty(len(self.variables), object)
        flat[:] = [
            int(entries[name]) if is_integer and not isinstance(entries[name], Expr) else entries[name]
            for name, is_integer in zip(self.variables, self._is_integer, strict=True)
        ]
        arrays = {name: flat[self._spans[name]].reshape(shape).tolist() for name, shape in self.layout.shapes.items()}
        return {**self.layout.values, **arrays}

    def _make_definite(self, rows: Rows, rng: np.random.Generator, mix: Mix) -> None:
        """Put `F @ F.T` and a multiple of the identity in place of each matrix `F` that must be definite.

        One that need only be semidefinite gets no such multiple, and its `F` loses some columns.
        """
        count = len(rows)
        for name in self.constraints.definite:
            factor = rows[:, self._spans[name]].reshape(count, *self.layout.shapes[name])
            ridge = rng.choice([1, 1 / 64] if mix.reach else [1], (count, 1, 1)) * np.eye(factor.shape[-1])
            rows[:, self._spans[name]] = (factor @ factor.mT + ridge).reshape(count, -1)
        for name in self.constraints.semidefinite:
            factor = rows[:, self._spans[name]].reshape(count, *self.layout.shapes[name])
            # Only a factor of whole numbers keeps a singular product semidefinite in floating point.
            factor = np.round(2 * factor) * (rng.random((count, 1, factor.shape[-1])) < 3 / 4)
            rows[:, self._spans[name]] = (factor @ factor.mT / 4).reshape(count, -1)

    def _evaluator(self, rows: Rows, trees: Sequence[Expr]) -> Evaluator:
        """It reads the rows as they are when a tree is first asked for."""
        return Evaluator(FLOATS, {name: Tensor(rows[:, self._columns[name]]) for name in free_in(*trees)})

    def _between(self, rows: Rows, column: int, bounds: Sequence[tuple[Expr, Expr]]) -> Box:
        here = self._evaluator(rows, [tree for pair in bounds for tree in pair])
        low, high = self.box.low[column], self.box.high[column]
        for pair in bounds:
            slope, rest = (here.value(tree).values for tree in pair)
            low = np.where(slope > 0, np.fmax(low, -rest / slope), low)
            high = np.where(slope < 0, np.fmin(high, -rest / slope), high)
        return Box(low, high)


def _options(here: Evaluator, solutions: Sequence[Expr], count: int) -> Rows:
    return np.array([np.full(count, here.value(solution).values) for solution in solutions])


def _nearest(options: Rows, wanted: Any) -> Any:
    return np.nan_to_num(np.abs(options - wanted), nan=np.inf).argmin(0)
