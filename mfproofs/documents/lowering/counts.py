r"""Limits of sums that are more than a letter, such as `n_k` and `|S|`, and the `k^*` of `k \ne k^*`, as integers."""

from collections.abc import Iterator, Mapping, Sequence

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node, items, name, terms, unsigned
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import affine
from mfproofs.documents.meaning.ranks import stem

_WHOLE = ("abs", "floor", "ceil")


def counts(trees: Sequence[Node]) -> dict[Node, Node]:
    """A name for each that has one value throughout: no part of it is bound, or stands where it may vary."""
    nodes = [node for tree in trees if "fold" in tree.kinds for node in tree.walk()]
    found = dict.fromkeys(count for node in nodes if node.kind == "fold" for count in _counts(node))
    if not found:
        return {}
    nodes = [node for tree in trees for node in tree.walk()]
    varying = {part for node in nodes if _may_vary(node) for part in node.walk()}
    scopes = ((node.binds, scope) for node in nodes if node.binds for scope in node.parts[1:])
    varying.update(part for bound, scope in scopes for part in scope.walk() if part in found and bound & part.free)
    return {count: name(latex(count)) for count in found if count not in varying}


def with_counts(node: Node, named: Mapping[Node, Node]) -> Node:
    if not named:
        return node
    return named.get(node) or node.map(lambda part: with_counts(part, named))


def _counts(fold: Node) -> Iterator[Node]:
    """Those in its limits, and a particular index that it leaves out."""
    domain, conditions, _ = fold.parts
    ends = domain.parts[1:] if domain.kind == "range" else ()
    if ends or (domain.kind == "member" and not domain.parts[1]):
        ends += tuple(
            each.parts[1] for each in items(conditions) if each.text == "!=" and each.parts[0] == domain.parts[0]
        )
    for term in (term for end in ends for term in terms(end)):
        count = unsigned(term)
        if affine(count) is None and (stem(count) or count.kind in _WHOLE) and "unread" not in count.kinds:
            yield count


def _may_vary(node: Node) -> bool:
    is_unbound = node.kind in ("fold", "integral") and not node.binds & node.parts[-1].free and node.text != "sum"
    return is_unbound or node.kind in ("moment", "derivative", "gradient") or is_probability(node)
