"""Whatever a document holds, it gets verdicts or a `ClaimError`, and its text stays text."""

import re
import unicodedata
from contextlib import suppress
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mfproofs.documents.deciding.alarms import slips
from mfproofs.documents.deciding.decide import decide_step
from mfproofs.documents.loading import parse
from mfproofs.documents.repairs import repair
from mfproofs.documents.steps import each_step, finding, steps
from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.language.relations import is_statement
from mfproofs.papers import diagnostics, page
from mfproofs.papers.pasted import read_any
from mfproofs.papers.results import CheckedStep, DecidedSteps
from mfproofs.provers.outcome import Outcome
from mfproofs.views import rows

STRUCTURE = r"""
    { } { } $ $$ \[ \] \( \) [ ] ( ) # #1 ## % & \\ ^ _ * = , x 1 é \a \b \def \edef \let \newcommand \newenvironment
    \NewDocumentCommand \newcommandx \DeclarePairedDelimiterX \newtheorem \begin \end {align} {proof} {array} {a} {o}
    {verbatim} {document} {restatable} \documentclass \usepackage {physics} \qty \frac \sqrt \text \textbf \over \bf
    \hat \label \tag \ref \intertext \section \item \footnote \if \ifx \ifnum \ifcase \else \fi \newif \csname
    \endcsname \expandafter \ifthenelse \equal \input \kern \hspace \verb \left \right \overset \mathop \forcsvlist
    ``` ::: **Proof** <!-- --> %mfproofs: assume {d} {r} {e} {u} \@for \do \unless \NewEnviron \BODY \declaretheorem \
""".split()  # noqa: SIM905
MATHEMATICS = r"""
    x y n i f A X e d T 0 1 2 0.5 ² + + - - = = < \le \ne := \in \sim \to \propto \succeq \approx , . ; : ! ' / | \| ^ _
    ( ) [ ] { } \{ \} {} () & \\ \quad \, \cdot \times \dots \infty \pi \top \sum \sum_{i=1}^n \prod_i \int \int_0^1
    dx \partial \partial_x \frac{d}{dx} \nabla \frac \binom \sqrt \log \exp \sin \max \arg \lim_{n\to\infty} \sup_x \det
    \mathbb{E} \mathbb{R} \Pr \mathcal{N} O \operatorname{Var} \operatorname{tr} \mathbf{1} \hat \bar \mid \forall
    \implies \left( \right) \left. \right| \langle \rangle \lfloor \rfloor \begin{pmatrix} \end{pmatrix} \begin{cases}
    \end{cases} \text{if} \text{const} \label{a} \eqref{a} \underbrace \substack \cup x_i f(x) (0,1) ^2 ^{-1} _{i,j}
""".split()  # noqa: SIM905
MARKUP = [
    *("<script>", "<img src=x onerror=y>", '"><b>', "&lt;u&gt;", r"\text{<u>}", r"\unicode{3C}", "[red]", "{{ 1 }}"),
    *("\x1b[2J", "\x9b", "\x00", "\r", "\u202e", "\u2028", r"\href{javascript:x}{y}", r"\tag{<u>}"),
]
PROSE = ["Let", "be convex.", "be independent.", "where", "for all", "so", "Assume", "be a matrix", "\n\n"]

TAGS = re.compile(r"m[a-z]+|h[1-5]|d[dlt]|[abip]|div|span|code|del|ins|wbr|ul|li|article|details|summary|small|header")
PAPER = (Path(__file__).parents[2] / "docs" / "paper.tex").read_text()


def soup(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map(" ".join)


formulas = soup(MATHEMATICS, 8)
displays = st.builds(r"\[ {} = {} \]".format, formulas, soup(MATHEMATICS + MARKUP, 8))
articles = st.lists(displays | formulas.map("${}$".format) | st.sampled_from(PROSE), max_size=8).map(" ".join)


@st.composite
def mutations(draw, text):
    """A document with a few stretches dropped, doubled or replaced."""
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 12))
        new = draw(st.sampled_from(["", 2 * text[start:end]]) | st.sampled_from(STRUCTURE + MATHEMATICS + MARKUP))
        text = text[:start] + new + text[end:]
    return text


