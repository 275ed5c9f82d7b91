"""Which matrices are definite, and the signs that follow. Whatever is found, the scope grants from then on.

>>> from mfproofs.language.reader import read
>>> from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
>>> problem = read("X.T @ S @ X", "S in positive_definite(n), X in reals(n, d)", statement=False)
>>> grade_of(lowered(problem.claim, problem), scope_of(lowered_facts(problem))).name
'SEMIDEFINITE'
"""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import cast

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.elementary import orientation
from mfproofs.kernel.algebra.matrices import normal_matrix, small
from mfproofs.kernel.algebra.rewriting import in_range, index_terms
from mfproofs.kernel.consequences import Granted, Specialisation
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.arithmetic import polynomial_arithmetic
from mfproofs.kernel.rules.folds import Loops
from mfproofs.kernel.rules.logic import inspection
from mfproofs.kernel.rules.matrices import Square, sum_of_squares
from mfproofs.kernel.rules.theorems import Instance, concluded
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.matrices import structured_grades
from mfproofs.side_conditions.matrices.arithmetic import (
    are_equal,
    capacitance,
    det,
    diagonal,
    first_column,
    identity,
    inverse,
    inverse_of,
    inverted,
    product,
    transpose,
)
from mfproofs.side_conditions.matrices.splitting import factorisations, is_delta, is_symmetric, summands, updates
from mfproofs.side_conditions.matrices.squares import Grade, as_square, sign_of
from mfproofs.side_conditions.matrices.theory import by_statement, matrix_instance
from mfproofs.side_conditions.plans import Reason, by
from mfproofs.terms.entries import at, indices_of, shape_of, size_of, tabulated, within
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    Add,
    Array,
    Div,
    Expr,
    Fold,
    FunctionSymbol,
    Index,
    Loop,
    MatrixOp,
    Member,
    Mul,
    add,
    lift,
    ne,
)
from mfproofs.terms.work import spend

_WORDS = {Grade.SEMIDEFINITE: "semidefinite", Grade.DEFINITE: "definite"}


def membership(matrix: Array, grade: Grade) -> Member:
    return Member(matrix, f"positive_{_WORDS[grade]}", (size_of(matrix),))


def reason_for(statement: Member, matrix: Array, scope: Scope) -> Reason | None:
    """Why a matrix is definite, or semidefinite."""
    if statement.space == "positive_definite" and not scope.outside(matrix):
        grade = grade_of(matrix, scope)
        if grade is Grade.SEMIDEFINITE and scope.holds(ne(det(matrix), 0)):
            return by_statement("invertible_semidefinite", M=matrix)
        if grade is Grade.UNKNOWN and (size := small(size_of(matrix))):
            return _by_leading_minors(matrix, size, scope)
    grade_of(matrix, scope)
    return scope.reasons.get(statement)


def is_definite(matrix: Array, scope: Scope) -> bool:
    """True only if the matrix is symmetric and positive definite wherever it is defined."""
    return scope.holds(membership(matrix, Grade.DEFINITE))


def grade_of(matrix: Array, scope: Scope) -> Grade:
    if outer := scope.outside(matrix):
        return grade_of(matrix, outer)
    if membership(matrix, Grade.DEFINITE) in scope.facts:
        return _granted(matrix, Grade.DEFINITE, by(inspection), scope)
    by_parts = _first_met(matrix, structured_grades.by_parts(matrix, scope, grade_of), scope)
    return by_parts or _directly(matrix, scope, scope.is_describing) or _as_update(matrix, scope, scope.is_describing)


