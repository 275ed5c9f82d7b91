"""Text that looks like something else. Each case has a neighbour in which it is that other thing."""

import pytest
from verdicts import assert_separates, findings, last, verdict


@pytest.mark.parametrize("words", [r"a $\times$250 zoom", "§250 of the book"])
def test_a_number_in_the_prose_names_no_formula(words):
    text = rf"As in {words} with $x > 0$, \[ z = |x| + x = @ x \]"
    assert [verdict(text.replace("@", factor)) for factor in "23"] == ["proved", "refuted"]


NOT_PROVED = {
    "both sides multiplied": (
        r"We have \[ a/t + b = 0. \] Multiplying, we get \[ t^2 (a/t + b) = @ \times t^2 \]",
        "0",
        "1",
    ),
    "an order that absorbs a name": (r"So \[ z = @ + n = n + O(\sqrt{n}) \]", "2", "R"),
    "an order of what hides its variable": (r"So \[ z = @ = O(\sqrt{n}) \]", r"2 \sqrt{n} + 1", "R"),
    "an order in a sum of counts": (r"Let $N = \sum_c n_c$. So \[ z = a + 1/N = @ + O(1/N) \]", "a", "b"),
    "a value in passing": (
        r"@ $w = 1$, it is safe. So \[ z = 2 w + c = 2 + c \]",
        "If",
        "We cap it so that none is lost when",
    ),
    "a term that is still written": (r"Suppose $w = 0$. So \[ z = w a + c = @ \]", "c", "w b + c"),
    "a proportion to what is unread": (r"So \[ p(y + m) \propto e^{y + m} \propto \exp\{@\} \]", "y + m", r"y \top y"),
    "a proportion that hides its variable": (r"So \[ p(z) \propto @ \]", r"2 z \propto z", r"e^A \propto B"),
    "a name that is declared anew": (
        r"We have \[ ab = ba, \quad a, b > 0. \] Next, \[ z = |a| + a = 2a @ \]",
        "",
        r", \quad a \in \mathbb{R}",
    ),
    "a name that the sentence declares anew": (
        r"Let $a > 0$. Now, @ \[ z = |a| + a = 2a \]",
        "",
        r"for all $a \in \mathbb{R}$,",
    ),
    "a sign in the same sentence": (r"For $a \in \mathbb{R}$ with $a @ 0$, we have \[ z = |a| + a = 2a \]", ">", "<"),
    "a branch of pseudocode": (
        r"We take \[ @ k > 0 \textbf{ return } [1, 0] \] Next, \[ z = |k| + k = 2k \]",
        "",
        r"\textbf{if }",
    ),
    "a condition within a display": (
        r"We get \[ @ k > 0 \text{, then } m = k \] Next, \[ z = |k| + k = 2k \]",
        "",
        r"\text{if }",
    ),
    "a word as an argument": (
        r"Here $U(a)$ and $U(b)$ are bounds. So \[ z = B(U) + U(ab) - U(@) = B(U) \]",
        "ab",
        "2ab) + U(ab",
    ),
    "an argument in braces": (
        r"Here $f(s)$ and $f(t)$ are given. So \[ z = f\{a + b\} + 1 = @ + 1 \]",
        "f(a + b)",
        r"f\{2a\} + f\{b - a\}",
    ),
    "a case within a proof": (
        r"\begin{theorem} We have \[ s + r + r = s \] \end{theorem} \begin{proof} @ $r = 0$. \end{proof}",
        "We find",
        "If $d = 1$, then",
    ),
    "a value for another use": (r"We get \[ z = a + a = 2 @ with $a = 1$.", r"\]", r". \] A special form of it arises"),
    "another branch": (
        r"We get \begin{align} &\text{if } k > 0 \text{ then } z = |k| + k = 2k \\"
        r"&\text{if } @ \text{ then } z = |k| + 2k = 3k \end{align}",
        "k > 1",
        "m > 1",
    ),
    "a sum over those that meet a condition": (
        r"So \[ z = \sum_{A_i = 1} a_i b_@ = b_@ \sum_{A_i = 1} a_i \]",
        "0",
        "i",
    ),
    "a subscript that is only a label": (r"We get \[ \pi_@ = v^2 + c \] So \[ z = \pi_d - c = v^2 \]", "i", "n"),
    "a delta that is data": (
        r"So \[ z = \sum_{1 \le i < j \le n} 2 \delta_{ij} = @ \sum_{1 \le i < j \le n} \delta_{ij} \]",
        "2",
        "3",
    ),
    "an iterated logarithm": (r"So \[ z = \log^@ n = (\log n)^2 \]", "{2}", "{(2)}"),
    "a numbered branch": (
        r"We get \begin{align} 1. \quad &\text{if } k > 0 \text{ return } 1 \\"
        r"&\text{if } @ \text{ then } z = |k| + 2k = 3k \end{align}",
        "k > 1",
        "m > 1",
    ),
    "a value in a remark that ends a proof": (
        r"\begin{lemma} We have \[ a b + a = b + 1 \] \end{lemma} \begin{proof} @ $a = 1$. \end{proof}",
        "We find",
        "A special form arises with",
    ),
    "an order that hides a count": (r"Let $m = @$. So \[ z = m^2 + n = O(n) \]", "3", r"\gamma n"),
    "two examples": (
        r"\begin{itemize} \item Let $f(t) = t$. \item Let $f(t) = t^p$. Then \[ z = f(t) + 1 = @ + 1 \] \end{itemize}",
        "t^p",
        "t",
    ),
}


