"""The assumptions that authors tend to leave out.

Each comes with a cost on the scale of `typos`: the weaker and the more usual an assumption, the less it costs.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from mfproofs.language.text import to_text
from mfproofs.refutation.integrals import convergence_conditions
from mfproofs.refutation.repairs.sites import Edit, links_of, relations
from mfproofs.terms.entries import axes, free_in, indices_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    ZERO,
    Add,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    Index,
    MatrixOp,
    Rel,
    Sym,
    all_of,
    conjuncts,
    eq,
    for_all,
    ne,
)
from mfproofs.theories.functions import function_named

FOR_CONVERGENCE = 0.9
"""The cost of the very condition under which an integral or a series has its closed form: less than any guess."""
_SHORT = 12
"""The most nodes in a part of the claim that an assumption may speak of."""
_SMALLEST_CEILING = 3
"""A claim that holds only below this size holds for no interesting reason."""


def missing(
    problem: Problem,
    scalars: list[Sym],
    sizes: Sequence[str],
    indices: Sequence[str],
    counterexample: Mapping[str, object],
) -> Iterator[Edit]:
    """None of them compares a whole side of the claim with the other."""
    sides = [{link.left, link.right} for relation, _ in relations(problem.claim) for link in links_of(relation)]
    proposals = (
        *_on_scalars(scalars),
        *_on_sizes(sizes, indices, counterexample),
        *_on_parts(problem),
        *((FOR_CONVERGENCE, each) for each in convergence_conditions(problem)),
        *(pair for name in problem.ranks if name not in problem.unknowns for pair in _on_array(problem, name)),
    )
    for cost, assumption in proposals:
        compared = {side for part in conjuncts(assumption) for link in links_of(part) for side in link.children}
        if not any(pair <= compared for pair in sides) and assumption not in problem.assumptions:
            yield Edit(cost, f"it needs the assumption `{to_text(assumption)}`", problem.claim, (assumption,))


def _signs(x: Expr, cost: float) -> Iterator[tuple[float, Expr]]:
    yield from ((cost, ne(x, 0)), (cost + 0.3, x >= 0), (cost + 0.4, x > 0), (cost + 1, x <= 0), (cost + 1.1, x < 0))


def _ranges(x: Expr) -> Iterator[tuple[float, Expr]]:
    yield from _signs(x, 1.8)
    yield from ((2.4, ne(x, 1)), (2.5, x <= 1), (2.5, x >= 1), (2.6, x < 1), (2.6, x > 1))
    yield from ((2.7, Chain((Rel("<=", ZERO, x), x <= 1))), (2.8, Chain((Rel("<", ZERO, x), x < 1))))


def _on_scalars(scalars: list[Sym]) -> Iterator[tuple[float, Expr]]:
    for x in scalars:
        yield from _ranges(x)
    for x, y in combinations(sorted(scalars, key=lambda x: x.name), 2):
        yield from ((1.8, ne(x, y)), (2.6, x <= y), (2.6, x >= y), (2.7, x < y), (2.7, x > y))
        yield from ((2.9, all_of((x > 0, y > 0))), (3.2, x + y <= 1), (3.3, x + y < 1), (3.3, x + y > 1))


def _on_sizes(
    sizes: Sequence[str], indices: Sequence[str], counterexample: Mapping[str, object]
) -> Iterator[tuple[float, Expr]]:
    for name in sizes:
        failing = counterexample.get(name)
        yield from ((2.4 + least / 10, Sym(name) >= least) for least in (1, 2, 3, 4, 5))
        if isinstance(failing, int) and failing > _SMALLEST_CEILING:
            yield 3.5, Sym(name) <= failing - 1
    yield from ((2.3, ne(Sym(i), Sym(j))) for i, j in combinations(indices, 2))


def _on_parts(problem: Problem) -> Iterator[tuple[float, Expr]]:
    """That an assumption is strict, that an operation is defined, or that a short sum has a sign."""
    for fact in conjuncts(all_of(problem.assumptions)):
        if isinstance(fact, Rel) and fact.op in ("<=", ">="):
            yield 1.7, Rel("<" if fact.op == "<=" else ">", fact.left, fact.right)
    for node in problem.claim.walk():
        if node.free and node.free <= problem.claim.free:
            match node:
                case Div(_, denominator) if denominator.free:
                    yield 2.2 + denominator.size / 20, ne(denominator, 0)
                case MatrixOp("inv", args):
                    yield 1.8, ne(MatrixOp("det", args), 0)
                case Call(name, args) if isinstance(domain := function_named(name).domain(*args), Rel):
                    yield 2.2 + domain.size / 20, domain
                case Add() if node.size <= _SHORT:
                    yield from _signs(node, 2.6 + node.size / 20)


def _on_array(problem: Problem, name: str) -> Iterator[tuple[float, Expr]]:
    lengths = problem.shapes.get(name) or _lengths(problem, name)
    if not lengths:
        return
    taken = free_in(problem.claim, *problem.assumptions) | {let.name for let in problem.lets}
    loops, _ = rebind(axes(lengths, ()), ZERO, taken, "ijklabcd")
    indices = indices_of(loops)
    entry = Index(Sym(name), indices)
    yield from ((cost + 0.2, for_all(loops, statement)) for cost, statement in _ranges(entry))
    yield 2.8, for_all(loops, eq(entry**2, 1))
    yield 2.8, for_all(loops, eq(entry**2, entry))
    for total in (1, 0):
        yield 2.5, for_all(loops[:-1], eq(Fold("sum", (loops[-1],), entry), total))
    if len(lengths) == 2 and lengths[0] is lengths[1]:
        symmetric = for_all(loops, eq(entry, Index(Sym(name), indices[::-1])))
        if name in problem.shapes:
            symmetric = eq(Sym(name), MatrixOp("transpose", (Sym(name),)))
        hollow = for_all(loops[:1], eq(Index(Sym(name), indices[:1] * 2), 0))
        yield from ((1.4, symmetric), (1.6, hollow), (2.8, all_of((symmetric, hollow))))


def _lengths(problem: Problem, name: str) -> tuple[Expr, ...]:
    """For each axis of an array with no declared shape, the end of a range that runs over it. Empty if one has none."""
    everything = all_of((problem.claim, *problem.assumptions))
    stops: dict[int, Expr] = {}
    for fold in (node for node in everything.walk() if isinstance(node, Fold)):
        ends = {loop.index: loop.stop for loop in fold.loops if loop.stop.free <= everything.free}
        for entry in fold.body.walk():
            if isinstance(entry, Index) and entry.base is Sym(name):
                stops = {axis: ends[index] for axis, index in enumerate(entry.indices) if index in ends} | stops
    return tuple(stops[axis] for axis in sorted(stops)) if len(stops) == problem.ranks[name] else ()
