"""Short ways with the two kinds of inequality between numbers that a gathered tangent most often leaves.

Each writes the difference as a sum of parts with plain signs, and the kernel checks that nothing was lost.
"""

from collections.abc import Iterator
from fractions import Fraction

from mfproofs.kernel.algebra.factoring import cancel, power
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.printing.compact import compact
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Method, Search
from mfproofs.provers.structure import BY_SOLVER
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import free_in
from mfproofs.terms.functions import log
from mfproofs.terms.tree import ZERO, Add, Expr, Mul, Rel, Sym, is_call


def _by_ratios(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The difference is one of its terms times a positive combination of `r - 1 - log(r)`, over some ratios `r`.

    The ratios are those of the positive terms to that one. A weighted mean of powers has this form too, since the
    logarithms of its ratios cancel.
    """
    scope, (difference, op) = scope_of(goal.facts), difference_of(goal.claim)
    poly = scope.normal(difference)
    if op != ">=" or not any(is_call(atom, "log", "exp", "sqrt") for atom in poly.atoms):
        return
    exponents = frozenset().union(*(_exponents(atom) for atom in poly.atoms))
    groups = poly.collect(lambda atom: not atom.free <= exponents)
    terms = [(Poly({monomial: 1}), cancel(scale)) for monomial, scale in groups.items()]
    plain = [(term, scale) for term, scale in terms if not any(is_call(atom, "log") for atom in term.atoms)]
    for unit in (term for term, scale in plain if _is_positive(-scale, scope)):
        ratios = [(scale, term * power(unit, -1)) for term, scale in plain if _is_positive(scale, scope)]
        excesses = [(scale.tree, r.tree - 1 - log(r.tree)) for scale, r in ratios if _is_positive(r, scope)]
        form = Add(tuple(Mul((scale * unit.tree, part)) for scale, part in excesses))
        if excesses and scope.is_zero(difference - form):
            asked, weights = [part >= 0 for _, part in excesses], [scale * unit.tree >= 0 for scale, _ in excesses]
            if all(search.solve(goal.asking(part), methods=BY_SOLVER) for part in asked):
                yield rules.sign_rules(goal, form, asked, weights)


def _by_square(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Beside a logarithm, a variable of degree 2 is removed by completing the square."""
    scope, (difference, op) = scope_of(goal.facts), difference_of(goal.claim)
    poly = scope.normal(difference)
    for variable in poly.atoms if any(is_call(atom, "log") for atom in poly.atoms) else ():
        parts = poly.by_powers(variable)
        is_alone = isinstance(variable, Sym) and not any(
            variable.free & other.free for other in poly.atoms if other is not variable
        )
        if is_alone and set(parts) == {0, 1, 2} and scope.holds(parts[2].tree > 0):
            shift = parts[1] * power(parts[2], -1) * Fraction(1, 2)
            least = parts[0].tree - compact(cancel(parts[2] * shift * shift))
            form = Add((Mul((parts[2].tree, (variable + compact(shift)) ** 2)), least))
            yield rules.sign_rules(goal, form, [Rel(op, least, ZERO)], [parts[2].tree > 0])


def _exponents(atom: Expr) -> frozenset[str]:
    """The names in a symbolic exponent, which the normal form writes as a factor of a logarithm under `exp`."""
    if not is_call(atom, "exp"):
        return frozenset()
    factors = read(atom.children[0]).atoms
    others = [part for part in factors if not is_call(part, "log")]
    return free_in(*others) if len(others) < len(factors) else frozenset()


def _is_positive(poly: Poly, scope: Scope) -> bool:
    return poly.offset > 0 if poly.number is not None else scope.holds(poly.tree > 0)


METHODS = (
    Method("ratios and their logarithms", _by_ratios, share=0.5),
    Method("completing a square", _by_square, share=0.7),
)
