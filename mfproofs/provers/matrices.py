"""Methods for claims with determinants and inverses."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from mfproofs.algebra.matrices import (
    are_equal,
    det,
    factorisations,
    identity,
    inverted,
    low_rank_part,
    normal_matrix,
    plus,
    product,
    shape_of,
    summands,
    transpose,
)
from mfproofs.algebra.polynomial import Poly
from mfproofs.errors import Unsupported
from mfproofs.kernel import matrices
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.logic import is_pointwise
from mfproofs.kernel.matrices import Update
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.language.entries import at, size_of, tabulated
from mfproofs.language.names import substitute
from mfproofs.language.tree import ZERO, Array, Expr, Index, MatrixOp, Rel, Sym, ne
from mfproofs.provers.search import Search

Attempt = Callable[[], Reduction]


def by_identities(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Write one matrix's determinant and inverse through a smaller matrix, or through another in the claim."""
    if isinstance(goal.claim, Rel) and has_matrices(goal):
        yield from made(_identities(goal, goal.claim, scope_of(goal.facts)))


def has_matrices(goal: Goal) -> bool:
    """Whether a matrix stands whole in the claim, or in a fact about its arrays."""
    arrays = {node.base.name for node in goal.claim.walk() if isinstance(node, Index) and isinstance(node.base, Sym)}
    assumed = (Array in fact.kinds and not arrays.isdisjoint(fact.free) for fact in goal.facts)
    return is_pointwise(goal.claim) and (Array in goal.claim.kinds or any(assumed))


def made(attempts: Iterable[Attempt]) -> Iterator[Reduction]:
    """The reductions of those attempts that the kernel accepts."""
    for attempt in attempts:
        with suppress(Inapplicable, Unsupported):
            yield attempt()


def matrices_in(trees: Iterable[Expr], goal: Goal) -> list[Array]:
    """The arrays that stand whole in some trees and depend on no bound index, the largest first."""
    found = {node for tree in trees for node in tree.walk() if isinstance(node, Array) and node.free <= goal.free}
    return sorted(found, key=lambda matrix: matrix.order, reverse=True)


def _identities(goal: Goal, claim: Rel, scope: Scope) -> Iterator[Attempt]:
    difference = scope.normal(claim.left - claim.right)
    assumed = [scope.normal(f.left - f.right).tree for f in goal.facts if isinstance(f, Rel) and MatrixOp in f.kinds]
    own = matrices_in([difference.tree], goal)
    for matrix in own or matrices_in(assumed if claim.op != "==" else (), goal):
        if parts := low_rank_part(matrix):
            base, left, right = parts
            partner = matrices.capacitance(base, left, right)
            yield partial(
                matrices.by_update, goal, Update(matrix, base, left, right, identity(size_of(right)), partner)
            )
            yield partial(matrices.by_rank, goal, matrix, scope.normal(at(base, ZERO, ZERO)).tree, left, right)
    for matrix, other in permutations(own, 2):
        if matrix.free & other.free and not any(node is matrix for node in other.walk()):
            yield from (partial(matrices.by_update, goal, update) for update in _updates(matrix, other, scope))
    for matrix in own:
        yield from (partial(matrices.by_inverse, goal, matrix, guess) for guess in _inverses(matrix, difference, own))


def _updates(matrix: Array, other: Array, scope: Scope) -> Iterator[Update]:
    """The ways in which `other` is the matrix that Woodbury's identity asks for."""
    terms, size = summands(matrix), size_of(matrix)
    for term in terms if len(terms) > 1 and len(summands(other)) > 1 else ():
        base = plus(matrix, term.matrix, -1)
        cuts = [*factorisations(term), (identity(size), term.matrix), (term.matrix, identity(size))]
        for left, right in cuts if scope.holds(ne(det(base), 0)) else ():
            for partner in (other, transpose(other)) if size_of(right) is size_of(other) else ():
                for part in summands(partner := normal_matrix(partner, scope)):
                    scale = plus(partner, part.matrix, -1)
                    if are_equal(partner, product(scale, matrices.capacitance(base, left, right)), scope):
                        yield Update(matrix, base, left, right, scale, partner)
                        return


def _inverses(matrix: Array, difference: Poly, others: list[Array]) -> Iterator[Array]:
    """Guesses at an inverse: what the claim equates it to, the transpose, and the other matrices."""
    for atom in difference.atoms:
        match atom, difference.by_powers(atom):
            case Index(_, (Sym(i), Sym(j))), {1: slope, 0: rest} if inverted(atom) is matrix and i != j:
                entry = -rest.tree / slope.tree
                yield tabulated(
                    shape_of(matrix), lambda *ks: substitute(entry, dict(zip((i, j), ks, strict=True))), [entry]
                )
    yield from (transpose(matrix), *others)
