"""Claims in the corners of the trusted code: empty ranges, guards, poles and limits that do not exist."""

from contextlib import nullcontext

import pytest
import sympy

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth
from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Inapplicable
from mfproofs.language.reader import read
from mfproofs.provers import matrix_rules, rules
from mfproofs.provers.decide import decide
from mfproofs.refutation.closed_forms import evaluable
from mfproofs.refutation.confirmation import refute
from mfproofs.side_conditions.matrices.splitting import factorisations, summands
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import ONE, Array, Sym

NO_LIMIT = "limit(sin(1/x), x, 0)"


def is_refuted(claim, random):
    """Whether the kernel refutes a claim with no free names. That takes no search, and so no budget."""
    return refute(evaluable(read(claim, random=random)), {}) is not None


def test_an_index_read_in_one_branch_is_not_taken_to_be_defined_off_it(separates):
    choice = "(x[floor(1/a**2)]**2 + 1 if a != 0 else {}) > 0"
    separates(choice.format(1), choice.format(-1), "all(x[i] > 0 for i in range(n))")


def test_the_addition_formulas_keep_a_cosine_in_a_denominator(separates):
    expansion = "sin(asin(tan(x)) + z) == {}*cos(z) + cos(asin(tan(x))){}*sin(z)"
    separates(expansion.format("tan(x)", ""), expansion.format("sin(x)*cos(x)", "*cos(x)**2"), "0 < x < 1/2")


def test_a_polynomial_refuses_a_negative_power():
    with pytest.raises(Unsupported):
        (Poly.atom(Sym("x")) + 1) ** -1


@pytest.mark.parametrize(
    "claim",
    [
        "sum(w[k]*S[i, j] for i in range(n) for j in range(n) for k in range({})) > 0",
        "sum(w[k]*S for k in range({})) in positive_definite(n)",
    ],
)
def test_a_sum_that_may_be_empty_is_not_definite(separates, claim):
    assume = ["S in positive_definite(n)", "all(w[k] > 0 for k in range(n))"]
    separates(claim.format("n"), claim.format("n - 1"), assume)


@pytest.mark.parametrize(("start", "splits"), [("0", True), ("m", False)])
def test_a_matrix_is_cut_into_factors_only_at_a_sum_that_starts_at_0(start, splits):
    matrix = f"[[sum(sin(i*k)*cos(k*j) for k in range({start}, n)) for j in range(n)] for i in range(n)]"
    goal = rules.opening(read(f"det({matrix}) >= 0", "m in integers")).premises[-1]
    [array] = (node for node in goal.claim.walk() if isinstance(node, Array))
    [term] = summands(normal_matrix(array, scope_of(goal.facts)))
    assert any(factorisations(term)) is splits


@pytest.mark.parametrize("rule", [rules.normal_form, rules.side_condition])
def test_algebra_does_not_pass_over_a_limit_in_a_test(rule):
    [goal] = rules.opening(read(f"(1 if {NO_LIMIT}**2 >= 0 else 0) == 1")).premises
    with pytest.raises(Inapplicable):
        rule(goal)


@pytest.mark.parametrize(
    ("claim", "random"),
    [
        ("entropy(X) == (1 + log(2*pi))/2", {"X": f"Normal({NO_LIMIT}, var=1)"}),
        ("E(X**0) == 1", {"X": f"Normal({NO_LIMIT}, var=1)"}),
        ("[limit(sin(i/x), x, 0) for i in range(2)][0] == 0", None),
    ],
)
def test_a_limit_that_does_not_exist_is_not_dropped_from_a_law_or_an_array(claim, random):
    with pytest.raises(Unsupported, match="a limit may not stand"):
        rules.opening(read(claim, random=random))


@pytest.mark.parametrize(
    ("integrable", "divergent", "law"),
    [
        ("log(1 - X)/X", "log(1 - X)/X**2", "Uniform(0, 1)"),
        ("log(X)/(1 - X)", "log(X)/(1 - X)**2", "Beta(2, 1/2)"),
        ("log(X[1])/X[0]", "log(X[0])/X[0]", "Dirichlet(ones(2))"),
    ],
)
def test_a_logarithm_that_vanishes_at_a_pole_makes_it_integrable(integrable, divergent, law):
    assert not is_refuted(f"E({integrable}) < 0", {"X": law})
    assert is_refuted(f"E({divergent}) < 0", {"X": law})


def test_the_mean_at_such_a_pole_has_its_usual_formula(separates):
    mean = "E(log(X)/(1 - X)) == {}*(digamma(2) - digamma(3/2))"
    separates(mean.format(-3), mean.format(3), random={"X": "Beta(2, 1/2)"})


@pytest.mark.parametrize("total", ["sum(j for j in range(n))", "sum(0 for j in range(n))"])
def test_a_term_that_is_0_does_not_make_a_sum_positive(separates, total):
    separates(f"{total} >= 0", f"{total} > 0")


