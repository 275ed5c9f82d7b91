"""Positive definiteness, by its closure rules, and the signs that follow from it.

Call an expression in two sets of indices a kernel if it is a positive semidefinite matrix in them. `u(i) * u(j)` is
one, and so are sums of kernels, their products (Schur's theorem), and their sums over a pair of indices. A kernel in
no indices at all is a number that is not negative. That covers Gram matrices, congruences, quadratic forms and traces.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import combinations, product

from mfproofs.kernel.algebra import matrices
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.elementary import orientation
from mfproofs.kernel.algebra.matrices import (
    are_equal,
    capacitance,
    det,
    factorisations,
    inverted,
    is_delta,
    is_symmetric,
    normal_matrix,
    shape_of,
    small,
    summands,
    updates,
)
from mfproofs.kernel.algebra.rewriting import in_range, index_terms, over_ranges
from mfproofs.terms.entries import at, free_in, indices_of, size_of, tabulated, within
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Array,
    Div,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Member,
    Mul,
    Rel,
    add,
    all_of,
    lift,
    mul,
    ne,
)
from mfproofs.terms.work import spend

_MOST_LOOPS = 7

Pair = tuple[Loop, Loop]


class Grade(IntEnum):
    UNKNOWN = 0
    SEMIDEFINITE = 1
    DEFINITE = 2


def is_definite(matrix: Array, context: Context) -> bool:
    """True only if the matrix is symmetric and positive definite wherever it is defined."""
    if (grade := grade_of(matrix, context)) is Grade.SEMIDEFINITE:
        return context.holds(ne(det(matrix), 0))
    minors = leading_minors(matrix) if grade is Grade.UNKNOWN else ()
    return bool(grade or (minors and is_symmetric(matrix, context) and context.holds(all_of(minors))))


def leading_minors(matrix: Array) -> tuple[Expr, ...]:
    """Sylvester's criterion for a symmetric matrix, if it is small."""
    count = small(size_of(matrix)) or 0
    return tuple(det(tabulated((lift(k + 1),) * 2, lambda *ks: at(matrix, *ks), [matrix])) > 0 for k in range(count))


def grade_of_number(atom: Expr, context: Context) -> Grade:
    """Whether a determinant, a diagonal entry or a sum is positive, or at least 0, for reasons of definiteness."""
    is_assumed = any(Array in fact.kinds for fact in context.facts)
    match atom:
        case MatrixOp("det", (Array() as matrix,)):
            return grade_of(matrix, context) or _without_a_factor(matrix, context)
        case Index(base, (*outer, i, j)) if i is j and (is_assumed or inverted(atom)):
            for size in _sizes_of(i, atom, context):
                matrix = tabulated((size, size), lambda *ks: Index(base, (*outer, *ks)), [atom])
                return grade_of(matrix, context)
        case Fold("sum") if is_assumed or MatrixOp in atom.kinds or sum(isinstance(p, Loop) for p in atom.walk()) > 2:
            return _of_product(atom, (), context)
    return Grade.UNKNOWN


def _without_a_factor(matrix: Array, context: Context) -> Grade:
    """Dividing by a definite matrix keeps the sign of a determinant, and makes `I + A @ B` symmetric."""
    terms = summands(matrix := normal_matrix(matrix, context))
    for term in terms if len(terms) == 2 and any(term.is_diagonal for term in terms) else ():
        for left, _ in factorisations(term):
            if shape_of(left) == shape_of(matrix) and _directly(left, context) is Grade.DEFINITE:
                return grade_of(normal_matrix(matrices.product(matrices.inverse(left), matrix), context), context)
    return Grade.UNKNOWN


def grade_of(matrix: Array, context: Context) -> Grade:
    return _directly(matrix, context) or _as_update(matrix, context)


def _directly(matrix: Array, context: Context) -> Grade:
    """The best grade of the entry, as it stands and in normal form, term by term and whole."""
    (row, column), entry = opened(matrix.loops, matrix.body, context)
    if row.stop is not column.stop and context.normal(row.stop - column.stop):
        return Grade.UNKNOWN
    pair, inside = (row, column), context.under((row, column))

    def in_either_form(part: Expr) -> Grade:
        if (grade := _of_entry(part, pair, inside)) is Grade.DEFINITE:
            return grade
        terms = summands(Array(pair, inside.normal(part).tree))
        return max(grade, _of_sum(_of_entry(term.matrix.body, pair, inside) for term in terms))

    grade = _of_sum(map(in_either_form, entry.terms)) if isinstance(entry, Add) else Grade.UNKNOWN
    return grade if grade is Grade.DEFINITE else max(grade, in_either_form(entry)) or _by_dominance(matrix, context)


