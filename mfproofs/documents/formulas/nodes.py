r"""The one kind of tree for formulas: first as they are written, then as they are meant.

| kind | text | parts |
| --- | --- | --- |
| `number`, `name`, `sign`, `times`, `words` | as typed; a name includes its font and accent | |
| `add`, `mul`, `neg`, `div` | | the operands |
| `sub`, `sup` | | the base and its script |
| `group`, `abs`, `norm`, `inner`, `floor`, `ceil`, `set` | the brackets, or which norm | the contents |
| `list`, `given`, `relation`, `infix` | the separator or sign | the items or sides |
| `function` | its name in the claim language | the arguments |
| `fold` | `sum`, `prod`, `max`, `sup`, `lim`, ... | what stands below, what stands above, the body |
| `integral` | | the variable, both limits, the body |
| `derivative` | | the body, then each variable |
| `moment` | `E`, `Var` or `Cov` | the subscript, the condition, the arguments |
| `matrix`, `row`, `cases` | | rows; cells; a value and its condition by turns |
| `reference` | the label of an equation | |
| `dots`, `nothing` | | |
| `unread` | the reason | |

Meaning replaces `sup`, `group` and juxtaposition by `power`, `transpose`, `label`, `call`, `gradient` and `constant`,
and the limits of a fold by a `range` (index, first, last) or a `member` (index, set), and a condition.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from mfproofs.terms.remembered import remembered

Span: TypeAlias = tuple[int, int]

MAX_LEVELS, MAX_NODES = 60, 20_000
"""Of one side of a step. A display that fills a page has about 20 levels and 2,000 nodes."""

NORM_INDEX = re.compile(r"(?<![\\a-zA-Z])(?:[h-nst]|\\tau)(?![a-zA-Z])")
"""An index within the text of a norm, as the `t` of `V_{t}^{-1}`. It counts as a free name."""


class Unread(Exception):
    """A formula, or a part of one, has no reading. The message says why."""


@dataclass(frozen=True)
class Node:
    """`span` is the range of the formula's tokens that it was read from. It plays no part in equality."""

    kind: str
    text: str = ""
    parts: tuple[Node, ...] = ()
    span: Span | None = field(default=None, compare=False)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return self._repr

    @remembered
    def _repr(self) -> str:
        return f"({' '.join([self.kind, repr(self.text), *map(repr, self.parts)])})"

    def __reduce__(self) -> tuple[type[Node], tuple[object, ...]]:
        # The hash of a string differs between processes, so what is cached must not travel.
        return Node, (self.kind, self.text, self.parts, self.span)

    @remembered
    def _hash(self) -> int:
        return hash((self.kind, self.text, self.parts))

    @remembered
    def kinds(self) -> frozenset[str]:
        return frozenset({self.kind}).union(*(part.kinds for part in self.parts))

    @remembered
    def names(self) -> frozenset[str]:
        """Every name in it, bound or free."""
        if self.kind == "name":
            return frozenset({self.text})
        return frozenset(self.norm_indices).union(*(part.names for part in self.parts))

    @property
    def norm_indices(self) -> list[str]:
        return NORM_INDEX.findall(self.text) if self.kind == "norm" else []

    @remembered
    def binds(self) -> frozenset[str]:
        """The names that this very node binds."""
        if self.kind == "fold" and self.parts[0].kind in ("range", "member"):
            return self.parts[0].parts[0].names
        if self.kind == "integral" and self.parts[0].kind == "name":
            return self.parts[0].names
        return frozenset()

    @remembered
    def free(self) -> frozenset[str]:
        if self.kind == "name":
            return self.names
        inside = frozenset(self.norm_indices).union(*(part.free for part in self.parts)) - self.binds
        if not self.binds:
            return inside
        limits = self.parts[0].parts[1:] if self.kind == "fold" else self.parts[1:3]
        return inside.union(*(limit.free for limit in limits))

    @remembered
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.parts))

    def having(self, *parts: Node) -> Node:
        return Node(self.kind, self.text, parts, self.span)

    def map(self, change: Callable[[Node], Node]) -> Node:
        """The same node over changed parts."""
        parts = tuple(map(change, self.parts))
        return self if all(map(operator.is_, parts, self.parts)) else Node(self.kind, self.text, parts, self.span)

    def at(self, span: Span | None) -> Node:
        return Node(self.kind, self.text, self.parts, span)

    def __bool__(self) -> bool:
        return self.kind != "nothing"


