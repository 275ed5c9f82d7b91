"""The ways in which authors spell one thing, and the look-alikes that mean another."""

from functools import reduce

import pytest
from verdicts import verdict

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.parser import FormulaParser
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps

CALLED = "Take $f(x)$, $f(y)$, $g(x)$ and $g(y)$. "


def shown(text):
    return text if r"\[" in text else rf"\begin{{align}} {text} \end{{align}}"


def read(text):
    return steps(parse(shown(text)))[-1].job.goal


# Each has a form, and after it one that is read as the same, and one that is not.
SPELLINGS = [
    (r"\sum_{\forall i \text{ s.t. } a_i > 0} a_i", r"\sum_{i : a_i > 0} a_i", r"\sum_i a_i"),
    (r"\log \frac{p}{q} p", r"\log(\frac{p}{q}) p", r"\log(\frac{p}{q} p)"),
    (r"\log \frac{p}{q} r", r"\log(\frac{p}{q} r)", r"\log(\frac{p}{q}) r"),
    (r"e^x r^{(e)}", r"\exp(x) r^{(e)}", r"e^x r^{(\mathrm{e})}"),
    (r"f(x)(a + b) f(x)(a)", r"f(x) \cdot (a + b) \cdot f(x)(a)", r"f(x)(a + b) f(x) a"),
    ("10{,}000 + 0{,}5", "10000 + 0.5", "10.000 + 05"),
    ("3,000 x", "3000 x", "3 x"),
    (r"5\% x", "0.05 x", "5 x"),
    (r"1\frac12 x", r"(1 + \frac12) x", r"1 \cdot \frac12 x"),
    (r"\log^{-1} n", r"(\log n)^{-1}", "e^n"),
    (r"\tan^{-1} x", r"\arctan x", r"(\tan x)^{-1}"),
    (r"\sqrt{\log d / n}", r"\sqrt{\log(d) / n}", r"\sqrt{\log(d / n)}"),
    (r"\log n / \delta", r"\log(n / \delta)", r"\log(n) / \delta"),
    (r"\log T \sqrt{T}", r"\log(T) \sqrt{T}", r"\log(T \sqrt{T})"),
    (r"\cos^2 \phi(v)", r"(\cos(\phi(v)))^2", r"\cos^2(\phi) v"),
    (r"x_i^{\star 2} + y^{\prime 2}", r"(x_i^\star)^2 + (y')^2", r"x_i^2 + y^2"),
    (r"A^{-T}", r"(A^{-1})^\top", "A^{-1}"),
    (r"\mathbf{\hat{x}} + \mathbf{u - v}", r"\hat{\mathbf{x}} + (\mathbf{u} - \mathbf{v})", r"\hat{x} + (u - v)"),
    (r"\lambda_{min} + x_{1 + t}", r"\lambda_{\min} + x_{t + 1}", r"\lambda_{\max} + x_{t + 1}"),
    ("c - {a + b}", "c - a + b", "c - (a + b)"),
    (r"\sqrt\frac{a}{b}", r"\sqrt{\frac{a}{b}}", r"\frac{\sqrt{a}}{b}"),
    (r"\Sigma_{i=1}^n a_i", r"\sum_{i=1}^n a_i", r"\Sigma_i a_i"),
    (r"\sum_{i \in [1:n]} \sum_{j=1..m} a_{ij}", r"\sum_{i=1}^n \sum_{j=1}^m a_{ij}", r"\sum_i \sum_j a_{ij}"),
    (r"\sum_{(i,j) \in [n] \times [m]} a_{ij}", r"\sum_{i=1}^n \sum_{j=1}^m a_{ij}", r"\sum_{i,j=1}^n a_{ij}"),
    (r"\sum_{1 \le i, j \le n} a_{ij}", r"\sum_{i,j=1}^n a_{ij}", r"\sum_{1 \le i \le j \le n} a_{ij}"),
    (r"\sum_{i \in [n] \setminus \{j\}} a_i", r"\sum_{i=1, i \ne j}^n a_i", r"\sum_{i=1}^n a_i"),
    (r"\sum_{y \in \{0, 1\}} a_y", r"\sum_{y=0}^1 a_y", r"\sum_{y \in \{0, 2\}} a_y"),
    (r"\sum_{s \in \{-1, 1\}} e^s", "e^{-1} + e^1", "e^{-1} + e^0 + e^1"),
    (r"\sup \{f(x) : x \in K\}", r"\sup_{x \in K} f(x)", r"\sup \{f(x) : y \in K\}"),
    (r"\min_{x \ge 0, y} f(x, y)", r"\min_{x \ge 0} \min_y f(x, y)", r"\min_x \min_{y \ge 0} f(x, y)"),
    (r"\min_x x + \sum_i a_i x", r"\min_x (x + \sum_i a_i x)", r"(\min_x x) + \sum_i a_i x"),
    (r"\int_{[0, 1]} x \,\text{dx}", r"\int_0^1 x \, dx", r"\int x \, dx"),
    (r"\int x y \, dx \, dy", r"\int \int x y \, dx \, dy", r"(\int x y \, dx) \, dy"),
    (r"\partial_{xx} u", r"\frac{\partial^2 u}{\partial x^2}", r"\partial_x u"),
    (r"\mathbb{E}[\left. X \right| Y]", r"\mathbb{E}[X \mid Y]", r"\mathbb{E}[X Y]"),
    (r"\mathbb{E}^2[X]", r"\mathbb{E}[X]^2", r"\mathbb{E}[X^2]"),
    (r"\E[\norm{X}]", r"\mathbb{E}[\|X\|]", r"\mathbb{E}[X]"),
    (r"\mathbb{1}\{x > 0 \wedge y < 1\}", r"\mathbb{1}\{x > 0, y < 1\}", r"\mathbb{1}\{x > 0 \vee y < 1\}"),
    (r"(a + 1) \wedge b", r"\min(a + 1, b)", r"a + 1 \wedge b"),
    (r"\operatorname{ReLU}(x)", "(x)_+", "x"),
    (r"\left\| a \right. \\ & \left. + b \right\|", r"\|a + b\|", r"\|a\| + b"),
    (r"a - \\ & - b", "a - b", "a - (-b)"),
    (r"a + \dots \\ & \dots + b", "a + b", r"a + \dots + b"),
    (r"a \footnote{or $b$}", "a", "a b"),
    (
        r"\begin{cases} 1 \quad \text{if } x > 0 \\ 2 \quad \text{else} \end{cases}",
        r"\begin{cases} 1 & x > 0 \\ 2 & \end{cases}",
        r"\begin{cases} 1 & x > 0 \end{cases}",
    ),
    (r"\underline{a + b} + \{f(x)\}^2", "(a + b) + f(x)^2", "a + b"),
    (r"\int \frac{d}{dt} [t x] \, dx", r"\int (\frac{d}{dt} (t x)) \, dx", r"\int t x \, dx"),
    (r"\partial_x u \, \partial_y u", r"(\partial_x u) (\partial_y u)", r"\partial_x (u \partial_y u)"),
    (r"\frac{d}{dx} (u) \cdot v", r"(\frac{d}{dx} u) v", r"\frac{d}{dx} (u v)"),
    (r"\min_{x_i} \sum_i x_i", r"\min_x \sum_i x_i", r"\min_i \sum_i x_i"),
    (r"a \;\;\;\; [\text{Lemma \ref{b}}]", "a", "a b"),
    (r"a \\ & \vdotswithin{=}", "a", r"a \dots"),
    (r"\mathbb{E} \frac1n \sum_i X_i", r"\mathbb{E}[\frac1n \sum_i X_i]", r"\mathbb{E}[\frac1n] \sum_i X_i"),
    (r"\mathbb{E} X \log X", r"\mathbb{E}[X \log X]", r"\mathbb{E}[X] \log X"),
    (r"\mathbb{E} X \log \mathbb{E} X", r"\mathbb{E}[X] \log(\mathbb{E}[X])", r"\mathbb{E}[X \log(\mathbb{E}[X])]"),
    (r"\mathbb{E}(X - m)(X - m)^\top", r"\mathbb{E}[(X - m)(X - m)^\top]", r"\mathbb{E}[X - m] (X - m)^\top"),
    (r"\mathbb{E}(X + Y)(a + b)", r"\mathbb{E}[X + Y] (a + b)", r"\mathbb{E}[(X + Y)(a + b)]"),
    (r"\mathbb{E}(X - a)_+", r"\mathbb{E}[(X - a)_+]", r"(\mathbb{E}[X - a])_+"),
    (r"\mathbb{E}[X; X > 0]", r"\mathbb{E}[X \mathbb{1}_{X > 0}]", r"\mathbb{E}[X \mid X > 0]"),
    (r"\tr (X^\top X)^{-1}", r"\tr[(X^\top X)^{-1}]", r"(\tr X^\top X)^{-1}"),
    (r"\log (1 - p)^n", r"\log((1 - p)^n)", r"(\log(1 - p))^n"),
    (r"\log (1 + n)^c", r"(\log(1 + n))^c", r"\log((1 + n)^c)"),
    (r"\log \frac1n \sum_i x_i", r"\log(\frac1n \sum_i x_i)", r"\log(\frac1n) \sum_i x_i"),
    (r"\log \frac1\delta \sum_i x_i", r"\log(\frac1\delta) \sum_i x_i", r"\log(\frac1\delta \sum_i x_i)"),
    (r"L/2 \|x\|^2", r"(L/2) \|x\|^2", r"L/(2 \|x\|^2)"),
    (r"\nabla_x \frac12 x^\top A x", r"\nabla_x (\frac12 x^\top A x)", r"(\nabla_x \frac12) x^\top A x"),
    (r"\nabla_x f^\top x", r"(\nabla_x f)^\top x", r"\nabla_x (f^\top x)"),
    (r"\nabla^\top f(x) y + \nabla f^\top(x) y", r"\nabla f(x)^\top y + \nabla f(x)^\top y", r"2 \nabla f(x) y"),
    (r"\nabla \log p(x)^\top y", r"(\nabla \log p(x))^\top y", r"\nabla \log(p(x)^\top y)"),
    (r"\frac{d}{dx} (x y) \Big|_{x = 1}", r"\left. \frac{d}{dx} (x y) \right|_{x = 1}", r"\frac{d}{dx} (1 y)"),
    ("||x| - |y||", r"\left| |x| - |y| \right|", r"\|x - y\|"),
    (r"A \circ B + C", r"(A \circ B) + C", r"A \circ (B + C)"),
    (r"\max_{i = 1, \dots n} a_i", r"\max_{1 \le i \le n} a_i", r"\max_i a_i"),
    (r"\sum_{t=T}^1 a_t", r"\sum_{t=1}^T a_t", r"\sum_{t=0}^T a_t"),
    (r"\sum_{j \in [0, n]} a_j", r"\sum_{j=0}^n a_j", r"\sum_{j \in (0, n)} a_j"),
    (r"[A \quad B]", r"\begin{bmatrix} A & B \end{bmatrix}", "[A B]"),
    (r"p^\alpha(x) q^{1 - \alpha}(x)", r"p(x)^\alpha q(x)^{1 - \alpha}", r"p^\beta(x) q^{1 - \alpha}(x)"),
    (r"p^{1/2}(x) + f^{-1}(x)", r"p(x)^{1/2} + f^{-1}(x)", r"p(x)^{1/2} + f(x)^{-1}"),
    (r"A \backslash B", r"A \setminus B", "A - B"),
    (r"\arg\max_x f(x) + c", r"\arg\max_x (f(x) + c)", r"(\arg\max_x f(x)) + c"),
    (r"\max_{\vec x} f(x) + g(x)", r"\max_{\vec x} (f(\vec x) + g(\vec x))", r"\max_{\vec x} (f(\vec x) + g(x))"),
    (r"{\textstyle\sum_{i=1}^n} a_i {\times} b", r"\sum_{i=1}^n a_i \times b", r"\sum_i a_i \times b"),
    (r"{\mathbb{E}_x} [f(x)]", r"\mathbb{E}_x [f(x)]", r"\mathbb{E} [f(x)]"),
    (r"\sum_{\underset{i \ne j}{i=1}}^n a_i", r"\sum_{i=1 \atop i \ne j}^n a_i", r"\sum_{i=1}^n a_i"),
    (r"a \\ &{}+ b \; (\text{Jensen})", "a + b", r"a + b (\text{jensen})"),
    (r"1 + x + \dots + x^{n-1}", r"\sum_{j=1}^n x^{j-1}", r"\sum_{j=1}^n x^j"),
    (r"1 + 3 + \dots + (2n - 1)", r"\sum_{j=1}^n (2j - 1)", r"\sum_{j=1}^{2n-1} j"),
    (r"a_n + a_{n-1} + \dots + a_1", r"\sum_{j=1}^n a_j", r"\sum_{j=1}^{n-1} a_j"),
    (r"r_t + c r_{t+1} + c^2 r_{t+2} + \dots", r"\sum_{j=0}^\infty c^j r_{t+j}", r"\sum_{j=1}^\infty c^j r_{t+j}"),
    (r"(a_1 - a_0) + \dots + (a_n - a_{n-1})", r"\sum_{j=1}^n (a_j - a_{j-1})", r"\sum_{j=1}^n (a_j - a_0)"),
    (r"\max(a_1, \dots, a_n)", r"\max_{j \in [n]} a_j", r"\max(a_1, a_n)"),
]


