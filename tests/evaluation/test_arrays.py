"""Blocks, slices and spectral functions against NumPy and SciPy: as typed and as lowered, in each number system."""

import numpy as np
import pytest
from scipy.linalg import block_diag

from mfproofs import ClaimError, to_function
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.digits import Digits
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.side_conditions.scopes import lowered

SHAPES = "A in reals(m, n), B in reals(n, m), S in symmetric(m), x in reals(n), y in reals(m)"
A, B = np.array([[2, -1, 0], [1, 3, -2]]), np.array([[1, 0], [-3, 2], [2, 1]])
S, x, y = np.array([[2, 1], [1, -1]]), np.array([1, -2, 4]), np.array([3, -1])
POINT = {"A": A.tolist(), "B": B.tolist(), "S": S.tolist(), "x": x.tolist(), "y": y.tolist(), "m": 2, "n": 3}
VALUES = {
    "kron(A, B)": np.kron(A, B),
    "kron(x, y)": np.kron(x, y),
    "kron(x, A)": np.kron(x, A),
    "inv(kron(S, A @ B))": np.linalg.inv(np.kron(S, A @ B)),
    "vec(A)": A.ravel(order="F"),
    "block([[A, S], [eye(n), B]])": np.block([[A, S], [np.eye(3), B]]),
    "block([[S, y], [y, 5]])": np.block([[S, y[:, None]], [y, 5]]),
    "block_diag(A, x, 2)": block_diag(A, x, 2),
    "block_diag(j*A for j in range(n))": block_diag(0 * A, A, 2 * A),
    "block_diag(j*y for j in range(n))": block_diag(0 * y, y, 2 * y),
    "concatenate([x, y, x])": np.concatenate([x, y, x]),
    "concatenate([A[:, j] for j in range(n)])": A.ravel(order="F"),
    "[[1, 2], [x[0], 4]]": [[1, 2], [1, 4]],
    "A[1:, :2]": A[1:, :2],
    "x[1:n]": x[1:],
    "pinv(A)": np.linalg.pinv(A),
    "pinv(outer(x, y))": np.linalg.pinv(np.outer(x, y)),
    "rank(outer(x, y))": 1,
    "rank(A)": 2,
    "eigmin(S)": np.linalg.eigvalsh(S)[0],
    "eigmax(S)": np.linalg.eigvalsh(S)[1],
    "norm(pi*A, 2)": np.pi * np.linalg.norm(A, 2),
    "norm(A, 1)": np.linalg.norm(A, 1),
    "norm(A, oo)": np.linalg.norm(A, np.inf),
    "norm(x, 3)": np.linalg.norm(x, 3),
    "norm(x, oo)": 4,
    "norm(x, 1)": 7,
}


def value_of(text, numbers):
    problem = read(text, SHAPES, statement=False)
    return evaluate(problem.claim, POINT, numbers, problem)


@pytest.mark.parametrize("text", VALUES)
def test_a_form_has_its_value_and_reads_back(text):
    problem = read(text, SHAPES, statement=False)
    assert to_text(problem.claim) == text
    assert to_latex(problem.claim, problem).count("{") == to_latex(problem.claim, problem).count("}")
    for tree in (problem.claim, bare(lowered(problem.claim, problem))):
        for numbers in (FLOATS, Balls(), Digits(30)):
            assert np.allclose(np.array(evaluate(tree, POINT, numbers, problem), object).astype(float), VALUES[text])


def test_an_eigenvalue_is_enclosed_tightly_and_is_exact_if_rational():
    assert value_of("eigmax(S) - (1 + sqrt(13))/2", Balls(200)).contains(0)
    assert value_of("eigmax(S)", Balls(200)).rad() < 1e-50
    assert value_of("eigmax([[2, 1], [1, 2]])", Balls()) == 3
    assert value_of("eigmin([[10**200, 1], [1, 1]]) - 1", Balls(1024)) < 0
    assert value_of("eigmax(kron(S, S)/10**200)*10**200 - (7 + sqrt(13))/2", Balls()).contains(0)


def test_a_rank_that_rounding_hides_is_unknown_in_balls():
    assert value_of("rank(pi*outer(x, y))", Balls()) is Gap.UNKNOWN


@pytest.mark.parametrize("text", ["eigmax(A @ B)", "x[1:n + 1][n - 1]", "norm(x, 1/2)"])
def test_a_form_is_undefined_off_its_domain(text):
    assert value_of(text, Balls()) is Gap.UNDEFINED
    assert np.isnan(value_of(text, FLOATS))


def test_a_formula_with_blocks_becomes_a_function():
    function = to_function("norm(kron(A, B)[:, 1:], 2)", assume="A in reals(m, n), B in reals(n, m)")
    assert function(A, B) == pytest.approx(np.linalg.norm(np.kron(A, B)[:, 1:], 2))


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("x[:-1]", "n - 1"),
        ("x[::2]", "no step"),
        ("2*[x + 1]", "round ones"),
        ("block([A, B])", "a list for each row"),
        ("block([[S, 0], [0, S]])", "zeros"),
        ("block([[A], [B]])", "one width"),
        ("concatenate(x, y)", "concatenate"),
        ("hstack([A, S])", "block"),
        ("norm(A, 3)", "vec"),
        ("eigmax(A)", "square"),
        ("kron(u, v)", "reals"),
    ],
)
def test_a_mistyped_form_is_refused_with_its_mend(text, mend):
    with pytest.raises(ClaimError, match=mend):
        read(text, SHAPES, statement=False)
