r"""Entries, rows and columns of arrays, and the arrays that every reader knows: `I`, `\mathbf{1}` and `e_i`."""

from mfproofs.documents.formulas.marks import accented
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.symbols import BOLD
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import TIGHT, UNIT, Misfit, Reread, Value, mark
from mfproofs.documents.meaning.patterns import affine
from mfproofs.documents.meaning.ranks import BASIS, IDENTITIES, ONES, is_slice, stem
from mfproofs.documents.meaning.usage import root

_SIZES = {1: frozenset("dmnpqrKN"), 2: frozenset("dkmnpqrDKMNT")}
"""The letters for a size. With another subscript, a `\\mathbf{1}` may indicate a set, and an `I` be any matrix."""


def well_known(sheet: Sheet, node: Node) -> Value | None:
    rank, scripts = sheet.ranks.get(stem(node), 0), node.parts[1:]
    if rank == 1 and sheet.lexicon.spaces.get(stem(node)) == BASIS and node.kind == "sub" and _is_place(scripts[0]):
        size = sheet.sizes.of((stem(node), 0))
        return Value(f"eye({mark(size)})[{_place(sheet, scripts[0], size)}]", TIGHT, size)
    if root(node).text not in {1: ONES, 2: IDENTITIES}.get(rank, ()) or not all(
        _is_size(each, rank) for each in scripts
    ):
        return None
    is_plain = len(scripts) == 1 and scripts[0].text in tuple("dmnpDN")
    size = sheet.size_of(scripts[0]) if is_plain else sheet.fresh_size()
    return Value(f"eye({mark(size)})", TIGHT, size, size) if rank == 2 else Value(f"ones({mark(size)})", TIGHT, size)


def _is_place(script: Node) -> bool:
    """An `e_t` is more likely an error."""
    return script.text in tuple("ijkl123")


def _is_size(script: Node, rank: int) -> bool:
    if script.kind == "number":
        return rank == 2 and script.text not in ("0", "1")
    if script.kind in ("add", "neg", "mul"):
        return all(part.kind == "number" or _is_size(part, rank) for part in script.parts)
    return script.kind == "abs" or root(script).text in _SIZES[rank]


def subscripted(writer: Writes, node: Node) -> Value:
    sheet, (base, *indices) = writer.sheet, node.parts
    is_pair = len(indices) == 2 and (indices[1].text in sheet.bound or {i.text for i in indices} < set("ijkl"))
    if base.text == r"\delta" and is_pair:
        return Value(f"delta({', '.join(sheet.index(index) for index in indices)})")
    whole = _whole(writer, base) if is_slice(node) or not sheet.shapes.form(node) else None
    picked = [index for index in indices if not (is_slice(node) and index.kind == "sign")]
    if whole is None or whole.rank != len(indices) or any(affine(index) is None for index in picked):
        return well_known(sheet, node) or writer.opaque(node)
    axes = list(zip(indices, filter(None, (whole.rows, whole.columns)), strict=True))
    places = [_place(sheet, index, size) if index in picked else ":" for index, size in axes]
    text = f"{whole.within(TIGHT)}[{', '.join(places).removesuffix(', :')}]"
    part = Value(text, TIGHT, next((size for index, size in axes if index not in picked), UNIT))
    return sheet.oriented(node, part)


def _place(sheet: Sheet, index: Node, size: int) -> str:
    """An index along an axis of that size."""
    if not sheet.counts_from_one:
        sheet.counts_from_one = True
        sheet.slots.clear()
        raise Reread
    binding = sheet.bound.get(index.text)
    if binding and binding.size and binding.domain in (None, ""):
        _tie(sheet, size, binding.size)
    elif binding and binding.domain is not None:
        raise Misfit("a member of a set indexes an array")
    return sheet.index(index, f"range({mark(size)})")


def _tie(sheet: Sheet, length: int, count: int) -> None:
    """An array is as long as a sum over its entries, unless its length is known otherwise or the sum stops short."""
    sizes = sheet.sizes
    if (last := sizes.fixed.get(sizes.find(count))) and (sizes.find(length) in sizes.fixed or " - " in last):
        if sizes.find(length) != sizes.find(count):
            sheet.conditions[f"{mark(count)} <= {mark(length)}"] = None
    else:
        sizes.join(length, count)


def _whole(writer: Writes, base: Node) -> Value | None:
    r"""The array of which `w_i` is an entry, if `w` or `\mathbf{w}` is used whole in the problem."""
    if not stem(base):
        return writer.value(base)
    spellings = [base, *(accented(font, base) for font in BOLD if base.kind == "name")]
    arrays = [each for each in spellings if each in writer.sheet.operands and writer.sheet.ranks.get(stem(each))]
    return writer.value(arrays[0]) if arrays else None
