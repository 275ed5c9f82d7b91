"""The values of a statement's generic names at which it speaks of the terms of a step.

Each call, entry, norm or mean in the statement is a trigger, which is matched against the step's. Matches that agree
are joined, so that `f(x)` and `f(y)` may give values to both names.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.meaning.patterns import affine, everywhere, instance, match, occurrences, script_names
from mfproofs.documents.meaning.ranks import stem

Operands: TypeAlias = Mapping[str, Sequence[tuple[Node, tuple[Node, ...]]]]
"""The parts of some trees by their stems, each with the binders around it."""

_UNNAMED = ("norm", "inner", "abs", "moment", "gradient", "function")
COUNTERS = frozenset("ijkmn")
"""The letters that count even where they are no scripts."""

_MOST_MATCHES, _MOST_JOINED, _MOST_USED = 12, 60, 3


class PremiseInstance(NamedTuple):
    """Values of generic names, which may hold the variables of the binders `around` the terms that gave them.

    Its `novelty` counts the triggers that it makes new terms, or the same term, which leaves it little to say.
    """

    values: dict[str, Node]
    around: tuple[Node, ...] = ()
    novelty: int = 0

    def of(self, statement: Node) -> Node:
        return everywhere(instance(statement, self.values), self.around)


def operands(trees: Iterable[Node]) -> Operands:
    found: dict[str, list[tuple[Node, tuple[Node, ...]]]] = {}
    for tree in trees:
        for node, around in occurrences(tree):
            found.setdefault(stem(node), []).append((node, around))
    return found


def bound_by(around: tuple[Node, ...]) -> frozenset[str]:
    return frozenset[str]().union(*(binder.binds for binder in around))


def counters(statement: Node) -> frozenset[str]:
    return script_names(statement) | COUNTERS


def triggers(statement: Node, generic: frozenset[str]) -> list[Node]:
    """The named ones first."""
    terms = [node for node, _ in occurrences(statement) if node.parts and node.free & generic]
    return [*filter(stem, terms), *(node for node in terms if node.kind in _UNNAMED)]


def matches(
    statement: Node, generic: frozenset[str], patterns: Iterable[Node], among: Operands
) -> Iterator[PremiseInstance]:
    """One for each way in which a single pattern is a term of the step."""
    indices, seen = generic & counters(statement), []
    for pattern in dict.fromkeys(patterns):
        for node, around in among.get(stem(pattern), ()):
            values: dict[str, Node] = {}
            if not match(pattern, node, generic, values) or (statement.free - generic) & bound_by(around):
                continue
            if not stem(pattern) and not all(_may_count(values[text]) for text in indices & values.keys()):
                continue
            key = values, [binder.parts[:2] for binder in around if not binder.binds or binder.binds & node.free]
            if key not in seen:
                seen.append(key)
                yield PremiseInstance(values, around)


def _may_count(value: Node) -> bool:
    return affine(value) is not None or value.kind == "sub"


def best(statement: Node, generic: frozenset[str], patterns: Iterable[Node], among: Operands) -> list[PremiseInstance]:
    """Those that bring in the fewest new terms first. None is a part of an earlier one."""
    single = list(islice(matches(statement, generic, patterns, among), _MOST_MATCHES))
    found = list(single)
    for each in found:
        if len(found) < _MOST_JOINED:
            found += [both for other in single if (both := _joined(each, other)) and both not in found]
    known = {node for placed in among.values() for node, _ in placed}
    terms = list(dict.fromkeys(triggers(statement, generic)))
    # A name that is left as it is must not be taken for a variable of the step that has the same letter.
    found = [each for each in found if not (statement.free - each.values.keys()) & bound_by(each.around)]
    rated = (
        each._replace(novelty=len(terms) - len(known.intersection(instance(term, each.values) for term in terms)))
        for each in found
    )
    kept: list[PremiseInstance] = []
    for each in sorted(rated, key=lambda each: each.novelty):
        if not any(each.values.items() < other.values.items() for other in kept):
            kept.append(each)
    return kept


def fittest(ranked: Sequence[PremiseInstance]) -> list[PremiseInstance]:
    """The first few. Values for several names can be combined in many ways, of which only the best are of use."""
    return [each for each in ranked if len(each.values) < 2 or each.novelty == ranked[0].novelty][:_MOST_USED]


def _joined(first: PremiseInstance, second: PremiseInstance) -> PremiseInstance | None:
    """Both together, if the second gives a value to another name, and lies within the same binders."""
    values = first.values | second.values
    if len(values) == len(first.values) or not first.values.items() <= values.items():
        return None
    outer, inner = sorted((first.around, second.around), key=len)
    is_within = all(ours.parts[:-1] == theirs.parts[:-1] for ours, theirs in zip(outer, inner, strict=False))
    is_captured = any(
        value.free & (bound_by(inner) - bound_by(each.around))
        for each in (first, second)
        for value in each.values.values()
    )
    return PremiseInstance(values, inner) if is_within and not is_captured else None
