"""The statements that are in force at a step.

A theorem's hypotheses hold in its statement and in its proof, wherever that stands. Its conclusion is a premise only
where it is cited, or else if it is a general lemma that has been read whole, and never in its own proof. What is said
in a proof stays there, but for that conclusion.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mfproofs.documents.context import prose
from mfproofs.documents.context.declarations import Declaration
from mfproofs.documents.context.glosses import as_gloss, glosses
from mfproofs.documents.context.links import LAYING_DOWN, SUPPOSING, Link, RelationChain
from mfproofs.documents.context.members import goes_by_letter_of
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.properties import FunctionProperty
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.quantifiers import Phrase, Universal, universal
from mfproofs.documents.context.scopes import Extent, covers, extent_of_value, is_in_reach, is_to_be_shown
from mfproofs.documents.context.sentences import Sentence
from mfproofs.documents.context.sources import PlacedPremise, general, placed, singly, sources
from mfproofs.documents.context.statements import Contents
from mfproofs.documents.context.variables import IndexLetters
from mfproofs.documents.context.withdrawals import Withdrawal
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.jobs import Premise
from mfproofs.documents.meaning.patterns import occurrences, outside_moments, script_names
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.model import Block, Prose

FARTHEST = 300
"""How many chains before a step are searched."""

_LONGEST_STATEMENT, _SHORTEST_TITLE = 60, 6
_STANDING = ("assumption", "condition", "hypothesis")


class Library:
    """The statements of a document as premises."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.letters = IndexLetters.of(link.relation for chain in contents.chains for link in chain.links)
        self.declared = sorted(_declared(contents, self.letters), key=lambda each: each[0])
        self.phrases: defaultdict[Sentence | Block | None, list[Phrase]] = defaultdict(list)
        for passage, phrases in contents.phrases.items():
            self.phrases[passage.sentence] += phrases
            self.phrases[passage.theorem] += phrases
        self.any_real: defaultdict[Sentence, set[Node]] = defaultdict(set)
        for _, passage, declaration in contents.declarations:
            if declaration == Declaration(declaration.term, rank=0):
                self.any_real[passage.sentence].add(declaration.term)
        self.labelled: defaultdict[str, list[RelationChain]] = defaultdict(list)
        self.formulas_for: defaultdict[Node | str, list[RelationChain]] = defaultdict(list)
        self.defining: defaultdict[str, list[RelationChain]] = defaultdict(list)
        for chain in contents.chains:
            for label in _labels(chain):
                self.labelled[label].append(chain)
            if chain.links and chain.links[0].relation.text == "=" and stem(left := chain.links[0].relation.parts[0]):
                self.formulas_for[_family(left)].append(chain)
            if chain.defines:
                self.defining[chain.defines].append(chain)
        self.stating: defaultdict[Block | None, list[RelationChain]] = defaultdict(list)
        self.in_proof_of: defaultdict[Block, list[RelationChain]] = defaultdict(list)
        self.standing = [chain for chain in contents.chains if chain.theorem and chain.theorem.name in _STANDING]
        for chain in contents.chains:
            self.stating[chain.theorem].append(chain)
            for theorem in {scope.proves for scope in chain.passage.scopes if scope.proves}:
                self.in_proof_of[theorem].append(chain)
        self.titled = {each: _title(each) for each in self.stating if each and len(_title(each)) >= _SHORTEST_TITLE}
        self.read_whole = {
            lemma for lemma in self.in_proof_of if all(each.signs or each.is_plain for each in self.phrases[lemma])
        }
        self.sources = {chain: self._sources(chain, is_cited=False) for chain in contents.chains}

    def _sources(self, chain: RelationChain, is_cited: bool) -> list[PlacedPremise]:
        """What defines a word such as "convex" is not said of all points of any function, unless a step cites it."""
        is_general = is_cited or not _defines_word(chain.passage)
        return list(sources(chain, len(chain.links), self.letters, self._universal if is_general else _unquantified))

    def _universal(self, chain: RelationChain, statement: Node) -> Universal:
        sentence, is_conclusion = chain.passage.sentence, chain.theorem and not chain.is_hypothesis
        context = self.phrases[chain.theorem if is_conclusion else sentence]
        if len(context) > _LONGEST_STATEMENT or chain.is_condition:
            return Universal()
        position = next((n for n, each in enumerate(context) if each.chain is chain), None)
        if position is None:
            return Universal()
        context = [each for n, each in enumerate(context) if n <= position or each.passage.sentence is sentence]
        said = universal(context, position, statement)
        if said.variables:
            defined = (each for key in stems(statement) for each in self.defining.get(key, ()))
            values = [each.links[0].relation.parts for each in defined if each.number < chain.number]
            hidden = {text for left, value in values for text in value.free - left.names}
            said.variables = {term: each for term, each in said.variables.items() if term.text not in hidden}
        return said

    def is_member(self, link: Link, term: Node, domain: Node) -> bool:
        """Whether a term of a step is known to lie in a set that is not read."""
        return goes_by_letter_of(term, domain) or any(
            number <= link.chain.number + 2 and is_in_reach(passage, link.passage)
            for number, passage, member, among in self.contents.memberships
            if among == domain and (member == term or (script_names(member) and stem(member) == stem(term)))
        )

    def may_follow(self, link: Link) -> bool:
        """Whether a display that seems to be laid down speaks of a name that already has a definition."""
        chain, here = link.chain, link.passage
        if not here.formula.display or here.waived or here.is_in_algorithm or chain.is_condition or chain.theorem:
            return False
        earlier = (each for each in self.formulas_for[_family(link.relation.parts[0])] if each.number < chain.number)
        return any(each.defines and is_in_reach(each.passage, here) for each in earlier)

    def in_force(self, link: Link) -> Iterator[PlacedPremise]:
        """Without what is superseded: a function that is defined anew, and what is withdrawn of a name."""
        here, defined = link.passage, dict[Node, Passage]()
        withdrawn = self._withdrawn(link)
        supposed = [(said, known.function) for said, known in self.properties(link) if said.theorem in here.settings]
        for source in filter(None, (self._as_asserted(each, link) for each in self._visible(link))):
            premise, said = source.premise, source.passage
            left = premise.relation.parts[0]
            if premise.given and said.sentence is not here.sentence:
                if premise.fact and not self.any_real[here.sentence].isdisjoint(premise.relation.parts):
                    continue
                if any(each.ends(premise.relation) and _precedes(said, each.passage) for each in withdrawn):
                    continue
            if left.kind == "call" and source.subject and _is_an_instance(source, supposed):
                continue
            is_defining = left.kind == "call" and premise.given and said.cue is Cue.DEFINES and not premise.conditions
            if not (is_defining and defined.setdefault(left, said) is not said):
                yield source

    def properties(self, link: Link) -> Iterator[tuple[Passage, FunctionProperty]]:
        """What the prose has said of the functions of a step, in the order of the text."""
        here, withdrawn = link.passage, self._withdrawn(link)
        for number, said, known in self.contents.properties:
            distance = link.chain.number - number
            is_near = distance >= -2 * known.is_reason and (said.theorem or distance <= FARTHEST)
            if is_near and known.function.names & link.relation.names and is_in_reach(said, here):
                is_ended = any(each.name == known.function and _precedes(said, each.passage) for each in withdrawn)
                yield from () if is_ended or is_to_be_shown(said, here) else [(said, known)]

    def _withdrawn(self, link: Link) -> list[Withdrawal]:
        return [
            each
            for number, each in self.contents.withdrawals
            if number <= link.chain.number and each.name.names <= link.relation.names
            if is_in_reach(each.passage, link.passage)
        ]

    def _as_asserted(self, source: PlacedPremise, link: Link) -> PlacedPremise | None:
        """No more than its sentence says of it."""
        stance, premise = self.contents.stances[source.passage], source.premise
        if source.passage is link.passage:
            return source
        step = link.relation
        if (source.links and not stance.is_asserted) or (stance.is_probable and _is_averaged(premise.relation, step)):
            return None
        if not (stance.particular or stance.within):
            return source
        confined = {text for text, domain in stance.within if "range" in step.kinds and domain not in step.names}
        confined &= script_names(premise.relation) if confined and not premise.is_definition else set()
        if (particular := stance.particular | confined).isdisjoint(premise.generic):
            return source
        generic = tuple(text for text in premise.generic if text not in particular)
        return replace(source, premise=replace(premise, generic=generic))

    def _visible(self, link: Link) -> Iterator[PlacedPremise]:
        """The nearest first."""
        chain, here, chains = link.chain, link.passage, self.contents.chains
        for condition in chain.conditions:
            yield from (
                PlacedPremise(Premise(each, given=True, fact=True, is_setting=True), here) for each in singly(condition)
            )
        for source in sources(chain, link.position, self.letters, _unquantified):
            yield source.marked(needs_proof=True)
        last = chain.number
        for later in glosses(link, self.contents):
            last = later.number
            yield from (as_gloss(source, here) for source in self.sources[later] if not later.is_condition)
        yield from self._from_proofs(chain)
        displays, is_branched = 0, chain.opens_branch
        for earlier in chains[max(chain.number - FARTHEST, 0) : chain.number][::-1]:
            if earlier.passage is here and earlier.is_condition and earlier.cue is Cue.SUPPOSES and is_branched:
                continue
            is_branched |= earlier.opens_branch
            is_near = not displays and not earlier.is_condition
            displays += earlier.passage.formula.display and not earlier.is_condition and earlier.passage is not here
            yield from self._from_earlier(earlier, here, is_near)
        for far in self._far(link):
            yield from self._from_earlier(far, here, is_near=False)
        yield from self._sole_definitions(link)
        for number, source in reversed(self.declared):
            is_due = number <= chain.number or (number <= last + 1 and source.passage.cue is Cue.EXPLAINS)
            is_due |= source.passage.justifies is here
            if is_due and source.passage is not here and is_in_reach(source.passage, here):
                # A law in another section may be that of another variable of the same name.
                is_law = not source.premise.fact and source.passage.gives_law
                is_far = is_law and not source.passage.theorem and not covers(Extent.SECTION, source.passage, here)
                yield from () if is_far or is_to_be_shown(source.passage, here) else (source,)

    def _far(self, link: Link) -> list[RelationChain]:
        """What is cited from far back or from a later theorem, and from far back the step's setting and definitions."""
        number, here = link.chain.number, link.passage
        cited = (chain for label in sorted(here.cites) for chain in self.labelled.get(label, ()))
        found = [
            chain
            for chain in cited
            if chain.number < number - FARTHEST
            or (chain.number > number and chain.theorem and chain.theorem not in here.scopes)
        ]
        setting = (*(chain for theorem in here.settings for chain in self.stating[theorem]), *self.standing)
        found += [chain for chain in setting if chain.number < number - FARTHEST]
        for key in sorted(stems(link.relation)):
            # An algorithm floats, so it may stand after the text that speaks of it.
            lines = [chain for chain in self.defining.get(key, ()) if chain.passage.is_in_algorithm]
            found += [chain for chain in lines if len(lines) == 1 and not 0 <= number - chain.number <= FARTHEST]
            found += [chain for chain in self.defining.get(key, ()) if chain.number < number - FARTHEST][-1:]
        return found

    def _sole_definitions(self, link: Link) -> Iterator[PlacedPremise]:
        r"""A marked name, as `\bar y` or `C_1`, that is defined just once means that, wherever this stands."""
        for term in dict.fromkeys(node for node, _ in occurrences(link.relation) if stem(node) in self.defining):
            chains = self.formulas_for[_family(term)]
            chain = chains[0] if len(chains) == 1 else link.chain
            is_marked = term.kind in ("sub", "label") or "{" in term.text.replace("mathbf{", "").replace("symbol{", "")
            is_lasting = not (
                chain.passage.is_in_passing or chain.passage.is_in_example or chain.passage.is_in_algorithm
            )
            if is_marked and is_lasting and chain is not link.chain and chain.defines:
                yield from (source.marked(stale=True) for source in self.sources[chain] if source.premise.given)

    def _from_proofs(self, chain: RelationChain) -> Iterator[PlacedPremise]:
        """A conclusion is checked last, from the end of its proof."""
        if theorem := chain.theorem:
            chains = (each for each in reversed(self.in_proof_of[theorem][-FARTHEST:]) if not each.is_condition)
            claimed = (each for each in chains if each.cue not in (*SUPPOSING, Cue.AIMS) and not _settles_case(each))
            for count, later in enumerate(claimed):
                for source in self.sources[later]:
                    yield source.marked(is_cited=not count, needs_proof=_may_restate(source, chain))

    def _from_earlier(self, chain: RelationChain, here: Passage, is_near: bool) -> Iterator[PlacedPremise]:
        said, theorem = chain.passage, chain.theorem
        if (
            not self.sources[chain]
            or chain.cue is Cue.AIMS
            or chain.opens_branch
            or (chain.is_condition and said is not here)
        ):
            return
        if chain.is_note and not chain.is_hypothesis and said is not here:
            # It may hold only under the sum or the mean in which it stands.
            return
        is_cited = bool(here.cites) and not here.cites.isdisjoint(_labels(chain))
        is_cited |= theorem in self.titled and self.titled[theorem] in here.sentence.words.lower()
        if not covers(extent_of_value(chain), said, here):
            return
        is_conclusion = theorem and theorem.name not in LAYING_DOWN and not chain.is_hypothesis
        if is_conclusion and any(scope.proves is theorem for scope in here.scopes):
            return
        if is_in_reach(said, here) and not (is_conclusion and theorem in here.settings):
            for source in self._sources(chain, is_cited) if is_cited and _defines_word(said) else self.sources[chain]:
                is_whole = len(source.links) == len(chain.links)
                yield source.marked(near=True, is_cited=is_cited and is_whole) if is_near or is_cited else source
        elif said.is_in_algorithm:
            yield from (source for source in self.sources[chain] if _is_recurrence(source))
        elif is_cited and theorem and is_conclusion:
            yield from (_concluded(source, self._hypotheses(theorem), near=True) for source in self.sources[chain])
        elif is_cited and (not theorem or chain.defines or _defines_word(said)):
            yield from (source.marked(near=True) for source in self._sources(chain, is_cited))
        elif theorem and chain.defines and (not said.is_in_example or covers(Extent.SECTION, said, here)):
            # A name that a theorem defines often outlives it.
            yield from (source.marked(stale=True) for source in self.sources[chain])
        elif theorem and is_conclusion:
            is_recalled = theorem.name != "theorem" and not here.recalls.isdisjoint(theorem.labels)
            if is_recalled or self._is_at_hand(theorem, here):
                free = (each for each in self.sources[chain] if each.premise.generic or is_recalled)
                yield from (_concluded(source, self._hypotheses(theorem), stale=True) for source in free)

    def _is_at_hand(self, lemma: Block, here: Passage) -> bool:
        """Whether its proof is over, and its statement asks nothing in words."""
        return lemma in self.read_whole and self.in_proof_of[lemma][-1].passage.paragraph < here.paragraph

    def _hypotheses(self, theorem: Block) -> tuple[Node, ...]:
        chains = [chain for chain in self.stating[theorem] if not chain.is_condition]
        stated = [link.relation for chain in chains if chain.is_hypothesis for link in chain.links]
        declared = [source.premise.relation for _, source in self.declared if theorem in source.passage.scopes]
        return (*stated, *declared)


