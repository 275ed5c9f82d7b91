r"""Sums and integrals over sets that are made of others, as totals over one whole with indicators as factors."""

from collections.abc import Iterator

from mfproofs.documents.deciding.unsaid.indicators import indicator_of, membership
from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, make, name, substitute
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.chance import is_complement
from mfproofs.documents.meaning.ranks import letter, stem

_EVERYTHING = name(r"\mathrm{all}")
_JOINTS = (r"\cap", r"\cup", r"\setminus")


def one_member_apart(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`S \setminus \{j\}` is written of a `j` in `S`, and `S \cup \{j\}` of one outside it."""
    for total in (
        node for node in job.goal.walk() if node.text in ("sum", "prod") and node.binds and not node.parts[1]
    ):
        index, members = total.parts[0].parts[0], total.parts[0].parts[-1]
        if total.parts[0].kind != "member" or members.text not in _JOINTS[1:] or len(members.parts) != 2:
            continue
        others, single = members.parts
        if single.kind == "set" and stem(single.parts[0]) and _is_named_set(others):
            rest = total.having(total.parts[0].having(index, others), *total.parts[1:])
            term = substitute(total.parts[2], {index.text: single.parts[0]})
            if total.text == "sum":
                yield total, make("add", rest, term if members.text == r"\cup" else make("neg", term))
            else:
                yield total, make("mul" if members.text == r"\cup" else "div", rest, term)


def over_the_whole(job: Job) -> Iterator[tuple[Node, Node]]:
    """In a step that has a complement, a union or the like, or the indicator of a set that it sums over."""
    nodes = list(job.goal.walk())
    domains = {node: _domain(node) for node in nodes if node.binds and node.text in ("sum", "")}
    built = [members for members in domains.values() if members and not _is_named_set(members)]
    tested = {node.parts[-1].parts[1] for node in nodes if node.kind == "call" and node.parts[-1].text == "in"}
    if not built and tested.isdisjoint(domains.values()):
        return
    sets = {leaf for members in built for leaf in _named_sets(members)} | tested
    parts = {total: members for total, members in domains.items() if not sets.isdisjoint(members.walk())}
    others = {_frame(total): total for total, members in domains.items() if total not in parts and _may_be_whole(total)}
    is_relative = any(is_complement(node) for members in built for node in members.walk()) or tested
    whole = next(iter(others.values())) if len(others) == 1 and is_relative else NOTHING
    for total, members in parts.items():
        index = name(min(total.binds))
        yield total, _over(whole, total, make("mul", indicator_of(membership(index, members)), total.parts[-1]))
    for node in (node for node in dict.fromkeys(nodes) if parts):
        if node.kind == "abs" and node.parts[0] in (*sets, *built) and (total := next(iter(parts))).kind == "fold":
            yield node, _over(whole, total, indicator_of(membership(name(min(total.binds)), node.parts[0])))
        elif node.kind == "call" and node.parts[-1].text == "in" and letter(node.parts[0].text) == "1":
            yield node, indicator_of(membership(*node.parts[-1].parts))


def _domain(total: Node) -> Node:
    r"""The set that it runs over, if that is made of named ones. That of `i \notin S` is the complement of `S`."""
    if total.kind == "integral":
        members = NOTHING if total.parts[2] else total.parts[1]
    elif total.parts[1].text == "not in" and not any(end.span for end in _frame(total)):
        index, members = total.parts[1].parts
        members = make("power", members, name("c")) if index.names == total.binds == {index.text} else NOTHING
    else:
        members = total.parts[0].parts[1] if total.parts[0].kind == "member" and not total.parts[1] else NOTHING
    return members if all(map(_is_named_set, _named_sets(members))) else NOTHING


def _named_sets(members: Node) -> Iterator[Node]:
    if is_complement(members) or members.text in _JOINTS:
        for part in members.parts[: 1 if is_complement(members) else None]:
            yield from _named_sets(part)
    else:
        yield members


def _is_named_set(members: Node) -> bool:
    return letter(stem(members))[:1].isupper() and not is_complement(members)


def _frame(total: Node) -> tuple[Node, ...]:
    return total.parts[1:3] if total.kind == "integral" else total.parts[0].parts[1:]


def _may_be_whole(total: Node) -> bool:
    """Whether it names no set, or a set in script, or runs from 1 to a count."""
    first, *rest = _frame(total)
    if total.kind == "fold" and total.parts[0].kind == "range":
        return first == ONE and rest[0].kind == "name" and not total.parts[1]
    is_unconditional = total.kind == "integral" or not total.parts[1]
    return is_unconditional and not any(rest) and (not first or first.text.startswith((r"\mathcal", r"\Omega")))


def _over(whole: Node, total: Node, body: Node) -> Node:
    if total.kind == "integral":
        return total.having(
            total.parts[0], *(_frame(whole) if whole.kind == "integral" else (_EVERYTHING, NOTHING)), body
        )
    domain = whole.parts[0] if whole.kind == "fold" else make("member", NOTHING, _EVERYTHING)
    return total.having(domain.having(total.parts[0].parts[0], *domain.parts[1:]), NOTHING, body)
