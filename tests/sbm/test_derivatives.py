from fractions import Fraction
from itertools import combinations, product

import mpmath
import numpy as np
import pytest

from mfproofs import ClaimError, sbm

GRAPH = sbm.sample(6, 0.7, 0.3, seed=1).toarray()
PSI = [0.875, 0.5, 0.625, 0.125, 0.25, 0.75]


def by_enumeration(*variables):
    """E[log joint - log psi] over all labellings of GRAPH."""
    *psi, p, q = map(mpmath.mpf, variables)
    total = 0
    for z in product((0, 1), repeat=6):
        weight = mpmath.fprod(share if label else 1 - share for share, label in zip(psi, z, strict=True))
        rates = [(p if z[i] == z[j] else q, GRAPH[i, j]) for i, j in combinations(range(6), 2)]
        total += weight * mpmath.log(mpmath.fprod(r if edge else 1 - r for r, edge in rates) / 64 / weight)
    return total


def partial(*variables):
    return mpmath.diff(by_enumeration, (*PSI, 0.75, 0.25), tuple(map(variables.count, range(8))))


@pytest.mark.parametrize(("digits", "tolerance"), [(None, 1e-13), (40, 1e-38)])
def test_objective_and_derivatives_agree_with_enumeration(digits, tolerance):
    arguments = GRAPH, PSI, 0.75, 0.25
    gradient, hessian = sbm.gradient(*arguments, digits=digits), sbm.hessian(*arguments, digits=digits).toarray()
    with mpmath.workdps(45):
        assert abs(sbm.objective(*arguments, digits=digits) - partial()) < tolerance
        for i in (0, 4, 6, 7):
            assert abs(gradient[i] - partial(i)) < tolerance
        for i, j in [(0, 0), (0, 1), (0, 5), (2, 6), (6, 2), (3, 7), (6, 6), (7, 7), (6, 7)]:
            assert abs(hessian[i, j] - partial(i, j)) < tolerance


def test_the_population_is_the_mean_over_graphs():
    pairs, expected = list(combinations(range(4), 2)), 0
    for edges in product((0, 1), repeat=6):
        graph, weight = np.zeros((4, 4)), 1
        for (i, j), edge in zip(pairs, edges, strict=True):
            graph[i, j] = graph[j, i] = edge
            rate = 0.6 if i // 2 == j // 2 else 0.2
            weight *= rate if edge else 1 - rate
        expected += weight * sbm.gradient(graph, PSI[:4], 0.5, 0.3)
    assert sbm.gradient(sbm.population(4, 0.6, 0.2), PSI[:4], 0.5, 0.3) == pytest.approx(expected)


def test_the_estimates_are_stationary():
    assert sbm.gradient(GRAPH, PSI)[6:] == pytest.approx([0, 0], abs=1e-13)
    assert sbm.objective(GRAPH, PSI) == pytest.approx(sbm.objective(GRAPH, PSI, *sbm.estimate(GRAPH, PSI)))


@pytest.mark.parametrize("digits", [None, 30])
def test_a_tiny_estimate_keeps_its_digits(digits):
    two_edges = np.kron(np.eye(2), [[0, 1], [1, 0]])
    _, q = sbm.estimate(two_edges, [1, 1, 1e-200, 1e-200], digits=digits)
    assert float(q * 1e200) == pytest.approx(0.5, rel=1e-12)


def test_a_subnormal_rate_has_a_finite_objective():
    assert sbm.objective([[0, 1], [1, 0]], [1, 0], 0.5, 1e-310) == pytest.approx(-310 * np.log(10) - np.log(4))


def test_a_subnormal_psi_has_a_finite_slope():
    assert sbm.gradient([[0]], 1e-310, 0.5, 0.25)[0] == pytest.approx(310 * np.log(10))


def test_the_entropy_keeps_its_digits_near_one_half():
    lean = 2.0**-30 + 2.0**-54
    assert sbm.objective([[0]], 0.5 - lean, 0.5, 0.25) == pytest.approx(-2 * lean**2, rel=1e-14, abs=0)


def test_close_rates_keep_the_digits_of_their_difference():
    p, q = Fraction(1, 4) + Fraction(1, 2**50), Fraction(1, 4)
    precise = sbm.iterate(GRAPH, PSI, 1, p, q, digits=60).logit[1].astype(float)
    assert sbm.iterate(GRAPH, PSI, 1, p, q).logit[1] == pytest.approx(precise, rel=1e-12, abs=0)


def test_hard_memberships_have_an_objective_and_an_infinite_slope():
    assert sbm.objective(np.ones((3, 3)) - np.eye(3), 1) == pytest.approx(-3 * np.log(2))
    assert list(sbm.gradient(GRAPH, [1, 0, *PSI[2:]], 0.5, 0.25)[:2]) == [-np.inf, np.inf]
    with pytest.raises(ClaimError, match="no second derivative"):
        sbm.hessian(GRAPH, [1, 0, *PSI[2:]], 0.5, 0.25)


def test_a_large_hessian_multiplies_but_is_not_formed():
    n = 20_000
    hessian = sbm.hessian(sbm.population(n, 0.4, 0.1), 0.5, 0.4, 0.1)
    blocks = np.append(np.repeat([1.0, -1.0], n // 2), [0, 0])
    t = np.log(6) / 2
    assert hessian @ blocks == pytest.approx((-4 + 4 * t * (n * 0.15 - 0.4 + np.log(1.5) / (2 * t))) * blocks)
    with pytest.raises(ClaimError, match="dense Hessian"):
        hessian.toarray()


@pytest.mark.parametrize("exponent", [-(10**9), -(10**30), 10**9])
def test_a_number_beyond_the_range_of_exponents_is_refused_and_not_rounded_to_zero_or_infinity(exponent):
    def slope(exponent):
        return sbm.gradient([[0, 1], [1, 0]], [mpmath.mpf(10) ** exponent, 0.5], 0.4, 0.1, digits=20)[0]

    assert float(slope(-(10**8))) == pytest.approx(10**8 * np.log(10))
    with pytest.raises(ClaimError, match="must lie within"):
        slope(exponent)
