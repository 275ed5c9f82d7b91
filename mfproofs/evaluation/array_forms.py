"""Slices and p-norms, as trees of the forms that the evaluator knows."""

from mfproofs.language.array_shapes import ends_of, is_slice
from mfproofs.terms.entries import axes, indices_of, over
from mfproofs.terms.tree import ONE, OO, ZERO, Array, Div, Expr, If, Index, MatrixOp, call, lift


def spelled_out(node: MatrixOp, shape: tuple[int, ...]) -> Expr:
    """A `subarray` or a `pnorm`, whose first argument has that shape."""
    array, *rest = node.args
    sizes = tuple(map(lift, shape))
    return _subarray(array, rest, sizes) if node.name == "subarray" else _norm(array, rest[0], sizes)


def _subarray(array: Expr, chosen: list[Expr], sizes: tuple[Expr, ...]) -> Expr:
    ends = [ends_of(index, size) for index, size in zip(chosen, sizes, strict=False) if is_slice(index)]
    loops = axes(tuple(stop - start for start, stop in ends), [array, *chosen])
    running = (start + index for (start, _), index in zip(ends, indices_of(loops), strict=True))
    return Array(loops, Index(array, tuple([next(running) if is_slice(index) else index for index in chosen])))


def _norm(array: Expr, order: Expr, sizes: tuple[Expr, ...]) -> Expr:
    magnitudes = call("abs", array)
    if order is lift(2):
        return MatrixOp("operator_norm" if sizes[1:] else "norm", (array,))
    if sizes[1:]:
        rows, sizes = (magnitudes, sizes) if order is OO else (MatrixOp("transpose", (magnitudes,)), sizes[::-1])
        return over("max", sizes[:1], lambda i: MatrixOp("sum", (Index(rows, (i,)),)), [array])
    if order is OO:
        return over("max", sizes, lambda i: Index(magnitudes, (i,)), [array])
    total = MatrixOp("sum", (magnitudes**order,))
    return total if order is ONE else If(order >= 1, total ** (1 / order), Div(ZERO, ZERO))
