"""Methods for claims with determinants, inverses and definite matrices."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

from mfproofs.algebra.definiteness import grade_of, is_definite
from mfproofs.algebra.matrices import (
    are_equal,
    det,
    factorisations,
    identity,
    inverse,
    inverted,
    low_rank_part,
    normal_matrix,
    plus,
    product,
    shape_of,
    summands,
    trace,
    transpose,
)
from mfproofs.algebra.polynomial import Poly
from mfproofs.kernel import matrices
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.logic import is_pointwise
from mfproofs.kernel.matrices import Update
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.language.entries import at, size_of, tabulated
from mfproofs.language.names import substitute
from mfproofs.language.tree import ONE, ZERO, Array, Expr, Index, MatrixOp, Rel, Sym, call, ne
from mfproofs.provers import structure
from mfproofs.provers.search import Method, Search

_CLOSING = (Method("normal form and sign rules", structure.at_once), Method("z3", structure.solver, share=0.9))

Attempt = Callable[[], Reduction]


def by_identities(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Write one matrix's determinant and inverse through a smaller matrix, or through another in the claim."""
    if (
        isinstance(goal.claim, Rel)
        and MatrixOp in goal.claim.kinds | _kinds_of_facts(goal)
        and is_pointwise(goal.claim)
    ):
        for reduction in _made(_identities(goal, goal.claim, scope_of(goal.facts))):
            if reduction.premises != (goal,):
                yield reduction


def by_definiteness(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Hand z3 the tangents of `logdet`, or the Cauchy-Schwarz inequality of a definite matrix."""
    claim = goal.claim
    if isinstance(claim, Rel) and claim.op != "==" and Array in claim.kinds | _kinds_of_facts(goal):
        scope = scope_of(goal.facts)
        for reduction in _made(_tangents(goal, scope) if is_pointwise(claim) else ()):
            if search.solve(reduction.premises[0], 0.3, _CLOSING):
                yield reduction


def _kinds_of_facts(goal: Goal) -> frozenset[type[Expr]]:
    return frozenset().union(*(fact.kinds for fact in goal.facts if fact.free & goal.claim.free))


def _made(attempts: Iterable[Attempt]) -> Iterator[Reduction]:
    for attempt in attempts:
        with suppress(Inapplicable):
            yield attempt()


def _matrices_in(trees: Iterable[Expr], goal: Goal) -> list[Array]:
    """The arrays that stand whole in some trees and depend on no bound index, the largest first."""
    found = {node for tree in trees for node in tree.walk() if isinstance(node, Array) and node.free <= goal.free}
    return sorted(found, key=lambda matrix: matrix.order, reverse=True)


def _identities(goal: Goal, claim: Rel, scope: Scope) -> Iterator[Attempt]:
    difference = scope.normal(claim.left - claim.right)
    assumed = [scope.normal(f.left - f.right).tree for f in goal.facts if isinstance(f, Rel) and MatrixOp in f.kinds]
    own = _matrices_in([difference.tree], goal)
    for matrix in own or _matrices_in(assumed if claim.op != "==" else (), goal):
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


def _tangents(goal: Goal, scope: Scope) -> Iterator[Attempt]:
    determinants = [node for node in goal.claim.walk() if isinstance(node, MatrixOp) and node.name == "det"]
    present = [matrix for matrix in _matrices_in(determinants, goal) if is_definite(matrix, scope)]
    pairs = [(a, b) for a, b in permutations(present, 2) if shape_of(a) == shape_of(b)]
    families = [pairs, [(inverse(a), b) for a, b in pairs]]
    for anchor in (_identity_like, _mean_diagonal, _diagonal):
        families.append([pair for matrix in present for pair in permutations((matrix, anchor(matrix)))])
    yield from (partial(matrices.by_tangents, goal, family) for family in families if family)
    for kernel in _matrices_in((goal.claim, *goal.facts), goal) if not determinants else ():
        columns = _columns(goal.claim, size_of(kernel)) if kernel.free - size_of(kernel).free <= goal.claim.free else []
        if columns and grade_of(kernel, scope):
            for u, v in combinations([*columns, *(product(inverse(kernel), column) for column in columns)], 2):
                yield partial(matrices.by_inner_product, goal, kernel, u, v)


def _identity_like(matrix: Array) -> Array:
    return identity(size_of(matrix))


def _mean_diagonal(matrix: Array) -> Array:
    return identity(size_of(matrix), trace(matrix) / size_of(matrix))


def _diagonal(matrix: Array) -> Array:
    return tabulated(shape_of(matrix), lambda i, j: call("delta", i, j) * at(matrix, i, i), [matrix])


def _columns(claim: Expr, size: Expr) -> list[Array]:
    """The vectors that the claim reads, as matrices of one column."""
    vectors = dict.fromkeys(node.base for node in claim.walk() if isinstance(node, Index) and len(node.indices) == 1)
    return [tabulated((size, ONE), lambda i, _: Index(vector, (i,)), [vector]) for vector in vectors]  # noqa: B023
