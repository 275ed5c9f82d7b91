r"""The probabilities of events that are made of a few others by `\cap`, `\cup`, `\setminus` and complements.

Each is a signed sum of the probabilities of intersections, by inclusion and exclusion. Nothing more is known of those
than that no cell of their Venn diagram has a negative mass.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations

from mfproofs.documents.deciding.laws import is_counted, is_whole
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    ZERO,
    Node,
    factors,
    joined,
    make,
    name,
    number,
    replace,
    substitute,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.lowering.chance import is_ambiguous, is_complement
from mfproofs.documents.meaning.named import INDICATORS
from mfproofs.documents.meaning.patterns import OPPOSITES, occurrences, outside_moments, relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_MOST_EVENTS = 3
_EVENT_LETTERS = ("A", "B", "C", "D", "E", "F", "G", "Omega")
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
    named = {leaf for term in terms for leaf in _leaves(_event(term, frozenset()))}
    events = {term: _event(term, named) for term in terms}
    simple = list(dict.fromkeys(leaf for term in ours for leaf in _leaves(events[term])))
    events = {term: event for term, event in events.items() if set(_leaves(event)) <= set(simple)}
    if len(simple) > _MOST_EVENTS or not _are_events(events):
        return None
    diagram = _Diagram(ours[0].parts[0], simple)
    values = {term: diagram.probability(event) for term, event in events.items()}
    masses = tuple(relation(diagram.mass(cell.__eq__), ">=", ZERO) for cell in diagram.cells)
    return {term: value for term, value in values.items() if term != value}, masses


def by_indicators(job: Job) -> Iterator[tuple[Node, Node]]:
    """Beside a mean or a sum, probabilities and means on events as means of products of indicators."""
    nodes = list(job.goal.walk())
    has_events = any(is_probability(node) or _indicated(node) for node in nodes)
    if not has_events or not (job.goal.kinds & {"moment", "fold"} or _has_many_events(job.goal)):
        return
    fixed = outside_moments(job.goal).union(job.lexicon.constants, job.lexicon.integers, *(n.binds for n in nodes))
    events = (leaf for node in filter(is_probability, nodes) for leaf in _leaves(_event(node, ())))
    if any(leaf.free <= fixed - set(job.lexicon.random) for leaf in events):
        # It would be taken to be sure or impossible.
        return
    nodes += [node for premise in job.premises for node in premise.relation.walk()]
    arguments = [_event(node, ()) if is_probability(node) else _read(_indicated(node), ()) for node in nodes]
    named = frozenset(leaf for event in arguments for leaf in _leaves(event)) - {NOTHING}
    for node in dict.fromkeys(nodes):
        if is_probability(node):
            event = _event(node, named)
            event, condition = event.parts if event.kind == "if" else (event, NOTHING)
            if all(map(_is_event, _leaves(make("and", event, condition or event)))):
                yield node, _mean_on(indicator_of(event), condition)
        elif node.kind == "moment" and node.text == "E" and node.parts[1] and not node.parts[0]:
            if set(_leaves(condition := _read(node.parts[1], named))) <= named:
                yield node, _mean_on(node.parts[2], condition)
        elif (event := _indicated(node)) and (value := indicator_of(_read(event, named))) != node:
            yield node, value


def one_value_each(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""In an equation, `\sum_{i=1}^K g_i \mathbb{1}\{A = i\}` is `g_A`: the sum is over all the values of `A`."""
    for total in (node for node in job.goal.walk() if node.text == "sum" and node.binds and job.goal.text == "="):
        index, body, inner = total.parts[0].parts[0], total.parts[2], NOTHING
        if body.text == "sum" and body.kind == "fold" and index.text not in make("list", *body.parts[:2]).free:
            inner, body = body, body.parts[2]
        for test in (
            each for each in factors(body) if _indicated(each).text == "=" and (is_whole(total) or is_counted(total))
        ):
            values = [side for side in _indicated(test).parts if index.text not in side.free]
            if index in _indicated(test).parts and len(values) == 1 and values[0].kind in ("sub", "label", "call"):
                rest = substitute(replace(body, test, ONE), {index.text: values[0]})
                yield total, inner.having(*inner.parts[:2], rest) if inner else rest


def _has_many_events(step: Node) -> bool:
    return len({leaf for term in _probabilities(step) for leaf in _leaves(_event(term, ()))}) > _MOST_EVENTS


