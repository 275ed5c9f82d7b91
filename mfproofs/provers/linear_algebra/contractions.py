"""How much `a*eye(n) + b*A` can stretch a vector, for a symmetric `A`: most at one end of its spectrum.

That is the contraction of a gradient step on a quadratic.
"""

from collections.abc import Iterator

from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import symmetry
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import ONE, ZERO, Array, Call, Expr, Fold, Index, Loop, Mul, Num, Pow, Rel, call, mul


def by_both_ends(goal: Goal, search: Search) -> Iterator[Reduction]:
    """For `norm(M @ x) <= c*norm(x)`."""
    match goal.claim:
        case Rel("<=", length, Mul(factors)) | Rel(">=", Mul(factors), length) if is_pointwise(goal.claim):
            scales, image = [factor for factor in factors if not _vector_of(factor)], _vector_of(length)
            if image and len(scales) == len(factors) - 1 and (parts := _as_product(image, goal)):
                yield rules.theorem(goal, matrix_instance("stretch_of_symmetric", c=mul(scales), **parts))


def _vector_of(length: Expr) -> Array | None:
    match length:
        case Call("sqrt", (Fold("sum", (loop,), Pow(entry, Num(power))),)) if power == 2:
            return Array((loop,), entry)
    return None


def _as_product(image: Array, goal: Goal) -> dict[str, Expr]:
    """The values of the theorem, if the image is such a matrix times a vector."""
    [row] = image.loops
    match image.body:
        case Fold("sum", (column,), Mul(factors)) if column.stop is row.stop:
            entry = mul(factor for factor in factors if row.index.name in factor.free)
            vector = Array((column,), mul(factor for factor in factors if row.index.name not in factor.free))
            if parts := _as_shifted(entry, (row, column), goal):
                return {"M": Array((row, column), entry), "x": vector, **parts}
    return {}


def _as_shifted(entry: Expr, loops: tuple[Loop, Loop], goal: Goal) -> dict[str, Expr]:
    scope, indices = scope_of(goal.facts), tuple(loop.index for loop in loops)
    diagonal, nodes = call("delta", *indices), set(entry.walk())
    reads = [node for node in nodes if isinstance(node, Index) and node.indices == indices]
    if diagonal not in nodes or len(reads) != 1:
        return {}
    a, b = (replace(entry, {diagonal: own, reads[0]: other}) for own, other in ((ONE, ZERO), (ZERO, ONE)))
    matrix = Array(loops, reads[0])
    if not (a.free | b.free <= goal.free and scope.holds(symmetry(matrix))):
        return {}
    return {"A": matrix, "a": scope.normal(a).tree, "b": scope.normal(b).tree}
