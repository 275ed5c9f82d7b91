"""Small semidefinite programs in floats, by a primal-dual interior point method. The answers are only guesses.

The question is whether a target is a combination of some columns with multipliers that are not negative, plus the
inner products of some matrices with one that is positive semidefinite. Each equation may be missed at a high price, so
the program and its dual both have an interior.

>>> square = np.array([[[1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 1]]], float)
>>> cheapest(np.zeros((3, 0)), square, np.array([1.0, -2, 1]), np.zeros(0)).matrix.round(3).tolist()
[[1.0, -1.0], [-1.0, 1.0]]
>>> cheapest(np.zeros((3, 0)), square, np.array([1.0, -3, 1]), np.zeros(0)) is None
True
"""

from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.terms.work import spend

Floats: TypeAlias = NDArray[np.float64]

_PRICE_OF_USE = 1e-4
"""What a unit of cost is worth, where missing an equation by 1 costs 1."""

_MOST_ERROR, _LEAST_GAP, _MOST_ITERATIONS = 3e-6, 1e-13, 40
_HOPELESS = 0.02


class Solution(NamedTuple):
    multipliers: Floats
    matrix: Floats


class _Point(NamedTuple):
    """The multipliers and the matrix, their slacks in the dual, and the dual's variables. Also a step in those."""

    x: Floats
    X: Floats
    z: Floats
    Z: Floats
    y: Floats


def cheapest(columns: Floats, matrices: Floats, target: Floats, costs: Floats, trace: float = 0.1) -> Solution | None:
    """The combination of least cost, if there is one. With costs near 0, it lies in the middle of all solutions.

    Row `i` says `columns[i] @ multipliers + sum(matrices[i]*matrix) == target[i]`. The numbers should be near 1.
    """
    rows, count, size = len(target), len(costs), matrices.shape[1]
    program = _Program(
        np.hstack([columns, np.eye(rows), -np.eye(rows)]),
        matrices,
        target,
        np.concatenate([_PRICE_OF_USE * costs, np.ones(2 * rows)]),
        _PRICE_OF_USE * trace * np.eye(size),
    )
    point = program.solved()
    multipliers = point.x[:count]
    error = columns @ multipliers + np.tensordot(matrices, point.X) - target
    return Solution(multipliers, point.X) if np.abs(error).max() < _MOST_ERROR else None


class _Program(NamedTuple):
    """Minimise `c @ x + sum(C*X)`, where `A @ x + sum(M*X) == b`."""

    A: Floats
    M: Floats
    b: Floats
    c: Floats
    C: Floats

    def solved(self) -> _Point:
        ones, identity = np.ones(len(self.c)), np.eye(len(self.C))
        point = _Point(ones, identity, ones, identity, np.zeros(len(self.b)))
        with suppress(np.linalg.LinAlgError):
            for _ in range(_MOST_ITERATIONS):
                spend(300 + self.M.size / 50)
                is_dual_feasible = all(np.abs(part).max(initial=0) < 1e-9 for part in self._dual_errors(point))
                if _gap(point) < _LEAST_GAP or (is_dual_feasible and self.b @ point.y > _HOPELESS):
                    break
                following = self._iterated(point)
                # Near the end, rounding spoils the equations faster than the gap closes.
                if self._error(following) > max(1e-8, self._error(point)):
                    break
                point = following
        return point

    def _error(self, point: _Point) -> float:
        return float(np.abs(self.b - self.A @ point.x - np.tensordot(self.M, point.X)).max())

    def _dual_errors(self, point: _Point) -> tuple[Floats, Floats]:
        return self.c - point.y @ self.A - point.z, self.C - np.tensordot(point.y, self.M, 1) - point.Z

    def _iterated(self, point: _Point) -> _Point:
        """One step of Mehrotra's predictor and corrector."""
        x, X, z, Z, y = point
        flat, inverse = self.M.reshape(len(y), -1), np.linalg.inv(Z)
        schur = (self.A * (x / z)) @ self.A.T + flat @ (X @ self.M @ inverse).reshape(flat.shape).T
        schur += np.diag(1e-15 * np.diag(schur))
        roots = [np.linalg.inv(np.linalg.cholesky(matrix)) for matrix in (X, Z)]
        dz, dZ = self._dual_errors(point)

        def towards(aim: Floats, Aim: Floats) -> _Point:
            """The Newton step after which the products `x*z` and `X @ Z` are at their aims, with one refinement."""
            step = _Point((aim - x * dz) / z - x, _symmetric((Aim - X @ dZ) @ inverse - X), dz, dZ, np.zeros_like(y))
            for _ in range(2):
                missing = self.b - self.A @ (x + step.x) - flat @ (X + step.X).ravel()
                dy = np.asarray(np.linalg.solve(schur, missing), float)
                vector, matrix = dy @ self.A, (dy @ flat).reshape(Z.shape)
                changes = (x / z * vector, _symmetric(X @ matrix @ inverse), -vector, -matrix, dy)
                step = _Point(*(part + change for part, change in zip(step, changes, strict=True)))
            return step

        predictor = towards(np.zeros_like(x), np.zeros_like(X))
        gap = _gap(point) * (_gap(_moved(point, predictor, roots)) / _gap(point)) ** 2
        corrector = towards(gap - predictor.x * predictor.z, gap * np.eye(len(X)) - predictor.X @ predictor.Z)
        return _moved(point, corrector, roots)


def _symmetric(matrix: Floats) -> Floats:
    return (matrix + matrix.T) / 2


def _gap(point: _Point) -> float:
    return float(point.x @ point.z + np.vdot(point.X, point.Z)) / (len(point.x) + len(point.X))


def _moved(point: _Point, step: _Point, roots: list[Floats]) -> _Point:
    """The point after as much of the step as keeps it inside both cones."""

    def length(ratios: Floats, root: Floats, change: Floats) -> float:
        least = min(ratios.min(), np.linalg.eigvalsh(root @ change @ root.T).min(initial=0))
        return float(0.98 / max(0.98, -least))

    primal, dual = length(step.x / point.x, roots[0], step.X), length(step.z / point.z, roots[1], step.Z)
    lengths = (primal, primal, dual, dual, dual)
    return _Point(*(old + each * change for old, each, change in zip(point, lengths, step, strict=True)))
