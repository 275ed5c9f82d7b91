r"""A step is taken where both sides are defined, and that may be next to nowhere.

`\sqrt{\log \delta}` and `\sqrt{\log(1/\delta)}` are both defined only at 1, where they are equal.

>>> roots = frozenset({"x >= 0", "-x >= 0"})
>>> is_vacuous(ProblemText("sqrt(x) == sqrt(-x)", tuple(roots)), roots)
True
>>> is_vacuous(ProblemText("sqrt(x) == sqrt(-x)", ("x == 0", *roots)), roots)
False
"""

from collections.abc import Container
from dataclasses import replace

from mfproofs.documents.deciding.sampling.samples import NO_POINTS, StepSample
from mfproofs.documents.findings import ProblemText


def is_vacuous(problem: ProblemText, conventions: frozenset[str], known: StepSample = NO_POINTS) -> bool:
    """Whether the conventions that narrow the other assumptions leave only their own boundary.

    `known` are points that meet all the assumptions.
    """
    weak = [each for each in problem.assume if each in conventions and _strict(each) != each]
    if all(known.share_true(_strict(each)) for each in weak):
        return False
    wider = _without(weak, problem)
    narrowing = [each for each in weak if wider.share_true(each) not in (None, 1)]
    inside = tuple(_strict(each) if each in narrowing else each for each in problem.assume)
    return bool(narrowing) and not StepSample(replace(problem, assume=inside))


def is_ruled_out(problem: ProblemText, conventions: frozenset[str]) -> bool:
    """Whether the other assumptions exclude some convention, as `r > 1` does that of a geometric series."""
    if not conventions or StepSample(problem):
        return False
    wider = _without(conventions, problem)
    return any(wider.share_true(each) == 0 for each in conventions)


def _without(conventions: Container[str], problem: ProblemText) -> StepSample:
    return StepSample(replace(problem, assume=tuple(each for each in problem.assume if each not in conventions)))


def _strict(condition: str) -> str:
    """The filters of a quantifier stay as they are."""
    body, *rest = condition.partition(" for ")
    return "".join([body.replace(" >= ", " > ").replace(" <= ", " < "), *rest])
