"""What is written on a brace, which names or bounds the part under it, and on a relation sign, as its reason."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from mfproofs.documents.formulas.nesting import Item, nest
from mfproofs.documents.formulas.nodes import Node, items
from mfproofs.documents.formulas.parser import expression
from mfproofs.documents.formulas.symbols import BRACES, COMPARISONS
from mfproofs.documents.formulas.vocabulary import Vocabulary
from mfproofs.documents.formulas.words import is_phrase, unwrapped
from mfproofs.documents.model import TexFormula

_STACKS = (r"\overset", r"\underset")
_SIGNS = COMPARISONS | dict.fromkeys((":", r"\coloneqq", r"\eqqcolon", r"\equiv"), "=")


class BraceNote(NamedTuple):
    """The `part` stands in the relation `sign` to the `note`. That is empty if none is typed, and `=` for `=:`.

    One that `is_reason` is a whole comparison over a relation sign, and names nothing.
    """

    part: Node
    sign: str
    note: Node
    is_reason: bool = False


def brace_notes(formula: TexFormula, vocabulary: Vocabulary) -> Iterator[BraceNote]:
    if any(token.text in BRACES or token.text in _STACKS for token in formula.tokens):
        cells = (cell for row in formula.rows for cell in row.cells)
        yield from _notes(nest([token for cell in cells for token in vocabulary.respelt(cell)]))


def _notes(found: Sequence[Item]) -> Iterator[BraceNote]:
    for position, item in enumerate(found):
        yield from _notes(item.inside)
        if item.is_symbol(*_STACKS) and len(found) > position + 2 and _is_comparison(found[position + 2]):
            for said in items(expression(found[position + 1].inside)):
                if said.kind == "relation" and said.names:
                    yield BraceNote(said.parts[0], said.text, said.parts[1], is_reason=True)
        elif item.is_symbol(*BRACES) and len(found) > position + 3 and found[position + 2].is_symbol("_", "^"):
            part, _, note = found[position + 1 : position + 4]
            written = unwrapped(note.inside if note.is_group("{") else (note,))
            written = [*written[:1], *takewhile(_is_no_reason, written[1:])]
            ends = [each for each in (*written[:1], *written[1:][-1:]) if each.is_symbol(*_SIGNS)]
            sign = _SIGNS[ends[0].text] if ends else ""
            if sign in ("", "=") or written[0] is ends[0]:
                yield BraceNote(expression([part]), sign, expression([each for each in written if each not in ends]))


def _is_comparison(group: Item) -> bool:
    return len(group.inside) == 1 and group.inside[0].is_symbol(*COMPARISONS)


def _is_no_reason(item: Item) -> bool:
    is_words = item.kind == "text" and (item.text == "by" or not (item.text.isalnum() or is_phrase(item.text)))
    return not (is_words or item.kind in ("ref", "cite") or item.is_symbol(r"\quad", "\\\\"))
