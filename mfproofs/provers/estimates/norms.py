"""Estimates of a norm by those of its parts: the triangle inequality, and the bounds on products."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.heuristics.trees import flat_factors, index_names
from mfproofs.provers import rules
from mfproofs.provers.estimates.numbers import cuts
from mfproofs.provers.estimates.positions import (
    Estimate,
    Position,
    by_parts,
    citing,
    function_of,
    parted,
    restated,
    squared,
)
from mfproofs.provers.optimisation.norms import weights_for
from mfproofs.provers.tacticals import Tactic
from mfproofs.terms.entries import at, axes, indices_of, shape_of
from mfproofs.terms.functions import sqrt
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    Loop,
    MatrixOp,
    Mul,
    Neg,
    Num,
    Pow,
    add,
    call,
    mul,
)

_MOST_FACTORS, _MOST_PRODUCTS = 3, 12


class ArrayNorm(NamedTuple):
    """The absolute value of a number, the Euclidean norm of a vector or a matrix, or the norm of an operator."""

    loops: tuple[Loop, ...]
    entry: Expr
    is_operator: bool = False

    @property
    def tree(self) -> Expr:
        if self.is_operator:
            return MatrixOp("operator_norm", (self.value,))
        return sqrt(Fold("sum", self.loops, self.entry**2)) if self.loops else call("abs", self.entry)

    @property
    def value(self) -> Expr:
        return Array(self.loops, self.entry) if self.loops else self.entry

    @property
    def shape(self) -> tuple[Expr, ...]:
        return tuple(loop.stop for loop in self.loops)

    def of(self, entry: Expr) -> "ArrayNorm":
        return self._replace(entry=entry)

    def citing(self, fact: str, /, **values: Expr) -> Tactic:
        """By the statement of that name for this kind of norm."""
        kind = "operator" if self.is_operator else ("absolute", "vector", "frobenius")[len(self.loops)]
        return citing(f"estimates.{kind}_{fact}", **values, **dict(zip("mn", self.shape, strict=False)))


def norm_in(term: Expr) -> ArrayNorm | None:
    match term:
        case Call("abs", (entry,)):
            return ArrayNorm((), entry)
        case Call("sqrt", (Fold("sum", loops, Pow(entry, Num(2))),)) if len(loops) <= 2 and _are_axes(loops):
            return ArrayNorm(loops, entry)
        case MatrixOp("operator_norm", (Array(loops, entry),)):
            return ArrayNorm(loops, entry, True)
    return None


def _are_axes(loops: tuple[Loop, ...]) -> bool:
    names = index_names(loops)
    return all(loop.start is ZERO and loop.where is TRUE and names.isdisjoint(loop.stop.free) for loop in loops)


def _root_in(term: Expr) -> ArrayNorm | None:
    """The norm that a term is, or of which it is the square as a sum."""
    return norm_in(sqrt(term) if isinstance(term, Fold) else term)


def of_norms(term: Expr, position: Position) -> Iterator[Estimate]:
    is_square = isinstance(term, Fold)
    if position.upward and (norm := _root_in(term)) and not (is_square and position.is_radicand):
        norm = _renamed(norm, position)
        yield from (squared(norm.tree, each) if is_square else each for each in _of_norm(norm, position))


def of_inner_products(term: Expr, position: Position) -> Iterator[Estimate]:
    match term:
        case Fold("sum", (loop,), body) if position.upward and _are_axes((loop,)):
            if any(each and each.shape == (loop.stop,) for each in map(_root_in, position.landmarks)):
                yield from _of_product(ArrayNorm((), term), loop, body, position, "inner_product")


def _renamed(norm: ArrayNorm, position: Position) -> ArrayNorm:
    return ArrayNorm(*rebind(norm.loops, norm.entry, position.taken), norm.is_operator)


def _of_norm(norm: ArrayNorm, position: Position) -> Iterator[Estimate]:
    scale, rest = parted(norm.entry, index_names(norm.loops)) if norm.loops else _signed_apart(norm.entry, position)
    if scale is not ONE and rest is not ONE:
        size = position.sign(scale) * scale if position.sign(scale) else call("abs", scale)
        yield Estimate(size * norm.of(rest).tree, norm.citing("multiple", c=scale, X=norm.of(rest).value))
        return
    yield from _by_aims(norm, position)
    match norm.entry:
        case Add(terms):
            yield from (_triangle(norm, *halves) for halves in cuts(terms))
        case Fold("sum", (loop,), body) if loop.where is TRUE:
            (loop,), body = rebind((loop,), body, position.taken | index_names(norm.loops))
            if _are_axes((loop,)):
                yield from _of_product(norm, loop, body, position, "product")
            if index_names(norm.loops).isdisjoint(loop.start.free | loop.stop.free):
                values = {"a": loop.start, "b": loop.stop, "X": function_of((loop, *norm.loops), body)}
                yield Estimate(Fold("sum", (loop,), norm.of(body).tree), norm.citing("sum_of_many", **values))
        case Mul() if len(norm.loops) == 2:
            rows, columns = norm.loops
            v, u = parted(norm.entry, index_names([rows]))
            if columns.index.name not in u.free:
                x, y = ArrayNorm((rows,), u), ArrayNorm((columns,), v)
                yield Estimate(x.tree * y.tree, norm.citing("outer_product", X=x.value, Y=y.value))
    if norm.is_operator:
        if position.wants((flipped := norm._replace(loops=norm.loops[::-1])).tree):
            yield Estimate(flipped.tree, norm.citing("transpose", X=norm.value))
        if position.wants((whole := norm._replace(is_operator=False)).tree):
            yield Estimate(whole.tree, norm.citing("below_frobenius", X=norm.value))


def _signed_apart(number: Expr, position: Position) -> tuple[Expr, Expr]:
    """The factors that have one sign, or else the first, and the others."""
    factors = flat_factors(number)
    signed = [factor for factor in factors if position.sign(factor)] if factors[1:] else []
    apart = signed if 0 < len(signed) < len(factors) else factors[:1]
    return mul(apart), mul((Counter(factors) - Counter(apart)).elements())


def _triangle(norm: ArrayNorm, first: Expr, rest: Expr) -> Estimate:
    x, y = norm.of(first), norm.of(rest)
    return Estimate(x.tree + y.tree, norm.citing("sum", X=x.value, Y=y.value))


def _of_product(norm: ArrayNorm, inner: Loop, body: Expr, position: Position, fact: str) -> Iterator[Estimate]:
    """A sum over an axis is the product of two arrays, if its factors part so that each has its own outer axis."""
    rows, columns = norm.loops[:1], norm.loops[1:]
    factors = flat_factors(body)
    for place in range(1, len(factors)):
        for first, second in permutations((mul(factors[:place]), mul(factors[place:]))):
            is_shared = inner.index.name in first.free & second.free
            if is_shared and index_names(columns).isdisjoint(first.free) and index_names(rows).isdisjoint(second.free):
                x = ArrayNorm((*rows, inner), first, bool(rows))
                y = ArrayNorm((inner, *columns), second, norm.is_operator)
                values = {"X": x.value, "Y": y.value, "r": inner.stop}
                yield Estimate(x.tree * y.tree, norm.citing(fact, **values))
                if columns and not norm.is_operator:
                    x, y = x._replace(is_operator=False), y._replace(is_operator=True)
                    yield Estimate(x.tree * y.tree, norm.citing("product_on_the_right", **values))
                break


def _by_aims(norm: ArrayNorm, position: Position) -> Iterator[Estimate]:
    """Adding and subtracting: the array as a combination of products of those whose norms are aimed at or bounded."""
    bounded = (each.side for each in position.assumed if not each.fact.loops)
    names = position.goal.free
    products = (factors for aim in (*position.aims, *bounded) for factors in _products_of_norms(aim))
    usable = dict.fromkeys(factors for factors in products if all(each.value.free <= names for each in factors))
    entries = (_entry(order, norm.loops, position) for factors in usable for order in permutations(factors))
    pieces = list(dict.fromkeys(entry for entry in entries if entry is not None))[:_MOST_PRODUCTS]
    if not pieces or (len(pieces) == 1 and not norm.loops):
        return
    inside = position.scope.under(norm.loops)
    varying = index_names(norm.loops) or frozenset[str]().union(*(piece.free for piece in pieces))
    with suppress(Unsupported):
        whole, *rows = (inside.normal(e).collect(lambda atom: bool(atom.free & varying)) for e in (norm.entry, *pieces))
        terms = [k.tree * piece for k, piece in zip(weights_for(whole, rows) or (), pieces, strict=False) if k]
        if terms[1:]:
            yield _all_apart(norm, terms)
        elif terms and norm.loops and terms[0] is not norm.entry and terms[0].size != norm.entry.size:
            yield Estimate(norm.of(terms[0]).tree, rules.normal_form)


def _all_apart(norm: ArrayNorm, terms: Sequence[Expr]) -> Estimate:
    """The triangle inequality for a sum of several terms."""
    first = _triangle(norm, terms[0], add(terms[1:]))
    if len(terms) == 2:
        return first
    rest, tail = _all_apart(norm, terms[1:]), norm.of(add(terms[1:])).tree
    head, whole = norm.of(terms[0]).tree, norm.of(add(terms)).tree
    lemmas: dict[Expr, Tactic | None] = {Add((head, tail)) >= whole: first.proof, rest.bound >= tail: rest.proof}
    bound = Add((head, rest.bound))
    proof = partial(by_parts, lemmas=lemmas, parts=(head, tail, whole, rest.bound))
    return Estimate(bound, partial(restated, comparison=bound >= whole, proof=proof))


def _products_of_norms(term: Expr) -> list[tuple[ArrayNorm, ...]]:
    """The norms in each term, once it is multiplied out."""
    match term:
        case _ if norm := _root_in(term):
            return [(norm,)]
        case Add(parts):
            return list(dict.fromkeys(factors for part in parts for factors in _products_of_norms(part)))
        case Neg(part) | Div(part, _):
            return _products_of_norms(part)
        case Pow(base, Num(2)):
            return [*_products_of_norms(base), *_products_of_norms(Mul((base, base)))]
        case Mul(parts):
            joined = (sum(choice, ()) for choice in product(*map(_products_of_norms, parts)))
            return [factors for factors in joined if len(factors) <= _MOST_FACTORS][:_MOST_PRODUCTS]
    return [()]


def _entry(factors: Sequence[ArrayNorm], loops: tuple[Loop, ...], position: Position) -> Expr | None:
    """The entry of a product of numbers, vectors and matrices, if it has the shape of the loops."""
    numbers, arrays = [each.entry for each in factors if not each.loops], [each for each in factors if each.loops]
    if not arrays:
        return mul(numbers) if numbers and not loops else None
    whole, *others = (Array(each.loops, each.entry) for each in arrays[::-1])
    for array in others:
        if shape_of(array)[-1:] != shape_of(whole)[:1]:
            return None
        whole = _times(array, whole, position)
    fits = shape_of(whole) == tuple(loop.stop for loop in loops)
    return mul((*numbers, at(whole, *indices_of(loops)))) if fits else None


def _times(left: Array, right: Array, position: Position) -> Array:
    *outer, inner = axes((*shape_of(left)[:-1], *shape_of(right)[1:], shape_of(right)[0]), (left, right))
    indices, rows = indices_of(outer), len(left.loops) - 1
    term = at(left, *indices[:rows], inner.index) * at(right, inner.index, *indices[rows:])
    return Array(tuple(outer), Fold("sum", (inner,), term))