@pytest.mark.parametrize("name", NOT_PROVED)
def test_a_false_neighbour_is_not_proved(name):
    assert_separates(*NOT_PROVED[name])


NOT_REFUTED = {
    "a change of variable": (
        r"Let $b > 0$. So \[ z = \int_0^\infty h\{(x - b/x)^4\} \, dx = \int_0^\infty @ \]",
        r"h\{(u - b/u)^4\} \frac{b}{u^2} \, du",
        r"2 h\{(x - b/x)^4\} \, dx",
    ),
    "a name for the solution": (
        r"\begin{lemma} Then \[ @ \] \end{lemma} \begin{proof} We find $b = (c + d)^2 / (2r)$. \end{proof}",
        r"b^{\mathrm{opt}}_t = \frac{c^2 + 2cd + d^2}{2r}",
        r"z = (c + d)^2 = c^2 + cd + d^2",
    ),
    "initial values": (
        r"Let $c_0 = 1$. Then \[ c_t = \frac{n_t}{d_t}, \qquad @ \]",
        r"\begin{bmatrix} n_0 \\ d_0 \end{bmatrix} = \begin{bmatrix} 1 \\ 1 \end{bmatrix}",
        r"z = (n_t + 1)^2 = n_t^2 + n_t + 1",
    ),
    "the headings of a table": (
        r"We get \[ \begin{array}{cc} @ \end{array} \]",
        r"t = 1 & t = 2 \\ a & b",
        r"z = (t + 1)^2 & = t^2 + t + 1",
    ),
}


@pytest.mark.parametrize("name", NOT_REFUTED)
def test_a_true_neighbour_is_not_refuted(name):
    text, right, wrong = NOT_REFUTED[name]
    assert verdict(text.replace("@", right)) != "refuted"
    assert verdict(text.replace("@", wrong)) == "refuted"


