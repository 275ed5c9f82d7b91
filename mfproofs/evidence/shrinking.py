"""Rounder numbers for an input that fails, so that it can be read and pasted."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mfproofs.evidence.reference import Inputs, is_integer

_MOST_TRIES = 200


def entries(point: Inputs) -> int:
    return sum(np.size(value) for value in point.values())


def simplified(point: Inputs, fails: Callable[[Inputs], bool], dtype: Any) -> Inputs:
    """A point that still fails, with each input, and then each entry, as round as that allows."""
    reals = [name for name, value in point.items() if not is_integer(value)]
    parts: list[tuple[str, Any]] = [(name, ...) for name in reals]
    parts += [(name, at) for name in reals if np.size(point[name]) > 1 for at in np.ndindex(np.shape(point[name]))]
    tries = 0
    for name, at in parts:
        for rounder in _roundings(np.array(point[name])[at]):
            value = np.array(point[name])
            value[at] = np.asarray(rounder).astype(dtype)
            if np.array_equal(value, point[name]) or (tries := tries + 1) > _MOST_TRIES:
                break
            if fails(candidate := point | {name: value[()]}):
                point = candidate
                break
    return point


def _roundings(value: Any) -> Iterator[Any]:
    """From the roundest to the nearest. Halves and quarters keep sums exact, which a simplex needs."""
    yield np.zeros_like(value)
    yield np.sign(value)
    yield from (np.rint(value * parts) / parts for parts in (1, 2, 4) if np.all(abs(value) < 10))
    yield from (np.clip(value, -limit, limit) for limit in (100, 1000) if np.any(abs(value) > limit))
    for digits in (0, 1, 3, 6, 9, 12):
        yield np.vectorize(lambda x, digits=digits: float(f"{x:.{digits}e}"))(value)
