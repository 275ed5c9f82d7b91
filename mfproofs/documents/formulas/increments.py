r"""Whether the `\Delta`, `\delta` or `d` of a document marks an increment of the name after it, or is a number."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.model import TexToken

MARKS = signs.INCREMENTS | {"d": r"\mathrm{d}"}
"""Each sign, and how it is spelt as such a mark."""

_FEWEST = 3
_LONGEST_FRACTION = 24
_DRESSINGS = signs.FONTS | signs.UPRIGHT | signs.ACCENTS
_BRACKETS = ("(", r"\left", r"\bigl", r"\big")


def increments(formulas: Iterable[Sequence[TexToken]]) -> frozenset[str]:
    """The signs that stand before names, and hardly ever as a number would. That `d` does so is the hardest to show."""
    uses: Counter[tuple[str, str]] = Counter()
    for tokens in formulas:
        texts = [token.text for token in tokens if token.text != r"\,"]
        uses.update((text, _use(texts, position)) for position, text in enumerate(texts) if text in MARKS)

    def is_mark(sign: str) -> bool:
        named, otherwise = uses[sign, "named"] + uses[sign, "variable"], uses[sign, "number"]
        if sign == "d":
            return uses[sign, "variable"] >= _FEWEST and not otherwise and not uses[sign, "alone"]
        is_usual = named > 2 * otherwise if sign == r"\Delta" else named >= _FEWEST and not otherwise
        return is_usual or bool(uses[sign, "quotient"])

    return frozenset(filter(is_mark, MARKS))


def is_marking(tokens: Sequence[TexToken], position: int) -> bool:
    """Whether such a sign acts on what follows it here."""
    start = max(position - 2, 0)
    texts = [token.text for token in tokens[start : position + 3]]
    acting = ("named", "variable", "bracket") if tokens[position].text == "d" else ("named", "variable")
    return _use(texts, position - start) in acting


def _use(texts: list[str], position: int) -> str:
    first, second = (*texts[position + 1 : position + 3], "", "")[:2]
    is_in_word = texts[position] == "d" and all(len(text) == 1 and text.islower() for text in (first, second))
    if (position > 1 and texts[position - 2] in _DRESSINGS) or first == "_" or (is_in_word and second != "d"):
        return "other"
    if texts[max(position - 2, 0) : position] == [r"\frac", "{"] and _is_below_too(texts, position):
        return "quotient"
    if signs.is_letter(first) or first in _DRESSINGS - signs.UPRIGHT:
        return "variable" if first in ("t", "x") else "named"
    return "bracket" if first in _BRACKETS else "number" if len(texts) > 1 else "alone"


def _is_below_too(texts: list[str], position: int) -> bool:
    r"""Nobody writes a common factor as `\frac{\delta F}{\delta u}` has it."""
    sign, rest = texts[position], " ".join(texts[position : position + _LONGEST_FRACTION])
    above, _, below = (part.split() for part in rest.partition("} {"))
    is_marked = [part[:1] == [sign] and signs.is_letter("".join(part[1:2])) for part in (above, below)]
    return is_marked[1] and (is_marked[0] or sign == "d")
