r"""A formula cut into clauses, each a chain of sides and relation signs.

A row that starts with a relation or an operator continues the chain above it. Commas, wide spaces, words and
`\implies` end a clause. What follows "for", "if", `\forall` or a wide space is a side condition if it has that form.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nesting import Item, nest
from mfproofs.documents.formulas.nodes import NOTHING, Node, Span, bounded, too_deep
from mfproofs.documents.formulas.parser import expression
from mfproofs.documents.formulas.sets import as_set
from mfproofs.documents.formulas.vocabulary import Vocabulary
from mfproofs.documents.formulas.words import is_differential, is_phrase, unwrapped
from mfproofs.documents.model import TexFormula, TexToken

_LINKING_WORDS = re.compile(
    r"\s*[,.;(]|\s*(and|or|if|for|where|with|so|as|since|by|when|then|iff|because|hence|thus|otherwise|using|from"
    r"|else|return|until|while|s\.t|i\.e|a\.s"
    r"|et|si|pour|avec|où|donc|und|für)\b",
    re.IGNORECASE,
)
_OTHERWISE = re.compile(r"\b(?:otherwise|else|elsewhere)\b", re.IGNORECASE)
_OPERATORS = ("+", "-", "/", *signs.TIMES - {"."})
_END_OF_PROOF = (r"\square", r"\blacksquare", r"\Box")
_SPACES = (r"\,", r"\quad")
_FARTHEST_LOOK = 100


@dataclass
class Clause:
    """`signs[k]` stands between `sides[k]` and `sides[k + 1]`. A first side of `NOTHING` continues an earlier display.

    `lead` holds the words and connectives before it. It is `aside` if it follows another clause on the same row, and
    no connective joins them.
    """

    lead: str = ""
    aside: bool = False
    sides: list[Node] = field(default_factory=list)
    signs: list[tuple[str, Span]] = field(default_factory=list)
    stretches: list[list[Item]] = field(default_factory=lambda: [[]])

    @property
    def is_empty(self) -> bool:
        return not self.signs and not self.stretches[0]


def clauses(formula: TexFormula, vocabulary: Vocabulary) -> list[Clause]:
    r"""
    >>> from mfproofs.documents.loading import parse
    >>> text = r"\begin{align} a &= b \quad \text{for } n > 0 \\ &\le c \end{align}"
    >>> found = clauses(next(parse(text).formulas()), Vocabulary())
    >>> [(clause.lead, [sign for sign, _ in clause.signs]) for clause in found]
    [('', ['=', '<=']), ('for', ['>'])]
    """
    cutter = _Cutter()
    for row in _rows(formula, vocabulary):
        cutter.take_row(row)
    found = [clause for clause in cutter.found if not clause.is_empty]
    for clause in found:
        if len(clause.signs) > 1 and not clause.stretches[-1]:
            # The sign leads on to the next display.
            del clause.signs[-1], clause.stretches[-1]
        _bridge_gaps(clause)
        clause.sides = [_side(stretch) for stretch in clause.stretches]
        clause.sides[1:] = [
            as_set(side) if sign == "in" else side
            for (sign, _), side in zip(clause.signs, clause.sides[1:], strict=True)
        ]
    _set_cases_aside(cutter.found)
    return found


def _set_cases_aside(found: list[Clause]) -> None:
    r"""`a &= 1 \text{ if } i = j \\ &= 0 \text{ otherwise}` is no chain, and does not say that 1 is 0."""
    main = found[0]
    for clause in found:
        if clause.is_empty and _OTHERWISE.search(clause.lead):
            main.sides[2:] = [Node("unread", "it is another case", (), side.span) for side in main.sides[2:]]
        main = main if clause.aside or clause.is_empty else clause


def _bridge_gaps(clause: Clause) -> None:
    r"""`a \le \dots \le b` is one link."""
    for position in reversed(range(1, len(clause.signs))):
        (before, _), (after, _) = clause.signs[position - 1 : position + 1]
        if _is_dots(clause.stretches[position]) and before in ("=", after):
            del clause.signs[position - 1], clause.stretches[position]


def _is_dots(found: Sequence[Item]) -> bool:
    return [item.text in signs.DOTS for item in found if item.kind != "break" and item.text not in _SPACES] == [True]


def _side(stretch: list[Item]) -> Node:
    while stretch and stretch[-1].is_symbol(r"\,", r"\quad", ".", r"\cdot", *_END_OF_PROOF):
        stretch = stretch[:-1]
    try:
        return bounded(expression(stretch)) if stretch else NOTHING
    except RecursionError:
        return too_deep((stretch[0].span[0], stretch[-1].span[1]))


def _rows(formula: TexFormula, vocabulary: Vocabulary) -> Iterator[list[Item]]:
    """Brackets may span rows, so the whole formula is nested before it is cut."""
    tokens: list[TexToken | None] = []
    starts, position = set(), 0
    for row in formula.rows:
        starts.add(position)
        for cell in row.cells:
            tokens += [*vocabulary.respelt(cell), None]
            position += len(cell)
    current: list[Item] = []
    for item in _released(unwrapped(nest(tokens))):
        if item.kind == "break" and item.span[0] in starts:
            yield current
            current = []
        else:
            current.append(item)
    yield current


def _released(found: list[Item]) -> Iterator[Item]:
    """A bracket that was left open does not hide the relations after it, and neither do mere braces."""
    for position, item in enumerate(found):
        is_free = not position or found[position - 1].kind == "break"
        if is_free and item.is_group("{") and not item.inside and not _is_scripted(found[position + 1 :][:1]):
            continue
        cut = next((k for k, inner in enumerate(item.inside) if inner.is_symbol(*signs.COMPARISONS)), None)
        if cut is not None and item.is_group("{") and is_free:
            yield from _released(unwrapped(item.inside))
        elif cut and not item.closer:
            yield Item(item.text, (item.span[0], item.inside[cut - 1].span[1]), "group", item.inside[:cut])
            yield from _released(unwrapped(item.inside[cut:]))
        else:
            yield item


def _is_scripted(following: Sequence[Item]) -> bool:
    return any(item.is_symbol("^", "_") for item in following)


class _Cutter:
    def __init__(self) -> None:
        self.found = [Clause()]
        self.current = self.main = self.found[0]
        self.margin: Clause | None = None
        """The last clause that began a column of its own. What it implies is an aside too."""

    def _start(self, lead: str = "", aside: bool = False) -> None:
        if self.current.is_empty:
            self.current.lead = f"{self.current.lead} {lead}".strip()
            self.current.aside &= aside
        else:
            self.current = Clause(lead, aside)
            self.found.append(self.current)
        if not self.current.aside:
            self.main = self.current

    def take_row(self, row: list[Item]) -> None:
        content = [item for item in row if item.kind != "break" and not item.is_symbol(*_SPACES)]
        if not content or (_is_dots(content) and self.main.stretches[-1]):
            return
        if len(content) > 1 and content[1].is_symbol(*signs.COMPARISONS) and self._is_in_margin(row, content[0]):
            content = content[1:]
        has_relation = any(item.is_symbol(*signs.RELATIONS) for item in content)
        last = self.main.stretches[-1]
        is_due = not self.main.is_empty and (not last or last[-1].is_symbol(*_OPERATORS))
        starts_with_operator = content[0].is_symbol(*_OPERATORS) and not (has_relation and self._starts_anew(row))
        is_factor = not has_relation and content[0].kind != "text" and self.current is self.main
        if content[0].is_symbol(*signs.RELATIONS) or is_due or starts_with_operator or is_factor:
            self.current = self.main
            content = content[_rejoin(last, content) :] or content
        else:
            # A reason on a row of its own does not break the chain.
            self._start(aside=self._has_begun() and not has_relation and content[0].text.lstrip().startswith("("))
        for position in range(row.index(content[0]), len(row)):
            self._take(row, position)

    def _is_in_margin(self, row: list[Item], first: Item) -> bool:
        r"""Whether what stands before a row's first sign is no side, but dots or a reason such as `(a) \quad`."""
        is_apart = any(item.is_symbol(r"\quad") for item in _ahead(row, row.index(first))[:1])
        is_reason = (first.is_group("(") and is_apart and len(first.inside) < 4) or (
            first.is_group("[") and [item.kind for item in first.inside] == ["text"]
        )
        is_only_sign = sum(item.is_symbol(*signs.COMPARISONS) for item in row) == 1
        return (first.is_symbol(r"\dots") and is_only_sign) or (is_reason and bool(self.main.signs))

    def _continued(self, row: list[Item], position: int) -> Clause:
        """The clause of a relation sign. One that opens a second column goes on with the chain above it there."""
        before = [item for item in row[:position] if not item.is_symbol(*_SPACES)]
        is_column = [item.kind for item in before[-2:]] == ["break"] * 2 and any(
            item.is_symbol(*signs.COMPARISONS) for item in before
        )
        beside = [clause for clause in self.found if clause.aside and clause.signs[:1] and clause.signs[0][0] == "="]
        if is_column and beside:
            return beside[-1]
        return self.main if self.current.is_empty and not self.main.is_empty else self.current

    def _starts_anew(self, row: list[Item]) -> bool:
        """A row such as `-a &= b`, whose minus stands left of the alignment."""
        return row[0].is_symbol("-") and bool(self.main.signs)

    def _take(self, row: list[Item], position: int) -> None:
        item, stretch = row[position], self.current.stretches[-1]
        is_script = bool(stretch) and stretch[-1].is_symbol("^", "_")
        if is_script:
            stretch.append(item)
        elif item.is_symbol(*signs.RELATIONS):
            self.current = self._continued(row, position)
            if self.current.signs and not self.current.stretches[-1]:
                # A sign at the end of one row is repeated at the start of the next.
                del self.current.signs[-1], self.current.stretches[-1]
            sign = ":=" if item.text == r"\doteq" and self._defines(row, position) else signs.RELATIONS[item.text]
            self.current.signs.append((sign, item.span))
            self.current.stretches.append([])
        elif item.is_symbol(*signs.CONNECTIVES):
            self._start(" implies ", aside=self.current is self.margin and not self.current.is_empty)
        elif item.is_symbol(*signs.QUANTIFIERS):
            self._start(" for all " if item.text == r"\forall" else " there exists ", aside=self._has_begun())
        elif _is_operand_reference(row, position, self.current):
            stretch.append(item.inside[0] if item.inside else item)
        elif self.current.aside and self.current.is_empty and _is_reason(row, position):
            self.current.lead += " ("
            self._take_all(list(item.inside))
        elif _is_quantifier(item, stretch):
            self._take_all(list(item.inside))
            self._start(aside=True)
        elif item.kind in ("ref", "cite") or (item.kind == "text" and _is_prose(row, position, stretch)):
            self._start(item.text if item.kind == "text" else " ", aside=self._has_begun())
        elif self.current.is_empty and _is_heading(row, position):
            pass
        elif _is_remark(item) or (stretch[-1:] and stretch[-1].is_symbol(r"\,") and _is_tag(row, position)):
            self._start(" ", aside=self._has_begun())
        elif self._ends_quantifier(row, position):
            self._start()
        elif self._ends_clause(row, position):
            self._start(aside=self.current.aside or bool(self.current.signs))
            self.margin = self.current if item.kind == "break" else None
        elif item.kind != "break" and not (item.is_symbol(r"\quad", r"\,", ",", ";", ".") and not stretch):
            stretch.append(item)

    def _take_all(self, row: list[Item]) -> None:
        for position in range(len(row)):
            self._take(row, position)

    def _defines(self, row: list[Item], position: int) -> bool:
        """A dotted sign does, unless it gives a decimal or an exponential order."""
        is_loose = any(item.text.isdigit() or item.text in ("e", r"\exp") for item in _after(row, position)[:1])
        return not (self.current.signs or is_loose)

    def _has_begun(self) -> bool:
        return not self.main.is_empty

    def _ends_quantifier(self, row: list[Item], position: int) -> bool:
        r"""Whether a `\forall x` that opens a statement ends here."""
        if self.current.aside or self.current.is_empty or not self.current.lead.endswith("for all"):
            return False
        item, following = row[position], _ahead(row, position)
        is_spaced = item.is_symbol(",") and any(
            each.is_symbol(r"\quad") or each.kind == "break" for each in following[:1]
        )
        is_over = item.is_symbol(":", r"\quad") or is_spaced or (item.is_symbol(",") and bool(self.current.signs))
        return is_over and not (item.is_symbol(",") and _lists_values(following))

    def _ends_clause(self, row: list[Item], position: int) -> bool:
        item, stretch = row[position], self.current.stretches[-1]
        may_end = item.kind == "break" or item.is_symbol(",", ";", ":", ".", r"\quad")
        if may_end and stretch and not self.current.signs and self.current.lead.endswith("for all"):
            return not _lists_names(stretch, _after(row, position))
        if not (may_end and stretch and self.current.signs):
            return False
        following = [later for later in _ahead(row, position) if later.kind != "break" and later.text != r"\,"]
        if item.is_symbol(",") and _lists_values(following):
            return False
        if item.is_symbol(",", ";", ":"):
            return True
        if item.is_symbol("."):
            return not following or following[0].kind == "text" or following[0].is_symbol(r"\quad")
        if not following:
            return False
        if stretch[-1].is_symbol(*_OPERATORS) or following[0].is_symbol(*signs.RELATIONS):
            return False
        if _awaits_body(stretch) or (following[0].text == "d" and any(each.is_symbol(r"\int") for each in stretch)):
            return False
        is_aligned = item.kind == "break" and row[position + 1].kind != "break" and _is_plain_term(following)
        return not (is_aligned or following[0].is_symbol(*_OPERATORS))