def sign_of_atom(atom: Expr, scope: Scope) -> tuple[Grade, Reason] | None:
    """Whether a determinant, a diagonal entry or a sum is positive, or at least 0, for reasons of definiteness."""
    is_assumed = any(Array in fact.kinds and FunctionSymbol not in fact.kinds for fact in scope.facts)
    match atom:
        case MatrixOp("det", (Array() as matrix,)):
            if grade := grade_of(matrix, scope):
                return grade, by_statement(f"det_of_{_WORDS[grade]}", M=matrix)
            return _without_a_factor(matrix, scope)
        case MatrixOp("eigmin" | "eigmax" as name, (Array() as matrix,)) if grade := grade_of(matrix, scope):
            return grade, by_statement(f"{name}_of_{_WORDS[grade]}", M=matrix)
        case MatrixOp("operator_norm", (Array() as matrix,)):
            if shape_of(matrix)[0] is shape_of(matrix)[1] and scope.holds(ne(det(matrix), 0)):
                return Grade.DEFINITE, by_statement("norm_of_invertible", M=matrix)
            return Grade.SEMIDEFINITE, by_statement("sign_of_operator_norm", M=matrix)
        case Index(base, (*outer, i, j)) if i is j and (is_assumed or inverted(atom)):
            for size in itertools.islice(_sizes_of(i, atom, scope), 1):
                matrix = tabulated((size, size), lambda *ks: Index(base, (*outer, *ks)), [atom])
                if grade := grade_of(matrix, scope):
                    return grade, by_statement(f"diagonal_of_{_WORDS[grade]}", M=matrix, i=i)
        case Fold("sum") if is_assumed or MatrixOp in atom.kinds or sum(isinstance(p, Loop) for p in atom.walk()) > 2:
            if (square := as_square(atom, (), scope, grade_of)) and _are_accepted([square], atom >= 0, scope):
                return _grade([square]), by(sum_of_squares, [square])
    return None


def leading_minors(statement: Member) -> Iterator[Instance]:
    """What z3 is told of a small matrix that may be definite."""
    match statement:
        case Member(Array() as matrix, "positive_definite"):
            for size in range(small(size_of(matrix)) or 0):
                yield matrix_instance("leading_minor", M=matrix, m=lift(size + 1))


def _granted(matrix: Array, grade: Grade, reason: Reason, scope: Scope) -> Grade:
    while outer := scope.outside(matrix):
        scope = outer
    scope.reasons.setdefault(membership(matrix, grade), reason)
    scope.reasons.setdefault(membership(matrix, Grade.SEMIDEFINITE), by_statement("definite_is_semidefinite", M=matrix))
    return grade


def _by(name: str, grade: Grade, matrix: Array, scope: Scope, **values: Expr) -> Grade:
    """The grade, if there is one, by the statement whose name has its word in the gap."""
    return grade and _granted(matrix, grade, by_statement(name.format(_WORDS[grade]), M=matrix, **values), scope)


def _first_met(matrix: Array, candidates: Iterable[structured_grades.Candidate], scope: Scope) -> Grade:
    for name, grade, values in candidates:
        with suppress(Inapplicable):
            if grade and concluded(matrix_instance(name.format(_WORDS[grade]), M=matrix, **values), scope):
                return _by(name, grade, matrix, scope, **values)
    return Grade.UNKNOWN


@lru_cache(maxsize=1 << 10)
def _directly(matrix: Array, scope: Scope, is_describing: bool) -> Grade:
    """The best grade of the entry, as it stands and in normal form, term by term and whole.

    A scope that is describing grants less, so what it finds is remembered apart.
    """
    if shape_of(matrix) != (size_of(matrix),) * 2:
        return Grade.UNKNOWN
    axes, entry = opened(matrix.loops, matrix.body, scope)
    claim = membership(matrix, Grade.SEMIDEFINITE)

    def in_either_form(part: Expr) -> list[Square]:
        if _grade(squares := _of_entry(part, axes, scope)) is Grade.DEFINITE:
            return squares
        terms = [term.matrix.body for term in summands(Array(axes, scope.under(axes).normal(part).tree))] or [ZERO]
        return max(squares, _joined(_of_entry(term, axes, scope) for term in terms), key=_grade)

    squares = _joined(map(in_either_form, entry.terms)) if isinstance(entry, Add) else []
    if _grade(squares) is not Grade.DEFINITE:
        squares = max(squares, in_either_form(entry), key=_grade)
    if squares and _are_accepted(squares, claim, scope):
        return _granted(matrix, _grade(squares), by(sum_of_squares, squares), scope)
    return _by_dominance(matrix, scope)


