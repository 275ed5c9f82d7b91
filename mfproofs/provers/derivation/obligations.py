"""The goals that a derivation leaves to the provers."""

from collections.abc import Iterator

from mfproofs.kernel.goals import Goal
from mfproofs.provers.certification.certifying import is_replayed
from mfproofs.provers.methods import IMMEDIATE, METHODS
from mfproofs.provers.search import Search
from mfproofs.refutation.admissible_points import plausible
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import TRUE, Expr, Fold, Loop, conjuncts, for_all
from mfproofs.terms.work import attempt, remaining

_SHARE = 0.03
"""Of the work that is left. Most goals that are not proved at once are false, and a derivation may meet many."""


def is_immediate(goal: Goal) -> bool:
    """Whether the normal form and the sign rules prove a goal."""
    is_given = goal.claim is TRUE or goal.claim in goal.facts
    return is_given or _is_certified(goal, Search(IMMEDIATE, lambda _: True))


def is_proved(goal: Goal) -> bool:
    """Whether any method proves a goal."""
    if is_immediate(goal):
        return True
    with attempt(_SHARE * remaining()):
        return plausible(goal) and _is_certified(goal, Search(METHODS, plausible))
    return False


def _is_certified(goal: Goal, search: Search) -> bool:
    derivation = search.solve(goal)
    return derivation is not None and is_replayed(derivation, search.solve)


def _parts(statement: Expr, known: Goal) -> Iterator[Expr]:
    """Small statements, each guarded by those before it, that together say what this one does under the facts."""
    for conjunct in conjuncts(statement):
        if isinstance(conjunct, Fold):
            loops, body = rebind(conjunct.loops, conjunct.body, known.free)
            yield from (for_all(_needed(loops, part, known), part) for part in _parts(body, known))
        else:
            yield conjunct


def _needed(loops: tuple[Loop, ...], body: Expr, known: Goal) -> tuple[Loop, ...]:
    """The loops without those at the end that the body does not use, and that surely run."""
    *outer, last = loops
    is_idle = last.index.name not in body.free and last.where is TRUE
    if is_idle and is_immediate(known.asking(last.stop > last.start)):
        return _needed(tuple(outer), body, known) if outer else ()
    return loops


def narrowed(known: Goal, statement: Expr) -> Goal:
    """The facts, with those parts of a statement that do not follow from them at once."""
    return known.asking(TRUE, *(goal.claim for goal in doubts(statement, known)))


def doubts(statement: Expr, known: Goal) -> Iterator[Goal]:
    """A goal for each part of a statement that does not follow at once from the facts and the parts before it."""
    for part in _parts(statement, known):
        if not is_immediate(known.asking(part)):
            yield known.asking(part)
            known = known.asking(TRUE, part)
