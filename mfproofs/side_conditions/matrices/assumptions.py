"""What an assumption about matrices says of their factors and their blocks."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.structure import as_blocks
from mfproofs.terms.entries import shape_of
from mfproofs.terms.tree import Array, Expr, MatrixOp, Member, Named, Rel

Consequences = Iterator[tuple[str, Mapping[str, Expr]]]
"""Statements by their names, each with its values."""

_OF_BLOCKS = {
    "positive_definite": ("blocks_of_definite",),
    "positive_semidefinite": (
        "blocks_of_semidefinite",
        "semidefinite_beside_first_block",
        "semidefinite_beside_second_block",
    ),
    "det": ("invertible_beside_first_block", "invertible_beside_second_block"),
}


def consequences_of(
    assumption: Expr, assumptions: Sequence[Expr], lower: Callable[[Expr], Expr], scope: Scope
) -> Consequences:
    """For one of the assumptions, as it was typed."""
    match assumption:
        case Rel("==", MatrixOp("matmul", factors), MatrixOp("eye")):
            left, right = map(lower, factors)
            if isinstance(left, Array) and isinstance(right, Array) and shape_of(left) == shape_of(right):
                yield "one_sided_inverse", {"A": left, "B": right}
        case Rel("==", left, right):
            for matrix, product in ((left, right), (right, left)):
                yield from _of_decomposition(matrix, product, assumptions, lower)
        case Member(element, kind) | Rel(_, MatrixOp(kind, (element,))) if kind in _OF_BLOCKS:
            whole = lower(element) if MatrixOp in element.kinds else None
            if isinstance(whole, Array) and (blocks := as_blocks(whole, scope)):
                yield from ((name, {"M": whole, **blocks}) for name in _OF_BLOCKS[kind])


def _of_decomposition(
    matrix: Expr, product: Expr, assumptions: Sequence[Expr], lower: Callable[[Expr], Expr]
) -> Consequences:
    """The eigenvalues in `U @ diag(d) @ U.T` have the signs of the matrix."""
    match _factors(product):
        case [frame, MatrixOp("diag", (values,)), _]:
            parts = {"M": lower(matrix), "U": lower(frame), "d": lower(values)}
            if [len(part.loops) if isinstance(part, Array) else 0 for part in parts.values()] == [2, 2, 1]:
                is_definite = any(isinstance(a, Member) and a.space == "positive_definite" for a in assumptions)
                yield from [("eigenvalues_of_definite", parts)] if is_definite else ()
                yield "eigenvalues_of_semidefinite", parts


def _factors(tree: Expr) -> list[Expr]:
    match tree:
        case Named(body=body):
            return _factors(body)
        case MatrixOp("matmul", (left, right)):
            return _factors(left) + _factors(right)
    return [tree]
