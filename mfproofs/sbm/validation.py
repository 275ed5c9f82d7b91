"""The caller's graph and memberships, checked. What the model cannot hold is refused, with what to do instead."""

from collections.abc import Sized
from itertools import groupby
from typing import Any

import numpy as np
import scipy.sparse

from mfproofs.errors import ClaimError
from mfproofs.sbm.arithmetic import Arithmetic, Sparse, Vector
from mfproofs.sbm.graphs import Graph, Observed, Population
from mfproofs.sbm.input_limits import MAX_NODES, check_memory, whole_number


def read_graph(graph: Any) -> Graph:
    """A checked graph, from a NumPy array, a SciPy sparse matrix or a NetworkX graph (in the order of its nodes).

    Every function of `sbm` calls this. Call it yourself to pay for the checks once, where a large graph is used often.
    """
    if isinstance(graph, Graph):
        return graph
    matrix, faults = _from_networkx(graph) if hasattr(graph, "is_directed") else _from_matrix(graph)
    if faults:
        raise ClaimError("The blockmodel needs a simple undirected graph. " + " ".join(faults))
    return Observed(matrix.shape[0], matrix)


def read_vector(name: str, values: Any, graph: Graph, numbers: Arithmetic) -> Vector:
    """One number for each node. A single number stands for that value at every node."""
    return read_numbers(name, _listed(name, values, graph), numbers)


def read_grouped(name: str, values: Any, graph: Graph, numbers: Arithmetic) -> tuple[Graph, Vector]:
    """As `read_vector`, but in a population each run of equal values is read once, and is one group of the graph."""
    if not isinstance(graph, Population):
        return graph, read_vector(name, values, graph, numbers)
    listed, half = _listed(name, values, graph), graph.n // 2
    (first, first_lengths), (second, second_lengths) = _runs(listed[:half]), _runs(listed[half:])
    return graph.grouped(first_lengths, second_lengths), read_numbers(name, np.concatenate([first, second]), numbers)


def read_numbers(name: str, values: Any, numbers: Arithmetic) -> Vector:
    """An array of any shape, with no nan in it."""
    values = _array(name, values)
    check_memory(values.size * numbers.bytes_each, "Use fewer digits or fewer nodes.")
    try:
        if np.iscomplexobj(values):
            raise TypeError("these are complex")
        vector = np.asarray(numbers.read(values))
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise ClaimError(f"{name} must hold real numbers: {error}.") from None
    if (vector != vector).any():
        raise ClaimError(f"{name} must hold real numbers, but it has a nan.")
    return vector


def _listed(name: str, values: Any, graph: Graph) -> Vector:
    n = whole_number("The number of nodes", graph.n, 1, MAX_NODES)
    if isinstance(values, list | tuple) and values and not isinstance(values[0], float | list | tuple | np.ndarray):
        values = np.fromiter(values, object)  # Many times faster than `asarray` on mpmath's numbers.
    elif isinstance(values, str) or not isinstance(values, Sized):
        return np.full(n, values)
    listed = _array(name, values)
    if listed.shape != (n,):
        raise ClaimError(f"{name} needs one number for each of the {n} nodes, but its shape is {listed.shape}.")
    return listed


def _array(name: str, values: Any) -> Vector:
    try:
        return np.asarray(values)
    except ValueError:
        raise ClaimError(f"{name} must be an array of numbers, but its rows differ in length.") from None


def _runs(values: Vector) -> tuple[Vector, Vector]:
    """The value and the length of each run of equal entries."""
    if values.dtype == object:  # `groupby` skips the slow comparison where one object is repeated.
        lengths = np.array([len(list(run)) for _, run in groupby(values.tolist())])
    else:
        lengths = np.diff(np.flatnonzero(values[1:] != values[:-1]), prepend=-1, append=len(values) - 1)
    return values[np.cumsum(lengths) - 1], lengths


def _square_matrix(graph: Any) -> Sparse:
    try:
        source = graph if scipy.sparse.issparse(graph) else np.asarray(graph)
        if source.ndim != 2 or source.shape[0] != source.shape[1] or source.dtype.kind == "c":
            raise ValueError(f"it has the shape {source.shape} and the type {source.dtype}")
        whole_number("The number of nodes", source.shape[0], 1, MAX_NODES)
        matrix = scipy.sparse.csr_array(source, dtype=np.float64)
    except ClaimError:
        raise
    except (TypeError, ValueError) as error:
        raise ClaimError(
            f"The graph must be a square real matrix (NumPy or SciPy sparse) or a NetworkX graph, but {error}."
        ) from None
    return matrix


def _from_matrix(graph: Any) -> tuple[Sparse, list[str]]:
    """The graph's pattern of edges, and its faults."""
    matrix, faults = _square_matrix(graph), []
    if not (matrix.has_canonical_format and (matrix.data == 1).all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if (matrix.data != 1).any():
            faults.append("This one is weighted (it has entries other than 0 and 1): pass A != 0.")
            matrix.data[:] = 1
    if not _is_symmetric(matrix):
        faults.append("This one is directed (A is not symmetric): pass (A + A.T) != 0.")
    if matrix.diagonal().any():
        faults.append("This one has self-loops: clear them with A.setdiag(0), or numpy.fill_diagonal(A, 0).")
    return matrix, faults


def _is_symmetric(pattern: Sparse) -> bool:
    """Whether x'Ay = y'Ax, in exact arithmetic, for fixed pseudorandom x and y.

    That is many times faster than a transposition, and misses an asymmetry with probability under 2**-27.
    """
    x, y = np.random.default_rng(0).integers(2**29, size=(2, pattern.shape[0]), dtype=np.uint64)
    of_x, of_y = ((pattern @ probe.astype(np.float64)).astype(np.uint64) for probe in (x, y))
    return bool(x @ of_y == y @ of_x)


def _from_networkx(graph: Any) -> tuple[Sparse, list[str]]:
    """The graph's pattern of edges, and its faults."""
    n = whole_number("The number of nodes", len(graph), 1, MAX_NODES)
    position = {node: k for k, node in enumerate(graph)}
    columns = [position[neighbour] for node in graph for neighbour in graph.adj[node]]
    starts = np.cumsum([0] + [len(graph.adj[node]) for node in graph])
    matrix, faults = scipy.sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(n, n)), []
    if graph.is_directed():
        faults.append("This one is directed: pass networkx.Graph(G).")
    elif graph.is_multigraph() and any(graph.number_of_edges(*ends) > 1 for ends in graph.edges()):
        faults.append("This one has parallel edges: pass networkx.Graph(G).")
    if matrix.diagonal().any():
        faults.append("This one has self-loops: call G.remove_edges_from(list(networkx.selfloop_edges(G))).")
    if any(weight != 1 for _, _, weight in graph.edges(data="weight", default=1)):
        faults.append("This one is weighted: pass networkx.to_scipy_sparse_array(G, weight=None).")
    return matrix, faults
