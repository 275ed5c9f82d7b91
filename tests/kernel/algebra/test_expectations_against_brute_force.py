"""Closed forms of expectations, set against enumeration and quadrature at small, unequal sizes."""

from functools import reduce
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.language.reader import read
from mfproofs.refutation.closed_forms import evaluable
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of

SHAPES = "psi in reals(n), w in reals(n), W in reals(n, n), P in reals(n, n), phi in reals(n, K), m in reals(K)"
SHAPES += ", al in reals(K), S in positive_definite(K), B in reals(K, K), i in range(n), j in range(n), k in range(K)"
POINT = {
    "n": 3,
    "K": 2,
    "i": 1,
    "j": 1,
    "k": 0,
    "a": 2.5,
    "b": 1.75,
    "t": 0.25,
    "psi": [0.25, 0.5, 0.875],
    "w": [1.0, -2.0, 0.5],
    "W": [[1.0, 2.0, -1.0], [0.5, -3.0, 4.0], [2.0, 1.5, 0.25]],
    "P": [[9.0, 0.25, 0.5], [9.0, 9.0, 0.875], [9.0, 9.0, 9.0]],
    "phi": [[0.25, 0.75], [0.5, 0.5], [0.875, 0.125]],
    "m": [0.5, -1.0],
    "al": [2.5, 3.25],
    "S": [[1.0, 0.25], [0.25, 0.5]],
    "B": [[1.0, 2.0], [-0.5, 3.0]],
}


def quantiles(law):
    """Nodes and weights by the tanh-sinh rule, which copes with a logarithm at either end."""
    steps = np.arange(-30, 31) / 10
    tails = 1 / (1 + np.exp(np.pi * np.sinh(np.abs(steps))))
    return np.where(steps < 0, law.ppf(tails), law.isf(tails)), np.pi * np.cosh(steps) * tails * (1 - tails) / 10


def hermite(mean, var, count=12):
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return mean + np.sqrt(var) * nodes, weights / weights.sum()


def family(laws):
    values, weights = zip(*laws, strict=True)
    return np.array(list(product(*values))), reduce(np.kron, weights)


def graphs():
    edges, weights = family(([0, 1], [1 - p, p]) for p in np.array(POINT["P"])[np.triu_indices(3, 1)])
    upper = np.zeros((len(edges), 3, 3))
    upper[:, *np.triu_indices(3, 1)] = edges
    return upper + upper.transpose(0, 2, 1), weights


def shares():
    first, weights = quantiles(stats.beta(*POINT["al"]))
    return np.stack([first, 1 - first], axis=1), weights


def correlated():
    white, weights = family([hermite(0, 1, 20)] * 2)
    return POINT["m"] + white @ np.linalg.cholesky(POINT["S"]).T, weights


VARIABLES = {
    "z": ("z[r]", "Bernoulli(psi[r])", "z in reals(n)", family(([0, 1], [1 - p, p]) for p in POINT["psi"])),
    "c": ("c[r]", "Categorical(phi[r])", "c in reals(n)", family(([0, 1], row) for row in POINT["phi"])),
    "mu": ("mu[r]", "Normal(m[r], var=al[r])", "mu in reals(K)", family(map(hermite, POINT["m"], POINT["al"]))),
    "A": ("A", "Graph(P)", "A in reals(n, n)", graphs()),
    "x": ("x", "Normal(m, cov=S)", "x in reals(K)", correlated()),
    "th": ("th", "Dirichlet(al)", "th in reals(K)", shares()),
    "G": ("G", "Gamma(a, scale=1/b)", "", quantiles(stats.gamma(2.5, scale=1 / 1.75))),
    "V": ("V", "Beta(a, b)", "", quantiles(stats.beta(2.5, 1.75))),
    "U": ("U", "Uniform(b, a)", "", quantiles(stats.uniform(1.75, 0.75))),
    "Y": ("Y", "Normal(t, sd=b)", "", quantiles(stats.norm(0.25, 1.75))),
    "N": ("N", "Poisson(a)", "", (np.arange(60), stats.poisson(2.5).pmf(np.arange(60)))),
}
RANDOM = {head: law for head, law, _, _ in VARIABLES.values()}


def by_brute_force(body):
    problem = read(body, [SHAPES, *filter(None, (shape for _, _, shape, _ in VARIABLES.values()))], statement=False)
    laws = {name: VARIABLES[name][3] for name in VARIABLES if name in problem.claim.free}
    rows = np.indices([len(weights) for _, weights in laws.values()]).reshape(len(laws), -1)
    batch = {name: np.broadcast_to(value, (rows.shape[1], *np.shape(value))) for name, value in POINT.items()}
    batch |= {name: laws[name][0][row] for name, row in zip(laws, rows, strict=True)}
    weights = reduce(np.kron, (weights for _, weights in laws.values()))
    return np.tensordot(weights, evaluate(problem.claim, batch, FLOATS, problem, batch=True), 1)


