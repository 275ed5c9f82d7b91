"""A derived formula holds wherever its expression is defined, or else `derive` declines."""

import re

import pytest

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.derive import derive, difference

UNIFORM, GAMMA = {"X": "Uniform(a, b)"}, {"X": "Gamma(a, rate=b)"}
STANDARD, FAMILY = {"X": "Normal(0, var=1)"}, {"Y[r]": "Uniform(a[r], 9)"}


def derived(expression, assume=(), random=None):
    return to_text(derive(read(expression, assume, random=random, statement=False), 120))


@pytest.mark.parametrize(
    ("expression", "assume", "random", "formula"),
    [
        ("diff(abs(x), x)", (), None, "sign(x)"),
        ("diff(asin(x), x)", (), None, "1/sqrt(1 - x**2)"),
        ("diff(abs(x), x, x)", (), None, "0"),
        ("diff(sqrt(x**4), x)", (), None, "2*x"),
        ("diff(binomial(x, 2), x)", "0 < x < 1", None, "x - 1/2"),
        ("diff(sum(sqrt(x[k]) for k in range(n)), x[i])", "i in range(n)", None, "1/(2*sqrt(x[i]))"),
        ("limit(sqrt(abs(x)), x, a)", (), None, "(sqrt(a) if a > 0 else sqrt(-a)) if a != 0 else 0"),
        ("E(1/X)", (), GAMMA, "b/(a - 1)"),
        ("log(E(X/c))", (), {"X": "Poisson(1)"}, "-log(c)"),
        ("E(sqrt(X**2)) if a > 0 else 0", (), UNIFORM, "(a + b)/2 if a > 0 else 0"),
        ("diff(entropy(X), p)", (), {"X": "Bernoulli(p)"}, "-logit(p)"),
        ("E(f[c])", "p in reals(K), f in reals(K)", {"c": "Categorical(p)"}, "f @ p"),
    ],
)
def test_what_must_hold_for_the_expression_to_exist_need_not_be_assumed(expression, assume, random, formula):
    assert derived(expression, assume, random) == formula


@pytest.mark.parametrize(
    ("expression", "assume", "random", "need"),
    [
        ("E(sqrt(X**2))", [], UNIFORM, "0 <= a"),
        ("E(1/X)", [], UNIFORM, "a > 0"),
        ("diff(a**x, x)", [], None, "a > 0"),
        ("diff(det(A), A)", ["A in reals(n, n)"], None, "det(A) != 0"),
        (
            "sum(E(sqrt(Y[k]**2)) for k in range(n))",
            [],
            {"Y[r]": "Uniform(a[r], 9)"},
            "all(0 <= a[k] for k in range(n))",
        ),
        ("E(sqrt(X**2)) if c > 0 else 0", [], UNIFORM, "c <= 0 or 0 <= a"),
    ],
)
def test_a_formula_that_needs_more_is_declined_with_an_assumption_that_will_do(expression, assume, random, need):
    with pytest.raises(Unsupported, match=re.escape(f"`{need}`")):
        derived(expression, assume, random)
    assert derived(expression, [*assume, need], random)


def test_no_assumption_is_offered_where_none_would_do():
    with pytest.raises(Unsupported, match="apply nowhere"):
        derived("diff(det(A), A)", ["A in reals(n, n)", "det(A) == 0"])


def test_a_mean_that_no_moment_gives_is_an_integral():
    assert derived("E(sqrt(X**2))**2", random=STANDARD) == "2/pi"


@pytest.mark.parametrize(
    ("expression", "assume", "random"),
    [
        ("log(-1 - x**2)", (), None),
        ("sqrt(x) + log(-x)", (), None),
        ("log(x)", "x < 0", None),
        ("diff(sqrt(-x**2), x)", (), None),
        ("diff(abs(x), x)", "x == 0", None),
        ("E(1/X**2)", (), {"X": "Uniform(-1, 1)"}),
        ("E(log(X))", (), STANDARD),
    ],
)
def test_an_expression_that_is_defined_nowhere_is_an_error(expression, assume, random):
    with pytest.raises(ClaimError, match=r"defined (nowhere|at no point)"):
        derived(expression, assume, random)


def test_a_difference_is_given_only_where_it_is_proved():
    claim = "E(sqrt(X**2)) == 0"
    anywhere, positive = (read(claim, assume, random=UNIFORM) for assume in ((), "a > 0"))
    assert difference(anywhere, anywhere.claim) is None
    assert to_text(difference(positive, positive.claim)) == "(a + b)/2"
