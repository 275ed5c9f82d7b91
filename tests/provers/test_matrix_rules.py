"""The statements about matrices apply only where their hypotheses are granted."""

import pytest

from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.language.reader import read
from mfproofs.provers import matrix_rules
from mfproofs.side_conditions.scopes import lowered, lowered_facts
from mfproofs.terms.tree import ONE, Sym

ASSUME = "A in reals(n, n), S in positive_definite(n), U in reals(n, r), V in reals(r, n), i in range(n), l in integers"


def tree(text, statement=False):
    problem = read(text, ASSUME, statement=statement)
    return bare(lowered(problem.claim, problem))


def goal(text="trace(S) >= 0"):
    return Goal(tree(text, statement=True), lowered_facts(read("0 == 0", ASSUME)))


def update(**changes):
    parts = {"matrix": "S + U @ V", "base": "S", "left": "U", "right": "V", "scale": "eye(r)", **changes}
    return matrix_rules.by_update(goal(), matrix_rules.Update(**{name: tree(text) for name, text in parts.items()}))


@pytest.mark.parametrize(
    "changes",
    [
        {"matrix": "S - U @ V"},
        {"left": "V", "right": "U"},
        {"scale": "0*eye(r)"},
        {"matrix": "A + U @ V", "base": "A"},
    ],
)
def test_an_update_must_be_the_stated_one_on_an_invertible_base(changes):
    assert update().premises
    with pytest.raises(Inapplicable):
        update(**changes)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: matrix_rules.by_rank(goal(), tree("a*eye(n) + U @ V"), Sym("a"), tree("U"), tree("V")),
        lambda: matrix_rules.by_multiplying(goal("S[i, i] == 0"), tree("A"), Sym("i")),
        lambda: matrix_rules.by_multiplying(goal("S[i, i] >= 0"), tree("S"), Sym("i")),
        lambda: matrix_rules.by_multiplying(goal("l == 0"), tree("S"), Sym("l")),
        lambda: matrix_rules.by_tangents(goal(), [(ONE, tree("S"), tree("A @ A.T"))]),
        lambda: matrix_rules.by_tangents(goal(), [(-ONE, tree("S"), tree("eye(n)"))]),
        lambda: matrix_rules.by_null_vector(goal(), tree("A"), tree("ones(n, 1)")),
        lambda: matrix_rules.by_null_vector(goal(), tree("A"), tree("0*ones(n, 1)")),
        lambda: matrix_rules.by_traces(goal(), ONE, tree("S"), tree("A")),
        lambda: matrix_rules.by_traces(goal(), -ONE, tree("S"), tree("S")),
        lambda: matrix_rules.by_inner_product(goal(), tree("S"), tree("U"), tree("U"), -ONE),
        lambda: matrix_rules.by_square(goal(), tree("A"), tree("U")),
        lambda: matrix_rules.by_square(goal(), tree("S"), tree("V")),
        lambda: matrix_rules.by_square(goal("trace(S) == 0"), tree("S"), tree("U")),
        lambda: matrix_rules.by_inner_product(goal(), tree("S"), tree("U"), tree("log(U)")),
    ],
)
def test_a_rule_refuses_parameters_that_break_its_conditions(attempt):
    with pytest.raises(Inapplicable):
        attempt()
