"""The places worth looking at: where a function may vanish, and where to cut an interval in two."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.rules.monotonicity import Side
from mfproofs.provers.inequalities.float_signs import Floats
from mfproofs.provers.inequalities.numeric_hints import NumericHints
from mfproofs.provers.inequalities.roots import solutions
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.tree import HALF, ONE, PI, ZERO, Call, Expr, Sym, lift

_NUMBERS = (
    *(lift(Fraction(k, 12)) for k in (0, 12, 6, -12, 24, 4, 8, 3, 9, 18, 36, 48, -6, -24)),
    *(PI * Fraction(k, 12) for k in (6, 12, 3, 4, 2, -6, -12, 18, 24)),
    *(exp(1), exp(-1), log(2), sqrt(2), sqrt(2) / 2),
)


def crossings(poly: Poly, x: Sym, hints: NumericHints) -> list[Expr]:
    """Formulas for values of `x` within the domain at which the polynomial seems to vanish."""
    explicit = [root for root in solutions(poly, x, hints.scope) if hints.is_inside(x, root)]
    return explicit or hints.zeros(poly, x, simple_values(poly, x, hints))


def simple_values(poly: Poly, x: Sym, hints: NumericHints) -> list[Expr]:
    """Simple values of `x` within the domain: round numbers, other variables, and where arguments meet."""
    others = [Sym(name) for name in sorted(poly.free - {x.name})]
    places = [ZERO, ONE, HALF, -ONE] if others else list(_NUMBERS)
    places += [place for y in others for place in (y, -y, 1 - y, 1 / y)]
    calls = [node for node in poly.tree.walk() if isinstance(node, Call) and node.free]
    for k, function in enumerate(calls):
        alike = [other.args[-1] for other in calls[:k] if other.name == function.name]
        for target in (ONE if function.name in ("log", "sqrt") else ZERO, *alike[:3]):
            with suppress(Unsupported):
                if x.name in function.free | target.free:
                    places += solutions(hints.scope.normal(function.args[-1] - target), x, hints.scope)
    distinct = {hints.values(place)[:3].round(9).tobytes(): place for place in reversed(places)}
    return [place for place in reversed(distinct.values()) if hints.is_inside(x, place)]


def steady_until(xs: Floats, signs: Floats, side: Side, edge: float) -> Expr | None:
    """A round number such that the signs agree between it and one edge of the samples, with room to spare."""
    order = np.argsort(-side * xs)
    xs, signs = xs[order][signs[order] != 0], signs[order][signs[order] != 0]
    changes = np.flatnonzero(signs != signs[0])
    if not len(changes):
        return None
    last = float(xs[changes[0] - 1])
    if math.isinf(edge):
        return roundest(last + side * (0.1 + abs(last) / 4), last + side * (1.5 + abs(last)))
    return roundest(edge + (last - edge) * 0.4, edge + (last - edge) * 0.85) if last != edge else None


def roundest(one: float, other: float) -> Expr:
    """The fraction between two numbers whose denominator is the least power of 2."""
    low, high = sorted((one, other))
    step = Fraction(2) ** math.ceil(math.log2(max(abs(low), abs(high), 1e-300)))
    while math.ceil(low / step) * step > high:
        step /= 2
    return lift(math.ceil(low / step) * step)