@pytest.mark.parametrize(("form", "same", "other"), SPELLINGS)
def test_a_form_is_read_as_its_plain_spelling(form, same, other):
    assert read(f"z = {form}") == read(f"z = {same}") != read(f"z = {other}")


@pytest.mark.parametrize(
    "terms",
    [
        r"a_1 + a_3 + \dots + a_n",
        r"a_n + \dots + a_m",
        r"1 + \dots + n^2",
        r"1 + x + x^2/2 + \dots",
        r"a_1 - a_2 + \dots + a_n",
        r"A_n \cdots A_1",
        r"a + \dots + z",
    ],
)
def test_dots_with_no_plain_pattern_stay_dots(terms):
    assert "dots" in read(f"z = {terms}").kinds


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"\frac{\Delta x}{\Delta t} \Delta t = \Delta x", r"\frac{\Delta x}{\Delta t} = \frac{x}{t}"),
        (r"With $\Delta > 0$, \[ y \Delta x = x \Delta y \]", r"y \Delta x = x \Delta y"),
        (r"\frac{\delta F}{\delta u} \delta u = \delta F", r"\frac{\delta F}{\delta u} = \frac{F}{u}"),
        (r"\dim V + \dim V = 2 \dim(V)", r"\dim V + \dim W = \dim(V + W)"),
        (r"y \, \mathrm{d} x = \mathrm{d} x \cdot y", r"y \, \mathrm{d} x = x \, \mathrm{d} y"),
        (r"\Gamma(x + 1) = x \Gamma(x)", r"\Gamma(X + 1) = X \Gamma(X)"),
        (r"\sup_{|x - a| < 1} 2 f(x) = 2 \sup_{|x - a| < 1} f(x)", r"\sup_{|x - a| < 1} f(x) = f(x)"),
        (r"\langle \nabla_t, x + x \rangle = 2 \nabla_t^\top x", r"\nabla_t (x + y) = x \nabla_t + y \nabla_t"),
        (r"A_{:k} + A_{:k} = 2 A_{:k}", "A_{:k} = A_{k:}"),
        (
            r"In expectation, \[ \mathbb{E}[X] |y| = |y| \mathbb{E}[X] \]",
            r"In expectation, \[ \mathbb{E}[X] |y| = \mathbb{E}[Z] |y| \]",
        ),
        (CALLED + r"\[ (2 f - g)(x) = 2 f(x) - g(x) \]", CALLED + r"\[ (T f)(x) = T \cdot f(x) \]"),
        (CALLED + r"\[ (f \circ g)(x) = f(g(x)) \]", CALLED + r"\[ f \circ g(x) = g(f(x)) \]"),
        (r"\mathcal{F}\{x y\} + \mathcal{F}\{x y\} = 2 \mathcal{F}\{x y\}", r"\mathcal{F}\{x y\} = x \mathcal{F} y"),
        (r"$X^t X$, $Y^t Y$: \[ (X Y)^t = Y^t X^t \]", r"$X^t X$, $Y^t Y$, $X^{t+1} = Y$: \[ \|X^t\|_F = \|X\|_F \]"),
        (r"$dt$, $dx$, $dt$: \[ y \, dx = dx \cdot y \]", r"$dt$, $dx$, $dt$: \[ y \, dx = x \, dy \]"),
        (r"\max_{0 \le t \le 1} a_t \ge a_1", r"\max_{0 \le t \le 1} t (1 - t) = 0"),
        (r"For $0 < q < 1$, \[ a_T q^T q = q^{T+1} a_T \]", r"For $0 < q < 1$, \[ a_T q^T = q a_T \]"),
        (r"For $0 \le x \le 1$, \[ x^T y_T = \langle x, y_T \rangle \]", r"\[ x^T y_T = x^{T-1} x y_T \]"),
        (r"$e^x < 2$: \[ \log(2 e) = 1 + \log 2 \]", r"$e^x < 2$, $e = y - x$: \[ \log(2 e) = 1 + \log 2 \]"),
        (r"\bar{x}^2 = \bar x \bar x", r"\overline{x^2} = \bar x \bar x"),
        (r"\sum_{j \sim i} 2 a_j = 2 \sum_{j \sim i} a_j", r"\sum_{j \sim i} a_j = \sum_j a_j"),
        (r"\sum_{i+j=n} 2 a_i b_j = 2 \sum_{i+j=n} a_i b_j", r"\sum_{i+j=n} a_i b_j = b_j \sum_{i+j=n} a_i"),
        (
            r"\sum_{z_{1:t}} p(z_{1:t}) f(z_{t+1}) = f(z_{t+1}) \sum_{z_{1:t}} p(z_{1:t})",
            r"\sum_{z_{1:t}} p(z_{1:t}) f(z_t) = f(z_t) \sum_{z_{1:t}} p(z_{1:t})",
        ),
        (r"H(X | YZ) = H(XYZ) - H(YZ)", r"With $H(X, Y) > 0$, \[ H(X | Y) = H(XY) - H(Y) \]"),
        (r"x_{\pi(i)} + x_{\pi(i)} = 2 x_{\pi(i)}", r"x_{[i]} = x_i"),
        (r"\mu[a + b] = \mu a + \mu b", r"\frac{\mu[a]}{\mu[b]} = \frac{a}{b}"),
        (r"\frac{df}{dx} (a + b) = (a + b) \frac{df}{dx}", r"\frac{df}{dx}(x_0) = x_0 \frac{df}{dx}"),
        (r"a * b = b a", r"The convolution is \[ a * b = b a \]"),
        (r"\sum_{i=1}^n \delta_{ij} x_i = x_j", r"\sum_{i=1}^n \delta_{t,i} x_i = x_t"),
        (r"\delta_{ij}^2 = \delta_{ij}", r"With $\delta_{ij} = x_i - x_j$, \[ \delta_{ij}^2 = \delta_{ij} \]"),
        (r"$x^{k+1} = x x^k$: \[ x^{k+2} = x^2 x^k \]", r"$x^{k+1} = x^k - g$: \[ x^{k+2} = x^2 x^k \]"),
        (r"|||x||| + |||x||| = 2 |||x|||", r"|||x||| = \|x\|"),
        (r"\forall x, \; f(x) + f(x) = 2 f(x)", r"\forall x, \; f(x) + f(x) = f(x)"),
        (r"(i) \quad a + a &{\color{red} = 2 a}", r"(i) \quad a = i a"),
        (r"\[ u \doteq a + b \] \[ 2u = 2a + 2b \]", r"\[ u \doteq 2^{-n} \] \[ 2u = 2^{1-n} \]"),
        (r"\underbrace{\mathbb{E}[X]}_{= 0} + b = b", r"\underbrace{\mathbb{E}[X]}_{\to 0} + b = b"),
        (r"\underbrace{a b}_{\le d \text{ by (3)}} + c \le c + d", r"\underbrace{a b}_{\ge d} + c \le c + d"),
        (r"x^2 + 1 \overset{y = x^2}{=} y + 1", r"\[ u \overset{y = x}{=} v \] \[ x + 1 = y + 1 \]"),
        (r"a \le \dots \le a + 1", r"a + 1 \le \dots \le a"),
        (r"a \le_{(i)} a + 1", r"a \le_{st} a + 1"),
        (r"$\mathbf{A}$ and $\mathbf{x}$: \[ \mathbf{Ax} = \mathbf{A} \mathbf{x} \]", r"\mathbf{Ax} = \mathbf{xA}"),
        (r"C_{op} + C_{\mathrm{op}} = 2 C_{\text{op}}", r"d_{\text{in}} \sum_{i=1}^n x_{in} = d_{\text{in}} n x_{in}"),
    ],
)
def test_a_look_alike_is_not_proved(true, false):
    assert verdict(shown(true)) == "proved"
    assert verdict(shown(false)) != "proved"


