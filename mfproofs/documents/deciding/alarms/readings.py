"""Other ways in which a step might have been meant. They never prove it, but one that looks true bars a refutation."""

from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import (
    TWO,
    ZERO,
    Node,
    factors,
    is_proper_fraction,
    items,
    joined,
    make,
    name,
    number,
    replace,
)
from mfproofs.documents.formulas.symbols import INCREMENTS, VARIANTS
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.usage import root

_PLUS, _MINUS = Node("sign", "+"), Node("sign", "-")
_LINEAR = ("", "trace")
_USUAL = {other: usual for usual, other in VARIANTS}


def other_readings(job: Job) -> Iterator[Node]:
    goal = job.goal
    for node in dict.fromkeys(goal.walk()):
        for other in _regrouped(node):
            yield replace(goal, node, other)
    for change in (_in_one_spelling, _with_increments_apart):
        if (changed := change(goal)) != goal:
            yield changed
    if any(node.text == "log" for node in goal.walk()):
        yield _in_base(goal, None)
        for base in (TWO, number(10)) if job.base_is_open or not goal.names else ():
            yield _in_base(goal, base)


def _regrouped(node: Node) -> Iterator[Node]:
    if node.kind == "add":
        # A sum, a mean or a derivative may reach past the next sign.
        for position, term in enumerate(node.parts[:-1]):
            for end in range(position + 2, len(node.parts) + 1):
                if wider := _reaching(term, list(node.parts[position + 1 : end])):
                    yield joined("add", [*node.parts[:position], wider, *node.parts[end:]])
    elif node.kind == "div" and node.parts[1].kind == "mul":
        # `1/2 x` may be a half of `x`.
        first, *rest = node.parts[1].parts
        if node.text == "/":
            yield make("mul", make("div", node.parts[0], first), *rest)
    elif node.kind == "call" and len(node.parts) == 2:
        yield make("mul", *node.parts)
    elif node.kind == "function" and len(node.parts) == 1:
        yield from _with_other_reach(node)
    elif node.kind == "power" and node.parts[1].text == "T":
        yield make("transpose", node.parts[0])
    elif node.kind == "power" and node.parts[0].kind in ("function", "moment", "call"):
        # `\log(x)^2` and `E[X]^2` may square the argument.
        inner = node.parts[0]
        yield inner.having(*inner.parts[:-1], make("power", inner.parts[-1], node.parts[1]))
    elif node.kind == "mul" and node.parts[0].kind == "number" and is_proper_fraction(node.parts[1]):
        yield joined("mul", [make("add", *node.parts[:2]), *node.parts[2:]])
    elif node.kind in ("sub", "label") and node.parts[1:] in ((_MINUS,), (_PLUS,)):
        # `x^-` may be a negative part, of either sign.
        base = node.parts[0]
        yield from (make("function", each, ZERO, text="max") for each in (base, make("neg", base)))
        yield make("function", base, ZERO, text="min")
    elif node.kind == "neg" and _is_unbracketed_sum(node.parts[0]):
        first, *rest = node.parts[0].parts
        yield make("add", make("neg", first), *rest)
    if node.kind == "mul" or (node.kind == "div" and node.text == "/"):
        yield from _with_longer_reach(node)
    if node.kind == "mul":
        for position, factor in enumerate(node.parts[:-1]):
            if factor.text == "prod":
                body = make("mul", factor.parts[-1], *node.parts[position + 1 :])
                yield joined("mul", [*node.parts[:position], factor.having(*factor.parts[:-1], body)])
    if node.kind in ("fold", "derivative") and len(found := factors(node.parts[-1 if node.kind == "fold" else 0])) > 1:
        for cut in range(1, len(found)):
            body = joined("mul", list(found[:cut]))
            shorter = node.having(*node.parts[:-1], body) if node.kind == "fold" else node.having(body, node.parts[1])
            if not any(factor.free & node.binds for factor in found[cut:]):
                yield make("mul", shorter, *found[cut:])


def _reaching(term: Node, later: list[Node]) -> Node | None:
    if term.kind in ("neg", "mul"):
        last = _reaching(term.parts[-1], later)
        return last and term.having(*term.parts[:-1], last)
    if term.kind in ("fold", "moment") and (term.kind == "fold" or _is_bare(term, -1)):
        return term.having(*term.parts[:-1], make("add", term.parts[-1], *later))
    if term.kind in ("derivative", "gradient", "function") and term.parts[0].kind != "add" and _is_bare(term):
        return term.having(make("add", term.parts[0], *later), *term.parts[1:]) if term.text in _LINEAR else None
    return None


def _with_other_reach(node: Node) -> Iterator[Node]:
    r"""`\log x y` may be `y \log x`, and `\log x / 2` half a logarithm."""
    (argument,) = node.parts
    is_bare = _is_bare(node)
    if is_bare and argument.kind == "mul":
        for cut in range(1, len(argument.parts)):
            yield make("mul", node.having(joined("mul", list(argument.parts[:cut]))), *argument.parts[cut:])
    elif is_bare and argument.kind == "div" and argument.text == "/":
        yield make("div", node.having(argument.parts[0]), argument.parts[1])


def _with_longer_reach(node: Node) -> Iterator[Node]:
    r"""`\log n / m` may be the logarithm of a quotient, and `\log n \sqrt{m}` that of a product."""
    found = factors(node.parts[0]) if node.kind == "div" else node.parts[:-1]
    if found[-1].text == "log" and _is_bare(found[-1]):
        argument = make(node.kind, found[-1].parts[0], node.parts[-1])
        yield joined("mul", [*found[:-1], found[-1].having(argument)])


def _is_bare(function: Node, place: int = 0) -> bool:
    """Whether its argument is typed with no bracket."""
    argument = function.parts[place]
    return bool(function.span and argument.span and function.span[1] == argument.span[1])


def _is_unbracketed_sum(node: Node) -> bool:
    """Whether only a brace under it, or a colour, holds its terms together."""
    last = node.parts[-1].span if node.kind == "add" else None
    return bool(last and node.span and node.span[1] == last[1])


def _in_one_spelling(node: Node) -> Node:
    """With `\\epsilon` for `\\varepsilon` and the like, and with commas for the semicolons of calls."""
    if node.kind == "call" and node.parts[-1].text == ";":
        node = node.having(*node.parts[:-1], *(item for part in node.parts[-1].parts for item in items(part)))
    return Node(node.kind, _USUAL[node.text]) if node.text in _USUAL else node.map(_in_one_spelling)


def _with_increments_apart(node: Node) -> Node:
    r"""`\Delta x` may be a product after all."""
    base = root(node.parts[0] if node.kind == "power" else node)
    for sign, mark in INCREMENTS.items():
        if base.kind == "name" and base.text.startswith(mark):
            return make("mul", name(sign), replace(node, base, name(base.text[len(mark) + 1 : -1])))
    return node.map(_with_increments_apart)


def _in_base(node: Node, base: Node | None) -> Node:
    """With every logarithm in one base, which is e if none is given."""
    if node.kind == "div" and [part.text for part in node.parts] == ["log", "log"] and not node.parts[1].span:
        node = node.parts[0]
    node = node.map(lambda part: _in_base(part, base))
    return make("div", node, make("function", base, text="log")) if base and node.text == "log" else node
