"""Determinants of one matrix through those of others: of its factors, its blocks, or the small matrix of an update."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product

from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.theorems import concluded, instantiation
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import det, first_column, inverse, transpose
from mfproofs.side_conditions.matrices.definiteness import membership
from mfproofs.side_conditions.matrices.splitting import low_rank_part
from mfproofs.side_conditions.matrices.squares import Grade
from mfproofs.side_conditions.matrices.structure import as_blocks
from mfproofs.side_conditions.matrices.theory import matrix_instance
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.alphabet import Matrix, Word, plus, scaled, times, tree_of
from mfproofs.terms.entries import size_of
from mfproofs.terms.tree import ONE, Array, Expr, Fold, MatrixOp, Member, Rel, ne

_MOST_TERMS = 4


def invertibility(statement: Expr, matrix: Array, scope: Scope) -> Reason | None:
    """Why a determinant is not 0, where definiteness does not say."""
    for name, values in _ways_to_be_invertible(matrix, scope):
        with suppress(Inapplicable):
            if statement in concluded(instance := matrix_instance(name, **values), scope):
                return by(instantiation, instance)
    return None


def _ways_to_be_invertible(matrix: Array, scope: Scope) -> Iterator[tuple[str, Mapping[str, Expr]]]:
    if membership(matrix, Grade.DEFINITE) in scope.facts:
        return
    if blocks := as_blocks(matrix, scope):
        yield from ((f"invertible_by_{key}_block", {"M": matrix, **blocks}) for key in ("first", "second"))
    facts = [fact for fact in scope.facts if not fact.free.isdisjoint(matrix.body.free)]
    stated = [node for fact in facts if isinstance(fact, Rel) for node in fact.children if isinstance(node, MatrixOp)]
    if any(node.name == "rank" for node in stated):
        yield "full_rank", {"M": matrix}
    if any(isinstance(fact, Rel) and Fold in fact.kinds and fact.free == matrix.free for fact in facts):
        base, left, right = low_rank_part(normal_matrix(matrix, scope)) or (matrix, matrix, matrix)
        if size_of(right) is ONE:
            vectors = {"u": first_column(left), "v": first_column(transpose(right))}
            yield "invertible_update_of_rank_one", {"M": matrix, "B": base, **vectors}
    known = [node.args[0] for node in stated if node.name == "det"]
    known += [fact.element for fact in facts if isinstance(fact, Member) and fact.space == "positive_definite"]
    others = [other for other in known if isinstance(other, Array) and other is not matrix]
    if others:
        algebra = Algebra(scope, [matrix])
        yield from (("invertible_factor", values) for values in _multiples(matrix, others, algebra))
        assumed = [other for other in others if len(algebra.read(other).terms) > 1]
        yield from (("invertible_update", values) for values in updates(matrix, assumed, algebra))


def _multiples(matrix: Array, others: Sequence[Array], algebra: Algebra) -> Iterator[dict[str, Expr]]:
    """Of `others`, those that the equations make a product with this matrix as a square factor."""
    own, *forms = map(algebra.read, (matrix, *others))
    if len(own.terms) == 1:
        algebra.complete(own, *forms)
        [part] = own.terms
        for other, form in zip(others, (algebra.simplified(form)[0] for form in forms), strict=True):
            for word, scale in form.terms.items() if len(form.terms) == 1 else ():
                for start in (k for k in range(len(word)) if word[k : k + len(part)] == part):
                    before = algebra.matrix(word[:start], own.rows)._replace(terms={word[:start]: scale})
                    after = algebra.matrix(word[start + len(part) :], own.rows)
                    yield {"M": other, "A": matrix, "B": algebra.array(before), "C": algebra.array(after)}


def updates(matrix: Array, others: Sequence[Array], algebra: Algebra) -> Iterator[dict[str, Expr]]:
    """The ways in which one of `others` is the small matrix of this one, read as `B + U @ C @ V`."""
    whole = algebra.read(matrix)
    for word, scale in whole.terms.items() if others and 1 < len(whole.terms) <= _MOST_TERMS else ():
        base = whole._replace(terms={other: c for other, c in whole.terms.items() if other != word})
        if not (inverse_of_base := inverse_of(algebra.array(base), algebra)):
            continue
        for (left, middle, right), other in product(_cuts(word), others):
            size = algebra.letters[left[-1]].columns if left else whole.rows
            form, inner = algebra.read(other), algebra.matrix(middle, size)
            if form.rows is size is inner.columns and (inverse_of_inner := inverse_of(algebra.array(inner), algebra)):
                u, v = algebra.matrix(left, size)._replace(terms={left: scale}), algebra.matrix(right, size)
                if multiple := ratio(form, plus(inverse_of_inner, times(v, inverse_of_base, u)), algebra):
                    arrays = dict(zip("BUCV", map(algebra.array, (base, u, inner, v)), strict=True))
                    yield {"M": matrix, "N": other, "c": tree_of(multiple), **arrays}


def _cuts(word: Word) -> Iterator[tuple[Word, Word, Word]]:
    """A word in three parts, of which the middle one has at most one letter."""
    for length in (1, 0):
        yield from ((word[:k], word[k : k + length], word[k + length :]) for k in range(len(word) - length + 1))


def inverse_of(array: Array, algebra: Algebra) -> Matrix | None:
    """The inverse, if the scope grants that there is one."""
    matrix = algebra.read(array)
    if set(matrix.terms) == {()}:
        scale = algebra.reciprocal(matrix.terms[()])
        return matrix._replace(terms={(): scale}) if scale else None
    return algebra.read(inverse(array)) if algebra.scope.holds(ne(det(array), 0)) else None


def ratio(first: Matrix, second: Matrix, algebra: Algebra) -> Poly | None:
    """The number by which the second matrix is multiplied to give the first."""
    algebra.complete(first, second)
    first, second = algebra.simplified(first)[0], algebra.simplified(second)[0]
    if first.terms and first.terms.keys() == second.terms.keys():
        word = next(iter(first.terms))
        if reciprocal := algebra.reciprocal(second.terms[word]):
            scale = scaled({(): first.terms[word]}, reciprocal)[()]
            return None if plus(first, second, -scale).terms else scale
    return None
