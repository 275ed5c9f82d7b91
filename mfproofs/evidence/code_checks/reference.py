"""What a formula is at exact inputs, and how far rounding those inputs could move it.

The value is certain to the last bit of a float64. How far it moves is measured, by evaluating it at neighbours of
the input: an array's entries move by a share of its largest, which is all that careful linear algebra promises.
Several inputs at once must have the same sizes, and are evaluated in one pass over the formula.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.evidence.code_checks.input_space import Inputs, is_integer
from mfproofs.evidence.code_checks.quick_balls import QuickBalls, TooCostly
from mfproofs.evidence.code_checks.random_stream import StableGenerator
from mfproofs.evidence.expressions import shown_setting
from mfproofs.terms.balls import precision
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Call, Expr, Fold, Given, Index, Loop, MatrixOp, Member, Pow, Rel, call

Floats: TypeAlias = NDArray[np.float64]

DIRECTIONS = 3
"""How many directions of rounding error are tried."""

_PRECISIONS = (128, 512, 2240)
_CERTAIN_BITS = 60
_BELOW_EVERY_FLOAT = arb((1, -1100))
_ENTRIES_A_PASS = 2048
_ROUNDINGS_A_STEP = 4
_TINY = call("exp", -(10**18))
_STEPS = ("delta", "sign", "floor", "ceil", "xlogy")


class ReferenceFormula:
    def __init__(self, tree: Expr, problem: Problem) -> None:
        self.tree, self._problem = tree, problem

    def at(self, point: Inputs) -> Floats | None:
        return self.values([point])[0]

    def values(self, points: Sequence[Inputs]) -> list[Floats | None]:
        """The nearest floats, or None where the formula is undefined or no precision settles it."""
        found = self._values(points)
        for point, value in zip(points, found, strict=True):
            if value is None and self._lacks_closed_form(point):
                shown = {name: np.asarray(point[name]).tolist() for name in sorted(self.tree.free)}
                raise ClaimError(
                    f"The formula has an expectation whose value cannot be computed at {shown_setting(shown) or 'all'}"
                    ", so the code cannot be checked there. Narrow the assumptions, or write the formula without it."
                )
        return found

    def cost(self, point: Inputs, most: float = math.inf) -> float:
        """The number of operations in one evaluation, or infinity if that is above `most`."""
        numbers = QuickBalls(_PRECISIONS[0], most)
        try:
            evaluate(self.tree, {name: point[name] for name in self.tree.free}, numbers, self._problem)
        except (TooCostly, Unsupported):
            return math.inf
        return float(numbers.count + sum(np.size(point[name]) for name in self.tree.free) + 1)

    def movements(
        self, points: Sequence[Inputs], centres: Sequence[Floats], epsilon: float, direction: int
    ) -> list[Any]:
        """How far each entry moves from its centre when each input is rounded once, one way or the other.

        Where such a step leaves the domain, each number moves in proportion to itself instead.
        """
        step, generator = _ROUNDINGS_A_STEP * epsilon, StableGenerator(direction)
        shapes = {name: np.shape(points[0][name]) for name in sorted(self.tree.free)}
        steps = {
            name: step * generator.uniform(0.5, 1, shape) * generator.choice([-1, 1], shape)
            for name, shape in shapes.items()
        }
        movements, pending = [0 * centre for centre in centres], list(range(len(points)))
        for wide in (True, False):
            moved = [self._moved(points[k], steps, way, wide) for k in pending for way in (1, -1)]
            values, outside = self._values(moved), []
            for k, *pair in zip(pending, values[::2], values[1::2], strict=True):
                distances = [abs(value - centres[k]) for value in pair if value is not None]
                if len(distances) == 2 or (distances and not wide):
                    movements[k] = np.max(distances, axis=0) / _ROUNDINGS_A_STEP
                else:
                    outside.append(k)
            pending = outside
        return movements

    def summation_errors(
        self, points: Sequence[Inputs], centres: Sequence[Floats], epsilon: float, direction: int
    ) -> list[Any]:
        """How far each entry moves if the formula's sums over an axis are rounded, as they are in any code.

        That excuses `softmax(x) - 1`. For a single number it counts only up to a rounding of 1, so that it does not
        excuse the difference of two large sums of squares.
        """
        tree = _with_rounded_sums(self.tree, _ROUNDINGS_A_STEP * epsilon, direction)
        values = centres if tree is self.tree else ReferenceFormula(tree, self._problem)._values(points)
        most = np.inf if centres[0].ndim else epsilon
        return [
            0 if value is None else np.minimum(abs(value - centre) / _ROUNDINGS_A_STEP, most)
            for value, centre in zip(values, centres, strict=True)
        ]

    def inversion_errors(self, points: Sequence[Inputs], epsilon: float) -> list[float]:
        """The relative error of an inverse in the formula, if the matrix is rounded first. It is 0 if there is none."""
        errors = [0.0] * len(points)
        for inverted in self.arguments_of(MatrixOp, ("inv", "logdet"), points[0]):
            for k, matrix in enumerate(inverted._values(points)):
                if matrix is not None:
                    errors[k] = max(errors[k], epsilon * np.linalg.cond(matrix) if np.isfinite(matrix).all() else 1)
        return errors

    def arguments_of(
        self, kind: type[Call | MatrixOp], names: Sequence[str], point: Inputs
    ) -> list["ReferenceFormula"]:
        """What the formula applies some functions to, apart from what depends on an index of a sum."""
        nodes = (node for node in self.tree.walk() if isinstance(node, kind) and node.name in names)
        return [ReferenceFormula(node.args[0], self._problem) for node in nodes if node.free <= point.keys()]

    @cached_property
    def discontinuous_in(self) -> frozenset[str]:
        """The names in which the formula may jump, or that may have to stay whole."""
        return frozenset().union(*(part.free for node in self.tree.walk() for part in _tested_parts(node)))

    def _moved(self, point: Inputs, steps: Inputs, way: int, wide: bool) -> Inputs:
        moved = dict(point)
        for name, step in steps.items():
            value, is_tested = point[name], name in self.discontinuous_in
            if not (is_integer(value) or (is_tested and np.all(value == np.rint(value)))):
                scale = abs(value) if is_tested else abs(value).max()
                moved[name] = np.nan_to_num(value + way * (step * scale if wide else abs(step) * value))
        return moved

    def _values(self, points: Sequence[Inputs]) -> list[Floats | None]:
        found: list[Floats | None] = [None] * len(points)
        pending = list(range(len(points)))
        for bits in _PRECISIONS if points else ():
            width = max(1, _ENTRIES_A_PASS // sum((np.size(points[0][name]) for name in self.tree.free), 1))
            passes, pending = [pending[start : start + width] for start in range(0, len(pending), width)], []
            for part in passes:
                balls = self._balls(self.tree, [points[k] for k in part], bits)
                with precision(bits), np.errstate(all="ignore"):
                    floats = np.frompyfunc(_nearest_float, 1, 1)(balls).astype(float)
                for k, own_balls, own_floats in zip(part, balls, floats, strict=True):
                    if not np.isnan(own_floats).any():
                        found[k] = np.asarray(own_floats)
                    elif not any(ball is Gap.UNDEFINED for ball in np.ravel(own_balls)):
                        pending.append(k)
        return found

    def _balls(self, tree: Expr, points: Sequence[Inputs], bits: int) -> Any:
        batch: Inputs = {"": np.zeros(len(points))}
        for name in tree.free:
            values = [point[name] for point in points]
            is_size = isinstance(values[0], int) and len(set(values)) == 1
            batch[name] = values[0] if is_size else np.array(values)
        numbers = QuickBalls(bits) if bits < _PRECISIONS[-1] else Balls(bits)
        try:
            return np.asarray(evaluate(tree, batch, numbers, self._problem, batch=True), object)
        except Unsupported as reason:
            raise ClaimError(f"The formula cannot be computed: {reason}. Try what `derive` makes of it.") from None

    def _lacks_closed_form(self, point: Inputs) -> bool:
        """Whether the formula is unknown, and not undefined, because a closed form's condition fails at the point."""

        def is_unknown(tree: Expr) -> bool:
            balls = self._balls(tree, [point], _PRECISIONS[-1])
            return {ball for ball in balls.flat if isinstance(ball, Gap)} == {Gap.UNKNOWN}

        return Given in self.tree.kinds and is_unknown(self.tree) and not is_unknown(_without_conditions(self.tree))


