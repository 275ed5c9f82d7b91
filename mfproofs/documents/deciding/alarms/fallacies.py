r"""False laws, such as `\sqrt{a + b} = \sqrt{a} + \sqrt{b}`. No small edit repairs a step that rests on one.

>>> from mfproofs.documents.formulas.nodes import name
>>> root = make("function", make("add", name("a"), name("b")), text="sqrt")
>>> [latex(each.mistaken) for each in fallacies(make("relation", root, name("c"), text="="))]
['\\sqrt{a} + \\sqrt{b}']
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import TWO, Node, factors, joined, make, replace

_NOT_ADDITIVE = ("sqrt", "log", "exp", "det", "logdet")
_NOT_MULTIPLICATIVE = ("log", "exp", "trace")


class Fallacy(NamedTuple):
    """`step` has `mistaken` in the place of `term`."""

    step: Node
    term: Node
    mistaken: Node

    @property
    def note(self) -> str:
        return f"It takes {latex(self.term)} to be {latex(self.mistaken)}."

    @property
    def is_excusable(self) -> bool:
        """Whether an ordinary fact makes it true: the square of a sum has no cross terms if those are 0."""
        return self.term.kind == "power" and self.term.parts[0].kind == "add" and self.term.parts[1] == TWO


def fallacies(step: Node) -> Iterator[Fallacy]:
    """Each false law at each term that just one side has."""
    left, right = (dict.fromkeys(side.walk()) for side in step.parts)
    for term in (each for each in left | right if (each in left) != (each in right)):
        for law in (_over_terms, _over_factors, _under_fold, _of_exponents, _of_fractions, _of_brackets):
            yield from (Fallacy(replace(step, term, mistaken), term, mistaken) for mistaken in law(term))


def _with_operand(node: Node, place: int, operand: Node) -> Node:
    return node.having(*node.parts[:place], operand, *node.parts[place + 1 :])


def _signed(change: Callable[[Node], Node], term: Node) -> Node:
    return term.map(change) if term.kind == "neg" else change(term)


def _over_terms(node: Node) -> Iterator[Node]:
    """A function, a power or a reciprocal is taken term by term. To neglect a constant term is no fallacy."""
    if node.kind in ("power", "div") or (node.kind == "function" and node.text in _NOT_ADDITIVE):
        place = int(node.kind == "div")
        total = node.parts[place]
        if total.kind == "add" and all(term.names for term in total.parts):
            yield total.map(partial(_signed, partial(_with_operand, node, place)))


def _over_factors(node: Node) -> Iterator[Node]:
    if node.kind != "function":
        return
    operand = node.parts[0]
    if node.text in _NOT_MULTIPLICATIVE and operand.kind in ("mul", "div") and all(p.names for p in operand.parts):
        yield operand.map(node.having)
    if node.text == "det" and operand.kind == "mul":
        scale, *rest = operand.parts
        yield make("mul", scale, node.having(joined("mul", rest)))


def _under_fold(node: Node) -> Iterator[Node]:
    """A sum is taken factor by factor, or a constant comes out of a product without its power."""
    if node.kind != "fold" or not node.binds:
        return
    body, folded = node.parts[-1], partial(_with_operand, node, 2)
    moving = [part for part in body.parts if part.free & node.binds]
    if node.text == "sum" and body.kind in ("mul", "div") and len(moving) == 2:
        yield body.map(lambda part: folded(part) if part in moving else part)
    if node.text == "prod" and body.kind == "mul" and 0 < len(moving) < len(body.parts):
        yield make("mul", *(part for part in body.parts if part not in moving), folded(joined("mul", moving)))


def _of_exponents(node: Node) -> Iterator[Node]:
    """They are added where they should be multiplied, or the other way round."""
    if node.kind == "power" and node.parts[0].kind == "power":
        (base, inner), outer = node.parts[0].parts, node.parts[1]
        yield node.having(base, make("add", inner, outer))
    powers = [factor for factor in factors(node) if factor.kind == "power"]
    if len(powers) == 2 and powers[0].parts[0] == powers[1].parts[0]:
        merged = make("power", powers[0].parts[0], make("mul", *(power.parts[1] for power in powers)))
        yield joined("mul", [merged, *(factor for factor in node.parts if factor not in powers)])


def _of_fractions(node: Node) -> Iterator[Node]:
    if node.kind == "add" and all(term.kind == "div" for term in node.parts):
        above, below = zip(*(term.parts for term in node.parts), strict=True)
        yield make("div", make("add", *above), make("add", *below))


def _of_brackets(node: Node) -> Iterator[Node]:
    """A sign or a number before a bracket reaches only its first term."""
    is_scaled = node.kind == "neg" or (node.kind == "mul" and len(node.parts) == 2 and not node.parts[0].names)
    if is_scaled and node.parts[-1].kind == "add" and len(node.parts[-1].parts) > 2:
        first, *rest = node.parts[-1].parts
        yield make("add", node.having(*node.parts[:-1], first), *rest)
