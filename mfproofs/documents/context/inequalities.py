"""The inequalities that the properties of a function give, at the points where a step takes it or its gradient."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

from mfproofs.documents.context.properties import FunctionProperty, difference
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, ZERO, Node, make, without_spans
from mfproofs.documents.meaning.patterns import everywhere, relation
from mfproofs.documents.meaning.ranks import stem

_MOST_POINTS = 4
_CONVEX = ("convex", "strongly_convex")


def inequalities(
    known: Sequence[FunctionProperty], trees: Sequence[Node], is_unconstrained: bool
) -> Iterator[tuple[int, Node, list[Node]]]:
    """A property's number, an inequality that it gives, and what must be shown first. `trees` start with a step."""
    for number, each in enumerate(known):
        calls = [node for node in _in(trees[:1]) if _is_call_of(each, node)][:_MOST_POINTS]
        gradients = [node for node in _in(trees) if node.kind == "gradient" and _is_gradient_of(each, node)]
        others = [other for other in known if _is_named(each, other.function) or _is_named(other, each.function)]
        bounds = [
            *_of_values(each, calls, trees[0]),
            *_of_gradients(each, others, calls, gradients[:_MOST_POINTS], trees[0]),
            *_of_least(each, others, calls, gradients[:_MOST_POINTS] if is_unconstrained else []),
        ]
        yield from ((number, bound, []) for bound in bounds if bound)
        if each.name in ("increasing", "decreasing"):
            pairs = permutations(calls[: _MOST_POINTS - 1], 2)
            yield from ((number, *_in_order(each, *pair)) for pair in pairs if pair[0].parts[0] == pair[1].parts[0])
        for call in calls if each.name in (*_CONVEX, "concave") else ():
            yield from ((number, *found) for found in _jensen(call, ">=" if each.name == "concave" else "<="))


def _of_values(known: FunctionProperty, calls: Sequence[Node], step: Node) -> Iterator[Node]:
    if known.is_range:
        values = [node for node in _in([step]) if node.kind == "call" and _is_named(known, node.parts[0])]
        yield from (relation(value, known.name, known.constant) for value in values[:_MOST_POINTS])
    elif known.name == "lipschitz":
        yield from (_lipschitz(known, *pair) for pair in combinations(calls, 2))


def _of_gradients(
    known: FunctionProperty,
    others: Sequence[FunctionProperty],
    calls: Sequence[Node],
    gradients: Sequence[Node],
    step: Node,
) -> Iterator[Node]:
    """`others` are all the properties of the same function."""
    if known.name == "lipschitz":
        yield from (relation(_squared_norm(each), "<=", make("power", known.constant, TWO)) for each in gradients)
    if known.name not in (*_CONVEX, "concave", "smooth"):
        return
    slopes = [(each, each.parts[0]) for each in gradients]
    for other in others if known.name in _CONVEX else ():
        if other.name == "subgradient" and (vector := other.constant.parts[0]) in step.walk():
            slopes.append((vector, make("call", other.function, other.constant.parts[1])))
    for slope, here in slopes:
        yield from (
            _tangent(known, slope, here, there) for there in calls if there != here and there.parts[0] == here.parts[0]
        )
    for pair in combinations(gradients, 2):
        if known.name == "smooth":
            yield _lipschitz(known, *pair)
        elif known.name in _CONVEX and step.kinds & {"inner", "transpose"}:
            yield from _monotone(known, [other.constant for other in others if other.name == "smooth"], *pair)


def _of_least(
    known: FunctionProperty, others: Sequence[FunctionProperty], calls: Sequence[Node], gradients: Sequence[Node]
) -> Iterator[Node]:
    """Quadratic growth from a minimiser, where the gradient is 0, and the bound on a smooth function's gradient."""
    least = make("call", known.function, known.constant) if known.name == "least_at" else known.constant
    if known.name == "least_at":
        yield from (relation(each, "=", ZERO) for each in gradients if each.parts[0] == least)
    for other in others if known.name in ("least_at", "at_least", ">=") else ():
        if other.name == "smooth":
            for slope in (each for each in gradients if each.parts[0] != least):
                gap = difference(slope.parts[0], least)
                yield relation(_squared_norm(slope), "<=", make("mul", TWO, other.constant, gap))
                if known.name == "least_at" and least not in calls:
                    distance = make("norm", difference(slope.parts[0].parts[1], known.constant))
                    yield relation(make("norm", slope), "<=", make("mul", other.constant, distance))
        elif other.name == "strongly_convex" and known.name == "least_at" and least in calls:
            yield from (_tangent(other, NOTHING, least, there) for there in calls if there != least)


