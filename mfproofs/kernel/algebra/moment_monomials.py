"""Statistics, which are the functions of one random entry whose means the laws know, and polynomials in them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import count, filterfalse
from typing import NamedTuple, TypeGuard

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import conditions, requirements
from mfproofs.language.laws import LAWS, Law
from mfproofs.language.moments import Kind, is_natural
from mfproofs.terms.problem import RandomVariable
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    Add,
    Array,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    all_of,
    mul,
    negate,
)
from mfproofs.terms.work import spend


class Statistic(Expr):
    """The function `kind` of `x`, which is a random variable or an entry of one, at indices that are not random."""

    kind: Kind
    x: Expr
    s: Expr


class Independent(Expr):
    """A product of independent factors, whose mean is known. `reads` has the variables, each under the loops."""

    reads: tuple[Array, ...]
    mean: Expr


class Draw(NamedTuple):
    """One member of a family of random variables, and the entry of it that is read."""

    name: str
    member: tuple[Expr, ...]
    entry: tuple[Expr, ...]
    variable: RandomVariable

    @property
    def law(self) -> Law:
        return LAWS[self.variable.law]

    @property
    def unit(self) -> tuple[Expr, ...]:
        """The name and the indices that tell it from the variables that are independent of it."""
        return Sym(self.name), *self.member, *(self.entry if self.law.edges else ())

    @property
    def spellings(self) -> tuple[tuple[Expr, ...], ...]:
        """The units that name it. The two of an edge agree only on the diagonal, where nothing is random."""
        return (self.unit, (*self.unit[:-2], *self.entry[::-1])) if self.law.edges else (self.unit,)

    @property
    def parameters(self) -> tuple[Expr, ...]:
        return tuple(map(self._here, self.variable.parameters))

    @property
    def valid(self) -> Expr:
        return self._here(self.variable.valid)

    def _here(self, tree: Expr) -> Expr:
        return substitute(tree, {i.name: value for i, value in zip(self.variable.indices, self.member, strict=True)})


def draw_of(x: Expr, variables: Mapping[str, RandomVariable]) -> Draw | None:
    """What a tree reads, if it is a random variable or an entry of one, at indices that are not random."""
    base, indices = (x.base, x.indices) if isinstance(x, Index) else (x, ())
    if not (isinstance(base, Sym) and base.name in variables) or any(i.free & variables.keys() for i in indices):
        return None
    variable = variables[base.name]
    rank = len(variable.indices)
    return Draw(base.name, indices[:rank], indices[rank:], variable) if len(indices) >= rank else None


def polynomial_conditions(polynomial: Expr) -> Expr:
    """Where a polynomial in statistics is defined. What a statistic itself needs is in a `Given` around it."""
    if isinstance(polynomial, (Statistic, Independent)):
        return all_of(map(conditions, polynomial.children))
    return requirements(polynomial, polynomial_conditions) if _has_statistic(polynomial) else conditions(polynomial)


class Term(NamedTuple):
    """A coefficient times statistics, inside sums and tests, of which the outermost comes first."""

    coefficient: Expr
    factors: tuple[Expr, ...] = ()
    around: tuple[Expr, ...] = ()

    def enclosing(self, value: Expr) -> Expr:
        for part in reversed(self.around):
            value = Fold("sum", (part,), value) if isinstance(part, Loop) else If(part, value, ZERO)
        return value


def terms_of(polynomial: Expr) -> list[Term]:
    """A polynomial in statistics, multiplied out. The sums of one term have different indices."""
    names = (f"_r{k}" for k in count())

    def expand(node: Expr) -> list[Term]:
        match node:
            case _ if not _has_statistic(node):
                return [] if node is ZERO else [Term(node)]
            case Statistic() | Independent():
                return [Term(ONE, (node,))]
            case Add(parts):
                return _collected(term for part in parts for term in expand(part))
            case Neg(operand):
                return _product([Term(-ONE)], expand(operand))
            case Mul(parts):
                return reduce(_product, map(expand, parts))
            case Div(above, below):
                return [term._replace(coefficient=term.coefficient / below) for term in expand(above)]
            case Pow(base, Num(power)):
                return reduce(_product, (expand(base) for _ in range(int(power))), [Term(ONE)])
            case If(test, then, otherwise):
                return _inside((test,), expand(then)) + _inside((negate(test),), expand(otherwise))
            case Fold(_, loops, body):
                loops, body = rebind(loops, body, polynomial.free, stems=[next(names) for _ in loops])
                return _inside(loops, expand(body))
        raise Unsupported(f"a {type(node).__name__} is no polynomial")

    return expand(polynomial)


def joined_products(node: Expr) -> Expr:
    """The same tree, in which products over the same loops are one, so that its factors may be independent."""
    match node:
        case Pow(Mul(factors), k) if is_natural(k) and any(map(_is_product, factors)):
            return mul(factor**k for factor in factors)
        case Pow(Fold("prod", loops, body), k) if is_natural(k):
            return Fold("prod", loops, body**k)
        case Mul(factors) if any(joined_products(factor) is not factor for factor in factors):
            return joined_products(mul(map(joined_products, factors)))
        case Mul(factors):
            bodies: dict[tuple[Loop, ...], list[Expr]] = {}
            for product in filter(_is_product, factors):
                bodies.setdefault(product.loops, []).append(product.body)
            if any(len(group) > 1 for group in bodies.values()):
                products = (Fold("prod", loops, mul(group)) for loops, group in bodies.items())
                return mul((*filterfalse(_is_product, factors), *products))
    return node


def _is_product(node: Expr) -> TypeGuard[Fold]:
    return isinstance(node, Fold) and node.kind == "prod"


def _has_statistic(node: Expr) -> bool:
    return Statistic in node.kinds or Independent in node.kinds


def _inside(around: tuple[Expr, ...], terms: list[Term]) -> list[Term]:
    return _product([Term(ONE, (), around)], terms)


def _product(left: list[Term], right: list[Term]) -> list[Term]:
    spend(20 * len(left) * len(right))
    return _collected(
        Term(a.coefficient * b.coefficient, a.factors + b.factors, a.around + b.around) for a in left for b in right
    )


def _collected(terms: Iterator[Term]) -> list[Term]:
    totals: dict[tuple[tuple[Expr, ...], tuple[Expr, ...]], Expr] = {}
    for coefficient, factors, around in terms:
        key = tuple(sorted(factors, key=lambda factor: factor.order)), around
        totals[key] = totals.get(key, ZERO) + coefficient
    return [Term(coefficient, *key) for key, coefficient in totals.items()]
