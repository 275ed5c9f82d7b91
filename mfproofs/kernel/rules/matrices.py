"""The two facts about matrices that hold under any number of sums, and so fit no one statement of the theories.

An inverse times its matrix is the identity, and a sum of squares is semidefinite.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, cast

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.polynomial import read, term_tree
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.folds import Loops
from mfproofs.kernel.rules.logic import defined
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.entries import at, free_in, indices_of, over, shape_of, size_of, within
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Member,
    Num,
    Rel,
    Simplifies,
    Sym,
    add,
    all_of,
    conjuncts,
    for_all,
    mul,
    ne,
)


class Cancellation(NamedTuple):
    """A way to read a sum, inside the loops that are `kept`, as an entry of `q @ W` for an inverse `W = inv(M)`.

    For any `row` and any `scale` other than 0, that is `(row + (scale*q - row @ M) @ W)/scale`. It is shorter if
    `row @ M` has the term `scale*q`. If the `entry` of `W` is `transposed`, so is `M`.
    """

    entry: Index
    transposed: bool
    kept: tuple[str, ...]
    row: Array
    scale: Expr


def cancelled(total: Expr, way: Cancellation, context: Context) -> Expr:
    """A form that is defined, and equal to the sum of a monomial, wherever that sum is defined."""
    (entry, transposed, names, row, scale), inverse = way, way.entry.base
    if not (isinstance(total, Fold) and total.kind == "sum" and isinstance(inverse, MatrixOp)):
        raise Inapplicable("no inverse stands in a sum")
    [(monomial, _)], matrix, order = read(total.body), cast(Array, inverse.args[0]), -1 if transposed else 1
    require(term_tree(monomial) is total.body and dict(monomial).get(entry, 0) >= 1)
    (k, column), size = entry.indices[::order], size_of(matrix)
    last, kept = Loop(cast(Sym, k), ZERO, size, TRUE), tuple(loop for loop in total.loops if loop.index.name in names)
    inner = tuple(loop for loop in total.loops if loop not in (last, *kept))
    running = free_in(k, *indices_of(inner))
    require(last in total.loops and last not in kept and running.isdisjoint(free_in(matrix, column, row, scale)))
    require(is_box(total.loops, context) and all(context.holds(loop.stop > loop.start) for loop in total.loops))
    image = over("sum", (size,), lambda r: at(row, r) * at(matrix, *(r, k)[::order]), (row, matrix, k))
    needs = conditions(row), conditions(column), conditions(scale), ne(scale, 0), within([column], (size,))
    require(shape_of(row) == (size,) and all(map(context.under(kept).holds, conjuncts(all_of(needs)))))
    others = frozenset((atom, power - (atom is entry)) for atom, power in monomial if (atom, power) != (entry, 1))
    own = frozenset(power for power in others if power[0].free & running)
    remainder = sum_over([last], (scale * sum_over(inner, term_tree(own)) - image) * entry)
    return sum_over(kept, term_tree(others - own) * (at(row, column) + remainder) / scale)


@rule
def cancellation(goal: Goal, context: Context, way: Cancellation) -> Premises:
    """⊢ a sum simplifies to what `M @ inv(M) == eye(n)` makes of it."""
    require(isinstance(goal.claim, Simplifies) and goal.claim.form is cancelled(goal.claim.term, way, context))
    return ()


class Square(NamedTuple):
    """The sum of `weight * factor(rows) * factor(columns)` times the entries of some semidefinite `kernels`.

    Each of the `pairs` is a loop over rows and one over columns, and each kernel is read at the pair of its position.
    The sum is over those and the `loops`. If it is an entry of a matrix, that matrix's own pair is at position 0.

    By Schur's theorem the kernels multiply to a semidefinite matrix in all rows and columns together, of which the sum
    is a congruence. If all are definite, it is at least a positive multiple of the same sum with identities for them.
    """

    loops: Loops
    pairs: tuple[tuple[Loop, Loop], ...]
    weight: Expr
    factor: Expr
    kernels: tuple[tuple[int, Array], ...]
    is_definite: bool


@rule
def sum_of_squares(goal: Goal, context: Context, squares: Sequence[Square]) -> Premises:
    """⊢ a matrix is semidefinite, or a number is at least 0, that is a sum of squares. One definite square is enough
    to make it definite, or positive."""
    match goal.claim:
        case Member(Array() as matrix, "positive_definite" | "positive_semidefinite" as space):
            (axes, entry), is_strict = opened(matrix.loops, matrix.body, context), space == "positive_definite"
        case Rel(">" | ">=" as op, entry, Num(0)):
            axes, is_strict = (), op == ">"
        case _:
            raise Inapplicable
    total = add(_value(square, axes, context) for square in squares)
    require(any(square.is_definite for square in squares) or not is_strict)
    require(context.under(axes).is_zero(entry - total))
    return defined(goal, context, sum_over(axes, total))


def _value(square: Square, axes: Loops, context: Context) -> Expr:
    """The tree of a square, once the signs of its weight and kernels are granted."""
    loops, inner, weight, factor, kernels, is_definite = square
    pairs, inside = [axes, *inner] if axes else [*inner], context.under(loops)
    rows, columns = (indices_of(pair[side] for pair in pairs) for side in (0, 1))
    require(is_box((*loops, *chain(*pairs)), context) and factor.free.isdisjoint(free_in(*columns)))
    require(free_in(*rows, *columns).isdisjoint(free_in(weight, *(kernel for _, kernel in kernels))))
    require(all(row.start is column.start is ZERO and row.stop is column.stop for row, column in pairs))
    require(all(k in range(len(pairs)) and shape_of(kernel) == (pairs[k][0].stop,) * 2 for k, kernel in kernels))
    space = "positive_definite" if is_definite else "positive_semidefinite"
    require(all(inside.holds(Member(kernel, space, (size_of(kernel),))) for _, kernel in kernels))
    require(inside.holds(weight > 0 if is_definite else weight >= 0))
    require(not is_definite or context.holds(injectivity(square, axes)))
    mirrored = replace(factor, dict(zip(rows, columns, strict=True)))
    entries = (at(kernel, rows[k], columns[k]) for k, kernel in kernels)
    return sum_over((*loops, *chain(*inner)), mul((weight, factor, mirrored, *entries)))


def injectivity(square: Square, axes: Loops) -> Expr:
    """A statement under which the square is definite if its kernels are identities, and its weight is 1."""
    first, linked = (1 if axes else 0), {position for position, _ in square.kernels}
    require(linked.issuperset(range(first, first + len(square.pairs))))
    loops, factor = (*square.loops, *(row for row, _ in square.pairs)), square.factor
    if axes and 0 not in linked:
        gram = Array(axes, sum_over(loops, factor * replace(factor, {axes[0].index: axes[1].index})))
        return ne(MatrixOp("det", (gram,)), 0)
    return for_all(axes[:1], sum_over(loops, factor**2) > 0)


def is_box(loops: Loops, context: Context) -> bool:
    """Whether the loops have fresh and distinct indices, and whole ranges that do not depend on those."""
    indices, outside = free_in(*indices_of(loops)), free_in(*(end for loop in loops for end in loop.outer))
    is_fresh = len(indices) == len(loops) and indices.isdisjoint(outside | context.names)
    return is_fresh and all(loop.where is TRUE for loop in loops)


def sum_over(loops: Sequence[Loop], body: Expr) -> Expr:
    return Fold("sum", tuple(loops), body) if loops else body
