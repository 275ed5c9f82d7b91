"""The mean value theorem, as rules: the sign of a function on a segment, from its derivative and its ends.

Fix a point that meets the facts, and let one variable run along a segment through it. The derivative is asked about
under the facts that do not mention the variable, and under such other statements as hold on the whole open segment.
The function is made of parts that are continuous wherever they are defined, so it is continuous at each end of the
segment at which it has a value. At any other end its limit takes the place of that value.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.smoothness import smooth
from mfproofs.kernel.approaches import limit_of
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    OO,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Limit,
    Mul,
    Neg,
    Pow,
    Rel,
    Relation,
    Sym,
    all_of,
    conjuncts,
)

Side = Literal[-1, 1]
"""Where an end lies from the point: below it, or above it."""

SIDES: tuple[Side, Side] = (-1, 1)
INFINITIES: dict[Side, Expr] = {-1: -OO, 1: OO}

_INWARD: dict[tuple[Side, bool], Relation] = {(-1, True): ">", (-1, False): ">=", (1, True): "<", (1, False): "<="}
_JUMPING = ("floor", "sign", "delta", "xlogy", "binomial")


class End(NamedTuple):
    """An end of a segment, which may be infinite, and whether the function has only a limit there."""

    side: Side
    point: Expr
    is_open: bool = False

    def admits(self, x: Expr, strictly: bool = True) -> Expr:
        """The statement that `x` is on the segment's side of this end."""
        if self.point is INFINITIES[self.side]:
            return TRUE
        return Rel(_INWARD[self.side, strictly], x, self.point)

    def limit(self, function: Expr, x: Sym) -> Limit:
        side: Literal["+", "-"] = "+" if self.side < 0 else "-"
        return Limit(function, x, self.point, "both" if self.point is INFINITIES[self.side] else side)


def from_end(goal: Goal, x: Sym, end: End, region: Sequence[Expr], strictly: bool = False) -> Reduction:
    """The excess has its sign at one end, and does not fall from there to the point; or, for an equation, is level.

    If it rises `strictly`, and the point is not the end, it may start from 0 and still be positive.
    """
    function, op = _function(goal, x)
    inside = _along(goal, x, lambda t: [end.admits(t), t > x if end.side > 0 else t < x], region)
    rate = slope(function, x, scope_of(inside.facts)) * -end.side
    at_end, on_way = _shared(op, strictly)
    premises = (
        *_at_end(goal, function.tree, x, end, inside, at_end, strictly),
        *_doubtful(inside, smooth(function.tree, x)),
        inside.asking(Rel(on_way, rate.tree, ZERO)),
    )
    motion = "stays the same" if op == "==" else "grows" if strictly else "does not fall"
    start = f"From its {'limit' if end.is_open else 'value'} at {to_text(x)} = {to_text(end.point)}"
    note = f"{start}, the difference {motion} as {to_text(x)} moves {'up' if end.side < 0 else 'down'}: differentiate."
    return Reduction(goal, "monotonicity", note, premises)


def between_ends(
    goal: Goal, x: Sym, ends: tuple[End, End], region: Sequence[Expr], weight: Expr, shape: Expr, strictly: bool = False
) -> Reduction:
    """The excess has its sign at both ends, and its derivative is a positive `weight` times a falling `shape`.

    So it rises and then falls, and is nowhere below both ends. With a weight of 1 it is concave.
    """
    function, op = _function(goal, x)
    require(op != "==" and [end.side for end in ends] == [-1, 1])
    inside = _along(goal, x, lambda t: [end.admits(t) for end in ends], region)
    scope = scope_of(inside.facts)
    require(scope.is_zero(slope(function, x, scope).tree - weight * shape))
    falling = scope.normal(shape)
    at_end, on_way = _shared(op, strictly)
    regular = (smooth(function.tree, x), conditions(weight * shape), weight > 0, smooth(falling.tree, x))
    premises = (
        *(premise for end in ends for premise in _at_end(goal, function.tree, x, end, inside, at_end, strictly)),
        *_doubtful(inside, *regular),
        inside.asking(Rel(on_way, (-slope(falling, x, scope)).tree, ZERO)),
    )
    low, high = (to_text(end.point) for end in ends)
    how = f"first rises and then falls with {to_text(x)}" if x.name in weight.free else f"is concave in {to_text(x)}"
    return Reduction(goal, "convexity", f"The difference {how}, so it is least at {low} or at {high}.", premises)


