r"""What the formulas of a whole document show of its spelling: which tokens make one name, and which are the same.

>>> from mfproofs.documents.loading import parse
>>> formulas = list(parse(r"$C_{\mathrm{op}} \Delta t$ and $C_{op}$").formulas())
>>> [token.text for token in Vocabulary.of(formulas).respelt(formulas[1].tokens)]
['C', '_', '{', 'op', '\\,', '}']
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.acronyms import acronyms, with_acronyms
from mfproofs.documents.formulas.increments import MARKS, increments, is_marking
from mfproofs.documents.formulas.tags import tags, with_tags
from mfproofs.documents.model import TexFormula, TexToken

_RARE = 5
"""A spelling is rare if another is this many times as common."""

_LONGEST_ARGUMENT = 12
_SPACE = r"\,"


@dataclass(frozen=True)
class Vocabulary:
    """`words` are typed upright somewhere, each with the name that it is a script of, if any. `bold` has the letters
    that stand alone in a bold font, `increments` the signs that are part of the name after them, and `slips` each stray
    spelling with the usual one.
    """

    acronyms: frozenset[str] = frozenset()
    words: frozenset[tuple[str, str]] = frozenset()
    bold: frozenset[str] = frozenset()
    increments: frozenset[str] = frozenset()
    slips: tuple[tuple[str, str], ...] = ()
    tags: frozenset[str] = frozenset()

    @staticmethod
    def of(formulas: Iterable[TexFormula]) -> Vocabulary:
        found = list(formulas)
        every = [formula.tokens for formula in found]
        in_bold = (letters for tokens in every for _, letters in _in_font(tokens, signs.BOLD_FONTS))
        return Vocabulary(
            acronyms(every),
            frozenset(word for tokens in every for word in _upright_words(tokens)),
            frozenset(letters[0] for letters in in_bold if len(letters) == 1),
            increments(every),
            tuple(slip for variants in signs.VARIANTS for slip in _slips(variants, found)),
            tags(found),
        )

    def respelt(self, tokens: Sequence[TexToken]) -> list[TexToken]:
        """As many tokens, so that their positions hold."""
        tokens = with_tags(tokens, self.tags) if self.tags else tokens
        found, usual = with_acronyms(tokens, self.acronyms, self.words), dict(self.slips)
        for position, token in enumerate(tokens):
            if token.text in usual and _is_name(tokens, position):
                found[position] = token._replace(text=usual[token.text])
            elif token.text in self.increments and token == found[position] and is_marking(tokens, position):
                found[position] = token._replace(text=MARKS[token.text])
        for start, letters in _in_font(tokens, signs.BOLD_FONTS):
            is_argument = start and tokens[start - 1].text in ("^", "_", *signs.ACCENTS)
            if len(letters) > 1 and self.bold.issuperset(letters) and not (is_argument or _is_operator(letters)):
                # `\mathbf{Ax}` is a product.
                texts = [_SPACE, _SPACE, *(f"{tokens[start].text}{{{letter}}}" for letter in letters), _SPACE]
                for position, text in enumerate(texts, start):
                    found[position] = tokens[position]._replace(text=text, kind="symbol")
        return found


def _in_font(tokens: Sequence[TexToken], fonts: frozenset[str]) -> Iterator[tuple[int, list[str]]]:
    """Where each of some fonts stands whose argument is only letters, and those letters."""
    for start, token in enumerate(tokens):
        if token.text in fonts:
            texts = [each.text for each in tokens[start + 2 : start + 2 + _LONGEST_ARGUMENT]]
            letters = texts[: texts.index("}")] if "}" in texts else []
            if letters and all(map(signs.is_letter, letters)):
                yield start, letters


def _is_operator(letters: list[str]) -> bool:
    word = "".join(letters)
    return word in signs.FUNCTIONS or rf"\mathrm{{{word}}}" in {*signs.MOMENTS, *signs.PROBABILITIES, *signs.PREFIXES}


def _upright_words(tokens: Sequence[TexToken]) -> Iterator[tuple[str, str]]:
    spelt = [(start, "".join(letters)) for start, letters in _in_font(tokens, signs.UPRIGHT)]
    for start, word in [*spelt, *((start, token.text) for start, token in enumerate(tokens) if token.kind == "text")]:
        before = [token.text for token in tokens[max(start - 3, 0) : start] if token.text != "{"]
        if len(word) > 1 and word.isalpha():
            yield before[-2] if before[1:] and before[-1] in ("^", "_") else "", word


def _is_name(tokens: Sequence[TexToken], position: int) -> bool:
    """A star is part of a name only as a script."""
    before = [token.text for token in tokens[max(position - 2, 0) : position] if token.text != "{"]
    return tokens[position].text in signs.GREEK or before[-1:] in (["^"], ["_"])


def _slips(variants: tuple[str, str], formulas: list[TexFormula]) -> Iterator[tuple[str, str]]:
    """A spelling is a slip if it is rare, is never brought in by the prose, and never meets the other in one side."""
    counts: Counter[str] = Counter()
    introduced: set[str] = set()
    for formula in formulas:
        tokens = formula.tokens
        sides = groupby(range(len(tokens)), lambda k: tokens[k].text in signs.RELATIONS)  # noqa: B023
        for count, (_, side) in enumerate(sides):
            here = [tokens[k].text for k in side if tokens[k].text in variants and _is_name(tokens, k)]
            if len(set(here)) > 1:
                return
            counts.update(here)
            is_subject = not count and any(
                each.text in here for each in tokens[: 1 if variants[0] in signs.GREEK else 4]
            )
            introduced |= set(here) if is_subject and (not formula.display or _is_defined(tokens)) else set()
    for rare, usual in (variants, variants[::-1]):
        if 0 < _RARE * counts[rare] <= counts[usual] and rare not in introduced:
            yield rare, usual


def _is_defined(tokens: Sequence[TexToken]) -> bool:
    return any(token.text in ("=", r"\coloneqq") for token in tokens[:_LONGEST_ARGUMENT])
