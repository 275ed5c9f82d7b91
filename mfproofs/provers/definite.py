"""Inequalities with definite matrices: take off the slack of a known inequality, and prove what is left."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, count, permutations

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.factoring import power
from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.algebra.rewriting import index_terms
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers import matrix_rules
from mfproofs.provers.matrices import Attempt, arrays_in, columns_in, has_matrices, made, matrices_in
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import (
    det,
    diagonal,
    diagonal_of,
    identity,
    inverse,
    inverted,
    ones,
    plus,
    product,
    trace,
    transpose,
)
from mfproofs.side_conditions.matrices.definiteness import grade_of, is_definite
from mfproofs.side_conditions.matrices.splitting import summands, summed
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import at, axes, free_in, indices_of, shape_of, size_of, tabulated
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Array,
    Call,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Member,
    Mul,
    Num,
    Rel,
    Sym,
    add,
    call,
    lift,
)
from mfproofs.terms.work import spend

_MOST_TERMS_CUT = 4
_MOST_FACTORS_CUT = 6


def by_slack(goal: Goal, search: Search) -> Iterator[Reduction]:
    if isinstance(goal.claim, Rel) and goal.claim.op not in ("==", "!=") and has_matrices(goal):
        scope = scope_of(goal.facts)
        margin = scope.normal(difference_of(goal.claim)[0])
        for attempts in (_tangents, _orders, _squares, _diagonals, _inner_products, _opposite_tangents):
            yield from made(attempts(goal, margin, scope))


def by_cutting_traces(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Read a sum that counts against the claim as `trace(A.T @ B)`, and bound it through `A` and `B` apart."""
    if isinstance(goal.claim, Rel) and goal.claim.op not in ("==", "!=") and Fold in goal.claim.kinds:
        scope = scope_of(goal.facts)
        margin = scope.normal(difference_of(goal.claim)[0])
        steps = made(_traces(goal, margin, scope)) if len(margin) <= _MOST_TERMS_CUT else ()
        yield from (step for step in steps if step.premises[-1].claim.size < margin.tree.size)


