"""What a formula is at an exact input, and how far rounding that input could move it.

The value is certain to the last bit of a float64. How far it moves is measured, by evaluating it at neighbours of
the input: an array's entries move by a share of its largest, which is all that careful linear algebra promises.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.evidence.formulas import certain_values, shown_setting
from mfproofs.evidence.growth import Floats
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Call, Expr, Fold, Given, Index, Loop, MatrixOp, Member, Pow, Rel, call

Inputs: TypeAlias = dict[str, Any]
"""For each name an int, a float, or an array of either."""

_BITS, _MOST_BITS = 70, 2000
_NEIGHBOURS = 4
_TINY = call("exp", -(10**18))
_STEPS = ("delta", "sign", "floor", "xlogy")


class Reference:
    def __init__(self, tree: Expr, problem: Problem) -> None:
        self.tree, self._problem = tree, problem

    def at(self, point: Inputs) -> Floats | None:
        """The nearest floats, or None where the formula is undefined."""
        balls = self._balls(point)
        if balls is None and self._lacks_closed_form(point):
            shown = {name: np.asarray(point[name]).tolist() for name in sorted(self.tree.free)}
            raise ClaimError(
                f"The formula has an expectation whose value cannot be computed at {shown_setting(shown) or 'all'}, so "
                "the code cannot be checked there. Narrow the assumptions, or write the formula without it."
            )
        return None if balls is None else _rounded(balls)

    def movements(self, point: Inputs, epsilon: float) -> Iterator[Floats]:
        """For some neighbours of the point, at a relative distance of `epsilon`, how far each entry moves."""
        generator, centre = np.random.default_rng(0), self._balls(point)
        for _ in range(_NEIGHBOURS):
            steps = {name: epsilon * generator.uniform(-1, 1, np.shape(value)) for name, value in point.items()}
            for wide in (True, False):
                balls = self._balls({name: self._moved(name, point[name], steps[name], wide) for name in point})
                if balls is not None:
                    yield abs(_rounded(balls - centre))
                    break

    def summation_errors(self, point: Inputs, epsilon: float) -> Iterator[Floats]:
        """How far each entry moves if the formula's sums over an axis are rounded, as they are in any code.

        That excuses `softmax(x) - 1`. For a single number it counts only up to a rounding of 1, so that it does not
        excuse the difference of two large sums of squares.
        """
        centre = self._balls(point)
        most = np.inf if centre.ndim else epsilon
        for attempt in range(_NEIGHBOURS):
            tree = _with_rounded_sums(self.tree, epsilon, np.random.default_rng(attempt))
            if tree is not self.tree and (balls := Reference(tree, self._problem)._balls(point)) is not None:
                yield np.minimum(abs(_rounded(balls - centre)), most)

    def inversion_error(self, point: Inputs, epsilon: float) -> float:
        """The relative error of an inverse in the formula, if the matrix is rounded first. It is 0 if there is none."""
        inverses = (node for node in self.tree.walk() if isinstance(node, MatrixOp) and node.name in ("inv", "logdet"))
        matrices = (Reference(node.args[0], self._problem).at(point) for node in inverses if node.free <= point.keys())
        return epsilon * max((float(np.linalg.cond(matrix)) for matrix in matrices if matrix is not None), default=0)

    def _lacks_closed_form(self, point: Inputs) -> bool:
        """Whether the formula is unknown, and not undefined, because a closed form's condition fails at the point."""
        if Given not in self.tree.kinds:
            return False

        def is_unknown(tree: Expr) -> bool:
            values = evaluate(tree, {name: point[name] for name in tree.free}, Balls(_MOST_BITS), self._problem)
            return {value for value in np.ravel(values) if isinstance(value, Gap)} == {Gap.UNKNOWN}

        return is_unknown(self.tree) and not is_unknown(_without_conditions(self.tree))

    def _moved(self, name: str, value: Any, step: Floats, wide: bool) -> Any:
        """A step that leaves the domain is tried again in proportion to each entry, and toward 0."""
        whole = np.all(value == np.rint(value))
        if is_integer(value) or (whole and name in self._tested):
            return value
        shift = step * np.max(abs(value)) if wide and name not in self._tested else -abs(step) * value
        exact = np.frompyfunc(Fraction, 1, 1)
        return exact(value) + exact(shift)

    @cached_property
    def _tested(self) -> frozenset[str]:
        """The names in which the formula may jump, or that may have to stay whole."""
        return frozenset().union(*(part.free for node in self.tree.walk() for part in _tested_parts(node)))

    def _balls(self, point: Inputs) -> Any:
        try:
            used = {name: point[name] for name in self.tree.free}
            return certain_values(self.tree, used, self._problem, _BITS, _MOST_BITS)
        except Unsupported as reason:
            raise ClaimError(f"The formula cannot be computed: {reason}. Try what `derive` makes of it.") from None


def is_integer(value: Any) -> bool:
    return np.asarray(value).dtype.kind == "i"


def typed(value: Any, dtype: Any) -> Any:
    """An input as code gets it."""
    return value if is_integer(value) else np.array(value, dtype)[()]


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


def _with_rounded_sums(tree: Expr, epsilon: float, generator: np.random.Generator) -> Expr:
    """Each sum is off by a share that varies with it, so that its derivatives are off by shares of their own."""

    @cache
    def rounded(node: Expr) -> Expr:
        inner = node.map(rounded)
        match node:
            case Fold("sum") | MatrixOp("sum" | "matmul" | "norm" | "trace"):
                angle = Fraction(generator.uniform(0, 7)) + call("log", inner * inner + _TINY)
                return inner * (1 + Fraction(epsilon) * call("sin", angle))
        return inner

    return rounded(tree)


def _rounded(balls: Any) -> Floats:
    return np.asarray(np.frompyfunc(lambda ball: 0 if ball.contains(0) else float(ball), 1, 1)(balls), float)
