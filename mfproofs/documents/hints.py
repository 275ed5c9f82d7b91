"""The hints that an author may write, and what is wrong with one that has no effect or another than was meant."""

import re
from collections.abc import Iterator

from mfproofs.documents.formulas.chains import clauses
from mfproofs.documents.formulas.nodes import Unread
from mfproofs.documents.formulas.symbols import GREEK
from mfproofs.documents.formulas.vocabulary import Vocabulary
from mfproofs.documents.model import Document, Hint, Notice

STATING = ("assume", "let")
DECLARING = ("scalar", "vector", "matrix", "symmetric", "function", "random", "integer", "positive", "nonnegative")
WAIVING = ("given", "skip")
VERBS = (*STATING, *DECLARING, *WAIVING)


def faulty_hints(document: Document) -> Iterator[Notice]:
    r"""
    >>> from mfproofs.documents.loading import parse
    >>> print(next(faulty_hints(parse("% mfproofs: assume eta > 0"))).message)
    this hint is read as LaTeX, so `eta` is a product of letters. Write `\eta`
    """
    for part in document.root.walk():
        if isinstance(part, Hint) and (fault := _fault(part)):
            yield Notice(fault, part.place)


def _fault(hint: Hint) -> str:
    if hint.verb not in VERBS:
        return f"this hint is passed over. A hint starts with one of: {', '.join(VERBS)}"
    if hint.verb in WAIVING:
        return ""
    for word in re.findall(r"(?<![\\{\w])[a-zA-Z]{2,}", hint.text):
        if f"\\{word}" in GREEK and word not in ("pi", "xi", "mu", "nu"):
            return f"this hint is read as LaTeX, so `{word}` is a product of letters. Write `\\{word}`"
    why = _why_unread(hint)
    return why and f"this hint is not read: {why}"


def _why_unread(hint: Hint) -> str:
    try:
        found = clauses(hint.formula, Vocabulary())
    except Unread as reason:
        return str(reason)
    sides = [side for clause in found for side in clause.sides]
    if hint.verb in STATING and not any(clause.signs for clause in found):
        return r"it needs a relation, such as `=`, `\le` or `\in`"
    if not (sides and all(sides)):
        return "a formula is missing"
    return next((node.text for side in sides for node in side.walk() if node.kind == "unread"), "")