def _by_dominance(matrix: Array, context: Context) -> Grade:
    """A diagonal that outweighs the rows of a symmetric matrix of one sign, as in a graph's Laplacian."""
    form = normal_matrix(matrix, context)
    loops, entry = opened(form.loops, form.body, context)
    (row, column), terms = loops, summands(Array(loops, entry))
    diagonal, rest = (add(term.matrix.body for term in terms if term.is_diagonal is kind) for kind in (True, False))
    if Fold not in diagonal.kinds or not is_symmetric(form, context):
        return Grade.UNKNOWN
    if not (sign := orientation(rest, context.under(loops))):
        return Grade.UNKNOWN
    return _sign(Fold("sum", (column,), diagonal - sign * rest), context.under([row]))


def _as_update(matrix: Array, context: Context) -> Grade:
    """The grade of a symmetric `B + U @ V` with `B` definite, such as a Schur complement.

    Its eigenvalues have the signs of those of `I + V @ inv(B) @ U`, or are positive. Those, in turn, keep their signs
    when a definite matrix multiplies it, which may clear an inverse.
    """
    matrix = normal_matrix(matrix, context)
    if len(summands(matrix)) < 2 or not is_symmetric(matrix, context):
        return Grade.UNKNOWN
    for base, left, right in updates(matrix):
        size, inner = size_of(right), capacitance(base, left, right)
        scales = [other for other in _inverted_in(right) if size_of(other) is size]
        scales += [] if size is size_of(matrix) else [matrices.identity(size)]
        if scales and _directly(base, context) is Grade.DEFINITE and context.holds(conditions(inner)):
            if size is ONE:
                return _sign(context.normal(at(inner, ZERO, ZERO)).tree, context)
            for scale in scales:
                cleared = normal_matrix(matrices.product(scale, inner), context)
                if (grade := _directly(cleared, context)) and is_definite(scale, context):
                    return grade
    return Grade.UNKNOWN


def _inverted_in(matrix: Array) -> list[Array]:
    return [other for other in dict.fromkeys(map(inverted, matrix.walk())) if other and other.free <= matrix.free]


def _sizes_of(index: Expr, entry: Expr, context: Context) -> Iterator[Expr]:
    """The sizes of the matrices at hand that have a row of this index."""
    known = (node for tree in (entry, *context.facts) if Array in tree.kinds for node in tree.walk())
    sizes = (size_of(node) for node in known if isinstance(node, Array) and node.free & entry.free)
    return (size for size in dict.fromkeys(sizes) if context.holds(within([index], (size,))))


def _of_entry(entry: Expr, pair: Pair, inside: Context) -> Grade:
    spend(30)
    i, j = indices_of(pair)
    if is_delta(entry, i, j) or _is_assumed(Array(pair, entry), inside):
        return Grade.DEFINITE
    if (inner := inverted(entry)) and {*entry.children[1:]} == {i, j} and inner.free.isdisjoint(free_in(i, j)):
        is_whole = not inside.normal(size_of(inner) - pair[0].stop) and pair[0].start is ZERO
        return Grade.DEFINITE if is_whole and grade_of(inner, inside) else Grade.UNKNOWN
    if isinstance(entry, Add) and (grade := _of_sum(_of_entry(term, pair, inside) for term in entry.terms)):
        return grade
    return _of_product(entry, (pair,), inside)


def _of_sum(grades: Iterable[Grade]) -> Grade:
    best = Grade.SEMIDEFINITE
    for grade in grades:
        if not grade:
            return grade
        best = max(best, grade)
    return best


def _is_assumed(matrix: Array, context: Context) -> bool:
    for fact in context.facts:
        for loops, part in over_ranges(fact, context.names | matrix.free) if Array in fact.kinds else ():
            if isinstance(part, Member) and isinstance(part.element, Array):
                for values in product(index_terms(matrix), repeat=len(loops)):
                    binding = {loop.index.name: value for loop, value in zip(loops, values, strict=True)}
                    known = substitute(part.element, binding)
                    assert isinstance(known, Array)
                    is_same = known.free & matrix.free - size_of(known).free and are_equal(known, matrix, context)
                    if is_same and context.holds(in_range(loops, binding)):
                        return True
    return False


def _of_product(expr: Expr, pairs: tuple[Pair, ...], context: Context) -> Grade:
    """The best grade over the ways to pair off the indices of the sums in a product."""
    loops, factors, inside = _flattened(expr, free_in(*(loop.index for pair in pairs for loop in pair)), context)
    if len(loops) > _MOST_LOOPS or (factors == [expr] and pairs and _touches_both(expr, pairs[0])):
        return Grade.UNKNOWN
    for i, j in map(indices_of, pairs):
        if any(is_delta(factor, i, j) for factor in factors):
            return _sign(substitute(expr, {j.name: i}), context)
    grades = (_of_pairing(factors, loops, pairs, inner, inside) for inner in _pairings(loops) if pairs or inner)
    grade = next(filter(None, grades), Grade.UNKNOWN)
    # Only the context outside the loops can say that they have terms: inside, that is taken for granted.
    may_be_empty = grade is Grade.DEFINITE and not context.holds(all_of(loop.stop > 0 for loop in loops))
    return Grade.SEMIDEFINITE if may_be_empty else grade


