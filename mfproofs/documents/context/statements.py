"""The chains of a document with their meaning, and what is declared of its names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mfproofs.documents.context import prose
from mfproofs.documents.context.bounds import bounds_in_words, in_order
from mfproofs.documents.context.conclusions import mark_conclusions
from mfproofs.documents.context.declarations import Declaration, basis_vectors, from_membership, from_words, members
from mfproofs.documents.context.domains import DeclaredDomain, domains
from mfproofs.documents.context.extremes import onto, optimality, optimiser_in_words
from mfproofs.documents.context.implied import moments_in_words, moments_of_law, orthogonal_factors
from mfproofs.documents.context.laws import independence, named_law, ranges
from mfproofs.documents.context.links import HYPOTHESES, LARGEST_CONDITION, Link, RelationChain, role
from mfproofs.documents.context.namings import naming, probability_vectors, range_in_words
from mfproofs.documents.context.passages import Passage, passages
from mfproofs.documents.context.properties import FunctionProperty, properties
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.quantifiers import Phrase, Universal
from mfproofs.documents.context.stances import Stance, is_denied, stance
from mfproofs.documents.context.withdrawals import Withdrawal, withdraws
from mfproofs.documents.formulas.calculus import with_operands
from mfproofs.documents.formulas.chains import Clause
from mfproofs.documents.formulas.nodes import NOTHING, TWO, ZERO, Node, bounded, items, make, without_spans
from mfproofs.documents.formulas.symbols import COMPARISONS, INEQUALITIES
from mfproofs.documents.jobs import Role
from mfproofs.documents.meaning.folds import fixed_names, integer_range
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.meaning.terms import Meaning
from mfproofs.documents.meaning.usage import Usage, head_key
from mfproofs.documents.model import Document, Prose

_EQUALS = (":=", "=:", "≡")
_STATING = ("=", "<", "<=", ">", ">=", "≼", "≽")
_UNCLEAR = frozenset({"dots", "unread"})
_MOST_CITED = 1000
"""The nodes of a side for which the number of its equation may stand."""

_MOST_LINKS = 100
"""Each link looks at all those before it, so a longer chain goes on as a new one."""


@dataclass
class Contents:
    """What is not a chain is numbered like the chain that follows them.

    `constrained` has the names of which something is said that is not read. `general` has what words and dots say of
    all values, `memberships` the terms that lie in unread sets, and `convex` what is called so. The text
    `is_unconstrained` if it speaks of no constraint on what it minimises.
    """

    passages: list[Passage] = field(default_factory=list)
    chains: list[RelationChain] = field(default_factory=list)
    declarations: list[tuple[int, Passage, Declaration]] = field(default_factory=list)
    constrained: list[tuple[int, frozenset[str]]] = field(default_factory=list)
    properties: list[tuple[int, Passage, FunctionProperty]] = field(default_factory=list)
    independent: list[tuple[int, Passage, Node]] = field(default_factory=list)
    domains: list[tuple[int, Passage, str, DeclaredDomain]] = field(default_factory=list)
    withdrawals: list[tuple[int, Withdrawal]] = field(default_factory=list)
    phrases: dict[Passage, list[Phrase]] = field(default_factory=dict)
    general: list[tuple[int, Passage, Node, Universal]] = field(default_factory=list)
    memberships: list[tuple[int, Passage, Node, Node]] = field(default_factory=list)
    convex: set[Node] = field(default_factory=set)
    stances: dict[Passage, Stance] = field(default_factory=dict)
    base_is_open: bool = False
    constants_change: bool = False
    is_unconstrained: bool = False


def contents(document: Document) -> Contents:
    found = passages(document)
    mark_conclusions(found)
    for passage in found:
        _note_usage(passage)
    text = " ".join(part.text for part in document.root.walk() if isinstance(part, Prose))
    reader = _Reader(TWO if prose.says_binary_logarithm(text) else NOTHING, prose.named_functions(text))
    for position, passage in enumerate(found):
        reader.read_words(found, position)
        reader.read(passage, stance(found, position))
    reader.contents.base_is_open = prose.may_change_base(text) or bool(reader.base)
    reader.contents.constants_change = prose.lets_constants_change(text)
    reader.contents.is_unconstrained = not prose.speaks_of_constraints(text)
    reader.contents.passages = found
    return reader.contents


def _note_usage(passage: Passage) -> None:
    """A name that stands alone in the prose is only mentioned, unless it is the `L` of "`L`-smooth"."""
    for clause in passage.clauses:
        first = clause.sides[0]
        if first.kind == "name" and clause.signs and clause.signs[0][0] in ("=", ":=", "!=", "in"):
            passage.usage.note_subject(first.text)
        for (sign, _), left, right in zip(clause.signs, clause.sides, clause.sides[1:], strict=False):
            passage.usage.note_comparison(left, sign, right)
        if passage.hint in ("function", "scalar", "vector", "matrix"):
            usage = passage.usage.wider or passage.usage
            for each in (usage, passage.usage):
                each.declared |= {head_key(item): passage.hint == "function" for item in items(first)}
        elif first.kind == "given" and clause.signs and clause.signs[0][0] == "to":
            passage.usage.declared[head_key(first.parts[0])] = True
        elif not clause.signs or clause.signs[0][0] in COMPARISONS.values():
            for side in clause.sides:
                if clause.signs or not all(map(head_key, items(side))) or prose.follows_constant(passage.after):
                    passage.usage.note(side)


class _Reader:
    def __init__(self, base: Node, words: frozenset[str]) -> None:
        self.base, self.words, self.contents = base, words, Contents()
        self.related: set[str] = set()
        """The stems that have stood in some relation so far."""
        self.noted: set[str] = set()
        """Those of them that a note under a brace has defined."""
        self.open: RelationChain | None = None
        """The last displayed chain, which a later display may continue."""
        self.limited: list[RelationChain] = []
        """The chains to which a condition in the prose that follows belongs."""
        self.was_limiting = False
        self.supposed: list[Node] = []
        """The conditions that stand earlier in the sentence."""
        self.alternatives: list[Node] = []
        """The statements so far of a list that "or" joins."""
        self.beside = "", ""
        """The words before and after the present formula that may describe its names."""
        self.labelled: dict[str, Node] = {}

    def read_words(self, found: list[Passage], position: int) -> None:
        """What a sentence says of a formula in it."""
        passage, number = found[position], len(self.contents.chains)
        self.beside = passage.before, passage.after
        if passage.formula.display or not passage.clauses:
            return
        self.beside = passage.describing
        if withdraws(passage):
            listed = items(self._subject(passage))
            subjects = (each.parts[0] if each.kind in ("given", "call") else each for each in listed)
            self.contents.withdrawals += [(number, Withdrawal(each, passage)) for each in subjects if stem(each)]
        if is_denied(passage):
            self.beside = "", ""
            return
        if optimiser := optimiser_in_words(found, position, self._subject):
            self._add_general(passage, optimality(optimiser, passage))
        self._add_general(passage, bounds_in_words(found, position, self._subject))
        if equation := naming(found, position, self._subject):
            self._add(passage, Declaration(equation.parts[0], equations=[equation]))
        if facts := list(range_in_words(passage, self._subject)):
            self._add(passage, Declaration(self._subject(passage), facts=facts))
        if "convex" in prose.description(*self.beside) and self._subject(passage):
            self.contents.convex.add(without_spans(self._subject(passage)))
        for text, domain in domains(passage, self._subject, *self.beside):
            self.contents.domains.append((number, passage, text, domain))
        for known in properties(found, position, self._subject):
            self.contents.properties.append((number, passage, known))
            if stem(known.constant) and known.statement:
                self._add(passage, from_words(known.constant, {"positive", "scalar"}))
        if equations := list(moments_in_words(found, position, self._subject)):
            self._add(passage, Declaration(equations[0].parts[0].parts[2], is_random=True, equations=equations))
        if independent := independence(found, position, self._subject):
            self.contents.independent.append((number, passage, independent))

    def _subject(self, passage: Passage) -> Node:
        sides = passage.clauses[0].sides if passage.clauses else [NOTHING]
        return Meaning(passage.usage, passage.formula.tokens, self.base).of_side(sides[0])

    def read(self, passage: Passage, stance: Stance) -> None:
        self.contents.stances[passage] = stance
        self._read_notes(passage)
        chains, declared = len(self.contents.chains), len(self.contents.declarations)
        self._read_clauses(passage)
        new = self.contents.chains[chains:]
        said = [link.relation for chain in new for link in chain.links]
        said += [fact for _, _, declaration in self.contents.declarations[declared:] for fact in declaration.facts]
        is_inline = not passage.formula.display and not passage.hint
        if is_inline and not stance.is_asserted:
            del self.contents.chains[chains:], self.contents.declarations[declared:]
            for found in (self.contents.general, self.contents.memberships):
                while found and found[-1][1] is passage:
                    found.pop()
            new, said = [], self._unasserted(passage, stance, said)
        self.was_limiting = is_inline and prose.limits_the_last(passage.before, self.was_limiting)
        if prose.last_sentence(passage.before)[1]:
            self.supposed = []
        if self.was_limiting and self.limited:
            for chain in self.limited:
                chain.conditions += said
            return
        stated = [chain for chain in new if not chain.is_condition]
        self.limited = [*(chain for chain in stated[:-1] if not chain.conditions), *stated[-1:]]
        for chain in (chain for chain in new if not chain.theorem):
            is_stated_apart = passage.formula.display or chain.cue is Cue.DERIVES
            if passage.formula.display and passage.item:
                chain.conditions += self.supposed
            elif is_stated_apart or any(link.relation.text == "=" for link in chain.links):
                # What is supposed of a name cannot limit its definition.
                asked = (each for each in self.supposed if chain.defines not in stems(each))
                chain.conditions += [each for each in asked if _is_small(each) and each.text != "="]
        if is_inline and passage.cue is Cue.SUPPOSES:
            self.supposed += said

    def _unasserted(self, passage: Passage, stance: Stance, parts: list[Node]) -> list[Node]:
        """Such a formula says nothing itself. After the last of some alternatives, one of them holds."""
        whole = make("list", *parts)
        self._constrain(whole)
        self.alternatives = [*(self.alternatives if stance.follows_alternative else ()), whole]
        if stance.is_doubted or stance.precedes_alternative or not all(each.parts for each in self.alternatives):
            return []
        either = make("or", *self.alternatives)
        if passage.cue in HYPOTHESES and whole.size <= LARGEST_CONDITION:
            self._add(passage, Declaration(NOTHING, facts=[either]))
        return [either]

    def _read_notes(self, passage: Passage) -> None:
        """A note under a brace defines its name, if that is new and is no count or size, or else states a bound."""
        meaning = Meaning(passage.usage, passage.formula.tokens, self.base, self.labelled, self.words)
        for part, sign, note, is_reason in passage.notes:
            label, value = without_spans(meaning.of_side(note)), without_spans(meaning.of_side(part))
            is_new = stem(label) not in self.related - self.noted and label not in value.walk()
            is_naming = bool(stem(label)) and not is_reason and (sign == "=" or (is_new and not sign))
            is_stated = (sign in _STATING or (label == ZERO and not sign)) and label.kind not in ("relation", "list")
            if (
                not (value and label)
                or value.kinds & _UNCLEAR
                or not (is_naming or (is_stated and not label.kinds & _UNCLEAR))
            ):
                continue
            said = relation(label, "=", value) if is_naming else relation(value, sign or "=", label)
            cue, part_played = (Cue.DEFINES, Role.GIVEN) if is_naming else (Cue.STATES, Role.STATED)
            chain = RelationChain(len(self.contents.chains), passage, cue, is_note=True)
            chain.links.append(Link(chain, passage, 0, said, part.span or (0, 1), part_played))
            self.contents.chains.append(chain)
            self.related |= {stem(label)} if is_naming else set()
            self.noted |= {stem(label)} if is_naming else set()

    def _read_clauses(self, passage: Passage) -> None:
        cue, main, is_universal, branch = passage.cue, None, False, list[Node]()
        fixed = frozenset[str]().union(*(fixed_names(side) for clause in passage.clauses for side in clause.sides))
        phrases = self.contents.phrases[passage] = []
        known = frozenset(self.related) if len(passage.clauses) > 1 else frozenset[str]()
        for clause, words in zip(passage.clauses, passage.words_between, strict=True):
            chain = None
            is_universal = clause.aside and (is_universal or prose.is_universal(clause.lead))
            cue = prose.cue(clause.lead, cue if not clause.aside or passage.cue in HYPOTHESES else Cue.NONE)
            cue = Cue.EXPLAINS if clause.aside and main and prose.gives_reason(clause.lead) else cue
            local = Usage(wider=passage.usage, declared=passage.usage.declared)
            for side in clause.sides:
                local.count(side)
            meaning = Meaning(local, passage.formula.tokens, self.base, self.labelled, self.words, fixed)
            sides = [meaning.of_side(side) for side in with_operands(clause.sides)]
            if _is_update(clause, sides):
                clause = replace(clause, signs=[(":=", clause.signs[0][1]), *clause.signs[1:]])
            cue = Cue.EXPLAINS if cue not in HYPOTHESES and _explains(clause, sides, phrases, known) else cue
            if not clause.signs:
                self._mention(passage, sides[0])
                if passage.formula.display and len(passage.clauses) == 1:
                    self._read_on(passage, sides[0])
            elif clause.signs[0][0] not in COMPARISONS.values() or integer_range(sides[-1]):
                self._declare(passage, clause, sides, main)
            else:
                chain = self._chain(passage, clause, sides, cue)
                chain.is_condition &= not (main and _is_next_hypothesis(chain, clause, main))
                if (
                    chain.is_hypothesis
                    and not chain.is_condition
                    and any(token.text == r"\dots" for token in passage.formula.tokens)
                ):
                    self._add_general(passage, in_order([sign for sign, _ in clause.signs], sides))
                if chain.is_condition and main:
                    main.conditions += [link.relation for link in chain.links]
                    main.quantified |= {side.text for side in sides[1:-1] if is_universal and side.kind == "name"}
                elif not chain.is_condition:
                    main = chain
                    if chain.opens_branch:
                        branch = [link.relation for link in chain.links]
                    else:
                        chain.conditions += branch
            phrases.append(Phrase(passage, *words, tuple(sign for sign, _ in clause.signs), tuple(sides), chain))
            cue = passage.cue if clause.aside or prose.is_universal(clause.lead) else cue
        if passage.cue in HYPOTHESES and (facts := _shared_bounds(phrases)):
            self._add(passage, Declaration(NOTHING, facts=facts))

    def _read_on(self, passage: Passage, side: Node) -> None:
        """A display with no relation goes on with the last side, if it starts with a plus, and else ends that chain."""
        if passage.formula.tokens[0].text == "+" and self.open and not passage.before.strip():
            link = self.open.links[-1]
            left, right = link.relation.parts
            link.relation = link.relation.having(left, make("add", right, without_spans(side)))
        else:
            self.open = None

    def _add(self, passage: Passage, declaration: Declaration, main: RelationChain | None = None) -> None:
        self.contents.declarations.append((len(self.contents.chains), passage, declaration))
        if main:
            main.conditions += declaration.facts

    def _add_general(self, passage: Passage, found: Iterable[tuple[Node, Universal]]) -> None:
        self.contents.general += [(len(self.contents.chains), passage, *each) for each in found]

    def _constrain(self, node: Node) -> None:
        self.contents.constrained.append(
            (len(self.contents.chains), frozenset(key.rstrip("_()") for key in stems(node)))
        )

    def _mention(self, passage: Passage, side: Node) -> None:
        said = {passage.hint} if passage.hint else prose.properties(*self.beside)
        if "variance" in said and side.kind == "power" and side.parts[1] == TWO:
            side, said = side.parts[0], {"positive"}
        for declaration in probability_vectors(side) if "law" in said else ():
            self._add(passage, declaration)
        # A tuple is itself the vector.
        said -= {"vector"} if side.kind == "group" else set()
        for term in members(side) if said else ():
            self._add(passage, from_words(term, said))
        for declaration in basis_vectors(side, " ".join(passage.around)):
            self._add(passage, declaration)
        if prose.constrains(passage.before, passage.after) and side.size <= LARGEST_CONDITION:
            self._constrain(side)

    def _declare(self, passage: Passage, clause: Clause, sides: list[Node], main: RelationChain | None) -> None:
        sign = clause.signs[0][0]
        # The entries of a tuple in `A^n` are in `A`.
        is_tuple = sides[0].kind == "group"
        domain = sides[1].parts[0] if is_tuple and sides[1].kind in ("power", "label") else sides[1]
        for term in members(sides[0]) if sign == "in" or not is_tuple else ():
            declaration = from_membership(term, domain) if sign in ("in", "=") else None
            if declaration:
                self._add(passage, declaration, main if clause.aside else None)
                self._mention(passage, term)
            else:
                self._constrain(term)
                if sign == "in":
                    self._note_membership(passage, without_spans(term), without_spans(domain))
            if sign == "~":
                law = named_law(sides[1]) or NOTHING
                self._add(passage, Declaration(term, is_random=True, law=law, facts=list(ranges(law)) if law else []))
                self._add(passage, Declaration(term, equations=list(moments_of_law(term, sides[1]))))

    def _note_membership(self, passage: Passage, term: Node, domain: Node) -> None:
        number = len(self.contents.chains)
        if domain.kind != "fold":
            self.contents.memberships.append((number, passage, term, domain))
        elif domain.text in ("argmin", "argmax"):
            self._add_general(passage, optimality(relation(term, "=", domain), passage))

    def _chain(self, passage: Passage, clause: Clause, sides: list[Node], cue: Cue) -> RelationChain:
        is_display = passage.formula.display
        if not sides[0] and is_display and self.open:
            chain, sides = self.open, [without_spans(self.open.links[-1].relation.parts[1]), *sides[1:]]
        else:
            chain = RelationChain(len(self.contents.chains), passage, cue, is_implied="implies" in clause.lead)
            chain.is_condition = _is_condition(clause, sides, cue)
            self.contents.chains.append(chain)
        if sides[0].kind == "list" and len(sides) == 2 and clause.signs[0][0] in INEQUALITIES:
            for term in members(sides[0]):
                self._add(passage, Declaration(term, facts=[relation(term, clause.signs[0][0], sides[1])]))
        for (sign, span), left, right in zip(clause.signs, sides, sides[1:], strict=False):
            if sign not in COMPARISONS.values():
                # What follows a limit or a membership is no longer compared with the head.
                self._constrain(sides[0])
                chain = RelationChain(len(self.contents.chains), passage, cue)
                self.contents.chains.append(chain)
                continue
            if len(chain.links) == _MOST_LINKS:
                chain = RelationChain(len(self.contents.chains), passage, Cue.DERIVES, conditions=chain.conditions)
                self.contents.chains.append(chain)
            statement = relation(left, "=" if sign in _EQUALS else sign, right)
            link = Link(chain, passage, len(chain.links), statement, span, Role.CLAIMED, is_definition=sign == ":=")
            link.role, link.why = role(link, sign, self.related)
            chain.links.append(link)
            self._note_link(link, is_aside=clause.aside)
            if "unread" in link.relation.kinds or sign not in ("=", "<", ">", "<=", ">=", "!=", *_EQUALS):
                self._constrain(link.relation if link.relation.size <= LARGEST_CONDITION else left)
        if not is_display and stem(sides[0]):
            self._mention(passage, sides[0])
        self.related |= {stem(node) for side in sides for node in side.walk()}
        if is_display and not clause.aside and chain.links:
            self.open = chain
        return chain

    def _note_link(self, link: Link, is_aside: bool) -> None:
        """A label belongs to the last side that starts by the end of its row."""
        left, right = link.relation.parts
        end = 0
        for row in () if is_aside else link.passage.formula.rows:
            end += len(row.tokens)
            self.labelled |= {
                label: without_spans(bounded(right, _MOST_CITED)) for label in row.labels if link.sign[0] < end
            }
        if link.relation.text == "=" and right.text in ("argmin", "argmax") and right.parts[0].kind == "member":
            self._note_membership(link.passage, without_spans(left), without_spans(right.parts[0].parts[-1]))
        if link.relation.text == "=" and onto(right):
            self._note_membership(link.passage, without_spans(left), without_spans(onto(right)))
        if link.relation.text == "=" and (equations := list(orthogonal_factors(link.passage, link.relation))):
            self._add(link.passage, Declaration(left, equations=equations))
        if link.relation.text in ("≻", "≽") and right == ZERO and stem(left) and link.role is Role.GIVEN:
            space = "positive_definite" if link.relation.text == "≻" else "positive_semidefinite"
            self._add(link.passage, Declaration(left, 2, space=space))


def _explains(clause: Clause, sides: list[Node], earlier: list[Phrase], known: frozenset[str]) -> bool:
    """Whether it gives a formula for a name that its own display has just brought in, other than as a subject."""
    key = stem(sides[0]) if [sign for sign, _ in clause.signs[:1]] == ["="] and "implies" not in clause.lead else ""
    if not key or key in known or not sides[1].names or key in stems(sides[1]):
        return False
    heads = [each.sides[0] for each in earlier]
    is_used = any(key in stems(side) for each in earlier for side in each.sides[1:])
    return is_used and all(key not in stems(head) for head in heads)


def _is_next_hypothesis(chain: RelationChain, clause: Clause, main: RelationChain) -> bool:
    """Whether it is like the `b > 0` of "let `a > 0, b > 0`", which does not limit what stands before it."""
    if (
        clause.lead.strip() not in ("", "and")
        or chain.passage.cue not in HYPOTHESES
        or not (chain.links and main.links)
    ):
        return False
    earlier = [link.relation for link in main.links]
    limited = {text for each in earlier for node in each.walk() if stem(node) and node.parts for text in node.names}
    is_small = all(each.size <= LARGEST_CONDITION for each in earlier)
    return is_small and all(limited.isdisjoint(link.relation.names) for link in chain.links)


def _shared_bounds(phrases: list[Phrase]) -> list[Node]:
    """Those of `0 < a, b < 1`, where each number bounds both names."""
    if [len(each.signs) for each in phrases] != [1, 1] or phrases[1].before.strip():
        return []
    (low, first), (last, high), signs = phrases[0].sides, phrases[1].sides, (*phrases[0].signs, *phrases[1].signs)
    names = (first, *items(last))
    if low.names or high.names or not all(map(stem, names)) or not set(signs) <= {"<", "<="}:
        return []
    return [fact for term in names for fact in (relation(low, signs[0], term), relation(term, signs[1], high))]


def _is_small(condition: Node) -> bool:
    return condition.kind == "or" or condition.size <= LARGEST_CONDITION


def _is_update(clause: Clause, sides: list[Node]) -> bool:
    r"""Whether it is an assignment that is an equation too: `x_{t+1} \gets x_t - g`, but not `x \gets x - g`."""
    is_assigned = bool(clause.signs) and clause.signs[0][0] == "gets" and sides[0].kind in ("sub", "label")
    return is_assigned and sides[0] not in sides[1].walk() and sides[1].kind != "name"


def _is_condition(clause: Clause, sides: list[Node], cue: Cue) -> bool:
    r"""Whether it limits its neighbour, as `\quad x > 0` or "for `k = 0`" do."""
    if not clause.aside:
        return False
    if prose.cue(clause.lead) in (Cue.SUPPOSES, Cue.ASSUMES):
        return True
    is_small = sum(side.size for side in sides) <= LARGEST_CONDITION
    return is_small and all(sign != "=" for sign, _ in clause.signs) and cue is not Cue.DERIVES
