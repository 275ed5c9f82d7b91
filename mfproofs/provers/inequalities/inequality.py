"""A goal seen as `function > 0`, `>= 0` or `== 0`, with its domain, and the plain steps that all methods share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.heuristics.trees import unmerged_product
from mfproofs.kernel.algebra.polynomial import Poly, Rational, read, term_tree
from mfproofs.kernel.expansion.approaches import defined_approaches
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.monotonicity import INFINITIES, End, Side
from mfproofs.provers import rules
from mfproofs.provers.cases import possible
from mfproofs.provers.inequalities.complexity import functions_in, is_analytic
from mfproofs.provers.inequalities.factorings import Factoring, Powers, core
from mfproofs.provers.inequalities.numeric_hints import hints_for
from mfproofs.provers.inequalities.roots import solutions
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import free_in
from mfproofs.terms.tree import ZERO, Add, Expr, Rel, Sym, eq, is_call, ne

SIDES: tuple[Side, Side] = (-1, 1)


class Move(NamedTuple):
    """Work that is done only when nothing cheaper is left. The cost is a guess at how hard its premises will be."""

    cost: float
    outcomes: Iterator[Reduction | Move]


def split(goal: Goal, x: Expr, point: Expr) -> Iterator[Reduction]:
    """The cases in which `x` is below, above and at a point, if more than one can occur."""
    cases = possible((x < point, x > point, eq(x, point)), scope_of(goal.facts))
    if len(cases) > 1:
        yield rules.cases(goal, cases)


def factor_trees(powers: Iterable[tuple[Expr, Rational]]) -> list[Expr]:
    """Each power as a tree in which a sum stays whole, so that the rules of signs can find it."""
    return [atom**k if isinstance(atom, Add) else term_tree(frozenset({(atom, k)})) for atom, k in powers]


class Inequality:
    """`difference` is the greater side less the other, as typed. `function` is its normal form."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.scope = goal, scope_of(goal.facts)
        self.difference, self.op = difference_of(goal.claim)
        self.hints = hints_for(self.scope, goal.free)
        self.function = self.scope.normal(self.difference)
        self.variables = [Sym(name) for name in sorted(self.function.free)]

    @cached_property
    def core(self) -> Factoring:
        return core(self.function, self.hints)

    @cached_property
    def oscillates(self) -> bool:
        """Whether a variable of unbounded range is inside a sine or a cosine."""
        waving = free_in(*(part for part in functions_in(self.function.tree) if is_call(part, "sin")))
        return any(not self.hints.bounds(x, side) for x in self.variables if x.name in waving for side in SIDES)

    @cached_property
    def is_bounded(self) -> bool:
        return all(self.hints.bounds(x, side) for x in self.variables for side in SIDES)

    def in_form(self, form: Factoring, step: Callable[[Goal], Reduction]) -> Reduction:
        """The reduction to a form's polynomial, and then a step from there."""
        if not form.powers:
            return step(self.goal)
        target = Rel(self.op, form.poly.tree, ZERO)
        return chained(self.by_factors(form.powers, form.scale, target), step(self.goal.asking(target)))

    def from_core(self, step: Callable[[Goal], Reduction]) -> Iterator[Reduction]:
        """A step from the core, which is made only when it is asked for."""
        yield self.in_form(self.core, step)

    def to_core(self) -> Reduction:
        return self.by_factors(self.core.powers, self.core.scale, Rel(self.op, self.core.poly.tree, ZERO))

    def by_factors(self, powers: Powers, scale: Rational, *rest: Rel) -> Reduction:
        """The function is a product of powers, each with the sign that floats show, and of the left sides of `rest`."""
        asked, plain = list[Rel](), list[Rel]()
        for part in filter(None, (self._sign_of(*power) for power in powers)):
            (plain if self.plainly(part) else asked).append(part)
        form = unmerged_product(scale, (*factor_trees(powers), *(part.left for part in rest)))
        return rules.sign_rules(self.goal, form, (*asked, *rest), plain)

    def plainly(self, statement: Expr) -> bool:
        """Whether the scope confirms a statement, which is put to z3 only if that will be quick."""
        return self.scope.evident(statement) if is_analytic(statement) else self.scope.holds(statement)

    def split(self, x: Expr, point: Expr) -> Iterator[Reduction]:
        return split(self.goal, x, point)

    def cut(self, x: Sym, point: Expr) -> Iterator[Reduction]:
        """The two sides of a point at which nothing special happens."""
        yield rules.cases(self.goal, (x <= point, x > point))

    def is_clear_at(self, x: Sym, edge: Expr) -> bool:
        """Whether the core seems defined and positive when `x` is at an edge of its range."""
        return edge not in INFINITIES.values() and self.hints.is_positive_at(self.core.poly, x, edge)

    def allows(self, weaker: Poly) -> bool:
        """Whether a lower bound for the function seems to keep its sign, also beyond the reach of the samples."""
        if not self.hints.seems_nonnegative(weaker):
            return False
        if len(self.variables) > 1:
            return True
        for x, side in product(self.variables, SIDES):
            with suppress(Unsupported):
                ways = defined_approaches(
                    End(side, self.edge(x, side)).limit(weaker.tree, x), scope_of(self.goal.facts)
                )
                if all(way.expander.germs.sign(way.germ(weaker.tree)) < 0 for way in ways):
                    return False
        return True

    def edge(self, x: Sym, side: Side) -> Expr:
        return next(iter(self.hints.bounds(x, side)), INFINITIES[side])

    @cached_property
    def troublesome_ends(self) -> list[End]:
        """In one variable, the ends near which enclosures would fail."""
        if len(self.variables) > 1:
            return []
        [x] = self.variables
        return [End(side, edge) for side in SIDES if not self.is_clear_at(x, edge := self.edge(x, side))]

    def splits(self, poly: Poly, variables: Iterable[Sym] = ()) -> Iterator[Reduction]:
        """Splits at the explicit roots of a polynomial that lie within the domain or on its edge."""
        for x in variables or self.variables:
            for root in filter(self.hints.is_defined, solutions(poly, x, self.scope)):
                if self.hints.is_inside(x, root) or root in self.hints.boundaries(x):
                    yield from self.split(x, root)

    def _sign_of(self, atom: Expr, exponent: Rational) -> Rel | None:
        """What must be known of one factor, if anything."""
        strict = self.op == ">" and exponent > 0
        if self.op == "==" or is_call(atom, "exp") or (exponent % 2 == 0 and not strict):
            return None
        if is_call(atom, "sqrt"):
            return atom.children[0] > 0 if strict else None
        sign = self.hints.sign(read(atom))
        if not sign:
            return ne(atom, 0)
        if strict:
            return atom > 0 if sign > 0 else atom < 0
        return atom >= 0 if sign > 0 else atom <= 0
