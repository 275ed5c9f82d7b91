"""Events and sets as products of indicators, which a finite model of a mean or a sum can hold."""

from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.events import event_of, has_many_events, leaves, read_event
from mfproofs.documents.deciding.unsaid.laws import is_counted, is_whole, rest_of_one
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    ZERO,
    Node,
    factors,
    joined,
    make,
    name,
    replace,
    substitute,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.named import INDICATORS
from mfproofs.documents.meaning.patterns import outside_moments, relation
from mfproofs.documents.meaning.ranks import letter, stem

_EVENT_LETTERS = ("A", "B", "C", "D", "E", "F", "G", "Omega")


def by_indicators(job: Job) -> Iterator[tuple[Node, Node]]:
    """Beside a mean or a sum, probabilities and means on events as means of products of indicators."""
    nodes = list(job.goal.walk())
    has_events = any(is_probability(node) or _indicated(node) for node in nodes)
    if not has_events or not (job.goal.kinds & {"moment", "fold"} or has_many_events(job.goal)):
        return
    fixed = outside_moments(job.goal).union(job.lexicon.constants, job.lexicon.integers, *(n.binds for n in nodes))
    events = (leaf for node in filter(is_probability, nodes) for leaf in leaves(event_of(node, ())))
    if any(leaf.free <= fixed - set(job.lexicon.random) for leaf in events):
        # It would be taken to be sure or impossible.
        return
    nodes += [node for premise in job.premises for node in premise.relation.walk()]
    arguments = [event_of(node, ()) if is_probability(node) else read_event(_indicated(node), ()) for node in nodes]
    named = frozenset(leaf for event in arguments for leaf in leaves(event)) - {NOTHING}
    for node in dict.fromkeys(nodes):
        if is_probability(node):
            event = event_of(node, named)
            event, condition = event.parts if event.kind == "if" else (event, NOTHING)
            if all(map(_is_event, leaves(make("and", event, condition or event)))):
                yield node, _mean_on(indicator_of(event), condition)
        elif node.kind == "moment" and node.text == "E" and node.parts[1] and not node.parts[0]:
            if set(leaves(condition := read_event(node.parts[1], named))) <= named:
                yield node, _mean_on(node.parts[2], condition)
        elif (event := _indicated(node)) and (value := indicator_of(read_event(event, named))) != node:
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


def _indicated(node: Node) -> Node:
    r"""The event of an indicator. The `n` of `\mathbf{1}_n` is a length."""
    if node.kind not in ("sub", "call") or node.parts[0].text not in INDICATORS:
        return NOTHING
    event = joined("list", list(node.parts[1:]))
    return event if all(map(_is_event, leaves(read_event(event, ())))) else NOTHING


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

    return within(read_event(members, ()))


def indicator_of(event: Node) -> Node:
    """An event that is no inequality is where an unknown of its own is positive."""
    if event.kind == "not":
        return rest_of_one(indicator_of(event.parts[0]))
    if event.kind == "and":
        return joined("mul", [*map(indicator_of, event.parts)])
    if event.kind == "or":
        return indicator_of(make("not", make("and", *(make("not", part) for part in event.parts))))
    is_inequality = event.kind == "relation" and event.text in ("<", "<=")
    test = event if is_inequality else relation(make("named", event), ">", ZERO)
    return make("call", name(INDICATORS[0]), test)
