"""Which statements a step may rest on, and which of those are likely to bear on it.

A theorem's hypotheses hold in its statement and in its proof, wherever that stands. Its conclusion is a premise only
where it is cited, and never in its own proof. What is said in a proof stays there, but for that conclusion.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mfproofs.documents.context.consequences import consequences
from mfproofs.documents.context.declarations import Declaration
from mfproofs.documents.context.links import LAYING_DOWN, Link, RelationChain
from mfproofs.documents.context.norms import triangle_inequalities
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.properties import inequalities
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.scopes import Extent, covers, extent_of_value, is_in_reach
from mfproofs.documents.context.sentences import Sentence
from mfproofs.documents.context.sources import IndexLetters, PlacedPremise, generic_names, sources
from mfproofs.documents.context.statements import Contents
from mfproofs.documents.formulas.nodes import ZERO, Node, name
from mfproofs.documents.jobs import Premise, Role
from mfproofs.documents.meaning.patterns import outside_moments, relation, script_names
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.model import Block

_MOST_PREMISES, _MOST_FACTS, _FARTHEST = 20, 10, 300
_SUPPOSING = (Cue.SUPPOSES, Cue.ASSUMES)
_STANDING = ("assumption", "condition", "hypothesis")
_COUNTS = frozenset("dmnBDKMNT")


class Library:
    """The statements of a document as premises."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.letters = IndexLetters.of(link.relation for chain in contents.chains for link in chain.links)
        self.sources = {chain: list(sources(chain, len(chain.links), self.letters)) for chain in contents.chains}
        self.declared = [
            (number, PlacedPremise(premise, passage))
            for number, passage, declaration in contents.declarations
            for premise in _declared(declaration, self.letters)
        ]
        self.any_real: defaultdict[Sentence, set[Node]] = defaultdict(set)
        for _, passage, declaration in contents.declarations:
            if declaration == Declaration(declaration.term, rank=0):
                self.any_real[passage.sentence].add(declaration.term)
        self.labelled: defaultdict[str, list[RelationChain]] = defaultdict(list)
        self.defining: defaultdict[str, list[RelationChain]] = defaultdict(list)
        for chain in contents.chains:
            for label in _labels(chain):
                self.labelled[label].append(chain)
            if subject := _defined_by(chain):
                self.defining[subject].append(chain)
        self.stating: defaultdict[Block | None, list[RelationChain]] = defaultdict(list)
        self.in_proof_of: defaultdict[Block, list[RelationChain]] = defaultdict(list)
        self.standing = [chain for chain in contents.chains if chain.theorem and chain.theorem.name in _STANDING]
        for chain in contents.chains:
            self.stating[chain.theorem].append(chain)
            for theorem in {scope.proves for scope in chain.passage.scopes if scope.proves}:
                self.in_proof_of[theorem].append(chain)

    def for_link(self, link: Link) -> list[PlacedPremise]:
        """Facts first, and then the other premises by their promise."""
        goal, wanted = link.relation, stems(link.relation)
        seen: set[object] = set()
        subjects: dict[Node, RelationChain | None] = {}
        found = []
        for source in self._in_force(link):
            statement, chain = source.premise.relation, source.links[0].chain if source.links else None
            # The cases that a step cites may all state the same.
            key = (statement, source.premise.conditions) if source.premise.is_cited else statement
            if key in seen or (_has_order(statement) and not _has_order(goal)):
                continue
            seen |= {key, *(_opposites(statement) if source.premise.fact else ())}
            if _is_laid_down_for(source, link):
                source = source.marked(is_setting=True)
            is_case = source.premise.is_cited and not set(source.premise.conditions) <= set(link.chain.conditions)
            if statement in (goal, goal.having(*goal.parts[::-1])) and statement.text == goal.text and not is_case:
                source = source.marked(needs_proof=True) if len(source.links) == 1 else source
            if source.subject and subjects.setdefault(statement.parts[0], chain) is not chain:
                source = source.marked(stale=True)
            found.append(source)
        chosen = _likeliest([source for source in found if not source.premise.fact], wanted)
        of_norms = (Premise(each, given=True, near=True, is_implicit=True) for each in triangle_inequalities(goal))
        implied = [*self._from_properties(link, chosen), *(PlacedPremise(each, link.passage) for each in of_norms)]
        chosen = [*implied, *consequences(goal, chosen), *chosen]
        around = wanted.union(*(source.stems for source in chosen[:6])) | goal.free
        facts = [source for source in found if source.premise.fact and source.stems & around]
        facts = sorted(facts, key=lambda fact: not fact.stems & wanted)[:_MOST_FACTS]
        chosen = [*facts, *self._positive_counts(link, facts), *chosen]
        return [*chosen, *[source for source in _bearing_on(goal, found) if source not in chosen][:_MOST_PREMISES]]

    def _in_force(self, link: Link) -> Iterator[PlacedPremise]:
        """Without what is superseded: a function that is defined anew, and what is withdrawn of a name."""
        here, defined = link.passage, dict[Node, Passage]()
        withdrawn = [
            each
            for number, each in self.contents.withdrawals
            if number <= link.chain.number and each.name.names <= link.relation.names
            if is_in_reach(each.passage, here)
        ]
        for source in filter(None, (self._as_asserted(each, link) for each in self._visible(link))):
            premise, said = source.premise, source.passage
            left = premise.relation.parts[0]
            if premise.given and said.sentence is not here.sentence:
                if premise.fact and not self.any_real[here.sentence].isdisjoint(premise.relation.parts):
                    continue
                if any(each.ends(premise.relation) and _precedes(said, each.passage) for each in withdrawn):
                    continue
            is_defining = left.kind == "call" and premise.given and said.cue is Cue.DEFINES and not premise.conditions
            if not (is_defining and defined.setdefault(left, said) is not said):
                yield source

    def _as_asserted(self, source: PlacedPremise, link: Link) -> PlacedPremise | None:
        """No more than its sentence says of it."""
        stance, premise = self.contents.stances[source.passage], source.premise
        if source.passage is link.passage:
            return source
        step = link.relation
        if (source.links and not stance.is_asserted) or (stance.is_probable and _is_averaged(premise.relation, step)):
            return None
        confined = {text for text, domain in stance.within if "range" in step.kinds and domain not in step.names}
        confined &= script_names(premise.relation) if confined and not premise.is_definition else set()
        if (particular := stance.particular | confined).isdisjoint(premise.generic):
            return source
        generic = tuple(text for text in premise.generic if text not in particular)
        return replace(source, premise=replace(premise, generic=generic))

    def _positive_counts(self, link: Link, facts: list[PlacedPremise]) -> Iterator[PlacedPremise]:
        """An `n` up to which the paper sums is positive, where a step divides by it or takes its root or logarithm."""
        goal = link.relation
        operands = [node.parts[-1] for node in goal.walk() if node.kind == "div" or node.text in ("sqrt", "log")]
        counts = (self.letters.limits | set("nNT")) & _COUNTS & goal.free
        counts &= {text for operand in operands for text in stems(operand)}
        summed = {text for node in goal.walk() if node.kind == "range" for text in node.parts[2].names}
        for text in sorted(counts - summed) if goal.text != "=" or "function" in goal.kinds else ():
            sign = relation(name(text), ">", ZERO)
            if all(fact.premise.relation != sign for fact in facts):
                yield PlacedPremise(Premise(sign, given=True, fact=True, is_implicit=True), link.passage)

    def _from_properties(self, link: Link, chosen: list[PlacedPremise]) -> Iterator[PlacedPremise]:
        """The last that is said of a function holds."""
        latest = {
            (known.function, known.name): (passage, known)
            for number, passage, known in self.contents.properties
            if -2 * known.is_reason <= link.chain.number - number <= _FARTHEST and is_in_reach(passage, link.passage)
            if known.function.names & link.relation.names
        }
        said = list(latest.values())
        trees = [link.relation, *(source.premise.relation for source in chosen[:6] if source.subject)]
        found = (each for each in inequalities([known for _, known in said], trees) if each[1])
        for number, bound, hypotheses in islice(found, _MOST_FACTS):
            generic = () if hypotheses else tuple(sorted(bound.free & (link.relation.names - link.relation.free)))
            premise = Premise(bound, generic, hypotheses=tuple(hypotheses), given=True, near=True, is_implicit=True)
            yield PlacedPremise(premise, said[number][0])

    def _visible(self, link: Link) -> Iterator[PlacedPremise]:
        """The nearest first."""
        chain, here, chains = link.chain, link.passage, self.contents.chains
        for condition in chain.conditions:
            yield PlacedPremise(Premise(condition, given=True, fact=True, is_setting=True), here)
        for source in sources(chain, link.position, self.letters):
            yield source.marked(needs_proof=True)
        last = chain.number
        for later in chains[chain.number + 1 : chain.number + 20]:
            is_explaining = later.cue is Cue.EXPLAINS and later.passage.paragraph - here.paragraph <= 1
            is_explaining &= not _goes_with_other_words(later.passage, here)
            is_explaining |= later.passage.justifies is here
            if not covers(extent_of_value(later), later.passage, here):
                continue
            if is_explaining or (later.passage is here and _defines_part_of(later, link)):
                last = later.number
                yield from (_explaining(source, here) for source in self.sources[later] if not later.is_condition)
            elif later.passage is not here and later.passage.formula.display:
                break
        yield from self._from_proofs(chain)
        displays, is_branched = 0, chain.opens_branch
        for earlier in chains[max(chain.number - _FARTHEST, 0) : chain.number][::-1]:
            if earlier.passage is here and earlier.is_condition and earlier.cue is Cue.SUPPOSES and is_branched:
                continue
            is_branched |= earlier.opens_branch
            is_near = not displays and not earlier.is_condition
            displays += earlier.passage.formula.display and not earlier.is_condition and earlier.passage is not here
            yield from self._from_earlier(earlier, here, is_near)
        for far in self._far(link):
            yield from self._from_earlier(far, here, is_near=False)
        for number, source in reversed(self.declared):
            is_due = number <= chain.number or (number <= last + 1 and source.passage.cue is Cue.EXPLAINS)
            is_due |= source.passage.justifies is here
            if is_due and source.passage is not here and is_in_reach(source.passage, here):
                yield source

    def _far(self, link: Link) -> list[RelationChain]:
        """What is cited from far back or from a later theorem, and from far back the step's setting and definitions."""
        number, here = link.chain.number, link.passage
        cited = (chain for label in sorted(here.cites) for chain in self.labelled.get(label, ()))
        found = [
            chain
            for chain in cited
            if chain.number < number - _FARTHEST
            or (chain.number > number and chain.theorem and chain.theorem not in here.scopes)
        ]
        theorems = [scope.proves for scope in here.scopes if scope.proves]
        setting = (*(chain for theorem in theorems for chain in self.stating[theorem]), *self.standing)
        found += [chain for chain in setting if chain.number < number - _FARTHEST]
        for key in sorted(stems(link.relation)):
            found += [chain for chain in self.defining.get(key, ()) if chain.number < number - _FARTHEST][-1:]
        return found

    def _from_proofs(self, chain: RelationChain) -> Iterator[PlacedPremise]:
        """A conclusion is checked last, from the end of its proof."""
        if theorem := chain.theorem:
            chains = (each for each in reversed(self.in_proof_of[theorem][-_FARTHEST:]) if not each.is_condition)
            claimed = (each for each in chains if each.cue not in (*_SUPPOSING, Cue.AIMS) and not _settles_case(each))
            for count, later in enumerate(claimed):
                for source in self.sources[later]:
                    yield source.marked(is_cited=not count, needs_proof=_may_restate(source, chain))

    def _from_earlier(self, chain: RelationChain, here: Passage, is_near: bool) -> Iterator[PlacedPremise]:
        said, theorem = chain.passage, chain.theorem
        if chain.cue is Cue.AIMS or not chain.links or chain.opens_branch or (chain.is_condition and said is not here):
            return
        is_cited = bool(here.cites) and not here.cites.isdisjoint(_labels(chain))
        if not covers(extent_of_value(chain), said, here):
            return
        is_conclusion = theorem and theorem.name not in LAYING_DOWN and not chain.is_hypothesis
        if is_conclusion and any(scope.proves is theorem for scope in here.scopes):
            return
        if is_in_reach(said, here):
            for source in self.sources[chain]:
                is_whole = len(source.links) == len(chain.links)
                yield source.marked(near=True, is_cited=is_cited and is_whole) if is_near or is_cited else source
        elif said.is_in_algorithm:
            yield from (source for source in self.sources[chain] if _is_recurrence(source))
        elif is_cited and theorem and is_conclusion:
            hypotheses = self._hypotheses(theorem)
            for source in self.sources[chain]:
                yield replace(source, premise=replace(source.premise, hypotheses=hypotheses, near=True))
        elif is_cited and (not theorem or _defined_by(chain)):
            yield from (source.marked(near=True) for source in self.sources[chain])
        elif theorem and _defined_by(chain) and (not said.is_in_example or covers(Extent.SECTION, said, here)):
            # A name that a theorem defines often outlives it.
            yield from (source.marked(stale=True) for source in self.sources[chain])

    def _hypotheses(self, theorem: Block) -> tuple[Node, ...]:
        chains = [chain for chain in self.stating[theorem] if not chain.is_condition]
        stated = [link.relation for chain in chains if chain.is_hypothesis for link in chain.links]
        declared = [source.premise.relation for _, source in self.declared if theorem in source.passage.scopes]
        return (*stated, *declared)


