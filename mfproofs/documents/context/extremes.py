"""A minimum is at most any value, a minimiser is as good as any other point, and a projection is the nearest."""

import re
from collections.abc import Callable, Iterator, Sequence

from mfproofs.documents.context.declarations import from_membership
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.properties import difference
from mfproofs.documents.context.quantifiers import Universal
from mfproofs.documents.context.variables import Variables
from mfproofs.documents.formulas.nodes import NOTHING, TWO, ZERO, Node, fresh, make, name, substitute, without_spans
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.meaning.patterns import occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_SIGNS = {"min": "<=", "inf": "<=", "argmin": "<=", "max": ">=", "sup": ">=", "argmax": ">="}
_CONSTRAINED = re.compile(r"subject|\bs\.? ?t\b|such that|\bamong\b|\bover +[a-z]|constrain|\btaken\b|\bsatisf")
_PROJECTIONS = ("pi", "p", "proj")
_OBJECTIVE = r"(?: the (?:function|objective|loss))? §(?P<objective>\d+)(?: (?:over|on|in) §(?P<domain>\d+))?"
_END = r"\s*(?:$|[,;)]|and\b|we\b)"
_BE = r"\s*(?:be|is|denotes?) (?:an?|the|any) (?:(?:unique|global) )*"
_OPTIMISES = re.compile(
    rf"(?:{_BE}(?P<noun>min|max)(?:imi[sz]er|(?P<value>im(?:um|al) value)) of"
    rf"|\s*(?P<verb>min|max)imi[sz]es?){_OBJECTIVE}{_END}"
)
_WITH_MINIMISER = re.compile(r"§(\d+) (?:be|is) [^.;]{0,80}\b(?:with|has an?) (?:(?:unique|global) )*minimi[sz]er $")


def optimiser_in_words(passages: Sequence[Passage], position: int, meant: Callable[[Passage], Node]) -> Node:
    r"""The equation `x^* = \arg\min_x f(x)` for "let `x^*` be a minimiser of `f`", or `NOTHING`."""
    before, after = passages[position].around
    if said := _OPTIMISES.match(after):
        numbers, kind = said.group("objective", "domain"), "arg" * (not said["value"]) + (said["noun"] or said["verb"])
    elif (said := _WITH_MINIMISER.search(before)) and re.match(_END, after):
        numbers, kind = (said[1], None), "argmin"
    else:
        return NOTHING
    best, objective, domain = (
        meant(passages[int(number)]) if number else NOTHING for number in (str(position), *numbers)
    )
    if (
        not stem(best)
        or best.kind == "call"
        or any(passages[int(each)].clauses[0].signs for each in numbers[1:] if each)
    ):
        return NOTHING
    objective = objective.parts[0] if objective.kind == "given" else objective
    if stem(objective) and objective.kind != "call":
        objective = make("call", objective, name(fresh("x", best.names | objective.names)))
    # The variable is the argument, or else has the letter of the minimiser.
    operands = {node for node, _ in occurrences(objective) if node.kind == "name"}
    alike = {each for each in operands if letter(each.text) == letter(root(best).text)}
    variables = operands if objective.kind == "call" and len(objective.parts) == 2 and len(operands) == 1 else alike
    if len(variables) != 1 or (passages[int(numbers[0])].clauses[0].signs and objective.kind != "call"):
        return NOTHING
    extreme = make("fold", make("member", *variables, domain), NOTHING, objective, text=kind)
    return without_spans(relation(best, "=", extreme))


def _is_constrained(passage: Passage) -> bool:
    """Whether words after an extreme say over what it is taken."""
    return any(_CONSTRAINED.search(after) for _, after in passage.words_between)


def _bounded_extreme(statement: Node) -> tuple[Node, Node] | None:
    r"""The name that is equated to an extreme, or the `c` of `\sup_x f(x) \le c`, with that extreme."""
    left, right, sign = statement.parts[0], statement.parts[-1], statement.text
    if sign == "=":
        return (left, right) if right.kind == "fold" and right.text in _SIGNS and stem(left) else None
    if sign not in INEQUALITIES:
        return None
    low, high = (left, right) if sign[0] == "<" else (right, left)
    if low.kind == "fold" and low.text in ("max", "sup"):
        return high, low
    return (low, high) if high.kind == "fold" and high.text in ("min", "inf") else None


def optimality(statement: Node, passage: Passage) -> Iterator[tuple[Node, Universal]]:
    """What it says of all the values or points that an extreme on one side of it is taken over."""
    if not (found := _bounded_extreme(statement)) or _is_constrained(passage):
        return
    best, extreme = found
    domain, condition, body = extreme.parts
    if domain.kind not in ("member", "range") or domain.parts[0].kind != "name" or "unread" in extreme.kinds:
        return
    # The bound name must differ from the names around it, as the `a` of `a_t = \arg\max_a u(a)` does not.
    bound = domain.parts[0]
    variables = Variables.apart([statement], [bound])
    point, value, condition = map(variables.named, (bound, body, condition))
    if point.text in best.names:
        other = {point.text: name(fresh(point.text, statement.names))}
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
    start = projection.parts[1]
    after, before = (make("power", make("norm", difference(each, other)), TWO) for each in (point, start))
    yield relation(after, "<=", before)
    yield relation(make("inner", difference(start, point), difference(other, point)), "<=", ZERO)
