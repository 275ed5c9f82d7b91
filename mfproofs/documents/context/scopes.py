"""How far what is laid down reaches: to the end of its sentence, its item, its paragraph, its section or its block."""

from enum import Enum, auto
from functools import lru_cache

from mfproofs.documents.context import prose
from mfproofs.documents.context.links import LAYING_DOWN, RelationChain
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.jobs import Role
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.model import Block


class Extent(Enum):
    NOWHERE = auto()
    """It holds in a case that only words describe."""
    CLAUSE = auto()
    """It names a point, for what follows in its sentence or for the display that it explains."""
    SENTENCE = auto()
    ITEM = auto()
    PARAGRAPH = auto()
    """And the next one."""
    SECTION = auto()
    BLOCK = auto()
    """The theorem with its proof, the proof or the aside in which it stands, or else the whole document."""


def is_in_reach(said: Passage, here: Passage) -> bool:
    """Whether what is laid down in one passage holds in another."""
    return covers(_extent(said), said, here) and (_is_open(said.scopes, here.scopes + here.settings) or _is_input(said))


def is_to_be_shown(said: Passage, here: Passage) -> bool:
    """Whether the words around one formula conclude something in a theorem that the other helps to prove."""
    if said.theorem not in here.settings or not said.theorem or said.theorem.name in LAYING_DOWN:
        return False
    return said.cue is Cue.DERIVES or (said.cue is Cue.NONE and said.after.split()[:1] in (["is"], ["are"]))


def _is_input(said: Passage) -> bool:
    """Whether it is a range that an algorithm asks of its parameters."""
    return said.is_in_algorithm and not said.is_inline_equation and prose.gives_input(said.sentence.stretches[0])


def covers(extent: Extent, said: Passage, here: Passage) -> bool:
    """Whether that much of the text from one passage on takes in another, whatever blocks they stand in."""
    match extent:
        case Extent.BLOCK:
            return True
        case Extent.CLAUSE:
            is_leading = said.sentence is here.sentence and said.position < here.position
            return is_leading or (said.justifies is here and said.cue is Cue.SUPPOSES)
        case Extent.SENTENCE:
            return said.sentence is here.sentence
        case Extent.ITEM:
            return said.item in here.scopes
        case Extent.PARAGRAPH:
            return here.paragraph - said.paragraph <= 1
        case Extent.SECTION:
            return all(scope in here.scopes for scope in said.scopes if scope.kind == "section")
    return False


@lru_cache(maxsize=20_000)
def _extent(said: Passage) -> Extent:
    if said.hint:
        return Extent.BLOCK
    if said.is_in_passing:
        return Extent.SENTENCE
    if said.is_in_example:
        return Extent.SECTION
    if said.formula.display or (said.theorem and said.theorem.name != "definition"):
        return Extent.BLOCK
    if said.item and said.is_inline_equation and said.cue is Cue.ASSUMES and "suppos" in said.sentence.words.lower():
        return Extent.ITEM
    if said.cue is Cue.SUPPOSES:
        return Extent.SECTION if prose.asserts_constant(said.before) else Extent.PARAGRAPH
    return Extent.BLOCK


@lru_cache(maxsize=20_000)
def extent_of_value(chain: RelationChain) -> Extent:
    """An equation in the prose, such as `x = 0`, mostly picks a case or gives an example, and does not last."""
    said = chain.passage
    if not chain.links or not said.is_inline_equation or said.hint:
        return Extent.BLOCK
    if prose.describes_case(said.before, said.after) and not chain.conditions:
        return Extent.NOWHERE
    if prose.names_point(said.before):
        return Extent.CLAUSE
    first = chain.links[0]
    left, value = first.relation.parts
    is_alias = stem(value) and first.role is Role.CLAIMED and not chain.conditions
    is_instance = left.kind == "call" and prose.instantiates(said.sentence.words)
    if first.relation.text != "=" or not (is_alias or is_instance or not value.names):
        return Extent.BLOCK
    if said.theorem:
        return Extent.SENTENCE if said.is_afterthought else Extent.BLOCK
    return Extent.SENTENCE if prose.trails_its_clause(said.around[0]) else Extent.PARAGRAPH


@lru_cache(maxsize=4096)
def _is_open(said: tuple[Block, ...], here: tuple[Block, ...]) -> bool:
    closed = [scope for scope in said if scope not in here and scope.kind in ("theorem", "proof", "aside")]
    return all(scope.kind == "theorem" and scope.name in LAYING_DOWN for scope in closed)
