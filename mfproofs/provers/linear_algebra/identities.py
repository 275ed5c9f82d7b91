"""Equations between products of matrices, and claims about blocks."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.axes import apart
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words import equations
from mfproofs.side_conditions.words.relations import is_array_equation
from mfproofs.terms.tree import Fold, Rel


def by_words(goal: Goal, search: Search) -> Iterator[Reduction]:
    is_an_entry = len(search.path) > 1 and is_array_equation(search.path[-2].claim) and isinstance(goal.claim, Rel)
    if not is_an_entry and is_pointwise(goal.claim) and equations.has_products(goal.claim, goal.facts):
        reason = equations.by_words(goal.claim, scope_of(goal.facts))
        yield from [rules.matrix_algebra(goal, *reason().arguments)] if reason else ()


def by_blocks(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Take each sum and each `all` block by block."""
    has_sums = Fold in goal.claim.kinds and is_pointwise(goal.claim)
    if has_sums and apart(goal.claim, scope_of(goal.facts)) is not goal.claim:
        yield rules.blockwise(goal)
