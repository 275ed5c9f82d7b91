"""Which statements a step may rest on, and which of those are likely to bear on it.

A theorem's hypotheses hold in its statement and in its proof, wherever that stands. Its conclusion is a premise only
where it is cited, and never in its own proof. What is said in a proof stays there, but for that conclusion.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.statements import LAYING_DOWN, Chain, Contents, Link
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.jobs import Premise, Role
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import letter, stem, stems
from mfproofs.documents.meaning.usage import root
from mfproofs.documents.model import Scope

_MOST_PREMISES, _MOST_FACTS, _FARTHEST = 20, 10, 300
_LARGEST_FACT = 9
_USABLE = ("=", "<", ">", "<=", ">=", "!=", "∝")
_INDEX_LETTERS = frozenset("ijklmnst") | {r"\ell"}


@dataclass(frozen=True, eq=False)
class Source:
    """A premise, where it stands, and the links that it sums up."""

    premise: Premise
    passage: Passage
    links: tuple[Link, ...] = ()

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.premise.relation)

    @cached_property
    def subject(self) -> str:
        """The stem of what it defines, if it looks like a definition."""
        left = self.premise.relation.parts[0]
        return stem(left) if self.premise.relation.text == "=" else ""

    def marked(self, **marks: bool) -> Source:
        return replace(self, premise=replace(self.premise, **marks))  # type: ignore[arg-type]


def is_in_reach(said: Passage, here: Passage) -> bool:
    """Whether what is laid down in one passage holds in another."""
    if (
        said.cue is Cue.SUPPOSES
        and not said.formula.display
        and here.paragraph - said.paragraph > 1
        and not _is_in_theorem(said)
    ):
        return False
    return _is_open(said.scopes, here.scopes)


@lru_cache(maxsize=4096)
def _is_open(said: tuple[Scope, ...], here: tuple[Scope, ...]) -> bool:
    open_scopes = [*here, *(scope.proves for scope in here if scope.proves)]
    closed = [scope for scope in said if scope not in open_scopes and scope.kind in ("theorem", "proof", "aside")]
    return all(scope.kind == "theorem" and scope.name in LAYING_DOWN for scope in closed)


def _is_in_theorem(passage: Passage) -> bool:
    return any(scope.kind == "theorem" for scope in passage.scopes[-3:])


class Library:
    """The statements of a document as premises."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.limits = {
            text
            for chain in contents.chains
            for link in chain.links
            for node in link.relation.walk()
            if node.kind == "range"
            for text in node.parts[2].names
        }
        self.sources = {chain: list(self._sources(chain, len(chain.links))) for chain in contents.chains}
        self.declared = [
            (number, Source(Premise(fact, self._generic(fact, ()), given=True, fact=True), passage))
            for number, passage, declaration in contents.declarations
            for fact in declaration.facts
        ]

    def _sources(self, chain: Chain, count: int) -> Iterator[Source]:
        """The head against the last side, against the second and against the others, and then each further link."""
        links = chain.links[:count]
        stretches = [links[:end] for end in dict.fromkeys((len(links), 1, *range(len(links) - 1, 1, -1)))]
        for stretch in (*stretches[:4], *([link] for link in links[:0:-1][:3])) if links else ():
            whole = _composed(stretch)
            if whole and all(whole.parts) and not any(side.kind in ("unread", "list") for side in whole.parts):
                is_given = all(link.role is Role.GIVEN for link in stretch)
                conditions = tuple(chain.conditions)
                premise = Premise(
                    whole, self._generic(whole, conditions), conditions, (), is_given, is_given and _is_fact(whole)
                )
                yield Source(premise, stretch[-1].passage, tuple(stretch))

    def _generic(self, statement: Node, conditions: tuple[Node, ...]) -> tuple[str, ...]:
        """Indices that are not the limit of any sum, and the parameters of a function on the left."""
        scripts = [part for node in statement.walk() if node.kind in ("sub", "label") for part in node.parts[1:]]
        found = {text for script in scripts for text in script.names if text in _INDEX_LETTERS} & statement.free
        left = statement.parts[0]
        found -= self.limits - (
            left.parts[-1].names if left.kind in ("sub", "label") and not left.parts[-1].text.isupper() else set()
        )
        while left.kind in ("derivative", "gradient"):
            left = left.parts[0]
        if left.kind == "call" and statement.kind == "relation":
            arguments = [leaf for part in left.parts[1:] for leaf in part.walk() if leaf.kind in ("name", "sub")]
            plain = {
                a.text for a in arguments if a.kind == "name" and letter(a.text)[:1].islower() and "hat" not in a.text
            }
            if root(left.parts[0]).text in left.free and not any(a.kind == "sub" for a in arguments):
                found |= plain & statement.parts[1].free
        pinned = {part.text for each in conditions if each.text == "=" for part in each.parts}
        return tuple(sorted(found - pinned))

    def for_link(self, link: Link) -> list[Source]:
        """Facts first, and then the other premises by their promise."""
        goal, wanted = link.relation, stems(link.relation)
        seen: set[Node] = set()
        subjects: dict[Node, Chain | None] = {}
        found = []
        for source in self._visible(link):
            statement, chain = source.premise.relation, source.links[0].chain if source.links else None
            if statement in seen:
                continue
            seen.add(statement)
            if statement in (goal, goal.having(*goal.parts[::-1])) and statement.text == goal.text:
                source = source.marked(needs_proof=True) if len(source.links) == 1 else source
            if source.subject and subjects.setdefault(statement.parts[0], chain) is not chain:
                source = source.marked(stale=True)
            found.append(source)
        chosen = _likeliest([source for source in found if not source.premise.fact], wanted)
        around = wanted.union(*(source.stems for source in chosen[:6])) | goal.free
        facts = [source for source in found if source.premise.fact and source.stems & around]
        return [*sorted(facts, key=lambda fact: not fact.stems & wanted)[:_MOST_FACTS], *chosen]

    def _visible(self, link: Link) -> Iterator[Source]:
        """The nearest first."""
        chain, here, chains = link.chain, link.passage, self.contents.chains
        for condition in chain.conditions:
            yield Source(Premise(condition, given=True, fact=True), here)
        for source in self._sources(chain, link.position):
            yield source.marked(needs_proof=True)
        last = chain.number
        for later in chains[chain.number + 1 : chain.number + 12]:
            is_explaining = later.cue is Cue.EXPLAINS and later.passage.paragraph - here.paragraph <= 1
            if is_explaining or (
                later.passage is here
                and later.links
                and later.links[0].role is not Role.CLAIMED
                and stem(later.links[0].relation.parts[0])
                in stems(link.relation) - stems(link.chain.links[0].relation.parts[0])
            ):
                last = later.number
                yield from (source.marked(near=True) for source in self.sources[later] if not later.is_condition)
            elif later.passage is not here and later.passage.formula.display:
                break
        yield from self._from_proofs(chain)
        displays = 0
        for earlier in chains[max(chain.number - _FARTHEST, 0) : chain.number][::-1]:
            is_near = not displays and not earlier.is_condition
            displays += earlier.passage.formula.display and not earlier.is_condition
            yield from self._from_earlier(earlier, here, is_near)
        for number, source in reversed(self.declared):
            is_due = number <= chain.number or (number <= last + 1 and source.passage.cue is Cue.EXPLAINS)
            if is_due and source.passage is not here and is_in_reach(source.passage, here):
                yield source

    def _from_proofs(self, chain: Chain) -> Iterator[Source]:
        """A conclusion is checked last, from the end of its proof."""
        if theorem := chain.theorem:
            inside = [c for c in self.contents.chains if any(s.proves is theorem for s in c.passage.scopes)]
            for later in reversed(inside):
                if later.cue not in (Cue.SUPPOSES, Cue.ASSUMES, Cue.AIMS) and not later.is_condition:
                    yield from self.sources[later]

    def _from_earlier(self, chain: Chain, here: Passage, is_near: bool) -> Iterator[Source]:
        said, theorem = chain.passage, chain.theorem
        if chain.cue is Cue.AIMS or not chain.links or (chain.is_condition and said is not here):
            return
        labels = (label for link in chain.links for row in link.passage.formula.rows for label in row.labels)
        is_cited = bool(here.cites) and not here.cites.isdisjoint([*labels, *(theorem.labels if theorem else ())])
        is_conclusion = theorem and theorem.name not in LAYING_DOWN and chain.links[0].role is Role.CLAIMED
        if is_conclusion and any(scope.proves is theorem for scope in here.scopes):
            return
        if is_in_reach(said, here):
            is_passing = not said.formula.display and not chain.links[0].relation.parts[1].names
            if is_passing and chain.links[0].relation.text == "=" and not _is_close(said, here):
                return
            for source in self.sources[chain]:
                yield source.marked(near=True) if is_near or is_cited else source
        elif is_cited and theorem and is_conclusion:
            hypotheses = self._hypotheses(theorem)
            for source in self.sources[chain]:
                yield replace(source, premise=replace(source.premise, hypotheses=hypotheses, near=True))
        elif is_cited and not theorem:
            yield from (source.marked(near=True) for source in self.sources[chain])

    def _hypotheses(self, theorem: Scope) -> tuple[Node, ...]:
        chains = [chain for chain in self.contents.chains if chain.theorem is theorem and not chain.is_condition]
        stated = [link.relation for chain in chains for link in chain.links if link.role is not Role.CLAIMED]
        declared = [source.premise.relation for _, source in self.declared if theorem in source.passage.scopes]
        return (*stated, *declared)


