"""Statements that hold at other values, and those that words stand for. One filling proves, and the other must not."""

import pytest
from verdicts import assert_separates

BOUNDED = r" Then \[ g(a) g(b) \le 1 \]"
AT_A = r" Then \[ 2 g(a) \le 2 \]"
LEAST = r" Then \[ f(x^*) \le f(y) \]"
DOUBLED = r" Then \[ z = 2a + 2b = 2m \]"
TANGENT = r" Then \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \]"
LEMMA = r"\begin{lemma}[Growth bound]\label{l} @ $|h(x)| \le x^2$. \end{lemma} "
GROWTH = r" \[ h(2a) \le 4a^2 \]"

QUANTIFIED = {
    "a bound on the variable": ("Assume that for all $x@$, $|g(x)| \\le 1$.\n\nA.\n\nB." + BOUNDED, "", " > 0"),
    "a bound on a supremum": (r"Assume $@_x |g(x)| \le 1$." + BOUNDED, r"\sup", r"\inf"),
    "a bound on an infimum": (r"Assume $0 @ \inf_x (1 - g(x))$." + AT_A, "<", ">"),
    "a supremum over a set": (r"Assume $\sup_{x \in S} g(x) \le 1$. Let $a \in @$." + AT_A, "S", "T"),
    "an index that is left out": (r"Assume $\max_{i @} a_i \le M$. So \[ z = a_j \le M \]", "", r"\ne j"),
    "an adjective": (r"Assume that $|g(x)| \le 1$ for all @ $x$." + BOUNDED, "real", "feasible"),
    "words after it": (r"Assume that $|g(x)| \le 1$ for all $x$@." + BOUNDED, "", " near the origin"),
    "a sign in front": (r"Assume \[ \forall x @: \quad |g(x)| \le 1. \]" + BOUNDED, r"\in \mathbb{R}", "> 0"),
    "a member of its set": (r"Assume $g(x) \le 1$ for all $x \in S$. Let $a \in @$." + AT_A, "S", "T"),
    "a condition": (r"Assume $g(x) \le 1$ for all $x$ with $h(x) = 0$. Let $h(@) = 0$." + AT_A, "a", "b"),
    "the condition itself": (r"For all $x$ @ $g(x) \le 1$ here." + AT_A, "we have", "such that"),
    "a bound that may vary": (r"For any $x$ @ $g(x) \le C$. So \[ 2g(a) \le 2C \]", "we get", "there is a $C$, so"),
    "a name that depends on it": (r"Let $y = 2@$. For any $x$ we get $|g(x)| \le y$. So \[ g(a) \le y \]", "w", "x"),
    "a word that is defined": (
        r"\begin{definition}\label{d} Call $g$ tame if $g(x) \le 1$ for all $x$. \end{definition} @ \[ 2g(a) \le 2 \]",
        r"By Definition \ref{d},",
        "So",
    ),
    "a lemma's variable": (
        LEMMA + r"By Lemma \ref{l}," + GROWTH,
        r"Let $x \in \mathbb{R}$. Then",
        "Let $x$ be a root. Then",
    ),
    "a lemma's condition": (
        LEMMA + r"Let $a > 0$. By the growth bound," + GROWTH,
        "For any $x > 0$,",
        "For any $x > 1$,",
    ),
    "a lemma that is not cited": (
        LEMMA + r"\begin{proof} $1 > 0$. \end{proof} So" + GROWTH,
        "For all $x$,",
        "Let $h$ be tame. For all $x$,",
    ),
    "a conclusion in its own proof": (
        LEMMA + r"\begin{proof} \[ h(x) \le x^2 \] \end{proof}",
        "Assume",
        "For any $x > 0$,",
    ),
    "a particular argument": (r"@ $h(x) \le x^2$. So \[ 2h(a) \le 2a^2 \]", "We know", "Let $x$ be the root, so"),
    "a fixed point beside the parameter": (r"Let $f(x) = (x - x^*)^2$. So \[ z = f(y) = (y - @^*)^2 \]", "x", "y"),
    "capital and numbered parameters": (r"@ $d(X, y_1) = X - y_1$. So \[ z = d(a, b) = a - b \]", "Define", "We find"),
    "a parameter below": (r"Define $g_\lambda(x) = @ x$. So \[ z = g_\mu(a) = \mu a \]", r"\lambda", r"\nu"),
    "a letter below": (r"@ $\Delta_a = m - m_a$. So \[ z = m - m_b = \Delta_b \]", "Define", "We find"),
    "the end of a run": (
        r"Let $b_1 \ge \dots \ge b_@$. So \[ \sum_{i=1}^n b_i \le \sum_{i=1}^n b_1 \]",
        "n",
        "k",
    ),
    "smoothness as a formula": (
        r"Assume $\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\|$ for @."
        r" So \[ f(y) \le f(x) + \nabla f(x)^\top (y - x) + \frac{L}{2} \|y - x\|^2 \]",
        "all $u, v$",
        "these points",
    ),
}
EXTREMES = {
    "an objective in the prose": (
        r"Let $\hat b$ @ $|b - 1| + g(b)$. So \[ |\hat b - 1| + g(\hat b) \le |c - 1| + g(c) \]",
        "minimise",
        "maximise",
    ),
    "a gradient by the gap": (
        r"@ Let $f$ be $L$-smooth with minimiser $x^*$. So \[ \|\nabla f(x)\|^2 \le 2L (f(x) - f(x^*)) \]",
        "",
        "All points are feasible.",
    ),
    "quadratic growth": (
        r"Let $f$ be $\mu$-strongly convex with minimiser $x^*$."
        r" So \[ f(x) - f(x^*) \ge \frac{\mu}{@} \|x - x^*\|^2 \]",
        "2",
        "1",
    ),
    "a minimiser": (r"Let $x^* \in \arg\@_x f(x)$." + LEAST, "min", "max"),
    "within a set": (r"Let $x^* = \arg\min_{x \in K} f(x)$ and $y \in @$." + LEAST, "K", "S"),
    "under a constraint": (r"Let $x^* = \arg\min_x f(x)$@." + LEAST, "", " subject to the constraints"),
    "in words": ("Let $x^*$ be a @ minimiser of $f$." + LEAST, "global", "local"),
    "a maximum": (r"Let $M = \max_{1 \le i \le n} a_i$. So \[ \sum_{j=1}^{@} a_j \le M \sum_{j=1}^{@} 1 \]", "n", "m"),
    "a projection": (
        r"Let $K$ be a @ set, $u \in K$, and $p = \Pi_K(y)$. Then \[ \|p - u\|^2 \le \|y - u\|^2 \]",
        "convex",
        "non-convex",
    ),
}
IN_WORDS = {
    "a probability vector": (
        r"Let $(u_1, \dots, u_k)$ be a @ vector. So \[ z = \sum_{j=1}^k 2 u_j = 2 \]",
        "probability",
        "real",
    ),
    "a property that is to be shown": (
        r"\begin{lemma} @ $f$ is convex. \end{lemma} \begin{proof}" + TANGENT + r"\end{proof}",
        "Suppose",
        "The function",
    ),
    "a range that is to be shown": (
        r"\begin{lemma} @ $p \in [0, 1]$. \end{lemma} \begin{proof} \[ p^2 \le p \] \end{proof}",
        "Let",
        "Then",
    ),
    "a property that is withdrawn": ("Let $f$ be convex. Let $@$ be any function." + TANGENT, "g", "f"),
    "a composition": ("Assume $f(@)$ is convex." + TANGENT, r"\cdot", "e^x"),
    "a property that is denied": ("We @ assume that $f$ is convex." + TANGENT, "", "do not"),
    "a subgradient": (
        r"Let $f$ be @ and $g \in \partial f(x)$. So \[ f(x) - f(u) \le \langle g, x - u \rangle \]",
        "convex",
        "continuous",
    ),
    "a bound": (r"Assume @ $g_t$ is bounded by $G$. So \[ \sum_{t=1}^T g_t \le T G \]", "", "the variance of"),
    "a diameter": (r"Let $K$ have diameter $D$, $x \in K$ and $u \in @$. So \[ \|x - u\|^2 \le D^2 \]", "K", "S"),
    "a monotone sequence": (r"Let $(a_t)_t$ be @ decreasing. So \[ a_{t} - a_{t-1} \le 0 \]", "", "eventually"),
    "a name for a formula": ("Let $m$ @ $a + b$." + DOUBLED, "denote", "exceed"),
    "an abbreviation": ("We write $m$ for $a + b$@." + DOUBLED, "", " rounded down"),
    "a mean": (r"Let $m$ be the @ of $X$. So \[ z = \mathbb{E}[2X] = 2m \]", "mean", "median"),
    "a probability": (r"Let $p$ be the @ of success. So \[ p^2 \le p \]", "probability", "odds"),
    "a count": (r"Let $m$ be the number @ it. So \[ a \le a + m \]", "of steps in", "that solves"),
    "two bounds for two names": (r"Let $0 < a, b < @$. So \[ ab \le b \]", "1", "2"),
    "the values of a function": (r"Let $r : S \times A \to [0, @]$. So \[ \sum_{t=1}^T r(s_t, a_t) \le T \]", "1", "2"),
    "a monotone function": (r"Let $g$ be @ and $a \le b$. So \[ g(a) \le g(b) \]", "non-decreasing", "non-increasing"),
    "monotone in places": (r"Let $g$ be increasing@. Let $a \le b$. So \[ g(a) \le g(b) \]", "", " on the right"),
    "a Lipschitz gradient": (
        r"Assume @ $f$ is $L$-Lipschitz. So \[ |f(u) - f(v)| \le L \|u - v\| \]",
        "",
        "the gradient of",
    ),
    "something of the function": ("Assume @ $f$ is convex." + TANGENT, "$g$ and", "the domain of"),
    "a monotone gradient": (
        r"Let $f$ be @. Then \[ \langle \nabla f(u) - \nabla f(v), u - v \rangle \ge 0 \]",
        "convex",
        "concave",
    ),
}
NEIGHBOURS = QUANTIFIED | EXTREMES | IN_WORDS


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_statement_holds_just_where_it_is_said_to(name):
    assert_separates(*NEIGHBOURS[name])
