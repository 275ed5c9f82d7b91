"""Moves that change the look of an inequality before it is differentiated: logarithms, powers, Stirling's series."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import lcm

import numpy as np

from mfproofs.algebra.polynomial import Monomial, Poly, read
from mfproofs.errors import Unsupported
from mfproofs.kernel import comparisons, envelopes
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.functions import exp, log
from mfproofs.language.tree import ZERO, Add, Call, Div, Expr, Mul, Num, Pow, Rel, add
from mfproofs.provers.inequalities.complexity import GAIN, complexity, functions_in, is_call
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.places import roundest

_FOR_A_VARIABLE, _FOR_A_TERM, _FOR_A_POWER = 5, 0.6, 1.5
_FOR_A_TOWER = 2.5
_FAR = 4
_MOST_GROUPS = 4
_MOST_ROOT = 6
_SERIES = sorted(product((0, 1, 2), range(4)), key=lambda choice: 1.5 * choice[0] + choice[1])
"""Pairs of a shift of the argument and a number of terms, the simplest first."""


def logarithms(problem: Inequality) -> Iterator[Move]:
    """One exponential term against all the others."""
    poly, land = problem.core.poly, problem.land
    groups = poly.collect(lambda atom: is_call(atom, "exp", "sqrt") and bool(atom.free))
    if len(groups) > _MOST_GROUPS or not any(is_call(atom, "exp") and atom.free for atom in poly.atoms):
        return
    keys = sorted(filter(None, groups), key=_has_tower, reverse=True)
    for key in keys[:1] if len(groups) == 2 else keys:
        term = groups[key] * Poly({key: 1})
        left, right = (term, term - poly) if land.sign(term) > 0 else (poly - term, -term)
        if left and right and land.sign(left) > 0 and land.sign(right) > 0:
            cost = complexity(problem.scope.normal(log(left.tree) - log(right.tree))) - GAIN
            if _has_tower(key) and all(is_call(atom, "exp") or not functions_in(atom) for atom in poly.atoms):
                cost = min(cost, _FOR_A_TOWER + cost / 100)
            step = partial(comparisons.by_increasing, left=left.tree, right=right.tree, name="log")
            yield Move(cost, _positive_sides(problem, step, left, right))
        elif len(groups) == 2:
            yield Move(complexity(poly), problem.splits(left * right))


def exponentials(problem: Inequality) -> Iterator[Move]:
    """A combination of logarithms becomes a product."""
    poly = problem.core.poly
    if any(is_call(atom, "log") for atom in poly.atoms) and all(not part.free for part in _by_logarithms(poly)):
        left = Poly({monomial: coefficient for monomial, coefficient in poly if coefficient > 0})
        after = problem.scope.normal(exp(left.tree) - exp((left - poly).tree))
        if not any(map(functions_in, after.atoms)):
            step = partial(comparisons.by_increasing, left=left.tree, right=(left - poly).tree, name="exp")
            yield Move(complexity(after), _once(problem, step))


def powers(problem: Inequality) -> Iterator[Move]:
    """A root is set against the rest, and raised away."""
    poly, land = problem.core.poly, problem.land
    match problem.difference:
        case Add((Call("sqrt", (radicand,)) as root, *others)) if functions_in(radicand):
            step = partial(comparisons.by_power, left=root, right=-add(others), exponent=2)
            yield Move(0, map(step, [problem.goal]))
    for atom in (atom for atom in poly.atoms if is_call(atom, "sqrt") and atom.free):
        parts = poly.by_powers(atom)
        exponent = lcm(*(k.denominator * (1 if k.numerator % 2 == 0 else 2) for k in parts))
        if len(parts) == 2 and 0 in parts and exponent <= _MOST_ROOT:
            left, right = (parts[0], parts[0] - poly) if land.sign(parts[0]) > 0 else (poly - parts[0], -parts[0])
            if land.sign(left) > 0 and land.sign(right) > 0:
                step = partial(comparisons.by_power, left=left.tree, right=right.tree, exponent=exponent)
                frees = functions_in(atom) or not functions_in(poly.tree)
                cost = complexity(left**exponent - right**exponent) + (-GAIN if frees else GAIN)
                yield Move(max(cost, _FOR_A_POWER), _once(problem, step))


def stirling(problem: Inequality) -> Iterator[Move]:
    cost = _FOR_A_VARIABLE * (len(problem.variables) - 1)
    yield Move(cost, _by_stirling(problem, cost))


def _by_stirling(problem: Inequality, cost: float) -> Iterator[Move]:
    """Each function of the gamma family is replaced by the shortest series that leaves the inequality true."""
    poly = problem.core.poly
    atoms = [atom for atom in poly.atoms if isinstance(atom, Call) and atom.free and _order(atom) is not None]
    is_nested = any(
        isinstance(part, Call) and _order(part) is not None
        for atom in poly.atoms
        for part in functions_in(atom) - {atom}
    )
    if not atoms or is_nested or any(problem.land.sign(read(atom.args[-1])) <= 0 for atom in atoms):
        return
    for shift, terms in _SERIES if len(problem.variables) == 1 else _SERIES[:3]:
        rest, estimates = poly, []
        for atom in atoms:
            rest, estimate = _estimated(problem, rest, atom, shift, terms)
            estimates.append(estimate)
        if problem.allows(rest):
            yield Move(cost + _FOR_A_TERM * (shift + terms), _once(problem, partial(_by_estimates, rest, estimates)))
            break
    if len(problem.variables) == 1 and not problem.land.bounds(x := problem.variables[0], 1):
        start = float(np.min(problem.land.values(x)))
        yield Move(GAIN, problem.cut(x, roundest(start + 0.6, start + 1.2)) if start < _FAR else iter(()))


def _estimated(
    problem: Inequality, poly: Poly, atom: Call, shift: int, terms: int
) -> tuple[Poly, tuple[Expr, int, Expr, int]]:
    """The polynomial with a bound for the atom that lowers it, and by what multiple of which envelope's gap."""
    order, argument = _order(atom), atom.args[-1] + shift
    parts = poly.by_powers(atom)
    if order is None or min(parts) < 0:
        raise Unsupported("not a polynomial in the function")
    for count in (terms, terms + 1):
        gap = problem.scope.normal(envelopes.envelope(order, argument, count).left)
        side = gap.by_powers(atom).get(1, Poly({})).number
        if side is None or abs(side) != 1:
            break
        bound, value = Poly.atom(atom) - gap * side, Poly.atom(atom)
        multiple = Poly.sum(
            part * value**j * bound ** (int(k) - 1 - j) * side for k, part in parts.items() for j in range(int(k))
        )
        if problem.land.seems_nonnegative(multiple):
            return poly - multiple * gap, (multiple.tree, order, argument, count)
    raise Unsupported("the inequality is not monotone in the function")