def _indicated(node: Node) -> Node:
    r"""The event of an indicator. The `n` of `\mathbf{1}_n` is a length."""
    if node.kind not in ("sub", "call") or node.parts[0].text not in INDICATORS:
        return NOTHING
    event = joined("list", list(node.parts[1:]))
    return event if all(map(_is_event, _leaves(_read(event, ())))) else NOTHING


def _is_event(leaf: Node) -> bool:
    r"""`\mathbb{P}(x)` and `\mathbb{P}(X)` may be densities."""
    is_named = leaf.kind != "call" and letter(stem(leaf)) in _EVENT_LETTERS
    return is_named or (leaf.kind == "relation" and all(leaf.parts)) or leaf.text in ("union", "intersection")


def _mean_on(term: Node, event: Node) -> Node:
    if not event:
        return make("moment", NOTHING, NOTHING, term, text="E")
    return make(
        "div", _mean_on(make("mul", term, indicator_of(event)), NOTHING), _mean_on(indicator_of(event), NOTHING)
    )


def membership(member: Node, members: Node) -> Node:
    """That it is in a set, as an event that is made of its being in the named sets."""

    def within(event: Node) -> Node:
        return event.map(within) if event.kind in ("and", "or", "not") else relation(member, "in", event)

    return within(_read(members, ()))


def indicator_of(event: Node) -> Node:
    """An event that is no inequality is where an unknown of its own is positive."""
    if event.kind == "not":
        return make("add", ONE, make("neg", indicator_of(event.parts[0])))
    if event.kind == "and":
        return joined("mul", [*map(indicator_of, event.parts)])
    if event.kind == "or":
        return indicator_of(make("not", make("and", *(make("not", part) for part in event.parts))))
    is_inequality = event.kind == "relation" and event.text in ("<", "<=")
    test = event if is_inequality else relation(make("named", event), ">", ZERO)
    return make("call", name(INDICATORS[0]), test)


def _probabilities(statement: Node) -> list[Node]:
    """Those outside any sum or mean. What one is conditioned on must be an event of which another is taken."""
    found = [node for node, around in occurrences(statement) if is_probability(node) and not around]
    plain = [term for term in found if "given" not in term.kinds]
    known = {leaf for term in plain for leaf in _leaves(_event(term, frozenset()))}

    def is_conditional(term: Node) -> bool:
        first = term.parts[1]
        is_stroke = len(term.parts) == 2 and (first.kind, first.text, len(first.parts)) == ("given", "|", 2)
        return is_stroke and "given" not in first.parts[0].kinds and set(_leaves(_read(first.parts[1], known))) <= known

    return [term for term in dict.fromkeys(found) if term in plain or is_conditional(term)]


def _are_events(events: dict[Node, Node]) -> bool:
    """`P(x, y)` may be a density, unless there is an operation on sets, or an event beside its opposite."""
    negated = {node.parts[0] for event in events.values() for node in event.walk() if node.kind == "not"}
    has_opposites = any(stem(each) or each in events.values() for each in negated)
    return has_opposites or any(map(are_combined, events))


def _event(term: Node, named: Iterable[Node]) -> Node:
    return _read(joined("list", list(term.parts[1:])), frozenset(named))


def _read(event: Node, named: Iterable[Node]) -> Node:
    """As a tree of `and`, `or`, `not` and `if`. A bar is a complement only of an event that is `named` without it."""
    if event.kind in ("set", "group") and len(event.parts) == 1:
        return _read(event.parts[0], named)
    if is_complement(event):
        return make("not", _read(event.parts[0], named))
    if event.kind == "relation" and event.text in (">", ">=", "!=") and len(event.parts) == 2:
        return make("not", relation(event.parts[0], OPPOSITES[event.text], event.parts[1]))
    if stem(event) and root(event).text.startswith(r"\bar{"):
        bare = replace(event, root(event), name(root(event).text.removeprefix(r"\bar{").removesuffix("}")))
        return make("not", bare) if bare in named else event
    if event.kind == "given" and event.text == "|" and len(event.parts) == 2:
        return make("if", *(_read(part, named) for part in event.parts))
    if event.kind == "list" or (event.kind == "infix" and event.text in _JOINTS and not is_ambiguous(event)):
        first, *rest = (_read(part, named) for part in event.parts)
        if event.text == r"\setminus":
            return make("and", first, *(make("not", part) for part in rest))
        return make("or" if event.text == r"\cup" else "and", first, *rest)
    return event


def _leaves(event: Node) -> Iterator[Node]:
    if event.kind in ("and", "or", "not", "if"):
        return chain.from_iterable(map(_leaves, event.parts))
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
