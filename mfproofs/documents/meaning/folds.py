r"""The domains of sums, products, extremes and integrals, from what stands below and above their signs.

Each index gets a fold of its own, over a `range` of integers or as a `member` of a set, which may be unnamed.
"""

from collections.abc import Callable

from mfproofs.documents.formulas.indices import indices, with_exclusions
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    ZERO,
    Node,
    Unread,
    items,
    joined,
    make,
    name,
    number,
    substitute,
    terms,
    without_spans,
)
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.meaning import bound
from mfproofs.documents.meaning.named import INDICATORS
from mfproofs.documents.meaning.patterns import affine, occurrences, script_names
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import Usage, root

_INDEX_LETTERS = "ijklmnst"
_COUNTS = tuple("dmnKMNT")
_BINDING = ("sum", "prod", "max", "min", "sup", "inf", "argmax", "argmin", "union", "intersection")
_TIMES = ("s", "t", "u", "r", r"\tau")
_PROCESSES = tuple("BLMNWXYZ")
_INFINITY = Node("sign", r"\infty")
_APPROACHES = {"to": "", "down": "+", "up": "-"}


def integer_range(domain: Node) -> tuple[Node, Node] | None:
    r"""The ends of `[n]` or of `\{1, \dots, n\}`, as written."""
    listed = items(domain.parts[0]) if domain.kind in ("group", "set") else items(domain)
    if domain.kind == "group" and domain.text == "[]" and len(listed) == 1:
        return ONE, listed[0]
    if len(listed) > 2 and listed[-2].kind == "dots" and domain.kind != "group":
        is_consecutive = len(listed) == 3 or [item.text for item in listed[:2]] in (["0", "1"], ["1", "2"])
        are_numbers = not any(end.kind in ("sub", "sup", "label", "group", "call") for end in listed[:1])
        return (listed[0], listed[-1]) if is_consecutive and are_numbers else None
    return None


def fold(operator: str, below: Node, above: Node, body: Node, meant: Callable[[Node], Node], usage: Usage) -> Node:
    """Nested folds, the first index outermost. `below` and `above` are as written, and `body` is as meant."""
    if operator == "lim" and below.text in tuple("kmnNT"):
        below = make("relation", below, _INFINITY, text="to")
    if operator == "lim" and below.text in _APPROACHES and below.parts[0].kind == "name":
        return make("fold", _approach(below, meant), NOTHING, body, text=operator)
    if below.kind == "number" and above and operator in ("sum", "prod"):
        below = make("relation", _only_index(body), below, text="=")
    if operator == "sum" and below.text == "=" and above.kind == "number" and _is_count(below.parts[1]):
        # It counts down.
        below, above = below.having(below.parts[0], above), below.parts[1]
    if operator == "sum" and (spread := _over_signs(below, body)):
        return spread
    domains, conditions = _domains(below, meant(above), meant, operator in ("sum", "prod"), _counters(operator, body))
    if operator == "sum" and len(domains) == 1 and not conditions and (spread := _over_tuples(domains[0], body)):
        return spread
    if not domains:
        domains = [make("member", _only_index(body), NOTHING)] if not below else []
    if not domains or operator not in _BINDING or (operator.startswith("arg") and len(domains) > 1):
        return make("fold", meant(below), meant(above), body, text=operator)
    if operator == "sum":
        # What the claim language cannot test still picks out some of the terms.
        picks = [make("call", name(INDICATORS[0]), each) for each in conditions if not _is_test(each)]
        body, conditions = joined("mul", [*map(without_spans, picks), body]), list(filter(_is_test, conditions))
    if operator in ("sum", "prod") and len(conditions) == 1 and (past := _so_far(conditions[0], domains, usage)):
        domains, conditions = [past], []
    domains = [_as_elsewhere(each, conditions, meant, usage) for each in domains]
    if any(_pair(condition) == {domain.parts[0].text for domain in domains} for condition in conditions):
        # The two indices of a pair run over one set.
        known = max(domains, key=lambda domain: bool(domain.parts[1]))
        domains = [each if each.parts[1] else known.having(each.parts[0], *known.parts[1:]) for each in domains]
    for count, domain in reversed(list(enumerate(domains))):
        index = domain.parts[0]
        # The condition of `\min_{x \ge 0, y}` is one on `x`.
        is_for_all = operator in ("sum", "prod") or not count
        own = [each for each in conditions if is_for_all or each.names & index.names]
        condition, conditions = joined("list", own) if own else NOTHING, [c for c in conditions if c not in own]
        if index.kind == "group" and index.parts[0].kind == "list":
            return make("fold", meant(below), meant(above), body, text=operator)
        if index.kind == "sub" and operator not in ("sum", "prod") and bound.is_rebound(index, body):
            # `\min_{x_i} \sum_i` is over the whole of `x`.
            index = root(index)
        index, condition, body = bound.named(index, condition, body, is_number=domain.kind == "range")
        body = make("fold", domain.having(index, *domain.parts[1:]), condition, body, text=operator)
    return body


