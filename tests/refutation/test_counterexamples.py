import pytest

from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.refutation.counterexamples import describe, find

EVERY = "for i in range(n)"


def search(claim, assume=(), most=1):
    problem = read(claim, assume)
    return next(filter(None, (find(problem, effort) for effort in range(most + 1))), None)


@pytest.mark.parametrize(
    ("claim", "assume", "point"),
    [
        ("(a + b)**2 == a**2 + b**2", [], {"a": "1", "b": "1"}),
        ("a**3 >= a", ["a > 0"], {"a": "1/2"}),
        ("2**k > k**3", ["k in integers", "k >= 1"], {"k": 2}),
        (f"sum(x[i] {EVERY})**2 == sum(x[i]**2 {EVERY})", [], {"n": 2, "x": ["1", "1"]}),
        (f"sum(1/(i + 1) {EVERY}) < 4", [], {"n": 31}),
        ("1/(7*a - 22) != 0", [], {"a": "22/7"}),
        ("log(a) < a/E", ["a > 0"], {"a": "E"}),
        ("cosh(a - 13/8) > 1", [], {"a": "13/8"}),
        ("a < 1", ["log(a) == 1"], {"a": "exp(1)"}),
        ("diff(abs(a - 5/9), a)**2 == 1", [], {"a": "5/9"}),
    ],
)
def test_the_counterexample_is_the_smallest_and_roundest(claim, assume, point):
    refutation = search(claim, assume)
    assert (refutation and refutation.point) == point


@pytest.mark.parametrize(
    ("false", "true", "assume"),
    [
        ("tanh(a)*(1 + 1/10**25) == sinh(a)/cosh(a)", "tanh(a) == sinh(a)/cosh(a)", []),
        ("sqrt(a) >= 1/10**6", "sqrt(a) > 0", ["a > 0"]),
        ("log(a) < 60", "log(a) < a", ["a > 0"]),
        ("atan(a) < pi/2 - 1/10**25", "atan(a) < pi/2", []),
        ("exp(-10**6*(a - 0.7312)**2) < 0.999 + a**2/10**9", "exp(-10**6*(a - 0.7312)**2) <= 1", ["0 < a < 1"]),
        ("(a - 3.17)**2 + (b + 1.93)**4 + (c - a*b)**2 > 1/10**4", "(a - 3.17)**2 + (c - a*b)**2 >= 0", []),
        ("a**4 - 14*a**3/3 + 58*a**2/9 - 14*a/3 + 49/9 > 0", "a**4 - 14*a**3/3 + 58*a**2/9 - 14*a/3 + 49/9 >= 0", []),
        ("a*b < a*log(a) - a + exp(b)", "a*b <= a*log(a) - a + exp(b)", ["a > 1"]),
        ("sum(floor(k/7) for k in range(n)) != 3", "sum(floor(k/7) for k in range(n)) != 8", []),
        ("tan(a)**2 >= 0", "sin(a)**2 >= 0", []),
        ("a <= 1 + 1/10**31", "a <= 2", ["1 + 1/10**30 < a < 1 + 2/10**30"]),
        (f"sum(x[i]**2 {EVERY}) >= 1/25", f"sum(x[i]**2 {EVERY}) > 0", [f"sum(x[i] {EVERY}) == 1"]),
        (
            "trace(A @ B) == trace(A)*trace(B)",
            "trace(A @ B) == trace(B @ A)",
            ["A in symmetric(n)", "B in symmetric(n)"],
        ),
        ("sum(X) <= n*n", "sum(X) <= n*d", ["X in reals(n, d)", "X <= 1"]),
        ("eigenvalues(ones(n, n)) == {1: 1, 0: n - 1}", "eigenvalues(ones(n, n)) == {n: 1, 0: n - 1}", []),
    ],
)
def test_a_hidden_counterexample_is_found_and_its_true_neighbour_has_none(false, true, assume):
    assert search(false, assume, most=2)
    assert search(true, assume, most=0) is None


def test_the_link_that_fails_is_named_with_its_values():
    refutation = search("0 <= a**2 <= a <= 3", ["0 <= a <= 3"])
    assert (to_text(refutation.link), refutation.point, refutation.values) == ("a**2 <= a", {"a": "2"}, ("4", "2"))


def test_a_point_where_the_sides_differ_is_preferred_to_one_where_they_are_undefined():
    assert search("log(a*a) == log(a)").values


def test_a_negative_index_is_a_last_resort():
    assert search("x[j - 1] <= x[j]", ["j in range(n)"]).point["j"] == 1
    assert search("x[j - 1] == x[j - 1]", ["j in range(n)"]).point["j"] == 0


def test_the_search_is_repeatable():
    claim = f"sum(x[i]*y[i] {EVERY}) <= sum(x[i] {EVERY})*sum(y[i] {EVERY}) + 1/3"
    assert search(claim) == search(claim)


def test_the_description_names_the_sizes_that_are_tried():
    problem = read(f"sum(x[i] {EVERY}) >= 0")
    assert describe(problem, 0).endswith("sizes from 1 to 3 for n")
    assert describe(problem, 1).endswith("sizes from 1 to 32 for n")
