"""The chains of a document with their meaning, and the part that each link plays: laid down, stated or claimed."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from mfproofs.documents.context import prose
from mfproofs.documents.context.declarations import Declaration, from_membership, from_words
from mfproofs.documents.context.passages import Passage, passages
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.formulas.chains import Clause
from mfproofs.documents.formulas.nodes import NOTHING, TWO, ZERO, Node, Span, items, without_spans
from mfproofs.documents.formulas.symbols import COMPARISONS
from mfproofs.documents.jobs import Role
from mfproofs.documents.meaning.folds import integer_range
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.meaning.terms import Meaning
from mfproofs.documents.meaning.usage import Usage, head_key
from mfproofs.documents.model import Document, Prose, Scope

_EQUALS = (":=", "=:", "≡")
_HYPOTHESES = (Cue.DEFINES, Cue.ASSUMES, Cue.SUPPOSES, Cue.EXPLAINS)
LAYING_DOWN = ("definition", "assumption", "notation", "condition", "hypothesis", "axiom", "convention", "model")
_LARGEST_CONDITION = 9


@dataclass(eq=False)
class Link:
    """One relation of a chain. `why` says what makes it given or stated."""

    chain: Chain
    passage: Passage
    position: int
    relation: Node
    sign: Span
    role: Role
    why: str = ""


@dataclass(eq=False)
class Chain:
    """`number` counts chains through the document. `conditions` are the comparisons that stand beside it."""

    number: int
    passage: Passage
    cue: Cue
    links: list[Link] = field(default_factory=list)
    conditions: list[Node] = field(default_factory=list)
    is_condition: bool = False
    is_implied: bool = False

    @property
    def is_hypothesis(self) -> bool:
        return self.cue in _HYPOTHESES or all(link.role is Role.GIVEN for link in self.links)

    @cached_property
    def theorem(self) -> Scope | None:
        """The theorem in whose statement it stands."""
        inner = [scope for scope in self.passage.scopes if scope.kind in ("theorem", "proof")]
        return inner[-1] if inner and inner[-1].kind == "theorem" else None


@dataclass
class Contents:
    """`declarations` and `constrained` are numbered like the chain that follows them.

    `constrained` has the names of which something is said that is not read.
    """

    chains: list[Chain] = field(default_factory=list)
    declarations: list[tuple[int, Passage, Declaration]] = field(default_factory=list)
    constrained: list[tuple[int, frozenset[str]]] = field(default_factory=list)
    base_is_open: bool = False


def contents(document: Document) -> Contents:
    found = passages(document)
    for passage in found:
        _note_usage(passage)
    text = " ".join(part.text for part in document.root.walk() if isinstance(part, Prose))
    reader = _Reader(TWO if prose.says_binary_logarithm(text) else NOTHING)
    for passage in found:
        reader.read(passage)
    reader.contents.base_is_open = prose.may_change_base(text) or bool(reader.base)
    return reader.contents


def _note_usage(passage: Passage) -> None:
    """A name that stands alone in the prose is only mentioned."""
    for clause in passage.clauses:
        first = clause.sides[0]
        if passage.hint in ("function", "scalar", "vector", "matrix"):
            usage = passage.usage.wider or passage.usage
            for each in (usage, passage.usage):
                each.declared |= {head_key(item): passage.hint == "function" for item in items(first)}
        elif first.kind == "given" and clause.signs and clause.signs[0][0] == "to":
            passage.usage.declared[head_key(first.parts[0])] = True
        elif not clause.signs or clause.signs[0][0] in COMPARISONS.values():
            for side in clause.sides:
                if clause.signs or not all(map(head_key, items(side))):
                    passage.usage.note(side)


class _Reader:
    def __init__(self, base: Node) -> None:
        self.base, self.contents = base, Contents()
        self.related: set[str] = set()
        """The stems that have stood in some relation so far."""
        self.open: Chain | None = None
        """The last displayed chain, which a later display may continue."""
        self.last: Chain | None = None
        """The chain to which a condition in the prose that follows belongs."""
        self.was_limiting = False
        self.supposed: list[Node] = []
        """The conditions that stand earlier in the sentence."""

    def read(self, passage: Passage) -> None:
        chains, declared = len(self.contents.chains), len(self.contents.declarations)
        self._read_clauses(passage)
        new = self.contents.chains[chains:]
        said = [link.relation for chain in new for link in chain.links]
        said += [fact for _, _, declaration in self.contents.declarations[declared:] for fact in declaration.facts]
        is_inline = not passage.formula.display and not passage.hint
        self.was_limiting = is_inline and prose.limits_the_last(passage.before, self.was_limiting)
        if prose.last_sentence(passage.before)[1]:
            self.supposed = []
        if self.was_limiting and self.last:
            self.last.conditions += said
            return
        self.last = next((chain for chain in reversed(new) if not chain.is_condition), None)
        for chain in new:
            if not chain.theorem and any(link.relation.text == "=" for link in chain.links):
                chain.conditions += self.supposed
        if is_inline and passage.cue is Cue.SUPPOSES:
            self.supposed += [each for each in said if each.size <= _LARGEST_CONDITION and each.text != "="]

    def _read_clauses(self, passage: Passage) -> None:
        cue, main = passage.cue, None
        for clause in passage.clauses:
            cue = prose.cue(clause.lead, cue if not clause.aside or passage.cue in _HYPOTHESES else Cue.NONE)
            local = Usage(wider=passage.usage, declared=passage.usage.declared)
            for side in clause.sides:
                local.count(side)
            meaning = Meaning(local, passage.formula.tokens, self.base)
            sides = [meaning.of(side) for side in clause.sides]
            if not clause.signs:
                self._mention(passage, sides[0])
            elif clause.signs[0][0] not in COMPARISONS.values() or integer_range(sides[-1]):
                self._declare(passage, clause, sides, main)
            else:
                chain = self._chain(passage, clause, sides, cue)
                if chain.is_condition and main:
                    main.conditions += [link.relation for link in chain.links]
                elif not chain.is_condition:
                    main = chain
            cue = passage.cue if clause.aside else cue

    def _add(self, passage: Passage, declaration: Declaration, main: Chain | None = None) -> None:
        self.contents.declarations.append((len(self.contents.chains), passage, declaration))
        if main:
            main.conditions += declaration.facts

    def _constrain(self, node: Node) -> None:
        self.contents.constrained.append(
            (len(self.contents.chains), frozenset(key.rstrip("_()") for key in stems(node)))
        )

    def _mention(self, passage: Passage, side: Node) -> None:
        said = {passage.hint} if passage.hint else prose.properties(passage.before, passage.after)
        for term in filter(stem, items(side)) if said else ():
            self._add(passage, from_words(term, said))
        if prose.constrains(passage.before, passage.after) and side.size <= _LARGEST_CONDITION:
            self._constrain(side)

    def _declare(self, passage: Passage, clause: Clause, sides: list[Node], main: Chain | None) -> None:
        sign = clause.signs[0][0]
        for term in filter(stem, items(sides[0])):
            declaration = from_membership(term, sides[1]) if sign in ("in", "=") else None
            if declaration:
                self._add(passage, declaration, main if clause.aside else None)
                self._mention(passage, term)
            else:
                self._constrain(term)
            if sign == "~":
                self._add(passage, Declaration(term, is_random=True))

    def _chain(self, passage: Passage, clause: Clause, sides: list[Node], cue: Cue) -> Chain:
        is_display = passage.formula.display
        if not sides[0] and is_display and self.open:
            chain, sides = self.open, [without_spans(self.open.links[-1].relation.parts[1]), *sides[1:]]
        else:
            chain = Chain(len(self.contents.chains), passage, cue, is_implied="implies" in clause.lead)
            chain.is_condition = _is_condition(clause, sides, cue)
            self.contents.chains.append(chain)
        if sides[0].kind == "list" and len(sides) == 2 and clause.signs[0][0] in ("<", ">", "<=", ">="):
            for term in filter(stem, sides[0].parts):
                self._add(passage, Declaration(term, facts=[relation(term, clause.signs[0][0], sides[1])]))
        for (sign, span), left, right in zip(clause.signs, sides, sides[1:], strict=False):
            if sign not in COMPARISONS.values():
                self._constrain(sides[0])
                continue
            link = Link(
                chain,
                passage,
                len(chain.links),
                relation(left, "=" if sign in _EQUALS else sign, right),
                span,
                Role.CLAIMED,
            )
            link.role, link.why = self._role(link, sign)
            chain.links.append(link)
            if "unread" in link.relation.kinds or sign not in ("=", "<", ">", "<=", ">=", "!=", *_EQUALS):
                self._constrain(link.relation if link.relation.size <= _LARGEST_CONDITION else left)
        if not is_display and stem(sides[0]):
            self._mention(passage, sides[0])
        self.related |= {stem(node) for side in sides for node in side.walk()}
        if is_display and not clause.aside and chain.links:
            self.open = chain
        return chain

    def _role(self, link: Link, sign: str) -> tuple[Role, str]:
        chain, (left, right) = link.chain, link.relation.parts
        theorem = chain.theorem
        if link.passage.waived:
            return Role.GIVEN, "a hint takes it as given"
        if sign in (":=", "=:"):
            return Role.GIVEN, Cue.DEFINES.value
        is_bound = sign != "=" and all(earlier.role is Role.GIVEN for earlier in chain.links)
        if chain.is_condition or (chain.cue in _HYPOTHESES and (not link.position or is_bound)):
            is_firm = (
                chain.is_condition or not link.passage.formula.display or (chain.cue is not Cue.SUPPOSES and stem(left))
            )
            return (
                Role.GIVEN if is_firm else Role.STATED,
                chain.cue.value if chain.cue in _HYPOTHESES else Cue.SUPPOSES.value,
            )
        is_sign = sign != "=" and link.relation.size <= _LARGEST_CONDITION and not (left.names and right.names)
        if is_sign and chain.cue is Cue.NONE and not link.passage.formula.display:
            return Role.GIVEN, Cue.ASSUMES.value
        if theorem and theorem.name in LAYING_DOWN and (not link.position or is_bound):
            return Role.GIVEN, f"part of the {theorem.name}"
        if sign == "≡" or (link.position and stem(right) and stem(right) not in self.related | _stems(chain, left)):
            return Role.STATED, "it brings in a name"
        head = chain.links[0].relation.parts[0] if chain.links else left
        if right == ZERO and sign == "=" and head.kinds & {"derivative", "gradient"} and not chain.is_implied:
            return Role.STATED, "the condition for a stationary point"
        if link.position or chain.is_implied:
            return Role.CLAIMED, ""
        if chain.cue is Cue.STATES or link.passage.quotes:
            return Role.STATED, Cue.STATES.value
        if (
            sign == "="
            and stem(left)
            and stem(left) not in self.related
            and chain.cue is not Cue.DERIVES
            and not theorem
        ):
            return Role.STATED, "it brings in a name"
        return Role.CLAIMED, ""


def _stems(chain: Chain, left: Node) -> set[str]:
    return {stem(node) for tree in (left, *(link.relation for link in chain.links)) for node in tree.walk()}


def _is_condition(clause: Clause, sides: list[Node], cue: Cue) -> bool:
    r"""Whether it limits its neighbour, as `\quad x > 0` or "for `k = 0`" do."""
    if not clause.aside:
        return False
    if prose.cue(clause.lead) in (Cue.SUPPOSES, Cue.ASSUMES):
        return True
    is_small = sum(side.size for side in sides) <= _LARGEST_CONDITION
    return is_small and all(sign != "=" for sign, _ in clause.signs) and cue is not Cue.DERIVES
