"""What the reader builds from good input."""

import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

from mfproofs.language.reader import read
from mfproofs.language.shapes import shape_of
from mfproofs.language.text import to_text
from mfproofs.terms.tree import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Add,
    Assignment,
    At,
    Call,
    Chain,
    Const,
    Diff,
    Div,
    Fold,
    Index,
    Limit,
    Loop,
    Member,
    Mul,
    Named,
    Neg,
    Not,
    Num,
    Order,
    Pow,
    Rel,
    Sym,
)

x, y, n, j, TWO = Sym("x"), Sym("y"), Sym("n"), Sym("j"), Num(2)


def expression(text, **context):
    return read(text, statement=False, **context).claim


def expanded(node):
    return expanded(node.body) if isinstance(node, Named) else node.map(expanded)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("x - y + 0", Add((x, Neg(y), ZERO))),
        ("x/x", Div(x, x)),
        ("1*x*y/2*n", Mul((Div(Mul((ONE, x, y)), TWO), n))),
        ("-2**x", Neg(Pow(TWO, x))),
        ("2**-x**y", Pow(TWO, Neg(Pow(x, y)))),
        ("1 + x^2*y", Add((ONE, Mul((Pow(x, TWO), y))))),
        ("0.1", Named("0.1", "", (), Num(Fraction(1, 10)))),
        ("25e-3", Named("25e-3", "", (), Num(Fraction(1, 40)))),
        ("min(x, y, 1)", Call("min", (Call("min", (x, y)), ONE))),
        ("diff(x, x, y)", Diff(Diff(x, x), y)),
        ("w[0][1]", Index(Sym("w"), (ZERO, ONE))),
        ("gamma(gamma)", Call("gamma", (Sym("gamma"),))),
        ("pi*pi[0]*E*E[1]", Mul((PI, Index(Sym("pi"), (ZERO,)), Const("E"), Index(Sym("E"), (ONE,))))),
        ("prod(j for j in range(n) if j != 1)", Fold("prod", (Loop(j, ZERO, n, Rel("!=", j, ONE)),), j)),
        ("limit(x, x, -oo)", Limit(x, x, Neg(OO), "both")),
        ("limit(x, x, 0, '-')", Limit(x, x, ZERO, "-")),
    ],
)
def test_an_expression_is_built_as_typed(text, tree):
    assert expression(text) is tree


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("0 < x <= y", Chain((Rel("<", ZERO, x), Rel("<=", x, y)))),
        ("x not in integers", Not(Member(x, "integers", ()))),
        ("not x > y", Not(Rel(">", x, y))),
        ("any(j > x for j in range(n))", Not(Fold("all", (Loop(j, ZERO, n, TRUE),), Not(Rel(">", j, x))))),
        ("oo == limit(x, x, oo)", Rel("==", OO, Limit(x, x, OO, "both"))),
        ("x == o(y, (x, 0))", Order("o", x, ZERO, y, x, ZERO)),
        ("1 - O(n, (n, oo)) - y == x", Order("O", x, Add((ONE, Neg(y))), n, n, OO)),
        ("O + o > 0", Rel(">", Add((Sym("O"), Sym("o"))), ZERO)),
    ],
)
def test_a_statement_is_built_as_typed(text, tree):
    assert read(text).claim is tree


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("ln(λ) ≤ lambda − 1", "log(lambda) <= lambda - 1"),
        ("2×π·μ₁ ≠ µ1", "2*pi*mu1 != mu1"),
        ("x² + y⁻¹ ≥ ½", "x**2 + y**(-1) >= 1/2"),
        ("x\u00a0=\u2009y\u200b", "x == y"),
        ("\n  x +\r\n  y  # the sum\n > 0,", "x + y > 0"),
        ("x > y.", "x > y"),
        ("x < y**2.", "x < y**2"),
        ("limit(1/x, x, 0, “+”) = ∞", 'limit(1/x, x, 0, "+") == oo'),
        ("limit(1/x, x, inf) == 0", "limit(1/x, x, oo) == 0"),
        ("k ∈ ℤ ∨ k ∉ integers", "k in integers or k not in integers"),
        ("x == Θ(ϵ, (ε, 0))", "x == Theta(epsilon, (epsilon, 0))"),
        ("sum([j for j in range(1_000)]) > 0", "sum(j for j in range(1000)) > 0"),
    ],
)
def test_a_claim_as_people_type_it_reads_as_the_clean_one(typed, clean):
    assert read(typed) == read(clean)


