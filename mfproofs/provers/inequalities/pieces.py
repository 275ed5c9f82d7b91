"""Moves for where an inequality has room to spare: enclosures on a box, and a separate bound for each term."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mfproofs.algebra.polynomial import Poly
from mfproofs.kernel import comparisons, enclosure
from mfproofs.kernel.monotonicity import INFINITIES, SIDES, Side
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.tree import ZERO, Add, Expr, Neg, Rel, Sym, add
from mfproofs.provers.inequalities.complexity import GAIN, complexity, functions_in, weight
from mfproofs.provers.inequalities.forms import Form, divided
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.landscape import Floats
from mfproofs.provers.inequalities.places import roundest, steady_until

_LEAST_ROOM = 0.002
"""The share of the terms' size that must be left when each is replaced by its least value."""
_FOR_A_TERM, _FOR_A_CUT = 0.3, 1
_FOR_A_WAVE = 10
"""No derivative of an endless wave keeps its sign, so separate bounds come first there."""
_MOST_TERMS = 8


def subdivision(problem: Inequality, most_pieces: int) -> Iterator[Reduction]:
    """On a bounded domain, unless the sides meet or are undefined on its edge."""
    edges = [(x, problem.edge(x, side)) for x in problem.variables for side in SIDES]
    if not all(problem.is_clear_at(x, edge) for x, edge in edges):
        return
    ranges = {x.name: (_constant_bound(problem, x, -1), _constant_bound(problem, x, 1)) for x in problem.variables}
    if all(problem.land.is_regular_at(problem.difference, x, edge) for x, edge in edges):
        yield enclosure.by_subdivision(problem.goal, ranges, most_pieces)
    else:
        yield problem.in_form(problem.core, lambda goal: enclosure.by_subdivision(goal, ranges, most_pieces))


def separations(problem: Inequality) -> Iterator[Move]:
    """The function, or its quotient by one term, is a sum whose terms have least values that add up to more than 0."""
    yield Move(-_FOR_A_WAVE if problem.oscillates else 1, _separations(problem))


def _separations(problem: Inequality) -> Iterator[Move]:
    yield from _separated(problem, Form(problem.function), _terms(problem.difference))
    groups = problem.core.poly.collect(_is_function)
    for key, coefficient in groups.items() if 2 < len(groups) <= _MOST_TERMS else ():
        if problem.land.seems_nonnegative(term := coefficient * Poly({key: 1})):
            form = divided(problem.core, term, problem.land)
            parts = [Poly({monomial: 1}) * part for monomial, part in form.poly.collect(_is_function).items()]
            yield from _separated(problem, form, [part.tree for part in parts])


def partitions(problem: Inequality) -> Iterator[Move]:
    """The core is a sum of parts that each have its sign: all its terms, or one of them and the rest."""
    poly, land = problem.core.poly, problem.land
    terms = [coefficient * Poly({key: 1}) for key, coefficient in poly.collect(_is_function).items()]
    helping = [term for term in terms if land.seems_nonnegative(term)]
    if len(helping) == len(terms) > 1:
        yield Move(sum(map(complexity, terms)) - 2 * GAIN, _by_parts(problem, terms))
    elif 2 < len(terms) <= _MOST_TERMS:
        for term in helping:
            if land.seems_nonnegative(poly - term):
                yield Move(weight(poly - term) + weight(term), _without_term(problem, term))


def _without_term(problem: Inequality, term: Poly) -> Iterator[Reduction]:
    if problem.allows(rest := problem.core.poly - term):
        yield from _by_parts(problem, [term, rest])


def _by_parts(problem: Inequality, parts: list[Poly]) -> Iterator[Reduction]:
    for strict in parts[::-1] if problem.op == ">" else [None]:
        signs = [part.tree > 0 if part is strict else part.tree >= 0 for part in parts]
        step = partial(comparisons.by_signs, form=Add(tuple(part.tree for part in parts)), asked=signs)
        yield problem.in_form(problem.core, step)


def _separated(problem: Inequality, form: Form, terms: list[Expr]) -> Iterator[Move]:
    moving = [term for term in terms if term.free]
    if not 1 < len(moving) <= _MOST_TERMS:
        return
    land, constant = problem.land, add(term for term in terms if not term.free)
    rows = np.array([land.values(term) for term in (*moving, constant)])
    seen = np.all(np.isfinite(rows), axis=0)
    if not np.any(seen):
        return
    cost = max(complexity(problem.scope.normal(term) + 1) for term in moving) + _FOR_A_TERM * len(moving) - GAIN
    cost -= _FOR_A_WAVE * problem.oscillates
    least = rows[:, seen].min(axis=1)
    if _room(least, rows[:, seen]) > _LEAST_ROOM:
        yield Move(cost, _by_terms(problem, form, moving, constant, least))
        return
    for end in problem.troublesome_ends:
        xs = land.values(problem.variables[0])[seen]
        order = np.argsort(-end.side * xs)
        signs = np.where(
            _room(np.minimum.accumulate(rows[:, seen][:, order], axis=1), rows[:, seen]) > 3 * _LEAST_ROOM, 1.0, -1.0
        )
        if np.all(signs[:8] > 0) and (point := steady_until(xs[order], signs, end.side, land.place(end))):
            yield Move(cost + _FOR_A_CUT, problem.cut(problem.variables[0], point))


def _room(least: Floats, rows: Floats) -> Floats:
    """The sum of the least values, as a share of their size and a little of the terms' usual size."""
    usual = float(np.minimum(np.median(np.abs(rows), axis=1), 1).sum())
    return np.asarray(least.sum(axis=0) / (np.abs(least).sum(axis=0) + usual / 8 + 1e-300))


def _by_terms(problem: Inequality, form: Form, terms: list[Expr], constant: Expr, least: Floats) -> Iterator[Reduction]:
    share = float(least.sum()) / len(terms)
    bounds = [roundest(float(low) - 0.95 * share, float(low) - 0.3 * share) for low in least[:-1]]

    def step(goal: Goal) -> Reduction:
        parts = [Rel(">=", term - bound, ZERO) for term, bound in zip(terms, bounds, strict=True)]
        left_over = constant + add(bounds) > 0
        return comparisons.by_signs(goal, Add((*(part.left for part in parts), left_over.left)), parts, [left_over])

    yield problem.in_form(form, step)


def _terms(expr: Expr) -> list[Expr]:
    match expr:
        case Add(terms):
            return [part for term in terms for part in _terms(term)]
        case Neg(operand):
            return [-part for part in _terms(operand)]
    return [expr]


def _is_function(atom: Expr) -> bool:
    return bool(functions_in(atom))


def _constant_bound(problem: Inequality, x: Sym, side: Side) -> Expr:
    """A stated bound, or a round number just beyond the samples."""
    if not (edge := problem.edge(x, side)).free and edge is not INFINITIES[side]:
        return edge
    values = problem.land.values(x)
    extreme, spread = float(side * np.max(side * values)), float(np.ptp(values))
    return roundest(extreme, extreme + side * spread / 8)
