"""Unknown functions, quantifiers over infinitely many values, and lemmas that are used at arrays and functions."""

import pytest

import mfproofs as mf
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers import decide as deciding
from mfproofs.provers.decide import decide
from mfproofs.provers.methods import IMMEDIATE
from mfproofs.theories.library import lemma_of

F = "f in functions(reals)"
RISING = "all(f(x) <= f(y) for x in reals for y in reals if x <= y)"
CONVEX = "all(f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y) for x in reals for y in reals for t in reals if 0 <= t <= 1)"


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("f(a + b) == f(b + a)", "f(a + b) == f(a) + f(b)", F),
        ("f(a)**2 + f(b) > 0", "f(a)**2 + f(b) > 1", [F, "all(f(x) > 0 for x in reals)"]),
        ("f(a) > 0", "f(b) > 0", [F, "f(a) >= 1"]),
        ("f(f(a)) <= f(f(a + 1))", "f(f(a)) < f(f(a + 1))", [F, RISING]),
        ("f(s*a + (1 - s)*b) <= max(f(a), f(b))", "f(s*a + (1 - s)*b) <= min(f(a), f(b))", [F, CONVEX, "0 <= s <= 1"]),
        (
            "sum(f(x[i]) for i in range(n)) >= n",
            "sum(f(x[i]) for i in range(n)) > n",
            [F, "all(f(u) >= 1 for u in reals)"],
        ),
        (
            "all(f(k) >= 0 for k in range(1, oo))",
            "all(f(k) >= 0 for k in integers)",
            [F, "all(f(x) >= x for x in reals)"],
        ),
        ("any(f(x) > 0 for x in reals)", "any(f(x) > 1 for x in reals)", [F, "f(3) == 1"]),
        (
            "g(a, a) == 0",
            "g(a, b) == 0",
            ["g in functions(reals, reals)", "all(g(x, y) == -g(y, x) for x in reals for y in reals)"],
        ),
    ],
)
def test_what_holds_for_every_function_is_proved_and_no_more(proves_only, true, false, assume):
    proves_only(true, false, assume)
    assert decide(read(true, assume)).verdict == "proved"


@pytest.mark.parametrize(
    ("true", "false", "point"),
    [
        ("all(x**2 >= 0 for x in reals)", "all(x**2 > 0 for x in reals)", {"x": "0"}),
        ("all(k**2 >= k for k in integers)", "all(k**2 >= 2*k for k in integers)", {"k": 1}),
        ("all(log(x) < x for x in reals if x > 0)", "all(log(x) < x for x in reals if x >= 0)", {"x": "0"}),
    ],
)
def test_a_quantifier_around_a_claim_is_decided_as_a_free_name_is(true, false, point):
    assert decide(read(true)).verdict == "proved"
    assert decide(read(false)).refutation.point == point


def test_a_function_that_is_never_called_does_not_hide_a_counterexample():
    assert decide(read("x**2 > 0", F)).refutation.point == {"x": "0"}


def test_a_proof_about_an_unknown_function_says_whether_it_has_an_example():
    assert "an example meets" in str(mf.prove("f(a) > 0", [F, "f(a) > 1"]))
    periodic = "all(f(x + 1/7) == -f(x) and f(x) != 0 for x in reals)"
    assert "no example" in str(mf.prove("f(a) > 0", [F, "f(a) > 1", periodic]))
    assert "no example" not in str(mf.prove("a > 0", "a > 1"))
    with pytest.raises(mf.ClaimError, match="contradict"):
        mf.prove("f(a) > 0", [F, "all(f(x) > 1 for x in reals)", "f(0) == 0"])


@pytest.mark.parametrize("text", [RISING, "any(f(k) > 0 for k in integers if k >= 2)", F])
def test_the_new_forms_are_printed_as_they_read_back(text):
    claim = read(text, F).claim
    assert read(to_text(claim), F).claim is claim


@pytest.mark.parametrize(
    ("claim", "assume", "message"),
    [
        ("f > 0", F, "is a function"),
        ("f[0] > 0", F, "is a function"),
        ("f(a, b) > 0", F, "1 argument"),
        ("f(a) > 0", "f in functions(3)", "once for each argument"),
        (F, (), "declared in `assume`"),
        ("sum(x for x in reals) > 0", (), "range"),
    ],
)
def test_a_misuse_is_refused_with_its_cause(claim, assume, message):
    with pytest.raises(mf.ClaimError, match=message):
        read(claim, assume)


@pytest.mark.parametrize(
    ("lemma", "hypotheses", "true", "false", "assume"),
    [
        (
            "sum(a[i]*b[i] for i in range(n))**2 <= sum(a[i]**2 for i in range(n))*sum(b[i]**2 for i in range(n))",
            (),
            "sum(log(x[k])*(y[k] - m) for k in range(d))**2"
            " <= sum(log(x[k])**2 for k in range(d))*sum((y[k] - m)**2 for k in range(d))",
            "sum(log(x[k] - 1)*y[k] for k in range(d))**2"
            " <= sum(log(x[k] - 1)**2 for k in range(d))*sum(y[k]**2 for k in range(d))",
            "all(x[k] > 0 for k in range(d))",
        ),
        (
            "f(a) + f(b) <= 2*f(a + b)",
            [F, RISING, "a >= 0", "b >= 0"],
            "atan(u**2) + atan(v**2) <= 2*atan(u**2 + v**2)",
            "sin(u**2) + sin(v**2) <= 2*sin(u**2 + v**2)",
            (),
        ),
    ],
)
def test_a_lemma_is_used_at_arrays_and_functions(monkeypatch, lemma, hypotheses, true, false, assume):
    proved = lemma_of(problem := read(lemma, hypotheses), decide(problem).proof.certificate)
    monkeypatch.setattr(deciding, "METHODS", IMMEDIATE)
    monkeypatch.setattr(deciding.Trial, "_refutation", lambda *_: None)
    assert ("lemma", proved.name) in decide(read(true, assume), [proved]).proof.relies_on
    assert decide(read(false, assume), [proved]).verdict == "undecided"
