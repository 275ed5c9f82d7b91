r"""The terms for all of whose values a statement is made: by "for all `x`", `\forall`, or a lemma's "Let `x > 0`".

All that the sentence, or the theorem, asks of such a term goes with the statement as its conditions. If something is
asked that is not read, the term stays one thing in particular.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mfproofs.documents.context.declarations import from_membership
from mfproofs.documents.context.links import LARGEST_CONDITION, RelationChain
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, first_sentence, last_sentence
from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, items, without_spans
from mfproofs.documents.meaning.patterns import occurrences, relation, script_names
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.meaning.usage import root

_NOUNS = (
    r"(?:\s*\b(?:two|three|an?|any|arbitrary|pairs? of|fixed|given|real|reals|positive|non-?negative|numbers?|scalars?"
    r"|points?|vectors?|matri(?:x|ces)|integers?|rounds?|times?|steps?|iterations?|states?|actions?))*\s*"
)
_FOR_ALL = re.compile(rf"\bfor (?:all|any|each|every|arbitrary)({_NOUNS})$", re.IGNORECASE)
_LET = re.compile(rf"^\s*(?:let|for|given|if|fix|(?:suppose|assume)(?: that)?)({_NOUNS})$", re.IGNORECASE)
_IF = re.compile(rf"\b(?:for|if|when(?:ever)?)({_NOUNS})$", re.IGNORECASE)
_AND = re.compile(rf"\s*,?\s*(?:and(?: all| each| every)?({_NOUNS}))?")
_RESTRICTS = r"(?:such that|s\.t\.?|with|satisfying|if|when(?:ever)?|provided(?: that)?|where|for which|as long as)"
_RESTRICTING = re.compile(rf"\b{_RESTRICTS}\s*$", re.IGNORECASE)
_GOES_ON = re.compile(
    rf"(?:\s*(?:be|are|is)({_NOUNS}))?\s*(?:$|[,:;)]|(?:and|we|it|one|then|the following|for|holds?)\b"
    rf"|{_RESTRICTS}\s*$)"
)
_HIDDEN_CONDITION = re.compile(rf"\b{_RESTRICTS}\s+(?!we\b|the \w+ (?:in)?equality)[a-z]")
_EXISTS = re.compile(r"\bthere (?:exists?|is|are)\b|\bfor some\b|\bdepend", re.IGNORECASE)
_NAMING = re.compile(r"\b(?:let|where|denote|with|by)\s*$", re.IGNORECASE)
_COMPARING = ("<", "<=", ">", ">=", "!=", "=")


@dataclass(frozen=True)
class Phrase:
    """A clause with its meaning, and the words of its sentence on either side. A comparison has its `chain`."""

    passage: Passage
    before: str
    after: str
    signs: tuple[str, ...]
    sides: tuple[Node, ...]
    chain: RelationChain | None = None

    @cached_property
    def subjects(self) -> list[Node]:
        r"""The terms that it could bring in: those of `x, y`, `(x, y) \in S`, `x > 0` or `0 < x < 1`."""
        if self.signs[:1] not in ((), ("in",)) and not set(self.signs) <= set(_COMPARING[:4]):
            return []
        side = self.sides[len(self.sides) == 3 or (len(self.sides) == 2 and not self.sides[0].names)]
        listed = items(side.parts[0] if side.kind == "group" else side)
        is_plain = all(stem(each) and each.kind != "call" and not script_names(each) for each in listed)
        return [without_spans(each) for each in listed] if is_plain else []

    @property
    def is_plain(self) -> bool:
        """Whether it only lists variables, and the words beside it say nothing more of them."""
        return bool((_FOR_ALL.search(self.before) or _AND.fullmatch(self.before)) and _GOES_ON.match(self.after))

    @property
    def comparisons(self) -> list[Node]:
        pairs = zip(self.signs, self.sides, self.sides[1:], strict=False)
        return [
            without_spans(relation(first, "=" if sign == ":=" else sign, second))
            for sign, left, right in pairs
            for first in items(left)
            for second in items(right)
        ]

    def mentions(self, term: Node) -> bool:
        return root(term).text in frozenset[str]().union(*(side.free for side in self.sides)) and any(
            term == node for side in self.sides for node, _ in occurrences(side)
        )


@dataclass
class Universal:
    """Each of the `variables` with the unread set in which it lies, or `NOTHING`.

    `spoken_of` has the names in the rest of the sentence or theorem. Those that are no variables are particular.
    """

    variables: dict[Node, Node] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)
    spoken_of: frozenset[str] = frozenset()


def universal(context: Sequence[Phrase], position: int, statement: Node) -> Universal:
    """`context` has the phrases of the statement's sentence, after those of its theorem if it is the conclusion."""
    found, own = Universal(), context[position]
    binders = dict(_binders(context, position))
    restrictions = set(_restrictions(context, binders))
    about = (each for n, each in enumerate(context) if n != position and not _is_claim(each))
    found.spoken_of = frozenset(text for each in about for side in each.sides for text in side.free)
    if position in restrictions:
        return found
    for number, (words, is_explicit) in binders.items():
        for term in context[number].subjects:
            if not _is_pinned(term, statement, is_explicit) or _has_dependant(context[number:], own, statement):
                continue
            others = [(n, each) for n, each in enumerate(context) if n != position and each.mentions(term)]
            asked = [each for n, each in others if n in binders or n in restrictions or not _is_claim(each)]
            if all(each.signs or n in binders for n, each in others) and (
                read := _asked(term, asked, words, statement)
            ):
                found.variables[term] = read[0]
                found.conditions += [each for each in read[1] if each not in found.conditions]
    return found