def _is_test(condition: Node) -> bool:
    if condition.text in ("in", "not in"):
        return condition.parts[0].kind == "name"
    return condition.kind != "unread" and condition.text not in ("~", "subset", "superset")


def _is_count(end: Node) -> bool:
    return terms(end)[0].text in (*_COUNTS, "L", "H")


def _over_signs(below: Node, body: Node) -> Node | None:
    r"""`\sum_{s \in \{-1, 1\}}` as its two terms."""
    if below.text != "in" or below.parts[0].kind != "name" or below.parts[1].kind != "set" or "unread" in body.kinds:
        return None
    index, values = below.parts[0].text, items(below.parts[1].parts[0])
    is_spelt_out = index in body.free and index not in script_names(body) and "call" not in body.kinds
    if not is_spelt_out or len(values) != 2 or set(values) != {ONE, number(-1)}:
        return None
    return without_spans(make("add", *(substitute(body, {index: value}) for value in values)))


def _over_tuples(domain: Node, body: Node) -> Node | None:
    r"""`\sum_{(i, j) \in E}` as a sum over each place, with the indicator of the set as a factor."""
    index, members = domain.parts[0], domain.parts[-1]
    places = items(index.parts[0]) if index.kind == "group" else ()
    if domain.kind != "member" or not members or not places or any(place.kind != "name" for place in places):
        return None
    body = make("mul", make("call", make("sub", name(INDICATORS[0]), members), *map(without_spans, places)), body)
    for count, place in reversed(list(enumerate(places, 1))):
        body = make("fold", make("member", place, make("label", members, number(count))), NOTHING, body, text="sum")
    return body


def _pair(below: Node) -> frozenset[str]:
    """The two indices of `i < j` or `i \\ne j`."""
    is_pair = below.text in ("<", ">", "<=", "!=", "~") and all(side.text in tuple("ijklrs") for side in below.parts)
    return below.names if is_pair else frozenset()


def fixed_names(written: Node) -> frozenset[str]:
    r"""The free names of a tree as written, but for a `j` that stands only within `\sum_{i < j}`."""
    if written.kind == "name":
        return written.names
    inside = frozenset[str]().union(*map(fixed_names, written.parts))
    return inside - (_pair(written.parts[0]) or indices(written.parts[0])) if written.kind == "fold" else inside


def with_both_indices(written: Node, fixed: frozenset[str]) -> Node:
    r"""What stands below `\sum_{i < j}`, as over pairs unless `j` has a value. It has one in `\max_{i \ne j} a_i`."""
    below, _, body = written.parts
    is_pair = _pair(below) and fixed.isdisjoint(below.names) and (below.text != "~" or below.names <= body.names)
    is_pair = is_pair and (written.text in ("sum", "prod") or below.parts[1].text in body.names)
    return make("list", *below.parts, below) if is_pair else below


def _so_far(condition: Node, domains: list[Node], usage: Usage) -> Node | None:
    r"""The range of `\sum_{s < t}`. It starts from 1, unless the index always starts from 0 elsewhere."""
    index, last = condition.parts if condition.text in ("<", "<=") else (NOTHING, NOTHING)
    if (
        domains != [make("member", index, NOTHING)]
        or index.text not in _TIMES
        or last.names != {"t"}
        or not affine(last)
    ):
        return None
    first = ZERO if {first for first, _ in usage.ranges.get(index.text, ())} == {ZERO} else ONE
    return make("range", index, first, make("add", last, make("neg", ONE)) if condition.text == "<" else last)


