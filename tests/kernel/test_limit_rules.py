"""The kernel's rules for limits, called directly with false goals and with parameters that would mislead them."""

from fractions import Fraction

import pytest

from mfproofs.errors import Unsupported
from mfproofs.kernel.expansion.approaches import Path, limit_of
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.goals import Inapplicable
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers import rules
from mfproofs.refutation import divergence
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import FALSE, OO, PI, Sym, any_of

a, x = Sym("a"), Sym("x")


def goal(claim, *assumptions):
    return rules.opening(read(claim, assumptions)).premises[-1]


def left_to_show(claim, *assumptions):
    return [to_text(premise.claim) for premise in rules.expansion(goal(claim, *assumptions)).premises]


def node(text):
    return read(text, statement=False).claim


def test_the_value_of_a_limit_is_left_to_be_compared():
    assert left_to_show("limit(tan(3*x)/x, x, 0) == 3") == []
    assert left_to_show("limit(tan(3*x)/x, x, 0) == 4") == ["3 == 4"]


def test_the_two_sides_must_agree():
    assert "1 == -1" in left_to_show("limit(sign(x), x, 0) == 1")
    assert left_to_show("limit(sign(x), x, 0) == 1", "x >= 0") == []


@pytest.mark.parametrize(
    "claim",
    [
        "limit(x*sqrt(-x), x, 0) == 0",
        "limit(0*log(1 - x), x, oo) == 0",
        "limit(1, x, 1/0) == 1",
        "limit(1/x**3, x, 0) == oo",
        "limit(x, x, oo) < 10**9",
        "0 == O(sqrt(-x), (x, oo))",
        "1/x == o(0, (x, oo))",
    ],
)
def test_what_is_undefined_or_plainly_false_leaves_an_impossible_premise(claim):
    assert FALSE in [premise.claim for premise in rules.expansion(goal(claim)).premises]


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("limit(x, x, 0) == 0", ["x > 1"]),
        ("limit(x, x, 0) == 0", ["x in integers"]),
        ("limit(x, x, 0) == 0", ["x == 0"]),
        ("limit(1/x, x, oo) == 0", ["x < a"]),
        ('limit(x, x, 0, "-") == 0', ["x > 0"]),
        ("limit(x, x, 0) == 0", ["x > a"]),
        ("limit(1, x, limit(cos(1/y), y, 0)) == 1", []),
        ("limit(1/x**2, x, 0) - limit(1/y**2, y, 0) == 0", []),
        ("(limit(1/x, x, 0) if a > 0 else 1) == 1", []),
    ],
)
def test_a_point_that_cannot_always_be_approached_or_a_limit_out_of_place_is_refused(claim, assumptions):
    with pytest.raises(Unsupported):
        rules.expansion(goal(claim, *assumptions))


def test_cases_may_not_split_the_sides():
    with pytest.raises(Inapplicable):
        rules.parameter_cases(goal("limit(sign(x)**2, x, 0) == 1"), [x > 0, x <= 0])


def test_cases_must_be_defined_and_leave_nothing_out():
    power = goal("limit(x**a, x, oo) != 1")
    assert any_of([a > 0, a < 0]) in [
        premise.claim for premise in rules.parameter_cases(power, [a > 0, a < 0]).premises
    ]
    assert "a != 0" in [to_text(premise.claim) for premise in rules.parameter_cases(power, [1 / a > 0]).premises]


def test_a_limit_has_a_value_only_if_its_sides_agree():
    assert limit_of(node("limit(log(x)/x**a, x, oo)"), scope_of((a < 0,))) is OO
    for text in ("atan(1/x)", "sqrt(x)"):
        with pytest.raises(Unsupported):
            limit_of(node(f"limit({text}, x, 0)"), scope_of(()))


def test_a_refutation_needs_parameters_that_meet_the_assumptions():
    claim = "limit(x**a, x, oo) == oo"
    assert divergence.refute(read(claim, ["a >= 0"]), {"a": 0, "x": 1}).point == {"a": 0}
    assert divergence.refute(read(claim, ["a > 0"]), {"a": 0, "x": 1}) is None
    assert divergence.refute(read(claim), {"a": Fraction(1, 10**9), "x": 1}) is None


@pytest.mark.parametrize(
    ("claim", "assumptions", "path"),
    [
        ("limit(1/x, x, oo) == 0", [], Path(1 + 1 / T, True)),
        ("limit(exp(-x), x, oo) == 0", [], Path(-T, True)),
        ("limit(sin(x)/x, x, 0) == 1", [], Path(0 * T, True)),
        ('limit(sign(x), x, 0, "+") == 1', [], Path(-1 / T, True)),
        ("limit(sign(x), x, 0) == 1", ["x > 0"], Path(-1 / T, True)),
        ("limit(cos(2*pi*x), x, oo) == 1", ["x in integers"], Path(T + Fraction(1, 2), True)),
        ("limit(cos(2*pi*x), x, oo) == 1", ["x in integers"], Path(PI * T, True)),
    ],
)
def test_a_sequence_that_strays_from_the_point_or_the_assumptions_refutes_nothing(claim, assumptions, path):
    assert divergence.refute(read(claim, assumptions), {"x": 1}, [path]) is None


def test_a_sequence_within_the_assumptions_refutes():
    refutation = divergence.refute(read("limit(cos(x), x, oo) == 1"), {"x": 1}, [Path(2 * PI * T + PI, True)])
    assert refutation.values == ("-1", "1")


def test_a_derivative_that_was_not_shown_to_exist_is_not_called_undefined():
    assert divergence.refute(read("limit(diff(sqrt(a**4), a)*x, x, 0) == 0"), {"a": 0, "x": 1}) is None
