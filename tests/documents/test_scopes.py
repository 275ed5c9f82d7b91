"""How far a hypothesis or a definition reaches. Each text proves its step with one filling, and not with the other."""

import pytest
from verdicts import verdict

ABSOLUTE = r" Then \[ z = 2|x| = 2x \]"
EVEN = r" Then \[ z = f(a) + f(-a) = 2 f(a) \]"
FILLER = " ".join(f"$u_{{{number}}} = w$." for number in range(310))
THEOREM = r"\begin{theorem}\label{t} Let $x > 0$. Then all is well. \end{theorem} \begin{lemma} More. \end{lemma} "

NEIGHBOURS = {
    "a sign that is withdrawn": ("Assume $x > 0$. We now allow negative $@$." + ABSOLUTE, "y", "x"),
    "either sign from now on": ("Assume $x > 0$. Now $x$ may be @." + ABSOLUTE, "large", "negative"),
    "no longer assumed": ("Assume $x > 0$. We no longer assume $@ > 0$." + ABSOLUTE, "y", "x"),
    "dropped without its name": ("Assume $x > 0$. We now @ this assumption." + ABSOLUTE, "use", "drop"),
    "assumed again": ("Let $x > 0$. We allow negative $x$. Now let $@ > 0$." + ABSOLUTE, "x", "y"),
    "a function that is brought in anew": ("Let $f(x) = x^2$. Let $@$ be any function." + EVEN, "g", "f"),
    "an example's function": (
        r"\section{A} \begin{example} Let $f(x) = x^2$. \end{example} @" + EVEN,
        "",
        r"\section{B}",
    ),
    "an example in the prose": (r"\section{A} @ $f(x) = x^2$. \section{B}" + EVEN, "Let", "As an example, let"),
    "an example within a sentence": ("We choose a value@ $x = 1$.\n" + ABSOLUTE, ",", ", e.g.,"),
    "a special case of a theorem": (
        r"\begin{lemma} @ $x = 1$, all is well. \end{lemma} \begin{proof}" + ABSOLUTE + r"\end{proof}",
        "If",
        "In particular, if",
    ),
    "a value after the conclusion": (
        r"\begin{lemma} @ It is simplest with $x = 1$. \end{lemma} \begin{proof}" + ABSOLUTE + r"\end{proof}",
        "",
        r"We have \[ y \le 1. \]",
    ),
    "a proof far from its theorem": (
        THEOREM + FILLER + r"\begin{proof}[Proof of @]" + ABSOLUTE + r"\end{proof}",
        r"Theorem \ref{t}",
        "the lemma",
    ),
    "a proof that names its theorem in brackets": (
        THEOREM + r"\begin{proof} (@ \ref{t})" + ABSOLUTE + r"\end{proof}",
        "Theorem",
        "Unlike",
    ),
    "an assumption from far back": (r"\begin{@} Let $x > 0$. \end{@}" + FILLER + ABSOLUTE, "assumption", "remark"),
    "a theorem and the last line of its proof": (
        r"\begin{theorem} Let $a \le @$. Then \[ a \le b \] \end{theorem} \begin{proof} So $2a \le 2b$. \end{proof}",
        "b - 1",
        "b + 1",
    ),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_only_what_is_in_force_proves_a_step(name):
    text, right, wrong = NEIGHBOURS[name]
    assert verdict(text.replace("@", right)) == "proved"
    assert verdict(text.replace("@", wrong)) != "proved"
