"""Arrays that are written by their entries: making one from a formula, and reading an entry back.

>>> from mfproofs.language.text import to_text
>>> n = Sym("n")
>>> to_text(at(tabulated((n, n), lambda i, j: i - j, ()), n, Sym("k")))
'n - k'
"""

from collections.abc import Callable, Collection, Iterable

from mfproofs.terms.problem import Shape
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    OO,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    FoldKind,
    Index,
    Lambda,
    Loop,
    Member,
    Sym,
    Variable,
    all_of,
    eq,
    whole,
)


def free_in(*trees: Expr) -> frozenset[str]:
    return frozenset().union(*(tree.free for tree in trees))


def axes(shape: Shape, beside: Iterable[Expr]) -> tuple[Loop, ...]:
    """A loop for each axis, with indices that are free in none of the trees `beside`."""
    taken = set(free_in(*shape, *beside))
    loops = []
    for size in shape:
        loops.append(Loop(fresh("_k", taken), ZERO, size, TRUE))
        taken.add(loops[-1].index.name)
    return tuple(loops)


def indices_of(loops: Iterable[Loop | Variable]) -> tuple[Sym, ...]:
    return tuple(loop.index for loop in loops)


def tabulated(shape: Shape, entry: Callable[..., Expr], beside: Collection[Expr]) -> Array:
    """The array of `entry(*indices)`. `beside` has the trees from which `entry` builds."""
    loops = axes(shape, beside)
    return Array(loops, entry(*indices_of(loops)))


def over(kind: FoldKind, shape: Shape, entry: Callable[..., Expr], beside: Collection[Expr]) -> Expr:
    """The fold of `entry(*indices)` over a shape."""
    array = tabulated(shape, entry, beside)
    return Fold(kind, array.loops, array.body) if shape else array.body


def at(array: Array | Lambda, *indices: Expr) -> Expr:
    """The entry of an array, or the value of a function."""
    names = (binding.index.name for binding in array.bindings)
    return substitute(array.body, dict(zip(names, indices, strict=True)))


def written_out(expr: Expr) -> Expr:
    """The tree with the body of each array and function put in where it is read. An array read whole stays itself."""
    if expr.kinds.isdisjoint((Array, Lambda)):
        return expr
    match expr:
        case Array(loops, Index(Array() as read, indices)) if shape_of(expr) == shape_of(read):
            if indices == indices_of(loops) and read.free.isdisjoint(free_in(*indices)):
                return read
    match expr := expr.map(written_out):
        case Index(Array() | Lambda() as function, indices):
            return at(function, *indices)
    return expr


def shape_of(array: Array) -> Shape:
    return tuple(loop.stop for loop in array.loops)


def size_of(array: Array) -> Expr:
    """The length of the first axis."""
    return array.loops[0].stop


def symmetry(matrix: Array) -> Expr:
    return Fold("all", matrix.loops, eq(matrix.body, at(matrix, *indices_of(matrix.loops)[::-1])))


def within(indices: Iterable[Expr], shape: Shape) -> Expr:
    """The statement that the indices lie on the first axes of a shape."""
    return all_of(
        all_of((whole(index), index >= 0)) if size is OO else Member(index, "range", (ZERO, size))
        for index, size in zip(indices, shape, strict=False)
    )
