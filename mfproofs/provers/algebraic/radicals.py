"""The removal of roots: a few go by raising both sides to a power, and more by bounds from Newton's iteration."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import lcm

from mfproofs.kernel.algebra.polynomial import Monomial, Poly, term_tree
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers import rules
from mfproofs.provers.algebraic.domains import degree_of, equations, scale_of, signs_of
from mfproofs.provers.inequalities.numeric_hints import hints_for
from mfproofs.provers.reductions import Reduction
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import ONE, Add, Expr, Mul, Sym, add, is_call, lift

_MOST_PARTS_TO_SQUARE = 3
_NEWTON_STEPS = 2
_MOST_SIZE_FOR_TANGENTS = 200


def is_radical(atom: Expr) -> bool:
    return is_call(atom, "sqrt", "abs")


def raising(goal: Goal) -> Iterator[Reduction]:
    """The parts that seem positive go on one side and the others on the other, and both are raised to a power."""
    scope = scope_of(goal.facts)
    parts = scope.normal(difference_of(goal.claim)[0]).collect(is_radical)
    order = lcm(*map(_order, parts))
    if any(parts) and len(parts) <= (_MOST_PARTS_TO_SQUARE if order == 2 else 2):
        hints = hints_for(scope, goal.free)
        terms = {Poly({root: 1}) * factor: hints.seems_nonnegative(factor) for root, factor in parts.items()}
        left, right = (Poly.sum(term for term in terms if terms[term] == side) for side in (True, False))
        if left and right:
            yield rules.common_power(goal, left.tree, (-right).tree, order)
        elif left:
            yield rules.sign_rules(goal, Add(tuple(term.tree for term in terms)), [term.tree >= 0 for term in terms])


def tangents(goal: Goal) -> Iterator[Reduction]:
    """Each root is replaced by a rational bound, which is exact where the variables are equal."""
    if goal.claim.size > _MOST_SIZE_FOR_TANGENTS or not signs_of(goal):
        return
    scope = scope_of(signs_of(goal))
    parts = scope.normal(difference_of(goal.claim)[0]).collect(lambda atom: is_call(atom, "sqrt") and bool(atom.free))
    rest = parts.pop(frozenset(), Poly({})).tree
    factors = [factor.tree for factor in parts.values()]
    signs = [1 if scope.evident(factor >= 0) else -1 for factor in factors]
    iterations = (_newton(goal, root, sign) for root, sign in zip(parts, signs, strict=True))
    for bounds in islice(zip(*iterations, strict=True), _NEWTON_STEPS):
        weaker = add((rest, *(factor * bound for factor, bound in zip(factors, bounds, strict=True))))
        gains = [
            (sign * factor, sign * (term_tree(root) - bound))
            for root, sign, factor, bound in zip(parts, signs, factors, bounds, strict=True)
        ]
        asked = [weaker >= 0, *(part >= 0 for gain in gains for part in gain)]
        yield rules.sign_rules(goal, Add((weaker, *map(Mul, gains))), asked)


def _newton(goal: Goal, root: Monomial, sign: int) -> Iterator[Expr]:
    """Ever closer bounds, from below if the sign is 1. Each iterate T is above R**(1/k), and R/T**(k - 1) is below."""
    k = _order(root)
    radicand = (Poly({root: 1}) ** k).tree
    above = _first_guess(goal, term_tree(root), Fraction(degree_of(radicand) or 0, k))
    while True:
        above = (radicand / above ** (k - 1) + (k - 1) * above) / k
        yield radicand / above ** (k - 1) if sign > 0 else above


def _order(root: Monomial) -> int:
    """The least power of a product of roots and absolute values that is rid of them."""
    return lcm(*((Fraction(exponent) / 2).denominator for _, exponent in root))


def _first_guess(goal: Goal, root: Expr, degree: Fraction) -> Expr:
    """A function that equals the root on the diagonal, or at the point of it that an equation leaves."""
    ones = dict.fromkeys(goal.claim.free, ONE)
    if scale := next(filter(None, map(scale_of, equations(goal))), None):
        return scope_of(()).normal(substitute(root, dict.fromkeys(ones, substitute(scale, ones)))).tree
    mean = add(map(Sym, sorted(ones))) / len(ones)
    return scope_of(()).normal(substitute(root, ones)).tree * mean ** lift(degree)
