"""The values at which a universal statement is worth using, and those that may be the witness of a "there is"."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import cast

from mfproofs.kernel.algebra.rewriting import universals
from mfproofs.kernel.goals import Goal
from mfproofs.provers.extremes.terms import Point, rank_in, read, seems_true, whole_array
from mfproofs.side_conditions.matching import matched
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import free_in
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    ZERO,
    And,
    Array,
    Binder,
    Expr,
    ForAll,
    FunctionSymbol,
    Index,
    Lambda,
    Sym,
    conjuncts,
)

_MOST_POINTS = 24


def points_for(binder: Binder, goal: Goal) -> list[Point]:
    """Points at which the binder's scope has terms of the goal, and then those made of the goal's own names."""
    bindings, scope = rebind(binder.bindings, binder.scope, goal.free)
    whole = And((*(part for binding in bindings for part in binding.inner), scope))
    trees = (goal.claim, *(fact for fact in reversed(goal.facts) if not isinstance(fact, Binder)))
    names = frozenset(binding.index.name for binding in bindings)
    choices = []
    for x in (binding.index for binding in bindings):
        rank = rank_in(x, whole)
        origin = Lambda(cast(Lambda, whole_array(x, rank)).variables, ZERO) if rank else ZERO
        found = [*_by_matching(x, names, scope, trees, goal), *islice(_names(rank, binder, goal), 4), origin]
        choices.append(list(dict.fromkeys(value for value in found if _rank(value) == rank)))
    by_places = sorted(product(*(range(min(len(each), 6)) for each in choices)), key=sum)
    return [tuple(each[k] for each, k in zip(choices, places, strict=True)) for places in by_places[:_MOST_POINTS]]


def _rank(value: Expr) -> int:
    return len(value.variables) if isinstance(value, Lambda) else 0


def _by_matching(x: Sym, names: frozenset[str], scope: Expr, trees: Sequence[Expr], goal: Goal) -> Iterator[Expr]:
    """The values that make an application of an unknown, or an entry, one that stands in the trees."""
    patterns = [n for n in scope.walk() if isinstance(n, Index) and x.name in n.free and n.base is not x]
    context = scope_of(())
    for pattern in islice(patterns, 6):
        targets = (node for tree in trees for node in tree.walk() if isinstance(node, Index))
        for target in (node for node in targets if node.base is pattern.base):
            for argument, other in zip(pattern.indices, target.indices, strict=False):
                if x.name in argument.free and other.free <= goal.free:
                    values = matched(
                        Index(pattern.base, (argument,)), Index(pattern.base, (other,)), names, {}, context
                    )
                    if values and x.name in values:
                        yield values[x.name]


def _names(rank: int, binder: Binder, goal: Goal) -> Iterator[Expr]:
    """The free names of a rank, those that came in last first. Sizes and functions are left out."""
    trees = (*reversed(goal.facts), goal.claim)
    everything = And(trees)
    functions = {node.name for node in everything.walk() if isinstance(node, FunctionSymbol)}
    sizes = free_in(*(loop.stop for node in everything.walk() if isinstance(node, Array) for loop in node.loops))
    in_order = dict.fromkeys(name for tree in (goal.claim, *trees) for name in sorted(tree.free))
    for name in sorted(in_order, key=binder.free.__contains__):
        if name not in functions | sizes and rank_in(Sym(name), everything) == rank:
            yield whole_array(Sym(name), rank)


def seems_to_hold(goal: Goal, statement: Expr) -> bool:
    """Whether no sample that meets the facts, and their instances at the likely points, speaks against a statement."""
    for bindings, part in universals(statement, goal.free):
        inside = goal.asking(part, *(fact for binding in bindings for fact in binding.facts))
        if not seems_true(inside.asking(part, *_instances(inside.facts, inside))):
            return False
    return True


def _instances(facts: Iterable[Expr], goal: Goal) -> Iterator[Expr]:
    """What the facts about unknowns say at the most likely point, for samples to take into account."""
    for fact in facts:
        if isinstance(fact, ForAll) and Index in goal.claim.kinds:
            for reached, instance in (read(fact, point) for point in points_for(fact, goal)[:2]):
                if scope_of(goal.facts).holds(reached):
                    yield from _instances([instance], goal) if isinstance(instance, ForAll) else conjuncts(instance)
