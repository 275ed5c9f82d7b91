"""When a step that has a counterexample is called wrong, and with which repair.

A counterexample alone shows only that the step needs more than was read. It is refuted if a credible edit mends it, or
if it has no names of which anything is left unread. No other reading of it may look true.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile

from mfproofs.documents.deciding import hypotheses, search
from mfproofs.documents.deciding.alarms import slips
from mfproofs.documents.deciding.alarms.credibility import are_unrelated
from mfproofs.documents.deciding.alarms.fairness import is_fair, is_plain_name, may_refute
from mfproofs.documents.deciding.alarms.fallacies import fallacies
from mfproofs.documents.deciding.alarms.gaps import is_beyond_excuse
from mfproofs.documents.deciding.alarms.mending import BY_CHANCE, mendings
from mfproofs.documents.deciding.alarms.readings import other_readings
from mfproofs.documents.deciding.alarms.sites import Slip
from mfproofs.documents.deciding.attempts import Attempt, Provers
from mfproofs.documents.deciding.restating import simplest
from mfproofs.documents.findings import ProblemText, StepDecision, StepVerdict
from mfproofs.documents.formulas import nodes
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.analysis import is_series
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import BINDERS
from mfproofs.provers.outcome import Outcome

_MOST_PROOFS, _MOST_EDITS, _MOST_FALLACIES, _MOST_SUSPECTS = 3, 8, 40, 3
_FEWEST_POINTS = 10
_LENGTH = re.compile(r"in reals\(([a-zA-Z]\w*)\)")
_NOTES = {
    "integral": "The integrands differ, and the counterexample integrates them over finitely many points.",
    "series": "The terms differ, and the counterexample sums finitely many of them.",
    "extreme": "The counterexample takes the extreme over finitely many points.",
}


def by_slip(job: Job, alone: list[Attempt], ranked: list[Attempt], provers: Provers) -> StepDecision | None:
    """The step is held to no premises, and then to the few of the `ranked` sets that it was likeliest to rest on."""
    if not may_refute(job) or any(each.lacks_only_conditions for each in ranked):
        return None
    suspects = list(islice(_suspects(ranked), _MOST_SUSPECTS))
    for attempt in chain(alone, suspects, *map(hypotheses.normalised, [*alone[:1], *suspects])):
        with suppress(Misfit):
            if decision := provers.diagnose(attempt, partial(refuted, attempt, provers)):
                return decision
    return None


def _suspects(ranked: list[Attempt]) -> Iterator[Attempt]:
    """A set that leaves more loose than the best one was not meant, and a bound does nothing for an equation.

    One that accounts for every unknown of an equation comes first, however many premises that takes.
    """
    tightest = [each for each in ranked if len(each.posed.loose) <= len(ranked[0].posed.loose) + 1]
    if tightest and tightest[0].job.goal.text != "=":
        yield from filter(is_fair, tightest[: 2 * _MOST_SUSPECTS])
        return
    seen = set()
    for attempt in chain(islice(filter(_is_closed, tightest), _MOST_SUSPECTS - 1), tightest):
        equations = frozenset(each for each in attempt.posed.assumptions if each.text not in INEQUALITIES)
        if (key := (attempt.posed.goal, equations, attempt.exactly)) not in seen and is_fair(attempt):
            seen.add(key)
            yield attempt


def _is_closed(attempt: Attempt) -> bool:
    """Whether no unknown of its claim stands just once in the claim and the assumed equations."""
    problem = attempt.problem
    words = Counter(re.findall(r"\w+", " ".join([problem.claim, *(each for each in problem.assume if "==" in each)])))
    return all(words[key] != 1 for key in attempt.written.terms)


def refuted(attempt: Attempt, provers: Provers) -> StepDecision | None:
    if not is_fair(attempt) or not (failing := _plainly_failing(attempt)):
        return None
    if any(failing.bears_out_step(reading) for reading in other_readings(failing.job)):
        return None
    unproved = None
    # A sum of two terms is also its double, so some edits look true only at the lengths that were sampled.
    repairs = (
        (slip, each) for slip in islice(mendings(failing), _MOST_EDITS) for each in _tried(failing, slip, provers)
    )
    for slip, (repaired, outcome) in islice(repairs, _MOST_PROOFS):
        if outcome.proof:
            decision = _confirmed(failing, provers)
            return decision and replace(decision, edit=slip.edit, repaired=repaired)
        # No index is left idle on purpose. The counterexample must be to the step, and not to a premise's condition.
        if slip.kind == "binding" and not failing.debts:
            unproved = f"After one edit ({slip.edit.description}) it holds at sample points, though that is not proved."
    if unproved:
        return _confirmed(failing, provers, unproved)
    return _confirmed(failing, provers) if is_beyond_excuse(failing) else _by_fallacy(failing, provers)


def _plainly_failing(attempt: Attempt) -> Attempt | None:
    """With its names positive if they can be. An equation that holds on a whole region may be the case in hand.

    A step that states a sign rests on the signs of its names, so none is guessed for it.
    """
    goal = attempt.job.goal
    states_sign = goal.text in INEQUALITIES and nodes.ZERO in goal.parts
    signs = () if states_sign else attempt.written.signs.items()
    positive = attempt.assuming([sign for sign, term in signs if is_plain_name(term)])
    sampled = [each for each in (positive, attempt) if each.share_true is not None]
    if goal.text in ("=", "∝"):
        return sampled[0] if sampled and all((each.share_true or 0) <= BY_CHANCE for each in sampled) else None
    is_enough = (each for each in sampled if len(each.sample) >= _FEWEST_POINTS)
    return next((each for each in is_enough if (each is positive and not states_sign) or not each.share_true), None)


def _by_fallacy(attempt: Attempt, provers: Provers) -> StepDecision | None:
    """An equation that would be proved, if one false law were true."""
    goal = attempt.job.goal
    # Under assumed equations, a false law may give the right value by chance.
    if goal.text != "=" or attempt.posed.loose or attempt.posed.assumptions:
        return None
    for fallacy in islice(fallacies(goal), _MOST_FALLACIES):
        if fallacy.is_excusable and (goal.kinds & set(BINDERS) or not are_unrelated(attempt, fallacy.term.parts[0])):
            continue
        if attempt.bears_out_step(fallacy.step) and any(
            provers(each).proof for each in _repairs(attempt, fallacy.step)
        ):
            return _confirmed(attempt, provers, fallacy.note)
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


def _tried(attempt: Attempt, slip: Slip, provers: Provers) -> Iterator[tuple[ProblemText, Outcome]]:
    """The problems of an edit with the provers' answers, until one has a counterexample."""
    answers = ((problem, provers(problem)) for problem in _repairs(attempt, slip.step))
    return takewhile(lambda answer: not answer[1].refutation, answers)


def _repairs(attempt: Attempt, step: Node) -> Iterator[ProblemText]:
    """Problems that each imply the edited step."""
    with suppress(Misfit):
        edited = Attempt(attempt.job, replace(attempt.posed, goal=attempt.posed.rewritten(step)), attempt.facts)
        has_lost_names = not attempt.job.goal.free <= step.free
        yield edited.problem if has_lost_names and edited.looks_true else attempt.problem_for(step)
        yield from (simpler.problem for simpler in simplest(edited))


def _confirmed(attempt: Attempt, provers: Provers, why: str = "") -> StepDecision | None:
    outcome = provers(attempt.problem)
    lengths = dict.fromkeys(_LENGTH.findall(" ".join(attempt.problem.assume)))
    if not outcome.refutation and " O(" in attempt.problem.claim and lengths:
        # Orders are told apart only between numbers.
        attempt = attempt.assuming([f"{length} == 1" for length in lengths])
        outcome = provers(attempt.problem)
    if not outcome.refutation or not (outcome.refutation.values or " O(" in attempt.problem.claim):
        return None
    notes = (note for kind, note in _NOTES.items() if kind in attempt.written.stand_ins)
    return attempt.decision(StepVerdict.REFUTED, outcome, " ".join([why, *notes]))
