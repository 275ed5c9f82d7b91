"""Means at symbolic sizes, by linearity and independence, from the moments of single variables.

The mean of a product is the sum, over all partitions of its factors, of the products of the parts' joint cumulants.
A cumulant of independent variables is 0, so a part counts only where all its factors read one variable. That is how
coinciding indices are handled exactly: `E(x[i]*x[j])` is `m[i]*m[j] + (v[i] if i == j else 0)`.

No law is known here. The context gives each moment, and rewrites a part of the body that is no polynomial as it stands.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import combinations, product
from typing import Literal, NamedTuple, TypeVar

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions, given
from mfproofs.kernel.algebra.moment_monomials import Factor, Term, is_natural, polynomial_conditions, terms_of
from mfproofs.kernel.algebra.sample_space import Read, SampleSpace, apart
from mfproofs.language.text import to_text
from mfproofs.terms.entries import over, within, written_out
from mfproofs.terms.laws import Distribution, UnderLaws
from mfproofs.terms.substitution import fresh, rebind, replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Add,
    Div,
    Expr,
    Fold,
    FoldKind,
    Given,
    If,
    Loop,
    Member,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    add,
    all_of,
    call,
    conjuncts,
    eq,
    for_all,
    lift,
    mul,
)
from mfproofs.terms.work import spend

Item = TypeVar("Item")


class Statistic(Factor):
    """A function of one variable. The polynomial's conditions see to it that what is `known` holds."""

    known: tuple[Expr, ...]


class Independent(Factor):
    """A product whose factors are independent, with its mean."""

    mean: Expr


class _Group(NamedTuple):
    """The statistics of a term that read one variable, whatever the indices are."""

    read: Read
    statistics: tuple[Statistic, ...]

    def is_zero(self, same: dict[Expr, Expr]) -> bool:
        """Whether it is an edge from a vertex to itself."""
        is_edge = len(self.read.spellings) == 2 and self.statistics[0].tree is self.read.tree
        return is_edge and len({same.get(end, end) for end in self.read.entry}) == 1


Part = tuple[_Group, ...]
"""Groups that are taken to read one variable."""


def splits(items: tuple[Item, ...]) -> Iterator[tuple[tuple[Item, ...], tuple[Item, ...]]]:
    """Each part of the items that has the first of them, with the rest. The whole comes last."""
    later = range(1, len(items))
    for chosen in (chosen for count in range(len(items)) for chosen in combinations(later, count)):
        spend(10)
        yield (items[0], *(items[k] for k in chosen)), tuple(items[k] for k in later if k not in chosen)


