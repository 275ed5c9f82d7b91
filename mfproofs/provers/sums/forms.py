"""Ways to read the difference of two sides as a linear combination of sums. Each is exact, and none is trusted."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import islice, product
from typing import NamedTuple

from mfproofs.heuristics.trees import index_names, only_where, span
from mfproofs.kernel.algebra import derivatives
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.sums import Loops
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers.sums.parts import folds_in, is_defined
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import fresh, rebind, replace, substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    Loop,
    Member,
    Mul,
    Neg,
    Num,
    Pow,
    add,
    mul,
    ne,
)

_MOST_LOOPS = 4
_MOST_PIECES = 16


class Piece(NamedTuple):
    """`scale * sum(body for loops)`, or just `scale * body` if there are no loops. The scale has no running index."""

    scale: Expr
    loops: Loops = ()
    body: Expr = ONE

    @property
    def total(self) -> Expr:
        return scaled(self.scale, Fold("sum", self.loops, self.body) if self.loops else self.body)

    @property
    def unscaled(self) -> "Piece":
        return self._replace(scale=ONE)

    def times(self, other: "Piece") -> "Piece":
        """The product, as a multiple sum."""
        taken = self.total.free | other.total.free
        loops, body = rebind(self.loops, self.body, taken)
        more, factor = rebind(other.loops, other.body, taken | index_names(loops))
        return Piece(scaled(self.scale, other.scale), loops + more, body * factor)


Form = tuple[Piece, ...]


def scaled(scale: Expr, term: Expr) -> Expr:
    """The product, with a minus sign in front and a denominator behind."""
    match scale:
        case Div(above, below):
            return scaled(above, term) / below
        case Neg(operand):
            return -scaled(operand, term)
    return -term if scale is -ONE else scale * term


def piece_of(expr: Expr) -> Piece:
    """A sum, with the sums directly inside it joined to its loops."""
    if not (isinstance(expr, Fold) and expr.kind == "sum"):
        return Piece(expr)
    loops, body = expr.loops, expr.body
    while isinstance(body, Fold) and body.kind == "sum":
        loops, body = loops + body.loops, body.body
    return Piece(ONE, *rebind(loops, body, ()))


def as_typed(expr: Expr, *, by_first: bool = False) -> Form:
    """The sums as they were written, which keeps their conditions and the visible signs of their terms.

    Of a product of sums, all are constants but the last, or but the first if `by_first`.
    """
    if not isinstance(expr, Mul):
        return _linear(expr, partial(as_typed, by_first=by_first))
    places = list(enumerate(expr.factors))
    for place, chosen in places if by_first else reversed(places):
        form = as_typed(chosen, by_first=by_first)
        if any(piece.loops for piece in form):
            others = mul(expr.factors[:place] + expr.factors[place + 1 :])
            return tuple(piece._replace(scale=scaled(piece.scale, others)) for piece in form)
    return (Piece(expr),)


def multiplied(expr: Expr) -> Form:
    """Each product of sums as one multiple sum, as far as that takes few loops."""
    match expr:
        case _ if Fold not in expr.kinds:
            return (Piece(expr),)
        case Pow(base, Num(k)) if k in range(2, _MOST_LOOPS + 1):
            return multiplied(Mul((base,) * int(k)))
        case Mul(factors):
            ways = list(islice(product(*map(multiplied, factors)), _MOST_PIECES + 1))
            if len(ways) > _MOST_PIECES or any(sum(len(piece.loops) for piece in way) > _MOST_LOOPS for way in ways):
                return (Piece(expr),)
            return tuple(reduce(Piece.times, way) for way in ways)
    return _linear(expr, multiplied)


def tangent(goal: Goal) -> Form:
    """Each sum times the derivative of the difference by it, and what is left over; or nothing if that is undefined.

    If the claim bounds a sum by a convex function of others, the terms of this form say that a graph lies above its
    tangent at the mean. Jensen's and Hölder's inequalities are of that kind.
    """
    scope = scope_of(goal.facts)
    rest = poly = scope.normal(difference_of(goal.claim)[0])
    variable, pieces = fresh("S", goal.free), []
    for total in folds_in(poly.tree, "sum"):
        derivative = derivatives.partial(replace(poly.tree, {total: variable}), variable)
        rate = scope.normal(replace(derivative, {variable: total}))
        if not is_defined(rate.tree, goal):
            return ()
        rest -= rate * Poly.atom(total)
        pieces.append(piece_of(total)._replace(scale=rate.tree))
    return (*pieces, Piece(rest.tree))


def one_apart(form: Form, scope: Scope) -> Iterator[Form]:
    """The form with its diagonal, or its term at a free index, taken out of the sums and joined to the constant."""
    sums = [piece for piece in form if piece.loops]
    if len({tuple(map(_shape, piece.loops)) for piece in sums}) != 1:
        return
    first, *others = sums[0].loops
    if first.where is not TRUE or len(others) > 1 or any(_shape(loop) != _shape(first) for loop in others):
        return
    for index in [None] if others else _free_indices(first, scope):
        pieces = []
        for piece in sums:
            (*outer, last), body = rebind(piece.loops, piece.body, scope.names)
            apart = only_where(last, ne(last.index, index or outer[0].index))
            pieces.append(Piece(piece.scale, (*outer, apart), body))
        rest = scope.normal(add(piece.total for piece in form) - add(piece.total for piece in pieces))
        yield *pieces, Piece(rest.tree)


def without_roots(expr: Expr) -> Expr:
    """The tree, with the squares of square roots worked out."""
    match expr:
        case Pow(Call("sqrt", (inside,)), Num(2)):
            return inside
        case Pow(Mul(factors), Num(2) as two) if Call in expr.kinds:
            return mul(without_roots(factor**two) for factor in factors)
        case Pow(Div(above, below), Num(2) as two) if Call in expr.kinds:
            return without_roots(above**two) / without_roots(below**two)
    return expr.map(without_roots) if isinstance(expr, (Add, Neg)) else expr


def is_linear(poly: Poly) -> bool:
    """Whether a normal form has no sum inside a function, and no product or quotient of sums."""
    powers = ([(atom, k) for atom, k in monomial if Fold in atom.kinds] for monomial in poly.terms)
    return all(len(found) <= 1 and all(isinstance(atom, Fold) and k == 1 for atom, k in found) for found in powers)


def constant_of(form: Form) -> Expr:
    return add(piece.total for piece in form if not piece.loops)


def assumed_sums(scope: Scope) -> Iterator[Piece]:
    """The sums that the facts speak of. One about every row gives the rows that have a free index."""
    for loops, statement, *_ in scope.parts:
        for total in folds_in(statement, "sum") if len(loops) <= 1 else ():
            rows = [{loops[0].index.name: index} for index in _free_indices(loops[0], scope)] if loops else [{}]
            yield from (piece_of(substitute(total, row)) for row in rows)


def _free_indices(loop: Loop, scope: Scope) -> list[Expr]:
    """What the facts put in the loop's range."""
    ranges = (fact for fact in scope.facts if isinstance(fact, Member) and fact.space == "range")
    return [fact.element for fact in ranges if fact.args == span(loop)]


def _shape(loop: Loop) -> tuple[Expr, ...]:
    """All of a loop but the name of its index."""
    return loop.start, loop.stop, loop.where


def _linear(expr: Expr, reading: Callable[[Expr], Form]) -> Form:
    match expr:
        case Add(terms):
            return tuple(piece for term in terms for piece in reading(term))
        case Neg(operand):
            return tuple(piece._replace(scale=-piece.scale) for piece in reading(operand))
        case Div(above, below):
            return tuple(piece._replace(scale=piece.scale / below) for piece in reading(above))
    return (piece_of(expr),)
