"""The rules for integrals, each on a step that is right and on the classical ways to get it wrong."""

import pytest

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules import enclosure, integrals
from mfproofs.kernel.rules.integrals import Multiple
from mfproofs.language.reader import read
from mfproofs.side_conditions.citing import instance
from mfproofs.side_conditions.scopes import lowered, scope_of
from mfproofs.terms.analysis import MINUS_OO, Converges, Exists, Interval
from mfproofs.terms.tree import ONE, OO, TRUE, ZERO, Sym, lift

X, U = Sym("x"), Sym("u")


def term(text, statement=False):
    problem = read(text, statement=statement)
    return bare(lowered(problem.claim, problem))


def goal_of(integral, value, *facts):
    return Goal(Converges(term(integral), term(value)), tuple(term(fact, True) for fact in facts))


def left_by(rule, goal, *arguments):
    """The premises that are not granted, or None if the rule refuses."""
    try:
        premises = rule(goal, scope_of(goal.facts), *arguments)
    except (Inapplicable, Unsupported):
        return None
    return [premise.claim for premise in premises if not scope_of(premise.facts).holds(premise.claim)]


@pytest.mark.parametrize(
    ("integral", "function", "value", "facts", "is_right"),
    [
        ("integral(1/x**2, x, 1, 2)", "-1/x", "1/2", [], True),
        ("integral(1/x**2, x, 1, 2)", "-1/x", "1/3", [], False),
        ("integral(1/x**2, x, -1, 1)", "-1/x", "-2", [], False),
        ("integral(1/x**2, x, 1, b)", "-1/x", "1 - 1/b", ["b > 0"], True),
        ("integral(1/x**2, x, 1, b)", "-1/x", "1 - 1/b", ["b != 0"], False),
        ("integral(x**(-p), x, 1, oo)", "x**(1 - p)/(1 - p)", "1/(p - 1)", ["p > 1"], True),
        ("integral(x**(-p), x, 1, oo)", "x**(1 - p)/(1 - p)", "1/(p - 1)", ["p < 1"], False),
        ("integral(x, x, -oo, oo)", "x**2/2", "0", [], False),
        ("integral(cos(x), x, 0, oo)", "sin(x)", "0", [], False),
        ("integral(0, x, -1, 1)", "sign(x)", "2", [], False),
        ("integral(0, x, 0, 1)", "floor(x)", "1", [], False),
        ("integral(1/(1 + x**2), x, 1, 2)", "-atan(1/x)", "pi/4 - atan(1/2)", [], True),
        ("integral(1/(1 + x**2), x, -1, 1)", "-atan(1/x)", "-pi/2", [], False),
        ("integral(1/(1 + x**2), x, 0, b)", "-atan(1/x)", "pi/2 - atan(1/b)", ["b > 0"], True),
        ("integral(1/(1 + x**2), x, 0, b)", "-atan(1/x)", "pi/2 - atan(1/b)", ["b < 0"], False),
        ("integral(sqrt(x)**2, x, -1, 1)", "x**2/2", "0", [], False),
        ("integral(x*t, t, 0, 1)", "x**3/3", "1/3", [], False),
        ("integral(abs(t), t, -1, 0)", "x**2/2", "-1/2", ["x > 0"], False),
    ],
)
def test_fundamental_theorem_needs_a_smooth_antiderivative_with_limits(integral, function, value, facts, is_right):
    left = left_by(integrals.fundamental_theorem, goal_of(integral, value, *facts), X, term(function), ())
    assert (left == []) is is_right


def test_fundamental_theorem_takes_only_constant_multiples_over_the_same_interval():
    goal, known = goal_of("integral(2*exp(-x), x, 0, oo)", "2"), term("integral(exp(-t), t, 0, oo)")

    def left(*multiple):
        return left_by(integrals.fundamental_theorem, goal, X, ZERO, [Multiple(*multiple)])

    assert left(lift(2), known, ONE) == [Converges(known, ONE)]
    assert left(lift(2), term("integral(exp(-t), t, 1, oo)"), ONE) is None
    assert left(term("2*exp(x)"), term("integral(exp(-2*t), t, 0, oo)"), ONE) is None
    assert len(left(ONE, known, lift(2))) == 2


