r"""One spelling for the probabilities and means of a step that are all under one measure."""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import NOTHING, Node, name
from mfproofs.documents.formulas.symbols import PROBABILITIES
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.lowering.chance import is_complement

_PROBABILITY = name(r"\mathbb{P}")
_OF_EVENTS = (r"\cap", r"\cup", r"\setminus", "union", "intersection")


def spellings(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`P` of evident events is a probability. A subscript that all probabilities share is left out."""
    ours = list(job.goal.walk())
    nodes = dict.fromkeys([*ours, *(node for premise in job.premises for node in premise.relation.walk())])
    heads = {node.parts[0] for node in ours if _is_of_event(node)}
    if len({_subscript(head) for head in heads}) == 1 and heads != {_PROBABILITY}:
        subscript = _subscript(min(heads, key=repr))
        if all(node.parts[0] == subscript for node in ours if node.kind == "moment"):
            for node in nodes if not subscript or _is_alone(subscript, heads, list(nodes)) else ():
                if node.kind == "call" and node.parts[0] in heads - {_PROBABILITY}:
                    yield node, node.having(_PROBABILITY, *node.parts[1:])
                elif node.kind == "moment" and subscript and node.parts[0] == subscript:
                    yield node, node.having(NOTHING, *node.parts[1:])
    elif not heads:
        yield from _without_subscript(job.goal)


def _without_subscript(step: Node) -> Iterator[tuple[Node, Node]]:
    """A mean whose subscript is written on one side of a step alone."""
    sides = [[node for node in side.walk() if node.kind == "moment"] for side in step.parts]
    for marked, plain in (sides, sides[::-1]):
        subscripts = {mean.parts[0] for mean in marked}
        is_dropped = plain and len(subscripts) == 1 and not any(mean.parts[0] for mean in plain)
        if is_dropped and _names_variables(marked[0].parts[0]):
            yield from ((mean, mean.having(NOTHING, *mean.parts[1:])) for mean in marked)


def _names_variables(subscript: Node) -> bool:
    r"""Whether it is as `x \sim p` and `z | x` are. A letter, a mark or an accent may tell one measure from another."""
    is_marked = any("{" in text and not text.startswith(r"\math") for text in subscript.names)
    return subscript.text in ("~", "|") and not is_marked


def _is_alone(subscript: Node, heads: set[Node], nodes: list[Node]) -> bool:
    """Whether the premises have no plain probability or mean, that the others would be confused with."""
    is_bound = any(node.binds & subscript.free for node in nodes)
    is_moved = any(node.kind in ("derivative", "gradient") for node in nodes)
    has_plain = any(is_probability(node) or (node.kind == "moment" and not node.parts[0]) for node in nodes)
    return len(heads) == 1 and not (is_bound or is_moved or has_plain)


def _subscript(head: Node) -> Node:
    if head.kind != "sub":
        return NOTHING
    return head.parts[1] if len(head.parts) == 2 else Node("list", "", head.parts[1:])


def _is_of_event(node: Node) -> bool:
    if node.kind != "call":
        return False
    head = node.parts[0].parts[0] if node.parts[0].kind == "sub" else node.parts[0]
    if head.text in PROBABILITIES:
        return True
    parts = (part for argument in node.parts[1:] for part in argument.walk())
    return head.text == "P" and any(
        each.kind == "relation" or each.text in _OF_EVENTS or is_complement(each) for each in parts
    )
