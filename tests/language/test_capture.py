"""A name in an argument keeps its meaning inside a definition, and no name silently loses its law."""

import pytest

from mfproofs.errors import ClaimError
from mfproofs.language.reader import read

NORMAL = {"X": "Normal(m, var=1)"}


@pytest.mark.parametrize(
    ("let", "true", "false"),
    [
        ({"g(u)": "limit(((u + h)**2 - u**2)/h, h, 0)"}, "g(h) == 2*h", "g(h) == 0"),
        ({"g(u)": "limit(t, t, u)"}, "g(t + 1) == t + 1", "g(t + 1) == 1"),
        ({"a": "t + 1", "g(u)": "limit(u + a, t, 0)"}, "g(a) == t + 2", "g(a) == 2"),
        ({"g(u)": "limit(u + t, t, 0)", "f(v)": "g(v + t)"}, "f(t) == 2*t", "f(t) == t"),
        ({"g(u)": "at(u + t, t, 0)"}, "g(t) == t", "g(t) == 0"),
        ({"g(u)": "at(diff(u*t, t), t, 1)"}, "g(t) == t", "g(t) == 2"),
        ({"g(x, y)": "at(x + y, x, 0)"}, "g(a, a) == a", "g(a, a) == 0"),
        ({"r[i]": "limit(i + k, k, 0)"}, "r[k] == k", "r[k] == 0"),
        ({"small(u)": "u == o(1, (t, 0))"}, "small(t - t)", "small(t)"),
    ],
)
def test_an_argument_is_not_captured_by_a_limit_an_order_or_at(proves_only, let, true, false):
    proves_only(true, false, let=let)


def test_a_variable_that_the_assumptions_steer_is_not_renamed_silently():
    let = {"g(u)": "limit(u*sin(pi*n), n, oo)"}
    assert read("g(a) == 0", "n in integers", let)
    with pytest.raises(ClaimError, match="Rename one of them"):
        read("g(n) == 0", "n in integers", let)


@pytest.mark.parametrize(
    ("claim", "let"),
    [
        ("f(1) == f(2)", {"f(m)": "E(X)"}),
        ("f[1] == f[2]", {"f[m]": "entropy(X)"}),
        ("f(1) == f(2)", {"Y": "2*X", "mean": "E(Y)", "f(m)": "mean"}),
        ("f(m) == 0", {"f(m)": "diff(E(X), m)"}),
    ],
)
def test_a_call_cannot_set_a_parameter_of_a_law(claim, let):
    with pytest.raises(ClaimError, match="cannot change it in the law of `X`"):
        read(claim, let=let, random=NORMAL)


@pytest.mark.parametrize(("body", "use", "value"), [("E(X)", "f(m)", "m"), ("X - m", "E(f(2))", "m - 2")])
def test_a_parameter_may_share_a_name_with_a_law_where_that_has_one_reading(proves_only, body, use, value):
    proves_only(f"{use} == {value}", f"{use} == 0", let={"f(m)": body}, random=NORMAL)


@pytest.mark.parametrize(
    ("claim", "random"), [("Var(X + Y) == Var(X) + Var(Y)", None), ("Var(Y) == 0", NORMAL), ("Cov(X, Y) == 0", NORMAL)]
)
def test_a_variance_of_what_is_not_random_is_refused(claim, random):
    with pytest.raises(ClaimError, match="a law in `random`"):
        read(claim, random=random)


def test_a_definition_may_take_the_variance_of_its_parameter(proves_only):
    proves_only("v(X + c) == 1", "v(X + c) == 0", let={"v(u)": "Var(u)"}, random=NORMAL)
