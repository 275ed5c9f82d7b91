"""Branch and bound: a function is positive on a box if the box splits into pieces on each of which Arb shows it.

On one piece the function is enclosed directly, and else by Taylor's theorem in one variable after another, from the
centre, with each remainder enclosed over the whole piece. Only finite enclosures count, and a series is finite only
where every function in it is analytic.
"""

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from mfproofs.evaluation.numbers.balls import Balls, enclose, enclose_power
from mfproofs.evaluation.numbers.series import compose, series_length
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import require
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.terms.tree import Add, Call, Div, Expr, Mul, Neg, Num, Pow, Rel, Sym
from mfproofs.terms.work import spend

Box: TypeAlias = dict[str, tuple[Any, Any]]
"""For each variable, the exact ends of its range."""

_BITS = 128
_TERMS_ALONE, _TERMS_TOGETHER = 9, 3
_MOST_HALVINGS = 44
_NOT_ANALYTIC = ("abs", "min", "max", "sign", "delta", "floor", "xlogy", "binomial")


class _Unbounded(Inapplicable):
    """No finite enclosure was found."""


def by_subdivision(goal: Goal, ranges: Mapping[str, tuple[Expr, Expr]], most_pieces: int) -> Reduction:
    """The excess is positive on a box with constant ends that holds the domain, but for pieces where a fact fails."""
    function, op = excess(goal.claim)
    scope = scope_of(goal.facts)
    require(op != "==" and ranges and function.free <= ranges.keys())
    require(all(scope.holds(Sym(x) >= low) and scope.holds(Sym(x) <= high) for x, (low, high) in ranges.items()))
    comparisons = (fact for fact in goal.facts if isinstance(fact, Rel) and fact.op not in ("==", "!="))
    failures = [-excess(fact)[0] for fact in comparisons if len(fact.free) > 1 and fact.free <= ranges.keys()]
    with series_length(_TERMS_ALONE if len(ranges) == 1 else _TERMS_TOGETHER, _BITS):
        box = {x: (_constant(low).lower(), _constant(high).upper()) for x, (low, high) in ranges.items()}
        count = _cover([*failures, function], box, most_pieces)
    pieces = "the whole domain" if count == 1 else f"each of {count} pieces of the domain"
    return Reduction(goal, "enclosure", f"Interval arithmetic shows that the difference is positive on {pieces}.")


def _cover(functions: Sequence[Expr], whole: Box, most_pieces: int) -> int:
    """The number of pieces in a cover of the box, on each of which one of the functions is positive."""
    names, pending, count = sorted(whole), [(whole, 0)], 0
    while pending:
        box, halvings = pending.pop()
        if any(_is_positive(function, box) for function in functions):
            count += 1
            continue
        require(halvings < _MOST_HALVINGS and count < most_pieces, "the enclosures stay too wide")
        name = names[halvings % len(names)]
        low, high = box[name]
        middle = ((low + high) / 2).mid()
        pending += [(box | {name: half}, halvings + 1) for half in ((low, middle), (middle, high))]
    return count


def _is_positive(function: Expr, box: Box) -> bool:
    balls = {name: low.union(high) for name, (low, high) in box.items()}
    for enclosure in (_direct, _by_taylor):
        with suppress(_Unbounded):
            if enclosure(function, balls) > 0:
                return True
    return False


def _direct(function: Expr, balls: dict[str, Any]) -> Any:
    return _Values(balls, only_where_defined=True).of(function)


def _by_taylor(function: Expr, balls: dict[str, Any]) -> Any:
    point = {name: ball.mid() for name, ball in balls.items()}
    total, last = _Values(point).of(function), ctx.cap - 1
    for name in sorted(function.free):
        near, far = (_Values(at | {name: arb_series([at[name], 1])}).of(function) for at in (point, balls))
        if not isinstance(far, arb_series) or min(near.prec, far.prec) <= last:
            raise _Unbounded
        step = arb(0, balls[name].rad())
        total += sum((near if k < last else far)[k] * enclose_power(step, fmpq(k)) for k in range(1, last + 1))
        point[name] = balls[name]
    return _finite(total)


