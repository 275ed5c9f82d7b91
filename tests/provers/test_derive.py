import pytest

from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.derive import derive, difference
from mfproofs.provers.small_size import written_out

SOFTMAX = {"s(c)": "exp(x[c])/sum(exp(x[k]) for k in range(n))"}
FIELD = {"h": "sum(J[a, b]*x[a]*x[b] for a in range(n) for b in range(n) if a < b)"}
INDICES = ["i in range(n)", "m in range(n)"]
SQUARES = "A in reals(n, n), B in reals(n, n), X in reals(n, n)"
SPINS = [*INDICES, "J in symmetric(n)"]


@pytest.mark.parametrize(
    ("expression", "assume", "let", "expected"),
    [
        ("diff(u*log(u/v) + (1 - u)*log((1 - u)/(1 - v)), v)", (), None, "(v - u)/(v*(1 - v))"),
        ("diff(softplus(x), x, x)", (), None, "sigmoid(x)*(1 - sigmoid(x))"),
        ("diff(u*log(3*u) + (1 - u)*log(3*(1 - u)), u)", "0 < u < 1", None, "logit(u)"),
        ("diff(h, x[i])", SPINS, FIELD, "sum(x[j]*J[i, j] for j in range(n) if j != i)"),
        ("diff(h, x[i], x[m])", SPINS, FIELD, "J[i, m]*(1 - delta(i, m))"),
        ("diff(s(i), x[m])", INDICES, SOFTMAX, "s(i)*(delta(i, m) - s(m))"),
        ("sum(k for k in range(n))", (), None, "n*(n - 1)/2"),
        ("diff(x @ A @ x, x, x)", "A in reals(n, n), x in reals(n)", None, "A + A.T"),
        (
            "diff(norm(X @ w - y)**2, w)",
            "X in reals(n, d), w in reals(d), y in reals(n)",
            None,
            "2*X.T @ (X @ w - y)",
        ),
        ("diff(x @ A @ x, A)", "A in reals(3, 3), x in reals(3)", None, "outer(x, x)"),
        ("diff(sum(x[k]**2 for k in range(3))/3, x[i])", "i in range(3)", None, "2*x[i]/3"),
        ("diff(logdet(A), A)", "A in reals(n, n), det(A) > 0", None, "inv(A).T"),
        ("diff(norm(A @ X - B)**2, X)", SQUARES, None, "2*A.T @ (A @ X - B)"),
        ("diff(norm(x - b), x)", "x in reals(n), b in reals(n)", None, "(x - b)/norm(x - b)"),
        ("diff(p, x)", "x in reals(n)", {"p": "exp(x)/sum(exp(x))"}, "diag(p) - outer(p, p)"),
        (
            "inv(eye(n) + outer(x, y))",
            "x in reals(n), y in reals(n)",
            None,
            "[[delta(i, j) - x[i]*y[j]/(1 + sum(x[k]*y[k] for k in range(n))) for j in range(n)] for i in range(n)]",
        ),
    ],
)
def test_a_derived_formula_is_as_short_as_one_would_write_it(expression, assume, let, expected):
    assert to_text(derive(read(expression, assume, let, statement=False))) == expected


def test_a_gaussian_mean_keeps_the_form_in_which_it_was_typed():
    shapes = "m in reals(d), b in reals(d), A in reals(d, d), S in positive_definite(d)"
    problem = read("E((x - b) @ A @ (x - b))", shapes, random={"x": "Normal(m, cov=S)"}, statement=False)
    assert to_text(derive(problem)) == "(m - b) @ A @ (m - b) + trace(A @ S)"


def test_a_name_is_not_used_where_it_may_be_undefined():
    let = {"r": "(u - v)/(u + v)"}
    assert to_text(derive(read("diff(x*(u - v), x)", (), let, statement=False))) == "u - v"


def test_the_difference_of_a_false_equation_is_simplified():
    problem = read("(a + b)**2 == a**2 + b**2")
    assert to_text(difference(problem, problem.claim)) == "2*a*b"


def test_a_claim_is_written_out_at_a_small_size():
    problem = read("diff(h, x[i]) == sum(J[i, j]*x[j] for j in range(n) if j != i)", "i in range(n)", FIELD)
    assert to_text(written_out(problem)) == "diff(J[0, 1]*x[0]*x[1], x[0]) == J[0, 1]*x[1]"