def _as_elsewhere(domain: Node, conditions: list[Node], meant: Callable[[Node], Node], usage: Usage) -> Node:
    """An index with no domain has the one that it has elsewhere, if that is always the same and is not moved here."""
    if domain.kind != "member" or domain.parts[1]:
        return domain
    index = domain.parts[0]
    ranges, sets = usage.ranges.get(index.text, set()), usage.sets.get(index.text, set())
    if len(ranges) == 1:
        ends = make("list", *next(iter(ranges)))
        is_moved = any(each.text in INEQUALITIES and each.names & ends.names for each in conditions)
        return domain if is_moved else make("range", index, *(without_spans(meant(end)) for end in ends.parts))
    wholes = [members for members in sets if members.text.startswith(r"\mathcal")]
    return make("member", index, wholes[0].at(None)) if len(wholes) == len(sets) == 1 else domain


def _approach(below: Node, meant: Callable[[Node], Node]) -> Node:
    """The variable of a limit as a member of its point. The text is the side that it comes from."""
    variable, point = below.parts
    side = _APPROACHES[below.text]
    if point.kind in ("sub", "sup") and point.parts[1].text in ("+", "-"):
        point, side = point.parts[0], point.parts[1].text
    return make("member", variable, meant(point), text=side)


def _only_index(body: Node) -> Node:
    scripts = {part for node in body.walk() if node.kind == "sub" for part in node.parts[1:]}
    found = [script for script in scripts if script.text in body.free and script.text in _INDEX_LETTERS]
    if len(found) != 1:
        raise Unread("a sum or product does not say what its index is")
    return found[0].at(None)


def _domains(
    below: Node, above: Node, meant: Callable[[Node], Node], is_sum: bool, counters: frozenset[str]
) -> tuple[list[Node], list[Node]]:
    conditions: list[Node] = []
    if below.kind == "given":
        below, conditions = below.parts[0], [meant(item) for part in below.parts[1:] for item in items(part)]
    listed = [leaf for item in with_exclusions(items(below)) for leaf in items(item)]
    if listed and listed[0].text == "=" and (ends := integer_range(make("list", listed[0].parts[1], *listed[1:]))):
        return [make("range", meant(listed[0].parts[0]), *map(meant, ends))], conditions
    for count in range(len(listed), 1, -1):
        if (chained := _chained(listed[:count], meant, None if is_sum else counters)) and all(
            item.kind == "relation" for item in listed
        ):
            return chained, conditions + [meant(item) for item in listed[count:]]
    if any(item.text == "in" for item in listed):
        # In `i < j, i, j \in S` the set brings in the indices.
        listed.sort(key=lambda item: bool(_pair(item)))
    domains: list[Node] = []
    pending: list[Node] = []
    for item in listed:
        if item.kind != "relation":
            pending += _run(item) or [meant(item)]
            continue
        *others, subject = (item.text in ("=", "in") and _run(item.parts[0])) or [meant(item.parts[0])]
        pending, value = [*pending, *others], item.parts[1]
        known = {index for domain in domains for index in domain.parts[0].names}.union(*(p.names for p in pending))
        if item.text == "=" and above:
            domains += [make("range", index, meant(value), above) for index in (*pending, subject)]
        elif item.text == "in":
            is_interval = is_sum and value.text == "[]" and len(items(value.parts[0])) == 2
            rest = tuple(map(meant, items(value.parts[0]) if is_interval else integer_range(value) or [value]))
            domains += [make("range" if rest[1:] else "member", index, *rest) for index in (*pending, subject)]
        elif item.text in ("<", "<=") and not known and subject.text in counters - set("lmn") and value.text in _COUNTS:
            last = meant(value) if item.text == "<=" else make("add", meant(value), make("neg", ONE))
            domains += [make("range", index, ONE, last) for index in (*pending, subject)]
        elif item.text in (">=", ">") and value.text.isdigit() and not known and subject.text in counters:
            first = value if item.text == ">=" else number(int(value.text) + 1)
            domains.append(make("range", subject, first, above or _INFINITY))
        else:
            is_known = subject.names & known or (domains and item.names & known and item.text == "!=")
            fresh = [] if is_known else _bound_by(subject, is_sum)
            domains += [_unnamed(index, above) for index in (*pending, *fresh)]
            conditions.append(meant(item))
        pending = []
    return domains + [_unnamed(index, above) for index in pending], conditions


