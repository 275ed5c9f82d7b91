"""The expansions, set against Arb's values far out."""

from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.expansion.approaches import approaches
from mfproofs.kernel.expansion.constants import Oscillation, Question
from mfproofs.kernel.expansion.series import Series, Term
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing import approaches as words
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import ZERO, Sym

FUNCTIONS = "exp log sqrt abs sin cos tan atan asin sinh tanh erfc sigmoid softplus gamma loggamma digamma floor"
FAR = 10**60 + Fraction(2, 7)


def approach_to_infinity(text):
    [approach] = approaches(read(f"limit({text}, x, oo)", statement=False).claim, scope_of(()))
    return approach


def leading_term(text):
    approach = approach_to_infinity(text)
    assert approach.is_defined()
    return words.leading_term(approach, approach.node.body)


def value(expr, x):
    return evaluate(expr, {"x": x}, Balls(2048))


def is_near_one(ratio, tolerance):
    return abs(arb(ratio) - 1) < tolerance


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2 - 1/(12*x) + 1/(360*x**3)", 10**6),
        ("digamma(x + 1/2) - log(x) - 1/(24*x**2)", 10**6),
        ("polygamma(3, x) - 2/x**3 - 3/x**4 - 2/x**5", 10**6),
        ("polygamma(1, 1/x - 2) - x**2", 10**6),
        ("gamma(1/x - 3) + x/6", 10**6),
        ("erfc(x)*exp(x**2)*sqrt(pi) - 1/x + 1/(2*x**3) - 3/(4*x**5)", 10**4),
        ("erfc(-x) - 2", 30),
        ("acos(1 - 1/x) - sqrt(2/x)", 10**6),
        ("asin(1/x - 1) + pi/2", 10**6),
        ("atan(-x) + pi/2 - 1/x", 10**6),
        ("binomial(3*x, x)", 10**6),
        ("log(1 + 1/x + exp(-x)) - log(1 + 1/x)", 1100),
        ("erfc(x + exp(-x**3)) - erfc(x)", 8),
        ("exp(x**2/(x - 1)) - exp(x + 1)", 1100),
        ("(x + 1)**sqrt(2) - x**sqrt(2)", 10**6),
        ("sqrt(polygamma(1, exp(2 + 1/x**2) - exp(2) - (1 - 1/x)**(1/3)))", 10**6),
    ],
)
def test_a_function_is_asymptotic_to_its_leading_term(text, x):
    ratio = read(text, statement=False).claim / leading_term(text)
    assert is_near_one(value(ratio, x), 0.01)


@pytest.mark.parametrize(
    "text",
    [
        "gamma(x + 2) - (x**2 + x)*gamma(x)",
        "sqrt(x**2 + 4*x + 4) - x - 2",
        "sin(1/x)**2 + cos(1/x)**2 - 1",
        "log(x**3 + x) - log(x) - log(x**2 + 1)",
        "exp(1/x)*exp(1/x**2) - exp((x + 1)/x**2)",
    ],
)
def test_a_hidden_zero_is_seen_and_hides_nothing_smaller(text):
    assert leading_term(text) is ZERO
    assert to_text(leading_term(f"{text} + exp(-exp(x))")) == "exp(-exp(x))"


def test_a_coefficient_that_may_vanish_is_asked_about():
    with pytest.raises(Question) as asked:
        leading_term("(a - 2)*x + 1")
    assert [case.op for case in asked.value.cases] == ["!=", "=="]
    assert asked.value.cases[0].free == {"a"}


def test_exponents_that_do_not_matter_are_not_compared():
    node = read("limit(x**-a + x**-b + 3, x, oo)", statement=False).claim
    [approach] = approaches(node, scope_of((Sym("a") > 0, Sym("b") > 0)))
    assert to_text(approach.limit()) == "3"


@pytest.mark.parametrize("text", ["x*sin(x)", "x*(1 + cos(x))", "x*(x - floor(x))", "exp(x*sin(x))"])
def test_a_coefficient_that_comes_close_to_zero_never_leads(text):
    with pytest.raises(Oscillation):
        approach_to_infinity(text).limit()


def test_a_series_that_was_interrupted_does_not_pass_for_exact():
    def terms():
        yield Term(Poly({}), Poly.constant(1))
        raise Unsupported

    series = Series(terms())
    for _ in range(2):
        with pytest.raises(Unsupported):
            list(series)


def larger(parts):
    return st.one_of(
        st.builds("{}({})".format, st.sampled_from(FUNCTIONS.split()), parts),
        st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts),
        st.builds("({})**({})".format, parts, st.sampled_from(["2", "-1", "1/2", "-2/3", "1/x"])),
        st.builds("({0}({1} + 1/x**2) - {0}({1}))".format, st.sampled_from(FUNCTIONS.split()), parts),
    )


@settings(max_examples=200)
@given(st.recursive(st.sampled_from(["x", "(1/x)", "(1 - 1/x)", "(2 + 3/x)", "(1/2)"]), larger, max_leaves=5))
def test_invented_functions_are_defined_and_large_as_their_expansions_say(text):
    approach, term = approach_to_infinity(text), None
    with suppress(Unsupported), attempt(100_000):
        term = words.leading_term(approach, approach.node.body) if approach.is_defined() else Gap.UNDEFINED
    actual = value(approach.node.body, FAR)
    assume(term is not None and actual is not Gap.UNKNOWN)
    if term is Gap.UNDEFINED:
        assert actual is Gap.UNDEFINED
    elif term is ZERO:
        assert arb(actual).contains(0)
    else:
        ratio = value(approach.node.body / term, FAR)
        assume(ratio is not Gap.UNKNOWN and arb(ratio).rad() < 0.01)
        # A logarithm's logarithm is still small at 1e60.
        assert is_near_one(ratio, 0.5 if "log" in to_text(term) else 0.05)
