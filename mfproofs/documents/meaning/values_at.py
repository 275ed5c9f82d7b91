r"""Terms that are taken at a point: `F|_{x = a}`, `[F]_a^b`, and derivatives such as `f'(0)`.

The derivative of `F` at `a` is the `slope` of `F(a + h)` at `h = 0`, which has no variable that `a` could be put for.
"""

from mfproofs.documents.formulas.nodes import NOTHING, Node, make, name, substitute

PRIME = r"\prime"
STEP = "h_{"
"""How the name of the variable of a slope starts."""

_EXPLICIT = frozenset({"name", "number", "constant", "sub", "label", "add", "neg", "mul", "div", "power", "function"})


def is_explicit(node: Node, variable: str) -> bool:
    """Whether it is spelt out in the variable, with no unknown function."""
    is_index = any(variable in part.free for part in node.walk() if part.kind in ("sub", "label"))
    return node.kinds <= _EXPLICIT and not is_index


def primed(function: Node, times: int) -> Node:
    return make("label", function, Node("sign", PRIME * times))


def primes(head: Node) -> int:
    """How often the head of a call is differentiated."""
    is_primed = head.kind == "label" and not head.parts[1].text.replace(PRIME, "")
    return head.parts[1].text.count(PRIME) if is_primed else 0


def slope(body: Node, variable: str, point: Node, times: int) -> Node:
    steps = [name(f"{STEP}{body.size},{count}}}") for count in range(times)]
    found = substitute(body, {variable: make("add", point, *steps)})
    for step in steps:
        found = make("slope", found, step)
    return found


def underived(node: Node, variable: Node) -> tuple[Node, int]:
    """What a derivative by the variable is taken of, and how often."""
    times = 0
    while node.kind == "derivative" and node.parts[1] == variable:
        node, times = node.parts[0], times + 1
    return node, times


def value_at(node: Node, variable: Node, point: Node) -> Node | None:
    """`None` if the term may depend on the variable in a way that it does not show."""
    body, times = underived(node, variable)
    if variable.kind != "name" or variable.text not in body.free:
        return None
    if times and body.kind == "call" and body.parts[1:] == (variable,):
        return make("call", primed(body.parts[0], times), point)
    if times:
        return slope(body, variable.text, point, times) if is_explicit(body, variable.text) else None
    if not body.kinds <= _EXPLICIT | {"call", "abs", "sign"}:
        return None
    if any(part.text == r"\infty" for part in point.walk()):
        return make("fold", make("member", variable, point), NOTHING, body, text="lim")
    return substitute(body, {variable.text: point})
