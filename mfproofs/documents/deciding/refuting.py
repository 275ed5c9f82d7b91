"""When a step that has a counterexample is called wrong, and with which repair.

A counterexample alone shows only that the step needs more than was read. It is refuted if a small edit of it is
proved, or if it has no names of which anything is left unread. No other reading of it may look true.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, takewhile

from mfproofs.documents.deciding import remainders, search, slips
from mfproofs.documents.deciding.attempts import NEARLY_ALL, Attempt, Provers
from mfproofs.documents.deciding.credibility import (
    are_unrelated,
    is_credible,
    is_fair,
    is_plain_name,
    is_unexplained,
    ordered,
)
from mfproofs.documents.deciding.cruxes import crux
from mfproofs.documents.deciding.fallacies import fallacies
from mfproofs.documents.deciding.gaps import is_beyond_excuse
from mfproofs.documents.deciding.posing import Posed, atoms
from mfproofs.documents.deciding.readings import other_readings
from mfproofs.documents.deciding.restating import simplest
from mfproofs.documents.deciding.slips import Slip
from mfproofs.documents.findings import ProblemText, StepDecision, StepVerdict
from mfproofs.documents.formulas import nodes
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ONE, TWO, Node, factors, make, number, terms
from mfproofs.documents.formulas.symbols import SEMIDEFINITE
from mfproofs.documents.jobs import Job, Role
from mfproofs.documents.lowering.analysis import is_series
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import BINDERS, occurrences, relation

_MOST_PROOFS, _MOST_COPIED = 3, 40
_BY_CHANCE = 0.1
"""The share of points at which a false equation may seem true, where both sides are tiny."""

_TIES = 0.3
"""The share of points at which the sides of a reversed inequality may be equal."""

_FEWEST_POINTS = 10
_MOST_WORK, _MOST_NODES = 250_000, 30_000
_MAYBE_CONSTANTS = ("i", "e", "E", r"\mathrm{i}", r"\mathrm{e}", r"\imath")
_LENGTH = re.compile(r"in reals\(([a-zA-Z]\w*)\)")
_NOTES = {
    "integral": "The integrands differ, and the counterexample integrates them over finitely many points.",
    "series": "The terms differ, and the counterexample sums finitely many of them.",
    "extreme": "The counterexample takes the extreme over finitely many points.",
}


def may_refute(job: Job) -> bool:
    """A rounded decimal, a letter that may be a constant, a hedge and an unread part each bar a refutation."""
    goal = job.goal
    operands = [node for node, _ in occurrences(goal) if node.kind in ("name", "number")]
    is_special = any(node.text in _MAYBE_CONSTANTS and node.text in goal.free for node in operands)
    is_rounded = any("." in node.text for node in operands)
    return (
        job.role is Role.CLAIMED
        and goal.text not in SEMIDEFINITE
        and not (is_special or is_rounded or job.is_hedged or "unread" in goal.kinds)
    )


def refuted(attempt: Attempt, provers: Provers) -> StepDecision | None:
    if not is_fair(attempt):
        return None
    is_equation = attempt.job.goal.text in ("=", "∝")
    if is_equation and (attempt.share_true or 0) > _BY_CHANCE:
        # It holds on a whole region, which may be the case in hand.
        return None
    positive = attempt.assuming([sign for sign, term in attempt.written.signs.items() if is_plain_name(term)])
    attempt = positive if positive.share_true is not None else attempt
    if attempt.share_true is None or (is_equation and attempt.share_true > _BY_CHANCE):
        return None
    if not is_equation and len(attempt.sample) < _FEWEST_POINTS:
        return None
    if any(attempt.bears_out_step(reading) for reading in other_readings(attempt.job)):
        return None
    candidates = _affordable(attempt, _slips_of_equation(attempt)) if is_equation else _slips_of_inequality(attempt)
    candidates = chain(candidates, _copied_slips(attempt))
    likely = (slip for slip in candidates if attempt.bears_out_step(slip.step) and is_credible(attempt, slip))
    repairs = ((slip, problem) for slip in likely for problem in _repairs(attempt, slip.step))
    for slip, repaired in islice(repairs, _MOST_PROOFS):
        if provers(repaired).proof:
            decision = _confirmed(attempt, provers)
            return decision and replace(decision, edit=slip.edit, repaired=repaired)
    return _confirmed(attempt, provers) if is_beyond_excuse(attempt) else _by_fallacy(attempt, provers)


def _by_fallacy(attempt: Attempt, provers: Provers) -> StepDecision | None:
    """An equation that would be proved, if one false law were true."""
    goal = attempt.job.goal
    # Under assumed equations, a false law may give the right value by chance.
    if goal.text != "=" or attempt.posed.loose or attempt.posed.assumptions:
        return None
    for fallacy in islice(fallacies(goal), _MOST_COPIED):
        if fallacy.is_excusable and (goal.kinds & set(BINDERS) or not are_unrelated(attempt, fallacy.term.parts[0])):
            continue
        if attempt.bears_out_step(fallacy.step) and any(
            provers(each).proof for each in _repairs(attempt, fallacy.step)
        ):
            decision = _confirmed(attempt, provers)
            return decision and replace(decision, reason=f"{fallacy.note} {decision.reason}".strip())
    return None


def by_other_symbols(job: Job, barred: frozenset[int], provers: Provers) -> StepDecision | None:
    """An edit of a symbol changes which premises bear on the step, so those are sought afresh."""
    said = [premise.relation for premise in job.premises if not premise.needs_proof]
    for slip in islice(slips.stray_gradients(job.goal, said), int(may_refute(job))):
        likely = (each for each in search.attempts(replace(job, goal=slip.step), barred) if each.looks_true)
        for mended in islice(likely, _MOST_PROOFS):
            is_current = not any(job.premises[number].stale for number in mended.posed.used)
            if mended.posed.used and is_current and provers(mended.problem).proof:
                unknown = nodes.replace(job.goal, slip.piece, nodes.name(latex(slip.piece)))
                printed = Attempt(job, replace(mended.posed, goal=mended.posed.rewritten(unknown)), mended.facts)
                with suppress(Misfit):
                    decision = _confirmed(printed, provers)
                    return decision and replace(decision, edit=slip.edit, repaired=mended.problem)
    return None


def by_value(failed: list[Attempt], provers: Provers) -> StepDecision | None:
    """An integral or a series with no free name has a value, of which nothing more could be said."""
    for attempt in (each for each in failed if each.exactly and not each.posed.used and not each.facts):
        job = attempt.job
        binders = [node for node in job.goal.walk() if node.kind in BINDERS]
        has_limits = all(all(node.parts[1:3]) if node.kind == "integral" else is_series(node) for node in binders)
        is_plain = not job.goal.free and has_limits and not any(other_readings(job))
        if is_plain and job.head and may_refute(job) and (outcome := provers(attempt.problem)).refutation:
            return attempt.decision(StepVerdict.REFUTED, outcome)
    return None


def _repairs(attempt: Attempt, step: Node) -> Iterator[ProblemText]:
    """Problems that each imply the edited step."""
    with suppress(Misfit):
        yield attempt.problem_for(step)
        edited = Attempt(attempt.job, replace(attempt.posed, goal=attempt.posed.rewritten(step)), attempt.facts)
        yield from (simpler.problem for simpler in simplest(edited))


def _confirmed(attempt: Attempt, provers: Provers) -> StepDecision | None:
    outcome = provers(attempt.problem)
    lengths = dict.fromkeys(_LENGTH.findall(" ".join(attempt.problem.assume)))
    if not outcome.refutation and " O(" in attempt.problem.claim and lengths:
        # Orders are told apart only between numbers.
        attempt = attempt.assuming([f"{length} == 1" for length in lengths])
        outcome = provers(attempt.problem)
    if not outcome.refutation or not (outcome.refutation.values or " O(" in attempt.problem.claim):
        return None
    notes = " ".join(note for kind, note in _NOTES.items() if kind in attempt.written.stand_ins)
    return attempt.decision(StepVerdict.REFUTED, outcome, notes)


def _affordable(attempt: Attempt, edits: Iterator[Slip]) -> Iterator[Slip]:
    few = islice(edits, _MOST_NODES // attempt.posed.goal.size)
    return takewhile(lambda _: attempt.sample.work + attempt.edge.work < _MOST_WORK, few)


def _slips_of_equation(attempt: Attempt) -> Iterator[Slip]:
    goal = attempt.job.goal
    # No sign or factor gets rid of an unknown that is written just once.
    if not _has_lone_unknown(attempt):
        yield from slips.plain(goal)
        yield from slips.misplaced(goal)
        yield from slips.reordered(goal) if 2 in attempt.lowering.sheet.ranks.values() else ()
    yield from _bounds_for_equation(attempt)
    if remainders.knows_variables(goal, attempt.head):
        # Otherwise what is missing may be part of the constant.
        others = slips.others(goal, _pieces(attempt))
        has_neighbour = any(_may_share_slip(attempt, neighbour) for neighbour in attempt.job.neighbours)
        yield from (slip for slip in others if has_neighbour or is_unexplained(attempt, slip))


def _bounds_for_equation(attempt: Attempt) -> Iterator[Slip]:
    """In a chain of inequalities, an `=` that only applies a bound was meant to be one of them."""
    job, posed = attempt.job, attempt.posed
    signs = {neighbour.text for neighbour in job.neighbours} & {"<=", ">="}
    used = {job.premises[number].relation.text for number in posed.used}
    is_applied = len(posed.used) == 1 and used == signs and not posed.loose and job.goal.text == "="
    if is_applied and (attempt.edge.share_true(attempt.problem.claim) or 0) >= NEARLY_ALL:
        yield slips.with_sign(job.goal, min(signs), "write an inequality")


def _copied_slips(attempt: Attempt) -> Iterator[Slip]:
    if attempt.job.goal.text == "=" and not attempt.posed.loose:
        edits = islice(slips.repeated(attempt.job.goal), _MOST_COPIED)
        yield from (slip for slip in edits if ordered(slip.step.parts[0]) != ordered(slip.step.parts[1]))


def _may_share_slip(attempt: Attempt, neighbour: Node) -> bool:
    is_alike = neighbour.text == "=" and len(Posed(attempt.posed.rewritten(neighbour)).loose) <= 1
    return is_alike and not attempt.bears_out_step(neighbour)


def _has_lone_unknown(attempt: Attempt) -> bool:
    posed = attempt.posed
    if (
        attempt.exactly
        or posed.goal.text == "∝"
        or posed.goal.kinds & {"derivative", "gradient", "remainder", "matrix", "integral"}
    ):
        return False
    counts = Counter(
        node.text for tree in (posed.goal, *posed.assumptions) for node in tree.walk() if node.kind == "name"
    )
    return any(counts[str(key[0] if isinstance(key, tuple) else key).rstrip("_()")] == 1 for key in posed.loose)


def _slips_of_inequality(attempt: Attempt) -> Iterator[Slip]:
    """Many edits make a false bound true. The likeliest make it an equation where its premises are attained."""
    goal, share = attempt.job.goal, attempt.share_true or 0
    at_edge = attempt.edge.share_true(attempt.problem.claim)
    fails_at_edge = at_edge is not None and at_edge <= _BY_CHANCE and not attempt.posed.loose and attempt.posed.used
    if share < _TIES and at_edge:
        yield from slips.reversal(goal)
    may_edit = not _has_lone_unknown(attempt)
    if may_edit and not attempt.posed.assumptions and _splits_into_squares(goal):
        edits = _affordable(attempt, slips.constants(goal))
        yield from (slip for slip in edits if attempt.bears_out_step(slip.step) and _is_sharp(attempt, slip.step))
    if may_edit and (not share or fails_at_edge):
        others = (slip for slip in slips.others(goal, _pieces(attempt)) if is_unexplained(attempt, slip))
        edits = _affordable(attempt, chain(slips.plain(goal), others))
        yield from islice((slip for slip in edits if _is_attained(attempt, slip.step)), 1)
    signs = (slip for slip in slips.plain(goal) if slip.kind == "sign" and _is_within_a_side(slip))
    likely = islice((slip for slip in signs if attempt.bears_out_step(slip.step)), int(may_edit and not share))
    reversal = slips.reversal(goal) if share < _TIES and not at_edge else ()
    yield from chain(likely, reversal) if attempt.posed.used else chain(reversal, likely)


def _ordered_crux(step: Node) -> tuple[Node, ...]:
    """The lesser and the greater side of what is left of an inequality."""
    left_over = crux(step).step
    return left_over.parts[:: 1 if left_over.text in ("<", "<=") else -1]


def _splits_into_squares(step: Node) -> bool:
    """Whether it bounds cross terms by multiples of squares, as Young's inequality does.

    Without any multiple, or under a mean, the cross terms may be known to vanish.
    """
    lesser, greater = _ordered_crux(step)
    if step.text not in ("<=", ">=") or step.kinds & {"moment", "integral"} or greater.kind != "add":
        return False
    squares = [[each.parts[0] for each in factors(term) if each.parts[1:] == (TWO,)] for term in greater.parts]
    bases = [found[-1].parts[0] if found[-1].kind in ("norm", "abs") else found[-1] for found in squares if found]
    parts = set(lesser.walk())
    has_multiple = any(term.kind == "mul" for term in greater.parts)
    return has_multiple and len(set(bases)) == len(squares) and all(parts >= set(terms(base)) for base in bases)


def _is_sharp(attempt: Attempt, step: Node) -> bool:
    lesser, greater = _ordered_crux(step)
    tighter = relation(make("mul", number(10), lesser), "<=", make("mul", number(9), greater))
    with suppress(Misfit):
        return (attempt.sample.share_true(attempt.claim_for(tighter)) or 1) < 1
    return False


def _is_attained(attempt: Attempt, step: Node) -> bool:
    sample = attempt.edge or attempt.sample
    with suppress(Misfit):
        claim = attempt.claim_for(relation(step.parts[0], "=", step.parts[1]))
        return (sample.share_true(claim, hurry=True, roughly=True) or 0) >= NEARLY_ALL
    return False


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
