"""The functions of one number from which models of unknown functions are built."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from mfproofs.terms.functions import exp, sqrt
from mfproofs.terms.tree import (
    HALF,
    ONE,
    ZERO,
    Expr,
    If,
    Operand,
    call,
    lift,
)

Formula: TypeAlias = Callable[[Expr], Expr]
Range: TypeAlias = "tuple[Operand | None, Operand | None]"
"""An infimum and a supremum. None is infinite, as the second derivative is at a kink and the first at a jump."""


@dataclass(frozen=True)
class Profile:
    """A function of one number, with two derivatives that are undefined where it has none, and their ranges."""

    value: Formula
    first: Formula
    second: Formula
    slopes: Range
    curvatures: Range
    is_differentiable: bool = True
    is_continuous: bool = True


def _flat_off(zero: Expr) -> Expr:
    """0, but undefined where the argument is 0."""
    return ZERO / zero


def _size(z: Expr) -> Expr:
    return call("abs", z)


def _clipped(z: Expr) -> Expr:
    return call("max", -1, call("min", z, 1))


def _inside(z: Expr) -> Expr:
    return If(_size(z) < 1, ONE, _flat_off(_size(z) - 1))


def _dipole(z: Expr) -> Expr:
    return call("delta", z, 0) - call("delta", z, 1)


def _flat_off_dipole(z: Expr) -> Expr:
    return _flat_off(z * (z - 1))


_STEEPEST_BUMP = 3 * sqrt(lift(3)) / 8

PROFILES = {
    "square": Profile(lambda z: z**2 / 2, lambda z: z, lambda _: ONE, (None, None), (1, 1)),
    "kink": Profile(_size, lambda z: z / _size(z), _flat_off, (-1, 1), (0, None), is_differentiable=False),
    "huber": Profile(lambda z: If(_size(z) <= 1, z**2 / 2, _size(z) - HALF), _clipped, _inside, (-1, 1), (0, 1)),
    "ramp": Profile(_clipped, _inside, lambda z: _flat_off(_size(z) - 1), (0, 1), (None, None), False),
    "cube": Profile(lambda z: z**3, lambda z: 3 * z**2, lambda z: 6 * z, (0, None), (None, None)),
    "exponential": Profile(exp, exp, exp, (0, None), (0, None)),
    "sine": Profile(lambda z: call("sin", z), lambda z: call("cos", z), lambda z: -call("sin", z), (-1, 1), (-1, 1)),
    "bump": Profile(
        lambda z: 1 / (1 + z**2),
        lambda z: -2 * z / (1 + z**2) ** 2,
        lambda z: (6 * z**2 - 2) / (1 + z**2) ** 3,
        (-_STEEPEST_BUMP, _STEEPEST_BUMP),
        (-2, Fraction(1, 2)),
    ),
    "softplus": Profile(
        lambda z: call("softplus", z),
        lambda z: call("sigmoid", z),
        lambda z: call("sigmoid", z) * call("sigmoid", -z),
        (0, 1),
        (0, Fraction(1, 4)),
    ),
    "step": Profile(lambda z: If(z > 0, ONE, ZERO), _flat_off, _flat_off, (0, None), (None, None), False, False),
    "dipole": Profile(_dipole, _flat_off_dipole, _flat_off_dipole, (None, None), (None, None), False, False),
}
