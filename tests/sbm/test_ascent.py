from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import gmpy2
import mpmath
import numpy as np
import pytest

from mfproofs import ClaimError, sbm

GRAPH = sbm.sample(12, 0.7, 0.2, seed=2).toarray()
PSI = np.random.default_rng(0).uniform(0.05, 0.95, 12)
HALVES = np.repeat([1.0, 0.0], 6)
CLIQUES = np.kron(np.eye(2), np.ones((6, 6))) - np.eye(12)
PRECISIONS = pytest.mark.parametrize("digits", [None, 30])


def textbook_logits(matrix, psi, steps, p=None, q=None):
    """The update through t and lambda, on dense matrices at mpmath's current precision."""
    psi, others, known = np.array([mpmath.mpf(x) for x in psi]), 1 - np.eye(len(psi)), p is not None
    for _ in range(steps):
        if not known:
            same = np.outer(psi, psi) + np.outer(1 - psi, 1 - psi)
            p, q = ((weight * matrix).sum() / (weight * others).sum() for weight in (same, 1 - same))
        t = mpmath.log(p * (1 - q) / (q * (1 - p))) / 2
        logits = (matrix - others * (mpmath.log((1 - q) / (1 - p)) / (2 * t))) @ (psi - 0.5) * (4 * t)
        psi = np.array([1 / (1 + mpmath.exp(-x)) for x in logits])
    return logits


@pytest.mark.parametrize("rates", [(), (0.75, 0.25), (0.125, 0.5)])
@pytest.mark.parametrize(("digits", "tolerance"), [(None, 1e-9), (50, "1e-50"), (1000, "1e-1000")])
def test_a_sample_run_has_all_its_digits(rates, digits, tolerance):
    ours = sbm.iterate(GRAPH, PSI, 2, *rates, digits=digits).logit[2]
    with mpmath.workdps(1100):
        assert max(abs(ours / textbook_logits(GRAPH, PSI, 2, *map(mpmath.mpf, rates)) - 1)) < mpmath.mpf(tolerance)


@pytest.mark.parametrize("rates", [(), (0.75, 0.25)])
@pytest.mark.parametrize("psi", [PSI, [Fraction(3, 4)] * 8 + [Fraction(1, 8)] * 4, [0.75] * 2 + [0.25] * 10])
def test_a_population_run_is_that_of_the_expected_matrix(rates, psi):
    ours = sbm.iterate(sbm.population(12, 0.75, 0.25), psi, 2, *rates, digits=50).logit[2]
    expected = 0.5 * CLIQUES + 0.25 * (1 - np.eye(12))
    with mpmath.workdps(100):
        assert max(abs(ours / textbook_logits(expected, list(map(float, psi)), 2, *map(mpmath.mpf, rates)) - 1)) < 1e-48


@PRECISIONS
def test_estimates_survive_when_every_node_saturates_on_one_side(digits):
    psi = 10.0 ** -np.arange(200, 296, 8)
    with mpmath.workdps(700):
        expected = textbook_logits(GRAPH, psi, 1).astype(float)
    assert sbm.iterate(GRAPH, psi, 1, digits=digits).logit[1].astype(float) == pytest.approx(expected, rel=1e-10)


def test_a_saturated_psi_is_tiny_and_not_zero():
    run = sbm.iterate(sbm.population(10**4, 0.4, 0.1), np.repeat([0.9, 0.1], 5000), 2, 0.4, 0.1, digits=20)
    assert isinstance(run.psi[2][-1], mpmath.mpf)
    assert float(mpmath.log(run.psi[2][-1])) == pytest.approx(float(run.logit[2][-1]))
    assert run.logit[2][-1] < -2000
    assert [float(x) for x in run.zeta[2]] == [0.5, 0.5]


@PRECISIONS
@pytest.mark.parametrize(
    ("graph", "psi"),
    [(GRAPH, 0.5), (GRAPH, 0.3), (GRAPH, 1), (GRAPH, 0), (np.zeros((12, 12)), PSI), (1 - np.eye(12), PSI)],
)
def test_when_the_estimates_meet_every_node_goes_to_one_half(graph, psi, digits):
    run = sbm.iterate(graph, psi, 2, digits=digits)
    assert [float(run.p[0]), float(run.q[0])] == pytest.approx([graph.sum() / 132] * 2)
    assert np.array(run.psi[1:], dtype=float) == pytest.approx(0.5)


