"""Claims that imply a step, and that the language can state or the provers can reach."""

from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.extremes import refuse_strict_extremes
from mfproofs.documents.deciding.unsaid.remainders import proportional, without_remainders
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ZERO,
    Node,
    joined,
    make,
    number,
    replace,
)
from mfproofs.documents.meaning.patterns import everywhere, instance, occurrences, relation
from mfproofs.documents.meaning.values_at import is_explicit

_LATEST_START = 3
_OPAQUE = ("call", "gradient", "infix", "norm")


def claims(goal: Node, head: Node) -> list[Node]:
    """Statements of the language that together imply a step. `head` is the first side of its chain."""
    if goal.text == "∝":
        return [proportional(goal, head)]
    if differentiated := antiderivative(goal):
        return [differentiated]
    refuse_strict_extremes(goal)
    return [without_remainders(goal, head)] if "remainder" in goal.kinds else [goal]


def antiderivative(goal: Node) -> Node | None:
    r"""An equation such as `\int x \, dx = x^2/2 + C`, with both sides differentiated."""
    integrals = [node for node in goal.walk() if node.kind == "integral"]
    variable = integrals[0].parts[0] if integrals else NOTHING
    is_indefinite = all(node.parts[:3] == (variable, NOTHING, NOTHING) for node in integrals)
    if goal.text != "=" or variable.text not in goal.free or not is_indefinite:
        return None

    def slope(node: Node) -> Node:
        moving = [part for part in node.parts if variable.text in part.names]
        if node.kind == "integral" and is_explicit(node.parts[-1], variable.text):
            return node.parts[-1]
        if node.kind in ("add", "neg"):
            return node.map(slope)
        if node.kind == "mul" and len(moving) == 1 and "integral" in node.kinds:
            return node.map(lambda part: slope(part) if part is moving[0] else part)
        return make("derivative", node, variable) if variable.text in node.names else ZERO

    differentiated = goal.map(slope)
    return None if "integral" in differentiated.kinds else differentiated


def drops_remainders(goal: Node, head: Node) -> bool:
    """Whether `claims` leaves out an order term, so that a counterexample to those is none to the step."""
    has_order = any(node.kind == "remainder" and node.parts for node in goal.walk())
    return has_order and claims(goal, head)[0].kind != "order"


def congruent(goal: Node) -> list[Node] | None:
    """If the sides apply the same unknown functions to other arguments: the step with the same ones, and that they are.

    It is `None` if there is no such pair.
    """
    left, right = ([(node, around) for node, around in occurrences(side) if _is_opaque(node)] for side in goal.parts)
    only_left = [(node, around) for node, around in left if all(node != other for other, _ in right)]
    only_right = {node: around for node, around in right if all(node != other for other, _ in left)}
    side, equalities = goal.parts[0], []
    for node, around in dict(only_left).items():
        # A term that is moved out of a mean would be taken for a constant.
        fellows = (other for other, theirs in only_right.items() if _depth_in_means(theirs) == _depth_in_means(around))
        partner = next((other for other in fellows if _is_alike(node, other)), None)
        if partner and any(node == part for part in side.walk()):
            del only_right[partner]
            side = replace(side, node, partner)
            around = (*around, node) if node.binds else around
            equalities += [everywhere(relation(a, "=", b), around) for a, b in _differences(node, partner)]
    return [goal.having(side, goal.parts[1]), *equalities] if equalities else None


def _depth_in_means(around: tuple[Node, ...]) -> int:
    return sum(binder.kind == "moment" for binder in around)


def _is_opaque(node: Node) -> bool:
    if node.kind == "norm":
        return node.text not in ("", "F", "1", r"\infty")
    return node.kind in _OPAQUE or (node.kind == "fold" and (not node.binds or node.text.startswith(("lim", "arg"))))


def _is_alike(first: Node, second: Node) -> bool:
    if (first.kind, first.text, len(first.parts)) != (second.kind, second.text, len(second.parts)):
        return False
    fixed = {"call": 1, "fold": 2}.get(first.kind, 0)
    return first.parts[:fixed] == second.parts[:fixed]


def _differences(first: Node, second: Node) -> Iterator[tuple[Node, Node]]:
    for a, b in zip(first.parts, second.parts, strict=True):
        if a != b and a.kind in ("list", "given", "row", "relation", "call") and _is_alike(a, b):
            yield from _differences(a, b)
        elif a != b:
            yield a, b


def with_series_aligned(goal: Node) -> list[Node]:
    """If its series start at different numbers: the step with their first terms set apart, and with all from 0."""
    firsts = {int(node.parts[0].parts[1].text) for node in goal.walk() if _is_series(node)}
    if len(firsts) < 2 or max(firsts) > _LATEST_START:
        return []

    def aligned(node: Node, is_shifted: bool) -> Node:
        node = node.map(lambda part: aligned(part, is_shifted))
        if not _is_series(node):
            return node
        domain, _, body = node.parts
        index, first, last = domain.parts
        if is_shifted:
            return node.having(
                domain.having(index, ZERO, last), NOTHING, instance(body, {index.text: make("add", index, first)})
            )
        apart = [instance(body, {index.text: number(k)}) for k in range(int(first.text), max(firsts))]
        return joined("add", [*apart, node.having(domain.having(index, number(max(firsts)), last), NOTHING, body)])

    return [aligned(goal, is_shifted=False), aligned(goal, is_shifted=True)]


def _is_series(node: Node) -> bool:
    if node.text != "sum" or node.kind != "fold" or node.parts[0].kind != "range" or node.parts[1]:
        return False
    return node.parts[0].parts[1].text.isdigit() and node.parts[0].parts[2].text == r"\infty"


def with_norms_named(node: Node) -> Node:
    """With each norm as an unknown number, which is often all that a sum of them needs."""
    return make("named", node) if node.kind == "norm" else node.map(with_norms_named)
