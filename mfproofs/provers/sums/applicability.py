"""Which goals the methods for sums take up."""

from collections.abc import Set

from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers.search import Search
from mfproofs.provers.sums.forms import assumed_sums
from mfproofs.provers.sums.parts import entries_in, folds_in
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import SIGNS, ZERO, Add, Expr, Fold, Index, Member, Rel, Sym


def compares_sums(goal: Goal, search: Search) -> bool:
    """Whether the claim compares folds, or bounds entries of arrays whose sums the facts speak of.

    Below a termwise step, only the folds that run with its indices count. The others are constants there.
    """
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op != "!=" and {Fold, Index} & claim.kinds and is_pointwise(claim)):
        return False
    for above in reversed(search.path[:-1]):
        if (indices := _indices(goal) - _indices(above)) and _is_term_of(goal, above):
            return runs_with(claim, indices)
    if Fold in claim.kinds:
        return True
    arrays = {entry.base for entry in entries_in(claim)}
    summed = (node for piece in assumed_sums(scope_of(goal.facts)) for node in piece.body.walk())
    return claim.op != "==" and not arrays.isdisjoint(summed)


def bounds_sums(goal: Goal, search: Search) -> bool:
    """Whether the claim is an inequality of that kind, and not one that the signs of its parts settle."""
    if not compares_sums(goal, search):
        return False
    difference, op = difference_of(goal.claim)
    is_sign = ZERO in goal.claim.children and not isinstance(difference, Add)
    return op != "==" and not (is_sign and scope_of(goal.facts).signs_by_form(difference) <= SIGNS[op])


def runs_with(expr: Expr, indices: Set[str]) -> bool:
    """Whether a fold in the tree depends on one of these indices."""
    return any(fold.free & indices for fold in folds_in(expr, "sum", "prod", "max", "min"))


def _indices(goal: Goal) -> set[str]:
    ranged = (fact.element for fact in goal.facts if isinstance(fact, Member) and fact.space == "range")
    return {index.name for index in ranged if isinstance(index, Sym)}


def _is_term_of(goal: Goal, above: Goal) -> bool:
    """Whether a new index came from a termwise step, and not from an exception or from an extreme that it attains."""
    has_new_universal = any(isinstance(fact, Fold) and fact not in above.facts for fact in goal.facts)
    return isinstance(above.claim, Rel) and goal.claim is not above.claim and not has_new_universal
