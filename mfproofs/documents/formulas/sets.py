r"""One form for the many ways to write a set of integers, the limits of a fold, and an extreme over a set."""

import string
from collections.abc import Iterator

from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, factors, items, joined, make

_DOTS = Node("dots")


def as_set(written: Node) -> Node:
    r"""What follows `\in`, with `[n]`, `[1 : n]`, `[1 .. n]` and `[[1, n]]` each as `\{1, \dots, n\}`."""
    if written.kind == "mul" and written.parts[1].text == r"\times":
        return written.map(as_set)
    if written.kind == "sup" or written.text == r"\setminus":
        return written.having(as_set(written.parts[0]), *written.parts[1:])
    ends = _ends(written) if written.kind in ("group", "set") else None
    return _from_to(*ends).at(written.span) if ends else written


def _ends(bracket: Node) -> tuple[Node, ...] | None:
    inside = bracket.parts[0]
    if run := _ends_of_run(inside):
        return run
    if bracket.text.startswith(r"\llbracket") or (bracket.text == inside.text == "[]"):
        listed = items(inside.parts[0] if inside.text == "[]" else inside)
        return listed if len(listed) == 2 else (ONE, *listed) if len(listed) == 1 else None
    return (ONE, inside) if bracket.text == "[]" and inside.kind not in ("list", "given", "relation") else None


def _ends_of_run(written: Node) -> tuple[Node, ...] | None:
    """Those of `1 : n` or `1 .. n`."""
    if written.kind == "given" and written.text == ":" and len(written.parts) == 2:
        return None if written.kinds & {"relation", "list"} or written.parts[0].names else written.parts
    found = factors(written)
    return found[::2] if len(found) == 3 and found[1] == _DOTS else None


def limits(below: Node, above: Node) -> tuple[Node, Node]:
    """What stands below and above a fold, with a plain domain or condition in each item below."""
    if below.kind == "set" and below.parts[0].kind == "given":
        below = below.parts[0]
    first = below.parts[0] if below.kind == "given" else below
    if first.text == "=" and above.text == "=" and above.parts[0] == first.parts[0]:
        return below, above.parts[1]
    if first.text == "=" and not above:
        run = first.parts[1] if below is first else below.having(first.parts[1], *below.parts[1:])
        if ends := _ends_of_run(run):
            return first.having(first.parts[0], ends[0]), ends[1]
    written = _with_comma(items(first))
    written = _with_shared_ends(written if above else _as_one(written))
    listed = [plain for item in written for plain in _one_by_one(item)]
    if listed == list(items(first)):
        return below, above
    return joined("list", listed) if below is first else below.having(joined("list", listed), *below.parts[1:]), above


def as_stretch(listed: tuple[Node, ...]) -> Node:
    r"""`x_1, \dots, x_n` as `x_{1 : n}`, or else `NOTHING`."""
    if len(listed) < 3 or listed[-2] != _DOTS:
        return NOTHING
    members = (*listed[:-2], listed[-1])
    if any(each.kind != "sub" or each.parts[0] != members[0].parts[0] for each in members):
        return NOTHING
    is_steady = len(members) == 2 or _consecutive(tuple(each.parts[1] for each in members[:-1]))
    ends = make("given", members[0].parts[1], members[-1].parts[1], text=":")
    return make("sub", members[0].parts[0], ends) if is_steady else NOTHING


def _as_one(listed: tuple[Node, ...]) -> tuple[Node, ...]:
    r"""One variable for `x_1, \dots, x_n`, which may all lie in a set, and for `\{x_i\}_{i = 1}^n`."""
    last = listed[-1] if listed else NOTHING
    if stretch := as_stretch((*listed[:-1], last.parts[0] if last.text == "in" else last)):
        return (_member(stretch, make("sup", last.parts[1], stretch.parts[1])) if last.text == "in" else stretch,)
    while last.kind in ("sub", "sup"):
        last = last.parts[0]
    return (*listed[:-1], last.parts[0].parts[0]) if last.kind == "set" and last.parts[0].kind == "sub" else listed


def _with_comma(listed: tuple[Node, ...]) -> tuple[Node, ...]:
    r"""`1, \dots n` as `1, \dots, n`."""
    first, *rest = factors(listed[-1]) if listed else (NOTHING,)
    return (*listed[:-1], first, joined("mul", rest)) if first == _DOTS and rest else listed


