"""Products, powers, functions and norms of vectors and matrices."""

from functools import reduce

from mfproofs.documents.formulas.nodes import ONE, Node, joined, make
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import POWER, PRODUCT, SUM, TIGHT, UNIT, Misfit, Value, mark
from mfproofs.documents.meaning.forms import MATRIX
from mfproofs.documents.meaning.patterns import affine, occurrences, tidied
from mfproofs.documents.meaning.ranks import stem

OPERATOR_NORMS = ("", "op")
_USUALLY_MATRICES = (r"\Sigma", r"\Omega", r"\Lambda", "H", "K")
_LARGEST_POWER = 4


def product(writer: Writes, node: Node) -> Value:
    found = [writer.value(factor) for factor in _with_powers_joined(writer.sheet, node.parts)]
    if node.text == "dot" and len(found) > 1 and all(value.rank == 1 and value.rows for value in found[-2:]):
        found[-2] = found[-2].turned
    if sum("unread" in part.kinds for part in node.parts) > 1:
        raise Misfit("parts that are unread may not commute")
    return reduce(lambda left, right: times(writer.sheet, left, right), found)


def _with_powers_joined(sheet: Sheet, factors: tuple[Node, ...]) -> list[Node]:
    """`A^k A^{n - k}` is `A^n`. The language has no such powers, so it could not tell."""
    found = [factors[0]]
    for factor in factors[1:]:
        (base, first), (other, second) = (
            each.parts if each.kind == "power" else (each, ONE) for each in (found[-1], factor)
        )
        total = tidied(joined("add", [first, second]))
        if base == other and sheet.shapes.form(base) is MATRIX and (first.names or second.names) and affine(total):
            found[-1] = make("power", base, total)
        else:
            found.append(factor)
    return found


def times(sheet: Sheet, left: Value, right: Value) -> Value:
    if not left.rank or not right.rank:
        scaled = Value(f"{left.within(PRODUCT)}*{right.within(POWER)}", PRODUCT)
        return scaled.shaped_like(left if left.rank else right)
    if sheet.shapes.unmarked and left.columns == UNIT and right.rows:
        left = left.turned
    sheet.sizes.join(left.columns, right.rows)
    if left.columns == UNIT:
        return Value(f"outer({left.text}, {right.text})", TIGHT, left.rows, right.columns)
    return Value(f"{left.within(PRODUCT)} @ {right.within(POWER)}", PRODUCT, left.rows, right.columns)


def inner(writer: Writes, node: Node) -> Value:
    left, right = map(writer.value, node.parts)
    writer.sheet.sizes.match(left, right)
    found = times(writer.sheet, left, right.turned) if left.rows == UNIT else times(writer.sheet, left.turned, right)
    return Value(f"trace({found.text})") if found.rank else found


def power(writer: Writes, node: Node, base: Value) -> Value:
    """The language has no `A^t`. It is an unknown matrix, and `A^{t + 1}` beside it is `A A^t`."""
    sheet, form = writer.sheet, affine(node.parts[1])
    if base.rank == 1:
        raise Misfit("a vector is raised to a power")
    sheet.sizes.join(base.rows, base.columns)
    if form is None or form.keys() - {""} or abs(form.get("", 0)) > _LARGEST_POWER:
        lowest, exponent = _lowest_power(sheet, node)
        found = [writer.opaque(lowest, 2)]
        sheet.sizes.match(found[0], base)
    else:
        exponent = form.get("", 0)
        found = [] if exponent else [Value(f"eye({mark(base.rows)})").shaped_like(base)]
    if exponent < 0:
        sheet.require(f"det({base.text}) != 0")
        base = Value(f"inv({base.text})").shaped_like(base)
    return reduce(lambda left, right: times(sheet, left, right), [base] * abs(exponent) + found)


