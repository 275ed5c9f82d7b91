"""When a step that has a counterexample is called wrong, and with which repair.

A counterexample alone shows only that the step needs more than was read. It is refuted if a small edit of it is
proved, or if it has no names of which anything is left unread. No other reading of it may look true.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, takewhile

from mfproofs.documents.deciding import reductions, slips
from mfproofs.documents.deciding.attempts import NEARLY_ALL, Attempt, Provers
from mfproofs.documents.deciding.posing import atoms
from mfproofs.documents.deciding.readings import other_readings
from mfproofs.documents.deciding.slips import Slip
from mfproofs.documents.findings import StepDecision, StepVerdict
from mfproofs.documents.formulas.nodes import ONE, Node, terms
from mfproofs.documents.jobs import Job, Role
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import occurrences
from mfproofs.documents.meaning.ranks import stem

_MOST_PLAIN, _MOST_OTHERS, _MOST_PROOFS = 200, 200, 3
_BY_CHANCE = 0.1
"""The share of points at which a false equation may seem true, where both sides are tiny."""

_MOST_LOOSE = 2
_MOST_WORK = 120_000
_SMALLEST_IDENTITY = 10
_UNKNOWNS = frozenset({"call", "moment", "gradient", "derivative", "integral", "infix", "matrix", "transpose", "inner"})
_MAYBE_CONSTANTS = ("i", "e", r"\mathrm{i}", r"\mathrm{e}", r"\imath")
_NOTES = {
    "integral": "The integrands differ, and the counterexample integrates them over finitely many points.",
    "series": "The terms differ, and the counterexample sums finitely many of them.",
    "extreme": "The counterexample takes the extreme over finitely many points.",
}


def may_refute(job: Job) -> bool:
    """A rounded decimal, a letter that may be a constant, and a part that is unread each put a step beyond refuting."""
    goal = job.goal
    operands = [node for node, _ in occurrences(goal) if node.kind in ("name", "number")]
    is_special = any(node.text in _MAYBE_CONSTANTS and node.text in goal.free for node in operands)
    is_rounded = any("." in node.text for node in operands)
    return job.role is Role.CLAIMED and not (is_special or is_rounded or "unread" in goal.kinds)


def refuted(attempt: Attempt, provers: Provers) -> StepDecision | None:
    if not _is_fair(attempt):
        return None
    is_equation = attempt.job.goal.text in ("=", "∝")
    if is_equation and (attempt.share_true or 0) > _BY_CHANCE:
        # It holds on a whole region, which may be the case in hand.
        return None
    positive = attempt.assuming([sign for sign, term in attempt.written.signs.items() if _is_plain_name(term)])
    attempt = positive if positive.share_true is not None else attempt
    if attempt.share_true is None or attempt.share_true > (_BY_CHANCE if is_equation else 0):
        return None
    if any(_looks_true(attempt, reading) for reading in other_readings(attempt.job)):
        return None
    affordable = takewhile(lambda _: attempt.sample.work < _MOST_WORK, _slips(attempt))
    likely = (slip for slip in affordable if _looks_true(attempt, slip.step))
    for slip in islice((slip for slip in likely if _still_does_something(attempt, slip)), _MOST_PROOFS):
        with suppress(Misfit):
            repaired = attempt.problem_for(slip.step)
            if provers(repaired).proof:
                decision = _confirmed(attempt, provers)
                return decision and replace(decision, edit=slip.edit, repaired=repaired)
    return _confirmed(attempt, provers) if _is_wholly_read(attempt) else None


def _is_plain_name(term: Node) -> bool:
    return bool(stem(term)) and term.kind != "call"


def _is_fair(attempt: Attempt) -> bool:
    """Whether the step was plainly meant to follow from just these premises."""
    job, posed = attempt.job, attempt.posed
    used = [job.premises[number] for number in posed.used]
    if attempt.claims or len(posed.loose) > _MOST_LOOSE or any(premise.stale for premise in used):
        return False
    if "unread" in attempt.written.stand_ins or not reductions.is_exact(posed.goal, attempt.head):
        return False
    if job.goal.text not in ("=", "∝") and any(each.relation.text == "=" and not each.given for each in used):
        # An equation that was derived may belong to another case.
        return False
    if job.head:
        return True
    if job.goal.text not in ("=", "∝") and (posed.assumptions or not all(side.names for side in job.goal.parts)):
        # It may name an event or a case, or be the contradiction that a proof is after.
        return False
    if not used:
        return job.goal.size >= _SMALLEST_IDENTITY or not job.goal.names
    return job.derived or any(premise.near for premise in used)


def _confirmed(attempt: Attempt, provers: Provers) -> StepDecision | None:
    outcome = provers(attempt.problem)
    if not outcome.refutation or not (outcome.refutation.values or " O(" in attempt.problem.claim):
        return None
    notes = " ".join(note for kind, note in _NOTES.items() if kind in attempt.written.stand_ins)
    return attempt.decision(StepVerdict.REFUTED, outcome, notes)


def _looks_true(attempt: Attempt, step: Node) -> bool:
    try:
        share = attempt.sample.share_true(attempt.claim_for(step), hurry=True)
    except Misfit:
        return False
    return share is not None and share >= (NEARLY_ALL if step.text in ("=", "∝") else 1)


def _slips(attempt: Attempt) -> Iterator[Slip]:
    goal = attempt.job.goal
    plain = list(islice(slips.plain(goal), _MOST_PLAIN))
    if goal.text not in ("=", "∝"):
        tight = (slip for slip in plain if _looks_true(attempt, Node("relation", "=", slip.step.parts)))
        signs = (
            slip for slip in plain if slip.kind == "sign" and attempt.posed.assumptions and _is_within_a_side(slip)
        )
        yield from chain(tight, signs, slips.reversal(goal))
        return
    yield from plain
    others = (slip for slip in slips.others(goal, _pieces(attempt)) if _is_unexplained(attempt, slip))
    yield from islice(others, _MOST_OTHERS)


def _is_within_a_side(slip: Slip) -> bool:
    """To negate a whole side of an inequality between positive terms always gives a true one, and shows nothing."""
    return all(side.kind != "neg" for side in slip.step.parts)


def _pieces(attempt: Attempt) -> list[Node]:
    """What stands in one place alone, the limits of sums, 1, and then the other unknowns and small terms."""
    posed = attempt.posed
    found = {key: atom for tree in (posed.goal, *posed.assumptions) for key, atom in atoms(tree).items()}
    limits = [node.parts[2] for node in posed.goal.walk() if node.kind == "range" and node.parts[2].kind == "name"]
    summands = [term for node in posed.goal.walk() if node.kind == "add" for term in terms(node) if 1 < term.size < 7]
    loose = [atom for key, atom in found.items() if key in posed.loose]
    small = [term.parts[0] if term.kind == "neg" else term for term in summands]
    functions = [node for node in posed.goal.walk() if node.kind == "function" and node.size < 6]
    return list(dict.fromkeys([*loose, *limits, ONE, *found.values(), *small, *functions]))


def _ordered(node: Node) -> Node:
    node = node.map(_ordered)
    if node.kind == "power" and node.parts[1] == ONE:
        return node.parts[0]
    if node.kind not in ("add", "mul"):
        return node
    flat = [
        leaf
        for part in node.parts
        for leaf in (part.parts if part.kind == node.kind else [part])
        if leaf != ONE or node.kind == "add"
    ]
    return flat[0] if len(flat) == 1 else Node(node.kind, "", tuple(sorted(flat, key=repr)))


def _still_does_something(attempt: Attempt, slip: Slip) -> bool:
    """If a step says nothing once it is edited, then the change was the very point of the step."""
    left, right = map(_ordered, attempt.posed.rewritten(slip.step).parts)
    is_restated = any({left, right} == set(map(_ordered, each.parts)) for each in attempt.posed.assumptions)
    if slip.kind in ("index", "limit") and "expectation" in attempt.written.stand_ins:
        # Variables may have the same law.
        return False
    if left != right and not is_restated:
        return True
    if slip.kind == "sign" and attempt.written.stand_ins & {"expectation", "integral", "extreme"}:
        # A law or a domain may be symmetric.
        return False
    is_large = left.size >= _SMALLEST_IDENTITY or bool(attempt.job.head and attempt.posed.used)
    return slip.kind in ("sign", "number") and slip.step.text == "=" and is_large


def _is_unexplained(attempt: Attempt, slip: Slip) -> bool:
    """Whether no fact that was left unread or unused could make a term vanish, or two names equal."""
    job, piece = attempt.job, slip.piece
    if (
        piece.kinds & _UNKNOWNS
        or "expectation" in attempt.written.stand_ins
        or (slip.kind == "dropped" and "fold" in piece.kinds)
    ):
        return False
    if slip.kind == "name" and _differ_in_case(*piece.parts) and piece.parts[0].text in attempt.posed.loose:
        return True
    defined = {
        stem(p.relation.parts[0])
        for n, p in enumerate(job.premises)
        if n not in attempt.posed.used and p.relation.text == "="
    }
    operands = {stem(node) for node, _ in occurrences(piece)} - {""}
    if slip.kind == "name" and (not operands.isdisjoint(defined) or attempt.posed.rewritten(piece) != piece):
        return False
    limits = {text for node in attempt.posed.goal.walk() if node.kind == "range" for text in node.parts[2].names}
    if slip.kind == "name" and piece.parts[0].text in set(job.strays) - limits:
        # It may be defined in words.
        return False
    return ({key.rstrip("_") for key in operands} - limits).isdisjoint(job.constrained)


def _is_wholly_read(attempt: Attempt) -> bool:
    """Only numbers are beyond all doubt."""
    goal = attempt.job.goal
    return not goal.names and not attempt.posed.used and bool(attempt.job.head)


def _differ_in_case(first: Node, second: Node) -> bool:
    return first.kind == second.kind == "name" and first.text.swapcase() == second.text
