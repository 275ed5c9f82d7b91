"""The rules for quantifiers and extremes, with arguments that are right and with neighbours that are wrong."""

from contextlib import suppress

import pytest

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.language.reader import read
from mfproofs.provers import rules
from mfproofs.provers.methods import METHODS
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import lowered
from mfproofs.terms.analysis import Exists, Extreme, Optimiser
from mfproofs.terms.sorts import have_one_rank, sort_of
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Array,
    ForAll,
    Index,
    Lambda,
    Loop,
    Not,
    Sym,
    Variable,
    eq,
    lift,
    whole,
)

a, d, k, t, x = map(Sym, "adktx")
SIZE = (whole(d), d >= 1)
OF_NUMBERS = [method for method in METHODS if ".extremes." not in method.propose.__module__]


def tree(text):
    problem = read(text, statement=False) if not text.startswith(("all", "any")) else read(text)
    return bare(lowered(problem.claim, problem))


def term(text):
    return next(node for node in tree(text).walk() if isinstance(node, (Extreme, Optimiser)))


def array(entry):
    return Lambda((Variable(k, TRUE),), lift(entry))


def closes(tactic, goal, *arguments, methods=OF_NUMBERS):
    """Whether the rule applies, and each premise is proved with no samples to steer and no other such rule."""
    with suppress(Inapplicable, Unsupported), attempt(100_000):
        return Search(methods, lambda _: True).close(tactic(goal, *arguments)) is not None
    return False


def test_witness_must_be_defined_and_in_the_domain():
    goal = Goal(tree("any(x**2 == 1 for x in reals if x > 0)"))
    assert closes(rules.witness, goal, [ONE])
    assert not closes(rules.witness, goal, [-ONE])
    assert not closes(rules.witness, Goal(tree("any(a*x == 1 for x in reals)")), [1 / a])
    assert not closes(rules.witness, Goal(tree("any(2*n == 1 for n in integers)")), [ONE / 2])


def test_witness_is_not_captured_by_an_inner_variable():
    assert not closes(rules.witness, Goal(tree("any(all(x <= C for x in reals) for C in reals)")), [x])


def test_witness_for_an_array_is_a_function_that_is_defined_where_it_is_read():
    goal = Goal(tree("any(all(k*x[k] == 1 for k in range(d)) for x in reals(d))"), SIZE)
    assert not closes(rules.witness, goal, [array(1 / k)])
    assert not closes(rules.witness, goal, [ONE])
    goal = Goal(tree("any(all((k + 1)*x[k] == 1 for k in range(d)) for x in reals(d))"), SIZE)
    assert closes(rules.witness, goal, [array(1 / (k + 1))])


def test_specialisation_needs_a_fact_and_a_value_in_its_domain():
    fact = tree("all(x >= a for x in reals if x > 0)")
    assert closes(rules.specialisation, Goal(a <= 1, (fact,)), fact, [ONE])
    assert not closes(rules.specialisation, Goal(a <= -1, (fact,)), fact, [-ONE])
    assert not closes(rules.specialisation, Goal(a <= 1), fact, [ONE])


def test_specialisation_puts_no_partial_function_where_existence_is_stated():
    fact = ForAll((Variable(x, TRUE),), Exists(Extreme("sup", (Variable(t, TRUE),), 0 * Index(x, (t,)))))
    assert rules.specialisation(Goal(FALSE, (fact,)), fact, [array(k)])
    with pytest.raises(Inapplicable):
        rules.specialisation(Goal(FALSE, (fact,)), fact, [array(1 / k)])


def test_choice_gives_a_new_name():
    fact = tree("any(x**2 == a for x in reals)")
    assert closes(rules.choice, Goal(a >= 0, (fact,)), fact)
    assert not closes(rules.choice, Goal(eq(x**2, a), (fact,)), fact)
    assert not closes(rules.choice, Goal(a >= 0), fact)


def test_extremum_is_attained_only_by_a_maximum():
    for kind, is_attained in (("max", True), ("sup", False)):
        extreme = term(f"{kind}(x for x in reals if x < a)")
        assert closes(rules.extremum, Goal(extreme < a), Exists(extreme)) is is_attained


def test_extremum_needs_its_term_to_exist():
    assert not closes(rules.extremum, Goal(FALSE), Exists(term("max(x for x in reals if x**2 < 0)")))


