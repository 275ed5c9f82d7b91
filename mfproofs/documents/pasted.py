r"""Pasted LaTeX as one problem in the claim language.

A step of a paper may be tried on a stand-in, such as an opaque name or a finite model of an integral. Here the
problem's verdict goes straight to the user, so the problem is the claim itself, or the text is refused.

>>> from mfproofs.documents.loading import parse
>>> problem_in(parse(r"Let $a > 0$. Then \[ (a + b)^2 = a^2 + 2ab + b^2 > 2ab \]"))
ProblemText(claim='(a + b)**2 == a**2 + 2*a*b + b**2 > 2*a*b', assume=('a > 0',), let={}, random={})
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mfproofs.documents.context.lexicons import Lexicons
from mfproofs.documents.context.library import Library
from mfproofs.documents.context.links import Link
from mfproofs.documents.context.premises import premises_for
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.statements import Contents, contents
from mfproofs.documents.deciding.posing import Posed
from mfproofs.documents.deciding.reductions import antiderivative
from mfproofs.documents.findings import ProblemText
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.jobs import Lexicon, Premise, Role
from mfproofs.documents.lowering.arrays import eigenvalue
from mfproofs.documents.lowering.problems import ProblemBuilder, Written
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root
from mfproofs.documents.model import Block, Document, FileSpan, FormulaRow, Hint, Part, TexFormula, TexToken
from mfproofs.errors import ClaimError

_LOGIC = (r"\iff", r"\impliedby", r"\exists")
_PLAIN_NAMES = ("name", "sub", "label")
_GREEK = (r"\phi", r"\varphi", r"\ell")
_SIGN = r" (?:==|<=|>=|<|>) "


def problem_in(document: Document, assume: Sequence[TexFormula] = (), *, statement: bool = True) -> ProblemText:
    """All the links of a document's formulas as one claim; without `statement`, its one formula as an expression."""
    formulas = list(document.formulas())
    if not formulas:
        raise ClaimError("There is no formula in this LaTeX.")
    parts = document.root.parts if statement else [_equated(formulas[-1])]
    read = _contents(assume, parts)
    claims, hypotheses = _claims_and_hypotheses(read)
    if not claims or not (statement or len(claims) == 1):
        raise ClaimError("This LaTeX states no equation or inequality." if statement else "This is no expression.")
    library = Library(read)
    sources = [s for link in claims for s in premises_for(library, link) if all(each in hypotheses for each in s.links)]
    sources = [source for source in sources if not source.premise.is_implicit]
    premises = _premises(sources, hypotheses, library)
    goals = [antiderivative(link.relation) or link.relation if statement else link.relation.parts[0] for link in claims]
    posed = _assuming(Posed(Node("list", "", tuple(goals))), premises)
    wholes = [PlacedPremise(Premise(link.relation), link.passage) for link in claims]
    lexicon = Lexicons(read).of(claims[-1], [*sources, *wholes])
    said = [known.statement for *_, known in read.properties if known.statement]
    problem = _exactly([*posed.goal.parts, *posed.debts], [*posed.assumptions, *said], lexicon)
    return replace(problem, claim=_chained(problem.claim))


def assumptions_in(formulas: Sequence[TexFormula]) -> tuple[str, ...]:
    """For a claim that is typed in the claim language."""
    read = _contents(formulas, [])
    if any(declaration.rank for *_, declaration in read.declarations):
        raise ClaimError("Declare the arrays of a claim in the claim language in that too: `x in reals(n)`.")
    premises = _premises([], [link for chain in read.chains for link in chain.links], Library(read))
    if not premises:
        return ()
    problem = _exactly([premise.relation for premise in premises], [], Lexicon())
    return (*problem.assume, *_conjuncts(problem.claim))


def _contents(assume: Sequence[TexFormula], parts: Sequence[Part]) -> Contents:
    hints = [Hint("assume", "", formula.tokens, formula.place) for formula in assume]
    document = Document(Block("document", "", FileSpan("", 1, 1, 0, 0), parts=[*hints, *parts]), {})
    read = contents(document)
    _refuse_what_is_lost(read, [*assume, *document.formulas()])
    return read


def _exactly(claims: Sequence[Node], assumptions: Sequence[Node], lexicon: Lexicon) -> ProblemText:
    trees = [*claims, *assumptions]
    calls = [node for tree in trees for node in tree.walk() if node.kind == "call" and not eigenvalue(node)]
    # A word, as in `\operatorname{lcm}`, names a function that its author knows.
    functions = frozenset(
        stem(call) for call in calls if len(letter(stem(call))) == 1 or root(call.parts[0]).text in _GREEK
    )
    try:
        lowering = ProblemBuilder(claims, assumptions, lexicon, exactly=True, functions=functions)
        # An assumption that cannot be written would be left out, so each is first written as a claim.
        _refuse_stand_ins(lowering.written([*claims, *assumptions]))
        written = lowering.written(claims)
    except Misfit as reason:
        raise ClaimError(f"This LaTeX cannot be stated as a claim: {reason}.") from None
    if written.conventions:
        # It loads NumPy and SciPy.
        from mfproofs.documents.deciding.vacuity import is_vacuous

        if is_vacuous(written.problem, written.conventions):
            needs = ", ".join(sorted(written.conventions))
            raise ClaimError(f"The parts of this LaTeX are defined together next to nowhere. They need {needs}.")
    return written.problem


