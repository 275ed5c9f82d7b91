"""The Gram matrix of a problem: the vectors whose inner products occur, and the numbers whose products do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.tree import ONE, TRUE, Add, Binder, Div, Expr, Fold, Loop, Mul, Neg, Num, Pow, add, is_call

_MOST_ELEMENTS = 16


class Element(NamedTuple):
    """The array whose entries over some loops are `entry`. With no loops it is a number."""

    loops: tuple[Loop, ...]
    entry: Expr

    def times(self, other: "Element", scope: Scope) -> Poly:
        return scope.normal(self._summed(self.entry * other.entry))

    def square_of(self, combination: Iterable[Expr]) -> Expr:
        """The squared length of a combination of elements like this one."""
        return self._summed(add(combination) ** 2)

    def _summed(self, body: Expr) -> Expr:
        return Fold("sum", self.loops, body) if self.loops else body


def vectors_of(trees: Iterable[Expr], scope: Scope) -> list[Element]:
    """The rows of which the inner products in some trees are made."""
    found: dict[Element, None] = {}
    for fold in dict.fromkeys(fold for tree in trees for fold in _outermost_sums(tree)):
        loops, body = opened(fold.loops, fold.body, scope)
        loops = tuple(Loop(k.index, scope.normal(k.start).tree, scope.normal(k.stop).tree, TRUE) for k in loops)
        indices = free_in(*indices_of(loops))
        for factor in _paired(body, indices):
            rows = scope.under(loops).normal(factor).collect(lambda atom: not atom.free.isdisjoint(indices))  # noqa: B023
            found |= {Element(loops, term_tree(row)): None for row in rows if row}
    return list(found)[:_MOST_ELEMENTS]


def numbers_of(polys: Iterable[Poly], variables: Sequence[Expr]) -> list[Element]:
    """1, and the variables that stand in a product. A root counts, since its square has another name."""
    found: dict[Expr, None] = {}
    for monomial in (monomial for poly in polys for monomial in poly.terms):
        own = {atom: k for atom, k in monomial if atom in variables}
        if sum(own.values()) == 2 or any(is_call(atom, "sqrt", "abs") for atom in own):
            found |= dict.fromkeys(own)
    ordered = sorted(found, key=lambda atom: atom.order)[:_MOST_ELEMENTS]
    return [Element((), entry) for entry in (ONE, *ordered)] if found else []


def _outermost_sums(tree: Expr) -> Iterator[Fold]:
    if isinstance(tree, Fold) and tree.kind == "sum" and all(loop.where is TRUE for loop in tree.loops):
        if not any(end.free - tree.free for loop in tree.loops for end in loop.outer):
            yield tree
    elif Fold in tree.kinds and not isinstance(tree, Binder):
        yield from (fold for child in tree.children for fold in _outermost_sums(child))


def _paired(term: Expr, indices: frozenset[str]) -> Iterator[Expr]:
    """The factors of those terms that are a square, or a product of two."""
    match term:
        case Add() | Neg():
            yield from (factor for part in term.children for factor in _paired(part, indices))
        case Div(above, below) if below.free.isdisjoint(indices):
            yield from _paired(above, indices)
        case Pow(base, Num(2)):
            yield base
        case Mul(factors):
            running = [factor for factor in factors if not factor.free.isdisjoint(indices)]
            yield from _paired(running[0], indices) if len(running) == 1 else running if len(running) == 2 else ()
