"""The rules that prove limits and orders. They answer for existence too: `conditions` asks nothing of these nodes."""

from collections.abc import Sequence

from mfproofs.kernel import logic
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.approaches import Approach, Asymptotic, approaches, limits_in, variables_of, without_infinities
from mfproofs.kernel.logic import is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import FALSE, TRUE, Expr, Order, Rel, all_of, eq

MEANINGS = {
    "O": "stays bounded",
    "o": "tends to 0",
    "Theta": "stays bounded, and away from 0",
    "Omega": "stays away from 0",
}
"""What each kind of order says of the remainder over the bound."""


def by_expansion(goal: Goal, period: int = 1) -> Reduction:
    """An order, or a relation with limits in it, from what the expansions leave to be shown of the parameters.

    That is `FALSE` where they show the claim to fail. A `Question` is raised if they depend on a case.
    """
    claim = goal.claim
    require(isinstance(claim, (Rel, Order)) and not is_pointwise(claim))
    nodes: list[Asymptotic] = [claim] if isinstance(claim, Order) else list(limits_in(claim))
    found = {node: approaches(node, goal.facts, period) for node in nodes}
    needed: list[Expr]
    if not all(approach.is_defined() for node in nodes for approach in found[node]):
        needed, note = [FALSE], "The expression is not defined near the point, so this case must not occur."
    elif isinstance(claim, Order):
        needed = [approach.order() for approach in found[claim]]
        note = f"{_expand(found[claim])}: the remainder over {to_text(bare(claim.bound))} {MEANINGS[claim.kind]}."
    else:
        needed, note = _by_values(claim, found)
    remaining = (part for part in dict.fromkeys(needed) if part is not TRUE)
    return Reduction(goal, "expansion", note, tuple(map(goal.asking, remaining)))


def by_parameters(goal: Goal, alternatives: Sequence[Expr]) -> Reduction:
    """The claim in each of some cases that leave nothing out, and say nothing of how any point is approached."""
    require(variables_of(goal.claim).isdisjoint(all_of(alternatives).free))
    split = logic.cases(goal.asking(FALSE), alternatives)
    premises = (*split.premises[: -len(alternatives)], *(goal.asking(goal.claim, case) for case in alternatives))
    if len(alternatives) == 1:
        return Reduction(goal, "intermediate step", f"The expansion needs {to_text(alternatives[0])}.", premises)
    return Reduction(goal, split.rule, split.note, premises)


def _by_values(claim: Expr, found: dict[Asymptotic, list[Approach]]) -> tuple[list[Expr], str]:
    """The sides of each limit agree, and the relation holds of their values."""
    values: dict[Expr, Expr] = {}
    needed: list[Expr] = []
    for node, ways in found.items():
        values[node], *others = dict.fromkeys(approach.limit() for approach in ways)
        needed += (eq(values[node], other) for other in others)
    note = " ".join(f"{_expand(ways)}: the limit is {to_text(values[node])}." for node, ways in found.items())
    relation = replace(claim, values)
    if not (isinstance(relation, Rel) and relation.op == "==" and relation.left is relation.right):
        needed.append(relation)
    return list(map(without_infinities, needed)), note


def _expand(ways: list[Approach]) -> str:
    if len(ways) == 1:
        return f"Expand as {ways[0]}"
    each = "from each side" if ways[0].path.direction else "along each class of remainders"
    return f"Expand as {ways[0].motion}, {each}"
