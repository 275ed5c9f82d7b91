"""Unknown functions of arrays, families, sequences and convex sets: how they read, print and are refused."""

import re

import pytest

from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex

DECLARED = [
    "f in functions(reals(d))",
    "F[i] in functions(reals(d), to=reals(m))",
    "p in functions(reals, reals(d))",
    "C in convex_sets(d)",
    "x in reals(oo, d)",
    "y in reals(d)",
]


@pytest.mark.parametrize(
    ("claim", "latex"),
    [
        ("grad(f, x[0]) == 0", r"\nabla f(x_{0}) = 0"),
        ("hessian(f, y) @ y == 0", r"\nabla^{2} f(y) \, y = 0"),
        ("F[1](y) == 0", "F_{1}(y) = 0"),
        ("project(y, C) in C", r"\Pi_{C}(y) \in C"),
        ("strongly_convex(f, mu, on=C)", r"f \text{ is } \mu\text{-}\text{strongly convex}\text{ on } C"),
        ("differentiable(f, at=y)", r"\nabla f(y) \text{ exists}"),
    ],
)
def test_a_claim_prints_as_typed(claim, latex):
    problem = read(claim, DECLARED)
    assert to_text(problem.claim) == claim
    assert to_latex(problem.claim, problem) == latex


def test_declarations_print_as_typed_and_give_sizes():
    problem = read("f(y) > 0", DECLARED)
    assert list(map(to_text, problem.assumptions)) == DECLARED
    assert {"d >= 1", "m >= 1"} <= set(map(to_text, problem.inferred))
    assert problem.unknowns == {"f", "F", "p", "C", "x"}


@pytest.mark.parametrize(
    ("claim", "mend"),
    [
        ("norm(x) > 0", "`x` is a sequence. Pick a term"),
        ("f(1) > 0", "`f` takes a vector of length d"),
        ("f(y)[0] > 0", "declare it with `to=reals(m)`"),
        ("F(y) == 0", "Pick one, as in `F[i](x)`"),
        ("f[0](y) > 0", "For a family, declare"),
        ("y[0](1 - a) > 0", "Write `y[0]*(...)` for a product"),
        ("grad(f(y), y) == 0", "Write `f`, without its argument"),
        ("grad(f) == 0", "write `grad(f, x)`"),
        ("grad(p, y) == 0", "takes a function of one argument"),
        ("smooth(f)", "write `smooth(f, L)`"),
        ("convex(F[0])", "whose value is a number"),
        ("increasing(f)", "not said of a function of vectors"),
        ("convex(f, on=y)", "`on=` takes a set"),
        ("project(C, y) == y", "write `project(y, C)`"),
        ("1 in C", "a point of `C` is a vector of length d"),
        ("C > 0", "`C` is a set"),
    ],
)
def test_a_slip_is_refused_with_its_mend(claim, mend):
    with pytest.raises(ClaimError, match=re.escape(mend)):
        read(claim, DECLARED)


@pytest.mark.parametrize(
    "declaration",
    [
        "g in functions()",
        "g in functions(d)",
        "g in functions(to=reals(d))",
        "g[i] in functions(reals(i))",
        "D in convex_sets(reals(d))",
    ],
)
def test_a_malformed_declaration_is_refused(declaration):
    with pytest.raises(ClaimError):
        read("1 > 0", declaration)