@pytest.mark.parametrize(
    "typed", ["x > y, (x + y) > 0", "x > y;(x + y) > 0.", "x > y\n(x + y) > 0\n", ("x > y", "", "x + y > 0,")]
)
def test_assumptions_may_share_a_string(typed):
    assert read("x > 0", typed) == read("x > 0", ["x > y", "x + y > 0"])


@pytest.mark.parametrize(
    ("text", "let", "meaning"),
    [
        ("g(y, x)", {"g(x, y)": "x - y"}, "y - x"),
        ("p(p)", {"p(k)": "k*p + 1"}, "p*p + 1"),
        ("f(2)", {"t": "x", "f(x)": "x + t"}, "2 + x"),
        ("log(x)", {"log(u)": "log(u)/log(2)"}, "log(x)/log(2)"),
        ("gamma(gamma)", {"gamma": 3}, "gamma(3)"),
        ("r[1] + E", {"r[i]": "i**2", "E": 0.5}, "1**2 + 1/2"),
        ("sum(t*j for j in range(3))", {"t": "j"}, "sum(j*j1 for j1 in range(3))"),
        ("sum(u for j in range(3))", {"t": "j", "u": "2*t"}, "sum(2*j for j1 in range(3))"),
        ("s(j)", {"s(a)": "sum(a*j for j in range(3))"}, "sum(j*j1 for j1 in range(3))"),
        ("sum(t for t in range(3))", {"t": "j"}, "sum(t for t in range(3))"),
        ("sum(c[c] for c in range(3))", None, "sum(c[c1] for c1 in range(3))"),
        (
            "sum(s(j) for j in range(3))",
            {"s(a)": "sum(a*j + t for j in range(2))", "t2": "1"},
            "sum(sum(j*j1 + t for j1 in range(2)) for j in range(3))",
        ),
        (
            "sum(j*j2*t for j in range(2) for j2 in range(3))",
            {"t": "j + j2"},
            "sum(j1*j3*(j + j2) for j1 in range(2) for j3 in range(3))",
        ),
    ],
)
def test_a_let_is_expanded_without_capture(text, let, meaning):
    assert to_text(expanded(expression(text, let=let))) == meaning


def test_an_index_never_takes_a_name_that_a_shape_or_a_law_brings_in():
    (loop,) = expression("sum(sum(x) for n in range(3))", assume="x in reals(n)").loops
    assert loop.index is not n
    (loop,) = expression("sum(E(X) for j in range(3))", random={"X": "Poisson(j)"}).loops
    assert loop.index is not j


def test_a_derivative_by_a_parameter_is_taken_before_the_argument_goes_in():
    held = expression("g(y)", let={"g(x)": "diff(x*y, x)"}).body
    u = held.assignments[0].index
    assert held is At((Assignment(u, y),), Diff(Mul((u, y)), u))
    assert u not in (x, y)


def test_a_gradient_by_a_parameter_keeps_the_argument_apart_from_the_same_array_in_the_body():
    context = {"assume": "x in reals(n)", "let": {"f(u)": "diff(u @ u, u)", "g(u)": "diff(u @ x, u)"}}
    assert to_text(expression("f(x)", **context).body) == "diff(x @ x, x)"
    assert to_text(expression("g(x)", **context).body) == "at(diff(u1 @ x, u1), u1, x)"


def test_an_unused_let_imposes_nothing():
    problem = read("x > n", let={"total": "sum(x[i] for i in range(n))", "top(u)": "max(u)", "f(u)": "u @ u"})
    assert (problem.inferred, problem.ranks, problem.claim.free) == ((), {}, {"x", "n"})
    assert [to_text(let) for let in problem.lets] == ["total", "f(u)"]


def test_a_definition_on_its_own_parameters_does_not_capture():
    definition = read("f(1) > 0", let={"t": "x", "f(x)": "x + t"}).lets[1]
    assert to_text(expanded(definition)) == "x1 + x"


