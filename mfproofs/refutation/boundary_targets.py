"""The thin sets on which a claim may fail, and which random points miss: poles, kinks, edges and ties."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.derivatives import partial
from mfproofs.printing.tidy import unnamed
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    ZERO,
    Array,
    Call,
    Const,
    Diff,
    Div,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Multiset,
    Named,
    Num,
    Pow,
    Rel,
    Sym,
    conjuncts,
    eq,
    for_all,
)
from mfproofs.theories.functions import function_named


def boundary_targets(problem: Problem) -> list[Expr]:
    """An equation for each such set, smallest first."""
    equations: Iterable[Expr] = (
        equation for statement in (problem.claim, *problem.assumptions) for equation in _equations(statement, (), set())
    )
    equations = (*equations, *_at_constants(problem), *_stationary(problem))
    return sorted((equation for equation in dict.fromkeys(equations) if equation.free), key=lambda tree: tree.size)


def _at_constants(problem: Problem) -> Iterator[Expr]:
    """A strict inequality in which a constant is named may be tight at that constant, or at a simple relative."""
    constants = (node for node in problem.claim.walk() if not node.free and isinstance(node, (Const, Call)))
    places = [place for c in constants for place in (c, 1 / c, c / 2, c / 4, -c)]
    names = sorted(problem.claim.free - problem.ranks.keys())
    return (eq(Sym(name), place) for name in names if len(names) <= 2 for place in places)


def _stationary(problem: Problem) -> Iterator[Expr]:
    """Where the sides of a strict inequality touch without crossing, their slopes are equal."""
    for link in conjuncts(problem.claim):
        if isinstance(link, Rel) and link.op in ("<", ">") and link.kinds.isdisjoint((Fold, Diff, MatrixOp, Index)):
            gap = unnamed(link.left - link.right)
            for name in sorted(gap.free - problem.ranks.keys()):
                with suppress(Unsupported):
                    yield eq(partial(gap, Sym(name)), 0)


def _equations(node: Expr, loops: tuple[Loop, ...], seen: set[tuple[Expr, tuple[Loop, ...]]]) -> Iterator[Expr]:
    if (node, loops) in seen or not node.free:
        return
    seen.add((node, loops))
    children = node.children
    match node:
        case Fold(_, own, body) | Array(own, body):
            children, loops = (body,), loops + own
        case Named(body=body):
            children = (body,)
    yield from (for_all(loops, eq(left, right)) for left, right in _critical(node))
    for child in children:
        yield from _equations(child, loops, seen)


def _critical(node: Expr) -> list[tuple[Expr, Expr]]:
    match node:
        case Rel(op, left, right) if op != "==" and Multiset not in node.kinds:
            return [(left, right)]
        case Div(_, denominator):
            return [(denominator, ZERO)]
        case Pow(base, exponent) if not (isinstance(exponent, Num) and exponent.value in range(1000)):
            return [(base, ZERO)]
        case MatrixOp("inv" | "logdet", args):
            return [(MatrixOp("det", args), ZERO)]
        case Call(name, args):
            return [(part.left, part.right) for part in _edges(name, args)]
    return []


def _edges(name: str, args: tuple[Expr, ...]) -> Iterator[Rel]:
    """The relations that bound the set on which a function is analytic."""
    inside = {part for arg in args for part in arg.walk()}
    return (
        part for part in function_named(name).analytic(*args).walk() if isinstance(part, Rel) and part not in inside
    )
