"""Sines, cosines and floors of large arguments.

The argument is split into a large part and a bounded one. Whole numbers and whole half turns in the large part drop
out exactly. Any other large part leaves a bounded term.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.expansion.constants import Oscillation, in_unit_interval
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.expansion.series import NOUGHT
from mfproofs.terms.tree import ONE, PI, ZERO, Expr, add, all_of, call, eq, whole

if TYPE_CHECKING:
    from mfproofs.kernel.expansion.expander import Expander

_MULTIPLES = (2, 3)
"""The multiples of an angle that are written through the angle itself."""


def is_whole(expander: Expander, germ: Poly) -> bool:
    """Whether the germ is always an integer, or never. Close to a limit that it does not take, it never is."""
    _, rest, limit = _modulo_integers(expander, germ)
    return not expander.germs.leading(rest - limit) and expander.constants.decide(whole(limit.tree))


def floor(expander: Expander, germ: Poly) -> Expr:
    try:
        large, rest, limit = _modulo_integers(expander, germ)
        from_below = expander.germs.sign(rest - limit) < 0
    except Oscillation:
        return expander.alias(germ) - expander.constants.bounded_term(("floor", germ), in_unit_interval)
    return large + (-call("floor", -limit.tree) - 1 if from_below else call("floor", limit.tree))


def wave(expander: Expander, name: str, angle: Poly) -> Expr | None:
    """A sine or a cosine by the addition formula, or None if its angle is bounded."""
    try:
        large, rest = _large_part(expander, angle)
    except Oscillation:
        large, rest = expander.alias(angle), NOUGHT
    if large is ZERO:
        return None
    near = expander.alias(rest)
    sine, cosine = _added(_phase(expander, large), (call("sin", near), call("cos", near)))
    return sine if name == "sin" else cosine


def parity(expander: Expander, exponent: Expr) -> Expr:
    """`(-1)**exponent`."""
    simpler = expander.scope.normal((-ONE) ** exponent).tree
    if simpler is (-ONE) ** exponent:
        return expander.constants.bounded_term(("parity", exponent), lambda sign: eq(sign**2, 1))
    return simpler


def _phase(expander: Expander, angle: Expr) -> tuple[Expr, Expr]:
    """The sine and the cosine of a large angle."""
    if not expander.scope.normal(call("sin", angle)):
        return ZERO, (-ONE) ** expander.scope.normal(angle / PI).tree
    multiple, _ = expander.germ(angle).primitive()
    if (parts := max(multiple, -multiple)) in _MULTIPLES:
        return _added(_phase(expander, angle / parts), _phase(expander, angle - angle / parts))
    direction = 1 if multiple > 0 else -1
    forwards, bounded = expander.germ(angle) * direction, expander.constants.bounded_term
    sine = bounded(("sin", forwards), lambda sine: all_of((sine >= -1, sine <= 1)))
    return direction * sine, bounded(("cos", forwards), lambda cosine: eq(cosine**2 + sine**2, 1))


def _added(one: tuple[Expr, Expr], other: tuple[Expr, Expr]) -> tuple[Expr, Expr]:
    """The sine and the cosine of the sum of two angles, from theirs."""
    (sine, cosine), (other_sine, other_cosine) = one, other
    return sine * other_cosine + cosine * other_sine, cosine * other_cosine - sine * other_sine


def _modulo_integers(expander: Expander, germ: Poly) -> tuple[Expr, Poly, Poly]:
    """An integer and a convergent germ that add up to this one, and the limit of that germ."""
    large, rest = _large_part(expander, germ)
    limit = expander.germs.limit(rest)
    if limit is None or not expander.scope.holds(whole(large)):
        raise Oscillation
    return large, rest, expander.constants.steady(limit)


def _large_part(expander: Expander, germ: Poly) -> tuple[Expr, Poly]:
    """A tree and a bounded germ that add up to this one. The tree shows plain powers of `T` as such."""
    germs, terms = expander.germs, []
    while found := germs.large_term(germ):
        level, (exponent, coefficient) = found
        term = coefficient * level**exponent
        is_plain = level is germs.scale.variable and germs.is_constant(coefficient)
        terms.append(coefficient.tree * T**exponent.tree if is_plain else expander.alias(term))
        germ -= term
    return add(terms), germ
