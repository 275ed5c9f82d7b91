"""The variables that the script of a fold brings in, and those that a term needs. All is as written."""

from mfproofs.documents.formulas.nodes import Node, items
from mfproofs.documents.formulas.symbols import STARS


def with_exclusions(listed: tuple[Node, ...]) -> tuple[Node, ...]:
    r"""`k \ne i, j` as `k \ne i, k \ne j`."""
    last = max((place for place, item in enumerate(listed) if item.kind == "relation"), default=0)
    if not listed or listed[last].text != "!=":
        return listed
    return (*listed[: last + 1], *(listed[last].having(listed[last].parts[0], each) for each in listed[last + 1 :]))


def indices(below: Node) -> frozenset[str]:
    r"""The names that the script of a fold brings in: `i` and `j` in `\sum_{i, j = 1}`, and `j` in `\sum_{j \ne i}`."""
    if below.kind == "given" or (below.kind == "set" and below.parts[0].kind == "given"):
        return indices(below.parts[0])
    found: frozenset[str] = frozenset()
    for item in with_exclusions(items(below)):
        sides = item.parts if item.kind == "relation" else (item,)
        is_lower_end = item.text in ("<", "<=") and any(other.parts[:1] == sides[1:] for other in items(below))
        subject = sides[0] if sides[0].names and not is_lower_end else sides[-1]
        if item.kind != "relation" or item.text in ("=", "in") or not found:
            found |= unbound(subject)
            if subject.kind == "sub":
                # `x_0` and `x_{0:T}` need each other.
                found |= {subject.parts[0].text, f"{subject.parts[0].text}_"}
    return found


def unbound(node: Node) -> frozenset[str]:
    """The names that no fold in it brings in. `s'` and `i_t` are names of their own, and need no `s` or `i`."""
    if node.kind == "name":
        return node.names
    if node.kind == "sup" and node.parts[0].kind == "name" and node.parts[1].text == r"\prime":
        return frozenset({node.parts[0].text + "'"})
    if is_particular(node):
        return frozenset({f"{node.parts[0].text}_"}) | unbound(node.parts[1])
    inside = frozenset[str]().union(*map(unbound, node.parts))
    return inside - indices(node.parts[0]) if node.kind == "fold" else inside


def is_particular(term: Node) -> bool:
    """Whether it is as `x^*`, `x_0` and `i_t` are, which are no entries of what their letters stand for alone."""
    if term.kind not in ("sub", "sup", "label") or term.parts[0].kind != "name":
        return False
    base, script = term.parts[:2]
    is_chosen = base.text in tuple("ijk") and script.text in ("s", "t")
    return script.text in STARS or (term.kind == "sub" and (script.text == "0" or is_chosen))
