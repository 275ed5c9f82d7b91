"""The rules for comparisons of functions, called directly: each must refuse a false goal or leave a false premise."""

from fractions import Fraction
from itertools import product

import pytest
from flint import ctx

from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.monotonicity import End
from mfproofs.provers import rules
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.tree import HALF, ONE, OO, ZERO, Add, Mul, Sym, call, eq, lift, whole

x, y = Sym("x"), Sym("y")
GRID = [Fraction(k, 4) for k in range(-12, 13)]


def fails_somewhere(goal):
    names = sorted(goal.free)
    points = (dict(zip(names, values, strict=True)) for values in product(GRID, repeat=len(names)))
    return any(
        all(certain_truth(fact, point) is Truth.HOLDS for fact in goal.facts)
        and certain_truth(goal.claim, point) is Truth.FAILS
        for point in points
    )


def leaves_a_false_premise(reduction):
    return any(map(fails_somewhere, reduction.premises))


def test_a_rising_function_is_reduced_to_its_start_and_its_derivative():
    step = rules.monotonicity(Goal(exp(x) > 1 + x, (x > 0,)), x, End(-1, ZERO), [x > 0], strictly=True)
    assert len(step.premises) == 2
    assert not leaves_a_false_premise(step)


@pytest.mark.parametrize(
    ("goal", "end", "region", "strictly"),
    [
        pytest.param(Goal(exp(x) > 1 + x, (x >= 0,)), End(-1, ZERO), [x > 0], True, id="strict at the end itself"),
        pytest.param(Goal(x >= 0, (x > -1,)), End(-1, ZERO), [x > 0], False, id="on the wrong side of the end"),
        pytest.param(Goal(-1 / x >= 0, (x > 1,)), End(-1, -ONE), [x > 1], False, id="across a pole"),
        pytest.param(Goal(x**2 >= 4, (x > 1,)), End(-1, lift(-2)), [x > 1], False, id="facts that fail on the way"),
        pytest.param(Goal(x**2 >= x, (x > 0,)), End(-1, ZERO), [whole(x), x > 0], False, id="integers on the way"),
        pytest.param(Goal(exp(-x) >= HALF, (x > 0,)), End(1, OO, True), [x > 0], False, id="a limit too low"),
        pytest.param(Goal(eq(call("abs", x), x), (x < 1,)), End(1, ONE), [x < 1], False, id="a corner"),
    ],
)
def test_monotonicity_leaves_a_false_premise_for_a_false_goal(goal, end, region, strictly):
    assert fails_somewhere(goal)
    assert leaves_a_false_premise(rules.monotonicity(goal, x, end, region, strictly))


@pytest.mark.parametrize(
    ("claim", "end"),
    [
        pytest.param(call("floor", -x) >= 0, End(-1, ZERO), id="a jump at the end"),
        pytest.param(x >= 1, End(-1, x), id="an end that moves"),
        pytest.param(x >= 1, End(-1, OO, True), id="infinity on the wrong side"),
        pytest.param(-x >= 0, End(1, OO), id="a value at infinity"),
        pytest.param(x >= 1, End(1, OO, True), id="an infinite limit"),
    ],
)
def test_monotonicity_refuses(claim, end):
    with pytest.raises(Inapplicable):
        rules.monotonicity(Goal(claim, (x > 0, x < 1)), x, end, [x > 0])


def test_the_chord_rule_needs_a_falling_derivative_and_a_positive_weight():
    ends, region = (End(-1, ZERO), End(1, ONE)), [x > 0, x < 1]
    concave, convex = Goal(x >= x**2, tuple(region)), Goal(x**2 >= x, tuple(region))
    assert not leaves_a_false_premise(rules.unimodality(concave, x, ends, region, ONE, 1 - 2 * x))
    assert leaves_a_false_premise(rules.unimodality(convex, x, ends, region, ONE, 2 * x - 1))
    assert leaves_a_false_premise(rules.unimodality(convex, x, ends, region, -ONE, 1 - 2 * x))
    with pytest.raises(Inapplicable):
        rules.unimodality(convex, x, ends, region, ONE, 1 - 2 * x)