def closed_form(moment, point=POINT, numbers=FLOATS):
    problem = evaluable(read(moment, SHAPES, random=RANDOM, statement=False))
    return evaluate(problem.claim, point, numbers, problem)


@pytest.mark.parametrize(
    "body",
    [
        "sum(W[r, s]*z[r]*z[s] for r in range(n) for s in range(n))**2",
        "sum(log(2 + z[r]) if z[r] == z[s] else w[s] for r in range(n) for s in range(r + 1))",
        "exp(t*sum(w[r]*z[r] for r in range(n)))",
        "prod(1 + w[r]*z[r] for r in range(n) if r != i)*G",
        "sum(B[c[r], c[s]]*w[s] for r in range(n) for s in range(n))",
        "sum((w[r] - mu[c[r]])**2 for r in range(n))**2",
        "sum(log(th[c[r]]) for r in range(n))*th[k]",
        "sum(w[r] for r in range(n) if c[r] == k)**2",
        "sum(A @ A)*A[i, 0] + (w @ A @ psi)**2",
        "A @ W @ A",
        "z[2]*prod(2 + z[r] for r in range(2)) + A[0, 2]*prod(2 + A[1, r] for r in range(n))",
        "sum(exp(A[i, r])*A[r, j] for r in range(n))",
        "prod(1 + w[r]*A[r, s] for r in range(n) for s in range(r + 1, n))",
        "outer(x, B @ x)*(x @ S @ x)",
        "x*x[k]*exp(t*(m @ x) - x[1]/4)",
        "x[k]*exp(t*x[1] - (x @ B @ x)/20)",
        "th[k]*log(1 - th[k])",
        "outer(log(th), th*log(th))",
        "sum(th)**2*th[k]**t/th[1]",
        "prod(th[r]**(t + r) for r in range(K))*log(th[k])*th[1]",
        "(t*prod(w[r] + z[r] for r in range(n)))**2*prod(2 - z[r] for r in range(n))",
        "exp(t*sum(A[i])) + (1 if sum(z[r] for r in range(n)) != 0 else t)",
        "(N**2*exp(t*N) if N == 3 else 1) + delta(N, t) + delta(N, 1)*delta(N, i)",
        "G**t*log(G)**2*exp(-t*G)",
        "log(t*G**2/sqrt(V))*(1 + 1/G)",
        "(1 - V)**t*logit(V)**2/V",
        "U**3 + log(U)**2/U + U**t*log(U) + U**2*exp(t*U)",
        "Y**5 + Y**2*exp(t*Y - t*Y**2) + cosh(t*Y)",
        "N**4 + N**2*t**N + (N - G)**2",
    ],
)
def test_a_mean_agrees_with_brute_force(body):
    assert closed_form(f"E({body})") == pytest.approx(by_brute_force(body), rel=1e-6)


@pytest.mark.parametrize("body", ["abs(Y - a)", "Y**3 if Y < t else 1", "max(Y, 0)*min(Y, 1)*exp(t*Y)"])
def test_a_normal_mean_with_a_threshold_agrees_with_a_fine_grid(body):
    grid = np.arange(-20, 20, 1e-3) + 5e-4
    values = evaluate(read(body, statement=False).claim, {"Y": grid, "a": 2.5, "t": 0.25}, FLOATS, batch=True)
    assert closed_form(f"E({body})") == pytest.approx(values @ stats.norm(0.25, 1.75).pdf(grid) * 1e-3, rel=1e-5)


@pytest.mark.parametrize("body", ["abs(U - 2)", "log(U) if U > 1 else 0", "max(U, 3)*min(U, 9/4)"])
def test_a_uniform_mean_with_a_threshold_agrees_with_a_fine_grid(body):
    grid = np.arange(1.75, 2.5, 1e-3) + 5e-4
    values = evaluate(read(body, statement=False).claim, {"U": grid}, FLOATS, batch=True)
    assert closed_form(f"E({body})") == pytest.approx(values.mean(), rel=1e-5)


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("z[2]", stats.bernoulli(0.875).entropy()),
        ("c[0]", stats.entropy([0.25, 0.75])),
        ("A", stats.entropy(graphs()[1])),
        ("A[2, 0]", stats.bernoulli(0.5).entropy()),
        ("x[1]", stats.norm(0, 0.5**0.5).entropy()),
        ("th[1]", stats.beta(3.25, 2.5).entropy()),
        ("x", stats.multivariate_normal(POINT["m"], POINT["S"]).entropy()),
        ("th", stats.dirichlet(POINT["al"]).entropy()),
        ("G", stats.gamma(2.5, scale=1 / 1.75).entropy()),
        ("V", stats.beta(2.5, 1.75).entropy()),
        ("U", stats.uniform(1.75, 0.75).entropy()),
        ("Y", stats.norm(0.25, 1.75).entropy()),
    ],
)
def test_an_entropy_agrees_with_scipy(variable, expected):
    assert closed_form(f"entropy({variable})") == pytest.approx(expected)


