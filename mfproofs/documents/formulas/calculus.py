r"""Derivatives and integrals, recognised in trees that were first read as quotients and products."""

from mfproofs.documents.formulas.nodes import (
    NOTHING,
    Node,
    Unread,
    factors,
    items,
    joined,
    make,
    replace,
    terms,
    unsigned,
    without_spans,
)
from mfproofs.documents.formulas.sets import as_stretch

DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")


def _is_d(node: Node) -> bool:
    return node.kind in ("name", "sign") and node.text in DIFFERENTIALS


def _order(node: Node) -> int | None:
    """1 for `d` and 2 for `d^2`."""
    if node.kind == "sup" and _is_d(node.parts[0]) and node.parts[1].text in ("2", "3", "4"):
        return int(node.parts[1].text)
    return 1 if _is_d(node) else None


def quotient(above: Node, below: Node) -> Node:
    r"""A fraction, or a derivative if both parts start with a `d`. That of `\frac{d}{dx}` has no body yet."""
    if not (above and below):
        raise Unread("a fraction has an empty part")
    first, *body = factors(above)
    order, under = _order(first), factors(below)
    if not order or not _is_d(under[0]) or len(under) < 2:
        return make("div", above, below)
    runs: list[list[Node]] = []
    for factor in under:
        if _is_d(factor) and (factor.text == r"\partial" or under[0].text != r"\partial"):
            runs.append([])
        else:
            runs[-1].append(factor)
    variables = [joined("mul", run) for run in runs if run]
    if len(variables) == 1 and order > 1 and variables[0].kind == "sup" and variables[0].parts[1].text == str(order):
        variables = [variables[0].parts[0]] * order
    if len(variables) != order:
        raise Unread("the orders above and below a derivative differ")
    return make("derivative", joined("mul", body) if body else NOTHING, *variables)


def _subscripted(operator: Node) -> tuple[Node, ...]:
    r"""The variables of `\partial_x`, `\partial_x^2` or `\partial_{xy}`."""
    order = int(operator.parts[1].text) if operator.kind == "sup" and operator.parts[1].text in ("2", "3") else 0
    below = operator.parts[0] if order else operator
    if below.kind != "sub" or below.parts[0] != Node("sign", r"\partial"):
        return ()
    variables = factors(below.parts[1])
    return variables * order if len(variables) == 1 and order else variables * (order in (0, len(variables)))


def with_operators_applied(found: list[Node]) -> Node:
    r"""The product of some factors, in which `\frac{d}{dx}` and `\partial_x` act on those that follow."""
    *first, last = found
    is_acted_on = any(_subscripted(each) or (each.kind == "derivative" and not each.parts[0]) for each in first)
    if is_acted_on and last.kind == "infix" and last.text == "|" and len(last.parts) > 1:
        # The point is put in after the derivative is taken.
        value = last.having(with_operators_applied([*first, last.parts[0]]), *last.parts[1:])
        return value.at(joined("mul", found).span)
    for position, factor in reversed(list(enumerate(found[:-1]))):
        if variables := _subscripted(factor):
            factor = Node("derivative", "", (NOTHING, *variables), factor.span)
        if operator := _operator(factor):
            end = position + 1 + _reach(found[position + 1 :])
            whole, body = joined("mul", found[position:end]), joined("mul", found[position + 1 : end])
            applied = replace(factor, operator, operator.having(body, *operator.parts[1:]))
            found = [*found[:position], applied.at(whole.span), *found[end:]]
    if len(found) == 1 and found[0].kind == "div" and _order(factors(found[0].parts[0])[0]):
        return quotient(*found[0].parts).at(found[0].span)
    return joined("mul", found)


def _operator(factor: Node) -> Node:
    r"""The derivative in it that has no body yet, as in `\frac{d}{dt}` and `\frac{d}{dt}|_{t = 0}`."""
    if factor.kind == "sub" or (factor.kind, factor.text) == ("infix", "|"):
        return _operator(factor.parts[0])
    return factor if factor.kind == "derivative" and not factor.parts[0] else NOTHING


def _reach(following: list[Node]) -> int:
    r"""How many of them a derivative acts on: up to another derivative, or just `(u)` if a dot follows that."""
    first, second = (*following, NOTHING)[:2]
    if first.kind == "group" and (second.kind == "times" or (first.text == "[]" and second.kind == "name")):
        return 1
    ends = (k for k, each in enumerate(following) if k and each.kind == "derivative" and first.kind != "derivative")
    end = next(ends, len(following))
    return end - (end > 1 and following[end - 1].kind == "times")