def _by_estimates(rest: Poly, estimates: list[tuple[Expr, int, Expr, int]], goal: Goal) -> Reduction:
    gaps = [envelopes.envelope(*estimate[1:]) for estimate in estimates]
    multiples = [estimate[0] for estimate in estimates]
    form = Add((*(Mul((multiple, gap.left)) for multiple, gap in zip(multiples, gaps, strict=True)), rest.tree))
    op = comparisons.excess(goal.claim)[1]
    signs = [Rel(op, multiple, ZERO) for multiple in multiples if not isinstance(multiple, Num)]
    reduction = comparisons.by_signs(goal, form, (*gaps, *signs, rest.tree >= 0))
    for gap, estimate in zip(gaps, estimates, strict=True):
        reduction = comparisons.chained(reduction, envelopes.by_envelope(goal.asking(gap), *estimate[1:]))
    return reduction


def _order(atom: Call) -> int | None:
    match atom:
        case Call("loggamma"):
            return -1
        case Call("polygamma", (Num(order), _)):
            return int(order)
    return None


def _has_tower(monomial: Monomial) -> bool:
    """Whether it has the exponential of more than a linear function of each variable."""
    return any(is_call(atom, "exp") and {Pow, Div, Call} & atom.children[0].kinds for atom, _ in monomial)


def _by_logarithms(poly: Poly) -> Iterator[Poly]:
    yield from poly.collect(lambda atom: is_call(atom, "log")).values()


def _positive_sides(problem: Inequality, step: Callable[[Goal], Reduction], *sides: Poly) -> Iterator[Reduction]:
    """The step, once any edge on which a side vanishes has been set apart."""
    for side in sides:
        if not problem.scope.holds(side.tree > 0):
            yield from problem.splits(side)
    yield from _once(problem, step)


def _once(problem: Inequality, step: Callable[[Goal], Reduction]) -> Iterator[Reduction]:
    yield problem.in_form(problem.core, step)
