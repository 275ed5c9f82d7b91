r"""Derivatives of terms that hold unknown functions.

The language differentiates what is spelt out. For the rest, the chain rule gives
`d/dx F(x, u) = ∂F/∂x + d/dh F(x, u + h du/dx)` at `h = 0`, in which `du/dx` is one more atom.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from mfproofs.documents.formulas.nodes import NOTHING, Node, joined, make, name
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import TIGHT, Misfit, Value
from mfproofs.documents.meaning.forms import is_coordinate_gradient
from mfproofs.documents.meaning.ranks import letter, stem, stems
from mfproofs.documents.meaning.usage import root
from mfproofs.documents.meaning.values_at import STEP, primed

_DERIVATIVES = ("derivative", "gradient")
_OF_NUMBERS = ("mul", "div", "power", "function")
_SPELT_OUT = ("add", "neg", "mul", "div", "power", "function", "transpose", "inner", "abs", "partial", "slope")


def implicit(trees: Sequence[Node], known: Collection[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Each stem in a term that is differentiated by a variable which it does not show, with that variable."""
    for node in (node for tree in trees for node in tree.walk() if node.kind in _DERIVATIVES and node.parts[1]):
        body, base = node.parts[0], root(node.parts[1]).text
        keys = sorted(stems(body.parts[-1] if body.kind == "fold" else body) - body.binds)
        is_shown = "call" in body.kinds or any(letter(text) == letter(base) for text in body.free)
        if not is_shown and not any((key, base) in known for key in keys):
            yield from ((key, base) for key in keys)


def write(writer: Writes, node: Node) -> Value:
    sheet = writer.sheet
    if is_coordinate_gradient(node) and not sheet.shapes.form(node):
        call, index = node.parts
        point = call.parts[1] if root(call.parts[1]).kind == "name" else NOTHING
        return writer.value(make("sub", node.having(call, point), index))
    if node.kind in _DERIVATIVES:
        expanded = _expanded(node, sheet)
        if expanded != node:
            return writer.value(expanded)
        return writer.opaque(node, _rank(node, sheet)) if node.kind == "gradient" else _unknown(writer, node)
    before = set(sheet.conditions)
    body, variable = writer.value(node.parts[0]), writer.value(node.parts[1])
    for condition in [condition for condition in sheet.conditions if condition not in before]:
        # What is to be differentiated must be defined all round the point.
        del sheet.conditions[condition]
        inside = re.sub(rf"\b{variable.text}\b", "0", condition) if node.kind == "slope" else condition
        sheet.conditions[inside if "range" in inside or "integers" in inside else inside.replace(">= 0", "> 0")] = None
    if node.kind == "slope":
        sheet.scalars = {text: atom for text, atom in sheet.scalars.items() if atom != node.parts[1]}
        return Value(f"at(diff({body.text}, {variable.text}), {variable.text}, 0)").shaped_like(body)
    is_hessian = bool(node.text) and variable.rank == 1
    if (body.rank and variable.rank and not is_hessian) or variable.level != TIGHT or "(" in variable.text:
        raise Misfit("the layout of this derivative is a matter of convention")
    found, length = Value(f"diff({body.text}, {variable.text})"), variable.rows or variable.columns
    return (
        found._replace(rows=length, columns=length)
        if is_hessian
        else found.shaped_like(body if body.rank else variable)
    )


def _rank(derivative: Node, sheet: Sheet) -> int:
    """That of its body and its variable together. A gradient is at least a vector."""
    body, variable = (sheet.shapes.form(part).rank for part in derivative.parts)
    if derivative.kind == "gradient":
        variable = 2 if derivative.text else variable or 1
    return min(body + variable, 2)


def _unknown(writer: Writes, derivative: Node) -> Value:
    value = writer.opaque(derivative, _rank(derivative, writer.sheet))
    return value.turned if derivative.parts[1].kind == "transpose" and value.rank == 1 else value


def _expanded(node: Node, sheet: Sheet) -> Node:
    """A derivative in terms of `partial` and `slope`, or the node itself if nothing in it is spelt out."""
    body, variable = node.parts
    if not variable and _is_spelt_out(body, sheet):
        variable = _sole_argument(body)
    if not stem(variable) or variable.kind == "call":
        return node
    if node.text:
        first = _expanded(make("gradient", body, variable), sheet)
        return make("partial", first, variable, text="2") if first.kind == "partial" else node
    body = _within(body, sheet)
    if not _is_spelt_out(body, sheet) and stem(body) != stem(variable):
        return _through_argument(node, sheet)
    step = _step(body)

    def moved(part: Node) -> Node:
        if _is_spelt_out(part, sheet):
            return part.having(*part.parts[:2], moved(part.parts[2])) if part.kind == "fold" else _moved_parts(part)
        if not _depends(part, variable, sheet):
            return part
        return make("add", part, make("mul", step, make("derivative", part, variable)))

    def _moved_parts(part: Node) -> Node:
        if part.kind in ("partial", "slope"):
            return part.having(moved(part.parts[0]), part.parts[1])
        if part.kind in ("call", "integral"):
            return part.having(part.parts[0], *map(moved, part.parts[1:]))
        return part.map(moved)

    shifted = moved(body)
    is_explicit = any(letter(text) == letter(root(variable).text) for text in body.free)
    if shifted == body:
        return make("partial", body, variable) if is_explicit else node
    if node.kind == "gradient":
        return _by_rules(node.having(node.parts[0], variable), sheet)
    if sheet.ranks.get(stem(variable)):
        return node if sheet.shapes.form(node.parts[0]) else _by_rules(node, sheet)
    return make("add", make("partial", body, variable), make("slope", shifted, step))


