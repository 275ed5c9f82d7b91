r"""The tags by which authors name the terms of a sum: `(I)`, `(a)`, `(\star)`, `\spadesuit`, `II`, "Term 1"."""

import re
from collections.abc import Iterator, Sequence

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.model import TexFormula, TexToken

_ORNAMENT = r"(?:\*|\\(?:star|dagger|ddagger|\w+suit|diamond|circ|triangle|bigstar|square|sharp))"
_TAG = re.compile(
    rf"\((?:[A-Za-z]|[IVX]{{2,4}}|[ivx]{{2,4}}|\d\d?|{_ORNAMENT}{{1,3}})(?:\.?[a-e1-9])?\)|II|III|IV"
    rf"|\\\w+suit|\\bigstar|\\textcircled\w|[Tt]erm\(?\w{{1,3}}\)?"
)
_SILENT = signs.FONTS | signs.UPRIGHT | {"{", "}", r"\left", r"\right", r"\,"}
_BEFORE_TERM = {*signs.COMPARISONS, *"+-[|,", r"\cdot", r"\times", r"\quad"}
_AFTER_TERM = {*signs.COMPARISONS, *"+-]|,.}^", r"\right", r"\cdot", r"\times", r"\quad"}
_LONGEST = 12


def tags(formulas: Sequence[TexFormula]) -> frozenset[str]:
    """Those that stand under or over a brace, or are the first side of a display."""
    found = set()
    for formula in formulas:
        tokens = formula.tokens
        found |= {tag for start in _notes(tokens) for tag, _ in _tags_at(tokens, start)}
        for tag, end in _tags_at(tokens, 0) if formula.display and len(formula.rows) == 1 else ():
            found |= {tag} if any(token.text in signs.COMPARISONS for token in tokens[end : end + 1]) else set()
    return frozenset(found)


def with_tags(tokens: Sequence[TexToken], known: frozenset[str]) -> list[TexToken]:
    """As many tokens, with each tag that stands as a term or a note as one name followed by spaces."""
    found, notes = list(tokens), set(_notes(tokens))
    for start in range(len(tokens)):
        is_note = start in notes
        if is_note or not start or tokens[start - 1].text in _BEFORE_TERM:
            for tag, end in _tags_at(tokens, start):
                is_term = end == len(tokens) or tokens[end].text in _AFTER_TERM
                is_aside = start and tokens[start - 1].text in (r"\quad", ",") and end == len(tokens)
                if tag in known and (is_note or (is_term and not is_aside)):
                    texts = [rf"\mathrm{{{tag}}}", *[r"\,"] * (end - start - 1)]
                    found[start:end] = [tokens[k]._replace(text=t, kind="symbol") for k, t in enumerate(texts, start)]
    return found


def _notes(tokens: Sequence[TexToken]) -> Iterator[int]:
    """Where each note on a brace starts, past a sign that it may have."""
    for position in (k for k, token in enumerate(tokens) if token.text in signs.BRACES):
        depth, end = 0, position + 1
        while end < len(tokens) and (depth := depth + {"{": 1, "}": -1}.get(tokens[end].text, 0)):
            end += 1
        texts = [token.text for token in tokens[end + 1 : end + 4]]
        if texts[:1] in (["_"], ["^"]):
            yield end + 2 + (texts[1:2] == ["{"]) * (1 + any(text in signs.COMPARISONS for text in texts[2:]))


def _tags_at(tokens: Sequence[TexToken], start: int) -> Iterator[tuple[str, int]]:
    """The longest tag that starts here, if one does, and where it ends."""
    typed, depth, found = "", 0, []
    for end, token in enumerate(tokens[start : start + _LONGEST], start + 1):
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if depth < 0 or token.kind in ("ref", "cite"):
            break
        typed += "" if token.text in _SILENT else token.text.replace(" ", "")
        if not depth and (token.text == "}" or token.text not in _SILENT) and _TAG.fullmatch(typed):
            found.append((typed, end))
    yield from found[-1:]
