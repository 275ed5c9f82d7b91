"""Whether a claim's constants leave room for a feature that no grid, or no far point, would show."""

from collections.abc import Iterable, Set
from contextlib import suppress
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap, Numbers
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.language.relations import is_statement
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, all_of

_LARGEST = 500


def entries(expr: Expr, point: Point, numbers: Numbers, problem: Problem) -> list[Any]:
    """The value of a number, or the entries of an array in one row. Any of them may be a `Gap`."""
    return [np.asarray(entry).item() for entry in np.ravel(evaluate(expr, point, numbers, problem))]


def is_moderate(trees: Iterable[Expr], varying: Set[str], point: Point, problem: Problem) -> bool:
    """Whether each part that does not vary is 0, or neither huge nor tiny, at the point."""
    for part in all_of(trees).walk():
        if part.free.isdisjoint(varying) and not is_statement(part):
            with suppress(Unsupported):
                values = entries(part, point, Balls(), problem)
                sizes = (abs(value) for value in values if not isinstance(value, Gap))
                if any(size > _LARGEST or 0 < size * _LARGEST < 1 for size in sizes):
                    return False
    return True
