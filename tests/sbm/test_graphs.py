import networkx
import numpy as np
import pytest
import scipy.sparse

from mfproofs import ClaimError, sbm

MATRIX = sbm.sample(10, 0.8, 0.2, seed=3)
DENSE = MATRIX.toarray()
PSI = np.linspace(0.1, 0.8, 10)


def test_each_pair_is_sampled_at_its_own_rate():
    generator = np.random.default_rng(0)
    mean = sum(sbm.sample(6, 0.7, 0.1, generator).toarray() for _ in range(1000)) / 1000
    assert mean == pytest.approx(0.1 + 0.6 * np.kron(np.eye(2), np.ones((3, 3))) - 0.7 * np.eye(6), abs=0.05)
    assert (mean == mean.T).all()
    assert not mean.diagonal().any()


def test_a_seed_fixes_the_sample():
    assert (sbm.sample(10, 0.8, 0.2, seed=3) != MATRIX).nnz == 0
    assert (sbm.sample(10, 0.8, 0.2, seed=4) != MATRIX).nnz > 0


def test_certain_and_impossible_edges_are_sampled_exactly():
    assert sbm.sample(8, 1, 0).nnz == 24
    assert sbm.sample(8, 1e-300, 1).nnz == 32


def test_a_large_sparse_graph_is_recovered_from_its_spectrum():
    n = 100_000
    graph = sbm.sample(n, 30 / n, 4 / n)
    run = sbm.iterate(graph, sbm.spectral_start(graph), 3)
    assert run.zeta[3] == pytest.approx((0.5, 0.5), abs=0.002)
    assert (run.p[3] * n, run.q[3] * n) == pytest.approx((30, 4), rel=0.02)


@pytest.mark.parametrize("graph", [np.zeros((3, 3)), [[0, 1], [1, 0]], 1 - np.eye(5), sbm.population(4, 0.2, 0.2)])
def test_a_graph_with_no_structure_still_has_a_spectral_start(graph):
    assert sbm.spectral_start(graph)[0] in (0.5, 0.9)


def with_a_stored_zero():
    rows, columns = MATRIX.nonzero()
    return scipy.sparse.csr_array(([*MATRIX.data, 0], ([*rows, 0], [*columns, 0])))


@pytest.mark.parametrize(
    "graph",
    [
        DENSE.astype(bool),
        DENSE.astype(np.uint8),
        DENSE.tolist(),
        MATRIX.tocoo(),
        scipy.sparse.csc_matrix(MATRIX, dtype=np.float32),
        with_a_stored_zero(),
        networkx.relabel_nodes(networkx.from_numpy_array(DENSE), lambda node: f"node {9 - node}"),
        networkx.MultiGraph(networkx.from_numpy_array(DENSE)),
    ],
)
def test_every_form_of_a_graph_gives_the_same_run(graph):
    assert sbm.iterate(graph, PSI, 1).logit[1] == pytest.approx(sbm.iterate(MATRIX, PSI, 1).logit[1])


def test_the_callers_matrix_is_left_as_it_was():
    matrix = with_a_stored_zero()
    sbm.read_graph(matrix)
    assert matrix.nnz == MATRIX.nnz + 1


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.roll(np.eye(4), 1, axis=0), r"directed .* \(A \+ A.T\) != 0"),
        (2 * MATRIX, "weighted .* A != 0"),
        (DENSE + np.eye(10), "self-loops: .*setdiag"),
        ([[1, 3], [0, 0]], "weighted.*directed.*self-loops"),
        (networkx.karate_club_graph(), "weighted: .*weight=None"),
        (networkx.DiGraph([(0, 1)]), r"directed: pass networkx.Graph\(G\)"),
        (networkx.MultiGraph([(0, 1), (0, 1)]), "parallel edges"),
        (networkx.Graph([(0, 0), (0, 1)]), "selfloop_edges"),
        (networkx.Graph(), "number of nodes"),
        (np.ones((3, 2)), "square"),
        ([[0, 1], [1]], "square"),
        ("graph.gml", "square"),
    ],
)
def test_a_graph_outside_the_model_is_refused_with_the_mend(graph, message):
    with pytest.raises(ClaimError, match=message):
        sbm.read_graph(graph)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((7, 0.5, 0.1), "even"), ((10**6, 0.5, 0.1), "edges"), ((10**9, 0, 0), "n must be"), ((4, 1, 1, -1), "seed")],
)
def test_an_impossible_sample_is_refused(arguments, message):
    with pytest.raises(ClaimError, match=message):
        sbm.sample(*arguments)
