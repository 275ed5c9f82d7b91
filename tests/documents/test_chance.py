"""Steps about means, probabilities, densities, sets and extremes, each beside a false neighbour."""

import re
from dataclasses import replace

import pytest
from verdicts import patiently, verdict

from mfproofs.documents.deciding.decide import decide_step
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps


def paper(text):
    """What follows the last full stop is the second link of a chain. `E` and `Pr` are in the usual font."""
    prose, _, step = re.sub(r"\bE(?=[_[])", r"\\mathbb{E}", text).replace("Pr(", r"\mathbb{P}(").rpartition(". ")
    return rf"{prose}. Then \[ u = {step} \]"


def is_proved(text):
    """A hedged step is searched for no slip, which keeps the false neighbours quick."""
    job = steps(parse(paper(text)))[-1].job
    return decide_step(replace(job, is_hedged=True), ask=patiently).verdict == "proved"


def separates(text, true, false):
    return is_proved(text.replace("@", true)) and not is_proved(text.replace("@", false))


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"Assume $E_t[g_t] = x_t$. E[g_t @] = E[x_t @]", "x_t", "x_{t+1}"),
        (r"Assume $E[v_{k+1} | \mathcal{F}_k] \le r v_k + c$. E[v_{k+1}] \le r E[v_k] @ c", "+", "-"),
        (r"Assume $E[\epsilon | @] = 0$. E[Y + \epsilon] = E[Y]", "X", "A"),
        (r"E[\sum_{t=1}^T r_t] = E[\sum_{t=1}^T E[r_@ | \mathcal{F}_{t-1}]]", "t", "1"),
        (r"E[g(X) Y] = @ E[g(X) E[Y | X]]", "", "-"),
        (r"\mathrm{Var}(f) = E[\mathrm{Var}(f | W)] @ \mathrm{Var}(E[f | W])", "+", "-"),
    ],
)
def test_the_tower_rule(text, true, false):
    assert separates(text, true, false)


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\xi_t = g_t - E_t[g_t]$. E[\xi_t^2] = 0",
        r"Assume $E[x^+ | x] = x$. E[(x^+)^2] = E[x^2]",
        r"Assume $E_t[g_t] = x_t$. E[x_t g_t] = E[x_t] E[g_t]",
    ],
)
def test_a_condition_reveals_no_more_than_it_says(text):
    assert not is_proved(text)


def test_a_slip_under_the_tower_rule_is_refuted():
    assert verdict(paper(r"Assume $E_t[g_t] = x_t$. E[(g_t - x_t)^2] = E[g_t^2] + E[x_t^2]")) == "refuted"


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"E_{x \sim p}[f(x)] = E_{x \sim q}[\frac{p(x)}{@(x)} f(x)]", "q", "p"),
        (r"E_{s \sim d, a \sim \pi(\cdot | s)}[Q(s, a)] = E_{s \sim d}[\sum_a \pi(a | s) Q(@)]", "s, a", "a, s"),
        (r"E_{i \sim p}[c_i] = \sum_{i=@}^K p_i c_i", "1", "2"),
        (r"\nabla_w E_{x \sim p_w}[f(x)] = E_{x \sim p_w}[f(x) \nabla_w @ p_w(x)]", r"\log", ""),
        (r"\nabla_w E_{@}[f(w, \xi)] = E_{@}[\nabla_w f(w, \xi)]", r"\xi", "q"),
        (r"\mathrm{KL}(p, q) = \sum_{i=1}^n p_i \log \frac@", "{p_i}{q_i}", "{q_i}{p_i}"),
        (r"\mathrm{Var}(X) = \sum_{x \in \mathrm{supp}(X)} P(@ = x) (x - E[X])^2", "X", "Y"),
        (r"E[g(X)] - H(X) = \sum_x p(x) g(@) - H(X)", "x", "X"),
        (r"E[X | Y = y] = \sum_x x \, p(@)", "x | y", "x"),
        (r"E_{@}[a + b] = E[a] + E[b]", "z | x", "t"),
    ],
)
def test_a_mean_is_a_total_under_its_law(text, true, false):
    assert separates(text, true, false)


@pytest.mark.parametrize(
    ("said", "law"),
    [("", r"\tilde q"), (r"Let $Z = \sum_x q(x)$", "q"), ("Let $q$ be an unnormalised density", "q")],
)
def test_a_letter_does_not_make_a_law(said, law):
    step = r"\sum_x @(x) (f(x) + c) = c + \sum_x @(x) f(x)"
    assert separates(f"{said}. {step}", "p", law)


