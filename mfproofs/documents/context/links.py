"""Chains and their links, and the part that each link plays: laid down, stated or claimed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue, presents_function
from mfproofs.documents.formulas.nodes import ZERO, Node, Span
from mfproofs.documents.jobs import Role
from mfproofs.documents.meaning.ranks import stem
from mfproofs.documents.model import Block

HYPOTHESES = (Cue.DEFINES, Cue.ASSUMES, Cue.SUPPOSES, Cue.EXPLAINS)
SUPPOSING = (Cue.SUPPOSES, Cue.ASSUMES)
LAYING_DOWN = ("definition", "assumption", "notation", "condition", "hypothesis", "axiom", "convention", "model")
LARGEST_CONDITION = 9
_FINDING = re.compile(r"\b(?:satisfies|such that)[\s:,]*$", re.IGNORECASE)
_LAYING = re.compile(
    r"\b(?:assum|suppos|let\b|if\b|choos|chosen|fix|pick|take|consider|given|say|call|defin|set\b)", re.I
)
_NEW_NAME = "it brings in a name"


@dataclass(eq=False)
class Link:
    """One relation of a chain. `why` says what makes it given or stated."""

    chain: RelationChain
    passage: Passage
    position: int
    relation: Node
    sign: Span
    role: Role
    why: str = ""
    is_definition: bool = False


@dataclass(eq=False)
class RelationChain:
    """`number` counts chains through the document. `conditions` are the comparisons that stand beside it.

    `quantified` has the names that a "for all" beside it lets run between two bounds. One that `is_note` stands under a
    brace, and has no relation sign of its own.
    """

    number: int
    passage: Passage
    cue: Cue
    links: list[Link] = field(default_factory=list)
    conditions: list[Node] = field(default_factory=list)
    quantified: set[str] = field(default_factory=set)
    is_condition: bool = False
    is_implied: bool = False
    is_note: bool = False

    @property
    def is_hypothesis(self) -> bool:
        return self.cue in HYPOTHESES or all(link.role is Role.GIVEN for link in self.links)

    @property
    def defines(self) -> str:
        """The stem of the name that it brings in as a formula of others, if it is laid down or stated."""
        first = self.links[0] if self.links and not self.is_condition else None
        if not first or first.role is Role.CLAIMED or first.relation.text != "=" or self.cue in SUPPOSING:
            return ""
        return stem(first.relation.parts[0]) if first.relation.parts[1].names else ""

    @property
    def opens_branch(self) -> bool:
        """Whether it follows an "if" within a display, and so is a condition of the chains after it there."""
        is_led = self.cue is Cue.SUPPOSES and self.passage.cue is not Cue.SUPPOSES
        return is_led and self.passage.formula.display and not self.is_condition

    @property
    def theorem(self) -> Block | None:
        return self.passage.theorem


def role(link: Link, sign: str, related: set[str]) -> tuple[Role, str]:
    """With its reason. `sign` is as typed, and `related` has the stems that have stood in some relation so far."""
    if link.passage.waived:
        return Role.GIVEN, "a hint takes it as given"
    is_named = sign == "≡" and link.chain.theorem and not link.position and link.relation.parts[0].kind == "call"
    if sign in (":=", "=:") or (is_named and link.relation.parts[1].names):
        return Role.GIVEN, Cue.DEFINES.value
    if link.passage.is_in_algorithm and sign == "=" and not link.position:
        return Role.GIVEN, "a line of an algorithm"
    if laid_down := _laid_down(link, sign):
        return laid_down
    why = _why_stated(link, sign, related)
    return Role.STATED if why else Role.CLAIMED, why


def _laid_down(link: Link, sign: str) -> tuple[Role, str] | None:
    """A cue speaks of the first link, and of the further bounds in `0 < p < 1`."""
    chain, (left, right) = link.chain, link.relation.parts
    is_display = link.passage.formula.display
    is_bound = sign not in ("=", "∝")
    is_covered = not link.position or (is_bound and all(earlier.role is Role.GIVEN for earlier in chain.links))
    if chain.is_condition:
        return Role.GIVEN, chain.cue.value if chain.cue in HYPOTHESES else Cue.SUPPOSES.value
    if is_display and is_bound and link.relation.size > LARGEST_CONDITION and _is_concluded(link):
        return Role.STATED, Cue.STATES.value
    if chain.cue in HYPOTHESES and is_covered:
        is_firm = not is_display or (chain.cue is not Cue.SUPPOSES and stem(left))
        return Role.GIVEN if is_firm else Role.STATED, chain.cue.value
    if (
        sign == "="
        and not (is_display or link.position)
        and left.kind == "call"
        and presents_function(link.passage.before)
    ):
        return (Role.GIVEN, Cue.DEFINES.value) if chain.cue is Cue.NONE else None
    is_sign = sign != "=" and link.relation.size <= LARGEST_CONDITION and not (left.names and right.names)
    if is_sign and chain.cue is Cue.NONE and not is_display:
        return Role.GIVEN, Cue.ASSUMES.value
    if chain.theorem and chain.theorem.name in LAYING_DOWN and is_covered:
        return Role.GIVEN, f"part of the {chain.theorem.name}"
    return None


def _is_concluded(link: Link) -> bool:
    """Whether an inequality is no hypothesis for all its cue: none defines, and a result "satisfies" one."""
    cue, words = link.chain.cue, link.passage.sentence.words
    is_found = cue is Cue.ASSUMES and _FINDING.search(link.passage.before) and not _LAYING.search(words)
    is_laid_down = bool(link.chain.theorem and link.chain.theorem.name in LAYING_DOWN)
    is_defining = cue is Cue.DEFINES and not re.search(r"\blet\b", words, re.IGNORECASE)
    return bool(is_found or is_defining) and not (is_laid_down or link.position)


def _why_stated(link: Link, sign: str, related: set[str]) -> str:
    chain, (left, right) = link.chain, link.relation.parts
    so_far = (stem(node) for tree in (left, *(each.relation for each in chain.links)) for node in tree.walk())
    if sign == "≡" or (link.position and stem(right) and stem(right) not in related and stem(right) not in so_far):
        return _NEW_NAME
    head = chain.links[0].relation.parts[0] if chain.links else left
    if right == ZERO and sign == "=" and head.kinds & {"derivative", "gradient"} and not chain.is_implied:
        return "the condition for a stationary point"
    if link.position or chain.is_implied:
        return ""
    if chain.cue is Cue.STATES or link.passage.quotes:
        return Cue.STATES.value
    is_new = sign == "=" and stem(left) and stem(left) not in related
    return _NEW_NAME if is_new and chain.cue is not Cue.DERIVES and not chain.theorem else ""
