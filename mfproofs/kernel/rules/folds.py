"""The rules for sums, products and extremes of any size. Each leaves a goal about one index, or about none."""

from collections.abc import Sequence
from typing import TypeAlias

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.goals import Goal, Inapplicable, Statement, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.logic import at_any_value, defined
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.kernel.signs import ANY, fold_signs
from mfproofs.terms.substitution import rebind, replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    SIGNS,
    TRUE,
    ZERO,
    Expr,
    Fold,
    If,
    Loop,
    Num,
    Rel,
    Relation,
    add,
    all_of,
    eq,
    for_all,
    negate,
)

Loops: TypeAlias = tuple[Loop, ...]
Exchange: TypeAlias = tuple[int, ...]
"""For each loop, the position of the one whose index takes its place."""


def symmetrised(loops: Loops, term: Expr, exchanges: Sequence[Exchange]) -> tuple[Loops, Expr]:
    """Loops and a term whose sum is a positive multiple of the given one.

    Exchanging indices that run over one fixed range only reorders the terms, so each exchange adds the sum once more.
    """
    if not exchanges:
        return loops, term
    loops, term = rebind(loops, term, ())
    names = [loop.index.name for loop in loops]
    ranges = [(loop.start, loop.stop) for loop in loops]
    require(not any(bound.free.intersection(names) for bounds in ranges for bound in bounds))
    require(
        all(sorted(order) == list(range(len(loops))) and [ranges[k] for k in order] == ranges for order in exchanges)
    )
    reached = all_of(loop.where for loop in loops)
    term = term if reached is TRUE else If(reached, term, ZERO)
    images = (substitute(term, dict(zip(names, (loops[k].index for k in order), strict=True))) for order in exchanges)
    return tuple(Loop(loop.index, loop.start, loop.stop, TRUE) for loop in loops), add((term, *images))


@rule
def termwise(
    goal: Goal, context: Context, loops: Loops, term: Expr, exchanges: Sequence[Exchange] = (), each: bool = True
) -> Premises:
    """Every term has a sign ⊢ a comparison whose sides differ by their sum.

    A sum is positive if it has terms and `each` is positive. Or else, none is negative and they cannot all be 0.
    """
    total, (difference, op) = Fold("sum", loops, term), difference_of(goal.claim)
    require(loops and context.is_zero(difference - total), "the sides do not differ by this sum")
    loops, term = symmetrised(loops, term, exchanges)
    premises = defined(goal, context, total, *(Fold("sum", (loop,), ONE) for loop in loops if exchanges))
    if op != ">":
        return *premises, at_any_value(goal, loops, Rel(op, term, ZERO))
    if each:
        return *premises, goal.asking(Fold("sum", loops, ONE) > 0), at_any_value(goal, loops, term > 0)
    return *premises, at_any_value(goal, loops, term >= 0), goal.asking(FALSE, for_all(loops, eq(term, 0)))


@rule
def sign_of_terms(
    goal: Goal, context: Context, relations: Sequence[Relation], place: tuple[Expr, ...] = ()
) -> Premises:
    """How every term compares with 0 ⊢ how a fold does. A `place` shows that there is a term."""
    match goal.claim:
        case Rel(op, Fold() as fold, Num(0)) if is_pointwise(fold):
            loops, body = opened(fold.loops, fold.body, context)
            require(all(context.under(loops).holds(Rel(relation, body, ZERO)) for relation in relations))
            if place:
                at = {loop.index.name: value for loop, value in zip(loops, place, strict=True)}
                require(context.holds(all_of(map(conditions, place))) and context.holds(in_range(loops, at)))
            terms = ANY.intersection(*(SIGNS[relation] for relation in relations))
            require(fold_signs(fold.kind, terms, bool(place)) <= SIGNS[op])
            return ()
    raise Inapplicable


@rule
def attained(goal: Goal, context: Context, extreme: Fold) -> Premises:
    """The goal with a term in place of an extreme, given that no other lies beyond that term ⊢ the goal."""
    require(extreme.kind in ("max", "min"))
    premises = defined(goal, context, extreme)
    taken = goal.free | extreme.free
    place, value = rebind(extreme.loops, extreme.body, taken)
    loops, term = rebind(extreme.loops, extreme.body, taken | {loop.index.name for loop in place})
    facts = (
        *(replace(fact, {extreme: value}) for fact in goal.facts if is_pointwise(fact)),
        *(fact for loop in place for fact in loop.facts),
        for_all(loops, term <= value if extreme.kind == "max" else term >= value),
    )
    return *premises, Goal(TRUE).asking(replace(goal.claim, {extreme: value}), *facts)


@rule
def every_or_some(goal: Goal, context: Context, loops: Loops, statement: Statement) -> Premises:
    """The claim if a statement holds at every index, the claim if it fails at one ⊢ the claim."""
    always = for_all(loops, statement)
    failure = at_any_value(goal, loops, negate(statement))
    return *defined(goal, context, always), goal.asking(goal.claim, always), failure.asking(goal.claim, failure.claim)
