"""Reads a matrix as a Kronecker product, or as blocks. Each reading is a guess, which a theorem's hypothesis checks."""

from collections.abc import Iterator
from typing import TypeAlias

from mfproofs.kernel.algebra.axes import apart, parts_of
from mfproofs.kernel.algebra.factoring import factor, raised
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.splitting import is_delta
from mfproofs.terms.entries import at, free_in, indices_of
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import TRUE, ZERO, And, Array, Expr, Fold, Loop, is_call

Reading: TypeAlias = tuple[str, dict[str, Expr]]
"""The kind of matrix, as the theory's statements name it, and its parts."""


def has_quotients(expr: Expr) -> bool:
    return any(is_call(node, "floor") for node in expr.walk())


def as_kronecker(matrix: Array, scope: Scope) -> Iterator[Reading]:
    """As `kron(A, B)`, or else as the blocks `X` of one size along the diagonal."""
    whole = apart(Fold("sum", matrix.loops, matrix.body), scope) if has_quotients(matrix.body) else None
    if not (isinstance(whole, Fold) and len(whole.loops) == 4):
        return
    loops, body = rebind(whole.loops, whole.body, scope.names, stems=("_j1",))
    outer, inner = loops[::2], loops[1::2]
    coefficient, powers = factor(scope.under(loops).normal(body))
    first = [power for power in powers if power[0].free.isdisjoint(free_in(*indices_of(inner)))]
    second = raised([power for power in powers if power not in first]).tree
    if second.free.isdisjoint(free_in(*indices_of(outer))):
        yield "kronecker", {"A": Array(outer, (raised(first) * coefficient).tree), "B": Array(inner, second)}
    elif any(is_delta(atom, *indices_of(outer)) for atom, _ in first):
        entry = substitute(body, {outer[1].index.name: outer[0].index})
        yield "block_diagonal", {"X": Array((outer[0], *inner), scope.under(loops).normal(entry).tree)}


def as_blocks(matrix: Array, scope: Scope) -> dict[str, Array] | None:
    """`A`, `B`, `C` and `D`, parted where the first row and the first column of blocks end."""
    blocks = [block for half in _halves(matrix, 0, scope) for block in _halves(half, 1, scope)]
    return dict(zip("ABCD", blocks, strict=True)) if len(blocks) == 4 else None


def _halves(matrix: Array, axis: int, scope: Scope) -> Iterator[Array]:
    loop = matrix.loops[axis]
    for part in parts_of(Fold("sum", (loop,), matrix.body), scope) if And in matrix.kinds else ():
        if len(part.loops) == 1:
            own = Loop(loop.index, ZERO, part.loops[0].stop, TRUE)
            entry = at(Array(part.loops, part.body), loop.index)
            yield Array((*matrix.loops[:axis], own, *matrix.loops[axis + 1 :]), entry)
