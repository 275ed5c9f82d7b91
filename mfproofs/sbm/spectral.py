"""A start for the iteration that needs no labels."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from mfproofs.sbm.arithmetic import Float64, Vector
from mfproofs.sbm.validation import read_graph, read_vector

_LEAN = 0.4


def spectral_start(graph: Any) -> Vector:
    """psi of 0.9 or 0.1, by the sign of the leading eigenvector of the modularity matrix A - dd'/sum(d).

    It looks for two groups that are denser inside than between. The first node with an edge is put in block 1,
    and a node with no edge gets 1/2. The result is the same on every call.
    """
    checked, numbers = read_graph(graph), Float64()
    degrees = checked.neighbour_sums(read_vector("ones", 1.0, checked, numbers), numbers)
    if not degrees.any():
        return np.full(checked.n, 0.5)
    shares, shift = degrees / degrees.sum(), degrees.mean()

    def modularity(x: Vector) -> Vector:
        # The shift moves no eigenvector, and keeps the leading eigenvalue from 0, where no relative tolerance is met.
        return np.asarray(checked.neighbour_sums(x, numbers) - degrees * (shares @ x) + shift * x)

    operator = LinearOperator((checked.n, checked.n), matvec=modularity, dtype=np.float64)
    guess = np.random.default_rng(0).standard_normal(checked.n)
    _, vectors = eigsh(operator, k=1, which="LA", v0=guess, tol=1e-4)
    sides = np.where(vectors[:, 0] < 0, -1, 1) * (degrees > 0)
    return np.asarray(0.5 + _LEAN * sides * sides[np.argmax(degrees > 0)])
