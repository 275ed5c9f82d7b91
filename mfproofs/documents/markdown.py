r"""Markdown, R Markdown, Quarto, MyST and notebooks, as the tokens that the same text would have in LaTeX.

Mathematics and definitions of macros are TeX already. A heading becomes `\section`, and a fenced `div` or a paragraph
that starts with **Theorem** or **Proof** becomes an environment. Code and front matter are passed over.
"""

import json
import re
from collections.abc import Iterator

from mfproofs.documents.model import FileSpan, TexToken
from mfproofs.documents.tex.environments import HEADINGS
from mfproofs.documents.tex.lexer import PARAGRAPH, SPACE, Lexer, TexFile
from mfproofs.documents.tex.structure import SECTIONS
from mfproofs.errors import ClaimError

_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n)(?s:.))"
# Groups are atomic, as before Python 3.11.5 a possessive repeat of a group may miss a match.
_PIECE = re.compile(
    rf"""
      (?P<front> \A---[ \t]*\n (?s:.*?) \n(?:---|\.\.\.)[ \t]*$ )
    | ^[ \t>]* (?P<fence>```++|~~~++) (?P<language>[^`\n]*+) \n (?P<code>(?s:.*?)) (?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | <!-- \s*+ (?:mfproofs\s*+:\s*+(?P<hint>.*?\S)\s*+-->|(?s:.*?)(?:-->|\Z))
    | ^[ \t]* %+ [ \t]* mfproofs [ \t]*:[ \t]* (?P<tex_hint>.*)
    | ^(?P<level>\#{{1,6}}) [ \t]+ (?P<heading>.*)
    | ^:::+ [ \t]* (?P<div>.*)
    | ^(?:\*\*|__|\*|_) (?P<lead>(?i:theorem|lemma|proposition|corollary|claim|proof)) \b [^*_\n]{{0,80}} [*_]+
    | ^[ \t]* (?P<bullet>[-*+]|\d{{1,3}}[.)]) [ \t]
    | \{{(?:eq|ref|prf:ref)\}}`(?P<role>[^`\n]+)`
    | \$` (?P<quoted>[^`\n]+) `\$
    | (?P<ticks>`++) {_IN_PARAGRAPH}{{1,2000}}? (?P=ticks)
    | (?P<display> \$\$ (?s:.{{1,20000}}?) \$\$ ) (?:[ \t]*(?:\{{\#|\()(?P<label>[-\w:.]+)(?:\}}|\)[ \t]*$))?
    | (?P<tex>
          \$ (?>(?:\\.|(?!\$){_IN_PARAGRAPH}){{1,1000}}) \$(?!\d)
        | \\\[ (?>(?:[^\\]|\\[^][]){{1,20000}}) \\\] | \\\( {_IN_PARAGRAPH}{{1,1000}}? \\\)
        | \\begin\{{(?P<environment>[a-zA-Z]+\*?)\}} (?s:.{{0,20000}}?) \\end\{{(?P=environment)\}}
        | \\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator|DeclarePairedDelimiter)\b .*
        | \\(?:eqref|ref|label|cite[pt]?|input|usepackage)\{{[^{{}}\n]*\}} )
    | (?: \\@ref\((?P<bookdown>[^()\n]*)\) | (?<!\w)@(?P<quarto>(?:eq|thm|lem|prp|cor|def)-[-\w]*\w) )
    | \]\([^()\s]*\) | </?[a-zA-Z][^<>\n$]{{0,200}}> | [*_\[\]{{}}] | ^>
    | (?P<paragraph> \n\s*\n )
    | \\? (?P<character>(?s:.))
    """,
    re.VERBOSE | re.MULTILINE,
)
_DIRECTIVE = re.compile(
    r"\{(prf:\w+|admonition|note|tip|hint|important|warning|caution|attention|dropdown|toggle|exercise|solution)\}"
)
"""Those of MyST that hold prose."""

_OPTION = re.compile(r"[ \t]*:([-\w]+):(.*)\n")
_QUOTATION = re.compile(r"[ \t>]*>")
_ESCAPED = {"$": r"\$", "&": r"\&", "{": r"\{", "}": r"\}", "\\": SPACE, "~": SPACE}


def markdown_tokens(source: TexFile, hints: list[FileSpan]) -> Iterator[TexToken]:
    return _Translator(source, hints).tokens(0, len(source.text))


