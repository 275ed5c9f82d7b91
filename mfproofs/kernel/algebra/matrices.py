"""Normal forms of determinants and inverses.

A small matrix is written out. Any other gives way to the form that the context grants, or else stays as an atom.
"""

from functools import lru_cache
from itertools import product
from typing import cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.rewriting import rewritten
from mfproofs.terms.entries import at, indices_of, shape_of, size_of, within
from mfproofs.terms.tree import ONE, ZERO, Array, Expr, If, Index, MatrixOp, Num, add, all_of, eq, lift
from mfproofs.terms.work import spend

MOST_WRITTEN_OUT = 5


def small(size: Expr) -> int | None:
    """The size, if it is a number at which determinants and inverses are written out."""
    return int(size.value) if isinstance(size, Num) and size.value in range(MOST_WRITTEN_OUT + 1) else None


def normal_matrix(matrix: Array, context: Context) -> Array:
    return cast(Array, context.normal(matrix).atoms[0])


def operation(name: str, matrix: Array, context: Context) -> Poly:
    """A number made of a matrix, or an inverse. That is one atom, perhaps an array with a formula for its entries."""
    term = MatrixOp(name, (normal_matrix(matrix, context),))
    form = by_cofactors(term) or context.simplified(term)
    if name == "inv":
        return Poly.atom(form or term)
    return context.normal(form) if form else rewritten(term, context)


def inverse_entry(matrix: Array, indices: tuple[Expr, ...], context: Context) -> Poly:
    """An entry of an inverse, or the same one of the transpose's if that is the lesser tree."""
    if not context.holds(within(indices, shape_of(matrix))):
        return Poly.atom(Index(MatrixOp("inv", (normal_matrix(matrix, context),)), indices))
    [whole] = context.normal(MatrixOp("inv", (matrix,))).atoms
    if isinstance(whole, Array):
        return context.normal(at(whole, *indices))
    [other] = context.normal(MatrixOp("inv", (Array(matrix.loops[::-1], matrix.body),))).atoms
    entries = [Index(whole, indices), *([] if isinstance(other, Array) else [Index(other, indices[::-1])])]
    return rewritten(min(entries, key=lambda entry: entry.order), context)


def by_cofactors(term: Expr) -> Expr | None:
    """The determinant of a small matrix by Laplace's expansion, or its inverse by Cramer's rule."""
    match term:
        case MatrixOp("det", (Array() as matrix,)) if (size := small(size_of(matrix))) is not None:
            return _minor(matrix, frozenset(range(size)), frozenset(range(size)))
        case MatrixOp("inv", (Array() as matrix,)) if (size := small(size_of(matrix))) is not None:
            (i, j), every = indices_of(matrix.loops), frozenset(range(size))
            cofactors = (
                If(all_of((eq(i, r), eq(j, c))), (-1) ** (r + c) * _minor(matrix, every - {c}, every - {r}), ZERO)
                for r, c in product(range(size), repeat=2)
            )
            return Array(matrix.loops, add(cofactors) / _minor(matrix, every, every))
    return None


@lru_cache(maxsize=1 << 12)
def _minor(matrix: Array, rows: frozenset[int], columns: frozenset[int]) -> Expr:
    spend(30 * len(rows))
    terms = (
        (-1) ** k * at(matrix, lift(min(rows)), lift(column)) * _minor(matrix, rows - {min(rows)}, columns - {column})
        for k, column in enumerate(sorted(columns))
    )
    return add(terms) if rows else ONE