@pytest.mark.parametrize(
    ("integral", "ends", "position", "way", "is_right"),
    [
        ("integral(x, x, 1, oo)", (ZERO, OO), "exp(u)", 1, True),
        ("integral(x, x, 0, oo)", (ZERO, OO), "exp(u)", 1, False),
        ("integral(x, x, 1, oo)", (ZERO, ONE), "1/u", -1, True),
        ("integral(x, x, 1, oo)", (ZERO, ONE), "1/u", 1, False),
        ("integral(x, x, -1, 1)", (-ONE, ONE), "1/u", 1, False),
        ("integral(1/x, x, 1, 4)", (-ONE, lift(2)), "u**2", 1, False),
        ("integral(x, x, 0, oo)", (MINUS_OO, OO), "exp(u)", 1, True),
        ("integral(x, x, 0, 1)", (ZERO, ONE), "u + u*(1 - u)*floor(2*u)", 1, False),
        ("integral(x*u, x, 0, 1)", (ZERO, ONE), "u", 1, False),
    ],
)
def test_change_of_variable_needs_a_smooth_bijection_between_the_intervals(integral, ends, position, way, is_right):
    left = left_by(integrals.change_of_variable, goal_of(integral, "7"), Interval(U, *ends), term(position), way)
    assert (left is not None and len(left) == 1) is is_right


@pytest.mark.parametrize(
    ("integral", "point", "is_right"),
    [
        ("integral(sin(x)/x, x, -1, 1)", "0", True),
        ("integral(log(abs(x)), x, -1, 1)", "0", True),
        ("integral(sin(1/x)/x, x, -1, 1)", "0", False),
        ("integral(sin(1/x)/x, x, 0, 1)", "1/2", True),
        ("integral((-1)**floor(1/x)/x, x, -1, 1)", "0", False),
        ("integral(x, x, 0, 1)", "2", False),
    ],
)
def test_splitting_refuses_a_point_at_which_the_parts_may_converge_only_by_cancelling(integral, point, is_right):
    left = left_by(integrals.splitting, goal_of(integral, "3"), X, term(point), (ONE, lift(2)))
    assert (len(left) == 2) is is_right


def test_tabulation_asks_for_the_hypotheses_and_for_that_very_integral():
    euler = instance("integrals.gamma", a=Sym("s"), b=ONE)
    _, equation = euler.parts(scope_of(()))
    claim, positive = Converges(*equation.children), (Sym("s") > 0,)
    assert left_by(integrals.tabulation, Goal(claim, positive), euler) == []
    assert left_by(integrals.tabulation, Goal(claim), euler) == [Sym("s") > 0]
    assert left_by(integrals.tabulation, Goal(Converges(claim.integral, ONE), positive), euler) is None


def test_evaluation_leaves_an_integral_whose_parameter_is_bound_and_takes_only_the_facts():
    integral, claim = term("integral(k, x, 0, 1)"), term("sum(integral(k, x, 0, 1) for k in range(3)) == 3*k", True)
    _, rest = integrals.evaluation(Goal(claim), scope_of(()), integral, Sym("k"), ())
    assert rest.claim is claim
    _, rest = integrals.evaluation(Goal(Exists(integral)), scope_of(()), integral, Sym("k"), ())
    assert rest.claim is TRUE
    assert left_by(integrals.evaluation, Goal(claim), integral, ONE, (Sym("k") > 0,)) is None


def test_existence_is_asked_for_before_an_integral_is_its_own_value():
    integral = term("integral(1/x, x, 0, 1)")
    assert left_by(integrals.existence, Goal(Converges(integral, integral))) == [Exists(integral)]
    assert left_by(integrals.existence, Goal(Converges(integral, ONE), (Exists(integral),))) is None


