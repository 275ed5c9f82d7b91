"""The values of integrals: enclosures hold the true value, and no claim of divergence is false."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb

import mfproofs as mf
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.language.reader import read
from mfproofs.printing.to_sympy import to_sympy
from mfproofs.refutation.second_opinion.objections import objection


def value(text, **point):
    return evaluate(read(text, statement=False).claim, point, Balls())


@pytest.mark.parametrize(
    ("integral", "exact"),
    [
        ("exp(-(x - 100)**2), x, -oo, oo", "sqrt(pi)"),
        ("x**(-1/2)*(1 - x)**(-2/3), x, 0, 1", "beta(1/2, 1/3)"),
        ("x**(-21/20), x, 1, oo", "20"),
        ("log(x)**2*exp(-x), x, 0, oo", "EulerGamma**2 + pi**2/6"),
        ("exp(-sqrt(x)), x, 0, oo", "2"),
        ("cos(sqrt(x))/sqrt(x), x, 0, 1", "2*sin(1)"),
        ("abs(x - 1/3), x, 0, 1", "5/18"),
        ("log(abs(x)), x, -1, 2", "2*log(2) - 3"),
        ("exp(x), x, 1, 0", "1 - E"),
    ],
)
def test_an_enclosure_is_narrow_and_holds_the_value(integral, exact):
    ball = arb(value(f"integral({integral})"))
    assert ball.overlaps(arb(value(exact)))
    assert ball.rel_accuracy_bits() > 40


@pytest.mark.parametrize(
    "integral", ["1/x, x, -1, 1", "x**(-1), x, 1, oo", "sqrt(1 - x), x, 0, 2", "exp(x/9), x, 0, oo"]
)
def test_an_integral_that_does_not_exist_is_undefined(integral):
    assert value(f"integral({integral})") is Gap.UNDEFINED


@pytest.mark.parametrize("integral", ["sin(x)/x, x, 0, oo", "sin(x**2), x, 0, oo", "1/sqrt(abs(x - 1/3)), x, 0, 1"])
def test_an_integral_that_exists_is_not_undefined_though_it_is_not_enclosed(integral):
    assert value(f"integral({integral})") is Gap.UNKNOWN


def test_the_second_opinion_objects_only_to_a_wrong_value():
    point = [{"a": Fraction(3, 2)}]
    assert objection(read("integral(x**a*exp(-x), x, 0, oo) == gamma(a + 1)"), point) == ""
    assert "quadrature" in objection(read("integral(x**a*exp(-x), x, 0, oo) == gamma(a)"), point)
    assert "does not exist" in objection(read("integral(x**a, x, 0, oo) == 0"), point)


def test_a_function_computes_an_integral_with_or_without_a_closed_form():
    assert mf.to_function("integral(exp(-b*x), x, 0, oo)")([4, -1]) == pytest.approx([0.25, np.nan], nan_ok=True)
    far = mf.to_function("integral(exp(-(x - m)**4), x, -oo, oo)/(1 + x)", "m", "x")
    assert far([0, 300], 0) == pytest.approx(2 * float(mpmath.gamma(1.25)), rel=1e-14)
    with mpmath.workdps(40):
        wanted = mpmath.quad(lambda x: mpmath.exp(2 * mpmath.sin(x)), [0, 1])
        assert abs(mf.to_function("integral(exp(a*sin(x)), x, 0, 1)", digits=30)(2) - wanted) < 1e-28


def test_code_is_compared_with_an_integral():
    formula, assume = "integral(x*exp(-x), x, t, oo)", "0 < t < 9"
    mf.assert_matches(lambda t: (1 + t) * np.exp(-t), formula, assume=assume, examples=20)
    with pytest.raises(mf.Mismatch):
        mf.assert_matches(lambda t: t * np.exp(-t), formula, assume=assume, examples=20)


def test_an_integral_goes_to_sympy_and_back():
    x, y = sympy.symbols("x y")
    double = sympy.Integral(x * y, (y, 0, x), (x, 0, 2))
    assert to_sympy(read(double, statement=False).claim).doit() == 2
