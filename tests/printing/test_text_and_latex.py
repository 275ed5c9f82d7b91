"""Trees written out: the text reads back to the same value, and the LaTeX converts without loss."""

from fractions import Fraction
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert

from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.language.tokenizer import GREEK
from mfproofs.printing.latex import to_latex
from mfproofs.terms.operators import OPERATORS
from mfproofs.terms.tree import (
    FALSE,
    HALF,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Fold,
    Given,
    If,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    call,
)

x, y, j, n = map(Sym, "xyjn")
CONTEXT = {
    "assume": "u in reals(n), v in reals(n), A in symmetric(n), i in range(n)",
    "let": {"g(a)": "a + 1", "r[k]": "k"},
    "random": {"X": "Poisson(1)"},
}
CLAIMS = [
    "x - (y - 1) + 2*x/3 == -(x + y)**2 - (-1)**n",
    "x/(2*y) < (x**y)**2 <= x**(1/2) + 1e-3",
    "(x > 0 or y > 0) and not (x > 1 and n not in integers)",
    "(1 if x > 0 else 2 if x < 0 else 0.5)*g(x) != r[i]",
    "u*(A @ v) == (u @ v)*(A + A.T) @ inv(A) @ u",
    "(A @ A)[i, 0] > trace(outer(u, v)) + norm(u) + logdet(eye(n)) + det(diag(u)) + sum(ones(n, 2))",
    "all(u[k] > 0 for k in range(n) if k != i) or any(u[k] < 0 for k in range(1, n))",
    "sum(A[k, l] for k in range(n) for l in range(n) if l != k) >= max(u[k] for k in range(n))",
    'limit(diff(g(x), x, x, y), x, 0, "+") == -oo',
    "x == 1 + Omega(x**2, (x, oo))",
    "eigenvalues(A) == {x + 1: n - 1, 0: 1}",
    "E(X) + Var(X) > Cov(X, X) - entropy(X) + pi*E*EulerGamma",
    "det([[k*l for l in range(n)] for k in range(n)]) == at(diff(x, x), x, 1)",
    "A in graphs(n) and A in positive_definite(n) and A in simplex(n, n) and i in range(1, n)",
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_tidy_text_comes_back_unchanged(claim):
    assert to_text(read(claim, **CONTEXT).claim) == claim


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (y + Mul((Num(-2), x)), "y - 2*x"),
        (Mul((HALF, x)), "x/2"),
        (y + Mul((Num(Fraction(-3, 2)), x, y)), "y - 3*x*y/2"),
        (Mul((Num(-1), x + y)), "-(x + y)"),
        (Mul((x, Div(Num(1), y))), "x*(1/y)"),
        (Pow(HALF, x), "(1/2)**x"),
        (Fold("sum", (Loop(Sym("_1"), ZERO, n, TRUE),), Sym("_1") * j), "sum(k*j for k in range(n))"),
        (Given(x > 0, x), "x if x > 0 else 0/0"),
        (FALSE, "False"),
        pytest.param(Num(10**5000), "1" + "0" * 5000, id="long"),
    ],
)
def test_a_tree_that_no_one_typed_is_written_as_a_person_would(tree, text):
    assert to_text(tree) == text


TREES = st.recursive(
    st.sampled_from([x, y]) | st.fractions(-3, 3, max_denominator=3).map(Num),
    lambda trees: st.one_of(
        st.tuples(trees, trees).map(Add),
        st.lists(trees, min_size=2, max_size=3).map(tuple).map(Mul),
        st.builds(Neg, trees),
        st.builds(Div, trees, trees),
        st.builds(Pow, trees, st.integers(-2, 2).map(Num)),
        st.builds(lambda a, b: If(a < b, a, b), trees, trees),
    ),
    max_leaves=8,
)


def value(node):
    match node:
        case Num(number):
            return number
        case Sym(name):
            return {"x": Fraction(7, 5), "y": Fraction(-11, 3)}[name]
        case If(test, then, otherwise):
            return value(then if value(test.left) < value(test.right) else otherwise)
    parts = [value(child) for child in node.children]
    operations = {Add: sum, Mul: prod, Neg: lambda p: -p[0], Div: lambda p: p[0] / p[1], Pow: lambda p: p[0] ** p[1]}
    return operations[type(node)](parts)


def value_or_none(node):
    try:
        return value(node)
    except ZeroDivisionError:
        return None


@settings(max_examples=200)
@given(TREES)
def test_text_reads_back_to_the_same_value(tree):
    assert value_or_none(read(to_text(tree), statement=False).claim) == value_or_none(tree)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("-x/2 - (lambda - mu1)", r"-\frac{x}{2} - (\lambda - \mu_{1})"),
        ("2*3*x**(1/2)", r"2 \cdot 3 \, x^{1/2}"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("x*(-y) + (x**2)**3", r"x \, (-y) + (x^{2})^{3}"),
        ("sum(A[i, k] for k in range(n) if k != i)", r"\sum\limits_{0 \le k < n,\; k \ne i} A_{ik}"),
        ("sum(k for k in range(n + 1))*x", r"\left( \sum\limits_{k = 0}^{n} k \right) \, x"),
        ("diff(g(x), u[i], x, x)", r"\frac{\partial^{3} g(x)}{\partial u_{i} \, \partial x^{2}}"),
        ("u @ A @ v", r"u^{\top} \, A \, v"),
        ("(A @ u) @ v", r"(A \, u)^{\top} \, v"),
        ("u*v", r"u \odot v"),
        ("E(X)", r"\mathbb{E}[X]"),
        ("phat + x_max_2", r"\hat{p} + x_{\mathrm{max\_2}}"),
    ],
)
def test_latex_is_set_as_a_mathematician_would(text, latex):
    problem = read(text, statement=False, **CONTEXT)
    assert to_latex(problem.claim, problem) == latex


def test_no_macro_survives_in_the_mathml():
    trees = [read(claim, **CONTEXT).claim for claim in CLAIMS]
    trees += [call(name, *[x] * len(signature.arguments)) for name, signature in OPERATORS[Call].items()]
    trees += [Sym(name) for name in (*GREEK.values(), "x_", "a_b_c", "hat", r"\href{x}", "ell")]
    for tree in (*trees, Given(TRUE, x)):
        assert "\\" not in convert(to_latex(tree)), to_latex(tree)