@pytest.mark.parametrize(
    ("claim", "assume", "sizes"),
    [
        ("sum(1 for i in range(2*n + m**2)) > 0", [], "mn"),
        ("sum(1 for i in range(n) for j in range(i + 1, n)) > 0", [], "n"),
        ("sum(1 for n in range(n)) > 0", [], "n"),
        ("sum(1 for i in range(k)) >= 0", ["k in integers"], ""),
        ("sum(1 for j in range(i)) >= 0", ["i in range(n)"], "n"),
        ("sum(1 for j in range(m, n)) > sum(ones(m))", [], "mn"),
        ("trace(eye(d)) > 0", ["X in reals(n, k + 1)"], "dkn"),
        ("k not in integers or x[k] == x[k]", [], ""),
        ("x[i] > 0", ["i == 0 or i == 1"], ""),
        ("x[floor(t)] > 0", [], ""),
    ],
)
def test_sizes_are_inferred(claim, assume, sizes):
    wanted = [fact for size in sizes for fact in (f"{size} in integers", f"{size} >= 1")]
    assert list(map(to_text, read(claim, assume).inferred)) == wanted


ARRAYS = "x in reals(n), X in reals(n, d), S in positive_definite(d), tau in simplex(n, K), v in reals(1 + n)"


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("x @ X", "d"),
        ("X @ S @ X.T", "n n"),
        ("x @ x + norm(X) + logdet(S) + max(X)", ""),
        ("exp(X[0]) - 1", "d"),
        ("outer(x, tau[1])", "n K"),
        ("diag(x) + diag(diag(eye(n)))", "n n"),
        ("diff(x @ X, tau)", "d n K"),
        ("sum(outer(X[i], X[i]) for i in range(n))", "d d"),
        ("v + ones(n + 1) + ones((2*n + 2)/2) + ones((n + 1)**2 - n*(n + 1))", "1+n"),
        ("[[X[i, k] for i in range(n)] for k in range(d)]", "d n"),
        ("E(z[0]) + Var(z[1, 0])", "d"),
    ],
)
def test_shapes_follow_numpy(text, shape):
    problem = read(text, ARRAYS, random={"z[i]": "Normal(X[i], cov=S)"}, statement=False)
    assert [to_text(size).replace(" ", "") for size in shape_of(problem.claim, problem)] == shape.split()


def test_ranks_cover_arrays_with_and_without_a_shape_but_no_random_one():
    problem = read("E(z[0]) > w[0, 1]", "A in graphs(n)", random={"z[i]": "Bernoulli(p[i])"})
    assert (problem.shapes, problem.ranks) == ({"A": (n, n)}, {"A": 2, "w": 2, "p": 1})


@pytest.mark.parametrize(
    ("typed", "law", "parameters", "valid", "rank"),
    [
        ("Normal(m, sd=s)", "Normal", ["m", "s**2"], "s > 0", 0),
        ("Normal(var=v, m=0)", "Normal", ["0", "v"], "v > 0", 0),
        ("Gamma(a, scale=s)", "Gamma", ["a", "1/s"], "a > 0 and s > 0", 0),
        ("Bernoulli(p)", "Bernoulli", ["p"], "p >= 0 and p <= 1", 0),
        ("Uniform(a, b)", "Uniform", ["a", "b"], "a < b", 0),
        ("Categorical(x)", "Categorical", ["x"], "x >= 0 and sum(x) == 1", 0),
        ("Dirichlet(x)", "Dirichlet", ["x"], "x > 0", 1),
        ("Normal(x, cov=P)", "MultivariateNormal", ["x", "P"], "P in positive_definite(n)", 1),
        (
            "Graph(P)",
            "Graph",
            ["P"],
            "all(P[j, k] >= 0 and P[j, k] <= 1 for j in range(n) for k in range(j + 1, n))",
            2,
        ),
    ],
)
def test_a_law_is_put_in_its_own_form(typed, law, parameters, valid, rank):
    variable = read("entropy(Z) > 0", "x in reals(n), P in reals(n, n)", random={"Z": typed}).random["Z"]
    assert (variable.law, list(map(to_text, variable.parameters))) == (law, parameters)
    assert (to_text(variable.valid), variable.shape) == (valid, (n,) * rank)


def test_a_random_variable_may_reach_a_moment_through_a_let():
    problem = read("mean(Y) > 0", let={"mean(u)": "E(u)", "Y": "2*X"}, random={"X": "Poisson(1)"})
    assert to_text(expanded(problem.claim)) == "E(2*X) > 0"


def test_a_problem_survives_pickling():
    problem = read("E(X) == t", "t > 0", {"t": "a + 1"}, {"X": "Poisson(t)"})
    assert pickle.loads(pickle.dumps(problem)) == problem


def test_reading_loads_no_heavy_library():
    script = "import sys, mfproofs.language.reader as r; r.read('x > 0'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sympy", "numpy", "z3", "flint", "mpmath"} & set(loaded)