def _rejoin(above: list[Item], below: list[Item]) -> int:
    """Take from the end of a row what only says that it goes on, and count the same at the start of the next."""
    while above and above[-1].is_symbol(*_SPACES):
        above.pop()
    if len(above) < 2 or len(below) < 2:
        return 0
    has_operator = above[-2].is_symbol(*_OPERATORS)
    if above[-1].is_symbol(r"\dots") and below[0].is_symbol(r"\dots"):
        del above[-2 if has_operator and below[1].is_symbol(*_OPERATORS) else -1 :]
        return 1
    is_repeated = above[-1].is_symbol("-") and below[0].is_symbol("-") and not above[-2].is_symbol("^", "_")
    if is_repeated or (above[-1].is_symbol(r"\dots") and not has_operator and below[0].is_symbol("+", "-")):
        above.pop()
    return 0


def _ahead(row: list[Item], position: int) -> list[Item]:
    return row[position + 1 : position + _FARTHEST_LOOK]


def _awaits_body(stretch: list[Item]) -> bool:
    """Whether it ends with the sign of a fold, and its scripts."""
    rest = [item for item in stretch[-8:] if not item.is_symbol(*_SPACES)]
    while len(rest) > 2 and rest[-2].is_symbol("_", "^"):
        del rest[-2:]
    return any(item.is_symbol(*signs.FOLDS) for item in rest[-1:])


