"""The rules that prove limits and orders. They answer for existence too: `conditions` asks nothing of these nodes."""

from collections.abc import Sequence

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.expansion.approaches import (
    Approach,
    Asymptotic,
    approaches,
    limits_in,
    variables_of,
    without_infinities,
)
from mfproofs.kernel.goals import Goal, Statement, is_pointwise, require
from mfproofs.kernel.rules.logic import exhaustive
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import FALSE, TRUE, Expr, Order, Rel, all_of, eq


@rule
def expansion(goal: Goal, context: Context, period: int = 1) -> Premises:
    """What the expansions leave to be shown of the parameters ⊢ an order, or a relation with limits in it.

    That is `FALSE` where they show the claim to fail. A `Question` is raised if they depend on a case.
    """
    claim = goal.claim
    require(isinstance(claim, (Rel, Order)) and not is_pointwise(claim))
    nodes: list[Asymptotic] = [claim] if isinstance(claim, Order) else list(limits_in(claim))
    # All the facts count, as one that is left out may be what keeps the variable from its point.
    found = {node: approaches(node, context.of(goal.facts), period) for node in nodes}
    needed: list[Expr]
    if not all(approach.is_defined() for node in nodes for approach in found[node]):
        needed = [FALSE]
    elif isinstance(claim, Order):
        needed = [approach.order() for approach in found[claim]]
    else:
        needed = _by_values(claim, found)
    return tuple(goal.asking(part) for part in dict.fromkeys(needed) if part is not TRUE)


@rule
def parameter_cases(goal: Goal, context: Context, alternatives: Sequence[Statement]) -> Premises:
    """As `cases`, for a claim with limits, and for cases that say nothing of how any point is approached."""
    require(isinstance(goal.claim, (Rel, Order)) and variables_of(goal.claim).isdisjoint(all_of(alternatives).free))
    complete = exhaustive(goal.asking(FALSE), context, alternatives)
    return *complete, *(goal.asking(goal.claim, case) for case in alternatives)


def _by_values(claim: Expr, found: dict[Asymptotic, list[Approach]]) -> list[Expr]:
    """The sides of each limit agree, and the relation holds of their values."""
    values: dict[Expr, Expr] = {}
    needed: list[Expr] = []
    for node, ways in found.items():
        values[node], *others = dict.fromkeys(approach.limit() for approach in ways)
        needed += (eq(values[node], other) for other in others)
    relation = without_infinities(replace(claim, values))
    if not (isinstance(relation, Rel) and relation.op == "==" and relation.left is relation.right):
        needed.append(relation)
    return list(map(without_infinities, needed))