def with_operands(sides: list[Node]) -> list[Node]:
    r"""An equation between multiples of `\frac{d}{du}` and `\frac{d}{dv}` holds if it does once both act on `u`."""
    operators = [factors(unsigned(side))[-1] for side in sides]
    if len(sides) < 2 or not all(
        each.kind == "derivative" and len(each.parts) == 2 and not each.parts[0] for each in operators
    ):
        return sides
    operand = without_spans(operators[0].parts[1])
    return [
        replace(side, each, each.having(operand, each.parts[1])) for side, each in zip(sides, operators, strict=True)
    ]


def _differential_at(found: tuple[Node, ...]) -> int | None:
    """The `d(x, y)` of `d(x, y) p(x) dx` is a distance."""
    places = [k for k, factor in enumerate(found[:-1]) if _order(factor) and found[k + 1].kind not in ("sign", "times")]
    return min(places, key=lambda k: "list" in found[k + 1].kinds and found[k + 1].kind == "group", default=None)


def has_differential(node: Node) -> bool:
    return _differential_at(factors(unsigned(node))) is not None


def awaits_sign(node: Node) -> bool:
    """Whether a differential follows straight after an integral."""
    found = factors(node)
    return found[0].kind == "integral" and _differential_at(found) == 1


def integral(below: Node, above: Node, integrand: Node) -> Node:
    r"""An integral, with its differential taken out of the integrand.

    What follows `dx` is outside the integral, unless `dx` comes first. In `\int\int f dx dy` the inner integral thus
    leaves `dy` to the outer one. With no differential, as in `\int f \mu(dx)`, the variable is not named.
    """
    *earlier, last = terms(integrand)
    is_negated = last.kind == "neg"
    found = _flat(last.parts[0] if is_negated else last)
    if _differential_at(found) is None:
        found = tuple(leaf for factor in found for leaf in _out_of_numerator(factor))
    place = _differential_at(found)
    if place is None:
        return _against_measure(below, above, integrand)
    before, rest = list(found[:place]), found[place + 1 :]
    stretch = as_stretch(tuple(each for each in rest if not _is_d(each)))
    variable, *after = (stretch,) if stretch else rest
    variables: tuple[Node, ...] = (variable,)
    if found[place].kind == "sup":
        # `d^3 x` is an element of volume.
        below = make("list", *items(below), found[place].parts[1])
    if before and after and after[0].kind == "group" and all(map(_is_variable, items(after[0].parts[0]))):
        # `d\mu(x)`
        below, variables, after = make("list", *items(below), variable), items(after[0].parts[0]), after[1:]
    if not before and not earlier:
        before, after = after, []
    body = joined("mul", before or [Node("number", "1")])
    body = joined("add", [*earlier, make("neg", body) if is_negated else body])
    for count, variable in reversed(list(enumerate(variables))):
        # Under `d\mu(x, y)`, the measure of `y` depends on `x`.
        body = make("integral", variable, make("list", below, *variables[:count]) if count else below, above, body)
    return make("mul", body, *after) if after else body


def _is_variable(node: Node) -> bool:
    return (node.parts[0] if node.kind == "sub" else node).kind == "name"


def _flat(node: Node) -> tuple[Node, ...]:
    """The factors, with the differential that a trailing sum, derivative or quotient has swallowed given back."""
    *before, last = factors(node)
    if last.kind == "mul":
        return (*before, *_flat(last))
    if last.kind in ("fold", "derivative") or (last.kind == "div" and last.text == "/"):
        parts, body = list(last.parts), 0 if last.kind == "derivative" else -1
        inner = _flat(parts[body])
        if place := _differential_at(inner):
            parts[body] = joined("mul", list(inner[:place]))
            return (*before, last.having(*parts), *inner[place:])
    return (*before, last)


def _out_of_numerator(node: Node) -> tuple[Node, ...]:
    r"""`\frac{x \, dx}{y}` as `\frac{x}{y} \, dx`."""
    above = [leaf for each in factors(node.parts[0]) for leaf in _out_of_numerator(each)] if node.kind == "div" else []
    if len(above) < 2 or _differential_at(tuple(above)) != len(above) - 2 or above[-1].kind != "name":
        return (node,)
    return node.having(joined("mul", above[:-2] or [Node("number", "1")]), node.parts[1]), *above[-2:]


def _against_measure(below: Node, above: Node, integrand: Node) -> Node:
    found = _flat(integrand)
    for place, factor in enumerate(found):
        inside = factors(factor.parts[0]) if factor.kind == "group" else ()
        if place and len(inside) == 2 and _is_d(inside[0]):
            rest = [*found[: place - 1], *found[place + 1 :]] or [Node("number", "1")]
            return make(
                "integral", inside[1], make("list", *items(below), found[place - 1]), above, joined("mul", rest)
            )
    return make("integral", NOTHING, below, above, integrand)
