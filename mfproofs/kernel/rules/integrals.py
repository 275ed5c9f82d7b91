"""The value of an integral: from a table, by the fundamental theorem, by a change of variable, or in two parts.

All but the first and the last rule prove `Converges(integral, value)`. Their arguments may use a new name `x`, which
runs between the ends. An integrand may differ from what a rule compares it with at finitely many points.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

from mfproofs.kernel.algebra.binders import known_within
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions, well_formed
from mfproofs.kernel.algebra.derivatives import partial
from mfproofs.kernel.algebra.smoothness import smooth
from mfproofs.kernel.expansion.approaches import INFINITIES, limit_of
from mfproofs.kernel.goals import Goal, Inapplicable, Statement, is_pointwise, require
from mfproofs.kernel.rules.logic import at_any_value, doubtful
from mfproofs.kernel.rules.monotonicity import is_continuous
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.kernel.rules.theorems import Instance, cite_functions
from mfproofs.terms.analysis import Converges, Exists, Integral, Interval, Measure, Space
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    TRUE,
    ZERO,
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    If,
    Limit,
    Mul,
    Neg,
    Not,
    Or,
    Order,
    Pow,
    Rel,
    Relation,
    Sym,
    add,
    all_of,
    call,
    eq,
    ne,
)

M = TypeVar("M", bound=Measure)

_TAME = ("exp", "log", "sqrt", "abs", "sign", "min", "max")


class Multiple(NamedTuple):
    """A constant times an integral, and the value of that integral."""

    factor: Expr
    integral: Integral
    value: Expr


def is_below(start: Expr, stop: Expr, op: Relation = "<") -> Expr:
    """The statement that one end is below another, either of which may be infinite."""
    if start in INFINITIES or stop in INFINITIES:
        return TRUE if INFINITIES.get(start, 0) < INFINITIES.get(stop, 0) else FALSE
    return Rel(op, start, stop)


def between(interval: Measure, context: Context) -> Expr:
    """The statement that the variable lies strictly between the ends, which must be defined."""
    require(context.holds(well_formed(interval)))
    return all_of(known_within(interval, context))


@lru_cache(maxsize=1 << 8)
def at_end(function: Expr, x: Sym, end: Expr, other: Expr, context: Context) -> Expr:
    """The limit at one end from the side of the other, perhaps infinite, of a function that is defined between them.

    If the ends may meet, the function must have a value there, so that its limits at both are then the same.
    """
    cite_functions(function, context)
    value = substitute(function, {x.name: end})
    if x.name not in function.free:
        require(context.holds(conditions(function)))
        return function
    regular = (
        conditions(value)
        if is_continuous(function, x)
        else substitute(smooth(function, x, of_unknowns=True), {x.name: end})
    )
    if end not in INFINITIES and context.holds(regular):
        return value
    is_lower = context.holds(is_below(end, other))
    require(is_lower or context.holds(is_below(other, end)))
    return limit_of(Limit(function, x, end, "both" if end in INFINITIES else "+" if is_lower else "-"), context)


def at_ends(function: Expr, interval: Interval, context: Context) -> tuple[Expr, Expr]:
    x, start, stop = interval.index, interval.start, interval.stop
    return at_end(function, x, start, stop, context), at_end(function, x, stop, start, context)


def claimed(goal: Goal) -> Converges:
    if not isinstance(goal.claim, Converges):
        raise Inapplicable("the claim is not the value of an integral")
    return goal.claim


def _opened(integral: Expr, x: Sym, goal: Goal, *kinds: type[M]) -> tuple[M, Expr]:
    """The measure, which is of one of these kinds, and the integrand, in the new name `x`."""
    match integral:
        case Integral((measure,), body) if isinstance(measure, kinds) and x.name not in goal.free | integral.free:
            return type(measure)(x, *measure.outer), substitute(body, {measure.index.name: x})
    raise Inapplicable("not an integral of this kind, or the name is not new")


def _between(goal: Goal, context: Context, interval: Measure, *statements: Expr) -> Premises:
    """The premises that some statements hold everywhere between the ends."""
    inside = goal.asking(TRUE, between(interval, context))
    return doubtful(inside, context.of(inside.facts), *statements)


def having(goal: Goal, context: Context, found: Expr) -> Premises:
    """The premises that the value claimed is one that was found, and is known to be defined."""
    value = claimed(goal).value
    return () if value is found else doubtful(goal, context, conditions(value), eq(value, found))


@rule
def evaluation(goal: Goal, context: Context, integral: Integral, value: Expr, given: Sequence[Statement]) -> Premises:
    """Some `given` facts show that an integral has a value, the goal with that value in its place ⊢ the goal.

    A limit is taken along points that meet the facts, so those then stay as they are.
    """
    require((is_pointwise(goal.claim) or isinstance(goal.claim, (Rel, Order))) and set(given) <= set(goal.facts))
    changes = {Exists(integral): TRUE, integral: value}
    claim = replace(goal.claim, changes)
    facts = (replace(fact, changes) if is_pointwise(fact) and is_pointwise(claim) else fact for fact in goal.facts)
    return Goal(Converges(integral, value), tuple(given)), Goal(claim).asking(claim, *facts)


@rule
def existence(goal: Goal, context: Context) -> Premises:
    """An integral exists ⊢ it is its own value."""
    claim = claimed(goal)
    require(claim.value is claim.integral)
    return doubtful(goal, context, Exists(claim.integral))


@rule
def tabulation(goal: Goal, context: Context, instance: Instance) -> Premises:
    """The hypotheses of an instance that equates an integral with a value ⊢ it has that value."""
    claim, (needs, conclusion) = claimed(goal), instance.parts(context)
    require(conclusion is eq(claim.integral, claim.value) and have_one_rank((needs, conclusion, *goal.facts)))
    return doubtful(goal, context, needs)


@rule
def fundamental_theorem(goal: Goal, context: Context, x: Sym, function: Expr, rest: Sequence[Multiple]) -> Premises:
    """f == F' + c*g + ... between the ends, F is analytic there ⊢ f has the integral F(b-) - F(a+) + c*∫g + ...

    With a product for F, this is integration by parts. Over a whole space, F must be 0. If the integral is known to
    exist, F need only be differentiable (Rudin, Real and Complex Analysis, 7.21).
    """
    kinds = (Interval, Space) if function is ZERO else (Interval,)
    interval, integrand = _opened(claimed(goal).integral, x, goal, *kinds)
    terms = [partial(function, x)]
    for factor, integral, value in rest:
        same, other = _opened(integral, x, goal, *kinds)
        require(same is interval and x.name not in factor.free | value.free)
        terms.append(factor * other)
    require(is_continuous(function, x) or Exists(claimed(goal).integral) in goal.facts)
    first, last = at_ends(function, interval, context) if isinstance(interval, Interval) else (ZERO, ZERO)
    require(first not in INFINITIES and last not in INFINITIES)
    return (
        *(goal.asking(Converges(integral, value)) for _, integral, value in rest),
        *doubtful(goal, context, *(conditions(factor) for factor, _, _ in rest)),
        *_between(
            goal,
            context,
            interval,
            conditions(integrand),
            smooth(function, x, of_unknowns=True),
            eq(integrand, add(terms)),
        ),
        *having(goal, context, total(first, last, rest)),
    )


def total(first: Expr, last: Expr, rest: Sequence[Multiple]) -> Expr:
    return add((last - first, *(factor * value for factor, _, value in rest)))


@rule
def finite_sum(goal: Goal, context: Context) -> Premises:
    """The integral of each term has a value ⊢ that of their sum has the sum of those values."""
    match goal.claim:
        case Converges(Integral((measure,), Fold("sum", loops, term)), Fold("sum", same, value)) if loops == same:
            bound = {loop.index.name for loop in loops}
            require(isinstance(measure, (Interval, Space)) and bound.isdisjoint(measure.free))
            require(all(measure.index.name not in loop.free for loop in loops))
            ranges = doubtful(goal, context, well_formed(measure), conditions(Fold("all", loops, FALSE)))
            return *ranges, at_any_value(goal, loops, Converges(Integral((measure,), term), value))
    raise Inapplicable("the integrand and the value are not sums over the same loops")


@rule
def tonelli(goal: Goal, context: Context, x: Sym, y: Sym) -> Premises:
    """Both iterated integrals exist, and their integrand is never negative ⊢ they are equal."""
    outer, inner = _opened(claimed(goal).integral, x, goal, Interval, Space)
    second, integrand = _opened(inner, y, goal, Interval, Space)
    other, rest = _opened(claimed(goal).value, y, goal, Interval, Space)
    last, same = _opened(rest, x, goal, Interval, Space)
    require(x is not y and (outer, second) == (last, other))
    inside = goal.asking(TRUE, between(outer, context), between(second, context))
    pointwise = doubtful(inside, context.of(inside.facts), integrand >= 0, eq(integrand, same))
    return *doubtful(goal, context, *map(Exists, claimed(goal).children)), *pointwise


@rule
def change_of_variable(goal: Goal, context: Context, new: Interval, position: Expr, way: Literal[1, -1]) -> Premises:
    """p is analytic and p' != 0 on a new interval, over which p goes from a to b ⊢ ∫f from a to b is ∫f(p)*p'.

    If the `way` is -1, it goes from b to a, and the sign changes.
    """
    claim, (x, start, stop) = claimed(goal), new.fields
    old, _ = _opened(claim.integral, x, goal, Interval)
    require(is_continuous(position, x) and x.name not in start.free | stop.free)
    require(context.holds(is_below(start, stop)))
    between(old, context)
    for reached, end in zip(at_ends(position, new, context)[::way], (old.start, old.stop), strict=True):
        require(reached is end or (INFINITIES.keys().isdisjoint((reached, end)) and context.holds(eq(reached, end))))
    converges = goal.asking(Converges(changed(claim.integral, new, position, way), claim.value))
    return converges, *_between(goal, context, new, smooth(position, x), ne(partial(position, x), 0))


def changed(integral: Integral, interval: Interval, position: Expr, way: int) -> Integral:
    integrand = substitute(integral.body, {integral.bindings[0].index.name: position})
    return Integral((interval,), way * integrand * partial(position, interval.index))


@rule
def splitting(goal: Goal, context: Context, x: Sym, point: Expr, values: tuple[Expr, Expr]) -> Premises:
    """a <= c <= b, the integrals from a to c and from c to b have values ⊢ that from a to b has their sum.

    Each part may be improper at c, but the whole may not: so it must be known to exist, or have one sign on each side.
    """
    integral = claimed(goal).integral
    interval, integrand = _opened(integral, x, goal, Interval)
    require(x.name not in point.free and point not in INFINITIES)
    order = is_below(interval.start, point, "<="), is_below(point, interval.stop, "<=")
    is_proper = TRUE if Exists(integral) in goal.facts else substitute(_tameness(integrand, x), {x.name: point})
    parts = (goal.asking(Converges(*pair)) for pair in zip(halves(interval, integrand, point), values, strict=True))
    return *parts, *doubtful(goal, context, *order, is_proper), *having(goal, context, add(values))


def halves(interval: Interval, integrand: Expr, point: Expr) -> list[Integral]:
    ends = (interval.start, point), (point, interval.stop)
    return [Integral((Interval(interval.index, *each),), integrand) for each in ends]


def _tameness(function: Expr, x: Sym) -> Expr:
    """A statement under which the function does not change its sign ever more often on either side of `x`.

    That is so of whatever is built from exp and from functions that are analytic at the point, since those generate an
    o-minimal structure (van den Dries and Miller, 1994).
    """
    if function is x or x.name not in function.free:
        return TRUE
    if isinstance(function, Call) and function.name not in _TAME:
        return smooth(function, x) if is_continuous(function, x) else FALSE
    is_known = isinstance(function, (Add, Neg, Mul, Div, Pow, Call, If, Rel, Chain, And, Or, Not))
    return all_of(_tameness(part, x) for part in function.children) if is_known else FALSE


@rule
def comparison_with_powers(goal: Goal, context: Context, x: Sym, powers: tuple[Expr, Expr]) -> Premises:
    """f is continuous between the ends, and at each of the order of an integrable power ⊢ its integral exists.

    That is, `abs(x - end)**p*f` has a finite limit for some p < 1, or at an infinite end `abs(x)**p*f` for some p > 1.
    """
    if not isinstance(goal.claim, Exists):
        raise Inapplicable("the claim is not that an integral exists")
    interval, integrand = _opened(goal.claim.term, x, goal, Interval)
    form = context.assuming(between(interval, context)).normal(integrand).tree
    require(is_continuous(form, x) and x.name not in add(powers).free)
    ends = interval.start, interval.stop
    for end, other, p in zip(ends, ends[::-1], powers, strict=True):
        require(context.holds(all_of((conditions(p), p > 1 if end in INFINITIES else p < 1))))
        weighted = call("abs", x if end in INFINITIES else x - end) ** p * form
        require(at_end(weighted, x, end, other, context) not in INFINITIES)
    return _between(goal, context, interval, conditions(integrand))
