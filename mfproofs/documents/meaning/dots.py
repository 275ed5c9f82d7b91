r"""`a_1 + \dots + a_n` as a sum, and likewise products, extremes and columns, from the terms beside the dots."""

from collections.abc import Iterator
from math import factorial
from typing import NamedTuple

from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    ZERO,
    Node,
    fresh,
    joined,
    make,
    name,
    number,
    replace,
    substitute,
    unsigned,
    without_spans,
)
from mfproofs.documents.meaning.patterns import affine, instance, scripts, tidied
from mfproofs.documents.meaning.ranks import letter

_FOLDS = {"add": "sum", "mul": "prod"}
_LARGEST_START = 6
_MOST_TERMS = 40
_INFINITY = Node("sign", r"\infty")


class _Run(NamedTuple):
    """The terms are `pattern`, as its index goes up from `first` to `last`. Those two stand next to the dots."""

    pattern: Node
    first: Node
    last: Node


def without_dots(node: Node) -> Node:
    """The same sum, product, extreme or column with a fold in place of its dots, if the pattern is plain."""
    if "dots" not in node.kinds or len(node.parts) > _MOST_TERMS:
        return node
    if node.kind == "matrix":
        cells = [row.parts[0] for row in node.parts if len(row.parts) == 1]
        found = _folded(cells, "column") if len(cells) == len(node.parts) else cells
        return found[0] if len(found) == 1 and found[0].text == "column" else node
    if node.kind == "function":
        found = _folded(list(node.parts), node.text) if node.text in ("max", "min") else list(node.parts)
        return found[0] if len(found) < min(len(node.parts), 2) else node.having(*found)
    return (
        joined(node.kind, _folded(list(node.parts), _FOLDS[node.kind])).at(node.span) if node.kind in _FOLDS else node
    )


def _folded(parts: list[Node], operator: str) -> list[Node]:
    gap = next((k for k, part in enumerate(parts) if _is_dots(part)), 0)
    if not gap or (parts[gap].kind == "neg") != (parts[gap - 1].kind == "neg"):
        return parts
    index = fresh("j", frozenset[str]().union(*(part.names for part in parts)))
    before, after = parts[:gap], parts[gap + 1 :]
    if found := _rising(before, after, index, operator):
        return [*found[0], found[1], *_folded(found[2], operator)]
    has_matrices = any(letter(text)[:1].isupper() for part in parts for text in part.names)
    may_turn = operator != "column" and not (operator == "prod" and has_matrices)
    if may_turn and after and (found := _rising(after[::-1], before[::-1], index, operator)):
        return [*found[2][::-1], found[1], *_folded(found[0][::-1], operator)]
    return parts


def _is_dots(term: Node) -> bool:
    return unsigned(term).kind == "dots"


def _rising(
    before: list[Node], after: list[Node], index: str, operator: str
) -> tuple[list[Node], Node, list[Node]] | None:
    """The fold, between the terms that are no part of it."""
    for (pattern, first, last), fewest in _runs(before, after, index):
        earlier = _matching(pattern, index, first, before[::-1], -1)
        later = _matching(pattern, index, last, after, 1) or len(after[:1])
        # As in `a_1 + a_3 + \dots`, a like term that is left over shows that the steps are not of one.
        neighbours = (*before[: -earlier or None][-1:], *after[later:][:1]) if operator != "column" else ()
        is_uneven = any(_with_index(each, before[-1], name(index), [])[0] == pattern for each in neighbours)
        if earlier >= fewest and not is_uneven and (after or operator == "sum"):
            ends = _moved(first, 1 - earlier), _moved(last, later - 1) if after else last
            fold = make("fold", make("range", name(index), *ends), NOTHING, pattern, text=operator)
            return before[:-earlier], without_spans(fold), after[later:]
    return None


