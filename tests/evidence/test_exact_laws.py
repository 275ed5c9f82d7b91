import math
from fractions import Fraction
from itertools import product

import pytest
from scipy import stats

from mfproofs import ClaimError, binomial
from mfproofs.evidence.experiments.exact_laws import as_law


def masses(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def log_of(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator) if fraction else -math.inf


@pytest.mark.parametrize("t", [-50, -3.5, 0, 0.5, 7, 30, 44.5, 45, 45.5])
def test_a_weighted_difference_has_the_tail_that_enumeration_gives(t):
    law = 1.5 * binomial(30, 0.4) - binomial(20, 0.1) / 2
    pairs = product(enumerate(masses(30, Fraction(2, 5))), enumerate(masses(20, Fraction(1, 10))))
    outcomes = [(1.5 * j - k / 2, a * b) for (j, a), (k, b) in pairs]
    assert law.log_tail(t) == pytest.approx(log_of(sum(m for x, m in outcomes if x >= t)), abs=1e-10)
    assert abs(law).log_tail(t) == pytest.approx(log_of(sum(m for x, m in outcomes if abs(x) >= t)), abs=1e-10)


def test_a_tail_far_below_the_smallest_float_is_exact():
    exact = Fraction(sum(math.comb(3000, k) * 9 ** (3000 - k) for k in range(2000, 3001)), 10**3000)
    assert binomial(3000, 0.1).log_tail(2000) == pytest.approx(log_of(exact), rel=1e-12)
    assert log_of(exact) < -2000


def test_a_large_law_agrees_with_the_incomplete_beta_function():
    expected = stats.binom.logsf(400_099_999, 10**9, 0.4)
    assert binomial(10**9, 0.4).log_tail(400_100_000) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("count", [1, 3, 1000])
def test_a_maximum_falls_short_only_if_every_copy_does(count):
    below = sum(masses(10, Fraction(1, 2))[:9])
    assert binomial(10, 0.5).maximum(count).log_tail(9) == pytest.approx(log_of(1 - below**count))


def test_a_level_is_an_atom_or_a_quantile():
    law = binomial(100, 0.1)
    assert (law - law.mean).level(math.log(0.5)) == 0
    assert (law - 20).level(math.log(0.9)) == stats.binom.ppf(0.1, 100, 0.1) - 20
    assert as_law(stats.poisson(3)).level(math.log(0.01)) == stats.poisson(3).isf(0.01)
    assert abs(as_law(stats.norm())).level(math.log(0.05)) == pytest.approx(1.959964)


def test_a_certain_count_is_a_constant():
    law = binomial(7, 1) + binomial(5, 0)
    assert (law.log_tail(7), law.log_tail(7.1)) == (0, -math.inf)


@pytest.mark.parametrize(("n", "p"), [(-1, 0.5), (2.5, 0.5), (3, 1.5), (3, math.nan)])
def test_a_binomial_out_of_range_is_refused(n, p):
    with pytest.raises(ClaimError, match="whole n"):
        binomial(n, p)


def test_weights_with_no_common_step_are_refused():
    with pytest.raises(ClaimError, match="small multiples"):
        (math.pi * binomial(100, 0.5) + binomial(100, 0.5)).log_tail(200)