def _binders(context: Sequence[Phrase], position: int) -> Iterator[tuple[int, tuple[str, bool]]]:
    """The phrases that bring in variables for the statement, with their nouns, and whether they say "for all"."""
    own, is_open, is_explicit = context[position], False, False
    is_conclusion = bool(own.passage.theorem and own.chain and not own.chain.is_hypothesis)
    for number, phrase in enumerate(context):
        is_here = phrase.passage.sentence is own.passage.sentence
        is_small = phrase.signs == ("in",) or sum(side.size for side in phrase.sides) <= LARGEST_CONDITION
        if lead := _FOR_ALL.search(phrase.before) if is_here else None:
            is_explicit = True
        elif lead := (_LET if is_conclusion and number < position else _IF).search(phrase.before):
            is_explicit, lead = False, lead if phrase.signs or is_conclusion else None
        elif is_open and is_small and not any("call" in side.kinds for side in phrase.sides):
            lead = _AND.fullmatch(phrase.before)
        end = _GOES_ON.match(phrase.after)
        is_open = bool(lead and phrase.subjects and number != position)
        if number > position and not is_open and not _AND.fullmatch(phrase.before):
            return
        if lead and is_open and end:
            yield number, (f"{lead[1] or ''} {end[1] or ''}", is_explicit)


def _restrictions(context: Sequence[Phrase], binders: dict[int, tuple[str, bool]]) -> Iterator[int]:
    """The phrases after a binder that "such that" or "if" leads to."""
    is_open = False
    for number in range(min(binders, default=len(context)), len(context)):
        before = context[number].before
        is_open = bool(_RESTRICTING.search(before) or (is_open and before.strip(" ,") == "and"))
        if is_open:
            yield number


def _is_claim(phrase: Phrase) -> bool:
    """Whether it is another conclusion, which asks nothing. An equation for a name may define that by the variable."""
    chain = phrase.chain
    is_naming = phrase.signs[:1] in (("=",), (":=",)) and phrase.sides[0].kind != "call" and stem(phrase.sides[0])
    is_call = phrase.sides[0].kind == "call" and (phrase.signs[:1] == (":=",) or phrase.passage.cue is Cue.DEFINES)
    is_asked = chain and (chain.is_condition or (chain.theorem and chain.is_hypothesis and not is_call))
    is_parallel = bool(_FOR_ALL.search(first_sentence(phrase.after) + " "))
    return bool(chain) and not is_naming and (is_parallel or not is_asked)


def _is_pinned(term: Node, statement: Node, is_explicit: bool) -> bool:
    r"""Whether the statement's subject shows the variable. The `R` of `R \le 1/\eta` may depend on `\eta` unseen."""
    calls = [node for node, _ in occurrences(statement) if node.kind == "call"]
    left = statement.parts[0]
    is_naming = statement.text == "=" and stem(left) and term not in left.walk()
    if is_naming or left == term or any(term == call.parts[0] for call in calls):
        return False
    shown = [part for call in calls for part in call.parts[1:]] + list(statement.parts[:is_explicit])
    shown = shown if calls or is_explicit else [statement.parts[0]]
    return any(term == node for tree in shown for node in tree.walk())


def _has_dependant(later: Sequence[Phrase], own: Phrase, statement: Node) -> bool:
    """Whether words after the binder set a condition, or bring in a name of the statement that may vary with it."""
    words = " ".join(f"{each.before}§" for each in later[1:] if each.passage.sentence is own.passage.sentence)
    last = next((each for each in reversed(later) if each.passage.sentence is own.passage.sentence), later[0])
    if _EXISTS.search(f"{words} {last.after}") or _HIDDEN_CONDITION.search(f"{words} {last.after}"):
        return True
    named = (each for each in later[1:] if not each.signs and _NAMING.search(last_sentence(each.before)[0]))
    return any(
        each.sides[0].kind != "call" and "constant" not in each.after and not _GOES_ON.match(each.after)
        for each in named
        if any(term in statement.walk() for term in each.subjects)
    )


def _asked(term: Node, phrases: Sequence[Phrase], nouns: str, statement: Node) -> tuple[Node, list[Node]] | None:
    """The set and the conditions that some phrases put on a term. `None` if one of them is not read."""
    domain, is_integer = NOTHING, "integer" in nouns
    conditions = [relation(term, ">=" if "negative" in nouns else ">", ZERO)] * bool(re.search("tive", nouns))
    for phrase in phrases:
        if phrase.signs == ("in",) and term in phrase.subjects:
            if declared := from_membership(term, phrase.sides[1]):
                conditions += map(without_spans, declared.facts)
                is_integer |= declared.is_integer
            elif domain or phrase.sides[0].kind == "group":
                return None
            else:
                domain = without_spans(phrase.sides[1])
        elif set(phrase.signs) <= {*_COMPARING, ":="} and not any("unread" in side.kinds for side in phrase.sides):
            conditions += [each for each in phrase.comparisons if term in each.walk()]
        else:
            return None
    return None if is_integer and term.text not in script_names(statement) else (domain, conditions)
