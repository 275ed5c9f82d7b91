"""Random numbers that one seed fixes in every version of NumPy.

NumPy promises that of the raw bits alone, and may change how `Generator` turns them into numbers. So the methods that
the sampler uses are made here from the bits, by arithmetic that is exact.
"""

import math
from typing import Any

import numpy as np

_UNIFORMS_IN_A_NORMAL = 12


class StableGenerator(np.random.Generator):
    """A generator for one use of one seed.

    >>> StableGenerator(0, 1).integers(0, 100, 4).tolist()
    [88, 55, 80, 95]
    """

    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(np.random.SeedSequence(seed)))

    def random(self, size: Any = None) -> Any:  # type: ignore[override]
        return (self.bit_generator.random_raw(size) >> 11) * 2.0**-53

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + (high - low) * self.random(size)

    def integers(self, low: Any, high: Any, size: Any = None) -> Any:  # type: ignore[override]
        return low + np.floor((high - low) * self.random(size)).astype(int)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Nearly normal, as a sum of uniform numbers."""
        return loc + scale * sum(self.random(size) - 0.5 for _ in range(_UNIFORMS_IN_A_NORMAL))

    def choice(self, options: Any, size: Any = None, p: Any = None) -> Any:  # type: ignore[override]
        options = np.arange(options) if isinstance(options, int) else np.asarray(options)
        bounds = np.cumsum(np.ones(len(options)) if p is None else p)
        return options[np.searchsorted(bounds, math.nextafter(bounds[-1], 0) * self.random(size), side="right")]

    def permutation(self, items: Any) -> Any:  # type: ignore[override]
        items = np.arange(items) if isinstance(items, int) else np.asarray(items)
        return items[np.argsort(self.random(len(items)), kind="stable")]
