"""What the ranges of sums need: the sign of an end such as `n == ceil(log(T)/gap**2)`, and few other facts."""

from collections.abc import Iterator

from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.context.naming import arithmetic_facts
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Integral
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import Expr, Fold, Index, Rel, Sym, call, eq, is_call, is_universal

NAME = "the sign of a rounded value"


def by_rounded_values(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A claim about folds, with the fact that each name for the ceiling of a positive term is at least 1."""
    if len(search.path) > 1 or Fold not in goal.claim.kinds or not is_pointwise(goal.claim):
        return
    scope = scope_of(goal.facts)
    for fact in goal.facts:
        match fact:
            case Rel("==", Sym() as name, value) if is_call(value, "ceil") and not scope.evident(name >= 1):
                if scope.holds(positive := value.children[0] > 0):
                    yield _at_least_one(goal, name, fact, positive)
                    return


def by_plain_facts(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A statement about the indices of some loops, without the facts about means, which slow each of its parts."""
    claim = goal.claim
    is_plain = is_universal(claim) and is_pointwise(claim) and claim.kinds.isdisjoint((Index, Integral))
    if is_plain and any(Integral in fact.kinds for fact in goal.facts):
        yield rules.weakening(goal, arithmetic_facts(goal))


def _at_least_one(goal: Goal, name: Sym, definition: Rel, positive: Expr) -> Reduction:
    step = rules.cut(goal, name >= 1)
    inner = definition.right.children[0]
    told = rules.cut(goal.asking(name >= 1), positive)
    size = fresh("x", goal.free)
    general = Goal(name >= 1, (eq(name, call("ceil", size)), size > 0))
    named = rules.special_case(told.premises[-1], general, {size.name: inner})
    return chained(step, chained(chained(told, named), rules.side_condition(general)))