def _is_plain_term(rest: list[Item]) -> bool:
    """Whether the rest of a row is no remark, tag or condition."""
    is_remark = any(each.kind in ("text", "ref", "cite") or each.is_symbol(*signs.QUANTIFIERS) for each in rest)
    has_relation = any(each.is_symbol(*signs.RELATIONS) for each in rest)
    return not (is_remark or has_relation or rest[0].is_group("(", "[", "{") or rest[0].is_symbol(r"\quad"))


def _after(row: list[Item], position: int) -> list[Item]:
    return [item for item in _ahead(row, position) if item.kind != "break" and not item.is_symbol(*_SPACES)]


def _is_operand_reference(row: list[Item], position: int, clause: Clause) -> bool:
    """Whether the number of an equation stands for its last side, as in `(3) = ...`."""
    item, stretch = row[position], clause.stretches[-1]
    if (item.inside[0] if item.is_group("(") and len(item.inside) == 1 else item).kind != "ref":
        return False
    if clause.is_empty:
        return not clause.aside and any(each.is_symbol(*signs.COMPARISONS) for each in _after(row, position)[:1])
    return not stretch or stretch[-1].is_symbol("+", "-")


def _is_reason(row: list[Item], position: int) -> bool:
    """Whether it is a comparison in brackets, at the end of a row."""
    item, is_last = row[position], all(each.is_symbol(".", ",") for each in _after(row, position))
    return is_last and item.is_group("(") and any(inner.is_symbol(*signs.COMPARISONS) for inner in item.inside)