def by_steps(goal: Goal, x: Sym, region: Sequence[Expr]) -> Reduction:
    """The excess falls with each step from `x` to `x + 1`, so it is above its limit at infinity."""
    function, op = _function(goal, x)
    require(op != "==")
    beyond = _along(goal, x, lambda t: [t >= x], region)
    step = function.tree - substitute(function.tree, {x.name: x + 1})
    premises = (
        *_at_end(goal, function.tree, x, End(1, OO, is_open=True), beyond, ">=", apart=True),
        *_doubtful(beyond, conditions(function.tree)),
        beyond.asking(Rel(op, step, ZERO)),
    )
    note = f"The difference falls when {to_text(x)} grows by 1, so it is above its limit at infinity."
    return Reduction(goal, "monotonicity", note, premises)


def _function(goal: Goal, x: Sym) -> tuple[Poly, Relation]:
    difference, op = excess(goal.claim)
    function = scope_of(goal.facts).normal(difference)
    require(_is_continuous(function.tree, x), "the function may jump")
    return function, op


def _is_continuous(expr: Expr, x: Sym) -> bool:
    """Whether the tree is continuous in `x`, on the set where it is defined."""
    match expr:
        case _ if expr is x or x.name not in expr.free:
            return True
        case Pow(base, exponent) | Call("polygamma", (exponent, base)):
            return x.name not in exponent.free and _is_continuous(base, x)
        case Call(name) if name in _JUMPING:
            return False
    return isinstance(expr, (Add, Neg, Mul, Div, Call)) and all(_is_continuous(part, x) for part in expr.children)


def _shared(op: Relation, strictly: bool) -> tuple[Relation, Relation]:
    """What is asked of the ends, and what of the derivative."""
    require(op == ">" or not strictly)
    return (op, op) if op == "==" else (">=", ">") if strictly else (op, ">=")


def _along(goal: Goal, x: Sym, segment: Callable[[Sym], list[Expr]], region: Sequence[Expr]) -> Goal:
    """An empty goal, with facts that hold wherever `x` is moved to within a segment."""
    moving = fresh(x.name, goal.free | all_of((*region, *segment(x))).free)
    scope = scope_of(goal.asking(TRUE, *segment(moving)).facts)

    def lasts(statement: Expr) -> bool:
        moved = substitute(statement, {x.name: moving})
        return scope.holds(all_of((conditions(moved), moved)))

    unmoved = tuple(fact for fact in goal.facts if x.name not in fact.free and is_pointwise(fact))
    return Goal(TRUE, unmoved).asking(TRUE, *filter(lasts, region))


def _at_end(goal: Goal, function: Expr, x: Sym, end: End, inside: Goal, op: Relation, apart: bool) -> tuple[Goal, ...]:
    """The premises that the point is on the right side of an end, and that the function has its sign there."""
    position = end.admits(x, apart or end.is_open)
    require(x.name not in end.point.free and (position is TRUE or OO not in end.point.walk()))
    value = limit_of(end.limit(function, x), inside.facts) if end.is_open else substitute(function, {x.name: end.point})
    require(OO not in value.walk() and x.name not in value.free and (end.is_open or position is not TRUE))
    shown = ZERO if not scope_of(goal.facts).normal(value) else value
    return *defined(goal, position, value), *_doubtful(goal, position), goal.asking(Rel(op, shown, ZERO))


def _doubtful(goal: Goal, *statements: Expr) -> list[Goal]:
    """The premises for those statements that the facts do not plainly give."""
    scope = scope_of(goal.facts)
    return [goal.asking(part) for statement in statements for part in conjuncts(statement) if not scope.holds(part)]
