"""From the tree as typed to the tree that the provers work on.

A lowered tree has only numbers, entries, functions, choices and folds. Where a form was replaced by a formula that
is valid only under a condition, the condition stays with it in a `Given` node.
"""

from collections.abc import Mapping

from mfproofs.algebra.definedness import bare, conditions, given
from mfproofs.algebra.smoothness import derivative
from mfproofs.language.names import substitute
from mfproofs.language.problem import Problem
from mfproofs.language.tree import (
    ZERO,
    At,
    Diff,
    Expr,
    Given,
    Index,
    Member,
    Moment,
    Named,
    Sym,
    all_of,
    implies,
    whole,
)


def lowered(expr: Expr, problem: Problem) -> Expr:
    done: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node not in done:
            done[node] = lower(node)
        return done[node]

    def lower(node: Expr) -> Expr:
        match node:
            case Named(body=body):
                return visit(body)
            case Index(Sym(name) as base, indices):
                indices = tuple(map(visit, indices))
                return given(_readable(name, indices, problem.shapes), Index(base, indices))
            case Diff(body, variable):
                variable = visit(variable)
                return Given(conditions(variable), derivative(visit(body), bare(variable)))
            case At(variable, value, body):
                return substitute(visit(body), {variable.name: visit(value)})
        return node.map(visit)

    return visit(expr)


def assumed(statement: Expr, problem: Problem) -> Expr:
    """A lowered statement, with no `Given`, that holds wherever the typed one is defined and holds."""
    lower = lowered(statement, problem)
    return implies(conditions(lower), bare(lower)) if {Diff, Moment} & statement.kinds else bare(lower)


def _readable(name: str, indices: tuple[Expr, ...], shapes: Mapping[str, tuple[Expr, ...]]) -> Expr:
    if name in shapes:
        return all_of(Member(index, "range", (ZERO, size)) for index, size in zip(indices, shapes[name], strict=True))
    return all_of(all_of((whole(index), index >= 0)) for index in indices)
