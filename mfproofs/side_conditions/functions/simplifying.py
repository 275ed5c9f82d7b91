"""The simpler forms of functions and sums that a scope suggests to the normal form."""

from collections.abc import Iterable

from mfproofs.kernel.rules import logic, theorems
from mfproofs.kernel.rules.theorems import Instance, rewritten_by
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.functions.binomial_sums import binomial_theorem
from mfproofs.side_conditions.functions.equations import equations_for
from mfproofs.side_conditions.functions.identities import vanishing
from mfproofs.side_conditions.functions.orderings import by_betweenness
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.terms.tree import ZERO, Add, Call, Expr, Fold


def simpler_form(term: Expr, scope: Scope) -> tuple[Expr, Reason] | None:
    match term:
        case Call():
            return _first_rewriting(term, equations_for(term, scope), scope)
        case Fold("sum", (loop, *inner), body):
            theorem = () if inner else binomial_theorem(loop, body, scope)
            return _first_rewriting(term, theorem, scope) or by_betweenness(term, scope)
        case Add() if plan := vanishing(term, scope):
            return ZERO, by(logic.simplification, then=(plan,))
    return None


def _first_rewriting(term: Expr, equations: Iterable[Instance], scope: Scope) -> tuple[Expr, Reason] | None:
    for equation in equations:
        if (form := rewritten_by(term, equation, scope)) is not None:
            return form, by(theorems.rewriting, equation)
    return None
