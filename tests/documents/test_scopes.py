"""How far a hypothesis or a definition reaches. Each text proves its step with one filling, and not with the other."""

import pytest
from verdicts import assert_separates

ABSOLUTE = r" Then \[ z = 2|x| = 2x \]"
EVEN = r" Then \[ z = f(a) + f(-a) = 2 f(a) \]"
FILLER = " ".join(f"$u_{{{number}}} = w$." for number in range(310))
THEOREM = r"\begin{theorem}\label{t} Let $x > 0$. Then all is well. \end{theorem} \begin{lemma} More. \end{lemma} "

NEIGHBOURS = {
    "a lemma that repeats the chain of its proof": (
        r"\begin{proof}[Proof of Lemma \ref{l}] Let $s = (a + b)^2$. Then \[ s = (b + a)^2 \le @ \] \end{proof}"
        r"\begin{lemma}\label{l} We have \[ s/2 \le (@)/2 \] \end{lemma}",
        "2a^2 + 2b^2",
        r"2 g(a) + 2 g(b)",
    ),
    "a step that repeats a chain": (
        r"We have \[ (a + b)^2 = (b + a)^2 \le @ \] Some text. So \[ (a + b)^2 \le @ \]",
        "2a^2 + 2b^2",
        "2 g(a) + 2 g(b)",
    ),
    "a value that trails its clause": (r"@ $w = 1$, as said. So \[ z = 2 w + c = 2 + c \]", "Now if", "It is safe if"),
    "a function that a theorem takes in general": (
        r"Let $f(x) = x^2$. \begin{lemma} If $@$ is convex, so be it. \end{lemma} \begin{proof}"
        + EVEN
        + r"\end{proof}",
        "g",
        "f",
    ),
    "what follows a condition": (
        r"\begin{lemma} If $c < 1$@ $a \le b$@. \end{lemma} \begin{proof} \[ 2a \le 2b \] \end{proof}",
        " and",
        ",",
    ),
    "the formula that ends a theorem": (
        r"\begin{lemma} Let $c = 1$, \[ a \le b. \] @ \end{lemma} \begin{proof} \[ 2a \le 2b \] \end{proof}",
        "Then all is well. So it is.",
        "",
    ),
    "what a theorem's subject satisfies": (
        r"\begin{lemma} @ the output satisfies \[ a \le b \] \end{lemma} \begin{proof} \[ 2a \le 2b \] \end{proof}",
        "Suppose that",
        "If it stops,",
    ),
    "a constant that is said to exist": (
        r"\begin{lemma} @ there is a $b$ such that \[ a \le b \] \end{lemma} \begin{proof} \[ 2a \le 2b \] \end{proof}",
        "Suppose that",
        "Then",
    ),
    "a display after a participle": (r"Defining $c = a + b$@ \[ d = c^2 \]", " and $d = (a + b)^2$,", " and"),
    "a bound on a norm": (r"Assume $@ \le C$. So \[ a \le a + C \]", r"\|x\|", "x"),
    "hypotheses that are taken over": (
        THEOREM
        + r"\begin{lemma} @ Theorem \ref{t}, all is well. \end{lemma} \begin{proof}"
        + ABSOLUTE
        + r"\end{proof}",
        "Under the assumptions of",
        "Unlike in",
    ),
    "a conclusion is not taken over": (
        r"\begin{theorem}\label{t} @ \[ a \le b \] \end{theorem} \begin{lemma} Under the assumptions of"
        r" Theorem \ref{t}, all is well. \end{lemma} \begin{proof} \[ 2a \le 2b \] \end{proof}",
        "Assume",
        "We have",
    ),
    "a condition within a definition": (
        r"\begin{@} Let it be called good if $x > 0$. \end{@}" + "\n\nOne.\n\nTwo." + ABSOLUTE,
        "assumption",
        "definition",
    ),
    "a function that a theorem presents": (
        r"\begin{lemma} @ $f(x) = x^2$ here. \end{lemma} \begin{proof}" + EVEN + r"\end{proof}",
        "Take the function",
        "Surely",
    ),
    "a constant beside a conclusion": (
        r"\begin{lemma} \[ y \le @, \qquad c = ab \] \end{lemma} \begin{proof} \[ z = 2ab = 2c \] \end{proof}",
        "c",
        "a",
    ),
    "a name that is defined just once": (
        r"\begin{proof} Let $\bar y = a + b$. \end{proof} \begin{proof} Let $@ = a$. \end{proof}"
        r" \[ z = 2a + 2b = 2 \bar y \]",
        r"\hat y",
        r"\bar y",
    ),
    "the input of an algorithm": (r"\begin{algorithm} @ $x > 0$. \end{algorithm}" + ABSOLUTE, "Input:", "Stop if"),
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
    assert_separates(*NEIGHBOURS[name])