class _Values:
    """Trees at a point whose coordinates are balls or series.

    `only_where_defined` allows an enclosure of balls to leave out the points at which the tree has no value.
    """

    def __init__(self, point: Mapping[str, Any], only_where_defined: bool = False) -> None:
        self._known: dict[Expr, Any] = {Sym(name): value for name, value in point.items()}
        self._only_where_defined = only_where_defined

    def of(self, expr: Expr) -> Any:
        if expr not in self._known:
            spend(6)
            self._known[expr] = _finite(self._new(expr))
        return self._known[expr]

    def _new(self, expr: Expr) -> Any:
        match expr:
            case _ if not expr.free:
                return _constant(expr)
            case Add(terms):
                return reduce(operator.add, map(self.of, terms))
            case Neg(operand):
                return -self.of(operand)
            case Mul(factors):
                return reduce(operator.mul, map(self.of, factors))
            case Div(above, below):
                return self.of(above) * _reciprocal(self.of(below))
            case Pow(base, Num(k)) if k.denominator == 1:
                return _whole_power(self.of(base), int(k))
            case Pow(base, exponent):
                return self._power(self.of(base), self.of(exponent))
            case Call("sqrt", (base,)):
                return self._power(self.of(base), arb(0.5))
            case Call("polygamma", (Num(k), x)) if k.denominator == 1 and k >= 0 and isinstance(self.of(x), arb_series):
                return compose("polygamma", self.of(x), int(k))
            case Call(name, args):
                return self._call(name, [self.of(arg) for arg in args])
        raise _Unbounded

    def _power(self, base: Any, exponent: Any) -> Any:
        if _value(base) > 0:
            return self._call("exp", [exponent * self._call("log", [base])])
        # At a negative base, a power has a value only if its exponent is an integer.
        if self._only_where_defined and exponent > 0 and not exponent.contains_integer() and base.upper() > 0:
            return arb(0).union(base.upper() ** exponent)
        raise _Unbounded

    def _call(self, name: str, args: list[Any]) -> Any:
        if name in ("asin", "acos") and self._only_where_defined:
            ends = (max(min(end, arb(1)), arb(-1)) for end in (args[0].lower(), args[0].upper()))
            return arb.union(*(enclose(name, end) for end in ends))
        if not any(isinstance(arg, arb_series) for arg in args):
            return enclose(name, *args)
        if name in _NOT_ANALYTIC or len(args) > 1:
            raise _Unbounded
        _finite(enclose(name, _value(args[0])))
        return compose(name, args[0])


@lru_cache(maxsize=1 << 10)
def _constant(expr: Expr) -> Any:
    if isinstance(expr, Num):
        return arb(fmpq(expr.value.numerator, expr.value.denominator))
    value = evaluate(expr, {}, Balls(_BITS))
    if not isinstance(value, (arb, fmpq)):
        raise _Unbounded
    return arb(value)


def _value(x: Any) -> Any:
    return x[0] if isinstance(x, arb_series) else x


def _finite(x: Any) -> Any:
    if not all(part.is_finite() for part in (x.coeffs() if isinstance(x, arb_series) else (x,))):
        raise _Unbounded
    return x


def _reciprocal(x: Any) -> Any:
    if _value(x).contains(0):
        raise _Unbounded
    return 1 / x


def _whole_power(base: Any, k: int) -> Any:
    if k < 0:
        return _whole_power(_reciprocal(base), -k)
    if not isinstance(base, arb_series):
        return enclose_power(base, fmpq(k))
    if k <= 1:
        return base if k else arb_series([1])
    half = _whole_power(base, k // 2)
    return half * half * base if k % 2 else half * half