def _family(term: Node) -> Node | str:
    """`x_i` and `x_j` are one thing, and so are `f(a)` and `f(b)`, while `x_1` and `x_2` are two."""
    term = term.having(term.parts[0]) if term.kind == "call" else term
    return stem(term) if script_names(term) else term


def _defines_word(said: Passage) -> bool:
    return prose.defines_word(
        said.sentence.words, is_definition=bool(said.theorem and said.theorem.name == "definition")
    )


def _is_an_instance(source: PlacedPremise, supposed: list[tuple[Passage, Node]]) -> bool:
    """Whether it is a closed formula for a function of which the step's theorem later supposes only a property."""
    call, value = source.premise.relation.parts
    return value.free <= call.free - call.parts[0].free and any(
        function == call.parts[0] and source.passage.theorem is not said.theorem and _precedes(source.passage, said)
        for said, function in supposed
    )


def _precedes(first: Passage, second: Passage) -> bool:
    """Whether one stands in an earlier sentence than the other."""
    return not first.hint and first.sentence.formulas[0] < second.sentence.formulas[0]


def _settles_case(chain: RelationChain) -> bool:
    """Whether it is inline, and picks a case, or follows from a condition in its sentence that it does not carry."""
    said = chain.passage
    is_picked = said.follows_with and any(not link.relation.parts[1].names for link in chain.links)
    return not said.formula.display and (is_picked or (said.sentence.supposes and not chain.conditions))


