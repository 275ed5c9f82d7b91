r"""Exact claims for steps that hold only up to something: those with `O(...)`, `+ const` or `\propto`."""

from mfproofs.documents.deciding.posing import UNKNOWN_CONSTANT
from mfproofs.documents.formulas.nodes import (
    ZERO,
    Node,
    items,
    joined,
    make,
    name,
    substitute,
    terms,
    unsigned,
)
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_SMALL = ("epsilon", "varepsilon", "h", "delta", "eta")
_LARGE = ("n", "N", "T")
_TUNED = (*_SMALL, "alpha", "beta", "gamma", "lambda")
"""As a rule, these are chosen according to the horizon `T`."""

_LINEAR = ("add", "neg", "mul", "transpose")
_HIDING = ("call", "gradient", "infix", "norm", "sub", "moment", "derivative")


def proportional(goal: Node, head: Node) -> Node:
    """That the ratio of the sides is the same at other values of the step's variables."""
    (left, right), moved = goal.parts, _elsewhere(goal, head)
    return relation(make("mul", left, moved.parts[1]), "=", make("mul", moved.parts[0], right))


def variables(head: Node) -> frozenset[str]:
    """What a density or a likelihood at the head of a chain is a function of."""
    call = next((node for node in head.walk() if node.kind == "call"), None)
    if call is None:
        return frozenset()
    arguments = items(call.parts[1].parts[0]) if call.parts[1].kind == "given" else call.parts[1:]
    return frozenset(root(each).text for each in arguments) if all(map(stem, arguments)) else frozenset()


def _elsewhere(goal: Node, head: Node) -> Node:
    """The step at other values of its variables. If those are not known, all that its right side has are moved."""
    heads = {node.parts[0].text for node in goal.walk() if node.kind == "call"}
    moving = variables(head) or goal.parts[1].free - heads
    still = {key for key in goal.free if key.startswith(UNKNOWN_CONSTANT)}
    limits = {text for node in goal.walk() if node.kind == "range" for text in node.parts[2].names}
    moved = substitute(goal, {text: name(text + "'") for text in moving - still - limits})
    if "unread" in goal.kinds or moved == goal:
        raise Misfit("it does not show how its sides depend on their variables")
    return moved


def without_remainders(goal: Node, head: Node) -> Node:
    found: list[list[Node]] = [[], []]
    left, right = (_stripped(side, remainders) for side, remainders in zip(goal.parts, found, strict=True))
    bare, kinds = relation(left, goal.text, right), {*found[0], *found[1]}
    if len(kinds) != 1 or "remainder" in bare.kinds:
        raise Misfit("its remainders are of several orders, or stand inside other terms")
    (remainder,) = kinds
    if not remainder.parts and not found[1] and head != goal.parts[0]:
        raise Misfit("a constant is dropped")
    if not remainder.parts:
        moved = _elsewhere(bare, head)
        return relation(make("add", left, moved.parts[1]), goal.text, make("add", moved.parts[0], right))
    if not found[1]:
        raise Misfit("a remainder is dropped")
    if remainder.text in (r"\Omega", r"\Theta") and not found[0]:
        raise Misfit("a term that is at least of some order cannot be 0")
    bound = remainder.parts[0]
    text = min(bound.free) if len(bound.free) == 1 else ""
    is_hidden = any(text in node.free for node in (*bare.walk(), *bound.walk()) if node.kind in _HIDING)
    is_hidden |= (bool(left.free) and text not in left.free) or _absorbs_name(bare, text)
    is_hidden |= text == "T" and not set(map(letter, bare.free)).isdisjoint(_TUNED)
    is_bound = goal.text == "<=" and not found[0] and right == ZERO
    if (
        not (goal.text == "=" or is_bound)
        or remainder.text != "O"
        or letter(text) not in (*_SMALL, *_LARGE)
        or is_hidden
    ):
        return bare
    point = ZERO if letter(text) in _SMALL else Node("constant", "oo")
    return make("order", left, right, bound, name(text), point, text="O")


def _absorbs_name(bare: Node, variable: str) -> bool:
    """Whether a name is a whole term and stands nowhere else, as an error that moves with the variable does."""
    summands = (unsigned(term) for side in bare.parts for term in terms(side))
    parts = list(bare.walk())
    return any(stem(term) and term.text != variable and parts.count(term) == 1 for term in summands)


def _stripped(node: Node, found: list[Node]) -> Node:
    """A term without its remainders, which may be multiplied only by what does not move with them."""
    if node.kind == "remainder":
        found.append(node)
        return ZERO
    if node.kind not in _LINEAR or "remainder" not in node.kinds:
        return node
    before = len(found)
    stripped = node.map(lambda part: _stripped(part, found))
    if node.kind == "mul":
        moving = frozenset[str]().union(*(each.free for each in found[before:]))
        others = [part for part in node.parts if "remainder" not in part.kinds]
        if any(part.free & (moving or part.free) for part in others) or len(others) < len(node.parts) - 1:
            raise Misfit("a remainder is multiplied by what moves with it")
    return joined("add", [term for term in terms(stripped) if term != ZERO] or [ZERO])


def without_shared_remainder(goal: Node) -> Node | None:
    """An equation without the one order term that both its sides add."""
    left, right = ([term for term in terms(side) if term.kind == "remainder" and term.parts] for side in goal.parts)
    if goal.text != "=" or not left or left != right or any(len(terms(side)) == len(left) for side in goal.parts):
        return None
    bare = goal.map(lambda side: joined("add", [term for term in terms(side) if term not in left]))
    return None if "remainder" in bare.kinds else bare


def knows_variables(goal: Node, head: Node) -> bool:
    """Whether it is plain on which names the unknown constant of a step, if it has one, may not depend."""
    has_constant = goal.text == "∝" or any(node.kind == "remainder" and not node.parts for node in goal.walk())
    return not has_constant or bool(variables(head))
