"""The shapes of Kronecker products, blocks, lists and slices, and what the spectral functions take.

As in NumPy, a number among matrices is a matrix of 1 by 1, and a vector is a row. Only where that cannot fit, beside a
taller block, is a vector a column.
"""

from collections.abc import Callable
from typing import Protocol

from mfproofs.language.source import TreeError
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import ONE, OO, Expr, MatrixOp, add, lift


class Operands(Protocol):
    """The members of `shapes.Shapes` with these names."""

    def of(self, node: Expr) -> Shape: ...

    def told(self, *parts: Expr) -> str: ...

    def agree(self, first: Shape, second: Shape) -> bool: ...


def padded(shape: Shape, rank: int = 2) -> Shape:
    """The shape with axes of length 1 in front."""
    return (ONE,) * (rank - len(shape)) + shape


def is_slice(index: Expr) -> bool:
    return isinstance(index, MatrixOp) and index.name == "slice"


def ends_of(index: Expr, size: Expr) -> tuple[Expr, Expr]:
    """The start and the stop of a slice along an axis of that size."""
    start, stop, *_ = (*index.children, size)
    return start, stop


def _require(fits: object, needs: str, node: MatrixOp, shapes: Operands, *parts: Expr) -> None:
    if not fits:
        is_shapeless = not all(map(shapes.of, parts or node.args)) and node.name != "block_row"
        mend = " An assumption such as `A in reals(n, n)` gives an array its shape." * is_shapeless
        raise TreeError(f"{needs}, but {shapes.told(*parts or node.args)}.{mend}", node)


def _kron(node: MatrixOp, shapes: Operands) -> Shape:
    ranks = [len(shapes.of(factor)) for factor in node.args]
    _require(set(ranks) <= {1, 2}, "`kron` takes vectors or matrices", node, shapes)
    first, last = (padded(shapes.of(factor), max(ranks)) for factor in node.args)
    return tuple(outer * inner for outer, inner in zip(first, last, strict=True))


def _of_matrix(node: MatrixOp, shapes: Operands) -> Shape:
    shape = shapes.of(node.args[0])
    _require(len(shape) == 2, f"`{node.name}` takes a matrix", node, shapes)
    return {"vec": (shape[1] * shape[0],), "pinv": shape[::-1]}.get(node.name, ())


def _extreme_eigenvalue(node: MatrixOp, shapes: Operands) -> Shape:
    shape = shapes.of(node.args[0])
    _require(
        len(shape) == 2 and shapes.agree(shape[:1], shape[1:]), f"`{node.name}` takes a square matrix", node, shapes
    )
    return ()


def _pnorm(node: MatrixOp, shapes: Operands) -> Shape:
    array, order = node.args
    _require(len(shapes.of(array)) in (1, 2), "`norm(x, p)` takes a vector or a matrix", node, shapes, array)
    _require(not shapes.of(order), "the order of a norm is a number", node, shapes, order)
    if len(shapes.of(array)) == 2 and order not in (ONE, lift(2), OO):
        raise TreeError("a matrix has the operator norms of order 1, 2 and `oo`. For its entries, use `vec(A)`.", node)
    return ()


def _stack(node: MatrixOp, shapes: Operands) -> Shape:
    first = node.args[0]
    for other in node.args:
        is_alike = shapes.agree(shapes.of(first), shapes.of(other))
        _require(is_alike, "the items of a list have one shape", node, shapes, first, other)
    return lift(len(node.args)), *shapes.of(first)


def _concatenate(node: MatrixOp, shapes: Operands) -> Shape:
    first = shapes.of(node.args[0])
    if len(node.args) == 1:
        _require(len(first) >= 2, "`concatenate` takes a list of arrays", node, shapes)
        return first[0] * first[1], *first[2:]
    for part in node.args:
        fits = first and shapes.of(part) and shapes.agree(first[1:], shapes.of(part)[1:])
        needs = "`concatenate` takes arrays that differ only in their first axis"
        _require(fits, needs, node, shapes, node.args[0], part)
    return add(shapes.of(part)[0] for part in node.args), *first[1:]


def _block(node: MatrixOp, shapes: Operands) -> Shape:
    first = node.args[0]
    for row in node.args:
        _require(isinstance(row, MatrixOp) and row.name == "block_row", "`block` takes lists", node, shapes, row)
        is_as_wide = shapes.agree(shapes.of(first)[1:], shapes.of(row)[1:])
        _require(is_as_wide, "the rows of blocks have one width", node, shapes, first, row)
    return add(shapes.of(row)[0] for row in node.args), shapes.of(first)[1]


def _blocks_of(row: MatrixOp, shapes: Operands) -> list[Shape]:
    """The height and the width of each block in a row."""
    own = list(map(shapes.of, row.args))
    is_tall = any(len(shape) == 2 and not shapes.agree(shape[:1], (ONE,)) for shape in own)
    return [(*shape, ONE) if is_tall and len(shape) == 1 else padded(shape) for shape in own]


def _block_row(node: MatrixOp, shapes: Operands) -> Shape:
    blocks = _blocks_of(node, shapes)
    for part, shape in zip(node.args, blocks, strict=True):
        needs = "the blocks of a row are matrices of one height (for a block of zeros, write `zeros(n, m)`)"
        _require(len(shape) == 2 and shapes.agree(shape[:1], blocks[0][:1]), needs, node, shapes, node.args[0], part)
    return ONE if shapes.agree(blocks[0][:1], (ONE,)) else blocks[0][0], add(width for _, width in blocks)


def _block_diag(node: MatrixOp, shapes: Operands) -> Shape:
    count, *shape = shapes.of(node.args[0]) if len(node.args) == 1 else (ONE,)
    blocks = [padded(tuple(shape))] if len(node.args) == 1 else [padded(shapes.of(part)) for part in node.args]
    _require(all(len(block) == 2 for block in blocks), "`block_diag` takes matrices", node, shapes)
    return tuple(count * add(sizes) for sizes in zip(*blocks, strict=True))


def _subarray(node: MatrixOp, shapes: Operands) -> Shape:
    array, *indices = node.args
    shape = shapes.of(array)
    _require(len(indices) <= len(shape), "each index and slice needs an axis", node, shapes, array)
    for number in (part for index in indices for part in (index.children if is_slice(index) else (index,))):
        _require(not shapes.of(number), "an index is a number", node, shapes, number)
    ends = (ends_of(index, size) for index, size in zip(indices, shape, strict=False) if is_slice(index))
    return *(stop - start for start, stop in ends), *shape[len(indices) :]


SHAPES: dict[str, Callable[[MatrixOp, Operands], Shape]] = {
    **dict.fromkeys(("vec", "pinv", "rank", "operator_norm"), _of_matrix),
    **dict.fromkeys(("eigmin", "eigmax"), _extreme_eigenvalue),
    "kron": _kron,
    "pnorm": _pnorm,
    "stack": _stack,
    "concatenate": _concatenate,
    "block": _block,
    "block_row": _block_row,
    "block_diag": _block_diag,
    "subarray": _subarray,
    "slice": lambda *_: (),
}
