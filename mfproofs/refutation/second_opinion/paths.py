"""Limits and orders, from values far along the way to the point.

Three values show a trend only if they settle or grow at least like a power. So nothing is said of a logarithm, or of
what oscillates. A trend counts if three much farther values show it too, the argument of each function and test has one
of its own, and no constant is large enough to hide a later turn. The values are balls, as mpmath's rounding would take
`exp(x)*log(1 + exp(-x))` for 0 at any precision.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from flint import arb

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap, Truth
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.refutation.second_opinion.scales import entries, is_moderate
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    ONE,
    OO,
    SIGNS,
    TRUE,
    ZERO,
    Add,
    Array,
    Assignment,
    At,
    Call,
    Div,
    Expr,
    If,
    Index,
    Limit,
    Loop,
    Member,
    Mul,
    Named,
    Neg,
    Order,
    Pow,
    Rel,
    Sym,
    all_of,
    call,
    conjuncts,
    lift,
)

_NEAR, _FAR = 24, 512
"""The first of three distances is 2 to such a power, and each of the others is the square of the one before."""

_BITS_A_POWER = 32
_SHRINKS = 100
_DISTANCES, _STEP = Sym("_distances"), Sym("_step")
_INFINITIES = {OO: 1, -OO: -1}
_FAILS_FOR = {"O": ("grows",), "o": ("grows", "settles"), "Omega": ("vanishes",), "Theta": ("grows", "vanishes")}


class Trend(NamedTuple):
    """`value` is a ball around the limit, or the sign of what grows."""

    kind: Literal["settles", "vanishes", "grows", "undefined"]
    value: Any = None

    def __str__(self) -> str:
        if self.kind == "undefined":
            return "is undefined"
        return f"tends to {'-oo' if self.value < 0 else 'oo'}" if self.kind == "grows" else f"tends to {self.shown}"

    @property
    def shown(self) -> str:
        return "0" if self.kind == "vanishes" else f"{float(self.value):.6g}"


def objection(link: Expr, point: Point, problem: Problem) -> str:
    """Why a statement with limits, or an order, fails at a point. Empty unless that is clear."""
    if _Look(point, problem, _NEAR).objection(link) and is_moderate([link], moving(link), point, problem):
        return _Look(point, problem, _FAR).objection(link)
    return ""


def moving(expr: Expr) -> set[str]:
    """The names that approach a point."""
    return {node.variable.name for node in expr.walk() if isinstance(node, (Limit, Order))}


@dataclass(frozen=True)
class _Look:
    point: Point
    problem: Problem
    power: int

    @property
    def numbers(self) -> Balls:
        return Balls(_BITS_A_POWER * self.power)

    def objection(self, link: Expr) -> str:
        with self.numbers.active():
            if isinstance(link, Order):
                return self._against_order(link)
            return self._against_relation(link) if isinstance(link, Rel) else ""

    def _against_order(self, order: Order) -> str:
        remainder = order.left - order.main
        for trend in self._trends(order, call("abs", remainder / order.bound), (remainder, order.bound)):
            if trend.kind in _FAILS_FOR[order.kind]:
                return f"has a remainder whose ratio to the bound {trend}"
        return ""

    def _against_relation(self, link: Rel) -> str:
        trends: dict[Expr, Trend] = {}
        for limit in _outermost_limits(link):
            sides = list(self._trends(limit, limit.body, (limit.body,)))
            if not sides:
                return ""
            if any(side.kind == "undefined" for side in sides) or _differ(sides[0], sides[-1]):
                return f"has no limit: its expression {', and '.join(dict.fromkeys(map(str, sides)))}"
            trends[limit] = sides[0]
        fails = self._fails(link, trends)
        return f"is false where its expression {', and '.join(map(str, trends.values()))}" if fails else ""

    def _fails(self, link: Rel, trends: dict[Expr, Trend]) -> bool:
        names = {limit: Sym(f"_limit{k}") for k, limit in enumerate(trends) if trends[limit].kind != "grows"}
        infinite = _INFINITIES | {limit: trend.value for limit, trend in trends.items() if limit not in names}
        sides = [_unnamed(replace(side, dict(names))) for side in link.children]
        if any(side in infinite for side in sides):
            left, right = (infinite.get(side, 0) for side in sides)
            return (left > right) - (left < right) not in SIGNS[link.op]
        point = {**self.point, **{name.name: trends[limit].value for limit, name in names.items()}}
        return evaluate(Rel(link.op, *sides), point, self.numbers, self.problem) in (Truth.FAILS, Truth.UNDEFINED)

    def _trends(self, node: Limit | Order, expr: Expr, parts: tuple[Expr, ...]) -> Iterator[Trend]:
        """The trend of an expression on each side that the assumptions admit, where it and its parts have one."""
        name = node.variable.name
        steering = all_of(fact for fact in conjuncts(all_of(self.problem.hypotheses)) if name in fact.free)
        arguments = _arguments(all_of((*parts, steering)), name) if self.power == _FAR else []
        for position in _positions(node):
            way = _Way(self, node.variable, position, Member(node.variable, "integers", ()) in conjuncts(steering))
            if way.admits(steering) and (trend := way.trend(expr)) and all(map(way.trend, arguments)):
                yield trend


@dataclass(frozen=True)
class _Way:
    """Three positions of a variable, as a tree in `_DISTANCES[_STEP]`."""

    look: _Look
    variable: Sym
    position: Expr
    is_whole: bool

    def admits(self, statement: Expr) -> bool:
        return statement is TRUE or all(value == 1 for value in self._values(If(statement, ONE, ZERO)))

    def trend(self, expr: Expr) -> Trend | None:
        values = self._values(expr)
        if all(value is Gap.UNDEFINED for value in values):
            return Trend("undefined")
        if any(isinstance(value, Gap) for value in values):
            return None
        balls = [arb(value) for value in values]
        return _settling(balls, arb(2) ** (-_BITS_A_POWER * self.look.power // 2)) or _growing(balls)

    def _values(self, expr: Expr) -> list[Any]:
        # Off the integers, and with both parities on them, so that a period is not taken for a constant.
        offsets = (1, 2, 3) if self.is_whole else (Fraction(1, 3), Fraction(1, 7), Fraction(2, 3))
        distances = [2 ** (self.look.power << k) + offset for k, offset in enumerate(offsets)]
        along = Array(
            (Loop(_STEP, ZERO, lift(len(distances)), TRUE),), At((Assignment(self.variable, self.position),), expr)
        )
        point = {**self.look.point, _DISTANCES.name: distances}
        values = entries(along, point, self.look.numbers, self.look.problem)
        return values if len(values) == len(distances) else [Gap.UNKNOWN]


def _settling(values: list[Any], rounding: Any) -> Trend | None:
    first, second, third = values
    early, late = abs(first - second), abs(second - third)
    if not (_SHRINKS * late < early or early + late < rounding):
        return None
    limit = third + (early + late) * arb(0, 1)
    if third.is_zero() or (limit.contains(0) and _SHRINKS * abs(third) < abs(first)):
        return Trend("vanishes", limit)
    return Trend("settles", limit) if abs(third) > _SHRINKS * (early + late) else None


def _growing(values: list[Any]) -> Trend | None:
    """The logarithm of a power rises twice as much in the second step as in the first."""
    sign = 1 if values[0] > 0 else -1
    first, second, third = ((sign * value).log() for value in values)
    is_growing = second - first > arb(_SHRINKS).log() and 10 * (third - second) > 19 * (second - first)
    return Trend("grows", sign) if is_growing else None


def _differ(one: Trend, other: Trend) -> bool:
    if "grows" in (one.kind, other.kind):
        return one != other
    return not one.value.overlaps(other.value)


def _positions(node: Limit | Order) -> list[Expr]:
    distance = Index(_DISTANCES, (_STEP,))
    if node.point in _INFINITIES:
        return [_INFINITIES[node.point] * distance]
    signs = {"+": (1,), "-": (-1,), "both": (1, -1)}[node.side if isinstance(node, Limit) else "both"]
    return [node.point + sign / distance for sign in signs]


def _arguments(expr: Expr, name: str) -> list[Expr]:
    """The varying parts in which a slow drift could, in the end, change how the whole behaves."""
    found: list[Expr] = []
    for node in expr.walk():
        match node:
            case Call("max" | "min" | "delta", (left, right)) | Rel(_, left, right):
                found.append(left - right)
            case Call() | Pow():
                found += node.children
            case Div(_, denominator):
                found.append(denominator)
    return [part for part in dict.fromkeys(found) if name in part.free]


def _outermost_limits(expr: Expr) -> Iterator[Limit]:
    """Those that no guard or loop stands over. Any other stays in its place, where it has no value."""
    if isinstance(expr, Limit):
        yield expr
    elif isinstance(expr, (Rel, Add, Neg, Mul, Div, Pow, Call, Named)):
        for child in (expr.body,) if isinstance(expr, Named) else expr.children:
            yield from _outermost_limits(child)


def _unnamed(expr: Expr) -> Expr:
    return _unnamed(expr.body) if isinstance(expr, Named) else expr
