"""The rules for suprema, infima, maxima, minima and their optimisers, over any domain.

Each is given its term as the statement that the term exists. The docstrings speak of upper bounds, and so for lower.
"""

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.expansion.approaches import INFINITIES, limit_of, without_infinities
from mfproofs.kernel.goals import Goal, Inapplicable, Statement, is_pointwise, require
from mfproofs.kernel.rules.logic import at_any_value, defined, doubtful
from mfproofs.kernel.rules.quantifiers import Values, read_at
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Exists, Extreme, Optimiser
from mfproofs.terms.entries import free_in, indices_of, shape_of, within, written_out
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    OO,
    TRUE,
    ZERO,
    Array,
    Expr,
    ForAll,
    If,
    Index,
    Lambda,
    Limit,
    Member,
    Not,
    Or,
    Rel,
    Sym,
    Variable,
    eq,
    for_all,
    whole,
)


@rule
def extremum(goal: Goal, context: Context, existence: Statement) -> Premises:
    """The claim given a point of the domain, and that no value is above the supremum ⊢ the claim.

    A maximum is the value at that point. An optimiser is that point, and every other has a lower value.
    """
    term = _term(goal, existence)
    place, value = rebind(term.objective.variables, term.body, goal.free | term.free)
    known = goal.asking(goal.claim, *(fact for variable in place for fact in variable.facts), conditions(value))
    if term.kind in ("sup", "inf"):
        return *defined(goal, context, term), known.asking(goal.claim, existence, _bounded_by(term, term))
    only = [_alone_at(term, place[0].index, value)] if isinstance(term, Optimiser) else []
    named = _with(known, term, place[0].index if only else value)
    return *defined(goal, context, term), named.asking(named.claim, _bounded_by(term, value), *only)


@rule
def attainment(goal: Goal, context: Context, existence: Statement, point: Values, exists: bool) -> Premises:
    """No value is above that at a point, the goal with that value for the supremum or the maximum ⊢ the goal.

    The point itself stands for an optimiser. Unless that `exists`, every other point must have a lower value.
    """
    term = _term(goal, existence)
    value, premises = read_at(goal, context, term.objective, point)
    require(isinstance(term, Extreme) or isinstance(point[0], Lambda) == bool(term.axes))
    bound = _bounded_by(term, value)
    only = [_alone_at(term, point[0], value)] if isinstance(term, Optimiser) else []
    needed = defined(goal, context, term if exists else bound, *only)
    shown = map(goal.asking, (bound,) if exists else (bound, *only))
    return *needed, *premises, *shown, _with(goal, term, point[0] if only else value)


@rule
def least_bound(goal: Goal, context: Context, existence: Statement, bound: Expr, exists: bool) -> Premises:
    """No value is above a bound, the claim given that the supremum is not ⊢ the claim.

    Unless the supremum is known to exist, its domain must have a point.
    """
    term = _term(goal, existence)
    require(isinstance(term, Extreme) and (exists or term.kind in ("sup", "inf")))
    everywhere = _bounded_by(term, bound)
    needed = defined(goal, context, bound, term if exists else everywhere)
    inhabited = () if exists else (goal.asking(Not(ForAll(term.objective.variables, FALSE))),)
    bounded = goal.asking(goal.claim, existence, _no_better(term, term, bound))
    return *needed, *inhabited, goal.asking(everywhere), bounded


@rule
def finite_domain(goal: Goal, context: Context, axes: Array, low: Expr, high: Expr) -> Premises:
    """The domain has a point, and the body is defined on it and has finitely many values ⊢ Exists(extreme).

    That is so if nothing reads the one variable off some axes, and its entries on those are integers in a range.
    """
    term = _term(goal, goal.claim)
    require(isinstance(term, Extreme) and len(term.variables) == 1 and Exists not in term.kinds)
    [variable], body = rebind(term.objective.variables, term.body, goal.free | free_in(axes, low, high))
    loops, _ = rebind(axes.loops, ZERO, variable.index.free)
    entry = Index(variable.index, indices_of(loops))
    on_axes = If(within(entry.indices, shape_of(axes)), entry, ONE / ZERO)
    partial = Lambda(tuple(Variable(loop.index, TRUE) for loop in loops), on_axes)
    where, value = (instantiated(part, {variable.index.name: partial}) for part in (variable.where, body))
    return (
        *defined(goal, context, for_all(loops, Member(ZERO, "range", (low, high)))),
        *doubtful(goal, context, conditions(ForAll((Variable(variable.index, where),), value > 0))),
        at_any_value(goal, (variable, *loops), Member(entry, "range", (low, high))),
        goal.asking(Not(ForAll((variable,), FALSE))),
    )


@rule
def bound_in_the_limit(
    goal: Goal, context: Context, t: Sym, start: Expr, integers: bool, function: Expr, bound: Expr
) -> Premises:
    """f(t) <= b for all large t, the claim given that the limit of f is at most b ⊢ the claim."""
    require(t.name not in goal.free | start.free | bound.free)
    far = goal.asking(goal.claim, t > start, whole(t) if integers else TRUE)
    limit = limit_of(Limit(function, t, OO, "both"), context.of(far.facts))
    require(t.name not in limit.free)
    return (
        *defined(goal, context, start, bound, *([] if limit in INFINITIES else [limit])),
        *doubtful(far, context.of(far.facts), conditions(function)),
        far.asking(function <= bound),
        goal.asking(goal.claim, without_infinities(limit <= bound)),
    )


def _term(goal: Goal, existence: Expr) -> Extreme | Optimiser:
    if not (isinstance(existence, Exists) and isinstance(existence.term, (Extreme, Optimiser))):
        raise Inapplicable("this is not about an extreme")
    require(is_pointwise(goal.claim) and have_one_rank((existence, goal.claim, *goal.facts)))
    return existence.term


def _no_better(term: Extreme | Optimiser, value: Expr, level: Expr) -> Rel:
    return value <= level if term.kind in ("sup", "max", "argmax") else value >= level


def _bounded_by(term: Extreme | Optimiser, level: Expr) -> Expr:
    variables, body = rebind(term.objective.variables, term.body, level.free)
    return ForAll(variables, _no_better(term, body, level))


def _alone_at(term: Optimiser, point: Expr, level: Expr) -> Expr:
    """The statement that at any point which differs from this one on the axes, the value is worse than the level."""
    [variable], body = rebind(term.objective.variables, term.body, free_in(point, level, term))
    axes, _ = rebind(term.axes, ZERO, free_in(point, level, variable))
    same = eq(*(Index(x, indices_of(axes)) if axes else x for x in (variable.index, point)))
    worse = body < level if term.kind == "argmax" else body > level
    statement = ForAll((variable,), for_all(axes, Or((written_out(same), worse))))
    require(have_one_rank((statement,)))
    return statement


def _with(goal: Goal, term: Expr, value: Expr) -> Goal:
    """The goal with a term that exists replaced by its value."""
    changes = {Exists(term): TRUE, term: value}
    claim, *facts = (written_out(replace(each, changes)) for each in (goal.claim, *filter(is_pointwise, goal.facts)))
    return Goal(claim).asking(claim, *facts)
