"""Bound variables beside other names with their letters, the limits of sums, and the entries of arrays."""

import pytest
from verdicts import assert_separates


def separates(text, right, wrong):
    assert_separates(text if r"\[" in text else rf"Hence \[ {text} \]", right, wrong)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\int_{t_k}^{t_{k+1}} (t - t_k) dt = (t_{k+1} - t_k)^2/@", "2", "3"),
        (r"\int (1 + x_@) p(x) dx = (1 + x_@) \int p(x) dx", "0", "1"),
        (r"\int_{-1}^1 x_@ g(x) dx = x_@ \int_{-1}^1 g(x) dx", "n", "+"),
        (r"\sum_{k \in K} k_@ a_k = k_@ \sum_{k \in K} a_k", "0", "1"),
        (r"\sum_{i=1}^K (a_{i^*} - a_i) = @ a_{i^*} - \sum_{i=1}^K a_i", "K", ""),
        (r"\sum_{s'} w(s') V(s') - V(@) = -V(@) + \sum_{s'} w(s') V(s')", "s", "s'"),
        (r"\sum_{\pi \in \Pi} c J(\pi) = @ \sum_{\pi \in \Pi} J(\pi)", "c", r"\pi"),
        (r"Take $\max_\pi J$. Then \[ \cos(@ \pi) = 1 \]", "2", "3"),
        (r"\sum_{e \in E} w(e) e^{@} = e^{@} \sum_{e \in E} w(e)", "x", "w(e)"),
        (r"\sum_{x_1, \dots, x_n} p(x_1) g(@) = g(@) \sum_{x_1, \dots, x_n} p(x_1)", "y", "x_2"),
        (r"\sum_{x_1} p(x_1) \prod_{i=1}^n g(@_i) = \prod_{i=1}^n g(@_i) \cdot \sum_{x_1} p(x_1)", "y", "x"),
        (r"\sum_{x_t} q(x_t) p(x_{1:@}) = p(x_{1:@}) \sum_{x_t} q(x_t)", "t-1", "t"),
        (r"\int g(@) f(x) d\pi(x, y) = g(@) \int f(x) d\pi(x, y)", "z", "y"),
        (r"\sum_{t=1}^T \|x\|_@ a_t = \|x\|_@ \sum_{t=1}^T a_t", "V", "t"),
        (r"\sum_{t=1}^T \|x_t\|_{V_t} = \sum_{s=1}^T \|x_s\|_{V_@}", "s", "t"),
        (r"Assume $\|x_t\|_{V_t} \le b_t$ for all $t$. Then \[ \|x_s\|_{V_@} \le b_s + 1 \]", "s", "t"),
    ],
)
def test_a_term_moves_with_a_bound_variable_only_where_it_may(text, right, wrong):
    separates(text, right, wrong)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\sum_{t=t_0}^T (a_{t+1} - a_t) = a_{T+1} - a_{@}", "t_0", "0"),
        (r"\sum_{k=1}^K \sum_{i=1}^{n_k} c_k = \sum_{k=1}^K @_k c_k", "n", "m"),
        (r"\sum_{k=1}^K \sum_{i \in S_k} c_k = \sum_{k=1}^K |S_@| c_k", "k", "1"),
        (r"\sum_{k=1}^K |S_@| \cdot \sum_{k=1}^K \sum_{i \in S_k} 1 = K \sum_{k=1}^K |S_@| |S_k|", "0", "k"),
        (r"\sum_{k \ne k^*} a_k + a_{@} = \sum_k a_k", "k^*", "j^*"),
        (r"\sum_{k' \ne k} a_{k'} + a_@ = \sum_{k'} a_{k'}", "k", "j"),
        (r"\sum_{x_{0:T}} a(x_{0:T}) - b(@_0) = \sum_{x_{0:T}} (a(x_{0:T}) - b(@_0))", "x", "y"),
        (r"\sum_{\tau=1}^{t-1} a_\tau = \sum_{\tau @ t} a_\tau", "<", r"\le"),
        (r"\sum_{x \in \mathcal{A}} p(x) + \sum_{x \in \mathcal{@}} p(x) = 2", "A", "B"),
    ],
)
def test_a_sum_has_the_terms_that_its_limits_say(text, right, wrong):
    separates(text, right, wrong)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\langle p_t, \ell_t \rangle = \sum_{i=1}^K p_{t,i} \ell_{@,i}", "t", "t+1"),
        (r"\|\hat{\mathbf{x}}\|^2 = \sum_{i=1}^{@} \hat x_i^2", "n", "n-1"),
        (r"\mathbb{E}[f(z) - g(z)] \le \|f - g\|_@", r"\infty", "1"),
        (r"@ \le \|A\|_\infty", "|A(x)|", r"\|A(x)\|"),
        (r"Let $v = a - b$. Then \[ \|v(u)\|^2 = \sum_j v_j(u)^@ \]", "2", "3"),
        (r"f(@)^2 \le \|f(\cdot)\|^2", "i", "x"),
        (r"\|x\|^2 = \sum_{@=1}^n x(@)^2", "i", "t"),
        (r"\langle \pi(\cdot|s), Q(s,\cdot) \rangle = \sum_{a \in @} \pi(a|s) Q(s,a)", r"\mathcal{A}", "B"),
        (r"\|x_s\|^2 + 0 \|x_t\| = \sum_{@=1}^n x_{s,@}^2", "i", "t"),
    ],
)
def test_a_number_is_an_entry_of_the_one_array_beside_it(text, right, wrong):
    separates(text, right, wrong)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\frac{d}{d\epsilon}\Big|_{\epsilon=@} (x + \epsilon y)^2 = 2 x y", "0", "1"),
        (r"a - (b \pm c) = a - b @ c", r"\mp", r"\pm"),
        (r"Let $x = a \pm b$ and $y = c \pm d$. Then \[ x - y = @ \]", "-(y - x)", r"a - c \pm (b - d)"),
        (r"Let $\beta_1, \beta_2 \in @$. Then \[ \beta_2^{t-i} \beta_2^i = \beta_2^t \]", "[0, 1)", "B"),
        (r"Let $w^{@+1} = w^@ + d$. Then \[ d^{r+1} = d \cdot d^r \]", "k", "r"),
        (r"Let $\Gamma(t) = 2t$. Then \[ \Gamma(t + 1) = @ \]", "2t + 2", r"t \Gamma(t)"),
        (r"Let $\Omega(w) = \|w\|^2$. Then \[ \Omega(w_t) - \Omega(w_0) = \|w_t\|^2 @ \|w_0\|^2 \]", "-", "+"),
        (r"Let $x^{k+1} = x^k - g$ and $e^k = x^k - y$. Then \[ e^{k+1} = @ \]", "x^{k+1} - y", r"e \cdot e^k"),
        (r"Let $x_{t+1/2} = x_t - g_t$. Then \[ x_{t+\frac1@} - x_t = -g_t \]", "2", "3"),
        (r"Let $x_t \in \mathbb{R}^n$. Then \[ \|x_t\| / x_@ \cdot x_@ = \|x_t\| \]", r"{\max}", "s"),
        (r"V^\pi @ \ge 0", r"V^\pi", ""),
        (r"\mathbf{P}(A \wedge B) \le \mathbf{P}(@)", "A", r"\neg A"),
        (r"\Pr(\forall i \in [n], X_i \le t) = 1 - \Pr(\exists i \in [n] \text{ s.t. } X_i > @)", "t", "s"),
    ],
)
def test_a_sign_or_a_script_has_its_usual_meaning(text, right, wrong):
    separates(text, right, wrong)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\nabla_a \mathbb{E}_{w \sim @}[f_a(w)] = \mathbb{E}_{w \sim @}[\nabla_a f_a(w)]", "F", "q"),
        (r"\mathbb{E}[\mathbb{E}[X \mid @]] = \mathbb{E}[X]", "Y", "X > 0"),
        (r"Let $X_1, \dots, X_n$ be i.i.d. Then \[ \mathbb{E}[X_@] = \mathbb{E}[X_1] \]", "j", r"\tau"),
    ],
)
def test_a_law_of_means_is_not_used_where_it_fails(text, right, wrong):
    separates(text, right, wrong)
