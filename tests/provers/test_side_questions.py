"""The questions that come up on the way to a proof, and how little work they may take."""

import pytest

from mfproofs.budgets import metered
from mfproofs.kernel.goals import Goal
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.refutation.admissible_points import RoughPoints
from mfproofs.side_conditions.scopes import forget, lowered_facts, scope_of
from mfproofs.terms.tree import ZERO, Index, Member, Sym

A, B, K, N = map(Sym, "abkn")
ENTRY, IN_RANGE = Index(Sym("x"), (K,)), Member(K, "range", (ZERO, N))


@pytest.mark.parametrize(
    ("claim", "further", "is_false"),
    [
        (A >= 0, (), False),
        (B >= 0, (), True),
        (B >= 0, (B >= A,), False),
        (ENTRY >= 0, (IN_RANGE,), False),
        (ENTRY >= A, (IN_RANGE,), True),
        (ENTRY >= A, (IN_RANGE, ENTRY >= 2 * A), False),
        (Sym("c") >= 0, (), False),
        (Index(B, (K,)) >= 0, (IN_RANGE,), False),
    ],
)
def test_the_points_of_a_goal_deny_only_what_is_false_under_the_facts_of_a_question(claim, further, is_false):
    problem = read("b <= sum(x[i] for i in range(n))", "a > 0, all(x[i] > 0 for i in range(n))")
    goal = Goal(problem.claim, lowered_facts(problem))
    with metered():
        assert RoughPoints(goal).contradict(goal.asking(claim, *further)) is is_false


def test_a_sign_is_known_under_another_name_for_its_index():
    forget()
    problem = read("sum(x[k]/y[k] for k in range(n)) > 0", "sum(x[j]/y[j] for j in range(n)) > 0")
    scope = scope_of(lowered_facts(problem))
    assert scope.holds(problem.claim)
    assert not scope.holds(problem.claim.left > 1)


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        (
            "v == inv(eye(d) - g*M) @ r",
            "v == inv(eye(d) - g*M) @ M @ r",
            "v in reals(d), r in reals(d), M in reals(d, d), v == r + g*M @ v, det(eye(d) - g*M) != 0",
        ),
        (
            "sum(x[i] for i in range(n)) < a*(b + 1)",
            "sum(x[i] for i in range(n)) < a*b",
            "sum(x[i] for i in range(n)) < a*b + a",
        ),
    ],
)
def test_a_step_is_proved_within_the_budget_of_a_paper(true, false, assume):
    assert decide(read(true, assume), (), 0.5, clock=600).proof
    assert not decide(read(false, assume), (), 0.5, clock=600).proof
