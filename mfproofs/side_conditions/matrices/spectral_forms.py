"""Simpler forms of extreme eigenvalues, operator norms and ranks, and their signs."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.matrices import small
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import diagonal, first_column, transpose
from mfproofs.side_conditions.matrices.splitting import low_rank_part, summands
from mfproofs.side_conditions.matrices.structure import Reading, as_kronecker
from mfproofs.terms.entries import shape_of, size_of
from mfproofs.terms.tree import ONE, ZERO, Array

SPECTRAL = ("eigmin", "eigmax", "operator_norm", "rank")


def spectral_readings(name: str, matrix: Array, scope: Scope) -> Iterator[Reading]:
    """The ways to write a matrix in normal form for which the function of that name has a statement."""
    rows, columns = shape_of(matrix)
    if rows is columns and all(term.is_diagonal for term in summands(matrix)):
        yield "diagonal", {"d": diagonal(matrix)}
    yield from (reading for reading in as_kronecker(matrix, scope) if reading[0] == "kronecker")
    if name == "operator_norm":
        base, left, right = low_rank_part(matrix) or (matrix, matrix, matrix)
        if base.body is ZERO and size_of(right) is ONE:
            yield "outer", {"u": first_column(left), "v": first_column(transpose(right))}
        if small(columns) in (1, 2):
            yield "small", {}
    elif name != "rank" and small(rows) == 2:
        yield "size_two", {}
