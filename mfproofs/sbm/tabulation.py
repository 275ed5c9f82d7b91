"""A run on a simulated blockmodel, as the table that `mfproofs iterate` prints."""

from typing import Any

import mpmath
import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.sbm import graphs
from mfproofs.sbm.ascent import iterate
from mfproofs.sbm.input_limits import MAX_NODES, whole_number
from mfproofs.sbm.spectral import spectral_start
from mfproofs.sbm.validation import read_graph

_SHOWN = 6


def tabulate(
    n: float,
    p: str,
    q: str,
    *,
    start: str,
    steps: int,
    population: bool,
    estimate: bool,
    digits: int | None,
    seed: int,
    rounded: bool,
) -> tuple[list[str], list[list[str]]]:
    """The names of the columns, and a row for each iterate. The first and the last node stand for their blocks."""
    nodes = whole_number("n", n, 2, MAX_NODES)
    graph = graphs.population(nodes, p, q) if population else read_graph(graphs.sample(nodes, p, q, seed))
    rates = (None, None) if estimate else (p, q)
    run = iterate(graph, _start(start, graph, nodes, seed), steps, rates[0], rates[1], digits=digits)
    table = []
    for step in range(run.steps + 1):
        psi, logit, zeta = run.psi[step], run.logit[step], run.zeta[step]
        values = {"zeta1": zeta[0], "zeta2": zeta[1], "psi[0]": psi[0], "psi[n-1]": psi[-1]}
        values |= {"logit[0]": logit[0], "logit[n-1]": logit[-1], "objective": run.objective[step]}
        if estimate:
            values |= {"p": run.p[step], "q": run.q[step]}
        table.append({"step": str(step)} | {name: _text(value, digits, rounded) for name, value in values.items()})
    return list(table[0]), [list(line.values()) for line in table]


def _start(start: str, graph: graphs.Graph, nodes: int, seed: int) -> Any:
    if start == "spectral":
        return spectral_start(graph)
    if start == "random":
        # A stream of its own, so that the start is independent of the graph.
        return np.random.default_rng((seed, 1)).uniform(size=nodes)
    values = [value.strip() for value in start.split(",")]
    if len(values) > 2:
        raise ClaimError(f"--start takes one number, two such as 0.6,0.4, `random` or `spectral`, not {start!r}.")
    return [values[0]] * (nodes // 2) + [values[-1]] * (nodes // 2)


def _text(value: Any, digits: int | None, rounded: bool) -> str:
    if digits:
        return str(mpmath.nstr(value, digits))
    return f"{value:.{_SHOWN}g}" if rounded else repr(float(value))