@pytest.mark.parametrize(
    "text",
    [
        r"E_{x \sim p}[f(x) + L] - E_{x \sim q}[f(x) + L] = E_{x \sim p}[f(x)] - E_{x \sim q}[f(x)]",
        r"Let $X_1, \dots, X_n$ be i.i.d. variables. E[X_{(n)}] = E[X_{(1)}]",
        r"Let $X_1, \dots, X_n$ be i.i.d. variables. E[\hat f(X_{n+1})] = E[\hat f(X_1)]",
        r"\sum_k Pr(X_k = k) = 1",
        r"E_{q(z)}[z^2] + z = z^2 + z",
        r"g(E[a + b]) = E[g(a + b)]",
        r"p(x' | x) p(x) = p(x | x') p(x')",
        r"Let $X_1, \dots, X_n$ be independent. \mathrm{Var}(\sum_{i=1}^n W X_i) = \sum_{i=1}^n \mathrm{Var}(W X_i)",
    ],
)
def test_what_may_depend_on_a_variable_is_not_taken_apart_from_it(text):
    assert not is_proved(text)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"E[X] = E[X | A] Pr(A) + E[X | \bar A] Pr(@)", r"\bar A", "A"),
        (r"E[\sum_{t=1}^T \mathbb{1}\{a_t = i\}] = \sum_{t=@}^T Pr(a_t = i)", "1", "2"),
        (r"P(A @ B) \le P(A)", r"\cap", r"\cup"),
        (r"\mathbb{P}_w(a + b > 2) \le \mathbb{P}_w(a > 1) + \mathbb{P}_@(b > 1)", "w", "v"),
        (r"p_w(x) = \int p_w(x | z) @(z) dz", "p", "q"),
        (r"f_Y(y) = \int f_{Y | Z}(y | z) f_@(z) dz", "Z", "W"),
        (r"p(x | y_{1:t}) p(y_t | y_{1:t-1}) = p(y_t | x, y_{1:t-1}) p(x | y_{1:@})", "t-1", "t"),
        (r"\mathrm{Gamma}(x | 2, @) = @^2 x e^{-@ x}", r"\beta", r"\theta"),
    ],
)
def test_events_and_densities(text, true, false):
    assert separates(text, true, false)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (
            r"Let $X_1, \dots, X_m$ be @ variables. \mathrm{Var}(\sum_{i=1}^m X_i) = m \mathrm{Var}(X_1)",
            "i.i.d.",
            "real",
        ),
        (r"Let $X_i$ be i.i.d. variables. Pr(\@_{1 \le i \le n} X_i \le t) = Pr(X_1 \le t)^n", "max", "min"),
        (r"Let $X$ and $Y$ be independent. E[f(X) g(@)] = E[f(X)] E[g(@)]", "Y", "X, Y"),
    ],
)
def test_independence_splits_a_moment(text, true, false):
    assert separates(text, true, false)


def test_independence_may_be_given_as_a_reason():
    text = r"By @, \[ u = \mathbb{E}[\exp(s \sum_{i=1}^n X_i)] = \prod_{i=1}^n \mathbb{E}[\exp(s X_i)] \]"
    assert verdict(text.replace("@", "independence")) == "proved"
    assert verdict(text.replace("@", "pairwise independence")) == "undecided"


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"\sum_{i \in S} a_i + \sum_{i \notin S} a_i = \sum_{i=@}^n a_i", "1", "2"),
        (r"\sum_{i \in A \cup B} |a_i| @ \sum_{i \in A} |a_i| + \sum_{i \in B} |a_i|", r"\le", "="),
        (r"\sum_{i \in S \setminus \{j\}} a_i = @ a_j + \sum_{i \in S} a_i", "-", ""),
        (r"\int_{\mathcal{X}} f(x) dx = \int_A f(x) dx + \int_{@^c} f(x) dx", "A", "B"),
        (r"\sup_{\|w\| \le B} \langle w, v \rangle = B \|@\|", "v", "y"),
        (r"Let $r > 0$. \arg\min_x \{g x + \frac{1}{2 r} (x - y)^2\} = \arg\min_x (x - y @ r g)^2", "+", "-"),
        (r"\lim_{n \to \infty} \sum_{k=0}^n a_k = \sum_{k=@}^\infty a_k", "0", "1"),
        (r"\sqrt{T} + @ \le O(\sqrt{T})", "1", r"\eta"),
    ],
)
def test_sets_extremes_and_orders(text, true, false):
    assert separates(text, true, false)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"Let $\Phi$ be the @ cdf. \Phi(-x) = 1 - \Phi(x)", "standard normal", "exponential"),
        (r"Here $\delta$ is @. \int t^2 \delta(t - a) dt = a^2", "the Dirac mass", "small"),
        (r"Draw $i$ @ at random. E[g_i] = \frac{1}{n} \sum_{j=1}^n g_j", "uniformly", "non-uniformly"),
        (r"Let $X_i \@{\sim} N(m, v^2)$. \mathrm{Var}(\sum_{i=1}^n X_i) = n v^2", "overset{iid}", "!"),
        (r"\sum_{i=@}^K c_i \mathbb{1}\{a_t = i\} = c_{a_t}", "1", "2"),
        (r"I(X; Y) @ I(X; Y, Z)", r"\le", r"\ge"),
        (r"\lim_{n \to \infty} (a_n + @) = \lim_{n \to \infty} a_n + \lim_{n \to \infty} b_n", "b_n", "b_{2n}"),
        (r"E_x[E_{y | x}[f(x, y)]] = E_{x, @}[f(x, y)]", "y", "z"),
    ],
)
def test_what_words_and_signs_say_of_a_law(text, true, false):
    assert separates(text, true, false)


def test_a_constant_may_be_brought_in_but_not_dropped():
    assert is_proved(r"x + 1 = x + \mathrm{const}")
    assert not is_proved(r"x + \mathrm{const} = x")
