from fractions import Fraction

import pytest

from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.refutation.confirmation import meets, refute
from mfproofs.terms.functions import exp

HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("claim", "assume", "point"),
    [
        ("a > 0", [], {"a": 1}),
        ("a > 0", ["a > 5"], {"a": -1}),
        ("a > 0", ["log(a) < 1"], {"a": -1}),
        ("a > 0", ["b > 0"], {"a": -1}),
        ("a > 0", ["a in integers"], {"a": -HALF}),
        ("a == 0 or 1/a != 0", [], {"a": 0}),
        ("sin(a)**2 + cos(a)**2 == 1", [], {"a": 1}),
        ("sum(x[i] for i in range(n)) > 0", [], {"n": 3, "x": [-1]}),
        ("not eigenvalues(A) == {0: 2}", ["A in reals(2, 2)"], {"A": [[0, 1], [0, 1]]}),
    ],
)
def test_nothing_is_refuted_unless_the_assumptions_hold_and_the_claim_does_not(claim, assume, point):
    assert refute(read(claim, assume), point) is None


def test_a_refutation_has_exact_values_and_a_point_in_the_users_form():
    refutation = refute(read("sum(x[i] for i in range(n)) <= a"), {"n": 2, "x": [HALF, Fraction(1)], "a": HALF})
    assert refutation.point == {"n": 2, "x": ["1/2", "1"], "a": "1/2"}
    assert refutation.values == ("3/2", "1/2")


def test_close_values_get_enough_digits_to_differ():
    left, right = refute(read("exp(a) == 1 + a + a**2/2 + sin(a)**3/5"), {"a": Fraction(1, 10**6)}).values
    assert left != right
    assert left[:20] == right[:20]


@pytest.mark.parametrize(
    ("false", "true", "point"),
    [
        ("cos(pi*a) > 0", "cos(pi*a) >= 0", {"a": HALF}),
        ("log(a*a) < 2*log(a)", "log(a*a) <= 2*log(a)", {"a": 3}),
        ("1/(log(4*a) - log(a) - 2*log(2)) != 0", "1/(log(5*a) - log(a) - 2*log(2)) != 0", {"a": 3}),
        ("floor(log(a)/log(2)) == 2", "floor(log(a)/log(2)) == 3", {"a": 8}),
    ],
)
def test_an_exact_tie_is_settled_by_the_normal_form(false, true, point):
    assert refute(read(false), point)
    assert refute(read(false), point, bits=256) is None
    assert refute(read(true), point) is None


def test_an_assumption_may_hold_only_at_a_constant():
    problem = read("a < 2", "log(a) == 1")
    assert meets(problem, {"a": exp(1)})
    assert not meets(problem, {"a": Fraction(2718281828459045, 10**15)})


@pytest.mark.parametrize(
    ("claim", "link"),
    [
        ("sin(x[0])**2 + cos(x[0])**2 == 1 < x[0] < 9", "1 < x[0]"),
        ("all(x[i] < 2 for i in range(n))", "x[1] < 2"),
        ("exp(log(x)) == x**2", "exp(log(x))[1] == (x**2)[1]"),
    ],
)
def test_the_failing_link_is_found_beside_links_that_are_ties(claim, link):
    assert to_text(refute(read(claim, "x in reals(n)"), {"n": 2, "x": [1, 3]}).link) == link


@pytest.mark.parametrize(
    ("claim", "culprit"),
    [("2 + exp(log(a)) > 0", "log(a)"), ("a/a == 1 or a == 0", "a/a"), ("(1/a if a > 0 else log(a)) > 0", "log(a)")],
)
def test_the_undefined_part_is_named(claim, culprit):
    refutation = refute(read(claim), {"a": 0})
    assert refutation.values == ()
    assert f" {culprit} is undefined" in refutation.note


def test_a_tie_near_a_huge_power_is_left_alone():
    assert refute(read("asin(1/2**a) < 1"), {"a": 10**30}) is None
    assert refute(read("exp(-exp(a)) + 1 >= 1"), {"a": 70}) is None