@pytest.mark.parametrize(
    "step",
    [
        r"2\frac12 x + x = \frac72 x",
        r"x^* + x^\star = 2 x^*",
        r"(x)_+ - (x)_- = x",
        r"\frac{d}{dx} x^2 + x = 2x + 1",
        r"c - \underbrace{a + b}_{} = c - a + b",
        r"\Delta x + x \Delta y = (1 + y) \Delta x",
    ],
)
def test_what_holds_in_another_reading_is_no_alarm(step):
    assert verdict(shown(step)) != "refuted"


def test_a_rare_spelling_is_a_slip_unless_the_text_brings_it_in():
    usual = r"Take $\epsilon$, so that $\epsilon < 2 \epsilon < 3 \epsilon$. "
    step = r"\[ 2 \varepsilon = \epsilon + \epsilon \]"
    assert read(usual + step).names == {r"\epsilon"}
    assert len(read(usual + r"The noise is $\varepsilon$. " + usual + step).names) == 2
    assert len(read(usual + r"\[ 2 \epsilon = \epsilon + \varepsilon \]").names) == 2


def test_each_row_of_a_system_is_a_step():
    system = steps(parse(r"\[ \begin{cases} a + b = 1 \\ a - b = 2 \end{cases} \]"))
    assert [latex(step.job.goal) for step in system] == ["a + b = 1", "a - b = 2"]


