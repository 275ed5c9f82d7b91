"""The rules that give a bound variable a value: in a universal fact, or as the witness of a "there is"."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.goals import Goal, Inapplicable, Statement, is_pointwise, require
from mfproofs.kernel.rules.logic import at_any_value, defined, doubtful
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Exists
from mfproofs.terms.entries import free_in
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import TRUE, Binder, Expr, Lambda, Loop, Not, Variable, is_universal, negate

Values: TypeAlias = Sequence[Expr | Lambda]
"""One for each binding. An array takes a function, which counts as 0 where its body is undefined."""


class Reading(NamedTuple):
    """The `scope` of a binder at some values, and the premises that it is defined there and they are in its domain."""

    scope: Expr
    premises: Premises


def read_at(goal: Goal, context: Context, binder: Binder, values: Values) -> Reading:
    bindings, scope = rebind(cast(tuple[Loop | Variable, ...], binder.bindings), binder.scope, free_in(*values))
    at = {binding.index.name: value for binding, value in zip(bindings, values, strict=True)}
    reached, scope = instantiated(in_range(bindings, {}), at), instantiated(scope, at)
    require(have_one_rank((reached, scope, goal.claim, *goal.facts)), "a name has another sort here")
    # A binder that is defined is so at every value, so only a partial function can make its parts undefined.
    is_partial = any(isinstance(value, Lambda) and conditions(value.body) is not TRUE for value in values)
    require(not (is_partial and Exists in binder.kinds), "a term may exist for a function, and not for its formula")
    terms = (*(value for value in values if not isinstance(value, Lambda)), *((reached, scope) if is_partial else ()))
    return Reading(scope, (*defined(goal, context, *terms), *doubtful(goal, context, reached)))


@rule
def specialisation(goal: Goal, context: Context, fact: Statement, values: Values) -> Premises:
    """The values are in the domain of a universal fact, the claim given what it says of them ⊢ the claim."""
    if not (fact in goal.facts and is_universal(fact) and is_pointwise(fact)):
        raise Inapplicable("this is no universal fact")
    statement, premises = read_at(goal, context, fact, values)
    return *premises, goal.asking(goal.claim, conditions(statement), statement)


@rule
def witness(goal: Goal, context: Context, values: Values) -> Premises:
    """The values are in the domain, P of them ⊢ any(P(x) for x in the domain)."""
    statement, premises = read_at(goal, context, _denied(goal.claim), values)
    return *premises, goal.asking(negate(statement))


@rule
def choice(goal: Goal, context: Context, fact: Statement) -> Premises:
    """The claim given P(c), for a new name c in the domain ⊢ the claim, given any(P(x) for x in the domain)."""
    require(fact in goal.facts and is_pointwise(goal.claim))
    universal = _denied(fact)
    chosen = at_any_value(goal, cast(tuple[Loop | Variable, ...], universal.bindings), negate(universal.scope))
    return (chosen.asking(goal.claim, chosen.claim),)


def _denied(statement: Expr) -> Binder:
    if not (isinstance(statement, Not) and is_universal(statement.operand) and is_pointwise(statement)):
        raise Inapplicable("this does not say that there is a value")
    return statement.operand
