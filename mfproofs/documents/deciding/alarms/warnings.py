"""What is odd about a step, whatever its verdict."""

from mfproofs.documents.findings import StepDecision, StepVerdict
from mfproofs.documents.jobs import Job


def warnings(job: Job, decision: StepDecision) -> tuple[str, ...]:
    if decision.verdict in (StepVerdict.GIVEN, StepVerdict.UNREAD) or "unread" in job.goal.kinds:
        return ()
    found = []
    if decision.outcome and "contradict" in decision.outcome.reason and not decision.uses:
        found.append("there are no values at which both sides are defined")
    left, right = (side.free for side in job.goal.parts)
    bound = frozenset[str]().union(*(node.binds for node in job.goal.walk()))
    for text in sorted(left ^ right) if job.goal.text == "=" and decision.verdict is not StepVerdict.PROVED else ():
        if text in bound:
            found.append(f"`{text}` is an index of a sum, but also stands free on one side alone")
        elif text in job.strays and job.head and right - left == {text} and len(left - right) <= 1 and right & left:
            found.append(f"`{text}` stands on one side alone, and in no formula near this one")
    return tuple(found)
