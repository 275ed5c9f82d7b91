"""Small operations on trees and loops that several provers share. None of them needs a scope."""

from collections.abc import Iterable
from fractions import Fraction

from mfproofs.terms.tree import ONE, TRUE, Expr, Loop, Mul, lift


def unmerged_product(scale: int | Fraction, factors: Iterable[Expr]) -> Expr:
    """A product in which each factor stays a subtree, so that the rules of signs can find it."""
    scales = () if scale == 1 else (lift(scale),)
    return Mul((*scales, *factors) or (ONE,))


def span(loop: Loop) -> tuple[Expr, Expr]:
    return loop.start, loop.stop


def index_names(loops: Iterable[Loop]) -> frozenset[str]:
    return frozenset(loop.index.name for loop in loops)


def only_where(loop: Loop, condition: Expr) -> Loop:
    """The loop with this condition in place of its own."""
    return Loop(loop.index, loop.start, loop.stop, condition)


def unconditioned(loops: Iterable[Loop]) -> tuple[Loop, ...]:
    return tuple(only_where(loop, TRUE) for loop in loops)