@pytest.mark.parametrize(
    ("words", "role"),
    [("The estimator satisfies", "stated"), ("Suppose that the estimator satisfies", "given"), ("Let", "given")],
)
def test_a_bound_that_something_satisfies_is_no_hypothesis(words, role):
    [step] = steps(parse(rf"{words} \[ R(n) \le 2 a + \frac{{b}}{{n}} + c \]"))
    assert step.job.role.value == role


def test_the_directives_of_myst_hold_steps_and_labels():
    text = (
        "````{admonition} Why?\n:class: dropdown\n```{math}\n:label: sum\na + b = 1\n```\n````\n\n"
        "```{code-cell}\n$$ x = 2 $$\n```\n\nBy {eq}`sum`,\n\n$$ 2a + 2b = 2 $$ (twice)\n"
    )
    first, second = steps(parse(text, markdown=True))
    assert latex(first.job.goal) == "a + b = 1"
    assert [premise.is_cited for premise in second.job.premises] == [True]
    assert second.formula.rows[0].labels == ("twice",)


@pytest.mark.parametrize("tag", [r"\text{(I)}", r"(\mathrm{ii})", "(1)", r"(\star)", r"\spadesuit", r"\text{Term 1}"])
def test_a_tag_under_a_brace_names_its_part(tag):
    named = rf"\[ u = \underbrace{{\sum_{{i=1}}^n 2 a_i}}_{{{tag}}} + c \] "
    assert verdict(named + rf"\[ {tag} = 2 \sum_{{i=1}}^n a_i \]") == "proved"
    assert verdict(named + rf"\[ {tag} = 2 \sum_{{i=1}}^n a_i + c \]") != "proved"


