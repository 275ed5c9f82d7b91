"""The square of a sum, less its cross terms. Those often vanish for a reason that is not read; its squares do not."""

from collections.abc import Iterator

from mfproofs.documents.formulas import nodes
from mfproofs.documents.formulas.nodes import NOTHING, TWO, Node, make
from mfproofs.documents.meaning.patterns import relation


def without_cross_terms(node: Node) -> Node:
    """With each square of a sum as the sum of the squares, as it is if the terms are orthogonal or uncorrelated."""
    total = _squared_sum(node)
    if total.kind == "add":
        return make("add", *(nodes.replace(node, total, term) for term in _summands(total)))
    if total:
        return total.having(*total.parts[:-1], nodes.replace(node, total, total.parts[-1]))
    return node.map(without_cross_terms)


def _squared_sum(node: Node) -> Node:
    """The sum of which a node is the square, but for a norm and some factors. Else `NOTHING`."""
    inner = node.parts[0] if node.kind == "power" and node.parts[1] == TWO else NOTHING
    while inner.kind in ("norm", "abs", "neg", "mul", "div"):
        inner = inner.parts[-1 if inner.kind == "mul" else 0]
    return inner if inner.kind == "add" or inner.text == "sum" else NOTHING


def squares_within(step: Node) -> Iterator[Node]:
    """Each square of a sum beside the squares of its terms, as a witness to those."""
    return (relation(node, "=", without_cross_terms(node)) for node in dict.fromkeys(step.walk()) if _squared_sum(node))


def _summands(term: Node) -> list[Node]:
    return [each for part in term.parts for each in _summands(part)] if term.kind in ("add", "neg") else [term]
