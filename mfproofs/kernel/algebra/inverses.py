"""Normal forms of determinants and inverses, and the sums in which an inverse meets its matrix.

Numbers move out, and a product of square matrices is taken factor by factor. A diagonal matrix, an inverse and a
small matrix are written out. Any other stays as an atom, in the lesser of its two transposes.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from mfproofs.kernel.algebra import matrices
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import factor, raised
from mfproofs.kernel.algebra.matrices import (
    Summand,
    det,
    factorisations,
    inverse,
    inverted,
    low_rank_part,
    normal_matrix,
    shape_of,
    small,
    summands,
    transpose,
)
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, ordered_powers, read, term_tree
from mfproofs.kernel.algebra.rewriting import index_terms, rewritten
from mfproofs.terms.entries import at, free_in, indices_of, over, size_of, tabulated, within
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    Add,
    Array,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    MatrixOp,
    Pow,
    Sym,
    add,
    all_of,
    call,
    eq,
    lift,
    ne,
)
from mfproofs.terms.work import spend


class _Formulas(NamedTuple):
    det: Expr
    inverse: Array


def determinant(matrix: Array, context: Context) -> Poly:
    matrix = normal_matrix(matrix, context)
    if formulas := _simpler(matrix, context):
        return context.normal(formulas.det)
    if _is_triangular(matrix, context):
        return context.normal(_diagonal_product(matrix))
    other = normal_matrix(transpose(matrix), context)
    return rewritten(det(other if other.order < matrix.order and not _simpler(other, context) else matrix), context)


def whole_inverse(matrix: Array, context: Context) -> Poly:
    """One atom: the inverse of a matrix in normal form, or an array that has a formula for its entries."""
    matrix = normal_matrix(matrix, context)
    formulas = _simpler(matrix, context)
    return Poly.atom(formulas.inverse if formulas else MatrixOp("inv", (matrix,)))


def inverse_entry(matrix: Array, indices: tuple[Expr, ...], context: Context) -> Poly:
    if not context.holds(within(indices, shape_of(matrix))):
        return Poly.atom(Index(MatrixOp("inv", (normal_matrix(matrix, context),)), indices))
    [whole] = context.normal(MatrixOp("inv", (matrix,))).atoms
    if isinstance(whole, Array):
        return context.normal(at(whole, *indices))
    [other] = context.normal(MatrixOp("inv", (transpose(matrix),))).atoms
    entries = [Index(whole, indices), *([] if isinstance(other, Array) else [Index(other, indices[::-1])])]
    return rewritten(min(entries, key=lambda entry: entry.order), context)


def _simpler(matrix: Array, context: Context) -> _Formulas | None:
    """The determinant and the inverse of a matrix in normal form, through simpler ones."""
    size, terms = size_of(matrix), summands(matrix)
    if (count := small(size)) is not None:
        return by_cofactors(matrix, count)
    if all(term.is_diagonal for term in terms):
        reciprocals = tabulated((size, size), lambda i, j: call("delta", i, j) / at(matrix, i, i), [matrix])
        return _Formulas(_diagonal_product(matrix), reciprocals)
    if not context.holds(size >= 1):
        return None
    scale, rest = _scale_of(matrix)
    # A low-rank update gets a formula of its own, which a common denominator would only clutter.
    if scale is not ONE and not (isinstance(scale, (Add, Div)) and len(terms) > 1 and low_rank_part(matrix)):
        scaled = tabulated((size, size), lambda i, j: at(inverse(rest), i, j) / scale, [matrix])
        return _Formulas(Pow(scale, size) * det(rest), scaled)
    if (inner := inverted(matrix.body)) and shape_of(inner) == shape_of(matrix):
        for same in (inner, transpose(inner)):
            if matrix.body.children[1:] == indices_of(matrix.loops)[:: 1 if same is inner else -1]:
                return _Formulas(1 / det(inner), same) if inner.free <= matrix.free else None
    for left, right in factorisations(terms[0]) if len(terms) == 1 else ():
        if shape_of(left) == shape_of(right) == (size, size):
            return _Formulas(det(left) * det(right), matrices.product(inverse(right), inverse(left)))
    return None


def _diagonal_product(matrix: Array) -> Expr:
    return over("prod", (size_of(matrix),), lambda k: at(matrix, k, k), [matrix])


def _is_triangular(matrix: Array, context: Context) -> bool:
    loops, entry = opened(matrix.loops, matrix.body, context)
    i, j = indices_of(loops)
    return any(not context.under(loops).assuming(side).normal(entry) for side in (i < j, i > j))


def _scale_of(matrix: Array) -> tuple[Expr, Array]:
    indices = free_in(*indices_of(matrix.loops))
    coefficient, powers = factor(read(matrix.body))
    scale = raised([power for power in powers if not power[0].free & indices]) * coefficient
    return scale.tree, Array(matrix.loops, raised([power for power in powers if power[0].free & indices]).tree)


def by_cofactors(matrix: Array, size: int) -> _Formulas:
    every = tuple(range(size))

    def without(numbers: tuple[int, ...], k: int) -> tuple[int, ...]:
        return tuple(number for number in numbers if number != k)

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Expr:
        spend(30 * len(rows))
        terms = (
            (-1) ** k * at(matrix, lift(rows[0]), lift(column)) * minor(rows[1:], without(columns, column))
            for k, column in enumerate(columns)
        )
        return add(terms) if rows else ONE

    def entry(i: Expr, j: Expr) -> Expr:
        cofactors = (
            If(all_of((eq(i, r), eq(j, c))), (-1) ** (r + c) * minor(without(every, c), without(every, r)), ZERO)
            for r in every
            for c in every
        )
        return add(cofactors) / minor(every, every)

    return _Formulas(minor(every, every), tabulated(shape_of(matrix), entry, [matrix]))


class _Relation(NamedTuple):
    """`lead @ W == value - rest @ W` for the inverse `W`, where `lead` is the longest term of `lead + rest`."""

    lead: Summand
    rest: Array
    value: Array


def shortened(loops: tuple[Loop, ...], monomial: Monomial, context: Context) -> tuple[tuple[Loop, ...], Expr] | None:
    """The same sum, over fewer loops, if some of them multiply an inverse by the longest term of its matrix."""
    entries = [atom for atom, exponent in ordered_powers(monomial) if inverted(atom) and exponent > 0]
    if not entries or not all(context.holds(loop.stop > loop.start) for loop in loops):
        return None
    inside = context.under(loops)
    for entry in entries:
        others = frozenset((atom, k - (atom is entry)) for atom, k in monomial if (atom, k) != (entry, 1))
        for matrix, loop, outer in _readings(entry, loops, inside):
            is_alone = loop.index.name not in free_in(term_tree(others), outer, matrix)
            if is_alone and (total := _column_sum(matrix, inside)):
                return tuple(other for other in loops if other is not loop), term_tree(others) / total
            for relation in _relations(matrix, [other for other in entries if other is not entry], inside):
                for group, own, end in _matches(relation.lead, loop, loops, others, inside):
                    if free_in(*indices_of(group)).isdisjoint(free_in(outer, matrix, relation.value)):
                        remainder = at(relation.value, end, outer) - at(
                            matrices.product(relation.rest, inverse(matrix)), end, outer
                        )
                        kept = tuple(other for other in loops if other not in group)
                        return kept, term_tree(others - own) * remainder / relation.lead.coefficient.tree
    return None


def _column_sum(matrix: Array, context: Context) -> Expr | None:
    """The sum of each column, if they all have one. Those of the inverse then add up to its reciprocal."""
    (row, column), entry = opened(matrix.loops, matrix.body, context)
    total = context.under([column]).normal(Fold("sum", (row,), entry))
    return total.tree if total and column.index.name not in total.free else None


def _readings(entry: Expr, loops: tuple[Loop, ...], inside: Context) -> Iterator[tuple[Array, Loop, Expr]]:
    """The ways to read an entry as `inv(matrix)[k, outer]`, where the loop of `k` runs over all rows."""
    matrix = inverted(entry)
    assert matrix is not None
    indices = entry.children[1:]
    for oriented, (k, outer) in ((matrix, indices), (transpose(matrix), indices[::-1])):
        for loop in loops:
            runs_over_all = (loop.index, loop.start, loop.stop) == (k, ZERO, size_of(matrix))
            if runs_over_all and inside.holds(within([outer], shape_of(matrix))):
                yield oriented, loop, outer


def _relations(matrix: Array, entries: list[Expr], context: Context) -> Iterator[_Relation]:
    """`P @ matrix @ W == P`, first for the identity.

    Where the matrix has several terms, a product `P @ matrix` may have a longest term that the matrix has not. So `P`
    also runs over the inverses at hand, and the matrices of those that stand in this one.
    """
    multipliers = [matrices.identity(size_of(matrix))]
    terms = summands(normal_matrix(matrix, context))
    if len(terms) > 1 and not _has_inverse_of_sum(matrix):
        at_hand = [
            inverse(other)
            for other in map(inverted, entries)
            if other and other.body is not matrix.body and not _has_inverse_of_sum(other)
        ]
        links = (link for term in terms for link in term.links)
        nested = [other for other in map(inverted, links) if other and other.free <= matrix.free]
        fitting = [other for other in (*at_hand, *nested) if shape_of(other) == shape_of(matrix)]
        multipliers += [side for other in dict.fromkeys(fitting) for side in (other, transpose(other))]
    for multiplier in multipliers:
        whole, lead = _with_lead(matrices.product(multiplier, matrix), context)
        if lead and (scales := _row_factors(lead)) and context.holds(Fold("all", scales.loops, ne(scales.body, 0))):
            multiplier = matrices.product(matrices.diagonal_of(Array(scales.loops, 1 / scales.body)), multiplier)
            whole, lead = _with_lead(matrices.product(multiplier, matrix), context)
        if lead and not _comes_back(lead, whole) and context.holds(ne(lead.coefficient.tree, 0)):
            yield _Relation(lead, matrices.plus(whole, lead.matrix, -1), multiplier)


def _with_lead(matrix: Array, context: Context) -> tuple[Array, Summand | None]:
    matrix = normal_matrix(matrix, context)
    chains = [term for term in summands(matrix) if term.links and not term.is_diagonal]
    return matrix, max(chains, key=lambda term: (len(_inner_loops(term)), term.pattern.order), default=None)


def _row_factors(term: Summand) -> Array | None:
    """The factors that the column does not reach. They stand outside a sum over it, where no match would find them."""
    row, column = term.axes
    own = frozenset(power for power in term.monomial if column.index.name not in power[0].free)
    return Array((row,), term_tree(own)) if own else None


def _has_inverse_of_sum(matrix: Array) -> bool:
    return any(len(summands(other)) > 1 for other in map(inverted, matrix.walk()) if other)


def _comes_back(lead: Summand, matrix: Array) -> bool:
    """Whether an outer product may hold the lead, as in `A + outer(u, v @ A)`, so that shortening would never end."""
    parts = (atom for term in summands(matrix) if not term.links for atom, _ in term.monomial)
    return any(isinstance(atom, Fold) and _arrays(lead.pattern) <= _arrays(atom) for atom in parts)


def _inner_loops(term: Summand) -> tuple[Loop, ...]:
    return tuple(loop for atom, _ in term.monomial if isinstance(atom, Fold) for loop in atom.loops)


def _matches(
    lead: Summand, last: Loop, loops: tuple[Loop, ...], monomial: Monomial, inside: Context
) -> Iterator[tuple[tuple[Loop, ...], Monomial, Expr]]:
    """Loops that end with `last`, the factors that they run over, and the row of `lead` that those add up to."""
    arrays = _arrays(lead.pattern)
    for inner in combinations((loop for loop in loops if loop is not last), len(_inner_loops(lead))):
        spend(20)
        indices = free_in(last.index, *indices_of(inner))
        own = frozenset(power for power in monomial if power[0].free & indices)
        body = term_tree(own)
        for end in index_terms(body) if indices <= body.free and _arrays(body) == arrays else ():
            if end.free.isdisjoint(indices) and _is_row(end, lead.pattern, inside):
                total = Fold("sum", inner, body) if inner else body
                if inside.normal(total) == inside.normal(at(lead.pattern, end, last.index)):
                    yield (*inner, last), own, end


def _is_row(index: Expr, matrix: Array, context: Context) -> bool:
    known = context.evident if isinstance(index, Sym) else context.holds
    return known(within([index], shape_of(matrix)))


def _arrays(expr: Expr) -> set[Expr]:
    return {node.base for node in expr.walk() if isinstance(node, Index) and isinstance(node.base, Sym)}
