"""Simpler forms of determinants and inverses.

Numbers move out, and a product of square matrices is taken factor by factor. A diagonal matrix and an inverse are
written out. Any other determinant is taken of the lesser of its matrix and the transpose.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.factoring import factor, raised
from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.algebra.polynomial import read
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.theorems import rewriting, rewritten_by
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import diagonal, inverse_of, transpose
from mfproofs.side_conditions.matrices.cancellation import shortened
from mfproofs.side_conditions.matrices.spectral_forms import SPECTRAL, spectral_readings
from mfproofs.side_conditions.matrices.splitting import factorisations, low_rank_part, summands
from mfproofs.side_conditions.matrices.structure import Reading, as_kronecker
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.terms.entries import free_in, indices_of, shape_of, size_of
from mfproofs.terms.tree import ONE, Add, Array, Div, Expr, Fold, MatrixOp


def simpler_matrix(term: Expr, scope: Scope) -> tuple[Expr, Reason] | None:
    """A form for a function of a whole matrix, or a sum with an inverse, in normal form."""
    if MatrixOp not in term.kinds:
        return None
    # The answer is kept for good, so it should not depend on what the scope was doing when it was first asked.
    with scope.describing(False):
        match term:
            case MatrixOp(name, (Array() as matrix,)):
                for kind, parts in _readings_for(name, matrix, scope):
                    with suppress(Inapplicable):  # a square Kronecker product need not have square factors
                        equation = matrix_instance(f"{name}_of_{kind}", M=matrix, **parts)
                        if form := rewritten_by(term, equation, scope):
                            return form, by(rewriting, equation)
            case Fold("sum", _, body) if len(read(body)) == 1:
                return shortened(term, scope)
    return None


def _readings_for(name: str, matrix: Array, scope: Scope) -> Iterator[Reading]:
    if name in SPECTRAL:
        yield from spectral_readings(name, matrix, scope)
        scale, rest = _scale_of(matrix)
        yield from [("multiple", {"c": scale, "A": rest})] if name == "operator_norm" and scale is not ONE else ()
    else:
        yield from chain(_readings(matrix, scope), _for_determinant(matrix, scope) if name == "det" else ())


def _readings(matrix: Array, scope: Scope) -> Iterator[Reading]:
    """The ways to write a matrix in normal form through simpler ones."""
    size, terms = size_of(matrix), summands(matrix)
    if all(term.is_diagonal for term in terms):
        yield "diagonal", {"d": diagonal(matrix)}
        return
    yield from as_kronecker(matrix, scope)
    scale, rest = _scale_of(matrix)
    # A low-rank update gets a formula of its own, which a common denominator would only clutter.
    if scale is not ONE and not (isinstance(scale, (Add, Div)) and len(terms) > 1 and low_rank_part(matrix)):
        yield "multiple", {"c": scale, "A": rest}
    elif inner := inverse_of(matrix):
        yield "inverse", {"A": inner}
    elif len(terms) == 1:
        for left, right in factorisations(terms[0]):
            if shape_of(left) == shape_of(right) == (size, size):
                yield "product", {"A": left, "B": right}


def _for_determinant(matrix: Array, scope: Scope) -> Iterator[Reading]:
    loops, entry = opened(matrix.loops, matrix.body, scope)
    i, j = indices_of(loops)
    for kind, side in (("lower_triangular", i < j), ("upper_triangular", i > j)):
        if not scope.under(loops).assuming(side).normal(entry):
            yield kind, {}
    other = normal_matrix(transpose(matrix), scope)
    if other.order < matrix.order and not any(_readings(other, scope)):
        yield "transpose", {}


def _scale_of(matrix: Array) -> tuple[Expr, Array]:
    indices = free_in(*indices_of(matrix.loops))
    coefficient, powers = factor(read(matrix.body))
    scale = raised([power for power in powers if not power[0].free & indices]) * coefficient
    return scale.tree, Array(matrix.loops, raised([power for power in powers if power[0].free & indices]).tree)
