"""The tokens that are still to be read, and the ways in which TeX takes arguments from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from mfproofs.documents.model import FileSpan, TexToken
from mfproofs.documents.tex.lexer import PARAGRAPH, SPACE

DEPTH = {"{": 1, "}": -1}


@dataclass
class Frame:
    """A file that is being read, or with no `name` a list of tokens. `pending` comes first, from its end."""

    name: str = ""
    rest: Iterator[TexToken] = field(default_factory=lambda: iter(()))
    pending: list[TexToken] = field(default_factory=list)


class Stream:
    """A stack of frames. No argument runs past the end of its frame, so a stray brace costs one file at most."""

    def __init__(self) -> None:
        self.frames = [Frame()]
        self.hints: list[FileSpan] = []
        self.last: FileSpan | None = None
        self.read = 0
        self.pushed = 0

    def peek(self) -> TexToken | None:
        frame = self.frames[-1]
        if not frame.pending:
            if (token := next(frame.rest, None)) is None:
                return None
            self.read += 1
            frame.pending.append(token)
        return frame.pending[-1]

    def take(self) -> TexToken | None:
        if (token := self.peek()) is not None:
            self.frames[-1].pending.pop()
            if token.text != SPACE:
                self.last = token.place
        return token

    def push(self, tokens: Sequence[TexToken]) -> None:
        self.pushed += len(tokens)
        self.frames[-1].pending.extend(reversed(tokens))

    @contextmanager
    def only(self, tokens: Sequence[TexToken]) -> Iterator[None]:
        """For a while, let the stream hold these tokens and end after them."""
        depth, last = len(self.frames), self.last
        self.frames.append(Frame())
        self.push(tokens)
        try:
            yield
        finally:
            del self.frames[depth:]
            self.last = last

    def skip_spaces(self) -> None:
        while (token := self.peek()) and token.text == SPACE:
            self.take()

    def sees(self, text: str) -> bool:
        """Whether this comes next, or after one space."""
        token = self.peek()
        if token and token.text == SPACE != text:
            self.take()
            found = (after := self.peek()) is not None and after.text == text
            if not found:
                self.push([token])
            return found
        return token is not None and token.text == text

    def accept(self, text: str) -> TexToken | None:
        return self.take() if self.sees(text) else None

    def group(self) -> list[TexToken]:
        """The next token, or the next group with its braces."""
        self.skip_spaces()
        tokens: list[TexToken] = []
        depth = 0
        while (token := self.peek()) and (depth or token.text != "}"):
            self.take()
            tokens.append(token)
            depth += DEPTH.get(token.text, 0)
            if not depth:
                break
        return tokens

    def argument(self) -> list[TexToken]:
        return unbraced(self.group())

    def until(self, delimiter: Sequence[str], opener: str = "") -> list[TexToken] | None:
        """What stands before a delimiter, outside braces. If the paragraph has none, nothing is taken.

        Each `opener` on the way uses up one delimiter, so that brackets can nest.
        """
        tokens: list[TexToken] = []
        depth, nested, last, size = 0, 0, self.last, len(delimiter)
        while token := self.take():
            tokens.append(token)
            if not depth and token.text == delimiter[-1] and [t.text for t in tokens[-size:]] == list(delimiter):
                if not nested:
                    return unbraced(tokens[:-size])
                nested -= 1
            elif not depth and token.text == opener:
                nested += 1
            depth += DEPTH.get(token.text, 0)
            if depth < 0 or (token.text == PARAGRAPH and not depth):
                break
        self.push(tokens)
        self.last = last
        return None

    def optional(self, opener: str = "[", closer: str = "]") -> list[TexToken] | None:
        last = self.last
        if not (start := self.accept(opener)):
            return None
        if (tokens := self.until([closer], opener)) is None:
            self.push([start])
            self.last = last
        return tokens


def unbraced(tokens: list[TexToken]) -> list[TexToken]:
    """The tokens without a pair of braces that encloses them all."""
    if not tokens or tokens[0].text != "{":
        return tokens
    depth = 0
    for index, token in enumerate(tokens):
        depth += DEPTH.get(token.text, 0)
        if not depth:
            return tokens[1:-1] if index == len(tokens) - 1 else tokens
    return tokens[1:]
