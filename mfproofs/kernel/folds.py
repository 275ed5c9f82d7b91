"""The rules for sums, products and extremes of any size. Each leaves a goal about one index, or about none."""

from collections.abc import Sequence
from typing import TypeAlias

from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.substitution import rebind, replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Call,
    Expr,
    Fold,
    If,
    Loop,
    add,
    all_of,
    eq,
    for_all,
    negate,
)

Loops: TypeAlias = tuple[Loop, ...]
Exchange: TypeAlias = tuple[int, ...]
"""For each loop, the position of the one whose index takes its place."""


def at_an_index(goal: Goal, loops: Loops, statement: Expr) -> Goal:
    """The goal that a statement holds at every index that the loops reach."""
    loops, statement = rebind(loops, statement, goal.free)
    return goal.asking(statement, *(fact for loop in loops for fact in loop.facts))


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


def termwise(goal: Goal, loops: Loops, term: Expr, exchanges: Sequence[Exchange] = (), each: bool = True) -> Reduction:
    """The sides differ by a sum, which has the sign that all its terms have.

    A sum is positive if it has terms and `each` is positive. Or else, none is negative and they cannot all be 0.
    """
    total, (difference, op) = Fold("sum", loops, term), excess(goal.claim)
    require(scope_of(goal.facts).is_zero(difference - total), "the sides do not differ by this sum")
    loops, term = symmetrised(loops, term, exchanges)
    premises = defined(goal, total, *(Fold("sum", (loop,), ONE) for loop in loops if exchanges))
    if op == "==":
        premises, finding = (*premises, at_an_index(goal, loops, eq(term, 0))), "each term is 0"
    elif op == ">=":
        premises, finding = (*premises, at_an_index(goal, loops, term >= 0)), "no term is negative"
    elif each:
        premises += (goal.asking(Fold("sum", loops, ONE) > 0), at_an_index(goal, loops, term > 0))
        finding = "there are terms, and each is positive"
    else:
        premises += (at_an_index(goal, loops, term >= 0), goal.asking(FALSE, for_all(loops, eq(term, 0))))
        finding = "no term is negative, and they cannot all be 0"
    added = " Add to it the same sum with its indices exchanged." if exchanges else ""
    return Reduction(goal, "termwise", f"The sides differ by {to_text(total)}.{added} Then {finding}.", premises)


def attained(goal: Goal, extreme: Fold) -> Reduction:
    """A maximum or a minimum is its term at some index, and no other term lies beyond that one."""
    require(extreme.kind in ("max", "min"))
    premises = defined(goal, extreme)
    place, value = rebind(extreme.loops, extreme.body, goal.free)
    loops, term = rebind(extreme.loops, extreme.body, goal.free | {loop.index.name for loop in place})
    facts = (
        *(replace(fact, {extreme: value}) for fact in goal.facts if is_pointwise(fact)),
        *(fact for loop in place for fact in loop.facts),
        for_all(loops, term <= value if extreme.kind == "max" else term >= value),
    )
    premise = Goal(TRUE).asking(replace(goal.claim, {extreme: value}), *facts)
    indices = ", ".join(loop.index.name for loop in place)
    note = f"Let {indices} be where {to_text(extreme)} is attained."
    return Reduction(goal, "substitution", note, (*premises, premise))


def both_values(goal: Goal, choice: Expr) -> Reduction:
    """`abs(u)` is `u` or `-u`, and `max(u, v)` or `min(u, v)` is `u` or `v`, so the claim is one of two others."""
    require(isinstance(choice, Call) and choice.name in ("abs", "max", "min") and is_pointwise(goal.claim))
    first, second, *_ = (*choice.children, -choice.children[0])
    claims = (replace(goal.claim, {choice: value}) for value in (first, second))
    note = f"{to_text(choice)} is one of two values, and the claim holds with each."
    return Reduction(goal, "case split", note, (*defined(goal, choice), *map(goal.asking, claims)))


def every_or_some(goal: Goal, loops: Loops, statement: Expr) -> Reduction:
    """Either a statement holds at every index, or it fails at one."""
    always = for_all(loops, statement)
    failure = at_an_index(goal, loops, negate(statement))
    premises = (*defined(goal, always), goal.asking(goal.claim, always), failure.asking(goal.claim, failure.claim))
    return Reduction(goal, "case split", f"Either {to_text(always)}, or there is an index where it fails.", premises)
