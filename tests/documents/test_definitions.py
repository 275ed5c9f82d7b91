"""Which formulas a step is offered, and at what values. Each text proves its step with only one filling."""

import pytest
from verdicts import assert_separates, findings, verdict

from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps

SUMMED = r" \[ 2u(x) \le v(x). \] Summing, \[ 2\sum_{x \in S} u(x) \le \sum_{x \in S} v(x) \]"
LEMMA = r"\begin{lemma}\label{a} We have \[ \|V\| \le B. \] \end{lemma} \begin{theorem} All is well. \end{theorem}"

NEIGHBOURS = {
    "a definition that is announced": (
        r"We @ $z$ as follows: \[ z(a_2) = a_2^2 + c. \] So \[ \int_0^1 z(a_2) da_2 = 1/3 + c \]",
        "define",
        "can evaluate",
    ),
    "a function that a participle brings in": (
        r"@ $g(s_1) = s_1^2$, we get \[ y = 2 g(2u) = 8u^2 \]",
        "Letting",
        "If",
    ),
    "a function that is only stated": (r"The loss is \[ L(@) = 2 @ + c. \] So \[ y = L(V) - c = 2V \]", "W", r"\hat W"),
    "the end of a sum as a script": (
        r"Let $R_T = \sum_{t=1}^@ r_t$. Then \[ y = R_N - r_N = \sum_{t=1}^{N-1} r_t \]",
        "T",
        "N + 1",
    ),
    "a script that is shifted": (r"Let $c_K = K + a$. Then \[ y = c_{@} - a = @ \]", "K + 1", "M"),
    "scripts that are handed on": (r"@ $w_{uv} = d_u d_v$. Then \[ y = 2 w_{ab} = 2 d_a d_b \]", "Define", "Assume"),
    "an inner product that is defined": (
        r"Let $\langle x, y \rangle@ = 2 x^\top y$. Then \[ z = \langle u, v \rangle@ + 1 = 2 u^\top v + 1 \]",
        "_w",
        "",
    ),
    "a long line of definitions": (
        r"Let $u = a + b$, $v = u^2$, $w = v - a^2$, $y = w/b$, $z = y - b$ and $q = z/2$. Then \[ 2q = @ a \]",
        "2",
        "3",
    ),
    "a long line of results from afar": (
        r"@ $u = a + b$, $v = u^2$, $w = v - a^2$, $y = w/b$, $z = y - b$ and $q = z/2$. \[ c \le d \] So \[ q = a \]",
        "Let",
        "Hence",
    ),
    "a value for the letter of a parameter": (
        r"Let $g(t) = t^2 + p$ and $p = 2q$. For $t = s - 1$, \[ g(t) - g(0) = @ \]",
        "t^2",
        "t^2 - t^2",
    ),
    "a value for the letter of an index": (
        r"Let $x^{(k)} = k a$. For $k = s - 1$, \[ k + x^{(j)} = s - 1 + @ a \]",
        "j",
        "(s - 1)",
    ),
    "a value at one point": (
        r"Let $g(x) = 2 f(x) + 1$. We have \[ f(x) = 0. \] So \[ f(x) + 2 g(@) = 2 \]",
        "x",
        "y",
    ),
    "a mean of each term": (r"Let $\mathbb{E}[X_@] = m$. Then \[ \mathbb{E}[X_1 + X_2] = 2 m \]", "i", "1"),
    "an equation that serves twice": (
        r"Let \[ \sum_{i=1}^n w_i = 1. \] Then \[ \sum_{i=1}^n w_i + \sum_{i=1}^n c w_i = @ + c \]",
        "1",
        "n",
    ),
    "a line that is summed": ("@ we have" + SUMMED, "For any $x$,", "For a suitable $x$,"),
    "a line with a set": (r"Let $x \in @$. We have" + SUMMED, "S", "T"),
    "a line for all of a set": (r"For all $x \in @$ we have" + SUMMED, "S", "T"),
    "a line with a hypothesis": (r"Let $@ > 0$. We have" + SUMMED, "y", "x"),
    "a line about a point that exists": (r"There is an $@$ such that $w(@) > 0$. We have" + SUMMED, "y", "x"),
    "a line in a region": ("@, we have" + SUMMED, "Next", "Outside the ball"),
    "a line that hides its variable": (
        r"Let $c = v(@)$. We have \[ 2u(x) \le c. \] So \[ 2 \sum_{x=1}^n u(x) \le n c \]",
        "y",
        "x",
    ),
    "a lemma that the proof has cited": (
        LEMMA + r"\begin{proof} We use @. First, \[ z = 2\|V\| \le 2B \] \end{proof}",
        r"Lemma \ref{a}",
        "a trick",
    ),
    "an entry of an array that is defined": (
        r"Let $A = \begin{pmatrix} a & b \\ c & d \end{pmatrix}$ and $B = 2A$. Then \[ z = B_{12} - b = @ \]",
        "b",
        "c",
    ),
    "a line about a range": (r"Then $@ < 1$. We have" + SUMMED, "y", "x"),
    "a condition on the name that is defined": (
        r"We stop whenever $@ < 2$ where $V = a + b$. So \[ z = 2V = 2a + 2b \]",
        "1/V",
        "1/c",
    ),
    "a line of another proof": (
        r"\begin{proof} Let $y > 0$. Then \begin{equation}\label{e} 2u(x) \le v(x). \end{equation} @"
        r"By \eqref{e}, \[ 2 \sum_x u(x) \le \sum_x v(x) \] \end{proof}",
        "",
        r"\end{proof} \begin{proof}",
    ),
    "a condition in other words": (r"Then \[ z = 2|a| = 2a \] @ $a > 0$.", "as long as", "although not for"),
    "a reason in the next sentence": (r"Then \[ z = 2|a| = 2a. \] @ $a = 1$.", "We used that", "In the tests we used"),
    "a sign through another name": (r"Let $b \ge a \ge c > @$. Then \[ z = 2|a| = 2a \]", "0", "-1"),
    "a constant that exists": (
        "@ $a > 0$ with all well.\n\nSo.\n\nSo.\n\n" + r"Then \[ z = 2|a| = 2a \]",
        "There is a constant",
        "We treat the case",
    ),
    "a list of cases": (r"Consider @: $b < 0$ and $a > 0$. First, \[ z = 2|a| = 2a \]", "this", "two cases"),
    "a count": (r"We have \[ s = \sum_{i=1}^n a_i, \quad z = c - @ x^2 \le c \]", "n", "b"),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_a_formula_holds_at_just_the_values_for_which_it_was_written(name):
    assert_separates(*NEIGHBOURS[name])


SQUARE = r"Then \[ (a + b)^2 = c + 2ab"
AFTERWARDS = {
    "a displayed definition": (SQUARE + r", \] @ \[ c = a^2 + b^2 \]", "where we have defined", "and so we get"),
    "a stated one": (SQUARE + r". \] @ $c$ is given by \[ c = a^2 + b^2 \]", "Here", "The number"),
    "one after another display": (SQUARE + r" \] \[ u \le v \] @ $c = a^2 + b^2$.", "where", "and thus"),
    "a name that is new": ("Take any $@$. " + SQUARE + r". \] Now let $c = a^2 + b^2$.", "a", "c"),
    "a reason": (SQUARE + r". \] This @ $c = a^2 + b^2$.", "holds because", "shows that"),
    "a relative clause": (SQUARE + r", \] which @ $c = a^2 + b^2$.", "follows from", "gives"),
    "the last step": (SQUARE + r". \] The last equality @ $c = a^2 + b^2$.", "uses", "implies"),
    "a consequence after a reason": (SQUARE + r", \] by symmetry and @ $c = a^2 + b^2$.", "since", "hence"),
}


@pytest.mark.parametrize("name", AFTERWARDS)
def test_what_follows_a_step_is_a_premise_if_it_explains_it(name):
    text, *fillings = AFTERWARDS[name]
    verdicts = [findings(text.replace("@", filling))[0].decision.verdict for filling in fillings]
    assert verdicts[0] == "proved" != verdicts[1]


@pytest.mark.parametrize(("value", "count"), [("u + v", 1), (r"\min_j u_j", 0)])
def test_a_formula_with_a_fold_is_not_that_of_an_array(value, count):
    [step] = steps(parse(rf"Let $d = {value}$. Then \[ 2 d_i \le c_i \]"))
    assert len(step.job.premises) == count


LAID_DOWN = [
    r"Let $T_j := T_{j-1} (a + b)/2$. That is, \[ T_j := T_{j-1} (a/2 + b/@) \]",
    r"Let $f(x) = x^2$. Consider the first term, \[ f(a + b) = a^2 + @ ab + b^2 \]",
]


@pytest.mark.parametrize("text", LAID_DOWN)
def test_what_seems_laid_down_of_a_defined_name_is_tried(text):
    assert [verdict(text.replace("@", number)) for number in "23"] == ["proved", "given"]
