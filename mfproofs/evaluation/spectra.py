"""Extreme eigenvalues, the operator norm, the rank and the pseudoinverse, over any number system.

In balls they are rigorous. An eigenvalue is enclosed as a root of the exact characteristic polynomial, and a rank is
certain only if the entries are exact or it is full. Floats and mpmath take a singular value for 0 below rounding.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly
from numpy.typing import NDArray

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls, settle
from mfproofs.evaluation.numbers.digits import Digits
from mfproofs.evaluation.numbers.floats import Floats
from mfproofs.evaluation.numbers.system import Gap, Numbers, Values
from mfproofs.evaluation.numbers.traced import Traced
from mfproofs.evaluation.tensors import (
    Tensor,
    align,
    every_entry,
    matmul,
    rearrange,
    symmetric_functions,
    transpose,
    widen,
)
from mfproofs.terms.work import spend

_ASYMMETRY = 1e-9
"""In floats, a product such as `X.T @ S @ X` is symmetric only to within rounding."""

_SPARE_BITS = 20
_SHORT_RATIONAL, _MOST_STEPS, _FLOAT_ERROR = 200, 60, 1e-13


def eigmax(numbers: Numbers, x: Tensor) -> Tensor:
    if isinstance(numbers, Floats):

        def largest(matrix: NDArray[Any]) -> Any:
            gap = np.abs(matrix - np.swapaxes(matrix, -1, -2)).max((-2, -1))
            is_symmetric = gap <= _ASYMMETRY * np.abs(matrix).max((-2, -1))
            return np.where(is_symmetric, np.linalg.eigvalsh(matrix)[..., -1], np.nan)

        return _in_floats(largest, x)
    value = _largest_eigenvalue(numbers, x)
    if isinstance(numbers, Digits):
        return Tensor(value)
    gaps = numbers.compare("==", numbers.subtract(x.values, transpose(numbers, x).values))
    return Tensor(numbers.restrict(every_entry(gaps * (1 - np.eye(x.shape[0], dtype=int)), 2), value))


def eigmin(numbers: Numbers, x: Tensor) -> Tensor:
    return Tensor(numbers.negate(eigmax(numbers, Tensor(numbers.negate(x.values), x.shape)).values))


def operator_norm(numbers: Numbers, x: Tensor) -> Tensor:
    if isinstance(numbers, Floats):
        return _in_floats(partial(np.linalg.norm, ord=2, axis=(-2, -1)), x)
    return Tensor(numbers.call("sqrt", _largest_eigenvalue(numbers, _gram(numbers, x))))


def rank(numbers: Numbers, x: Tensor) -> Tensor:
    """The number of the Gram matrix's elementary symmetric functions that are not 0."""
    if isinstance(numbers, Floats):
        return _in_floats(np.linalg.matrix_rank, x)
    if isinstance(numbers, Digits):
        return _each_matrix(numbers, x, lambda matrix: numbers.number(len(_singular_triples(matrix))))
    functions = symmetric_functions(numbers, _gram(numbers, x))
    counts = (numbers.select(numbers.compare("!=", e), numbers.convert(1), numbers.convert(0)) for e, _ in functions)
    return Tensor(reduce(numbers.add, counts))


def pinv(numbers: Numbers, x: Tensor) -> Tensor:
    """By Decell's formula: the recurrence for an inverse of the Gram matrix, stopped at the rank."""
    shape = x.shape[::-1]
    if isinstance(numbers, Floats):
        return _in_floats(partial(np.linalg.pinv, rcond=max(shape) * np.finfo(float).eps), x, shape)
    if isinstance(numbers, Digits):
        return _each_matrix(numbers, x, _pinv_in_digits, shape)
    if x.shape[0] < x.shape[1]:
        return transpose(numbers, pinv(numbers, transpose(numbers, x)))
    value = numbers.convert(0)
    for function, partner in symmetric_functions(numbers, _gram(numbers, x)):
        product = matmul(numbers, partner, transpose(numbers, x))
        quotient = numbers.divide(*align(numbers, [product, Tensor(function)])[0])
        value = numbers.select(widen(numbers.compare("!=", function), 2), quotient, value)
    return Tensor(value, shape)


def _gram(numbers: Numbers, x: Tensor) -> Tensor:
    """The smaller of the two Gram matrices."""
    tall = x if x.shape[0] >= x.shape[1] else transpose(numbers, x)
    return matmul(numbers, transpose(numbers, tall), tall)


def _in_floats(routine: Callable[[NDArray[Any]], Any], x: Tensor, shape: tuple[int, ...] = ()) -> Tensor:
    """One of NumPy's routines, which would refuse a whole batch for one gap."""
    matrices = rearrange(Floats(), np.asarray, x)
    is_finite = np.isfinite(matrices).all((-2, -1))
    spend(matrices.size * max(x.shape) / 200)
    values = routine(np.where(widen(is_finite, 2), matrices, 0))
    return Tensor(np.where(widen(is_finite, len(shape)), values, np.nan), shape)


