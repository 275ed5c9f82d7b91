"""Where an expression is defined, and what `derive` says if that is nowhere, or more than its formula covers."""

from contextlib import suppress
from typing import NamedTuple

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal
from mfproofs.language.text import to_text
from mfproofs.printing.matrix_form import MatrixWriter
from mfproofs.provers.derivation.exactness import exact_form
from mfproofs.provers.derivation.necessity import necessary
from mfproofs.provers.derivation.obligations import doubts, is_immediate, is_proved, narrowed
from mfproofs.side_conditions.scopes import lowered, lowered_facts
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import FALSE, TRUE, And, Expr, Fold, MatrixOp, Or, Rel, all_of


class Domain(NamedTuple):
    """Wherever an expression is defined and the assumptions hold, so do the facts, and it equals `tree`, lowered."""

    tree: Expr
    facts: tuple[Expr, ...]


def domain_of(expr: Expr, problem: Problem) -> Domain:
    """Raises `ClaimError` if the expression is defined nowhere, and `Unsupported` if its formula needs more."""
    known = Goal(TRUE, lowered_facts(problem))
    if is_immediate(known.asking(FALSE)):
        raise ClaimError("No point meets the assumptions: they contradict each other. Check each of them.")
    known = _where(known, necessary(expr, problem), problem)
    tree, needs = exact_form(expr, problem)
    if needs:
        raise Unsupported(_advice(all_of(needs), known, problem))
    return Domain(tree, _where(known, conditions(lowered(tree, problem)), problem).facts)


def _where(known: Goal, statement: Expr, problem: Problem) -> Goal:
    """The facts, with those parts of a statement that are news. The expression is defined only where it holds."""
    inside = narrowed(known, statement)
    if inside != known and is_proved(inside.asking(FALSE)):
        where = "at no point that meets the assumptions" if problem.assumptions else "nowhere"
        raise ClaimError(f"The expression is defined {where}, so it has no formula.")
    return inside


def _advice(needed: Expr, known: Goal, problem: Problem) -> str:
    if is_proved(known.asking(FALSE, needed)):
        return "the rules for this expression apply nowhere that it is defined"
    simple = all_of(goal.claim for goal in doubts(_off_kinks(needed), known))
    assumption = to_text(_readable(simple, problem, known.free))
    return f"the rules need `{assumption}`, which may fail where the expression is defined. Add it to the assumptions"


def _off_kinks(statement: Expr) -> Expr:
    """A stronger statement, without the alternative that two branches meet smoothly, which nobody would assume."""
    match statement:
        case Or((Rel("!=") as apart, And())):
            return apart
    return statement.map(_off_kinks) if isinstance(statement, (And, Or, Fold)) else statement


def _readable(statement: Expr, problem: Problem, taken: frozenset[str]) -> Expr:
    """A lowered statement as one would type it: with whole matrices, and letters for its indices."""
    if isinstance(statement, MatrixOp):
        with suppress(Unsupported):
            return MatrixWriter(problem.shapes, lambda _: False, problem.claim).written(statement, {})
    if isinstance(statement, Fold):
        statement = Fold(statement.kind, *rebind(statement.loops, statement.body, taken))
    return statement.map(lambda part: _readable(part, problem, taken))
