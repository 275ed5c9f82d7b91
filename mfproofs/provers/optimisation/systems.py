"""The question whether a target is a combination of bounds and squares, as one equation for each monomial.

Inner products, sums and values of unknown functions are the *variables*. The other atoms are *parameters*, on which the
multipliers may depend. Floats answer the question at one sample of the parameters.
"""

from collections.abc import Collection, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np

from mfproofs.heuristics import semidefinite
from mfproofs.heuristics.semidefinite import Floats
from mfproofs.kernel.algebra.polynomial import UNIT, Monomial, Poly, monomial_order, term_tree
from mfproofs.kernel.goals import require
from mfproofs.kernel.signs import ANY, signs
from mfproofs.provers.optimisation.bounds import Bound
from mfproofs.provers.optimisation.gram import numbers_of, vectors_of
from mfproofs.provers.optimisation.parameters import Parameters, leaves_of
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.tree import ONE, Add, Expr, Fold, Index, Sym

Unknown: TypeAlias = int | tuple[int, int]
"""The multiplier of a bound, by its place, or an entry on or above the diagonal of the matrix of squares."""

Column: TypeAlias = dict[Monomial, Poly]
"""For each monomial in the variables, its coefficient in the parameters."""

_SLACK = Bound(ONE, Poly.constant(1), cost=0.05)
_MOST_BOUNDS, _NEGLIGIBLE = 150, 2e-5


class Guess(NamedTuple):
    """A solution in floats at one sample: the unknowns that are not 0, and the matrix of squares."""

    values: dict[Unknown, float]
    matrix: Floats


class System:
    """`target` is to be the sum of the columns, each times its unknown. The `squared` numbers count as variables."""

    def __init__(self, target: Expr, bounds: Sequence[Bound], scope: Scope, squared: Collection[Expr] = ()) -> None:
        self.scope, poly = scope, scope.normal(target)
        bounds = list({bound.poly: bound for bound in sorted(bounds, key=lambda bound: -bound.cost)}.values())[::-1]
        self._variables = _variables(poly, [bound.poly for bound in bounds], squared)
        self._atoms = {atom for each in (poly, *(bound.poly for bound in bounds)) for atom in each.atoms}
        self.target = self._column(poly)
        require(self.target.keys() - {UNIT}, "the claim is about parameters alone")
        constraints = [bound for bound in bounds if bound.relations and self._variables.isdisjoint(bound.poly.atoms)]
        bounds = [bound for bound in bounds if bound not in constraints][:_MOST_BOUNDS]
        polys = [poly, *(bound.poly for bound in bounds)]
        self.bounds = [_SLACK, *bounds, *self._signed(polys)]
        sums = [atom for each in polys for atom in each.atoms if isinstance(atom, Fold) and len(atom.loops) == 1]
        trees = [target, *(bound.term for bound in bounds), *sums]
        self.elements = [*vectors_of(trees, scope), *numbers_of(polys, list(self._variables))]
        self.columns: dict[Unknown, Column] = {k: self._column(bound.poly) for k, bound in enumerate(self.bounds)}
        for (i, one), (j, other) in combinations_with_replacement(enumerate(self.elements), 2):
            if one.loops == other.loops:
                self.columns[i, j] = self._column(one.times(other, scope) * (1 if i == j else 2))
        self.rows = sorted({row for column in self.columns.values() for row in column}, key=monomial_order)
        require(self.target.keys() <= set(self.rows), "nothing is known of a term of the claim")
        coefficients = (part for column in (self.target, *self.columns.values()) for part in column.values())
        atoms = sorted({atom for part in coefficients for atom in part.atoms}, key=lambda atom: atom.order)
        self.parameters = Parameters(atoms, [bound.poly.tree >= 0 for bound in constraints], scope)

    def guess(self, sample: int, among: Collection[Unknown] | None = None) -> Guess | None:
        """The cheapest solution at a sample. With only some unknowns, it is one in the middle of all solutions."""
        size, place = len(self.elements), {row: k for k, row in enumerate(self.rows)}
        columns, matrices = np.zeros((len(place), len(self.bounds))), np.zeros((len(place), size, size))
        for unknown, column in self.columns.items():
            for row, part in column.items() if among is None or unknown in among else ():
                if isinstance(unknown, int):
                    columns[place[row], unknown] = self._value(part, sample)
                else:
                    i, j = unknown
                    matrices[place[row], i, j] = matrices[place[row], j, i] = self._value(part, sample) / (1 + (i != j))
        target = np.array([self._value(self.target[row], sample) if row in self.target else 0 for row in self.rows])
        scale, scales = np.abs(target).max(), np.abs(columns).max(0, initial=1e-9)
        weight = 1 if among is None else 1e-3
        costs = weight * np.array([bound.cost for bound in self.bounds])
        if not (scale > 0 and np.isfinite(scale + scales.sum() + matrices.sum())):
            return None
        if not (found := semidefinite.cheapest(columns / scales, matrices, target / scale, costs, weight / 10)):
            return None
        values: dict[Unknown, float] = {
            k: x * scale / scales[k] for k, x in enumerate(found.multipliers) if x > _NEGLIGIBLE
        }
        kept = np.diag(found.matrix) > _NEGLIGIBLE
        entries = (unknown for unknown in self.columns if isinstance(unknown, tuple) and kept[list(unknown)].all())
        values |= {entry: found.matrix[entry] * scale for entry in entries}
        return Guess({key: x for key, x in values.items() if among is None or key in among}, found.matrix * scale)

    def _value(self, coefficient: Poly, sample: int) -> float:
        number = coefficient.number
        return float(self.parameters.values(coefficient)[sample] if number is None else number)

    def _column(self, poly: Poly) -> Column:
        return poly.collect(lambda atom: atom in self._variables or not (atom in self._atoms or is_plain(atom)))

    def _signed(self, polys: Sequence[Poly]) -> list[Bound]:
        """The products of functions, such as norms, that have a sign by their form."""
        rows = dict.fromkeys(row for poly in polys for row in self._column(poly) if row)
        terms = {term_tree(row): Poly({row: 1}) for row in rows}
        return [Bound(term, poly, cost=0.1) for term, poly in terms.items() if -1 not in signs(term, lambda _: ANY)]