def _each_matrix(
    numbers: Numbers, x: Tensor, routine: Callable[[NDArray[Any]], Any], shape: tuple[int, ...] = ()
) -> Tensor:
    matrices = rearrange(numbers, np.asarray, x)
    values = np.empty(matrices.shape[:-2] + shape, object)
    for place in np.ndindex(matrices.shape[:-2]):
        spend(numbers.cost * (50 + max(x.shape) ** 3))
        gaps = [entry for entry in matrices[place].flat if type(entry) is Gap]
        values[place] = max(gaps, key=lambda gap: gap.value) if gaps else routine(matrices[place])
    return Tensor(values[()], shape)


def _largest_eigenvalue(numbers: Numbers, x: Tensor) -> Values:
    """Of matrices that are known to be symmetric."""
    if isinstance(numbers, Digits):
        return _each_matrix(numbers, x, _largest_in_digits).values
    if isinstance(numbers, Balls):
        return _each_matrix(numbers, x, partial(_largest_in_balls, is_exact=isinstance(numbers, Traced))).values
    raise Unsupported("an extreme eigenvalue is not differentiated")


def _largest_in_balls(matrix: NDArray[Any], is_exact: bool) -> Any:
    """That of the midpoints, which by Weyl's inequality is off by no more than the sum of the radii."""
    size, lower = len(matrix), np.tril_indices(len(matrix))
    if not all(isinstance(entry, (fmpq, arb)) for entry in matrix.flat):
        return Gap.UNKNOWN
    centre, error = fmpq_mat(size, size), arb(0)
    for i, j in zip(*(indices.tolist() for indices in lower), strict=True):
        if not isinstance(middle := matrix[i, j], fmpq):
            middle, error = settle(middle.mid()), error + 2 * middle.rad()
        if not isinstance(middle, fmpq):
            return Gap.UNKNOWN
        centre[i, j] = centre[j, i] = middle
    largest = _largest_root(centre)
    if isinstance(largest, fmpq) and error == 0:
        return largest
    return Gap.UNKNOWN if is_exact else settle(largest + arb(0, error.upper()))


def _largest_root(matrix: Any) -> Any:
    """Of the characteristic polynomial, by Newton's method from above. All its roots are real, so the largest lies
    between one step and `degree` steps below each iterate."""
    whole, bound = matrix.charpoly(), sum(map(abs, matrix.entries()), fmpq(0))
    spend(whole.degree() ** 2 * (20 + bound.height_bits() / 20))
    polynomial = whole // whole.gcd(whole.derivative())

    def is_above(x: Any) -> bool:
        return all(coefficient >= 0 for coefficient in polynomial(fmpq_poly([x, 1])).coeffs())

    for root, _ in polynomial.roots() if bound.height_bits() <= _SHORT_RATIONAL or not bound else ():
        if is_above(root):
            return root
    guess = np.linalg.eigvalsh(np.array((matrix / bound).tolist(), float))[-1] + _FLOAT_ERROR
    x, slope = bound * fmpq(*guess.as_integer_ratio()), polynomial.derivative()
    x, share = x if is_above(x) else bound, fmpq(2) ** -ctx.prec
    for _ in range(_MOST_STEPS):
        spend(whole.degree() * (5 + x.height_bits() / 50))
        step = polynomial(x) / slope(x)
        enclosure = arb(x - step).union(arb(x - polynomial.degree() * step))
        if step <= 4 * share * max(abs(x), bound * share) or not isinstance(x := settle(enclosure.upper()), fmpq):
            break
    return enclosure


def _in_mpmath(matrix: NDArray[Any]) -> tuple[Any, Any]:
    context = matrix.flat[0].context
    return context, context.matrix(matrix.tolist())


def _largest_in_digits(entries: NDArray[Any]) -> Any:
    context, matrix = _in_mpmath(entries)
    if context.mnorm(matrix - matrix.T, 1) > context.ldexp(context.mnorm(matrix, 1), _SPARE_BITS - context.prec):
        return Gap.UNDEFINED
    return max(context.eigsy(matrix, eigvals_only=True))


def _singular_triples(entries: NDArray[Any]) -> list[tuple[Any, Any, Any]]:
    """Each singular value that stands out from rounding, between its left column and its right row."""
    context, matrix = _in_mpmath(entries)
    left, values, right = context.svd_r(matrix)
    least = context.ldexp(max(values), _SPARE_BITS - context.prec)
    return [(left[:, k], value, right[k, :]) for k, value in enumerate(values) if value > least]


def _pinv_in_digits(entries: NDArray[Any]) -> Any:
    context, matrix = _in_mpmath(entries)
    terms = (left * right / value for left, value, right in _singular_triples(entries))
    return np.array(sum(terms, context.zeros(matrix.rows, matrix.cols)).T.tolist(), object)


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    function.__name__: function for function in (eigmax, eigmin, operator_norm, rank, pinv)
}
