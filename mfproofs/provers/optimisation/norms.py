"""Bounds on norms that are not squared: the inequalities of Cauchy and Schwarz and of the triangle, and products."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.factoring import cancel, power
from mfproofs.kernel.algebra.polynomial import Monomial, Poly
from mfproofs.provers.optimisation.bounds import Bound, bounds_in, concluded_by
from mfproofs.provers.optimisation.systems import is_plain
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.convexity import at_values, components
from mfproofs.terms.entries import at, shape_of, tabulated
from mfproofs.terms.tree import TRUE, ZERO, Add, Array, Call, Expr, Fold, Num, Pow, add, is_call

_MOST_NORMS, _MOST_TRIANGLES, _LONGEST_PATH = 7, 12, 3

Row = dict[Monomial, Poly]


def normed_in(trees: Iterable[Expr], scope: Scope) -> list[Array]:
    """The vectors whose norms stand in some trees. Those of the first trees come first."""
    found: dict[Poly, Array] = {}
    for tree in trees:
        for node in tree.walk() if Call in tree.kinds else ():
            match node if node.free <= tree.free else None:
                case Call("sqrt", (Fold("sum", (loop,), Pow(entry, Num(2))) as square,)):
                    if loop.start is ZERO and loop.where is TRUE and (form := scope.normal(square)):
                        found.setdefault(form.primitive()[1], Array((loop,), entry))
    return list(found.values())[:_MOST_NORMS]


def of_norms(vectors: Sequence[Array], scope: Scope) -> Iterator[Bound]:
    pairs = [(u, v) for u, v in combinations(vectors, 2) if shape_of(u) == shape_of(v)]
    yield from concluded_by((at_values("cauchy_schwarz", u=u, v=v) for u, v in pairs), scope)
    for path in islice(_paths(vectors, scope), _MOST_TRIANGLES):
        steps = (at_values("triangle", u=_total(path[:k]), v=path[k]) for k in range(1, len(path)))
        yield from concluded_by(steps, scope)


def of_absolute_values(polys: Iterable[Poly], scope: Scope) -> Iterator[Bound]:
    """A number lies between minus and plus its absolute value, and so does a product of two."""
    atoms = list(dict.fromkeys(atom for poly in polys for atom in poly.atoms if is_call(atom, "abs")))[:_MOST_NORMS]
    pairs = [(atom, atom.children[0]) for atom in atoms]
    pairs += [(a * b, x * y) for (a, x), (b, y) in combinations(pairs, 2)]
    for size, number in pairs:
        for relation in filter(scope.holds, (size >= number, size >= -number)):
            yield from bounds_in(relation, scope)


def products(bounds: Sequence[Bound], target: Poly) -> Iterator[Bound]:
    """Each bound that is linear in norms, times each norm."""
    polys = (target, *(bound.poly for bound in bounds))
    norms = list(dict.fromkeys(atom for poly in polys for atom in poly.atoms if is_norm(atom)))
    for bound in bounds:
        rows = bound.poly.collect(lambda atom: is_norm(atom) or not is_plain(atom))
        if any(rows) and all(len(row) <= 1 and all(atom in norms for atom, _ in row) for row in rows):
            yield from (bound.times(Bound(norm, Poly.atom(norm))) for norm in norms[:_MOST_NORMS])


def squared(bounds: Iterable[Bound]) -> Iterator[Bound]:
    """`a**2 - n**2`, for each bound `a - n` in which `n` is a multiple of a norm, and `a` has no negative one."""
    for bound in bounds:
        rows = bound.poly.collect(lambda atom: is_norm(atom) or not is_plain(atom))
        negative = [Poly({row: -k.number}) for row, k in rows.items() if row and k.number is not None and k.number < 0]
        if len(negative) == 1 and len(rows) <= 2 and all(is_norm(atom) for row in rows for atom, _ in row):
            twice = negative[0] * 2
            yield bound.times(Bound(Add((bound.term, twice.tree)), bound.poly + twice, cost=0))


def positive_squares(bounds: Iterable[Bound]) -> Iterator[Bound]:
    """The square of each norm that is assumed positive."""
    norms = (bound for bound in bounds if len(bound.poly) == 1 and all(map(is_norm, bound.poly.atoms)))
    return (bound.times(bound)._replace(cost=bound.cost) for bound in norms if bound.is_strict)


def is_norm(atom: Expr) -> bool:
    return is_call(atom, "abs") or (is_call(atom, "sqrt") and Fold in atom.kinds)


def _total(vectors: Sequence[Array]) -> Array:
    return tabulated(shape_of(vectors[0]), lambda k: add(at(vector, k) for vector in vectors), vectors)


def _paths(vectors: Sequence[Array], scope: Scope) -> Iterator[list[Array]]:
    """Multiples of a few of the vectors that add up to another of them."""
    rows = {vector: components(vector, scope) for vector in vectors}
    for length in range(2, _LONGEST_PATH + 1):
        for total in vectors:
            others = [other for other in vectors if other is not total and shape_of(other) == shape_of(total)]
            for parts in combinations(others, length):
                columns = [rows[part] for part in parts]
                with suppress(Unsupported):
                    weights = weights_for(rows[total], columns) if _is_linked(rows[total], columns) else None
                    if weights and all(weights):
                        yield [Array(v.loops, k.tree * v.body) for k, v in zip(weights, parts, strict=True)]


def _is_linked(total: Row, parts: list[Row]) -> bool:
    """Whether nothing stands in one of the vectors alone."""
    return all(sum(key in row for row in (total, *parts)) > 1 for row in (total, *parts) for key in row)


def weights_for(total: Row, parts: Sequence[Row]) -> list[Poly] | None:
    """The weights with which some vectors add up to a total. One that depends on those before it has 0."""
    keys = dict.fromkeys(key for row in (*parts, total) for key in row)
    equations = [[row.get(key, Poly({})) for row in (*parts, total)] for key in keys]
    solved: dict[int, list[Poly]] = {}
    for place in range(len(parts)):
        if pivot := min((row for row in equations if row[place]), key=lambda row: len(row[place]), default=None):
            equations.remove(pivot)
            pivot = [cancel(entry * power(pivot[place], -1)) for entry in pivot]
            for row in (row for row in (*equations, *solved.values()) if row[place]):
                row[:] = [cancel(entry - row[place] * other) for entry, other in zip(row, pivot, strict=True)]
            solved[place] = pivot
    if any(row[-1] for row in equations):
        return None
    return [solved[place][-1] if place in solved else Poly({}) for place in range(len(parts))]
