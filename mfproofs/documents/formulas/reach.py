"""How far a function or a mean reaches when its operand has no bracket, or when a script or a factor follows that."""

from collections.abc import Sequence

from mfproofs.documents.formulas import symbols as signs
from mfproofs.documents.formulas.nesting import Item
from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, factors, joined, make

LOGARITHMS = ("log", "ln", "lg")
_OF_ANGLES = ("sin", "cos", "tan")
COUNTS = frozenset("dkmnptKMNT")
_OF_THE_LOGARITHM = frozenset("cCpqT") | signs.GREEK


def ends_argument(function: str, taken: Sequence[Item], item: Item, following: Item) -> bool:
    r"""Whether an operand or a stroke is no part of the argument: `\log 2x` and `\log 1/\delta`, but `\log d/n`."""
    is_count = function in LOGARITHMS and len(taken) == 1 and taken[0].text in COUNTS
    if item.is_symbol("/"):
        is_ratio = following.kind == "number" or following.text in signs.GREEK
        return following.kind == "function" or (is_count and not is_ratio)
    if item.is_group("(", "["):
        after_a_name = taken[-1].kind == "name" or any(mark.is_symbol("^", "_") for mark in taken[-2:-1])
        after_a_name &= not _is_after_fraction(taken)
        is_angle = function in _OF_ANGLES and taken[-1].text in signs.GREEK - {r"\pi", r"\omega"}
        return not after_a_name or (is_angle and len(item.inside) > 1)
    if function in LOGARITHMS and len(taken) == 3 and _is_after_fraction(taken) and item.kind == "name":
        # Nobody writes `\frac{p}{q} p` as one argument.
        return any(each.text == item.text for part in taken[1:] for each in (part, *part.inside[:1]))
    is_norm = item.is_group(r"\|")
    return (is_norm and function in _OF_ANGLES) or (is_count and (is_norm or item.is_symbol(r"\sqrt", r"\frac")))


def _is_after_fraction(taken: Sequence[Item]) -> bool:
    return len(taken) > 2 and taken[-3].is_symbol(r"\frac")


def is_normalising(taken: Sequence[Item], item: Item) -> bool:
    r"""Whether the logarithm of a fraction goes on, as in `\log \frac1n \sum_i` or `\log \frac1Z \exp(x)`."""
    if len(taken) != 3 or not taken[0].is_symbol(r"\frac"):
        return False
    above, below = ("".join(each.text for each in part.inside or [part]) for part in taken[1:])
    return item.text == "exp" or (item.text == "sum" and above == "1" and below in COUNTS)


def is_scripted_within(operator: str, written: Node) -> bool:
    r"""Whether the script of a bracket is part of the operand.

    It is in `E(X - m)^2`, `\tr(X^\top X)^{-1}` and `\log(1 - p)^n`, but not in `E(X)^2`, `E[X - m]^2` or `\log(2n)^2`.
    """
    if written.kind not in ("sub", "sup") or written.parts[0].kind not in ("group", "set"):
        return False
    bracket, script = written.parts
    inside = bracket.parts[0]
    if operator == "E":
        is_sum = inside.kind == "add" or (inside.kind == "fold" and inside.text == "sum")
        return is_sum and (script.text == "+" or (written.kind == "sup" and bracket.text != "[]"))
    if written.kind == "sub" or inside.kind in ("name", "sub"):
        return False
    if operator == "trace":
        return script.text in signs.TRANSPOSES or script == make("neg", ONE)
    return operator in LOGARITHMS and bool(script.names) and script.names.isdisjoint(_OF_THE_LOGARITHM)


def continues_operand(operator: str, first: Node, later: Node) -> bool:
    r"""Whether a factor after a round bracket is part of the operand, as in `E(X - m)(X - m)^\top`."""
    bracket = first.parts[0] if first.kind == "sup" else first
    if bracket.text != "()" or "moment" in later.kinds:
        return False
    if operator == "trace":
        return first.kind == "sup" and first.parts[1].text in signs.TRANSPOSES
    other = later.parts[0] if later.kind == "sup" else later
    is_alike = other.kind == "group" and not first.names.isdisjoint(later.names)
    return operator == "E" and bracket.parts[0].kind == "add" and is_alike


def without_transpose(operand: Node) -> tuple[Node, Node]:
    r"""The operand and its last script, if that is for the whole of `\nabla \log p(x)^\top`."""
    *first, last = factors(operand)
    if first and last.kind == "sup" and last.parts[0].kind == "group" and last.parts[1].text in signs.TRANSPOSES:
        return joined("mul", [*first, last.parts[0]]), last.parts[1]
    return operand, NOTHING
