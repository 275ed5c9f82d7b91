"""Lemmas at random values, proofs on the good event, and the independent parts of a random matrix."""

import pytest

import mfproofs as mf
from mfproofs.kernel import replay

TWO = {"X": "any", "Y": "any"}
MATRIX = {"A": "any(n, n)"}
TRIANGLE = "independent(A[k, l] for k in range(n) for l in range(k))"


@pytest.fixture(scope="module")
def chebyshev():
    return mf.prove("P(abs(X) < e) >= 1 - v/e**2", assume="E(X) == 0, Var(X) <= v, e > 0", random={"X": "any"})


@pytest.fixture(scope="module")
def product():
    return mf.prove("abs(x*y) < 6", assume="abs(x) < 2, abs(y) < 3")


@pytest.mark.parametrize(("chance", "holds"), [("1 - v/4 - v/9", True), ("1 - v/9", False)])
@pytest.mark.usefixtures("without_workers")
def test_a_plain_lemma_serves_where_all_the_likely_events_happen(chebyshev, product, chance, holds):
    result = mf.prove(
        f"P(abs(X*Y) < 6) >= {chance}",
        assume="E(X) == 0, E(Y) == 0, Var(X) <= v, Var(Y) <= v",
        random=TWO,
        using=[chebyshev.at(e="2"), chebyshev.at(X="Y", e="3"), product.at(x="X", y="Y")],
        timeout=10 if holds else 0.5,
    )
    assert bool(result) is holds
    if holds:
        assert len(result.relies_on["lemmas"]) == 2
        assert replay(result.certificate).problem.typed["claim"].endswith(chance)


@pytest.mark.parametrize(
    ("members", "symmetry", "holds"),
    [
        ("sum(A[k, l] for l in range(k))", [], True),
        ("sum(A[k, l] for l in range(n))", ["A == A.T"], False),
        ("A[i, k]", ["A == A.T", "diag(A) == 0"], True),
        ("A[i, k]", ["diag(A) == 0"], False),
    ],
)
@pytest.mark.usefixtures("without_workers")
def test_parts_of_a_matrix_are_independent_if_they_share_no_entry_of_an_independent_triangle(members, symmetry, holds):
    claim, assume = f"independent({members} for k in range(n))", [TRIANGLE, "i in range(n)", *symmetry]
    assert bool(mf.prove(claim, assume=assume, random=MATRIX, timeout=10 if holds else 0.3)) is holds