@pytest.mark.parametrize(
    "body",
    [
        "z[i]*prod(2 + z[r] for r in range(n))",
        "A[0, 1]*prod(2 + A[1, r] for r in range(n))",
        "prod(2 + A[r, s] for r in range(n) for s in range(n))",
        "prod(2 + z[r]*z[0] for r in range(n))",
        "1 if z[i] > sum(w[i] for i in range(n)) else 0",
    ],
)
def test_factors_that_share_a_variable_are_not_taken_to_be_independent(body):
    value = closed_form(f"E({body})")
    assert np.isnan(value) or value == pytest.approx(by_brute_force(body))


FACTORS = ["z[{}]", "(z[{}] - psi[{}])", "A[{}, {}]", "(1 - A[{}, {}])", "B[c[{}], c[{}]]", "W[{}, {}]", "m[c[{}]]"]
INDICES = st.sampled_from(["r", "s", "i", "j", "0"])
TERMS = st.lists(st.builds(str.format, st.sampled_from(FACTORS), INDICES, INDICES), min_size=1, max_size=3)


@settings(max_examples=25)
@given(TERMS, st.sampled_from(["range(n)", "range(r)", "range(n) if s != r"]))
def test_coinciding_indices_are_exact_also_in_the_normal_form(factors, inner):
    body = f"z[j]*sum({'*'.join(factors)} for r in range(n) for s in {inner})"
    problem = read(f"E({body})", SHAPES, random=RANDOM, statement=False)
    form = scope_of(lowered_facts(problem)).normal(bare(lowered(problem.claim, problem))).tree
    expected = pytest.approx(by_brute_force(body), abs=1e-9)
    assert closed_form(f"E({body})") == expected
    assert evaluate(form, POINT, FLOATS, problem) == expected


@pytest.mark.parametrize(
    ("moment", "change"),
    [
        ("E(1/Y)", {}),
        ("E(G + log(Y))", {}),
        ("E(log(1 + Y))", {}),
        ("E(2/(m @ x - Y))", {}),
        ("E(exp(x @ x))", {}),
        ("E(sum(exp(mu[r]**2) for r in range(K)))", {"al": [0.25, 1]}),
        ("E(N/N)", {}),
        ("E(log(z[0]))", {}),
        ("E(G**(-3))", {}),
        ("Var(exp(G))", {}),
        ("E(exp(Y**2))", {}),
        ("E(V/(1 - V))", {"b": 1}),
        ("E(0*G)", {"a": 0}),
        ("entropy(Y)", {"b": -1}),
        ("E(sum(z[r] for r in range(n)))", {"psi": [0, 2, 1]}),
    ],
)
def test_a_moment_that_does_not_exist_is_undefined(moment, change):
    assert closed_form(moment, POINT | change, Balls()) is Gap.UNDEFINED


@pytest.mark.parametrize(
    ("moment", "change"),
    [
        ("E(1/Y - 1/Y)", {}),
        ("E(t/Y)", {"t": 0}),
        ("E(z[0]/Y)", {"psi": [0, 0, 0]}),
        ("E(log(Y**2))", {}),
        ("E(sum(m[r]*exp(mu[r]**2) for r in range(K)))", {"al": [0.25, 1], "m": [1, 0]}),
        ("E(sum(m[r]*exp(Y**2) for r in range(K)))", {"m": [1, -1]}),
        ("E(log(1 + t*Y))", {"t": 0}),
        ("E(1/(1 + t*Y))", {"t": 0}),
        ("E(t/(1 + Y))", {"t": 0}),
        ("E(1/(1 + Y**2))", {}),
        ("E(log(z[0]))", {"psi": [1, 1, 1]}),
        ("E(1/Y if Y > 1 else 0)", {}),
        ("E(G**(-3) - (1 - G**3)/G**3)", {}),
        ("E(z[0])", {"psi": [0, 2, 1]}),
        ("E(sum(z[r] for r in range(n) if r != 1))", {"psi": [0, 2, 1]}),
        ("E(sigmoid(Y))", {}),
    ],
)
def test_a_moment_that_exists_is_never_called_undefined(moment, change):
    assert closed_form(moment, POINT | change, Balls()) is not Gap.UNDEFINED
