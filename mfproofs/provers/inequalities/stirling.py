"""Each function of the gamma family is replaced by the shortest series that seems to leave an inequality true."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import GAIN, functions_in
from mfproofs.provers.inequalities.inequality import Inequality, Move
from mfproofs.provers.inequalities.split_points import roundest
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.citing import about
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import ZERO, Add, Call, Expr, Mul, Num, Rel, conjuncts

_FOR_A_VARIABLE, _FOR_A_TERM = 5, 0.6
_FAR = 4
_SERIES = sorted(product(range(3), range(4)), key=lambda choice: 1.5 * choice[0] + choice[1])
"""Pairs of a shift of the argument and a number of terms, the simplest first."""
_MOST_AMONG_MANY = 3


class _Estimate(NamedTuple):
    """What a replacement gives away: a multiple of the gap between the sides of one of the bounds in an instance."""

    multiple: Expr
    instance: Instance
    bound: Rel

    @property
    def gap(self) -> Expr:
        return self.bound.left if self.bound.right is ZERO else self.bound.left - self.bound.right


def series(inequality: Inequality) -> Iterator[Move]:
    atoms = inequality.core.poly.atoms
    family = [atom for atom in atoms if atom.free and _order(atom) is not None]
    is_nested = any(_order(part) is not None for atom in atoms for part in functions_in(atom) - {atom})
    if family and not is_nested and all(inequality.hints.sign(read(atom.children[-1])) > 0 for atom in family):
        cost = _FOR_A_VARIABLE * (len(inequality.variables) - 1)
        yield Move(cost, _shortest(inequality, family, cost))
        if len(inequality.variables) == 1:
            yield Move(GAIN, _tail(inequality))


def _shortest(inequality: Inequality, family: list[Expr], cost: float) -> Iterator[Move]:
    for shift, terms in _SERIES if len(inequality.variables) == 1 else _SERIES[:_MOST_AMONG_MANY]:
        rest, estimates = inequality.core.poly, []
        for atom in family:
            rest, estimate = _lowered(inequality, rest, atom, shift, terms)
            estimates.append(estimate)
        if inequality.allows(rest):
            yield Move(cost + _FOR_A_TERM * (shift + terms), inequality.from_core(partial(_by_gaps, rest, estimates)))
            return


def _tail(inequality: Inequality) -> Iterator[Reduction]:
    """A cut that sets apart the small arguments, where the series are poor."""
    [x] = inequality.variables
    start = float(inequality.hints.values(x).min())
    if start < _FAR and not inequality.hints.bounds(x, 1):
        yield from inequality.cut(x, roundest(start + 0.6, start + 1.2))


def _lowered(inequality: Inequality, poly: Poly, atom: Expr, shift: int, terms: int) -> tuple[Poly, _Estimate]:
    """The polynomial with whichever of two successive series for the atom lowers it."""
    order, argument, value = _order(atom), atom.children[-1] + shift, Poly.atom(atom)
    parts = poly.by_powers(atom)
    if order is None or min(parts) < 0:
        raise Unsupported("not a polynomial in the function")
    instance = (
        about("loggamma", "stirling", x=argument) if order < 0 else about("polygamma", "stirling", k=order, x=argument)
    )
    for relation in conjuncts(instance.parts(scope_of(()))[1])[terms : terms + 2]:
        assert isinstance(relation, Rel)
        gap = inequality.scope.normal(relation.left - relation.right)
        side = gap.by_powers(atom).get(1, Poly({})).number
        if side is None or abs(side) != 1:
            break
        bound = value - gap * side
        slopes = (part * value**j * bound ** (int(k) - 1 - j) for k, part in parts.items() for j in range(int(k)))
        multiple = Poly.sum(slopes) * side
        if inequality.hints.seems_nonnegative(multiple):
            return poly - multiple * gap, _Estimate(multiple.tree, instance, relation)
    raise Unsupported("the inequality is not monotone in the function")


def _by_gaps(rest: Poly, estimates: list[_Estimate], goal: Goal) -> Reduction:
    bounds = {estimate.bound: estimate for estimate in estimates}
    form = Add((*(Mul((estimate.multiple, estimate.gap)) for estimate in bounds.values()), rest.tree))
    op = difference_of(goal.claim)[1]
    signs = [Rel(op, multiple, ZERO) for multiple, *_ in estimates if not isinstance(multiple, Num)]
    reduction = rules.sign_rules(goal, form, (*bounds, *signs, rest.tree >= 0))
    for bound, estimate in bounds.items():
        cited = rules.theorem(goal.asking(bound), estimate.instance)
        reduction = chained(reduction, chained(cited, rules.side_condition(cited.premises[-1])))
    return reduction


def _order(atom: Expr) -> int | None:
    """The order of a polygamma function, with -1 for `loggamma`."""
    match atom:
        case Call("loggamma"):
            return -1
        case Call("polygamma", (Num(order), _)):
            return int(order)
    return None
