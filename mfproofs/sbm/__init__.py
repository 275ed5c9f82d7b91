"""The stochastic blockmodel with two equally likely blocks, and mean-field inference for it.

Every function computes in float64, or returns mpmath numbers when it is given `digits`. None changes a global
precision, and none forms a dense matrix from a sparse one.

>>> from mfproofs import sbm
>>> graph = sbm.sample(200, 0.4, 0.1, seed=0)
>>> run = sbm.iterate(graph, sbm.spectral_start(graph), steps=3)
>>> run.psi[3][[0, 99, 100, 199]].round(6)
array([1., 1., 0., 0.])
"""

from mfproofs.sbm.ascent import Run, block_orbits, iterate, update_node
from mfproofs.sbm.derivatives import Hessian, estimate, gradient, hessian, objective
from mfproofs.sbm.graphs import Graph, Population, population, sample
from mfproofs.sbm.input_limits import MAX_NODES
from mfproofs.sbm.spectral import spectral_start
from mfproofs.sbm.validation import read_graph

__all__ = [
    "MAX_NODES",
    "Graph",
    "Hessian",
    "Population",
    "Run",
    "block_orbits",
    "estimate",
    "gradient",
    "hessian",
    "iterate",
    "objective",
    "population",
    "read_graph",
    "sample",
    "spectral_start",
    "update_node",
]
