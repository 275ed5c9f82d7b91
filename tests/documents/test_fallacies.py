"""Steps that use a false law, beside the true ones and those that a fact in the text excuses."""

import pytest
from verdicts import last, repaired, verdict

from mfproofs.documents.deciding.sampling.samples import StepSample
from mfproofs.documents.findings import ProblemText

MATRICES = r"Let $A, B, C \in \mathbb{R}^{n \times n}$. Then "


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"For $a, b > 0$ we get \[ z = c \sqrt{a + b} = c @ \]", r"\sqrt{b + a}", r"(\sqrt{a} + \sqrt{b})"),
        (r"For $a, b > 0$ we get \[ z = \log(a b) - c = \log a @ \log b - c \]", "+", ""),
        (r"So \[ z = \frac{c}{a + b} = @ \]", r"\frac{2c}{2a + 2b}", r"\frac{c}{a} + \frac{c}{b}"),
        (r"So \[ z = \frac{a}{b} + \frac{c}{d} = @ \]", r"\frac{ad + cb}{bd}", r"\frac{a + c}{b + d}"),
        (r"So \[ z = (x^a)^b y = x^{@} y \]", "a b", "a + b"),
        (r"So \[ z = x - (a + b - c) = x - a @ \]", "- b + c", "+ b - c"),
        (r"So \[ z = \prod_{i=1}^n c e^{x_i} = @ e^{\sum_{i=1}^n x_i} \]", "c^n", "c"),
        (r"So \[ z = \sum_{i=1}^n a_i b_i = (\sum_{i=1}^n @) \]", "b_i a_i", r"a_i) (\sum_{i=1}^n b_i"),
        (r"So \[ (a + b)^2 = a^2 + b^2 @ \]", "+ 2ab", ""),
        (MATRICES + r"\[ \mathrm{tr}(AB) = \mathrm{tr}(B@) \]", "A", r") \mathrm{tr}(A"),
        (MATRICES + r"\[ (A + B)^{-1} = @ \]", "(B + A)^{-1}", "A^{-1} + B^{-1}"),
    ],
)
def test_a_false_law_is_named(text, true, false):
    assert verdict(text.replace("@", true)) == "proved"
    decision = last(text.replace("@", false)).decision
    assert decision.verdict == "refuted"
    assert decision.reason.startswith("It takes")


@pytest.mark.parametrize(
    "step",
    [
        "(A + B)^2 = A^2 + 2AB + B^2",
        "(A - B)^2 = A^2 - 2AB + B^2",
        "(AB)^{-1} = A^{-1} B^{-1}",
        r"((B + C) A)^\top = (B + C)^\top A^\top",
    ],
)
def test_matrices_are_put_in_order(step):
    assert verdict(repaired(rf"{MATRICES} \[ {step} \]")) == "proved"


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"So \[ z = \langle x, y \rangle \le \frac{1}{4} \|x\|^2 + @ \|y\|^2 \]", "", r"\frac{1}{2}"),
        (r"Let $c > 0$. So \[ z = x^\top y \le \frac{c}{2} \|x\|^2 + \frac{1}{@ c} \|y\|^2 \]", "2", "4"),
        (r"So \[ z = (a + b + c)^2 \le @ a^2 + @ b^2 + @ c^2 \]", "3", "2"),
    ],
)
def test_a_bound_by_squares_needs_its_constants(text, true, false):
    assert verdict(text.replace("@", true)) == "proved"
    assert verdict(text.replace("@", false)) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A, B \in \mathbb{R}^{n \times n}$ be diagonal. Then \[ (A + B)^2 = A^2 + 2AB + B^2 \]",
        MATRICES + r"since they commute, we get \[ (AB)^{-1} = A^{-1} B^{-1} \]",
        MATRICES + r"put $B = g(A)$. So \[ z = (AB)^{-1} = A^{-1} B^{-1} \]",
        r"So \[ z = \mathrm{tr}(A C B) = \mathrm{tr}(C A B) \]",
        r"Let $u$ be the indicator of a set and $v$ that of the rest. So \[ z = (u + v)^2 = u^2 + v^2 \]",
        r"So \[ z = (x^+ + x^-)^2 = (x^+)^2 + (x^-)^2 \]",
        r"Let $u = a + b c$. So \[ z = 2 g(-u, n) = 2 g(u, n) \]",
        r"So \[ z = \sum_{k=1}^n c_k \sum_{x \in S_k} p(x) = \sum_{k=1}^n c_k q(k) \]",
        r"So \[ z = \mathbb{E}[(u + v)^2] = \mathbb{E}[u^2 + v^2] \]",
        r"So \[ z = \|x + y\|^2 \le \|x\|^2 + \|y\|^2 \]",
        r"So \[ z = \mathbb{E} \|x + y + w\|^2 \le \mathbb{E}[2 \|x\|^2 + 2 \|y\|^2 + 2 \|w\|^2] \]",
    ],
)
def test_what_an_ordinary_fact_excuses_is_not_refuted(text):
    assert verdict(text) != "refuted"


def test_only_weights_are_guessed_to_sum_to_one():
    text = r"So \[ z = \sum_{i=1}^n c @_i = c \]"
    assert last(text.replace("@", "w")).decision.needs == (r"\sum_{i = 1}^{n} w_{i} = 1",)
    assert not last(text.replace("@", "x")).decision.needs


def test_points_are_found_beside_an_equation_with_no_unknown():
    sample = StepSample(ProblemText("x*y == 1", ("x*y == 1", "eye(2) @ eye(2) == eye(2)")))
    assert (sample.share_true("x == 1/y"), sample.share_true("x == 2/y")) == (1, 0)


def test_a_second_value_is_held_against_the_first_only_if_it_is_derived():
    text = r"Thus \[ h(t) = t - t^2 \] @ \[ h(t) = t^2 (1 - t) \]"
    assert verdict(text.replace("@", "Hence")) == "refuted"
    assert verdict(text.replace("@", "Three throws:")) != "refuted"
    assert verdict(r"Thus \[ h(t) = 0 \] Then \[ h(t) = g(t) - g(2 t) \]") != "refuted"


def test_a_bracket_after_a_function_may_be_its_argument():
    text = r"Let $@(n) = c$. So \[ z = \frac{a n^2}{m (n + 1)} = \frac{a n^2}{m} \]"
    assert verdict(text.replace("@", "m")) != "refuted"