def _is_quantifier(item: Item, before: list[Item]) -> bool:
    r"""Whether it is as `(\forall x)` is, and no event after a `P`."""
    is_event = any(each.text in ("P", r"\P", r"\Pr") for last in before[-1:] for each in (last, *last.inside))
    return item.is_group("(") and any(each.is_symbol(r"\forall") for each in item.inside[:1]) and not is_event


def _is_heading(row: list[Item], position: int) -> bool:
    r"""Whether it is as the bracket of `(i) \quad a = b` is."""
    item, following = row[position], _ahead(row, position)[:1]
    is_short = item.is_group("(") and 0 < len(item.inside) < 4 and all(each.text.isalnum() for each in item.inside)
    is_apart = any(each.is_symbol(r"\quad") for each in following)
    return is_short and is_apart and not any(each.is_symbol(*signs.RELATIONS) for each in _after(row, position)[:1])


def _is_tag(row: list[Item], position: int) -> bool:
    """Whether a word or a star in brackets ends the row."""
    item, is_last = row[position], all(each.is_symbol(".", ",") for each in _after(row, position))
    texts = [each.text for each in item.inside if each.is_symbol("*", r"\star", r"\dagger") or each.kind == "text"]
    return is_last and item.is_group("(") and len(texts) == len(item.inside) and not "".join(texts).islower()


