"""What follows a step and belongs to it: its reasons, and the definitions of its names."""

from collections.abc import Iterator

from mfproofs.documents.context import prose
from mfproofs.documents.context.links import Link, RelationChain
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.scopes import Extent, covers, extent_of_value, is_in_reach
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.statements import Contents
from mfproofs.documents.jobs import Role
from mfproofs.documents.meaning.ranks import stem, stems

_MOST_CHAINS, _MOST_PARAGRAPHS = 20, 2


def glosses(link: Link, contents: Contents) -> Iterator[RelationChain]:
    """Reasons end at the next display. A definition may come later, and may be that of a name in another gloss."""
    here, first = link.passage, link.chain.number + 1
    wanted, is_beside = stems(link.relation), True
    for later in contents.chains[first : first + _MOST_CHAINS]:
        if not covers(extent_of_value(later), later.passage, here):
            continue
        if (is_beside and _explains(later, link)) or (later.defines in wanted and _was_awaited(later, here, contents)):
            wanted = wanted.union(*(stems(each.relation) for each in later.links))
            yield later
        elif later.passage is not here and later.passage.formula.display:
            is_beside = False


def as_gloss(source: PlacedPremise, here: Passage) -> PlacedPremise:
    """A value that is given to a name beside a step, as in "by (3) with `t = 1`", is part of the step's setting."""
    is_value = source.premise.given and source.subject and source.premise.relation.parts[0].kind != "call"
    if is_value and source.passage is here:
        return source.marked(near=True, is_setting=True, is_definition=True)
    return source.marked(near=True)


def _explains(later: RelationChain, link: Link) -> bool:
    said, here = later.passage, link.passage
    if said.justifies is here or (said is here and _defines_part_of(later, link)):
        return True
    # Unlike "here" and "where", a "with" speaks only of its own sentence.
    is_apart = said.follows_with and (here.ends_sentence or said.sentence is not here.sentence)
    return later.cue is Cue.EXPLAINS and said.paragraph - here.paragraph <= 1 and not is_apart


def _defines_part_of(chain: RelationChain, link: Link) -> bool:
    """Whether a later chain of the same display defines a name that the link uses."""
    if not chain.links or chain.links[0].role is Role.CLAIMED:
        return False
    return stem(chain.links[0].relation.parts[0]) in stems(link.relation) - stems(link.chain.links[0].relation.parts[0])


def _was_awaited(definition: RelationChain, here: Passage, contents: Contents) -> bool:
    """Whether it says what a name of a display meant. One that had a meaning may only be chosen, or solved for."""
    said = definition.passage
    is_close = said is not here and said.paragraph - here.paragraph <= _MOST_PARAGRAPHS
    if said.hint or here.hint or not (is_close and is_in_reach(said, here)):
        return False
    if _is_in_where_clause(said, here):
        return True
    letter = definition.defines.rstrip("_()")
    earlier = (each for each in contents.passages[: here.sentence.formulas[here.position]] if letter in each.names)
    is_known = any(covers(Extent.SECTION, each, here) or each.theorem in here.settings for each in earlier)
    return not is_known and definition.links[0].role is Role.GIVEN


def _is_in_where_clause(said: Passage, here: Passage) -> bool:
    """Whether it follows a "where" in the sentence of a display, or a "here" that opens the next."""
    sentence = said.sentence
    if sentence is here.sentence:
        return any(map(prose.opens_gloss, sentence.stretches[here.position + 1 : said.position + 1]))
    return sentence.formulas[0] == here.sentence.formulas[-1] + 1 and prose.opens_gloss(sentence.stretches[0])
