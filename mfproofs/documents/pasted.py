r"""Pasted LaTeX as problems in the claim language.

>>> from mfproofs.documents.loading import parse
>>> [problem.claim for problem in problems(parse(r"\[ (a + b)^2 = a^2 + 2ab + b^2 \ge 0 \]"))]
['(a + b)**2 == a**2 + 2*a*b + b**2', 'a**2 + 2*a*b + b**2 >= 0']
"""

from collections.abc import Sequence

from mfproofs.documents.context.lexicons import Lexicons
from mfproofs.documents.context.premises import Library
from mfproofs.documents.context.statements import contents
from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.posing import Posed
from mfproofs.documents.findings import ProblemText
from mfproofs.documents.formulas.nodes import ZERO, Node
from mfproofs.documents.jobs import Job, Role
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.model import Document, Formula, Hint, Row, Scope, Token
from mfproofs.errors import ClaimError


def problems(document: Document, assume: Sequence[Formula] = ()) -> list[ProblemText]:
    """One for each link. A formula with no relation gives one whose claim is that expression."""
    found = _problems(document, assume, list(document.formulas()), is_expression=False)
    if found:
        return found
    equations = [_equated(formula) for formula in document.formulas() if formula.tokens]
    if not equations:
        raise ClaimError("There is no formula in this LaTeX.")
    return _problems(document, assume, equations, is_expression=True)


def _equated(formula: Formula) -> Formula:
    tokens = (*formula.tokens, Token("=", formula.place), Token("0", formula.place))
    return Formula((Row((tokens,)),), formula.place)


def _problems(
    document: Document, assume: Sequence[Formula], formulas: list[Formula], is_expression: bool
) -> list[ProblemText]:
    hints = [Hint("assume", "", formula.tokens, formula.place) for formula in assume]
    shown = [Formula(formula.rows, formula.place, display=True) for formula in formulas]
    read = contents(Document(Scope("document", "", document.root.place, parts=[*hints, *shown]), document.files))
    library, lexicons = Library(read), Lexicons(read)
    found = []
    for link in (
        link for chain in read.chains if not chain.passage.hint and not chain.is_condition for link in chain.links
    ):
        for tree in (
            link.relation,
            *(each.relation for chain in read.chains if chain.passage.hint for each in chain.links),
        ):
            _refuse_unread(tree)
        sources = [s for s in library.for_link(link) if all(each.role is Role.GIVEN for each in s.links)]
        job = Job(
            link.relation, premises=tuple(source.premise for source in sources), lexicon=lexicons.of(link, sources)
        )
        posed = Posed(link.relation)
        for number, premise in enumerate(job.premises):
            posed = (not premise.fact and posed.using(number, premise)) or posed
        facts = tuple(number for number, premise in enumerate(job.premises) if premise.fact)
        is_bare = is_expression and posed.goal.parts[1] == ZERO
        try:
            found.append(Attempt(job, posed, facts, posed.goal.parts[:1] if is_bare else ()).problem)
        except Misfit as reason:
            raise ClaimError(f"This LaTeX cannot be stated as a claim: {reason}.") from None
    return found


def _refuse_unread(tree: Node) -> None:
    for node in tree.walk():
        if node.kind == "unread":
            raise ClaimError(f"This LaTeX cannot be read: {node.text}.")
