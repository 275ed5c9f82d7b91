"""The second opinion objects to false claims, and never to true ones, however they mislead numbers."""

from fractions import Fraction

import pytest

from mfproofs.language.reader import read
from mfproofs.refutation.second_opinion.objections import objection

THIRD = Fraction(1, 3)
POINT = {"x": 1, "n": 3, "a": 2, "b": 3, "p": THIRD, "m": [1, 2], "S": [[2, 1], [1, 3]], "w": [THIRD, 2 * THIRD]}
SHAPES = "m in reals(2), S in positive_definite(2), w in simplex(2)"
NORMAL = {"X": "Normal(0, var=1)"}


def objects(claim, assume=(), random=None):
    return bool(objection(read(claim, assume, random=random), [POINT]))


@pytest.mark.parametrize(
    ("claim", "true", "false", "assume"),
    [
        ("limit((1 + a/x)**x, x, oo) == {}", "exp(a)", "exp(a) + 1/100", ()),
        ("limit(x - exp(x), x, oo) == {}", "-oo", "oo", ()),
        ("limit(x**2/(x + 1), x, -oo) == {}", "-oo", "0", ()),
        ("2*limit(sin(x)/x, x, 0) {} 1", ">", "<", ()),
        ("limit(abs(x)/x, x, 0{}) == 1", ", '+'", "", ()),
        ("limit({}, x, 0) == 0", "sqrt(abs(x))", "sqrt(x)", ()),
        ("limit(sqrt(x), x, 0) == {}", "0", "1", "x >= 0"),
        ("limit(cos(2*pi*n), n, oo) == {}", "1", "0", "n in integers"),
        ("sin(x) == x - x**3/6 + O({}, (x, 0))", "x**5", "x**6", ()),
        ("loggamma(x + 1) == (x + 1/2)*log(x) - x + {} + o(1, (x, oo))", "log(2*pi)/2", "1", ()),
        ("sqrt(x + 1) - sqrt(x) == Theta({}, (x, oo))", "1/sqrt(x)", "1", ()),
        ("x*log(x) == Omega({}, (x, oo))", "x", "x**2", ()),
    ],
)
def test_a_limit_or_an_order_is_told_from_its_false_neighbour(claim, true, false, assume):
    assert not objects(claim.format(true), assume)
    assert objects(claim.format(false), assume)


@pytest.mark.parametrize(
    ("moment", "value", "random"),
    [
        ("Var(X)", "p*(1 - p)", {"X": "Bernoulli(p)"}),
        ("E(m[X])", "w @ m", {"X": "Categorical(w)"}),
        ("E(X**2)", "a + a**2", {"X": "Poisson(a)"}),
        ("E(1/X)", "log(b/a)/(b - a)", {"X": "Uniform(a, b)"}),
        ("E(log(X))", "digamma(a) - digamma(a + b)", {"X": "Beta(a, b)"}),
        ("E(sqrt(X))", "gamma(a + 1/2)/gamma(a)*sqrt(b)", {"X": "Gamma(a, scale=b)"}),
        ("entropy(X)", "log(2*pi*E*b**2)/2", {"X": "Normal(a, sd=b)"}),
        ("diff(E(exp(X/4)), a)", "exp(a/4 + b/32)/4", {"X": "Normal(a, var=b)"}),
        ("Cov(X[0], X[1])", "S[0, 1]", {"X": "Normal(m, cov=S)"}),
        ("E(X[1])", "2/3", {"X": "Dirichlet(m)"}),
        ("E(trace(X @ X @ X))", "n*(n - 1)*(n - 2)*p**3", {"X": "Graph(p*ones(n, n))"}),
        ("Var(sum(X[i] for i in range(n)))", "n*p*(1 - p)", {"X[i]": "Bernoulli(p)"}),
        ("sum(E(X[i]**2) for i in range(2))", "3", {"X[i]": "Normal(i, var=1)"}),
        ("E((X - E(X))*(X + Y))", "a", {"X": "Gamma(a, rate=1)", "Y": "Bernoulli(p)"}),
    ],
)
def test_a_moment_is_told_from_one_that_is_a_tenth_larger(moment, value, random):
    assert not objects(f"{moment} == {value}", SHAPES, random)
    assert objects(f"{moment} == 1.1*({value})", SHAPES, random)


@pytest.mark.parametrize("law", ["Bernoulli(p)", "Normal(0, var=1)"])
def test_an_integrand_that_is_undefined_with_positive_probability_is_seen(law):
    assert objects("E(0*log(X)) == 0", random={"X": law})
    assert not objects("E(0*log(1 + X**2)) == 0", random={"X": law})


@pytest.mark.parametrize(
    "claim",
    [
        "limit(exp(x)*log(1 + exp(-x)), x, oo) == 1",
        "limit(1/x + (1 if log(log(x)) > 10 else 0), x, oo) == 1",
        "limit(1/x + exp(-exp(30 - log(log(x)))), x, oo) == 1",
        "limit(1/x + x/10**5000, x, oo) == oo",
        "limit(min(x, 10**5000), x, oo) == 10**5000",
        "limit(log(x)**400/x**(1/100), x, oo) == 0",
        "limit(x*exp(-(log(x)/400)**2), x, oo) == 0",
        "limit(0*sqrt(log(log(x)) - 10), x, oo) == 0",
        "limit(1 if (x**(1/400))**(1/400) > 2 else 0, x, oo) == 1",
        "1/log(log(x)) == o(1, (x, oo))",
    ],
)
def test_a_turn_that_comes_late_does_not_overrule_a_limit(claim):
    assert not objects(claim)


@pytest.mark.parametrize(
    ("claim", "random"),
    [
        ("E(1 + exp(40*X - 400 - 400)) == 2", NORMAL),
        ("E(1 if X > 40 else 0) > 0", NORMAL),
        ("E(10**6 if 0 < X < 1/10**6 else 0) > 1/3", NORMAL),
        ("(1 if E(X**2) == 1 else 0) == 1", NORMAL),
        ("diff(E(1 if X < a else 0), a) == exp(-a**2/2)/sqrt(2*pi)", NORMAL),
        ("E(X**2) + (1 if 1/10 + 2/10 == 3/10 else 0) == 2", NORMAL),
        ("E((X - Y)/(X - Y)) == 1", NORMAL | {"Y": "Normal(0, var=1)"}),
        ("E(X**(-99/100)) == 100", {"X": "Uniform(0, 1)"}),
        ("E(X) == 400", {"X": "Poisson(400)"}),
        ("E(X) == 1/2", {"X": "Beta(1/300, 1/300)"}),
        ("E(1/X) == 1", {"X": "Bernoulli(1)"}),
        ("sum(E(X[i]**2) for i in range(1, 3)) == 3", {"X[i]": "Normal(0, var=i)"}),
        ("sum(E(X[2*i]) for i in range(n)) == n*p", {"X[i]": "Bernoulli(p)"}),
    ],
)
def test_what_a_grid_misses_does_not_overrule_a_moment(claim, random):
    assert not objects(claim, random=random)