def _in(trees: Sequence[Node]) -> list[Node]:
    return list(dict.fromkeys(without_spans(node) for tree in trees for node in tree.walk() if node.parts))


def _is_call_of(known: FunctionProperty, node: Node) -> bool:
    if node.kind != "call" or len(node.parts) != 2 or node.parts[1].kind in ("given", "relation"):
        return False
    return _is_named(known, node.parts[0])


def _is_named(known: FunctionProperty, head: Node) -> bool:
    function = known.function
    is_family = function.kind == head.kind == "sub" and function.parts[1].text in tuple("ijkmnst")
    return head == function or (is_family and head.parts[0] == function.parts[0])


def _is_gradient_of(known: FunctionProperty, node: Node) -> bool:
    return not node.text and _is_call_of(known, node.parts[0]) and node.parts[1] in (NOTHING, node.parts[0].parts[1])


def _squared_norm(node: Node) -> Node:
    return make("power", make("norm", node), TWO)


def _tangent(known: FunctionProperty, slope: Node, here: Node, there: Node) -> Node:
    step = difference(there.parts[1], here.parts[1])
    linear = [make("inner", slope, step)] if slope else []
    curvature = [make("mul", make("div", known.constant, TWO), _squared_norm(step))] if known.constant else []
    return relation(
        there, "<=" if known.name in ("smooth", "concave") else ">=", make("add", here, *linear, *curvature)
    )


def _lipschitz(known: FunctionProperty, first: Node, second: Node) -> Node:
    points = [(each.parts[0] if each.kind == "gradient" else each).parts for each in (first, second)]
    if points[0][0] != points[1][0]:
        return NOTHING
    change = make("norm" if known.name == "smooth" else "abs", difference(first, second))
    return relation(change, "<=", make("mul", known.constant, make("norm", difference(points[0][1], points[1][1]))))


def _in_order(known: FunctionProperty, first: Node, second: Node) -> tuple[Node, list[Node]]:
    values = relation(first, "<=" if known.name == "increasing" else ">=", second)
    return values, [relation(first.parts[1], "<=", second.parts[1])]


def _monotone(known: FunctionProperty, smoothness: Sequence[Node], first: Node, second: Node) -> Iterator[Node]:
    """The gradient of a convex function is monotone, and co-coercive if the function is smooth too."""
    (function, here), (other, there) = first.parts[0].parts, second.parts[0].parts
    if function == other:
        change, step = difference(first, second), difference(here, there)
        least = [make("mul", known.constant, _squared_norm(step)) if known.constant else ZERO]
        least += [make("div", _squared_norm(change), constant) for constant in smoothness]
        yield from (relation(make("inner", change, step), ">=", each) for each in least)


def _jensen(call: Node, sign: str) -> Iterator[tuple[Node, list[Node]]]:
    function, mean = call.parts
    total = _with_points(mean, lambda _: ONE)
    if total and mean.kinds & {"add", "fold", "moment"} and not stem(mean):
        signs = [everywhere(relation(weight, ">=", ZERO), binders) for weight, binders in _weights(mean)]
        bound = _with_points(mean, lambda point: make("call", function, point))
        if "neg" not in (part.kind for part in mean.parts):
            yield relation(call, sign, bound), [relation(total, "=", ONE), *signs]


def _position(node: Node) -> int:
    """That of the part in which a mean is linear."""
    return 0 if node.kind == "div" else len(node.parts) - 1


def _with_points(mean: Node, value: Callable[[Node], Node]) -> Node:
    """A weighted mean of points with a value in the place of each, or `NOTHING` if it is no such mean."""
    if stem(mean):
        return value(mean)
    if mean.kind == "moment" and mean.text == "E":
        return mean.having(*mean.parts[:2], value(mean.parts[2]))
    if mean.kind not in ("add", "mul", "div") and mean.text != "sum":
        return NOTHING
    moved = range(len(mean.parts)) if mean.kind == "add" else [_position(mean)]
    parts = [_with_points(part, value) if k in moved else part for k, part in enumerate(mean.parts)]
    return mean.having(*parts) if all(parts[k] for k in moved) else NOTHING


def _weights(mean: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    if mean.kind == "add":
        yield from (found for part in mean.parts for found in _weights(part, binders))
    elif mean.kind == "fold":
        yield from _weights(mean.parts[-1], (*binders, mean))
    elif mean.kind in ("mul", "div"):
        k = _position(mean)
        for weight, inner in _weights(mean.parts[k], binders):
            yield mean.having(*mean.parts[:k], weight, *mean.parts[k + 1 :]), inner
    else:
        yield ONE, binders
