"""Claims that imply a step about maxima, minima, or the points that attain them."""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import (
    ONE,
    ZERO,
    Node,
    make,
    name,
    number,
    substitute,
)
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation


def refuse_strict_extremes(goal: Node) -> None:
    if goal.text in ("<", ">") and any(node.text in ("sup", "inf") for node in goal.walk()):
        raise Misfit("a supremum need not be attained")


def same_optimisers(goal: Node) -> Iterator[list[Node]]:
    """Claims by which two objectives differ only in a constant, a positive factor and perhaps a logarithm."""
    left, right = goal.parts
    if (
        goal.text != "="
        or not {left.text, right.text} <= {"argmax", "argmin"}
        or left.parts[:2] != right.parts[:2]
        or not left.binds
    ):
        return
    if not all(side.parts[-1].free & side.binds for side in goal.parts):
        return
    (first, scale), (second, other_scale) = (_without_constants(side.parts[-1], side.binds) for side in goal.parts)
    scale = make("mul", scale, other_scale, ONE if left.text == right.text else number(-1))
    elsewhere = {text: name(text + "'") for text in left.binds}
    for ours, theirs in (
        (first, second),
        (make("function", first, text="log"), second),
        (first, make("function", second, text="log")),
    ):
        gap = make("add", ours, make("neg", theirs))
        yield [relation(gap, "=", substitute(gap, elsewhere)), relation(scale, ">", ZERO)]
        gap = make("add", ours, theirs)
        yield [relation(gap, "=", substitute(gap, elsewhere)), relation(scale, "<", ZERO)]


def _without_constants(objective: Node, variables: frozenset[str]) -> tuple[Node, Node]:
    """An objective without its constant terms and factors, and the product of those factors."""
    moving = [part for part in objective.parts if part.free & variables]
    if objective.kind == "add" and len(moving) > 1:
        factor = _without_constants(moving[0], variables)[1]
        return make("div", objective, factor), factor
    if (
        objective.kind not in ("add", "neg", "mul", "div")
        or len(moving) != 1
        or (objective.kind == "div" and moving[0] is not objective.parts[0])
    ):
        return objective, ONE
    rest, factor = _without_constants(moving[0], variables)
    return rest, factor if objective.kind == "add" else objective.map(
        lambda part: factor if part is moving[0] else part
    )
