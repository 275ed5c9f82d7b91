"""The notation and the prose of research papers. Each true step has a false neighbour."""

import pytest
from verdicts import assert_separates, verdict

SLIPS = {
    "a variance in two fonts": (r"So \[ z = \mathbb{V}ar(aX) = @ \mathbb{V}ar(X) \]", "a^2", "a"),
    "pairs in a set": (
        r"So \[ z = \sum_{i < j, i, j \in S} (a_{ij} + a_{ij}) = @ \sum_{i, j \in S, i < j} a_{ij} \]",
        "2",
        "3",
    ),
    "a long equals sign": (r"So \[ z = (a + b)^2 \xlongequal{(i)} a^2 + @ ab + b^2 \]", "2", "3"),
    "a sign on both lines": (
        r"\begin{align} z &= a \cdot b \cdot \\ & \cdot c + abc \\ &= @ abc \end{align}",
        "2",
        "3",
    ),
    "rare accents": (
        r"So \[ z = \acute x^T (\acute y + \grave y) = \acute x^T \acute y @ \acute x^T \grave y \]",
        "+",
        "-",
    ),
    "an empirical mean": (
        r"So \[ z = \hat{\mathbb{E}}[(X - c)^2] = \hat{\mathbb{E}}[X^2] - @ c \hat{\mathbb{E}}[X] + c^2 \]",
        "2",
        "3",
    ),
    "a plain mean with a subscript": (
        r"In expectation, \[ z = E_t\|a + b\|^2 = E_t\|a\|^2 + E_t\|b\|^2 + @ E_t \langle a, b \rangle \]",
        "2",
        "3",
    ),
    "an estimated gradient": (
        r"So \[ z = \|x - \tilde\nabla f(x)\|^2 = \|x\|^2 - @ x^\top \tilde\nabla f(x) + \|\tilde\nabla f(x)\|^2 \]",
        "2",
        "3",
    ),
    "a sum that names no index": (r"So \[ z = \sum_0^{n-1} (a_i + 2) = @ n + \sum_0^{n-1} a_i \]", "2", "3"),
    "a double integral": (r"So \[ z = \iint 2 f(x) g(y) dx dy = @ \int f(x) dx \int g(y) dy \]", "2", "3"),
    "a limit with a subscript": (r"So \[ z = \sum_{t=T_0}^{T_1} (a_{t+1} - a_t) = a_{T_1 + 1} @ a_{T_0} \]", "-", "+"),
    "a limit that is a size": (r"So \[ z = \sum_{i=1}^{|S|} (a_i + 1) = |S| @ \sum_{i=1}^{|S|} a_i \]", "+", "-"),
    "any norm": (r"So \[ z = \|p - q\|_{TV} \le \|p - r\|_{TV} @ \|q - r\|_{TV} \]", "+", "-"),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_true_step_is_proved_and_its_slip_is_refuted(name):
    text, right, wrong = SLIPS[name]
    assert verdict(text.replace("@", right)) == "proved"
    assert verdict(text.replace("@", wrong)) == "refuted"


NOT_PROVED = {
    "a mark changes the law": (r"So \[ z = \mathbb{E}[2X] = 2 @[X] \]", r"\mathbb{E}", r"\mathbb{E}'"),
    "a mark changes the gradient": (r"So \[ z = 2 \|\nabla f(x)\| = \|2 @ f(x)\| \]", r"\nabla", r"\nabla^{(j)}"),
    "two limits differ": (r"So \[ z = \sum_{i=1}^{n_k} 2 a_i = 2 \sum_{i=1}^{n_@} a_i \]", "k", "j"),
    "a set under a supremum": (r"So \[ z = \sup_{\{x : x < 1\}} 2 f(x) = 2 \sup_{\{x : x < @\}} f(x) \]", "1", "2"),
    "an order is not 0": (r"We know $x = O(\epsilon)$. So \[ z = a + x + x = a + @ x \]", "2", "3"),
    "the next term is random": (
        r"So \[ z = \mathbb{E}_t[x_{t+1}^2] + x_t = x_t + \mathbb{E}_t[x_{t+1} @ \]",
        "x_{t+1}]",
        "]^2",
    ),
    "a case in words": (r"Let $b_i = 1$ if the arm is pulled. Then \[ z = b_i + b_i = 2 @ \]", "b_i", ""),
    "a point in another sentence": (r"It is least at $x = b$@ \[ z = x + x = x + b \]", ", where", ". So"),
    "a point after the step": (r"We get \[ z = x + x = x + b \] where @ $x = b$.", "", "the bound is tight around"),
    "a case that is disposed of": (r"If $x = 0$ the @. So \[ z = x + c = c \]", "sum is small", "claim is trivial"),
    "an order statistic": (r"So \[ z = x_{(1)} + x_{(1)} = 2 x_{@} \]", "(1)", "1"),
    "a double factorial": (r"So \[ z = 2 @ = (n!)! + (n!)! \]", "(n!)!", "n!!"),
    "a stochastic integral": (r"So \[ z = \int_0^t f(s)^2 \, d@ \ge 0 \]", "s", "W_s"),
    "a Stieltjes integral": (r"So \[ z = \int_a^b f(s)^2 \, d@(s) \ge 0 \]", r"\mu", "g"),
    "a base case": (r"For $t = 1$ it is @. Next, \[ z = tx + tx = 2x \]", "shown thus", "clear"),
    "an example": (r"@ $x = 0$. Thus \[ z = x + x = 3x \]", "We found", "For example, a line has"),
    "a stopping time": (
        r"Let $\tau$ be a @. Then \[ z = \mathbb{E}[\sum_{t=1}^\tau 2 X_t] = 2 \sum_{t=1}^\tau \mathbb{E}[X_t] \]",
        "positive integer",
        "stopping time",
    ),
    "an order from below": (r"So \[ z = x^2 \ge x^2 + @(n) \]", "O", r"\Omega"),
    "a range of real numbers": (
        r"Then \[ f(u) \le u, \quad \forall 0 \le u \le 1. \] Let $@ \le u \le 1$. So \[ 2 f(u) \le 2 |u| \]",
        "0",
        "-1",
    ),
    "a value in a proof within its lemma": (
        "\\begin{lemma} @ We see that $x = 0$. \n\n Next. \n\n So \\[ z = x + x = 3x \\] \\end{lemma}",
        "",
        r"\begin{proof}",
    ),
}


@pytest.mark.parametrize("name", NOT_PROVED)
def test_a_false_neighbour_is_not_proved(name):
    assert_separates(*NOT_PROVED[name])
