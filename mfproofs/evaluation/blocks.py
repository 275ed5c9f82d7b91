"""Arrays that are put together from others, over any number system: Kronecker products, lists and blocks."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.system import Numbers, truth_of
from mfproofs.evaluation.tensors import Tensor, afford, identity, rearrange, transpose, widen


def reshaped(numbers: Numbers, x: Tensor, shape: Sequence[int]) -> Tensor:
    """The same entries, in the order of the rows."""
    values = rearrange(numbers, lambda part: part.reshape(*part.shape[: part.ndim - len(x.shape)], *shape, 1), x)
    return Tensor(numbers.rearrange(lambda part: part[..., 0], values), tuple(shape))


def kron(numbers: Numbers, x: Tensor, y: Tensor) -> Tensor:
    rank = max(len(x.shape), len(y.shape))
    pairs = list(zip(_padded(x.shape, rank), _padded(y.shape, rank), strict=True))
    afford(numbers, math.prod(x.shape + y.shape))
    outer = reshaped(numbers, x, [length for p, _ in pairs for length in (p, 1)])
    inner = reshaped(numbers, y, [length for _, q in pairs for length in (1, q)])
    product = Tensor(numbers.multiply(outer.values, inner.values), tuple(length for pair in pairs for length in pair))
    return reshaped(numbers, product, [p * q for p, q in pairs])


def vec(numbers: Numbers, x: Tensor) -> Tensor:
    return reshaped(numbers, transpose(numbers, x), [math.prod(x.shape)])


def concatenate(numbers: Numbers, *parts: Tensor) -> Tensor:
    if len(parts) > 1:
        return _joined(numbers, parts, 0)
    count, length, *rest = parts[0].shape
    return reshaped(numbers, parts[0], (count * length, *rest))


def stack(numbers: Numbers, *parts: Tensor) -> Tensor:
    return _joined(numbers, [reshaped(numbers, part, (1, *part.shape)) for part in parts], 0)


def block_row(numbers: Numbers, *parts: Tensor) -> Tensor:
    """Beside a taller block, a vector is a column."""
    is_tall = any(part.shape[0] > 1 for part in parts if len(part.shape) == 2)
    shapes = ((*part.shape, 1) if is_tall and len(part.shape) == 1 else _padded(part.shape) for part in parts)
    return _joined(numbers, [reshaped(numbers, part, shape) for part, shape in zip(parts, shapes, strict=True)], 1)


def block_diag(numbers: Numbers, *parts: Tensor) -> Tensor:
    if len(parts) == 1:
        count, (height, width) = parts[0].shape[0], _padded(parts[0].shape[1:])
        blocks = reshaped(numbers, parts[0], (count, height, 1, width))
        places = reshaped(numbers, identity(numbers, count), (count, 1, count, 1))
        spread = Tensor(numbers.multiply(places.values, blocks.values), (count, height, count, width))
        return reshaped(numbers, spread, (count * height, count * width))

    def with_next(first: Tensor, second: Tensor) -> Tensor:
        above = block_row(numbers, first, Tensor(numbers.convert(0), (first.shape[0], second.shape[1])))
        below = block_row(numbers, Tensor(numbers.convert(0), (second.shape[0], first.shape[1])), second)
        return _joined(numbers, (above, below), 0)

    return reduce(with_next, (reshaped(numbers, part, _padded(part.shape)) for part in parts))


def _padded(shape: tuple[int, ...], rank: int = 2) -> tuple[int, ...]:
    return (1,) * (rank - len(shape)) + shape


def _joined(numbers: Numbers, parts: Sequence[Tensor], axis: int) -> Tensor:
    """The arrays one after another along one of their own axes. Halves are joined, so no entry moves often."""
    if len(parts) == 1:
        return parts[0]
    halves = [_joined(numbers, half, axis) for half in (parts[: len(parts) // 2], parts[len(parts) // 2 :])]
    before, after = halves[0].shape[:axis], halves[0].shape[axis + 1 :]
    if halves[1].shape != (*before, halves[1].shape[axis], *after):
        raise Unsupported("the blocks do not fit at this point")
    border, length = accumulate(half.shape[axis] for half in halves)
    places = np.arange(length)

    def moved(half: Tensor, start: int) -> Any:
        return rearrange(numbers, lambda part: np.take(part, places - start, -len(after) - 1, mode="clip"), half)

    values = numbers.select(widen(truth_of(places < border), len(after)), *map(moved, halves, (0, border)))
    return Tensor(values, (*before, length, *after))


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "kron": kron,
    "vec": vec,
    "concatenate": concatenate,
    "stack": stack,
    "block": lambda numbers, *rows: _joined(numbers, rows, 0),
    "block_row": block_row,
    "block_diag": block_diag,
}
