"""A statement that is made only of the members of some set, at those terms of a step that are known to be such."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.formulas.nodes import Node, without_spans
from mfproofs.documents.meaning.patterns import instance, occurrences, script_names
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

_MOST_MEMBERS, _MOST_VARIABLES, _MOST_INSTANCES = 4, 3, 2


def at_members(source: PlacedPremise, step: Node, is_member: Callable[[Node, Node], bool]) -> Iterator[PlacedPremise]:
    """The instances that have most in common with the step, and more than the statement has as it stands."""
    if not 0 < len(source.within) <= _MOST_VARIABLES:
        return
    premise = source.premise
    operands = dict.fromkeys(node for node, _ in occurrences(step))
    points = [node for node in operands if stem(node) and node.kind != "call"]
    choices = [[each for each in points if is_member(each, domain)][:_MOST_MEMBERS] for _, domain in source.within]

    def shared(statement: Node) -> int:
        return sum(node.size for node, _ in occurrences(statement) if node in operands)

    found = []
    for chosen in product(*choices):
        values = {text: without_spans(value) for (text, _), value in zip(source.within, chosen, strict=True)}
        if len(set(chosen)) == len(chosen) and (fit := shared(each := instance(premise.relation, values))):
            found.append((fit, each, values))
    for _, statement, values in sorted(found, key=lambda each: -each[0])[:_MOST_INSTANCES]:
        if statement != premise.relation and statement.parts[0] != statement.parts[1]:
            indices = {text for value in values.values() for text in script_names(value)} - premise.relation.free
            generic = tuple(sorted({*premise.generic, *(indices - step.free)}))
            conditions = tuple(instance(each, values) for each in premise.conditions)
            changed = replace(premise, relation=statement, generic=generic, conditions=conditions, fact=False)
            yield replace(source, premise=changed, within=())


def goes_by_letter_of(term: Node, domain: Node) -> bool:
    r"""Whether the set is the space of all that has the term's letter, as `\mathcal{X}` is of `x_t`."""
    is_space = domain.kind == "name" and domain.text.startswith(("\\mathcal", "\\Theta", "\\Omega"))
    return is_space and letter(domain.text).lower() == letter(root(term).text)
