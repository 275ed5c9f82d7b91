"""A sentence with its formulas. In the words around one of them, `§7` stands for the passage of that number."""

import re
from dataclasses import dataclass, field

_MOST_FORMULAS = 4
"""How many formulas on either side of one count as around it."""

_OTHER_ITEMS = r"(?:\s*,\s*§\d+)*(?:\s*,?\s*and\s+§\d+)?"
_PLURAL_BEFORE = re.compile(r"(.*\w\ws\s*)(?:§\d+\s*,\s*)*§\d+\s*(?:,|,?\s*and)\s*", re.DOTALL)
_PLURAL_AFTER = re.compile(rf"{_OTHER_ITEMS}(\s*(?:be|are|denote)\b.*)", re.DOTALL)
_OF_ANOTHER = re.compile(r"\b(?:of|in|on|to|by|with|at|over|from|than|between)\s*$")


@dataclass(eq=False)
class Sentence:
    """`formulas` has the numbers of its passages, and `stretches` the words before each and after the last.

    `displays` are those of the numbers that are displayed. It `supposes` if one of its formulas is a condition.
    """

    stretches: list[str] = field(default_factory=lambda: [""])
    formulas: list[int] = field(default_factory=list)
    displays: set[int] = field(default_factory=set)
    supposes: bool = False

    def add_words(self, words: str) -> None:
        self.stretches[-1] += words

    def add_formula(self, number: int, is_display: bool) -> None:
        self.formulas.append(number)
        self.stretches.append("")
        if is_display:
            self.displays.add(number)

    @property
    def words(self) -> str:
        return "".join(self.stretches)

    def before(self, position: int) -> str:
        """The words before the formula at a position in it, from the last display on."""
        words = _unmarked(self.stretches[position])
        for other in reversed(range(max(position - _MOST_FORMULAS, 0), position)):
            if self.formulas[other] in self.displays:
                break
            words = f"{_unmarked(self.stretches[other])}§{self.formulas[other]}{words}"
        return words

    def after(self, position: int) -> str:
        """The words after it, up to the next display."""
        words = _unmarked(self.stretches[position + 1])
        for other in range(position + 1, min(position + 1 + _MOST_FORMULAS, len(self.formulas))):
            if self.formulas[other] in self.displays:
                break
            words += f"§{self.formulas[other]}{_unmarked(self.stretches[other + 1])}"
        return words


def _unmarked(words: str) -> str:
    """Words that can neither pass for the mark of a formula, nor lengthen its number."""
    return " " * words[:1].isdigit() + words.replace("§", "section ")


def of_whole_list(before: str, after: str) -> tuple[str | None, str | None]:
    """The words next to the whole list in "matrices `A` and `B`" and "let `x` and `y` be positive", if there is one."""
    noun = _PLURAL_BEFORE.fullmatch(before)
    predicate = None if _OF_ANOTHER.search(before) else _PLURAL_AFTER.fullmatch(after)
    return noun and noun[1], predicate and predicate[1]
