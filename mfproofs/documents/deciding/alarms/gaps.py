"""Equations that no fact about their names could make true, so that they are wrong even if no small edit mends them.

Such is one whose sides are spelt out, and differ by a term or a factor that moves with at most one unknown. It could
hold only at a few values of that unknown, and an author who knew its value would not go on writing it on both sides.
"""

from contextlib import suppress

from mfproofs.documents.deciding.attempts import NEARLY_ALL, Attempt
from mfproofs.documents.deciding.cruxes import crux
from mfproofs.documents.deciding.posing import Posed, atoms
from mfproofs.documents.formulas.nodes import Node, make, name, number, substitute
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import stem

_SPELT_OUT = frozenset(
    {"relation", "name", "number", "constant", "add", "neg", "mul", "div", "power", "function", "sub"}
    | {"fold", "range", "member", "nothing"}
)
_SMALLEST = 20


def is_beyond_excuse(attempt: Attempt) -> bool:
    job = attempt.job
    if attempt.posed.used or attempt.posed.rules or not job.head:
        return False
    if not job.goal.names:
        return not attempt.written.terms
    step = crux(job.goal).step
    left, right = (atoms(side).keys() for side in step.parts)
    if step.text != "=" or not step.kinds <= _SPELT_OUT or step.size < _SMALLEST or left != right:
        return False
    sizes = {text for node in step.walk() if node.kind == "range" for end in node.parts[1:] for text in end.names}
    unknowns = step.free - sizes
    if attempt.written.stand_ins & {"series", "expectation", "integral"} or any(attempt.lowering.sheet.ranks.values()):
        return False
    return any(
        _moves_only_with(attempt, step, text, unknowns) and not _may_be_two_valued(attempt, step, text)
        for text in sorted(unknowns & job.goal.free)
        if _is_left_open(attempt, step, text)
    )


def _is_left_open(attempt: Attempt, step: Node, text: str) -> bool:
    """Whether it is a plain number of which the prose says nothing unread, and no equation gives the value."""
    job = attempt.job
    equations = [premise.relation for premise in job.premises if premise.relation.text == "="]
    is_pinned = any(stem(each.parts[0]) == text or each.free == {text} for each in equations)
    is_plain = all(atoms(side).get(text) == name(text) for side in step.parts)
    return is_plain and not is_pinned and text not in job.constrained


def _moves_only_with(attempt: Attempt, step: Node, text: str, unknowns: frozenset[str]) -> bool:
    left, right = step.parts
    other_left, other_right = substitute(step, {other: name(other + "'") for other in unknowns - {text}}).parts
    claims = (relation(make(kind, left, other_right), "=", make(kind, other_left, right)) for kind in ("add", "mul"))
    return any((_share_true(attempt, claim) or 0) >= NEARLY_ALL for claim in claims)


def _may_be_two_valued(attempt: Attempt, step: Node, text: str) -> bool:
    """A bit or a sign stays in use though it meets an equation."""
    holds = {value for value in (0, 1, -1) if _share_true(attempt, substitute(step, {text: number(value)}))}
    return len(holds) > 1


def _share_true(attempt: Attempt, claim: Node) -> float | None:
    with suppress(Misfit):
        return Attempt(attempt.job, Posed(claim), claims=[claim]).share_true
    return None
