import pytest

import mfproofs as mf
from mfproofs.kernel import replay

ORBIT = ["x in reals(oo)", "all(x[k + 1] == sigmoid(4*x[k]) for k in range(oo))", "s in integers", "s >= 0"]


@pytest.fixture(scope="module")
def upper_half():
    return mf.prove("sigmoid(4*u) >= 1/2", assume="u >= 0")


@pytest.fixture
def result():
    return mf.Paper("On means", assume=["v in reals(n)", "abs(v) <= r"]).result("Lemma 1")


def test_a_lemma_about_a_number_is_applied_to_each_entry_of_an_array(upper_half):
    proof = mf.prove("sigmoid(4*v) >= 1/2", assume=["v in reals(n)", "v >= 1"], using=upper_half.at(u="v"))
    assert proof.relies_on["lemmas"] == ["sigmoid(4*u) >= 1/2"]
    assert replay(proof.certificate).problem.typed["claim"] == "sigmoid(4*v) >= 1/2"


@pytest.mark.usefixtures("without_workers")
def test_a_lemma_lends_nothing_where_its_hypothesis_fails(upper_half):
    assert mf.prove("sigmoid(4*v) >= 1/2", assume="v >= -1", using=upper_half.at(u="v"), timeout=1).verdict == "refuted"


@pytest.mark.usefixtures("without_workers")
def test_a_lemma_serves_as_the_step_of_an_induction_whose_base_holds(upper_half):
    step = upper_half.at(u="x[s]")
    assert mf.prove("x[s] >= 1/2", assume=[*ORBIT, "x[0] >= 1/2"], using=step).relies_on["lemmas"]
    assert not mf.prove("x[s] >= 1/2", assume=[*ORBIT, "x[0] >= 0"], using=step, timeout=0.5)


def test_a_conclusion_has_its_own_scope_and_only_the_lemmas_that_it_lists(result):
    mean = result.claim("mean", "abs(sum(v)/n) <= r")
    result.claim("idle", "r >= 0")
    result.conclude("abs((w @ v)/n) <= r/2", assume=["w in reals(n)", "abs(w) <= 1/2"], using=mean.at(v="w*v", r="r/2"))
    audit = mf.check(result.paper)
    assert audit.ok, str(audit)
    assert (audit.checks[-1].id, audit.checks[-1].lemmas) == ("Lemma 1-claim", ("mean",))
    with pytest.raises(mf.ClaimError, match="has a claim already"):
        result.conclude("r >= 0")


def test_a_name_that_is_defined_where_a_lemma_is_used_takes_its_definition(result):
    mean = result.claim("mean", "abs(sum(v)/n) <= r")
    result.claim("defined", "abs(sum(v)/n) <= r", let={"r": "exp(-c)"}, using=mean.at())
    assert mf.check(result.paper).checks[-1].lemmas == ("mean",)


@pytest.mark.parametrize(("values", "message"), [({"w": "v"}, "has no name `w`; it has n, r, v"), ({"r": "2r"}, "2*r")])
def test_a_value_that_is_mistyped_breaks_its_step(result, values, message):
    result.claim("used", "abs(sum(v)/n) <= 2*r", using=result.claim("mean", "abs(sum(v)/n) <= r").at(**values))
    check = mf.check(result.paper).checks[-1]
    assert check.verdict == "broken"
    assert message in check.reason


@pytest.mark.usefixtures("without_workers")
def test_a_lemma_that_assumes_the_claim_is_the_step_of_an_induction_and_no_base():
    step = mf.prove("x[s + 1] >= 1/2", assume=[*ORBIT, "x[s] >= 1/2"]).at(s="s")
    assert mf.prove("x[s] >= 1/2", assume=[*ORBIT, "x[0] == 1"], using=step).relies_on["lemmas"]
    assert not mf.prove("x[s] >= 1/2", assume=[*ORBIT, "x[0] == 0"], using=step, timeout=0.5)


def test_the_values_of_an_erratum_are_for_its_corrected_form(result):
    mean = result.claim("mean", "abs(sum(v)/n) <= r")
    corrected = mf.Claim("abs(sum(c*v)/n) <= r", let={"c": "-1"})
    result.erratum("scaled", printed="abs(sum(v)) <= r", corrected=corrected, using=mean.at(v="c*v"))
    assert [check.verdict for check in mf.check(result.paper).checks] == ["proved", "refuted", "proved"]


@pytest.mark.usefixtures("without_workers")
def test_a_lemma_about_a_derivative_serves_where_the_function_is_smooth():
    scope = {"let": {"f": "sum(log(v))"}, "assume": ["v in reals(n)", "v > 0"]}
    slope = mf.prove("diff(f, v) == 1/v", **scope).at()
    scope["assume"].append("diff(f, v) <= 1")
    assert mf.prove("1/v <= 1", **scope, using=slope).relies_on["lemmas"]
    assert mf.prove("1/v < 1", **scope, using=slope, timeout=1).verdict == "refuted"
