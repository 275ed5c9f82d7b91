"""The values of series and products at a point: each ball holds the true value, and divergence is certain."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.digits import Digits
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.terms.balls import precision


def value(text, numbers=None, assume=(), **point):
    problem = read(text, assume, statement=False)
    return evaluate(problem.claim, point, numbers or Balls(512), problem)


def agree(series, formula, bits, **point):
    with precision(512):
        ball = arb(value(series, **point))
        return ball.overlaps(arb(value(formula, **point))) and ball.rad() < 2**-bits


@pytest.mark.parametrize(
    ("series", "formula", "bits"),
    [
        ("sum(1/k**2 for k in range(1, oo))", "pi**2/6", 60),
        ("sum(k*0.999**k for k in range(oo))", "999000", 60),
        ("sum((-1)**k/(2*k + 1) for k in range(oo))", "pi/4", 60),
        ("sum(90**k*exp(-90)/factorial(k) for k in range(oo))", "1", 60),
        ("sum(k*gamma(k)/gamma(k + 4) for k in range(1, oo))", "1/12", 60),
        ("sum(binomial(2*k, k)/(-4)**k for k in range(oo))", "1/sqrt(2)", 60),
        ("sum(binomial(1/2, k) for k in range(oo))", "sqrt(2)", 60),
        ("sum(1/(3*k + 1) - 1/(3*k + 2) for k in range(oo))", "pi/sqrt(27)", 60),
        ("sum(1/k - log(1 + 1/k) for k in range(1, oo))", "EulerGamma", 60),
        ("sum(1/sqrt(k) - 1/sqrt(k + 1) for k in range(1, oo))", "1", 60),
        ("sum(atan(1/(k**2 + k + 1)) for k in range(oo))", "pi/2", 60),
        ("sum((digamma(k + 1) + EulerGamma)/k**3 for k in range(1, oo))", "pi**4/72", 60),
        ("sum(exp(-pi*k**2) for k in range(oo))", "(1 + pi**(1/4)/gamma(3/4))/2", 60),
        ("sum(erfc(k) - erfc(k + 1) for k in range(oo))", "1", 60),
        ("sum(2**k for k in range(-3, oo) if k < 40)", "2**40 - 1/8", 60),
        ("sum(floor(k/2)/2**k for k in range(oo))", "2/3", 60),
        ("sum(cos(k)/k**2 for k in range(1, oo))", "pi**2/6 - pi/2 + 1/4", 3),
        ("sum(1/(k*log(k)**2) for k in range(2, oo))", "2.1097428", 2),
        ("sum(log(log(k))/k**2 - log(log(k + 1))/(k + 1)**2 for k in range(3, oo))", "log(log(3))/9", 8),
        ("prod(4*k**2/(4*k**2 - 1) for k in range(1, oo))", "pi/2", 60),
        ("prod(1 - 1/k for k in range(2, oo))", "0", 60),
    ],
)
def test_the_ball_of_a_series_holds_its_sum(series, formula, bits):
    assert agree(series, formula, bits)


@settings(max_examples=5)
@given(*[st.fractions(Fraction(1, 8), 6, max_denominator=8)] * 3)
def test_the_ball_of_a_slow_hypergeometric_series_holds_gausss_sum(a, b, s):
    term = "gamma(k + a)*gamma(k + b)/(gamma(k + a + b + s)*factorial(k))"
    formula = "gamma(a)*gamma(b)*gamma(s)/(gamma(a + s)*gamma(b + s))"
    assert agree(f"sum({term} for k in range(oo))", formula, 30, a=a, b=b, s=s)


@pytest.mark.parametrize(
    "term",
    [
        "1/(k*log(k))",
        "1/(k + 10**7)",
        "(-1)**k",
        "binomial(2*k, k)/4**k",
        "1/k + (-1)**k/sqrt(k)",
        "1/(k - 9)**2",
        "k*sin(k)/(k + 1)",
        "1/(k*log(k)*log(log(k + 1)))",
    ],
)
def test_a_series_that_diverges_or_lacks_a_term_is_undefined(term):
    assert value(f"sum({term} for k in range(2, oo))") is Gap.UNDEFINED


@pytest.mark.parametrize(
    "text",
    [
        "sum(sin(k)/k for k in range(1, oo))",
        "sum(1/(k - 10**6)**2 for k in range(oo))",
        "sum(pi/k - pi/(k + 1) for k in range(1, oo))",
        "prod(abs(k - 100) for k in range(oo))",
    ],
)
def test_what_an_expansion_cannot_settle_is_unknown(text):
    assert value(text) is Gap.UNKNOWN


def test_a_series_with_finitely_many_terms_is_exact():
    assert value("sum(binomial(n, 4*k) for k in range(oo))", n=7) == fmpq(36)


def test_a_series_acts_on_each_entry_in_every_system():
    text, shape = "sum(x**k for k in range(oo))", "x in reals(n)"
    first, second = value(text, None, shape, x=[Fraction(1, 2), 1], n=2)
    assert (arb(first).contains(2), second) == (True, Gap.UNDEFINED)
    assert np.allclose(value(text, FLOATS, shape, x=[0.5, 1], n=2), [2, np.nan], equal_nan=True)
    assert abs(value(text, Digits(30), x=Fraction(1, 3)) - 1.5) < 1e-28


def test_a_series_is_not_differentiated_term_by_term():
    with pytest.raises(Unsupported):
        value("diff(sum(x/(1 + k*x**2) - x/(1 + (k + 1)*x**2) for k in range(oo)), x)", x=0)


def test_an_infinite_product_is_printed_as_typed():
    product = read(text := "prod(1 - x/k**2 for k in range(1, oo) if k != 2)", statement=False).claim
    assert to_text(product) == text
    assert to_latex(product).startswith(r"\prod\limits_{k = 1,")
