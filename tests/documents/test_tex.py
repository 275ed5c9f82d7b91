"""From LaTeX and Markdown to scopes and formulas."""

import json
from pathlib import Path

import pytest

from mfproofs.documents.loading import load, parse
from mfproofs.documents.model import Block, CrossReference, Hint, Prose, TexFormula, span
from mfproofs.errors import ClaimError


def spelt(tokens):
    return " ".join(token.text if token.kind == "symbol" else f"<{token.text}>" for token in tokens)


def formulas(document):
    return [spelt(formula.tokens) for formula in document.formulas()]


def parts(document, kind):
    return [part for part in document.root.walk() if isinstance(part, kind)]


def scopes(document, kind):
    return [scope for scope in parts(document, Block) if scope.kind == kind]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.mark.parametrize(
    ("preamble", "typed", "plain"),
    [
        (r"\newcommand{\f}[2][n]{#2_#1}", r"\f x + \f[k]{y}", "x_n + y_k"),
        (r"\newcommand\f{a}\renewcommand*\f{b}\providecommand\f{c}", r"\f", "b"),
        (r"\def\f(#1,#2){#2-#1}", r"\f(a,{b,c})", "b,c-a"),
        (r"\def\outerdef#1{\def\f##1{#1##1}}\outerdef a", r"\f b", "ab"),
        (r"\let\old\phi \let\phi\varphi \let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\makeatletter\def\sum{\DOTSI\sumop\slimits@}\makeatother", r"\sum \skew{2}\hat x", r"\sum \hat{x}"),
        (r"\newcommand\sym[2]{\newcommand{{#1}}{#2}}\sym{\f}{p}", r"\f", "p"),
        (r"\renewcommand\le{\leqslant}", r"a \le b \leq c", r"a \le b \le c"),
        (r"\def\a{1}\edef\b{\a}\def\a{2}", r"\a\b", "21"),
        (r"\def\a{1}{\def\a{2}\gdef\b{3}}", r"\a\b", "13"),
        (r"\DeclareMathOperator*{\amax}{arg\,max}", r"\amax", r"\operatorname{arg\,max}"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x}\abs[\big]y", r"\left|x\right|\left|y\right|"),
        (r"\DeclarePairedDelimiterX\ip[2]{[}{]}{#1,#2}", r"\ip*ab", r"\left[a,b\right]"),
        (r"\NewDocumentCommand\f{s o m}{\IfBooleanT{#1}{-}#3\IfValueT{#2}{_#2}}", r"\f x\f*[i]y", "x-y_i"),
        (r"\NewDocumentCommand\f{e{_^}}{\IfNoValueTF{#1}{0}{#1}}", r"\f_a+\f", "a+0"),
        (r"\newcommandx\f[2][2=]{#1\ifthenelse{\equal{#2}{}}{}{^#2}}", r"\f{a}\f{b}[2]", "ab^2"),
        (r"\makeatletter\def\f{\@ifstar{a}{b}}\makeatother", r"\f*\f", "ab"),
        (r"\makeatletter\@tfor\c:=AB\do{\expandafter\edef\csname c\c\endcsname{\c_0}}", r"\cA\cB", "A_0B_0"),
        (r"\newif\iflong\longtrue", r"\iflong a\iffalse b\else c\fi\else d\fi", "ac"),
        ("", r"\ifx\nowhere\undefined a\else b\fi \ifnum 2<1 c\fi \ifcase 1 d\or e\else f\fi", "ae"),
        (r"\ifsomepackage \def\f{a}\else \def\f{b}\fi \ifnotaswitch", r"\f\iff", r"b\iff"),
        (
            r"\def\({\left(}\def\){\right)}\def\part{\partial}\def\value{V}",
            r"\(\part\value\)",
            r"\left(\partial V\right)",
        ),
        (r"\makeatletter\def\small{\@setfontsize\small{9}}", r"\small a", "a"),
        (r"\usepackage{physics}", r"\sin[2](x)\log[y]\cos z", r"\sin^{2}(x)\log[y]\cos z"),
        ("", r"\left(a \over b\right)", r"\left(\frac ab\right)"),
        (r"\def\f{\ensuremath{x}}", r"\f^2", "x^2"),
        (r"\def\two{a+b}", r"\dfrac\two2 \sqrt[3]x", r"\frac{a+b}{2}\sqrt[3]{x}"),
        (r"\renewcommand\frac[2]{?}\renewcommand\vec{\mathbf}", r"\frac12\vec x", r"\frac{1}{2}\mathbf{x}"),
        (r"\usepackage{physics}", r"\qty(a(b))\abs*{c}", r"\left(a(b)\right)\left|c\right|"),
        (r"\usepackage{physics}", r"\pdv[2]{f}{x}", r"\frac{\partial^{2}f}{\partial x^{2}}"),
        (r"\usepackage{amsmath,commath}", r"\del[1]{a}", r"\left(a\right)"),
        ("", r"{a \over b+{\bf x}} {n \choose k}", r"{\frac{a}{b+{\mathbf{x}}}}{\binom{n}{k}}"),
        ("", r"a := b \stackrel{\rm def}{=} c \not= ...", r"a \coloneqq b \coloneqq c \ne \dots"),
        ("", r"\mathop{\mathrm{tr}}\nolimits \textbf{x}", r"\operatorname{tr}\boldsymbol{x}"),
        ("", "x₁² + A⁻¹ y¹⁰", "x_{1}^{2} + A^{-1} y^{10}"),
        ("", "a <= b >= c != d == e => f <=> g", r"a \le b \ge c \ne d = e \implies f \iff g"),
        ("", "<x,y>=n!=6", "<x,y> = n! = 6"),
        ("", r"α ≤ Ω − λ", r"\alpha \le \Omega - \lambda"),
        ("", r"\textcolor{red}{a}\phantom{=}\mkern-3mu\!\hspace{2cm}\displaystyle b", r"a\quad b"),
    ],
)
def test_what_is_typed_reduces_to_the_core_vocabulary(preamble, typed, plain):
    assert formulas(parse(f"{preamble} ${typed}$")) == formulas(parse(f"${plain}$")) != []