def _with_shared_ends(listed: tuple[Node, ...]) -> tuple[Node, ...]:
    r"""`1 \le i, j \le n` and `i = 1, 2` as memberships."""
    if len(listed) == 2 and [item.text for item in listed] == ["<=", "<="]:
        (first, one), (other, last) = (item.parts for item in listed)
        if one != other and first.kind == "number" and {one.text, other.text} <= set("ijkl"):
            return tuple(_member(index, _from_to(first, last)) for index in (one, other))
    if len(listed) > 1 and listed[0].text == "=" and all(item.kind == "number" for item in listed[1:]):
        return (_member(listed[0].parts[0], make("set", make("list", listed[0].parts[1], *listed[1:]))),)
    return listed


def _one_by_one(item: Node) -> Iterator[Node]:
    r"""`(i, j) \in A \times B` as `i \in A, j \in B`, and `i \in A \setminus \{j\}` as `i \in A, i \ne j`."""
    subject, domain = item.parts if item.text == "in" else (item, NOTHING)
    places = items(subject.parts[0]) if subject.kind == "group" else ()
    if len(places) > 1 and all(place.kind == "name" for place in places):
        is_power = domain.kind == "sup" and domain.parts[1].text == str(len(places))
        is_product = domain.kind == "mul" and {sign.text for sign in domain.parts[1::2]} == {r"\times"}
        domains = domain.parts[:1] * len(places) if is_power else domain.parts[::2] if is_product else ()
        yield from map(_member, places, domains) if len(domains) == len(places) else [item] if domain else places
    elif domain.text == r"\setminus" and _is_less_some(*domain.parts[:2]) and subject.kind == "name":
        yield _member(subject, domain.parts[0])
        yield from (make("relation", subject, other, text="!=") for other in items(domain.parts[1].parts[0]))
    elif domain.kind == "set" and (ends := _consecutive(items(domain.parts[0]))):
        yield _member(subject, _from_to(*ends))
    else:
        yield item


def _is_less_some(whole: Node, taken: Node) -> bool:
    """Whether a few members that are listed are taken from a range."""
    is_listed = taken.kind == "set" and not taken.kinds & {"dots", "given", "relation"}
    return is_listed and whole.kind == "set" and _DOTS in items(whole.parts[0])


def _consecutive(listed: tuple[Node, ...]) -> tuple[Node, Node] | None:
    digits = "".join(item.text if item.kind == "number" else " " for item in listed)
    return (listed[0], listed[-1]) if 1 < len(listed) == len(digits) and digits in string.digits else None


def _member(index: Node, domain: Node) -> Node:
    return make("relation", index, domain, text="in")


def _from_to(first: Node, last: Node) -> Node:
    return make("set", make("list", first, _DOTS, last))


def over_set(extreme: str, bracket: Node) -> Node:
    """A fold if the set is that of a term's values over a plain domain, and else a function of what is listed."""
    inside = bracket.parts[0] if bracket.kind in ("set", "group") else bracket
    if inside.kind == "given" and len(inside.parts) == 2 and _is_domain_of(*inside.parts):
        return make("fold", inside.parts[1], NOTHING, inside.parts[0], text=extreme)
    if inside.text == ";" and "relation" not in inside.kinds:
        bracket = bracket.having(make("list", *inside.parts))
    elif extreme in ("sup", "inf") and inside.kind not in ("list", "given"):
        return make("fold", NOTHING, NOTHING, bracket, text=extreme)
    return make("function", bracket, text={"sup": "max", "inf": "min"}.get(extreme, extreme))


def _is_domain_of(term: Node, conditions: Node) -> bool:
    r"""Whether they are as `x \in K`, `i = 1, \dots, n` or `1 \le i \le n` are, for a name within the term."""
    first, *rest = listed = items(conditions) or (NOTHING,)
    if first.kind != "relation" or term.kind in ("name", "relation"):
        return False
    is_between = len(listed) == 2 and first.text == rest[0].text == "<=" and first.parts[1] == rest[0].parts[0]
    is_listed = first.text == "=" and _DOTS in rest and all(item.kind != "relation" for item in rest)
    index = first.parts[is_between]
    return (is_between or is_listed or (first.text == "in" and not rest)) and index.text in term.names
