"""Matrices that are written by their entries: arithmetic on them, and the ways to read one as a sum or a product.

The functions that take a matrix apart expect it in normal form, and each split that they give is an identity.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, monomial_order, ordered_powers, read, term_tree
from mfproofs.terms.entries import at, axes, free_in, indices_of, over, size_of, tabulated
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    Array,
    Call,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Mul,
    Num,
    add,
    call,
    lift,
    mul,
)

MOST_WRITTEN_OUT = 5


def shape_of(matrix: Array) -> tuple[Expr, ...]:
    return tuple(loop.stop for loop in matrix.loops)


def small(size: Expr) -> int | None:
    """The size, if it is a number at which determinants and inverses are written out."""
    return int(size.value) if isinstance(size, Num) and size.value in range(MOST_WRITTEN_OUT + 1) else None


def identity(size: Expr, scale: Expr = ONE) -> Array:
    return tabulated((size, size), lambda i, j: scale * call("delta", i, j), [scale])


def ones(size: Expr) -> Array:
    """One column."""
    return tabulated((size, ONE), lambda *_: ONE, [])


def diagonal_of(vector: Array) -> Array:
    return tabulated((size_of(vector),) * 2, lambda i, j: at(vector, i) * call("delta", i, j), [vector])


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


def normal_matrix(matrix: Array, context: Context) -> Array:
    [form] = context.normal(matrix).atoms
    assert isinstance(form, Array)
    return form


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


def is_symmetric(matrix: Array, context: Context) -> bool:
    matrix = normal_matrix(matrix, context)
    rest = Array(matrix.loops, add(term.matrix.body for term in summands(matrix) if not term.is_diagonal))
    return are_equal(rest, transpose(rest), context)


class Summand(NamedTuple):
    """One term of a matrix: a number, times the factors that depend on the row or the column."""

    axes: tuple[Loop, ...]
    coefficient: Poly
    monomial: Monomial

    @property
    def pattern(self) -> Array:
        return Array(self.axes, term_tree(self.monomial))

    @property
    def matrix(self) -> Array:
        return Array(self.axes, self.coefficient.tree * term_tree(self.monomial))

    @property
    def is_diagonal(self) -> bool:
        return any(is_delta(atom, *indices_of(self.axes)) for atom, _ in self.monomial)

    @property
    def links(self) -> list[Expr]:
        """The atoms that depend on both the row and the column. Without one, the term is an outer product."""
        return [atom for atom, _ in ordered_powers(self.monomial) if free_in(*indices_of(self.axes)) <= atom.free]


def is_delta(expr: Expr, i: Expr, j: Expr) -> bool:
    return isinstance(expr, Call) and expr.name == "delta" and expr.args in ((i, j), (j, i))


@lru_cache(maxsize=1 << 10)
def summands(matrix: Array) -> tuple[Summand, ...]:
    indices = free_in(*indices_of(matrix.loops))
    parts = read(matrix.body).collect(lambda atom: bool(atom.free & indices))
    return tuple(Summand(matrix.loops, parts[key], key) for key in sorted(parts, key=monomial_order))


def factorisations(term: Summand) -> Iterator[tuple[Array, Array]]:
    """The ways to write a term as the product of two matrices, by cutting it at an end or at one of its sums."""
    if term.is_diagonal or not term.links:
        return
    (row, column), scale = term.axes, term.coefficient.tree
    powers = [term_tree(frozenset({power})) for power in ordered_powers(term.monomial)]
    for near, far in ((row, column), (column, row)):
        if own := [power for power in powers if far.index.name not in power.free]:
            diagonal = diagonal_of(Array((near,), mul(own)))
            rest = Array(term.axes, scale * mul(power for power in powers if power not in own))
            yield (diagonal, rest) if near is row else (rest, diagonal)
    match term.links:
        case [Fold("sum", loops, body) as link] if link in powers and _are_axes(loops, term.axes):
            loops, body = rebind(loops, body, free_in(*powers))
            inside = body.factors if isinstance(body, Mul) else (body,)
            factors = [*(power for power in powers if power is not link), *inside]
            for cut in loops:
                yield from _cut_at(cut, term.axes, [loop for loop in loops if loop is not cut], factors, scale)


def _are_axes(loops: tuple[Loop, ...], ends: tuple[Loop, ...]) -> bool:
    """Whether each loop starts at 0, and is as long at every row and column."""
    return all(loop.start is ZERO and loop.stop.free.isdisjoint(free_in(*indices_of(ends))) for loop in loops)


def _cut_at(
    cut: Loop, ends: tuple[Loop, ...], loops: list[Loop], factors: list[Expr], scale: Expr
) -> Iterator[tuple[Array, Array]]:
    """The two sides of an index through which alone the row meets the column. What hangs on it joins either side."""
    row, column = ends
    near, far = (_reached(end, loops, factors) for end in ends)
    if near.isdisjoint(far) and not any(f.free & near and f.free & far for f in factors):
        left = ([factor for factor in factors if factor.free & near], [i for i in loops if i.index.name in near])
        wide = ([f for f in factors if not f.free & far], [i for i in loops if i.index.name not in far])
        for own, own_loops in [left] if left == wide else [left, wide]:
            others = summed((i for i in loops if i not in own_loops), (f for f in factors if f not in own))
            yield Array((row, cut), scale * summed(own_loops, own)), Array((cut, column), others)


def _reached(end: Loop, loops: list[Loop], factors: list[Expr]) -> frozenset[str]:
    indices, reached = free_in(*indices_of(loops)), end.index.free
    while more := free_in(*(factor for factor in factors if factor.free & reached)) & indices - reached:
        reached |= more
    return reached


def summed(loops: Iterable[Loop], factors: Iterable[Expr]) -> Expr:
    loops = tuple(loops)
    return Fold("sum", loops, mul(factors)) if loops else mul(factors)


def updates(matrix: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Ways to write a sum as `B + U @ V`, where `U @ V` is all its outer products, or else one of its terms."""
    yield from filter(None, [low_rank_part(matrix)])
    unit = identity(size_of(matrix))
    for term in summands(matrix):
        for left, right in (*factorisations(term), (unit, term.matrix), (term.matrix, unit)):
            yield plus(matrix, term.matrix, -1), left, right


def low_rank_part(matrix: Array) -> tuple[Array, Array, Array] | None:
    """`B`, `U` and `V` with `matrix == B + U @ V`, where `U @ V` has all the outer products and a known inner size."""
    (row, column), terms = matrix.loops, summands(matrix)
    outer = Poly.sum(term.coefficient * Poly({term.monomial: 1}) for term in terms if not term.links)
    lefts: dict[Poly, Poly] = {}
    for left, right in outer.collect(lambda atom: row.index.name in atom.free).items():
        content, right = right.primitive()
        lefts[right] = Poly({left: content}) + lefts.get(right, 0)
    if not 1 <= len(lefts) <= MOST_WRITTEN_OUT:
        return None
    [inner] = axes((lift(len(lefts)),), [matrix, *indices_of(matrix.loops)])

    def chosen(vectors: Iterable[Poly]) -> Expr:
        return add(call("delta", inner.index, k) * vector.tree for k, vector in enumerate(vectors))

    base = Array(matrix.loops, (read(matrix.body) - outer).tree)
    return base, Array((row, inner), chosen(lefts.values())), Array((inner, column), chosen(lefts))
