import pytest

from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.folds import symmetrised
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers import rules
from mfproofs.terms.tree import FALSE, ONE, TRUE, ZERO, Fold, Index, Loop, Sym, call

i, j, m, n = map(Sym, "ijmn")
OVER_I, OVER_J = Loop(i, ZERO, n, TRUE), Loop(j, ZERO, n, TRUE)


def x(index):
    return Index(Sym("x"), (index,))


def goal_of(claim, *assume):
    return rules.opening(read(claim, assume)).premises[-1]


def claims(reduction):
    return [to_text(premise.claim) for premise in reduction.premises]


def test_termwise_asks_for_the_sign_of_a_term_at_a_fresh_index():
    goal = goal_of("sum(x[k] for k in range(n)) <= n*x[i]", "i in range(n)")
    step = rules.termwise(goal, (OVER_J,), x(i) - x(j))
    assert claims(step) == ["x[i] - x[j] >= 0"]
    with pytest.raises(Inapplicable):
        rules.termwise(goal, (OVER_I,), x(i) - x(i))


@pytest.mark.parametrize("term", [x(i) ** 2, -x(i), 2 * x(i), x(i) + 1])
def test_termwise_refuses_a_sum_that_is_not_the_difference(term):
    with pytest.raises(Inapplicable):
        rules.termwise(goal_of("sum(x[k] for k in range(n)) >= 0"), (OVER_I,), term)


def test_termwise_asks_that_its_term_be_defined():
    step = rules.termwise(goal_of("sum(x[k] for k in range(n)) >= 0"), (OVER_I,), x(i) ** 2 / x(i))
    assert "x[i] != 0" in claims(step)[0]


def test_a_strict_inequality_needs_a_term_or_a_contradiction():
    goal = goal_of("sum(x[k]**2 for k in range(n)) > 0")
    assert claims(rules.termwise(goal, (OVER_I,), x(i) ** 2)) == ["sum(1 for i in range(n)) > 0", "x[i]**2 > 0"]
    weak, impossible = rules.termwise(goal, (OVER_I,), x(i) ** 2, each=False).premises
    assert to_text(weak.claim) == "x[i]**2 >= 0"
    assert impossible.claim is FALSE
    assert to_text(impossible.facts[-1]) == "all(x[i]**2 == 0 for i in range(n))"


def test_an_exchange_takes_the_conditions_with_it():
    loops, term = symmetrised((OVER_I, Loop(j, ZERO, n, i < j)), x(i), [(1, 0)])
    assert loops == (OVER_I, OVER_J)
    assert to_text(term) == "(x[i] if i < j else 0) + (x[j] if j < i else 0)"


@pytest.mark.parametrize(
    ("second", "exchange"),
    [
        (Loop(j, ZERO, m, TRUE), (1, 0)),
        (Loop(j, ONE, n, TRUE), (1, 0)),
        (Loop(j, ZERO, i, TRUE), (1, 0)),
        (OVER_J, (0, 0)),
    ],
)
def test_only_indices_of_one_fixed_range_are_exchanged(second, exchange):
    with pytest.raises(Inapplicable):
        symmetrised((OVER_I, second), x(i) - x(j), [exchange])


def test_an_extreme_is_attained_at_an_index_that_is_new():
    goal = goal_of("max(x[i] for i in range(n)) <= x[i]", "i in range(n)")
    [premise] = rules.attained(goal, goal.claim.left).premises
    assert premise.claim.left is not premise.claim.right
    assert to_text(premise.facts[-1]) == "all(x[i2] <= x[i1] for i2 in range(n))"


def test_an_extreme_that_may_be_empty_is_not_attained_for_free():
    step = rules.attained(goal_of("n >= 2", "n in integers"), Fold("max", (Loop(i, ONE, n, TRUE),), x(i)))
    assert "n > 1" in claims(step)[0]


def test_a_sum_is_not_attained_and_a_logarithm_is_no_choice():
    goal = goal_of("log(sum(exp(x[k]) for k in range(n))) >= 0")
    with pytest.raises(Inapplicable):
        rules.attained(goal, goal.claim.left.args[0])
    with pytest.raises(Inapplicable):
        rules.both_branches(goal, goal.claim.left)


def test_a_choice_leaves_the_claim_with_each_of_its_values():
    assert claims(rules.both_branches(Goal(call("abs", m) <= n), call("abs", m))) == ["m <= n", "-m <= n"]
    assert claims(rules.both_branches(Goal(call("min", m, n) <= 1), call("min", m, n))) == ["m <= 1", "n <= 1"]


def test_an_exception_has_an_index_that_is_new():
    goal = goal_of("x[i] > 0", "i in range(n)")
    always, failing = rules.every_or_some(goal, (OVER_I,), x(i) > 0).premises
    assert to_text(always.facts[-1]) == "all(x[i] > 0 for i in range(n))"
    assert to_text(failing.facts[-1]) == "x[i1] <= 0"


def test_a_fact_about_a_sum_may_be_restated_but_not_changed():
    goal, total = goal_of("t <= 1", "sum(2*x[k] for k in range(n)) <= 2", "t <= x[0]"), Fold("sum", (OVER_I,), x(i))
    same, stronger = (Goal(goal.claim, (2 * m <= bound,)) for bound in (2, 1))
    assert rules.special_case(goal, same, {"m": total}).premises == (same,)
    assert len(rules.special_case(goal, stronger, {"m": total}).premises) == 2
