"""Which facts bear on a statement: those that are linked to it through the names that they share."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

_Fact = TypeVar("_Fact", bound=Hashable)


def reached(
    facts: Iterable[_Fact],
    start: Iterable[Hashable],
    is_about: Callable[[_Fact], Iterable[Hashable]],
    brings_in: Callable[[_Fact], Iterable[Hashable]],
) -> list[_Fact]:
    """The facts that are about a name in `start`, or about one that such a fact brings in, the nearest first."""
    names, waiting, chosen = set(start), list(facts), list[_Fact]()
    while nearest := [fact for fact in waiting if not names.isdisjoint(is_about(fact))]:
        chosen += nearest
        waiting = [fact for fact in waiting if names.isdisjoint(is_about(fact))]
        names.update(*map(brings_in, nearest))
    return chosen


def connected(
    facts: Sequence[_Fact], start: Iterable[Hashable], mentions: Callable[[_Fact], Iterable[Hashable]]
) -> list[_Fact]:
    """The same in the facts' own order, where a fact is about all that it mentions.

    >>> connected(["yw", "z", "xy"], "x", set)
    ['yw', 'xy']
    """
    chosen = set(reached(facts, start, mentions, mentions))
    return [fact for fact in facts if fact in chosen]
