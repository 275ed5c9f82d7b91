"""Changes of variable that leave one variable fewer: a name for a subterm, a ratio, a product or a sum."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import functions_in
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.substitution import fresh, replace, substitute
from mfproofs.terms.tree import HALF, ONE, ZERO, Call, Expr, Sym, lift

_COST, _COST_AMONG_MANY = 1.2, 5
"""One variable fewer is worth most where it leaves only one, since enclosures and cuts then apply."""
_ROUND_BOUNDS = (-ONE, ZERO, HALF, ONE)


class _Motion(NamedTuple):
    """`moved(x, y)` is `x` carried along by `y`, and `back` undoes it. The pivot itself moves by `own`."""

    moved: Callable[[Expr, Expr], Expr]
    back: Callable[[Expr, Expr], Expr]
    own: Callable[[Expr, Expr], Expr]


_MOTIONS = (
    _Motion(Expr.__mul__, Expr.__truediv__, Expr.__mul__),
    _Motion(Expr.__truediv__, Expr.__mul__, Expr.__mul__),
    _Motion(Expr.__add__, Expr.__sub__, Expr.__add__),
    _Motion(Expr.__sub__, Expr.__add__, Expr.__add__),
)
_MOST_FOR_SUBSETS = 6
_STEP = lift(Fraction(9, 8))


def abbreviations(inequality: Inequality) -> Iterator[Move]:
    """A subterm that holds every use of two or more variables becomes a variable, within round bounds."""
    goal = inequality.goal
    u = fresh("u", goal.free)
    for part in goal.claim.walk():
        if len(part.free) > 1 and part not in (goal.claim, *goal.claim.children):
            claim = replace(goal.claim, {part: u})
            if part.free.isdisjoint(claim.free):
                yield Move(_COST, _named(inequality, claim, u, part))
                return


def symmetries(inequality: Inequality) -> Iterator[Move]:
    """Where scaling or shifting some variables only multiplies the function, one of them measures the others."""
    variables = inequality.variables[::-1]
    cost = _COST if len(variables) == 2 else _COST_AMONG_MANY
    for size in range(len(variables), 1, -1) if len(variables) <= _MOST_FOR_SUBSETS else [len(variables)]:
        for pivot, *others in combinations(variables, size):
            for motion in _MOTIONS:
                moved = {x.name: motion.moved(x, _STEP) for x in others} | {pivot.name: motion.own(pivot, _STEP)}
                if _only_multiplies(inequality, moved):
                    yield Move(cost, _measured(inequality, pivot, others, motion))
                    return


def straightenings(inequality: Inequality) -> Iterator[Move]:
    """Sums inside functions become variables, if that takes some variable out of all functions."""
    goal, normal = inequality.goal, inequality.scope.normal
    arguments = [normal(part.children[-1]) for part in functions_in(inequality.function.tree) if isinstance(part, Call)]
    sums = {(argument - argument.offset).primitive()[1] for argument in arguments}
    if len(sums) >= len(frozenset().union(*(poly.free for poly in sums))):
        return
    values, changes = dict[str, Expr](), dict[str, Expr]()
    for poly in sorted(sums, key=lambda poly: poly.tree.order):
        own = poly.free.difference(*(other.free for other in sums - {poly}))
        if own and len(poly) > 1:
            x = Sym(min(own))
            rate = poly.terms.get(frozenset({(x, 1)}))
            if rate and x.name not in (rest := poly - Poly.atom(x) * rate).free:
                u = fresh("u", goal.free | values.keys())
                values[u.name], changes[x.name] = poly.tree, (u - rest.tree) / rate
    if values:
        yield Move(_COST, _changed(goal, changes, values))


def _changed(goal: Goal, changes: dict[str, Expr], values: dict[str, Expr]) -> Iterator[Reduction]:
    """`changes` gives the old variables through the new ones, and `values` the new through the old."""
    general = Goal(substitute(goal.claim, changes), tuple(substitute(fact, changes) for fact in goal.facts))
    yield rules.special_case(goal, general, values)


def _only_multiplies(inequality: Inequality, moved: dict[str, Expr]) -> bool:
    probes = inequality.hints.moderate
    before, after = (points.values(inequality.difference) for points in (probes, probes.with_values(moved)))
    with np.errstate(all="ignore"):
        ratios = after / before
    ratios = ratios[np.isfinite(ratios)]
    return len(ratios) > 2 and bool(np.ptp(ratios) < 1e-6 * abs(ratios[0]))


def _measured(inequality: Inequality, pivot: Sym, others: list[Sym], motion: _Motion) -> Iterator[Reduction]:
    goal = inequality.goal
    if motion.own is Expr.__mul__:
        yield from inequality.split(pivot, ZERO)
    names: dict[Sym, Sym] = {}
    for x in others:
        names[x] = fresh("u", goal.free | {u.name for u in names.values()})
    changes = {x.name: motion.moved(u, pivot) for x, u in names.items()}
    yield from _changed(goal, changes, {u.name: motion.back(x, pivot) for x, u in names.items()})


def _named(inequality: Inequality, claim: Expr, u: Sym, part: Expr) -> Iterator[Reduction]:
    renamed = (replace(fact, {part: u}) for fact in inequality.goal.facts)
    facts = [fact for fact in renamed if part.free.isdisjoint(fact.free)]
    lower = [bound for c in reversed(_ROUND_BOUNDS) for bound in (u > c, u >= c)]
    upper = [bound for c in _ROUND_BOUNDS for bound in (u < c, u <= c)]
    for bounds in (lower, upper):
        holding = (bound for bound in bounds if inequality.scope.holds(substitute(bound, {u.name: part})))
        facts += islice(holding, 1)
    yield rules.special_case(inequality.goal, Goal(claim).asking(claim, *facts), {u.name: part})