def _precedes(first: Passage, second: Passage) -> bool:
    """Whether one stands in an earlier sentence than the other."""
    return not first.hint and first.sentence.formulas[0] < second.sentence.formulas[0]


def _settles_case(chain: RelationChain) -> bool:
    """Whether it is inline, and picks a case, or follows from a condition in its sentence that it does not carry."""
    said = chain.passage
    is_picked = _follows_with(said) and any(not link.relation.parts[1].names for link in chain.links)
    return not said.formula.display and (is_picked or (said.sentence.supposes and not chain.conditions))


def _may_restate(source: PlacedPremise, conclusion: RelationChain) -> bool:
    """Whether a line of a proof has just the terms of the theorem's conclusion, and may be that in other words."""
    ends = stems(conclusion.links[0].relation.parts[0]) | stems(conclusion.links[-1].relation.parts[1])
    return not source.premise.given and source.stems == ends


def _follows_with(said: Passage) -> bool:
    return said.before.split()[-1:] == ["with"]


def _goes_with_other_words(said: Passage, here: Passage) -> bool:
    """Unlike "here" and "where", a "with" speaks only of its own sentence."""
    return _follows_with(said) and (here.ends_sentence or said.sentence is not here.sentence)


def _opposites(fact: Node) -> list[Node]:
    """Of `x \\ge 0` and `x \\le 0`, the farther belongs to another case."""
    left, right = fact.parts[0], fact.parts[-1]
    if fact.text not in ("<=", ">="):
        return []
    return [relation(right, fact.text, left), relation(left, ">=" if fact.text == "<=" else "<=", right)]


