"""Two kinds of number behind one interface, so that each formula of the blockmodel is written once.

Both hold a vector as a NumPy array, and both follow IEEE rules for infinities. The precise kind computes with
MPFR, whose precision is local to a thread and to a `with` block, and hands out mpmath numbers.
"""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, TypeAlias

import gmpy2
import mpmath
import numpy as np
from mpmath.libmp import from_man_exp
from numpy.typing import NDArray

from mfproofs.errors import ClaimError
from mfproofs.sbm.input_limits import MAX_DIGITS, MAX_EXPONENT, exact, whole_number

Number: TypeAlias = Any
Vector: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any

# Enough for the rounding of a sum over every pair of nodes in the largest graph.
_GUARD_BITS = 64


class Arithmetic(ABC):
    """A kind of number. Its functions take numbers and vectors alike, and are to be called inside `active()`."""

    epsilon: Number
    bytes_each: int
    exp: np.ufunc
    log: np.ufunc
    log1p: np.ufunc
    tanh: np.ufunc

    @abstractmethod
    def active(self) -> AbstractContextManager[object]:
        """The block in which operators on these numbers have their full precision, and overflow quietly."""

    @abstractmethod
    def read(self, values: Any) -> Any:
        """The given number or array, in this kind of number."""

    @abstractmethod
    def export(self, values: Any) -> Any:
        """The given number or array, as the caller gets it."""

    @abstractmethod
    def product(self, matrix: Sparse, vector: Vector) -> Vector:
        """A CSR matrix of ones times a finite vector, at least as accurate as a floating sum along each row."""

    def sigmoid(self, x: Vector) -> Vector:
        small = self.exp(-abs(x))
        return np.asarray(np.where(x < 0, small, 1) / (1 + small))

    def log_sigmoid(self, x: Vector) -> Vector:
        return np.asarray(np.minimum(x, 0) - self.log1p(self.exp(-abs(x))))

    def log_ratio(self, x: Number, y: Number, difference: Number) -> Number:
        """log(x/y), which keeps its digits when x and y are close because it is given x - y."""
        if difference == 0:
            return difference
        return self.log1p(difference / y) if 2 * abs(difference) < y else self.log(x) - self.log(y)


class Float64(Arithmetic):
    epsilon = 2.0**-52
    bytes_each = 8
    exp, log, log1p, tanh = np.exp, np.log, np.log1p, np.tanh

    def active(self) -> AbstractContextManager[object]:
        return np.errstate(divide="ignore", over="ignore", under="ignore")

    def read(self, values: Any) -> Any:
        return np.array(values, dtype=np.float64)[()]

    def export(self, values: Any) -> Any:
        return np.array(values, dtype=np.float64) if np.ndim(values) else float(values)

    def product(self, matrix: Sparse, vector: Vector) -> Vector:
        return np.asarray(matrix @ vector)


class Precise(Arithmetic):
    exp, log, log1p, tanh = (np.frompyfunc(f, 1, 1) for f in (gmpy2.exp, gmpy2.log, gmpy2.log1p, gmpy2.tanh))

    def __init__(self, digits: int) -> None:
        self.bits = math.ceil(digits * math.log2(10)) + _GUARD_BITS
        self.epsilon = gmpy2.mpq(2, 2**self.bits)
        self.bytes_each = self.bits // 8 + 100

    def active(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = gmpy2.context(precision=self.bits)
        return context

    def read(self, values: Any) -> Any:
        with np.errstate(invalid="ignore"):  # A nan is for the caller to refuse.
            return np.frompyfunc(_to_mpfr, 1, 1)(values)

    def export(self, values: Any) -> Any:
        return np.frompyfunc(_to_mpf, 1, 1)(values)

    def product(self, matrix: Sparse, vector: Vector) -> Vector:
        exponents = [gmpy2.get_exp(x) for x in vector if x] or [0]
        spread = max(exponents) - min(exponents)
        if spread > self.bits:
            rows = np.split(matrix.indices, matrix.indptr[1:-1])
            return np.array([gmpy2.fsum(vector[row]) for row in rows])
        return _fixed_point_product(matrix, vector, max(exponents), self.bits + spread)


def arithmetic(digits: int | None) -> Arithmetic:
    """float64 for None, and otherwise numbers with at least `digits` decimal digits."""
    return Float64() if digits is None else Precise(whole_number("digits", digits, 1, MAX_DIGITS))


def _to_mpfr(value: Any) -> Number:
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, length = value._mpf_
        if not mantissa:
            return gmpy2.mpfr(float(value))
        if abs(exponent + length) > MAX_EXPONENT * math.log2(10):
            raise ClaimError(f"With digits, a number other than 0 must lie within 1e±{MAX_EXPONENT:,} in size.")
        shift = gmpy2.div_2exp if exponent < 0 else gmpy2.mul_2exp
        return shift(-mantissa if negative else mantissa, abs(exponent))
    if isinstance(value, float | int):
        return gmpy2.mpfr(value)
    if isinstance(value, np.generic):
        return _to_mpfr(value.item())
    ratio = value if isinstance(value, Fraction) else exact(str(value))
    return gmpy2.mpfr(gmpy2.mpq(ratio.numerator, ratio.denominator))


def _to_mpf(value: Number) -> Number:
    if not gmpy2.is_regular(value):
        return mpmath.mpf(float(value))
    mantissa, exponent = value.as_mantissa_exp()
    return mpmath.mp.make_mpf(from_man_exp(mantissa, int(exponent)))


def _fixed_point_product(matrix: Sparse, vector: Vector, top: int, bits: int) -> Vector:
    """The exact product, then rounded, for entries that are below 2**top and are multiples of 2**(top - bits).

    Each entry is made a positive integer and cut into limbs, so narrow that a row's sum of them is exact in float64.
    One machine product then does all the additions.
    """
    degrees = np.diff(matrix.indptr).tolist()
    width = (53 - max(degrees).bit_length()) // 8
    unit, offset = gmpy2.mpfr(gmpy2.exp2(top - bits), precision=2), 1 << bits
    limbs = _cut([int(x) + offset for x in vector / unit], bits // (8 * width) + 1, width)
    carries, sums = np.divmod((matrix @ limbs.astype(np.float64)).astype(np.uint64), 256**width)
    rows = zip(_join(sums, width), _join(carries, width), degrees, strict=True)
    return np.fromiter((unit * (low + (high << 8 * width) - degree * offset) for low, high, degree in rows), object)


def _cut(integers: list[int], count: int, width: int) -> Vector:
    """A row for each integer, with its `count` limbs of `width` bytes, the lowest first."""
    packed = b"".join([integer.to_bytes(count * width, "little") for integer in integers])
    return np.frombuffer(packed, f"V{width}").astype("V8").view("<u8").reshape(-1, count)


def _join(limbs: Vector, width: int) -> list[int]:
    """The inverse of `_cut`."""
    rows = limbs.astype("<u8").view("V8").astype(f"V{width}").view(f"V{limbs.shape[1] * width}")
    return [int.from_bytes(row, "little") for row in rows.ravel().tolist()]
