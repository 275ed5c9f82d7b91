"""Whole matrices: each claim is proved, and its false neighbour is refuted."""

import re

import numpy as np
import pytest

from mfproofs import assert_matches
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.provers.repairs import repairs

SHAPES = {
    **dict.fromkeys("AB", "reals(n, n)"),
    **dict.fromkeys("PQ", "positive_definite(n)"),
    **dict.fromkeys("xz", "reals(n)"),
    "R": "positive_definite(m)",
    "H": "reals(m, n)",
    "S": "symmetric(n)",
    "U": "reals(n, n)",
    "y": "reals(m)",
}
FRAME = "U.T @ U == eye(n)"

# Each claim has `{}` where it differs from its false neighbour.
CLAIMS = [
    ("inv(inv(P) + H.T @ inv(R) @ H) == P {} P @ H.T @ inv(H @ P @ H.T + R) @ H @ P", "-+", []),
    ("pinv(H) == pinv(H.T @ H) @ H.T{}", ["", "/2"], []),
    ("trace(inv(P)) == sum({}/x)", "12", [FRAME, "P == U @ diag(x) @ U.T"]),
    ("det(H @ H.T + eye(m)) == det(H.T @ H {} eye(n))", "+-", []),
    ("vec(H @ A) == kron({}, eye(m)) @ vec(H)", ["A.T", "A"], []),
    ("det(kron(A, R)) == det(A)**m*det(R)**{}", "nm", []),
    ("det(block([[R, H], [H.T, A]])) == det(R)*det(A {} H.T @ inv(R) @ H)", "-+", []),
    ("inv(block_diag(P, R)) == block_diag(inv(P), {})", ["inv(R)", "R"], []),
    ("x @ S @ x <= {}(S)*norm(x)**2", ["eigmax", "eigmin"], []),
    ("norm(H, 2)**2 == {}(H.T @ H)", ["eigmax", "eigmin"], []),
    ("norm(A @ B, 2) {} norm(A, 2)*norm(B, 2)", ["<=", ">="], []),
    ("trace(P) {} trace(Q)", [">=", ">"], ["P - Q in positive_semidefinite(n)"]),
    ("x @ z <= norm(x, 1)*norm(z, oo)/{}", "12", []),
    ("norm(x + z, 3) <= norm(x, 3) {} norm(z, 3)", "+-", []),
    ("rank(H @ A) {} rank(A)", ["<=", "=="], []),
]


@pytest.mark.parametrize(("claim", "choices", "assume"), CLAIMS, ids=[claim for claim, *_ in CLAIMS])
def test_a_claim_is_proved_and_its_neighbour_refuted(claim, choices, assume):
    names = set(re.findall(r"\w+", " ".join((claim, *assume))))
    assume = [*(f"{name} in {space}" for name, space in SHAPES.items() if name in names), *assume]
    verdicts = [decide(read(claim.format(choice), assume), seconds=30).verdict for choice in choices]
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("claim", "mended"),
    [
        ("x @ S @ x <= eigmin(S)*norm(x)**2", "x @ S @ x <= eigmax(S)*norm(x)**2"),
        ("H[:, 0] == -H.T[0]", "H[:, 0] == H.T[0]"),
        ("vec(H @ S) == kron(eye(m), S) @ vec(H)", "vec(H @ S) == kron(S, eye(m)) @ vec(H)"),
    ],
)
def test_a_slip_is_repaired(claim, mended):
    problem = read(claim, [f"{name} in {SHAPES[name]}" for name in "HSx"])
    found = repairs(problem, decide(problem, seconds=30).refutation, 30)
    assert mended in [repair.claim for repair in found]


def test_code_is_compared_with_a_spectral_formula():
    def largest(A):
        return np.linalg.svd(A, compute_uv=False)[0]

    options = {"assume": "A in reals(2, 2)", "examples": 10}
    assert_matches(largest, "norm(A, 2)", **options)
    with pytest.raises(AssertionError):
        assert_matches(lambda A: np.linalg.norm(A), "norm(A, 2)", **options)
