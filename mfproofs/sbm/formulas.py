"""The formulas of the mean-field objective, each written once, for any graph and either kind of number.

With psi[i] the probability that node i is in block 1, two nodes share a block with probability
s = psi[i]*psi[j] + (1 - psi[i])*(1 - psi[j]). The objective sees the graph only through the expected numbers of edges
and of gaps (pairs with no edge), within blocks and across them. Written in those terms it never needs the paper's
lambda, which is 0/0 at p = q, and with 0*log(0) = 0 it holds where an estimate is 0 or 1.

Everything here is to be called inside `numbers.active()`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.sbm.arithmetic import Arithmetic, Number, Vector
from mfproofs.sbm.graphs import Graph
from mfproofs.sbm.input_limits import probability

# A difference within this many roundings of 0 is 0, and one below this share of its terms has lost too many digits.
_ROUNDINGS = 16
_CANCELLED = 1 / 64


@dataclass(frozen=True)
class EdgeRate:
    """The probability of an edge, and that of a gap, which is kept apart because it may be tiny."""

    edge: Number
    gap: Number

    def minus(self, other: "EdgeRate") -> Number:
        """The difference of the edge probabilities, from whichever side has the digits."""
        return self.edge - other.edge if self.edge < self.gap else other.gap - self.gap


@dataclass(frozen=True)
class Tally:
    """Weighted counts of edges and of gaps, in multiples of `unit`, so that their ratio survives an underflow."""

    edges: Any
    gaps: Any
    unit: Number = 1

    def weighted(self, edge: Number, gap: Number) -> Any:
        """edges*edge + gaps*gap, where a count of 0 cancels even an infinite weight."""
        return self._times(self.edges, edge) + self._times(self.gaps, gap)

    def _times(self, count: Any, weight: Number) -> Any:
        return count * (self.unit * (weight if abs(weight) < np.inf else np.where(count == 0, 0, weight)[()]))

    def likelihood(self, rate: EdgeRate, numbers: Arithmetic) -> Any:
        """The log-likelihood of these counts."""
        return self.weighted(numbers.log_ratio(rate.edge, 1, -rate.gap), numbers.log_ratio(rate.gap, 1, -rate.edge))

    def slope(self, rate: EdgeRate) -> Any:
        """The likelihood's derivative in the probability of an edge."""
        return self.weighted(1 / rate.edge, -1 / rate.gap)

    def curvature(self, rate: EdgeRate) -> Any:
        """The likelihood's second derivative."""
        return self.weighted(-1 / rate.edge**2, -1 / rate.gap**2)

    def best_rate(self) -> EdgeRate | None:
        """Where the likelihood is largest, if anything was counted."""
        pairs = self.edges + self.gaps
        return EdgeRate(self.edges / pairs, self.gaps / pairs) if pairs else None


