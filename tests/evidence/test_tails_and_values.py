import mpmath
import pytest
from scipy import stats

from mfproofs import ClaimError, binomial, compare_values, tail_bound

SETTINGS = [{"n": 50, "p": 0.3}, {"n": 10**6, "p": 0.001}]


def centred(n, p):
    return binomial(n, p) - n * p


def test_bernsteins_bound_holds_and_fails_without_its_linear_term():
    evidence = tail_bound(centred, "exp(-t**2/(2*v + 2*t/3))", SETTINGS, let={"v": "n*p*(1 - p)"})
    assert evidence.verdict == "supported"
    assert [series.role for series in evidence.plot.series] == ["measured", "claimed", "rejected"]
    assert tail_bound(centred, "exp(-t**2/(2*n*p*(1 - p)))", SETTINGS).verdict == "contradicted"


def test_a_scipy_law_is_taken_and_a_tight_bound_is_told_from_its_neighbour():
    assert tail_bound(stats.norm(), "erfc(x/sqrt(2))/2", level="x").verdict == "supported"
    assert tail_bound(stats.norm(), "0.9999*erfc(x/sqrt(2))/2", level="x").verdict == "contradicted"


def test_a_bound_with_no_failing_neighbour_is_undecided():
    assert tail_bound(stats.norm(), "1").verdict == "undecided"
    assert tail_bound(stats.norm(), "exp(-t**2/2)", wrong="exp(-t**2/2)/2").verdict == "undecided"


def spectrum(n, a, b):
    return mpmath.eigsy(mpmath.eye(n) * a + mpmath.ones(n) * b, eigvals_only=True)


def test_a_spectrum_is_compared_as_a_multiset_to_a_hundred_digits():
    at = [{"n": 4, "a": 2, "b": -3}, {"n": 1, "a": 1, "b": 5}]
    assert compare_values(spectrum, "{a: n - 1, a + n*b: 1}", at).verdict == "supported"
    assert compare_values(spectrum, "{a + 1e-95: n - 1, a + n*b: 1}", at).verdict == "contradicted"
    assert compare_values(spectrum, "{a: 1, a + n*b: n - 1}", at).verdict == "contradicted"


def test_a_wrong_formula_must_differ_at_some_setting():
    def run(at):
        return compare_values(lambda x: x * x, "x**2", at, wrong="2*x").verdict

    assert (run({"x": 2}), run([{"x": 2}, {"x": 3}])) == ("undecided", "supported")


def test_an_inequality_is_supported_only_where_its_reverse_fails():
    def run(relation, x):
        return compare_values(lambda x: mpmath.log(1 + x), "x", {"x": x}, relation=relation).verdict

    assert (run("<=", 1), run("<=", 0), run("<", 0), run(">", 1)) == ("supported", "undecided", *["contradicted"] * 2)


def test_floats_are_refused_where_they_cannot_have_the_digits():
    with pytest.raises(ClaimError, match="returns floats"):
        compare_values(lambda: 2**0.5, "sqrt(2)")
    assert compare_values(lambda: 2**0.5, "sqrt(2)", digits=14).verdict == "supported"


def test_a_decimal_means_the_same_to_the_function_and_the_formula():
    assert compare_values(lambda p: mpmath.log(1 - p), "c*log(1 - p)", {"p": 0.4, "c": 1}).verdict == "supported"


def test_a_name_without_a_value_is_named():
    with pytest.raises(ClaimError, match="`y`"):
        compare_values(lambda x: x, "x + y", {"x": 1})
    with pytest.raises(ClaimError, match="`p`"):
        tail_bound(centred, "1", {"n": 3})