class _Translator:
    def __init__(self, source: TexFile, hints: list[FileSpan]) -> None:
        self.source, self.hints = source, hints
        self.lead = ""
        self.divs: list[str] = []

    def tokens(self, start: int, end: int) -> Iterator[TexToken]:
        for match in _PIECE.finditer(self.source.text, start, end):
            place = self.source.place(*match.span())
            for piece in self._pieces(match):
                yield TexToken(piece, place) if isinstance(piece, str) else piece

    def _tex(self, start: int, end: int) -> Iterator[TexToken]:
        """Without the marks of a block quotation, which would read as `>`, and without Markdown's own escapes."""
        text = self.source.text
        is_quoted = _QUOTATION.match(text, start - self.source.place(start, end).column + 1)
        for token in Lexer(self.source, self.hints, start, end):
            place = token.place
            if not (is_quoted and _QUOTATION.fullmatch(text, place.start - place.column + 1, place.end)):
                yield token._replace(text=token.text[1]) if token.text in (r"\_", r"\*") else token

    def _pieces(self, match: re.Match[str]) -> Iterator[TexToken | str]:
        if character := match["character"]:
            yield SPACE if character.isspace() else _ESCAPED.get(character, character)
        elif match["paragraph"] or match["bullet"]:
            yield PARAGRAPH
        elif match["tex"]:
            yield from self._tex(*match.span())
        elif match["display"]:
            yield from self._display(match.start() + 2, match.end("display") - 2, match["label"])
        elif match["quoted"]:
            yield r"\("
            yield from self._tex(*match.span("quoted"))
            yield r"\)"
        elif match["fence"] and match["language"].strip(" {}") == "math":
            start, label = self._options(*match.span("code"))
            yield from self._display(start, match.end("code"), label)
        elif match["fence"] and (directive := _DIRECTIVE.match(match["language"].strip())):
            yield from self._directive(directive[1], *match.span("code"))
        elif match["front"]:
            for definition in re.finditer(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator|usepackage).*", match[0]):
                yield from self._tex(*definition.span())
        elif match["hint"] or match["tex_hint"]:
            self.hints.append(self.source.place(*match.span("hint" if match["hint"] else "tex_hint")))
        elif key := match["bookdown"] or match["quarto"] or match["role"]:
            yield from _command(r"\ref", key)
        elif match["level"]:
            yield from self._end_lead()
            yield from ("\\" + SECTIONS[len(match["level"])], "{")
            yield from self.tokens(*match.span("heading"))
            yield "}"
        elif match["lead"]:
            yield from self._end_lead()
            self.lead = match["lead"].lower()
            yield from (*_command(r"\begin", self.lead), r"\relax")
        elif match["div"] is not None:
            yield from self._div(match["div"])

    def _display(self, start: int, end: int, label: str | None) -> Iterator[TexToken | str]:
        yield from _command(r"\begin", "displaymath")
        yield from (token for token in self._tex(start, end) if token.text != PARAGRAPH)
        if label:
            yield from _command(r"\label", label)
        yield from _command(r"\end", "displaymath")

    def _options(self, start: int, end: int) -> tuple[int, str]:
        """Where the body of a MyST directive starts, and its label."""
        label = ""
        while option := _OPTION.match(self.source.text, start, end):
            start, label = option.end(), option[2].strip() if option[1] in ("label", "name") else label
        return start, label

    def _directive(self, name: str, start: int, end: int) -> Iterator[TexToken | str]:
        start, label = self._options(start, end)
        yield from self._div(f"{name} #{label}")
        yield from self.tokens(start, end)
        yield from self._div("")

    def _end_lead(self) -> Iterator[str]:
        if self.lead:
            yield from _command(r"\end", self.lead)
        self.lead = ""

    def _div(self, attributes: str) -> Iterator[str]:
        if not attributes.strip():
            yield from _command(r"\end", self.divs.pop()) if self.divs else ()
            return
        words = re.findall("[a-z]+", attributes.lower())
        self.divs.append(next((word for word in words if word in HEADINGS or word == "proof"), "quote"))
        yield from (*_command(r"\begin", self.divs[-1]), r"\relax")
        if label := re.search(r"#([-\w:.]+)", attributes):
            yield from _command(r"\label", label[1])


def _command(name: str, argument: str) -> tuple[str, ...]:
    return (name, "{", *argument, "}")


def notebook_text(name: str, text: str) -> str:
    """The Markdown cells of a notebook, each line under the number that it has in the notebook's own file."""
    try:
        cells = [cell["source"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        cells = ["".join(cell).splitlines() for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ClaimError(f"{name} is not a Jupyter notebook of format 4") from None
    starts = _markdown_starts(text)
    lines: list[str] = []
    for index, cell in enumerate(cells):
        start = starts[index] if len(starts) == len(cells) else 0
        lines += [""] * max(start - len(lines), 1 if lines else 0) + cell
    return "\n".join(lines)


def _markdown_starts(text: str) -> list[int]:
    """For each Markdown cell, the lines before its first. Jupyter writes a cell's type before its source."""
    starts, markdown = [], False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith('"cell_type"'):
            markdown = '"markdown"' in line
        elif markdown and line.lstrip().startswith('"source"'):
            starts.append(number if line.rstrip().endswith("[") else number - 1)
            markdown = False
    return starts
