r"""Calls of unknown functions as the claim language has them, with their gradients and what is said of them."""

from mfproofs.documents.formulas.nodes import NOTHING, Node, make, name
from mfproofs.documents.lowering.protocol import Writes
from mfproofs.documents.lowering.values import SUM, TIGHT, Misfit, Value, mark
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.values_at import primes, slope


def call(writer: Writes, node: Node) -> Value:
    head, *arguments = node.parts
    if primes(head) and len(arguments) == 1:
        return writer.value(slope(make("call", head.parts[0], name("")), "", arguments[0], primes(head)))
    function, values = _declared(writer, node)
    return Value(f"{function}({', '.join(value.within(SUM) for value in values)})")


def gradient(writer: Writes, node: Node) -> Value:
    body, variable = node.parts
    function, values = _declared(writer, body)
    if len(values) != 1 or values[0].rank != 1 or variable not in (NOTHING, body.parts[1]):
        raise Misfit("it is no gradient of a function of one vector")
    size = values[0].rows or values[0].columns
    operator, columns = ("hessian", size) if node.text else ("grad", 0)
    return Value(f"{operator}({function}, {values[0].within(SUM)})", TIGHT, size, columns)


def said(writer: Writes, node: Node) -> str:
    """A property, such as `convex(f)`."""
    function, *constants = node.parts
    return f"{node.text}({', '.join([_name(writer, function), *(writer.scalar(each).text for each in constants)])})"


def _name(writer: Writes, head: Node) -> str:
    if head.free & writer.sheet.bound.keys() or writer.sheet.ranks.get(stem(head) + "()"):
        raise Misfit("it is one of a family of functions, or its values are arrays")
    return writer.sheet.names.of(("function", head), head)


def _declared(writer: Writes, node: Node) -> tuple[str, list[Value]]:
    sheet, (head, *arguments) = writer.sheet, node.parts
    function, values = _name(writer, head), [writer.value(argument) for argument in arguments]
    domains = []
    for position, value in enumerate(values):
        lengths = [length for length in (value.rows, value.columns) if length]
        for axis, length in enumerate(lengths):
            sheet.sizes.join(length, sheet.sizes.of((function, position, axis)))
        marks = ", ".join(mark(sheet.sizes.of((function, position, axis))) for axis in range(len(lengths)))
        domains.append(f"reals({marks})" if marks else "reals")
    sheet.declarations[f"{function} in functions({', '.join(domains)})"] = None
    return function, values
