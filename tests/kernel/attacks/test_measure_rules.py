"""The rules that all measures share, on goals that are true and on neighbours that are false."""

import pytest

from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.language.reader import read
from mfproofs.provers import rules
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists, Integral
from mfproofs.terms.tree import FALSE, ONE, Not, Sym

UNKNOWN = ["f in functions(reals)", "g in functions(reals)"]


def goal_of(claim, *assumptions):
    return rules.opening(read(claim, [*UNKNOWN, *assumptions])).premises[-1]


def integrals(tree):
    return [node for node in tree.walk() if isinstance(node, Integral)]


def is_granted(reduction):
    return all(scope_of(premise.facts).holds(premise.claim) for premise in reduction.premises)


def integrates(claim, *assumptions):
    goal = goal_of(claim, *assumptions)
    try:
        return is_granted(rules.integration(goal, integrals(goal.claim)[0].measure, goal.claim))
    except Inapplicable:
        return False


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (
            "integral(2*f(x), x, a, b) == 2*integral(f(y), y, a, b)",
            "integral(x*f(x), x, a, b) == x*integral(f(y), y, a, b)",
        ),
        ("integral(f(x), x, a, b) == integral(f(y), y, a, b)", "integral(f(x), x, a, b) == integral(f(y), y, b, a)"),
        ("integral(f(x)**2, x, 0, 1) >= 0", "integral(f(x)**2, x, a, b) >= 0"),
        ("integral(exp(f(x)), x, a, a + 1) > 0", "integral(exp(f(x)), x, a, a) > 0"),
        ("integral(x*f(x)**2, x, 0, oo) >= 0", "integral(x*f(x)**2, x, -1, oo) >= 0"),
        ("integral(0*f(x) + 1, x, 0, 2) >= 0", "integral(0*f(x) + 1, x, 0, 2) == 1"),
        ("sum(exp(f(k)) for k in range(oo)) > 0", "sum(exp(f(k)) for k in range(oo) if k < 0) > 0"),
        (
            "sum(integral(f(x + k), x, 0, 1) for k in range(n)) == integral(sum(f(x + k) for k in range(n)), x, 0, 1)",
            "integral(sum(f(x) for j in range(n)), x, 0, k) == sum(integral(f(x), x, 0, k) for k in range(n))",
        ),
    ],
)
def test_integration_keeps_a_relation_only_over_one_positive_measure(true, false):
    assert integrates(true)
    assert not integrates(false)


def converges(term, form, by, *but_at):
    """Whether an integral is shown to exist, where only those in the form do."""
    [term, *_], known = integrals(goal_of(f"{term} >= 0").claim), goal_of(f"{form} >= 0")
    return is_granted(rules.convergence(Goal(Exists(term), known.facts), known.claim.left, by, but_at))


def test_convergence_needs_a_bound_on_the_absolute_value():
    assert converges("integral(-f(x)**2, x, 0, oo)", "integral(f(x)**2, x, 0, oo)", "domination")
    assert not converges("integral(-1 - f(x)**2, x, 0, oo)", "integral(f(x)**2, x, 0, oo)", "domination")


def test_convergence_needs_the_integrand_defined_but_for_some_points():
    term, form = "integral(f(x)*(x - 1)/(x - 1), x, 0, 2)", "integral(f(x), x, 0, 2)"
    assert converges(term, form, "equality", ONE)
    assert not converges(term, form, "equality")
    with pytest.raises(Inapplicable):
        converges("sum(f(k)*(k - 1)/(k - 1) for k in range(oo))", "sum(f(k) for k in range(oo))", "equality", ONE)


def test_definedness_gives_the_conditions_of_a_fact_and_of_nothing_else():
    fact = 1 / Sym("x") > 0
    [premise] = rules.definedness(Goal(FALSE, (fact,)), fact).premises
    assert [each.op for each in premise.facts] == [">", "!="]
    with pytest.raises(Inapplicable):
        rules.definedness(Goal(FALSE, (Not(fact),)), fact)


@pytest.mark.parametrize(
    ("term", "is_taken"),
    [("integral(f(x)/x, x, 0, 1)", True), ("integral(1/x, x, 0, 1)", False), ("integral(1/x, x, 0, f(1))", False)],
)
def test_only_a_term_with_an_unknown_in_its_body_is_taken_to_exist(term, is_taken):
    premises = rules.opening(read(f"{term} == {term}", UNKNOWN)).premises
    assert any(isinstance(premise.claim, Exists) for premise in premises) is not is_taken
