"""Claim text evaluated in floats at many points at once. It steers the search, and no verdict rests on it.

The text is parsed and never executed. Integers are the same at all points. Any other value is an array whose last axis
runs over the points, and what is undefined is not a number.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import chain
from typing import Any

import numpy as np

from mfproofs.evaluation.numbers.routines import special

Cell = tuple[str, tuple[int, ...]]
"""A real variable, or one entry of an array."""

_STEP = 1e-4
_ROOM = (0.02, 0.05, 0.12, 0.25, 0.5)
"""The shares of its sides by which an inequality is to hold, at the points by turns."""

_LONGEST_LOOP, _MOST_WORK = 200, 30_000
_METHODS = {kind: "_" + kind.__name__.lower() for kind in ast.expr.__subclasses__()}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{key: getattr(np, key) for key in ("exp", "log", "sqrt", "abs", "sign", "floor", "ceil", "sin", "cos", "tan")},
    **{key: getattr(np, key) for key in ("sinh", "cosh", "tanh")},
    **{key: special(key) for key in ("erf", "erfc", "gamma", "digamma", "polygamma", "logit")},
    "asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh, "softplus": lambda x: np.logaddexp(0, x),
    "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "sigmoid": special("expit"), "binomial": special("binom"),
    "factorial": lambda x: special("gamma")(x + 1),
    "delta": lambda i, j: int(i == j),
    "eye": lambda n: np.eye(n)[..., None],
    "ones": lambda n: np.ones((n, 1)),
    "zeros": lambda rows, columns: np.zeros((rows, columns, 1)),
    "indicator": lambda truth: truth * 1.0,
    "kron": lambda a, b: np.concatenate(np.concatenate(a[:, :, None, None] * b, axis=1), axis=1),
    "eigmin": lambda x: _eigenvalues(x)[:, 0],
    "eigmax": lambda x: _eigenvalues(x)[:, -1],
    "trace": np.trace,
    "outer": lambda x, y: x[:, None] * y[None, :],
    "diag": lambda x: np.eye(len(x))[..., None] * x[:, None] if x.ndim == 2 else np.diagonal(x).T,
    "vec": lambda x: np.concatenate(x.swapaxes(0, 1)),
    "norm": lambda x, order=None: np.linalg.norm(x, order, axis=tuple(range(x.ndim - 1))),
    "det": lambda x: np.linalg.det(np.moveaxis(x, -1, 0)),
    "inv": lambda x: np.moveaxis(np.linalg.inv(np.moveaxis(x, -1, 0)), 0, -1),
}  # fmt: skip
_FOLDS: dict[str, tuple[Callable[[Any, Any], Any], Any]] = {
    "sum": (operator.add, 0),
    "prod": (operator.mul, 1),
    "max": (np.maximum, -np.inf),
    "min": (np.minimum, np.inf),
    "all": (np.logical_and, True),
}
_PRODUCTS = {
    (2, 2): "i...,i...->...",
    (2, 3): "i...,ij...->j...",
    (3, 2): "ij...,j...->i...",
    (3, 3): "ij...,jk...->ik...",
}
_SLACK = {ast.Lt: 1e-6, ast.Gt: -1e-6}
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


class NoValue(Exception):
    """The text has no value in floats, at any of the points."""


@lru_cache(maxsize=256)
def parsed(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise NoValue from error


class FormulaEvaluator:
    """`cell` gives the values of a real unknown. `shapes` has the space and the lengths of each whole array."""

    def __init__(
        self,
        cell: Callable[[Cell], Any],
        integers: dict[str, int],
        shapes: dict[str, tuple[str, tuple[int, ...]]],
        let: dict[str, tuple[list[str], ast.expr]],
    ) -> None:
        self.cell, self.shapes, self.let = cell, shapes, let
        self.names: dict[str, Any] = {**integers, "pi": np.pi}
        self.shifts: dict[Cell, Any] = {}
        self.arrays: dict[str, Any] = {}
        self.tolerance = 1e-9
        self.work = 0
        self.residuals: list[Any] | None = None
        """If it is a list, each comparison adds the differences of its sides to it."""
        self.is_one_sided = False
        """Whether an inequality adds only by how much it fails to hold with room to spare."""

    def __call__(self, node: ast.expr) -> Any:
        try:
            return self._of(node)
        except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
            raise NoValue from error

    def _of(self, node: ast.expr) -> Any:
        self.work += 1
        if self.work > _MOST_WORK:
            raise NoValue
        return getattr(self, _METHODS[type(node)])(node)

    def _constant(self, node: ast.Constant) -> Any:
        return node.value

    def _real(self, cell: Cell) -> Any:
        return self.cell(cell) + self.shifts[cell] if cell in self.shifts else self.cell(cell)

    def _name(self, node: ast.Name) -> Any:
        if node.id in self.names:
            return self.names[node.id]
        if node.id not in self.shapes:
            return self._real((node.id, ()))
        if self.shifts or node.id not in self.arrays:
            array = self._array(node.id, *self.shapes[node.id])
            if self.shifts:
                return array
            self.arrays[node.id] = array
        return self.arrays[node.id]

    def _array(self, name: str, space: str, lengths: tuple[int, ...]) -> Any:
        lengths = lengths if space in ("reals", "simplex") else lengths * 2
        array = np.array([self._real((name, index)) for index in np.ndindex(lengths)]).reshape(*lengths, -1)
        if space == "simplex":
            return np.abs(array) / np.abs(array).sum(axis=0)
        if space.startswith("positive"):
            return np.einsum("ik...,jk...->ij...", array, array) + np.eye(lengths[0])[..., None] / 4
        return (array + array.swapaxes(0, 1)) / 2 if space == "symmetric" else array

    def _slice(self, _: ast.Slice) -> slice:
        return slice(None)

    def _indices(self, node: ast.Subscript) -> tuple[Any, ...]:
        found = tuple(map(self._of, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]))
        if not all(isinstance(index, slice) or (isinstance(index, int) and index >= 0) for index in found):
            raise IndexError
        return found

    def _subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.value, ast.Name) and node.value.id not in self.shapes:
            return self._real((node.value.id, self._indices(node)))
        return self._of(node.value)[self._indices(node)]

    def _attribute(self, node: ast.Attribute) -> Any:
        return self._of(node.value).swapaxes(0, 1)

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        value = self._of(node.operand)
        return np.logical_not(value) if isinstance(node.op, ast.Not) else -value

    def _binop(self, node: ast.BinOp) -> Any:
        left, right = self._of(node.left), self._of(node.right)
        if isinstance(node.op, ast.MatMult):
            # An empty sum of arrays is a plain 0.
            if not (np.ndim(left) and np.ndim(right)):
                return 0.0
            return np.einsum(_PRODUCTS[left.ndim, right.ndim], left, right)
        if isinstance(node.op, ast.Div):
            return np.true_divide(left, right)
        if isinstance(node.op, ast.Pow):
            return np.float_power(left, right)
        return _ARITHMETIC[type(node.op)](left, right)

    def _boolop(self, node: ast.BoolOp) -> Any:
        is_and = isinstance(node.op, ast.And)
        truth: Any = is_and
        for part in node.values:
            truth = (np.logical_and if is_and else np.logical_or)(truth, self._of(part))
            if np.ndim(truth) == 0 and bool(truth) != is_and:
                break
        return truth

    def _test(self, node: ast.expr) -> Any:
        """A condition within a term, which is no equation to be solved."""
        residuals, self.residuals = self.residuals, None
        try:
            return self._of(node)
        finally:
            self.residuals = residuals

    def _ifexp(self, node: ast.IfExp) -> Any:
        test = self._test(node.test)
        if np.ndim(test) == 0:
            return self._of(node.body if test else node.orelse)
        return np.where(test, self._of(node.body), self._of(node.orelse))

    def _compare(self, node: ast.Compare) -> Any:
        if isinstance(node.ops[0], ast.In):
            domain = node.comparators[0]
            if isinstance(domain, ast.Call) and getattr(domain.func, "id", "").startswith("positive"):
                matrix = self._of(node.left)
                is_symmetric = np.abs(matrix - matrix.swapaxes(0, 1)).max(axis=(0, 1)) < _STEP
                return is_symmetric & (_FUNCTIONS["eigmin"](np.nan_to_num(matrix)) > -(_STEP**2))
            return isinstance(domain, ast.Name) or self._of(node.left) in self._of(domain)
        if isinstance(node.ops[0], ast.NotEq) and [getattr(each, "value", None) for each in node.comparators] == [0]:
            # A product of small numbers is not to be taken for 0.
            return reduce(np.logical_and, (self._holds(each, node.ops[0], 0) for each in self._factors(node.left)))
        sides = [self._of(side) for side in (node.left, *node.comparators)]
        return reduce(np.logical_and, map(self._holds, sides, node.ops, sides[1:]))

    def _factors(self, node: ast.expr) -> Iterator[Any]:
        """The values of its factors, without their whole powers."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            yield from chain(self._factors(node.left), self._factors(node.right))
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and isinstance(node.right, ast.Constant):
            yield from self._factors(node.left)
        else:
            yield self._of(node)

    def _holds(self, left: Any, sign: ast.cmpop, right: Any) -> Any:
        gap = left - right
        if isinstance(gap, int):
            is_close: Any = gap == 0
        else:
            is_close = np.abs(gap) / (np.abs(left) + np.abs(right) + 1e-2) <= self.tolerance
        if self.residuals is not None and np.ndim(gap) and not isinstance(sign, ast.NotEq):
            residual = gap + _SLACK.get(type(sign), 0)
            if self.is_one_sided and not isinstance(sign, ast.Eq):
                excess = gap if isinstance(sign, ast.Lt | ast.LtE) else -gap
                room = np.resize(_ROOM, gap.shape[-1]) * (np.abs(left) + np.abs(right) + 1e-5)
                residual = np.maximum(excess + room, 0)
            self.residuals.append(residual.reshape(-1, gap.shape[-1]))
        if isinstance(sign, ast.Eq):
            return _at_every_entry(is_close)
        if isinstance(sign, ast.NotEq):
            return np.logical_not(_at_every_entry(np.logical_not(np.abs(gap) > 1e-4)))
        is_ordered = _ORDERS[type(sign)](gap, 0)
        is_weak = isinstance(sign, ast.LtE | ast.GtE)
        return _at_every_entry(is_ordered | is_close if is_weak else is_ordered & np.logical_not(is_close))

    def _each(self, node: ast.GeneratorExp | ast.ListComp) -> Iterator[tuple[Any, Any]]:
        """The value at each index, and whether the loop's condition holds there."""
        (loop,) = node.generators
        index, outer, indices = getattr(loop.target, "id", ""), self.names, self._of(loop.iter)
        if len(indices) > _LONGEST_LOOP:
            raise OverflowError
        try:
            for value in indices:
                self.names = outer | {index: value}
                test = self._test(loop.ifs[0]) if loop.ifs else True
                if np.ndim(test) or test:
                    yield self._of(node.elt), test
        finally:
            self.names = outer

    def _list(self, node: ast.List) -> Any:
        return np.array(np.broadcast_arrays(*(np.atleast_1d(self._of(item)) for item in node.elts)))

    def _joined(self, parts: ast.expr, axis: int) -> Any:
        """Vectors end to end, or blocks by their rows."""
        found = [
            self._joined(part, 1) if isinstance(part, ast.List) else self._of(part)
            for part in getattr(parts, "elts", ())
        ]
        points = max(array.shape[-1] for array in found)
        return np.concatenate([np.broadcast_to(array, (*array.shape[:-1], points)) for array in found], axis)

    def _listcomp(self, node: ast.ListComp) -> Any:
        return np.array(np.broadcast_arrays(*(np.atleast_1d(value) for value, _ in self._each(node))))

    def _call(self, node: ast.Call) -> Any:
        function, first = getattr(node.func, "id", ""), node.args[0]
        if function in self.let:
            parameters, body = self.let[function]
            return self._with(dict(zip(parameters, map(self._of, node.args), strict=True)), body)
        if function in _FOLDS:
            combine, total = _FOLDS[function]
            if not isinstance(first, ast.GeneratorExp):
                return reduce(combine, self._of(first) if len(node.args) == 1 else map(self._of, node.args))
            for value, test in self._each(first):
                total = combine(total, value) if test is True else np.where(test, combine(total, value), total)
            return total
        if function in ("block", "concatenate"):
            return self._joined(first, 0)
        if function == "range":
            return range(*map(self._of, node.args))
        if function == "diff":
            return self._derivative(first, node.args[1])
        if function == "at":
            return self._at_zero(first, (getattr(node.args[1], "id", ""), ()))
        return _FUNCTIONS[function](*map(self._of, node.args))

    def _with(self, values: dict[str, Any], body: ast.expr) -> Any:
        outer, self.names = self.names, self.names | values
        try:
            return self._of(body)
        finally:
            self.names = outer

    def _shifted(self, body: ast.expr, cell: Cell, shift: Any) -> Any:
        outer, self.shifts = self.shifts, self.shifts | {cell: self.shifts.get(cell, 0) + shift}
        try:
            return self._of(body)
        finally:
            self.shifts = outer

    def _at_zero(self, body: ast.expr, cell: Cell) -> Any:
        return self._shifted(body, cell, -self._real(cell))

    def _derivative(self, body: ast.expr, variable: ast.expr) -> Any:
        self.tolerance = 1e-4

        def slope(cell: Cell) -> Any:
            return (self._shifted(body, cell, _STEP) - self._shifted(body, cell, -_STEP)) / (2 * _STEP)

        if isinstance(variable, ast.Subscript):
            return slope((getattr(variable.value, "id", ""), self._indices(variable)))
        name = getattr(variable, "id", "")
        if name not in self.shapes:
            return slope((name, ()))
        lengths = self.shapes[name][1]
        slopes = np.array(np.broadcast_arrays(*(np.atleast_1d(slope((name, index))) for index in np.ndindex(lengths))))
        return np.moveaxis(slopes, 0, -2).reshape(*slopes.shape[1:-1], *lengths, -1)


def _eigenvalues(matrix: Any) -> Any:
    """In rising order at each point. One that is 0 but for rounding is 0, so that it has a root."""
    found = np.linalg.eigvalsh(np.moveaxis(matrix, -1, 0))
    return found * (np.abs(found) > 1e-13 * np.abs(found).max(axis=1, keepdims=True))


def _at_every_entry(truths: Any) -> Any:
    """The last axis is that of the points."""
    return truths if np.ndim(truths) < 2 else truths.reshape(-1, truths.shape[-1]).all(axis=0)
