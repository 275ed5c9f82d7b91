"""Assumptions that were likely meant for all values of a name, and speak of one.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("f(0) >= 0", ["f in functions(reals)", "f(x) >= 0"])
>>> [to_text(slip.for_all) for slip in about_one_value(problem)]
['all(f(x) >= 0 for x in reals)']
"""

from collections.abc import Iterator
from typing import NamedTuple

from mfproofs.terms.functionals import Applied, Derivative, Projection
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    Expr,
    Fold,
    ForAll,
    Index,
    Loop,
    Member,
    Sym,
    Variable,
    all_of,
    conjuncts,
)


class OneValue(NamedTuple):
    """An `assumption`, the `names` that it gives to an unknown, and what it would be `for_all` their values."""

    assumption: Expr
    names: tuple[str, ...]
    for_all: Expr
    is_likely: bool
    """Whether the claim does not have these names, so that the assumption can hardly bear on it."""


def about_one_value(problem: Problem) -> Iterator[OneValue]:
    unknowns = problem.unknowns | problem.random.keys()
    facts = conjuncts(all_of(problem.assumptions))
    for assumption in problem.assumptions:
        arguments = (part for node in assumption.walk() for part in _arguments(node, unknowns))
        inside = {name for part in arguments for name in part.free} & assumption.free - unknowns
        sizes = {name for fact in problem.inferred for name in fact.free}
        names = tuple(sorted(name for name in inside - sizes if name not in problem.ranks or name in problem.shapes))
        absent = tuple(name for name in names if name not in problem.claim.free)
        if names and not isinstance(assumption, ForAll):
            yield OneValue(
                assumption, absent or names, _generalised(assumption, absent or names, facts, unknowns), bool(absent)
            )


def _arguments(node: Expr, unknowns: frozenset[str]) -> tuple[Expr, ...]:
    match node:
        case Index(Sym(name), arguments) if name in unknowns:
            return arguments
        case Applied(_, members, arguments):
            return members + arguments
        case Derivative(_, _, point) | Projection(_, point):
            return (point,)
    return ()


def _generalised(statement: Expr, names: tuple[str, ...], facts: tuple[Expr, ...], unknowns: frozenset[str]) -> Expr:
    """The statement for all values of the names that their declarations and bounds allow."""
    for place, name in reversed(list(enumerate(names))):
        own = [fact for fact in facts if name in fact.free and fact.free.isdisjoint((*unknowns, *names[place + 1 :]))]
        own.sort(key=lambda fact: not (isinstance(fact, Member) and fact.element is Sym(name)))
        match own:
            case [Member(Sym() as index, "range", (start, stop)), *rest] if index.name == name:
                statement = Fold("all", (Loop(index, start, stop, all_of(rest)),), statement)
            case _:
                statement = ForAll((Variable(Sym(name), all_of(own)),), statement)
    return statement