@pytest.mark.parametrize(
    ("text", "point", "is_right"),
    [
        ("max(-x**2 for x in reals)", 0, True),
        ("min(-x**2 for x in reals)", 0, False),
        ("max(-x**2 for x in reals if x > 0)", 0, False),
        ("max(-x**2 + 0/(x - 1) for x in reals)", 0, False),
        ("min((x**2 - 1)**2 for x in reals)", 1, True),
        ("argmin((x**2 - 1)**2 for x in reals)", 1, False),
        ("argmin((x**2 - 1)**2 for x in reals if x > 0)", 1, True),
        ("argmin(x[0]**2 + x[1]**2 for x in reals(2))", array(0), True),
        ("argmin(x[0]**2 for x in reals(2))", array(0), False),
        ("argmin(0 for x in reals(2))", 0, False),
    ],
)
def test_attainment_needs_a_best_point_which_for_an_optimiser_is_alone(text, point, is_right):
    existence = Exists(term(text))
    assert closes(rules.attainment, Goal(existence), existence, [lift(point)], False) is is_right


def test_attainment_takes_nothing_to_exist_on_trust():
    existence = Exists(term("argmin((x**2 - 1)**2 for x in reals)"))
    assert not closes(rules.attainment, Goal(existence), existence, [ONE], True)


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ("sup(x for x in reals if x < 1)", True),
        ("max(x for x in reals if x < 1)", False),
        ("inf(x for x in reals if x < 1)", False),
        ("sup(x for x in reals if x**2 < 0)", False),
        ("sup(x + 0/x for x in reals if x < 1)", False),
    ],
)
def test_least_bound_shows_only_that_a_supremum_exists(text, is_right):
    existence = Exists(term(text))
    methods = [*OF_NUMBERS, *(method for method in METHODS if method.name == "a witness")]
    assert closes(rules.least_bound, Goal(existence), existence, ONE, False, methods=methods) is is_right


def test_least_bound_is_not_strict_and_is_not_captured():
    extreme = term("sup(x for x in reals if x < 1)")
    assert closes(rules.least_bound, Goal(extreme <= 1), Exists(extreme), ONE, True)
    assert not closes(rules.least_bound, Goal(extreme < 1), Exists(extreme), ONE, True)
    assert not closes(rules.least_bound, Goal(extreme <= x), Exists(extreme), x, True)


@pytest.mark.parametrize(
    ("test", "size", "is_right"),
    [("x[k] == 0 or x[k] == 1", d, True), ("0 <= x[k] < 1", d, False), ("x[k] == 0 or x[k] == 1", d - 1, False)],
)
def test_finite_domain_needs_whole_entries_on_all_that_is_read(test, size, is_right):
    goal = Goal(Exists(term(f"max(sum(x) for x in reals(d) if all({test} for k in range(d)))")), SIZE)
    methods = [*OF_NUMBERS, *(method for method in METHODS if method.name == "a witness")]
    axes = Array((Loop(k, ZERO, size, TRUE),), ZERO)
    assert closes(rules.finite_domain, goal, axes, ZERO, lift(2), methods=methods) is is_right


def test_bound_in_the_limit_is_not_strict_and_needs_a_new_variable():
    [*_, last] = rules.bound_in_the_limit(Goal(a > 0), t, ONE, False, -1 / t, a).premises
    assert last.facts == (ZERO <= a,)  # noqa: SIM300
    assert rules.bound_in_the_limit(Goal(a > 0), t, ONE, False, t, a).premises[-1].facts == (FALSE,)
    assert not closes(rules.bound_in_the_limit, Goal(FALSE, (t <= a,)), t, ONE, False, t, a)
    assert not closes(rules.bound_in_the_limit, Goal(FALSE), t, ONE, False, t, t)


def test_an_entry_of_an_optimiser_is_defined_only_on_its_axes():
    optimiser = term("argmin(x @ x for x in reals(d))")
    assert "range" in {node.fields[1] for node in conditions(Index(optimiser, (k,))).children if node.fields[1:]}
    with pytest.raises(Unsupported):
        sort_of(Index(optimiser, (k, k)))


def test_a_bound_array_has_one_rank():
    entry = Index(x, (k,))
    assert have_one_rank([ForAll((Variable(x, TRUE),), entry > 0), x > 0])
    assert not have_one_rank([Not(ForAll((Variable(x, TRUE),), entry > x))])
    assert not have_one_rank([Lambda((Variable(x, TRUE),), entry)])
