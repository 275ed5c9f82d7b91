"""Arithmetic on matrices that are written by their entries."""

from typing import cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.matrices import normal_matrix, small
from mfproofs.terms.entries import at, free_in, indices_of, over, shape_of, size_of, tabulated
from mfproofs.terms.tree import ONE, ZERO, Array, Expr, Index, MatrixOp, Sym, call, lift


def identity(size: Expr, scale: Expr = ONE) -> Array:
    return tabulated((size, size), lambda i, j: scale * call("delta", i, j), [scale])


def ones(size: Expr) -> Array:
    """One column."""
    return tabulated((size, ONE), lambda *_: ONE, [])


def diagonal_of(vector: Array) -> Array:
    return tabulated((size_of(vector),) * 2, lambda i, j: at(vector, i) * call("delta", i, j), [vector])


def diagonal(matrix: Array) -> Array:
    return tabulated((size_of(matrix),), lambda i: at(matrix, i, i), [matrix])


def first_column(matrix: Array) -> Array:
    return tabulated((size_of(matrix),), lambda i: at(matrix, i, ZERO), [matrix])


def transpose(matrix: Array) -> Array:
    return Array(matrix.loops[::-1], matrix.body)


def product(first: Array, *others: Array) -> Array:
    if not others:
        return first
    second = product(*others)

    def entry(i: Expr, j: Expr) -> Expr:
        return over("sum", (size_of(second),), lambda k: at(first, i, k) * at(second, k, j), (first, second, i, j))

    return tabulated((size_of(first), shape_of(second)[1]), entry, (first, second))


def plus(first: Array, second: Array, scale: int = 1) -> Array:
    return tabulated(shape_of(first), lambda i, j: at(first, i, j) + scale * at(second, i, j), (first, second))


def inverse(matrix: Array) -> Array:
    return tabulated(shape_of(matrix), lambda i, j: Index(MatrixOp("inv", (matrix,)), (i, j)), [matrix])


def capacitance(base: Array, left: Array, right: Array) -> Array:
    """The matrix through which `base + left @ right` is inverted."""
    return plus(identity(size_of(right)), product(right, inverse(base), left))


def complement(pivot: Array, beside: Array, below: Array, corner: Array) -> Array:
    """The Schur complement of one block on the diagonal."""
    return plus(corner, product(product(below, inverse(pivot)), beside), -1)


def det(matrix: Array) -> Expr:
    return MatrixOp("det", (matrix,))


def trace(matrix: Array) -> Expr:
    return over("sum", (size_of(matrix),), lambda k: at(matrix, k, k), [matrix])


def inverted(expr: Expr) -> Array | None:
    """The matrix of whose inverse the tree is an entry."""
    match expr:
        case Index(MatrixOp("inv", (Array() as matrix,))):
            return matrix
    return None


def inverse_of(matrix: Array) -> Array | None:
    """The matrix whose inverse this one is, entry for entry."""
    inner, indices = inverted(matrix.body), indices_of(matrix.loops)
    if inner and shape_of(inner) == shape_of(matrix) and inner.free.isdisjoint(free_in(*indices)):
        return {indices: inner, indices[::-1]: transpose(inner)}.get(cast(tuple[Sym, ...], matrix.body.children[1:]))
    return None


def are_equal(first: Array, second: Array, context: Context) -> bool:
    """True only if two matrices have one shape and the same entries, wherever both are defined."""
    first, second = normal_matrix(first, context), normal_matrix(second, context)
    if shape_of(first) != shape_of(second):
        return False
    difference = normal_matrix(plus(first, second, -1), context)
    rows, columns = (small(size) for size in shape_of(difference))
    if rows is None or columns is None:
        return difference.body is ZERO
    entries = (at(difference, lift(i), lift(j)) for i in range(rows) for j in range(columns))
    return not any(cancel(context.normal(entry)) for entry in entries)