def test_the_core_vocabulary_is_as_the_model_says():
    text = r"$\tfrac1x \geq \unknown{y} \text{ if $z$, by \eqref{e}} \begin{dcases} 1 & 2 \end{dcases}$"
    expected = r"\frac { 1 } { x } \ge \unknown { y } <if> z <, by> <e> \begin{cases} 1 & 2 \end{cases}"
    assert formulas(parse(text)) == [expected]


def test_a_body_has_the_place_of_its_use_and_an_argument_its_own():
    document = parse("\\newcommand\\sq[1]{#1^2}\n  $a = \\sq{b} + c$")
    _, sign, b, power, two, _, c = next(document.formulas()).tokens
    assert (sign.place.line, sign.place.column) == (2, 6)
    assert [document.source(token.place) for token in (b, power, two)] == ["b", r"\sq{b}", r"\sq{b}"]
    assert (b.macro, power.macro) == ("", r"\sq")
    assert document.source(span([b, two, c])) == r"\sq{b} + c"


def test_a_display_is_cut_into_rows_and_cells():
    first, second = parse(r"""
        \begin{alignat*}{2}
          a &= \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \label{one} \\[2pt]
          [b] &= \substack{c \\ d} \tag{7} \nonumber \\
          \intertext{and so}
            &< e \tag{by \cite{k}}
        \end{alignat*}""").formulas()
    assert [(len(row.cells), row.labels, row.number) for row in first.rows] == [(2, ("one",), ""), (2, (), "7")]
    assert spelt(first.rows[1].cells[0]) == "[ b ]"
    assert (first.continues, second.continues, spelt(second.tokens)) == (False, True, r"< e \quad <by> <k>")


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{equation}\label{e}\begin{split} a &= b \\ &= c \end{split}\end{equation}",
        r"$$ \begin{array}{rl} a &= b \\ &= c \end{array} \label{e} $$",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a &= b \\ &= c \label{e}\ee",
        r"\newenvironment{m}[1]{\[\label{#1}\begin{aligned}}{\end{aligned}\]}\begin{m}{e} a &= b \\ &= c \end{m}",
    ],
)
def test_the_rows_of_an_inner_alignment_are_those_of_the_display(text):
    (formula,) = parse(text).formulas()
    assert formula.display
    assert [(spelt(row.tokens), row.labels) for row in formula.rows] == [("a = b", ("e",)), ("= c", ("e",))]


