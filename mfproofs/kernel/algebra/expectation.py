"""Means at symbolic sizes, by linearity and independence, from the moments of single variables.

The mean of a product is the sum, over all partitions of its factors, of the products of the parts' joint cumulants.
A cumulant of independent variables is 0, so a part counts only where all its factors read one variable. That is how
coinciding indices are handled exactly: `E(x[i]*x[j])` is `m[i]*m[j] + (v[i] if i == j else 0)`.

No law is known here. The context gives each moment, and rewrites a part of the body that is no polynomial as it stands.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain, combinations
from typing import Literal

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions, given, requirements
from mfproofs.kernel.algebra.sample_space import Read, SampleSpace
from mfproofs.language.text import to_text
from mfproofs.terms.entries import free_in, over, within, written_out
from mfproofs.terms.laws import Distribution, UnderLaws
from mfproofs.terms.substitution import fresh, rebind, replace, substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    FoldKind,
    Given,
    If,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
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

_MOST_DEGREE = 60


class Statistic(Expr):
    """A function of one variable, as a factor. The polynomial's conditions see to it that what is `known` holds."""

    tree: Expr
    known: tuple[Expr, ...]


class Independent(Expr):
    """A product whose factors are independent, with its mean."""

    tree: Expr
    mean: Expr


Factor = Statistic | Independent
Group = tuple[Read, tuple[Statistic, ...]]
"""The statistics that read one variable whatever the indices are, after one of their reads."""

Part = tuple[Group, ...]
"""Groups that are taken to read one variable."""


def is_natural(expr: Expr) -> bool:
    """Whether a tree is a natural number, small enough for a power by it to be multiplied out."""
    return isinstance(expr, Num) and expr.value.denominator == 1 and 0 <= expr.value <= _MOST_DEGREE


