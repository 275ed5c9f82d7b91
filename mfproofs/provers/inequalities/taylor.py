"""Taylor's theorem at an end where the sides meet, or where their poles cancel.

With its denominators cleared, the difference has a zero of some order k there. So it has the sign of its k-th
derivative as far as that keeps one, which enclosures can show. Beyond that, enclosures do for the difference itself.
At a branch point or at infinity, a local parameter first makes the difference analytic.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import lcm

from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.monotonicity import INFINITIES, End, Side
from mfproofs.provers import rules
from mfproofs.provers.inequalities.bounding import MOST_PIECES
from mfproofs.provers.inequalities.complexity import entanglement, functions_in
from mfproofs.provers.inequalities.inequality import Inequality
from mfproofs.provers.inequalities.precise import derivative_signs, sign_at
from mfproofs.provers.inequalities.split_points import roundest
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import ZERO, Call, Expr, Num, Pow, Rel, Sym

_MOST_ORDER = 24
_PROBES = 8
_MOST_HALVINGS = 30
_MOST_SHEETS = 6
_TERMS_FOR_DESCENT = 4
"""With more terms than this, weighing each derivative costs more than a shorter proof is worth."""


def expansions(inequality: Inequality, *, before_descent: bool) -> Iterator[Reduction]:
    """The moves that come before the best descent, since derivatives would not get simpler, or else those after it."""
    if len(inequality.variables) == 1:
        poly = inequality.core.poly
        is_tangled = entanglement(poly) > 1 or any(any(_roots(part)) for part in functions_in(poly.tree))
        if before_descent == (inequality.is_bounded and (is_tangled or len(poly) > _TERMS_FOR_DESCENT)):
            yield from _from_a_zero(inequality)
        if before_descent == is_tangled:
            yield from _local_parameter(inequality)


def _from_a_zero(inequality: Inequality) -> Iterator[Reduction]:
    """Descents down to the first derivative that does not vanish at an end, or first a cut within its reach."""
    for end in inequality.troublesome_ends:
        [x] = inequality.variables
        signs = derivative_signs(inequality.core.poly.tree, x, end.point, _MOST_ORDER + 1)
        order = next((k for k, sign in enumerate(signs) if sign), 0)
        if order and signs[order] == (-end.side) ** order:
            yield from _Zero(inequality, x, end, order).reductions()
            return


def _local_parameter(inequality: Inequality) -> Iterator[Reduction]:
    """A new variable that is 0 at an end: the distance to it or 1/x, or a root of that, as the function's roots ask."""
    for end in inequality.troublesome_ends:
        [x] = inequality.variables
        is_infinite = end.point is INFINITIES[end.side]
        sheets = lcm(
            *(k for base, k in _roots(inequality.function.tree) if is_infinite or not sign_at(base, x, end.point))
        )
        far = inequality.edge(x, 1 if end.side < 0 else -1)
        if sheets > _MOST_SHEETS or (sheets == 1 and not is_infinite) or far in INFINITIES.values():
            continue
        u = fresh("u", inequality.goal.free)
        if is_infinite:
            origin = ZERO if inequality.plainly(end.side * far > 0) else far - end.side
            old, distance = origin + end.side / u**sheets, end.side / (x - origin)
        else:
            old, distance = end.point - end.side * u**sheets, end.side * (end.point - x)
        yield from _in_parameter(inequality, u, old, distance ** Fraction(1, sheets), far)


def _in_parameter(inequality: Inequality, u: Sym, old: Expr, new: Expr, far: Expr) -> Iterator[Reduction]:
    """The claim about `u`, if it is analytic at 0. `old` is the variable through `u`, and `new` is the reverse."""
    [x] = inequality.variables
    old, limit = (scope_of(()).normal(tree).tree for tree in (old, substitute(new, {x.name: far})))
    facts = tuple(
        Rel("<" if inequality.scope.holds(substitute(low < high, {u.name: new})) else "<=", low, high)
        for low, high in ((ZERO, u), (u, limit))
    )
    general = Goal(substitute(inequality.goal.claim, {x.name: old}), facts)
    if derivative_signs(Inequality(general).core.poly.tree, u, ZERO, 2):
        yield rules.special_case(inequality.goal, general, {u.name: new})


def _roots(function: Expr) -> Iterator[tuple[Expr, int]]:
    """The radicands that vary, each with the index of its root."""
    for node in function.walk():
        match node:
            case Call("sqrt", (base,)) if base.free:
                yield base, 2
            case Pow(base, Num(exponent)) if base.free and exponent.denominator > 1:
                yield base, exponent.denominator


class _Zero:
    """An end at which the core vanishes to some order."""

    def __init__(self, inequality: Inequality, x: Sym, end: End, order: int) -> None:
        self.inequality, self.x, self.end, self.order = inequality, x, end, order
        side: Side = 1 if end.side < 0 else -1
        self.far = End(side, inequality.edge(x, side))

    def reductions(self) -> Iterator[Reduction]:
        inequality, far = self.inequality, self.far
        start = inequality.hints.place(self.end)
        if far.point is INFINITIES[far.side]:
            reach = 2 * far.side * (1 + abs(start))
        else:
            reach = inequality.hints.place(far) - start
            if self._is_steady_at(far.point) and self._is_steady_along(start, reach):
                yield inequality.in_form(inequality.core, self._descents)
                return
        for _ in range(_MOST_HALVINGS):
            reach /= 2
            if self._is_steady_along(start, reach):
                yield from inequality.cut(self.x, roundest(start + 0.6 * reach, start + 0.9 * reach))
                return

    def _is_steady_at(self, point: Expr) -> bool:
        """Whether the derivative of the zero's order has the sign that it has at the zero."""
        signs = derivative_signs(self.inequality.core.poly.tree, self.x, point, self.order + 1)
        return signs[-1:] == (self.far.side**self.order,)

    def _is_steady_along(self, start: float, reach: float) -> bool:
        step = reach / _PROBES
        probes = (roundest(start + (k - 0.2) * step, start + k * step) for k in range(_PROBES, 0, -1))
        return all(map(self._is_steady_at, probes))

    def _descents(self, goal: Goal) -> Reduction:
        ends = sorted((self.end, self.far), key=lambda end: end.side)
        region = [end.admits(self.x) for end in ends]
        descend = partial(rules.monotonicity, x=self.x, end=self.end, region=region, strictly=self.inequality.op == ">")
        whole = step = descend(goal)
        for _ in range(self.order - 1):
            step = descend(step.premises[-1])
            whole = chained(whole, step)
        ranges = {self.x.name: (ends[0].point, ends[1].point)}
        return chained(whole, rules.subdivision(step.premises[-1], ranges, MOST_PIECES))
