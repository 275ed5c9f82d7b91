r"""Names of several letters that are typed without a font, as in `se(x)` or a macro for `BF`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mfproofs.documents.formulas.symbols import FONTS, UPRIGHT
from mfproofs.documents.model import TexToken

_SHORTEST_WORD, _SURE_WORD = 4, 6


def _runs(tokens: Sequence[TexToken]) -> Iterator[tuple[int, str, bool]]:
    """Where each run of letters with no space in it starts, its letters, and whether a bracket follows."""
    start = 0
    while start < len(tokens):
        end = start + 1
        if _is_letter(tokens[start]) and not (start and tokens[start - 1].text in ("_", "^")):
            while end < len(tokens) and _is_letter(tokens[end]) and _touch(tokens[end - 1], tokens[end]):
                end += 1
            is_in_font = start > 1 and tokens[start - 2].text in FONTS | UPRIGHT
            following = [
                token.text for token in tokens[end : end + 2] if token.text not in (r"\left", r"\bigl", r"\big")
            ]
            if not is_in_font:
                yield start, "".join(token.text for token in tokens[start:end]), following[:1] == ["("]
        start = end


def _is_letter(token: TexToken) -> bool:
    return token.kind == "symbol" and token.text.isalpha()


def _is_word(letters: str) -> bool:
    return len(letters) >= _SHORTEST_WORD and letters[1:].islower() and not set(letters[1:-1]).isdisjoint("aeiou")


def _is_indices(letters: str) -> bool:
    """Whether they may be indices or factors after all, as those of `hijk`, `bijk` or `xudu` are."""
    return set(letters[1:-1]).isdisjoint("aeo")


def _touch(first: TexToken, second: TexToken) -> bool:
    return first.place == second.place if first.macro or second.macro else first.place.end == second.place.start


def acronyms(formulas: Iterable[Sequence[TexToken]]) -> frozenset[str]:
    """Words that recur, and the runs that are called again and again and whose last letter is never called alone."""
    runs = [(letters, is_called) for tokens in formulas for _, letters, is_called in _runs(tokens)]
    called = Counter(letters for letters, is_called in runs if is_called)
    spoken = Counter(letters for letters, _ in runs if _is_word(letters) and not _is_indices(letters))
    return frozenset(letters for letters, count in spoken.items() if count > 1 or len(letters) >= _SURE_WORD).union(
        letters
        for letters, count in called.items()
        if len(letters) >= _SHORTEST_WORD
        or (len(letters) > 1 and count > 2 and not called[letters[-1]] and letters[0] != "d")
    )


def with_acronyms(
    tokens: Sequence[TexToken], known: frozenset[str], words: frozenset[tuple[str, str]]
) -> list[TexToken]:
    """As many tokens, with each such name as one word followed by spaces.

    `words` are typed upright elsewhere, each as a script of some name or of none.
    """
    found = list(tokens)
    for start, letters, is_called in _runs(tokens):
        end, first = start + len(letters), tokens[start]
        neighbours = (*tokens[max(start - 1, 0) : start], *tokens[end : end + 1])
        is_macro = first.macro and letters[0] != "d" and all(other.place != first.place for other in neighbours)
        is_word = _is_word(letters) and (letters in known or any(each.text == "_" for each in tokens[end : end + 1]))
        around = [token.text for token in (*tokens[max(start - 3, 0) : start], *tokens[end : end + 1])]
        is_script = around[1:] in (["_", "{", "}"], ["^", "{", "}"]) and (around[0], letters) in words
        is_upright = ("", letters) in words and (is_called or len(letters) > 2)
        if len(letters) > 1 and (is_macro or is_word or is_script or is_upright or (is_called and letters in known)):
            found[start:end] = [
                first._replace(text=letters, kind="text"),
                *[first._replace(text=r"\,")] * (end - start - 1),
            ]
    return found
