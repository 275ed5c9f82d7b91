"""Expectations at symbolic sizes, in closed form.

The mean of a product is the sum, over all partitions of its factors, of the products of the parts' joint cumulants.
A cumulant of independent variables is 0, so a part counts only where all its factors read one variable. That is how
coinciding indices are handled exactly: `E(x[i]*x[j])` is `m[i]*m[j] + (v[i] if i == j else 0)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions, given
from mfproofs.kernel.algebra.moment_monomials import Draw, Independent, Statistic, Term, polynomial_conditions, terms_of
from mfproofs.kernel.algebra.randomness import Randomness, folded, in_domain
from mfproofs.language.moments import Factor, Integral, Kind, splits
from mfproofs.language.text import to_text
from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.problem import RandomVariable
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    FALSE,
    HALF,
    ONE,
    TRUE,
    ZERO,
    Add,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    Given,
    If,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    any_of,
    eq,
    for_all,
    implies,
    mul,
    ne,
    negate,
    whole,
)
from mfproofs.terms.work import spend

Group = tuple[Statistic, ...]
"""Statistics that read one variable, whatever the indices are."""

Part = tuple[Group, ...]
"""Groups that are taken to read one variable."""


class _Partition(NamedTuple):
    """A coefficient, the parts that have been formed, and the groups that are still to be placed."""

    coefficient: Expr
    parts: tuple[Part, ...]
    waiting: tuple[Group, ...]

    def substituted(self, values: Mapping[str, Expr]) -> _Partition:
        def of(groups: Sequence[Group]) -> Part:
            return tuple(
                tuple(Statistic(f.kind, substitute(f.x, values), substitute(f.s, values)) for f in group)
                for group in groups
            )

        return _Partition(substitute(self.coefficient, values), tuple(map(of, self.parts)), of(self.waiting))


class Expectations:
    """Means under independent random variables, whose laws have been lowered."""

    def __init__(self, variables: Mapping[str, RandomVariable]) -> None:
        self._randomness = Randomness(variables, self.mean)
        self._cumulant = cache(self._new_cumulant)

    def mean(self, body: Expr) -> Expr:
        """The mean of a lowered tree, given conditions under which that is almost surely defined and integrable."""
        polynomial = self._randomness.polynomial(body)
        return Given(polynomial_conditions(polynomial), add(map(self._of_term, terms_of(bare(polynomial)))))

    def entropy(self, x: Expr) -> Expr:
        draw = self._draw(bare(x))
        formula = draw.law.entry_entropy if draw.entry else draw.law.entropy
        if formula is None or len(draw.entry) not in (0, draw.law.rank):
            raise Unsupported(f"no formula gives the entropy of {to_text(bare(x))}")
        needs = conditions(x), conditions(draw.valid), bare(draw.valid)
        return Given(all_of(needs), formula(*draw.parameters, *draw.entry))

    def undefined(self, body: Expr) -> Expr:
        """A statement, defined everywhere, under which the tree certainly has no mean."""
        necessary = self._necessary(body)
        failing = all_of((conditions(necessary), negate(bare(necessary))))
        return any_of((failing, *self._poles(body), *self._divergences(body)))

    def _draw(self, x: Expr) -> Draw:
        draw = self._randomness.draw(x)
        if draw is None:
            raise Unsupported("the entropy of a variable at a random index")
        return draw

    def _unit(self, group: Group) -> tuple[Expr, ...]:
        return self._draw(group[0].x).unit

    def _groups(self, term: Term) -> tuple[Group, ...]:
        groups: dict[tuple[Expr, ...], Group] = {}
        for factor in term.factors:
            if isinstance(factor, Statistic):
                unit = self._unit((factor,))
                groups[unit] = (*groups.get(unit, ()), factor)
        return tuple(groups.values())

    def _of_term(self, term: Term) -> Expr:
        groups, products = self._groups(term), [factor for factor in term.factors if isinstance(factor, Independent)]
        reads = [
            *(read for product in products for read in product.reads),
            *(Array((), group[0].x) for group in groups),
        ]
        apart = all_of(self._apart(*pair) for pair in combinations(reads, 2) if pair[0].loops)
        running = frozenset(part.index for part in term.around if isinstance(part, Loop))
        start = _Partition(mul((term.coefficient, *(product.mean for product in products))), (), groups)
        return term.enclosing(given(apart, self._over_partitions(start, running)))

    def _apart(self, first: Array, second: Array) -> Expr:
        """The statement that two reads, each under its loops, never meet one variable."""
        loops, x = rebind(first.loops, first.body, second.free)
        inner, y = rebind(second.loops, second.body, first.free | free_in(*indices_of(loops)))
        one, other = self._draw(x), self._draw(y)
        if one.name != other.name:
            return TRUE
        differs = (any_of(map(ne, unit[1:], other.unit[1:])) for unit in one.spellings)
        return for_all(loops + inner, all_of(differs))

    def _over_partitions(self, partition: _Partition, running: frozenset[Expr]) -> Expr:
        spend(50)
        coefficient, parts, waiting = partition
        if any(self._is_loop(group) for group in (*waiting, *(part[0] for part in parts))):
            return ZERO
        if not waiting:
            return mul((coefficient, *map(self._cumulant, parts)))
        group, rest = waiting[0], waiting[1:]
        total = self._over_partitions(_Partition(coefficient, (*parts, (group,)), rest), running)
        for k, part in enumerate(parts):
            joined = _Partition(coefficient, (*parts[:k], (*part, group), *parts[k + 1 :]), rest)
            for unit in self._draw(group[0].x).spellings:
                total += self._where_equal(list(zip(unit, self._unit(part[0]), strict=False)), joined, running)
        return total

    def _is_loop(self, group: Group) -> bool:
        draw = self._draw(group[0].x)
        return draw.law.edges and draw.entry[0] is draw.entry[1]

    def _where_equal(self, pairs: list[tuple[Expr, Expr]], partition: _Partition, running: frozenset[Expr]) -> Expr:
        """The rest of the sum where the pairs are equal, else 0. Inside the test, a running index is put out of use."""
        if not pairs:
            return self._over_partitions(partition, running)
        (a, b), *rest = pairs
        if a is b:
            return self._where_equal(rest, partition, running)
        if (isinstance(a, Num) and isinstance(b, Num)) or {a, b} <= set(map(Sym, self._randomness.variables)):
            return ZERO
        old, new = (a, b) if a in running else (b, a)
        values = {old.name: new} if isinstance(old, Sym) and old in running else {}
        rest = [(substitute(c, values), substitute(d, values)) for c, d in rest]
        inner = self._where_equal(rest, partition.substituted(values), running)
        return ZERO if inner is ZERO else If(eq(a, b), inner, ZERO)

    def _integral(self, part: Part) -> Integral:
        draw = self._draw(part[0][0].x)
        factors = [Factor(factor.kind, self._draw(factor.x).entry, factor.s) for group in part for factor in group]
        return draw.law.moment(factors, *draw.parameters)

    def _moment(self, part: Part) -> Expr:
        value, converges = self._integral(part)
        return value if converges is TRUE else Given(converges, value)

    def _new_cumulant(self, part: Part) -> Expr:
        smaller = (self._cumulant(some) * self._moment(others) for some, others in splits(part) if others)
        return self._moment(part) - add(smaller)

    def _necessary(self, node: Expr) -> Expr:
        """What must hold if the tree is almost surely defined, as far as it plainly shows."""
        randomness = self._randomness
        if draw := randomness.draw(node):
            return draw.valid
        match node:
            case _ if not randomness.is_random(node):
                return TRUE
            case Fold(_, loops, body) if not randomness.is_random(*loops):
                return for_all(loops, self._necessary(body))
            case If(test, then, otherwise) if not randomness.is_random(test):
                return all_of((implies(test, self._necessary(then)), implies(negate(test), self._necessary(otherwise))))
            case If(test):
                return all_of(map(self._necessary, test.children)) if isinstance(test, Rel) else TRUE
            case Given(condition, body):
                return Given(randomness.surely(condition), self._necessary(body))
            case Add() | Neg() | Mul() | Div() | Pow() | Call():
                return all_of((*map(self._necessary, node.children), self._own_domain(bare(node))))
        return TRUE

    def _own_domain(self, node: Expr) -> Expr:
        kind: Kind
        s: Expr
        match node:
            case Call("log", (x,)):
                kind, s = "log(x)", ONE
            case Call("sqrt", (x,)):
                kind, s = "x**s", HALF
            case Div(_, x):
                kind, s = "x**s", -ONE
            case Pow(x, exponent) if isinstance(folded(exponent), Num):
                kind, s = "x**s", folded(exponent)
            case _:
                return TRUE
        draw = self._randomness.draw(x)
        if not draw and (kind == "log(x)" or whole(s) is not TRUE) and (variance := self._gaussian_variance(x)):
            return Given(conditions(variance), eq(bare(variance), 0))
        if draw and draw.law.values == "binary" and not draw.law.edges:
            return eq(draw.parameters[0], 1) if kind == "log(x)" or (isinstance(s, Num) and s.value < 0) else TRUE
        return in_domain(kind, draw, s) if draw and draw.law.values in ("real", "natural") else TRUE

    def _gaussian_variance(self, x: Expr) -> Expr | None:
        """The variance of a tree that is affine in Gaussian entries. Unless it is 0, the tree takes every value."""
        with suppress(Unsupported):
            terms = terms_of(bare(self._randomness.polynomial(x)))
            if all(self._is_gaussian_entry(*term.factors) for term in terms if term.factors):
                return self.mean(x * x) - self.mean(x) ** 2
        return None

    def _is_gaussian_entry(self, *factors: Expr) -> bool:
        match factors:
            case (Statistic("x**s", x, Num(1)),):
                return self._draw(x).law.called == "Normal"
        return False

    def _poles(self, body: Expr) -> Iterator[Expr]:
        """The reciprocal of a Gaussian is not integrable."""
        match body:
            case Div(above, below) if not self._randomness.is_random(above):
                if variance := self._gaussian_variance(below):
                    fails = all_of((ne(above, 0), variance > 0))
                    yield all_of((conditions(above), conditions(variance), bare(fails)))

    def _divergences(self, body: Expr) -> Iterator[Expr]:
        """A sum is not integrable if one term is not and the others are."""
        with suppress(Unsupported):
            polynomial = self._randomness.polynomial(body)
            terms = terms_of(bare(polynomial))
            for term in terms:
                if (diverges := self._diverges(term)) is not FALSE:
                    others = (conditions(self._of_term(other)) for other in terms if other is not term)
                    yield all_of((polynomial_conditions(polynomial), *others, diverges))

    def _diverges(self, term: Term) -> Expr:
        """A product of independent factors, none almost surely 0, is not integrable if one of them is not. Nor is
        a sum of independent products, if one of them is not."""
        groups, loops = self._groups(term), [part for part in term.around if isinstance(part, Loop)]
        draws = [self._draw(group[0].x) for group in groups]
        apart = {d.name for d in draws if d.law.values in ("real", "natural") and {*indices_of(loops)} <= {*d.unit}}
        never_zero = (isinstance(f, Statistic) and f.kind not in ("x == s", "x > s") for f in term.factors)
        if len(apart) < len(draws) or len(loops) < len(term.around) or not all(never_zero):
            return FALSE
        if (converges := all_of(self._integral((group,)).converges for group in groups)) is TRUE:
            return FALSE
        nonzero = [ne(term.coefficient, 0), *(ne(size, 1) for draw in draws for size in draw.variable.shape)]
        return negate(for_all(loops, implies(all_of(nonzero), converges)))