class Expectations:
    def __init__(self, laws: tuple[Distribution, ...], context: Context) -> None:
        self._laws, self._space, self._context = laws, SampleSpace(laws), context
        self._moment, self._cumulant = cache(self._new_moment), cache(self._new_cumulant)

    def mean(self, body: Expr) -> Expr:
        """The mean of a lowered tree, given conditions under which that is almost surely defined and integrable."""
        polynomial = self._polynomial(body)
        terms = terms_of(bare(polynomial), self._space)
        return Given(polynomial_conditions(polynomial, self._space), add(map(self._of_term, terms)))

    def _asked(self, kind: Literal["moment", "integrand"], body: Expr) -> Expr:
        return self._context.evaluated(UnderLaws(kind, self._laws, body))

    def _polynomial(self, node: Expr) -> Expr:
        """Wherever its conditions hold, the tree is almost surely defined and equal to it."""
        if not (is_random := self._space.is_random)(node):
            return node
        spend(20)
        with suppress(Unsupported):
            node = self._asked("integrand", node)
        match node:
            case Add() | Neg() | Mul():
                return node.map(self._polynomial)
            case Div(_, fixed) | If(fixed) | Given(fixed) if not is_random(fixed):
                return node.map(self._polynomial)
            case Pow(_, exponent) if is_natural(exponent):
                return node.map(self._polynomial)
            case Fold("sum" | "prod" as kind, (first, *_) as loops, body) if not is_random(first.start, first.stop):
                (loop, *inner), body = rebind(loops, body, self._space.names)
                return self._fold(kind, loop, Fold(kind, tuple(inner), body) if inner else body)
        return self._by_outcomes(node) or self._statistic(node)

    def _fold(self, kind: FoldKind, loop: Loop, body: Expr) -> Expr:
        if self._space.is_random(loop.where):
            body = If(loop.where, body, ZERO if kind == "sum" else ONE)
            loop = Loop(loop.index, loop.start, loop.stop, TRUE)
        if kind == "sum":
            return Fold(kind, (loop,), self._polynomial(body))
        if by_outcomes := self._by_outcomes(node := Fold(kind, (loop,), body)):
            return by_outcomes
        return self._statistic(node) if self._space.variable_of(node) else self._independent(loop, body)

    def _independent(self, loop: Loop, body: Expr) -> Expr:
        """A product, given that no two of its factors read one variable."""
        node = Fold("prod", (loop,), body)
        other, reads = (
            fresh(loop.index.name, self._space.names | node.free | {loop.index.name}),
            self._space.reads(body),
        )
        earlier = Loop(other, loop.start, loop.index, replace(loop.where, {loop.index: other}))
        copies = self._space.reads(replace(body, {loop.index: other}))
        are_apart = for_all((loop, earlier), all_of(apart(*pair) for pair in product(reads, copies)))
        mean = given(are_apart, Fold("prod", (loop,), self.mean(body)))
        return Given(conditions(mean), Independent(node, mean))

    def _by_outcomes(self, node: Expr) -> Expr | None:
        """A tree that reads an entry with finitely many values, as a sum over those."""
        for read in self._space.reads(node):
            match read.of_member(read.law.support):
                case Member(_, "range", (Num(0), count)) if read.tree is not node and self._is_fixed(read):
                    break
        else:
            return None

        def term(value: Expr) -> Expr:
            indicator = self._statistic(given(within([value], (count,)), call("delta", read.tree, value)))
            same = (part for part in node.walk() if type(part) is type(read.tree) and bare(part) is read.tree)
            return indicator * self._polynomial(replace(node, {part: given(conditions(part), value) for part in same}))

        beside = (node, *map(Sym, self._space.names))
        total = term(ZERO) + term(ONE) if count is lift(2) else over("sum", (count,), term, beside)
        return Given(read.valid, total)

    def _is_fixed(self, read: Read) -> bool:
        return not (read.is_bound(read.place) or self._space.is_random(*read.place.indices))

    def _statistic(self, node: Expr) -> Expr:
        space, needs = self._space, conditions(node)
        if space.variable_of(node) and space.is_random(needs):
            # A tree is almost surely defined wherever 0 times it is.
            needs = conditions(self._asked("integrand", Mul((ZERO, node))))
        if space.is_random(needs) or not space.variable_of(node):
            raise Unsupported(f"no rule gives the mean of {to_text(bare(node))}")
        needs = all_of((needs, *(read.valid for read in space.reads(node))))
        return Given(needs, Statistic(bare(node), conjuncts(needs)))

    def _of_term(self, term: Term) -> Expr:
        groups: dict[tuple[Expr, ...], _Group] = {}
        for factor in (factor for factor in term.factors if isinstance(factor, Statistic)):
            read = self._space.reads(factor.tree)[0]
            read, others = groups.get(key := (read.law, *read.spellings[0]), (read, ()))
            groups[key] = _Group(read, (*others, factor))
        products = [factor for factor in term.factors if isinstance(factor, Independent)]
        pairs = (pair for pair in combinations(term.factors, 2) if any(factor in products for factor in pair))
        reads = (both for pair in pairs for both in product(*(self._space.reads(factor.tree) for factor in pair)))
        value = mul(
            (term.coefficient, *(factor.mean for factor in products), self._partitions((), (*groups.values(),), {}))
        )
        return term.enclosing(given(all_of(apart(*both) for both in reads), value))

    def _partitions(self, parts: tuple[Part, ...], waiting: tuple[_Group, ...], same: dict[Expr, Expr]) -> Expr:
        """The sum over the ways to place the waiting groups. The tests around it have made some indices the `same`."""
        spend(50)
        if any(group.is_zero(same) for group in (*waiting, *(part[0] for part in parts))):
            return ZERO
        if not waiting:
            return replace(mul(map(self._cumulant, parts)), same)
        group, rest = waiting[0], waiting[1:]
        total = self._partitions((*parts, (group,)), rest, same)
        for k, part in enumerate(parts):
            for unit in group.read.spellings if group.read.law is part[0].read.law else ():
                tests, equal = _equations(unit, part[0].read.spellings[0], same)
                if FALSE not in tests:
                    inner = self._partitions((*parts[:k], (*part, group), *parts[k + 1 :]), rest, equal)
                    total += If(all_of(tests), inner, ZERO) if tests and inner is not ZERO else inner
        return total

    def _new_moment(self, part: Part) -> Expr:
        """Every statistic is moved to the indices of the first. What is known to hold need not be said again."""
        read, statistics = part[0].read, [statistic for group in part for statistic in group.statistics]
        renaming = {read.law.name: read.renaming(read.spellings[0], len(read.spellings[0]))}
        moment = self._asked("moment", written_out(substitute(mul(each.tree for each in statistics), renaming)))
        needs = all_of(p for p in conjuncts(conditions(moment)) if not any(p in each.known for each in statistics))
        return bare(moment) if needs is TRUE else Given(needs, bare(moment))

    def _new_cumulant(self, part: Part) -> Expr:
        smaller = (self._cumulant(some) * self._moment(others) for some, others in splits(part) if others)
        return self._moment(part) - add(smaller)


def _equations(
    left: tuple[Expr, ...], right: tuple[Expr, ...], same: dict[Expr, Expr]
) -> tuple[list[Expr], dict[Expr, Expr]]:
    """The tests that two tuples of indices are equal, and the indices that are the same once those are passed."""
    tests: list[Expr] = []
    for pair in zip(left, right, strict=True):
        old, new = sorted((same.get(index, index) for index in pair), key=lambda index: isinstance(index, Num))
        if old is not new:
            tests.append(FALSE if isinstance(old, Num) else eq(old, new))
            same = {index: new if value is old else value for index, value in same.items()} | {old: new}
    return tests, same
