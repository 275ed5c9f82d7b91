"""Matrices and lists of cases, from the rows and cells of their environments."""

from collections.abc import Callable, Sequence

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nesting import Item
from mfproofs.documents.formulas.nodes import NOTHING, Node, Unread, items, make
from mfproofs.documents.formulas.words import spelt_out, split

_JOINING = frozenset("+-/,;:|").union(signs.RELATIONS, signs.TIMES, signs.FOLDS, (r"\mid",))
_CONDITIONAL = frozenset(
    {"if", "for", "when", "whenever", "si", "otherwise", "else", "elsewhere", "sinon", "o.w", "o/w", "ow", "and"}
)


def table(item: Item, read: Callable[[Sequence[Item]], Node]) -> Node:
    """`read` gives the tree of a cell."""
    rows = [split(row, ("&",))[0] for row in split(item.inside, ("\\\\",))[0] if spelt_out(row)]
    if not rows:
        raise Unread("a matrix or a list of cases is empty")
    if "cases" in item.text:
        return Node("cases", "", tuple(part for row in rows for part in _case(row, read)), item.span)
    used = {column for row in rows for column, cell in enumerate(row) if spelt_out(cell)}
    cells = [row[min(used) : max(used) + 1] for row in rows]
    matrix = Node("matrix", "", tuple(make("row", *map(read, row)) for row in cells), item.span)
    return Node("function", "det", (matrix,), item.span) if "vmatrix" in item.text else matrix


def row_of_blocks(bracket: Item, read: Callable[[Sequence[Item]], Node]) -> Node | None:
    r"""`[A \quad B]`, in which only wide spaces part the entries."""
    cells = [cell for cell in split(bracket.inside, (r"\quad",))[0] if spelt_out(cell)]
    is_plain = all(item.kind in ("symbol", "group") and item.text not in _JOINING for item in bracket.inside)
    return Node("matrix", "", (make("row", *map(read, cells)),), bracket.span) if is_plain and cells[1:] else None


def _case(row: list[list[Item]], read: Callable[[Sequence[Item]], Node]) -> tuple[Node, Node]:
    """Its value and its condition. That of the last may be only a word, such as "otherwise"."""
    first, *later = [cell for cell in row if spelt_out(cell)]
    marks = (k for k, item in enumerate(first) if k and (item.is_symbol(",") or _words([item]) & _CONDITIONAL))
    spaces = (k for k, item in enumerate(first) if k and item.is_symbol(r"\quad") and not later)
    cut = next(marks, None) or next(spaces, len(first))
    value, rest = (
        next(iter(items(read(first[:cut]))), NOTHING),
        [*first[cut:], *(item for cell in later for item in cell)],
    )
    if _words(rest) - _CONDITIONAL:
        return value, Node("unread", "a case is described in words")
    kept = [
        item for item in rest if item.text.strip() == "and" or not (item.kind == "text" or item.is_symbol(".", ";"))
    ]
    return value, read(kept)


def _words(found: list[Item]) -> set[str]:
    return {word for item in found if item.kind == "text" for word in item.text.lower().strip(" ,.;").split()}
