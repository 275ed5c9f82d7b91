"""Seeded draws from a user's sampler.

Each draw has its own generator, seeded by the seed, the size and the draw's number. So a result is the same for
any number of workers, and adding sizes or draws leaves the others as they were.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.experiments.default_sizes import checked_sizes, sampled_sizes
from mfproofs.evidence.experiments.growth import Floats
from mfproofs.evidence.precision import MAX_DRAWS, MAX_SEED, WIDE, as_mpf, checked_count, parameters_of


@dataclass(frozen=True)
class Design:
    """How to sample, and the chance `error` of a wrong verdict that is allowed."""

    draws: int
    seed: int
    error: float
    workers: int

    def __post_init__(self) -> None:
        checked_count("draws", self.draws, 2, MAX_DRAWS)
        checked_count("seed", self.seed, 0, MAX_SEED)
        checked_count("workers", self.workers, 1, 1024)
        if not 0 < self.error < 0.5:
            raise ClaimError(f"error is the chance of a wrong verdict, between 0 and 0.5, not {self.error!r}")

    def __str__(self) -> str:
        return f"{self.draws} draws a size, seed {self.seed}, error rate {self.error:g}"

    def sizes(self, sampler: Callable[..., Any], given: Iterable[float] | None) -> tuple[int, ...]:
        return sampled_sizes(lambda n: sampler(n, self._generator(n, 0))) if given is None else checked_sizes(given)

    def logs(self, sampler: Callable[..., Any], sizes: Sequence[int]) -> Floats:
        """The logarithms of the absolute values drawn, one row a size."""

        def draw(key: tuple[int, int]) -> float:
            value = sampler(key[0], self._generator(*key))
            ordinary = isinstance(value, float) and 0 < abs(value) < math.inf
            return math.log(abs(value)) if ordinary else float(WIDE.log(abs(as_mpf(value))))

        keys = [(n, number) for n in sizes for number in range(self.draws)]
        with ThreadPoolExecutor(self.workers) as pool:
            logs = list(pool.map(draw, keys) if self.workers > 1 else map(draw, keys))
        return np.reshape(logs, (len(sizes), self.draws))

    def _generator(self, size: int, number: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(size, number)))


def is_sampler(source: Callable[..., Any]) -> bool:
    """Whether `source` needs a generator beside the size. If not, it returns a law."""
    return sum(parameter.default is parameter.empty for parameter in parameters_of(source).values()) > 1
