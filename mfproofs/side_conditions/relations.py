"""The reason for a relation. The cheap ways go first: its form, its normal form, its factors, and then z3."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra import zero
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.enclosures import constant_truth
from mfproofs.kernel.rules import arithmetic, folds
from mfproofs.kernel.rules.arithmetic import difference_of, factored
from mfproofs.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs, fold_signs, relations_for, signs, signs_granted
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.instances import Fact, relevant, witnesses
from mfproofs.side_conditions.lengths import as_squared_length, is_sum_of_squares
from mfproofs.side_conditions.matrices.definiteness import sign_of_atom
from mfproofs.side_conditions.matrices.squares import Grade
from mfproofs.side_conditions.plans import Plan, Reason, by
from mfproofs.terms.analysis import Integral
from mfproofs.terms.probability import RandomSymbol
from mfproofs.terms.tree import (
    FLIPPED,
    SIGNS,
    ZERO,
    Add,
    Call,
    Expr,
    Fold,
    Index,
    MatrixOp,
    Mul,
    Neg,
    Num,
    Pow,
    Rel,
    Sym,
    ne,
    negate,
)

_MOST_PLAIN = 30
_MOST_ASKED_AS_TYPED = 100


def reason_for(relation: Rel, scope: Scope) -> Reason | None:
    wanted, difference = SIGNS[relation.op], relation.left - relation.right
    if not difference.free and (truth := constant_truth(relation)) is not None:
        return by(arithmetic.constant) if truth else None
    if relation.op == ">=" and is_sum_of_squares(difference):
        return by(folds.sign_of_terms, [">="])

    if (
        scope.is_normalising
        and RandomSymbol in difference.kinds
        and isinstance(difference, Add)
        and signs(difference, lambda part: scope.stated(part, ZERO)) == ANY
    ):
        return None
    if _is_plain(difference):
        return _of_plain(relation, scope)
    square = as_squared_length(difference, scope) if relation.op in (">=", "<=") else None
    if square and (square.scale > 0) == (relation.op == ">="):
        return by(arithmetic.sign_rules, max(square.scale, -square.scale) * square.total, (), [square.total >= 0])
    if wanted != {0} and not square and scope.signs_by_form(difference) <= wanted:
        return partial(_by_signs, relation, partial(signs_of_leaf, scope=_outermost(scope, relation)), scope)
    poly = scope.normal(difference)
    if 0 in wanted and zero.is_zero(poly, scope):
        return by(arithmetic.normal_form)
    if reason := _as_multiple_of_facts(poly, relation, scope):
        return reason
    if square or (wanted == {0} and MatrixOp in difference.kinds):
        return None
    is_short = difference.size < _MOST_ASKED_AS_TYPED
    return _by_factors(poly, relation, scope) or (scope.entailment(relation, linked=False) if is_short else None)


def signs_of_leaf(part: Expr, scope: Scope) -> Signs:
    """What the rules of signs are told of a part of a tree: of a variable by z3, and of a fold by its terms."""
    found = scope.stated(part, ZERO)
    if len(found) > 1 and isinstance(part, (Fold, Index, MatrixOp)):
        found &= signs_by_definiteness(part, scope)
    if isinstance(part, Fold):
        return found & _signs_of_fold(part, scope)
    if len(found) > 1 and isinstance(part, (Sym, Index, Add)) and _is_plain(part):
        return found & scope.signs(part)
    return found


def signs_by_definiteness(atom: Expr, scope: Scope) -> Signs:
    if outer := scope.outside(atom):
        return signs_by_definiteness(atom, outer)
    grade, reason = sign_of_atom(atom, scope) or (Grade.UNKNOWN, None)
    if reason is None:
        return ANY
    if grade is Grade.SEMIDEFINITE:
        return _recorded(atom, NONNEGATIVE, reason, scope)
    scope.reasons.setdefault(atom > 0, reason)
    return _recorded(atom, POSITIVE, by(arithmetic.sign_rules, atom, (), [atom > 0]), scope)


def _recorded(part: Expr, found: Signs, reason: Reason, scope: Scope) -> Signs:
    """Signs that were found for a reason, which the scope grants from then on."""
    for op in relations_for(found):
        scope.reasons.setdefault(Rel(op, part, ZERO), reason)
    return found


def _signs_of_fold(fold: Fold, scope: Scope) -> Signs:
    loops, body = opened(fold.loops, fold.body, scope)
    terms = scope.under(loops).signs_by_form(body)
    places = witnesses(loops, scope) if fold.kind == "sum" and len(terms) == 1 else ()
    names = [loop.index.name for loop in loops]
    place = next((at for at in places if scope.holds(in_range(loops, dict(zip(names, at, strict=True))))), ())
    reason = by(folds.sign_of_terms, relations_for(terms), place)
    return _recorded(fold, fold_signs(fold.kind, terms, bool(place)), reason, scope)


def _outermost(scope: Scope, expr: Expr) -> Scope:
    return _outermost(outer, expr) if (outer := scope.outside(expr)) else scope


def _by_signs(relation: Rel, known: Callable[[Expr], Signs], scope: Scope) -> Plan:
    """The rules of signs on the relation as it stands, with only those signs of its parts that they need."""
    form, op = (relation.left - relation.right, relation.op) if relation.op == "!=" else difference_of(relation)
    parts: dict[Rel, None] = {}

    def noted(part: Expr) -> Signs:
        parts.update(dict.fromkeys(Rel(each, part, ZERO) for each in relations_for(known(part))))
        return known(part) & scope.stated(part, ZERO)

    def suffice(some: list[Rel]) -> bool:
        def told(part: Expr) -> Signs:
            return scope.stated(part, ZERO).intersection(*(SIGNS[each.op] for each in some if each.left is part))

        return signs(form, told) <= SIGNS[op]

    signs(form, noted)
    needed = [part for part in parts if part is not relation]
    for part in needed[::-1]:
        if suffice(others := [other for other in needed if other is not part]):
            needed = others
    return Plan(arithmetic.sign_rules, (form, (), needed))


def _of_plain(relation: Rel, scope: Scope) -> Reason | None:
    """For a small rational function. The facts about sums and functions are expensive to state, so they come last."""
    hidden = [fact for fact in relevant(scope.parts, relation.free) if {Fold, Call, Integral} & fact.statement.kinds]
    if hidden and (reason := scope.entailment(relation, linked=False, among=_is_plain_fact)):
        return reason
    if hidden and scope.entailment(negate(relation), linked=False, among=_is_plain_fact):
        return None
    idle = [fact for fact in hidden if _says_nothing_of_its_parts(fact, relation, scope)]
    if reason := scope.entailment(relation, linked=False, among=lambda fact: fact not in idle):
        return reason
    poly = scope.normal(relation.left - relation.right)
    if 0 in SIGNS[relation.op] and zero.is_zero(poly, scope):
        return by(arithmetic.normal_form)
    return _by_factors(poly, relation, scope) if hidden != idle else None


def _says_nothing_of_its_parts(fact: Fact, relation: Rel, scope: Scope) -> bool:
    """Whether a fact only keeps a sum from being 0, gives it the sign of its terms, or gives a product of matrices."""
    match fact.statement:
        case Rel("==", Fold("sum")) if len(fact.loops) > 1:
            return True
        case Rel("==", left, right) if Fold in right.kinds and (
            fact.loops[1:] or (fact.loops and MatrixOp in right.kinds)
        ):
            return not (isinstance(left, Index) and isinstance(left.base, Sym) and left.base.name in relation.free)
        case Rel(op, Fold() as fold, right) if right is ZERO and not fact.loops and not scope.is_describing:
            with scope.describing():
                return op == "!=" or _signs_of_fold(fold, scope) <= SIGNS[op]
    return False


def _by_factors(poly: Poly, relation: Rel, scope: Scope) -> Reason | None:
    """By the signs of the normal form's factors, or else by z3 on a product with the same sign."""
    is_product = len(factor(poly).powers) > 1

    @cache
    def known(part: Expr) -> Signs:
        is_atom = not part.children or isinstance(part, (Index, Call, Fold, MatrixOp))
        is_smaller = (is_product if isinstance(part, Add) else is_atom) and part is not relation.left
        if not is_smaller:
            return ANY
        if 0 in SIGNS[relation.op]:
            return signs_granted(part, lambda sign: sign is not ne(part, 0) and scope.holds(sign))
        return scope.signs(part)

    product = Rel(relation.op, factored(poly), ZERO)
    if signs(product.left, known) <= SIGNS[relation.op]:
        if product in scope.reasons:
            return by(arithmetic.factorisation)
        return lambda: Plan(arithmetic.factorisation, (), (_by_signs(product, known, scope),))
    if reason := scope.entailment(Rel(relation.op, factored(poly, by_parity=True), ZERO)):
        return lambda: Plan(arithmetic.factorisation, (True,), (reason(),))
    return None


