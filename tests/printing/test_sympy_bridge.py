"""SymPy expressions in and out."""

import pytest
import sympy

from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.to_sympy import to_sympy

x, y, i, k, n = sympy.symbols("x y i k n")
w, f = sympy.IndexedBase("w"), sympy.Function("f")
A = sympy.MatrixSymbol("A", n, n)


def converted(text, assume=()):
    problem = read(text, assume, statement=False)
    return to_sympy(problem.claim, problem)


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (x / y - sympy.sqrt(x), "-sqrt(x) + x/y"),
        (0.1 * sympy.Abs(x), "0.1*abs(x)"),
        (sympy.Sum(w[k] * i, (k, 0, i), (i, 1, n)), "sum(i*w[k] for i in range(1, n + 1) for k in range(i + 1))"),
        (sympy.Product(k, (k, 1, 3)), "prod(k for k in range(1, 4))"),
        (sympy.Derivative(sympy.exp(x), x, 2), "diff(exp(x), x, x)"),
        (sympy.Piecewise((x, x > 0), (y, True)), "x if x > 0 else y"),
        (sympy.Piecewise((x, x > 0)), "x if x > 0 else 0/0"),
        (sympy.Limit(1 / x, x, 0), 'limit(x**(-1), x, 0, "+")'),
        (sympy.KroneckerDelta(i, k) + sympy.pi, "pi + delta(i, k)"),
        (sympy.Symbol(r"\alpha_{1}"), "alpha_1"),
        (sympy.Trace(2 * A.T * A.I), "trace(2*(A.T @ inv(A)))"),
    ],
)
def test_an_expression_comes_in_with_its_meaning(expr, text):
    assert to_text(read(expr, statement=False).claim) == text


@pytest.mark.parametrize(
    ("symbol", "assumptions"),
    [
        (sympy.Symbol("t", real=True), []),
        (sympy.Symbol("t", positive=True, integer=True), ["t in integers", "t > 0"]),
        (sympy.Symbol("t", nonnegative=True), ["t >= 0"]),
        (sympy.Symbol("t", odd=True), ["t in integers", "(t + 1)/2 in integers"]),
        (sympy.Idx("t", 5), ["t in range(5)"]),
        (sympy.IndexedBase("t", shape=(3,), negative=True)[0], ["t in reals(3)", "t < 0"]),
    ],
)
def test_the_assumptions_of_a_symbol_are_carried_over(symbol, assumptions):
    assert list(map(to_text, read(symbol, statement=False).assumptions)) == assumptions


def test_a_parameter_a_bound_index_and_an_unused_let_carry_no_assumption():
    positive, other = sympy.symbols("x z", positive=True)
    problem = read(f(x) > sympy.Sum(positive, (positive, 1, 3)), let={f(positive): positive**2, "unused": other})
    assert problem.assumptions == ()


def test_a_bound_symbol_does_not_capture_its_namesake():
    dummy = sympy.Dummy("x")
    assert read(sympy.Sum(dummy * x, (dummy, 0, 2)), statement=False).claim.free == {"x"}


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        (sympy.Symbol("x + y") > 0, "Rename"),
        (sympy.Symbol("pi") > 0, "constant"),
        (sympy.Symbol("p", prime=True) > 3, "prime"),
        (sympy.Symbol("x", positive=True) > x, "two different symbols"),
        (sympy.IndexedBase("w", positive=True)[0] > 1, "shape"),
        (sympy.Eq(sympy.I * x, 1), "ImaginaryUnit"),
        (sympy.airyai(x) > 0, "airyai"),
        (sympy.Eq(x, x), "already evaluated"),
        (x == y, "Eq"),
    ],
)
def test_what_cannot_be_carried_over_is_refused(expr, words):
    with pytest.raises(ClaimError, match=words):
        read(expr)


@pytest.mark.parametrize(
    ("text", "expr"),
    [
        ("x + x - y/(2*x)", 2 * x - y / (2 * x)),
        ("sqrt(x)*sigmoid(y)", sympy.sqrt(x) / (1 + sympy.exp(-y))),
        ("sum(w[k] for k in range(n))", sympy.Sum(w[k], (k, 0, n - 1))),
        ("diff(log(x), x)", sympy.Derivative(sympy.log(x), x)),
    ],
)
def test_a_tree_goes_out_as_sympy_would_write_it(text, expr):
    assert converted(text) == expr


@pytest.mark.parametrize("text", ["x/x", "exp(log(x))", "sqrt(x)**2", "1/(1/x)", "log(x) - log(x)", "0*(1/x)"])
def test_no_part_that_may_be_undefined_is_cancelled(text):
    assert not converted(text).is_Atom


def test_an_empty_range_goes_out_empty():
    total = converted("sum(k for k in range(3, n) if k != 4)")
    assert [total.subs(n, size).doit() for size in (1, 3, 6)] == [0, 0, 8]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("u @ A @ u", 31),
        ("u @ A", [7, 12]),
        ("A*A + 1", [2, 5, 10, 26]),
        ("outer(u, u)/2 - eye(2)", [-0.5, 1, 1, 1]),
        ("sum(A) + det(A) + norm(u)**2 + A[1, 0]", 18),
        ("A[1]*u**2", [3, 20]),
    ],
)
def test_a_matrix_form_goes_out_with_numpys_meaning(text, value):
    point = {sympy.MatrixSymbol("A", 2, 2): [[1, 2], [3, 5]], sympy.MatrixSymbol("u", 2, 1): [1, 2]}
    result = converted(text, "A in reals(2, 2), u in reals(2)")
    result = result.subs({symbol: sympy.ImmutableMatrix(entries) for symbol, entries in point.items()}).doit()
    assert ([float(entry) for entry in result.as_explicit()] if result.is_Matrix else result) == value


@pytest.mark.parametrize("text", ["exp(diff(u @ u, u))", "u**(2*u)", "max(u)", "ones(2, 2, 2)", "ones(pi)"])
def test_a_form_that_sympy_lacks_is_refused(text):
    with pytest.raises(ClaimError, match="no counterpart"):
        converted(text, "u in reals(n)")