def _traces(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    for monomial, coefficient in margin.ordered:
        weight = lift(max(coefficient, -coefficient))
        for first, second in _halves(term_tree(monomial)):
            if coefficient < 0:
                yield partial(matrix_rules.by_traces, goal, weight, first, second)
            if first.size == second.size:
                gap = plus(first, second, -1 if coefficient < 0 else 1)
                yield partial(matrix_rules.by_square, goal, identity(size_of(gap), weight / 2), gap)


def _halves(total: Expr) -> Iterator[tuple[Array, Array]]:
    """The ways to part the factors of a sum into two matrices, which share two of its indices."""
    match total:
        case Fold("sum", loops, Mul(factors)) if len(factors) <= _MOST_FACTORS_CUT:
            for halves in _splits(factors):
                left, right = (free_in(*half) for half in halves)
                shared = tuple(loop for loop in loops if loop.index.name in left & right)
                if len(shared) == 2:
                    own = [[i for i in loops if i.index.name in side and i not in shared] for side in (left, right)]
                    yield Array(shared, summed(own[0], halves[0])), Array(shared, summed(own[1], halves[1]))


def _diagonals(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """Read the margin as a diagonal entry: in each term, the last factor that has the index gives the column."""
    for fact in goal.facts if Fold in margin.tree.kinds else ():
        match fact:
            case Member(Sym() as i, "range", (Num(0), size)) if i.name in margin.free:
                [column], _ = opened(axes((size,), []), ZERO, scope)
                entry = add(c * _off_diagonal(term_tree(monomial), i, column.index) for monomial, c in margin.ordered)
                kernel = Array((Loop(i, ZERO, size, TRUE), column), entry)
                yield partial(matrix_rules.by_square, goal, kernel, _unit(i, size))


def _off_diagonal(term: Expr, i: Sym, j: Sym) -> Expr:
    return _last_moved(term, i, j) if i.name in term.free else term * call("delta", i, j)


def _last_moved(expr: Expr, old: Sym, new: Sym) -> Expr:
    """The tree with its last use of one name changed to another."""
    if expr is old or old.name not in expr.free:
        return new if expr is old else expr
    last = max(k for k, child in enumerate(expr.children) if old.name in child.free)
    places = count()
    return expr.map(lambda child: _last_moved(child, old, new) if next(places) == last else child)


def _tangents(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """Replace each `logdet` that counts against the claim by its tangent, all at one anchor."""
    logarithms = {matrix: margin.by_powers(atom).get(1, Poly({})).tree for atom, matrix in _logdets(margin, scope)}
    against = [(-weight, matrix) for matrix, weight in logarithms.items() if scope.holds(weight <= 0)]
    others = [matrix for matrix in logarithms if all(matrix is not other for _, other in against)]
    for anchor in _anchors(against[0][1], others) if against else ():
        yield partial(matrix_rules.by_tangents, goal, [(weight, anchor, matrix) for weight, matrix in against])
    for anchor in () if against else others:
        for other in _anchors(inverse(anchor), []):
            yield partial(matrix_rules.by_tangents, goal, [(logarithms[anchor], anchor, inverse(other))])


def _opposite_tangents(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """The tangents at two matrices add up to a bound on traces alone."""
    if any(map(inverted, margin.tree.walk())):
        present = [m for m in matrices_in([margin.tree], goal) if is_definite(m, scope)]
        for pair in combinations([*present, *dict.fromkeys(identity(size_of(m)) for m in present)], 2):
            yield partial(matrix_rules.by_tangents, goal, [(ONE, a, b) for a, b in permutations(pair)])


def _logdets(margin: Poly, scope: Scope) -> Iterator[tuple[Expr, Array]]:
    for atom in margin.atoms:
        match atom:
            case Call("log", (MatrixOp("det", (Array() as matrix,)),)) if is_definite(matrix, scope):
                yield atom, matrix


def _anchors(matrix: Array, others: list[Array]) -> Iterator[Array]:
    size = size_of(matrix)
    for other in others:
        yield from (other, Array(other.loops, other.body / 2))
    yield identity(size)
    yield identity(size, trace(matrix) / size)
    yield diagonal_of(diagonal(matrix))


def _squares(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """Complete the square in a vector, or in the columns or rows of a matrix, in which the margin is quadratic."""
    for variable in _variables(margin.tree, goal):
        size, count = shape_of(variable)
        (row, other, column), _ = opened(axes((size, size, count), []), ZERO, scope)
        (i, j, k), inside = indices_of((row, other, column)), scope.under((row, other, column))
        gradient = slope(margin, at(variable, i, k), inside)
        hessian = Array((row, other), slope(gradient, at(variable, j, k), inside).tree / 2)
        is_fixed = hessian.free.isdisjoint(free_in(k, variable.body.children[0]))
        if is_fixed and hessian.body is not ZERO and grade_of(hessian, scope):
            offset = normal_matrix(plus(Array((row, column), gradient.tree / 2), product(hessian, variable), -1), scope)
            shift = offset if offset.body is ZERO else product(inverse(hessian), offset)
            yield partial(matrix_rules.by_square, goal, hessian, plus(variable, shift))


def _inner_products(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """Cauchy-Schwarz between the claim's vectors, unit vectors or the identity, and their images under an inverse."""
    weight = Poly.product({(atom, k) for monomial, _ in margin for atom, k in monomial if k == -1})
    cleared = margin * power(weight, -1)
    degrees = (sum(k for atom, k in monomial if isinstance(atom, (Fold, Index))) for monomial, _ in cleared)
    for kernel in matrices_in((margin.tree, *goal.facts), goal) if 2 in degrees else ():
        size = size_of(kernel)
        columns = columns_in(margin.tree, size)
        columns += [ones(size)] if len(columns) == 1 else []
        columns = columns or [_unit(index, size) for index in index_terms(margin.tree)] or [identity(size)]
        for u, v in combinations([*columns, *(product(inverse(kernel), column) for column in columns)], 2):
            yield partial(matrix_rules.by_inner_product, goal, kernel, u, v, weight.tree)


def _orders(goal: Goal, margin: Poly, scope: Scope) -> Iterator[Attempt]:
    """Compare a determinant with that of each term of its matrix, and with the others."""
    present = [matrix for matrix in matrices_in([margin.tree], goal) if det(matrix) in margin.tree.walk()]
    for matrix in present:
        terms = [term.matrix for term in summands(matrix)] if len(summands(matrix)) > 1 else []
        for smaller in (*terms, *(other for other in present if other is not matrix)):
            yield partial(matrix_rules.by_order, goal, smaller, matrix, in_logarithms=det(matrix) not in margin.atoms)


def _variables(expr: Expr, goal: Goal) -> Iterator[Array]:
    """The vectors that a tree sums over, and then its matrices both ways round, but none that stands in a kernel."""
    fixed = free_in(*matrices_in((expr, *goal.facts), goal))
    free = [array for array in arrays_in(expr) if array.body.children[0].free.isdisjoint(fixed)]
    yield from (array for array in free if shape_of(array)[1] is ONE)
    yield from (side for array in free if shape_of(array)[1] is not ONE for side in (array, transpose(array)))


def _unit(index: Expr, size: Expr) -> Array:
    return tabulated((size, ONE), lambda i, _: call("delta", i, index), [index])


def _splits(items: tuple[Expr, ...]) -> Iterator[tuple[tuple[Expr, ...], tuple[Expr, ...]]]:
    """Each part of the items that has the first of them, with the rest. The whole comes last."""
    later = range(1, len(items))
    for chosen in (chosen for size in range(len(items)) for chosen in combinations(later, size)):
        spend(10)
        yield (items[0], *(items[k] for k in chosen)), tuple(items[k] for k in later if k not in chosen)
