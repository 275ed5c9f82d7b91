"""The verdict on one step.

It is tried alone, and then with the likeliest premises. If it does not follow, an ordinary hypothesis is sought before
any edit.
"""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, filterfalse

from mfproofs.documents.deciding import hypotheses, search, setting
from mfproofs.documents.deciding.alarms import refuting
from mfproofs.documents.deciding.alarms.warnings import warnings
from mfproofs.documents.deciding.attempts import Ask, Attempt, Provers, ask_provers
from mfproofs.documents.deciding.posing import Posed
from mfproofs.documents.deciding.restating import restatements
from mfproofs.documents.deciding.vacuity import is_ruled_out, is_vacuous
from mfproofs.documents.findings import StepDecision, StepVerdict
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.symbols import SEMIDEFINITE
from mfproofs.documents.jobs import Job, Role
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.lowering.writer import SIGNS
from mfproofs.documents.support import supported
from mfproofs.provers.outcome import Outcome

SECONDS = 0.5
_MOST_PROOFS, _MOST_SUSPECTS = 2, 3
_SMALL, _DEEPER = 80, 4
"""A step with few nodes that looks true is worth one last try with some times the budget."""

_REMEMBERED, _LARGEST = 2048, 1500
_decided: OrderedDict[tuple[str, frozenset[int], float], StepDecision] = OrderedDict()


def decide_step(job: Job, seconds: float = SECONDS, ask: Ask = ask_provers) -> StepDecision:
    """`seconds` is the budget of each of the few calls of the provers, which all go through `ask`."""
    provers = Provers(ask, seconds)
    return supported(job, lambda job, barred: _remembered(job, barred, provers))


def _remembered(job: Job, barred: frozenset[int], provers: Provers) -> StepDecision:
    key = job.key, barred, provers.seconds
    if key not in _decided:
        if len(_decided) >= _REMEMBERED:
            _decided.popitem(last=False)
        _decided[key] = decide_alone(job, barred, provers)
    return _decided[key]


def decide_alone(job: Job, barred: frozenset[int], provers: Provers) -> StepDecision:
    """Without the `barred` premises, and with the others taken as true."""
    decision = _decide(job, barred, provers)
    return replace(decision, warnings=warnings(job, decision))


def _decide(job: Job, barred: frozenset[int], provers: Provers) -> StepDecision:
    goal = job.goal
    if job.role is Role.GIVEN:
        return StepDecision(StepVerdict.GIVEN, job.why)
    if reason := next(filter(None, map(_why_unread, goal.parts)), ""):
        return StepDecision(StepVerdict.UNREAD, reason)
    if goal.size > _LARGEST:
        decision = StepDecision(StepVerdict.UNDECIDED, f"it has more than {_LARGEST} parts")
    elif job.why_not_real:
        decision = StepDecision(StepVerdict.UNDECIDED, job.why_not_real)
    elif goal.text in (*SIGNS, *SEMIDEFINITE, "∝"):
        decision = _searched(job, barred, provers)
    else:
        decision = StepDecision(StepVerdict.UNDECIDED, f"`{goal.text}` states nothing exact that could be checked")
    if decision.verdict is StepVerdict.PROVED:
        return decision
    if any(premise.restates(goal) for premise in job.premises):
        return StepDecision(StepVerdict.GIVEN, "it repeats a definition or a hypothesis")
    return StepDecision(StepVerdict.GIVEN, job.why) if job.role is Role.STATED else decision


def _why_unread(side: Node) -> str:
    if not side:
        return "a side is missing"
    return side.text if side.kind == "unread" else ""


def _searched(job: Job, barred: frozenset[int], provers: Provers) -> StepDecision:
    failed: list[Attempt] = []
    stuck: list[tuple[Attempt, Outcome]] = []
    for attempt in search.attempts(job, barred):
        if not attempt.looks_true:
            failed.append(attempt)
        elif not (any(_adds_nothing(attempt, other) for other, _ in stuck) or search.contradicts_definitions(attempt)):
            outcome = provers(attempt.problem)
            if outcome.proof and _stands(attempt, provers):
                return attempt.decision(StepVerdict.PROVED, outcome)
            if outcome.proof:
                continue
            if outcome.refutation:
                failed.append(attempt)
            else:
                stuck.append((attempt, outcome))
            if len(stuck) == _MOST_PROOFS:
                break
    in_setting = filterfalse(search.contradicts_definitions, setting.attempts(job, barred))
    for attempt in chain(restatements(stuck[0][0]) if stuck else _unsampled(failed), in_setting):
        if (outcome := provers(attempt.problem)).proof and _stands(attempt, provers):
            return attempt.decision(StepVerdict.PROVED, outcome)
    for attempt, outcome in stuck:
        if attempt.posed.size <= _SMALL and not search.takes_bound_on_trust(attempt):
            deeper = replace(provers, seconds=_DEEPER * provers.seconds)
            if (outcome := deeper(attempt.problem)).proof and _stands(attempt, provers):
                return attempt.decision(StepVerdict.PROVED, outcome)
        unproved = attempt.decision(StepVerdict.UNDECIDED, outcome, "it holds at sample points, but no proof was found")
        return _by_signs_alone(job, failed, provers) or unproved
    if not failed:
        return StepDecision(StepVerdict.UNDECIDED, _obstacle(job))
    first = next((each for each in failed if not each.claims), failed[0]).decision(
        StepVerdict.UNDECIDED, None, "it does not follow from the statements that were read"
    )
    if job.role is Role.STATED:
        return first
    return (
        refuting.by_other_symbols(job, barred, provers) or _diagnosed(job, failed, provers) or replace(first, uses=())
    )