def _grade(squares: list[Square]) -> Grade:
    return Grade.DEFINITE if any(square.is_definite for square in squares) else Grade(bool(squares))


def _joined(parts: Iterable[list[Square]]) -> list[Square]:
    """The squares of all the parts, or none if one part has none."""
    squares = []
    for part in parts:
        if not part:
            return []
        squares += part
    return squares


def _are_accepted(squares: list[Square], claim: Expr, scope: Scope) -> bool:
    """Equal sums may have different normal forms, so the kernel's rule is tried before anything is granted."""
    with suppress(Inapplicable):
        sum_of_squares(Goal(claim, scope.facts), scope, squares)
        return True
    return False


def _of_entry(entry: Expr, axes: Loops, scope: Scope) -> list[Square]:
    spend(30)
    matrix = Array(axes, entry)
    if known := _assumed(matrix, scope) or _of_known_form(matrix, scope):
        return [Square((), (), ONE, ONE, ((0, known[0]),), known[1] is Grade.DEFINITE)]
    if isinstance(entry, Add) and (squares := _joined(_of_entry(term, axes, scope) for term in entry.terms)):
        return squares
    square = as_square(entry, axes, scope, grade_of)
    return [square] if square else []


def _assumed(matrix: Array, scope: Scope) -> tuple[Array, Grade] | None:
    """The same matrix as a fact writes it, perhaps at some values of that fact's indices, and its grade there."""
    for fact in scope.parts:
        if isinstance(fact.statement, Member) and isinstance(fact.statement.element, Array):
            grade = Grade.DEFINITE if fact.statement.space == "positive_definite" else Grade.SEMIDEFINITE
            for values in itertools.product(index_terms(matrix), repeat=len(fact.loops)):
                binding = {loop.index.name: value for loop, value in zip(fact.loops, values, strict=True)}
                known, reached = cast(Array, substitute(fact.statement.element, binding)), in_range(fact.loops, binding)
                is_same = known.free & matrix.free - size_of(known).free and are_equal(known, matrix, scope)
                if is_same and scope.holds(reached):
                    told = [Specialisation(fact.assumption, fact.position, values), Granted(reached)]
                    reason = by(polynomial_arithmetic, told, "smt") if fact.loops else by(inspection)
                    return known, _granted(known, grade, reason, scope)
    return None


def _of_known_form(matrix: Array, scope: Scope) -> tuple[Array, Grade] | None:
    (i, j), grade = indices_of(matrix.loops), Grade.UNKNOWN
    if any(is_delta(factor, i, j) for factor in _factors(matrix.body)):
        entries = Array(matrix.loops[:1], substitute(matrix.body, {j.name: i}))
        sign = sign_of(entries.body, scope.under(entries.loops))
        grade = _by("{}_diagonal", sign, matrix, scope, d=entries)
    elif (inner := inverse_of(matrix)) and grade_of(inner, scope):
        grade = _by("{}_inverse", Grade.DEFINITE, matrix, scope, A=inner)
    else:
        grade = _first_met(matrix, structured_grades.by_factors(matrix, scope, grade_of), scope)
    return (matrix, grade) if grade else None


