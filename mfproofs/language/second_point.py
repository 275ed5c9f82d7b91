"""Gives the names that a `const` lists a second value, and refuses a `const` for which that cannot be done."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mfproofs.language.source import TreeError
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.entries import at, axes, free_in, indices_of
from mfproofs.terms.problem import Problem, RandomVariable, Shape
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Array,
    Diff,
    Expr,
    If,
    Index,
    Lambda,
    Member,
    Moment,
    Named,
    Sym,
    Variable,
    all_of,
    conjuncts,
    eq,
)

_BY_ROWS = ("reals", "simplex")
"""The spaces whose rows may be changed one at a time."""


class SecondPoint:
    """New names for some variables, entries and rows, and for each random variable whose law changes with them.

    `names` has the new name of each that is listed. `problem` has both sets of names, and
    assumes of the new ones all that it does of the old.
    """

    def __init__(self, problem: Problem, varying: Iterable[Expr]) -> None:
        trees = (problem.claim, *problem.hypotheses, *problem.lets, *map(_parts, problem.random.values()))
        self._taken = {node.name for tree in trees for node in tree.walk() if isinstance(node, (Sym, Named))}
        self._taken |= problem.random.keys()
        self._values: dict[str, Expr] = {}
        self.names: dict[Expr, Sym] = {}
        self._rows: dict[str, list[Sym]] = {}
        self.problem = problem
        for part in sorted(varying, key=lambda part: isinstance(part, Sym)):
            self._vary(part)
        for name, variable in problem.random.items():
            if not _parts(variable).free.isdisjoint(self._values):
                self._vary_law(name, variable)
        stated = (part for each in problem.assumptions for part in conjuncts(each) if part.free & self._values.keys())
        copies = tuple(copy for part in stated for copy in self._assumed(part))
        self.problem = replace(self.problem, assumptions=problem.assumptions + copies)

    @property
    def changed(self) -> frozenset[str]:
        return frozenset(self._values)

    def of(self, tree: Expr) -> Expr:
        """The tree at the second point."""
        return _applied(substitute(tree, self._values))

    def _new(self, stem: str, shape: Shape = (), rank: int = 0) -> Sym:
        name = fresh(stem, self._taken)
        self._taken.add(name.name)
        if shape:
            self.problem = replace(self.problem, shapes={**self.problem.shapes, name.name: shape})
        if shape or rank:
            self.problem = replace(self.problem, ranks={**self.problem.ranks, name.name: len(shape) or rank})
        return name

    def _vary(self, part: Expr) -> None:
        [name] = (part.base if isinstance(part, Index) else part).free
        shape, rank = self.problem.shapes.get(name, ()), self.problem.ranks.get(name, 0)
        if not isinstance(part, Index):
            self._values[name] = self.names[part] = self._new(name, shape, rank)
            self._rows.pop(name, None)
            return
        count = len(part.indices)
        new, indices = self._new(name, shape[count:]), tuple(self._new("j") for _ in range(rank))
        earlier = self._values.get(name)
        body = If(
            all_of(map(eq, indices, part.indices)),
            Index(new, indices[count:]) if indices[count:] else new,
            at(earlier, *indices) if isinstance(earlier, (Array, Lambda)) else Index(Sym(name), indices),
        )
        function = Lambda(tuple(Variable(index, TRUE) for index in indices), body)
        loops = axes(shape, [function])
        self._values[name] = Array(loops, at(function, *indices_of(loops))) if shape else function
        self._rows.setdefault(name, []).append(new)
        self.names[part] = new

    def _vary_law(self, name: str, law: RandomVariable) -> None:
        self._values[name] = copy = Sym(fresh(name, self._taken).name)
        self._taken.add(copy.name)
        own = {index.name: self._new(index.name) for index in law.indices}

        def moved(tree: Expr) -> Expr:
            return self.of(substitute(tree, own))

        law = replace(
            law,
            indices=tuple(own.values()),
            parameters=tuple(map(moved, law.parameters)),
            valid=moved(law.valid),
            shape=tuple(map(moved, law.shape)),
            support=moved(law.support),
        )
        self.problem = replace(self.problem, random={**self.problem.random, copy.name: law})

    def _assumed(self, statement: Expr) -> Iterator[Expr]:
        """What an assumption says of the new names. A new row gets its shape, which a search for points needs."""
        match statement:
            case Member(Sym(name), space) if name in self._rows:
                rows = [row for row in self._rows[name] if row.name in self.problem.shapes]
                kind = space if space in _BY_ROWS else "reals"
                yield from (Member(row, kind, self.problem.shapes[row.name]) for row in rows)
                if space == "reals" or (space == "simplex" and rows == self._rows[name]):
                    return
        yield self.of(statement)


def refuse_misplaced(problem: Problem) -> None:
    """Refuses a `const` that is not one part of the claim, or whose names cannot have two values side by side."""
    laws = map(_parts, problem.random.values())
    found = [node for tree in (*problem.assumptions, *laws, problem.claim) for node in _equations(tree)]
    if not found:
        return
    if found[1:] or found[0] not in conjuncts(problem.claim):
        raise TreeError(
            "`const` stands once, in the claim, outside any `or` or loop. "
            "Elsewhere write `any(all(f == g + C for x in reals) for C in reals)`.",
            found[-1],
        )
    [equation] = found
    changed = SecondPoint(problem, equation.varying).changed
    sizes = free_in(*problem.inferred, *(size for shape in problem.shapes.values() for size in shape))
    if clash := changed & (sizes | free_in(*(size for law in problem.random.values() for size in law.shape))):
        raise TreeError(f"`const` lists a size. If it is no shape, assume `{min(clash)} in integers`.", equation)
    whole = all_of((problem.claim, *problem.assumptions))
    in_part = free_in(*(part.base for part in equation.varying if isinstance(part, Index)))
    if any(isinstance(node, Diff) and _varies(node.variable, in_part) for node in whole.walk()):
        raise TreeError("with a derivative by an array, `const` must list that array whole.", equation)
    if changed & problem.random.keys() and _has_joint_use(whole, problem):
        message = "a name that `const` lists is in a law, so the random variables may stand only in plain moments."
        raise TreeError(message, equation)


def _equations(tree: Expr) -> list[UpToConstant]:
    return [node for node in tree.walk() if isinstance(node, UpToConstant)] if UpToConstant in tree.kinds else []


def _varies(variable: Expr, names: frozenset[str]) -> bool:
    return not (variable.base if isinstance(variable, Index) else variable).free.isdisjoint(names)


def _has_joint_use(tree: Expr, problem: Problem) -> bool:
    """Whether a tree may tie a random variable to its copy: by one outside a moment, or one whose law is unknown."""
    if isinstance(tree, Moment):
        has_unknown_law = any(problem.random[name].law == "any" for name in tree.free & problem.random.keys())
        return has_unknown_law or any(kind.__name__ == "Conditional" for kind in tree.kinds)
    if isinstance(tree, Sym):
        return tree.name in problem.random
    return any(_has_joint_use(child, problem) for child in ((tree.body,) if isinstance(tree, Named) else tree.children))


def _parts(law: RandomVariable) -> Expr:
    """One tree with all that a law mentions, in which the indices of a family are bound."""
    variables = tuple(Variable(index, TRUE) for index in law.indices)
    return Lambda(variables, Index(ZERO, (*law.parameters, *law.shape)))


def _applied(tree: Expr) -> Expr:
    """The tree with each function that stands for an array without a shape put in where that is read."""
    if Lambda not in tree.kinds:
        return tree
    tree = tree.map(_applied)
    return at(tree.base, *tree.indices) if isinstance(tree, Index) and isinstance(tree.base, Lambda) else tree
