"""Powers and functions of numbers. A step is taken where both its sides are defined, so each may add an assumption."""

from mfproofs.documents.formulas.nodes import ONE, Node, make
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.values import POWER, PRODUCT, SUM, TIGHT, Value
from mfproofs.documents.meaning.patterns import affine

_DOMAINS = {
    "log": "{} > 0", "sqrt": "{} >= 0", "gamma": "{} > 0", "factorial": "{} >= 0", "logit": "0 < {} < 1",
    "asin": "-1 <= {} <= 1", "acos": "-1 <= {} <= 1", "tan": "cos({}) != 0", "atanh": "-1 < {} < 1",
    "acosh": "{} >= 1", "digamma": "{} > 0", "polygamma": "{1} > 0", "binomial": "0 <= {1} <= {0}",
}  # fmt: skip
_RECIPROCALS = {"cot": "tan", "coth": "tanh", "sec": "cos", "csc": "sin"}


def function(writer: Writes, node: Node) -> Value:
    if node.text in _RECIPROCALS:
        return writer.value(make("div", ONE, make("function", *node.parts, text=_RECIPROCALS[node.text])))
    arguments = [writer.scalar(part) for part in node.parts]
    if node.text in _DOMAINS and node.names:
        writer.sheet.require(_DOMAINS[node.text].format(*(argument.within(SUM) for argument in arguments)))
    return Value(f"{node.text}({', '.join(argument.text for argument in arguments)})")


def power(writer: Writes, node: Node, base: Value) -> Value:
    sheet, (below, above) = writer.sheet, node.parts
    exponent, form = writer.scalar(above), affine(above)
    counted = sheet.integers | {text for text, binding in sheet.bound.items() if binding.domain is None}
    if _is_odd_root(above) and _may_be_negative(node, sheet.moduli):
        return Value(f"sign({base.text})*abs({base.text})**{exponent.within(TIGHT)}", PRODUCT)
    if form is not None and below.kind == "neg" and not below.names:
        sheet.integer(above)
    elif below.names and (form is None or not above.names <= counted):
        sheet.require(f"{base.within(SUM)} > 0")
    elif below.names and form is not None and min(form.values(), default=0) < 0:
        sheet.require(f"{base.within(SUM)} != 0")
    return Value(f"{base.within(TIGHT)}**{exponent.within(TIGHT)}", POWER)


def _is_odd_root(exponent: Node) -> bool:
    return exponent.kind == "div" and exponent.parts[0] == ONE and _is_odd(exponent.parts[1])


def _is_odd(node: Node) -> bool:
    return node.kind == "number" and node.text.isdigit() and int(node.text) % 2 == 1


def _may_be_negative(odd_root: Node, moduli: frozenset[str]) -> bool:
    """Whether the base has a minus sign or an odd power, or a name whose sign the step heeds. `n^{1/3}` has not."""
    base = odd_root.parts[0]
    is_cubed = any(node.kind == "power" and node.parts[1] == odd_root.parts[1].parts[1] for node in base.walk())
    return base.kind == "neg" or is_cubed or not base.names.isdisjoint(moduli)
