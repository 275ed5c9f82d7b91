import pytest
import sympy

import mfproofs as mf


@pytest.fixture
def result():
    paper = mf.Paper("A paper", assume=["p > 0", "q > 0"], let={"s": "p + q", "h": "s/2"})
    return paper.result("Lemma 1", assume="p > q")


def test_a_step_extends_the_scopes_around_it(result):
    scope = result.claim("a", "h > q", assume=["p < 1"], let={"s": "2*p", "d": "p - q"}).check.scope
    assert scope.assume == ("p > 0", "q > 0", "p > q", "p < 1")
    assert list(scope.let.items()) == [("s", "2*p"), ("h", "s/2"), ("d", "p - q")]


def test_a_step_can_drop_some_or_all_of_what_is_shared(result):
    scope = result.claim("a", "s > 0", without=["p > q", "h"]).check.scope
    assert (scope.assume, list(scope.let)) == (("p > 0", "q > 0"), ["s"])
    scope = result.claim("b", "s > 0", assume="s > 1", standalone=True).check.scope
    assert (scope.assume, scope.let) == (("s > 1",), {})


def test_each_form_of_an_erratum_can_have_its_own_assumptions(result):
    step = result.erratum("a", printed=mf.Claim("p > h", without="p > q"), corrected="p > h")
    assert ["p > q" in check.scope.assume for check in step.checks] == [False, True]


def test_an_experiment_in_an_erratum_is_expected_to_be_contradicted(result):
    step = result.erratum("a", printed=mf.Experiment("in words", print), corrected="p > h")
    assert [check.expected for check in step.checks] == ["contradicted", "proved"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": "p>q"}, "matches no shared assumption"),
        ({"kind": "typo"}, "error, gap, extraction, reconstructed"),
        ({"expect": "true"}, "must be one of proved"),
        ({"asume": "p > 1"}, "no option 'asume'"),
        ({"let": "t = 1"}, "`let` is a dict"),
        ({"using": [3]}, "a step, a result or an id"),
    ],
)
def test_a_mistaken_option_is_refused_where_it_is_declared(result, options, message):
    with pytest.raises(mf.ClaimError, match=message):
        result.claim("a", "p > 0", **options)


def test_an_experiment_must_be_a_function(result):
    with pytest.raises(mf.ClaimError, match="needs a function"):
        result.experiment("a", "in words", 0.5)


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda result: result.code("a", "p**2", lambda p: p**2), "the function first"),
        (lambda result: result.claim(1, "p > 0"), "id of a step is text"),
        (lambda result: result.paper.result(3.1), "name of a result is text"),
        (lambda result: result.paper.result("Lemma 2", about="p"), "no option 'about'; there are statement"),
        (lambda result: mf.Paper("Title", assumes="p > 0"), "no option 'assumes'"),
        (lambda result: mf.check([result.paper]), "an argument of its own"),
    ],
)
def test_a_mistaken_call_names_its_cause(result, declare, message):
    with pytest.raises(mf.ClaimError, match=message):
        declare(result)


def test_a_step_takes_what_prove_takes():
    x, paper = sympy.Symbol("x"), mf.Paper("On squares", assume=None, let=None)
    paper.result("Lemma 1").erratum("a", printed=x**2 > x, corrected=x**2 >= x, assume=x >= 1, random=None)
    assert [check.verdict for check in mf.check(paper).checks] == ["refuted", "proved"]
