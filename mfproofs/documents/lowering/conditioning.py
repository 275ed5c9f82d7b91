r"""One finite model for plain and conditional means, in which the tower rule holds.

An outcome is a cell of what is conditioned on, and a point within that cell. A conditional mean runs over the points of
one cell, and a plain mean over the cells as well. What is known given the condition moves with the cell alone, and a
statement about a conditional mean holds in every cell.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mfproofs.documents.formulas.nodes import NOTHING, ONE, Node, items, make, name
from mfproofs.documents.formulas.symbols import STARS
from mfproofs.documents.jobs import Lexicon
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.meaning.patterns import affine, occurrences, outside_moments, without_known
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

Condition: TypeAlias = tuple[Node, ...]
"""The subscript of a mean, and what follows its stroke."""

CELLS = Node("sign", r"\mathrm{cells}")
"""The subscript of a mean over the cells alone."""

_TIMES = frozenset("kt")
_FILTRATIONS = ("F", "H")
_VARIABLES = ("x", "y", "z", "w", "X", "Y", "Z", "W", "theta", "xi")
_FUNCTIONS = ("f", "g", "h", "m", r"\phi", r"\psi", r"\mu", r"\ell")


@dataclass(frozen=True)
class Tower:
    """The `known` terms move with the cell alone, and the `fixed` names are not random."""

    given: Condition
    known: frozenset[Node]
    fixed: frozenset[str]

    def applied(self, statement: Node, exactly: bool) -> Node:
        """It is `NOTHING` if it is about another condition at each outcome, for which the model has no room."""
        binders, statement = _unquantified(statement)
        conditions = set(_conditions(statement))
        if any(map(_is_plain, binders)) and conditions - {self.given}:
            return NOTHING
        others = [each for each in binders if not _is_plain(each) and each.parts[:2] != self.given]
        if others != binders or self.given in conditions:
            is_whole = exactly or self._is_known(statement)
            others += [_mean(CELLS, NOTHING), _mean(*self._condition)][: 1 if is_whole else 2]
        statement = _given_past(statement) if exactly else self._nested(statement)
        for binder in reversed(others):
            statement = make("forall", binder.having(*binder.parts[:-1], statement))
        return statement

    @property
    def _condition(self) -> tuple[Node, Node]:
        law, condition = self.given
        return law, make("list", *items(condition), make("known", *sorted(self.known, key=repr)))

    def _nested(self, node: Node) -> Node:
        if "moment" not in node.kinds:
            return node
        if _is_plain(node) and self._binds_time(node):
            return self._nested(spread) if (spread := self._spread(node)) else node
        inner = node.map(self._nested)
        if _is_plain(node):
            law = CELLS if all(map(self._is_known, node.parts[2:])) else make("tower", *self._condition)
            return inner.having(law, *inner.parts[1:])
        is_given = node.kind == "moment" and node.parts[:2] == self.given
        return inner.having(*self._condition, *inner.parts[2:]) if is_given else inner

    def _is_known(self, term: Node) -> bool:
        is_averaged = all(not any(node.parts[:2]) or node.parts[:2] == self.given for node in _means(term))
        return is_averaged and without_known(_without_means(term), self.known).free <= self.fixed

    def _binds_time(self, term: Node) -> bool:
        """Whether the condition changes from one term of a sum in it to the next."""
        return any(node.binds & part.free for node in term.walk() for part in self.given)

    def _spread(self, mean: Node) -> Node | None:
        """A mean that is moved one level inwards, by linearity."""
        body = mean.parts[2]
        if mean.text != "E":
            return None
        if body.kind == "fold":
            is_finite = body.parts[0].kind == "range" and "sign" not in body.parts[0].kinds and not body.parts[1]
            is_linear = body.text == "sum" and is_finite and body.parts[0].names - body.binds <= self.fixed
            return body.having(*body.parts[:2], _mean(NOTHING, NOTHING, body.parts[2])) if is_linear else None
        moving = [part for part in body.parts if not part.free <= self.fixed or self._binds_time(part)]
        is_scaled = (body.kind == "mul" and len(moving) == 1) or (body.kind == "div" and moving == [body.parts[0]])
        if not is_scaled and body.kind not in ("add", "neg"):
            return None
        return body.map(lambda part: _mean(NOTHING, NOTHING, part) if part in moving else part)


def tower(statements: Sequence[Node], lexicon: Lexicon) -> Tower | None:
    """That of the first condition on a variable or on the past, if there are plain means too."""
    nodes = [node for each in statements if "moment" in each.kinds for node in each.walk()]
    events = {part for node in nodes if is_probability(node) for part in node.parts}
    informed = filter(is_on_information, nodes)
    conditions = (mean.parts[:2] for mean in informed if events.isdisjoint(mean.parts[1].walk()))
    if not any(map(_is_plain, nodes)) or not (given := next(conditions, None)):
        return None
    averaged = {argument for node in nodes if node.kind == "moment" for argument in node.parts[2:]}
    known = {term for each in (*statements, *lexicon.conditionals) for term in _known(each, given)}
    for node in nodes:
        if node.kind == "call" and node.parts[0].text in _FUNCTIONS and node not in averaged:
            known |= {node} if set(node.parts[1:]) <= set(items(given[1])) else set()
        elif node.kind == "label" and node.parts[1].text in STARS and node.parts[0].kind == "name":
            known |= {node} - averaged
    limits = (node.parts[2].names for each in statements for node in each.walk() if node.kind == "range")
    plain = (outside_moments(each) for each in statements if given not in _conditions(each))
    sequences = {root(node).text for each in statements for node in each.walk() if node.kind in ("sub", "label")}
    fixed = frozenset(lexicon.constants).union(*limits, *plain) - sequences - set(lexicon.random)
    return Tower(given, frozenset(known), fixed)


def over_cells(mean: Node) -> Node:
    """A plain mean of a tower, as the mean of a conditional one."""
    law, condition = mean.parts[0].parts
    return _mean(CELLS, NOTHING, _mean(law, condition, mean.parts[2]))


def _given_past(node: Node) -> Node:
    """With each `E_t` as a mean that is conditioned on a variable."""
    node = node.map(_given_past)
    if is_on_information(node) and node.parts[0]:
        return node.having(NOTHING, make("sub", name(r"\mathrm{past}"), node.parts[0]), *node.parts[2:])
    return node


def _mean(law: Node, condition: Node, body: Node = NOTHING) -> Node:
    return make("moment", law, condition, body, text="E")


def _is_plain(node: Node) -> bool:
    return node.kind == "moment" and not any(node.parts[:2])


def is_on_information(mean: Node) -> bool:
    r"""Whether it is as `E_t`, `E[. | \mathcal{F}_t]` and `E[. | X]` are, and not conditioned on an event."""
    if mean.kind != "moment":
        return False
    law, condition = mean.parts[:2]
    if law:
        return not condition and affine(law) is not None and len(law.names) == 1 and law.names <= _TIMES

    def is_information(part: Node) -> bool:
        is_past = letter(stem(part)) in _FILTRATIONS and (len(part.names) > 1 or part.text.startswith(r"\mathcal{F"))
        return part.kind != "call" and (is_past or letter(stem(part)) in _VARIABLES)

    return bool(condition) and all(map(is_information, items(condition)))


def _unquantified(statement: Node) -> tuple[list[Node], Node]:
    """The binders at every point of which it is said, and what is said there."""
    binders = []
    while statement.kind == "forall":
        binders.append(statement.parts[0])
        statement = statement.parts[0].parts[-1]
    return binders, statement


def _conditions(statement: Node) -> Iterator[Condition]:
    """Those of its conditional means that are within no other mean."""
    for node, around in occurrences(_unquantified(statement)[1]):
        if is_on_information(node) and all(binder.kind != "moment" for binder in around):
            yield node.parts[:2]


def _means(term: Node) -> Iterator[Node]:
    return (node for node in term.walk() if node.kind == "moment")


def _without_means(node: Node) -> Node:
    return ONE if node.kind == "moment" else node.map(_without_means)


def _known(statement: Node, given: Condition) -> Iterator[Node]:
    r"""The terms that it sets against a conditional mean, unless it splits off noise as `g - E[g | x]` does."""
    outside = [node for node, _ in occurrences(_without_means(_unquantified(statement)[1]))]
    averaged = {argument for node in statement.walk() if node.parts[:2] == given for argument in node.parts[2:]}
    if given in _conditions(statement) and averaged.isdisjoint(outside):
        for node in filter(stem, outside):
            yield from (node, node.parts[0]) if node.kind == "call" else (node,)
