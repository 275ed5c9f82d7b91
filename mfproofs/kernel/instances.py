"""Which facts bear on a statement, and at which indices a fact about every index is worth stating."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.rewriting import Slot, in_range, slots, universals
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Expr, Fold, Index, Loop, Sym, all_of, implies

_MOST_INSTANCES = 40


class Fact(NamedTuple):
    """One part of an assumption, with its loops if it is about every index, and the names whose values it ties."""

    loops: tuple[Loop, ...]
    statement: Expr
    subjects: frozenset[str]
    names: frozenset[str]


@lru_cache(maxsize=1 << 12)
def parts_of(assumption: Expr) -> tuple[Fact, ...]:
    return tuple(
        Fact(loops, part, _subjects(part) & assumption.free, Fold("all", loops, part).free)
        for loops, part in universals(assumption, assumption.free)
    )


def relevant(facts: Iterable[Fact], names: frozenset[str]) -> list[Fact]:
    """The facts that are about these names, or about names that such a fact brings in."""
    waiting, chosen = list(facts), []
    while reached := [fact for fact in waiting if fact.subjects & names or not fact.subjects]:
        chosen += reached
        names = names.union(*(fact.names for fact in reached))
        waiting = [fact for fact in waiting if fact not in reached]
    return chosen


def instances(fact: Fact, read_at: dict[Slot, dict[Expr, None]]) -> Iterator[Expr]:
    """The fact at the indices where its arrays are read. An index that nothing suggests starts its range."""
    choices: dict[Expr, dict[Expr, None]] = {loop.index: {} for loop in fact.loops}
    for slot, index in slots(fact.statement):
        if isinstance(index, Sym) and index in choices:
            choices[index] |= read_at.get(slot, {})
    for values in islice(product(*(choices[loop.index] or [None] for loop in fact.loops)), _MOST_INSTANCES):
        yield _instance(fact, values)


@lru_cache(maxsize=1 << 13)
def _instance(fact: Fact, values: tuple[Expr | None, ...]) -> Expr:
    binding: dict[str, Expr] = {}
    for loop, value in zip(fact.loops, values, strict=True):
        binding[loop.index.name] = value or substitute(loop.start, binding)
    # An index that was read in one branch of a choice may be undefined off that branch.
    reached = all_of((*map(conditions, filter(None, values)), in_range(fact.loops, binding)))
    return implies(reached, substitute(fact.statement, binding))


def _subjects(expr: Expr) -> frozenset[str]:
    """The names that stand in the tree for their values, and not only as indices or as the ends of ranges."""
    match expr:
        case Sym(name):
            return frozenset({name})
        case Index(base):
            return _subjects(base)
        case Loop(where=where):
            return _subjects(where)
    return frozenset().union(*map(_subjects, expr.children))
