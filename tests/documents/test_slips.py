"""Slips that are caught, beside the steps that only lack a fact. A true step and a false one differ at `@`."""

import pytest
from verdicts import last, patiently, repaired, verdict

from mfproofs.provers.outcome import Outcome

DESCENT = r"Let $x_{t+1} = x_t - \eta g_t$. Then \[ \|x_{t+1} - u\|^2 = \|x_t - u\|^2 - 2 @ \]"
BOUNDED = r"Assume $\|g_t\| \le G$ for all $t$, and $\eta > 0$. So \[ z = c + \eta \sum_{t=1}^T \|g_t\|^2 \le @ \]"

SLIPS = {
    "the square of a number": (r"So \[ z = \mathrm{Var}(3X) = @ \mathrm{Var}(X) \]", "9", "3"),
    "the square of a product": (r"So \[ z = c a^2 b^2 + 2c = c (2 + (a b)@) \]", "^2", ""),
    "a term less itself": (
        r"So \[ z = (e_i - e_j)^\top A (u + v) = (e_i - e_@)^\top A u + (e_i - e_j)^\top A v \]", "j", "i",
    ),
    "a free index": (r"So \[ z = a_{ij} (b + c) = a_{ij} b + a_{i@} c \]", "j", "i"),
    "a name": (r"Let $y$ be the unique root. So \[ z = a (x + 2y) + x = (a + 1) x + 2 a @ \]", "y", "x"),
    "a coefficient": (DESCENT.replace("@", r"@ g_t^\top (x_t - u) + \eta^2 \|g_t\|^2"), r"\eta", ""),
    "the length of a sum": (
        r"Let $n = 2 m$. So \[ z = \sum_{i=1}^n (\log c + c x_i) = @ \log c + c \sum_{i=1}^n x_i \]", "n", "",
    ),
    "the last square": (DESCENT.replace("@", r"\eta g_t^\top (x_t - u) @"), r"+ \eta^2 \|g_t\|^2", ""),
    "a square under a mean": (
        r"So \[ z = \mathbb{E}[(X - c)^2] = \mathbb{E}[X^2] - 2c \mathbb{E}[X] @ \]", "+ c^2", "",
    ),
    "a count in a bound": (BOUNDED, r"c + \eta T G^2", r"c + \eta G^2"),
    "a copied constant in a bound": (
        r"Let $c > 0$. So \[ z = \frac{c}{3} \langle g, x \rangle \le \frac{c}{@} \|g\| \|x\| \]", "3", "7",
    ),
    "a sign in a norm": (r"So \[ z = \|x - y\| \le \|x - u\| + \|u @ y\| \]", "-", "+"),
    "the square of a norm": (r"So \[ z = \|a + b\|^2 \le 2 \|a\|^2 + 2 \|b\|@ \]", "^2", ""),
}  # fmt: skip


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_repaired(name):
    text, right, wrong = SLIPS[name]
    assert verdict(text.replace("@", right)) == "proved"
    assert verdict(repaired(text.replace("@", wrong))) == "proved"


def test_a_strict_bound_between_equal_sides_is_made_weak():
    paper = r"Let $c > 0$. So \[ z \le \sqrt{c/2 + 3c/2} < \sqrt{2c} \]"
    assert repaired(paper) == paper.replace("<", r"\le")
    assert verdict(paper.replace("{2c}", "{3c}")) == "proved"


def test_a_sum_may_have_the_wrong_index():
    text = r"So \[ z = \sum_{j=1}^m (a_j + 2 b_j) = \sum_{@=1}^m a_j + 2 \sum_{@=1}^m b_j \]"
    assert verdict(text.replace("@", "j")) == "proved"
    assert last(text.replace("@", "i")).decision.edit.description == "write the index of its sum for each free j"


