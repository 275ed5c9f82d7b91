"""Branch and bound: a function is positive on a box if the box splits into pieces on each of which Arb shows it.

On one piece the function is enclosed directly, and else by Taylor's theorem in one variable after another, from the
centre, with each remainder enclosed over the whole piece.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.pieces import by_cases
from mfproofs.kernel.enclosures import Enclosures, Unbounded, finite
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Integral, Interval
from mfproofs.terms.ball_series import series_length
from mfproofs.terms.balls import enclose_power
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Expr, Rel, Sym, all_of

Box: TypeAlias = dict[str, tuple[Any, Any]]
"""For each variable, the exact ends of its range."""

_BITS = 128
_TERMS_ALONE, _TERMS_TOGETHER = 9, 3
_MOST_HALVINGS, _MOST_INTERVALS = 44, 20_000


@rule
def subdivision(goal: Goal, context: Context, ranges: Mapping[str, tuple[Expr, Expr]], most_pieces: int) -> Premises:
    """The variables lie in a constant box ⊢ a < b, if on each piece of the box b - a is positive or a fact fails."""
    function, op = difference_of(goal.claim)
    require(op != "==" and ranges and function.free <= ranges.keys())
    require(all(context.holds(Sym(x) >= low) and context.holds(Sym(x) <= high) for x, (low, high) in ranges.items()))
    require(context.holds(all_of(conditions(end) for ends in ranges.values() for end in ends)))
    comparisons = (fact for fact in context.facts if isinstance(fact, Rel) and fact.op not in ("==", "!="))
    failures = [-difference_of(fact)[0] for fact in comparisons if len(fact.free) > 1 and fact.free <= ranges.keys()]
    require(context.consults("Arb", lambda: _is_covered([*failures, function], ranges, most_pieces)))
    return ()


def _is_covered(functions: Sequence[Expr], ranges: Mapping[str, tuple[Expr, Expr]], most_pieces: int) -> bool:
    """Whether so many pieces cover the box, on each of which one of the functions is positive."""
    with series_length(_TERMS_ALONE if len(ranges) == 1 else _TERMS_TOGETHER, _BITS):
        ends = Enclosures({})
        whole_box = {x: (ends.of(low).lower(), ends.of(high).upper()) for x, (low, high) in ranges.items()}
        names, pending, count = sorted(ranges), [(whole_box, 0)], 0
        while pending:
            box, halvings = pending.pop()
            if any(_is_positive(function, box) for function in functions):
                count += 1
                continue
            if halvings >= _MOST_HALVINGS or count >= most_pieces:
                return False
            name = names[halvings % len(names)]
            low, high = box[name]
            middle = ((low + high) / 2).mid()
            pending += [(box | {name: half}, halvings + 1) for half in ((low, middle), (middle, high))]
    return True


def _is_positive(function: Expr, box: Box) -> bool:
    balls = {name: low.union(high) for name, (low, high) in box.items()}
    for enclosure in (_direct, _by_taylor):
        with suppress(Unsupported):
            if enclosure(function, balls) > 0:
                return True
    return False


def _direct(function: Expr, balls: dict[str, Any]) -> Any:
    return Enclosures(balls, only_where_defined=True).of(function)


def _by_taylor(function: Expr, balls: dict[str, Any]) -> Any:
    point = {name: ball.mid() for name, ball in balls.items()}
    total, last = Enclosures(point).of(function), ctx.cap - 1
    for name in sorted(function.free):
        near, far = (Enclosures(at | {name: arb_series([at[name], 1])}).of(function) for at in (point, balls))
        if not (isinstance(near, arb_series) and isinstance(far, arb_series)) or min(near.prec, far.prec) <= last:
            raise Unbounded
        step = arb(0, balls[name].rad())
        total += sum((near if k < last else far)[k] * enclose_power(step, fmpq(k)) for k in range(1, last + 1))
        point[name] = balls[name]
    return finite(total)


@rule
def quadrature(goal: Goal, context: Context, bits: int) -> Premises:
    """⊢ a comparison between an integral over a bounded interval and a constant, which Taylor's theorem shows.

    The interval is halved until each piece's enclosure is narrower than `2**-bits`.
    """
    match goal.claim:
        case Rel("<" | "<=" | ">" | ">=" as op, Integral((Interval(x, start, stop),), body), bound):
            require(not goal.claim.free and bits in range(_BITS))
            function = substitute(body, {x.name: start + (stop - start) * x}) * (stop - start) - bound
            side = -1 if op in ("<", "<=") else 1
            require(context.consults("Arb", lambda: _over_unit_interval(function, x, bits) * side > 0))
            return ()
    raise Inapplicable("the claim is no bound on an integral of constants")


def _over_unit_interval(function: Expr, x: Sym, bits: int) -> Any:
    total, pending = arb(0), [(arb(0.5), arb(0.5))]
    with series_length(_TERMS_ALONE, _BITS):
        for _ in range(_MOST_INTERVALS):
            if not (pending and total.is_finite()):
                return total
            middle, radius = pending.pop()
            if (mean := _mean(function, x, middle, radius)).rad() < 2.0**-bits or radius < 2.0**-_MOST_HALVINGS:
                total += 2 * radius * mean
            else:
                pending += [(middle + side * radius / 2, radius / 2) for side in (-1, 1)]
    return arb.nan()


def _mean(function: Expr, x: Sym, middle: Any, radius: Any) -> Any:
    """A ball for the mean within `radius` of `middle`. The odd powers drop out, and the last power is even."""
    with suppress(Unsupported):
        pieces = by_cases(function, x.name)
        near, far = (Enclosures({x.name: arb_series([at, 1])}).of(pieces) for at in (middle, arb(middle, radius)))
        last = ctx.cap - 1
        if isinstance(near, arb_series) and isinstance(far, arb_series) and min(near.prec, far.prec) > last:
            return sum((near if k < last else far)[k] * radius**k / (k + 1) for k in range(0, last + 1, 2))
    with suppress(Unsupported):
        return Enclosures({x.name: arb(middle, radius)}, only_where_defined=True).of(function)
    return arb(0, arb.pos_inf())