class Expectations(SampleSpace):
    def __init__(self, laws: tuple[Distribution, ...], context: Context) -> None:
        super().__init__(laws)
        self._context = context
        self._of_factors, self._cumulant = cache(self._new_of_factors), cache(self._new_cumulant)

    def mean(self, body: Expr) -> Expr:
        """The mean of a lowered tree, given conditions under which that is almost surely defined and integrable."""
        polynomial = self._polynomial(body)
        return Given(self._conditions(polynomial), self._of_product((bare(polynomial),), ()))

    def _asked(self, kind: Literal["moment", "integrand"], body: Expr) -> Expr:
        return self._context.evaluated(UnderLaws(kind, tuple(self.laws.values()), body))

    def _conditions(self, polynomial: Expr) -> Expr:
        """Where a polynomial is almost surely defined. What a factor needs is in a `Given` around it."""
        if isinstance(polynomial, Factor):
            return TRUE
        return requirements(polynomial, self._conditions) if self.is_random(polynomial) else conditions(polynomial)

    def _polynomial(self, node: Expr) -> Expr:
        """The tree in terms of factors. Wherever its conditions hold, the two are almost surely defined and equal."""
        if not self.is_random(node):
            return node
        with suppress(Unsupported):
            node = self._asked("integrand", node)
        match node:
            case Add() | Neg() | Mul():
                return node.map(self._polynomial)
            case Div(_, fixed) | If(fixed) | Given(fixed) if not self.is_random(fixed):
                return node.map(self._polynomial)
            case Pow(_, exponent) if is_natural(exponent):
                return node.map(self._polynomial)
            case Fold("sum" | "prod" as kind, (first, *_) as loops, body) if not self.is_random(*first.outer):
                (loop, *inner), body = rebind(loops, body, self.names)
                return self._fold(kind, loop, Fold(kind, tuple(inner), body) if inner else body)
            case Call("log", (Fold("prod", loops, body),)):
                return self._polynomial(Fold("sum", loops, call("log", body)))
            case Call("log", (Mul(parts),)) if any(isinstance(part, Fold) and part.kind == "prod" for part in parts):
                return self._polynomial(add(call("log", part) for part in parts))
        return self._by_outcomes(node) or self._statistic(node)

    def _fold(self, kind: FoldKind, loop: Loop, body: Expr) -> Expr:
        if self.is_random(loop.where):
            every = Loop(loop.index, loop.start, loop.stop, TRUE)
            return self._fold(kind, every, If(loop.where, body, ZERO if kind == "sum" else ONE))
        if kind == "sum":
            return Fold(kind, (loop,), self._polynomial(body))
        if (by_outcomes := self._by_outcomes(node := Fold(kind, (loop,), body))) or self.variable_of(node):
            return by_outcomes or self._statistic(node)
        # The factors are independent if none reads a variable that an earlier one does.
        other = fresh(loop.index.name, self.names | node.free | loop.index.free)
        earlier = Loop(other, loop.start, loop.index, replace(loop.where, {loop.index: other}))
        are_apart = for_all((loop, earlier), self.apart(body, replace(body, {loop.index: other})))
        mean = given(are_apart, Fold(kind, (loop,), self.mean(body)))
        return Given(conditions(mean), Independent(node, mean))

    def _by_outcomes(self, node: Expr) -> Expr | None:
        """A tree that reads an entry with finitely many values, as a sum over those."""
        fixed = (read for read in self.reads(node) if not (read.is_bound(read.place) or self.is_random(*read.indices)))
        read = next((read for read in fixed if read.outcomes and read.tree is not node), None)
        if read is None or (count := read.outcomes) is None:
            return None

        def term(value: Expr) -> Expr:
            indicator = self._statistic(given(within([value], (count,)), call("delta", read.tree, value)))
            same = (part for part in node.walk() if not isinstance(part, Given) and bare(part) is read.tree)
            return indicator * self._polynomial(replace(node, {part: given(conditions(part), value) for part in same}))

        total = term(ZERO) + term(ONE) if count is lift(2) else over("sum", (count,), term, (node, *self.laws.values()))
        return Given(read.valid, total)

    def _statistic(self, node: Expr) -> Expr:
        needs = conditions(node)
        if self.variable_of(node) and self.is_random(needs):
            # A tree is almost surely defined wherever 0 times it is, and wherever it has a mean.
            try:
                needs = conditions(self._asked("integrand", Mul((ZERO, node))))
            except Unsupported:
                needs = conditions(self._asked("moment", node))
        if self.is_random(needs) or not self.variable_of(node):
            raise Unsupported(f"no rule gives the mean of {to_text(bare(node))}")
        needs = all_of((needs, *(read.valid for read in self.reads(node))))
        return Given(needs, Statistic(bare(node), conjuncts(needs)))

    def _of_product(self, polynomials: tuple[Expr, ...], factors: tuple[Factor, ...]) -> Expr:
        """The mean of a product of polynomials and factors, by linearity in the first polynomial."""
        spend(20)
        if not polynomials:
            return self._of_factors(tuple(sorted(factors, key=lambda factor: factor.order)))

        def times(*first: Expr) -> Expr:
            return self._of_product((*first, *polynomials[1:]), factors)

        match node := polynomials[0]:
            case _ if not self.is_random(node):
                return ZERO if node is ZERO else node * times()
            case Statistic() | Independent():
                return self._of_product(polynomials[1:], (*factors, node))
            case Add() | Neg():
                return node.map(times)
            case Mul(parts):
                return times(*parts)
            case Div(above, below):
                return times(above) / below
            case Pow(base, Num(power)):
                return times(*[base] * int(power))
            case If(test, then, otherwise):
                return If(test, times(then), times(otherwise))
            case Fold("sum", loops, body):
                loops, body = rebind(loops, body, self.names | free_in(*polynomials, *factors), stems=("_r",))
                return Fold("sum", loops, times(body))
        raise Unsupported(f"a {type(node).__name__} is no polynomial")

    def _new_of_factors(self, factors: tuple[Factor, ...]) -> Expr:
        groups: dict[tuple[Expr, ...], Group] = {}
        for factor in (factor for factor in factors if isinstance(factor, Statistic)):
            read = self.reads(factor.tree)[0]
            read, others = groups.get(unit := (read.law, *read.spellings[0]), (read, ()))
            groups[unit] = read, (*others, factor)
        pairs = (pair for pair in combinations(factors, 2) if Independent in map(type, pair))
        means = (factor.mean for factor in factors if isinstance(factor, Independent))
        value = mul((*means, self._partitions((), tuple(groups.values()), {})))
        return given(all_of(self.apart(one.tree, other.tree) for one, other in pairs), value)

    def _partitions(self, parts: tuple[Part, ...], waiting: tuple[Group, ...], same: dict[Expr, Expr]) -> Expr:
        """The sum over the ways to place the waiting groups. The tests around it have made some indices the `same`."""
        spend(50)
        if any(statistic.tree is read.tree and read.is_loop(same) for read, (statistic, *_) in chain(waiting, *parts)):
            return ZERO
        if not waiting:
            return replace(mul(map(self._cumulant, parts)), same)
        (read, _), rest = waiting[0], waiting[1:]
        total = self._partitions((*parts, waiting[:1]), rest, same)
        for k, ((first, _), *_) in enumerate(parts):
            for unit in read.spellings if read.law is first.law else ():
                test, equal = _equations(zip(unit, first.spellings[0], strict=True), same)
                joined = (*parts[:k], parts[k] + waiting[:1], *parts[k + 1 :])
                inner = ZERO if any(isinstance(old, Num) for old in equal) else self._partitions(joined, rest, equal)
                total += inner if inner is ZERO or test is TRUE else If(test, inner, ZERO)
        return total

    def _moment(self, part: Part) -> Expr:
        """Every statistic is moved to the indices of the first. What is known to hold need not be said again."""
        read, statistics = part[0][0], [statistic for _, group in part for statistic in group]
        renaming = {read.law.name: read.renaming(read.spellings[0], len(read.spellings[0]))}
        moment = self._asked("moment", written_out(substitute(mul(each.tree for each in statistics), renaming)))
        needs = all_of(p for p in conjuncts(conditions(moment)) if not any(p in each.known for each in statistics))
        return bare(moment) if needs is TRUE else Given(needs, bare(moment))

    def _new_cumulant(self, part: Part) -> Expr:
        """The moment, less what each smaller part with the first group makes with the moment of the rest."""
        smaller = (part[:1] + some for count in range(len(part) - 1) for some in combinations(part[1:], count))
        products = (self._cumulant(some) * self._moment(tuple(g for g in part if g not in some)) for some in smaller)
        return self._moment(part) - add(products)


def _equations(pairs: Iterable[tuple[Expr, Expr]], same: dict[Expr, Expr]) -> tuple[Expr, dict[Expr, Expr]]:
    """The test that pairs of indices are equal, and the indices that are the same once it is passed."""
    test: Expr = TRUE
    for pair in pairs:
        old, new = sorted((same.get(index, index) for index in pair), key=lambda index: isinstance(index, Num))
        if old is not new:
            test = all_of((test, eq(old, new)))
            same = {index: new if value is old else value for index, value in same.items()} | {old: new}
    return test, same
