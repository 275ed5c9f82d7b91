"""What a scope answers when the lowering asks for a formula, or the normal form for a simpler term."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from mfproofs.kernel.algebra.smoothness import derivative
from mfproofs.kernel.rules import opening
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.functions.simplifying import simpler_form
from mfproofs.side_conditions.matrices.simplifying import simpler_matrix
from mfproofs.side_conditions.means.formulas import formula_for
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.terms.laws import UnderLaws
from mfproofs.terms.tree import Diff, Evaluates, Expr, Named, Simplifies

Suggestion: TypeAlias = tuple[Expr, Reason] | None


def _formula(term: Expr, scope: Scope) -> Suggestion:
    match term:
        case Named(body=body):
            return body, by(opening.definition)
        case Diff(body, variable):
            return derivative(body, variable, of_unknowns=True), by(opening.differentiation)
        case UnderLaws():
            return formula_for(term, scope)
    return None


def _simpler(term: Expr, scope: Scope) -> Suggestion:
    return simpler_matrix(term, scope) or simpler_form(term, scope)


FINDERS: dict[type, Callable[[Expr, Scope], Suggestion]] = {Evaluates: _formula, Simplifies: _simpler}
