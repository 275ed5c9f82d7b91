"""The rules for determinants, inverses and definite matrices that the normal form does not apply by itself."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from mfproofs.kernel.algebra.context import Context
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
from mfproofs.kernel.goals import Goal, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.registry import Premises, rule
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


@rule
def by_update(goal: Goal, context: Context, update: Update) -> Premises:
    """The determinant lemma and Woodbury's identity, which both come from eliminating in `[[B, -U], [V, I]]`."""
    matrix, base, left, right, scale, partner = update
    scope = _scope_with(goal, context, *update)
    n, r = size_of(matrix), size_of(right)
    require([shape_of(part) for part in update] == [(n, n), (n, n), (n, r), (r, n), (r, r), (r, r)])
    require(scope.holds(all_of((ne(det(base), 0), ne(det(scale), 0)))))
    require(are_equal(matrix, plus(base, product(left, right)), scope))
    require(are_equal(partner, product(scale, capacitance(base, left, right)), scope))
    correction = product(inverse(base), left, inverse(partner), scale, right, inverse(base))
    premise = _put(goal, context, matrix, det(base) * det(partner) / det(scale), plus(inverse(base), correction, -1))
    return (premise,)


@rule
def by_rank(goal: Goal, context: Context, matrix: Array, scale: Expr, left: Array, right: Array) -> Premises:
    """Sylvester's identity `det(a*I + U @ V) == a**(n - r) * det(a*I + V @ U)`, for n >= r >= 0 and any `a`."""
    n, r = size_of(matrix), size_of(right)
    scope = _scope_with(goal, context, matrix, scale, left, right)
    require([shape_of(part) for part in (left, right)] == [(n, r), (r, n)] and scope.holds(all_of((n >= r, r >= 0))))
    require(are_equal(matrix, plus(identity(n, scale), product(left, right)), scope))
    premise = _put(goal, context, matrix, Pow(scale, n - r) * det(plus(identity(r, scale), product(right, left))), None)
    return (premise,)


@rule
def by_null_vector(goal: Goal, context: Context, matrix: Array, column: Array) -> Premises:
    scope, n = _scope_with(goal, context, matrix, column), size_of(matrix)
    require((shape_of(matrix), shape_of(column)) == ((n, n), (n, ONE)))
    require(normal_matrix(product(matrix, column), scope).body is ZERO)
    require(scope.holds(trace(product(transpose(column), column)) > 0))
    return (_put(goal, context, matrix, ZERO, None),)


@rule
def by_multiplying(goal: Goal, context: Context, matrix: Array, index: Sym) -> Premises:
    """A vector is 0 if an invertible matrix takes it to 0. The claim is that one of its entries is."""
    margin, op = difference_of(goal.claim)
    n = size_of(matrix)
    vector = tabulated((n, ONE), lambda k, _: substitute(margin, {index.name: k}), [margin])
    scope = _scope_with(goal, context, matrix, vector)
    require(
        op == "==" and shape_of(matrix) == (n, n) and scope.holds(all_of((within([index], (n,)), ne(det(matrix), 0))))
    )
    image = normal_matrix(product(matrix, vector), scope)
    premise = over("all", (n,), lambda k: eq(at(image, k, ZERO), 0), [image])
    return (goal.asking(premise),)


@rule
def by_tangents(goal: Goal, context: Context, tangents: Sequence[tuple[Expr, Array, Array]]) -> Premises:
    """Each entry is a weight, `A` and `B`. Apply `log(x) <= x - 1` to each eigenvalue of `inv(A) @ B`."""
    scope, slack = _scope_with(goal, context, *chain(*tangents)), list[Expr]()
    for weight, anchor, other in tangents:
        require(shape_of(anchor) == shape_of(other) and scope.holds(weight >= 0))
        require(is_definite(anchor, scope) and is_definite(other, scope))
        rise = log(det(other)) - log(det(anchor))
        slack.append(weight * (trace(product(inverse(anchor), other)) - size_of(anchor) - rise))
    return _less(goal, context, add(slack))


@rule
def by_order(goal: Goal, context: Context, smaller: Array, larger: Array, in_logarithms: bool) -> Premises:
    """No eigenvalue of `inv(smaller) @ larger` is below 1."""
    scope = _scope_with(goal, context, smaller, larger)
    require(shape_of(smaller) == shape_of(larger) and is_definite(smaller, scope))
    require(grade_of(plus(larger, smaller, -1), scope))
    slack = log(det(larger)) - log(det(smaller)) if in_logarithms else det(larger) - det(smaller)
    return _less(goal, context, slack)


@rule
def by_square(goal: Goal, context: Context, kernel: Array, u: Array) -> Premises:
    return _less(goal, context, _inner_product(goal, context, kernel, u, u))


@rule
def by_inner_product(goal: Goal, context: Context, kernel: Array, u: Array, v: Array, weight: Expr = ONE) -> Premises:
    require(_scope_with(goal, context, weight).holds(weight >= 0))
    uu, uv, vv = (_inner_product(goal, context, kernel, x, y) for x, y in ((u, u), (u, v), (v, v)))
    return _less(goal, context, weight * (uu * vv - uv**2))


@rule
def by_traces(goal: Goal, context: Context, weight: Expr, first: Array, second: Array) -> Premises:
    """No eigenvalue of a semidefinite matrix is above its trace."""
    scope = _scope_with(goal, context, weight, first, second)
    require(shape_of(first) == shape_of(second) and scope.holds(weight >= 0))
    require(grade_of(first, scope) and grade_of(second, scope))
    return _less(goal, context, weight * (trace(first) * trace(second) - trace(product(first, second))))


def _inner_product(goal: Goal, context: Context, kernel: Array, u: Array, v: Array) -> Expr:
    scope = _scope_with(goal, context, kernel, u, v)
    require(shape_of(u) == shape_of(v) and size_of(u) is size_of(kernel) and grade_of(kernel, scope))
    return trace(product(transpose(u), kernel, v))


def _less(goal: Goal, context: Context, slack: Expr) -> Premises:
    """An inequality holds if it does without a slack that is defined and not negative."""
    margin, op = difference_of(goal.claim)
    require(op != "==")
    rest = context.normal(margin - slack).tree
    return (goal.asking(Rel(op, rest, ZERO)),)


def _scope_with(goal: Goal, context: Context, *introduced: Expr) -> Context:
    """The goal's scope, in which the trees must be defined, and their arrays start at 0 and be whole."""
    scope = context
    loops = (loop for tree in introduced if isinstance(tree, Array) for loop in tree.loops)
    require(all(loop.start is ZERO and loop.where is TRUE for loop in loops))
    require(is_pointwise(goal.claim) and scope.holds(all_of(map(conditions, introduced))))
    return scope


def _put(goal: Goal, context: Context, matrix: Array, determinant: Expr, inverse_matrix: Array | None) -> Goal:
    """The goal with formulas for a matrix's determinant and inverse, in its claim and in its inequalities."""
    scope = context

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
