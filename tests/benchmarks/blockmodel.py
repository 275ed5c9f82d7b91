"""The blockmodel's steps, timed beside the plain way to do them."""

import time

import mpmath
import numpy as np

from mfproofs import sbm


def rows():
    """(job, beside, target, our seconds, their seconds) for each benchmark."""
    yield _sample_step(50, "8 times as fast")
    yield _sample_step(1000, "2 times as fast")
    yield _population_step()
    yield from _float_steps()


def _seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def _plain_step(psi, p, q, neighbour_sums):
    """One step with p and q known, in the paper's terms and at mpmath's current precision."""
    t = mpmath.log(p * (1 - q) / (q * (1 - p))) / 2
    lam = mpmath.log((1 - q) / (1 - p)) / (2 * t)
    centred = [mpmath.mpf(x) - 0.5 for x in psi]
    total = mpmath.fsum(centred)
    logits = (4 * t * (near - lam * (total - own)) for near, own in zip(neighbour_sums(centred), centred, strict=True))
    return [1 / (1 + mpmath.exp(-logit)) for logit in logits]


def _sample_step(digits, target):
    graph = sbm.sample(2000, 0.3, 0.1)
    lists = graph.tolil().rows

    def neighbour_sums(x):
        return (mpmath.fsum(x[j] for j in row) for row in lists)

    with mpmath.workdps(digits):
        p, q = mpmath.mpf("0.3"), mpmath.mpf("0.1")
        psi = [mpmath.sqrt(x) for x in np.random.default_rng(0).uniform(0.1, 0.5, 2000)]
        theirs = _seconds(lambda: _plain_step(psi, p, q, neighbour_sums))
    ours = _seconds(lambda: sbm.iterate(graph, psi, steps=1, p=p, q=q, digits=digits).psi[1])
    return f"a sample step, n = 2000, {digits} digits", "mpmath.fsum over adjacency lists", target, ours, theirs


def _population_step():
    def neighbour_sums(x):
        first, second = mpmath.fsum(x[:5000]), mpmath.fsum(x[5000:])
        return [p * (first - own) + q * second for own in x[:5000]] + [
            p * (second - own) + q * first for own in x[5000:]
        ]

    with mpmath.workdps(50):
        p, q = mpmath.mpf("0.3"), mpmath.mpf("0.1")
        theirs = _seconds(lambda: _plain_step(np.repeat([0.7, 0.4], 5000), p, q, neighbour_sums))
    psi = np.repeat([0.7, 0.4], 500_000)
    ours = _seconds(lambda: sbm.iterate(sbm.population(10**6, p, q), psi, steps=1, p=p, q=q, digits=50).psi[1])
    return "a population step, n = 10^6, 50 digits", "n = 10^4, entry by entry in mpmath", "faster", ours, theirs


def _float_steps():
    matrix = sbm.sample(10**6, 32e-6, 8e-6)
    psi = np.repeat([0.6, 0.4], 500_000) + np.random.default_rng(0).uniform(-0.3, 0.3, 10**6)
    theirs = _seconds(lambda: matrix @ psi)
    job, beside = "a float64 step, n = 10^6, mean degree 20, p and q estimated", "one SciPy sparse product"
    ours = _seconds(lambda: sbm.iterate(matrix, psi, steps=10).psi[10]) / 10
    yield f"{job} (mean of a run of 10)", beside, "at most 2 times as slow", ours, theirs
    yield "checking that graph, once a run", beside, "none", _seconds(lambda: sbm.read_graph(matrix)), theirs