def _sole_argument(body: Node) -> Node:
    """The variable of a gradient that names none, if all the functions under it are taken at one name."""
    arguments = {node.parts[1:] for node in body.walk() if node.kind == "call"}
    (first, *others) = arguments.pop() if len(arguments) == 1 else (NOTHING,)
    return NOTHING if others else first


def _by_rules(gradient: Node, sheet: Sheet) -> Node:
    """The gradient of a sum, or of an operation on numbers, in terms of the gradients of its parts."""
    body, variable = gradient.parts

    def moves(part: Node) -> bool:
        return any(stem(each) == stem(variable) or _depends(each, variable, sheet) for each in _operands(part, sheet))

    def of(part: Node) -> Node:
        return gradient.having(part, variable)

    def by_part(position: int) -> Node:
        before, part, after = body.parts[:position], body.parts[position], body.parts[position + 1 :]
        if body.kind == "mul":
            return make("mul", *before, *after, of(part))
        step = _step(body)
        return make("mul", make("slope", body.having(*before, make("add", part, step), *after), step), of(part))

    moving = [k for k, part in enumerate(body.parts) if moves(part)]
    if body.kind in ("add", "neg"):
        return body.having(*(of(body.parts[k]) for k in moving))
    if body.kind == "fold" and body.text == "sum":
        return body.having(*body.parts[:2], of(body.parts[2]))
    is_of_numbers = not any(sheet.shapes.form(part) for part in body.parts)
    return joined("add", list(map(by_part, moving))) if body.kind in _OF_NUMBERS and is_of_numbers else gradient


def _through_argument(derivative: Node, sheet: Sheet) -> Node:
    r"""That of `f(u)`, where the problem has `f'(u)` or `\nabla f(u)`. Only `u` may show the variable."""
    call, variable = derivative.parts
    if call.kind != "call" or len(call.parts) != 2 or sheet.shapes.form(call):
        return derivative
    head, argument = call.parts
    if stem(argument) == stem(variable) or root(variable).text not in argument.free - head.free:
        return derivative
    if (outer := call.having(primed(head, 1), argument)) in sheet.operands and not sheet.shapes.form(argument):
        return make("mul", outer, derivative.having(argument, variable))
    if (outer := make("gradient", call, NOTHING)) not in sheet.operands:
        return derivative
    if not sheet.shapes.form(variable):
        return make("inner", outer, make("derivative", argument, variable))
    others = (each for each in _operands(argument, sheet) if _depends(each, variable, sheet))
    # To `partial`, the gradient is a constant.
    return derivative if any(others) else make("partial", make("inner", outer, argument), variable)


def _step(body: Node) -> Node:
    return name(f"{STEP}{body.size}}}")


def _operands(node: Node, sheet: Sheet) -> list[Node]:
    if not _is_spelt_out(node, sheet):
        return [node]
    return [each for part in node.parts[2 * (node.kind == "fold") :] for each in _operands(part, sheet)]


def _within(node: Node, sheet: Sheet) -> Node:
    if node.kind == "derivative":
        return _expanded(node, sheet)
    return node.map(lambda part: _within(part, sheet)) if _is_spelt_out(node, sheet) else node


def _is_spelt_out(node: Node, sheet: Sheet) -> bool:
    if node.kind == "call":
        return stem(node) in sheet.functions
    if node.kind == "integral":
        return sheet.exactly
    if node.kind == "fold":
        return node.text in ("sum", "prod") and "sign" not in node.parts[0].kinds
    return node.kind in _SPELT_OUT or (node.kind == "norm" and node.text in ("", "F"))


def _depends(term: Node, variable: Node, sheet: Sheet) -> bool:
    """Whether an atom other than the variable and its fellow entries may change with it."""
    base = root(variable).text
    if not term.names or stem(term) == stem(variable):
        return False
    if term.kind in ("name", "sub", "label"):
        shows_variable = letter(stem(term)) != letter(base) and letter(base) in map(letter, term.free)
        return (stem(term), base) in sheet.lexicon.varying or shows_variable
    if term.kind == "call" and (stem(term), base) not in sheet.lexicon.varying:
        return any(letter(text) == letter(base) or (text, base) in sheet.lexicon.varying for text in term.free)
    return True
