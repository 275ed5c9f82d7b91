"""The assumptions that can define a sequence, member by member.

By the recursion theorem, a table of first members goes on in just one way under such equations, provided that no
member depends on itself, which is checked here, and that each right side is defined, which is left to be proved.
"""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.lowering import folded
from mfproofs.language.shapes import shape_of
from mfproofs.terms.probability import Conditional, Each, Joint
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Add,
    Binding,
    Expr,
    ForAll,
    Index,
    Loop,
    Member,
    Moment,
    Num,
    Rel,
    Sym,
    Variable,
    all_of,
    eq,
    whole,
)

MOST_OFFSET = 2


class Recurrence(NamedTuple):
    """`name[time + offset] == value`, for every integer `time` from `start` on.

    One that has a `mean` on its left says only that this is the member's mean. Beyond its table, the member
    is then that mean.
    """

    name: str
    time: Sym
    offset: int
    start: int
    value: Expr
    mean: Moment | Conditional | None
    statement: ForAll

    def beyond(self, length: int) -> Expr:
        """The statement that it gives the members after a table of that length."""
        later = Variable(self.time, all_of((whole(self.time), self.time >= length - self.offset)))
        return ForAll((later,), eq(Index(Sym(self.name), (self.time + self.offset,)), self.value))

    def holds_beyond(self, problem: Problem) -> bool:
        """Whether its statement is true of the members that it defines: a mean is, if it is given all that it reads."""
        if not self.mean:
            return True
        given = self.mean.given if isinstance(self.mean, Conditional) else Joint(())
        if not isinstance(given, Joint) or not all(map(self._is_variable, given.parts)):
            return False
        known = (read for read in self._reads(problem) if any(self._covers(part, read) for part in given.parts))
        return replace(self.value, dict.fromkeys(known, ZERO)).free.isdisjoint(problem.random)

    def for_any_values(self, problem: Problem) -> tuple[Expr, tuple[Variable, ...]]:
        """The right side with a variable in place of each random one, and the bindings of those."""
        names = {read: Sym(f"_value{place}") for place, read in enumerate(self._reads(problem))}
        value = replace(self.value, dict[Expr, Expr](names.items()))
        if not (value.free.isdisjoint(problem.random) and value.kinds.isdisjoint((Moment, Conditional))):
            raise Unsupported("no model has a recurrence that reads independent noise in this way")
        shapes = ((name, shape_of(read, problem)) for read, name in names.items())
        return value, tuple(Variable(name, Member(name, "reals", shape) if shape else TRUE) for name, shape in shapes)

    def _reads(self, problem: Problem) -> list[Expr]:
        """The random variables on the right side that have no index, or one that is a step or two from the time."""
        reads: list[Expr] = [Sym(name) for name, variable in problem.random.items() if not variable.indices]
        entries = (node for node in self.value.walk() if isinstance(node, Index) and self._is_variable(node))
        families = {name for name, variable in problem.random.items() if len(variable.indices) == 1}
        return [
            read
            for read in (*reads, *(each for each in entries if each.base.free <= families))
            if read.free <= self.value.free
        ]

    def _is_variable(self, part: Expr) -> bool:
        """Whether it is a variable, a member near the time, or a list of all members so far. Those are defined."""
        match part:
            case Index(Sym(), (position,)):
                return (offset := offset_of(position, self.time)) is not None and self.start + offset >= 0
            case Each((Loop(index, Num(first), stop, where),), Index(Sym(), (position,))):
                return (
                    position is index and where is TRUE and first in (0, 1) and offset_of(stop, self.time) is not None
                )
        return isinstance(part, Sym)

    def _covers(self, part: Expr, read: Expr) -> bool:
        match part, read:
            case Each((Loop(_, Num(first), stop),), Index(family)), Index(base, (position,)) if base is family:
                step = offset_of(position, self.time) or 0
                return first <= self.start + step and step < (offset_of(stop, self.time) or 0)
        return part is read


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
    for candidate in sorted((each for part in assumptions for each in _read(part)), key=lambda each: bool(each.mean)):
        is_needed = not candidate.mean or not candidate.value.free.isdisjoint((*found, candidate.name))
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
                        mean = side if isinstance(side, (Moment, Conditional)) and side.kind == "E" else None
                        match mean.args[0] if mean else side:
                            case Index(Sym(name), (position,)) if (offset := offset_of(position, index)) is not None:
                                if start.denominator == 1 and 0 <= start + offset <= MOST_OFFSET + 1:
                                    yield Recurrence(name, index, offset, int(start), value, mean, statement)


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
