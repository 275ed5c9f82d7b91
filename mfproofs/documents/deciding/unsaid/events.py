r"""The probabilities of events that are made of a few others by `\cap`, `\cup`, `\setminus` and complements.

Each is a signed sum of the probabilities of intersections, by inclusion and exclusion. Nothing more is known of those
than that no cell of their Venn diagram has a negative mass.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations

from mfproofs.documents.formulas.nodes import (
    ONE,
    ZERO,
    Node,
    joined,
    make,
    name,
    number,
    replace,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.lowering.chance import is_ambiguous, is_complement
from mfproofs.documents.meaning.patterns import OPPOSITES, occurrences, relation
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.usage import root

_MOST_EVENTS = 3
_JOINTS = (r"\cap", r"\cup", r"\setminus")

Cell = frozenset[Node]
"""The simple events that happen in one cell of the diagram."""


def are_combined(step: Node) -> bool:
    """Whether it has the probability of an intersection, a union or a difference."""
    return any(node.kind == "infix" and node.text in _JOINTS for term in _probabilities(step) for node in term.walk())


def algebra(job: Job) -> tuple[dict[Node, Node], tuple[Node, ...]] | None:
    """The value of each probability of the step's events, here and in its premises, and what holds of those values."""
    ours = _probabilities(job.goal)
    theirs = [term for premise in job.premises for term in _probabilities(premise.relation)]
    if not ours or any(term.parts[0] != ours[0].parts[0] for term in ours):
        return None
    terms = [term for term in dict.fromkeys([*ours, *theirs]) if term.parts[0] == ours[0].parts[0]]
    named = {leaf for term in terms for leaf in leaves(event_of(term, frozenset()))}
    events = {term: event_of(term, named) for term in terms}
    simple = list(dict.fromkeys(leaf for term in ours for leaf in leaves(events[term])))
    events = {term: event for term, event in events.items() if set(leaves(event)) <= set(simple)}
    if len(simple) > _MOST_EVENTS or not _are_events(events):
        return None
    diagram = _Diagram(ours[0].parts[0], simple)
    values = {term: diagram.probability(event) for term, event in events.items()}
    masses = tuple(relation(diagram.mass(cell.__eq__), ">=", ZERO) for cell in diagram.cells)
    return {term: value for term, value in values.items() if term != value}, masses


def has_many_events(step: Node) -> bool:
    return len({leaf for term in _probabilities(step) for leaf in leaves(event_of(term, ()))}) > _MOST_EVENTS


def _probabilities(statement: Node) -> list[Node]:
    """Those outside any sum or mean. What one is conditioned on must be an event of which another is taken."""
    found = [node for node, around in occurrences(statement) if is_probability(node) and not around]
    plain = [term for term in found if "given" not in term.kinds]
    known = {leaf for term in plain for leaf in leaves(event_of(term, frozenset()))}

    def is_conditional(term: Node) -> bool:
        first = term.parts[1]
        is_stroke = len(term.parts) == 2 and (first.kind, first.text, len(first.parts)) == ("given", "|", 2)
        return (
            is_stroke
            and "given" not in first.parts[0].kinds
            and set(leaves(read_event(first.parts[1], known))) <= known
        )

    return [term for term in dict.fromkeys(found) if term in plain or is_conditional(term)]


def _are_events(events: dict[Node, Node]) -> bool:
    """`P(x, y)` may be a density, unless there is an operation on sets, or an event beside its opposite."""
    negated = {node.parts[0] for event in events.values() for node in event.walk() if node.kind == "not"}
    has_opposites = any(stem(each) or each in events.values() for each in negated)
    return has_opposites or any(map(are_combined, events))


def event_of(term: Node, named: Iterable[Node]) -> Node:
    return read_event(joined("list", list(term.parts[1:])), frozenset(named))


def read_event(event: Node, named: Iterable[Node]) -> Node:
    """As a tree of `and`, `or`, `not` and `if`. A bar is a complement only of an event that is `named` without it."""
    if event.kind in ("set", "group") and len(event.parts) == 1:
        return read_event(event.parts[0], named)
    if is_complement(event):
        return make("not", read_event(event.parts[0], named))
    if event.kind == "relation" and event.text in (">", ">=", "!=") and len(event.parts) == 2:
        return make("not", relation(event.parts[0], OPPOSITES[event.text], event.parts[1]))
    if stem(event) and root(event).text.startswith(r"\bar{"):
        bare = replace(event, root(event), name(root(event).text.removeprefix(r"\bar{").removesuffix("}")))
        return make("not", bare) if bare in named else event
    if event.kind == "given" and event.text == "|" and len(event.parts) == 2:
        return make("if", *(read_event(part, named) for part in event.parts))
    if event.kind == "list" or (event.kind == "infix" and event.text in _JOINTS and not is_ambiguous(event)):
        first, *rest = (read_event(part, named) for part in event.parts)
        if event.text == r"\setminus":
            return make("and", first, *(make("not", part) for part in rest))
        return make("or" if event.text == r"\cup" else "and", first, *rest)
    return event


def leaves(event: Node) -> Iterator[Node]:
    if event.kind in ("and", "or", "not", "if"):
        return chain.from_iterable(map(leaves, event.parts))
    return iter([event])


def _happens(event: Node, cell: Cell) -> bool:
    if event.kind in ("and", "or"):
        return (all if event.kind == "and" else any)(_happens(part, cell) for part in event.parts)
    return not _happens(event.parts[0], cell) if event.kind == "not" else event in cell


class _Diagram:
    def __init__(self, head: Node, simple: list[Node]) -> None:
        self.head, self.simple = head, simple
        self.cells = [frozenset(some) for count in range(len(simple) + 1) for some in combinations(simple, count)]

    def probability(self, event: Node) -> Node:
        if event.kind == "if":
            return make("div", self.probability(make("and", *event.parts)), self.probability(event.parts[1]))
        return self.mass(lambda cell: _happens(event, cell))

    def mass(self, includes: Callable[[Cell], bool]) -> Node:
        """Of some cells, by Möbius inversion."""
        summands = []
        for cell in self.cells:
            count = sum((-1) ** len(cell - other) for other in self.cells if other <= cell and includes(other))
            if count:
                term = self._intersection(cell)
                term = term if abs(count) == 1 else make("mul", number(abs(count)), term)
                summands.append(term if count > 0 else make("neg", term))
        return joined("add", summands or [ZERO])

    def _intersection(self, cell: Cell) -> Node:
        members = [event for event in self.simple if event in cell]
        if len(members) > 1:
            members = [event if stem(event) else make("set", event) for event in members]
        return make("call", self.head, joined("infix", members, r"\cap")) if members else ONE
