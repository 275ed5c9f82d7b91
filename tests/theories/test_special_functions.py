"""The special functions in proofs, as Python functions, and against SciPy's code."""

import mpmath
import pytest
from scipy import special

import mfproofs as mf


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("ceil(x) - floor(x) <= 1", "ceil(x) - floor(x) == 1", ()),
        ("cosh(acosh(x)) == x", "sinh(acosh(x)) == x", "x >= 1"),
        ("log2(8*x) == 3 + log2(x)", "log2(8*x) == 3*log2(x)", "x > 0"),
        ("expm1(x) >= x", "expm1(x) > x", ()),
        ("ndtr(x) + ndtr(-x) == 1", "ndtr(x) - ndtr(-x) == 1", ()),
        ("erf(erfinv(x)) == x", "erfc(erfinv(x)) == x", "-1 < x < 1"),
        ("erfinv(erf(x)) == x", "erfinv(erf(x)) == -x", ()),
        ("lambertw(x)*exp(lambertw(x)) == x", "lambertw(x)*exp(x) == x", "x > 0"),
        ("lambertw(x*exp(x)) == x", "lambertw(x*exp(x)) == 2*x", "x > 0"),
        ("zeta(2) == pi**2/6", "zeta(2) == pi**2/8", ()),
        ("zeta(s) < s/(s - 1)", "zeta(s) < 1/(s - 1)", "s > 1"),
        ("gammaln(x + 1) == gammaln(x) + log(x)", "gammaln(x + 1) == gammaln(x) + x", "x > 0"),
        ("beta(a + 1, b) == a/(a + b)*beta(a, b)", "beta(a + 1, b) == b/(a + b)*beta(a, b)", "a > 0, b > 0"),
        ("diff(besseli(0, x), x) == besseli(1, x)", "diff(besseli(0, x), x) == besseli(2, x)", ()),
        ("besselk(3/2, x) == (1 + 1/x)*besselk(1/2, x)", "besselk(3/2, x) == (1 - 1/x)*besselk(1/2, x)", "x > 0"),
        ("diff(x**v*besselk(v, x), x) == -x**v*besselk(v - 1, x)", "diff(besselk(v, x), x) > 0", "x > 0"),
        ("gammainc(2, x) == 1 - (1 + x)*exp(-x)", "gammainc(2, x) == 1 - x*exp(-x)", "x >= 0"),
        (
            "betainc(a, b, x) + betainc(b, a, 1 - x) == 1",
            "betainc(a, b, x) == betainc(b, a, x)",
            "a > 0, b > 0, 0 < x < 1",
        ),
        ("betainc(2, 2, x) == 3*x**2 - 2*x**3", "betainc(2, 2, x) == x**2", "0 < x < 1"),
    ],
)
def test_a_special_function_is_proved_and_refuted(separates, true, false, assume):
    separates(true, false, assume)


@pytest.mark.parametrize("claim", ["diff(zeta(s), s) == 0", "diff(besselk(s, 1), s) == 0"])
@pytest.mark.usefixtures("without_workers")
def test_a_derivative_with_no_formula_is_left_undecided(claim):
    assert mf.prove(claim, assume="s > 2", timeout=1).verdict == "undecided"


@pytest.mark.parametrize(
    ("formula", "right", "wrong", "assume"),
    [
        ("ndtr(x)", special.ndtr, special.expit, "-30 < x < 30"),
        ("besselk(2, x)", lambda x: special.kv(2, x), lambda x: special.kv(1, x), "1/1000 < x < 100"),
        ("gammainc(3, x)", lambda x: special.gammainc(3, x), lambda x: special.gammaincc(3, x), "1/1000 < x < 100"),
    ],
)
def test_code_is_checked_against_a_special_function(formula, right, wrong, assume):
    mf.assert_matches(lambda x: right(x), formula, assume=assume, examples=20)
    with pytest.raises(mf.Mismatch):
        mf.assert_matches(lambda x: wrong(x), formula, assume=assume, examples=20)


def test_a_special_function_is_computed_to_many_digits():
    function = mf.derive("betainc(a, b, x)", assume="a > 0, b > 0, 0 < x < 1").to_function(digits=40)
    with mpmath.workdps(40):
        assert mpmath.almosteq(function(a=2, b=3, x=0.5), mpmath.mpf(11) / 16, 1e-38)
