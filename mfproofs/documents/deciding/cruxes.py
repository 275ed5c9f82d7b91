"""What is left of a step once its sides are peeled of what they share, layer by layer.

If a layer holds at every value of the variables bound around it, and its debts hold too, then so does the step.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from mfproofs.documents.formulas.nodes import ONE, ZERO, Node, factors, joined, make, terms, unsigned
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import BINDERS, OPPOSITES, everywhere, relation

_WEAK = ("<=", ">=")
_LINEAR = ("sum", "E", "")
_EXTREMES = ("max", "min", "sup", "inf")
_INCREASING = ("exp", "log", "sqrt")
_PLAINLY_POSITIVE = {"relation", "number", "mul", "div"}
_WRAPPERS = ("neg", "div", "power", "function", "norm", "abs", "inner", "transpose")


class Layer(NamedTuple):
    step: Node
    around: tuple[Node, ...] = ()
    debts: tuple[Node, ...] = ()

    @property
    def claims(self) -> list[Node]:
        return [everywhere(self.step, self.around), *self.debts]

    def between(self, left: Node, right: Node, *debts: Node) -> "Layer":
        owed = (everywhere(debt, self.around) for debt in debts if not debt.kinds <= _PLAINLY_POSITIVE)
        return Layer(self.step.having(left, right), self.around, (*self.debts, *owed))


def layers(goal: Node, random: Collection[str] = ()) -> Iterator[Layer]:
    """From the outside in. No factor with a `random` name is moved into a mean."""
    layer: Layer | None = Layer(goal)
    while layer:
        yield layer
        if layer.step.kind != "relation" or layer.step.parts[0] == layer.step.parts[1]:
            return
        layer = _cancelled(layer) or _unwrapped(layer) or _events(layer) or _gathered(layer, random)


def crux(goal: Node) -> Layer:
    """The innermost layer that owes nothing, and for which nothing was moved."""
    layer = Layer(goal)
    while (inner := _cancelled(layer) or _unwrapped(layer)) and not inner.debts and len(set(layer.step.parts)) > 1:
        layer = inner
    return layer


def _cancelled(layer: Layer) -> Layer | None:
    """Without the terms that both sides have, or else the factors at either end, since factors need not commute."""
    left, right = layer.step.parts
    ours, theirs = terms(left), terms(right)
    if shared := {term for term in ours if ours.count(term) == theirs.count(term) and term != ZERO}:
        rests = ([term for term in side if term not in shared] for side in (ours, theirs))
        return layer.between(*(joined("add", rest or [ZERO]) for rest in rests))
    first, second = list(factors(left)), list(factors(right))
    ends: tuple[list[Node], list[Node]] = [], []
    for end in (0, -1):
        while first and second and first[end] == second[end] != ONE:
            ends[end].append(first.pop(end))
            del second[end]
    scale = [*ends[0], *ends[-1][::-1]]
    if not scale or layer.step.text not in ("=", *_WEAK):
        return None
    debts = [relation(joined("mul", scale), ">=", ZERO)] * (layer.step.text != "=")
    return layer.between(joined("mul", first or [ONE]), joined("mul", second or [ONE]), *debts)


def _unwrapped(layer: Layer) -> Layer | None:
    """Within the one operand at which two terms of the same form differ."""
    (left, right), sign = layer.step.parts, layer.step.text
    if (left.kind, left.text, len(left.parts)) != (right.kind, right.text, len(right.parts)):
        return None
    places = [place for place, part in enumerate(left.parts) if part != right.parts[place]]
    if len(places) != 1 or sign not in ("=", *_WEAK):
        return None
    pair = left.parts[places[0]], right.parts[places[0]]
    if left.kind in BINDERS:
        is_monotone = sign == "=" or left.text in (*_LINEAR, *_EXTREMES)
        is_bound = pair[0] is left.parts[-1] and (left.binds or left.kind == "moment")
        return layer.between(*pair)._replace(around=(*layer.around, left)) if is_monotone and is_bound else None
    if (sign == "=" and left.kind in _WRAPPERS) or (left.kind == "function" and left.text in _INCREASING):
        return layer.between(*pair)
    if left.kind == "div" and places == [0]:
        return layer.between(*pair, relation(left.parts[1], ">=", ZERO))
    lesser = pair[sign == ">="]
    if left.kind == "div":
        # The greater side has the lesser denominator.
        debts = relation(left.parts[0], ">=", ZERO), relation(pair[sign == "<="], ">", ZERO)
        return layer.between(*pair[::-1], *debts)
    if left.kind == "power" and places == [0]:
        return layer.between(*pair, relation(lesser, ">=", ZERO), relation(left.parts[1], ">", ZERO))
    return layer.between(*pair[::-1]) if left.kind == "neg" else None


def _events(layer: Layer) -> Layer | None:
    """One probability is at most another if its event implies the other's."""
    sides, sign = layer.step.parts, layer.step.text
    if "moment" in layer.step.kinds or any(binder.kind == "moment" for binder in layer.around):
        return None
    if sign not in ("=", *_WEAK) or not all(is_probability(side) and len(side.parts) == 2 for side in sides):
        return None
    events = [side.parts[1] for side in (sides[::-1] if sign == ">=" else sides)]
    if not all(event.kind == "relation" and event.text in OPPOSITES and len(event.parts) == 2 for event in events):
        return None
    implications = [
        make("or", relation(cause.parts[0], OPPOSITES[cause.text], cause.parts[1]), effect)
        for cause, effect in (events, events[::-1])[: 1 + (sign == "=")]
    ]
    return layer._replace(step=joined("list", implications))


def _gathered(layer: Layer, random: Collection[str]) -> Layer | None:
    r"""With each side as one sum, mean or extreme: `a \sum f + \sum g` is `\sum (a f + g)`."""
    pieces = [[_scaled(term) for term in terms(side)] for side in layer.step.parts]
    scales, binders = zip(*(piece for side in pieces for piece in side), strict=True)
    model = binders[0]
    if model.kind not in BINDERS or any(_frame(binder) != _frame(model) for binder in binders):
        return None
    if len(binders) == 2 and not any(scales):
        return None
    outside = frozenset[str]().union(*(factor.free for scale in scales for factor in scale))
    if not outside.isdisjoint(model.binds) or layer.step.text not in ("=", *_WEAK):
        return None
    if model.kind == "moment" and (not outside.isdisjoint(random) or _may_vary(layer, scales)):
        return None
    if not (model.text in _LINEAR or (model.text in _EXTREMES and len(binders) == 2)):
        return None
    debts = [relation(joined("mul", scale), ">=", ZERO) for scale in scales if scale and model.text in _EXTREMES]
    bodies = (joined("add", [joined("mul", [*scale, each.parts[-1]]) for scale, each in side]) for side in pieces)
    return layer.between(*(model.having(*model.parts[:-1], body) for body in bodies), *debts)


def _scaled(term: Node) -> tuple[list[Node], Node]:
    """Its last factor, and those before it."""
    *scale, last = factors(unsigned(term))
    return [make("neg", ONE)] * (term.kind == "neg") + scale, last


def _frame(binder: Node) -> object:
    return binder.kind, binder.text, binder.parts[:-1]


def _may_vary(layer: Layer, scales: tuple[list[Node], ...]) -> bool:
    """Whether a factor that stands outside a mean may be random all the same."""
    is_inside = any(binder.kind == "moment" or not binder.binds for binder in layer.around)
    return any(factor.names and (is_inside or "moment" in factor.kinds) for scale in scales for factor in scale)
