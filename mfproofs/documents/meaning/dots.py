r"""`a_1 + \dots + a_n` as a sum, and likewise products and columns, from what its first and last terms share."""

from mfproofs.documents.formulas.nodes import (
    NOTHING,
    Node,
    fresh,
    joined,
    make,
    name,
    number,
    substitute,
    without_spans,
)

_FOLDS = {"add": "sum", "mul": "prod"}


def without_dots(node: Node) -> Node:
    """The same sum, product or column with a fold in place of its dots, if the pattern is plain."""
    if node.kind == "matrix":
        cells = [row.parts[0] for row in node.parts if len(row.parts) == 1]
        found = _folded(cells, "column") if len(cells) == len(node.parts) else cells
        return found[0] if len(found) == 1 and found[0].text == "column" else node
    if node.kind not in _FOLDS or not any(part.kind == "dots" for part in node.parts):
        return node
    return joined(node.kind, _folded(list(node.parts), _FOLDS[node.kind])).at(node.span)


def _folded(parts: list[Node], operator: str) -> list[Node]:
    gap = next((k for k, part in enumerate(parts) if part.kind == "dots"), 0)
    if not 0 < gap < len(parts) - 1:
        return parts
    index = name(fresh("j", frozenset[str]().union(*(part.names for part in parts))))
    ends: set[tuple[Node, Node]] = set()
    pattern = _shared(parts[gap - 1], parts[gap + 1], index, ends)
    if len(ends) != 1:
        return parts
    (first, last), start = ends.pop(), gap - 1
    if first.kind not in ("number", "add") or last.kind not in ("name", "add", "number") or "." in first.text:
        return parts
    while first.kind == "number" and start:
        earlier = number(int(first.text) - 1)
        if parts[start - 1] != substitute(pattern, {index.text: earlier}):
            break
        first, start = earlier, start - 1
    if start and operator != "column" and _shared(parts[start - 1], parts[start], index, set()) == pattern:
        # As in `a_1 + a_3 + \dots`, the steps are not of one.
        return parts
    fold = without_spans(make("fold", make("range", index, first, last), NOTHING, pattern, text=operator))
    return [*parts[:start], fold, *_folded(parts[gap + 2 :], operator)]


def _shared(first: Node, last: Node, index: Node, ends: set[tuple[Node, Node]]) -> Node:
    """What two trees have in common, with the index where they differ. The pairs that differ are put in `ends`."""
    if first == last:
        return first
    if first.parts and (first.kind, first.text, len(first.parts)) == (last.kind, last.text, len(last.parts)):
        pairs = zip(first.parts, last.parts, strict=True)
        return Node(first.kind, first.text, tuple(_shared(a, b, index, ends) for a, b in pairs))
    ends.add((first, last))
    return index