@pytest.mark.parametrize(
    ("integral", "powers", "is_right"),
    [
        ("integral(exp(-x**3)/sqrt(x), x, 0, oo)", ("1/2", "2"), True),
        ("integral(exp(-x**3)/x, x, 0, oo)", ("1/2", "2"), False),
        ("integral(exp(-x**3)/x, x, 0, oo)", ("1", "2"), False),
        ("integral(1/(1 + x), x, 0, oo)", ("0", "1"), False),
        ("integral(1/(x - 1)**2, x, 0, oo)", ("0", "2"), False),
        ("integral(x*sin(x), x, -oo, 0)", ("2", "0"), False),
    ],
)
def test_comparison_with_powers_needs_continuity_and_an_integrable_power(integral, powers, is_right):
    left = left_by(integrals.comparison_with_powers, Goal(Exists(term(integral))), X, tuple(map(term, powers)))
    assert (left == []) is is_right


def test_finite_sum_needs_the_same_loops_and_ends_that_do_not_run_with_them():
    def left(integral, value):
        return left_by(integrals.finite_sum, goal_of(integral, value))

    [premise] = left("integral(sum(k*x for k in range(3)), x, 0, 1)", "sum(k/2 for k in range(3))")
    assert isinstance(premise, Converges)
    assert left("integral(sum(k*x for k in range(3)), x, 0, 1)", "sum(k/2 for k in range(2))") is None
    assert left("integral(sum(x for k in range(3)), x, 0, k)", "sum(k**2/2 for k in range(3))") is None
    assert left("integral(sum(1 for k in range(3) if k < x), x, 0, 1)", "sum(1 for k in range(3) if k < x)") is None


@pytest.mark.parametrize(
    ("claim", "is_right"),
    [
        ("integral(exp(x**2), x, 0, 1) < 1.46266", True),
        ("integral(exp(x**2), x, 0, 1) < 1.46265", False),
        ("integral(exp(x**2), x, 1, 0) > 0", False),
        ("integral(abs(x - 1/3), x, 0, 1) > 0.2777", True),
        ("integral(abs(x - 1/3), x, 0, 1) > 5/18", False),
        ("integral(exp(-10**8*(x - 1/3)**2), x, 0, 1) < 1/10**4", False),
        ("integral(exp(-x), x, 0, oo) < 2", False),
        ("integral(x, x, 0, 1) != 1/2", False),
        ("integral(a*x, x, 0, 1) < 1", False),
    ],
)
def test_quadrature_shows_only_what_an_enclosure_does(claim, is_right):
    assert (left_by(enclosure.quadrature, Goal(term(claim, True)), 24) == []) is is_right


@pytest.mark.parametrize(
    ("integrand", "ends", "is_right"),
    [("x*y**2", "0, 1", True), ("(x**2 - y**2)/(x**2 + y**2)**2", "0, 1", False), ("x*y**2", "0, x", False)],
)
def test_tonelli_needs_one_sign_and_a_rectangle(integrand, ends, is_right):
    first = f"integral(integral({integrand}, y, {ends}), x, 0, 1)"
    claim = goal_of(first, f"integral(integral({integrand}, x, 0, 1), y, {ends})").claim
    existing = tuple(map(Exists, claim.children))
    assert (left_by(integrals.tonelli, Goal(claim, existing), U, Sym("v")) == []) is is_right
    assert left_by(integrals.tonelli, Goal(claim), U, Sym("v")) != []


@pytest.mark.parametrize(("function", "value"), [("sign(x)", "2"), ("1 if x > 0 else 0", "1"), ("floor(x/2)", "1")])
def test_fundamental_theorem_allows_no_jump_even_if_the_integral_exists(function, value):
    claim = goal_of("integral(0, x, -1, 1)", value).claim
    assert left_by(integrals.fundamental_theorem, Goal(claim, (Exists(claim.integral),)), X, term(function), ()) != []
