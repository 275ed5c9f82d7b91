"""Puts simpler terms in a claim: for a function of a whole matrix by a theorem, and for a sum by matrix algebra."""

from collections.abc import Iterator
from itertools import product
from typing import cast

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.linear_algebra.as_numbers import Candidate, conclusions
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices.structure import as_blocks
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.alphabet import Matrix, times, tree_of
from mfproofs.side_conditions.words.determinants import updates
from mfproofs.side_conditions.words.equations import has_products
from mfproofs.terms.tree import Array, Call, Div, Expr, Fold, Index, MatrixOp, Pow, Rel, eq, lift


def whole_matrix_terms(tree: Expr) -> list[MatrixOp]:
    """The numbers made of whole matrices that stand in a tree outside every sum."""
    if isinstance(tree, MatrixOp):
        return [tree]
    children = () if isinstance(tree, (Fold, Index)) or MatrixOp not in tree.kinds else tree.children
    return list(dict.fromkeys(term for child in children for term in whole_matrix_terms(child)))


def matrix_of(term: MatrixOp) -> Array:
    return cast(Array, term.args[0])


def by_formula(goal: Goal, search: Search) -> Iterator[Reduction]:
    """For a determinant, an eigenvalue, a norm or a rank: through blocks, orthogonal factors or a smaller matrix."""
    terms = whole_matrix_terms(goal.claim) if isinstance(goal.claim, Rel) and is_pointwise(goal.claim) else []
    scope = scope_of(goal.facts)
    for term in sorted(terms, key=lambda term: -term.size):
        matrix = matrix_of(term)
        others = [matrix_of(other) for other in terms if other is not term and other.name == term.name == "det"]
        for name, values in _formulas(term.name, matrix, others, scope):
            for equation, reason in conclusions([(name, {"M": matrix, **values})], scope).items():
                scope.reasons.setdefault(equation, reason)
                yield _replacing(goal, *equation.children)


def _formulas(name: str, matrix: Array, others: list[Array], scope: Scope) -> Iterator[Candidate]:
    if name == "det" and (blocks := as_blocks(matrix, scope)):
        keys = ("det_of_triangular_blocks", "det_by_first_block", "det_by_second_block")
        yield from ((key, blocks) for key in keys)
        return
    has_equations = has_products(matrix.body, scope.facts)
    if others or has_equations:
        algebra = Algebra(scope, [matrix, *others])
        if has_equations:
            yield from _by_equations(name, algebra.read(matrix), algebra)
        for values in updates(matrix, others, algebra):
            yield "det_of_update", {key: value for key, value in values.items() if key != "M"}


def _by_equations(name: str, matrix: Matrix, algebra: Algebra) -> Iterator[Candidate]:
    algebra.complete(matrix)
    form, _ = algebra.simplified(matrix)
    if not _is_diagonal(form, algebra):
        frames = [each for k in range(len(algebra.letters)) if _is_orthonormal(each := algebra.matrix((k,)), algebra)]
        for u, v in product(frames, repeat=2):
            if (u.rows, v.rows) == (form.rows, form.columns) and (u == v or name in ("operator_norm", "rank")):
                inner, _ = algebra.simplified(times(algebra.transposed(u), form, v))
                if _is_diagonal(inner, algebra):
                    sides = {"U": u, "V": v} if name in ("operator_norm", "rank") else {"U": u}
                    yield f"{name}_of_rotated", {key: algebra.array(m) for key, m in {"A": inner, **sides}.items()}
    is_shorter = (len(form.terms), len(matrix.terms)) == (1, 1) or len(form.terms) < len(matrix.terms)
    if name == "det" and form.terms.keys() != matrix.terms.keys() and is_shorter:
        yield "det_of_equal", {"A": algebra.array(form)}


def _is_diagonal(matrix: Matrix, algebra: Algebra) -> bool:
    return all(algebra.letters[letter].is_diagonal for word in matrix.terms for letter in word)


def _is_orthonormal(matrix: Matrix, algebra: Algebra) -> bool:
    gram = times(algebra.transposed(matrix), matrix)
    return bool(matrix.rows and matrix.columns) and algebra.simplified(gram)[0].terms == {(): Poly.constant(1)}


def by_simpler_sums(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Each side, and each argument of a function, in the form that the equations give it, if fewer sums are left."""
    claim, scope = goal.claim, scope_of(goal.facts)
    if not (isinstance(claim, Rel) and Fold in claim.kinds and is_pointwise(claim) and has_products(claim, goal.facts)):
        return
    algebra = Algebra(scope, [claim])
    numbers = {part: algebra.number_of(part) for part in _polynomials(claim)}
    algebra.complete(*numbers.values())
    forms = {part: algebra.simplified(number) for part, number in numbers.items()}
    before, after = ({a for n in each for a in n.atoms} for each in (numbers.values(), (n for n, _ in forms.values())))
    step: Reduction | None = None
    for old, (form, uses) in forms.items() if len(after) < len(before) else ():
        if uses and old in (current := step.premises[-1] if step else goal).claim.walk():
            new = tree_of(form)
            scope.reasons.setdefault(eq(old, new), algebra.reason(Array((), old - new), uses))
            step = chained(step, _replacing(current, old, new)) if step else _replacing(current, old, new)
    yield from [step] if step else ()


def _polynomials(tree: Expr) -> list[Expr]:
    """The largest polynomials in sums: the sides of a relation, and the arguments of the functions in those."""
    if Fold not in tree.kinds or isinstance(tree, (Fold, Index, MatrixOp)):
        return []
    is_function = isinstance(tree, (Rel, Call)) or (isinstance(tree, Pow) and tree.exponent is not lift(2))
    own = tree.children if is_function else tree.children[1:] if isinstance(tree, Div) else ()
    inner = [part for child in tree.children for part in _polynomials(child)]
    return [*inner, *(part for part in own if Fold in part.kinds)]


def _replacing(goal: Goal, old: Expr, new: Expr) -> Reduction:
    """The goal with one term for another that the scope grants it equal to. The equation does not stay as a fact."""
    step = rules.substitution(goal, old, new)
    kept = [fact for fact in step.premises[-1].facts if fact is not eq(old, new)]
    return chained(step, rules.weakening(step.premises[-1], kept))
