"""Graphs as the formulas see them: something to sum over, and to multiply by.

A vector has one entry for each group of interchangeable nodes. In an observed graph every node is its own group.
In the population a group is a run of nodes within a block, so a step costs as much as there are runs.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import scipy.sparse

from mfproofs.errors import ClaimError
from mfproofs.sbm.arithmetic import Arithmetic, Number, Sparse, Vector
from mfproofs.sbm.input_limits import MAX_EDGES, MAX_NODES, MAX_POPULATION, probability, whole_number


class Graph(ABC):
    """An adjacency matrix A that is known to be symmetric, with a zero diagonal."""

    n: int

    @abstractmethod
    def block_sums(self, x: Vector) -> tuple[Number, Number]:
        """The sums of x over the first n // 2 nodes, and over the rest."""

    @abstractmethod
    def neighbour_sums(self, x: Vector, numbers: Arithmetic) -> Vector:
        """The product A x."""

    @abstractmethod
    def volume(self, numbers: Arithmetic) -> Number:
        """The sum of all entries of A."""

    def total(self, x: Vector) -> Number:
        """The sum of x over all nodes."""
        first, second = self.block_sums(x)
        return first + second

    def expand(self, x: Vector) -> Vector:
        """x with one entry for each node."""
        return x


@dataclass(frozen=True, eq=False)
class Observed(Graph):
    """A simple graph, held as a CSR matrix of ones."""

    n: int
    matrix: Sparse

    def block_sums(self, x: Vector) -> tuple[Number, Number]:
        return x[: self.n // 2].sum(), x[self.n // 2 :].sum()

    def neighbour_sums(self, x: Vector, numbers: Arithmetic) -> Vector:
        return numbers.product(self.matrix, x)

    def volume(self, numbers: Arithmetic) -> Number:
        return numbers.read(self.matrix.nnz)


@dataclass(frozen=True, eq=False)
class Population(Graph):
    """The expected adjacency matrix: p within each half of the nodes, q between them, and 0 on the diagonal.

    `runs` has the lengths of the runs in each block, or is None when each node stands alone.
    """

    n: int
    p: Fraction
    q: Fraction
    runs: tuple[Vector, Vector] | None = None

    def grouped(self, first: Vector, second: Vector) -> "Population":
        """The same population, for vectors with one entry for each of these runs."""
        return replace(self, runs=(first, second))

    def block_sums(self, x: Vector) -> tuple[Number, Number]:
        first, second = self._blocks(x)
        return (first.sum(), second.sum()) if self.runs is None else (self.runs[0] @ first, self.runs[1] @ second)

    def neighbour_sums(self, x: Vector, numbers: Arithmetic) -> Vector:
        p, q = numbers.read(self.p), numbers.read(self.q)
        (first, second), (first_sum, second_sum) = self._blocks(x), self.block_sums(x)
        return np.concatenate([(first_sum - first) * p + second_sum * q, (second_sum - second) * p + first_sum * q])

    def volume(self, numbers: Arithmetic) -> Number:
        half = self.n // 2
        return numbers.read(self.n * ((half - 1) * self.p + half * self.q))

    def expand(self, x: Vector) -> Vector:
        return x if self.runs is None else np.repeat(x, np.concatenate(self.runs))

    def _blocks(self, x: Vector) -> tuple[Vector, Vector]:
        border = self.n // 2 if self.runs is None else len(self.runs[0])
        return x[:border], x[border:]


def population(n: int, p: Any, q: Any) -> Population:
    """E[A] for n nodes, of which the first half are block 1. The matrix is never formed."""
    return Population(_even(n, MAX_POPULATION), probability("p", p), probability("q", q))


def sample(n: int, p: Any, q: Any, seed: int | np.random.Generator | None = 0) -> Sparse:
    """A graph from the blockmodel, as a SciPy CSR array, in time proportional to its edges.

    The first half of the nodes are block 1. Two nodes are joined with probability p if they share a block, else q.
    """
    n, within, across = _even(n, MAX_NODES), float(probability("p", p)), float(probability("q", q))
    half = n // 2
    if (edges := (within + across) * half**2) > MAX_EDGES:
        raise ClaimError(
            f"This graph would have about {edges:.1e} edges, and the limit is {MAX_EDGES:.0e}. "
            "Lower n, p or q, or use the population, which is never formed."
        )
    generator = _generator(seed)
    corners = [(0, 0, within), (0, half, across), (half, half, within)]
    lows, highs = zip(*(_edges(generator, half, *corner) for corner in corners), strict=True)
    # In this order the columns of each row come out sorted.
    rows, columns = np.concatenate(highs + lows), np.concatenate(lows + highs)
    del lows, highs
    matrix = scipy.sparse.csr_array((np.ones(len(rows), dtype=np.int8), (rows, columns)), shape=(n, n))
    matrix.data = matrix.data.astype(np.float64)
    return matrix


def _even(n: Any, most: int) -> int:
    nodes = whole_number("n", n, 2, most)
    if nodes % 2:
        raise ClaimError(f"n must be even, so that the two blocks have the same size: try {nodes + 1}.")
    return nodes


def _generator(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ClaimError(f"seed must be a whole number, at least 0, or a NumPy generator, not {seed!r}.") from None


def _edges(generator: np.random.Generator, size: int, top: int, left: int, chance: float) -> tuple[Vector, Vector]:
    """The ends i < j of the edges in one square of the matrix."""
    rows, columns = (part.astype(np.int32) for part in np.divmod(_successes(generator, size**2, chance), size))
    above = rows + top < columns + left
    return rows[above] + top, columns[above] + left


def _successes(generator: np.random.Generator, trials: int, chance: float) -> Vector:
    """The positions of the successes among independent trials, found by drawing the gaps between them."""
    batch = math.ceil(trials * chance + 4 * math.sqrt(trials * chance))
    positions = np.array([-1])
    while chance and positions[-1] < trials:
        gaps = np.minimum(generator.geometric(chance, batch), trials + 1)
        positions = np.concatenate([positions, positions[-1] + np.cumsum(gaps)])
    return positions[1 : np.searchsorted(positions, trials)]