def _runs(before: list[Node], after: list[Node], index: str) -> Iterator[tuple[_Run, int]]:
    """Each guess, with how many terms before the dots must bear it out."""
    if not after:
        for count in map(number, range(2, _LARGEST_START)):
            if (pattern := _counted(before[-1], count, name(index))) != before[-1] and count not in pattern.walk():
                yield _Run(pattern, count, _INFINITY), max(len(before), 3)
        return
    starts = [*map(number, range(_LARGEST_START)), *(each for each in scripts(before[-1]) if affine(each))]
    for text in sorted(after[0].free):
        pattern = substitute(after[0], {text: name(index)})
        for first in (each for each in dict.fromkeys(starts) if text not in each.names):
            yield _Run(pattern, first, name(text)), 2
    pattern, ends = _with_index(before[-1], after[0], name(index), [])
    if ends and all(_difference(*pair) == _difference(*ends[0]) for pair in ends) and _is_rising(*ends[0]):
        yield _Run(pattern, *ends[0]), 1


def _matching(pattern: Node, index: str, start: Node, terms: list[Node], step: int) -> int:
    """How many of the terms are the pattern at one index after another."""
    count = 0
    while count < len(terms) and _plain(instance(pattern, {index: _moved(start, step * count)})) == _plain(
        terms[count]
    ):
        count += 1
    return count


def _with_index(
    first: Node, last: Node, index: Node, ends: list[tuple[Node, Node]]
) -> tuple[Node, list[tuple[Node, Node]]]:
    """What two trees have in common, with the index where they differ, and the pairs that differ."""
    if first == last:
        return first, ends
    is_alike = first.parts and (first.kind, first.text, len(first.parts)) == (last.kind, last.text, len(last.parts))
    if is_alike and not (first.kind == "add" and affine(first) and affine(last)):
        pairs = zip(first.parts, last.parts, strict=True)
        return Node(first.kind, first.text, tuple(_with_index(a, b, index, ends)[0] for a, b in pairs)), ends
    ends.append((first, last))
    return tidied(make("add", index, first, make("neg", ends[0][0]))) if len(ends) > 1 else index, ends


def _difference(first: Node, last: Node) -> dict[str, int] | None:
    return affine(make("add", last, make("neg", first)))


def _is_rising(first: Node, last: Node) -> bool:
    """From 1 to `n`, from `k + 1` to `n` or from `t` to `T`, but not from `a` to `z` or from `n` to `m`."""
    gap = _difference(first, last) or {}
    counts = {text: times for text, times in gap.items() if text}
    if first.kind == last.kind == "name":
        return last.text.isupper() and first.text in tuple("ijkst")
    if min(counts.values(), default=0) < 0 < max(counts.values(), default=0):
        return (affine(first) or {}).get("", 0) > 0 or (affine(last) or {}).get("", 0) < 0
    return min(counts.values(), default=gap.get("", 0)) > 0


def _counted(term: Node, count: Node, index: Node) -> Node:
    """With the index in place of a number, wherever that stands in a script."""
    if term.kind not in ("sub", "label", "power"):
        return term.map(lambda part: _counted(part, count, index))
    above = (replace(script, count, index) for script in term.parts[1:])
    return term.having(_counted(term.parts[0], count, index), *above)


def _moved(end: Node, by: int) -> Node:
    return tidied(make("add", end, number(by))) if by else end


def _plain(node: Node) -> Node:
    """As a term near the start of a run is written: `x` for `x^1`, and 4 for `2^2`."""
    node = node.map(_plain)
    values = [int(part.text) for part in node.parts if part.text.isdigit() and len(part.text) < 3]
    if node.kind in ("power", "div") and node.parts[1] == ONE:
        return node.parts[0]
    if node.kind == "power" and (node.parts[1] == ZERO or len(values) == 2):
        return number(values[0] ** values[1]) if len(values) == 2 else ONE
    if node.text == "factorial" and values:
        return number(factorial(values[0]))
    if node.kind in ("add", "mul") and affine(node) is not None:
        return tidied(make("add", node))
    return joined("mul", [part for part in node.parts if part != ONE] or [ONE]) if node.kind == "mul" else node