def _counters(operator: str, body: Node) -> frozenset[str]:
    r"""The letters that count. The `t` of `\sup_{0 \le t \le 1} t (1 - t)` does not."""
    if operator in ("sum", "prod"):
        return frozenset(_INDEX_LETTERS)
    arguments = (part for node in body.walk() if node.kind == "call" for part in node.parts[1:])
    numbering = script_names(body).union(part.text for part in arguments if operator in ("max", "min"))
    return frozenset(_INDEX_LETTERS).difference(_TIMES) | numbering.intersection(_TIMES)


def _bound_by(subject: Node, is_sum: bool) -> list[Node]:
    r"""The variables that a condition brings in. `\sum_{y_i > 0}` is over `i`, and `\sup_{|Ax - b| < 1}` over `x`."""
    scripts = {text for script in subject.parts[1:] for text in script.names} if subject.kind == "sub" else set()
    scripts |= subject.names & set("ijkl") if subject.kind == "add" and subject.kinds == {"add", "name"} else set()
    if is_sum and scripts:
        return list(map(name, sorted(scripts)))
    operands = [node for node, _ in occurrences(subject) if stem(node) and node.kind != "call"]
    likeliest = sorted(operands, key=lambda node: (node.kind != "name", letter(stem(node))[:1].isupper()))
    return [without_spans(node) for node in likeliest[:1]]


def _run(script: Node) -> tuple[Node, ...]:
    """The indices of `ij`."""
    return script.parts if script.kind == "mul" and all(factor.kind == "name" for factor in script.parts) else ()


def _unnamed(index: Node, above: Node) -> Node:
    return make("range", index, ONE, above) if above else make("member", index, NOTHING)


def _chained(listed: list[Node], meant: Callable[[Node], Node], counters: frozenset[str] | None) -> list[Node] | None:
    r"""The ranges of `1 \le i < j \le n`, if those are among the letters that count, or if any does."""
    if len(listed) < 2 or any(link.text not in ("<", "<=") for link in listed):
        return None
    inner = [link.parts[0] for link in listed[1:]]
    if inner != [link.parts[1] for link in listed[:-1]] or any(index.kind != "name" for index in inner):
        return None
    if counters and any(index.text not in counters for index in inner):
        return None
    last = meant(listed[-1].parts[1])
    last = make("add", last, make("neg", ONE)) if listed[-1].text == "<" else last
    firsts = [meant(link.parts[0]) for link in listed[:-1]]
    firsts = [
        make("add", first, ONE) if link.text == "<" else first for first, link in zip(firsts, listed, strict=False)
    ]
    return [make("range", index, first, last) for index, first in zip(inner, firsts, strict=True)]


def is_along_path(variable: Node, below: Node) -> bool:
    """Whether an integral, as written, is by `dW_t` or `dg(t)`, whose increments may have either sign."""
    if variable.kind == "sub" and variable.parts[1].text in _TIMES:
        return letter(variable.parts[0].text) in _PROCESSES
    integrator = root(below.parts[-1]).text if below.kind == "list" else ""
    return letter(integrator) in (*_PROCESSES, "f", "g", "h")


def interval(variable: Node, below: Node, above: Node) -> list[Node]:
    r"""The limits of an integral over `[a, b]`, `\mathbb{R}_+` or `x \ge a`, all as written."""
    ends = items(below.parts[0]) if below.kind == "group" else ()
    if below.kind in ("sub", "sup") and [part.text for part in below.parts] == [r"\mathbb{R}", "+"]:
        ends = ZERO, _INFINITY
    elif below.text in (">", ">=") and below.parts[0] == variable and below.parts[1].kind == "number":
        ends = below.parts[1], _INFINITY
    return list(ends) if len(ends) == 2 and variable.kind == "name" and not above else [below, above]


def integral(variable: Node, below: Node, above: Node, body: Node) -> Node:
    below = NOTHING if below == variable and not above else below
    if variable:
        variable, body = bound.named(variable, body, is_number=bool(above) and "sign" not in below.kinds)
    return make("integral", variable, below, above, body)
