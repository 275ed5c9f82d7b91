"""The shapes that a reader would give to arrays that were never declared.

A sum over `i < j` reads no entry of the last row, yet the code that computes it is written for a square matrix.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from mfproofs.terms.problem import Problem, Shape
from mfproofs.terms.tree import Array, Expr, Fold, Index, Member, Named, Sym, conjuncts


def implied_shapes(problem: Problem) -> dict[str, Shape]:
    """The shape of each array whose every index runs, on each axis, below one and the same size.

    >>> from mfproofs.language.reader import read
    >>> implied_shapes(read("sum(A[i, j]*x[j + 1] for i in range(n) for j in range(i)) > 0"))
    {'A': (Sym(name='n'), Sym(name='n'))}
    """
    stops: dict[Expr, Expr] = {}
    for fact in (fact for assumption in problem.assumptions for fact in conjuncts(assumption)):
        if isinstance(fact, Member) and fact.space == "range":
            stops[fact.element] = stops.get(fact.args[1], fact.args[1])
    found: defaultdict[str, set[Shape | None]] = defaultdict(set)
    for tree in (problem.claim, *problem.assumptions):
        for name, shape in _entries(tree, stops):
            found[name].add(shape)
    return {name: shape for name, (shape, *others) in found.items() if shape and not others and name in problem.ranks}


def _entries(node: Expr, stops: Mapping[Expr, Expr]) -> Iterator[tuple[str, Shape | None]]:
    """For each entry that is read, its array and the sizes that its indices stay below, if each has one."""
    match node:
        case Fold(_, loops) | Array(loops):
            for loop in loops:
                stops = {**stops, loop.index: stops.get(loop.stop, loop.stop)}
        case Index(Sym(name), indices):
            sizes = tuple(stops[index] for index in indices if isinstance(stops.get(index), Sym))
            yield name, sizes if len(sizes) == len(indices) else None
    for child in (node.body,) if isinstance(node, Named) else node.children:
        if Index in child.kinds:
            yield from _entries(child, stops)