def _has_order(statement: Node) -> bool:
    """What holds only up to an order says nothing exact."""
    return "remainder" in statement.kinds and any(node.kind == "remainder" and node.parts for node in statement.walk())


def _is_averaged(statement: Node, step: Node) -> bool:
    """Whether a step has only under its means some name that a statement has outside them."""
    operands = {key.rstrip("_()") for key in stems(statement)} & outside_moments(statement)
    return not operands.isdisjoint(step.free - outside_moments(step))


def _explaining(source: PlacedPremise, here: Passage) -> PlacedPremise:
    """A value that is given to a name beside a step, as in "by (3) with `t = 1`", is part of the step's setting."""
    is_value = source.premise.given and source.subject and source.premise.relation.parts[0].kind != "call"
    if is_value and source.passage is here:
        return source.marked(near=True, is_setting=True, is_definition=True)
    return source.marked(near=True)


def _is_laid_down_for(source: PlacedPremise, link: Link) -> bool:
    """Whether it is a definition or a hypothesis of the theorem in whose statement or proof a link stands."""
    theorems = {scope.proves or scope for scope in link.passage.scopes if scope.proves or scope.kind == "theorem"}
    is_single = len(source.links) <= 1 and not any(each.chain.is_condition for each in source.links)
    return source.premise.given and is_single and not theorems.isdisjoint(source.passage.scopes)


