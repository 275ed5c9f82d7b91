"""The float64 code against the objective in the claim language. The audit does the same for each derivative."""

import pytest

import mfproofs as mf
from mfproofs import sbm

MODEL = {
    "let": {
        "s(k, l)": "psi[k]*psi[l] + (1 - psi[k])*(1 - psi[l])",
        "fit(e, r)": "e*log(r) + (1 - e)*log(1 - r)",
        "ell": "sum(s(k, l)*fit(A[k, l], p) + (1 - s(k, l))*fit(A[k, l], q) for k in range(n) for l in range(k))"
        " - sum(xlogy(psi, 2*psi) + xlogy(1 - psi, 2*(1 - psi)))",
    },
    "assume": ["A in graphs(n)", "psi in reals(n)", "0 <= psi <= 1", "0 < p < 1", "0 < q < 1", "n >= 3"],
    "examples": 100,
}


def test_the_objective_is_right_on_the_closed_cube():
    assert mf.assert_matches(lambda A, psi, p, q: sbm.objective(A, psi, p, q), "ell", **MODEL).verdict == "supported"


def test_the_estimate_of_p_is_a_weighted_density():
    pairs = "for k in range(n) for l in range(k)"
    formula = f"sum(s(k, l)*A[k, l] {pairs})/sum(s(k, l) {pairs})"
    assert mf.assert_matches(lambda A, psi: sbm.estimate(A, psi)[0], formula, **MODEL).verdict == "supported"
    with pytest.raises(AssertionError):
        mf.assert_matches(lambda A, psi: sbm.estimate(A, psi)[1], formula, **MODEL)


def test_one_coordinate_ascends_and_the_batch_does_not():
    one = mf.assert_ascends(lambda psi, A, p, q: sbm.update_node(A, psi, 0, p, q), "ell", **MODEL)
    assert one.verdict == "supported"
    with pytest.raises(AssertionError, match="lower"):
        mf.assert_ascends(lambda psi, A, p, q: sbm.iterate(A, psi, 1, p, q).psi[1], "ell", **MODEL)