def _lowest_power(sheet: Sheet, node: Node) -> tuple[Node, int]:
    """Of the powers of the same base in the problem that are a few lower, the lowest, and by how many."""
    base, exponent = node.parts
    gaps = {tidied(exponent): 0}
    for other in (each.parts[1] for each in sheet.operands if each.kind == "power" and each.parts[0] == base):
        gap = affine(make("add", exponent, make("neg", other))) or {}
        if gap.keys() == {""} and 0 < gap[""] <= _LARGEST_POWER and other.names:
            gaps[tidied(other)] = gap[""]
    lowest = max(gaps, key=lambda each: (gaps[each], repr(each)))
    return node.having(base, lowest), gaps[lowest]


def to_number(sheet: Sheet, function: str, matrix: Value) -> Value:
    """A trace, a determinant, its logarithm or an eigenvalue."""
    if not matrix.rank and function == "trace":
        return matrix
    if matrix.rank != 2:
        raise Misfit(f"`{function}` takes a matrix")
    sheet.sizes.join(matrix.rows, matrix.columns)
    if function.startswith("eig"):
        sheet.require(f"{matrix.within(TIGHT)}.T == {matrix.within(SUM)}")
    if function == "logdet":
        sheet.require(f"det({matrix.text}) > 0")
        return Value(f"log(det({matrix.text}))")
    return Value(f"{function}({matrix.text})")


def diagonal(writer: Writes, node: Node) -> Value:
    """That of a matrix is a vector or a matrix, as its place asks."""
    inside = writer.value(node.parts[0])
    if not inside.rank:
        raise Misfit("`diag` takes an array")
    size, text = inside.rows or inside.columns, f"diag({inside.text})"
    if inside.rank == 1:
        return Value(text, TIGHT, size, size)
    writer.sheet.sizes.join(inside.rows, inside.columns)
    is_vector = writer.sheet.shapes.form(node).rank == 1
    return Value(text, TIGHT, size) if is_vector else Value(f"diag({text})", TIGHT, size, size)


def stacked(writer: Writes, node: Node) -> Value:
    """`vec(A)`."""
    matrix = writer.value(node.parts[1])
    if matrix.rank != 2:
        raise Misfit("`vec` takes a matrix")
    return Value(f"vec({matrix.text})", TIGHT, writer.sheet.sizes.total([matrix.columns, matrix.rows], "*"))


def norm(writer: Writes, node: Node) -> Value:
    inside, is_exact = writer.value(node.parts[0]), writer.sheet.exactly
    if (inside.rank, node.text) in ((1, ""), (1, "F"), (2, "F")):
        return Value(f"norm({inside.text})")
    if not inside.rank and not node.text and "unread" not in node.kinds:
        return Value(f"abs({inside.text})")
    if inside.rank == 1 and node.text in ("1", r"\infty"):
        return Value(f"{'sum' if node.text == '1' else 'max'}(abs({inside.text}))")
    if is_exact and inside.rank == 2 and node.text in OPERATOR_NORMS:
        return Value(f"norm({inside.text}, 2)")
    if is_exact and inside.rank == 1 and node.text.isdigit():
        return Value(f"norm({inside.text}, {node.text})")
    return _not_negative(writer.sheet, writer.opaque(node, 0))


def bars(writer: Writes, node: Node) -> Value:
    """A modulus, a length or a determinant."""
    (inside,), sheet = node.parts, writer.sheet
    value = writer.value(inside)
    if value.rank == 2:
        sheet.sizes.join(value.rows, value.columns)
    elif not value.rank and _may_be_matrix(inside):
        # It may be a determinant as well as a modulus.
        return _not_negative(sheet, sheet.atom(node, 0))
    return Value(f"{('abs', 'norm', 'det')[value.rank]}({value.text})")


def _may_be_matrix(term: Node) -> bool:
    """By the letters of its operands. The `K` up to which a sum runs is none."""
    keys = (stem(node) for node, _ in occurrences(term))
    return any(key.rstrip("_") in _USUALLY_MATRICES and "__" not in key for key in keys)


def _not_negative(sheet: Sheet, value: Value) -> Value:
    sheet.require(f"{value.text} >= 0")
    return value