def is_plain(atom: Expr) -> bool:
    """Whether an atom is made of variables and entries alone."""
    return all(type(leaf.base if isinstance(leaf, Index) else leaf) is Sym for leaf in leaves_of(atom))


def _variables(target: Poly, polys: Sequence[Poly], squared: Collection[Expr]) -> frozenset[Expr]:
    """The atoms that are not plain, and the plain ones that stand only in terms of their own. No divisor is one."""
    monomials = [monomial for poly in (target, *polys) for monomial in poly.terms]
    atoms = {atom for monomial in monomials for atom, _ in monomial}
    divisors = {atom for monomial in monomials for atom, k in monomial if k < 0 or isinstance(atom, Add)}
    # A function's value that multiplies an inner product is part of a step size, as in Polyak's.
    products = (row for row in target.terms if any(isinstance(a, Fold) and k > 0 for a, k in row))
    divisors |= {atom for row in products for atom, _ in row if isinstance(atom, Index) and not is_plain(atom)}
    found = {atom for atom in atoms if atom in squared or not is_plain(atom)} - divisors
    nested = {leaf for atom in atoms - found if not isinstance(atom, (Sym, Index)) for leaf in leaves_of(atom)}
    alone = {atom for poly in polys if found.isdisjoint(poly.atoms) for atom in poly.atoms if isinstance(atom, Sym)}
    plain = (atom for atom in atoms - found - divisors - nested - alone if isinstance(atom, (Sym, Index)))
    for atom in sorted(plain, key=lambda atom: atom.order, reverse=True):
        shares = (dict(monomial) for monomial in monomials)
        if all(share[atom] == 1 and found.isdisjoint(share) for share in shares if atom in share):
            found.add(atom)
    return frozenset(found)
