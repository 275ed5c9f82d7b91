"""The kernel's rules for matrices accept a good witness, and refuse each of its false neighbours."""

import pytest

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.algebra.polynomial import read as polynomial
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.matrices import Cancellation, Square, cancelled, sum_of_squares
from mfproofs.kernel.rules.theorems import instantiation, rewritten_by
from mfproofs.language.reader import read
from mfproofs.side_conditions.matrices.arithmetic import det
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms.entries import at, shape_of
from mfproofs.terms.tree import ONE, TRUE, ZERO, Array, Fold, Index, Loop, MatrixOp, Member, Sym

ASSUME = (
    "A in reals(n, n), S in positive_definite(n), G in positive_semidefinite(n), X in reals(n, d), u in reals(n)"
    ", v in reals(n), v > 0, a > 0, i in range(n), m in integers"
)
FACTS = lowered_facts(read("0 == 0", ASSUME))
n, i, k, p, q = map(Sym, "nikpq")


def tree(text):
    problem = read(text, ASSUME, statement=False)
    return bare(lowered(problem.claim, problem))


def loop(index, stop=n, start=ZERO, where=TRUE):
    return Loop(index, start, stop, where)


def entry(name, *indices):
    return Index(Sym(name), indices)


def is_accepted(rule, claim, *arguments):
    try:
        return rule(Goal(claim, FACTS), scope_of(FACTS), *arguments) == ()
    except Inapplicable:
        return False


def form_in(vector, kernel, **changes):
    """The witness for `vector @ kernel @ vector`."""
    square = Square((), ((loop(p), loop(q)),), ONE, entry(vector, p), ((0, tree(kernel)),), False)
    return [square._replace(**changes)]


def test_a_quadratic_form_has_the_sign_of_its_kernel():
    assert is_accepted(sum_of_squares, tree("u @ G @ u") >= 0, form_in("u", "G"))
    assert is_accepted(sum_of_squares, tree("v @ S @ v") > 0, form_in("v", "S", is_definite=True))


@pytest.mark.parametrize(
    ("claim", "squares"),
    [
        (lambda: tree("u @ A @ u") >= 0, lambda: form_in("u", "A")),
        (lambda: tree("u @ S @ v") >= 0, lambda: form_in("u", "S")),
        (lambda: tree("u @ S @ u") > 0, lambda: form_in("u", "S")),
        (lambda: tree("u @ S @ u") > 0, lambda: form_in("u", "S", is_definite=True)),
        (lambda: tree("v @ G @ v") > 0, lambda: form_in("v", "G", is_definite=True)),
        (lambda: tree("-u @ S @ u") >= 0, lambda: form_in("u", "S", weight=-ONE)),
        (lambda: tree("(u*v) @ S @ u") >= 0, lambda: form_in("u", "S", weight=entry("v", p))),
        (lambda: tree("sum(u)**2") > 0, lambda: form_in("u", "S", kernels=(), is_definite=True)),
        (lambda: tree("u @ S @ u") >= 0, lambda: form_in("u", "S", kernels=((-1, tree("S")),))),
        (lambda: tree("sum(u)*u[0]") >= 0, lambda: form_in("u", "S", kernels=(), pairs=((loop(p), loop(q, ONE)),))),
        (lambda: n * tree("u @ u") >= 0, lambda: form_in("u", "S", kernels=(), pairs=((loop(p), loop(p)),))),
    ],
)
def test_a_square_is_refused_unless_it_is_one_and_is_the_claim(claim, squares):
    assert not is_accepted(sum_of_squares, claim(), squares())


@pytest.mark.parametrize(("space", "expected"), [("positive_semidefinite", True), ("positive_definite", False)])
def test_a_congruence_is_definite_only_at_full_rank(space, expected):
    matrix = tree("X.T @ S @ X")
    (row, _), _ = opened(matrix.loops, matrix.body, scope_of(FACTS))
    square = Square((), ((loop(p), loop(q)),), ONE, entry("X", p, row.index), ((1, tree("S")),), not expected)
    assert is_accepted(sum_of_squares, Member(matrix, space, shape_of(matrix)[:1]), [square]) is expected


def cancellation(loops=None, column=i, **changes):
    """The form of `(S @ inv(S))[0, column]`, with `row` the first unit vector."""
    inverse = Index(MatrixOp("inv", (tree("S"),)), (k, column))
    total = Fold("sum", loops or (loop(k),), polynomial(entry("S", ZERO, k) * inverse).tree)
    way = Cancellation(inverse, False, (), tree("eye(n)[0]"), ONE)
    return cancelled(total, way._replace(**changes), scope_of(FACTS))


@pytest.mark.parametrize("changes", [{}, {"row": "u"}, {"row": "v", "scale": "a"}])
def test_any_row_and_scale_keep_the_value_of_a_sum(changes):
    form = cancellation(**{key: tree(value) if isinstance(value, str) else value for key, value in changes.items()})
    assert scope_of(FACTS).is_zero(form - at(tree("eye(n)"), ZERO, i))
    assert not scope_of(FACTS).is_zero(form - 1)


@pytest.mark.parametrize(
    "changes",
    [
        lambda: {"scale": Sym("b")},
        lambda: {"scale": entry("v", k)},
        lambda: {"row": tree("1/u")},
        lambda: {"row": tree("ones(d)")},
        lambda: {"row": Array((loop(p),), k)},
        lambda: {"transposed": True},
        lambda: {"kept": ("k",)},
        lambda: {"column": k},
        lambda: {"column": Sym("m")},
        lambda: {"loops": (loop(k, n - 1),)},
        lambda: {"loops": (loop(k, start=ONE),)},
        lambda: {"loops": (loop(k), loop(p, k))},
        lambda: {"loops": (loop(p, Sym("m")), loop(k))},
        lambda: {"loops": (loop(k), loop(p, where=p < k)), "kept": ("p",)},
    ],
)
def test_an_inverse_cancels_only_in_a_sum_over_all_its_rows(changes):
    with pytest.raises(Inapplicable):
        cancellation(**changes())


@pytest.mark.parametrize(("matrix", "expected"), [("S", True), ("G", False), ("A", False), ("S/b", False)])
def test_a_conclusion_needs_its_hypotheses(matrix, expected):
    instance = matrix_instance("det_of_definite", M=tree(matrix))
    assert is_accepted(instantiation, det(tree(matrix)) > 0, instance) is expected
    assert not is_accepted(instantiation, det(tree("A")) > 0, instance)


@pytest.mark.parametrize(("factors", "expected"), [(("S", "G"), True), (("G", "S"), False), (("S/b", "b*G"), False)])
def test_a_product_is_parted_only_into_its_own_factors_where_they_are_defined(factors, expected):
    matrix, (first, second) = tree("S @ G"), map(tree, factors)
    instance = matrix_instance("det_of_product", M=matrix, A=first, B=second)
    assert (rewritten_by(det(matrix), instance, scope_of(FACTS)) is not None) is expected
