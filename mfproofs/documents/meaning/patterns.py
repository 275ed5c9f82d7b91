"""Statements that hold for all values of some names, and their instances within a step."""

from collections.abc import Container, Iterator, Sequence

from mfproofs.documents.formulas.nodes import ONE, Node, joined, make, name, number, substitute, terms
from mfproofs.documents.meaning.ranks import stem

Affine = dict[str, int]
"""The integer coefficient of each name, with the constant under the empty name."""

BINDERS = ("fold", "integral", "moment")
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def affine(node: Node) -> Affine | None:
    """
    >>> affine(make("add", name("k"), number(-1)))
    {'k': 1, '': -1}
    """
    if node.kind == "name":
        return {node.text: 1}
    if node.kind == "number":
        return {"": int(node.text)} if node.text.isdigit() and len(node.text) < 9 else None
    if node.kind == "neg" or (node.kind == "mul" and len(node.parts) == 2 and node.parts[0].text.isdigit()):
        inner, scale = affine(node.parts[-1]), -1 if node.kind == "neg" else int(node.parts[0].text)
        return None if inner is None else {key: scale * value for key, value in inner.items()}
    if node.kind != "add":
        return None
    total: Affine = {}
    for part in map(affine, node.parts):
        if part is None:
            return None
        for key, value in part.items():
            total[key] = total.get(key, 0) + value
    return {key: value for key, value in total.items() if value}


def tidied(node: Node) -> Node:
    """An affine expression in one form, so that `k + 1 - 1` is `k`. Anything else is kept."""
    form = affine(node) if node.kind == "add" else None
    if form is None:
        return node
    found = []
    for key in sorted(form, key=lambda key: (not key, form[key] < 0, key)):
        size = abs(form[key])
        term = number(size) if not key else name(key) if size == 1 else make("mul", number(size), name(key))
        found.append(make("neg", term) if form[key] < 0 else term)
    return joined("add", found or [number(0)])


def match(pattern: Node, node: Node, variables: frozenset[str], found: dict[str, Node]) -> bool:
    """Whether some values of the variables make the pattern the node. They are added to `found`."""
    if not pattern.names & variables:
        return pattern == node
    if pattern.kind == "name":
        is_value = node.kind not in ("list", "given", "relation", "sign", "dots", "words", "set")
        return is_value and found.setdefault(pattern.text, node) == node
    if len(terms(pattern)) == 2 and pattern.parts[0].kind == "name" and not pattern.parts[1].names and affine(node):
        value = tidied(make("add", node, make("neg", pattern.parts[1])))
        # A recurrence for `x_{t + 1}` says nothing of `x_0`.
        return (bool(value.names) or value.kind != "neg") and match(pattern.parts[0], value, variables, found)
    if (pattern.kind, pattern.text, len(pattern.parts)) != (node.kind, node.text, len(node.parts)):
        return False
    return all(match(a, b, variables, found) for a, b in zip(pattern.parts, node.parts, strict=True))


def instance(node: Node, values: dict[str, Node]) -> Node:
    changed = {key: value for key, value in values.items() if value.kind != "name" or value.text != key}
    node = substitute(node, changed)
    return _with_tidy_indices(node) if any(value.kind != "name" for value in changed.values()) else node


def _with_tidy_indices(node: Node) -> Node:
    if "add" not in node.kinds:
        return node
    node = node.map(_with_tidy_indices)
    return node.map(tidied) if node.kind in ("sub", "label") else node


def occurrences(node: Node, around: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each part of a tree, with the folds, integrals and moments around it."""
    yield node, around
    if node.kind in BINDERS:
        for body in node.parts[2:] if node.kind == "moment" else node.parts[-1:]:
            yield from occurrences(body, (*around, node))
    elif node.kind not in ("sub", "label") or not stem(node):
        for part in node.parts[1:] if node.kind == "call" else node.parts:
            yield from occurrences(part, around)


def everywhere(statement: Node, around: tuple[Node, ...]) -> Node:
    """The statement at every value of the variables that are bound around it."""
    for binder in reversed(around):
        if binder.binds & statement.free or not binder.binds:
            limits = binder.parts[:2] if binder.kind == "moment" else binder.parts[:-1]
            statement = make("forall", binder.having(*limits, statement))
    return statement


def relation(left: Node, sign: str, right: Node) -> Node:
    return make("relation", left, right, text=sign)


def outside_moments(node: Node) -> frozenset[str]:
    if node.kind == "moment" or (node.kind == "call" and node.parts[0].text == r"\mathbb{P}"):
        return frozenset()
    if node.kind == "call" and node.parts[0].text in ("p", "P") and "relation" in node.kinds:
        return frozenset()
    if node.kind == "integral" and node.parts[0].text not in node.parts[-1].free:
        return frozenset()
    return node.names if node.kind == "name" else frozenset[str]().union(*map(outside_moments, node.parts)) - node.binds


def without_known(term: Node, known: Container[Node]) -> Node:
    """With 1 for each part that is known. That `x` is known says nothing of `x_t`."""
    if term in known:
        return ONE
    return term if term.kind in ("sub", "label") and stem(term) else term.map(lambda part: without_known(part, known))


def later_terms(trees: Sequence[Node]) -> frozenset[Node]:
    """The `x_{t + 1}` within a mean, where only earlier terms of that sequence stand outside any."""
    placed = [each for tree in trees if "moment" in tree.kinds for each in occurrences(tree) if stem(each[0])]
    inside = {node for node, around in placed if any(binder.kind == "moment" for binder in around)}
    outside = {node for node, around in placed if all(binder.kind != "moment" for binder in around)}
    return frozenset(
        term
        for term in inside - outside
        if any(_is_after(term, other) for other in outside) and not any(_is_after(other, term) for other in outside)
    )


def _is_after(term: Node, other: Node) -> bool:
    if (term.kind, len(term.parts)) != (other.kind, len(other.parts)) or stem(term) != stem(other) or not term.parts:
        return False
    pairs = zip(term.parts[1:], other.parts[1:], strict=True)
    gaps = (affine(make("add", ours, make("neg", theirs))) or {} for ours, theirs in pairs if ours.names)
    return any(gap.keys() == {""} and gap[""] > 0 for gap in gaps) or _is_after(term.parts[0], other.parts[0])


def scripts(tree: Node) -> Iterator[Node]:
    """Its subscripts, and the superscripts that are labels."""
    return (part for node in tree.walk() if node.kind in ("sub", "label") for part in node.parts[1:])


def script_names(tree: Node) -> frozenset[str]:
    return frozenset(text for script in scripts(tree) for text in script.names)
