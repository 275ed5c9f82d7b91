r"""Limits of sums that are more than a letter, such as `n_k`, `N(t)` and `|S|`, as integers with names of their own."""

from collections.abc import Iterator, Mapping, Sequence

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node, name, terms, unsigned
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import affine
from mfproofs.documents.meaning.ranks import stem

_WHOLE = ("abs", "floor", "ceil")


def counts(trees: Sequence[Node]) -> dict[Node, Node]:
    """A name for each that has one value throughout: no part of it is bound, or stands where it may vary."""
    nodes = [node for tree in trees if "range" in tree.kinds for node in tree.walk()]
    found = dict.fromkeys(count for node in nodes if node.kind == "range" for count in _counts(node))
    if not found:
        return {}
    nodes = [node for tree in trees for node in tree.walk()]
    bound = frozenset[str]().union(*(node.binds for node in nodes))
    varying = {part for node in nodes if _may_vary(node) for part in node.walk()}
    return {count: name(latex(count)) for count in found if bound.isdisjoint(count.names) and count not in varying}


def with_counts(node: Node, named: Mapping[Node, Node]) -> Node:
    if not named:
        return node
    return named.get(node) or node.map(lambda part: with_counts(part, named))


def _counts(limits: Node) -> Iterator[Node]:
    for term in (term for end in limits.parts[1:] for term in terms(end)):
        count = unsigned(term)
        if affine(count) is None and (stem(count) or count.kind in _WHOLE) and "unread" not in count.kinds:
            yield count


def _may_vary(node: Node) -> bool:
    is_unbound = node.kind in ("fold", "integral") and not node.binds & node.parts[-1].free and node.text != "sum"
    return is_unbound or node.kind in ("moment", "derivative", "gradient") or is_probability(node)