def _is_close(said: Passage, here: Passage) -> bool:
    """A value such as `x = 0` in the prose is mostly an example, and does not last."""
    return bool(said.hint) or here.paragraph - said.paragraph <= 1 or _is_in_theorem(said)


def _composed(links: list[Link]) -> Node | None:
    """What a stretch of a chain says of its two ends."""
    signs = {link.relation.text for link in links}
    if not signs <= set(_USABLE) or (len(links) > 1 and "!=" in signs):
        return None
    for family in (("=",), ("=", "<="), ("=", ">="), ("=", "<=", "<"), ("=", ">=", ">"), ("!=",), ("=", "∝")):
        if signs <= set(family):
            return relation(links[0].relation.parts[0], family[-1], links[-1].relation.parts[1])
    return None


def _is_fact(statement: Node) -> bool:
    is_plain = statement.kinds <= {"relation", "name", "number", "sub", "div", "neg", "add", "mul", "label", "power"}
    return statement.text not in ("=", "∝") and statement.size <= _LARGEST_FACT and is_plain


def _likeliest(sources: list[Source], wanted: frozenset[str]) -> list[Source]:
    """Those near the step, those that define its names or the names in those, and those with little else."""

    def promise(source: Source) -> float:
        shared = len(source.stems & wanted)
        if not shared:
            return 0
        fit = shared / len(source.stems | wanted) + (source.stems <= wanted) / 2
        return fit + 2 * source.premise.near + (source.subject in wanted) - source.premise.stale / 2

    scores = {source: score * 0.99**rank for rank, source in enumerate(sources) if (score := promise(source)) > 0}
    first = sorted(scores, key=lambda source: -scores[source])[: _MOST_PREMISES - 6]
    reached = frozenset[str]().union(*(source.stems for source in first[:6])) - wanted
    further = [s for s in sources if s.subject in reached and not s.premise.stale and s not in first]
    return [*first, *further[:6]]
