"""Methods for claims with determinants and inverses."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.matrices import normal_matrix, small
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.rewriting import index_terms
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.provers import matrix_rules, rules
from mfproofs.provers.matrix_rules import Update
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import (
    are_equal,
    capacitance,
    det,
    identity,
    inverted,
    ones,
    plus,
    product,
    transpose,
)
from mfproofs.side_conditions.matrices.splitting import summands, updates
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import at, axes, indices_of, shape_of, size_of
from mfproofs.terms.tree import ONE, ZERO, Array, Expr, Fold, Index, MatrixOp, Member, Num, Rel, Sym, eq, ne

Attempt = Callable[[], Reduction]


def by_identities(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Write one matrix's determinant and inverse through a smaller matrix, or through another in the claim."""
    if isinstance(goal.claim, Rel) and has_matrices(goal):
        scope = scope_of(goal.facts)
        difference = scope.normal(goal.claim.left - goal.claim.right)
        if _is_equation(goal):
            yield from sorted(
                _multiplications(goal, difference), key=lambda step: sum(p.claim.size for p in step.premises)
            )
        yield from (step for step in made(_identities(goal, difference, scope)) if step.premises != (goal,))


def by_entries(goal: Goal, search: Search) -> Iterator[Reduction]:
    """An index into a small array takes each of its values in turn."""
    indices = index_terms(goal.claim) if isinstance(goal.claim, Rel) and is_pointwise(goal.claim) else []
    for fact in goal.facts if indices else ():
        match fact:
            case Member(Sym() as index, "range", (Num(0), size)) if index in indices and (count := small(size)):
                choices = [eq(index, value) for value in range(count)]
                if not any(choice in goal.facts for choice in choices):
                    yield rules.cases(goal, choices)
                    return


def has_matrices(goal: Goal) -> bool:
    """Whether a matrix stands whole in the claim, or a fact about its arrays has one whole or gives a product."""
    arrays = {node.base.name for node in goal.claim.walk() if isinstance(node, Index) and isinstance(node.base, Sym)}
    assumed = (_is_about_a_matrix(fact) for fact in goal.facts if not arrays.isdisjoint(fact.free))
    return is_pointwise(goal.claim) and (bool(_whole_in(goal.claim)) or any(assumed))


def _is_about_a_matrix(fact: Expr) -> bool:
    match fact:
        case Fold("all", (_, _), Rel("==", Fold("sum"))):
            return True
    return bool(_whole_in(fact))


def _whole_in(tree: Expr) -> list[Array]:
    """The arrays that an operation on matrices takes. Those that an unknown function takes do not count."""
    operations = (node for node in tree.walk() if isinstance(node, (MatrixOp, Member))) if Array in tree.kinds else ()
    return [part for node in operations for part in node.children if isinstance(part, Array)]


def made(attempts: Iterable[Attempt]) -> Iterator[Reduction]:
    """The reductions of those attempts that the kernel accepts."""
    for attempt in attempts:
        with suppress(Inapplicable, Unsupported):
            yield attempt()


def matrices_in(trees: Iterable[Expr], goal: Goal) -> list[Array]:
    """The arrays that stand whole in some trees and depend on no bound index, the largest first."""
    found = {node for tree in trees for node in _whole_in(tree) if node.free <= goal.free}
    return sorted(found, key=lambda matrix: matrix.order, reverse=True)


def arrays_in(expr: Expr) -> list[Array]:
    """The named vectors and matrices that a tree sums over. A vector is a matrix of one column."""
    found: dict[Expr, Array] = {}
    for fold in (node for node in expr.walk() if isinstance(node, Fold)):
        sizes: dict[Expr, Expr] = {loop.index: loop.stop for loop in fold.loops}
        for node in fold.body.walk():
            match node:
                case Index(Sym() as name, indices) if len(indices) <= 2 and set(indices) <= sizes.keys():
                    loops = axes((*(sizes[index] for index in indices), ONE)[:2], [name])
                    found[name] = Array(loops, Index(name, indices_of(loops[: len(indices)])))
    return list(found.values())


def columns_in(expr: Expr, size: Expr) -> list[Array]:
    return [array for array in arrays_in(expr) if shape_of(array) == (size, ONE)]


def _identities(goal: Goal, difference: Poly, scope: Scope) -> Iterator[Attempt]:
    """The facts' matrices count only for an inequality, which may need to know that one of them is invertible."""
    own = matrices_in([difference.tree], goal)
    facts = (fact for fact in goal.facts if isinstance(fact, Rel) and MatrixOp in fact.kinds and not _is_equation(goal))
    assumed = matrices_in([scope.normal(fact.left - fact.right).tree for fact in facts], goal)
    yield from _low_rank_updates(goal, own or assumed, scope)
    for matrix, other in itertools.product(own, dict.fromkeys(own + assumed)):
        if matrix.free & other.free and matrix not in other.walk():
            yield from (partial(matrix_rules.by_update, goal, update) for update in _updates(matrix, other, scope))
    for matrix in own:
        yield from _rotations(goal, matrix, own, scope)
        if det(matrix) in difference.atoms:
            columns = ones(size_of(matrix)), *columns_in(matrix, size_of(matrix))
            yield from (partial(matrix_rules.by_null_vector, goal, matrix, column) for column in columns)


