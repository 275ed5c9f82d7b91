"""The mean-field objective and its derivatives at one point.

The variables are psi[0], ..., psi[n - 1], p and q, in that order. Where p and q are left out, they take their
estimates from psi.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.sbm.arithmetic import Arithmetic, Number, Vector, arithmetic
from mfproofs.sbm.formulas import EdgeRate, State, known_rates
from mfproofs.sbm.graphs import Graph
from mfproofs.sbm.input_limits import MAX_DENSE_NODES, check_memory, whole_number
from mfproofs.sbm.validation import read_graph, read_numbers, read_vector


def objective(graph: Any, psi: Any, p: Any = None, q: Any = None, *, digits: int | None = None) -> Number:
    """The evidence lower bound, for a product of Bernoulli(psi[i]) laws and a prior of 1/2 on each block.

    >>> objective([[0, 1], [1, 0]], [1, 1], p=0.5, q=0.25)  # log(1/2 * 1/4)
    -2.079441541679...
    """
    with point(graph, psi, p, q, digits) as (state, within, across):
        return state.numbers.export(state.objective(within, across))


def estimate(graph: Any, psi: Any, *, digits: int | None = None) -> tuple[Number, Number]:
    """The p and q at which the objective is largest for this psi."""
    with point(graph, psi, None, None, digits) as (state, within, across):
        return state.numbers.export(within.edge), state.numbers.export(across.edge)


def gradient(graph: Any, psi: Any, p: Any = None, q: Any = None, *, digits: int | None = None) -> Vector:
    """The n + 2 partial derivatives of the objective. That in psi[i] is infinite where psi[i] is 0 or 1."""
    with point(graph, psi, p, q, digits) as (state, within, across):
        _require_interior(within, across)
        by_psi = state.best_logits(within, across) - state.logit
        by_rates = [tally.slope(rate) for tally, rate in zip(state.tallies, (within, across), strict=True)]
        return np.asarray(state.numbers.export(np.append(by_psi, by_rates)))


def hessian(graph: Any, psi: Any, p: Any = None, q: Any = None, *, digits: int | None = None) -> "Hessian":
    """The second derivatives of the objective, as an operator that is never formed unless asked."""
    with point(graph, psi, p, q, digits) as (state, within, across):
        _require_interior(within, across)
        if not ((state.psi > 0) & (state.psi < 1)).all():
            raise ClaimError("The objective has no second derivative where an entry of psi is 0 or 1.")
        return Hessian(state, within, across)


class Hessian:
    """A symmetric matrix with n + 2 rows. `hessian @ vector` costs one product with the graph."""

    def __init__(self, state: State, p: EdgeRate, q: EdgeRate) -> None:
        within, across = state.tallies
        self.shape = (state.graph.n + 2, state.graph.n + 2)
        self._state, self._rates = state, (p, q)
        self._diagonal = -1 / (state.psi * state.complement)
        self._mixed = np.array([2 * state.votes.slope(p), -2 * state.votes.slope(q)])
        self._corner = np.array([within.curvature(p), across.curvature(q)])

    def __matmul__(self, vector: Any) -> Vector:
        state, numbers = self._state, self._state.numbers
        with numbers.active():
            direction = read_numbers("The vector", vector, numbers)
            if direction.shape != self.shape[:1]:
                raise ClaimError(f"The vector needs {self.shape[0]} entries: one for each node, then p and q.")
            nodes, rates = direction[:-2], direction[-2:]
            by_psi = state.couple(state.split(nodes), *self._rates) + self._diagonal * nodes + rates @ self._mixed
            return np.asarray(numbers.export(np.append(by_psi, self._mixed @ nodes + self._corner * rates)))

    def toarray(self) -> Vector:
        """The dense matrix."""
        size = whole_number("The number of nodes for a dense Hessian", self._state.graph.n, 1, MAX_DENSE_NODES) + 2
        check_memory(size**2 * self._state.numbers.bytes_each, "Use hessian @ vector.")
        return np.array([self @ np.eye(1, size, k)[0] for k in range(size)])


@contextmanager
def point(graph: Any, psi: Any, p: Any, q: Any, digits: int | None) -> Iterator[tuple[State, EdgeRate, EdgeRate]]:
    """The caller's arguments, checked, with their arithmetic active."""
    checked, numbers = read_graph(graph), arithmetic(digits)
    with numbers.active():
        known = known_rates(p, q, numbers)
        state = memberships(checked, numbers, read_vector("psi", psi, checked, numbers))
        yield state, *(known or state.estimates())


def memberships(graph: Graph, numbers: Arithmetic, psi: Vector) -> State:
    """The state at the caller's psi."""
    for extreme in psi.min(), psi.max():
        if not 0 <= extreme <= 1:
            raise ClaimError(f"psi holds probabilities, between 0 and 1, but it has the entry {float(extreme):g}.")
    return State(graph, numbers, psi=psi)


def _require_interior(*rates: EdgeRate) -> None:
    if not all(rate.edge and rate.gap for rate in rates):
        raise ClaimError("An estimate of p or q is 0 or 1, where the objective has no derivative: give p and q.")
