"""From entries back to vectors and matrices: `sum(A[i, j]*x[j] for j in range(n))` is `A @ x`.

A product under sums is a network whose nodes are indices. Each summed index is eliminated where at most two matrices
meet at it. This is presentation only, to be checked against the normal form.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.printing.compact import is_negative, shortest, signed_sum
from mfproofs.printing.matrix_products import gathered, matmul, scaled_in_front
from mfproofs.terms.problem import Shape
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    Index,
    MatrixOp,
    Mul,
    Named,
    Neg,
    Num,
    Pow,
    Sym,
    add,
    mul,
)
from mfproofs.terms.work import spend

Sizes = Mapping[str, Expr]
"""The running indices, with the length of each one's range."""


class ArrayForm(NamedTuple):
    """An array, and the index that runs along each of its axes."""

    array: Expr
    axes: tuple[str, ...]


class MatrixWriter:
    """`shapes` are those of the named arrays, and `is_symmetric` tells which matrices need no transposing.

    A difference is written the way round in which it stands in `typed`, or else was first written. A `let` that
    stands there is written by its name.
    """

    def __init__(self, shapes: Mapping[str, Shape], is_symmetric: Callable[[Expr], bool], typed: Expr) -> None:
        self._shapes, self._is_symmetric = shapes, is_symmetric
        self._differences: dict[frozenset[Expr], Expr] = {
            frozenset(node.terms): node for node in typed.walk() if isinstance(node, Add)
        }
        self._lets = {node.name: node for node in typed.walk() if isinstance(node, Named) and not node.args}

    def written(self, entry: Expr, sizes: Sizes) -> Expr:
        """The array whose entries these are, with an axis for each index in turn. Raises `Unsupported` if none."""
        return scaled_in_front(self._along(self._piece(entry, sizes), tuple(sizes), sizes, broadcast=False))

    def _piece(self, expr: Expr, sizes: Sizes) -> ArrayForm:
        spend(30)
        axes = tuple(name for name in sizes if name in expr.free)
        if (not axes and not {Fold, Array} & expr.kinds) or (isinstance(expr, Named) and not axes):
            return ArrayForm(expr, ())
        if len(axes) > 2:
            raise Unsupported("more than two axes")
        match expr:
            case Index(base, indices):
                return self._entry(base, indices, sizes)
            case MatrixOp(name, (Array() as matrix,)):
                return ArrayForm(MatrixOp(name, (self._array(matrix),)), ())
            case Call("delta", (Sym(i), Sym(j))) if len(axes) == 2 and sizes[i] is sizes[j]:
                return ArrayForm(MatrixOp("eye", (sizes[i],)), axes)
            case Add(terms):
                return ArrayForm(
                    self._sum([self._along(self._piece(term, sizes), axes, sizes) for term in terms]), axes
                )
            case Neg(operand):
                return ArrayForm(-self._along(self._piece(operand, sizes), axes, sizes), axes)
            case Call() | Pow():
                applied = expr.map(lambda part: self._along(self._piece(part, sizes), axes, sizes))
                return ArrayForm(_by_own_name(applied), axes)
            case Mul((*others, Add(terms))) if len(axes) == 2:
                opened = signed_sum(self._network([*others, term], (), axes, sizes) for term in terms)
                return ArrayForm(shortest(opened, self._network([expr], (), axes, sizes)), axes)
            case Mul() | Div() | Fold("sum"):
                return ArrayForm(self._network([expr], (), axes, sizes), axes)
            case Named(name, "[]", args) if name in self._lets and set(args) == set(map(Sym, axes)):
                return _diagonal(ArrayForm(self._lets[name], tuple(arg.name for arg in args if isinstance(arg, Sym))))
            case Named(body=body):
                return self._piece(body, sizes)
        raise Unsupported("no matrix form")

    def _sum(self, terms: list[Expr]) -> Expr:
        if opposite := self._differences.get(frozenset(-term for term in terms)):
            return -opposite
        return self._differences.setdefault(frozenset(terms), gathered(terms))

    def _array(self, matrix: Array) -> Expr:
        return self.written(matrix.body, {loop.index.name: loop.stop for loop in matrix.loops})

    def _entry(self, base: Expr, indices: tuple[Expr, ...], sizes: Sizes) -> ArrayForm:
        fixed = tuple(index for index in indices if not index.free & set(sizes))
        running = tuple(index.name for index in indices[len(fixed) :] if isinstance(index, Sym) and index.name in sizes)
        if isinstance(base, MatrixOp):
            base = self._piece(base, {}).array
        elif not isinstance(base, Sym) or self._shapes.get(base.name, ())[len(fixed) :] != tuple(
            map(sizes.get, running)
        ):
            raise Unsupported("an array that is not read along its whole length")
        if len(fixed) + len(running) != len(indices):
            raise Unsupported("an index that is not a plain one")
        array = Index(base, fixed) if fixed else base
        return _diagonal(ArrayForm(array, running))

    def _network(self, factors: list[Expr], summed: tuple[str, ...], axes: tuple[str, ...], sizes: Sizes) -> Expr:
        """The product of the factors, added up over the `summed` indices, as an array along `axes`."""
        pieces, divisors, negative = [], [], False
        while factors:
            match factors.pop(0):
                case Mul(parts):
                    factors[:0] = parts
                case Neg(operand):
                    factors[:0], negative = [operand], not negative
                case Div(above, below) if not below.free & set(sizes):
                    factors[:0] = [above]
                    divisors.append(self._piece(below, {}).array)
                case Div(above, below):
                    factors[:0] = [above]
                    inner = self._piece(below, sizes)
                    pieces.append(ArrayForm(ONE / inner.array, inner.axes))
                case Fold("sum", loops, Add(terms)) as total if len(total.free & set(sizes)) > 1:
                    factors[:0] = [add(Fold("sum", loops, term) for term in terms)]
                case Fold("sum", loops, body) if all(loop.start is ZERO and loop.where is TRUE for loop in loops):
                    loops, body = rebind(loops, body, set(sizes))
                    summed += tuple(loop.index.name for loop in loops)
                    sizes = {**sizes, **{loop.index.name: loop.stop for loop in loops}}
                    factors[:0] = [body]
                case Fold():
                    raise Unsupported("a fold over part of a range")
                case other:
                    array, own = self._piece(other, sizes)
                    negative ^= isinstance(array, Neg)
                    pieces.append(ArrayForm(-array if isinstance(array, Neg) else array, own))
        for _ in summed:
            index = min((name for name in summed if name in sizes), key=lambda name: _degree(pieces, name))
            pieces = self._eliminated(pieces, index, sizes)
            sizes = {name: size for name, size in sizes.items() if name != index}
        product = self._assembled(pieces, axes, sizes)
        if negative and isinstance(product, Add) and any(map(is_negative, product.terms)):
            return signed_sum(-term for term in product.terms) / mul(divisors)
        return -(product / mul(divisors)) if negative else product / mul(divisors)

    def _eliminated(self, pieces: list[ArrayForm], index: str, sizes: Sizes) -> list[ArrayForm]:
        vectors = [piece.array for piece in pieces if piece.axes == (index,)]
        others = sorted({axis for piece in pieces if index in piece.axes for axis in piece.axes} - {index})
        rest = [piece for piece in pieces if index not in piece.axes]
        match others:
            case []:
                return [*rest, ArrayForm(self._total(vectors) if vectors else sizes[index], ())]
            case [a]:
                matrices = [self._along(piece, (a, index), sizes) for piece in pieces if set(piece.axes) == {a, index}]
                if len(matrices) == 2 and not vectors:
                    return [*rest, _diagonal(ArrayForm(matmul(matrices[0], self._transposed(matrices[1])), (a, a)))]
                weights = _entrywise(vectors) if vectors else MatrixOp("ones", (sizes[index],))
                return [*rest, ArrayForm(matmul(_entrywise(matrices), weights), (a,))]
            case [a, b]:
                left, right = (
                    _entrywise([self._along(piece, axes, sizes) for piece in pieces if set(piece.axes) == set(axes)])
                    for axes in ((a, index), (index, b))
                )
                middle = [MatrixOp("diag", (_entrywise(vectors),))] if vectors else []
                return [*rest, ArrayForm(reduce(matmul, (left, *middle, right)), (a, b))]
        raise Unsupported("three matrices meet at one index")

    def _total(self, vectors: list[Expr]) -> Expr:
        """The sum of the entries of a product of vectors."""
        match vectors:
            case [MatrixOp("diag", matrix)]:
                return MatrixOp("trace", matrix)
            case [Pow(vector, Num(2))]:
                return MatrixOp("norm", (vector,)) ** 2
            case [left, right]:
                return shortest(matmul(self._as_row(left), right), matmul(self._as_row(right), left))
        return MatrixOp("sum", (_entrywise(vectors),))

    def _as_row(self, vector: Expr) -> Expr:
        """The same vector, with `M @ v` written as `v @ M.T`."""
        match vector:
            case MatrixOp("matmul", (matrix, last)):
                return matmul(last, self._transposed(matrix))
        return vector

    def _assembled(self, pieces: list[ArrayForm], axes: tuple[str, ...], sizes: Sizes) -> Expr:
        scalars = [piece.array for piece in pieces if not piece.axes]
        if len(axes) < 2:
            return mul((*scalars, _entrywise([piece.array for piece in pieces if piece.axes])))
        rows, columns = ([piece.array for piece in pieces if piece.axes == (axis,)] for axis in axes)
        matrices = [self._along(piece, axes, sizes) for piece in pieces if len(piece.axes) == 2]
        if matrices == [MatrixOp("eye", (sizes[axes[0]],))] and rows + columns:
            return mul((*scalars, MatrixOp("diag", (_entrywise(rows + columns),))))
        if not matrices:
            sides = (
                _entrywise(part) if part else MatrixOp("ones", (sizes[a],))
                for part, a in zip((rows, columns), axes, strict=True)
            )
            return mul((*scalars, MatrixOp("outer", tuple(sides))))
        before, after = ([MatrixOp("diag", (_entrywise(part),))] if part else [] for part in (rows, columns))
        return mul((*scalars, reduce(matmul, (*before, _entrywise(matrices), *after))))

    def _along(self, piece: ArrayForm, axes: tuple[str, ...], sizes: Sizes, broadcast: bool = True) -> Expr:
        """The piece as an array with exactly these axes. A number may stay one if it will `broadcast`."""
        if piece.axes == axes or (broadcast and not piece.axes):
            return piece.array
        if isinstance(piece.array, Neg):
            return -self._along(ArrayForm(-piece.array, piece.axes), axes, sizes, broadcast)
        if piece.axes == axes[::-1]:
            return self._transposed(piece.array)
        if not piece.axes:
            return piece.array * MatrixOp("ones", tuple(sizes[axis] for axis in axes))
        return self._assembled([piece], axes, sizes)

    def _transposed(self, matrix: Expr) -> Expr:
        match matrix:
            case MatrixOp("transpose", (original,)):
                return original
            case MatrixOp("matmul", (left, right)):
                return matmul(self._transposed(right), self._transposed(left))
            case MatrixOp("outer", vectors):
                return MatrixOp("outer", vectors[::-1])
            case MatrixOp("eye" | "diag"):
                return matrix
        return matrix if self._is_symmetric(matrix) else MatrixOp("transpose", (matrix,))


def _degree(pieces: list[ArrayForm], index: str) -> int:
    return len({axis for piece in pieces if index in piece.axes for axis in piece.axes})


def _diagonal(piece: ArrayForm) -> ArrayForm:
    repeated = len(piece.axes) == 2 and piece.axes[0] == piece.axes[1]
    return ArrayForm(MatrixOp("diag", (piece.array,)), piece.axes[:1]) if repeated else piece


def _entrywise(arrays: list[Expr]) -> Expr:
    below = [array.denominator for array in arrays if isinstance(array, Div) and array.numerator is ONE]
    return mul(array for array in arrays if not (isinstance(array, Div) and array.numerator is ONE)) / mul(below)


def _by_own_name(expr: Expr) -> Expr:
    """A function of arrays, under its own name if it is a norm or a log-determinant."""
    match expr:
        case Call("log", (MatrixOp("det", matrix),)):
            return MatrixOp("logdet", matrix)
        case Pow(Neg(base), Num(2) as two):
            return Pow(base, two)
        case Call("sqrt", (Pow(MatrixOp("norm") as norm, Num(2)),)):
            return norm
    return expr