def _equated(formula: TexFormula) -> TexFormula:
    """Only the sides of relations are read, so an expression is set against another."""
    tokens = (*formula.tokens, *(TexToken(text, formula.place) for text in ("=", r"\mathrm", "{", *"value", "}")))
    return TexFormula((FormulaRow((tokens,)),), formula.place, display=True)


def _claims_and_hypotheses(read: Contents) -> tuple[list[Link], list[Link]]:
    chains = [chain for chain in read.chains if not chain.is_condition]
    antecedents = [before for before, chain in pairwise(chains) if chain.is_implied]
    links = [link for chain in read.chains for link in chain.links]
    hypotheses = [link for link in links if link.role is Role.GIVEN or link.chain in antecedents]
    return [link for link in links if link not in hypotheses], hypotheses


def _premises(sources: Sequence[PlacedPremise], hypotheses: Sequence[Link], library: Library) -> list[Premise]:
    """The library picks the likeliest. Whatever else was laid down follows those."""
    every = [
        *(source.premise for source in sources),
        *(Premise(link.relation) for link in hypotheses if link.relation.parts[0].kind != "list"),
        *(source.premise for _, source in library.declared),
    ]
    first = {premise.relation: premise for premise in reversed(every)}
    return [first[relation] for relation in dict.fromkeys(premise.relation for premise in every)]


def _assuming(posed: Posed, premises: Sequence[Premise]) -> Posed:
    """With each premise that bears on the goal, if only through other premises."""
    used = None
    while used != posed.used:
        used = posed.used
        for number, premise in enumerate(premises):
            posed = (number not in posed.used and posed.using(number, premise)) or posed
    return posed


def _refuse_what_is_lost(read: Contents, formulas: Sequence[TexFormula]) -> None:
    signs = [token.text for formula in formulas for token in formula.tokens]
    if signs.count(r"\implies") > 1 or set(signs) & set(_LOGIC):
        raise ClaimError("Pasted LaTeX may have one `\\implies`, and no other logic. Give each implication apart.")
    for node in (node for chain in read.chains for link in chain.links for node in link.relation.walk()):
        if node.kind == "unread":
            raise ClaimError(f"This LaTeX cannot be read: {node.text}.")
    understood = {root(declared.term).text for *_, declared in read.declarations if declared.law}
    understood |= {root(part).text for *_, said in read.independent for part in said.parts}
    understood |= {text for *_, known in read.properties for text in known.statement.names}
    if names := sorted({name for _, said in read.constrained for name in said} - understood):
        raise ClaimError(f"What this LaTeX says of {', '.join(names)} cannot be stated as an equation or inequality.")


def _refuse_stand_ins(written: Written) -> None:
    text = " ".join([written.problem.claim, *written.problem.assume])
    terms = {key: term for key, term in written.terms.items() if re.search(rf"\b{key}\b", text)}
    arrays = {root(term).text for key, term in terms.items() if f"{key}[" in text}
    for key, term in terms.items():
        is_lost_entry = term.kind == "sub" and root(term).text in arrays and f"{key}[" not in text
        if term.kind not in _PLAIN_NAMES or is_lost_entry:
            raise Misfit(f"`{latex(term)}` has no known meaning. Define it, or type the claim in the claim language")
    if written.stand_ins:
        raise Misfit(f"it has no exact form of this {min(written.stand_ins)}. Type it in the claim language")


def _chained(claim: str) -> str:
    """`a == b and b <= c` as `a == b <= c`."""
    links = list(_conjuncts(claim))
    if any(re.search(r"\b(?:or|not|else)\b|!=", link) or len(re.findall(_SIGN, link)) != 1 for link in links):
        return claim
    text = links[0]
    for before, link in pairwise(links):
        shared = re.split(_SIGN, before)[1]
        text += link.removeprefix(shared) if re.split(_SIGN, link)[0] == shared else f" and {link}"
    return text


def _conjuncts(claim: str) -> Iterator[str]:
    start = 0
    for joint in re.finditer(" and ", claim):
        if claim.count("(", start, joint.start()) == claim.count(")", start, joint.start()):
            yield claim[start : joint.start()]
            start = joint.end()
    yield claim[start:]
