import pytest


def over(body, ends="n", index="k"):
    return f"sum({body} for {index} in range({ends}))"


def pairs(body, test):
    return f"sum({body} for a in range(n) for b in range(n) if {test})"


SYMMETRIC = "all(A[a, b] == A[b, a] for a in range(n) for b in range(n))"
POSITIVE = "all(x[k] > 0 for k in range(n))"

# A left side, its right value, a wrong one, and the assumptions.
SUMS = [
    (over("k**3", "1, n + 1"), "(n*(n + 1)/2)**2", "n**2*(n + 1)/2", []),
    (over("1", "2, n"), "max(n - 2, 0)", "n - 2", []),
    (over("1/(n - 1)", "n - 1"), "(1 if n > 1 else 0)", "1", []),
    (over("r**k"), "(1 - r**n)/(1 - r)", "(1 - r**(n + 1))/(1 - r)", ["r != 1"]),
    (over("x[k + 1] - x[k]"), "x[n] - x[0]", "x[n - 1] - x[0]", []),
    (over("x[n - 1 - k]"), over("x[k]"), over("x[n - k]"), []),
    (over("k*binomial(n, k)*p**k*(1 - p)**(n - k)", "n + 1"), "n*p", "n*p*(1 - p)", ["0 <= p <= 1"]),
    (over("delta(k, n - 1 - i)*x[k]"), "x[n - 1 - i]", "x[i]", ["i in range(n)"]),
    (over("delta(k, i + 1)"), "(1 if i + 1 < n else 0)", "1", ["i in range(n)"]),
    (over("x[k]/(1 + x[k])"), "n - " + over("1/(1 + x[k])"), "1 - " + over("1/(1 + x[k])"), [POSITIVE]),
    (pairs("x[a]*x[b]", "a != b"), over("x[k]") + "**2 - " + over("x[k]**2"), over("x[k]") + "**2", []),
    (pairs("A[a, b]", "a < b"), pairs("A[a, b]", "a != b") + "/2", pairs("A[a, b]", "a <= b"), [SYMMETRIC]),
    (pairs("x[a]", "a < b"), over("(n - 1 - k)*x[k]"), over("k*x[k]"), []),
    (pairs("abs(a - b)", "a != b"), "(n**3 - n)/3", "n*(n - 1)", []),
    (
        "6*sum(x[a]*x[b]*x[c] for a in range(n) for b in range(a) for c in range(b))",
        f"{over('x[k]')}**3 - 3*{over('x[k]')}*{over('x[k]**2')} + 2*{over('x[k]**3')}",
        f"{over('x[k]')}**3 - {over('x[k]**3')}",
        [],
    ),
    (over("(s[k] + 1)**2"), "2*n", "n", ["all(s[k]**2 == 1 for k in range(n))", over("s[k]") + " == 0"]),
    (
        "sum(t[a, c]*y[a] for c in range(K) for a in range(n))",
        over("y[k]"),
        "K*" + over("y[k]"),
        ["all(sum(t[a, c] for c in range(K)) == 1 for a in range(n))"],
    ),
    (over("x[k]"), "n", "x[n]*n", ["all(x[k] == 1 for k in range(n))"]),
    (
        "prod(x[k]*exp(y[k]) for k in range(n))",
        f"exp({over('y[k] + log(x[k])')})",
        f"exp({over('y[k]*x[k]')})",
        [POSITIVE],
    ),
    ("x[i]*prod(x[k] for k in range(n) if k != i)", "prod(x[k] for k in range(n))", "x[i]**n", ["i in range(n)"]),
    ("max(c - x[k] for k in range(n))", "c - min(x[k] for k in range(n))", "c - max(x[k] for k in range(n))", []),
]

GRADIENTS = [
    (pairs("A[a, b]*x[a]*x[b]", "a < b"), over("A[i, k]*x[k]") + " - A[i, i]*x[i]", over("A[i, k]*x[k]"), [SYMMETRIC]),
    (over("x[i]**2", index="i"), "2*x[i]", "2*" + over("x[k]"), []),
    (f"log({over('exp(x[k])')})", "exp(x[i])/" + over("exp(x[k])"), "exp(x[i])/n", []),
    (over("abs(x[k])"), "sign(x[i])", "1", ["x[i] != 0"]),
    ("prod(1 - x[k] for k in range(n))", "-prod(1 - x[k] for k in range(n) if k != i)", "-1", []),
    (
        "sum(log(abs(x[a] - x[b])) for a in range(n) for b in range(a))",
        "sum(1/(x[i] - x[j]) for j in range(n) if j != i)",
        "sum(1/(x[i] - x[j]) for j in range(i))",
        ["all(x[a] != x[b] for a in range(n) for b in range(n) if a != b)"],
    ),
]


@pytest.mark.parametrize(("left", "right", "wrong", "assume"), SUMS)
def test_a_sum_has_its_value_at_every_size(separates, left, right, wrong, assume):
    separates(f"{left} == {right}", f"{left} == {wrong}", assume)


@pytest.mark.parametrize(("body", "right", "wrong", "assume"), GRADIENTS)
def test_a_sum_is_differentiated_by_one_entry(separates, body, right, wrong, assume):
    separates(f"diff({body}, x[i]) == {right}", f"diff({body}, x[i]) == {wrong}", ["i in range(n)", *assume])


def test_a_fixed_point_equation_is_read_through_its_function(separates):
    field = "sum(x[k] for k in range(n) if k != i)"
    assume = ["i in range(n)", f"x[i] == sigmoid({field})"]
    separates(f"logit(x[i]) == {field}", f"log(x[i]) == {field}", assume)


def test_a_term_that_a_condition_leaves_out_need_not_be_defined(separates):
    apart = "all(x[a] != x[b] for a in range(n) for b in range(n) if a != b)"
    separates(pairs("1/(x[a] - x[b])", "a != b") + " == 0", pairs("1/(x[a] - x[b])", "a <= b") + "*0 == 0", apart)
