import math

import mpmath
import pytest
from scipy import stats

from mfproofs import ClaimError, binomial, order_in_probability, with_high_probability


def centred_count(n, rng):
    return rng.binomial(n, 0.3) - 0.3 * n


def largest_row(n):
    row = binomial(n // 2, 0.5) - binomial(n // 2, 0.2)
    return abs(row - row.mean).maximum(n)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("O_P(sqrt(n))", "O_P(n**0.4)"),
        ("o_P(n**0.6)", "o_P(sqrt(n))"),
        ("Theta_P(sqrt(n))", "Theta_P(n**0.6)"),
        ("Omega_P(sqrt(n))", "Omega_P(n**0.6)"),
    ],
)
def test_samples_tell_exponents_a_tenth_apart(true, false):
    evidence = order_in_probability(centred_count, true)
    assert (evidence.verdict, evidence.claim) == ("supported", true)
    assert evidence.rejected
    assert order_in_probability(centred_count, false).verdict == "contradicted"


def test_an_exact_law_shows_a_missing_root_of_a_logarithm():
    assert order_in_probability(largest_row, "O_P(sqrt(n))").verdict == "contradicted"
    assert order_in_probability(largest_row, "Theta_P(sqrt(n*log(n)))", wrong="sqrt(n)").verdict == "supported"


def test_the_result_depends_on_the_seed_but_not_on_the_workers():
    one, three = (order_in_probability(centred_count, "O(sqrt(n))", workers=workers) for workers in (1, 3))
    assert one == three
    assert one.rows != order_in_probability(centred_count, "O(sqrt(n))", seed=1).rows


def test_few_draws_support_only_against_a_far_wrong_rate():
    def run(**options):
        return order_in_probability(centred_count, "O_P(sqrt(n))", [100, 400, 1600], draws=40, **options).verdict

    assert (run(), run(wrong="1"), run(wrong="n**0.49")) == ("undecided", "supported", "undecided")


def test_draws_may_lie_far_below_the_smallest_float():
    def error(n, rng):
        return mpmath.exp(-n + math.sqrt(n) * rng.uniform(1, 2))

    assert order_in_probability(error, "O_P(exp(-n))", [1e3, 1e4, 1e5], draws=9).verdict == "contradicted"
    assert order_in_probability(error, "O_P(exp(-0.9*n))", [1e3, 1e4, 1e5], draws=9).verdict == "supported"


def test_draws_that_are_zero_measure_no_rate():
    assert order_in_probability(lambda n, rng: 0.0, "O_P(1)").verdict == "undecided"


@pytest.mark.parametrize("source", [centred_count, lambda n: binomial(n, 0.3) - 0.3 * n])
def test_a_bound_of_high_probability_must_outgrow_the_deviation(source):
    assert with_high_probability(source, "sqrt(n*log(n))").verdict == "supported"
    assert with_high_probability(source, "sqrt(n)/2").verdict == "contradicted"
    assert with_high_probability(source, "n", wrong="n/2").verdict == "undecided"


def test_an_exact_law_sees_a_small_lasting_chance_of_failure():
    assert with_high_probability(lambda n: stats.norm(), "5").verdict == "contradicted"


def test_an_event_is_judged_by_how_often_it_fails():
    assert with_high_probability(lambda n, rng: rng.binomial(n, 0.6) > n / 2).verdict == "supported"
    assert with_high_probability(lambda n, rng: rng.random() < 0.8).verdict == "contradicted"
    assert with_high_probability(lambda n, rng: True, draws=2, sizes=[10, 20, 30]).verdict == "undecided"


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: order_in_probability(lambda n: 1.0, "O(1)"), "two parameters"),
        (lambda: order_in_probability(centred_count, "O(1)", draws=0), "draws"),
        (lambda: order_in_probability(centred_count, "O(1)", error=2), "chance"),
        (lambda: with_high_probability(centred_count), "True or False"),
        (lambda: with_high_probability(largest_row), "needs the bound"),
    ],
)
def test_bad_input_names_its_cause(run, message):
    with pytest.raises(ClaimError, match=message):
        run()
