"""Steps under the whole setting of their theorem, and in the items of a list."""

import pytest
from verdicts import assert_separates

CASES = r"""\begin{enumerate}
\item\label{a} For $x < 0$, \[ f(x) \ge g(x) . \]
\item\label{b} For $x @ 0$, \[ f(x) \ge g(x) . \]
\end{enumerate}
By \eqref{a} and \eqref{b}, \[ f(x) \ge g(x) . \]"""
PAPERS = {
    "cases that cover": (CASES, r"\ge", ">"),
    "a cited item keeps its condition": (
        r"\begin{enumerate} \item\label{a} For $x > 1$, \[ x^3 > x . \]"
        r"\item For $x > @$, by \eqref{a}, \[ x^3 + 1 > x + 1 . \] \end{enumerate}",
        "2",
        "0",
    ),
    "an inequality keeps its condition": (
        "For $x > 1$, \\begin{equation}\\label{a} x^3 > x . \\end{equation}\n\nThat is all.\n\nNext, another.\n\n"
        r"For $x > @$, by \eqref{a}, \[ x^3 + 1 > x + 1 . \]",
        "2",
        "0",
    ),
    "a reason on its own row": (
        r"\begin{align*} (a + b)^2 &= a^2 + 2ab + b^2 \\ &\text{(multiply out $c$)} \\ &\ge @ ab \end{align*}",
        "4",
        "5",
    ),
    "a sum within a later term": (
        r"\[ \sum_{i=1}^n a_i - 2 \sum_{k=1}^m \sum_{i=1}^n a_i = (1 - @ m) \sum_{i=1}^n a_i \]",
        "2",
        "3",
    ),
    "a distant range": (r"Assume $x < -40$. Then \[ x^2 + @ x > 0 \]", "40", "41"),
}


@pytest.mark.parametrize(("text", "right", "wrong"), PAPERS.values(), ids=PAPERS)
def test_a_step_is_proved_and_its_neighbour_is_not(text, right, wrong):
    assert_separates(text, right, wrong)
