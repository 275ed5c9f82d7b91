"""Random points that meet a problem's assumptions, to tell in a millisecond which claims are worth a proof.

>>> sample = StepSample(ProblemText("x*y == 1", ("y == 1/x", "x > 0")))
>>> sample.share_true("x*y == 1"), sample.share_true("x*y == 2")
(1.0, 0.0)
"""

import ast
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from mfproofs.documents.deciding.sampling.floats import Cell, FormulaEvaluator, NoValue, parsed
from mfproofs.documents.deciding.sampling.quadrature import QuadratureEvaluator
from mfproofs.documents.findings import ProblemText

_POINTS, _SOLVED_POINTS, _FEWEST = 240, 30, 3
_RISING = {ast.Lt: True, ast.LtE: True, ast.Gt: False, ast.GtE: False}
_LEAST_SURE = 0.2
_LAYOUTS, _TRIES = 2, 60
_NEWTON_STEPS, _MOST_UNKNOWNS, _MOST_SOLVING = 14, 50, 12_000
_DECLARATION = re.compile(r"(\w+) in (reals|symmetric|positive_definite|positive_semidefinite|simplex)\((.*)\)")
_ORDER = re.compile(r"(.*) == (.*) \+ O\((.*), \((\w+), (0|oo)\)\)")


