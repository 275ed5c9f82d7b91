import inspect

import mpmath
import numpy as np
import pytest

import mfproofs as mf

RNG = np.random.default_rng(0)
A, B, x = RNG.normal(size=(4, 4)), RNG.normal(size=(4, 3)), RNG.normal(size=4)
OFF = 1 - np.eye(4)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(A[i, l]*B[l, k] for l in range(n))", A @ B),
        ("sum((A[i, l] - 2)*x[l] for l in range(n) if l != i)", (A - 2) * OFF @ x),
        ("sum(1/(x[i] - x[l]) for l in range(n) if l != i)", (OFF / (x[:, None] - x + np.eye(4))).sum(1)),
        ("sum(x[l] for l in range(i)) + sum(1 for l in range(1, n))", np.cumsum(x) - x + 3),
        (
            "sum(-x[l]/2 + log(sum(exp(A[l, m]) for m in range(n))) for l in range(1, n))",
            (np.log(np.exp(A).sum(1)) - x / 2)[1:].sum(),
        ),
        ("sum(x[l]*sum(x[l] for l in range(n)) for l in range(n))", x.sum() ** 2),
        ("sum((x[l + 1] - x[l])**2 for l in range(n - 1))", (np.diff(x) ** 2).sum()),
        ("sum(x[l]*B[l] for l in range(n))", x @ B),
        ("diff(sum(x[l]**3 for l in range(n)), x[i])", 3 * x**2),
        ("inv(A) @ x", np.linalg.solve(A, x)),
    ],
)
def test_a_formula_computes_what_numpy_does(formula, expected):
    assume = "A in reals(n, n), B in reals(n, K), x in reals(n), i in range(n), k in range(K)"
    np.testing.assert_allclose(mf.to_function(formula, "A", "B", "x", assume=assume)(A, B, x), expected)


def test_a_matrix_product_in_indices_runs_where_three_axes_would_not_fit():
    M = np.random.default_rng(0).normal(size=(400, 400))
    square = mf.to_function("sum(M[i, k]*M[k, j] for k in range(n))", assume="i in range(n), j in range(n)")
    np.testing.assert_allclose(square(M), M @ M, atol=1e-10)


def test_a_derived_gradient_becomes_a_function_that_matches_it():
    gradient = mf.derive("diff(sum(c*x[k]**2 for k in range(n)), x[i])", assume="i in range(n)")
    function = gradient.to_function()
    assert list(inspect.signature(function).parameters) == ["c", "x"]
    assert function(x=[1, 2], c=3).tolist() == [6, 12]
    assert mf.assert_matches(function, gradient, examples=20).verdict == "supported"


def test_sizes_are_read_off_arrays_that_are_longer_than_their_sums():
    assert mf.to_function("sum(x[l + 1] - x[l] for l in range(n))/n")([0, 1, 6]) == 3


def test_arrays_passed_for_numbers_broadcast():
    np.testing.assert_allclose(mf.to_function("a*log(b)")([[1], [2]], [1, np.e, -1]), [[0, 1, np.nan], [0, 2, np.nan]])


def test_a_definition_or_an_index_may_be_a_parameter():
    assert mf.to_function("t*x[i]", "x", "i", "t", let={"t": "log(p)"}, assume="i in range(n)")([5, 7], 1, 2) == 14


def test_entries_that_the_assumptions_leave_out_are_not_numbers():
    result = mf.to_function("x[i]*x[j]", assume="i in range(n), j in range(n), i != j")([2, 3])
    np.testing.assert_array_equal(result, [[np.nan, 6], [6, np.nan]])


def test_a_name_that_a_derivative_has_lost_can_still_be_a_parameter():
    assert mf.derive("diff(a*b, a)").to_function("a", "b")([1, 2], 5).tolist() == [5, 5]


def test_an_undeclared_array_is_as_long_as_its_size_even_if_its_last_entry_is_never_read():
    assert mf.to_function("sum(u[j] for j in range(i))", assume="i in range(n)")([1, 2, 4]).tolist() == [0, 1, 3]
    assert mf.to_function("sum(M[i, j] for i in range(n) for j in range(i))")(np.ones((3, 3))) == 3
    assert mf.to_function("u[i + 1] - u[i]", assume="i in range(n - 1)")([1, 2, 4]).tolist() == [1, 2]


def test_every_digit_asked_for_is_right_even_after_cancellation():
    values = mf.to_function("exp(x) - 1 - x", digits=60)(["1e-40", 1])
    assert mpmath.mp.dps == 15
    with mpmath.workdps(200):
        for value, argument in zip(values, map(mpmath.mpf, ("1e-40", 1)), strict=True):
            assert abs(value / (mpmath.exp(argument) - 1 - argument) - 1) < 1e-60


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: mf.to_function("a*b", "a"), "also depends on b"),
        (lambda: mf.to_function("a", "a", "z"), "names of the formula"),
        (lambda: mf.to_function("u @ v", assume="u in reals(n), v in reals(n)")([1, 2], [1]), "n is 2"),
        (lambda: mf.to_function("sum(u)", assume="u in reals(n)")(A), "1 ax"),
        (lambda: mf.to_function("a*b", ["a", "b"]), "a string of its own"),
        (lambda: mf.to_function("a*b")(1), r"takes \(a, b\)"),
        (lambda: mf.to_function("a*b")([1, 2], [1, 2, 3]), r"`a` has \(2,\), `b` has \(3,\)"),
        (lambda: mf.to_function("sum(k for k in range(n))")(2.5), "whole number"),
        (lambda: mf.to_function("sum(k for k in range(n))", digits=20)("5/2"), "whole number"),
        (lambda: mf.to_function("sum(k for k in range(n))")(10**12), "terms at once"),
        (lambda: mf.to_function("a")("one"), "must be a number"),
        (lambda: mf.to_function("a", digits=20)("one"), "number"),
        (lambda: mf.to_function("a", digits=0), "digits"),
        (lambda: mf.to_function("log(a)", digits=20)(-1), "undefined"),
    ],
)
def test_bad_input_names_its_cause(run, message):
    with pytest.raises(mf.ClaimError, match=message):
        run()
