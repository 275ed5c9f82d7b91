"""Properties of unknown functions, and instances of hypotheses "for all": what is granted, and its false neighbours."""

import pytest

from mfproofs.errors import Unsupported
from mfproofs.kernel.consequences import Granted, Particular, instantiated
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.properties import congruence
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers import rules
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists
from mfproofs.terms.functionals import Differentiable
from mfproofs.terms.sorts import sort_of
from mfproofs.terms.tree import TRUE, ForAll, FunctionSymbol, Index, Lambda, Sym, Variable, lift

DECLARED = ["f[i] in functions(reals(d))", "C in convex_sets(d)", "x in reals(d)", "y in reals(d)", "i in range(3)"]


def goal_of(claim, *assumptions):
    return rules.opening(read(claim, [*DECLARED, *assumptions])).premises[-1]


def follows(claim, fact):
    """Whether the rule alone leads from the fact to the claim."""
    goal, source = goal_of(claim, fact), goal_of(fact).claim
    try:
        return not congruence(goal, scope_of(goal.facts), Granted(source))
    except Inapplicable:
        return False


@pytest.mark.parametrize(
    ("fact", "true", "false"),
    [
        ("x + y in C", "y + x in C", "x - y in C"),
        ("convex(f[i + 1])", "convex(f[1 + i])", "convex(f[i])"),
        ("convex(f[i])", "convex(f[i + 0])", "concave(f[i])"),
        ("convex(f[i], on=C)", "convex(f[i + 0], on=C)", "convex(f[i])"),
        ("smooth(f[0], 2*L)", "smooth(f[0], L + L)", "smooth(f[0], L)"),
        ("differentiable(f[0], at=2*x)", "differentiable(f[0], at=x + x)", "differentiable(f[0], at=x)"),
    ],
)
def test_congruence_needs_the_same_property_of_equal_arguments(fact, true, false):
    assert follows(true, fact)
    assert not follows(false, fact)


def test_congruence_asks_that_the_point_of_a_derivative_be_defined():
    known, cancelled = (goal_of(f"differentiable(f[0], at={point})").claim for point in ("x", "x*a/a"))
    assert isinstance(cancelled, Differentiable)
    goal = Goal(Exists(cancelled.term), (*goal_of("True").facts, known))
    [premise] = congruence(goal, scope_of(goal.facts), Granted(known))
    assert "a != 0" in to_text(premise.claim)


def particular(hypothesis, *values, assume=()):
    goal = goal_of("True", hypothesis, *assume)
    [fact] = [fact for fact in goal.facts if isinstance(fact, ForAll)]
    return to_text(Particular(fact, 0, values).statement(scope_of(goal.facts)))


def entries(body):
    return Lambda((Variable(Sym("k"), TRUE),), body)


X = Index(Sym("x"), (Sym("k"),))


def test_an_instance_needs_its_values_in_the_domain():
    assert particular("all(a[t] > 0 for t in range(1, oo))", lift(1)) == "a[1] > 0"
    assert particular("all(f[0](z) > 0 for z in C)", entries(X), assume=["x in C"]) == "f(0, x) > 0"
    with pytest.raises(Inapplicable):
        particular("all(a[t] > 0 for t in range(1, oo))", lift(0))
    with pytest.raises(Inapplicable):
        particular("all(f[0](z) > 0 for z in C)", entries(X))


def test_an_array_value_must_be_defined_and_of_the_rank_of_its_variable():
    assert particular("all(f[0](z) > 0 for z in reals(d))", entries(X / Sym("a")), assume=["a > 0"])
    for value in (entries(X / Sym("a")), entries(1 / X), Sym("a")):
        with pytest.raises(Inapplicable):
            particular("all(f[0](z) > 0 for z in reals(d))", value)


def test_an_instance_is_of_a_fact():
    [fact] = [fact for fact in goal_of("True", "all(a[t] > 0 for t in range(oo))").facts if isinstance(fact, ForAll)]
    with pytest.raises(Inapplicable):
        Particular(fact, 0, (lift(1),)).statement(scope_of(()))


@pytest.mark.parametrize("statement", ["f[0](x) > 0", "convex(f[0])"])
def test_no_formula_stands_for_a_function_of_an_array(statement):
    i, z = Sym("i"), Sym("z")
    variables = (Variable(i, TRUE), Variable(z, TRUE))
    assert instantiated(goal_of(statement).claim, {"f": Lambda(variables, Index(FunctionSymbol("g"), (z,)))})
    with pytest.raises(Unsupported):
        instantiated(goal_of(statement).claim, {"f": Lambda(variables, z + 1)})


def test_a_bound_name_is_never_that_of_a_function():
    z = Sym("z")
    with pytest.raises(Unsupported):
        sort_of(ForAll((Variable(z, TRUE),), Index(FunctionSymbol("z"), (lift(0),)) > 0))
