"""Why two matrices, vectors or numbers are equal: by algebra with whole matrices, or block by block.

>>> from mfproofs.language.reader import read
>>> from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
>>> problem = read("A @ inv(A + B) == eye(n) - B @ inv(A + B)", "A in reals(n, n), B in reals(n, n), det(A + B) != 0")
>>> reason_for(lowered(problem.claim, problem), scope_of(lowered_facts(problem)))().rule.__name__
'matrix_algebra'
"""

from mfproofs.kernel.algebra.axes import apart
from mfproofs.kernel.rules.whole_matrices import blockwise, gap_of
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.structure import has_quotients
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.relations import is_array_equation
from mfproofs.terms.tree import And, Expr, Fold, Index, MatrixOp, Rel


def reason_for(equation: Expr, scope: Scope) -> Reason | None:
    """For a side condition. Sums that are not plainly products of matrices are left to the normal form."""
    if Index not in equation.kinds or scope.index or scope.is_describing:
        return None
    if has_products(equation, scope.facts) and not has_quotients(equation) and (reason := by_words(equation, scope)):
        return reason
    parted = apart(equation, scope)
    return by(blockwise) if parted is not equation and scope.holds(parted) else None


def by_words(equation: Expr, scope: Scope) -> Reason | None:
    """Blocks are first taken as they come. If the equation has been taken apart, the others then are too."""
    if not (is_array_equation(equation) or (isinstance(equation, Rel) and equation.op == "==")):
        return None
    has_blocks = any(And in tree.kinds for tree in (equation, *scope.facts))
    for by_blocks in (False, True) if has_blocks and apart(equation, scope) is equation else (False,):
        algebra, gap = Algebra(scope, [equation], by_blocks), gap_of(equation)
        uses = algebra.vanishing(algebra.read(gap)) if gap.loops else algebra.vanishing(algebra.number_of(gap.body))
        if uses is not None:
            return algebra.reason(gap, uses)
    return None


def has_products(tree: Expr, facts: tuple[Expr, ...]) -> bool:
    """Whether the tree equates matrix products or has a function of one, or a fact gives a product of its arrays."""
    if Index not in tree.kinds:
        return False
    if isinstance(tree, Fold) and tree.loops[1:] and _gives_product(tree):
        return True
    arrays = frozenset().union(*(node.base.free for node in tree.walk() if isinstance(node, Index)))
    return MatrixOp in tree.kinds or any(not arrays.isdisjoint(fact.free) for fact in facts if _gives_product(fact))


def _gives_product(fact: Expr) -> bool:
    if not (isinstance(fact, Fold) and Fold in fact.body.kinds and is_array_equation(fact)):
        return False
    products = (node for node in fact.body.walk() if isinstance(node, Fold))
    return any(sum(isinstance(node, Index) for node in each.walk()) > 1 for each in products)