def _lists_names(named: list[Item], following: list[Item]) -> bool:
    r"""Whether a "for all" goes on, as in `\forall x, y > 0`, and not as in `\forall x, f(x) > 0`."""
    first = list(takewhile(lambda item: not item.is_symbol(",", ":", *signs.RELATIONS), following))
    texts = {each.text for item in first for each in (item, *item.inside) if signs.is_letter(each.text)}
    is_name = not any(item.is_symbol("+", "-", r"\frac") or item.is_group("(", "[", "|", r"\|") for item in first)
    is_other_term = _is_scripted(first) and _is_scripted(named)
    is_equated = any(item.is_symbol("=") for item in following[len(first) :][:1]) and len(texts) > 1
    return (
        is_name
        and not is_equated
        and (is_other_term or len(first) < 2 or texts.isdisjoint(each.text for each in named))
    )


def _is_remark(item: Item) -> bool:
    """Whether it is words in brackets, such as "(by definition)"."""
    first = item.inside[0] if item.is_group("(", "[", "{") and item.inside else item
    is_cited = first.kind in ("ref", "cite") or [each.kind for each in item.inside[:2]] == ["text", "ref"]
    return first is not item and (is_cited or (first.kind == "text" and " " in first.text))


def _lists_values(following: list[Item]) -> bool:
    r"""Whether a comma is inside `i = 1, 2, \dots, n`."""
    for item in following:
        if item.is_symbol(*signs.RELATIONS, *signs.QUANTIFIERS, r"\quad") or item.kind == "text":
            return item.is_symbol(r"\quad") and item is not following[0]
    return bool(following) and not following[0].is_group("(")


def _is_operand(row: list[Item], position: int, stretch: list[Item]) -> bool:
    """Whether an operator needs these words, or they start with one. They are then a part that is unread."""
    text, following = row[position].text, _ahead(row, position)[:1]
    before = [item for item in stretch if not item.is_symbol(r"\,")][-1:]
    is_due = any(item.is_symbol(r"\cdot") for item in before)
    is_first = not stretch and any(item.is_symbol("+", r"\times", r"\cdot", "/") for item in following)
    is_linking = _LINKING_WORDS.match(text) and not text.startswith("(")
    return text.startswith(("+", "plus ")) or is_due or (is_first and not is_linking)


def _is_prose(row: list[Item], position: int, stretch: list[Item]) -> bool:
    r"""Whether words link or explain, and are not a name such as `\text{Var}` or `\text{const}`."""
    text = row[position].text
    if not text.strip() or is_differential(text):
        return False
    is_compared = not stretch and any(each.is_symbol(*signs.COMPARISONS) for each in _after(row, position)[:1])
    if _is_operand(row, position, stretch):
        return False
    if is_compared and not row[position].span[0] and not _LINKING_WORDS.match(text):
        # Such words are the first side, and do not lead on from an earlier display.
        return False
    is_due = text.endswith(")") or (bool(stretch) and stretch[-1].is_symbol(*_OPERATORS))
    if (is_compared or is_due) and is_phrase(text) and not _LINKING_WORDS.match(text):
        return False
    if _LINKING_WORDS.match(text) or not text.strip().rstrip(".").replace("-", "").isalnum():
        return True
    following = [item for item in _ahead(row, position) if not item.is_symbol(r"\,")]
    is_called = any(item.is_group() or item.is_symbol("_", "^") for item in following[:1])
    return bool(stretch) and stretch[-1].is_symbol(r"\quad", r"\,") and not is_called and text.islower()
