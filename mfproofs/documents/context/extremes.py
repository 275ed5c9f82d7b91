"""A minimum is at most any value, a minimiser is as good as any other point, and a projection is the nearest."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.declarations import from_membership
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.quantifiers import Universal
from mfproofs.documents.context.variables import Variables
from mfproofs.documents.formulas.nodes import NOTHING, TWO, ZERO, Node, fresh, make, name, substitute, without_spans
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_SIGNS = {"min": "<=", "inf": "<=", "argmin": "<=", "max": ">=", "sup": ">=", "argmax": ">="}
_CONSTRAINED = re.compile(r"subject|\bs\.? ?t\b|such that|\bamong\b|\bover +[a-z]|constrain|\btaken\b|\bsatisf")
_PROJECTIONS = ("pi", "p", "proj")
_OPTIMISES = re.compile(
    r"\s*(?:(?:be|is|denotes?) (?:an?|the|any) (?:(?:unique|global) )*(?P<noun>m(?:in|ax))imi[sz]er of"
    r"|(?P<verb>m(?:in|ax))imi[sz]es)(?: the (?:function|objective|loss))? §(?P<objective>\d+)"
    r"(?: (?:over|on|in) §(?P<domain>\d+))?\s*(?:$|[,;)]|and\b|we\b)"
)


def optimiser_in_words(passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]) -> Node:
    r"""The equation `x^* = \arg\min_x f(x)` for "let `x^*` be a minimiser of `f`", or `NOTHING`."""
    said = _OPTIMISES.match(passages[position].around[1])
    if not said or any(
        passages[int(number)].clauses[0].signs for number in said.group("objective", "domain") if number
    ):
        return NOTHING
    point, objective = meant(passages[position]), meant(passages[int(said["objective"])])
    if objective.kind == "call" and [part.kind for part in objective.parts[1:]] == ["name"]:
        objective = objective.parts[0]
    if not stem(point) or not stem(objective) or "call" in (point.kind, objective.kind):
        return NOTHING
    variable = name(fresh(root(point).text, point.names))
    domain = make("member", variable, meant(passages[int(said["domain"])]) if said["domain"] else NOTHING)
    extreme = make(
        "fold", domain, NOTHING, make("call", objective, variable), text=f"arg{said['noun'] or said['verb']}"
    )
    return without_spans(relation(point, "=", extreme))


def is_constrained(passage: Passage) -> bool:
    """Whether words after an extreme say over what it is taken."""
    return any(_CONSTRAINED.search(after) for _, after in passage.words_between)


def optimality(equation: Node) -> Iterator[tuple[Node, Universal]]:
    """What it says of all the values or points that an extreme on its right is taken over."""
    best, extreme = equation.parts[0], equation.parts[-1]
    if equation.text != "=" or extreme.kind != "fold" or extreme.text not in _SIGNS or not stem(best):
        return
    domain, condition, body = extreme.parts
    if domain.kind not in ("member", "range") or domain.parts[0].kind != "name" or "unread" in extreme.kinds:
        return
    # The bound name must differ from the names around it, as the `a` of `a_t = \arg\max_a u(a)` does not.
    bound = domain.parts[0]
    variables = Variables.apart([equation], [bound])
    point, value, condition = map(variables.named, (bound, body, condition))
    if point.text in best.names:
        other = {point.text: name(fresh(point.text, equation.names))}
        point, value, condition = (substitute(each, other) for each in (point, value, condition))
    said = Universal({point: NOTHING}, [condition] if condition else [])
    if domain.kind == "range":
        said.conditions += [relation(domain.parts[1], "<=", point), relation(point, "<=", domain.parts[2])]
    elif (declared := from_membership(point, domain.parts[1])) and not declared.is_integer:
        said.conditions += declared.facts
    else:
        said.variables[point] = domain.parts[1]
    reached = substitute(value, {point.text: best}) if extreme.text.startswith("arg") else best
    if point.text in value.free:
        yield relation(reached, _SIGNS[extreme.text], value), said


def onto(projection: Node) -> Node:
    r"""The `K` of `\Pi_K(y)`, or `NOTHING`."""
    head = projection.parts[0] if projection.kind == "call" and len(projection.parts) == 2 else NOTHING
    return head.parts[1] if head.kind == "sub" and letter(head.parts[0].text).lower() in _PROJECTIONS else NOTHING


def nearness(point: Node, projection: Node, other: Node) -> Iterator[Node]:
    """How a point that is a projection onto a convex set lies to any other point of that set."""

    def minus(first: Node, second: Node) -> Node:
        return make("add", first, make("neg", second))

    start = projection.parts[1]
    after, before = (make("power", make("norm", minus(each, other)), TWO) for each in (point, start))
    yield relation(after, "<=", before)
    yield relation(make("inner", minus(start, point), minus(other, point)), "<=", ZERO)
