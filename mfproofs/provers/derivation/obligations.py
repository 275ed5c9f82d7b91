"""The goals that a derivation leaves to the provers."""

from collections.abc import Iterator

from mfproofs.budgets import attempt, remaining
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers.certification.certifying import is_replayed
from mfproofs.provers.methods import IMMEDIATE, METHODS
from mfproofs.provers.search import Search
from mfproofs.refutation.admissible_points import plausible
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import TRUE, Expr, Fold, Loop, all_of, conjuncts, for_all

_MOST_WORK = 400_000
_SHARE = 0.03
"""Of the work that is left. Most goals that are not proved at once are false, and a derivation may meet many."""


def is_immediate(goal: Goal) -> bool:
    """Whether the normal form and the sign rules prove a goal."""
    is_evident = is_pointwise(goal.claim) and scope_of(goal.facts).evident(goal.claim)
    return is_evident or is_certified(goal, Search(IMMEDIATE, lambda _: True))


def is_proved(goal: Goal) -> bool:
    """Whether any method proves a goal."""
    if is_immediate(goal):
        return True
    with attempt(min(_SHARE * remaining(), _MOST_WORK)):
        return plausible(goal) and is_certified(goal, Search(METHODS, plausible))
    return False


def is_certified(goal: Goal, search: Search) -> bool:
    """Whether the search proves a goal, and the kernel replays that."""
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
    """The facts, with those parts of a statement that seem to be news. To leave a fact out needs no proof."""
    for part in _parts(statement, known):
        known = known if _seems_immediate(known.asking(part)) else known.asking(TRUE, part)
    return known


def doubts(statement: Expr, known: Goal) -> Iterator[Goal]:
    """A goal for each part of a statement that does not follow at once from the facts and the parts before it."""
    # One replay for a run of plain parts is much quicker than one for each.
    plain: list[Expr] = []
    for part in (*dict.fromkeys(_parts(statement, known)), None):
        if part and _seems_immediate(known.asking(part)):
            plain.append(part)
            continue
        if not is_immediate(run := known.asking(all_of(plain))):
            yield run
        if part:
            yield known.asking(part)
            known, plain = known.asking(TRUE, part), []


def _seems_immediate(goal: Goal) -> bool:
    return goal.claim in goal.facts or Search(IMMEDIATE, lambda _: True).solve(goal) is not None
