"""Finds where an inverse meets its matrix under a sum, so that the kernel can cancel the two."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.algebra.polynomial import Monomial, ordered_powers, read, term_tree
from mfproofs.kernel.algebra.rewriting import index_terms
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.matrices import Cancellation, cancellation, cancelled
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import (
    diagonal_of,
    first_column,
    identity,
    inverse,
    inverted,
    ones,
    product,
    transpose,
)
from mfproofs.side_conditions.matrices.splitting import Summand, summands
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.terms.entries import at, free_in, indices_of, shape_of, size_of, tabulated, within
from mfproofs.terms.tree import ZERO, Array, Expr, Fold, Index, Loop, Sym, ne
from mfproofs.terms.work import spend


class _Relation(NamedTuple):
    """`multiplier @ matrix` has `lead` as its longest term."""

    lead: Summand
    multiplier: Array


def shortened(total: Fold, scope: Scope) -> tuple[Expr, Reason] | None:
    """The same sum of a monomial, without the loops that multiply an inverse by the longest term of its matrix."""
    for way in _ways(total, scope):
        with suppress(Inapplicable):
            return cancelled(total, way, scope), by(cancellation, way)
    return None


def _ways(total: Fold, scope: Scope) -> Iterator[Cancellation]:
    loops, [(monomial, _)] = total.loops, read(total.body)
    entries = [atom for atom, k in ordered_powers(monomial) if isinstance(atom, Index) and inverted(atom) and k > 0]
    if not entries or not all(scope.holds(loop.stop > loop.start) for loop in loops):
        return
    inside = scope.under(loops)
    # A sum is also offered before its term is in normal form, when the matrices cannot yet be compared.
    if inside.normal(total.body) != read(total.body):
        return

    def without(*group: Loop) -> tuple[str, ...]:
        return tuple(loop.index.name for loop in loops if loop not in group)

    for entry in entries:
        others = frozenset((atom, k - (atom is entry)) for atom, k in monomial if (atom, k) != (entry, 1))
        for is_transposed, matrix, loop, outer in _readings(entry, loops, inside):
            is_alone = loop.index.name not in free_in(term_tree(others), outer, matrix)
            if is_alone and (column_sum := _column_sum(matrix, inside)):
                yield Cancellation(entry, is_transposed, without(loop), first_column(ones(loop.stop)), column_sum)
            for lead, multiplier in _relations(matrix, [other for other in entries if other is not entry], inside):
                for group, end in _matches(lead, loop, loops, others, inside):
                    row = tabulated((loop.stop,), partial(at, multiplier, end), (multiplier, end))
                    yield Cancellation(entry, is_transposed, without(*group), row, lead.coefficient.tree)


def _column_sum(matrix: Array, context: Context) -> Expr | None:
    """The sum of each column, if they all have one. Those of the inverse then add up to its reciprocal."""
    (row, column), entry = opened(matrix.loops, matrix.body, context)
    total = context.under([column]).normal(Fold("sum", (row,), entry))
    return total.tree if total and column.index.name not in total.free else None


def _readings(entry: Expr, loops: tuple[Loop, ...], inside: Context) -> Iterator[tuple[bool, Array, Loop, Expr]]:
    """The ways to read an entry as `inv(matrix)[k, outer]`, where the loop of `k` runs over all rows."""
    matrix = inverted(entry)
    assert matrix is not None
    indices = entry.children[1:]
    for is_transposed, (k, outer) in ((False, indices), (True, indices[::-1])):
        for loop in loops:
            runs_over_all = (loop.index, loop.start, loop.stop) == (k, ZERO, size_of(matrix))
            if runs_over_all and inside.holds(within([outer], shape_of(matrix))):
                yield is_transposed, transpose(matrix) if is_transposed else matrix, loop, outer


def _relations(matrix: Array, entries: list[Expr], context: Context) -> Iterator[_Relation]:
    """`P @ matrix @ W == P`, first for the identity.

    Where the matrix has several terms, a product `P @ matrix` may have a longest term that the matrix has not. So `P`
    also runs over the inverses at hand, and the matrices of those that stand in this one.
    """
    multipliers = [identity(size_of(matrix))]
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
        whole, lead = _with_lead(product(multiplier, matrix), context)
        if lead and (scales := _row_factors(lead)) and context.holds(Fold("all", scales.loops, ne(scales.body, 0))):
            multiplier = product(diagonal_of(Array(scales.loops, 1 / scales.body)), multiplier)
            whole, lead = _with_lead(product(multiplier, matrix), context)
        if lead and not _comes_back(lead, whole) and context.holds(ne(lead.coefficient.tree, 0)):
            yield _Relation(lead, multiplier)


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
) -> Iterator[tuple[tuple[Loop, ...], Expr]]:
    """Loops that end with `last`, and the row of `lead` that the factors which they run over add up to."""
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
                    yield (*inner, last), end


def _is_row(index: Expr, matrix: Array, context: Context) -> bool:
    known = context.evident if isinstance(index, Sym) else context.holds
    return known(within([index], shape_of(matrix)))


def _arrays(expr: Expr) -> set[Expr]:
    return {node.base for node in expr.walk() if isinstance(node, Index) and isinstance(node.base, Sym)}
