"""The rules for determinants, inverses and definite matrices that the normal form does not apply by itself."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.definiteness import grade_of, is_definite
from mfproofs.kernel.algebra.matrices import (
    are_equal,
    capacitance,
    det,
    identity,
    inverse,
    inverted,
    normal_matrix,
    plus,
    product,
    shape_of,
    trace,
    transpose,
)
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.logic import is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.terms.entries import at, free_in, over, size_of, tabulated, within
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Array,
    Expr,
    If,
    Index,
    Loop,
    MatrixOp,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    eq,
    ne,
)


class Update(NamedTuple):
    """`matrix == base + left @ right`, and `partner == scale @ (I + right @ inv(base) @ left)`."""

    matrix: Array
    base: Array
    left: Array
    right: Array
    scale: Array
    partner: Array


def by_update(goal: Goal, update: Update) -> Reduction:
    """The determinant lemma and Woodbury's identity, which both come from eliminating in `[[B, -U], [V, I]]`."""
    matrix, base, left, right, scale, partner = update
    scope = _scope_with(goal, *update)
    n, r = size_of(matrix), size_of(right)
    require([shape_of(part) for part in update] == [(n, n), (n, n), (n, r), (r, n), (r, r), (r, r)])
    require(scope.holds(all_of((ne(det(base), 0), ne(det(scale), 0)))))
    require(are_equal(matrix, plus(base, product(left, right)), scope))
    require(are_equal(partner, product(scale, capacitance(base, left, right)), scope))
    correction = product(inverse(base), left, inverse(partner), scale, right, inverse(base))
    premise = _put(goal, matrix, det(base) * det(partner) / det(scale), plus(inverse(base), correction, -1))
    note = "Write the matrix as B + UV, and use the determinant lemma and Woodbury's identity."
    return Reduction(goal, "matrix identity", note, (premise,))


def by_rank(goal: Goal, matrix: Array, scale: Expr, left: Array, right: Array) -> Reduction:
    """Sylvester's identity `det(a*I + U @ V) == a**(n - r) * det(a*I + V @ U)`, for n >= r >= 0 and any `a`."""
    n, r = size_of(matrix), size_of(right)
    scope = _scope_with(goal, matrix, scale, left, right)
    require([shape_of(part) for part in (left, right)] == [(n, r), (r, n)] and scope.holds(all_of((n >= r, r >= 0))))
    require(are_equal(matrix, plus(identity(n, scale), product(left, right)), scope))
    premise = _put(goal, matrix, Pow(scale, n - r) * det(plus(identity(r, scale), product(right, left))), None)
    note = "The matrix is aI + UV, and UV has the eigenvalues of VU, and otherwise 0."
    return Reduction(goal, "matrix identity", note, (premise,))


def by_null_vector(goal: Goal, matrix: Array, column: Array) -> Reduction:
    scope, n = _scope_with(goal, matrix, column), size_of(matrix)
    require((shape_of(matrix), shape_of(column)) == ((n, n), (n, ONE)))
    require(normal_matrix(product(matrix, column), scope).body is ZERO)
    require(scope.holds(trace(product(transpose(column), column)) > 0))
    note = "The matrix takes a vector other than 0 to 0, so its determinant is 0."
    return Reduction(goal, "matrix identity", note, (_put(goal, matrix, ZERO, None),))


def by_multiplying(goal: Goal, matrix: Array, index: Sym) -> Reduction:
    """A vector is 0 if an invertible matrix takes it to 0. The claim is that one of its entries is."""
    margin, op = excess(goal.claim)
    n = size_of(matrix)
    vector = tabulated((n, ONE), lambda k, _: substitute(margin, {index.name: k}), [margin])
    scope = _scope_with(goal, matrix, vector)
    require(
        op == "==" and shape_of(matrix) == (n, n) and scope.holds(all_of((within([index], (n,)), ne(det(matrix), 0))))
    )
    image = normal_matrix(product(matrix, vector), scope)
    premise = over("all", (n,), lambda k: eq(at(image, k, ZERO), 0), [image])
    return Reduction(goal, "matrix identity", "Multiply both sides by an invertible matrix.", (goal.asking(premise),))


def by_tangents(goal: Goal, tangents: Sequence[tuple[Expr, Array, Array]]) -> Reduction:
    """Each entry is a weight, `A` and `B`. Apply `log(x) <= x - 1` to each eigenvalue of `inv(A) @ B`."""
    scope, slack = _scope_with(goal, *chain(*tangents)), list[Expr]()
    for weight, anchor, other in tangents:
        require(shape_of(anchor) == shape_of(other) and scope.holds(weight >= 0))
        require(is_definite(anchor, scope) and is_definite(other, scope))
        rise = log(det(other)) - log(det(anchor))
        slack.append(weight * (trace(product(inverse(anchor), other)) - size_of(anchor) - rise))
    note = "logdet is concave, so logdet(B) - logdet(A) <= trace(inv(A) @ B) - n for positive definite A and B."
    return _less(goal, add(slack), note)