def test_a_tag_is_no_argument_script_or_reason():
    step = r"\[ f(a) + x^{(a)} \overset{(a)}{\le} 2 (a) \quad (a) \]"
    assert read(r"\[ \underbrace{b + c}_{(a)} = 1 \]" + step) == read(step)


def test_words_before_the_first_sign_do_not_continue_the_display_above():
    assert verdict(r"\[ u = a + b \] \[ \text{the first term of it} \le |a| \]") == "unread"


def test_a_note_under_a_sum_says_nothing_of_other_indices():
    assert verdict(r"\[ \sum_{t=2}^T (b_t + \underbrace{a_t}_{\le 0}) \le \sum_{t=2}^T b_t \]") == "proved"
    assert verdict(r"\[ u = \sum_{t=2}^T \underbrace{a_t}_{\le 0} \] \[ a_1 \le 0 \]") != "proved"
    assert verdict(r"\[ u = \sum_{t=1}^T \underbrace{a_t}_{(I)} \] \[ u = T a_1 \]") != "proved"


@pytest.mark.parametrize(
    ("rows", "links"),
    [
        (r"u &= a, & v &= c \\ &= b, & &= d", ["u = a", "v = c", "a = b", "c = d"]),
        (r"u &= a \\ (i) \quad &= b \\ [\text{Jensen}] &\le c", ["u = a", "a = b", r"b \le c"]),
        (r"\[ u = a \] so \[ \dots = b \]", ["u = a", "a = b"]),
        (r"\[ u = a \] \[ + b \]", ["u = a + b"]),
        (r"\[ u = a \] \[ v \] \[ = b \]", ["u = a", " = b"]),
        (r"u = \max_x \quad f(x)", [r"u = \max_{x} f(x)"]),
        (r"u \le a \cdot \text{the condition number}", [r"u \le \square"]),
        (r"\text{the bias term of it} + a = u", [r"\square = u"]),
        (r"u \overset{?}{=} a", [r"u \approx a"]),
    ],
)
def test_rows_and_displays_are_joined_into_links(rows, links):
    assert [latex(step.job.goal) for step in steps(parse(shown(rows)))] == links


@pytest.mark.parametrize("shell", [r"\mathbb{E}(x + 1)(x + @)", r"\sum_i a_i + (@)", r"\log(x + 1)^{@}", "(@ + x)(y)"])
def test_a_nested_group_is_not_read_again_at_each_level(shell, monkeypatch):
    made = []
    monkeypatch.setattr(
        Node, "at", lambda node, span: made.append(span) or Node(node.kind, node.text, node.parts, span)
    )
    monkeypatch.setattr(
        FormulaParser, "whole", lambda parser, whole=FormulaParser.whole: made.append(0) or whole(parser)
    )
    assert "z" in read("u = " + reduce(lambda inner, _: shell.replace("@", inner), range(12), "z")).names
    assert 12 < len(made) < 2**10
