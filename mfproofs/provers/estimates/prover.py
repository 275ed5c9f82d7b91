"""The search for a chain of estimates. Floats reject each one that overshoots, and only the chain found is proved."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from mfproofs.heuristics.trees import smaller_and_larger
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.estimates import norms, numbers, sums
from mfproofs.provers.estimates.monotony import estimates
from mfproofs.provers.estimates.positions import Estimate, Position, by_parts
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.provers.tacticals import attempted, idle
from mfproofs.refutation.unknowns import has_unknowns
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import FLIPPED, Call, Expr, Fold, MatrixOp, Pow, Rel, add, eq

NAME = "a chain of estimates"
_JOINING = (numbers.by_twins, numbers.by_extremes, numbers.at_range_ends)
_SOURCES = (
    (numbers.by_facts, norms.of_norms, numbers.of_functions),
    _JOINING,
    (sums.by_telescoping, sums.of_folds, norms.of_inner_products, sums.rearranged),
    (sums.with_factors_outside, numbers.without_function),
    (numbers.of_names,),
)
"""In the order in which they are tried, each anywhere in either side."""

_LONGEST, _MOST_ENDS = 24, 3
_FOR_AN_END = 0.4


class _Link(NamedTuple):
    """An estimate of one side, with the comparison that it asserts and the claim that it leaves."""

    estimate: Estimate
    comparison: Rel
    left_over: Rel


def by_estimates(goal: Goal, search: Search) -> Iterator[Reduction]:
    claim = goal.claim
    if not isinstance(claim, Rel) or claim.op in ("==", "!=") or not is_pointwise(claim) or search.is_inside(NAME):
        return
    if _is_rational(claim) or has_unknowns(Problem(claim, goal.facts)):
        return
    if search.plausible(goal.asking((total := add(claim.children)) > total + 1)):
        return  # there are no points to steer by
    start = Rel(claim.op if claim.op in ("<", "<=") else FLIPPED[claim.op], *smaller_and_larger(claim))
    chains = Chains(goal, search)
    for chain in islice(filter(None, chains.beyond(start, ())), _MOST_ENDS):
        end = goal.asking(chain[-1].left_over)
        if (is_identity := chains.is_identity(end.claim)) or search.solve(end, _FOR_AN_END):
            yield from filter(None, [attempted(partial(_proved, goal, chain, is_identity))])


def _is_rational(claim: Expr) -> bool:
    has_exponential = any(isinstance(node, Pow) and node.exponent.free for node in claim.walk())
    return claim.kinds.isdisjoint((Call, Fold, MatrixOp)) and not has_exponential


class Chains:
    """The chains that end at an identity, or where no estimate seems to leave a true claim."""

    def __init__(self, goal: Goal, search: Search) -> None:
        self._goal, self._search, self._scope = goal, search, scope_of(goal.facts)
        self._tried: set[tuple[Expr, ...]] = set()

    def beyond(self, claim: Rel, chain: tuple[_Link, ...]) -> Iterator[tuple[_Link, ...]]:
        links = self._links(claim) if len(chain) < _LONGEST and not (chain and self.is_identity(claim)) else iter(())
        is_end = True
        while link := self._next(links):
            is_end = False
            yield from self.beyond(link.left_over, (*chain, link))
        if is_end:
            yield chain

    def is_identity(self, claim: Expr) -> bool:
        left, right = claim.children
        with self._scope.in_haste():
            return self._search.plausible(self._goal.asking(eq(left, right))) and self._scope.is_zero(left - right)

    def _next(self, links: Iterator[_Link]) -> _Link | None:
        with self._scope.in_haste():
            return next(links, None)

    def _links(self, claim: Rel) -> Iterator[_Link]:
        goal = self._goal.asking(claim)
        for sources in _SOURCES:
            for side, other, upward in ((claim.left, claim.right, True), (claim.right, claim.left, False)):
                position = Position(goal, upward, (other,), goal.free, is_joining=sources is _JOINING)
                for estimate in estimates(side, position, sources):
                    if estimate.core not in self._tried:
                        self._tried |= {estimate.core, estimate.core[::-1]}
                        left_over = Rel(claim.op, *(estimate.bound, other)[:: 1 if upward else -1])
                        if self._search.plausible(goal.asking(left_over)):
                            self._tried.discard(estimate.core)
                            yield _Link(estimate, position.comparison(side, estimate.bound), left_over)


def _proved(goal: Goal, chain: tuple[_Link, ...], is_identity: bool) -> Reduction:
    """A side condition that is not granted at once becomes a premise."""
    step, scope = idle(goal), scope_of(goal.facts)
    with scope.in_haste(), scope.describing():
        for estimate, comparison, left_over in chain:
            parts = (*comparison.children, *left_over.children)
            step = chained(step, by_parts(goal, {comparison: estimate.proof, left_over: None}, parts))
            goal = goal.asking(left_over)
        return chained(step, rules.normal_form(goal)) if is_identity else step