def by_order(goal: Goal, smaller: Array, larger: Array, *, in_logarithms: bool) -> Reduction:
    """No eigenvalue of `inv(smaller) @ larger` is below 1."""
    scope = _scope_with(goal, smaller, larger)
    require(shape_of(smaller) == shape_of(larger) and is_definite(smaller, scope))
    require(grade_of(plus(larger, smaller, -1), scope))
    slack = log(det(larger)) - log(det(smaller)) if in_logarithms else det(larger) - det(smaller)
    return _less(goal, slack, "Adding a semidefinite matrix to a definite one does not lower its determinant.")


def by_square(goal: Goal, kernel: Array, u: Array) -> Reduction:
    note = "Complete the square: a quadratic form in a positive semidefinite matrix is at least 0."
    return _less(goal, _inner_product(goal, kernel, u, u), note)


def by_inner_product(goal: Goal, kernel: Array, u: Array, v: Array, weight: Expr = ONE) -> Reduction:
    require(_scope_with(goal, weight).holds(weight >= 0))
    uu, uv, vv = (_inner_product(goal, kernel, x, y) for x, y in ((u, u), (u, v), (v, v)))
    note = "The form of a positive semidefinite matrix obeys the Cauchy-Schwarz inequality."
    return _less(goal, weight * (uu * vv - uv**2), note)


def by_traces(goal: Goal, weight: Expr, first: Array, second: Array) -> Reduction:
    """No eigenvalue of a semidefinite matrix is above its trace."""
    scope = _scope_with(goal, weight, first, second)
    require(shape_of(first) == shape_of(second) and scope.holds(weight >= 0))
    require(grade_of(first, scope) and grade_of(second, scope))
    note = "trace(A @ B) <= trace(A)*trace(B) for positive semidefinite A and B."
    return _less(goal, weight * (trace(first) * trace(second) - trace(product(first, second))), note)


def _inner_product(goal: Goal, kernel: Array, u: Array, v: Array) -> Expr:
    scope = _scope_with(goal, kernel, u, v)
    require(shape_of(u) == shape_of(v) and size_of(u) is size_of(kernel) and grade_of(kernel, scope))
    return trace(product(transpose(u), kernel, v))


def _less(goal: Goal, slack: Expr, note: str) -> Reduction:
    """An inequality holds if it does without a slack that is defined and not negative."""
    margin, op = excess(goal.claim)
    require(op != "==")
    rest = scope_of(goal.facts).normal(margin - slack).tree
    return Reduction(goal, "convexity", note, (goal.asking(Rel(op, rest, ZERO)),))


def _scope_with(goal: Goal, *introduced: Expr) -> Scope:
    """The goal's scope, in which the trees must be defined, and their arrays start at 0 and be whole."""
    scope = scope_of(goal.facts)
    loops = (loop for tree in introduced if isinstance(tree, Array) for loop in tree.loops)
    require(all(loop.start is ZERO and loop.where is TRUE for loop in loops))
    require(is_pointwise(goal.claim) and scope.holds(all_of(map(conditions, introduced))))
    return scope


def _put(goal: Goal, matrix: Array, determinant: Expr, inverse_matrix: Array | None) -> Goal:
    """The goal with formulas for a matrix's determinant and inverse, in its claim and in its inequalities."""
    scope = scope_of(goal.facts)

    def formula(node: Expr) -> Expr | None:
        if node is det(matrix):
            return determinant
        if inverse_matrix and isinstance(node, Index) and inverted(node) is matrix:
            return If(within(node.indices, shape_of(matrix)), at(inverse_matrix, *node.indices), node)
        return None

    def put(statement: Expr) -> Expr:
        if not (isinstance(statement, Rel) and MatrixOp in statement.kinds and is_pointwise(statement)):
            return statement
        form = scope.normal(statement.left - statement.right).tree
        changed = _changed(form, formula, names)
        return statement if changed is form else Rel(statement.op, scope.normal(changed).tree, ZERO)

    names = free_in(matrix, determinant, inverse_matrix or ZERO)
    return goal.asking(
        put(goal.claim), *(put(fact) for fact in goal.facts if isinstance(fact, Rel) and fact.op != "==")
    )


def _changed(expr: Expr, formula: Callable[[Expr], Expr | None], names: frozenset[str]) -> Expr:
    """The tree with formulas put in, but not under a loop that binds one of their names."""
    if MatrixOp not in expr.kinds or any(isinstance(p, Loop) and p.index.name in names for p in expr.children):
        return expr
    return formula(expr) or expr.map(lambda child: _changed(child, formula, names))
