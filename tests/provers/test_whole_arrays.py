"""Limits of whole arrays, products of Kronecker factors as words, and the contraction of a gradient step."""

import pytest

from mfproofs.language.reader import read
from mfproofs.provers.decide import decide

ARRAYS = "x in reals(n), y in reals(n), A in reals(n, n)"


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        ("limit((x + t*y)/(1 + t), t, oo) == {}", "y", "x"),
        ("limit(((A + t*eye(n)) @ (A + t*eye(n)) - A @ A)/t, t, 0) == {}*A", "2", "1"),
        ("limit(x*{}, t, oo) == 0", "exp(-t)", "sin(t)"),
    ],
)
def test_the_limit_of_an_array_is_taken_at_each_entry(separates, claim, true, false):
    separates(claim.format(true), claim.format(false), ARRAYS)


@pytest.mark.parametrize(
    "claim",
    [
        "limit(x*sin(t), t, oo) in reals(n)",
        "[limit(sin(t), t, oo) for i in range(n)] in reals(n)",
        "limit(x, n, oo) == x",
        "all(limit(1/n, n, oo) == 0 for k in range(n))",
    ],
)
def test_no_proof_drops_a_limit_or_lets_a_shape_move(claim):
    assert decide(read(claim, ARRAYS), seconds=1).verdict != "proved"


def test_a_gradient_step_contracts_by_the_least_eigenvalue():
    claim = "norm((eye(n) - eta*P) @ x) <= (1 - eta*{}(P))*norm(x)"
    assume = "P in positive_definite(n), x in reals(n), 0 < eta <= 1/eigmax(P)"
    assert [decide(read(claim.format(end), assume)).verdict for end in ("eigmin", "eigmax")] == ["proved", "refuted"]


def test_a_square_is_completed_in_kronecker_products():
    claim = "z @ K @ z - 2*a @ z {} a @ inv(K) @ a == (z - inv(K) @ a) @ K @ (z - inv(K) @ a)"
    assume = "P in positive_definite(m), H in symmetric(n), z in reals(m*n), a in reals(m*n), det(K) != 0"
    let = {"K": "kron(P, H) + kron(eye(m), H)"}
    assert [decide(read(claim.format(sign), assume, let)).verdict for sign in "+-"] == ["proved", "refuted"]
