"""Builds the forms that put arrays together or take them apart: lists, blocks, slices, and the norms.

| typed                       | tree                                                              |
| --------------------------- | ----------------------------------------------------------------- |
| `[a, b]`                    | `stack(a, b)`                                                     |
| `concatenate([x, y])`       | `concatenate(x, y)`; with one argument, the parts are its rows    |
| `block_diag(A, B)`          | itself; with one argument, the blocks are that array's rows       |
| `block([[A, B], [C, D]])`   | `block(block_row(A, B), block_row(C, D))`                         |
| `A[a:b, j]`, `A[:, j]`      | `subarray(A, slice(a, b), j)`, `subarray(A, slice(0), j)`         |
| `norm(x, p)`                | `pnorm(x, p)`, where `p` may be `oo`                              |
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.operators import MOST_AXES
from mfproofs.terms.tree import OO, ZERO, Expr, MatrixOp, Mul

MENDS = {
    "hstack": "block([[A, B]])",
    "vstack": "block([[A], [B]])",
    "bmat": "block([[A, B], [C, D]])",
    "concat": "concatenate([x, y])",
    "blkdiag": "block_diag(A, B)",
    "matrix_rank": "rank(A)",
    "lambda_max": "eigmax(A)",
    "lambda_min": "eigmin(A)",
    "sigma_max": "norm(A, 2)",
    "solve": "inv(A) @ b",
}
"""Names from other libraries, with what to write for each."""

_GROUPING = "square brackets hold indices or list an array. Group with round ones."


def listed(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """A list of entries or of rows. `[x + 1]` alone is more likely meant to group, and is refused."""
    if len(syntax.parts) == 1 and syntax.parts[0].kind not in ("items", "list"):
        raise syntax.place.error(_GROUPING)
    return _stack(builder, syntax, scope)


def _stack(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if syntax.kind != "items":
        return builder.value(syntax, scope)
    return MatrixOp("stack", tuple([_stack(builder, part, scope) for part in syntax.parts]))


def sliced(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """`array[...]`, where some of the indices are slices."""
    array, *indices = syntax.parts
    if array.kind == "name" and (definition := builder.lets.visible(array.text, scope)) and definition.brackets:
        raise syntax.place.error(f"`{array.text}` is defined entry by entry, so it has no slices.")
    return MatrixOp("subarray", (builder.value(array, scope), *(_index(builder, index, scope) for index in indices)))


def _index(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if syntax.kind != "slice":
        return builder.value(syntax, scope)
    for end in syntax.parts:
        if end.kind == "negative" and end.parts[0].kind == "number":
            raise end.place.error(f"a slice does not count from the end. Write `n - {end.parts[0].text}`.")
    ends = builder.values(syntax.parts, scope)
    return MatrixOp("slice", ends if syntax.text.startswith("start") else (ZERO, *ends))


def _norm(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    match syntax.parts:
        case [array] | [array, Syntax(kind="string", text="fro")]:
            return MatrixOp("norm", (builder.value(array, scope),))
        case [array, order] if order.kind not in ("string", "relation"):
            exponent = OO if order.kind == "oo" else builder.value(order, scope)
            return MatrixOp("pnorm", (builder.value(array, scope), exponent))
    raise syntax.place.error("write `norm(x)` for the Euclidean or Frobenius norm, `norm(x, p)` or `norm(A, 2)`.")


def _zeros(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if not 1 <= len(syntax.parts) <= MOST_AXES:
        raise syntax.place.error("write `zeros(n)` or `zeros(n, m)`.")
    return Mul((ZERO, MatrixOp("ones", builder.values(syntax.parts, scope))))


def _concatenate(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if len(syntax.parts) != 1:
        raise syntax.place.error("write `concatenate([x, y])`. To set matrices side by side, write `block([[A, B]])`.")
    return _joined("concatenate", builder, syntax.parts, scope)


def _block_diag(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if not syntax.parts or (len(syntax.parts) == 1 and syntax.parts[0].kind not in ("items", "list", "generator")):
        raise syntax.place.error("write `block_diag(A, B)`, or `block_diag(A[j] for j in range(m))`.")
    return _joined("block_diag", builder, syntax.parts, scope)


def _joined(name: str, builder: SubtermBuilder, parts: Sequence[Syntax], scope: Environment) -> Expr:
    """An operation on some arrays, which are listed, or are given by a loop."""
    match parts:
        case [Syntax(kind="items" | "tuple") as several]:
            arrays = builder.values(several.parts, scope)
            return MatrixOp(name, arrays if arrays[1:] else (MatrixOp("stack", arrays),))
        case [Syntax(kind="generator") as loop]:
            parts = [Syntax("list", loop.place, loop.parts)]
    return MatrixOp(name, builder.values(parts, scope))


def _block(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    match syntax.parts:
        case [Syntax(kind="items", parts=rows)] if all(row.kind == "items" for row in rows):
            return MatrixOp("block", tuple([MatrixOp("block_row", builder.values(row.parts, scope)) for row in rows]))
    raise syntax.place.error("write `block([[A, B], [C, D]])`, with a list for each row of blocks.")


FORMS: dict[str, Callable[[SubtermBuilder, Syntax, Environment], Expr]] = {
    "norm": _norm,
    "zeros": _zeros,
    "concatenate": _concatenate,
    "block_diag": _block_diag,
    "block": _block,
}
