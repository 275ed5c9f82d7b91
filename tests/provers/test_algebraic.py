"""Rational functions and roots of several variables, by difference substitution."""

import pytest

from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.language.reader import read
from mfproofs.provers import rules
from mfproofs.provers.decide import decide
from mfproofs.terms.tree import Sym

POSITIVE = "x > 0, y > 0, z > 0"
x, y = Sym("x"), Sym("y")


@pytest.mark.parametrize(
    ("claim", "right", "wrong", "assume"),
    [
        ("x/(y + 3*z) + y/(z + 3*x) + z/(x + 3*y) >= {}", "3/4", "4/5", POSITIVE),
        ("x**3/(y + z) + y**3/(z + x) + z**3/(x + y) >= {}", "6", "6.1", f"{POSITIVE}, x + y + z == 6"),
        ("x**2/(1 + y) + y**2/(1 + z) + z**2/(1 + x) >= {}", "3/2", "8/5", f"{POSITIVE}, x*y*z == 1"),
        ("1/(1 + x) + 1/(1 + y) + 1/(1 + z) >= {}", "3/2", "8/5", f"{POSITIVE}, x**2 + y**2 + z**2 == 3"),
        ("x/(y + z - x) + y/(z + x - y) + z/(x + y - z) >= {}", "3", "3.1", "x + y > z, y + z > x, z + x > y"),
        (
            "sqrt(x/(x + y + 2*z)) + sqrt(y/(y + z + 2*x)) + sqrt(z/(z + x + 2*y)) <= {}",
            "3/2",
            "7/5",
            POSITIVE,
        ),
    ],
)
def test_an_inequality_is_told_from_its_neighbour(claim, right, wrong, assume):
    proof = decide(read(claim.format(right), assume), clock=120).proof
    assert "difference_substitution" in {step["rule"] for step in proof.certificate["steps"]}
    assert decide(read(claim.format(wrong), assume), clock=120).verdict == "refuted"


def test_a_split_settles_both_of_its_halves():
    assert rules.difference_substitution(Goal(x**2 + y**2 >= 2 * x * y, (x >= 0, y >= 0)), [(0, 1)]).premises == ()


@pytest.mark.parametrize(
    ("claim", "facts", "splits"),
    [
        (x**2 + y**2 >= 2 * x * y, (x >= 0, y >= 0), []),
        (x**2 + y**2 > 2 * x * y, (x >= 0, y >= 0), [(0, 1)]),
        (x**2 >= x * y, (x >= 0, y >= 0), [(0, 1)]),
        (y**2 >= x * y, (x >= 0, y >= 0), [(0, 1)]),
        (x**3 + y**3 >= x**2 * y + x * y**2, (x >= 0,), [(0, 1)]),
        (x >= y, (x >= 0, y >= 0), [(0, 0)]),
        (x**2 >= x, (x >= 0,), [(0, 1)]),
        (1 / x >= 1, (x > 0,), [(0, 1)]),
    ],
)
def test_the_rule_refuses_what_the_splits_do_not_show(claim, facts, splits):
    with pytest.raises(Inapplicable):
        rules.difference_substitution(Goal(claim, facts), splits)
