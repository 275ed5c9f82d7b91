"""Series: their values from those of other series, their convergence, and their bounds from their partial sums."""

from collections.abc import Sequence

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.integrals import Multiple, claimed, having
from mfproofs.kernel.rules.logic import doubtful
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Converges, Exists, Integral, Tail
from mfproofs.terms.entries import free_in
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import OO, TRUE, ZERO, Expr, Fold, Limit, Loop, Order, Rel, Sym, add, all_of, eq, whole
from mfproofs.terms.unrolling import term_at


@rule
def summation(
    goal: Goal, context: Context, k: Sym, first: Expr, rest: Sequence[Multiple], remainder: Expr = ZERO
) -> Premises:
    """f(first + k) == T(k) - T(k + 1) + c*g(k) + ... for k >= 0, T -> 0 ⊢ f sums to T(0) + c*Σg + ... from `first` on.

    T is the `remainder`, and each other series is read from its own start. The terms between `first` and the start of
    the series itself are then added, or taken away. So this shifts, peels and telescopes.
    """
    series = claimed(goal).integral
    require(k.name not in goal.free | free_in(first, *(part for multiple in rest for part in multiple)))
    others = (factor * term(other, start_of(other) + k) for factor, other, _ in rest)
    steps = eq(term(series, first + k), add((remainder - substitute(remainder, {k.name: k + 1}), *others)))
    inside, ends = goal.asking(TRUE, whole(k), k >= 0), head(series, first, context)
    factors = (conditions(factor) for factor, _, _ in rest)
    return (
        *(goal.asking(Converges(other, value)) for _, other, value in rest),
        *doubtful(goal, context, _is_index(start_of(series)), _is_index(first), conditions(ends), *factors),
        *doubtful(inside, context.of(inside.facts), conditions(steps.left), conditions(remainder), steps),
        *([] if remainder is ZERO else [inside.asking(eq(Limit(remainder, k, OO, "both"), 0))]),
        *having(goal, context, add((ends, substitute(remainder, {k.name: ZERO}), *(c * v for c, _, v in rest)))),
    )


@rule
def residue_classes(goal: Goal, context: Context, k: Sym, values: Sequence[Expr]) -> Premises:
    """Every m-th term, from each of the first m, makes a series with a value ⊢ the whole series has their sum."""
    series = claimed(goal).integral
    require(values and k.name not in goal.free)
    parts = (goal.asking(Converges(*pair)) for pair in zip(residues(series, k, len(values)), values, strict=True))
    return *parts, *doubtful(goal, context, _is_index(start_of(series))), *having(goal, context, add(values))


@rule
def limit_comparison(goal: Goal, context: Context, k: Sym, power: Expr) -> Premises:
    """Each term is defined, they are O(1/(k*log(k)**p)), p > 1 ⊢ the series converges.

    That scale lies above every geometric one and every summable power, so this is also the ratio test and Raabe's.
    """
    if not isinstance(goal.claim, Exists):
        raise Inapplicable("the claim is not that a series converges")
    start, each = start_of(goal.claim.term), term(goal.claim.term, k)
    require(k.name not in goal.free | power.free)
    inside = goal.asking(TRUE, whole(k), k >= start)
    return (
        *doubtful(goal, context, _is_index(start), conditions(power), power > 1),
        *doubtful(inside, context.of(inside.facts), conditions(each)),
        inside.asking(Order("O", each, ZERO, 1 / (k * log(k) ** power), k, OO)),
    )


@rule
def partial_sums(goal: Goal, context: Context, n: Sym) -> Premises:
    """Each partial sum is at most, or at least, a bound ⊢ so is the series."""
    match goal.claim:
        case Rel("<=" | ">=" as op, series, bound) if n.name not in goal.free:
            start = start_of(series)
            return (goal.asking(Rel(op, between(series, start, n), bound), whole(n), n > start),)
    raise Inapplicable("the claim is no bound on a series")


def start_of(series: Expr) -> Expr:
    match series:
        case Integral((Tail(_, start),)):
            return start
    raise Inapplicable("this is no series")


def between(series: Expr, start: Expr, stop: Expr) -> Fold:
    """The finite sum of the terms of a series over a range."""
    match series:
        case Integral((Tail(index, _, where),), body):
            return Fold("sum", (Loop(index, start, stop, where),), body)
    raise Inapplicable("this is no series")


def term(series: Expr, index: Expr) -> Expr:
    """What a series takes in at an index, which is 0 where that is skipped."""
    return term_at(between(series, index, index), index)


def head(series: Expr, first: Expr, context: Context) -> Expr:
    """What the sum from the start of a series exceeds that from `first` by."""
    start = start_of(series)
    added = ZERO if context.holds(first <= start) else between(series, start, first)
    return added if context.holds(first >= start) else added - between(series, first, start)


def residues(series: Expr, k: Sym, period: int) -> list[Integral]:
    return [Integral((Tail(k, ZERO, TRUE),), term(series, start_of(series) + period * k + r)) for r in range(period)]


def _is_index(number: Expr) -> Expr:
    return all_of((conditions(number), whole(number)))
