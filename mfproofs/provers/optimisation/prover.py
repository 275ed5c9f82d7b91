"""The method of performance estimation: a claim is a combination of the facts, of their instances, of the inequalities
that its functions satisfy at its points, and of squares.
"""

from collections.abc import Iterator
from contextlib import suppress

from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers import rules
from mfproofs.provers.optimisation.combinations import reduction, using
from mfproofs.provers.optimisation.optimality import OPTIMALITY, minimisers
from mfproofs.provers.optimisation.pools import Pool, constants_of, with_conditions
from mfproofs.provers.optimisation.terms import is_written_fold
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.side_conditions.convexity import at_values, theorem
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.functionals import Property
from mfproofs.terms.tree import TRUE, ZERO, Array, Binder, Expr, Fold, FunctionSymbol, Index, Rel, is_call

COMBINATION, CONSTANTS = "a combination of inequalities", "the constants of the properties"


def with_unknowns(goal: Goal, search: Search) -> Iterator[Reduction]:
    if _is_of_its_kind(goal):
        # The condition at a minimiser is more likely to help than the later stages are.
        is_early = is_comparison(goal.claim) and not search.is_inside(OPTIMALITY) and minimisers(goal)
        yield from by_combination(goal, search, stages=1 if is_early else None)


def by_combination(goal: Goal, search: Search, stages: int | None = None) -> Iterator[Reduction]:
    if not is_comparison(goal.claim) or goal.claim.kinds.isdisjoint((Index, FunctionSymbol)):
        return
    target, _ = difference_of(goal.claim)
    if not scope_of(goal.facts).normal(target):
        yield rules.normal_form(goal)
    if with_conditions(goal) != goal:
        yield rules.definedness(goal, goal.claim)
        return
    pool = Pool(goal)
    splits = []
    for combination in pool.combinations(target, stages=stages):
        with suppress(Inapplicable):
            step = reduction(goal, combination, pool.constants)
            # A later stage may do without dividing by a parameter, and so without a case where that is 0.
            if any(premise.claim is goal.claim for premise in step.premises):
                splits.append(step)
            else:
                yield step
    yield from splits


def from_the_facts(goal: Goal, search: Search) -> Iterator[Reduction]:
    """With the first stage alone, which is quick."""
    yield from by_combination(goal, search, stages=1)


def with_inner_products(goal: Goal, search: Search) -> Iterator[Reduction]:
    """For any other claim about sums."""
    if Fold in goal.claim.kinds and not _is_of_its_kind(goal):
        yield from by_combination(goal, search)


def by_both_inequalities(goal: Goal, search: Search) -> Iterator[Reduction]:
    """An equation about a function with properties, as two inequalities."""
    claim = goal.claim
    if isinstance(claim, Rel) and claim.op == "==" and is_pointwise(claim) and FunctionSymbol in claim.kinds:
        sides = claim.left <= claim.right, claim.left >= claim.right
        if all(any(Pool(goal.asking(side)).combinations(difference_of(side)[0])) for side in sides):
            yield rules.cut(goal, *sides)


def by_zero_length(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Two vectors are equal, as two minimisers may be, since the square of their distance is at most 0."""
    match goal.claim:
        case Fold("all", (loop,), Rel("==", left, right)) if loop.start is ZERO and loop.where is TRUE:
            if any(isinstance(fact, Property) for fact in goal.facts) and is_pointwise(goal.claim):
                step = rules.cut(goal, Fold("sum", (loop,), (left - right) ** 2) <= 0)
                instance = at_values("zero_length", u=Array((loop,), left), v=Array((loop,), right))
                yield chained(step, rules.theorem(step.premises[-1], instance))


def by_definition(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A property of an unknown function, by what it means."""
    claim = goal.claim
    if isinstance(claim, Property) and not scope_of(goal.facts).holds(claim):
        yield from (using(goal, each) for each in filter(None, [theorem(f"{claim.name}_by_definition", claim)]))


def by_constants(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The claim, given that a constant of smoothness is not negative, and at least one of strong convexity."""
    has_properties = is_pointwise(goal.claim) and any(Property in fact.kinds for fact in goal.facts)
    if has_properties and (bounds := [each for each in constants_of(goal) if each.term.free & goal.claim.free]):
        yield rules.consequence(goal, [reason for bound in bounds for reason in bound.reasons])


def by_parameters_alone(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A claim about plain numbers, from the facts about those. Then sampling can guide the search again."""
    if isinstance(goal.claim, Rel) and _is_about_numbers(goal.claim) and scope_of(goal.facts).has_unknowns:
        yield rules.weakening(goal, list(filter(_is_about_numbers, goal.facts)))


def is_comparison(claim: Expr) -> bool:
    return isinstance(claim, Rel) and claim.op not in ("==", "!=") and is_pointwise(claim)


def _is_about_numbers(statement: Expr) -> bool:
    return is_pointwise(statement) and not any(isinstance(node, (Index, Binder)) for node in statement.walk())


def _is_of_its_kind(goal: Goal) -> bool:
    """Whether a claim is about an unknown function, about arrays of which much is assumed, or between norms."""
    kinds = goal.claim.kinds
    return FunctionSymbol in kinds or (Index in kinds and (scope_of(goal.facts).has_unknowns or _compares_norms(goal)))


def _compares_norms(goal: Goal) -> bool:
    roots = (node for node in goal.claim.walk() if is_call(node, "sqrt") and isinstance(node.children[0], Fold))
    return sum(not is_written_fold(root.children[0], "sum") for root in roots) > 1