def _rotations(goal: Goal, matrix: Array, present: list[Array], scope: Scope) -> Iterator[Attempt]:
    """`a*I + U @ V` gives way to `a*I + V @ U`, if the claim has that matrix too."""
    for base, left, right in updates(matrix) if _is_equation(goal) and len(present) > 1 else ():
        if _is_diagonal(base, scope):
            shift = scope.normal(at(base, ZERO, ZERO)).tree
            rotated = scope.normal(det(plus(identity(size_of(right), shift), product(right, left))))
            if any(det(other) in rotated.atoms for other in present if other is not matrix):
                yield partial(matrix_rules.by_rank, goal, matrix, shift, left, right)


def _low_rank_updates(goal: Goal, present: list[Array], scope: Scope) -> Iterator[Attempt]:
    for matrix in present:
        for base, left, right in low_rank_parts(matrix, scope):
            yield partial(matrix_rules.by_update, goal, Update(matrix, base, left, right, identity(size_of(right))))
            yield partial(matrix_rules.by_rank, goal, matrix, scope.normal(at(base, ZERO, ZERO)).tree, left, right)


def low_rank_parts(matrix: Array, scope: Scope) -> Iterator[tuple[Array, Array, Array]]:
    """`B`, `U` and `V` with `matrix == B + U @ V`, where `V @ U` is small or diagonal, or cancels against `B`."""
    for base, left, right in updates(matrix):
        is_narrow = size_of(right) is not size_of(matrix)
        if is_narrow and (small(size_of(right)) is not None or _collapses(base, left, right, scope)):
            yield base, left, right
        elif (is_narrow or len(summands(matrix)) > 1) and _is_diagonal(product(right, left), scope):
            yield from () if _is_diagonal(product(left, right), scope) else [(base, left, right)]


def _is_diagonal(matrix: Array, scope: Scope) -> bool:
    return all(term.is_diagonal for term in summands(normal_matrix(matrix, scope)))


def _collapses(base: Array, left: Array, right: Array, scope: Scope) -> bool:
    if not (any(map(inverted, right.walk())) and scope.holds(ne(det(base), 0))):
        return False
    return len(summands(normal_matrix(capacitance(base, left, right), scope))) <= 1


def _is_equation(goal: Goal) -> bool:
    return isinstance(goal.claim, Rel) and goal.claim.op == "=="


def _updates(matrix: Array, other: Array, scope: Scope) -> Iterator[Update]:
    """The ways in which `other` is the matrix that Woodbury's identity asks for."""
    for base, left, right in updates(matrix) if len(summands(matrix)) > 1 and len(summands(other)) > 1 else ():
        if size_of(right) is size_of(other) and scope.holds(ne(det(base), 0)):
            for partner in (other, normal_matrix(transpose(other), scope)):
                for part in summands(partner):
                    scale = plus(partner, part.matrix, -1)
                    if are_equal(partner, product(scale, capacitance(base, left, right)), scope):
                        yield Update(matrix, base, left, right, scale)
                        return


def _multiplications(goal: Goal, difference: Poly) -> Iterator[Reduction]:
    """Multiply an equation by a matrix, on a side where that clears its inverse."""
    entries = (node for node in difference.tree.walk() if isinstance(node, Index))
    sides = {
        (matrix if side == 0 else transpose(matrix), index, matrix): None
        for entry in entries
        if (matrix := inverted(entry)) and matrix.free <= goal.free
        for side, index in enumerate(entry.indices)
        if isinstance(index, Sym) and index.name in goal.claim.free
    }
    for oriented, index, matrix in sides:
        for reduction in made([partial(matrix_rules.by_multiplying, goal, oriented, index)]):
            if all(inverted(node) is not matrix for premise in reduction.premises for node in premise.claim.walk()):
                yield reduction


def without_low_rank(expr: Expr, facts: tuple[Expr, ...]) -> Expr:
    """The same number, with the determinant and the inverse of each low-rank update written out."""
    goal = Goal(eq(expr, 0), facts)
    while MatrixOp in goal.claim.kinds and isinstance(goal.claim, Rel):
        scope = scope_of(goal.facts)
        updates = _low_rank_updates(goal, matrices_in([scope.normal(goal.claim.left).tree], goal), scope)
        if (step := next((step for step in made(updates) if step.premises != (goal,)), None)) is None:
            break
        [goal] = step.premises
    return goal.claim.children[0]