@lru_cache(maxsize=8192)
def _drawn(cell: Cell) -> Any:
    """By turns in (0, 1), near 1, of any size, and of either sign."""
    uniform = np.random.default_rng(zlib.crc32(repr(cell).encode())).random((_POINTS // 6, 6))
    small, middling = 0.05 + 0.9 * uniform, 0.3 + 2.2 * uniform
    columns = [small, middling, np.exp(5 * uniform - 2.5), small / 3, 4 * uniform - 2, 6 * uniform - 2]
    return np.stack([column[:, k] for k, column in enumerate(columns)], axis=1).ravel()


class _Points:
    """Points with the same integers. `valid` marks those that meet the assumptions."""

    def __init__(self, problem: ProblemText, integers: dict[str, int], tight: Collection[str]) -> None:
        self.integers, self.count, self.work = integers, _POINTS, 0
        self.is_one_sided = False
        self.solved: dict[Cell, Any] = {}
        self.shapes: dict[str, tuple[str, tuple[int, ...]]] = {}
        self.let = _definitions(problem)
        self.laws = {key.partition("[")[0]: parsed(law) for key, law in problem.random.items()}
        conditions = []
        for assumption in problem.assume:
            if (declared := _DECLARATION.fullmatch(assumption)) and declared[1] not in self.shapes:
                lengths = tuple(self.evaluator()(parsed(length)) for length in declared[3].split(", "))
                self.shapes[declared[1]] = declared[2], lengths
            else:
                conditions.append(assumption)
        self._solve([parsed(condition) for condition in conditions if " == " in condition or condition in tight])
        self.valid = self._meeting(conditions)
        if self.valid.sum() < _FEWEST and not self.solved:
            self._move_within([parsed(condition) for condition in conditions])
            self.valid = self._meeting(conditions)
        if not self.valid.any() and not tight and not self._has_false_constant(conditions):
            self.is_one_sided = True
            self._solve([parsed(condition) for condition in conditions])
            self.valid = self._meeting(conditions)

    def _has_false_constant(self, conditions: list[str]) -> bool:
        """Whether a condition on the integers alone fails, which no move of a real unknown can mend."""
        evaluate = self.evaluator()
        return any(not np.ndim(truth := evaluate(parsed(each))) and not truth for each in conditions)

    def _meeting(self, conditions: list[str]) -> Any:
        evaluate, valid = self.evaluator(), np.ones(self.count, dtype=bool)
        evaluate.tolerance = 1e-11
        for condition in conditions:
            valid &= evaluate(parsed(condition))
        return valid

    def _move_within(self, conditions: list[ast.expr]) -> None:
        """Draw each number that breaks a bound on it again, between its bounds or not far beyond the one it has."""
        bounds = [each for each in _bounds(conditions) if each[0] not in self.evaluator().names | self.shapes]
        for text in dict.fromkeys(each[0] for each in bounds):
            low, high, evaluate = np.full(self.count, -np.inf), np.full(self.count, np.inf), self.evaluator()
            for _, is_lower, bound in (each for each in bounds if each[0] == text):
                low, high = (np.fmax(low, evaluate(bound)), high) if is_lower else (low, np.fmin(high, evaluate(bound)))
            old, reach = self._cell((text, ())), np.abs(_drawn((text, (0,))))
            new = low + (high - low) * reach / (1 + reach)
            new = np.where(np.isinf(low), high - reach, np.where(np.isinf(high), low + reach, new))
            self.solved[text, ()] = np.where((low < old) & (old < high), old, new)

    def _cell(self, cell: Cell) -> Any:
        return self.solved[cell] if cell in self.solved else _drawn(cell)[: self.count]

    def evaluator(self, cell: Callable[[Cell], Any] | None = None) -> QuadratureEvaluator:
        evaluate = QuadratureEvaluator(cell or self._cell, self.integers, self.shapes, self.let)
        evaluate.laws = self.laws
        return evaluate

    def _residuals(self, equations: list[ast.expr], cell: Any) -> Any:
        evaluate = self.evaluator(cell)
        evaluate.residuals, evaluate.is_one_sided = [], self.is_one_sided
        for equation in equations:
            if isinstance(equation, ast.BoolOp) and isinstance(equation.op, ast.Or):
                evaluate(equation.values[-1])
            else:
                evaluate(equation)
        self.work += evaluate.work
        if self.work > _MOST_SOLVING:
            raise NoValue
        # A residual that has no unknown is the same at all points, and is given just once.
        rows = [row for residual in evaluate.residuals for row in residual]
        return np.array(np.broadcast_arrays(*rows)) if rows else None

    def _solve(self, equations: list[ast.expr]) -> None:
        """Move each point onto the equations by the least steps of Gauss and Newton."""
        touched: dict[Cell, Any] = {}
        if self._residuals(equations, lambda cell: touched.setdefault(cell, _drawn(cell))) is None or not touched:
            return
        if len(touched) > _MOST_UNKNOWNS:
            raise NoValue
        self.count, unknowns = _SOLVED_POINTS, len(touched)
        values = np.array([self.solved.get(cell, drawn)[: self.count] for cell, drawn in touched.items()])
        nudges = 1e-7 * np.eye(unknowns, unknowns + 1, 1)[..., None]
        for _ in range(_NEWTON_STEPS):
            nudged = dict(zip(touched, (values[:, None] + nudges).reshape(unknowns, -1), strict=True))
            residuals = self._residuals(equations, nudged.__getitem__).reshape(-1, unknowns + 1, self.count)
            residuals = np.nan_to_num(residuals, nan=0, posinf=0, neginf=0).transpose(2, 0, 1).clip(-1e50, 1e50)
            if (np.abs(residuals[..., 0]).max(axis=1) < 1e-14).mean() > 0.7:
                break
            # Steps in proportion to each value keep its sign, where that can be done.
            scale = np.abs(values.T)[:, None] + 1e-3
            slopes = (residuals[..., 1:] - residuals[..., :1]) / 1e-7 * scale
            step = (np.linalg.pinv(slopes, 1e-6) @ residuals[..., :1])[..., 0]
            step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / _stride(self.count), 1)
            values = values - (step * scale[:, 0]).T
        self.solved = dict(zip(touched, values, strict=True))


def _bounds(conditions: list[ast.expr]) -> Iterator[tuple[str, bool, ast.expr]]:
    """Each name that is one side of an inequality, whether the other side is below it, and that side."""
    for each in conditions:
        if isinstance(each, ast.Compare) and len(each.ops) == 1 and type(each.ops[0]) in _RISING:
            low, high = (each.left, each.comparators[0])[:: 1 if _RISING[type(each.ops[0])] else -1]
            sides = (high, True, low), (low, False, high)
            yield from ((side.id, is_lower, other) for side, is_lower, other in sides if isinstance(side, ast.Name))


def _stride(count: int) -> Any:
    """The longest relative step at each point. Every other one may cross zero."""
    return np.where(np.arange(count) % 12 < 6, 0.8, 3.0)[:, None]


def _definitions(problem: ProblemText) -> dict[str, tuple[list[str], ast.expr]]:
    heads = {key: re.findall(r"\w+", key) for key in problem.let}
    return {heads[key][0]: (heads[key][1:], parsed(body)) for key, body in problem.let.items()}


class StepSample:
    """It is false if no point was found. The inequalities among the assumptions that are `tight` only just hold."""

    def __init__(self, problem: ProblemText, tight: Collection[str] = ()) -> None:
        self.batches: list[_Points] = []
        self.work = 0
        """How many operations it has taken so far."""
        with np.errstate(all="ignore"), suppress(NoValue):
            for integers in _layouts(problem):
                with suppress(NoValue, np.linalg.LinAlgError):
                    points = _Points(problem, integers, tight)
                    self.batches += [points] * bool(points.valid.any())
                    self.work += 3 * points.work

    def __len__(self) -> int:
        return sum(int(points.valid.sum()) for points in self.batches)

    def share_true(self, claim: str, hurry: bool = False, roughly: bool = False) -> float | None:
        """The share of the points at which a claim holds. In a hurry, the first that show it false are enough."""
        true = total = 0
        for points in self.batches:
            evaluate = points.evaluator()
            evaluate.tolerance = 1e-3 if roughly else evaluate.tolerance
            with np.errstate(all="ignore"), suppress(NoValue):
                truth, sure = _truth(evaluate, claim), points.valid & np.logical_not(evaluate.unsure)
                if _LEAST_SURE * points.valid.sum() <= sure.sum():
                    true, total = true + int((sure & truth).sum()), total + int(sure.sum())
            self.work += evaluate.work + 3 * len(claim)
            if hurry and total and true <= total / 2:
                break
        return true / total if total else None


def _truth(evaluate: FormulaEvaluator, claim: str) -> Any:
    order = _ORDER.fullmatch(claim)
    if not order:
        return evaluate(parsed(claim))
    ratios = []
    for size in (1e-2, 1e-4) if order[5] == "0" else (100, 10_000):
        evaluate.names[order[4]] = size
        ratios.append(np.abs(evaluate(parsed(f"(({order[1]}) - ({order[2]}))/({order[3]})"))))
    return ratios[1] <= 8 * ratios[0] + 1e-3


def _layouts(problem: ProblemText) -> list[dict[str, int]]:
    """Small values for the sizes and indices, which meet the assumptions on them alone."""
    text = " ".join([problem.claim, *problem.assume, *problem.let.values(), *problem.random.values()])
    declared = [head[1] for each in problem.assume if (head := re.match(r"(\w+) in (integers|range)", each))]
    names = sorted({*declared, *re.findall(r"\bsize\d+\b", text)})
    words = {"in", "range", "integers", "and", "or", "not", *names}
    conditions = [parsed(each) for each in problem.assume if set(re.findall(r"[A-Za-z_]\w*", each)) <= words]
    if not names:
        return [{}]
    sizes = [key for key in names if not any(each.startswith(f"{key} in range") for each in problem.assume)]
    found: list[dict[str, int]] = []
    for layout in chain(_candidates(names, sizes), _beyond_bounds(names, conditions)):
        evaluate = FormulaEvaluator(_drawn, layout, {}, {})
        if layout not in found and all(evaluate(condition) for condition in conditions):
            found.append(layout)
        if len(found) == _LAYOUTS:
            break
    return found


def _candidates(names: list[str], sizes: list[str]) -> Iterator[dict[str, int]]:
    """At first the sizes are small and differ, so that nothing holds by their being 1 or equal."""
    rng = np.random.default_rng(0)
    for attempt in range(_TRIES):
        layout = {key: int(rng.integers(4 if attempt < _TRIES / 2 else 8)) for key in names}
        if attempt < _TRIES / 3:
            layout |= {
                key: 2 + int(rank) % 3 for key, rank in zip(sizes, rng.permutation(max(len(sizes), 2)), strict=False)
            }
        yield layout | {key: 2 + layout[key] % 2 for key in sizes if key.startswith("size") and not 1 < layout[key] < 4}


def _beyond_bounds(names: list[str], conditions: list[ast.expr]) -> Iterator[dict[str, int]]:
    """Small values, of which each that is below a bound such as `n >= 10` or `T > 4*n` is raised past it."""
    bounds = [(key, bound) for key, is_lower, bound in _bounds(conditions) if is_lower]
    for spare in range(1, 1 + _LAYOUTS) if bounds else ():
        layout = dict.fromkeys(names, 1 + spare)
        for key, bound in bounds * 2:
            layout[key] = max(layout[key], int(FormulaEvaluator(_drawn, layout, {}, {})(bound)) + spare)
        yield layout


NO_POINTS = StepSample(ProblemText("", ("0 > 0",)))