def test_steps_are_asked_about_all_the_way_to_infinity():
    assert not leaves_a_false_premise(rules.descending_steps(Goal(1 / x > 0, (x > 0,)), x, [x > 0]))
    dipping = Goal((x - 1) / x**2 >= 0, (x > 0, x < 1))
    assert (x < 1) not in rules.descending_steps(dipping, x, dipping.facts).premises[-1].facts
    assert leaves_a_false_premise(rules.descending_steps(dipping, x, dipping.facts))


def test_signs_of_parts_must_add_up_to_the_claim():
    goal = Goal(x * y > 0, (x >= 0, y > 0))
    assert leaves_a_false_premise(rules.sign_rules(goal, Mul((x, y)), [x > 0, y > 0]))
    for form, asked, plain in [
        (Mul((x, y)), [x >= 0, y > 0], []),
        (Add((x, y)), [x >= 0, y > 0], []),
        (x * y, [], [x > 0, y > 0]),
    ]:
        with pytest.raises(Inapplicable):
            rules.sign_rules(goal, form, asked, plain)


def test_both_sides_are_mapped_only_where_that_keeps_their_order():
    assert leaves_a_false_premise(rules.common_power(Goal(x >= 1, (x <= -1,)), x, ONE, 2))
    assert leaves_a_false_premise(rules.increasing_function(Goal(x >= 1, (x < 0,)), x, ONE, "log"))
    with pytest.raises(Inapplicable):
        rules.increasing_function(Goal(x >= 1), x, ONE, "erfc")


def test_a_general_goal_must_have_the_claim_and_the_facts_as_an_instance():
    goal, general = Goal(x * y >= 0, (x > 0,)), Goal(x >= 0, (x > 0,))
    assert leaves_a_false_premise(rules.special_case(goal, general, {"x": x * y}))
    with pytest.raises(Inapplicable):
        rules.special_case(goal, general, {})


def test_each_branch_of_a_choice_is_a_premise():
    assert leaves_a_false_premise(rules.both_branches(Goal(call("abs", x) <= 1, (x < 1,)), call("abs", x)))


UNIT = (x >= 0, x <= 1, y >= 0, y <= 1)
SQUARE = {"x": (ZERO, ONE), "y": (ZERO, ONE)}


def test_subdivision_proves_a_tight_bound_and_leaves_arb_as_it_was():
    before = ctx.prec, ctx.cap
    assert not rules.subdivision(
        Goal(exp(x) + sqrt(1 - x) < Fraction(2813, 1000), UNIT), {"x": (ZERO, ONE)}, 500
    ).premises
    assert not rules.subdivision(Goal(x * y < Fraction(26, 100), (*UNIT, x + y <= 1)), SQUARE, 2000).premises
    assert (ctx.prec, ctx.cap) == before


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        pytest.param((x - Fraction(1, 3)) ** 2 > 0, {"x": (ZERO, ONE)}, id="a single zero"),
        pytest.param(exp(-(10**12) * (x - Fraction(1, 3)) ** 2) < HALF, {"x": (ZERO, ONE)}, id="a narrow spike"),
        pytest.param(call("abs", x - Fraction(1, 3)) > Fraction(1, 1000), {"x": (ZERO, ONE)}, id="a corner"),
        pytest.param(1 / (3 * x - 1) < 10**6, {"x": (ZERO, ONE)}, id="a pole"),
        pytest.param(log(x) > -100, {"x": (ZERO, ONE)}, id="a singular end"),
        pytest.param(x < Fraction(3, 4), {"x": (ZERO, HALF)}, id="a box too small"),
        pytest.param(x > y, {"x": (ZERO, ONE)}, id="a variable without a range"),
        pytest.param(x * y < Fraction(999, 1000), SQUARE, id="a far corner"),
    ],
)
def test_subdivision_refuses_a_false_goal(claim, ranges):
    with pytest.raises(Inapplicable):
        rules.subdivision(Goal(claim, UNIT), ranges, 500)