def _by_signs_alone(job: Job, failed: list[Attempt], provers: Provers) -> StepDecision | None:
    """Premises that do not bear on a step may still keep the samples from where a sign is wrong."""
    alone = [each for each in failed if each.posed.goal is job.goal and not (each.posed.used or each.claims)]
    if alone and job.role is not Role.STATED and (signed := hypotheses.with_signs(alone[-1], provers)):
        decision = hypotheses.conditional(*signed, provers)
        return decision if decision and _stands(signed[0], provers) else None
    return None


def _stands(attempt: Attempt, provers: Provers) -> bool:
    """Whether its proof is one of the step."""
    if search.hides_growth(attempt) or is_vacuous(attempt.problem, attempt.written.conventions, attempt.sample):
        return False
    with suppress(Misfit):
        with_all = replace(attempt, facts=attempt.job.facts)
        if with_all.facts != attempt.facts and is_ruled_out(with_all.problem, with_all.written.conventions):
            return False
    with suppress(Misfit):
        return not (repayment := attempt.repayment) or bool(provers(repayment.problem).proof)
    return False


def _adds_nothing(attempt: Attempt, stuck: Attempt) -> bool:
    """An equation that looks true, and was not proved, is no easier with more premises."""
    is_same_form = (bool(attempt.claims), attempt.exactly) == (bool(stuck.claims), stuck.exactly)
    return attempt.job.goal.text == "=" and is_same_form and set(stuck.posed.used) < set(attempt.posed.used)


def _unsampled(failed: list[Attempt]) -> Iterator[Attempt]:
    """The few problems that go to the provers though floats cannot tell whether they hold.

    Their premises must have been met by some point of a finite model, since anything follows from a contradiction.
    """
    met = {(each.posed.used, each.facts) for each in failed if each.share_true is not None}
    untold = [each for each in failed if each.share_true is None and not each.claims]
    alone = [each for each in untold if not each.posed.used and (not each.facts or ((), each.facts) in met)]
    yield from [each for each in alone if search.is_closed(each)][-1:]
    wider = [each for each in untold if each.exactly and each.posed.used and (each.posed.used, each.facts) in met]
    yield from sorted(filter(search.is_closed, wider), key=lambda each: search.cost(each.job, each.posed))[:1]


def _obstacle(job: Job) -> str:
    try:
        return Attempt(job, Posed(job.goal)).problem.claim
    except Misfit as reason:
        return f"it cannot be stated as a claim: {reason}"


def _diagnosed(job: Job, failed: list[Attempt], provers: Provers) -> StepDecision | None:
    """What a step lacks or has wrong, judged under the few sets of premises that fit it best."""
    sampled = [attempt for attempt in failed if attempt.share_true is not None and not attempt.claims]
    wider_sets = [attempt for attempt in sampled if attempt.posed.used or attempt.posed.rules]
    ranked = sorted(wider_sets, key=lambda attempt: search.cost(job, attempt.posed))
    alone = list(
        {each.exactly: each for each in sampled if each.posed.goal is job.goal and not each.posed.used}.values()
    )
    for attempt in (*alone, *ranked[:_MOST_SUSPECTS]):
        is_open_ended = attempt.posed.used and job.goal.text != "="
        for wider, needs in hypotheses.guesses(attempt, provers):
            if (decision := hypotheses.conditional(wider, needs, provers)) and _stands(wider, provers):
                return decision
            if is_open_ended:
                break
            condition = f" if {', '.join(needs)}" if needs else ", but no proof was found"
            return wider.decision(StepVerdict.UNDECIDED, None, f"it holds at sample points{condition}")
    if decision := refuting.by_slip(job, alone, ranked, provers):
        return decision
    return refuting.by_value(failed, provers) or (hypotheses.by_crux(alone[0], provers) if alone else None)
