"""The premises that a chain offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TypeAlias

from mfproofs.documents.context.extremes import optimality
from mfproofs.documents.context.links import Link, RelationChain
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.quantifiers import Universal
from mfproofs.documents.context.variables import (
    INDEX_LETTERS,
    IndexLetters,
    Variables,
    free_indices,
    has_variable_arguments,
    is_density,
    marks,
    operands_of_bracket,
    parameters,
)
from mfproofs.documents.formulas.nodes import Node, items, name, without_spans
from mfproofs.documents.jobs import Premise, Role
from mfproofs.documents.meaning.patterns import everywhere, relation, script_names
from mfproofs.documents.meaning.ranks import letter, stem, stems

_LARGEST_FACT = 9
_USABLE = ("=", "<", ">", "<=", ">=", "!=", "∝", "≼", "≽")
_PLAIN = {"relation", "name", "number", "sub", "div", "neg", "add", "mul", "label", "power", "function", "abs"}

Quantified: TypeAlias = Callable[[RelationChain, Node], Universal]
"""For what all a statement that a chain makes is said to hold."""


@dataclass(frozen=True, eq=False)
class PlacedPremise:
    """A premise, where it stands, and the links that it sums up. It holds for all values `within` some sets."""

    premise: Premise
    passage: Passage
    links: tuple[Link, ...] = ()
    within: tuple[tuple[str, Node], ...] = ()

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.premise.relation).difference(self.premise.generic) or stems(self.premise.relation)

    @cached_property
    def subject(self) -> str:
        """The stem of what it defines, if it looks like a definition."""
        return stem(self.premise.defined)

    def marked(self, **marks: bool) -> PlacedPremise:
        return replace(self, premise=replace(self.premise, **marks))  # type: ignore[arg-type]


def sources(chain: RelationChain, count: int, letters: IndexLetters, quantified: Quantified) -> Iterator[PlacedPremise]:
    """From the first `count` links: the head against the last side, the second and some others, and the last links."""
    links = chain.links[:count]
    if not links:
        return
    ends = list(dict.fromkeys((count, 1, *range(count - 1, 1, -1))))[:4]
    for stretch in (*(links[:end] for end in ends), *([link] for link in links[:0:-1][:3])):
        whole = _composed(stretch)
        if whole and all(side and side.kind not in ("unread", "list") for side in whole.parts):
            is_given = all(link.role is Role.GIVEN for link in stretch)
            listed = (single for each in chain.conditions for single in singly(each))
            conditions = tuple(_along_sum(each, whole) for each in listed if not _is_of_bound_index(each, whole))
            premise = Premise(whole, tuple(chain.quantified), conditions, given=is_given)
            is_definition = all(link.is_definition for link in stretch)
            premise = replace(premise, fact=is_given and _is_fact(whole), is_definition=is_definition)
            premise = replace(premise, introduces=bool(chain.defines) and not stretch[0].position and whole.text == "=")
            if (_hides_indices(whole) and not is_given) or (
                chain.is_note and is_given and whole.parts[0].kind == "name"
            ):
                source = PlacedPremise(replace(premise, generic=()), stretch[-1].passage)
            else:
                said = Universal() if premise.fact else quantified(chain, whole)
                source = placed(premise, stretch[-1].passage, said, letters)
            yield (source := replace(source, links=tuple(stretch)))
            yield from _bounds(source, letters)


def _bounds(source: PlacedPremise, letters: IndexLetters) -> Iterator[PlacedPremise]:
    """What a value or a bound of an extreme says of all other values."""
    premise = source.premise
    for bound, said in optimality(premise.relation, source.passage) if not source.within else ():
        implied = Premise(bound, premise.generic, premise.conditions, given=premise.given)
        yield from (replace(each, links=source.links) for each in general(implied, source.passage, said, letters))


def general(premise: Premise, passage: Passage, said: Universal, letters: IndexLetters) -> Iterator[PlacedPremise]:
    """A statement that is not typed, unless it has an index that runs over an unread set."""
    implied = replace(premise, conditions=(*premise.conditions, *said.conditions), is_implicit=True)
    found = placed(implied, passage, said, letters)
    if not any(domain and term.text in found.premise.generic for term, domain in said.variables.items()):
        yield found


def singly(condition: Node) -> list[Node]:
    """The two comparisons of `a, b > 0`."""
    if (
        condition.kind != "relation"
        or "list" not in (part.kind for part in condition.parts)
        or "dots" in condition.kinds
    ):
        return [condition]
    return [condition.having(*pair) for pair in product(*map(items, condition.parts))]


def _along_sum(condition: Node, statement: Node) -> Node:
    r"""What is asked of `x_i` beside `\sum_i x_i` is asked of every term."""
    indices = script_names(condition) & condition.free & (statement.names - statement.free)
    sums = (node for node in statement.walk() if node.kind == "fold" and node.binds == indices)
    total = next(sums, None) if indices else None
    return without_spans(everywhere(condition, (total,))) if total else condition


def _hides_indices(statement: Node) -> bool:
    """The `q` of `q = a_t + a_{t + 1}` depends on `t`, while the `m` of `m = E[X_i]` does not."""
    left, right = statement.parts
    return statement.text == "=" and left.kind == "name" and right.kind != "moment" and not stem(right)


def _is_of_bound_index(condition: Node, statement: Node) -> bool:
    r"""Whether it only gives the range of an index that the statement sums over, as `1 \le i` beside `\sum_i` does."""
    bound = (statement.names - statement.free) & INDEX_LETTERS
    return condition.text == "<=" and any(side.text in bound for side in condition.parts)


def _variables_of_equation(premise: Premise, passage: Passage, letters: IndexLetters) -> list[Node]:
    """The parameters of the function or the notation on its left, and those scripts that are variables."""
    statement, is_defining = premise.relation, premise.introduces
    is_laid_down = premise.given and statement.text == "=" and passage.cue is not Cue.SUPPOSES
    is_named = is_laid_down and (premise.is_definition or passage.cue in (Cue.DEFINES, Cue.EXPLAINS))
    found = parameters(statement, is_laid_down or (is_defining and has_variable_arguments(statement.parts[0], letters)))
    found += marks(statement, letters, is_named) if (is_named or is_defining) and stem(statement.parts[0]) else []
    return found + (operands_of_bracket(statement) if is_named else [])


def placed(premise: Premise, passage: Passage, said: Universal, letters: IndexLetters) -> PlacedPremise:
    """With the names for all of whose values it holds: its free indices, its parameters, and those that are said."""
    statement, conditions = premise.relation, premise.conditions
    pinned = {part for each in conditions if each.text == "=" for part in each.parts}
    indices = free_indices(statement, conditions, letters) | set(premise.generic)
    is_equation = statement.text == "="
    own = [
        term
        for term in _variables_of_equation(premise, passage, letters)
        if term.text not in said.spoken_of or (is_equation and (premise.given or letter(term.text).islower()))
    ]
    # The set in which an index lies is seen to by the statement's stance. A formula for a function holds in its domain.
    bound = {term: domain for term, domain in said.variables.items() if term.text not in indices and term not in own}
    if bound:
        conditions = tuple(dict.fromkeys((*conditions, *said.conditions)))
    trees = [] if is_density(statement.parts[0]) and not bound else [statement, *conditions]
    variables = Variables.apart(trees, [each for each in (*own, *bound) if each not in pinned])
    within = tuple((text, bound[term]) for term, text in variables.names.items() if bound.get(term))
    generic = {*variables.names.values(), *(text for text in indices if name(text) not in pinned)} - dict(within).keys()
    statement, conditions = variables.named(statement), tuple(map(variables.named, conditions))
    premise = replace(
        premise, relation=statement, generic=tuple(sorted(generic & statement.free)), conditions=conditions
    )
    return PlacedPremise(premise, passage, within=within)


def _composed(links: list[Link]) -> Node | None:
    """What a stretch of a chain says of its two ends."""
    signs = {link.relation.text for link in links}
    if not signs <= set(_USABLE) or (len(links) > 1 and "!=" in signs):
        return None
    for family in (
        ("=",),
        ("=", "<="),
        ("=", ">="),
        ("=", "<=", "<"),
        ("=", ">=", ">"),
        ("!=",),
        ("=", "∝"),
        ("=", "≼"),
        ("=", "≽"),
    ):
        if signs <= set(family):
            return relation(links[0].relation.parts[0], family[-1], links[-1].relation.parts[1])
    return None


def _is_fact(statement: Node) -> bool:
    return (
        statement.text in ("<", ">", "<=", ">=", "!=") and statement.size <= _LARGEST_FACT and statement.kinds <= _PLAIN
    )
