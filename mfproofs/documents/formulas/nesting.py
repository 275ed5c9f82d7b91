r"""Tokens, nested by their braces, brackets and bars.

A bar opens where an operand is due, and closes where one has just ended. One that finds no partner, as in `p(x|y)`,
stays a separator. A bracket that is never closed ends with the group around it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from string import digits

from mfproofs.documents.formulas.nodes import Node, Span, Unread
from mfproofs.documents.formulas.symbols import BARS, BRACKETS, FUNCTIONS, RELATIONS, TIMES
from mfproofs.documents.model import TexToken

DEEPEST = 40
EVALUATED = r"\evaluated"
"""The bar of `f|_{x = 0}`."""

_SIZES = {r"\left": "open", r"\bigl": "open", r"\right": "close", r"\bigr": "close", r"\middle": "middle", r"\big": ""}
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_DOUBLED = {"|": r"\|", r"\mid": r"\parallel"}
_AT_LINE_BREAKS = ("+", "-", ",", r"\,", r"\quad", r"\cdot", r"\times")
_CLOSERS = frozenset(BRACKETS.values())
_OPERAND_DUE = {*RELATIONS, *TIMES, *"+-/,;^_&", r"\quad", "\\\\", r"\sum", r"\nabla", *("\\" + f for f in FUNCTIONS)}


@dataclass(slots=True)
class Item:
    """A token, or with `inside` a group, whose `text` is its opening bracket. `closer` is empty if it was left open."""

    text: str
    span: Span
    kind: str = "symbol"
    inside: tuple[Item, ...] = ()
    closer: str = ""
    trees: dict[str, Node] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What it has been read as, for looking ahead would read a group again at each level around it."""

    def is_group(self, *openers: str) -> bool:
        return self.kind == "group" and (not openers or self.text in openers)

    def is_symbol(self, *texts: str) -> bool:
        return self.kind == "symbol" and self.text in texts


@dataclass
class _Open:
    text: str
    span: Span
    sized: bool = False
    items: list[Item] = field(default_factory=list)

    @property
    def is_firm(self) -> bool:
        """Whether TeX itself sees to its partner."""
        return self.sized or self.text == "{" or self.text.startswith(r"\begin")

    @property
    def is_bar(self) -> bool:
        return self.text in ("|", r"\|") and not self.sized


def nest(tokens: Sequence[TexToken | None]) -> list[Item]:
    r"""The items of a formula. A `None` in place of a token marks the end of a cell, and takes up no position.

    >>> from mfproofs.documents.loading import parse
    >>> [item.text for item in nest(next(parse(r"$p(x|y) |z|$").formulas()).tokens)]
    ['p', '(', '|']
    """
    nester = _Nester()
    found = _sized(tokens)
    for position, (item, size) in enumerate(found):
        nester.following = "".join(each.text for each, _ in found[position + 1 : position + 2])
        nester.take(item, size)
    while len(nester.stack) > 1:
        nester.abandon()
    return nester.stack[0].items


def _sized(tokens: Sequence[TexToken | None]) -> list[tuple[Item, str]]:
    """Each token with the size that precedes it, and with `||` as one."""
    found: list[tuple[Item, str]] = []
    size, start, position = "", None, 0
    for token in tokens:
        if token is None:
            found.append((Item("&", (position, position), "break"), ""))
            continue
        position += 1
        if token.kind == "symbol" and token.text in _SIZES:
            size, start = token.text, position - 1
            continue
        item = Item(token.text, (position - 1 if start is None else start, position), token.kind)
        if item.is_symbol(*_DOUBLED) and found and found[-1][0].is_symbol(item.text) and found[-1][1] == size:
            item = Item(_DOUBLED[item.text], (found.pop()[0].span[0], position))
        if (item.text, size) == (".", r"\left") and (carried := _carried(found)):
            del found[carried]
        else:
            found.append((item, size))
        size, start = "", None
    return _with_angles(_with_triple_bars(found))


def _with_triple_bars(found: list[tuple[Item, str]]) -> list[tuple[Item, str]]:
    """Three bars open as a double and a single one, so they must close the other way round."""
    is_open = False
    for position, ((first, _), (second, _)) in enumerate(pairwise(found)):
        if (
            first.is_symbol(r"\|")
            and second.is_symbol("|")
            and not found[position][1]
            and first.span[1] - first.span[0] > 1
        ):
            if is_open:
                first.text, second.text = second.text, first.text
            is_open = not is_open and (not position or found[position - 1][0].text in _OPERAND_DUE.union(digits))
    return found


def _carried(found: list[tuple[Item, str]]) -> int:
    r"""The position of the `\right.` that ended the row above, and that a `\left.` here takes up again; or 0."""
    position = len(found) - 1
    while position > 0 and (found[position][0].kind == "break" or found[position][0].is_symbol(*_AT_LINE_BREAKS)):
        position -= 1
    is_broken = any(item.kind == "break" for item, _ in found[position + 1 :])
    is_open = position > 0 and (found[position][0].text, found[position][1]) == (".", r"\right")
    return position if is_open and is_broken and not found[position - 1][0].text.startswith(r"\end") else 0


def _with_angles(found: list[tuple[Item, str]]) -> list[tuple[Item, str]]:
    r"""`\left<` is an angle bracket, and so are the signs of `<a, b>` where one of them could not compare."""
    signs = [k for k, (item, _) in enumerate(found) if item.is_symbol(*RELATIONS)]
    angles = {k for k in signs if found[k][1] and found[k][0].text in _ANGLES}
    for first, last in pairwise(signs):
        if found[first][0].text + found[last][0].text == "<>" and any(
            each.text == "," for each, _ in found[first:last]
        ):
            is_opening = not first or found[first - 1][0].text in _OPERAND_DUE - {"&", "\\\\", r"\quad"}
            is_closing = last + 1 == len(found) or found[last + 1][0].is_symbol(*RELATIONS, *"+)}]^_")
            angles |= {first, last} if is_opening or is_closing else set()
    for position in angles:
        found[position][0].text = _ANGLES[found[position][0].text]
    return found


