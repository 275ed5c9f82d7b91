"""The mean value theorem, as rules: the sign of a function on a segment, from its derivative and its ends.

Fix a point that meets the facts, and let one variable run along a segment through it. The derivative is asked about
under the facts that do not mention the variable, and under such other statements as hold on the whole open segment.
The function is made of parts that are continuous wherever they are defined, so it is continuous at each end of the
segment at which it has a value. At any other end its limit takes the place of that value.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.smoothness import smooth
from mfproofs.kernel.expansion.approaches import limit_of
from mfproofs.kernel.goals import Goal, Statement, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.logic import defined, doubtful
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.kernel.rules.theorems import cite_functions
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
)
from mfproofs.theories.functions import function_named

Side = Literal[-1, 1]
"""Where an end lies from the point: below it, or above it."""

INFINITIES: dict[Side, Expr] = {-1: -OO, 1: OO}

_INWARD: dict[tuple[Side, bool], Relation] = {(-1, True): ">", (-1, False): ">=", (1, True): "<", (1, False): "<="}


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


@rule
def monotonicity(
    goal: Goal, context: Context, x: Sym, end: End, region: Sequence[Statement], strictly: bool = False
) -> Premises:
    """f >= 0 at an end, f' >= 0 on the way from there to x ⊢ f(x) >= 0, where f is the difference of the sides.

    Likewise for > and ==. If f rises `strictly`, and x is not the end, it may start from 0 and still be positive.
    """
    function, op = _function(goal, context, x)
    inside = _along(goal, context, x, lambda t: [end.admits(t), t > x if end.side > 0 else t < x], region)
    within = context.of(inside.facts)
    rate = slope(function, x, within) * -end.side
    at_end, on_way = _shared(op, strictly)
    starts = _at_end(goal, context, function.tree, x, end, within, at_end, strictly)
    return *starts, *doubtful(inside, within, smooth(function.tree, x)), inside.asking(Rel(on_way, rate.tree, ZERO))


@rule
def unimodality(
    goal: Goal,
    context: Context,
    x: Sym,
    ends: tuple[End, End],
    region: Sequence[Statement],
    weight: Expr,
    shape: Expr,
    strictly: bool = False,
) -> Premises:
    """f >= 0 at both ends, f' == weight*shape, weight > 0, shape' <= 0 ⊢ f(x) >= 0, and likewise for >.

    So f rises and then falls, and is nowhere below both ends. With a weight of 1 it is concave.
    """
    function, op = _function(goal, context, x)
    require(op != "==" and [end.side for end in ends] == [-1, 1])
    inside = _along(goal, context, x, lambda t: [end.admits(t) for end in ends], region)
    within = context.of(inside.facts)
    require(within.is_zero(slope(function, x, within).tree - weight * shape))
    falling = within.normal(shape)
    at_end, on_way = _shared(op, strictly)
    regular = (smooth(function.tree, x), conditions(weight * shape), weight > 0, smooth(falling.tree, x))
    low, high = (_at_end(goal, context, function.tree, x, end, within, at_end, strictly) for end in ends)
    falls = inside.asking(Rel(on_way, (-slope(falling, x, within)).tree, ZERO))
    return *low, *high, *doubtful(inside, within, *regular), falls


@rule
def descending_steps(goal: Goal, context: Context, x: Sym, region: Sequence[Statement]) -> Premises:
    """f(t) >= f(t + 1) for all t >= x, f has a limit >= 0 at infinity ⊢ f(x) >= 0, and likewise for >."""
    function, op = _function(goal, context, x)
    require(op != "==")
    beyond = _along(goal, context, x, lambda t: [t >= x], region)
    within = context.of(beyond.facts)
    step = function.tree - substitute(function.tree, {x.name: x + 1})
    ends = _at_end(goal, context, function.tree, x, End(1, OO, is_open=True), within, ">=", apart=True)
    return *ends, *doubtful(beyond, within, conditions(function.tree)), beyond.asking(Rel(op, step, ZERO))


def _function(goal: Goal, context: Context, x: Sym) -> tuple[Poly, Relation]:
    difference, op = difference_of(goal.claim)
    function = context.normal(difference)
    require(is_continuous(function.tree, x), "the function may jump")
    cite_functions(function.tree, context)
    return function, op


def is_continuous(expr: Expr, x: Sym) -> bool:
    """Whether the tree is continuous in `x`, on the set where it is defined."""
    match expr:
        case _ if expr is x or x.name not in expr.free:
            return True
        case Pow(base, exponent) | Call("polygamma", (exponent, base)):
            return x.name not in exponent.free and is_continuous(base, x)
        case Call(name) if not function_named(name).continuous:
            return False
    return isinstance(expr, (Add, Neg, Mul, Div, Call)) and all(is_continuous(part, x) for part in expr.children)


def _shared(op: Relation, strictly: bool) -> tuple[Relation, Relation]:
    """What is asked of the ends, and what of the derivative."""
    require(op == ">" or not strictly)
    return (op, op) if op == "==" else (">=", ">") if strictly else (op, ">=")


def _along(goal: Goal, context: Context, x: Sym, segment: Callable[[Sym], list[Expr]], region: Sequence[Expr]) -> Goal:
    """An empty goal, with facts that hold wherever `x` is moved to within a segment."""
    moving = fresh(x.name, goal.free | all_of((*region, *segment(x))).free)
    on_segment = context.of(goal.asking(TRUE, *segment(moving)).facts)

    def lasts(statement: Expr) -> bool:
        moved = substitute(statement, {x.name: moving})
        return on_segment.holds(all_of((conditions(moved), moved)))

    unmoved = tuple(fact for fact in goal.facts if x.name not in fact.free and is_pointwise(fact))
    return Goal(TRUE, unmoved).asking(TRUE, *filter(lasts, region))


def _at_end(
    goal: Goal, context: Context, function: Expr, x: Sym, end: End, within: Context, op: Relation, apart: bool
) -> Premises:
    """The premises that the point is on the right side of an end, and that the function has its sign there."""
    position = end.admits(x, apart or end.is_open)
    require(x.name not in end.point.free and (position is TRUE or OO not in end.point.walk()))
    value = limit_of(end.limit(function, x), within) if end.is_open else substitute(function, {x.name: end.point})
    require(OO not in value.walk() and x.name not in value.free and (end.is_open or position is not TRUE))
    sign = Rel(op, value if context.normal(value) else ZERO, ZERO)
    return *defined(goal, context, position, value), *doubtful(goal, context, position), goal.asking(sign)
