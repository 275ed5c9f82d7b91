"""Lowering, the normal form and the rules of definiteness on invented matrices, set against NumPy's values."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.language.reader import read
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of

ASSUME = "A in reals(n, n), S in positive_definite(n), T in positive_definite(n), X in reals(n, d), u in reals(n)"
ASSUME += ", v in reals(n), v > 0, a > 0"


def random_point(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(2, 3, 5))
    arrays = {"A": rng.normal(size=(3, 3)), "X": rng.normal(size=(3, 2)), "u": rng.normal(size=3)}
    definite = {"S": first @ first.T, "T": second @ second.T}
    return {"n": 3, "d": 2, "a": 0.7, "b": -1.3, "v": rng.uniform(0.5, 2, 3), **arrays, **definite}


LEAVES = ["A", "S", "T", "eye(n)", "diag(v)", "diag(u)", "outer(u, v)", "outer(u, u)", "ones(n, n)", "(X @ X.T)"]
FORMS = ["({0} + {1})", "({0} - {1})", "({0} @ {1})", "({0}*{1})", "{0}.T", "inv({0})", "(a*{0})", "(b*{0})"]
FORMS += ["inv(S + {0})", "({0}.T @ {1} @ {0})", "({0} @ inv({0} + {1}))", "(inv({0} + {1}) @ inv({1}))"]
MATRICES = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts),
    max_leaves=3,
).filter(lambda text: len(text) < 60)


def opened(text, statement):
    """The problem, its lowered claim, and the scope. Examples with a matrix that is nearly singular are dropped."""
    problem = read(text, ASSUME, statement=statement)
    for node in problem.claim.walk():
        if getattr(node, "name", "") == "inv":
            matrix = evaluate(node.args[0], random_point(0), FLOATS, problem)
            assume(np.isfinite(matrix).all() and np.linalg.svd(matrix)[1].min() > 1e-3)
    return problem, lowered(problem.claim, problem), scope_of(lowered_facts(problem))


@settings(max_examples=50)
@given(MATRICES, st.sampled_from(["u @ {} @ v", "trace(A @ {})", "det({})"]))
def test_lowering_and_the_normal_form_keep_the_value(matrix, number):
    problem, lower, scope = opened(number.format(matrix), statement=False)
    point = random_point(0)
    expected = pytest.approx(evaluate(problem.claim, point, FLOATS, problem), rel=1e-6, abs=1e-6)
    assert evaluate(lower, point, FLOATS, problem) == expected
    assert evaluate(scope.normal(bare(lower)).tree, point, FLOATS, problem) == expected


@settings(max_examples=30)
@given(MATRICES)
def test_what_is_called_definite_is_so(matrix):
    problem, lower, scope = opened(f"{matrix} in positive_definite(n)", statement=True)
    if scope.holds(bare(lower).children[-1]):
        for seed in range(10):
            value = evaluate(problem.claim.element, random_point(seed), FLOATS, problem)
            assert value == pytest.approx(value.T, rel=1e-5)
            assert np.linalg.eigvalsh(value).min() > 1e-12


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("det(X @ X.T + a*eye(n)) > 0", "det(X @ X.T + b*eye(n)) > 0"),
        ("det(A.T @ S @ A) >= 0", "det(A.T @ S @ A) > 0"),
        ("det(S*T + diag(v)) > 0", "det(S*T + diag(u)) > 0"),
        ("det(X.T @ diag(v) @ X) >= 0", "det(X.T @ diag(v) @ X) > 0"),
        ("v @ inv(S) @ v > 0", "u @ inv(S) @ u > 0"),
        ("u @ A @ T @ A.T @ u >= 0", "u @ A @ T @ A @ u >= 0"),
        ("trace(S @ inv(T)) > 0", "trace(S @ T @ inv(S + T) @ A) > 0"),
        ("det(S - S @ inv(S + T) @ S) > 0", "det(S - T @ inv(S + T) @ T) > 0"),
        ("det(diag(v) - outer(v, v)/sum(v)) >= 0", "det(diag(v) - outer(v, v)/sum(v)) > 0"),
        ("det(diag(S**2 @ ones(n) + a) - S**2) > 0", "det(diag(S @ ones(n) + a) - S) > 0"),
        ("det(eye(n) + S @ X @ X.T) > 0", "det(eye(n) + S @ (A + A.T)) > 0"),
        ("det(eye(n) + inv(S) @ T) > 0", "det(eye(n) + inv(S) @ A) > 0"),
        ("inv(S)[0, 0] > 0", "inv(S)[0, n - 1] > 0"),
    ],
)
def test_definiteness_gives_signs_and_no_more(true, false):
    for text, expected in ((true, True), (false, False)):
        problem = read(text, ASSUME)
        assert scope_of(lowered_facts(problem)).holds(bare(lowered(problem.claim, problem))) is expected


@pytest.mark.parametrize("text", ["trace(log(A))", "diag(1/A)[0]", "sqrt(u)[0]", "sum(ones(n - 2))", "u[n]"])
def test_entries_that_are_not_read_must_be_defined_too(text):
    problem = read(text, ASSUME + ", diag(A) > 0, u[0] > 0", statement=False)
    assert not scope_of(lowered_facts(problem)).holds(conditions(lowered(problem.claim, problem)))


def test_asking_about_nested_inverses_comes_to_an_end():
    problem = read("u @ inv(inv(A + A.T) + inv(S)) @ u", ASSUME, statement=False)
    assert not scope_of(lowered_facts(problem)).holds(conditions(lowered(problem.claim, problem)))


@pytest.mark.parametrize(
    "matrix",
    ["A @ inv(A + outer(u, v @ A))", "(A + S) @ inv(A + S + inv(S + T @ T))", "S @ inv(eye(n) + A @ inv(A + S))"],
)
def test_shortening_comes_to_an_end_where_an_inverse_meets_its_own_terms_again(matrix):
    problem = read(f"u @ {matrix} @ v", ASSUME, statement=False)
    form = scope_of(lowered_facts(problem)).normal(bare(lowered(problem.claim, problem))).tree
    values = (evaluate(tree, random_point(0), FLOATS, problem) for tree in (form, problem.claim))
    assert next(values) == pytest.approx(next(values))