def _flattened(expr: Expr, running: frozenset[str], context: Context) -> tuple[tuple[Loop, ...], list[Expr], Context]:
    """A product of sums, as one sum of a product. Sums that no running index reaches stay closed."""
    loops, factors, waiting = tuple[Loop, ...](), [], [expr]
    while waiting:
        match node := waiting.pop():
            case Mul(parts):
                waiting += parts
            case Div(above, below) if above is not ONE:
                waiting += [above, 1 / below]
            case Fold("sum", own, body) if (node is expr or node.free & running) and _is_box(own, running):
                own, body = opened(own, body, context)
                loops, running, context = loops + own, running | free_in(*indices_of(own)), context.under(own)
                waiting.append(body)
            case _:
                factors.append(node)
    return *_contracted(loops, factors), context


def _contracted(loops: tuple[Loop, ...], factors: list[Expr]) -> tuple[tuple[Loop, ...], list[Expr]]:
    """The same sum, with two loops made one wherever a delta ties them."""
    for kept, dropped in combinations(loops, 2):
        others = [factor for factor in factors if not is_delta(factor, kept.index, dropped.index)]
        if kept.stop is dropped.stop and others != factors:
            rest = tuple(loop for loop in loops if loop is not dropped)
            return _contracted(rest, [substitute(factor, {dropped.index.name: kept.index}) for factor in others])
    return loops, factors


def _is_box(loops: tuple[Loop, ...], running: frozenset[str]) -> bool:
    indices = running | free_in(*indices_of(loops))
    return all(loop.where is TRUE and loop.start is ZERO and not loop.stop.free & indices for loop in loops)


def _pairings(loops: tuple[Loop, ...]) -> Iterator[tuple[Pair, ...]]:
    """The ways to form ordered pairs of loops over one range. Any loop may stay single."""
    if not loops:
        yield ()
        return
    first, *rest = loops
    for other in rest:
        for pairs in _pairings(tuple(loop for loop in rest if loop is not other)) if other.stop is first.stop else ():
            yield from (((first, other), *pairs), ((other, first), *pairs))
    yield from _pairings(tuple(rest))


def _of_pairing(
    factors: list[Expr], loops: tuple[Loop, ...], outer: tuple[Pair, ...], inner: tuple[Pair, ...], inside: Context
) -> Grade:
    """The grade of a sum with terms, each read as `u(left) * u(right)`, times a kernel on some pairs, times weights."""
    spend(10 + 3 * len(factors))
    pairs = outer + inner
    left, right = (free_in(*(pair[side].index for pair in pairs)) for side in (0, 1))
    sides: dict[tuple[bool, ...], list[Expr]] = {key: [] for key in product((False, True), repeat=2)}
    for factor in factors:
        sides[bool(factor.free & left), bool(factor.free & right)].append(factor)
    links = [(link, [pair for pair in pairs if link.free & free_in(*indices_of(pair))]) for link in sides[True, True]]
    u, mirror = mul(sides[True, False]), {j.index.name: i.index for i, j in pairs}
    twin = substitute(mul(sides[False, True]), mirror)
    if any(len(touched) > 1 for _, touched in links) or u.free != twin.free or inside.normal(u - twin):
        return Grade.UNKNOWN
    grade = Grade.DEFINITE
    for link, [pair] in links:
        grade = grade and min(grade, grade_of(Array(pair, link), inside))
    grade = grade and min(grade, _sign(mul(sides[False, False]), inside))
    if grade is not Grade.DEFINITE:
        return grade
    linked = {pair for _, [pair] in links}
    if linked == set(pairs) and not (outer and inner):
        is_injective = inside.holds(Fold("sum", tuple(first for first, _ in inner), u**2) > 0 if inner else ne(u, 0))
    else:
        rows = tuple(loop for loop in loops if loop.index.name not in right)
        is_injective = linked == set(inner) and len(outer) == 1 and _has_full_rank(u, rows, outer[0], inside)
    return Grade.DEFINITE if is_injective else Grade.SEMIDEFINITE


def _has_full_rank(u: Expr, rows: tuple[Loop, ...], columns: Pair, inside: Context) -> bool:
    """Whether the facts make the Gram matrix of `u` invertible."""
    if not (rows and any(MatrixOp in fact.kinds for fact in inside.facts)):
        return False
    i, j = indices_of(columns)
    gram = det(Array(columns, Fold("sum", rows, u * substitute(u, {i.name: j}))))
    stated = (fact for fact in inside.facts if isinstance(fact, Rel) and fact.op in ("!=", ">") and fact.right is ZERO)
    return any(MatrixOp in fact.kinds and inside.normal(fact.left) == inside.normal(gram) for fact in stated)


def _touches_both(expr: Expr, pair: Pair) -> bool:
    return free_in(*indices_of(pair)) <= expr.free


def _sign(number: Expr, context: Context) -> Grade:
    return Grade.DEFINITE if context.holds(number > 0) else Grade(context.holds(number >= 0))
