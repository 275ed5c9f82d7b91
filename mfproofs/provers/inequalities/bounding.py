"""Moves for where an inequality has room to spare: enclosures on a box, and a separate bound for each term."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.monotonicity import INFINITIES, Side
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import GAIN, complexity, functions_in, weight
from mfproofs.provers.inequalities.factorings import Factoring, divided
from mfproofs.provers.inequalities.float_signs import Floats
from mfproofs.provers.inequalities.inequality import SIDES, Inequality, Move
from mfproofs.provers.inequalities.split_points import roundest, steady_until
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.tree import ZERO, Add, Expr, Neg, Rel, Sym, add

_LEAST_ROOM, _AMPLE_ROOM = 0.002, 0.006
"""The share of the terms' size that must be left when each is replaced by its least value."""
_FOR_A_TERM, _FOR_A_CUT = 0.3, 1
_FOR_A_WAVE = 10
"""No derivative of an endless oscillation keeps its sign, so separate bounds come first there."""
_MOST_TERMS = 8
MOST_PIECES = 3000
_FEWEST_SAMPLES = 8


def subdivision(inequality: Inequality) -> Iterator[Reduction]:
    """On a bounded domain, unless the sides meet or are undefined on its edge."""
    edges = [(x, inequality.edge(x, side)) for x in inequality.variables for side in SIDES]
    if not all(inequality.is_clear_at(x, edge) for x, edge in edges):
        return
    ranges = {x.name: _constant_range(inequality, x) for x in inequality.variables}
    if all(inequality.hints.is_regular_at(inequality.difference, x, edge) for x, edge in edges):
        yield rules.subdivision(inequality.goal, ranges, MOST_PIECES)
    else:
        yield inequality.in_form(inequality.core, lambda goal: rules.subdivision(goal, ranges, MOST_PIECES))


def separations(inequality: Inequality) -> Iterator[Move]:
    """The function, or its quotient by one term, is a sum whose terms have least values that add up to more than 0."""
    yield Move(-_FOR_A_WAVE if inequality.oscillates else 1, _separations(inequality))


def _separations(inequality: Inequality) -> Iterator[Move]:
    yield from _separated(inequality, Factoring(inequality.function), _terms(inequality.difference))
    terms = _by_functions(inequality.core.poly)
    if 2 < len(terms) <= _MOST_TERMS:
        for term in filter(inequality.hints.seems_nonnegative, terms):
            form = divided(inequality.core, term, inequality.hints)
            yield from _separated(inequality, form, [part.tree for part in _by_functions(form.poly)])


def partitions(inequality: Inequality) -> Iterator[Move]:
    """The core is a sum of parts that each have its sign: all its terms, or one of them and the rest."""
    poly, hints = inequality.core.poly, inequality.hints
    terms = _by_functions(poly)
    helping = [term for term in terms if hints.seems_nonnegative(term)]
    if len(helping) == len(terms) > 1:
        yield Move(sum(map(complexity, terms)) - 2 * GAIN, _by_parts(inequality, terms))
    elif 2 < len(terms) <= _MOST_TERMS:
        for term in helping:
            if hints.seems_nonnegative(poly - term):
                yield Move(weight(poly - term) + weight(term), _without_term(inequality, term))


def _without_term(inequality: Inequality, term: Poly) -> Iterator[Reduction]:
    if inequality.allows(rest := inequality.core.poly - term):
        yield from _by_parts(inequality, [term, rest])


def _by_parts(inequality: Inequality, parts: list[Poly]) -> Iterator[Reduction]:
    for strict in parts[::-1] if inequality.op == ">" else [None]:
        signs = [part.tree > 0 if part is strict else part.tree >= 0 for part in parts]
        step = partial(rules.sign_rules, form=Add(tuple(part.tree for part in parts)), asked=signs)
        yield inequality.in_form(inequality.core, step)


def _separated(inequality: Inequality, form: Factoring, terms: list[Expr]) -> Iterator[Move]:
    moving = [term for term in terms if term.free]
    if not 1 < len(moving) <= _MOST_TERMS:
        return
    hints, constant = inequality.hints, add(term for term in terms if not term.free)
    rows = np.array([hints.values(term) for term in (*moving, constant)])
    seen = np.all(np.isfinite(rows), axis=0)
    if not np.any(seen):
        return
    cost = max(complexity(inequality.scope.normal(term) + 1) for term in moving) + _FOR_A_TERM * len(moving) - GAIN
    cost -= _FOR_A_WAVE * inequality.oscillates
    rows = rows[:, seen]
    least = rows.min(axis=1)
    if _room(least, rows) > _LEAST_ROOM:
        yield Move(cost, _by_terms(inequality, form, moving, constant, least))
        return
    for end in inequality.troublesome_ends:
        [x] = inequality.variables
        if point := _roomy_until(hints.values(x)[seen], rows, end.side, hints.place(end)):
            yield Move(cost + _FOR_A_CUT, inequality.cut(x, point))


def _roomy_until(xs: Floats, rows: Floats, side: Side, edge: float) -> Expr | None:
    """A round number between which and an edge the least values of the terms leave ample room."""
    order = np.argsort(-side * xs)
    has_room = _room(np.minimum.accumulate(rows[:, order], axis=1), rows) > _AMPLE_ROOM
    if not np.all(has_room[:_FEWEST_SAMPLES]):
        return None
    return steady_until(xs[order], np.where(has_room, 1.0, -1.0), side, edge)


def _room(least: Floats, rows: Floats) -> Floats:
    """The sum of the least values, as a share of their size and a little of the terms' usual size."""
    usual = float(np.minimum(np.median(np.abs(rows), axis=1), 1).sum())
    return np.asarray(least.sum(axis=0) / (np.abs(least).sum(axis=0) + usual / 8 + 1e-300))


def _by_terms(
    inequality: Inequality, form: Factoring, terms: list[Expr], constant: Expr, least: Floats
) -> Iterator[Reduction]:
    share = float(least.sum()) / len(terms)
    bounds = [roundest(float(low) - 0.95 * share, float(low) - 0.3 * share) for low in least[:-1]]

    def step(goal: Goal) -> Reduction:
        parts = [Rel(">=", term - bound, ZERO) for term, bound in zip(terms, bounds, strict=True)]
        left_over = constant + add(bounds) > 0
        return rules.sign_rules(goal, Add((*(part.left for part in parts), left_over.left)), parts, [left_over])

    yield inequality.in_form(form, step)


def _terms(expr: Expr) -> list[Expr]:
    match expr:
        case Add(terms):
            return [part for term in terms for part in _terms(term)]
        case Neg(operand):
            return [-part for part in _terms(operand)]
    return [expr]


def _by_functions(poly: Poly) -> list[Poly]:
    """The parts of a polynomial, one for each product of functions in it."""
    groups = poly.collect(lambda atom: bool(functions_in(atom)))
    return [coefficient * Poly({key: 1}) for key, coefficient in groups.items()]


def _constant_range(inequality: Inequality, x: Sym) -> tuple[Expr, Expr]:
    return _constant_bound(inequality, x, -1), _constant_bound(inequality, x, 1)


def _constant_bound(inequality: Inequality, x: Sym, side: Side) -> Expr:
    """A stated bound, or a round number just beyond the samples."""
    if not (edge := inequality.edge(x, side)).free and edge is not INFINITIES[side]:
        return edge
    values = inequality.hints.values(x)
    extreme, spread = float(side * np.max(side * values)), float(np.ptp(values))
    return roundest(extreme, extreme + side * spread / 8)