def test_what_is_not_printed_is_not_read():
    document = parse(r"""
        \documentclass{article} \title{$no$} \begin{document}
        % $no$
        5\% $a$ \verb|$no$| \url{x%y} $b$
        \begin{verbatim} $no$ % \end{verbatim}
        \begin{comment} $no$ \end{comment} \iffalse $no$ \fi\newcommand\fixme[1]{}\fixme{$no$}
        \begin{tikzpicture} \node {$no$}; \end{tikzpicture} $c$
        \end{document} $no$""")
    assert formulas(document) == ["a", "b", "c"]


def test_the_code_of_a_knitr_chunk_is_not_read():
    assert formulas(parse("$a$\n<<fit, echo=FALSE>>=\nfit$coef\n@\n$b$")) == ["a", "b"]


def test_a_dollar_sign_that_is_never_closed_costs_its_paragraph_only():
    assert formulas(parse("$a and \\def\\b{}\n\nso $c$"))[-1] == "c"


def test_proofs_are_linked_to_their_theorems():
    document = parse(r"""
        \newtheorem{lm}{Lemma} \newenvironment{myproof}{\begin{proof}}{\end{proof}}
        \begin{lm}[Name]\label{a} $a$ \end{lm}
        \begin{thm}\label{b} $b$ \end{thm} \begin{remark} $r$ \end{remark}
        \begin{myproof} $pb$ \end{myproof}
        \begin{lm} $c$ \end{lm}
        \noindent\textbf{Proof.} $pc$ $\square$ $outside$
        \section{Proof of Lemma~\ref{a}} \begin{proof} $pa$ \end{proof}
        \section{More} \begin{proof}[Another proof of \Cref{b}] $pb$ \end{proof} \begin{proof} $p$ \end{proof}""")
    a, b, remark, c = scopes(document, "theorem")
    assert [theorem.name for theorem in (a, b, remark, c)] == ["lemma", "theorem", "remark", "lemma"]
    assert [proof.proves for proof in scopes(document, "proof")] == [b, c, a, b, None]
    typed = scopes(document, "proof")[1]
    assert [spelt(part.tokens) for part in typed.parts if isinstance(part, TexFormula)] == ["p c", r"\square"]


def test_sections_and_items_nest():
    document = parse(r"\section{A}\subsection{B}\begin{itemize}\item $x$\item $y$\end{itemize}\section*{C}")
    first, second = document.root.parts
    assert [part.name for part in first.walk() if isinstance(part, Block)] == ["subsection", "itemize", "item", "item"]
    assert (second.title[0].text, second.parts) == ("C", [])


def test_prose_keeps_its_words_and_references():
    document = parse("By H\\\"older's \\emph{bound}~\\cref{a,b},\nlet $x$.\n\nNext")
    assert [prose.text for prose in parts(document, Prose)] == ["By Holder's bound ", ", let ", ".\nNext"]
    assert parts(document, CrossReference)[0].keys == ("a", "b")


def test_a_hint_is_read_through_the_macros_and_stands_where_it_was_typed():
    document = parse(r"""\def\lr{\eta} \def\marked#1{#1} \marked{$a$
        % mfproofs: assume $\lr \leq 1$
        $b$} \iffalse % mfproofs: given
        \fi \[ c % mfproofs: given
        \]""")
    order = [getattr(part, "verb", "") or spelt(part.tokens) for part in parts(document, TexFormula | Hint)]
    assert order == ["a", "assume", "b", "given", "c"]
    assert spelt(parts(document, Hint)[0].tokens) == r"\eta \le 1"


def test_inputs_and_local_packages_are_read_and_a_missing_one_is_noted(write):
    write("mine.sty", r"\newcommand\my@x{x}\newcommand\x{\my@x}")
    write("parts/one.tex", "\\documentclass[../main]{subfiles}\\begin{document}\n$\\x$ \\input two\n\\end{document}")
    write("parts/two.tex", r"$2$ \input{main} \endinput $no$")
    main = r"\documentclass{a}\usepackage{mine}\begin{document}\subfile{parts/one}\include{lost}$3$\end{document}"
    document = load(write("main.tex", main))
    assert [(formula.place.file, spelt(formula.tokens)) for formula in document.formulas()] == [
        (str(Path("parts/one.tex")), "x"),
        (str(Path("parts/two.tex")), "2"),
        ("main.tex", "3"),
    ]
    assert [notice.message.split(",")[0] for notice in document.notices] == [
        "main.tex is already being read",
        "cannot find lost",
    ]


