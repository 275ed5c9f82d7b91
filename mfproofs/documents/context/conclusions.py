"""A theorem concludes something. Where its cues leave only hypotheses, the end of its sentence is the conclusion."""

import re
from collections import defaultdict
from collections.abc import Sequence

from mfproofs.documents.context.links import HYPOTHESES, LAYING_DOWN
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.sentences import Sentence
from mfproofs.documents.model import Block

_ASKING = re.compile(
    r"\b(?:let|assume|suppose|if|when(?:ever)?|where|provided|such that|define|denote|set|choose|fix"
    r"|satisfying)\b[^,]*$"
    r"|\b(?:for|all|any|each|every|some|with|and|or|by|as|of|given|over)\s*$",
    re.IGNORECASE,
)
_CONDITIONAL = re.compile(r"^\W*(?:\w+, )?(?:if|when(?:ever)?|for|on|under)\b", re.IGNORECASE)
_GOING_ON = re.compile(r"[\s,]*(?:$|(?:where|for|with|if|when(?:ever)?|provided)\b)")
_CONCLUDING = re.compile(r"\b(?:then|holds?)\b", re.IGNORECASE)


def mark_conclusions(passages: Sequence[Passage]) -> None:
    """Give the cue of a stated result to the `B` of "If `A`, `B`", and to a formula with which a theorem ends."""
    stating = defaultdict[Block, dict[Sentence, list[Passage]]](dict)
    for passage in passages:
        if (
            (theorem := passage.theorem)
            and theorem.name not in (*LAYING_DOWN, "example", "remark")
            and not passage.hint
        ):
            stating[theorem].setdefault(passage.sentence, []).append(passage)
    for sentences in stating.values():
        *_, last = sentences.values()
        for sentence, own in sentences.items():
            is_final = own is last and not own[-1].after.partition(".")[2].strip()
            if (is_final or _CONDITIONAL.match(sentence.stretches[0])) and (found := _last_clause(own)):
                found.cue = Cue.STATES


def _last_clause(sentence: list[Passage]) -> Passage | None:
    """The last statement that no word of its own asks for, if it seems to be given and nothing else is concluded."""
    statements = [each for each in sentence if any(clause.signs for clause in each.clauses)]
    last = next((each for each in reversed(statements) if not _ASKING.search(each.before)), None)
    if not last or not _GOING_ON.match(last.sentence.stretches[last.position + 1]):
        return None
    is_listed = last.before.strip(" ,") == "" and last.position > 1 and not last.formula.display and _is_sign(last)
    is_concluded = any(each.cue is Cue.DERIVES or each.formula.display for each in statements if each is not last)
    if is_listed or is_concluded or _CONCLUDING.search("".join(last.sentence.stretches[last.position + 1 :])):
        return None
    is_given = last.cue in HYPOTHESES or (last.cue is Cue.NONE and not last.formula.display)
    is_equation = all(sign in ("=", ":=") for clause in last.clauses for sign, _ in clause.signs)
    return last if is_given and not (is_equation and last.cue in (Cue.DEFINES, Cue.EXPLAINS)) else None


def _is_sign(passage: Passage) -> bool:
    return all(side.size == 1 for clause in passage.clauses for side in clause.sides)
