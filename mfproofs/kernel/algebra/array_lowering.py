"""The entries of products, inverses, blocks and slices, and the numbers that are made of whole arrays.

Along an axis that is `p` copies of one of length `q`, the index `k` is entry `k - q*floor(k/q)` of copy `floor(k/q)`.
Along one of several parts it is a choice by `k < n`. `axes.py` takes a sum over such an axis apart again.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.axes import beyond, divided
from mfproofs.kernel.algebra.definedness import bare, conditions, given
from mfproofs.language.array_shapes import ends_of, is_slice, padded
from mfproofs.terms.entries import over, within
from mfproofs.terms.functions import log, sqrt
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import ONE, OO, TRUE, ZERO, Array, Expr, Given, If, Index, MatrixOp, Named, all_of, call, lift

Indices = tuple[Expr, ...]


class ArrayLowering(ABC):
    """The part of `Lowering` that knows the operations on arrays."""

    @abstractmethod
    def entry(self, node: Expr, *indices: Expr) -> Expr: ...

    @abstractmethod
    def shape(self, node: Expr) -> Shape: ...

    @abstractmethod
    def array(self, node: Expr) -> Array: ...

    def _with_every_entry(self, array: Expr, value: Expr) -> Expr:
        """A value that reads only some entries of an array, all of which must still be defined."""
        whole_array = self.array(array)
        return value if conditions(whole_array.body) is TRUE else Given(conditions(whole_array), value)

    def _operation(self, node: MatrixOp, indices: Indices) -> Expr:
        entry, first, last, beside = self.entry, node.args[0], node.args[-1], (node, *indices)
        shape = self.shape(first)
        match node.name:
            case "matmul":
                row, column = indices[: len(shape) - 1], indices[len(shape) - 1 :]
                return over("sum", shape[-1:], lambda k: entry(first, *row, k) * entry(last, k, *column), beside)
            case "transpose":
                return entry(first, *indices[::-1])
            case "outer":
                return entry(first, indices[0]) * entry(last, indices[1])
            case "sum":
                return over("sum", shape, lambda *ks: entry(first, *ks), beside)
            case "norm":
                return sqrt(self._squared_norm(first))
            case "pnorm":
                return self._norm(first, last)
            case "trace":
                return self._with_every_entry(first, over("sum", shape[:1], lambda k: entry(first, k, k), beside))
            case "diag" if len(shape) == 2:
                return self._with_every_entry(first, entry(first, *indices * 2))
            case "diag":
                return call("delta", *indices) * entry(first, indices[0])
            case "eye" | "ones":
                return call("delta", *indices) if node.name == "eye" else ONE
            case "inv" if factors := self._square_factors(first):
                return entry(MatrixOp("kron", tuple(MatrixOp("inv", (factor,)) for factor in factors)), *indices)
            case "inv" | "pinv":
                return Index(MatrixOp(node.name, (self.array(first),)), indices)
            case "eigmin" | "eigmax" | "rank" | "operator_norm":
                return MatrixOp(node.name, (self.array(first),))
            case "det":
                return self._determinant(first)
            case "logdet":
                return log(self._determinant(first))
            case "subarray":
                return self._subarray(first, node.args[1:], indices)
        return self._assembled(node, indices)

    def _assembled(self, node: MatrixOp, indices: Indices) -> Expr:
        """An entry of an array that has the entries of others in new places."""
        entry, parts, shape = self._padded_entry, node.args, self.shape(node.args[0])
        match node.name, indices:
            case "kron", _:
                outer, inner = zip(*map(divided, indices, padded(self.shape(parts[1]), len(indices))), strict=True)
                return entry(parts[0], *outer) * entry(parts[1], *inner)
            case "vec", (k,):
                return entry(parts[0], *divided(k, shape[0])[::-1])
            case "concatenate", (k, *rest) if len(parts) == 1:
                return entry(parts[0], *divided(k, shape[1]), *rest)
            case "concatenate" | "block", (k, *rest):
                return _chosen(k, [self.shape(part)[0] for part in parts], lambda n, i: entry(parts[n], i, *rest))
            case "stack", (k, *rest):
                return _chosen(k, [ONE] * len(parts), lambda n, _: entry(parts[n], *rest))
            case "block_row", (i, k):
                is_tall = self.shape(node)[0] is not ONE
                columns = [is_tall and len(self.shape(part)) == 1 for part in parts]
                lengths = [ONE if columns[n] else padded(self.shape(part))[1] for n, part in enumerate(parts)]
                return _chosen(k, lengths, lambda n, j: entry(parts[n], i) if columns[n] else entry(parts[n], i, j))
            case "block_diag", _ if len(parts) == 1:
                outer, inner = zip(*map(divided, indices, padded(shape[1:])), strict=True)
                return call("delta", *outer) * entry(parts[0], outer[0], *inner[3 - len(shape) :])
            case "block_diag", (row, column):
                heights, widths = zip(*(padded(self.shape(part)) for part in parts), strict=True)

                def in_row(n: int, i: Expr) -> Expr:
                    return _chosen(column, widths, lambda m, j: entry(parts[n], i, j) if m == n else ZERO)

                return _chosen(row, heights, in_row)
        raise Unsupported("eigenvalues can be proved equal only to `{value: multiplicity, ...}`")

    def _padded_entry(self, node: Expr, *indices: Expr) -> Expr:
        """The entry of an array that may lack the first axes, which then have length 1. Its sizes must be defined."""
        shape = self.shape(node)
        bounds = all_of(size.condition for size in shape if isinstance(size, Given))
        return given(bounds, self.entry(node, *indices[len(indices) - len(shape) :]))

    def _subarray(self, array: Expr, chosen: Indices, indices: Indices) -> Expr:
        """Each entry that a slice reads must lie inside the axis."""
        running = iter(indices)
        first = [self.entry(ends_of(k, ZERO)[0]) + next(running) if is_slice(k) else self.entry(k) for k in chosen]
        value = self._with_every_entry(array, self.entry(array, *map(bare, first), *running))
        return given(within(first, self.shape(array)), value)

    def _determinant(self, matrix: Expr) -> Expr:
        """Square factors are parted before any derivative is taken, which then needs no inverse of a constant one."""
        match matrix:
            case MatrixOp("matmul", (left, right)) if self.shape(left) == self.shape(right):
                return self._determinant(left) * self._determinant(right)
        return MatrixOp("det", (self.array(matrix),))

    def _square_factors(self, matrix: Expr) -> tuple[Expr, ...]:
        """Those of a Kronecker product, which has an inverse if it has entries and they both have one."""
        if isinstance(matrix, Named):
            return self._square_factors(matrix.body)
        factors = matrix.args if isinstance(matrix, MatrixOp) and matrix.name == "kron" else ()
        return factors if all(self.shape(each) == self.shape(each)[:1] * 2 for each in factors) else ()

    def _squared_norm(self, array: Expr) -> Expr:
        return over("sum", self.shape(array), lambda *indices: self.entry(array, *indices) ** 2, [array])

    def _norm(self, array: Expr, order: Expr) -> Expr:
        """The p-norm of a vector, or the norm of a matrix as an operator between two spaces with that norm."""
        shape, beside = self.shape(array), [array, order]

        def size(*indices: Expr) -> Expr:
            return call("abs", self.entry(array, *indices))

        if order is lift(2):
            return MatrixOp("operator_norm", (self.array(array),)) if shape[1:] else sqrt(self._squared_norm(array))
        if order is OO:
            return over("max", shape[:1], lambda i: over("sum", shape[1:], partial(size, i), [array, i]), beside)
        if order is ONE:
            return over("max", shape[1:], lambda *j: over("sum", shape[:1], lambda i: size(i, *j), [array, *j]), beside)
        power = self.entry(order)
        return given(power >= 1, over("sum", shape, lambda i: size(i) ** power, beside) ** (1 / power))


def _chosen(index: Expr, lengths: Sequence[Expr], entry: Callable[[int, Expr], Expr], first: int = 0) -> Expr:
    """The entry of whichever part the index falls in, from the `first` on, at its place in that part."""
    value, (test, place) = entry(first, index), beyond(index, bare(lengths[first]))
    return If(test, value, _chosen(place, lengths, entry, first + 1)) if lengths[first + 1 :] else value
