"""Moves that change the look of an inequality before it is differentiated: logarithms, exponentials and powers."""

from collections.abc import Callable, Iterator
from functools import partial
from math import lcm

from mfproofs.kernel.algebra.polynomial import Monomial, Poly
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import GAIN, complexity, functions_in
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.numeric_hints import NumericHints
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.functions import exp, log
from mfproofs.terms.tree import Add, Call, Div, Pow, add, is_call

_FOR_A_POWER, _FOR_A_TOWER = 1.5, 2.5
_MOST_GROUPS = 4
_MOST_ROOT = 6


def logarithms(inequality: Inequality) -> Iterator[Move]:
    """One exponential term against all the others."""
    poly, hints = inequality.core.poly, inequality.hints
    groups = poly.collect(lambda atom: is_call(atom, "exp", "sqrt") and bool(atom.free))
    if len(groups) > _MOST_GROUPS or not any(is_call(atom, "exp") and atom.free for atom in poly.atoms):
        return
    keys = sorted(filter(None, groups), key=_has_tower, reverse=True)
    for key in keys[:1] if len(groups) == 2 else keys:
        term = groups[key] * Poly({key: 1})
        left, right = _set_apart(term, poly, hints)
        if left and right and hints.sign(left) > 0 and hints.sign(right) > 0:
            cost = complexity(inequality.scope.normal(log(left.tree) - log(right.tree))) - GAIN
            if _has_tower(key) and all(is_call(atom, "exp") or not functions_in(atom) for atom in poly.atoms):
                cost = min(cost, _FOR_A_TOWER + cost / 100)
            step = partial(rules.increasing_function, left=left.tree, right=right.tree, name="log")
            yield Move(cost, _positive_sides(inequality, step, left, right))
        elif len(groups) == 2:
            yield Move(complexity(poly), inequality.splits(left * right))


def exponentials(inequality: Inequality) -> Iterator[Move]:
    """A combination of logarithms becomes a product."""
    poly = inequality.core.poly
    groups = poly.collect(lambda atom: is_call(atom, "log"))
    if any(groups) and not any(coefficient.free for coefficient in groups.values()):
        left = Poly({monomial: coefficient for monomial, coefficient in poly if coefficient > 0})
        after = inequality.scope.normal(exp(left.tree) - exp((left - poly).tree))
        if not any(map(functions_in, after.atoms)):
            step = partial(rules.increasing_function, left=left.tree, right=(left - poly).tree, name="exp")
            yield Move(complexity(after), inequality.from_core(step))


def powers(inequality: Inequality) -> Iterator[Move]:
    """A root is set against the rest, and raised away."""
    poly, hints = inequality.core.poly, inequality.hints
    match inequality.difference:
        case Add((Call("sqrt", (radicand,)) as root, *others)) if functions_in(radicand):
            step = partial(rules.common_power, left=root, right=-add(others), exponent=2)
            yield Move(0, map(step, [inequality.goal]))
    for atom in (atom for atom in poly.atoms if is_call(atom, "sqrt") and atom.free):
        parts = poly.by_powers(atom)
        exponent = lcm(*(k.denominator * (1 if k.numerator % 2 == 0 else 2) for k in parts))
        if len(parts) == 2 and 0 in parts and exponent <= _MOST_ROOT:
            left, right = _set_apart(parts[0], poly, hints)
            if hints.sign(left) > 0 and hints.sign(right) > 0:
                step = partial(rules.common_power, left=left.tree, right=right.tree, exponent=exponent)
                frees = functions_in(atom) or not functions_in(poly.tree)
                cost = complexity(left**exponent - right**exponent) + (-GAIN if frees else GAIN)
                yield Move(max(cost, _FOR_A_POWER), inequality.from_core(step))


def _set_apart(term: Poly, poly: Poly, hints: NumericHints) -> tuple[Poly, Poly]:
    """Two sides whose difference is the polynomial, with the term alone on the side where it is positive."""
    return (term, term - poly) if hints.sign(term) > 0 else (poly - term, -term)


def _has_tower(monomial: Monomial) -> bool:
    """Whether it has the exponential of more than a linear function of each variable."""
    return any(is_call(atom, "exp") and {Pow, Div, Call} & atom.children[0].kinds for atom, _ in monomial)


def _positive_sides(inequality: Inequality, step: Callable[[Goal], Reduction], *sides: Poly) -> Iterator[Reduction]:
    """The step, once any edge on which a side vanishes has been set apart."""
    for side in sides:
        if not inequality.scope.holds(side.tree > 0):
            yield from inequality.splits(side)
    yield from inequality.from_core(step)