class State:
    """Memberships on a graph, given as `psi` or as `logit`. What follows from them is computed on demand, once."""

    def __init__(self, graph: Graph, numbers: Arithmetic, *, psi: Vector | None = None, logit: Vector | None = None):
        self.graph, self.numbers = graph, numbers
        self._given = psi
        if psi is not None:
            self.psi, self.centred = psi, psi - numbers.read(0.5)
        if logit is not None:
            self.logit = logit

    @cached_property
    def psi(self) -> Vector:
        return self.numbers.sigmoid(self.logit)

    @cached_property
    def complement(self) -> Vector:
        return self.numbers.sigmoid(-self.logit) if self._given is None else 1 - self._given

    @cached_property
    def centred(self) -> Vector:
        return np.asarray(self.numbers.tanh(self.logit * 0.5) * 0.5)

    @cached_property
    def logit(self) -> Vector:
        smaller = np.minimum(self.psi, self.complement)
        excess_odds = 2 * abs(self.centred) / smaller
        # The odds overflow before their logarithm does.
        size = np.where(excess_odds < np.inf, self.numbers.log1p(excess_odds), -self.numbers.log(smaller))
        return np.asarray(np.where(self.centred < 0, -size, size))

    @cached_property
    def votes(self) -> Tally:
        """For each node, the sums of psi - 1/2 over its neighbours, and over the other nodes."""
        return self.split(self.centred)

    def split(self, x: Vector) -> Tally:
        """For each node, the sums of x over its neighbours, and over the other nodes."""
        edges = self.graph.neighbour_sums(x, self.numbers)
        return Tally(edges, self.graph.total(x) - x - edges)

    @cached_property
    def tallies(self) -> tuple[Tally, Tally]:
        """The expected numbers of edges and gaps within blocks, and across them.

        As s = 1/2 + 2*(psi[i] - 1/2)*(psi[j] - 1/2), the votes give both without another product, unless that cancels.
        """
        graph, edges = self.graph, self.graph.volume(self.numbers) / 2
        gaps = graph.n * (graph.n - 1) // 2 - edges
        edge_excess = graph.total(self.centred * self.votes.edges)
        gap_excess = graph.total(self.centred * self.votes.gaps)
        fewest_edges, fewest_gaps = edges / 2 - abs(edge_excess), gaps / 2 - abs(gap_excess)
        if fewest_edges < _CANCELLED * edges or fewest_gaps < _CANCELLED * (edges + gaps):
            return self._within(), self._across()
        within = Tally(edges / 2 + edge_excess, gaps / 2 + gap_excess)
        return within, Tally(edges / 2 - edge_excess, gaps / 2 - gap_excess)

    def _within(self) -> Tally:
        first, second = self._pairs(self.psi, self.psi), self._pairs(self.complement, self.complement)
        return Tally((first.edges + second.edges) / 2, (first.gaps + second.gaps) / 2)

    def _across(self) -> Tally:
        (first, first_unit), (second, second_unit) = self._scaled(self.logit), self._scaled(-self.logit)
        pairs = self._pairs(first, second)
        return Tally(pairs.edges, pairs.gaps, first_unit * second_unit)

    def _scaled(self, logit: Vector) -> tuple[Vector, Number]:
        """The sigmoid as multiples of its largest value, and that value."""
        logarithm = self.numbers.log_sigmoid(logit)
        peak = logarithm.max() if logarithm.max() > -np.inf else 0
        return self.numbers.exp(logarithm - peak), self.numbers.exp(peak)

    def _pairs(self, x: Vector, y: Vector) -> Tally:
        """The sums of x[i]*y[j] over ordered edges, and over ordered gaps, for x, y >= 0."""
        sums = self.split(y)
        edges, gaps = self.graph.total(x * sums.edges), self.graph.total(x * sums.gaps)
        return Tally(edges, gaps if gaps > _ROUNDINGS * self.numbers.epsilon * edges else 0 * edges)

    def estimates(self) -> tuple[EdgeRate, EdgeRate]:
        """The p and q at which the objective is largest. One that no pair bears on takes the value of the other."""
        within, across = (tally.best_rate() for tally in self.tallies)
        p, q = within or across, across or within
        if p is None or q is None:
            raise ClaimError("p and q cannot be estimated from a single node: give both.")
        return p, q

    def objective(self, p: EdgeRate, q: EdgeRate) -> Number:
        within, across = self.tallies
        fit = within.likelihood(p, self.numbers) + across.likelihood(q, self.numbers)
        return fit - self.graph.total(self._divergences())

    def _divergences(self) -> Vector:
        """How far each node is from the prior, in nats."""
        first, second = (x * self.numbers.log(np.where(x > 0, 2 * x, 1)) for x in (self.psi, self.complement))
        divergences: Vector = first + second
        # Near 1/2 those two terms cancel, and this form of their sum does not.
        near = abs(self.centred) < 0.25
        centred = self.centred[near]
        divergences[near] = centred * self.logit[near] + self.numbers.log1p(-4 * centred**2) / 2
        return divergences

    def couple(self, sums: Tally, p: EdgeRate, q: EdgeRate) -> Vector:
        """The paper's 4t(A - lambda(J - I)) times a vector, given that vector's `split`."""
        difference = p.minus(q)
        edge = self.numbers.log_ratio(p.edge, q.edge, difference)
        gap = self.numbers.log_ratio(p.gap, q.gap, -difference)
        if abs(gap) == np.inf:
            # The sum over gaps is a difference: its rounding error must not become an infinity.
            noise = _ROUNDINGS * self.numbers.epsilon * self.graph.n
            sums = Tally(sums.edges, np.where(abs(sums.gaps) > noise, sums.gaps, 0 * sums.gaps))
        return np.asarray(sums.weighted(2 * edge, 2 * gap))

    def best_logits(self, p: EdgeRate, q: EdgeRate) -> Vector:
        """For each node, the logit at which the objective is largest while all the others stay."""
        return self.couple(self.votes, p, q)


def known_rates(p: Any, q: Any, numbers: Arithmetic) -> tuple[EdgeRate, EdgeRate] | None:
    """The caller's p and q, or None if they are to be estimated."""
    if p is None and q is None:
        return None
    if p is None or q is None:
        raise ClaimError("Give both p and q, or neither, to have both estimated.")
    return known_rate("p", p, numbers), known_rate("q", q, numbers)


def known_rate(name: str, value: Any, numbers: Arithmetic) -> EdgeRate:
    """The caller's value for the rate called `name`."""
    chance = probability(name, value)
    rate = EdgeRate(numbers.read(chance), numbers.read(1 - chance))
    if not (rate.edge and rate.gap):
        raise ClaimError(
            f"A known {name} must lie strictly between 0 and 1: at {value} the objective is minus infinity. "
            "Move it inside, or leave out p and q to have them estimated."
        )
    return rate
