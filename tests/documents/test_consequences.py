"""What a reader takes from an earlier statement: its instances, its unrolling, and where a derivative vanishes."""

from dataclasses import replace

import pytest
from verdicts import patiently, verdict

from mfproofs.documents.deciding.decide import decide_step
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps

SCORE = r"We have \[ \frac{\partial L}{\partial p} = \frac{k}{p} - \frac{n - k}{1 - p} \] "
SQUARES = r"We have \[ J(m) = \sum_{i=1}^n (x_i - m)^2 \] "


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (SCORE + r"Setting this to zero gives \[ p = \frac{k}{@} \]", "n", "n - k"),
        (SCORE + r"Setting the derivative to $0$, \[ p^* = \frac{k}{@} \]", "n", "2n"),
        (SCORE + r"Setting the derivative to $@$, we get \[ \hat p = \frac{k}{n} \]", "0", "1"),
        (SCORE + r"@ gives \[ p = \frac{k}{n} \]", "The first-order condition", "This"),
        (SCORE + r"Setting @ to zero gives \[ p = \frac{k}{n} \]", "it", "the noise"),
        (SCORE + r"Setting it to zero gives \[ @ = \frac{k}{n} \]", r"\hat p_{ML}", r"\tilde q"),
        (SQUARES + r"Differentiating and equating it to zero gives \[ m_{ML} = @ \sum_{i=1}^n x_i \]", r"\frac1n", "n"),
        (r"Let $0 < q < 1$. We have \[ a_{t+1} \le q a_t \] so \[ a_n \le q^{@} a_0 \]", "n", "n + 1"),
        (r"Let $0 < q < 1$. We have \[ a_t \le q a_{t-1} \] so \[ a_t \le q^{@} a_1 \]", "t - 1", "t"),
        (r"Let $@$. We have \[ a_{t+1} \le q a_t \] so \[ a_n \le q^n a_0 \]", "0 < q < 1", "-1 < q < 1"),
        (r"Let $0 < q < 1$. We have \[ a_{t+1} \le q a_t \quad @ \] so \[ a_n \le q^n a_0 \]", r"t \ge 0", r"t \ge 5"),
        (
            r"Let $0 < q < 1$. We have \[ \|x_{k+1} - y\|^2 \le q \|x_k - y\|^2 \]"
            r" so \[ \|x_k - y\|^2 \le q^{@} \|x_0 - y\|^2 \]",
            "k",
            "2k",
        ),
        (r"Let $x_t = (1 - t) x_0 + t x_1$. Then \[ x_t - x_0 = @ (x_1 - x_0) \]", "t", "(1 - t)"),
        (r"We have \[ p(x | y) = (x - x_0)^2 \] so \[ p(x | y) = x^2 - @ x x_0 + x_0^2 \]", "2", "3"),
        (r"Suppose $\|A\| \le L$ and $\|x - y\| \le d$. Then \[ \|Ax - Ay\| \le @ d \]", "L", "L^2"),
        (r"Let $a_{t+1} = b_t^2$. Then \[ 2 a_{@} + 1 \ge 1 \]", "1", "0"),
    ],
)
def test_a_step_follows_from_a_consequence_and_its_neighbour_does_not(text, true, false):
    assert verdict(text.replace("@", true)) == "proved"
    assert verdict(text.replace("@", false)) != "proved"


@pytest.mark.parametrize(("factor", "is_proved"), [("K^2", True), ("K", False)])
def test_several_terms_of_a_premise_are_matched_together(factor, is_proved):
    text = r"Let $K > 0$. Assume \[ |h(u) - h(v)| \le K |u - v| \] Then \[ |h(h(a + b)) - h(h(c))| \le @ |a + b - c| \]"
    job = steps(parse(text.replace("@", factor)))[-1].job
    general = tuple(replace(each, generic=("u", "v")) if "u" in each.relation.free else each for each in job.premises)
    assert (decide_step(replace(job, premises=general), ask=patiently).verdict == "proved") is is_proved


def test_an_equation_for_a_state_is_not_applied_to_its_successor():
    values = r"We have \[ V(s) = r(s) + \gamma V(s') \] and \[ W(s) = r(s) + \gamma W(s') \] Subtracting, "
    assert verdict(values + r"\[ V(s) - W(s) = \gamma (V(s') - W(s')) \]") == "proved"
    assert verdict(values + r"\[ V(s) - W(s) = \gamma (V(s') + W(s')) \]") == "refuted"


@pytest.mark.parametrize(("setting", "is_proved"), [("Let $a > 0$.", True), ("", False)])
def test_a_premise_does_not_show_its_own_condition_by_a_sign_that_goes_unsaid(setting, is_proved):
    text = (
        setting + r" We have \[ a \ge \sigma \quad \text{if } a > 0. \] " + "\n\n" * 3 + r"Hence \[ a^2 \ge \sigma^2 \]"
    )
    assert (verdict(text) == "proved") is is_proved
