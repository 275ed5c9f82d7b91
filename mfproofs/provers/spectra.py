"""Finding a spectrum: of a small matrix, or of a multiple of the identity plus low rank.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(eigenvalues(read("eigenvalues(a*eye(n) + b*ones(n, n))", statement=False)))
'{a + b*n: 1, a: -1 + n}'
"""

from collections.abc import Iterator
from dataclasses import replace

from mfproofs.errors import Unsupported
from mfproofs.heuristics.equations import quadratic_roots
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.algebra.factoring import cancel, factor
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.algebra.matrices import normal_matrix, small
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.provers import rules
from mfproofs.provers.matrices import low_rank_parts
from mfproofs.provers.methods import METHODS
from mfproofs.provers.search import Search
from mfproofs.refutation.admissible_points import plausible
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import are_equal, det, identity, plus, product
from mfproofs.side_conditions.scopes import lowered_facts, scope_of
from mfproofs.terms.entries import at, size_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import ZERO, Array, Expr, Multiset, eq, lift


def eigenvalues(problem: Problem) -> Multiset:
    """The spectrum that `problem.claim` asks for. It is returned only once it has been proved."""
    [operand] = problem.claim.children
    scope = scope_of(lowered_facts(problem))
    entries = Lowering(problem, scope_of(problem.inferred)).array(operand)
    matrix = normal_matrix(Array(entries.loops, bare(entries.body)), scope)
    counts: dict[Poly, Poly] = {}
    for value, count in _spectrum(matrix, scope):
        value_form = cancel(scope.normal(value))
        counts[value_form] = scope.normal(count) + counts.get(value_form, 0)
    kept = {value.tree: count.tree for value, count in counts.items() if count}
    spectrum = Multiset(tuple(kept), tuple(kept.values()))
    if not Search(METHODS, plausible).close(rules.opening(replace(problem, claim=eq(problem.claim, spectrum)))):
        raise Unsupported("the eigenvalues were not shown to be real, with multiplicities of at least 0")
    return spectrum


def _spectrum(matrix: Array, scope: Scope) -> list[tuple[Expr, Expr]]:
    """`a*I + U @ V` has the eigenvalues of `a*I + V @ U`, and `a` for the rest."""
    size = size_of(matrix)
    if small(size) is not None:
        return list(_roots(matrix, scope))
    if are_equal(matrix, identity(size, at(matrix, ZERO, ZERO)), scope):
        return [(at(matrix, ZERO, ZERO), size)]
    for base, left, right in low_rank_parts(matrix, scope):
        shift, rank = at(base, ZERO, ZERO), size_of(right)
        if are_equal(base, identity(size, shift), scope):
            smaller = normal_matrix(plus(identity(rank, shift), product(right, left)), scope)
            return [*_spectrum(smaller, scope), (shift, size - rank)]
    raise Unsupported("a spectrum is found only for a small matrix, or a multiple of the identity plus low rank")


def _roots(matrix: Array, scope: Scope) -> Iterator[tuple[Expr, Expr]]:
    x = fresh("x", matrix.free | scope.names)
    for atom, multiplicity in factor(scope.normal(det(plus(identity(size_of(matrix), x), matrix, -1)))).powers:
        powers = read(atom).by_powers(x)
        c, b, a = (powers.get(k, Poly({})).tree for k in range(3))
        if max(powers) > 2:
            raise Unsupported("the characteristic polynomial has an irreducible factor of degree 3 or more")
        if max(powers) == 2:
            yield from ((root, lift(multiplicity)) for root in quadratic_roots(c, b, a))
        elif max(powers) == 1:
            yield -c / b, lift(multiplicity)
