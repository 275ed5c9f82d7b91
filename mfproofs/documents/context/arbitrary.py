"""A line with a free `x` holds for every `x` of which nothing more was asked, so a step may sum or integrate it."""

from collections.abc import Iterator, Sequence

from mfproofs.documents.context import prose
from mfproofs.documents.context.consequences import throughout
from mfproofs.documents.context.links import Link
from mfproofs.documents.context.members import goes_by_letter_of
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.scopes import Extent, covers, is_in_reach
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.statements import Contents
from mfproofs.documents.formulas.nodes import Node, name
from mfproofs.documents.meaning.patterns import occurrences
from mfproofs.documents.meaning.ranks import stem

_RECENT = 40
"""How many formulas before a line may say what its names are."""


def under_binders(
    source: PlacedPremise, link: Link, in_force: Sequence[PlacedPremise], contents: Contents
) -> Iterator[PlacedPremise]:
    """A statement, over the ranges in which a step has its terms. What was assumed of a name is asked of each value."""
    premise, within, step = source.premise, dict(source.within), link.relation
    is_line = premise.near and _is_plain_line(source, link.passage)
    if not (is_line or within):
        return
    fixed = premise.relation.free.difference(premise.generic)
    places = (around for node, around in occurrences(step) if stem(node) in source.stems and node.free & fixed)
    nests = (tuple(each for each in around if each.binds) for around in places)
    for binders in {tuple(each.parts[:-1] for each in nest): nest for nest in nests}.values():
        domains = {text: each.parts[0].parts[1:] for each in binders for text in each.binds & fixed}
        unsaid = domains.keys() - within.keys()
        if not domains or not all(is_line and _is_arbitrary(text, source, in_force, contents) for text in unsaid):
            continue
        sets = [*within.items(), *_memberships(unsaid, source.passage, contents)]
        if all(text in domains and _covers(among, text, domains[text]) for text, among in sets):
            assumed = (each.premise for each in in_force if each.premise.given and _is_at_hand(each, source.passage))
            asked = [each.relation for each in assumed if unsaid & each.relation.free.difference(each.generic)]
            yield throughout(source, binders, asked)


def _is_plain_line(source: PlacedPremise, here: Passage) -> bool:
    """Whether it is claimed under the hypotheses in force here, and in no case but that of its conditions."""
    premise, said = source.premise, source.passage
    if premise.given or premise.needs_proof or said.hint or said.theorem or not is_in_reach(said, here):
        return False
    is_in_case = prose.names_region(said.around[0]) or (said.sentence.supposes and not premise.conditions)
    return (said.formula.display or said.justifies is here) and not is_in_case


def _is_at_hand(source: PlacedPremise, said: Passage) -> bool:
    return source.premise.fact or source.premise.is_setting or covers(Extent.SECTION, source.passage, said)


def _recent(said: Passage, contents: Contents) -> list[Passage]:
    """The formulas up to the end of a line's sentence that may speak of its names."""
    earlier = contents.passages[: said.sentence.formulas[-1] + 1]
    return [*earlier[-_RECENT:], *(each for each in earlier if each.theorem in said.settings)]


def _is_arbitrary(text: str, line: PlacedPremise, in_force: Sequence[PlacedPremise], contents: Contents) -> bool:
    """Whether its left side shows the name, no other name of it hides that, and no claim or words pick it out."""
    if any(name(text) in each.premise.relation.parts and not each.premise.given for each in in_force):
        return False
    formulas = (each.premise.relation.parts for each in in_force if each.subject in line.stems)
    if text not in line.premise.relation.parts[0].free or any(text in b.free - a.names for a, b in formulas):
        return False
    for each in (each for each in _recent(line.passage, contents) if text in each.names):
        is_alone = [clause.sides for clause in each.clauses] == [[name(text)]]
        if text in contents.stances[each].particular or (is_alone and not prose.leaves_arbitrary(*each.around)):
            return False
    return True


def _memberships(names: set[str], said: Passage, contents: Contents) -> Iterator[tuple[str, Node]]:
    recent = set(_recent(said, contents)) if names else ()
    for _, each, member, among in contents.memberships:
        if member.text in names and each in recent:
            yield member.text, among


def _covers(among: Node, text: str, domain: tuple[Node, ...]) -> bool:
    """Whether a set has every value of a bound name."""
    return domain == (among,) or goes_by_letter_of(name(text), among)
