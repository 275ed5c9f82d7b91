r"""Conditional, joint and marginal laws that one letter stands for, as in `p(z | x) = p(x, z)/p(x)`."""

from collections.abc import Iterator

from mfproofs.documents.deciding.laws import is_whole
from mfproofs.documents.formulas.nodes import (
    ONE,
    Node,
    make,
)
from mfproofs.documents.meaning.patterns import everywhere, occurrences, relation
from mfproofs.documents.meaning.ranks import stem

_DENSITIES = ("p", "P", r"\mathbb{P}")


def by_joint_laws(node: Node) -> Node:
    """With each `p(a | b)` as `p(a, b)/p(b)`, and the arguments of each `p` in order."""
    node = node.map(by_joint_laws)
    if node.kind != "call" or node.parts[0].text not in _DENSITIES:
        return node
    density, *arguments = node.parts
    is_conditional = arguments[0].kind == "given" and arguments[0].text == "|" and len(arguments[0].parts) == 2
    events, given = (
        (_events(part) for part in arguments[0].parts) if is_conditional else (_events(make("list", *arguments)), [])
    )
    if not all(stem(event) or event.kind == "relation" for event in (*events, *given)):
        return node
    if any(event.kind == "relation" and event.text != "=" for event in (*events, *given)) and density.text == "p":
        return node

    def joint(some: list[Node]) -> Node:
        return make("call", density, *sorted(set(some), key=repr))

    return make("div", joint([*events, *given]), joint(given)) if given else joint(events)


def marginals(node: Node) -> Iterator[Node]:
    """That each joint law sums, over the whole domain of one of its variables, to the law of the others."""
    for total, around in occurrences(node):
        if total.binds and total.text in ("sum", "") and is_whole(total):
            for law in dict.fromkeys(total.parts[-1].walk()):
                others = [part for part in law.parts[1:] if part.text not in total.binds]
                is_joint = law.kind == "call" and law.parts[0].text in _DENSITIES and len(others) == len(law.parts) - 2
                if is_joint and not any(part.free & total.binds for part in others):
                    rest = law.having(law.parts[0], *others) if others else ONE
                    yield everywhere(relation(total.having(*total.parts[:-1], law), "=", rest), around)


def _events(node: Node) -> list[Node]:
    if node.kind in ("set", "list") or (node.kind == "infix" and node.text in (r"\cap", r"\wedge")):
        return [event for part in node.parts for event in _events(part)]
    return [node]
