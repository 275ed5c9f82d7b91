"""Pieces of claim text with their shapes, and the sizes that must agree for them to fit together."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

CHOICE, SUM, PRODUCT, POWER, TIGHT = range(5)
UNIT = 0
"""The size of an axis that is not there."""


class Misfit(Exception):
    """A term cannot be written as it stands, so it is left opaque."""


class Reread(Exception):
    """Something was learnt of a name that changes what has been written so far."""


class Value(NamedTuple):
    """A column and a row are both written as vectors. `rows` and `columns` are keys of `Sizes`."""

    text: str
    level: int = TIGHT
    rows: int = UNIT
    columns: int = UNIT

    @property
    def rank(self) -> int:
        return (self.rows != UNIT) + (self.columns != UNIT)

    @property
    def turned(self) -> "Value":
        """Its transpose."""
        text, level = (f"{self.within(TIGHT)}.T", TIGHT) if self.rank == 2 else (self.text, self.level)
        return Value(text, level, self.columns, self.rows)

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    def shaped_like(self, other: "Value") -> "Value":
        return self._replace(rows=other.rows, columns=other.columns)


def mark(size: int) -> str:
    """What stands for a size in a text, until all that is equal to it is known."""
    return f"«{size}»"


@dataclass
class Sizes:
    """Classes of equal sizes. A class may be fixed to an expression, such as the `n` of a sum."""

    keys: dict[object, int] = field(default_factory=dict)
    parent: dict[int, int] = field(default_factory=dict)
    fixed: dict[int, str] = field(default_factory=dict)
    made_of: dict[int, tuple[str, list[int]]] = field(default_factory=dict)

    def of(self, key: object) -> int:
        return self.keys.setdefault(key, len(self.keys) + 1)

    def counted(self, count: int) -> int:
        size = self.of(("count", count))
        self.fix(size, str(count))
        return size

    def total(self, parts: list[int], sign: str = " + ") -> int:
        """The sum or the product of some sizes."""
        size = self.of((sign, *parts)) if len(parts) > 1 else parts[0]
        if len(parts) > 1:
            self.made_of.setdefault(self.find(size), (sign, parts))
        return size

    def find(self, size: int) -> int:
        while size in self.parent:
            size = self.parent[size]
        return size

    def join(self, first: int, second: int) -> None:
        first, second = sorted((self.find(first), self.find(second)))
        if first == second:
            return
        if first == UNIT:
            raise Misfit("an array stands where a number or another shape is due")
        if second in self.fixed:
            self.fix(first, self.fixed[second])
        if self._holds(first, second) or self._holds(second, first):
            raise Misfit("a block is as large as its matrix")
        self.parent[second] = first
        if second in self.made_of:
            sign, parts = self.made_of[second]
            other_sign, others = self.made_of.setdefault(first, (sign, parts))
            if (sign, len(parts)) != (other_sign, len(others)):
                raise Misfit("two matrices are cut into blocks differently")
            for part, other in zip(parts, others, strict=True):
                self.join(part, other)

    def match(self, first: Value, second: Value) -> None:
        """Give two values one shape."""
        self.join(first.rows, second.rows)
        self.join(first.columns, second.columns)

    def _holds(self, whole: int, size: int) -> bool:
        parts = [self.find(part) for part in self.made_of.get(whole, ("", []))[1]]
        return any(part == size or self._holds(part, size) for part in parts)

    def fix(self, size: int, text: str) -> None:
        if self.fixed.setdefault(self.find(size), text) != text:
            raise Misfit(f"one size is both {text} and {self.fixed[self.find(size)]}")

    def not_empty(self, texts: Iterable[str]) -> list[str]:
        """That each axis in some texts has an entry, which the language infers only of a size that is not declared."""
        lengths = (
            self.fixed.get(self.find(int(size)), "1") for text in texts for size in re.findall(r"\B«(\d+)»", text)
        )
        return [f"{length} >= 1" for length in lengths if not length.isdigit()]

    def filled(self, text: str) -> str:
        """The text with a name for each size. An array that belongs to a size, as `at«3»`, gets its number."""

        def named(found: re.Match[str]) -> str:
            size = self.find(int(found[2]))
            if size in self.made_of and not found[1]:
                sign, parts = self.made_of[size]
                return f"({self.filled(sign.join(map(mark, parts)))})"
            return f"{found[1]}{size}" if found[1] else self.fixed.get(size, f"size{size}")

        return re.sub(r"(\w*)«(\d+)»", named, text) if "«" in text else text
