"""The density of each law against SciPy's, and in proofs."""

import numpy as np
import pytest
from scipy import stats

from mfproofs.errors import ClaimError
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import evaluate
from mfproofs.language.laws import LAWS
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex

OF_NUMBERS = {
    "Bernoulli(1/4)": stats.bernoulli(0.25).pmf,
    "Rademacher()": stats.rv_discrete(values=([-1, 1], [0.5, 0.5])).pmf,
    "Binomial(3, 1/4)": stats.binom(3, 0.25).pmf,
    "Geometric(1/4)": stats.geom(0.25).pmf,
    "Poisson(3)": stats.poisson(3).pmf,
    "Uniform(0, 3)": stats.uniform(0, 3).pdf,
    "Beta(2, 3)": stats.beta(2, 3).pdf,
    "Gamma(3, scale=2)": stats.gamma(3, scale=2).pdf,
    "Exponential(rate=2)": stats.expon(scale=0.5).pdf,
    "ChiSquared(3)": stats.chi2(3).pdf,
    "Normal(1, sd=2)": stats.norm(1, 2).pdf,
    "Laplace(1, scale=2)": stats.laplace(1, 2).pdf,
    "LogNormal(1, var=4)": stats.lognorm(2, scale=np.e).pdf,
    "InverseGamma(3, scale=2)": stats.invgamma(3, scale=2).pdf,
    "StudentT(3)": stats.t(3).pdf,
    "Cauchy(1, scale=2)": stats.cauchy(1, 2).pdf,
}
POINT = {"v": [0.25, 0.75], "y": [0.5, 0.5], "S": [[2, 0.25], [0.25, 1]], "A": [[0, 1], [1, 0]]}
OF_ARRAYS = {
    "Categorical(v), 1": 0.75,
    "Categorical(v), 2": 0,
    "Dirichlet(v), y": stats.dirichlet(POINT["v"]).pdf(POINT["y"]),
    "Normal(v, cov=S), y": stats.multivariate_normal(POINT["v"], POINT["S"]).pdf(POINT["y"]),
    "Graph(S), A": 0.25,
    "Graph(S), S": 0,
}


def density(arguments, point):
    shapes = "v in reals(2), y in reals(2), S in reals(2, 2), A in reals(2, 2)"
    problem = read(f"pdf({arguments})", shapes, statement=False)
    return evaluate(problem.claim, point, FLOATS, problem)


@pytest.mark.parametrize("law", OF_NUMBERS)
def test_a_density_is_that_of_scipy_on_and_off_the_support(law):
    for x in (-1, 0, 0.25, 1, 2, 3.5, 4):
        assert density(f"{law}, x", {"x": x}) == pytest.approx(OF_NUMBERS[law](x))


@pytest.mark.parametrize("arguments", OF_ARRAYS)
def test_a_density_with_arrays(arguments):
    assert density(arguments, POINT) == pytest.approx(OF_ARRAYS[arguments])


def test_every_law_is_among_those():
    assert {law.called for law in LAWS.values()} == {text.partition("(")[0] for text in OF_NUMBERS | OF_ARRAYS}


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("pdf(Normal(m, var=v), x) == pdf(Normal(x, var=v), m)", "pdf(Normal(m, var=u), x) > 0", "v > 0"),
        ("pdf(ChiSquared(2), x) == pdf(Exponential(rate=1/2), x)", "pdf(ChiSquared(2), x) == exp(-x/2)", "x > 0"),
        ("pdf(Gamma(a, rate=1), x) == 0", "pdf(Gamma(b, rate=1), x) == 0", "a > 0, x < 0"),
        (
            "log(pdf(Normal(m, cov=S), x)) == -(x - m) @ inv(S) @ (x - m)/2 - logdet(S)/2 - d/2*log(2*pi)",
            "log(pdf(Normal(m, cov=S), x)) == -(x - m) @ inv(S) @ (x - m)/2 - logdet(S) - d/2*log(2*pi)",
            "S in positive_definite(d), m in reals(d), x in reals(d)",
        ),
    ],
)
def test_a_density_is_proved_and_refuted(separates, true, false, assume):
    separates(true, false, assume)


def test_a_density_is_shown_as_it_was_typed():
    problem = read("pdf(Normal(m, sd=s), x) > pdf(Rademacher(), x)")
    assert to_text(problem.claim) == problem.typed["claim"]
    assert r"\mathrm{Normal}(m, \mathrm{sd}=s)" in to_latex(problem.claim, problem)


@pytest.mark.parametrize(
    ("claim", "mend"),
    [("pdf(Normal(0, 1), x) > 0", "var=1"), ("pdf(Poisson(1)) > 0", "pdf"), ("pdf(Poisson(1), v) > 0", "a number")],
)
def test_a_malformed_density_gets_its_mend(claim, mend):
    with pytest.raises(ClaimError, match=mend):
        read(claim, "v in reals(n)")
