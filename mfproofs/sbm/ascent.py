"""Coordinate ascent on the mean-field objective.

An iterate is carried as its logits, which keep their digits long after psi has rounded to 0 or 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.sbm.arithmetic import Number, Vector, arithmetic
from mfproofs.sbm.derivatives import memberships, point
from mfproofs.sbm.formulas import EdgeRate, State, known_rate, known_rates
from mfproofs.sbm.graphs import Population
from mfproofs.sbm.input_limits import MAX_STEPS, check_memory, whole_number
from mfproofs.sbm.validation import read_graph, read_grouped, read_numbers


@dataclass(frozen=True)
class _History:
    """The start, the logits after each step, and the rates that were used for each."""

    start: State
    logits: list[Vector]
    rates: list[tuple[EdgeRate, EdgeRate]]

    def state(self, step: int) -> State:
        return State(self.start.graph, self.start.numbers, logit=self.logits[step - 1]) if step else self.start

    def rates_at(self, step: int) -> tuple[EdgeRate, EdgeRate]:
        return self.rates[step] if step < len(self.rates) else self.state(step).estimates()

    def zeta(self, step: int) -> tuple[Number, Number]:
        graph, export = self.start.graph, self.start.numbers.export
        first, second = graph.block_sums(self.state(step).psi)
        return export((first + second) / graph.n), export((first - second) / graph.n)


class _PerStep(Sequence[Any]):
    """A value for each step, computed when it is first asked for."""

    def __init__(self, history: _History, value: Callable[[int], Any]) -> None:
        self._steps, self._numbers, self._value = range(len(history.logits) + 1), history.start.numbers, cache(value)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: int | slice) -> Any:
        chosen = self._steps[index]
        with self._numbers.active():
            return list(map(self._value, chosen)) if isinstance(chosen, range) else self._value(chosen)

    def __repr__(self) -> str:
        return repr(self[:])


class Run:
    """The iterates of batch coordinate ascent. Each attribute is a sequence over the steps, with the start at 0.

    - `psi`, `logit`: arrays with an entry for each node.
    - `p`, `q`: the known values, or the estimates from that iterate. They make the next step.
    - `objective`: its value at that psi, p and q.
    - `zeta`: the pair (mean of psi, mean of psi times +1 on the first half of the nodes and -1 on the rest).
    """

    def __init__(self, history: _History) -> None:
        state, rates, series = history.state, history.rates_at, partial(_PerStep, history)
        expand, export = history.start.graph.expand, history.start.numbers.export
        self.n, self.steps = history.start.graph.n, len(history.logits)
        self.psi: Sequence[Vector] = series(lambda s: expand(export(state(s).psi)))
        self.logit: Sequence[Vector] = series(lambda s: expand(export(state(s).logit)))
        self.p: Sequence[Number] = series(lambda s: export(rates(s)[0].edge))
        self.q: Sequence[Number] = series(lambda s: export(rates(s)[1].edge))
        self.objective: Sequence[Number] = series(lambda s: export(state(s).objective(*rates(s))))
        self.zeta: Sequence[tuple[Number, Number]] = series(history.zeta)

    def __repr__(self) -> str:
        return f"<Run of {self.steps} steps on {self.n} nodes>"


def iterate(graph: Any, psi: Any, steps: int = 3, p: Any = None, q: Any = None, digits: int | None = None) -> Run:
    """Batch coordinate ascent from psi: at each step, every node moves to its best value given the others' last.

    Without p and q, each step first estimates them from the current psi.

    >>> from mfproofs.sbm import population
    >>> run = iterate(population(10**6, 0.4, 0.1), [0.6] * 500_000 + [0.4] * 500_000, p=0.4, q=0.1, digits=50)
    >>> run.psi[3][-1]
    mpf('2.80...e-116723')
    """
    checked, numbers = read_graph(graph), arithmetic(digits)
    steps = whole_number("steps", steps, 0, MAX_STEPS)
    with numbers.active():
        known = known_rates(p, q, numbers)
        grouped, values = read_grouped("psi", psi, checked, numbers)
        check_memory(steps * len(values) * numbers.bytes_each, "Take fewer steps at a time, or use fewer digits.")
        start = state = memberships(grouped, numbers, values)
        logits, rates = [], []
        for _ in range(steps):
            rates.append(known or state.estimates())
            logits.append(state.best_logits(*rates[-1]))
            state = State(grouped, numbers, logit=logits[-1])
    return Run(_History(start, logits, [*rates, known] if known else rates))


def update_node(graph: Any, psi: Any, i: int, p: Any = None, q: Any = None, *, digits: int | None = None) -> Vector:
    """psi with its entry i moved to its best value. Unlike a batch step, this never lowers the objective."""
    with point(graph, psi, p, q, digits) as (state, within, across):
        node = whole_number("i", i, 0, state.graph.n - 1)
        updated = state.psi.copy()
        updated[[node]] = state.numbers.sigmoid(state.best_logits(within, across)[[node]])
        return np.asarray(state.numbers.export(updated))


def block_orbits(graph: Population, logits: Any, steps: int = 3, *, digits: int | None = None) -> Vector:
    """Many runs at once on a population of any size, with its own p and q, from starts that are constant on blocks.

    `logits` has the shape (2, ...): the starting logits of block 1, and those of block 2. The result has the
    shape (steps + 1, 2, ...).

    >>> from mfproofs.sbm import population
    >>> block_orbits(population(10**30, 0.4, 0.1), [[1, 1], [1, -1]], steps=1)[1] > 0
    array([[ True,  True],
           [ True, False]])
    """
    if not isinstance(graph, Population):
        raise ClaimError("Only a population keeps its blocks constant: pass population(n, p, q), or call iterate.")
    numbers, steps = arithmetic(digits), whole_number("steps", steps, 0, MAX_STEPS)
    with numbers.active():
        start = read_numbers("logits", logits, numbers)
        if start.shape[:1] != (2,):
            raise ClaimError(f"logits needs a row for each of the two blocks, but its shape is {start.shape}.")
        check_memory(steps * start.size * numbers.bytes_each, "Take fewer steps, or fewer starts.")
        half = numbers.read([graph.n // 2])
        blocks = graph.grouped(half, half)
        p, q = known_rate("p", graph.p, numbers), known_rate("q", graph.q, numbers)
        orbit = [start.reshape(2, -1)]
        for _ in range(steps):
            orbit.append(State(blocks, numbers, logit=orbit[-1]).best_logits(p, q))
        return np.asarray(numbers.export(np.reshape(orbit, (-1, *start.shape))))
