"""Conditions as factors.

A relation `u > 0` becomes `(1 - delta(u, 0) + sign(u)) / 2`. In that basis a sum over `i < j` of a symmetric term
is visibly half of the sum over `i != j`. A branch is multiplied by its indicator only where it is known to be defined
on both sides of its test; any other factor stays inside an atom `factor if test else 0`.
"""

from fractions import Fraction

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.polynomial import Poly, term_tree, vanishing
from mfproofs.kernel.signs import signs_granted
from mfproofs.terms.tree import (
    FALSE,
    FLIPPED,
    ONE,
    SIGNS,
    TRUE,
    ZERO,
    And,
    Chain,
    Expr,
    If,
    Member,
    Not,
    Or,
    Rel,
    Relation,
    call,
    negate,
    whole,
)

_RELAXED: dict[tuple[Relation, bool], tuple[Relation, int]] = {
    (">=", False): (">", 1),
    ("<", False): ("<=", 1),
    ("<=", True): ("<", -1),
    (">", True): (">=", -1),
}
"""Between integers, `u >= 0` is `u + 1 > 0`. By relation and by whether the constant is positive: the form nearer 0."""


def simple_tests(choice: If) -> Expr:
    """The same choice, as nested ones if its test has `and`, `or`, `not`, a chain or a range at the top."""
    test, then, otherwise = choice.test, choice.then, choice.otherwise
    match test:
        case And(()):
            return then
        case Or(()):
            return otherwise
        case And((first, *rest)) | Chain((first, *rest)):
            return If(first, simple_tests(If(And(tuple(rest)), then, otherwise)), otherwise)
        case Or((first, *rest)):
            return If(first, then, simple_tests(If(Or(tuple(rest)), then, otherwise)))
        case Not(operand):
            return If(operand, otherwise, then)
        case Member(element, "range", (start, stop)):
            return If(And((whole(element), element >= start, element < stop)), then, otherwise)
    return choice


def branches(choice: If, context: Context) -> Poly:
    if context.evident(choice.test):
        return context.normal(choice.then)
    if context.evident(negate(choice.test)):
        return context.normal(choice.otherwise)
    if (simpler := simple_tests(choice)) is not choice:
        return context.normal(simpler)
    test = normal_test(choice.test, context)
    if test in (TRUE, FALSE):
        return context.normal(choice.then if test is TRUE else choice.otherwise)
    share = _indicator(test, context)
    return guarded(choice.then, test, share, context) + guarded(choice.otherwise, negate(test), -share + 1, context)


def guarded(value: Expr, test: Expr, share: Poly, context: Context) -> Poly:
    """`value if test else 0`, where `share` is the indicator of the test."""
    if context.holds(conditions(value)):
        return share * context.normal(value)
    if isinstance(test, Rel) and len(SIGNS[test.op]) > 1:
        # Guards are always strict or equations, so that those which overlap can cancel.
        sides = (Rel(op, test.left, ZERO) for op in ("<", "==", ">") if SIGNS[op] <= SIGNS[test.op])
        possible = (side for side in sides if SIGNS[side.op] <= possible_signs(context.normal(test.left), context))
        return Poly.sum(guarded(value, side, _indicator(side, context), context) for side in possible)
    return shielded(context.assuming(test).normal(value), test, share, context)


def shielded(value: Poly, test: Expr, share: Poly, context: Context) -> Poly:
    """`value if test else 0`, with the factors that may be undefined off the test kept inside an atom."""
    terms = []
    for monomial, coefficient in value:
        risky = frozenset(part for part in monomial if not context.holds(conditions(term_tree(frozenset({part})))))
        shield = Poly.atom(If(test, term_tree(risky), ZERO)) if risky else share
        terms.append(Poly({monomial - risky: coefficient}) * shield)
    return Poly.sum(terms)


def normal_test(test: Expr, context: Context) -> Expr:
    """`TRUE` or `FALSE` if the context settles a test. Else a relation comes back as `u op 0`, with `u` primitive."""
    if not isinstance(test, Rel):
        if isinstance(test, Member):
            test = test.map(lambda part: context.normal(part).tree)
        return TRUE if context.holds(test) else FALSE if context.holds(negate(test)) else test
    op, difference = test.op, cancel(context.normal(test.left - test.right))
    if difference.offset and (op, difference.offset > 0) in _RELAXED and context.evident(whole(difference.tree)):
        op, shift = _RELAXED[op, difference.offset > 0]
        difference += shift
    content, difference = difference.primitive()
    op = op if content > 0 else FLIPPED[op]
    possible = possible_signs(difference, context)
    return TRUE if possible <= SIGNS[op] else FALSE if not possible & SIGNS[op] else Rel(op, difference.tree, ZERO)


def possible_signs(poly: Poly, context: Context) -> frozenset[int]:
    if (number := poly.number) is not None:
        return frozenset({(number > 0) - (number < 0)})
    # A running index meets nearly every value in its range, so asking the solver about one is seldom worth it.
    running = all(atom.size == 1 for atom in poly.atoms) and any(name.startswith("_") for name in poly.free)
    known = context.evident if running and not poly.offset else context.holds
    return signs_granted(poly.tree, known)


def _indicator(test: Expr, context: Context) -> Poly:
    if not isinstance(test, Rel):
        return Poly.atom(If(test, ONE, ZERO))
    difference = context.normal(test.left)
    possible = possible_signs(difference, context)
    zero = Poly.atom(vanishing(difference)) if 0 in possible else Poly({})
    sign = Poly.atom(call("sign", difference.tree)) if {-1, 1} <= possible else (-zero + 1) * sum(possible)
    shares = {0: zero, 1: (-zero + sign + 1) * Fraction(1, 2), -1: (-zero - sign + 1) * Fraction(1, 2)}
    return Poly.sum(shares[side] for side in SIGNS[test.op])
