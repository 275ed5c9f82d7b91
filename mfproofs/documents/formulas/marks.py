"""What is put on a name: accents and fonts, a slice below it, and two scripts in one pair of braces above it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nesting import Item
from mfproofs.documents.formulas.nodes import WHOLE_AXIS, Node, make
from mfproofs.documents.formulas.words import spelt_out

_SAME_ACCENTS = {r"\overline": r"\bar", r"\widetilde": r"\tilde"}
_MARKS = ("*", r"\star", r"\prime", r"\dagger", "'")


def with_open_ends(script: list[Item]) -> list[Item]:
    """A slice such as `A_{:k}` has a dot where an end is left out."""
    if len(script) == 1 and script[0].is_group("[") and script[0].inside:
        return [replace(script[0], inside=tuple(with_open_ends(list(script[0].inside))))]
    first, last = (
        [replace(end, text=r"\cdot") for end in ends if end.is_symbol(":")] for ends in (script[:1], script[-1:])
    )
    return [*first, *script, *last]


def axes(script: Item, read: Callable[[Sequence[Item]], Node]) -> tuple[Node, ...]:
    r"""The two subscripts of a row or a column, as in `A_{i,:}` and `A_{\cdot j}`."""
    written = script.inside if script.is_group("{") else ()
    found = [item for item in written if not item.is_symbol(",")]
    marks = (r"\cdot", r"\bullet", ".", *[":"] * (len(found) < len(written)))
    if len(found) != 2 or sum(item.is_symbol(*marks) for item in found) != 1:
        return ()
    return tuple(WHOLE_AXIS.at(item.span) if item.is_symbol(*marks) else read([item]) for item in found)


def two_scripts(script: Item, read: Callable[[Sequence[Item]], Node]) -> tuple[Node, ...]:
    r"""Those of `x^{k \top}`, `x^{(i)T}` or `x^{*2}`, where a mark or a label comes before a transpose or a power."""
    inside = spelt_out(script.inside) if script.is_group("{") else []
    if len(inside) < 2:
        return ()
    first, *rest = inside
    is_label = first.is_group("(") or first.is_symbol(*_MARKS)
    label = Node("sign", r"\prime", (), first.span) if first.text == "'" else None
    after = "".join(item.inside[0].text if len(item.inside) == 1 else item.text for item in rest).lstrip("^")
    if is_label and (after == "2" or (after == "-1" and not first.is_group())):
        return label or read([first]), read(rest[1:] if rest[0].is_symbol("^") else rest)
    is_transposed = (is_label and after == "T") or inside[-1].is_symbol(r"\top", r"\intercal")
    if not is_transposed or inside[-2].is_symbol("-", "^", "_"):
        return ()
    return read(inside[:-1]), Node("sign", r"\top", (), inside[-1].span)


def accented(accent: str, base: Node) -> Node:
    r"""`\hat{q_j}` is the entry `j` of `\hat{q}`, while `\overline{x^2}` is no square.

    A font reaches each name under it, and goes within an accent.
    """
    accent = _SAME_ACCENTS.get(accent, accent)
    outer, _, inner = base.text.partition("{")
    if base.kind == "name" and accent in signs.FONTS and outer in signs.ACCENTS:
        return accented(outer, accented(accent, Node("name", inner[:-1]))).at(base.span)
    if base.kind == "name" and accent in signs.BOLD_FONTS and outer in signs.BOLD_FONTS:
        return base
    if base.kind in ("name", "number"):
        return Node("name", f"{accent}{{{base.text}}}", (), base.span)
    if base.text == r"\nabla" and accent not in (*signs.FONTS, r"\vec"):
        return Node("sign", f"{accent}{{{base.text}}}")
    is_mean_power = accent in (r"\bar", r"\dot") and base.kind == "sup" and base.parts[1].text in ("2", "3", "4")
    if base.kind in ("sub", "sup") and not is_mean_power:
        return base.having(accented(accent, base.parts[0]), base.parts[1])
    if accent in signs.BOLD_FONTS and base.kind in ("add", "neg", "mul", "group"):
        return base.map(lambda part: accented(accent, part) if part.names else part)
    return (
        base if accent in (*signs.FONTS, r"\underline") or base.text == r"\nabla" else make("infix", base, text=accent)
    )