def _may_restate(source: PlacedPremise, conclusion: RelationChain) -> bool:
    """Whether a line of a proof has just the terms of the theorem's conclusion, and may be that in other words."""
    ends = stems(conclusion.links[0].relation.parts[0]) | stems(conclusion.links[-1].relation.parts[1])
    return not source.premise.given and source.stems == ends


def _is_averaged(statement: Node, step: Node) -> bool:
    """Whether a step has only under its means some name that a statement has outside them."""
    operands = {key.rstrip("_()") for key in stems(statement)} & outside_moments(statement)
    return not operands.isdisjoint(step.free - outside_moments(step))


def _declared(contents: Contents, letters: IndexLetters) -> Iterator[tuple[int, PlacedPremise]]:
    """The premises that memberships and words stand for, in the order of the text."""
    for number, passage, declaration in contents.declarations:
        facts = (Premise(fact, given=True, fact=True) for fact in declaration.facts)
        equations = (Premise(equation, given=True, is_implicit=True) for equation in declaration.equations)
        yield from ((number, placed(premise, passage, Universal(), letters)) for premise in (*facts, *equations))
    for number, passage, statement, said in contents.general:
        yield from ((number, each) for each in general(Premise(statement, given=True), passage, said, letters))


def _unquantified(_chain: RelationChain, _statement: Node) -> Universal:
    return Universal()


def _concluded(source: PlacedPremise, hypotheses: tuple[Node, ...], **marks: bool) -> PlacedPremise:
    """With those hypotheses of its theorem that are not among its conditions."""
    rest = tuple(each for each in hypotheses if each not in source.premise.conditions)
    return replace(source, premise=replace(source.premise, hypotheses=rest)).marked(**marks)


def _title(theorem: Block) -> str:
    return " ".join(part.text for part in theorem.title if isinstance(part, Prose)).strip().lower()


def _labels(chain: RelationChain) -> set[str]:
    own = {label for link in chain.links for row in link.passage.formula.rows for label in row.labels}
    # To cite an item is not to take on what it supposes.
    item = None if chain.is_hypothesis else chain.passage.item
    return own.union(*(scope.labels for scope in (chain.theorem, item) if scope))


def _is_recurrence(source: PlacedPremise) -> bool:
    """Of an algorithm, only what defines the terms of a sequence holds outside it."""
    left, right = source.premise.relation.parts
    return bool(source.subject and left.parts and source.premise.generic and right.names) and left not in right.walk()