SLIPS = {
    "a differential above the stroke": (r"So \[ z = \int_0^1 \frac{dx}{1 + x^2} = \frac{\pi}{@} \]", "4", "2"),
    "a differential after a factor": (r"So \[ z = \int_0^1 \frac{2x \, dx}{1 + x^2} = \log @ \]", "2", "3"),
    "the end of a proof": (r"So \[ z = (a + b)^2 = a^2 + @ ab + b^2. \square \]", "2", "3"),
    "an angle": (r"So \[ z = \angle(a, b) + \angle(a, b) = @ \angle(a, b) \]", "2", "3"),
    "a mode of convergence": (r"So \[ z = w \to^p (a + b)^2 = a^2 + @ ab + b^2 \]", "2", "3"),
    "a differential above two strokes": (r"So \[ z = \int_1^2 \frac{dx/x^2}{1 + 1/x} = \log \frac{@}{3} \]", "4", "5"),
    "a bar that only closes": (r"So \[ z = 1 + (x^3 + x^3) \rvert_{x = a} = 1 + @ a^3 \]", "2", "3"),
    "two indices side by side": (r"So \[ z = \sum_{ij=1}^d 2 a_{ij} = @ \sum_{i=1}^d \sum_{j=1}^d a_{ij} \]", "2", "3"),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_true_step_is_proved_and_its_slip_is_refuted(name):
    text, right, wrong = SLIPS[name]
    assert verdict(text.replace("@", right)) == "proved"
    assert verdict(text.replace("@", wrong)) == "refuted"


@pytest.mark.parametrize("sign", [r"\sharp", r"\sharp_t", r"\veebar", r"\diamond", r"\sqcup", r"\boxplus"])
def test_an_operation_that_is_not_known_is_one_unknown(sign):
    text = rf"Let $c = a {sign} b$. So \[ z = 2c - c = @ \]"
    assert verdict(text.replace("@", f"a {sign} b")) == "proved"
    assert verdict(text.replace("@", f"b {sign} a")) != "proved"


def test_the_script_of_an_operation_tells_it_apart():
    assert verdict(r"So \[ z = 2 (a \circ_s b) = 2 (a \circ_t b) \]") == "undecided"


@pytest.mark.parametrize("sign", [r"\not\le", r"\nleq", r"\not\preceq", r"\not<", r"\not\equiv"])
def test_a_denied_comparison_is_no_premise(sign):
    text = rf"Let $a {sign} 0$. So \[ 2a {sign} 0, \quad z = |a| + a = 0 \]"
    _, denied = findings(text)
    assert denied.decision.verdict != "proved"


@pytest.mark.parametrize("setting", [r"\arraycolsep=1.4pt", r"\thickmuskip = 2mu plus 1mu", r"\jot 3pt"])
def test_a_length_that_is_set_is_no_step(setting):
    found = findings(rf"So \[ {setting} 2(a + b) = 2a + 2b \]")
    assert [each.decision.verdict for each in found] == ["proved"]


def test_a_noun_before_than_describes_nothing_after_it():
    text = r"It shrinks a vector @ $X$. So \[ z = u^T X (v + w) = u^T X v + u^T X w \]"
    shapes = [" ".join(last(text.replace("@", words)).decision.problem.assume) for words in ("more than", "")]
    assert ["X in reals(size1, " in each for each in shapes] == [True, False]


def test_text_as_a_script_is_one_argument():
    text = r"So \[ z = \underbrace{(a + b)^2}_\text{$c d$} = a^2 + @ ab + b^2 \]"
    assert verdict(text.replace("@", "2")) == "proved"
    assert verdict(text.replace("@", "3")) == "refuted"


def test_an_implication_in_the_margin_does_not_take_over_the_chain():
    text = r"\begin{align} z &= a + a && k > n \implies w = 0 \\ &= @ a \end{align}"
    for factor, expected in (("2", "proved"), ("3", "refuted")):
        assert expected in [each.decision.verdict for each in findings(text.replace("@", factor))]


@pytest.mark.parametrize("words", ["a step size of $1$", "a unit step", "the step size set to one"])
def test_a_value_in_words_bars_a_refutation(words):
    text = r"Let $m_{n+1} = m_n - \gamma g_n$. Descent with @ gives \[ z = 2 m_{n+1} + c = 2 m_n - 2 g_n + c \]"
    assert verdict(text.replace("@", "this step")) == "refuted"
    assert verdict(text.replace("@", words)) == "undecided"


def test_an_equation_that_is_solved_for_a_multiplier_is_no_slip():
    text = r"So \[ 0 = \frac{c_k}{w_k} - \mu \iff \sum_k w_k = \frac{@ \sum_k c_k}{\mu} \]"
    assert verdict(text.replace("@", "2")) == "refuted"
    assert verdict(text.replace("@", "").replace(r"\]", r"\iff 1 = \frac{m}{\mu} \]")) == "undecided"


def test_an_entry_of_a_function_of_a_bold_vector_moves_with_its_entries():
    total = r"\frac{d}{d\mu_j} \left( \sum_{k=@}^K (y_k - T(\boldsymbol{\mu})_k)^2 \right)"
    cost = r"Let $c(\boldsymbol{\mu}) = \sum_{k=1}^K (y_k - T(\boldsymbol{\mu})_k)^2$. "
    assert_separates(cost + rf"So \[ \frac{{d}}{{d\mu_j}} c(\boldsymbol{{\mu}}) = {total} \]", "1", "2")


def test_a_sum_that_ends_elsewhere_than_the_one_before_may_not_take_every_entry():
    chain = r"So \[ \sum_{m=1}^D G(m) = F(\cdot, s)^\top F(\cdot, t) = \sum_{m=1}^@ F(m, s) F(m, t) \]"
    assert_separates(chain, "D", "N")
