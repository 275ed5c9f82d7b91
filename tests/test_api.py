import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mfproofs as mf
from mfproofs import workers


def test_a_proof_comes_with_its_steps():
    result = mf.prove("(x + 1)**2 >= 4*x")
    data = json.loads(json.dumps(result.to_dict()))
    assert (data["verdict"], data["counterexample"]) == ("proved", None)
    assert set(data["steps"][0]) == {"statement", "given", "rule", "note", "premises"}
    assert data["steps"][0]["rule"] in data["method"] == result.method
    assert result.repairs() == []


def test_a_refutation_comes_with_its_point_and_a_repair_that_can_be_proved():
    result = mf.prove("(x + 1)**2 > 4*x")
    assert (result.verdict, result.counterexample) == ("refuted", {"x": "1"})
    repair = result.repairs()[0]
    assert mf.prove(repair.claim, assume=repair.assume).verdict == "proved"
    assert repair.description in str(result)


def test_only_a_proved_result_is_true():
    assert mf.prove("x**2 >= 0")
    assert not mf.prove("x**2 > 0")


def test_a_false_equality_shows_the_difference_of_its_sides():
    assert mf.prove(f"{mf.prove('(a + b)**2 == a**2 + b**2').difference} == 2*a*b")
    assert mf.prove("a < b").difference is None


def test_a_chain_names_the_link_that_fails():
    assert mf.prove("x < x + 1 < x").to_dict()["link"] == "x + 1 < x"


def test_inferred_assumptions_are_shown():
    result = mf.prove("sum(1 for j in range(n)) > 0")
    assert "n >= 1" in result.inferred
    assert "n >= 1" in str(result)


def test_a_fault_in_a_prover_is_an_undecided_claim_with_its_reason(monkeypatch):
    call = workers.call
    monkeypatch.setattr(workers, "call", lambda *_, seconds: call("operator:truediv", 1, 0, seconds=seconds))
    result = mf.prove("x == x")
    assert result.verdict == "undecided"
    assert "ZeroDivisionError" in result.reason
    with pytest.raises(mf.ClaimError, match="no formula was found"):
        mf.derive("diff(x, x)")


def test_contradictory_assumptions_are_bad_input():
    with pytest.raises(mf.ClaimError):
        mf.prove("x == 7", assume=["x > 1", "x < 0"])


def test_only_a_proved_result_can_be_a_lemma():
    assert mf.prove("x**2 + 1 > 0", using=mf.prove("x**2 >= 0"))
    for lemma in (mf.prove("x**2 > 0"), "x**2 >= 0"):
        with pytest.raises(mf.ClaimError, match="using"):
            mf.prove("x**2 + 1 > 0", using=[lemma])


def test_threads_agree_with_one_thread():
    claims = [f"x**2 + {k} > 2*x" for k in range(4)]
    with ThreadPoolExecutor(2) as threads:
        together = [result.verdict for result in threads.map(mf.prove, claims)]
    assert together == [mf.prove(claim).verdict for claim in claims] == ["refuted", "refuted", "proved", "proved"]


def test_a_formula_is_text_latex_sympy_and_a_function():
    formula = mf.derive("diff(x**3, x)")
    assert (str(formula), str(formula.sympy)) == ("3*x**2", "3*x**2")
    assert "x^{2}" in formula.latex
    assert formula.to_function("x")(2.0) == 12


def test_every_public_name_loads_and_no_other_does():
    assert all(getattr(mf, name) for name in dir(mf))
    assert not hasattr(mf, "proof")


def test_the_caller_of_prove_loads_no_numeric_library():
    script = """
import sys
import mfproofs
assert "mfproofs.language" not in sys.modules
assert "refuted" in str(mfproofs.prove("(x + 1)**2 == x**2 + 1"))
assert not {"sympy", "z3", "flint", "numpy", "mpmath", "rich"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
