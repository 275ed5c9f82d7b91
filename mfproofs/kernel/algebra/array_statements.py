"""What it says of the entries that an array lies in a space, or that a matrix has a spectrum."""

from collections.abc import Callable
from functools import partial

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.expectation import is_natural
from mfproofs.terms.entries import (
    at,
    shape_of,
    size_of,
    symmetry,
    tabulated,
)
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    Given,
    MatrixOp,
    Member,
    Sym,
    all_of,
    call,
    eq,
    for_all,
    implies,
    mul,
    whole,
)


def has_spectrum(matrix: Array, spectrum: list[tuple[Expr, Expr]], x: Sym) -> Expr:
    """The multiplicities are natural, and give the characteristic polynomial for all large `x`, and so for all.

    The variable is measured from a value whose multiplicity is symbolic, which leaves a plain power of it.
    """
    origin = next((value for value, count in spectrum if not is_natural(count)), ZERO)
    factors = [(x if value is origin else x + origin - value, count) for value, count in spectrum]
    natural = (fact for _, count in spectrum if not is_natural(count) for fact in (whole(count), count >= 0))
    large = all_of((x > 0, *(base > 0 for base, count in factors if not is_natural(count))))
    shifted = tabulated(
        shape_of(matrix), lambda *ks: (x + origin) * call("delta", *ks) - at(matrix, *ks), (matrix, x + origin)
    )
    same = eq(MatrixOp("det", (shifted,)), mul(base**count for base, count in factors))
    return Given(conditions(matrix), all_of((*natural, implies(large, same))))


def _definite(space: str, matrix: Array) -> Expr:
    """The membership says all. The symmetry stands beside it as an equation, by which the normal form can rewrite."""
    return all_of((symmetry(matrix), Member(matrix, space, (size_of(matrix),))))


def _graph(matrix: Array) -> Expr:
    row = matrix.loops[0]
    no_loops = Fold("all", (row,), eq(at(matrix, row.index, row.index), 0))
    return all_of((symmetry(matrix), Fold("all", matrix.loops, eq(matrix.body**2, matrix.body)), no_loops))


def _simplex(array: Array) -> Expr:
    *rows, columns = array.loops
    total = eq(Fold("sum", (columns,), array.body), 1)
    return all_of((Fold("all", array.loops, array.body > 0), for_all(rows, total)))


PROPERTIES: dict[str, Callable[[Array], Expr]] = {
    "reals": lambda _: TRUE,
    "symmetric": symmetry,
    **{space: partial(_definite, space) for space in ("positive_definite", "positive_semidefinite")},
    "graphs": _graph,
    "simplex": _simplex,
    "subsets": lambda array: Fold("all", array.loops, Member(array.body, "range", (ZERO, ONE + 1))),
}
