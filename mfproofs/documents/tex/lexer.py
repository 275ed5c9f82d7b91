r"""Text to tokens, as TeX cuts it, each with its place.

>>> [token.text for token in Lexer(TexFile("a.tex", "\\alpha  x^2 % a comment\n\n"), [])]
['\\alpha', 'x', '^', '2', ' ', '\\par']
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from mfproofs.documents.model import FileSpan, TexToken

SPACE, PARAGRAPH = " ", r"\par"

_TOKEN = r"""
      (?P<verbatim> \\(?:verb\*?|lstinline(?:\[[^]\n]{0,200}\])?) (?P<fence>[^a-zA-Z\s{]) .{0,500}? (?P=fence)
                  | \\(?:url|href|lstinline) \{[^{}\n]{0,2000}\}
                  | (?m: ^<<.*>>=.*\n (?:.*\n){0,1000}? \x40 ) )
    | (?P<word> \\[a-zA-Z@]+ ) [^\S\n]* (?: \n [^\S\n]*+ (?!\n) )?
    | (?P<symbol> \\(?s:.) )
    | (?P<comment> %.* ) (?: \n [^\S\n]*+ (?!\n) )?
    | (?P<paragraph> [^\S\n]*+ \n [^\S\n]*+ \n \s* )
    | (?P<space> \s+ )
    | (?s:.)
"""
_IN_PACKAGES, _IN_TEXT = re.compile(_TOKEN, re.VERBOSE), re.compile(_TOKEN.replace("@", ""), re.VERBOSE)
HINT = re.compile(r"%+\s*mfproofs\s*:\s*(.*)", re.IGNORECASE)


class TexFile:
    """The text of a file."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.is_programming = name.endswith((".sty", ".cls", ".def", ".clo")) or r"\makeatletter" in text
        self._lines = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def place(self, start: int, end: int) -> FileSpan:
        line = bisect_right(self._lines, start)
        return FileSpan(self.name, line, start - self._lines[line - 1] + 1, start, end)


class Lexer(Iterator[TexToken]):
    """The tokens of a stretch of a file. The places of the hints that it passes are added to `hints`.

    Category codes are LaTeX's own, but that `@` is a letter in all of a file if it is in any part.
    """

    def __init__(self, source: TexFile, hints: list[FileSpan], start: int = 0, end: int | None = None) -> None:
        self.source, self.hints, self.position = source, hints, start
        self.end = len(source.text) if end is None else end
        self.pattern = _IN_PACKAGES if source.is_programming else _IN_TEXT

    def __next__(self) -> TexToken:
        while match := self.pattern.match(self.source.text, self.position, self.end):
            start, self.position = match.span()
            kind = match.lastgroup
            if kind == "comment":
                if hint := HINT.match(self.source.text, start, match.end(kind)):
                    self.hints.append(self.source.place(*hint.span(1)))
            elif kind != "verbatim":
                text = match[kind or 0]
                return TexToken(_spelling(kind, text), self.source.place(start, start + len(text)))
        raise StopIteration

    def skip_to(self, text: str) -> None:
        """Pass over everything before `text`, as a verbatim environment does."""
        found = self.source.text.find(text, self.position, self.end)
        self.position = self.end if found < 0 else found


def _spelling(kind: str | None, text: str) -> str:
    if kind == "space":
        return SPACE
    if kind == "paragraph":
        return PARAGRAPH
    return r"\," if kind == "symbol" and text[1].isspace() else text


def spell(tokens: Iterable[TexToken]) -> str:
    """The texts of tokens, run together: a name, a label or a number."""
    return "".join(token.text for token in tokens).strip()


def is_command(token: TexToken) -> bool:
    return token.text[0] == "\\" and len(token.text) > 1


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
