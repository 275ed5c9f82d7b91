"""Infinitely many independent variables on a few outcomes: a table, and then independent copies of its last member.

The members beyond the table are no functions of the table's outcomes. But a statement that reads only one index cannot
tell such a member from the last one, and the independence of them all is that of the table. Nothing else may read them.
"""

from collections.abc import Collection, Iterable

from mfproofs.errors import Unsupported
from mfproofs.refutation.models.families import clipped
from mfproofs.terms.probability import Dependence, Each
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import OO, TRUE, Binding, Expr, Index, Loop, Num, Sym, lift


def endless(statements: Iterable[Expr], problem: Problem) -> dict[str, int]:
    """The families of which infinitely many members are said to be independent, each with the first of those."""
    found: dict[str, int] = {}
    for node in (node for statement in statements if Dependence in statement.kinds for node in statement.walk()):
        match node:
            case Each((Loop(_, Num(start), stop),), body) if stop is OO:
                names = (name for name in sorted(body.free & problem.random.keys()))
                found |= {name: int(start) for name in names if len(problem.random[name].indices) == 1}
    return found


class Copies:
    """The families `names` are copied together, from their members at the index `last`."""

    def __init__(self, problem: Problem, names: Collection[str], last: int) -> None:
        self._problem, self.names, self._last = problem, names, last

    def alone(self, tree: Expr) -> Expr:
        """A typed tree with the same law, which reads only the table if this one reads one index."""
        reads = self._reads(tree)
        if not reads:
            return tree
        index = clipped(reads[0].indices[0], self._last)
        return replace(tree, {read: Index(read.base, (index, *read.indices[1:])) for read in reads})

    def head(self, member: Expr) -> Expr:
        """A member of an independence, without the copies."""
        if not isinstance(member, Each) or all(loop.stop is not OO for loop in member.loops):
            return member
        match member.loops, self._reads(member.body):
            case (Loop(index, Num(start) as first, _, where),), [Index(_, (position, *_)), *_] as reads:
                elsewhere = replace(member.body, {read: Index(read.base, read.indices[1:]) for read in reads})
                if where is TRUE and position is index and start <= self._last and index.name not in elsewhere.free:
                    return Each((Loop(index, first, lift(self._last + 1), TRUE),), member.body)
        raise Unsupported("no model has these infinitely many independent variables")

    def _reads(self, tree: Expr) -> list[Index]:
        """The entries of random variables, if all are of copied families at one index that is fixed in the tree."""
        random = self._problem.random.keys()
        if not self.names or not tree.free & random <= {*self.names}:
            return []
        bases = set[Expr](map(Sym, self.names))
        reads = [node for node in tree.walk() if isinstance(node, Index) and node.base in bases]
        bound = {node.index.name for node in tree.walk() if isinstance(node, Binding)}
        is_fixed = all(index.free.isdisjoint(bound | random) for read in reads for index in read.indices[:1])
        is_whole = all(index.free.isdisjoint(bound) for read in reads for index in read.indices[1:])
        return reads if is_fixed and is_whole and len({read.indices[0] for read in reads}) == 1 else []
