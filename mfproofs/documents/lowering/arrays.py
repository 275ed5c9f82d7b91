r"""Matrices that are written out or made of blocks, Kronecker products, spectra and the semidefinite order."""

from collections.abc import Iterator, Mapping, Sequence

from mfproofs.documents.formulas.nodes import ZERO, Node, make
from mfproofs.documents.lowering.matrices import OPERATOR_NORMS
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.values import SUM, TIGHT, UNIT, Misfit, Value, mark
from mfproofs.documents.meaning.ranks import is_eigenvalue, letter, stem, stems


def eigenvalue(call: Node) -> str:
    r"""The function of the language that `\lambda_{\max}(A)` calls, if it is such a call."""
    head = call.parts[0]
    return "eig" + letter(head.parts[1].text) if is_eigenvalue(head) and len(call.parts) == 2 else ""


def is_spectral(node: Node, ranks: Mapping[str, int]) -> bool:
    if node.kind == "norm" and node.text in OPERATOR_NORMS:
        return any(ranks.get(key) == 2 for key in stems(node)) and not any(ranks.get(key) == 1 for key in stems(node))
    return node.kind == "call" and bool(eigenvalue(node))


def matrix(writer: Writes, node: Node) -> Value:
    sizes, rows = writer.sheet.sizes, [row.parts for row in node.parts]
    if node.kinds & {"dots", "unread"} or len({len(row) for row in rows}) != 1 or not all(map(all, rows)):
        raise Misfit("not all of its entries are written")
    cells = [[writer.value(cell) for cell in row] for row in rows]
    if any(cell.rank for row in cells for cell in row):
        return _blocks(writer, cells)
    height, width = (sizes.counted(count) if count > 1 else UNIT for count in (len(rows), len(rows[0])))
    if not (height and width):
        entries = [cell.within(SUM) for row in cells for cell in row]
        return Value(f"[{', '.join(entries)}]", TIGHT, height, width) if height or width else cells[0][0]
    texts = (f"[{', '.join(cell.within(SUM) for cell in row)}]" for row in cells)
    return Value(f"[{', '.join(texts)}]", TIGHT, height, width)


def _blocks(writer: Writes, cells: list[list[Value]]) -> Value:
    sizes = writer.sheet.sizes
    if all(cell.rank == 1 for row in cells for cell in row) and (len(cells) == 1 or len(cells[0]) == 1):
        pieces = [cell for row in cells for cell in row]
        lengths = [piece.rows if len(cells) > 1 else piece.columns for piece in pieces]
        if all(lengths):
            total, text = sizes.total(lengths), f"concatenate([{', '.join(piece.text for piece in pieces)}])"
            return Value(text, TIGHT, total) if len(cells) > 1 else Value(text, TIGHT, UNIT, total)
    if any(cell.rank != 2 and cell.text != "0" for row in cells for cell in row):
        raise Misfit("its blocks are of several kinds")
    heights = [_shared(writer, [cell.rows for cell in row]) for row in cells]
    widths = [_shared(writer, [cell.columns for cell in column]) for column in zip(*cells, strict=True)]
    texts = [
        ", ".join(
            cell.text if cell.rank else f"zeros({mark(height)}, {mark(width)})"
            for cell, width in zip(row, widths, strict=True)
        )
        for row, height in zip(cells, heights, strict=True)
    ]
    return Value(f"block([[{'], ['.join(texts)}]])", TIGHT, sizes.total(heights), sizes.total(widths))


def _shared(writer: Writes, lengths: list[int]) -> int:
    known = [length for length in lengths if length]
    if not known:
        raise Misfit("a block of zeros has no known size")
    for length in known[1:]:
        writer.sheet.sizes.join(known[0], length)
    return known[0]


def infix(writer: Writes, node: Node) -> Value:
    r"""`\odot` and `\otimes`. That of two vectors is their outer product."""
    if node.text not in (r"\odot", r"\otimes") or any(part.kind == "infix" for part in node.parts):
        raise Misfit("the language has no such product")
    sizes, (left, right) = writer.sheet.sizes, map(writer.value, node.parts)
    if node.text == r"\odot" and left.rank:
        sizes.match(left, right)
        return Value(f"({left.within(TIGHT)}*{right.within(TIGHT)})").shaped_like(left)
    if (left.rank, right.rank) == (1, 1) and left.rows and right.rows:
        return Value(f"outer({left.text}, {right.text})", TIGHT, left.rows, right.rows)
    if (left.rank, right.rank) != (2, 2):
        raise Misfit("it is no product of matrices")
    rows, columns = sizes.total([left.rows, right.rows], "*"), sizes.total([left.columns, right.columns], "*")
    return Value(f"kron({left.text}, {right.text})", TIGHT, rows, columns)


def semidefinite(writer: Writes, node: Node) -> str:
    lesser, greater = node.parts if node.text in ("≼", "≺") else node.parts[::-1]
    gap = writer.value(greater if lesser == ZERO else make("add", greater, make("neg", lesser)))
    if gap.rank != 2:
        raise Misfit("what is ordered is no matrix")
    writer.sheet.sizes.join(gap.rows, gap.columns)
    return (
        f"{gap.within(SUM)} in positive_{'definite' if node.text in ('≺', '≻') else 'semidefinite'}({mark(gap.rows)})"
    )


def cones(assumptions: Sequence[Node]) -> Iterator[tuple[Node, str]]:
    r"""The named matrices that are said to be `\succeq 0` or `\succ 0`, each with its space, the narrower last."""
    for sign, space in (("≽", "positive_semidefinite"), ("≻", "positive_definite")):
        said = (each.parts[0] for each in assumptions if each.text == sign and each.parts[1] == ZERO)
        yield from ((matrix, space) for matrix in said if stem(matrix))
