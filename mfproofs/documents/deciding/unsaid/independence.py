"""Means of products, variances of sums and probabilities of intersections, split by the independence that is stated."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from mfproofs.documents.deciding.unsaid.laws import rest_of_one
from mfproofs.documents.formulas.nodes import (
    NOTHING,
    ONE,
    TWO,
    ZERO,
    Node,
    factors,
    joined,
    make,
    replace,
    terms,
    unsigned,
)
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import outside_moments, without_known
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.usage import root

_LARGEST = 40
_FUNCTIONS = ("f", "g", "h", "u", r"\phi", r"\psi", r"\varphi", r"\ell")
"""With an accent, these are fitted to the sample."""


def factorised(job: Job) -> Iterator[tuple[Node, Node]]:
    """Each moment or probability of the step that splits, with what it splits into."""
    lexicon, goal = job.lexicon, job.goal
    if not lexicon.independent:
        return
    # Under a double sum, the `X_i` and `X_j` that are said to be independent are at times the same.
    bound = goal.names - goal.free
    stated = tuple(
        each
        for each in lexicon.independent
        if len(set(map(stem, each.parts))) == len(each.parts) or bound.isdisjoint(each.names)
    )
    said = frozenset(part for each in stated for part in each.parts)
    counts = (node.parts[2].names for node in goal.walk() if node.kind == "range")
    heads = {node.parts[0].text for node in goal.walk() if node.kind == "call"}
    fixed = outside_moments(goal).union(lexicon.constants, *counts, (each for each in heads if each in _FUNCTIONS))
    fixed -= {*lexicon.random, *(stem(part).rstrip("_") for part in said)}
    subscripts = {node.parts[0] for node in goal.walk() if node.kind == "moment"} & set(map(root, said))
    independence = _Independence(stated, fixed | {r"\mathbb{1}"}, min(subscripts, key=repr, default=NOTHING))
    for node in dict.fromkeys(goal.walk()):
        if (value := independence.of(node)) != node:
            yield node, value


@dataclass(frozen=True)
class _Independence:
    """`said` are the statements of it, `fixed` the names that are not random, and `law` the means' subscript."""

    said: tuple[Node, ...]
    fixed: frozenset[str]
    law: Node

    def of(self, node: Node) -> Node:
        if node.text == "sum" and (pair := self._other_members(node)):
            within = _Independence((*self.said, make("property", *pair)), self.fixed, self.law)
            return node.having(*node.parts[:2], within._throughout(node.parts[2]))
        if is_probability(node) and "given" not in node.kinds:
            return self._probability(node)
        if node.kind != "moment" or node.parts[:2] != (self.law, NOTHING):
            return node
        if node.text == "Cov":
            return ZERO if len(node.parts) == 4 and self._are_apart(*node.parts[2:]) else node
        return self._mean(node.parts[2]) if node.text == "E" else self._variance(node.parts[2])

    def _throughout(self, node: Node) -> Node:
        return self.of(node) if node.kind == "moment" else node.map(self._throughout)

    def _other_members(self, total: Node) -> list[Node]:
        r"""`X_i` and `X_j` of an independent family, under a sum over `j \ne i`, `j < i` or `j > i`."""
        domain, condition = total.parts[:2]
        indices = condition.parts if condition.text in ("!=", "<", ">") else ()
        if not condition and domain.kind == "range" and terms(domain.parts[1])[1:] == (ONE,):
            indices = domain.parts[0], domain.parts[1].parts[0]
        families = [said.parts[0] for said in self.said if len(said.parts) == 1 and len(said.parts[0].parts) == 2]
        are_names = all(index.kind == "name" for index in indices)
        return [family.having(family.parts[0], index) for family in families[:1] for index in indices if are_names]

    def _mean(self, body: Node) -> Node:
        if body.text == "prod" and self._is_by_members(body):
            return _each(body, self._mean(body.parts[2]), "prod")
        if body.text == "exp" and body.kind == "function":
            scale, total = self._scaled(body.parts[0])
            if total.text == "sum" and self._is_by_members(total):
                return _each(total, self._mean(body.having(make("mul", scale, total.parts[2]))), "prod")
            if total.kind == "add" and self._are_apart(*total.parts):
                return joined("mul", [self._mean(body.having(make("mul", scale, part))) for part in total.parts])
        if body.kind in ("mul", "inner") and self._are_apart(*body.parts):
            return body.map(self._mean)
        for cut in range(1, len(body.parts)) if body.kind == "mul" and len(body.parts) > 2 else ():
            if self._are_apart(
                *(halves := [joined("mul", list(each)) for each in (body.parts[:cut], body.parts[cut:])])
            ):
                return make("mul", *map(self._mean, halves))
        if (opened := _multiplied_out(body)) and (apart := opened.map(self._mean)) != opened.map(self._whole):
            return apart
        if body.kind == "power" and body.parts[1] == TWO and (square := self._mean_square(body)):
            return square
        return self._alike(self._whole(body))

    def _moment(self, kind: str, body: Node) -> Node:
        return make("moment", self.law, NOTHING, body, text=kind)

    def _whole(self, body: Node) -> Node:
        return self._moment("E", body) if body.free - self.fixed else body

    def _variance(self, body: Node) -> Node:
        scale, rest = self._scaled(body)
        if rest.text == "sum" and self._is_by_members(rest):
            value = _each(rest, self._variance(rest.parts[2]), "sum")
        elif rest.kind == "add" and self._are_apart(*rest.parts):
            value = joined("add", [self._variance(unsigned(part)) for part in rest.parts])
        elif rest.kind == "mul" and self._are_apart(*rest.parts):
            squares = rest.map(lambda part: self._moment("E", _square(part)))
            value = make("add", squares, make("neg", _square(self._mean(rest))))
        else:
            return self._alike(self._moment("Var", body))
        return value if scale == ONE else make("mul", _square(scale), value)

    def _mean_square(self, square: Node) -> Node:
        """That of a sum is the square of its mean, and the variances of its terms."""
        base = square.parts[0]
        is_norm = base.kind == "norm" and not base.text
        scale, total = self._scaled(base.parts[0] if is_norm else base)
        if total.text != "sum" or not self._is_by_members(total):
            return NOTHING

        def squared(term: Node) -> Node:
            return _square(base.having(term) if is_norm else term)

        mean = self._mean(total.parts[2])
        spread = make("add", self._mean(squared(total.parts[2])), make("neg", squared(mean)))
        return make("mul", _square(scale), make("add", squared(_each(total, mean, "sum")), _each(total, spread, "sum")))

    def _probability(self, call: Node) -> Node:
        def of(event: Node) -> Node:
            return self._alike(call.having(call.parts[0], event))

        event = joined("list", list(call.parts[1:]))
        if (event.kind == "list" or event.text == r"\cap") and self._are_apart(*event.parts):
            return joined("mul", [of(part.parts[0] if part.kind == "set" else part) for part in event.parts])
        if event.kind == "relation" and event.text in INEQUALITIES and event.parts[1].free <= self.fixed:
            extreme = event.parts[0]
            if extreme.text in ("max", "min") and self._is_by_members(extreme):
                is_of_all = (extreme.text == "max") == (event.text in ("<", "<="))
                one = of(event.having(extreme.parts[2], event.parts[1]))
                return (
                    _each(extreme, one, "prod") if is_of_all else rest_of_one(_each(extreme, rest_of_one(one), "prod"))
                )
        return self._alike(call)

    def _alike(self, node: Node) -> Node:
        """What is said of one member of an i.i.d. family alone, at the first member. `X_N` may be picked by chance."""
        for said in (each for each in self.said if each.text == "iid"):
            members = {part for part in node.walk() if part.kind == "sub" and stem(part) == stem(said.parts[0])}
            for member in members if len(members) == 1 and len(said.parts[0].parts) == 2 else ():
                is_sure = member.parts[1].names <= self.fixed | set("ijklmnst")
                if is_sure and without_known(node, {member}).free <= self.fixed - member.names | {r"\mathbb{P}"}:
                    return replace(node, member, member.having(member.parts[0], ONE))
        return node

    def _scaled(self, term: Node) -> tuple[Node, Node]:
        """Its constant factor, and the rest."""
        if term.kind == "neg" or (term.kind == "div" and term.parts[1].free <= self.fixed):
            scale, rest = self._scaled(term.parts[0])
            return term.having(scale, *term.parts[1:]), rest
        *first, last = factors(term)
        if first and all(each.free <= self.fixed for each in first):
            scale, rest = self._scaled(last)
            return joined("mul", [*first, scale]), rest
        return ONE, term

    def _is_by_members(self, fold: Node) -> bool:
        """Whether each of its terms is a function of one member of an independent family."""
        if fold.kind != "fold" or fold.parts[0].kind != "range" or "sign" in fold.parts[0].kinds or fold.parts[1]:
            return False
        index, rest = fold.parts[0].parts[0], _without_plain_means(fold.parts[2])
        families = [said.parts[0] for said in self.said if len(said.parts) == 1 and len(said.parts[0].parts) == 2]
        rests = (without_known(rest, {family.having(family.parts[0], index)}) for family in families)
        return fold.parts[0].names - fold.binds <= self.fixed and any(
            each.free <= self.fixed | fold.binds for each in rests
        )

    def _are_apart(self, *parts: Node) -> bool:
        """Whether several terms are random, and each is a function of its own among some independent variables."""
        for variables in (said.parts for said in self.said if len(said.parts) > 1):
            rests = [_without_plain_means(part) for part in parts]
            supports = [{each for each in variables if each in rest.walk()} for rest in rests]
            is_shown = all(without_known(rest, variables).free <= self.fixed for rest in rests)
            if is_shown and sum(map(bool, supports)) > 1 and all(a.isdisjoint(b) for a, b in combinations(supports, 2)):
                return True
        return False


def _multiplied_out(term: Node) -> Node:
    """A sum, the square of one, or a product with one, as a sum."""
    if term.kind in ("add", "neg"):
        return term
    if term.kind == "power" and term.parts[1] == TWO:
        base = term.parts[0]
        is_norm = base.kind == "norm" and not base.text
        term = make("inner", *base.parts * 2) if is_norm else make("mul", base, base)
    places = [k for k, part in enumerate(term.parts) if part.kind in ("add", "neg")]
    if term.kind not in ("mul", "inner") or not places or term.size > _LARGEST:
        return NOTHING
    return term.parts[places[0]].map(
        lambda each: term.having(*term.parts[: places[0]], each, *term.parts[places[0] + 1 :])
    )


def _each(fold: Node, body: Node, operator: str) -> Node:
    return make("fold", *fold.parts[:2], body, text=operator)


def _square(term: Node) -> Node:
    return make("power", term, TWO)


def _without_plain_means(term: Node) -> Node:
    return ONE if term.kind == "moment" and not any(term.parts[:2]) else term.map(_without_plain_means)