def test_only_an_idle_index_needs_no_proved_repair():
    def only_refuting(problem, seconds):
        outcome = patiently(problem, seconds)
        return outcome if outcome.refutation else Outcome(reason="no luck")

    found = last(r"So \[ z = \sum_{i=1}^n (a_j + 1) = n + \sum_{j=1}^n a_j \]", only_refuting)
    assert (found.decision.verdict, found.repair) == ("refuted", None)
    assert "it holds at sample points, though that is not proved" in found.decision.reason
    assert verdict(r"So \[ z = (a + b)^2 = a^2 - 2ab + b^2 \]", only_refuting) == "undecided"


EXCUSED = {
    "a small step size": r"Let $\eta > 0$. So \[ z = \eta \langle g, x \rangle \le \|g\| \|x\| \]",
    "a smaller square": r"Let $\eta > 0$. So \[ z = a + \eta^2 (b^2 + c^2) \le a + \eta b^2 + \eta c^2 \]",
    "no correlation": r"So \[ z = \mathbb{E}\|a + b\|^2 \le \mathbb{E}\|a\|^2 + \mathbb{E}\|b\|^2 \]",
    "no correlation in a sum": r"So \[ z = \mathbb{E}(\sum_{t=1}^T X_t)^2 \le \sum_{t=1}^T \mathbb{E} X_t^2 \]",
    "a difference of probabilities": r"So \[ z = |p - q|^2 + c \le |p - q| + c \]",
    "a label": r"Let $y \in \{0, 1\}$. So \[ z = (y - c)^2 + 2 y c = y + c^2 \]",
    "equal terms": r"So \[ z = \sum_{i=1}^n (a_i + c) = n (a_1 + c) \]",
    "orthogonal halves": r"So \[ z = \|\frac12 (a + b)\|^2 \le \frac14 (\|a\|^2 + \|b\|^2) \]",
    "a mean of 0": r"So \[ z = \mathbb{E}[(c + X)^2] = c^2 + \mathbb{E}[X^2] \]",
    "a stationary point": r"So \[ z = \|g - \nabla f(u)\|^2 + 2 \|g\|^2 = 3 \|g\|^2 \]",
    "a decreasing sequence": r"So \[ z = a_{t+1} (b^2 + c^2) \le a_t b^2 + a_t c^2 \]",
    "a second law": r"So \[ z = \log(\sum_{j=1}^k p_j \frac{q_j}{p_j}) = \log(1) \]",
    "differentials": r"So \[ z = d(\frac{X}{M}) = \frac{dX}{M} - \frac{X}{M^2} dM \]",
    "an index left out": r"Let $w = c_t m + u$. So \[ z = r c m + r u + a = r w + a \]",
    "two labels": r"Let $s_W = a + b$. So \[ z = 2 s_X - s_W + c = a + b + c \]",
    "a condition": r"We get \[ \sum_{j=1}^n (a_{ij} + a_{ij}^2 + a_{ij}) = 0 \]",
    "a concave function": r"So \[ z = u' W'(z) = -\frac{u'^3}{u''} > 0 \]",
    "a sum over some values": r"So \[ z \ge 1 - \sum_{j \notin S} P(Y_j \le c \mid H) \ge 1 - \frac{1}{(t + 1)^2} \]",
    "a premise with a condition": (r"If $k < 1$, then $t = r^2$. So \[ z \le |k r^2 - t k| + k^2 r^4 \le k^2 r^4 \]"),
    "a value after two chains": (
        r"Let $g = 1$. So \[ z \le j + 1 = j g + k \quad \text{and} \quad w = u g + v \] for $k = 1$ and $v = 1$."
    ),
    "a falling slope": r"Let $t > q$ and $\mu > 0$. So \[ z = \mu \ell'(c + \mu t) \le \mu \ell'(c + \mu q) \]",
    "an operator that it defines": r"Here \[ \langle \pi_{t,x} \mu_{G}, s \rangle = \langle \mu_{G}, s \rangle \]",
    "a function that is defined anew": (
        r"Let \[ f(x) = \sum_{k=1}^K (a_k x - b_k)^2. \] \[ u = v \] \section{B}"
        r"We minimize \[ f(x) = \sum_{k=1}^K (a_k x + b_k)^2 \]"
    ),
    "another case": (
        r"Also, \[ h(T) = T (\frac{m - u}{u - v} + c). \] If $t < m$, then all is less, so"
        r"\[ h(T) = T (r \frac{m - u}{u - v} + c) \]"
    ),
    "a term that was 0": r"So \[ z = (1 - c) q + c 0 = (1 - c) A(p) \ge A(p) - c \]",
    "a modulus of 1": r"So \[ z \ge |a_{k,r}| \cdot \|p_{k,r}\|_2 = \|p_{k,r}\|_2 \]",
    "a vanishing difference": r"Let $h = 1$. Thus \[ 0 = \frac{c g(t + h) - c g(t)}{h} \]",
    "an isometry": r"So \[ z = |Q_0 a - Q_0 b| = |a - b| \]",
    "a generic constant": r"Let $n > 0$. So \[ z \le \sqrt{n} + C \sqrt{n} \le C \sqrt{n} \]",
    "an indicator": r"So \[ \mathrm{Var}[I_k] = \mathbb{E}[I_k] - (\mathbb{E}[I_k])^2 \]",
    "a symmetric law": r"By the symmetry of $W$, \[ z = \mathbb{E}[|c - W| - |W|] = \mathbb{E}[|c + W| - |W|] \]",
    "an empty set": r"So \[ z = (u, 2) - \mathbf{1}_{A} = (u, 1) \] \[ w = (u, 1) - \mathbf{1}_{B} = (u, 1) \]",
    "an operator norm": r"So \[ z = \|I - a A\|^2 = \sup_{x : \|x\| = 1} \|(I - a A) x\|^2 \]",
    "two cases": r"\begin{align} M_{ij} &= 1, \text{ if } q_i = j \\ &= 0, \text{ otherwise}. \end{align}",
    "two laws": r"Thus \[ \sum_s \frac{s^2}{n} p(s) = \sum_S \frac{S^2}{N} p(S) \]",
    "a base below 1": r"So \[ z = c^2 A_n^{p - \frac12} A_n^{p + \frac12} \le c^2 (A_n^{p - \frac12})^2 \]",
    "a second penalty": (
        r"Thus \[ b = \frac{c n - \lambda_1}{n + r^2}. \] For the ridge we have $\lambda_1 = 0$, and hence"
        r"\[ b = \frac{c n}{n + r^2 + r \lambda_2} \]"
    ),
    "the norm of 0": r"So \[ z = \|s\|_{\mathcal{B}} = \|0\|_{\mathcal{B}} = 0 \]",
    "a projection": (
        r"Let $P, B \in \mathbb{R}^{n \times n}$. So \[ z = \langle P B P x - P B P y, x - y \rangle"
        r"= \langle B P x - B P y, x - y \rangle \]"
    ),
    "a twin constraint": r"By construction, \[ a + \frac{h}{2} b c = 1, \qquad a - \frac{h}{2} b c = 1 \]",
    "the result of another case": (
        r"For the first loss, \[ \sum_{i=1}^n (a_i - b_i) = 2 |f - c|. \] \[ u \le v \]"
        r"For the second we get \[ z = \sum_{i=1}^n (a_i - b_i) = |f - c| \]"
    ),
    "a sharper bound": r"Let $d > 0$ and $m > 0$. Then \[ |y| < d/m. \] Likewise, \[ z = |4 m y| < 2 d \]",
}


@pytest.mark.parametrize("name", EXCUSED)
def test_a_step_that_only_lacks_a_fact_is_not_refuted(name):
    assert verdict(EXCUSED[name]) != "refuted"


@pytest.mark.parametrize(("meant", "expected"), [("y", "refuted"), (r"\mathcal{Y}", "undecided")])
def test_a_name_in_another_font_is_no_slip(meant, expected):
    assert verdict(rf"So \[ z = a (x + 2{meant}) + x = (a + 1) x + 2 a Y \]") == expected
