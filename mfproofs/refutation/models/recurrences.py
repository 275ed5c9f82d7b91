"""The assumptions that can define a sequence, member by member.

By the recursion theorem, a table of first members goes on in just one way under such equations, provided that no
member depends on itself, which is checked here, and that each right side is defined, which is left to be proved.
"""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from mfproofs.kernel.algebra.lowering import folded
from mfproofs.terms.probability import Conditional
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Add, Binding, Expr, ForAll, Index, Loop, Moment, Num, Rel, Sym, Variable, whole

MOST_OFFSET = 2


class Recurrence(NamedTuple):
    """`name[time + offset] == value`, for every integer `time` from `start` on.

    One that `is_mean` says only that this is the member's mean. Beyond its table, the member is then that mean.
    """

    name: str
    time: Sym
    offset: int
    start: int
    value: Expr
    is_mean: bool
    statement: ForAll


def offset_of(index: Expr, variable: Sym) -> int | None:
    """The integer `c`, if the index is `variable + c`."""
    match folded(index):
        case Add((Num(value), other) | (other, Num(value))) if other is variable and value.denominator == 1:
            return int(value)
        case other if other is variable:
            return 0
    return None


def recurrences(assumptions: Iterable[Expr], sequences: Collection[str], problem: Problem) -> dict[str, Recurrence]:
    """At most one for each of these names, each of which has one index."""
    found: dict[str, Recurrence] = {}
    for candidate in sorted((each for part in assumptions for each in _read(part)), key=lambda each: each.is_mean):
        is_needed = not candidate.is_mean or not candidate.value.free.isdisjoint(found)
        fits = candidate.name in problem.random or not problem.is_random(candidate.value)
        if candidate.name in sequences and candidate.name not in found and is_needed and fits:
            is_taken = any(candidate.statement is other.statement for other in found.values())
            if not is_taken and _is_well_founded(extended := found | {candidate.name: candidate}):
                found = extended
    return found


def _read(statement: Expr) -> Iterator[Recurrence]:
    match statement:
        case ForAll((Variable(index) as variable,), Rel("==", left, right)):
            match variable.facts:
                case (integer, Rel(">=", bounded, Num(start))) if integer is whole(index) and bounded is index:
                    for side, value in ((left, right), (right, left)):
                        is_mean = isinstance(side, (Moment, Conditional)) and side.kind == "E"
                        match side.children[0] if is_mean else side:
                            case Index(Sym(name), (position,)) if (offset := offset_of(position, index)) is not None:
                                if start.denominator == 1 and 0 <= start + offset <= MOST_OFFSET + 1:
                                    yield Recurrence(name, index, offset, int(start), value, is_mean, statement)


def _is_well_founded(rules: dict[str, Recurrence]) -> bool:
    """Whether each member is given by earlier ones, and by those at its own index of sequences that come before."""
    at_once: dict[str, set[str]] = {name: set() for name in rules}
    for rule in rules.values():
        bindings = [node for node in rule.value.walk() if isinstance(node, Binding)]
        if any(binding.index is rule.time for binding in bindings):
            return False
        for node in rule.value.walk():
            if isinstance(node, Index) and isinstance(node.base, Sym) and node.base.name in rules:
                latest = _latest(node.indices[0], rule, bindings)
                if latest is None or latest > rule.offset:
                    return False
                if latest == rule.offset:
                    at_once[rule.name].add(node.base.name)
    try:
        TopologicalSorter(at_once).prepare()
    except CycleError:
        return False
    return True


def _latest(position: Expr, rule: Recurrence, bindings: list[Binding]) -> int | None:
    """An integer `c` such that a position is at most `time + c`, wherever the rule applies."""
    if isinstance(position, Num):
        return rule.offset - 1 if position.value < rule.start + rule.offset else None
    own = [binding for binding in bindings if binding.index is position]
    if not own:
        return offset_of(position, rule.time)
    stops = [offset_of(loop.stop, rule.time) if isinstance(loop, Loop) else None for loop in own]
    is_bound = position.free.isdisjoint(rule.value.free)
    return max(stop - 1 for stop in stops if stop is not None) if is_bound and None not in stops else None
