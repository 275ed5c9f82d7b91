"""A sentence that does not assert its formula outright gives no premise. Each has a neighbour that does."""

import pytest
from verdicts import assert_separates, last, verdict

ABSOLUTE = r" Then \[ z = 2|x| = 2x \]"
DOUBLED = r" Then \[ z = g + g = 2m \]"
SUMMED = r" Then \[ z = 2 \sum_{i=1}^n a_i \le 2n \]"

NEIGHBOURS = {
    "denied": ("We @ assume that $x > 0$." + ABSOLUTE, "now", "do not"),
    "gone without": ("We work @ assuming $x > 0$." + ABSOLUTE, "by", "without"),
    "dropped": ("We @ the assumption $x > 0$. Assume $y > 0$." + ABSOLUTE, "assume", "drop"),
    "assumed by others": ("@ assume $x > 0$." + ABSOLUTE, "We", "Earlier works"),
    "hoped for": ("We @ that $g = m$." + DOUBLED, "assume", "hope"),
    "false": ("Thus $g = m$ @." + DOUBLED, "holds", "need not hold"),
    "the case of equality": ("This is @ if $g = m$." + DOUBLED, "simple", "tight only"),
    "on average": ("Thus $g = m$ @." + DOUBLED, "throughout", "in expectation"),
    "an equivalence": ("Thus $g = m$ @ $y = 0$." + DOUBLED, "and", "if and only if"),
    "an alternative": ("Assume $x > 1$ @ $y > 1$." + ABSOLUTE, "and", "or"),
    "either of two": (r"Assume $a = 0$ or $b = 0$. Then \[ z = c + a @ b = c \]", "", "+"),
    "for some index": ("Assume that $a_i \\le 1$ for @ $i$." + SUMMED, "all", "some"),
    "for large indices": ("Assume that $a_i \\le 1$ for @ $i$." + SUMMED, "all", "large"),
    "for odd indices": ("Assume that $a_i \\le 1$ for @ $i$." + SUMMED, "all", "all odd"),
    "an index that exists": ("@ $i$ such that $a_i \\le 1$." + SUMMED, "We choose all", "There exists"),
    "at one index": ("For $i = @$ we have $a_i \\le 1$." + SUMMED, r"1, \dots, n", "1"),
    "on a subset": ("Assume $a_i \\le 1$ for all $i@$." + SUMMED, "", r" \in S"),
    "indices that are selected": ("@ such that $a_i \\le 1$." + SUMMED, "Choose $a$", "Consider the set of $i$"),
    "on an event": (
        r"@ we have $X \le c$. Then \[ z = 2 \mathbb{E}[X] \le 2 \mathbb{E}[c] \]",
        "Surely",
        "With high probability",
    ),
    "a function put into a result": (
        "@ $f(x) = x^2$. \n\n Next. \n\n Last. \n\n So \\[ z = f(a) + f(-a) = 2 f(a) \\]",
        "Define",
        "Apply the lemma with",
    ),
    "another case": (r"Case 1: assume $x > 0$. @" + ABSOLUTE, "Good.", "Case 2: the rest."),
    "the opposite sign": ("Let $x$ be @positive." + ABSOLUTE, "", "non-"),
    "either sign": ("Let $x$ be positive @." + ABSOLUTE, "and small", "or negative"),
    "a weaker convexity": (
        r"Let $f$ be @ convex. Then \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \]",
        "strictly",
        "weakly",
    ),
    "one property of two": (
        r"Let $f$ be non-convex and @$L$-smooth."
        r" Then \[ f(y) \le f(x) + \nabla f(x)^\top (y - x) + \frac{L}{2} \|y - x\|^2 \]",
        "",
        "not ",
    ),
    "a weaker symmetry": (r"Let $A$ be a @ symmetric matrix. So \[ z = x^\top A y = y^\top A x \]", "real", "nearly"),
    "a weaker independence": (
        r"$X$ and $Y$ are @ independent. So \[ z = \mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y] \]",
        "mutually",
        "asymptotically",
    ),
    "complex numbers": (r"Let $w \in \mathbb{@}$. Then \[ z = 2|w|^2 = 2w^2 \]", "R", "C"),
    "complex numbers in words": (r"Let $u$ and $w$ be @ numbers. Then \[ z = u^2 + w^2 \ge 2uw \]", "real", "complex"),
    "operators": (r"Let $a$ and $b$ be @. Then \[ z = (a + b)(a - b) = a^2 - b^2 \]", "numbers", "operators"),
    "a list of matrices": (r"For @ $A$ and $B$, \[ Z = (A + B)(A - B) = A^2 - B^2 \]", "numbers", "matrices"),
    "any norm": (
        r"Let $\|\cdot\|$ be @ norm. Then \[ z = \|u + v\|^2 = \|u\|^2 + 2 \langle u, v \rangle + \|v\|^2 \]",
        "the Euclidean",
        "an arbitrary",
    ),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_only_what_is_asserted_proves_a_step(name):
    assert_separates(*NEIGHBOURS[name])


def test_an_identity_of_polynomials_holds_of_complex_numbers_too():
    text = r"Let $w \in \mathbb{C}$. Then \[ z = (w + 1)^2 = w^2 + @ w + 1 \]"
    assert verdict(text.replace("@", "2")) == "proved"
    assert verdict(text.replace("@", "3")) == "refuted"


def test_a_step_beyond_real_numbers_says_why_it_is_left():
    assert "`w` is complex" in last(r"Let $w \in \mathbb{C}$. Then \[ z = 2|w|^2 = 2w^2 \]").decision.reason


MEANT_TO_FAIL = {
    "a contradiction": (r"Hence \[ z = 2a^2 \le a^2, \] which is @.", "small", "impossible"),
    "in the next sentence": (r"Therefore \[ 0 < 1 \le 0. \] This @ the lemma.", "proves", "contradicts"),
    "a name is forced": (r"Hence \[ z = 2a^2 \le a^2, \] so $a @ 0$.", r"\ne", "="),
    "an even function": (r"Since $f$ is @, \[ z = f(x) + f(-x) = 2 f(x) \]", "known", "even"),
    "orthogonal vectors": (r"By @, \[ z = \|a + b\|^2 = \|a - b\|^2 \]", "expanding", "orthogonality"),
}


@pytest.mark.parametrize("name", MEANT_TO_FAIL)
def test_a_step_that_its_sentence_accounts_for_raises_no_alarm(name):
    text, plain, excusing = MEANT_TO_FAIL[name]
    assert verdict(text.replace("@", plain)) == "refuted"
    assert verdict(text.replace("@", excusing)) in ("undecided", "conditional")
