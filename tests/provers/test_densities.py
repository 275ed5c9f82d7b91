"""Means by densities, laws inside claims, and laws that depend on earlier variables."""

import pytest

from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.provers.decide import decide

HIERARCHY = {"z": "Normal(0, var=1)", "y": "Normal(a*z, var=1)"}

# Each claim has `{}` where it differs from its false neighbour.
CLAIMS = [
    ("E(exp(t*X)) == {}(t)", ("cosh", "exp"), [], {"X": "Rademacher()"}),
    ("Var(X) == n*p*(1 {} p)", "-+", ["0 < p < 1", "n in range(1, 9)"], {"X": "Binomial(n, p)"}),
    ("P(X {} n) == (1 - p)**n", (">", ">="), ["0 < p < 1", "n in range(1, 9)"], {"X": "Geometric(p)"}),
    ("E(1/(X + 1)) == (1 - exp({}r))/r", "-+", ["r > 0"], {"X": "Poisson(r)"}),
    ("E(abs(X - m)) == {}*s", "12", ["s > 0"], {"X": "Laplace(m, scale=s)"}),
    ("E(log(X)) == log(s) {} digamma(a)", "-+", ["a > 0", "s > 0"], {"X": "InverseGamma(a, scale=s)"}),
    ("P(X < Y) == {}/(a + b)", "ab", ["a > 0", "b > 0"], {"X": "Exponential(rate=a)", "Y": "Exponential(rate=b)"}),
    ("entropy(LogNormal(m, var=v)) == {}*m + (1 + log(2*pi*v))/2", "10", ["v > 0"], None),
    ("KL(Poisson(r), Poisson(s)) == {}*log(r/s) + s - r", "rs", ["r > 0", "s > 0"], None),
    ("KL(Normal(m, sd=s), Normal(0, var=1)) == (m**2 + s**2 - 1)/2 - {}*log(s)", "12", ["s > 0"], None),
    ("E(E(y**2 for y in Normal(a*z, var=1)) for z in Normal(0, var=1)) == a**2 + {}", "10", [], None),
    ("E(z for z in Normal(z + 1, var=1)) == z + {}", "10", [], None),
    ("Var(y + z) == Var(y) + Var(z) + {}*a", "20", [], HIERARCHY),
    ("Var(y) == a + {}*a", "10", ["a > 0"], {"r": "Gamma(a, rate=1)", "y": "Poisson(r)"}),
    (
        "E(x) == {} @ m",
        ("w", "ones(K)"),
        ["w in simplex(K)", "m in reals(K)"],
        {"z": "Categorical(w)", "x": "Normal(m[z], var=1)"},
    ),
]


def verdict(claim, assume=(), random=None, let=None):
    return decide(read(claim, assume, let, random)).verdict


@pytest.mark.parametrize(("claim", "choices", "assume", "random"), CLAIMS)
def test_a_claim_is_proved_and_its_neighbour_refuted(claim, choices, assume, random):
    assert [verdict(claim.format(choice), assume, random) for choice in choices] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("claim", "choices"), [("E(y, given=z) == {}*z", "a0"), ("E(z, given=y) == a*y/({} + a**2)", "12")]
)
def test_a_conditional_mean_follows_by_bayes_formula(proves_only, claim, choices):
    proves_only(*map(claim.format, choices), random=HIERARCHY)


@pytest.mark.parametrize(
    ("claim", "assume", "random"),
    [
        ("E(X) == 0", [], {"X": "Cauchy(0, scale=1)"}),
        ("E(X) == 0", ["nu > 0"], {"X": "StudentT(nu)"}),
        ("E((-2)**X/X) == -log(2)", [], {"X": "Geometric(1/2)"}),
        ("KL(Uniform(0, 2), Uniform(0, 1)) >= 0", [], None),
    ],
)
def test_a_mean_that_does_not_converge_absolutely_is_undefined(claim, assume, random):
    outcome = decide(read(claim, assume, random=random))
    assert outcome.verdict == "refuted"
    assert "undefined" in outcome.refutation.note


@pytest.mark.parametrize(
    ("claim", "assume", "random"),
    [
        ("E(y) == 0", [], {"v": "InverseGamma(1/4, scale=1)", "y": "Normal(0, var=v)"}),
        ("E(y) == 0", [], {"v": "Normal(0, var=1)", "y": "Normal(0, var=v)"}),
        ("E(y, given=v) == 0", [], {"v": "InverseGamma(1/4, scale=1)", "y": "Normal(0, var=v)"}),
        ("0*E(X) == 0", ["a in reals(oo)"], {"X": "Cauchy(a[0], scale=1)"}),
        ("0*E(z*a[0] for z in Cauchy(a[1], scale=1)) == 0", ["a in reals(oo)"], None),
        ("E(z for z in Density(q)) == E(z for z in Density(q))", [], None),
    ],
)
def test_no_mean_is_proved_to_exist_that_does_not(proof_of, claim, assume, random):
    assert proof_of(read(claim, assume, {"q(x)": "2*exp(-x**2)"}, random), 200_000) is None


def test_a_mean_of_a_law_is_printed_as_typed():
    problem = read(
        text := "E(z @ z for z in Normal(m, cov=S)) >= KL(Poisson(1), Poisson(2))",
        ["m in reals(n)", "S in positive_definite(n)"],
    )
    assert to_text(problem.claim) == text
    assert r"z \sim" in to_latex(problem.claim, problem)


@pytest.mark.parametrize(
    ("claim", "random", "mend"),
    [
        ("E(x[i] for i in range(n)) > 0", None, "An average over a range"),
        ("KL(p, q) > 0", None, "KL\\(LAW, LAW\\)"),
        ("KL(Poisson(1), Normal(0, var=1)) > 0", None, "infinite"),
        ("entropy(Density(f)) > 0", None, "assume `density\\(f\\)`"),
        ("E(y) > 0", {"y": "Poisson(r)", "r": "Gamma(1, rate=1)"}, "only the variables before it"),
    ],
)
def test_a_mistyped_form_is_refused_with_its_mend(claim, random, mend):
    with pytest.raises(ClaimError, match=mend):
        read(claim, "f in functions(reals)", random=random)


def test_a_conjugate_posterior_mean_given_a_count():
    model = {"r": "Gamma(a, rate=b)", "y": "Poisson(r)"}
    true, false = (read(f"E(r, given=y) == (a + y)/({c})", "a > 0, b > 0", random=model) for c in ("b + 1", "b"))
    assert decide(true, seconds=60).verdict == "proved"
    assert decide(false, seconds=2).verdict != "proved"