def _factors(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Mul(parts):
            yield from (factor for part in parts for factor in _factors(part))
        case Div(above) | Fold("sum", _, above):
            yield from _factors(above)
        case _:
            yield expr


def _by_dominance(matrix: Array, scope: Scope) -> Grade:
    """A diagonal that outweighs the rows of a symmetric matrix of one sign, as in a graph's Laplacian."""
    form = normal_matrix(matrix, scope)
    loops, entry = opened(form.loops, form.body, scope)
    (row, column), terms = loops, summands(Array(loops, entry))
    main, rest = (add(term.matrix.body for term in terms if term.is_diagonal is kind) for kind in (True, False))
    if Fold not in main.kinds or not is_symmetric(form, scope) or not (sign := orientation(rest, scope.under(loops))):
        return Grade.UNKNOWN
    grade = sign_of(Fold("sum", (column,), main - sign * rest), scope.under([row]))
    parts = {"d": diagonal(Array(loops, main)), "W": Array(loops, sign * rest), "s": lift(sign)}
    return _by("{}_by_dominance", grade, matrix, scope, **parts)


@lru_cache(maxsize=1 << 10)
def _as_update(matrix: Array, scope: Scope, is_describing: bool) -> Grade:
    """The grade of a symmetric `B + U @ V` with `B` definite, such as a Schur complement."""
    form = normal_matrix(matrix, scope)
    if len(summands(form)) < 2 or not is_symmetric(form, scope):
        return Grade.UNKNOWN
    for base, left, right in updates(form):
        size, inner = size_of(right), capacitance(base, left, right)
        scales = [other for other in _inverted_in(right) if size_of(other) is size]
        scales += [] if size is size_of(form) else [identity(size)]
        if scales and _directly(base, scope, is_describing) is Grade.DEFINITE and scope.holds(conditions(inner)):
            if size is ONE:
                grade = sign_of(scope.normal(at(inner, ZERO, ZERO)).tree, scope)
                u, v = first_column(left), first_column(transpose(right))
                return _by("{}_update_of_rank_one", grade, matrix, scope, B=base, u=u, v=v)
            for scale in scales:
                cleared = normal_matrix(product(scale, inner), scope)
                if (grade := _directly(cleared, scope, is_describing)) and is_definite(scale, scope):
                    return _by("{}_update", grade, matrix, scope, B=base, U=left, V=right, R=scale, N=cleared)
    return Grade.UNKNOWN


def _inverted_in(matrix: Array) -> list[Array]:
    return [other for other in dict.fromkeys(map(inverted, matrix.walk())) if other and other.free <= matrix.free]


def _by_leading_minors(matrix: Array, size: int, scope: Scope) -> Reason | None:
    name, values = ("sylvester_criterion", {"m": lift(size - 1)}) if size > 1 else ("definite_of_size_one", {})
    is_met = is_symmetric(matrix, scope) and concluded(matrix_instance(name, M=matrix, **values), scope)
    return by_statement(name, M=matrix, **values) if is_met else None


def _without_a_factor(matrix: Array, scope: Scope) -> tuple[Grade, Reason] | None:
    """Dividing by a definite matrix keeps the sign of a determinant, and makes `I + A @ B` symmetric."""
    terms = summands(form := normal_matrix(matrix, scope))
    for term in terms if len(terms) == 2 and any(term.is_diagonal for term in terms) else ():
        for left, _ in factorisations(term):
            if shape_of(left) == shape_of(form) and _directly(left, scope, scope.is_describing) is Grade.DEFINITE:
                rest = normal_matrix(product(inverse(left), form), scope)
                grade = grade_of(rest, scope)
                if not grade:
                    return None
                return grade, by_statement(f"det_of_{_WORDS[grade]}_factors", M=matrix, A=left, B=rest)
    return None


def _sizes_of(index: Expr, entry: Expr, scope: Scope) -> Iterator[Expr]:
    """The sizes of the matrices at hand that have a row of this index."""
    known = (node for tree in (entry, *scope.facts) if Array in tree.kinds for node in tree.walk())
    sizes = (size_of(node) for node in known if isinstance(node, Array) and node.free & entry.free)
    return (size for size in dict.fromkeys(sizes) if scope.holds(within([index], (size,))))