@pytest.mark.parametrize(
    ("entry", "law", "has_mean"), [("X", "Beta(n, n)", True), ("X[0]", "Dirichlet(ones(n))", False)]
)
def test_the_only_share_of_a_simplex_leaves_no_rest_to_divide_by(entry, law, has_mean):
    problem = read(f"E((1/(1 - {entry}))**0) == 1", "n >= 1", random={"X": law})
    mean = evaluable(problem).claim
    assert (certain_truth(mean, {"n": 1}) is Truth.HOLDS) is has_mean


def test_a_sum_under_a_condition_that_fixes_its_size_has_a_normal_form(separates):
    total = "sum(sum(1/a for k in range(n)) for j in range(n) if n - 1 - i == j)"
    separates(f"{total} == n/a", f"{total} == i/a", ["i in range(n)", "a != 0"])
    problem = read(total, "i in range(n)", statement=False)
    assert scope_of(problem.hypotheses).normal(problem.claim).free <= {"a", "i", "n"}


@pytest.mark.parametrize(
    ("factor", "law"),
    [
        ("(1 if Y == -1 else 0)", "Poisson(1)"),
        ("(Y if Y == 0 else 0)", "Poisson(1)"),
        ("(1 if Y > 2 else 0)", "Uniform(0, 1)"),
    ],
)
def test_a_factor_that_is_almost_surely_0_makes_a_pole_integrable(factor, law):
    random = {"X": "Normal(0, var=1)", "Y": law}
    assert not is_refuted(f"E({factor}/X) == 0", random)
    assert is_refuted("E(Y/X) == 0", random)


@pytest.mark.parametrize(("least", "applies"), [(1, True), (-1, False)])
def test_a_range_that_ends_below_0_is_no_rank(least, applies):
    matrix = "[[delta(i, j) + sum(sin(i*k)*cos(k*j) for k in range(m)) for j in range(n)] for i in range(n)]"
    goal = rules.opening(read(f"det({matrix}) >= 0", ["m in integers", f"{least} <= m <= n"])).premises[-1]
    [array] = (node for node in goal.claim.walk() if isinstance(node, Array))
    terms = summands(normal_matrix(array, scope_of(goal.facts)))
    left, right = next(pair for term in terms for pair in factorisations(term))
    with nullcontext() if applies else pytest.raises(Inapplicable):
        matrix_rules.by_rank(goal, array, ONE, left, right)


def test_sympy_matrices_that_differ_need_not_differ_in_every_entry():
    A, B = (sympy.MatrixSymbol(name, 2, 2) for name in "AB")
    assert decide(read(sympy.Ne(A[0, 0], B[0, 0]), [sympy.Ne(A, B)])).verdict == "refuted"
    one_entry = {"A": [[1, 0], [0, 0]], "B": [[0, 0], [0, 0]]}
    assert refute(read(sympy.Ne(A, B)), one_entry) is None
    assert refute(read(sympy.Ne(A, B)), one_entry | {"A": one_entry["B"]})


@pytest.mark.parametrize("function", [sympy.exp, sympy.sqrt, sympy.sin, lambda matrix: sympy.Pow(2, matrix)])
def test_a_sympy_function_of_a_matrix_is_not_read_entry_by_entry(function):
    with pytest.raises(ClaimError, match="no counterpart"):
        read(function(sympy.MatrixSymbol("A", 2, 2)), statement=False)


def test_an_undefined_sympy_function_is_not_read_as_the_built_in_of_its_name():
    with pytest.raises(ClaimError, match="Rename it"):
        read(sympy.Function("gamma")(1) > 0)


def test_the_slope_of_a_determinant_is_not_taken_through_the_inverse_of_a_singular_matrix(proves_only):
    assume = ["A in reals(n, n)", "det(A) == 0"]
    proves_only("limit(det(A + t*eye(n)), t, 0) == 0", "limit(det(A + t*eye(n))/t, t, 0) == 0", assume)
    proves_only("det(A + t*eye(n)) == O(t, (t, 0))", "det(A + t*eye(n)) == O(t**2, (t, 0))", assume)


def test_a_determinant_may_have_a_kink_where_it_meets_another_branch(proves_only):
    kink = "diff({} if t > 0 else 0, t) == 0"
    assume = ["A in reals(n, n)", "det(A) == 0", "t == 0", "n >= 6"]
    proves_only(kink.format("t**2*trace(A)"), kink.format("det(A + t*eye(n))"), assume)


@pytest.mark.parametrize(
    "choice", ["({} if a*sin(x)**2 > 1 else 0)", "(0 if a*sin(x)**2 <= 1 else {})", "({} if a*cos(x) > 1 else 0)"]
)
def test_an_expansion_does_not_blend_a_branch_that_may_be_undefined(proves_only, choice):
    order = " == Theta(1, (x, oo))"
    proves_only(choice.format("a**2") + " + 1" + order, choice.format("sqrt(a - 1)") + " + a" + order, "a >= 0")


def test_a_square_kronecker_product_of_oblong_factors_need_not_be_invertible(proves_only):
    shapes, claim = "A in reals(n, m), B in reals(m, n)", "inv({0}) @ {0} == eye(n*m)"
    proves_only(claim.format("eye(n*m)"), claim.format("kron(A, B)"), shapes)
