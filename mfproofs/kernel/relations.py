"""Whether a relation holds in a scope. The cheap ways go first: its form, its normal form, its factors, and then z3."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from mfproofs.errors import Unsupported
from mfproofs.evaluation.points import constant_sign
from mfproofs.kernel import bounds
from mfproofs.kernel.algebra import zero
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.algebra.rewriting import in_range
from mfproofs.kernel.instances import Fact, relevant
from mfproofs.kernel.signs import ANY, POSITIVE, Signs, signs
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
    Pow,
    Rel,
    Sym,
    mul,
    negate,
)

if TYPE_CHECKING:
    from mfproofs.kernel.facts import Scope

_MOST_PLAIN = 30
_MOST_ASKED_AS_TYPED = 100


def confirmed(relation: Rel, scope: Scope) -> bool:
    wanted, difference = SIGNS[relation.op], relation.left - relation.right
    if not difference.free and (sign := constant_sign(difference)) is not None:
        return sign in wanted
    if _is_plain(difference):
        return _plainly_confirmed(relation, scope)
    if wanted != {0} and scope.signs_by_form(difference) <= wanted:
        return True
    poly = scope.normal(difference)
    if (0 in wanted and zero.is_zero(poly, scope)) or _signs_by_facts(poly, relation.free, scope) <= wanted:
        return True
    if wanted == {0} and MatrixOp in difference.kinds:
        return False
    return _by_factors(poly, relation, scope) or (
        difference.size < _MOST_ASKED_AS_TYPED and scope.entails(relation, linked=False)
    )


def signs_of_leaf(part: Expr, scope: Scope) -> Signs:
    """What the rules of signs are told of a part of a tree: of a variable by z3, and of a fold by its terms."""
    found = scope.stated(part, ZERO)
    if len(found) > 1 and isinstance(part, (Fold, Index, MatrixOp)):
        found &= bounds.by_definiteness(part, scope)
    if isinstance(part, Fold):
        return found & _signs_of_fold(part, scope)
    if len(found) > 1 and isinstance(part, (Sym, Index, Add)) and _is_plain(part):
        return found & scope.signs(part)
    return found


def _signs_of_fold(fold: Fold, scope: Scope) -> Signs:
    loops, body = opened(fold.loops, fold.body, scope)
    terms = scope.under(loops).signs_by_form(body)
    if fold.kind == "prod":
        return terms | POSITIVE if -1 not in terms else ANY - ({0} - terms)
    if fold.kind != "sum":
        return terms
    if len(terms) == 1 and any(scope.holds(in_range(loops, at)) for at in bounds.witnesses(loops, scope)):
        return terms
    return ANY if {-1, 1} <= terms else terms | {0}


def _plainly_confirmed(relation: Rel, scope: Scope) -> bool:
    """For a small rational function. The facts about sums and functions are dear to state, so they come last."""
    hidden = [fact for fact in relevant(scope.parts, relation.free) if {Fold, Call} & fact.statement.kinds]
    if hidden and scope.entails(relation, linked=False, among=_is_plain_fact):
        return True
    if hidden and scope.entails(negate(relation), linked=False, among=_is_plain_fact):
        return False
    idle = [fact for fact in hidden if _says_nothing_of_its_parts(fact, scope)]
    if scope.entails(relation, linked=False, among=lambda fact: fact not in idle):
        return True
    poly = scope.normal(relation.left - relation.right)
    if 0 in SIGNS[relation.op] and zero.is_zero(poly, scope):
        return True
    return hidden != idle and _by_factors(poly, relation, scope)


def _says_nothing_of_its_parts(fact: Fact, scope: Scope) -> bool:
    """Whether a fact only keeps a sum from being 0, gives it the sign of its terms, or gives a product of matrices."""
    match fact.statement:
        case Rel("==", Fold("sum")) if len(fact.loops) > 1:
            return True
        case Rel(op, Fold() as fold, right) if right is ZERO and not fact.loops and not scope.is_explaining:
            with scope.explaining():
                return op == "!=" or _signs_of_fold(fold, scope) <= SIGNS[op]
    return False


def _by_factors(poly: Poly, relation: Rel, scope: Scope) -> bool:
    """By the signs of the normal form's factors, or else by z3 on a product with the same sign."""
    coefficient, powers = factor(poly)

    def known(part: Expr) -> Signs:
        is_atom = not part.children or isinstance(part, (Index, Call, Fold, MatrixOp))
        is_smaller = (len(powers) > 1 if isinstance(part, Add) else is_atom) and part is not relation.left
        return scope.signs(part) if is_smaller else ANY

    factored = mul((coefficient, *(term_tree(frozenset({power})) for power in powers)))
    if signs(factored, known) <= SIGNS[relation.op]:
        return True
    if all(exponent.denominator == 1 for _, exponent in powers):
        factored = mul((coefficient, *(atom ** (1 if exponent % 2 else 2) for atom, exponent in powers)))
    return scope.entails(Rel(relation.op, factored, ZERO))


def _signs_by_facts(poly: Poly, names: frozenset[str], scope: Scope) -> Signs:
    """The signs that the facts give to a normal form, where it is a multiple of the difference of their sides."""
    found, (scale, shape) = ANY, poly.primitive()
    for fact in () if scope.is_explaining else scope.facts:
        if isinstance(fact, Rel) and fact.free == names and not _is_plain(fact):
            with scope.explaining(), suppress(Unsupported):
                other_scale, other = scope.normal(fact.left - fact.right).primitive()
                if shape and zero.is_zero(shape - other, scope):
                    found &= SIGNS[fact.op if scale * other_scale > 0 else FLIPPED[fact.op]]
    return found


def _is_plain(expr: Expr) -> bool:
    """Whether a tree is a small rational function, which z3 takes as it stands."""
    return not {Call, Fold, Pow, MatrixOp} & expr.kinds and expr.size < _MOST_PLAIN


def _is_plain_fact(fact: Fact) -> bool:
    return _is_plain(fact.statement)
