"""Replacing integrals where they stand, under sums and in facts."""

from collections.abc import Callable, Sequence
from typing import cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.consequences import with_definedness
from mfproofs.kernel.goals import Goal, Statement, is_pointwise, require
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Exists, Integral
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    TRUE,
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    ForAll,
    If,
    Loop,
    Mul,
    Neg,
    Not,
    Or,
    Pow,
    Rel,
    Variable,
    all_of,
    conjuncts,
    eq,
    negate,
)


def replaced(tree: Expr, goal: Goal, change: Callable[[Integral, Goal], Expr]) -> Expr:
    """The tree with each outermost integral changed. `change` is also given a goal with the facts at that place."""
    match tree:
        case _ if Integral not in tree.kinds:
            return tree
        case Integral():
            return change(tree, goal)
        case Fold() | ForAll():
            bindings, body = rebind(cast(tuple[Loop | Variable, ...], tree.bindings), tree.body, goal.free)
            new = replaced(body, goal.asking(TRUE, *(fact for each in bindings for fact in each.facts)), change)
            return tree if new is body else tree.rebuilt(bindings, new)
        case If(test, then, otherwise):
            cases = goal.asking(TRUE, test), goal.asking(TRUE, negate(test))
            branches = (replaced(part, case, change) for part, case in zip((then, otherwise), cases, strict=True))
            return If(replaced(test, goal, change), *branches)
        case Add() | Neg() | Mul() | Div() | Pow() | Call() | Rel() | Chain() | And() | Or() | Not():
            return tree.map(lambda part: replaced(part, goal, change))
    return tree


def replacing(integral: Integral, form: Expr, place: Goal) -> Goal:
    return place.asking(all_of((conditions(form), eq(integral, form))), conditions(integral))


@rule
def replacement(goal: Goal, context: Context, forms: Sequence[Expr], facts: Sequence[Statement] = ()) -> Premises:
    """Each form is defined and equal to its integral; the goal with the forms in their places ⊢ the goal.

    There is a form for each outermost integral of the claim, and then of some `facts`, in order.
    """
    require(set(facts) <= set(goal.facts) and all(map(is_pointwise, (goal.claim, *facts))))
    waiting, premises = list(reversed(forms)), []

    def change(integral: Integral, place: Goal) -> Expr:
        if (form := waiting.pop()) is not integral:
            require(have_one_rank((integral, form, *place.facts)))
            premises.append(replacing(integral, form, place))
        return form

    claim, *changed = (replaced(tree, goal.asking(TRUE), change) for tree in (goal.claim, *facts))
    existence = (part for part in conjuncts(conditions(claim)) if Exists in part.kinds)
    kept = Goal(claim, tuple(fact for fact in goal.facts if fact not in facts))
    return *premises, kept.asking(claim, *existence, *map(with_definedness, changed))
