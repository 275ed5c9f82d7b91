r"""The laws that weigh a step's sums and integrals, and which of them sum to 1 without saying."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mfproofs.documents.formulas.nodes import NOTHING, ONE, ZERO, Node, factors, items, joined, make, unsigned
from mfproofs.documents.jobs import Job
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_LAWS = ("p", "P", "q")
_WHOLES = (r"\mathcal", r"\mathbb{R}", r"\Omega", r"\Theta")
_SUPPORTS = ("supp", "support", "range", "val", "im")
_MARKED = re.compile(r"\\(?:tilde|bar|check)\{")


class Weighted(NamedTuple):
    """Sums or integrals, one within another, and a factor of the innermost that may be the law of their variables."""

    totals: tuple[Node, ...]
    law: Node

    def of(self, body: Node) -> Node:
        """The same totals of another term, under the same weights."""
        body = joined("mul", [self.law, *factors(body)])
        for total in reversed(self.totals):
            body = total.having(*total.parts[:-1], body)
        return body


def weighted_totals(node: Node, counted: bool = False) -> Iterator[Weighted]:
    """Those that run over a whole domain, and if asked those that are `counted` as a law's values mostly are."""
    for total in filter(_is_total, node.walk()):
        totals = [total]
        while True:
            bound = frozenset[str]().union(*(each.binds for each in totals))
            body = totals[-1].parts[-1]
            for law in (law for part in factors(unsigned(body)) for law in _above(part)):
                is_over_all = all(is_whole(each) or (counted and is_counted(each, law)) for each in totals)
                if is_over_all and has_values(law, bound) and len(values_of(law)) == len(bound):
                    yield Weighted(tuple(totals), law)
            if not _is_total(body):
                break
            totals.append(body)


def has_values(law: Node, variables: frozenset[str]) -> bool:
    """Whether they are among its values, and stand nowhere else as in `P(X_k = k)`. The `A` of `P(A)` is an event."""
    places = [node for node in law.walk() if node.kind == "name" and node.text in variables]
    are_events = letter(stem(law)) == "P" and not variables.isdisjoint("ABE")
    return {each.text for each in values_of(law)} >= variables and len(places) == len(variables) and not are_events


def _is_total(node: Node) -> bool:
    return bool(node.binds) and node.text in ("sum", "")


def _above(factor: Node) -> tuple[Node, ...]:
    return factors(factor.parts[0]) if factor.kind == "div" else (factor,)


def is_counted(total: Node, law: Node = NOTHING) -> bool:
    """Whether it runs up to some `n`: from 1 for `p_i`, and from 0 or `-n` for `P(X = k)`."""
    if total.parts[0].kind != "range" or total.parts[1]:
        return False
    _, first, last = total.parts[0].parts
    firsts = (ONE,) if outcomes_of(law) == values_of(law) else (ZERO, make("neg", last))
    return last.kind == "name" and first in firsts


def outcomes_of(law: Node) -> tuple[Node, ...]:
    """What stands before the stroke of `q(z | x)`, `p(x, y; w)` or `P(X = x)`, or the subscript of `q_z`."""
    if law.kind not in ("call", "sub") or not stem(law):
        return ()
    inside = joined("list", list(law.parts[1:]))
    while inside.kind == "given":
        inside = inside.parts[0]
    return items(inside)


def values_of(law: Node) -> tuple[Node, ...]:
    """Its outcomes, with `x` for `X = x`."""
    return tuple(each.parts[1] if each.text == "=" else each for each in outcomes_of(law))


def conditions_of(law: Node) -> tuple[Node, ...]:
    """What stands after its stroke, without the parameters."""
    inside = law.parts[-1]
    if law.kind != "call" or (inside.kind, inside.text) != ("given", "|"):
        return ()
    return items(inside.parts[1].parts[0] if inside.parts[1].text == ";" else inside.parts[1])


def is_whole(total: Node) -> bool:
    """Whether a sum or an integral plainly runs over all the values of its variable."""
    if total.kind == "integral":
        return all(not limit or "sign" in limit.kinds or _is_whole_set(limit) for limit in total.parts[1:3])
    domain, condition, _ = total.parts
    if domain.kind == "range":
        is_unwritten = not any(end.span for end in domain.parts[1:]) and bool(domain.parts[0].span)
        return not condition and (is_unwritten or (domain.parts[1] == ZERO and domain.parts[2].kind == "sign"))
    return not condition and (not domain.parts[1] or _is_whole_set(domain.parts[1]))


def _is_whole_set(members: Node) -> bool:
    if members.kind == "call":
        return letter(members.parts[0].text).lower() in _SUPPORTS
    is_space = members.kind == "power" and members.parts[0].text == r"\mathbb{R}"
    return is_space or members.text.startswith(_WHOLES)


def is_density(job: Job, law: Node) -> bool:
    """Whether the prose calls it one, or it is as `f_X` is."""
    head = law.parts[0]
    return root(head).text in job.lexicon.densities or (
        head.kind == "sub" and root(head).text == "f" and head.parts[1].text.isupper()
    )


def goes_unsaid(job: Job, hypothesis: Node) -> bool:
    """Whether it is that a law sums to 1 over its whole domain."""
    total, value = hypothesis.parts
    law = total.parts[-1] if total.binds else total
    if value != ONE or Weighted((total,), law) not in weighted_totals(total) or is_unnormalised(job, law):
        return False
    subscripts = {part for node in job.goal.walk() if node.kind == "moment" for part in _drawn_from(node.parts[0])}
    is_policy = letter(stem(law)) == "pi" and bool(conditions_of(law))
    is_lettered = law.kind == "call" and letter(stem(law)) in _LAWS
    return is_density(job, law) or is_lettered or is_policy or not subscripts.isdisjoint((law, law.parts[0]))


def _drawn_from(subscript: Node) -> Iterator[Node]:
    return (each.parts[1] if each.text == "~" else each for each in items(subscript))


def is_unnormalised(job: Job, law: Node) -> bool:
    r"""Whether it is marked as `\tilde p` and `p^*` are, or called so, or its total is named or divided by.

    It is not taken to sum to 1 over each of two sets either.
    """
    head = law.parts[0]
    domains = (each.totals[0].parts[0] for each in weighted_totals(job.goal) if each.law == law)
    if len({domain for domain in domains if domain.kind == "member" and domain.parts[1]}) > 1:
        return True
    is_starred = head.kind == "label" and head.parts[1].kind == "sign"
    if (root(head).text, "unnormalised") in job.lexicon.kinds or (
        _MARKED.match(root(head).text) and not is_density(job, law)
    ):
        return True

    def is_its_total(node: Node) -> bool:
        body = node.parts[-1] if _is_total(node) else None
        return body is not None and body.kind == law.kind and body.parts[0] == head and body in _laws_of(node)

    for node in (node for tree in (job.goal, *(each.relation for each in job.premises)) for node in tree.walk()):
        if node.kind == "div":
            is_scaled = letter(stem(node.parts[1])) == "Z" and node.parts[0].parts[:1] == (head,)
            if is_scaled or is_its_total(node.parts[1]):
                return True
        elif node.text == "=" and any(map(is_its_total, node.parts)) and any(map(stem, node.parts)):
            return True
    return is_starred and not is_density(job, law)


def _laws_of(total: Node) -> list[Node]:
    return [each.law for each in weighted_totals(total) if each.totals == (total,)]


def rest_of_one(share: Node) -> Node:
    return make("add", ONE, make("neg", share))
