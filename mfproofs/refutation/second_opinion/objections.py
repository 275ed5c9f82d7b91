"""Looks for a reason to doubt a proof, at points that meet the assumptions.

>>> from mfproofs.language.reader import read
>>> objection(read("limit(sin(x)/x, x, 0) == 1"), [{"x": 1}])
''
>>> objection(read("E(X**2) == m**2", random={"X": "Normal(m, var=1)"}), [{"m": 2}])
'at m = 2, `E(X**2) == m**2` has the sides 5 and 4'
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import numpy as np

from mfproofs.budgets import attempt, unmetered
from mfproofs.errors import Unsupported
from mfproofs.evaluation.points import Point
from mfproofs.language.text import to_text
from mfproofs.refutation.divergence import by_entries
from mfproofs.refutation.second_opinion import integrals, means, paths
from mfproofs.terms.analysis import Interval
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Limit, Moment, Order, conjuncts
from mfproofs.terms.work import OutOfTime

_POINTS_FOR_MOMENTS = 2
_MOST_WORK = 3_000_000
"""For one link at one point. All but a small part of it is spent only to confirm a suspicion."""


def objection(problem: Problem, points: Iterable[Point]) -> str:
    """Why a claim with limits, orders, moments or integrals is false. It is empty unless the numbers are clear."""
    moving = paths.moving(problem.claim)
    distinct = {place({name: point[name] for name in point if name not in moving}): point for point in points}
    with suppress(OutOfTime), unmetered(), np.errstate(all="ignore"):
        for where, point in islice(distinct.items(), _POINTS_FOR_MOMENTS if problem.random else None):
            for link in conjuncts(problem.claim):
                with attempt(_MOST_WORK), suppress(Unsupported):
                    if reason := _against(link, point, problem):
                        return f"{where}`{to_text(link)}` {reason}"
    return ""


def place(point: Point) -> str:
    values = (f"{name} = {to_text(value) if isinstance(value, Expr) else value}" for name, value in point.items())
    return f"at {', '.join(values)}, " if point else ""


def _against(link: Expr, point: Point, problem: Problem) -> str:
    if not link.kinds.isdisjoint((Limit, Order)):
        reasons = (paths.objection(part, point, problem) for _, part in by_entries(link, point, problem))
        return next(filter(None, reasons), "")
    if Moment in link.kinds:
        return means.objection(link, point, problem)
    return integrals.objection(link, point, problem) if Interval in link.kinds else ""
