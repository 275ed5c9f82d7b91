"""The statements about matrices as reductions of a goal. Each raises `Inapplicable` unless its hypotheses are granted.

An identity rewrites the goal. An inequality is taken off the claim, which leaves a sharper one to prove.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.goals import Goal, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.theorems import Instance, concluded
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.matrices.arithmetic import det, first_column, inverted, plus, product
from mfproofs.side_conditions.matrices.definiteness import is_definite
from mfproofs.side_conditions.matrices.theory import conclusion, matrix_instance
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import at, size_of, tabulated, within
from mfproofs.terms.tree import ONE, TRUE, ZERO, Add, Array, Expr, Loop, MatrixOp, Mul, Rel, Sym, add, all_of, ne


class Update(NamedTuple):
    """`matrix == base + left @ right`, to be inverted through `scale @ (I + right @ inv(base) @ left)`."""

    matrix: Array
    base: Array
    left: Array
    right: Array
    scale: Array


def by_update(goal: Goal, update: Update) -> Reduction:
    """The determinant lemma and, if the matrix is known to be invertible, Woodbury's identity."""
    values = dict(zip("MBUVR", update, strict=True))
    scope, instances = scope_of(goal.facts), [matrix_instance("determinant_lemma", **values)]
    relations = (each for each in (goal.claim, *scope.facts) if isinstance(each, Rel) and MatrixOp in each.kinds)
    nodes = (node for relation in relations for node in scope.normal(relation.left - relation.right).tree.walk())
    if update.matrix in map(inverted, nodes) and scope.holds(ne(det(update.matrix), 0)):
        instances.append(matrix_instance("woodbury", **values))
    return _rewritten(goal, *instances)


def by_rank(goal: Goal, matrix: Array, scale: Expr, left: Array, right: Array) -> Reduction:
    return _rewritten(goal, matrix_instance("sylvester_identity", M=matrix, c=scale, U=left, V=right))


def by_null_vector(goal: Goal, matrix: Array, column: Array) -> Reduction:
    require(normal_matrix(product(matrix, column), scope_of(goal.facts)).body is ZERO)
    return _rewritten(goal, matrix_instance("null_vector", M=matrix, x=first_column(column)))


def by_multiplying(goal: Goal, matrix: Array, index: Sym) -> Reduction:
    """A vector is 0 if an invertible matrix takes it to 0. The claim is that one of its entries is."""
    (margin, op), size, scope = difference_of(goal.claim), size_of(matrix), scope_of(goal.facts)
    vector = Array((Loop(index, ZERO, size, TRUE),), margin)
    require(op == "==" and scope.holds(all_of((within([index], (size,)), ne(det(matrix), 0), conditions(vector)))))
    column = tabulated((size, ONE), lambda k, _: at(vector, k), [vector])
    image = first_column(normal_matrix(product(matrix, column), scope))
    step = rules.theorem(goal, matrix_instance("trivial_null_space", M=matrix, x=vector, y=image, i=index))
    return chained(step, rules.side_condition(step.premises[-1]))


def by_tangents(goal: Goal, tangents: Sequence[tuple[Expr, Array, Array]]) -> Reduction:
    """Each entry is a weight, the matrix at which the tangent touches `logdet`, and the one at which it is read."""
    scope = scope_of(goal.facts)
    require(all(is_definite(matrix, scope) for _, *pair in tangents for matrix in pair))
    return _less(goal, *((weight, conclusion(scope, "tangent_of_logdet", A=a, B=b)) for weight, a, b in tangents))


def by_order(goal: Goal, smaller: Array, larger: Array, in_logarithms: bool) -> Reduction:
    name = "logdet_increases" if in_logarithms else "det_increases"
    return _less(goal, (ONE, conclusion(scope_of(goal.facts), name, A=smaller, B=larger, C=plus(larger, smaller, -1))))


def by_square(goal: Goal, kernel: Array, u: Array) -> Reduction:
    return _less(goal, (ONE, conclusion(scope_of(goal.facts), "quadratic_form", M=kernel, U=u)))


def by_inner_product(goal: Goal, kernel: Array, u: Array, v: Array, weight: Expr = ONE) -> Reduction:
    return _less(goal, (weight, conclusion(scope_of(goal.facts), "cauchy_schwarz", M=kernel, U=u, V=v)))


def by_traces(goal: Goal, weight: Expr, first: Array, second: Array) -> Reduction:
    return _less(goal, (weight, conclusion(scope_of(goal.facts), "trace_of_product", A=first, B=second)))


def _rewritten(goal: Goal, *instances: Instance) -> Reduction:
    require(all(concluded(each, scope_of(goal.facts)) for each in instances))
    return rules.equations(goal, instances)


def _less(goal: Goal, *inequalities: tuple[Expr, Expr]) -> Reduction:
    """A comparison holds if it does without the slack of some granted inequalities, each with a weight."""
    margin, op = difference_of(goal.claim)
    require(op != "==")
    slack = [Mul((weight, difference_of(inequality)[0])) for weight, inequality in inequalities]
    rest = scope_of(goal.facts).normal(margin - add(slack)).tree
    granted = [part for weight, inequality in inequalities for part in (weight >= 0, cast(Rel, inequality))]
    return rules.sign_rules(goal, Add((rest, *slack)), [Rel(op, rest, ZERO)], granted)