def only_read(problem, _):
    read(problem.claim, problem.assume, problem.let, problem.random)
    return Outcome(reason="not tried")


class Body(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert TAGS.fullmatch(tag)
        assert all(value.startswith("#") for name, value in attributes if name.startswith(("src", "on", "href")))


def go_through(text, markdown=False, is_wanted=bool):
    """All that `check` and `report` do, but for the provers."""
    try:
        document = parse(text, markdown=markdown)
        found = list(each_step(document, is_wanted))
    except ClaimError:
        return
    lines = text.split("\n")
    for place in (token.place for formula in document.formulas() for token in formula.tokens):
        assert 0 <= place.start < place.end <= len(text)
        assert lines[place.line - 1][place.column - 1 :][:1] == text[place.start].strip("\n")
    checks = []
    for step in found:
        decision = decide_step(step.job, 0.123, only_read)  # Decisions are remembered by their timeout.
        checks.append(CheckedStep("id", document, step, finding(document, step, decision), 0))
        for slip in islice(slips.plain(step.job.goal), 20):
            repair(document, step.formula.tokens, step.place, slip.edit)
    paper = DecidedSteps(("a.tex",), tuple(checks), tuple(document.notices), 0)
    shown = [*(line for check in checks for line in diagnostics.step_rows(check)), *diagnostics.closing_rows(paper)]
    for line in shown:
        assert not {unicodedata.category(sign) for sign in rows.plain([line])} & {"Cc", "Cf", "Zl", "Zp"}
    Body().feed(page.report(paper).partition('<main class="document">')[2].rpartition("</main>")[0])


@settings(max_examples=100)
@given(soup([*STRUCTURE, *MARKUP, "\n", "\n\n"], 40).map(lambda text: text.replace("{ ", "{")), st.booleans())
def test_any_run_of_commands(text, markdown):
    go_through(text, markdown)


@given(articles)
@example(rf"\section{{{' '.join(MARKUP)}}} \[ x = \text{{{' '.join(MARKUP)}}} \] \input{{{' '.join(MARKUP)}}}")
@example(r"\[ \ell_{\text{sum}} = \sqrt{} + \det{,} \] \[ \begin{cases} . \end{cases} = \begin{cases}\end{cases} \]")
@example(r"\[ x = y^T \Pr(x_i > 1) \] \[ \|\arg\lim_x x\| = 2^① \]")
def test_any_formulas(text):
    go_through(text)


@settings(max_examples=10)
@given(mutations(PAPER))
def test_a_damaged_paper(text):
    go_through(text)


@given(st.builds("$ {} = {} $".format, formulas, formulas))
def test_any_pasted_formula(text):
    with suppress(ClaimError):
        assert is_statement(read_any(text).claim)


@pytest.mark.parametrize(
    ("side", "cause"),
    [
        ("x/" * 1500, "60 levels"),
        (r"\partial_x " * 600, "60 levels"),
        ("9" * 5000, "1,000 digits"),
    ],
    ids=["strokes", "derivatives", "digits"],
)
def test_a_side_past_a_limit_is_unread_and_costs_no_other_step(side, cause):
    first, second = steps(parse(rf"\[ y = {side} x \] \[ (z + z) z = 2 z^2 \]"))
    assert cause in decide_step(first.job).reason
    assert decide_step(second.job).verdict == "proved"


def test_equations_that_each_cite_the_last_twice_do_not_double_for_ever():
    text = "".join(rf"\[ x = y + \eqref{{{k}}} \eqref{{{k}}} \label{{{k + 1}}} \]" for k in range(60))
    assert max(step.job.goal.size for step in steps(parse(text))) < 2100


def test_a_very_long_chain_keeps_each_of_its_links():
    found = steps(parse(r"\[ 0 " + "".join(f"< {k}" for k in range(1, 120)) + r"\]"))
    assert [step.job.goal.parts[0].text for step in found] == [str(k) for k in range(119)]
