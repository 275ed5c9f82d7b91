"""Small papers of our own. Each true step has a false neighbour, which differs from it in one place."""

import pickle

import pytest
from verdicts import assert_separates, findings, last, repaired, verdict

from mfproofs import prove
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps

SLIPS = {
    "a sign": (r"\[ (a - b)^2 + c = a^2 @ 2ab + b^2 + c \]", "-", "+"),
    "a fraction": (r"\[ \frac{1}{x} - \frac{1}{x + 1} = \frac{@}{x(x + 1)} \]", "1", "2"),
    "a limit": (r"\[ \sum_{i=1}^n (x_i + c) = nc + \sum_{i=@}^n x_i \]", "1", "2"),
    "dots": (r"\[ 2(x_1 + \dots + x_n) + y = y + \sum_{i=1}^n @ x_i \]", "2", "3"),
    "a sum past a minus": (r"\[ \sum_{i=1}^n a_i - b_i = \sum_{i=1}^n a_i @ \sum_{i=1}^n b_i \]", "-", "+"),
    "a logarithm": (r"\[ \log \prod_{i=1}^n \theta x_i = n \log\theta @ \sum_{i=1}^n \log x_i \]", "+", "-"),
    "vectors": (r"\[ \|x - y\|^2 = \|x\|^2 - @ \langle x, y \rangle + \|y\|^2 \]", "2", "4"),
    "entries": (r"\[ x^\top A y = \sum_{i=1}^n \sum_{j=1}^n x_i A_{ij} y_@ \]", "j", "i"),
    "a family of vectors": (
        r"\[ \sum_{t=1}^T g_t^\top (x_t - u) = \sum_{t=1}^T g_t^\top x_t @ u^\top \sum_{t=1}^T g_t \]",
        "-",
        "+",
    ),
    "a derivative": (r"\[ \frac{d}{dx} \left( x^2 \log x \right) = @ x \log x + x \]", "2", "3"),
    "an unknown function": (r"\[ \frac{d}{dx} \left( x f(x) \right) = f(x) @ x f'(x) \]", "+", "-"),
    "a mean": (r"\[ \mathbb{E}[(X - c)^2] = \mathbb{E}[X^2] - @ c \mathbb{E}[X] + c^2 \]", "2", "3"),
    "a variance": (r"\[ \operatorname{Var}(aX + b) + c = c + a^@ \operatorname{Var}(X) \]", "2", "3"),
    "an integral": (r"\[ \int p(x) (x - m)^2 \, dx = \int x^2 p(x) dx @ \int (m^2 - 2mx) p(x) dx \]", "+", "-"),
    "a series": (r"\[ \sum_{k=0}^\infty (a_k + 2 b_k) = \sum_{k=0}^\infty a_k + @ \sum_{k=0}^\infty b_k \]", "2", "3"),
    "an order": (r"\[ (x + \epsilon)^3 = x^3 + @ x^2 \epsilon + O(\epsilon^2) \]", "3", "2"),
    "a derivative by d": (r"\[ \frac{\partial}{\partial d} \left( d^3 + d \right) = @ d^2 + 1 \]", "3", "2"),
    "a trigamma": (r"With the digamma function, \[ \psi^{(1)}(x + 1) = \psi'(x) @ \frac{1}{x^2} \]", "-", "+"),
    "a definition": (r"Let $q = 1 - p$. Then \[ p^2 + pq + q^2 = 1 @ pq \]", "-", "+"),
    "a later definition": (r"We get \[ (1 - p)^2 + 2p - 1 + r = r + s^@ \] where $s = p$.", "2", "3"),
    "a function": (r"Define $g(u) = u^2 + u$. Then \[ g(x + 1) - g(x) = 2x + @ \]", "2", "1"),
    "a recurrence": (r"Let $x_{k+1} = x_k - \eta g_k$. So \[ x_{t+2} = x_t - \eta (g_t @ g_{t+1}) \]", "+", "-"),
    "solving": (r"Suppose that \[ a x + b = c \implies x = \frac{c @ b}{a} \]", "-", "+"),
    "a direction": (r"Let $c > 0$. Then \[ (x + c)^2 - 2cx @ x^2 \]", r"\ge", r"\le"),
    "a mean as a sum": (r"So \[ \mathbb{E}[X^2 + 1] = \sum_x p(x) (x^2 @ 1) \]", "+", "-"),
    "an estimate": (r"Setting $n \mu - s = 0$ gives \[ \hat\mu = \frac{s}{@n} \]", "", "2"),
    "a lost square": (r"So \[ y = \frac{a}{b} \cdot \frac{a + c}{b} = \frac{a^2 + ac}{b@} \]", "^2", ""),
    "a bare exponent": (r"So \[ y = e^x (e^x + 1) = e^x + e^@ \]", "{2x}", "x"),
    "a lost term": (r"So \[ y = (a + 1)(b + 1) = ab + a + b @ \]", "+ 1", ""),
    "a term too many": (r"So \[ y = (a + 1)(a - 1) = a^2 @ - 1 \]", "", "+ a"),
    "binary logarithms": (r"We use the binary logarithm. \[ \log 8 + \log 2 = \log 16 = @ \]", "4", "5"),
    "a definite integral": (r"So \[ y = \int_0^1 x^2 \, dx = \frac{1}{@} \]", "3", "2"),
    "an improper integral": (r"Let $a > 0$. Then \[ y = \int_0^\infty x e^{-a x} dx = \frac{1}{a@} \]", "^2", ""),
    "an antiderivative": (r"So \[ y = \int x \cos x \, dx = x \sin x @ \cos x + C \]", "+", "-"),
    "values at two ends": (
        r"So \[ y = \int_0^a x e^x dx = \left[ x e^x \right]_0^a @ \int_0^a e^x dx \]",
        "-",
        "+",
    ),
    "a geometric series": (r"So \[ y = \sum_{k=0}^\infty k r^k = \frac{r}{(1 - r)@} \]", "^2", ""),
    "a limit at infinity": (r"So \[ y = \lim_{n \to \infty} \left(1 + \frac{x}{n}\right)^n = e^{@x} \]", "", "-"),
    "a derivative at a point": (r"Let $M(s) = \frac{1}{1 - s}$. Then \[ y = M''(0) = @ \]", "2", "1"),
    "a named law": (r"Let $X \sim N(\mu, \sigma^2)$. Then \[ \mathbb{E}[X^2] = \mu^2 @ \sigma^2 \]", "+", "-"),
    "convexity": (
        r"Assume $f$ is convex. Then \[ f(x) - f(y) @ \langle \nabla f(x), x - y \rangle \]",
        r"\le",
        r"\ge",
    ),
    "strong convexity": (
        r"Let $f$ be $m$-strongly convex. Then \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) + @ \|y - x\|^2 \]",
        r"\frac{m}{2}",
        "m",
    ),
    "Jensen": (
        r"Let $f$ be convex. Then \[ f\left(\frac{1}{T} \sum_{t=1}^T x_t\right) @ \frac{1}{T} \sum_{t=1}^T f(x_t) \]",
        r"\le",
        r"\ge",
    ),
    "a divergence": (
        r"So \[ L = \mathrm{KL}(q(z) \| p(z)) = \mathbb{E}_{z \sim q(z)}[\log q(z)] @ \mathbb{E}_{q(z)}[\log p(z)] \]",
        "-",
        "+",
    ),
    "a matrix written out": (r"So \[ y = \det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad @ bc \]", "-", "+"),
    "a reference": (r"\[ y = (a + b)^2 \label{a} \] So \[ \eqref{a} = a^2 + @ab + b^2 \]", "2", "3"),
    "a factor that stays in use": (
        r"For a small $t$ we get \[ y = \frac{d}{dt} (t \log x + t^2) = @ \log x + 2t \]",
        "",
        "t",
    ),
    "a positive part": (r"So \[ y = (a - b)_+ - [b - a]^+ = a @ b \]", "-", "+"),
    "a product that ends": (
        r"So \[ y = \log \prod_{i=1}^n p(x_i | t) p(t) = \sum_{i=1}^n \log p(x_i | t) @ \log p(t) \]",
        "+",
        "-",
    ),
    "a note under a brace": (
        r"\[ y = \underbrace{(a + b)^2}_{T_1} + c \] So \[ z = T_1 - b^2 = a^2 @ 2ab \]",
        "+",
        "-",
    ),
    "a normal density": (
        r"So \[ y = \sum_{i=1}^n \log N(x_i; 0, v) = -\frac{n}{2} \log(2 \pi v) @ \sum_{i=1}^n \frac{x_i^2}{2v} \]",
        "-",
        "+",
    ),
    "a transpose in a script": (
        r"So \[ y = w^{*\top} (w^* + x^{(i)}) = \|w^*\|^2 @ x^{(i)T} w^* \]",
        "+",
        "-",
    ),
    "square brackets": (r"So \[ y = \sum_{t=1}^n (v[t+1] - v[t]) = v[n+1] @ v[1] \]", "-", "+"),
    "a factor after the alignment": (r"\begin{align} y = 2 & x \\ = x @ x + a - a \end{align}", "+", "-"),
    "angles": (r"So \[ y = \left< a + c, b \right> = <a, b> @ <c, b> \]", "+", "-"),
    "other bars": (r"So \[ y = \parallel 2a \parallel^2 + \mid -c \mid = @ a^\top a + \mid c \mid \]", "4", "2"),
    "a derivative by a square": (
        r"So \[ y = \frac{\partial}{\partial s^2} (\log s^2 + \frac{a}{s^2}) = \frac{1}{s^2} @ \frac{a}{s^4} \]",
        "-",
        "+",
    ),
    "a mean with no bracket": (r"Take expectations. \[ y = E (X - c)^2 = E X^2 @ 2c E X + c^2 \]", "-", "+"),
    "a weighted norm": (r"So \[ y = \|x - z\|_A^2 = (x - z)^\top A (x @ z) \]", "-", "+"),
    "the mean of a square": (r"So \[ y = \mathbb{E}(X + c)^2 = \mathbb{E} X^2 @ 2c \mathbb{E} X + c^2 \]", "+", "-"),
    "a reason after the display": (
        r"So \[ y = \frac{a}{h} + h b^2 = @ b \sqrt{a}. \] The last equality uses $h = \sqrt{a}/b$.",
        "2",
        "3",
    ),
    "a weight before a square": (
        r"So \[ y = w_{ij} (x_i - x_j)^2 = w_{ij} x_i^2 @ 2 w_{ij} x_i x_j + w_{ij} x_j^2 \]",
        "-",
        "+",
    ),
    "an upright e": (
        r"So \[ y = \mathrm{e}^{x} \mathrm{e}^{x} \mathrm{e}^{t} = \mathrm{e} \, \mathrm{e}^{2x + t @ 1} \]",
        "-",
        "+",
    ),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_true_step_is_proved_and_its_slip_is_refuted_and_repaired(name):
    text, right, wrong = SLIPS[name]
    assert verdict(text.replace("@", right)) == "proved"
    assert verdict(text.replace("@", wrong)) == "refuted"
    assert verdict(repaired(text.replace("@", wrong))) == "proved"


NOT_PROVED = {
    "matrices do not commute": (r"Let $A, B \in \mathbb{R}^{n \times n}$. Then \[ (A + B)A = AA + @ \]", "BA", "AB"),
    "a random factor stays inside": (r"\[ \mathbb{E}[@ Y] = @ \mathbb{E}[Y] \]", "c", "X"),
    "a function is not a factor": (r"With $f(x)$ and $c + 1$, \[ @(x + y) = @(x) + @(y) \]", "2", "f"),
    "two integrals differ": (r"\[ \int_0^1 2 f(x) dx = 2 \int_0^@ f(x) dx \]", "1", "2"),
    "two sets differ": (r"\[ \sum_{i \in S} 2 a_i = 2 \sum_{j \in @} a_j \]", "S", "T"),
    "two laws differ": (r"\[ \mathbb{E}_p[2X] = 2 \mathbb{E}_@[X] \]", "p", "q"),
    "arguments must be equal": (r"Recall $f(x)$. So \[ f((a + b)^2) = f(a^2 + @ ab + b^2) \]", "2", "3"),
    "a name may vary": (r"Let $u = @$. Then \[ \frac{d}{dx} (x u) = u \]", "2y", "2x"),
    "a supremum need not be attained": (r"\[ \sup_x (f(x) - 1) @ \sup_x f(x) \]", r"\le", "<"),
    "a length": (r"So \[ z + 1 = \int_1^b 2c \, dx = 2c (b - @) \]", "1", "2"),
    "a first term": (r"\[ \sum_{k=0}^\infty a_k = a_@ + \sum_{k=1}^\infty a_k \]", "0", "1"),
    "a shifted series": (r"\[ \sum_{k=0}^\infty a_{k+@} = \sum_{k=1}^\infty a_k \]", "1", "2"),
    "a condition after": (r"Set $s_i = 0$ for $i > m$. Then \[ \sum_{i=@}^{2m} s_i = 0 \]", "m+1", "1"),
    "a condition before": (r"If $x > 1$, then $g = x$. Assume instead $x > @$. So \[ 2g = g + x \]", "2", "0"),
    "a mean over part of its law": (r"So \[ \mathbb{E}[e^L] = \sum_@ e^n p(n) \]", "n", r"{n=1}^\infty"),
    "joint laws": (r"\[ p(x, y) = p(x | y) p(@) \]", "y", "x"),
}


@pytest.mark.parametrize("name", NOT_PROVED)
def test_what_stands_in_for_a_term_proves_nothing_false(name):
    assert_separates(*NOT_PROVED[name])


@pytest.mark.parametrize(
    "text",
    [
        r"As the noise is centred, \[ y = \mathbb{E}[a + \xi] + b = a + b \]",
        r"So \[ r = \mathbb{E}[\max_h (-\sigma h + c h^2 + d)] = \mathbb{E}[\max_h (\sigma h + c h^2 + d)] \]",
        r"Suppose $x \ge 0$. Otherwise, \[ y = |x| + (x + 1)^2 = x^2 + x + 1 \]",
        r"Assume that $c < 1$. Then \[ c > 1 \] which is absurd.",
        r"So \[ G = F(t) = r F^1(t) + (1 - r) F^0(t) \]",
        r"Thus \[ y \le cg \] and so \[ z = y + cg + cg + cg \le g/1000 - cg \]",
        r"Dropping constants, \[ y = n + 2 \sum_{i=1}^n (x_i - m)^2 = 2 \sum_{i=1}^n (x_i - m)^2 \]",
        r"The constant may change from line to line. So \[ y = C \sqrt{n} + 2 C \sqrt{n} + x = C \sqrt{n} + x \]",
        r"So \[ y = \int_A p(x) dx + u = 0 + u \]",
        r"So \[ y = \sum_{i,j} w_{ij} (x_i^2 + x_j^2) = 2 \sum_{i,j} w_{ij} x_i^2 \]",
        r"So \[ y = \mathbb{E}[X_{t+1}^2] + \mathbb{E}[X_t^2] = 2 \mathbb{E}[X_t^2] \]",
        r"So \[ y = (a + b)^2 \] and \[ \text{MSE(OLS)} = a^2 + b^2 \]",
        r"So \[ y = \prod_{i=1}^n (1 - x_i) t = t^n \prod_{i=1}^n (1 - x_i) \]",
        r"We solve \[ x^2 + 3x - 4 = x^2 - 3x + 4 \]",
        r"So \[ z = (a + ib)(a - ib) = a^2 + b^2 \]",
        r"So \[ p = \frac{1}{3} + \frac{1}{3} = 0.67 \]",
        r"So \[ y = \sum_{i=1}^n x_i - m = \sum_{i=1}^n x_i - nm \]",
        r"So \[ y = (a + b) c + d = (a + e) c + d \]",
        r"If $n (1 - s) > C p$, then \[ \mathbb{P}(B(n, 1 - s) \ge p + 1) \ge 1 - \delta \]",
        r"So \[ y = 3 x^2 + \unknown{x} = 2 x^2 + \unknown{x} \]",
    ],
)
def test_a_step_that_may_be_right_is_not_refuted(text):
    assert verdict(text) not in ("refuted", "proved")


def test_a_missing_sign_is_a_condition_and_its_hint_settles_it():
    text = r"So \[ y = \sqrt{s^2 n} = s \sqrt{n} \]"
    found = last(text)
    assert (found.decision.verdict, found.decision.needs) == ("conditional", ("s > 0",))
    assert verdict(f"{found.hint}\n{text}") == "proved"


def test_a_missing_symmetry_is_a_condition():
    text = r"So \[ z = x^\top A y + y^\top A x = 2 x^\top A y \]"
    assert last(text).decision.needs == (r"A^\top = A",)
    assert verdict("Let $A$ be symmetric. " + text) == "proved"


def test_an_unread_step_says_why_and_its_hint_takes_it_as_given():
    text = r"So \[ y = \mystery{x} \]"
    found = last(text)
    assert (found.decision.verdict, found.decision.reason) == ("unread", r"`\mystery` is not known")
    assert verdict(f"{found.hint}\n{text}") == "given"


def test_a_refuted_statement_is_no_premise():
    text = r"Let $y = (a + b)^2$. Then \[ y = a^2 + @ab + b^2 \] and so \[ y - @ab = a^2 + b^2 \]"
    assert [found.decision.verdict for found in findings(text.replace("@", "2"))] == ["proved", "proved"]
    first, second = findings(text.replace("@", "3"))
    assert first.decision.verdict == "refuted"
    assert second.decision.verdict != "proved"


def test_a_proof_from_an_unproved_statement_says_so():
    found = last(r"Thus \[ u + v = w^2 \] and so \[ u = w^2 - v \]")
    assert found.decision.verdict == "proved"
    assert [(use.latex, use.settled) for use in found.uses] == [("u + v = w^2", False)]


def test_a_step_does_not_follow_from_its_own_restatement():
    assert verdict(r"Thus \[ u + v = w^2 \] and so \[ u + v = w^2 \]") != "proved"


def test_hypotheses_hold_in_the_proof_and_the_conclusion_does_not():
    theorem = r"\begin{theorem} Suppose $a = 2b$. Then \[ c + 1 = d \] \end{theorem}"
    assert verdict(theorem + r"\begin{proof} So \[ a + b = 3b \] \end{proof}") == "proved"
    assert verdict(theorem + r"\begin{proof} So \[ c = d - 1 \] \end{proof}") != "proved"
    assert verdict(theorem + r"So \[ a + b = 3b \]") != "proved"


def test_a_cited_lemma_needs_its_hypotheses():
    lemma = r"\begin{lemma}\label{l} If $t > 1$, then \[ g(t) \le t^2 \] \end{lemma}"
    use = r"By Lemma \ref{l}, \[ 2 g(t) \le 2 t^2 \]"
    assert verdict(lemma + "Assume $t > 2$. " + use) == "proved"
    assert verdict(lemma + use) != "proved"


def test_a_chain_runs_over_rows_and_displays_but_not_through_its_side_conditions():
    paper = parse(r"\begin{align} a &= b \quad \text{for } n > 0 \\ &\le c \\ &\quad + d \end{align} and \[ = e \]")
    sides = [(paper.source(step.left), step.relation, paper.source(step.right)) for step in steps(paper)]
    assert sides == [("a", "=", "b"), ("n", ">", "0"), ("b", "<=", r"c \\ &\quad + d"), (r"c \\ &\quad + d", "=", "e")]


def test_the_problem_of_a_step_can_be_rerun():
    problem = last(r"Let $r = a/b$. So \[ \|r x\|^2 = \frac{a^2}{b^2} x^\top x \]").decision.problem
    assert prove(problem.claim, problem.assume, problem.let)


def test_a_job_survives_pickling_and_moving_but_not_an_edit():
    text = r"Let $q = 1 - p$. Then \[ p + q = 1 \]"
    [job], [moved], [edited] = ([s.job for s in steps(parse(t))] for t in (text, "\n\n" + text, text.replace("-", "+")))
    assert pickle.loads(pickle.dumps(job)) == job
    assert job.key == moved.key != edited.key


def test_an_index_that_is_left_free_is_warned_of():
    found = last(r"So \[ Z = \sum_{n=1}^N 2 a_n = n \sum_{k=1}^N a_k \]")
    assert found.decision.warnings == ("`n` is an index of a sum, but also stands free on one side alone",)


@pytest.mark.parametrize(
    "side", [r"a \sum_i " * 40 + "a", r"\int " * 40 + "f", "(" * 300 + "x", "-" * 5000 + "x"], ids=len
)
def test_a_formula_that_is_nested_too_deeply_is_unread(side):
    assert verdict(rf"So \[ y = {side} \]") == "unread"


def test_a_chain_does_not_run_through_a_limit():
    assert verdict(r"Thus \[ u = v + 1 = w = 2z \] and so \[ u - z = z \]") == "proved"
    assert verdict(r"Thus \[ u = v + 1 \to w = 2z \] and so \[ u - z = z \]") != "proved"


@pytest.mark.parametrize(
    ("hint", "step"),
    [
        ("matrix A, B", r"(A + B)A = AA + AB"),
        (r"let A \in \mathbb{R}^{n \times n}", r"A(A + B) = AA + BA"),
        ("function g", r"g(x + y) + g = gx + gy + g"),
        ("random c", r"\mathbb{E}[c Y] = c \mathbb{E}[Y]"),
    ],
)
def test_a_hint_declares_a_name(hint, step):
    assert verdict(rf"So \[ {step} \]") == "proved"
    assert verdict(f"% mfproofs: {hint}\n" + rf"So \[ {step} \]") != "proved"


def test_statements_that_exclude_each_other_prove_nothing():
    text = r"Let $c = \sqrt{u}$. We have \[ r + c < t - c \] \[ r - c > t + c \] So \[ z = t - 2c @ t - c \]"
    assert verdict(text.replace("@", r"\le")) == "proved"
    assert verdict(text.replace("@", r"\ge")) != "proved"


TANGENT = r" Then \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle \]"
DESCENT = r", and let $y = x - \frac{1}{L} \nabla f(x)$. Then \[ f(y) \le f(x) - \frac{1}{2L} \|\nabla f(x)\|^2 \]"

UNSAID = {
    "a denial": ("Here $f$ is @ convex." + TANGENT, "", "not"),
    "another kind of convexity": ("Let $f$ be @convex." + TANGENT, "", "quasi-"),
    "a word that is being defined": ("We say that $f$ is convex@." + TANGENT, "", " if its epigraph is"),
    "another function": ("Let $@$ be convex." + TANGENT, "f", "g"),
    "smoothness": ("Let $f$ be an $L$-@ function" + DESCENT, "smooth", "Lipschitz"),
    "weights": (r"Let $f$ be convex. Then \[ f(x/2 + y/@) \le f(x)/2 + f(y)/@ \]", "2", "3"),
    "a law sums to 1": (r"So \[ y = \sum_@ q(z) \log(c q(z)) = \log c + \sum_@ q(z) \log q(z) \]", "z", r"{z \in A}"),
    "an average": (r"So \[ S = \sum_{i=1}^n (x_i - \bar{@})^2 = \sum_{i=1}^n x_i^2 - n \bar{@}^2 \]", "x", "y"),
    "an optimiser": (r"So \[ t = \arg\max_w (c - 2 f(w)) = \arg\@_w f(w) \]", "min", "max"),
    "a standard deviation": (r"So \[ y = \sqrt{@^2 / n} = \frac{@}{\sqrt{n}} \]", r"\sigma", "a"),
    "a bound on a random term": (
        r"Assume $\|g\| \le G$. So \[ y = \mathbb{E}[2 \|g\|^2] = 2 @ \]",
        r"\mathbb{E}[\|g\|^2]",
        r"\mathbb{E}[\|g\|]^2",
    ),
    "every member of a list": (
        r"Let $x_1, @ > 0$. Then \[ y = \sum_{j=1}^n |x_j| = \sum_{j=1}^n x_j \]",
        r"\dots, x_n",
        "x_2",
    ),
    "a supremum": (r"So \[ y = \sup_{x \in \mathbb{R}} (ax - x^2/2) = \frac{a^2}{@} \]", "2", "4"),
    "a union bound": (r"So \[ \mathbb{P}(A \cup B) @ \mathbb{P}(A) + \mathbb{P}(B) \]", r"\le", "="),
    "a scaled objective": (
        r"Let $n > 0$. So \[ t = \arg\min_w (\frac{1}{n} f(w) + g(w)) = \arg\min_w (f(w) + @ g(w)) \]",
        "n",
        "",
    ),
    "a wedge": (r"So \[ y = (a \wedge b) + (a @ b) = a + b \]", r"\vee", r"\wedge"),
    "an algorithm": (
        r"\begin{algorithm} \State $x_{t@} \gets x_t - g_t$ \end{algorithm} So \[ y = x_{t@} + g_t = x_t \]",
        "+1",
        "",
    ),
    "a marginal": (r"So \[ p(x) = \sum_z p(x | z) p(@) \]", "z", "x"),
    "a reason in brackets": (
        r"\begin{align} y &= \mathbb{E}[a + Z] \\ &= a & (\mathbb{E}[Z] = @) \end{align}",
        "0",
        "1",
    ),
    "a law in another section": (
        r"\section{A} Let $X \sim N(0, 1)$. @ So \[ y = \mathbb{E}[X^2] = 1 \]",
        "",
        r"\section{B}",
    ),
    "a normaliser is no antiderivative": (r"So \[ y = f(x) + \int 2 f(x) dx = f(x) + 2 \int f(x) dx @ \]", "", "+ 1"),
    "two laws": (
        r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$. @ Then \[ \mathbb{E}[XY] = 0 \]",
        "Assume that $X$ and $Y$ are independent.",
        "",
    ),
    "indicators": (r"So \[ y = x \mathbb{1}_{\{x > 0\}} + x I(x @ 1) = x + x I(0 < x) I(x \le 1) \]", r"\le", r"\ge"),
    "an event that exists": (r"So \[ \Pr(\exists t \le T : X_t > a) \le \@_{t=1}^T \Pr(X_t > a) \]", "sum", "prod"),
    "a tensor": (r"So \[ y = u \otimes (u + v) = u \otimes u + @ \]", r"u \otimes v", r"v \otimes u"),
    "a recurrence that telescopes": (
        r"Let $a_{t+1} = a_t - g_t$. So \[ y = a_0 - a_T = \sum_{t=0}^{@} g_t \]",
        "T-1",
        "T",
    ),
    "a word as a subscript": (r"Let $a_{@} = 0$. So \[ y = \sum_{i=1}^n a_{init} = 0 \]", "init", "unit"),
    "a bracketed power": (r"So \[ y = n^{(1 - \alpha)} n^{@} = n \]", r"\alpha", r"(\alpha)"),
    "a name in words": (r"So \[ y = 2 \cdot \text{@(ab)} = 2 \text{MSE(ab)} \]", "MSE", "MAE"),
    "a functional": (r"So \[ y = H[p] + H[q] = @ \]", "H[q] + H[p]", "H (p + q)"),
    "a law with a dot": (
        r"So \[ y = \mathbb{E}_{a \sim q(\cdot | s)}[Q(a)] = \int_a q(a | @) Q(a) da \]",
        "s",
        "r",
    ),
    "pairs": (r"So \[ y = \sum_{i @ j} (x_i - x_j)^2 = \frac{1}{2} \sum_{i, j} (x_i - x_j)^2 \]", "<", r"\ne"),
    "a root of a matrix": (r"So \[ y = \|\Sigma^{1/2} v\|^2 = v^\top \Sigma@ v \]", "", "^2"),
    "a power of a matrix": (r"So \[ y = (I - H)^{t+1} w = (I - H)^t w @ H (I - H)^t w \]", "-", "+"),
    "an entry in time": (r"Let $v(t) \in \mathbb{R}^n$. So \[ y = \|v(t)\|^2 = \sum_{i=1}^n v_i(@)^2 \]", "t", "s"),
    "entropies": (r"So \[ y = I(X; Y) = H(X) - H(@) \]", "X | Y", "Y | X"),
    "a score": (r"So \[ y = p_w(a) \nabla_w \log p_w(a) Q(a) = @ \nabla_w p_w(a) Q(a) \]", "", "2"),
    "a sigmoid": (r"With the @ function, \[ y = \sigma(x) + \sigma(-x) = 1 \]", "sigmoid", "activation"),
    "an orthogonal matrix": (r"Let $U$ be @ matrix. So \[ y = \|U x\|^2 = \|x\|^2 \]", "an orthogonal", "a square"),
    "a decomposition": (
        r"Let $A = U D U^\top$ be the @. So \[ y = A^2 = U D^2 U^\top \]",
        "spectral decomposition",
        "factorisation",
    ),
    "a mean in words": (
        r"Let $e_1$ have @ and variance $v$. So \[ y = \mathbb{E}[(m + e_1)^2] = m^2 + v \]",
        "mean zero",
        "mean $u$",
    ),
    "what is conditioned on": (
        r"So \[ y = \mathbb{E}[x_@ g_t \mid x_t] = x_@ \mathbb{E}[g_t \mid x_t] \]",
        "t",
        "{t+1}",
    ),
    "a label that is in use": (r"Let $@ > 0$. \[ y = \underbrace{a + b}_{N} \] So \[ z = N - a = b \]", "M", "N"),
    "a later sentence": (r"So \[ y = a h = 1. \] @ $h = 1/a$.", "The last step uses", "Next we take"),
    "an index that is a limit elsewhere": (
        r"\[ S = \sum_{j=1}^@ b_j \] Let $a_@ - c_@ = 0$. So \[ y = \sum_{@=1}^N (a_@ - c_@) = 0 \]",
        "i",
        "n",
    ),
    "the semidefinite order": (r"So \[ X^\top X @ t^2 I \succeq 0 \]", "+", "-"),
}


@pytest.mark.parametrize("name", UNSAID)
def test_what_is_not_said_is_not_assumed(name):
    assert_separates(*UNSAID[name])


def test_a_slip_that_was_copied_is_refuted():
    text = r"So \[ y = (x + 1)^3 - (x - 1)^3 + (x + 2)^2 = 6 @ + @ + 4x + 6 \]"
    assert verdict(text.replace("@", "x^2")) == "proved"
    decision = last(text.replace("@", r"\sqrt{x^2}")).decision
    assert (decision.verdict, decision.edit.target) == ("refuted", None)


def test_a_change_of_variable_is_no_slip():
    assert verdict(r"So \[ y = 3 + \int_0^\infty e^{-x^2} dx = 3 + \int_0^\infty 2 e^{-4x^2} dx \]") != "refuted"


def test_a_property_is_listed_as_the_inequality_that_was_used():
    [use] = last("Let $f$ be convex." + TANGENT).uses
    assert use.latex == r"f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle"
