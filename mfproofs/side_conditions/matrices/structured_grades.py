"""The statements by which a matrix is definite through its factors, its blocks, or a larger matrix."""

from collections.abc import Iterator
from typing import cast

from mfproofs.kernel.algebra.matrices import normal_matrix
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.arithmetic import complement
from mfproofs.side_conditions.matrices.squares import Grade, Grader
from mfproofs.side_conditions.matrices.structure import as_blocks, as_kronecker
from mfproofs.terms.entries import indices_of, size_of
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import ZERO, Array, Expr, Index, MatrixOp, Member

Candidate = tuple[str, Grade, dict[str, Expr]]
"""A statement's name, with a gap for the word of the grade that it would give, and its values."""


def by_factors(matrix: Array, scope: Scope, grade_of: Grader) -> Iterator[Candidate]:
    for kind, parts in as_kronecker(matrix, scope):
        if kind == "kronecker":
            grade = min(grade_of(cast(Array, factor), scope) for factor in parts.values())
        else:
            (which, *axes), entry = rebind(cast(Array, parts["X"]).loops, cast(Array, parts["X"]).body, scope.names)
            grade = grade_of(Array(tuple(axes), entry), scope.under([which]))
        yield f"{{}}_{kind}", grade, parts


def by_parts(matrix: Array, scope: Scope, grade_of: Grader) -> Iterator[Candidate]:
    if blocks := as_blocks(matrix, scope):
        values: dict[str, Expr] = {**blocks}
        if normal_matrix(blocks["B"], scope).body is ZERO:
            yield "{}_diagonal_blocks", min(grade_of(blocks[name], scope) for name in "AD"), values
        for key, order in (("first", "ABCD"), ("second", "DCBA")):
            if grade_of(blocks[order[0]], scope) is Grade.DEFINITE:
                yield f"{{}}_by_{key}_block", grade_of(complement(*map(blocks.__getitem__, order)), scope), values
    yield from _as_submatrix(matrix, scope)
    yield from _as_gram_matrix(matrix, scope)


def _as_submatrix(matrix: Array, scope: Scope) -> Iterator[Candidate]:
    for fact in scope.facts if isinstance(matrix.body, Index) else ():
        match fact:
            case Member(Array(body=Index(base)) as whole, space) if base is matrix.body.children[0]:
                if size_of(whole) is not size_of(matrix):
                    start = scope.root.normal(matrix.body.children[-1] - indices_of(matrix.loops)[1]).tree
                    grade = Grade.DEFINITE if space == "positive_definite" else Grade.SEMIDEFINITE
                    yield "{}_submatrix", grade, {"A": whole, "a": start}


def _as_gram_matrix(matrix: Array, scope: Scope) -> Iterator[Candidate]:
    """Of a matrix whose rank is assumed."""
    facts = (fact for fact in scope.facts if MatrixOp in fact.kinds)
    for node in (node for fact in facts for node in fact.children):
        if isinstance(node, MatrixOp) and node.name == "rank" and node.free <= matrix.free:
            yield from ((name, Grade.DEFINITE, {"A": node.args[0]}) for name in ("{}_gram", "{}_outer_gram"))