NOTHING = Node("nothing")
WHOLE_AXIS = Node("sign", r"\cdot")
"""The colon of `A_{i,:}`."""


def make(kind: str, *parts: Node, text: str = "") -> Node:
    return Node(kind, text, parts)


def name(text: str) -> Node:
    return Node("name", text)


def number(value: int) -> Node:
    return Node("number", str(value)) if value >= 0 else make("neg", number(-value))


ZERO, ONE, TWO = map(number, range(3))


def joined(kind: str, parts: list[Node], text: str = "") -> Node:
    """One node over several neighbours, or the only one."""
    if len(parts) == 1:
        return parts[0]
    first, last = parts[0].span, parts[-1].span
    return Node(kind, text, tuple(parts), (first[0], last[1]) if first and last else None)


def items(node: Node) -> tuple[Node, ...]:
    """The items of a list, which may have one or none."""
    return node.parts if node.kind == "list" else (node,) if node else ()


def terms(node: Node) -> tuple[Node, ...]:
    return node.parts if node.kind == "add" else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.parts if node.kind == "mul" else (node,)


def unsigned(node: Node) -> Node:
    """A term without the minus sign that it may have."""
    return node.parts[0] if node.kind == "neg" else node


def is_proper_fraction(node: Node) -> bool:
    """Whether it may be the end of a mixed number."""
    digits = [part.text for part in node.parts if part.kind == "number"]
    return node.kind == "div" and not node.text and len(digits) == 2 and len(digits[1]) == 1 and digits[0] < digits[1]


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Put values for free names. A bound name that would capture one is renamed."""
    values = {key: value for key, value in values.items() if key in node.free}
    if not values:
        return node
    if node.kind == "name":
        return values[node.text]
    if node.norm_indices:
        text = NORM_INDEX.sub(lambda found: spelt(values.get(found[0], name(found[0]))), node.text)
        node = Node(node.kind, text, node.parts, node.span)
    if not node.binds:
        return node.map(lambda part: substitute(part, values))
    taken = frozenset[str]().union(*(value.free for value in values.values()))
    inner = {key: value for key, value in values.items() if key not in node.binds}
    inner |= {bound: name(fresh(bound, taken | node.names)) for bound in node.binds & taken}
    if node.kind == "integral":
        variable, low, high, body = node.parts
        limits = substitute(low, values), substitute(high, values)
        return node.having(substitute(variable, inner), *limits, substitute(body, inner))
    domain, *rest = node.parts
    index, *ends = domain.parts
    domain = domain.having(substitute(index, inner), *(substitute(end, values) for end in ends))
    return node.having(domain, *(substitute(part, inner) for part in rest))


def spelt(script: Node) -> str:
    """As the text of a norm. It tells `V_t^{-1}` from `V_{t - 1}`."""
    parts = [spelt(part) for part in script.parts]
    if script.kind in ("sub", "sup", "power", "label"):
        return f"{parts[0]}{'_' if script.kind == 'sub' else '^'}{{{''.join(parts[1:])}}}"
    whole = {"add": "+", "div": "/", "list": ","}.get(script.kind, "").join(parts).replace("+-", "-")
    return "-" * (script.kind == "neg") + whole if parts else script.text


def fresh(stem: str, taken: frozenset[str] | set[str]) -> str:
    while stem in taken:
        stem += "'"
    return stem


def replace(node: Node, old: Node, new: Node) -> Node:
    """Put one tree for another, wherever it stands."""
    if node == old:
        return new
    return node.map(lambda part: replace(part, old, new)) if node.size > old.size else node


def bounded(node: Node, most: int = MAX_NODES) -> Node:
    """The tree, or an unread one in its place if a pass over it could overflow the stack or take too long."""
    level = [node]
    for _ in range(MAX_LEVELS):
        if (most := most - len(level)) < 0:
            return Node("unread", "it is too long", (), node.span)
        if not (level := [part for each in level for part in each.parts]):
            return node
    return too_deep(node.span)


def too_deep(span: Span | None) -> Node:
    return Node("unread", f"it is nested more than {MAX_LEVELS} levels deep", (), span)


def without_spans(node: Node) -> Node:
    """For a tree that is not typed where it is used."""
    return Node(node.kind, node.text, tuple(map(without_spans, node.parts)))
