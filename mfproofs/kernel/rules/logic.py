"""The rules of logic."""

from collections.abc import Sequence
from typing import cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal, Inapplicable, Statement, is_pointwise, require
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.operators import Sort
from mfproofs.terms.sorts import have_one_rank, sort_of
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import (
    FALSE,
    And,
    Chain,
    Expr,
    Loop,
    Member,
    Not,
    Or,
    Simplifies,
    Sym,
    Variable,
    all_of,
    any_of,
    conjuncts,
    eq,
    is_equation,
    is_universal,
    negate,
    whole,
)


def defined(goal: Goal, context: Context, *introduced: Expr) -> Premises:
    """The premise, unless it is granted, that trees which a rule brings in are defined wherever the claim is."""
    require(is_pointwise(goal.claim) and all(map(is_pointwise, introduced)), "a limit has rules of its own")
    known = conjuncts(conditions(goal.claim))
    needed = [part for expr in introduced for part in conjuncts(conditions(expr)) if part not in known]
    needed = [part for part in needed if not (_is_condition_of_a_fact(part, context) or context.holds(part))]
    return (goal.asking(all_of(needed), *known),) if needed else ()


def doubtful(goal: Goal, context: Context, *statements: Expr) -> Premises:
    """The premises for those parts of the statements that are not granted."""
    parts = (part for statement in statements for part in conjuncts(statement))
    return tuple(goal.asking(part) for part in parts if not context.holds(part))


def _is_condition_of_a_fact(statement: Expr, context: Context) -> bool:
    return any(statement.free <= fact.free and statement in conjuncts(conditions(fact)) for fact in context.facts)


@rule
def inspection(goal: Goal, context: Context) -> Premises:
    """⊢ a fact, or what the rules of signs read off the facts."""
    require(is_pointwise(goal.claim) and context.evident(goal.claim))
    return ()


@rule
def contradiction(goal: Goal, context: Context) -> Premises:
    """The facts cannot all hold ⊢ anything."""
    require(any(Not(fact) in goal.facts for fact in goal.facts) or context.holds(FALSE))
    return ()


@rule
def conjunction(goal: Goal, context: Context, helped: Sequence[int] = ()) -> Premises:
    """A, B ⊢ A and B. The parts at the positions `helped` may assume those before them."""
    match goal.claim:
        case And(parts) | Chain(parts):
            pass
        case Member(element, "range", (start, stop)):
            parts = whole(element), element >= start, element < stop
        case _:
            raise Inapplicable("the claim is no conjunction")
    return tuple(
        goal.asking(part, *(filter(is_pointwise, parts[:k]) if k in helped else ())) for k, part in enumerate(parts)
    )


@rule
def disjunction(goal: Goal, context: Context, chosen: Sequence[int], denied: Sequence[int] = ()) -> Premises:
    """The `chosen` alternatives, where those before them and those `denied` fail ⊢ A or B or ...

    An alternative is defined where those before it fail. One that is denied out of turn must be defined anyway.
    """
    claim = goal.claim
    if not (isinstance(claim, Or) and is_pointwise(claim) and chosen):
        raise Inapplicable("the claim is no disjunction")
    first, positions = chosen[0], range(len(claim.parts))
    require(list(chosen) == list(positions[first : first + len(chosen)]) and set(denied) <= set(positions))
    require(all(context.holds(conditions(claim.parts[k])) for k in denied))
    failing = (negate(claim.parts[k]) for k in (*range(first), *denied))
    return (goal.asking(any_of(claim.parts[k] for k in chosen), *failing),)


@rule
def generalisation(goal: Goal, context: Context, stems: Sequence[str] = ()) -> Premises:
    """P(i) for a new name i in the domain ⊢ all(P(i) for i in the domain). The name comes from `stems`, if any."""
    claim = goal.claim
    if not (is_universal(claim) and is_pointwise(claim)):
        raise Inapplicable("the claim is not about every value")
    return (at_any_value(goal, cast(tuple[Loop | Variable, ...], claim.bindings), claim.body, stems),)


def at_any_value(goal: Goal, bindings: tuple[Loop | Variable, ...], statement: Expr, stems: Sequence[str] = ()) -> Goal:
    """The goal that a statement holds at every value that the bindings reach."""
    bindings, statement = rebind(bindings, statement, goal.free, stems)
    return goal.asking(statement, *(fact for binding in bindings for fact in binding.facts))


@rule
def cases(goal: Goal, context: Context, alternatives: Sequence[Statement]) -> Premises:
    """A or B, the claim given A, the claim given B ⊢ the claim."""
    return *exhaustive(goal, context, alternatives), *(goal.asking(goal.claim, case) for case in alternatives)


def exhaustive(goal: Goal, context: Context, alternatives: Sequence[Expr]) -> Premises:
    """The premises that some cases are defined, and leave nothing out."""
    is_dichotomy = len(alternatives) == 2 and alternatives[1] is negate(alternatives[0])
    is_complete = is_dichotomy or context.holds(any_of(alternatives))
    return *defined(goal, context, *alternatives), *(() if is_complete else (goal.asking(any_of(alternatives)),))


@rule
def cut(goal: Goal, context: Context, statements: Sequence[Statement]) -> Premises:
    """A, the claim given A ⊢ the claim."""
    return *defined(goal, context, *statements), *map(goal.asking, statements), goal.asking(goal.claim, *statements)


@rule
def definedness(goal: Goal, context: Context, fact: Statement) -> Premises:
    """The claim given the conditions of a fact, or its own ⊢ the claim. A goal speaks only of where they hold."""
    require(fact in (*goal.facts, goal.claim) and is_pointwise(fact) and is_pointwise(goal.claim))
    return (goal.asking(goal.claim, conditions(fact)),)


@rule
def substitution(goal: Goal, context: Context, old: Expr, new: Expr) -> Premises:
    """old == new, the goal with `new` for `old` in its claim and facts ⊢ the goal."""
    premises = *defined(goal, context, old, new), *doubtful(goal, context, eq(old, new))
    facts = [replace(fact, {old: new}) for fact in goal.facts if is_pointwise(fact)]
    informative = (fact for fact in facts if not _is_identity(fact, context))
    kept = () if isinstance(old, Sym) and old.name not in new.free else (eq(old, new),)
    changed = replace(goal.claim, {old: new})
    return *premises, Goal(changed).asking(changed, *informative, *kept)


@rule
def weakening(goal: Goal, context: Context, kept: Sequence[Statement]) -> Premises:
    """The claim from some of the facts ⊢ the claim."""
    require(is_pointwise(goal.claim) and set(kept) <= set(goal.facts))
    return (Goal(goal.claim, tuple(kept)),)


@rule
def simplification(goal: Goal, context: Context) -> Premises:
    """Where the term is defined, the form is defined and equal to it ⊢ Simplifies(term, form)."""
    match goal.claim:
        case Simplifies(term, form) if is_pointwise(term) and sort_of(form) is sort_of(term) is Sort.NUMBER:
            require(form.free <= term.free | context.names and have_one_rank((term, form, *context.facts)))
            return goal.asking(conditions(form), conditions(term)), goal.asking(eq(term, form), conditions(term))
    raise Inapplicable


def _is_identity(fact: Expr, context: Context) -> bool:
    return is_equation(fact) and (fact.left is fact.right or context.of(()).is_zero(fact.left - fact.right))
