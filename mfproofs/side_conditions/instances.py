"""Which facts bear on a statement, and at which values a universal fact is worth stating."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple, cast

from mfproofs.heuristics.relevance import reached
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.rewriting import Slot, slots, universals
from mfproofs.kernel.consequences import Specialisation
from mfproofs.side_conditions.matching import Values, matched
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Binding, Expr, Fold, ForAll, Index, Loop, Member, Sym, Variable

_MOST_INSTANCES, _MOST_WITNESSES = 40, 6
_ALWAYS = frozenset({""})
"""What a fact with no subject is about."""


class Fact(NamedTuple):
    """One part of an assumption, with its loops if it is about every index, and the names whose values it ties."""

    loops: tuple[Loop, ...]
    statement: Expr
    subjects: frozenset[str]
    names: frozenset[str]
    assumption: Expr
    position: int


class UnboundedFact(NamedTuple):
    """One part of an assumption that is about infinitely many values."""

    bindings: tuple[Binding, ...]
    statement: Expr
    assumption: Expr
    position: int


@lru_cache(maxsize=1 << 12)
def parts_of(assumption: Expr) -> tuple[Fact, ...]:
    """The parts that are about one point, or about finite ranges."""
    return tuple(
        Fact(loops, part, _subjects(part) & assumption.free, Fold("all", loops, part).free, assumption, position)
        for position, (bindings, part) in enumerate(universals(assumption, assumption.free))
        if len(loops := tuple(binding for binding in bindings if isinstance(binding, Loop))) == len(bindings)
    )


@lru_cache(maxsize=1 << 12)
def unbounded_parts_of(assumption: Expr) -> tuple[UnboundedFact, ...]:
    parts = enumerate(universals(assumption, assumption.free)) if ForAll in assumption.kinds else ()
    return tuple(
        UnboundedFact(bindings, part, assumption, position)
        for position, (bindings, part) in parts
        if any(isinstance(binding, Variable) for binding in bindings)
    )


def relevant(facts: Iterable[Fact], names: frozenset[str]) -> list[Fact]:
    """The facts that are about these names, or about names that such a fact brings in."""
    return reached(facts, names | _ALWAYS, lambda fact: fact.subjects or _ALWAYS, lambda fact: fact.names)


def instances(fact: Fact, read_at: dict[Slot, dict[Expr, None]]) -> Iterator[Specialisation]:
    """The fact at the indices where its arrays are read. An index that nothing suggests starts its range."""
    choices: dict[Expr, dict[Expr, None]] = {loop.index: {} for loop in fact.loops}
    for slot, index in slots(fact.statement):
        if isinstance(index, Sym) and index in choices:
            choices[index] |= read_at.get(slot, {})
    for values in islice(product(*(choices[loop.index] or [None] for loop in fact.loops)), _MOST_INSTANCES):
        yield Specialisation(fact.assumption, fact.position, _completed(fact.loops, values))


def triggered(fact: UnboundedFact, read_at: dict[Slot, dict[Expr, None]], context: Context) -> Iterator[Specialisation]:
    """The fact at the values that make the arguments of its functions ones that have come up."""
    names = [binding.index.name for binding in fact.bindings]
    triggers = [(slot, argument) for slot, argument in slots(fact.statement) if argument.free.intersection(names)]
    found: list[Values] = [{}]
    # A compound argument that matches says most. Where none does, the plain ones still give values.
    for slot, argument in sorted(triggers, key=lambda trigger: -trigger[1].size):
        for values in [values for values in found if not argument.free.intersection(names) <= values.keys()]:
            matches = (matched(argument, term, frozenset(names), values, context) for term in read_at.get(slot, ()))
            found += (more for more in matches if more is not None and more not in found)
    complete = (values for values in found if len(values) == len(names))
    for values in islice(complete, _MOST_INSTANCES):
        yield Specialisation(fact.assumption, fact.position, tuple(values[name] for name in names))


def witnesses(loops: tuple[Loop, ...], context: Context) -> Iterator[tuple[Expr, ...]]:
    """A few values that the indices may well take: those of free indices, and the first two of each range."""
    known = [fact for fact in context.facts if isinstance(fact, Member) and fact.space == "range"]
    choices = (
        [*(fact.element for fact in known if fact.args[1] is loop.stop), loop.start, loop.start + 1] for loop in loops
    )
    return (_completed(loops, values) for values in islice(product(*choices), _MOST_WITNESSES))


@lru_cache(maxsize=1 << 13)
def _completed(loops: tuple[Loop, ...], values: tuple[Expr | None, ...]) -> tuple[Expr, ...]:
    """The values, with the start of its range for a missing one. Those taken from a range may name earlier indices."""
    chosen: dict[str, Expr] = {}
    for loop, value in zip(loops, values, strict=True):
        is_own = value is None or value in (loop.start, loop.start + 1)
        chosen[loop.index.name] = substitute(value or loop.start, chosen) if is_own else cast(Expr, value)
    return tuple(chosen.values())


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
