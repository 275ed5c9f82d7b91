"""Places in a user's text, and errors that point at them. Echoed text never holds a control character."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from mfproofs.errors import ClaimError
from mfproofs.terms.tree import Expr

_CONTEXT = 45
"""How many characters are shown on each side of a place, and of the place itself."""


@dataclass(frozen=True)
class Source:
    """One piece of input. `label` says which: "the claim", "assumption 2", "let `t`"."""

    text: str
    label: str


class Place(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """What was typed here, on one line, and cut short if it is long."""
        return shortened(self.source.text[self.start : self.end])

    def through(self, last: "Place") -> "Place":
        return Place(self.source, self.start, last.end)

    def error(self, message: str) -> ClaimError:
        """The error that says `message`, above the line with this place underlined.

        >>> print(Place(Source("1 + 2x", "the claim"), 4, 6).error("write `2*x`."))
        In the claim: write `2*x`.
            1 + 2x
                ^^
        """
        text = self.source.text
        before = printable(text[: self.start].rpartition("\n")[2])
        line = text[self.start :].partition("\n")[0]
        width = min(self.end - self.start, _CONTEXT)
        marked, after = printable(line[:width]), printable(line[width:])
        before = before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:]
        after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "..."
        carets = " " * len(before) + "^" * max(len(marked), 1)
        return ClaimError(f"In {self.source.label}: {printable(message)}\n    {before}{marked}{after}\n    {carets}")


class TreeError(ClaimError):
    """A fault found in a tree, away from its text. The reader reports it at the place where `node` was typed."""

    def __init__(self, message: str, node: Expr) -> None:
        super().__init__(message)
        self.node = node

    def __reduce__(self) -> tuple[type[ClaimError], tuple[str]]:
        return ClaimError, (str(self),)


def printable(text: str) -> str:
    """`text` with each kind of space made a plain one, and all else that a terminal would not show escaped."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return printable(line if len(line) <= _CONTEXT else line[:_CONTEXT] + "...")


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the known names nearest to `name`, or nothing if none is near."""
    spellings = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), spellings, cutoff=0.7)
    return f" Did you mean {' or '.join(f'`{spellings[match]}`' for match in nearest)}?" if nearest else ""
