"""Two sides that are defined together only on a boundary agree there, and that proves nothing."""

import pytest
from verdicts import assert_separates, verdict

import mfproofs as mf

NEIGHBOURS = {
    "a root": (r"\[ z = \sqrt{4x - 4y} = 2 \sqrt{@} \]", "x - y", "y - x"),
    "a confidence level": (r"\[ z = \sqrt{2 \log(1/\delta)} \le \sqrt{3 \log(@)} \]", r"1/\delta", r"\delta"),
    "against a hypothesis": (r"Let $x \ge 0$. So \[ z = \sqrt{x} + \sqrt{x} = 2 \sqrt{@x} \]", "", "-"),
    "two ends": (r"Let $0 \le p \le 1$. So \[ z = \sqrt{1 - p} \sqrt{p} = \sqrt{p (@)} \]", "1 - p", "p - 1"),
    "a binomial coefficient": (r"\[ z = \binom{n}{k} + \binom{n}{k} = 2 \binom@ \]", "{n}{k}", "{k}{n}"),
    "a factorial": (r"\[ z = (n - k)! + (n - k)! = 2 (@)! \]", "n - k", "k - n"),
    "a ratio that is too large": (r"Let $r @ 1$. So \[ z = \sum_{k=0}^\infty r^k = \frac{1}{1 - r} \]", "<", ">"),
    "a logarithm of a negative": (r"Let $x @ 0$. So \[ z = \log x^2 = 2 \log x \]", ">", "<"),
    "in a sum": (r"\[ z = \sum_{i=1}^n \sqrt{4 a_i} = 2 \sum_{i=1}^n \sqrt{@ a_i} \]", "", "-"),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_step_that_holds_only_on_the_boundary_is_not_proved(name):
    assert_separates(*NEIGHBOURS[name])


def test_a_hypothesis_may_put_a_step_on_the_boundary():
    text = r"Assume $t = 1$. Then \[ z = a + \sqrt{t - 1} = @a \]"
    assert verdict(text.replace("@", "")) == "proved"
    assert verdict(text.replace("@", "2")) != "proved"


def test_pasted_latex_that_is_defined_only_on_a_boundary_is_refused():
    assert mf.prove(r"\sqrt{4x - 4y} = 2 \sqrt{x - y}").verdict == "proved"
    with pytest.raises(mf.ClaimError, match="next to nowhere"):
        mf.prove(r"\sqrt{4x - 4y} = 2 \sqrt{y - x}")
