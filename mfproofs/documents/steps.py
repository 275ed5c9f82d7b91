r"""The steps of a document, each with the job that decides it, and the way back from a decision to the source.

>>> from mfproofs.documents.deciding.decide import decide_step
>>> from mfproofs.documents.loading import parse
>>> paper = parse(r"\[ (a + b)^2 - b^2 = a^2 + ab \]")
>>> [step] = steps(paper)
>>> found = finding(paper, step, decide_step(step.job))
>>> print(found.decision.verdict, found.repair.latex)
refuted 2 ab
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from mfproofs.documents import MARKDOWN
from mfproofs.documents.context.domains import why_not_real
from mfproofs.documents.context.lexicons import Lexicons
from mfproofs.documents.context.library import Library
from mfproofs.documents.context.links import Link, RelationChain
from mfproofs.documents.context.passages import Passage
from mfproofs.documents.context.premises import premises_for
from mfproofs.documents.context.prose import Cue
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.statements import contents
from mfproofs.documents.findings import Finding, Ground, StepDecision, StepVerdict
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import NOTHING, Node, Span
from mfproofs.documents.jobs import Job, Role
from mfproofs.documents.model import Document, FileSpan, TexFormula, span
from mfproofs.documents.repairs import repair


@dataclass(frozen=True)
class PaperStep:
    """A link of a display. `place` is that of its relation sign, and `premises` those of its job's premises."""

    place: FileSpan
    formula: TexFormula
    relation: str
    left: FileSpan
    right: FileSpan
    job: Job = field(repr=False)
    premises: tuple[FileSpan, ...] = field(repr=False)


def steps(document: Document) -> list[PaperStep]:
    return list(each_step(document))


def each_step(document: Document, is_wanted: Callable[[FileSpan], bool] = bool) -> Iterator[PaperStep]:
    """In the order of reading, those whose relation signs stand at places that are wanted. Each is posed when due."""
    read = contents(document)
    library, lexicons = Library(read), Lexicons(read)
    place_of = cache(_place_of)

    @cache
    def posed(link: Link) -> tuple[Job, list[PlacedPremise]]:
        chain = link.chain
        if link.role is Role.GIVEN and not library.may_follow(link):
            return Job(link.relation, link.role, link.why, lexicon=lexicons.of(link, [])), []
        sources = premises_for(library, link)
        names = link.relation.names.union(*(source.premise.relation.names for source in sources))
        lexicon = lexicons.of(link, sources)
        domains = lexicons.domains(link, lexicon)
        is_loose = link.passage.is_hedged or (read.constants_change and not link.relation.free.isdisjoint("cC"))
        stance = read.stances[link.passage]
        job = Job(
            link.relation,
            Role.STATED if link.role is Role.GIVEN else link.role,
            link.why,
            head=chain.links[0].relation.parts[0] if link.position else NOTHING,
            neighbours=(_relation_at(chain, link.position - 1), _relation_at(chain, link.position + 1)),
            derived=chain.is_implied or chain.cue is Cue.DERIVES or bool(link.passage.cites),
            is_in_case=link.passage.sentence.supposes,
            premises=tuple(source.premise for source in sources),
            lexicon=lexicon,
            constrained=lexicons.constrained(link, names),
            strays=lexicons.strays(link),
            base_is_open=read.base_is_open,
            is_hedged=is_loose or stance.is_absurd or stance.has_unnamed_value or not stance.is_asserted,
            why_not_real=why_not_real(link.relation, domains),
        )
        return job, sources

    def step(link: Link) -> PaperStep:
        job, sources = posed(link)
        support = tuple(
            tuple(posed(each)[0] for each in source.links if each.role is not Role.GIVEN) for source in sources
        )
        formula, places = link.passage.formula, tuple(place_of(each.passage, each.links) for each in sources)
        return PaperStep(
            _sign(link), formula, link.relation.text, _left(link), _right(link), replace(job, support=support), places
        )

    links = [link for chain in read.chains if not chain.is_note for link in chain.links]
    shown = [link for link in links if link.passage.formula.display and link.passage.waived != "skip"]
    shown = [link for link in shown if is_wanted(_sign(link))]
    order = {formula.place: count for count, formula in enumerate(document.formulas())}
    return map(step, sorted(shown, key=lambda link: (order[link.passage.formula.place], link.sign)))


def _sign(link: Link) -> FileSpan:
    return link.passage.formula.tokens[link.sign[1] - 1].place


def _relation_at(chain: RelationChain, position: int) -> Node:
    return chain.links[position].relation if 0 <= position < len(chain.links) else NOTHING


def _place(formula: TexFormula, stretch: Span | None, otherwise: Span) -> FileSpan:
    return span(formula.tokens[slice(*(stretch or otherwise))] or formula.tokens[slice(*otherwise)])


def _right(link: Link) -> FileSpan:
    return _place(link.passage.formula, link.relation.parts[1].span, link.sign)


def _left(link: Link) -> FileSpan:
    if link.position:
        return _right(link.chain.links[link.position - 1])
    return _place(link.passage.formula, link.relation.parts[0].span, link.sign)


def _place_of(passage: Passage, links: tuple[Link, ...]) -> FileSpan:
    if not links:
        return span(passage.formula.tokens)
    first, last = _left(links[0]), _right(links[-1])
    return first._replace(end=last.end) if first.file == last.file and first.start <= last.end else last


def finding(document: Document, step: PaperStep, decision: StepDecision) -> Finding:
    def shown(number: int) -> str:
        typed, premise = " ".join(document.source(step.premises[number]).split()), step.job.premises[number]
        return latex(premise.relation) if premise.is_implicit else typed

    uses = tuple(
        Ground(step.premises[number], shown(number), number not in decision.unproved) for number in decision.uses
    )
    mended = repair(document, step.formula.tokens, step.place, decision.edit) if decision.edit else None
    return Finding(decision, tuple(dict.fromkeys(uses)), mended, _hint(decision, step.place))


def _hint(decision: StepDecision, place: FileSpan) -> str:
    comment = "<!-- mfproofs: {} -->" if place.file.lower().endswith(MARKDOWN) else "% mfproofs: {}"
    if decision.verdict is StepVerdict.CONDITIONAL:
        return comment.format("assume " + r", \quad ".join(decision.needs))
    return comment.format("given") if decision.verdict is StepVerdict.UNREAD else ""
