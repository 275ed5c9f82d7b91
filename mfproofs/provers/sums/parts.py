"""What a goal is made of: its entries and folds, and what its scope readily confirms of them."""

from collections.abc import Callable

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal
from mfproofs.refutation.admissible_points import plausible
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Extreme
from mfproofs.terms.tree import Expr, Fold, Index, MatrixOp, Sym, conjuncts

_PARTS = (Index, Fold, MatrixOp, Extreme)


def outermost(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The tree, with a change to each entry, fold or determinant that is not inside another."""
    if isinstance(expr, _PARTS):
        return change(expr)
    return expr if expr.kinds.isdisjoint(_PARTS) else expr.map(lambda part: outermost(part, change))


def parts_in(*trees: Expr) -> list[Expr]:
    """The entries and the folds that are not inside another, each once."""
    found: dict[Expr, Expr] = {}
    for tree in trees:
        outermost(tree, lambda part: found.setdefault(part, part))
    return list(found)


def entries_in(*trees: Expr) -> list[Index]:
    return [part for part in parts_in(*trees) if isinstance(part, Index)]


def numbers_in(expr: Expr) -> list[Expr]:
    """The variables, entries and folds that are not inside an entry or a fold, each once."""
    if isinstance(expr, (Sym, *_PARTS)):
        return [expr]
    return list(dict.fromkeys(number for child in expr.children for number in numbers_in(child)))


def folds_in(expr: Expr, *kinds: str) -> list[Fold]:
    return [part for part in parts_in(expr) if isinstance(part, Fold) and part.kind in kinds]


def shows(goal: Goal, statement: Expr) -> bool:
    """Whether the goal's scope confirms a statement. Floats are asked first, as most such questions end in a no."""
    return plausible(goal.asking(statement)) and scope_of(goal.facts).holds(statement)


def is_defined(expr: Expr, goal: Goal) -> bool:
    """Whether a tree is plainly defined wherever the claim is."""
    granted = conjuncts(conditions(goal.claim))
    return all(part in granted or shows(goal, part) for part in conjuncts(conditions(expr)))
