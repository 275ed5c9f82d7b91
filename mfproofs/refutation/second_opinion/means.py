"""Claims about moments, by enumeration or by quadrature.

Floats raise a suspicion. Where the laws have finitely many outcomes, balls then settle it for certain. Otherwise the
claim must fail by far more than two rules differ, which differ both in their spacing and in where they cut the tails.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap, Numbers, Truth
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.refutation.second_opinion.grids import COARSE, FINE
from mfproofs.refutation.second_opinion.quadrature import Quadrature
from mfproofs.refutation.second_opinion.scales import entries, is_moderate
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import SIGNS, Array, Call, Diff, Expr, Fold, If, Moment, Rel, Relation

_ROUNDING = 1e-6
_SAFETY = 1000
_JUMPING = ("sign", "floor", "delta")
_PIECEWISE = (*_JUMPING, "abs", "min", "max")


def objection(link: Expr, point: Point, problem: Problem) -> str:
    """Why a statement about moments fails at a point. Empty unless that is clear."""
    if not (compared := _compared(link)):
        return ""
    op, sides = compared
    quadrature = Quadrature(problem, point)
    sums = [quadrature.written(side) for side in sides]
    fine = _values(sums, quadrature.point(FINE), FLOATS, problem)
    if not (np.isnan(fine).any() or _violations(op, fine, 0).any()):
        return ""
    if quadrature.is_exact:
        truth = evaluate(quadrature.written(link), point, Balls(128), problem)
        return {Truth.FAILS: _described(op, fine, 0), Truth.UNDEFINED: "is undefined at an outcome"}.get(truth, "")
    if np.isnan(fine).any():
        in_balls = (_values(sums, quadrature.point(grid), Balls(128), problem) for grid in (COARSE, FINE))
        return "is undefined at nodes of two rules" if all(Gap.UNDEFINED in values for values in in_balls) else ""
    error = abs(fine - _values(sums, quadrature.point(COARSE), FLOATS, problem)).sum(axis=0)
    if not (_violations(op, fine, error).any() and _is_resolved(link, point, problem)):
        return ""
    # Both rules alike may end before the mass begins, or take the wrong side of an exact tie in floats.
    careful = Quadrature(problem, point, checks_tails=True)
    if np.isnan(_values([careful.written(side) for side in sides], careful.point(FINE), FLOATS, problem)).any():
        return ""
    coarse = _values(sums, quadrature.point(COARSE), Balls(128), problem)
    midpoints = np.vectorize(lambda value: np.nan if isinstance(value, Gap) else float(value))(coarse)
    return _described(op, fine, error + abs(fine - midpoints).sum(axis=0))


def _compared(link: Expr) -> tuple[Relation, tuple[Expr, ...]] | None:
    """The relation, and its sides. Under `all`, those are arrays."""
    if isinstance(link, Fold) and (compared := _compared(link.body)):
        return compared[0], tuple(Array(link.loops, side) for side in compared[1])
    # Adding 0 times the other side gives both one shape.
    return (link.op, (link.left + 0 * link.right, link.right + 0 * link.left)) if isinstance(link, Rel) else None


def _values(sides: list[Expr], point: Point, numbers: Numbers, problem: Problem) -> Any:
    """A row for each side, and a column for each entry."""
    return np.array([entries(side, point, numbers, problem) for side in sides])


def _violations(op: Relation, sides: Any, error: Any) -> Any:
    """The entries at which the relation fails by more than any error can explain."""
    left, right = sides
    margin = _SAFETY * error + _ROUNDING * (1 + abs(left) + abs(right))
    return (abs(left - right) > margin) & ~np.isin(np.sign(left - right), list(SIGNS[op]))


def _described(op: Relation, sides: Any, error: Any) -> str:
    failing = sides[:, _violations(op, sides, error)]
    return "has the sides {:.6g} and {:.6g}".format(*failing[:, 0]) if failing.size else ""


def _is_resolved(link: Expr, point: Point, problem: Problem) -> bool:
    """Whether agreement between two rules can be believed.

    It cannot if a jump magnifies their error, or if a derivative is taken across a kink that lies between nodes.
    """
    for node in link.walk():
        if any(Moment in part.kinds for part in _switches(node, _JUMPING)):
            return False
        if isinstance(node, Diff) and Moment in node.kinds:
            switches = (switch for part in node.walk() for switch in _switches(part, _PIECEWISE))
            if any(not switch.free.isdisjoint(problem.random) for switch in switches):
                return False
    parameters = (part for name in link.free & problem.random.keys() for part in problem.random[name].parameters)
    return is_moderate((link, *parameters), problem.random.keys(), point, problem)


def _switches(node: Expr, functions: tuple[str, ...]) -> Iterator[Expr]:
    """The parts of a node that choose among its pieces."""
    if isinstance(node, If):
        yield node.test
    elif isinstance(node, Call) and node.name in functions:
        yield from node.args
