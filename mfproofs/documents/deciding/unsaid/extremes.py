"""Claims that imply a step about maxima, minima, or the points that attain them."""

from collections.abc import Iterator
from itertools import islice, product

from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    ZERO,
    Node,
    make,
    name,
    number,
    replace,
    substitute,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter

_MOST_SCALES = 3
_DENSITIES = ("p", "P", r"\mathbb{P}")
_DUALS = {"": "", "1": r"\infty", r"\infty": "1"}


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
    # A bold variable moves its entries too.
    moving = frozenset(
        text for side in goal.parts for text in side.parts[-1].free if letter(text) in map(letter, left.binds)
    )
    if not all(side.parts[-1].free & moving for side in goal.parts):
        return
    elsewhere = {text: name(f"{{{text}}}") for text in moving}
    sides = (_without_constants(side.parts[-1], moving) for side in goal.parts)
    for (first, scale), (second, other_scale) in islice(product(*sides), _MOST_SCALES):
        scale = make(
            "mul",
            _without_densities(scale),
            _without_densities(other_scale),
            ONE if left.text == right.text else number(-1),
        )
        logarithms = (make("function", first, text="log"), second), (first, make("function", second, text="log"))
        for ours, theirs in ((first, second), *logarithms):
            for sign, gap in ((">", make("add", ours, make("neg", theirs))), ("<", make("add", ours, theirs))):
                yield [relation(gap, "=", substitute(gap, elsewhere)), relation(scale, sign, ZERO)]


def _without_densities(scale: Node) -> Node:
    """One that is divided by is positive."""
    if scale.kind == "div" and scale.parts[1].kind == "call" and scale.parts[1].parts[0].text in _DENSITIES:
        return _without_densities(scale.parts[0])
    return scale


def _without_constants(objective: Node, variables: frozenset[str]) -> list[tuple[Node, Node]]:
    """An objective without its constant terms and factors, and the product of those factors, for each of its terms."""
    moving = [part for part in objective.parts if part.free & variables]
    if objective.kind == "add" and len(moving) > 1:
        scales = dict.fromkeys(scale for part in moving for _, scale in _without_constants(part, variables))
        return [(make("div", objective, scale), scale) for scale in scales]
    if objective.text == "sum":
        inner = (scale for _, scale in _without_constants(objective.parts[-1], variables))
        if scales := dict.fromkeys(scale for scale in inner if objective.binds.isdisjoint(scale.free)):
            return [(make("div", objective, scale), scale) for scale in scales]
    is_linear = objective.kind in ("add", "neg", "mul") or (
        objective.kind == "div" and moving[:1] == [objective.parts[0]]
    )
    if not is_linear or len(moving) != 1:
        return [(objective, ONE)]
    return [
        (rest, scale if objective.kind == "add" else replace(objective, moving[0], scale))
        for rest, scale in _without_constants(moving[0], variables)
    ]


def over_balls(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""The largest `\langle w, v \rangle` with `\|w\| \le B` is `B \|v\|`, in the dual norm."""
    for extreme in (node for node in job.goal.walk() if node.text in ("sup", "max") and node.binds):
        domain, bound, body = extreme.parts
        if bound.text != "<=" or bound.parts[0].kind != "norm" or domain.parts[1:] != (NOTHING,):
            continue
        (norm, radius), point = bound.parts, domain.parts[0]
        body = body.parts[0] if body.kind == "abs" else body
        pair = [each.parts[0] if each.kind == "transpose" else each for each in body.parts]
        is_product = body.kind == "inner" or (
            body.kind == "mul" and [each.kind for each in body.parts[:-1]] == ["transpose"]
        )
        others = [each for each in pair if point.text not in each.free]
        is_ball = norm.parts == (point,) and norm.text in _DUALS and point.text not in radius.free
        if is_product and is_ball and point in pair and len(others) == 1:
            yield extreme, make("mul", radius, make("norm", *others, text=_DUALS[norm.text]))
