"""Reads an entry of a matrix, or a number, as a sum of squares that the kernel can check.

Call an expression in two sets of indices a kernel if it is a positive semidefinite matrix in them. `u(i) * u(j)` is
one, and so are sums of kernels, their products (Schur's theorem), and their sums over a pair of indices. A kernel in
no indices at all is a number that is not negative. That covers Gram matrices, congruences, quadratic forms and traces.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum
from itertools import chain, combinations, product
from typing import TypeAlias

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.arithmetic import sign_rules
from mfproofs.kernel.rules.folds import Loops
from mfproofs.kernel.rules.matrices import Square, injectivity
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.splitting import is_delta
from mfproofs.side_conditions.plans import by
from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import ONE, TRUE, ZERO, Array, Div, Expr, Fold, Loop, MatrixOp, Mul, Num, Rel, mul, ne
from mfproofs.terms.work import spend

_MOST_LOOPS = 7

Pair: TypeAlias = tuple[Loop, Loop]


class Grade(IntEnum):
    UNKNOWN = 0
    SEMIDEFINITE = 1
    DEFINITE = 2


Grader: TypeAlias = Callable[[Array, Scope], Grade]
"""What is known of a smaller matrix. The scope grants that from then on."""


def sign_of(number: Expr, scope: Scope) -> Grade:
    return Grade.DEFINITE if scope.holds(number > 0) else Grade(scope.holds(number >= 0))


def as_square(expr: Expr, axes: Loops, scope: Scope, grade_of: Grader) -> Square | None:
    """A product of sums as one square, by some way to pair off their indices. A number has no `axes`."""
    indices = free_in(*indices_of(axes))
    loops, factors, inside = _flattened(expr, indices, scope.under(axes))
    if len(loops) > _MOST_LOOPS or (factors == [expr] and axes and indices <= expr.free):
        return None
    for pairs in _pairings(loops):
        singles = tuple(loop for loop in loops if loop not in chain(*pairs))
        square = _parted(factors, singles, pairs, axes, inside) if axes or pairs else None
        if square and (graded := _graded(square, axes, scope, grade_of)):
            return graded
    return None


def _flattened(expr: Expr, running: frozenset[str], scope: Scope) -> tuple[Loops, list[Expr], Scope]:
    """A product of sums, as one sum of a product. Sums that no running index reaches stay closed."""
    loops, factors, waiting = tuple[Loop, ...](), [], [expr]
    while waiting:
        match node := waiting.pop():
            case Mul(parts):
                waiting += parts
            case Div(above, below) if above is not ONE:
                waiting += [above, 1 / below]
            case Fold("sum", own, body) if (node is expr or node.free & running) and _are_axes(own, running):
                own, body = opened(own, body, scope)
                loops, running, scope = loops + own, running | free_in(*indices_of(own)), scope.under(own)
                waiting.append(body)
            case _:
                factors.append(node)
    return *_contracted(loops, factors), scope


def _contracted(loops: Loops, factors: list[Expr]) -> tuple[Loops, list[Expr]]:
    """The same sum, with two loops made one wherever a delta ties them."""
    for kept, dropped in combinations(loops, 2):
        others = [factor for factor in factors if not is_delta(factor, kept.index, dropped.index)]
        if kept.stop is dropped.stop and others != factors:
            rest = tuple(loop for loop in loops if loop is not dropped)
            return _contracted(rest, [substitute(factor, {dropped.index.name: kept.index}) for factor in others])
    return loops, factors


def _are_axes(loops: Loops, running: frozenset[str]) -> bool:
    indices = running | free_in(*indices_of(loops))
    return all(loop.where is TRUE and loop.start is ZERO and not loop.stop.free & indices for loop in loops)


def _pairings(loops: Loops) -> Iterator[tuple[Pair, ...]]:
    """The ways to form ordered pairs of loops over one range. Any loop may stay single."""
    if not loops:
        yield ()
        return
    first, *rest = loops
    for other in rest:
        for pairs in _pairings(tuple(loop for loop in rest if loop is not other)) if other.stop is first.stop else ():
            yield from (((first, other), *pairs), ((other, first), *pairs))
    yield from _pairings(tuple(rest))


def _parted(factors: list[Expr], singles: Loops, inner: tuple[Pair, ...], axes: Loops, inside: Scope) -> Square | None:
    """The factors as a weight, `u(rows) * u(columns)`, and matrices on one pair each. Their signs are still open."""
    spend(10 + 3 * len(factors))
    pairs = [axes, *inner] if axes else [*inner]
    rows, columns = (free_in(*(pair[side].index for pair in pairs)) for side in (0, 1))
    sides: dict[tuple[bool, ...], list[Expr]] = {key: [] for key in product((False, True), repeat=2)}
    for factor in factors:
        sides[bool(factor.free & rows), bool(factor.free & columns)].append(factor)
    kernels = [
        (position, Array(pair, link))
        for link in sides[True, True]
        for position, pair in enumerate(pairs)
        if link.free & free_in(*indices_of(pair))
    ]
    u = mul(sides[True, False])
    twin = substitute(mul(sides[False, True]), {j.index.name: i.index for i, j in pairs})
    if len(kernels) > len(sides[True, True]) or u.free != twin.free or inside.normal(u - twin):
        return None
    return Square(singles, inner, mul(sides[False, False]), u, tuple(kernels), False)


def _graded(square: Square, axes: Loops, scope: Scope, grade_of: Grader) -> Square | None:
    """The square, if its kernels and its weight have their signs. It is marked if it is definite."""
    inside, grade = scope.under(square.loops), Grade.DEFINITE
    for _, kernel in square.kernels:
        grade = grade and min(grade, grade_of(kernel, inside))
    grade = grade and min(grade, sign_of(square.weight, inside))
    if grade is Grade.DEFINITE:
        with suppress(Inapplicable):
            return square._replace(is_definite=_is_injective(injectivity(square, axes), scope))
    return square if grade else None


def _is_injective(condition: Expr, scope: Scope) -> bool:
    """A Gram matrix must be invertible by a fact. To ask for it in any other way would be to ask the same again."""
    match condition:
        case Rel("!=", determinant):
            return is_stated_nonzero(determinant, scope)
    return scope.holds(condition)


def is_stated_nonzero(determinant: Expr, scope: Scope) -> bool:
    """Whether a fact keeps a determinant with this normal form from 0. The scope grants that from then on."""
    if outer := scope.outside(determinant):
        return is_stated_nonzero(determinant, outer)
    for fact in scope.facts:
        match fact:
            case Rel("!=" | ">" | "<", other, Num(0)) if MatrixOp in other.kinds and other.free == determinant.free:
                if scope.normal(other) == scope.normal(determinant):
                    scope.reasons.setdefault(ne(determinant, 0), by(sign_rules, other, ()))
                    return True
    return False