def _nearest_float(number: Any) -> float:
    """The float, or `nan` if the number does not settle it."""
    if isinstance(number, Gap):
        return math.nan
    ball = arb(number)
    return float(ball) if ball.rel_accuracy_bits() >= _CERTAIN_BITS or ball.rad() < _BELOW_EVERY_FLOAT else math.nan


def _without_conditions(tree: Expr) -> Expr:
    if Given not in tree.kinds:
        return tree
    return _without_conditions(tree.body) if isinstance(tree, Given) else tree.map(_without_conditions)


def _tested_parts(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Rel() | Member() | Loop():
            return (node,)
        case Call(name, args) if name in _STEPS:
            return args
        case Index(_, indices):
            return indices
        case Pow(_, exponent):
            return (exponent,)
    return ()


def _with_rounded_sums(tree: Expr, epsilon: float, direction: int) -> Expr:
    """Each sum is off by a share that varies with it, so that its derivatives are off by shares of their own."""
    generator = StableGenerator(direction)

    @cache
    def rounded(node: Expr) -> Expr:
        inner = node.map(rounded)
        match node:
            case Fold("sum") | MatrixOp("sum" | "matmul" | "norm" | "trace"):
                angle = Fraction(generator.uniform(0, 7)) + call("log", inner * inner + _TINY)
                return inner * (1 + Fraction(epsilon) * call("sin", angle))
        return inner

    return rounded(tree)
