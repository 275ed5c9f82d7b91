import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest

from mfproofs import ClaimError, measure_rate


def saturation(n):
    return 1 - 1 / (1 + mpmath.exp(-mpmath.mpf(n) / 10))


@pytest.mark.parametrize(
    ("quantity", "true", "false"),
    [
        ("sqrt(n*log(n)) + 10*n**(1/4)", "O(sqrt(n*log(n)))", "O(sqrt(n))"),
        ("(n + 10*sqrt(n))/log(n)", "Theta(n/log(n))", "Omega(n)"),
        ("1/log(n)", "o(1)", "o(1/log(n))"),
        ("1 - 5/sqrt(n)", "Θ(1)", "Theta(n**0.05)"),
        ("exp(-n/3)", "O(1/n)", "O(exp(-n/2))"),
        ("log(1 + 1/n) - 1/n", "Omega(n**-2, (n, oo))", "Omega(n**-1.9)"),
        ("(2 + sin(n))/n", "O(n**-0.5)", "O(n**-1.5)"),
        ("1000/n + n**0.1/100", "O(n**0.1)", "O(1)"),
    ],
)
def test_a_true_order_is_supported_and_its_neighbour_contradicted(quantity, true, false):
    assert measure_rate(quantity, true).verdict == "supported"
    assert measure_rate(quantity, false).verdict == "contradicted"


def test_precision_rises_until_a_difference_is_a_number():
    evidence = measure_rate(saturation, "O(exp(-n*a))", [100, 1e4, 1e6], let={"a": 0.1}, wrong="exp(-1.1*n*a)")
    assert (evidence.verdict, evidence.rejected) == ("supported", "O(exp(-1.1*n*a))")
    assert evidence.plot.series[0].log10[-1] == pytest.approx(-1e5 / math.log(10))
    assert measure_rate(saturation, "O(exp(-0.11*n))", [100, 1000, 10_000]).verdict == "contradicted"
    assert pickle.loads(pickle.dumps(evidence)) == evidence


@pytest.mark.parametrize("quantity", [lambda n: math.exp(-n), lambda n: mpmath.mpf(n) - n, "sin(pi*n)"])
def test_a_measured_zero_supports_nothing(quantity):
    evidence = measure_rate(quantity, "O(1/n)")
    assert evidence.verdict == "undecided"
    assert "is 0" in evidence.summary


def test_rounding_noise_supports_nothing():
    evidence = measure_rate(lambda n: mpmath.sin(mpmath.pi * n), "O(1/n)")
    assert evidence.verdict == "undecided"
    assert "no two precisions agree" in evidence.summary


def test_a_wrong_rate_that_is_not_rejected_leaves_the_claim_undecided():
    assert measure_rate(lambda n: Fraction(1, n * n), "O(1)", wrong="1/n").verdict == "undecided"
    assert measure_rate(lambda n: Fraction(1, n * n), "O(1)", wrong="1/n**3").verdict == "supported"


def test_a_ratio_that_is_still_settling_is_not_contradicted():
    assert measure_rate("1 - 9/sqrt(n)", "O(1)", [100, 300, 1000, 3000]).verdict == "undecided"


def test_a_function_with_a_digits_parameter_is_told_the_precision():
    seen = []
    measure_rate(lambda n, digits: seen.append((digits, mpmath.mp.dps)) or mpmath.mpf(n), "O(n)")
    assert all(told == used for told, used in seen)
    assert len(set(seen)) > 1


def test_threads_agree_and_leave_the_precision_alone():
    def run(_):
        return measure_rate(saturation, "Theta(exp(-n/10))", [100, 1000, 10_000])

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(8))) == {run(0)}
    assert mpmath.mp.dps == 15


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("1/n", "1/n"), "such as O"),
        (("1/n", "O(a/n)"), "let"),
        (("1/n", "O(1/n)", [10, 100]), "three or more"),
        (("1/n", "O(log(n - 100))"), "n = 100"),
        (("1/n", "O(0*n)"), "is 0"),
        ((lambda n: math.nan, "O(1)"), "finite real number"),
        ((lambda n: mpmath.log(-n), "O(1)"), "finite real number"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ClaimError, match=message):
        measure_rate(*arguments)
