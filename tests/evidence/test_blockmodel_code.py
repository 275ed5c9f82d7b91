from pathlib import Path
from runpy import run_path

import pytest

import mfproofs as mf
from mfproofs import sbm

MODEL = run_path(str(Path(__file__).with_name("specimens.py")))["BLOCKMODEL"]


def hessian(A, psi, p, q):
    return sbm.hessian(A, psi, p, q).toarray()


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("ell", lambda A, psi, p, q: sbm.objective(A, psi, p, q)),
        ("diff(ell, psi[i])", lambda A, psi, p, q: sbm.gradient(A, psi, p, q)[:-2]),
        ("diff(ell, p)", lambda A, psi, p, q: sbm.gradient(A, psi, p, q)[-2]),
        ("diff(ell, q)", lambda A, psi, p, q: sbm.gradient(A, psi, p, q)[-1]),
        ("diff(ell, psi[i], psi[j])", lambda A, psi, p, q: hessian(A, psi, p, q)[:-2, :-2]),
        ("diff(ell, psi[i], q)", lambda A, psi, p, q: hessian(A, psi, p, q)[:-2, -1]),
        ("diff(ell, p, p)", lambda A, psi, p, q: hessian(A, psi, p, q)[-2, -2]),
        ("sigmoid(diff(fit, psi[i]))", lambda A, psi, p, q: sbm.iterate(A, psi, 1, p, q).psi[1]),
    ],
)
def test_the_float64_code_computes_its_formula(formula, function):
    assert mf.assert_matches(function, formula, **MODEL, examples=50).verdict == "supported"


def test_a_gradient_that_counts_each_edge_twice_is_caught():
    def doubled(A, psi, p, q):
        return 2 * sbm.iterate(A, psi, 1, p, q).logit[1]

    with pytest.raises(mf.Mismatch, match="twice the reference"):
        mf.assert_matches(doubled, "diff(fit, psi[i])", **MODEL, examples=50)


def test_updating_one_node_never_lowers_the_objective():
    def one_node(psi, A, i, p, q):
        return sbm.update_node(A, psi, i, p, q)

    assert mf.assert_ascends(one_node, "ell", **MODEL, examples=30).verdict == "supported"


def test_updating_all_nodes_at_once_lowers_it_and_cycles():
    def all_nodes(psi, A, p, q):
        return sbm.iterate(A, psi, 1, p, q).psi[1]

    with pytest.raises(mf.Descent, match="cycle, with period 2") as caught:
        mf.assert_ascends(all_nodes, "ell", **MODEL)
    start = caught.value.inputs
    before, after = (
        sbm.objective(start["A"], psi, start["p"], start["q"]) for psi in (start["psi"], all_nodes(**start))
    )
    assert after < before - 1e-6