class _Nester:
    def __init__(self) -> None:
        self.stack = [_Open("{", (0, 0))]
        self.following = ""
        """The text of the item after that at hand."""

    def take(self, item: Item, size: str) -> None:
        text, side = item.text, _SIZES.get(size, "")
        if item.is_symbol("_") and self.stack[-1].is_bar and not self.stack[-1].items:
            bar = self.stack.pop()
            self.stack[-1].items += [Item(EVALUATED, bar.span), item]
        elif item.is_symbol("_") and self.stack[-1].items and self.stack[-1].items[-1].is_symbol(r"\rvert"):
            self.stack[-1].items[-1].text = EVALUATED
            self.stack[-1].items.append(item)
        elif item.kind != "symbol" or side == "middle":
            self.stack[-1].items.append(item)
        elif size == r"\left" or text == "{" or text.startswith(r"\begin{"):
            self._open(item, sized=size == r"\left")
        elif size == r"\right" or text == "}" or text.startswith(r"\end{"):
            self._close_firm(item)
        elif text in BRACKETS or (text in BARS and side == "open"):
            self._open(item)
        elif text in ("|", r"\|"):
            self._bar(item)
        elif text == r"\parallel" or (text == r"\mid" and self._may_be_modulus()):
            self._bar(replace(item, text="|" if text == r"\mid" else r"\|"))
        elif text in _CLOSERS:
            self._close(item)
        else:
            self.stack[-1].items.append(item)

    def _may_be_modulus(self) -> bool:
        r"""Whether a `\mid` stands where no condition could."""
        top = self.stack[-1]
        return all(group.text in ("{", "|") for group in self.stack) or not top.items

    def _open(self, item: Item, sized: bool = False) -> None:
        if len(self.stack) > DEEPEST:
            raise Unread(f"brackets are nested more than {DEEPEST} deep")
        self.stack.append(_Open(BARS.get(item.text, item.text), item.span, sized))

    def _finish(self, closer: str, end: int) -> None:
        group = self.stack.pop()
        item = Item(group.text, (group.span[0], end), "group", tuple(group.items), BARS.get(closer, closer))
        self.stack[-1].items.append(item)

    def abandon(self) -> None:
        """End the innermost group, which has no closer."""
        group = self.stack[-1]
        if group.is_bar:
            self.stack.pop()
            self.stack[-1].items += [Item(group.text, group.span), *group.items]
        else:
            self._finish("", group.items[-1].span[1] if group.items else group.span[1])

    def _close_firm(self, item: Item) -> None:
        if not any(group.is_firm for group in self.stack[:0:-1]):
            self._close(item)
            return
        while not self.stack[-1].is_firm:
            self.abandon()
        top = self.stack[-1]
        is_table = any(each.text.startswith(r"\begin") for each in top.items)
        if item.text == "." and (top.text in ("(", "[") or (top.text == r"\{" and not is_table)):
            # A bracket that is carried over a line break: `\left( a \right. \\ \left. b \right)`.
            top.sized = False
        elif self._is_sized_bar(item):
            # The bar of a condition, sized as `\left. x \right|` or as `\left| y \right.`.
            self.stack.pop()
            is_first = top.text == "|"
            self.stack[-1].items += (
                [Item("|", top.span), *top.items] if is_first else [*top.items, Item("|", item.span)]
            )
        elif top.text == "." and item.text in (")", "]", r"\}", "."):
            carried = self.stack.pop()
            self.stack[-1].items += carried.items
            if item.text != ".":
                self._close(item)
        else:
            self._finish(item.text, item.span[1])

    def _is_sized_bar(self, closer: Item) -> bool:
        top, outer = self.stack[-1], self.stack[-2]
        is_bar = (top.text, closer.text) == ("|", ".") or (
            (top.text, closer.text) == (".", "|") and self.following not in ("_", "^")
        )
        return is_bar and outer.text in ("(", "[", r"\{") and bool(outer.items or top.text == ".")

    def _close(self, item: Item) -> None:
        if item.text in BARS and self.stack[-1].text == BARS[item.text]:
            self._finish(item.text, item.span[1])
            return
        while self.stack[-1].is_bar:
            self.abandon()
        if self.stack[-1].is_firm or item.text == r"\rvert":
            self.stack[-1].items.append(item)
        else:
            self._finish(item.text, item.span[1])

    def _bar(self, item: Item) -> None:
        top = self.stack[-1]
        before = list(islice((each for each in reversed(top.items) if each.kind != "break" and each.text != r"\,"), 2))
        operand_due = not before or (before[0].kind == "symbol" and before[0].text in _OPERAND_DUE)
        if len(before) > 1 and before[1].is_symbol("^", "_"):
            operand_due = False
        if top.is_bar and not operand_due and top.text == item.text:
            self._finish(item.text, item.span[1])
        elif top.is_bar and not operand_due and item.text == "|" and self.following in ("+", "-"):
            # In `||a| - |b||` the first double bar is two single ones.
            inner = (top.span[1] - 1, top.span[1])
            self.stack[-1:] = [_Open("|", top.span), _Open("|", inner, items=top.items)]
            self._finish("|", item.span[1])
        elif top.is_bar and not operand_due and top.text == "|":
            # In `|a||b|` the double bar is two single ones.
            self._finish("|", item.span[1] - 1)
            self.take(replace(item, text="|", span=(item.span[1] - 1, item.span[1])), "")
        else:
            self._open(item)
