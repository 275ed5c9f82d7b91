"""The reason for a side condition, by its shape. Relations have a module of their own."""

from __future__ import annotations

from functools import partial

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.consequences import Granted
from mfproofs.kernel.enclosures import constant_truth
from mfproofs.kernel.rules import arithmetic, logic
from mfproofs.kernel.signs import is_whole, relations_for
from mfproofs.side_conditions import descriptions, properties, relations
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matching import are_alike
from mfproofs.side_conditions.matrices import definiteness
from mfproofs.side_conditions.measures import existence, independence
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.side_conditions.words import equations
from mfproofs.side_conditions.words.determinants import invertibility
from mfproofs.terms.analysis import Exists, Integral, Outcomes
from mfproofs.terms.functions import power_domain
from mfproofs.terms.probability import JointLaw
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    SIGNS,
    And,
    Array,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    ForAll,
    If,
    Index,
    Loop,
    MatrixOp,
    Member,
    Num,
    Or,
    Pow,
    Rel,
    all_of,
    any_of,
    negate,
    whole,
)

_EVIDENT = by(logic.inspection)


def reason_for(statement: Expr, scope: Scope) -> Reason | None:
    if scope.evident(statement):
        return _EVIDENT
    match statement:
        case And(parts) | Chain(parts):
            return by(logic.conjunction) if all(map(scope.holds, parts)) else None
        case Member(element, "range", (start, stop)):
            is_inside = all(map(scope.holds, (whole(element), element >= start, element < stop)))
            return by(logic.conjunction) if is_inside else None
        case Or((_, *_)):
            return _of_power(statement, scope) or _of_disjunction(statement, scope)
        case Fold("all", _, Rel("==")) if reason := equations.reason_for(statement, scope):
            return reason
        case Fold("all", loops, body):
            loops, body = opened(loops, body, scope)
            inside, stems = scope.under(loops), [loop.index.name for loop in loops]
            return by(logic.generalisation, stems, then=(inside,)) if inside.holds(body) else None
        case ForAll(variables, body):
            variables, body = rebind(variables, body, scope.names)
            inside = scope.assuming(all_of(fact for variable in variables for fact in variable.facts))
            return by(logic.generalisation, then=(inside,)) if inside.holds(body) else None
        case Member(element, "integers"):
            return _of_integer(element, scope)
        case Member(Array() as matrix, "positive_definite" | "positive_semidefinite"):
            return definiteness.reason_for(statement, matrix, scope)
        case _ if properties.is_about_a_function(statement):
            return properties.reason_for(statement, scope)
        case Exists(Integral() as integral) if reason := existence.reason_for(integral, scope):
            return reason
        case Exists(Integral((Outcomes(),))):
            return None
        case JointLaw():
            return independence.reason_for(statement, scope)
        case Rel("<=", Call("abs", (If(test, Num(1), Num(0)),)), Call("abs", (Num(1),))) if Fold in test.kinds:
            # That is why a probability exists, whatever the sums in its event come to.
            sizes = [each for side in statement.children for each in descriptions.bounds(side)]
            return by(arithmetic.polynomial_arithmetic, sizes, "smt")
        case Rel("!=" | ">" | ">=", _, Num(0)) if reason := _by_renaming(statement, scope):
            return reason
        case Rel("==") if reason := equations.reason_for(statement, scope):
            return reason
        case Rel("!=", MatrixOp("det", (Array() as matrix,)), Num(0)) if not scope.is_hopeless(statement):
            ways = partial(relations.reason_for, statement, scope), partial(invertibility, statement, matrix, scope)
            return next(filter(None, (way() for way in ways[:: -1 if And in matrix.kinds else 1])), None)
        case Rel():
            return None if scope.is_hopeless(statement) else relations.reason_for(statement, scope)
    if not statement.free and constant_truth(statement):
        return by(arithmetic.constant)
    return None if scope.is_hopeless(statement) else scope.entailment(statement)


def _by_renaming(sign: Rel, scope: Scope) -> Reason | None:
    """A condition of definedness is often a fact but for the names of its indices."""
    for fact in scope.facts if Loop in sign.kinds else ():
        if isinstance(fact, Rel) and are_alike(fact, sign, scope):
            with scope.in_haste():
                if scope.is_zero(sign.left - fact.left):
                    return by(arithmetic.sign_rules, fact.left, (), [fact])
    return None


def _of_power(statement: Or, scope: Scope) -> Reason | None:
    """A power of a sum or of a function, as in a p-norm, is defined if that is positive or no part negative."""
    match statement.parts:
        case Rel(">", base, _), And((_, Rel(">=", exponent, _))), *_ if statement is power_domain(base, exponent):
            signs = base >= 0, exponent >= 0
            if {Fold, Call} & base.kinds and all(map(scope.holds, signs)):
                return by(arithmetic.polynomial_arithmetic, list(map(Granted, signs)), "smt")
            if {Fold, Call} & base.kinds and scope.holds(base > 0):
                return by(logic.disjunction, [0])
    return None


def _of_disjunction(statement: Or, scope: Scope) -> Reason | None:
    first, *rest = statement.parts
    if isinstance(first, Rel) and all(isinstance(part, Rel) and part.children == first.children for part in rest):
        covered = frozenset().union(*(SIGNS[part.op] for part in statement.parts if isinstance(part, Rel)))
        needed = [Rel(op, first.left, first.right) for op in relations_for(covered)]
        return (
            by(arithmetic.polynomial_arithmetic, list(map(Granted, needed)), "smt")
            if all(map(scope.holds, needed))
            else None
        )
    others, later = any_of(rest), range(1, len(statement.parts))
    is_idle_guard = bool(rest) and others.kinds.isdisjoint((Index, Call, Pow, Div))
    is_plain = (
        not is_idle_guard
        and not (rest[1:] and all(map(scope.is_whole, first.children)))
        and isinstance(first, Rel)
        and scope.signs_by_form(first.left - first.right) <= SIGNS[first.op]
    )
    if not is_plain:
        for where in (scope, scope.assuming(negate(first))) if rest else ():
            if where.holds(others):
                return by(logic.disjunction, later, then=(where,))
    return by(logic.disjunction, [0]) if scope.holds(first) else None


def _of_integer(element: Expr, scope: Scope) -> Reason | None:
    form, entries = scope.normal(element).tree, list[Expr]()
    if scope.is_whole(form):
        return by(arithmetic.integrality)
    if isinstance(element, Index) and (reason := scope.entailment(whole(element))):
        return reason

    def is_whole_entry(part: Expr) -> bool:
        if is_one := isinstance(part, Index) and part is not element and scope.entails(whole(part)):
            entries.append(part)
        return is_one

    has_entries = Index in element.kinds and is_whole(form, is_whole_entry, lambda _: False)
    return by(arithmetic.integrality, entries) if has_entries else None