def _bearing_on(goal: Node, found: list[PlacedPremise]) -> list[PlacedPremise]:
    """The parts of the setting that share names with a step, if only through each other, and what it cites."""
    setting = [source for source in found if source.premise.is_setting]
    names, before = goal.free, frozenset[str]()
    while names != before:
        before = names
        names = names.union(*(each.premise.relation.free for each in setting if each.premise.relation.free & names))
    return [each for each in found if each.premise.is_cited or (each in setting and each.premise.relation.free & names)]


def _declared(declaration: Declaration, letters: IndexLetters) -> Iterator[Premise]:
    for fact in declaration.facts:
        yield Premise(fact, generic_names(fact, (), letters), given=True, fact=True)
    for equation in declaration.equations:
        yield Premise(equation, generic_names(equation, (), letters), given=True, is_implicit=True)


def _labels(chain: RelationChain) -> set[str]:
    own = {label for link in chain.links for row in link.passage.formula.rows for label in row.labels}
    # To cite an item is not to take on what it supposes.
    item = None if chain.is_hypothesis else chain.passage.item
    return own.union(*(scope.labels for scope in (chain.theorem, item) if scope))


def _defined_by(chain: RelationChain) -> str:
    """The stem of the name that it brings in as a formula of others."""
    first = chain.links[0] if chain.links and not chain.is_condition else None
    if not first or first.role is Role.CLAIMED or first.relation.text != "=" or chain.cue in _SUPPOSING:
        return ""
    return stem(first.relation.parts[0]) if first.relation.parts[1].names else ""


