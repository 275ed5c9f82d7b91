"""False claims that look true to a careless experiment, each beside a true one that must still be supported."""

import numpy as np
import pytest
from scipy import stats

import mfproofs as mf


def sometimes(chance, rare, usual):
    return lambda n, rng: (rare if rng.random() < chance(n) else usual)(n) * rng.uniform(1, 2)


@pytest.mark.parametrize("chance", [0.3, 0.1, 0.04])
def test_a_share_of_large_draws_defeats_an_upper_bound(chance):
    sampler = sometimes(lambda n: chance, lambda n: 1, lambda n: 1 / n)
    assert mf.order_in_probability(sampler, "O_P(n)").verdict == "supported" or chance < 0.1
    assert mf.order_in_probability(sampler, "o_P(1)").verdict != "supported"
    assert mf.order_in_probability(sampler, "O_P(1/sqrt(n))").verdict != "supported"


def test_a_quantity_that_is_1_in_a_third_of_the_draws_does_not_vanish():
    evidence = mf.order_in_probability(lambda n, rng: 1.0 if rng.random() < 0.3 else 1 / n, "o_P(1)")
    assert evidence.verdict == "contradicted"
    assert "in the largest" in evidence.summary


def test_large_draws_that_grow_rarer_contradict_nothing():
    def sampler(n, rng):
        return 1.0 if rng.random() < n**-0.2 else 1 / n

    assert mf.order_in_probability(sampler, "o_P(1)").verdict != "contradicted"
    assert mf.order_in_probability(sometimes(lambda n: 10 / n, lambda n: 1, lambda n: 1 / n), "o_P(1)").rejected


@pytest.mark.parametrize("small", [lambda n: 0, lambda n: 1 / n])
def test_a_share_of_small_draws_defeats_a_lower_bound(small):
    sampler = sometimes(lambda n: 0.15, small, lambda n: 1)
    assert mf.order_in_probability(sampler, "O_P(1)").verdict == "supported"
    assert mf.order_in_probability(sampler, "Theta_P(1)").verdict == "contradicted"


@pytest.mark.parametrize("source", [lambda n, rng: rng.binomial(n, 0.5) - n / 2, lambda n: mf.binomial(n, 0.5) - n / 2])
def test_zeros_that_grow_rarer_defeat_no_lower_bound(source):
    assert mf.order_in_probability(source, "Theta_P(sqrt(n))").verdict == "supported"


def test_an_exact_law_shows_a_rare_branch():
    def rarely_large(chance):
        return lambda n: mf.binomial(1, chance(n)) * n + 1

    assert mf.order_in_probability(rarely_large(lambda n: 1e-4), "O_P(1)").verdict == "contradicted"
    assert mf.order_in_probability(rarely_large(lambda n: 0.1 / n**0.5), "O_P(1)").verdict == "supported"
    assert mf.order_in_probability(lambda n: mf.binomial(1, 0.99) * n + 1, "Omega_P(n)").verdict == "contradicted"


@pytest.mark.parametrize(
    ("quantity", "true", "false"),
    [
        ("n*(1 - (-1)**n) + 1", "O(n)", "O(1)"),
        ("n*(1 + (-1)**n) + 1", "Omega(1)", "Theta(n)"),
        ("n*(1 - (-1)**n)", "O(n)", "o(n)"),
        (lambda n: n if n % 3 == 0 else 1, "O(n)", "O(1)"),
        (lambda n: n if n % 5 == 4 else 1, "O(n)", "O(sqrt(n))"),
        ("abs(sin(n))", "O(1)", "O(1/n**0.1)"),
    ],
)
def test_the_default_sizes_have_every_small_remainder(quantity, true, false):
    assert mf.measure_rate(quantity, true).verdict == "supported"
    assert mf.measure_rate(quantity, false).verdict == "contradicted"


@pytest.mark.parametrize(
    "source", [lambda n, rng: (1 + n % 2 * n) * rng.normal(), lambda n: stats.norm(scale=1 + n % 2 * n)]
)
def test_random_quantities_meet_odd_sizes_too(source):
    assert mf.order_in_probability(source, "O_P(sqrt(n))").verdict != "supported"
    assert mf.order_in_probability(source, "O_P(n**1.5)").verdict == "supported"
    assert mf.with_high_probability(source, "sqrt(n)").verdict != "supported"


def test_a_model_of_even_sizes_alone_is_measured_there_and_says_so():
    def halves(n):
        return np.ones(n % 1000 + 2).reshape(2, -1)[0, 0]

    for evidence in (
        mf.measure_rate(halves, "O(1)"),
        mf.order_in_probability(lambda n, rng: halves(n) * rng.normal(), "O_P(1)"),
    ):
        assert evidence.verdict == "supported"
        assert evidence.sensitivity.endswith("at even sizes")


@pytest.mark.parametrize("chance", [lambda n: n / 1e6, lambda n: 0.03, lambda n: 10 / n + n / 1e6])
def test_a_chance_of_failure_that_rises_or_stays_is_not_supported(chance):
    assert mf.with_high_probability(lambda n, rng: rng.random() > chance(n)).verdict != "supported"
    assert mf.with_high_probability(lambda n, rng: rng.random() > 30 / n).verdict == "supported"


@pytest.mark.parametrize(
    "source", [lambda n, rng: n**0.6 * rng.random() / 100, lambda n: stats.uniform(scale=n**0.6 / 100)]
)
def test_a_quantity_that_gains_on_its_bound_is_not_supported(source):
    assert mf.with_high_probability(source, "sqrt(n)").verdict == "undecided"
    assert mf.with_high_probability(source, "n**0.6").verdict == "supported"


@pytest.mark.parametrize("false", ["exp(-(t - 10)**2/2)", "min(1, 1000*t)", "1 - 0.7*exp(-(t - 9.9)**2*100)"])
def test_a_tail_bound_is_tried_below_the_bulk_and_between_its_landmarks(false):
    law = stats.norm(10)
    assert mf.tail_bound(law, false).verdict == "contradicted"
    assert mf.tail_bound(law, "exp(-max(t - 10, 0)**2/2)").verdict == "supported"


def test_inputs_at_which_an_expectation_has_no_known_value_are_not_passed_over():
    law = {"X": "Uniform(a, b)"}
    with pytest.raises((mf.Mismatch, mf.ClaimError)):
        mf.assert_matches(lambda a, b: (a + b) / 2, "E(sqrt(X**2))", assume="a < b", random=law)
    assert mf.assert_matches(lambda a, b: (a + b) / 2, "E(sqrt(X**2))", assume="0 < a < b", random=law).rejected
