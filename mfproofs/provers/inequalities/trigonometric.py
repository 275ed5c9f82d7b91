"""Rewritings of sines and cosines, which the kernel's test for zero confirms."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.polynomial import Poly, read, term_tree
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import entanglement
from mfproofs.provers.inequalities.inequality import Inequality
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import ONE, ZERO, Expr, Rel, call, is_call

_MOST_ANGLES = 4


def simplification(inequality: Inequality) -> Iterator[Reduction]:
    """Addition formulas, if they leave a question for z3, and Pythagoras, if it leaves fewer terms."""
    poly = inequality.function
    sinusoids = [atom for atom in poly.atoms if is_call(atom, "sin", "cos")]
    if sinusoids and entanglement(poly):
        opened = inequality.scope.normal(
            replace(poly.tree, {sinusoid: _by_addition_formula(sinusoid) for sinusoid in sinusoids})
        )
        poly = poly if entanglement(opened) else opened
    for cosine in (atom for atom in poly.atoms if is_call(atom, "cos")):
        pair = (cosine, call("sin", *cosine.children))
        poly = min(poly, _without_square(poly, *pair), _without_square(poly, *pair[::-1]), key=len)
    if poly != inequality.function:
        yield rules.sign_rules(inequality.goal, poly.tree, [Rel(inequality.op, poly.tree, ZERO)])


def _by_addition_formula(sinusoid: Expr) -> Expr:
    """A sine or cosine of a short sum of angles, through those of the angles."""
    terms = read(sinusoid.children[0]).ordered
    if any(k.denominator != 1 for _, k in terms) or sum(abs(int(k)) for _, k in terms) > _MOST_ANGLES:
        return sinusoid
    cosine: Expr = ONE
    sine: Expr = ZERO
    for angle in (term_tree(monomial, 1 if k > 0 else -1) for monomial, k in terms for _ in range(abs(int(k)))):
        c, s = call("cos", angle), call("sin", angle)
        cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    return sine if is_call(sinusoid, "sin") else cosine


def _without_square(poly: Poly, sinusoid: Expr, other: Expr) -> Poly:
    square = -(Poly.atom(other) ** 2) + 1
    parts = ((divmod(k, 2) if k > 0 else (0, k), part) for k, part in poly.by_powers(sinusoid).items())
    return Poly.sum(part * square ** int(squares) * Poly.product([(sinusoid, k)]) for (squares, k), part in parts)