def test_a_class_cannot_change_what_a_standard_command_means(write):
    write("journal.cls", r"\renewcommand\bf{\csname bf\endcsname}\newcommand\own{y}")
    document = load(write("a.tex", r"\documentclass{journal}\begin{document}${\bf x} \own$"))
    assert (formulas(document), document.notices) == ([r"{ \mathbf { x } } y"], [])


def test_a_string_can_input_no_file(write):
    write("near.tex", "$x$")
    assert formulas(parse(r"\input{near}")) == []


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbfa\r\n\xc3\xa9 $x = 1$\r\n", b"a\n\xe9 $x = 1$", b"a\r\xe9 $x = 1$"])
def test_line_ends_and_encodings_move_no_place(write, saved):
    sign = next(load(write("a.tex", saved)).formulas()).tokens[1]
    assert (sign.text, sign.place.line, sign.place.column) == ("=", 2, 6)


def test_utf_16_is_refused_and_not_passed_as_a_paper_with_no_steps(write):
    with pytest.raises(ClaimError, match="UTF-16"):
        load(write("a.tex", "$x = 1$".encode("utf-16")))


@pytest.mark.parametrize("endless", [r"\def\a{\a}", r"\def\a{\a x}", r"\def\a{\b}\def\b{\a}", r"\def\a#1{\a{#1#1}}"])
def test_a_macro_that_never_ends_costs_only_its_uses(endless):
    document = parse(endless + r" $\a y$ and $z = 1$ and $\a$")
    assert formulas(document)[-2:] == ["z = 1", r"\a"]
    assert "without end" in document.notices[0].message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\begin{proof}x" * 200, "environments are open"),
        (r"\expandafter" * 3000, "nested too deeply"),
        (r"\item[" * 3000, "brackets are left open"),
        (r"\[ x = x = x = x = x \]" * 5001, "20,000 displayed relations"),
        ("x" * 5_000_001, "more than 5,000,000 characters"),
    ],
    ids=["environments", "commands", "brackets", "relations", "size"],
)
def test_past_a_limit_the_document_is_refused(text, cause):
    with pytest.raises(ClaimError, match=cause):
        parse(text)


MARKDOWN = r"""---
title: $no$
---
\newcommand{\half}{\frac12}
# Costs $5 or 10%

**Lemma 1.** Let `$no$` and [a link](to/$no$) have $a_1 < b_1$.

**Proof:** by @eq-one,
```{r}
data$no$x
```
<!-- mfproofs: assume a > 0 -->
$$
\begin{align} a &= \half \\ &< 1 \end{align}
$$ {#eq-one}

# More
::: {#thm-main}
```math
c = d
```
:::
"""


def test_markdown_has_the_structure_that_latex_would():
    document = parse(MARKDOWN, markdown=True)
    assert formulas(document) == ["a _ 1 < b _ 1", r"a = \frac { 1 } { 2 } < 1", "c = d"]
    display = list(document.formulas())[1]
    assert [(row.labels, row.cells[1][0].place[1:3]) for row in display.rows] == [
        (("eq-one",), (15, 18)),
        (("eq-one",), (15, 30)),
    ]
    lemma, theorem = scopes(document, "theorem")
    assert (scopes(document, "proof")[0].proves, theorem.labels) == (lemma, ["thm-main"])
    assert [hint.text for hint in parts(document, Hint)] == ["a > 0"]


def test_the_marks_of_a_quotation_are_no_relations():
    assert formulas(parse("> $$\n> x\\_1\n> = 0\n> $$\n\n$$\ny\n> 0 $$", markdown=True)) == ["x _ 1 = 0", "y > 0"]


def test_a_notebook_s_formula_has_the_line_that_it_has_in_the_file(write):
    cells = [
        {"cell_type": "code", "source": ["'$no$'"]},
        {"cell_type": "markdown", "source": ["Then\n", "$$\\alpha = 1$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (formula,) = load(write("a.ipynb", text)).formulas()
    assert "alpha" in text.split("\n")[formula.place.line - 1]
    assert formulas(load(write("b.ipynb", json.dumps({"cells": cells})))) == [r"\alpha = 1"]
    with pytest.raises(ClaimError, match="not a Jupyter notebook"):
        load(write("c.ipynb", "[1]"))
