"""Points for assumptions that tie matrices together, as an orthogonal frame or a decomposition does.

Solving such equations entry by entry leads to nested roots. Here a frame is drawn as one, a matrix that an equation
names is computed, and all else has small entries, many of them 0, at which the remaining equations often hold.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.refutation.sampling.float_error import NOISE, FloatBatch
from mfproofs.refutation.sampling.sizes_and_indices import Layout, Layouts
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, MatrixOp, Member, Rel, Sym, all_of, conjuncts

_DRAWS, _MOST_LAYOUTS, _KEPT = 1000, 10, 2
_ENTRIES = np.array([1, 1, 1, 2, -1, 3, 0.5])
_ROTATION = np.array([[3, -4], [4, 3]]) / 5
_LARGEST_DENOMINATOR = 100_000


def ties_matrices(problem: Problem) -> bool:
    """Whether an assumed equation has a product of matrices on its left, and so gives no name a value."""
    equations = (part for part in conjuncts(all_of(problem.assumptions)) if isinstance(part, Rel) and part.op == "==")
    products = (part for part in equations if not isinstance(part.left, Sym) and MatrixOp in part.left.kinds)
    return any(len(problem.shapes.get(name, ())) == 2 for part in products for name in part.left.free)


def matrix_points(problem: Problem, layouts: Layouts, against: Expr | None = None) -> Iterator[Point]:
    """Rational points that seem to meet the assumptions, and at which a statement `against` seems not to hold."""
    rng = np.random.default_rng(0)
    for sizes in islice(product((2, 1), repeat=len(layouts.sizes)), _MOST_LAYOUTS):
        with suppress(Unsupported), FLOATS.active():
            if layout := layouts.near(sizes, [0] * len(layouts.indices), rng):
                batch = _drawn(problem, layout, rng)
                floats = FloatBatch({**layout.values, **batch}, problem)
                is_kept = np.ones(_DRAWS, bool)
                for part in conjuncts(all_of(problem.hypotheses)):
                    is_strict = isinstance(part, Rel) and part.op in ("!=", "<", ">")
                    is_kept &= floats.slack(part) >= (NOISE if is_strict else -NOISE)
                is_kept &= ~(floats.slack(against) >= -NOISE) if against else True
                for row in np.flatnonzero(is_kept)[:_KEPT]:
                    yield {**layout.values, **{name: _exact(values[row]) for name, values in batch.items()}}


def _drawn(problem: Problem, layout: Layout, rng: np.random.Generator) -> dict[str, Any]:
    density, batch = rng.choice([1, 0.6, 0.3], _DRAWS), {}
    for name, shape in layout.shapes.items():
        is_present = rng.random((*shape[::-1], _DRAWS)) < (density if shape else 1)
        batch[name] = rng.choice(_ENTRIES, (_DRAWS, *shape)) * is_present.T
    for part in conjuncts(all_of(problem.assumptions)):
        match part:
            case Member(Sym(name), "symmetric" | "positive_definite" | "positive_semidefinite" as space):
                square, ridge = batch[name], (space == "positive_definite") * np.eye(batch[name].shape[-1])
                batch[name] = square + square.mT if space == "symmetric" else square @ square.mT + ridge
            case Rel("==", MatrixOp("matmul", (left, right)), MatrixOp("eye")) if len(left.free | right.free) == 1:
                [name] = left.free
                if name in batch and len(layout.shapes[name]) == 2:
                    batch[name] = _frames(layout.shapes[name], rng)
    for part in conjuncts(all_of(problem.assumptions)):
        for given, value in (part.children, part.children[::-1]) if isinstance(part, Rel) and part.op == "==" else ():
            if isinstance(given, Sym) and given.name in batch.keys() - value.free:
                computed = evaluate(value, {**layout.values, **batch}, FLOATS, problem, batch=True)
                batch[given.name] = np.broadcast_to(computed.T, batch[given.name].T.shape).T
                break
    return batch


def _frames(shape: tuple[int, ...], rng: np.random.Generator) -> Any:
    """The first rows and columns of permutation matrices, of which half are rotated in one plane."""
    size = max(shape)
    frames = np.eye(size)[rng.random((_DRAWS, size)).argsort()]
    if size > 1:
        frames[::2, :2] = _ROTATION @ frames[::2, :2]
    return frames[:, : shape[0], : shape[1]]


def _exact(values: Any) -> Any:
    if np.ndim(values):
        return list(map(_exact, values))
    return Fraction(float(np.nan_to_num(values))).limit_denominator(_LARGEST_DENOMINATOR)
