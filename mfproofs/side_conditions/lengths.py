"""Recognises a squared length after the normal form has expanded it into inner products.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> from mfproofs.side_conditions.scopes import lowered, scope_of
>>> problem = read("2*x @ y - x @ x - y @ y", "x in reals(d), y in reals(d)", statement=False)
>>> scope = scope_of(problem.inferred)
>>> square = as_squared_length(scope.normal(lowered(problem.claim, problem)).tree, scope)
>>> square.scale, to_text(square.total)
(-1, 'sum((x[j] - y[j])**2 for j in range(d))')
"""

from typing import NamedTuple

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly, Rational, read, term_tree
from mfproofs.kernel.signs import ANY, signs
from mfproofs.terms.tree import TRUE, Add, Expr, Fold, Loop, mul


class SquaredLength(NamedTuple):
    """`scale` times a sum of squares."""

    scale: Rational
    total: Expr


def is_sum_of_squares(tree: Expr) -> bool:
    """Whether a tree is a sum whose terms are not negative by their form alone."""
    return isinstance(tree, Fold) and tree.kind == "sum" and -1 not in signs(tree.body, lambda _: ANY)


def as_squared_length(tree: Expr, context: Context) -> SquaredLength | None:
    """A normal form whose terms are all sums over one range, if their summands add up to a square."""
    if not (isinstance(tree, Add) and Fold in tree.kinds and all(Fold in term.kinds for term in tree.terms)):
        return None
    ranges: set[tuple[Loop, ...]] = set()
    summands = []
    for row, coefficient in read(tree).collect(lambda atom: isinstance(atom, Fold)).items():
        match term_tree(row):
            case Fold("sum", (Loop(where=where) as loop,), body) if where is TRUE:
                loops, body = opened((loop,), body, context)
                ranges.add(loops)
                summands.append((coefficient.tree, body))
            case _:
                return None
    if len(ranges) != 1 or not tree.free.isdisjoint(loop.index.name for loop in loops):
        return None
    scale, powers = factor(Poly.sum(context.under(loops).normal(k * body) for k, body in summands))
    if not powers or any(k % 2 or k < 0 for _, k in powers):
        return None
    total = Fold("sum", loops, mul(base ** (k // 2) for base, k in powers) ** 2)
    return SquaredLength(scale, total) if context.is_zero(tree - scale * total) else None