def _defines_part_of(chain: RelationChain, link: Link) -> bool:
    """Whether a later chain of the same display defines a name that the link uses."""
    if not chain.links or chain.links[0].role is Role.CLAIMED:
        return False
    return stem(chain.links[0].relation.parts[0]) in stems(link.relation) - stems(link.chain.links[0].relation.parts[0])


def _is_recurrence(source: PlacedPremise) -> bool:
    """Of an algorithm, only what defines the terms of a sequence holds outside it."""
    left, right = source.premise.relation.parts
    return bool(source.subject and left.parts and source.premise.generic and right.names) and left not in right.walk()


def _likeliest(candidates: list[PlacedPremise], wanted: frozenset[str]) -> list[PlacedPremise]:
    """Those near the step, those that define its names or the names in those, and those with little else."""

    def promise(source: PlacedPremise) -> float:
        shared = len(source.stems & wanted)
        if not shared:
            return 0
        fit = shared / len(source.stems | wanted) + (source.stems <= wanted) / 2
        return fit + 2 * source.premise.near + (source.subject in wanted) - source.premise.stale / 2

    scores = {source: score * 0.99**rank for rank, source in enumerate(candidates) if (score := promise(source)) > 0}
    first = sorted(scores, key=lambda source: -scores[source])[: _MOST_PREMISES - 6]
    reached = frozenset[str]().union(*(source.stems for source in first[:6])) - wanted
    further = [s for s in candidates if s.subject in reached and not s.premise.stale and s not in first]
    return [*first, *further[:6]]
