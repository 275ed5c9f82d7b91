r"""Conditional, joint and marginal laws that one letter stands for, as in `p(z | x) = p(x, z)/p(x)`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mfproofs.documents.deciding import reductions
from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.unsaid.laws import has_values, is_unnormalised, is_whole
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    Node,
    items,
    joined,
    make,
    name,
)
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import everywhere, occurrences, relation, tidied
from mfproofs.documents.meaning.ranks import letter, stem

_JOINT = name("{f}")
"""It prints as `f` does, and stands for all of `f_X` and `f_{Y | X}`."""

_DENSITIES = ("p", "q", "P", r"\mathbb{P}", _JOINT.text)


class _Law:
    """A call of a density. Its `family` is its letter and its parameters, and is empty if the call is no density."""

    def __init__(self, call: Node) -> None:
        head, inside = call.parts[0], joined("list", list(call.parts[1:]))
        inside, parameters = _without_parameters(inside)
        is_conditional = (inside.kind, inside.text, len(inside.parts)) == ("given", "|", 2)
        self.events, self.given = map(_events, inside.parts if is_conditional else (inside, NOTHING))
        variables = {letter(stem(each)).upper() for each in (*self.events, *self.given)}
        scripts = [node for script in head.parts[1:] for node in script.walk() if not node.parts]
        is_of_variables = head.kind == "sub" and variables <= {letter(each.text) for each in scripts}
        if is_of_variables:
            parameters += tuple(each for each in scripts if letter(each.text) not in variables)
        elif head.kind == "sub":
            parameters += head.parts[1:]
        base = head.parts[0] if head.kind == "sub" else head
        base = _JOINT if base.text == "f" and is_of_variables else base
        signs = ("=",) if base.text.islower() else ("=", "<", "<=", ">", ">=", "!=", "in")
        are_events = all(
            stem(each.parts[0] if each.kind == "power" else each) or each.text in signs
            for each in (*self.events, *self.given)
        )
        self.family = (base, *parameters) if base.text in _DENSITIES and are_events else ()


def _without_parameters(inside: Node) -> tuple[Node, tuple[Node, ...]]:
    """What stands before a semicolon, and what after."""
    if inside.kind != "given" or len(inside.parts) != 2:
        return inside, ()
    if inside.text == ";":
        return inside.parts[0], items(inside.parts[1])
    given, parameters = _without_parameters(inside.parts[1])
    return inside.having(inside.parts[0], given), parameters


def _events(node: Node) -> list[Node]:
    if node.kind in ("set", "list") or (node.kind == "infix" and node.text in (r"\cap", r"\wedge")):
        return [event for part in node.parts for event in _events(part)]
    return [node] if node else []


def by_joint_laws(job: Job) -> Iterator[tuple[Node, Node]]:
    """In a step that has a conditional law, and in which some joint law then stands twice."""
    pairs = _joint_laws(job.goal)
    joints = [joint for value in pairs.values() for joint in (value.parts if value.kind == "div" else [value])]
    if len(set(joints)) < len(joints) and any("given" in call.kinds for call in pairs):
        yield from ((call, value) for call, value in pairs.items() if call != value)


def _joint_laws(step: Node) -> dict[Node, Node]:
    r"""Each `p(a | b)` as `p(a, b)/p(b)`, and the arguments of each `p` in order.

    `p` beside `p_\theta` is the same law, unless both are taken of the same variables.
    """
    laws = {node: law for node in step.walk() if node.kind == "call" and (law := _Law(node)).family}
    if _has_kernel(list(laws.values())):
        return {}
    arguments: defaultdict[tuple[Node, ...], set[object]] = defaultdict(set)
    for law in laws.values():
        arguments[law.family].add((frozenset(law.events), frozenset(law.given)))
    variables = {each for law in laws.values() for each in (*law.events, *law.given)}

    def joint(family: tuple[Node, ...], some: list[Node]) -> Node:
        marked = [other for other in arguments if other[0] == family[0] and other[1:]]
        if len(marked) == 1 and arguments[marked[0]].isdisjoint(arguments[family]):
            family = marked[0]
        members = {member for each in some for member in _members(each, variables)}
        return make("call", make("sub", *family) if family[1:] else family[0], *sorted(members, key=repr))

    def quotient(law: _Law) -> Node:
        whole = joint(law.family, [*law.events, *law.given])
        return make("div", whole, joint(law.family, law.given)) if law.given else whole

    return {call: quotient(law) for call, law in laws.items()}


def _has_kernel(laws: list[_Law]) -> bool:
    """Whether it has `p(x' | x)` and `p(x | x')`, which are one function at two points."""
    moves = {(law.events[0], law.given[0]) for law in laws if len(law.events) == len(law.given) == 1}
    alike = ((a, b) for a, b in moves if letter(stem(a)) == letter(stem(b)) and "sub" not in a.kinds & b.kinds)
    return any((b, a) in moves for a, b in alike)


def _members(variable: Node, variables: set[Node]) -> list[Node]:
    """`x_{1:t}` is `x_{1:t-1}` and `x_t`, in a step that has either."""
    span = variable.parts[-1] if variable.kind == "sub" and len(variable.parts) == 2 else NOTHING
    if span.text != ":" or len(span.parts) != 2:
        return [variable]
    earlier = span.having(span.parts[0], tidied(make("add", span.parts[1], make("neg", ONE))))
    parts = [variable.having(variable.parts[0], script) for script in (earlier, span.parts[1])]
    return [*_members(parts[0], variables), parts[1]] if variables.intersection(parts) else [variable]


def jointly(attempt: Attempt) -> Iterator[Attempt]:
    """By joint laws where `by_joint_laws` is not enough: with their marginals, or for what premises have made of it."""
    posed, pairs = attempt.posed, _joint_laws(attempt.posed.goal)

    def rewritten(node: Node) -> Node:
        return pairs.get(node) or node.map(rewritten)

    if not pairs or posed.assumptions:
        return
    joint = rewritten(posed.goal)
    sums = tuple(_marginals(joint, attempt.job))
    if sums or (posed.used and joint != posed.goal and "given" in posed.goal.kinds):
        with suppress(Misfit):
            claims = reductions.claims(joint, attempt.head)
            yield replace(attempt, posed=replace(posed, assumptions=sums, unsaid=sums), claims=claims)


def _marginals(node: Node, job: Job) -> Iterator[Node]:
    """That each joint law sums, over the whole domain of one of its variables, to the law of the others."""
    for total, around in occurrences(node):
        if total.binds and total.text in ("sum", "") and is_whole(total):
            for law in filter(_is_joint, dict.fromkeys(total.parts[-1].walk())):
                if has_values(law, total.binds) and not is_unnormalised(job, law):
                    others = [part for part in law.parts[1:] if total.binds.isdisjoint(part.free)]
                    rest = law.having(law.parts[0], *others) if others else ONE
                    yield everywhere(relation(total.having(*total.parts[:-1], law), "=", rest), around)


def _is_joint(node: Node) -> bool:
    return node.kind == "call" and bool((law := _Law(node)).family) and not law.given
