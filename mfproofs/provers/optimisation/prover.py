"""The method of performance estimation: a claim is a combination of the facts, their instances, the inequalities of its
functions at its points, and squares. The pool of those grows in stages, so that a simple step stays cheap.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product

from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.context.instantiation import ground_facts, instances_for, peeled, unbounded_hypotheses
from mfproofs.provers.optimisation import classes, norms
from mfproofs.provers.optimisation.bounds import Bound, bounds_in, concluded_by
from mfproofs.provers.optimisation.combinations import Combination, combinations, reduction
from mfproofs.provers.optimisation.optimality import OPTIMALITY, minimisers
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.convexity import theorem
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.triggers import Known
from mfproofs.terms.functionals import Projection, Property
from mfproofs.terms.tree import Array, Expr, Fold, ForAll, FunctionSymbol, Index, Rel

COMBINATION, CONSTANTS = "a combination of inequalities", "the constants of the properties"


class Pool:
    """The bounds that may bear on a goal, and on some `further` trees."""

    def __init__(self, goal: Goal, further: Sequence[Expr] = ()) -> None:
        self.goal, self.scope, self._further = goal, scope_of(goal.facts), further
        facts = (fact for fact in ground_facts(goal) if not isinstance(fact, Property))
        self._trees = [goal.claim, *further, *facts, *peeled(goal)]

    @cached_property
    def functions(self) -> list[classes.Function]:
        has_properties = any(Property in fact.kinds for fact in self.goal.facts)
        return (
            classes.functions_in([*self._trees, *(b.term for b in self._stated)], self.scope) if has_properties else []
        )

    @cached_property
    def constants(self) -> list[Bound]:
        """What the properties say of their constants, beyond what the facts do."""
        bounds = concluded_by((each for function in self.functions for each in classes.constants(function)), self.scope)
        return [bound for bound in bounds if not self.scope.holds(bound.relations[0])]

    def combinations(
        self, target: Expr, extra: Sequence[Bound] = (), stages: int | None = None
    ) -> Iterator[Combination]:
        """The combinations from the first stage that has any."""
        numbers = (point for function in self.functions for point in function.points if not isinstance(point, Array))
        squared = [atom for point in numbers for atom in self._own_terms(point)]
        bounds, tried = [*extra, *self.constants], -1
        for stage in islice(self._stages(target), stages):
            bounds += stage
            if len(bounds) > tried and (found := list(combinations(target, bounds, self.scope, squared))):
                yield from found
                return
            tried = len(bounds)

    @cached_property
    def _stated(self) -> list[Bound]:
        """The facts, and the instances of the hypotheses that bring in nothing new."""
        facts = [bound for fact in self.goal.facts for bound in bounds_in(fact, self.scope, cost=0.5)]
        return [*facts, *self._instances(0)]

    def _instances(self, most_new: int) -> Iterator[Bound]:
        for reason, statement in instances_for(self.goal, most_new, self._further, finite_too=True):
            yield from bounds_in(statement, self.scope, reason, cost=0.5 + most_new)

    def _stages(self, target: Expr) -> Iterator[list[Bound]]:
        scope, functions = self.scope, self.functions
        known = Known([*self._trees, *ground_facts(self.goal)], scope)
        first = [each for function in functions for each in classes.first_order(function, scope, known.vectors)]
        if any(Projection in tree.kinds for tree in known.trees):
            first += classes.of_projections(known, in_norms=False)
        bounds = [*self._stated, *concluded_by(first, scope)]
        has_norms = any(map(norms.is_norm, scope.normal(target).atoms))
        yield bounds
        if has_norms:
            yield self._in_norms(target, bounds, known)
        later = [*self._instances(1)]
        later += concluded_by((each for function in functions for each in classes.interpolation(function)), scope, 2)
        later += concluded_by(self._from_lower_bounds(), scope, 2)
        yield later
        yield self._in_norms(target, bounds + later, known)

    def _in_norms(self, target: Expr, bounds: list[Bound], known: Known) -> list[Bound]:
        scope, poly = self.scope, self.scope.normal(target)
        instances = [each for function in self.functions for each in classes.in_norms(function)]
        has_norms = any(
            norms.is_norm(atom) for each in (poly, *(bound.poly for bound in bounds)) for atom in each.atoms
        )
        if not (has_norms or any(function.having("lipschitz") for function in self.functions)):
            return []
        found = [*concluded_by([*instances, *classes.of_projections(known, in_norms=True)], scope)]
        found += norms.products([*bounds, *found], poly)
        found += norms.of_absolute_values([poly, *(bound.poly for bound in (*bounds, *found))], scope)
        vectors = norms.normed_in([target, *(bound.term for bound in (*bounds, *found))], scope)
        return [*found, *norms.of_norms(vectors, scope)]

    def _from_lower_bounds(self) -> Iterator[Instance | None]:
        """A smooth function that is nowhere below some value has a small gradient where it is near that value."""
        for each in unbounded_hypotheses(self.goal):
            match each.statement:
                case Rel(">=", Index(FunctionSymbol()), m) | Rel("<=", m, Index(FunctionSymbol())):
                    for function in self.functions if m.free.isdisjoint(each.names) else ():
                        pairs = product(function.having("smooth"), function.gradients)
                        yield from (theorem("gradient_of_bounded_function", smooth, x=x, m=m) for smooth, x in pairs)

    def _own_terms(self, point: Expr) -> list[Expr]:
        """The atoms that stand alone in a term of a number."""
        return [atom for monomial in self.scope.normal(point).terms if len(monomial) == 1 for atom, _ in monomial]


def with_unknowns(goal: Goal, search: Search) -> Iterator[Reduction]:
    """For a claim about an unknown function, or about sums of which something is assumed "for all"."""
    kinds = goal.claim.kinds
    if FunctionSymbol in kinds or (Fold in kinds and any(map(_has_unknowns, goal.facts))):
        # The condition at a minimiser is more likely to help than the later stages are.
        is_early = is_comparison(goal.claim) and not search.is_inside(OPTIMALITY) and minimisers(goal)
        yield from by_combination(goal, search, stages=1 if is_early else None)


def by_combination(goal: Goal, search: Search, stages: int | None = None) -> Iterator[Reduction]:
    if not is_comparison(goal.claim) or goal.claim.kinds.isdisjoint((Fold, FunctionSymbol)):
        return
    target, _ = difference_of(goal.claim)
    if not scope_of(goal.facts).normal(target):
        yield rules.normal_form(goal)
    pool = Pool(goal)
    for combination in pool.combinations(target, stages=stages):
        with suppress(Inapplicable):
            yield reduction(goal, combination, pool.constants)


def by_both_inequalities(goal: Goal, search: Search) -> Iterator[Reduction]:
    """An equation about a function with properties, as two inequalities."""
    claim = goal.claim
    if isinstance(claim, Rel) and claim.op == "==" and is_pointwise(claim) and FunctionSymbol in claim.kinds:
        sides = claim.left <= claim.right, claim.left >= claim.right
        if all(any(Pool(goal.asking(side)).combinations(difference_of(side)[0])) for side in sides):
            yield rules.cut(goal, *sides)


def by_constants(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The claim, given that a constant of smoothness is not negative, and at least one of strong convexity."""
    stated = [fact for fact in goal.facts if isinstance(fact, Property) and fact.name != "member"]
    if is_pointwise(goal.claim) and any(constant.free & goal.claim.free for each in stated for constant in each.args):
        scope, sections = scope_of(goal.facts), dict.fromkeys(each.functions[0] for each in stated)
        functions = (classes.Function([p for p in stated if p.functions[0] is f], [], [], []) for f in sections)
        bounds = concluded_by((each for function in functions for each in classes.constants(function)), scope)
        if reasons := [b.reasons[0] for b in bounds if not scope.holds(b.relations[0])]:
            yield rules.consequence(goal, reasons)


def is_comparison(claim: Expr) -> bool:
    return isinstance(claim, Rel) and claim.op not in ("==", "!=") and is_pointwise(claim)


def _has_unknowns(fact: Expr) -> bool:
    return not fact.kinds.isdisjoint((ForAll, FunctionSymbol))