def _as_multiple_of_facts(poly: Poly, relation: Rel, scope: Scope) -> Reason | None:
    """Where the normal form is a multiple of the difference of the sides of one fact, or of two."""
    found, (scale, shape) = ANY, poly.primitive()
    multiples: dict[Rel, Fraction] = {}
    for fact in () if scope.is_describing else scope.facts:
        if isinstance(fact, Rel) and fact.free == relation.free and not _is_plain(fact):
            with scope.describing(), suppress(Unsupported):
                other_scale, other = scope.normal(fact.left - fact.right).primitive()
                if shape and zero.is_zero(shape - other, scope):
                    found &= SIGNS[fact.op if scale * other_scale > 0 else FLIPPED[fact.op]]
                    multiples[fact] = Fraction(scale) / other_scale
    return partial(_by_multiples, relation, multiples) if found <= SIGNS[relation.op] else None


def _by_multiples(relation: Rel, multiples: dict[Rel, Fraction]) -> Plan:
    """Each fact gives the difference a sign. The last step joins those."""
    difference = relation.left - relation.right
    told, plans = [], []
    for fact, multiple in multiples.items():
        told.append(Rel(fact.op if multiple > 0 else FLIPPED[fact.op], difference, ZERO))
        turned = -multiple if told[-1].op in ("<", "<=") else multiple
        signed = fact.left if fact.right is ZERO else fact.left - fact.right
        plans.append(Plan(arithmetic.sign_rules, (Mul((Num(turned), signed)), (), [fact])))
    form = Neg(difference) if relation.op in ("<", "<=") else difference
    return Plan(arithmetic.sign_rules, (form, told), tuple(plans))


def _is_plain(expr: Expr) -> bool:
    """Whether a tree is a small rational function, which z3 takes as it stands."""
    return not {Call, Fold, Pow, MatrixOp, Integral} & expr.kinds and expr.size < _MOST_PLAIN


def _is_plain_fact(fact: Fact) -> bool:
    return _is_plain(fact.statement)