@PRECISIONS
@pytest.mark.parametrize(("graph", "rates"), [(CLIQUES, (1, 0)), (1 - np.eye(12) - CLIQUES, (0, 1))])
@pytest.mark.parametrize("psi", [HALVES, 0.1 + 0.8 * HALVES])
def test_estimates_may_reach_zero_and_one(graph, rates, psi, digits):
    run = sbm.iterate(graph, psi, 20, digits=digits)
    assert list(run.psi[-1]) == list(HALVES)
    assert (run.p[-1], run.q[-1]) == rates
    assert float(run.objective[-1]) == pytest.approx(-12 * np.log(2))


@PRECISIONS
def test_an_isolated_node_stays_finite_when_q_is_estimated_as_zero(digits):
    graph = np.pad(CLIQUES, (0, 1))
    logit = sbm.iterate(graph, [*HALVES, 0.25], 1, digits=digits).logit[1]
    assert (logit[0], logit[6], logit[12]) == (np.inf, -np.inf, 0)


def test_one_node_at_a_time_never_lowers_the_objective():
    psi, values = PSI, []
    for i in range(12):
        values.append(sbm.objective(GRAPH, psi, 0.7, 0.2))
        psi = sbm.update_node(GRAPH, psi, i, 0.7, 0.2)
        assert sbm.gradient(GRAPH, psi, 0.7, 0.2)[i] == pytest.approx(0, abs=1e-9)
    assert values == sorted(values)


@PRECISIONS
def test_block_orbits_are_runs_from_starts_constant_on_blocks(digits):
    graph, starts = sbm.population(12, 0.7, 0.2), np.array([[0.5, -1.0, 2.0], [0.25, 3.0, -1.0]])
    orbits = sbm.block_orbits(graph, starts, 3, digits=digits).astype(float)
    for k, start in enumerate(starts.T):
        run = sbm.iterate(graph, np.repeat(1 / (1 + np.exp(-start)), 6), 3, 0.7, 0.2)
        assert orbits[:, :, k] == pytest.approx(np.array(run.logit)[:, [0, -1]])


def test_threads_agree_and_leave_every_precision_alone():
    def last(digits):
        return list(sbm.iterate(GRAPH, PSI, 4, digits=digits).psi[4])

    before, precisions = (mpmath.mp.prec, gmpy2.get_context().precision), [20, 300, 60, 900] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(last, precisions)) == list(map(last, precisions))
    assert (mpmath.mp.prec, gmpy2.get_context().precision) == before


def test_a_run_keeps_its_own_start():
    psi = PSI.copy()
    run = sbm.iterate(GRAPH, psi, 1)
    psi[:] = 0
    assert list(run.psi[0]) == list(PSI)
    assert len(run.psi) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"psi": PSI[:5]}, "each of the 12 nodes"),
        ({"psi": [[0.5], [0.5, 0.5]]}, "psi"),
        ({"psi": PSI + 1}, "between 0 and 1"),
        ({"psi": np.nan}, "nan"),
        ({"psi": None}, "real numbers"),
        ({"psi": PSI + 1j}, "real numbers"),
        ({"psi": "half"}, "real numbers"),
        ({"p": 0.5}, "both p and q"),
        ({"p": 1, "q": 0.5}, "strictly between"),
        ({"p": 1.5, "q": 0.5}, "probability"),
        ({"p": np.nan, "q": 0.5}, "number between"),
        ({"p": "1e-999999999", "q": 0.5}, "number between"),
        ({"steps": -1}, "steps must be between"),
        ({"steps": 2.5}, "whole number"),
        ({"digits": 10**9}, "digits must be between"),
        ({"digits": 10**5, "steps": 10**5}, "GB"),
        ({"graph": sbm.population(10**12, 0.5, 0.25), "psi": 0.5}, "number of nodes"),
    ],
)
@PRECISIONS
def test_bad_arguments_are_refused_with_the_cause(changes, message, digits):
    with pytest.raises(ClaimError, match=message):
        sbm.iterate(**{"graph": GRAPH, "psi": PSI, "digits": digits} | changes)
