"""The rules for series, with arguments that are right and with neighbours that would prove a falsehood."""

import pytest

from mfproofs.budgets import attempt
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.integrals import Multiple
from mfproofs.language.reader import read
from mfproofs.provers import rules
from mfproofs.provers.methods import METHODS
from mfproofs.provers.search import Search
from mfproofs.side_conditions.citing import instance
from mfproofs.terms.analysis import Converges, Exists
from mfproofs.terms.tree import TRUE, Lambda, Sym, Variable

K = Sym("j")


def tree(text):
    return read(text, statement=False).claim


def series(term, start=0, test=""):
    return tree(f"sum({term} for k in range({start}, oo) {test})")


def holds(rule, claim, *arguments, facts=(), known=()):
    """Whether all that a rule leaves is proved, apart from the values that are `known`."""
    goal, search = Goal(claim, tuple(read(fact).claim for fact in facts)), Search(METHODS, lambda _: True)
    try:
        premises = rule(goal, *arguments).premises
    except Inapplicable:
        return False
    with attempt(40_000):
        return all(premise.claim in known or search.solve(premise) for premise in premises)
    return False


def telescopes(term, start, remainder, value, first=None, facts=()):
    claim, first = Converges(series(term, start), tree(value)), tree(str(start if first is None else first))
    return holds(rules.summation, claim, K, first, [], tree(remainder), facts=facts)


def test_summation_telescopes_only_to_a_remainder_that_vanishes():
    assert telescopes("1/k - 1/(k + 1)", 1, "1/(j + 1)", "1")
    assert not telescopes("1/k - 1/(k + 1)", 1, "1/(j + 1) + 1", "2")
    assert not telescopes("(-1)**k", 0, "(-1)**j/2", "1/2")
    assert not telescopes("2**k", 0, "-2**j", "-1")


def test_summation_needs_every_term_defined_and_whole_ends():
    assert telescopes("1/k - 1/(k + 1)", 1, "1/(j + 3)", "1", first=3)
    assert telescopes("1/k - 1/(k + 1)", 3, "1/(j + 1)", "1/3", first=1)
    assert not telescopes("k/k*2**(-k)", 0, "2**(-j)", "2", first=1)
    assert not telescopes("(k - 5)/(k - 5)*2**(-k)", 0, "2**(1 - j)", "2")
    assert not telescopes("2**(-k)", 0, "2**(1/2 - j)", "sqrt(2) + sum(2**(-i) for i in range(0, 1/2))", first="1/2")


def test_summation_reads_each_other_series_from_its_own_start_with_a_constant_factor():
    def combines(term, factor, start, value):
        other = Multiple(tree(factor), series("2**(-k)", start), tree(f"2**(1 - {start})"))
        claim, known = Converges(series(term), tree(value)), [Converges(*other[1:])]
        return holds(rules.summation, claim, K, tree("0"), [other], known=known)

    assert combines("3*2**(-k)", "6", 1, "6")
    assert not combines("3*2**(-k)", "3", 1, "3")
    assert not combines("k*2**(-k)", "j", 0, "2*j")


def test_summation_takes_no_index_that_the_facts_speak_of():
    assert not telescopes("1", 0, "0", "0", facts=["j < 0"])


def test_residue_classes_need_each_class_to_converge_and_skip_what_is_skipped():
    goal = Goal(Converges(series("(-1)**k/k", 1, "if k != 3"), tree("0")))
    first, second = (premise.claim.integral for premise in rules.residue_classes(goal, K, [tree("0")] * 2).premises)
    assert (first.body.test, second.body.test) == (read("2*j + 1 != 3").claim, read("2*j + 2 != 3").claim)
    assert not holds(rules.residue_classes, goal.claim, K, [])


@pytest.mark.parametrize(
    ("true", "false", "power"),
    [
        ("1/(k*log(k)**2)", "1/(k*log(k))", "2"),
        ("k**5*x**k/factorial(k)", "k**k/factorial(k)", "2"),
        ("1/(k - 3/2)**2", "1/(k - 3)**2", "2"),
        (None, "1/(k*log(k))", "1"),
    ],
)
def test_limit_comparison_needs_a_summable_order_and_every_term(true, false, power):
    facts = ["x > 0"]
    assert not true or holds(rules.limit_comparison, Exists(series(true, 2)), K, tree(power), facts=facts)
    assert not holds(rules.limit_comparison, Exists(series(false, 2)), K, tree(power), facts=facts)


def test_partial_sums_keep_only_a_weak_bound():
    halves = series("2**(-k)")
    assert rules.partial_sums(Goal(halves <= 2), K).premises[0].claim.left.loops[0].stop is K
    for claim in (halves < 2, halves <= K, tree("2") <= halves):
        with pytest.raises(Inapplicable):
            rules.partial_sums(Goal(claim), K)


@pytest.mark.parametrize(
    ("side", "true", "false"), [("below", "(j + 1)**(-2)", "(j + 1/2)**(-2)"), ("above", "j**(-2)", "(j + 1/2)**(-2)")]
)
def test_the_integral_test_compares_a_term_with_the_whole_of_its_unit(side, true, false):
    def applies(term):
        integrand = "(j + 1)**(-2)" if side == "below" else "j**(-2)"
        f, g = (Lambda((Variable(K, TRUE),), tree(text)) for text in (term, integrand))
        needs = rules.theorem(Goal(TRUE), instance(f"series.{side}_an_integral", f=f, g=g, n=1)).premises[0]
        with attempt(300_000):
            return bool(Search(METHODS, lambda _: True).solve(needs))
        return False

    assert applies(true)
    assert not applies(false)
