"""The places in a step where a slip may be, and the edit of one: as a changed step, and as a change to its tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from mfproofs.documents.findings import FormulaEdit
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NOTHING, Node, Span
from mfproofs.documents.meaning.patterns import BINDERS

Piece = str | Span
_FIXED = {"sub": 1, "call": 1, "range": 1, "member": 2, "integral": 3, "moment": 2}
"""How many of the first parts of a node are never edited."""

_CARRIED = 6


@dataclass(frozen=True)
class Slip:
    """`piece` is what an edit that is not plain puts in or takes out, as a term of a sum or not.

    `old` and `bound` are those of its site. `attested` counts the nodes around the edit that stand just so beside the
    new part elsewhere.
    """

    kind: str
    step: Node
    edit: FormulaEdit
    piece: Node = NOTHING
    is_term: bool = False
    bound: tuple[str, ...] = ()
    old: Node = NOTHING
    attested: int = 0

    @property
    def is_averaged(self) -> bool:
        return "" in self.bound


@dataclass(frozen=True)
class EditSite:
    """A part of a step, with the way to put another in its place, and the names that are bound around it.

    A mean binds the empty name.
    """

    node: Node
    parent: Node
    position: int
    put: Callable[[Node], Node]
    bound: tuple[str, ...]
    is_script: bool = False

    @property
    def typed(self) -> Piece:
        return self.node.span or latex(self.node)

    @property
    def bracketed(self) -> tuple[Piece, ...]:
        is_open = self.node.kind in ("add", "neg") and self.parent.kind not in ("mul", "power", "neg")
        return ("(", self.typed, ")") if is_open else (self.typed,)

    @property
    def is_term(self) -> bool:
        """Whether it is a whole product."""
        return self.parent.kind not in ("mul", "range", "transpose") and not self.is_script and self.node.kind != "neg"

    @property
    def is_exponent(self) -> bool:
        return self.parent.kind == "power" and self.position == 1

    def inner(self, position: int) -> EditSite | None:
        """That of one of its parts, unless that part is never edited."""
        node, part = self.node, self.node.parts[position]
        if position < _FIXED.get(node.kind, 0) or (position and node.kind in ("derivative", "gradient")):
            return None
        if not part or part.kind in ("remainder", "unread", "sign", "words", "dots"):
            return None
        bound = (*self.bound, *(node.binds or [""] * (node.kind in BINDERS)))
        is_script = self.is_script or (node.kind in ("sub", "label") and position > 0)
        return EditSite(part, node, position, partial(_put, self, position), bound, is_script)

    def slip(self, kind: str, description: str, new: Node, *pieces: Piece, piece: Node = NOTHING) -> Slip:
        edit = FormulaEdit(description, self.node.span, pieces)
        return Slip(kind, self.put(new), edit, piece, bound=self.bound, old=self.node)

    def written_as(self, kind: str, new: Node, piece: Node = NOTHING) -> Slip:
        shown = latex(new)
        is_open = new.kind in ("add", "neg") and self.node.kind != "add" and self.parent.kind in ("mul", "neg")
        is_raised = self.is_exponent or self.parent.kind in ("sub", "label", "range")
        pieces = ("{", shown, "}") if is_raised else ("(", shown, ")") if is_open else (" " + shown + " ",)
        return self.slip(kind, f"write {shown} for {latex(self.node)}", new, *pieces, piece=piece)


def _put(site: EditSite, position: int, new: Node) -> Node:
    parts = site.node.parts
    return site.put(site.node.having(*parts[:position], new, *parts[position + 1 :]))


def sites_of(step: Node, *, all_over: bool = False) -> list[EditSite]:
    """Those on the right first, since a slip is mostly in what was written last.

    A large part that both sides have is seldom where the slip is, though it may have the wrong sign or factor. It is
    entered only if they are wanted `all_over`.
    """
    shared = set() if all_over else set(step.parts[0].walk()) & set(step.parts[1].walk())
    whole = EditSite(step, NOTHING, 0, lambda new: new, ())
    found = [site for position in (1, 0) for site in _within(whole.inner(position), shared)]
    return sorted(found, key=lambda site: not site.node.span)


def _within(site: EditSite | None, shared: set[Node]) -> Iterator[EditSite]:
    if not site:
        return
    node, is_base = site.node, site.parent.kind == "label" and not site.position
    if node.kind not in ("range", "member", "list", "given", "relation", "row") and not is_base:
        yield site
    if node not in shared or node.size < _CARRIED:
        for position in range(len(node.parts)):
            yield from _within(site.inner(position), shared)
