"""One walk over a document, which notes for each formula where it stands and what the prose around it says."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from mfproofs.documents import hints
from mfproofs.documents.context import prose
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.sentences import Sentence, of_whole_list
from mfproofs.documents.formulas.chains import Clause, clauses
from mfproofs.documents.formulas.nodes import NOTHING, Node, Unread
from mfproofs.documents.formulas.notes import BraceNote, brace_notes
from mfproofs.documents.formulas.vocabulary import Vocabulary
from mfproofs.documents.meaning.usage import Usage
from mfproofs.documents.model import Block, CrossReference, Document, Hint, Part, Prose, TexFormula

_LONGEST_CASE, _LONGEST_REASON, _MOST_SENTENCES = 30, 1000, 4
_LARGEST_BOUND = 3
_HINTED = {"assume": Cue.ASSUMES, "let": Cue.DEFINES}


@dataclass(eq=False)
class Passage:
    """A formula in its setting.

    `cites` has the labels that its sentence and its own notes refer to, and `recalls` those that its proof has so far.
    One that is inline `justifies` the display before it, if its sentence says why the steps of that hold.
    `notes` are those under its braces, and `position` counts the formulas before it in its sentence. One that
    `is_afterthought` stands in a theorem, in a sentence after that of a displayed conclusion. `settings` are the
    theorems whose hypotheses hold in it: those that it helps to prove, and those whose hypotheses these take over.
    `hint` is the verb of the hint that it is, and `waived` that of a hint which takes it as given or skips it.
    """

    formula: TexFormula
    clauses: list[Clause]
    scopes: tuple[Block, ...]
    usage: Usage
    paragraph: int
    cue: Cue
    before: str
    after: str = ""
    cites: frozenset[str] = frozenset()
    recalls: frozenset[str] = frozenset()
    quotes: bool = False
    hint: str = ""
    waived: str = ""
    justifies: Passage | None = None
    notes: list[BraceNote] = field(default_factory=list)
    sentence: Sentence = field(default_factory=Sentence)
    position: int = 0
    is_afterthought: bool = False
    settings: tuple[Block, ...] = ()

    @cached_property
    def around(self) -> tuple[str, str]:
        """The words of its sentence before it and after it. Another display ends them."""
        if self.hint:
            return "", ""
        is_over = self.formula.display and self.ends_sentence
        return self.sentence.before(self.position), "" if is_over else self.sentence.after(self.position)

    @property
    def words_between(self) -> list[tuple[str, str]]:
        """For each clause, the words of its sentence from the clause before it, and up to the one after it."""
        before, after = ("", "") if self.hint else self.sentence.stretches[self.position : self.position + 2]
        leads = [clause.lead for clause in self.clauses]
        words = [f"{before} {' '.join(leads[:1])}", *leads[1:], "" if self.ends_sentence else after]
        return list(pairwise(words))[: len(leads)]

    @property
    def describing(self) -> tuple[str, str]:
        """The words next to it, or next to the list of which it is an item."""
        noun, predicate = of_whole_list(*self.around)
        return noun or self.before, predicate or self.after

    @cached_property
    def is_in_passing(self) -> bool:
        """Whether it is inline, in a sentence that gives an example, lists cases or disposes of one."""
        if self.formula.display or self.hint:
            return False
        if prose.follows_example(self.around[0]):
            return True
        if self.cue is Cue.DEFINES:
            return False
        if prose.lists_cases(self.sentence.words):
            return True
        is_disposed = self.sentence.supposes and self.cue is not Cue.ASSUMES and prose.disposes(self.sentence.words)
        is_special = self.cue in (Cue.SUPPOSES, Cue.EXPLAINS) and prose.specialises(self.sentence.stretches[0])
        return is_disposed or (is_special and bool(self.theorem)) or prose.gives_example(self.sentence.stretches[0])

    @cached_property
    def is_in_example(self) -> bool:
        return prose.gives_example(self.sentence.stretches[0]) or any(scope.name == "example" for scope in self.scopes)

    @cached_property
    def theorem(self) -> Block | None:
        """The theorem in whose statement it stands. A proof may stand within its theorem, and is no part of that."""
        inner = [scope for scope in self.scopes if scope.kind in ("theorem", "proof")]
        return inner[-1] if inner and inner[-1].kind == "theorem" else None

    @property
    def is_hedged(self) -> bool:
        """Whether its sentence, or words within it, say that it is not to be taken to the letter."""
        within = (clause.lead for clause in self.clauses)
        return any(map(prose.hedges, (self.sentence.words, *within)))

    @property
    def is_inline_equation(self) -> bool:
        return not self.formula.display and any(sign == "=" for clause in self.clauses for sign, _ in clause.signs)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(side.names for clause in self.clauses for side in clause.sides))

    @property
    def follows_with(self) -> bool:
        return self.before.split()[-1:] == ["with"]

    @property
    def gives_law(self) -> bool:
        return any(sign == "~" for clause in self.clauses for sign, _ in clause.signs)

    @property
    def ends_sentence(self) -> bool:
        return bool(self.formula.tokens) and self.formula.tokens[-1].text == "."

    @property
    def item(self) -> Block | None:
        """The item of a list in which it stands. That is as a rule a case, or a numbered step."""
        return next((scope for scope in reversed(self.scopes) if scope.kind == "item"), None)

    @property
    def is_in_algorithm(self) -> bool:
        return any(scope.kind == "aside" and scope.name.startswith("algo") for scope in self.scopes)


def passages(document: Document) -> list[Passage]:
    walk = _Walk(Vocabulary.of(document.formulas()))
    walk.theorems = {label: each for each in _blocks(document) if each.kind == "theorem" for label in each.labels}
    walk.scope(document.root, (), Usage())
    return walk.found


def _blocks(document: Document) -> list[Block]:
    return [part for part in document.root.walk() if isinstance(part, Block)]


def _proved_in(scopes: tuple[Block, ...]) -> Block | None:
    return next((scope.proves for scope in reversed(scopes) if scope.proves), None)


def _clauses(formula: TexFormula, known: Vocabulary) -> list[Clause]:
    try:
        return clauses(formula, known)
    except (Unread, RecursionError) as reason:
        why = str(reason) if isinstance(reason, Unread) else "it is nested too deeply"
        position = next((k for k, token in enumerate(formula.tokens) if token.text == "="), None)
        if position is None:
            return [Clause(sides=[NOTHING])]
        return [Clause(sides=[Node("unread", why)] * 2, signs=[("=", (position, position + 1))])]


@dataclass
class _Walk:
    vocabulary: Vocabulary
    found: list[Passage] = field(default_factory=list)
    inline: dict[tuple[object, ...], list[Clause]] = field(default_factory=dict)
    paragraph: int = 0
    sentence: Sentence = field(default_factory=Sentence)
    cue: Cue = Cue.NONE
    words: str = ""
    cites: set[str] = field(default_factory=set)
    recalled: dict[Block | None, frozenset[str]] = field(default_factory=dict)
    """By the theorem whose proof refers to them."""
    quotes: bool = False
    waived: str = ""
    last: Passage | None = None
    shown: Passage | None = None
    """The last display, while the text after it may still give its reasons."""
    since: str = ""
    """The words since that display."""
    theorems: dict[str, Block] = field(default_factory=dict)
    adopted: dict[Block, tuple[Block, ...]] = field(default_factory=dict)
    """For a theorem, those whose hypotheses it takes over."""
    concluded: dict[Block, Sentence] = field(default_factory=dict)
    """The sentence of the first displayed conclusion of each theorem."""

    def scope(self, scope: Block, outer: tuple[Block, ...], usage: Usage) -> None:
        if scope.kind == "document" or (scope.kind == "section" and not (usage.wider and usage.wider.wider)):
            usage = Usage(wider=usage)
        if scope.kind != "block":
            self._end_sentence()
        for part in scope.parts:
            self._part(part, (*outer, scope), usage)
        if scope.kind != "block":
            self._end_sentence()

    def _read(self, formula: TexFormula) -> list[Clause]:
        """Inline formulas come again and again."""
        if formula.display:
            return _clauses(formula, self.vocabulary)
        key = tuple((token.text, token.kind, token.macro) for token in formula.tokens)
        if key not in self.inline:
            self.inline[key] = _clauses(formula, self.vocabulary)
        return self.inline[key]

    def _with_adopted(self, theorems: list[Block]) -> list[Block]:
        return list(dict.fromkeys(each for theorem in theorems for each in (theorem, *self.adopted.get(theorem, ()))))

    def _end_sentence(self) -> None:
        self.paragraph += 1
        self.sentence = Sentence()
        self.cue, self.words, self.cites, self.quotes, self.last = Cue.NONE, "", set(), False, None
        self.shown = None

    def _justified(self) -> Passage | None:
        """The display of whose steps the present sentence gives a reason."""
        *earlier, sentence = [each for each in prose.sentences(self.since + "§") if each.strip(" ,\n")]
        is_first = not earlier and self.shown and not self.shown.ends_sentence
        is_reason = prose.looks_back(sentence if is_first else f"§ {sentence}")
        return self.shown if is_reason and len(earlier) < _MOST_SENTENCES else None

    def _part(self, part: Part, scopes: tuple[Block, ...], usage: Usage) -> None:
        if isinstance(part, Block):
            kept = self.cue, self.words
            self.scope(part, scopes, usage)
            if part.kind == "aside":
                self.cue, self.words = kept
        elif isinstance(part, Prose):
            self._prose(part.text)
        elif isinstance(part, CrossReference):
            self.cites |= set(part.keys) if part.kind == "ref" else set()
            if part.kind == "ref" and (theorem := _proved_in(scopes)):
                self.recalled[theorem] = self.recalled.get(theorem, frozenset()).union(part.keys)
            self.quotes |= part.kind == "cite"
            if scopes[-1].kind == "theorem" and prose.adopts_hypotheses(self.words):
                others = [self.theorems[key] for key in part.keys if key in self.theorems]
                self.adopted[scopes[-1]] = tuple(self._with_adopted(others))
            if part.kind == "ref" and (justified := self._justified()):
                justified.cites |= set(part.keys)
        elif isinstance(part, Hint):
            self._hint(part, scopes, usage)
        else:
            self._formula(part, scopes, usage)

    def _prose(self, text: str) -> None:
        self.paragraph += text.count("\n")
        if prose.turns_to_another_case(text):
            self._end_case()
        elif prose.turns_to_the_general_case(text) and prose.last_sentence(text)[1]:
            self.paragraph += 2
        self.words += text
        self.since += text if self.shown else ""
        if len(self.since) > _LONGEST_REASON:
            self.shown, self.since = None, ""
        if self.last:
            self.last.after += text
        first, *later = prose.sentences(text)
        self.sentence.add_words(first)
        if later:
            self.cites, self.quotes, self.sentence = set(), False, Sentence(later[-1:])

    def _end_case(self) -> None:
        """What was last supposed holds no longer."""
        supposed = [
            passage for passage in self.found[-_LONGEST_CASE:] if passage.cue is Cue.ASSUMES and not passage.hint
        ]
        for passage in supposed[-1:]:
            passage.cue = Cue.SUPPOSES
        self.paragraph += 2

    def _hint(self, hint: Hint, scopes: tuple[Block, ...], usage: Usage) -> None:
        if hint.verb in hints.WAIVING:
            self.waived = hint.verb
        elif hint.verb in hints.VERBS:
            cue, read = _HINTED.get(hint.verb, Cue.NONE), self._read(hint.formula)
            self.found.append(Passage(hint.formula, read, scopes, usage, self.paragraph, cue, "", hint=hint.verb))

    def _leave_quantifier(self, formula: TexFormula) -> None:
        """What follows "for all `x`," is no part of that condition: it is assumed, defined or claimed."""
        opening = next((each for each in reversed(self.sentence.stretches[-4:-1]) if not prose.is_joining(each)), "")
        if not prose.is_universal(opening) or not prose.leaves_quantifier(self.words) or not self.last:
            return
        first = next(iter(self._read(formula)), Clause())
        is_binder = (
            not first.signs or first.signs[0][0] == "in" or all(side.size <= _LARGEST_BOUND for side in first.sides)
        )
        if self.last.cue is not Cue.SUPPOSES or self.last.formula.display or (is_binder and not formula.display):
            return
        if (outer := prose.cue_before_quantifier(opening)) is not Cue.NONE:
            self.cue = outer
        elif self.cue is Cue.SUPPOSES and (self.last.theorem or not first.signs or first.signs[0][0] != "="):
            self.cue = Cue.DERIVES

    def _formula(self, formula: TexFormula, scopes: tuple[Block, ...], usage: Usage) -> None:
        is_over = (
            formula.display and self.cue in (Cue.SUPPOSES, Cue.EXPLAINS) and self.last and not self.last.formula.display
        )
        # In "for all $x$, $$...$$" the display is no part of the condition.
        self.cue = prose.cue(self.words, Cue.NONE if is_over else self.cue)
        if formula.display and self.cue is Cue.SUPPOSES and prose.ends_clause(self.words):
            self.cue = Cue.DERIVES
        self._leave_quantifier(formula)
        if self.cue in (Cue.DEFINES, Cue.ASSUMES) and self.sentence.formulas:
            words = self.sentence.words
            if (formula.display and prose.ends_participle(words) and prose.cue(self.words) is Cue.NONE) or (
                any(scope.kind == "theorem" for scope in scopes[-3:]) and prose.asserts_existence(words)
            ):
                self.cue = Cue.STATES
        cites = frozenset(self.cites | {token.text for token in formula.tokens if token.kind == "ref"})
        quotes = self.quotes or any(token.kind == "cite" for token in formula.tokens)
        self.last = Passage(formula, self._read(formula), scopes, usage, self.paragraph, self.cue, self.words)
        self.last.cites, self.last.quotes, self.words = cites, quotes, ""
        self.last.recalls = self.recalled.get(_proved_in(scopes), frozenset())
        self.last.sentence, self.last.position = self.sentence, len(self.sentence.formulas)
        self.sentence.add_formula(len(self.found), formula.display)
        proved = self._with_adopted([scope.proves for scope in scopes if scope.proves])
        self.last.settings = (*proved, *(each for scope in scopes for each in self.adopted.get(scope, ())))
        if theorem := self.last.theorem:
            self.last.is_afterthought = self.concluded.get(theorem, self.sentence) is not self.sentence
            if formula.display and self.cue in (Cue.DERIVES, Cue.NONE):
                self.concluded.setdefault(theorem, self.sentence)
        self.sentence.supposes |= self.cue is Cue.SUPPOSES and not prose.is_universal(self.last.before)
        self.found.append(self.last)
        if not formula.display:
            self.last.justifies = self._justified()
            self.since += "§" if self.shown else ""
        else:
            self.shown, self.since = self.last, ""
            with suppress(Unread, RecursionError):
                self.last.notes = list(brace_notes(formula, self.vocabulary))
            self.last.waived, self.waived = self.waived, ""
            self.cites, self.quotes = set(), False
            if self.last.ends_sentence:
                self.cue = Cue.NONE
