"""The statements about matrices, at the values that a tactic chooses."""

from typing import cast

from mfproofs.kernel.goals import require
from mfproofs.kernel.rules.theorems import Instance, concluded, instantiation
from mfproofs.language.shapes import same_shape
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.plans import Plan, Reason
from mfproofs.terms.entries import shape_of
from mfproofs.terms.tree import Array, Expr, Sym
from mfproofs.theories import library

SUBJECTS = ("matrices", "blocks", "linear_algebra")


def matrix_instance(name: str, **values: Expr) -> Instance:
    """A statement at some values. Its sizes are read off the arrays, whose shapes must fit."""
    subject = next((subject for subject in SUBJECTS if name in library.entries(subject)), None)
    require(subject)
    theorem = library.statement(f"{subject}.{name}")
    for array, shape in theorem.problem.shapes.items():
        for size, length in zip(shape, shape_of(cast(Array, values[array])), strict=True):
            wanted = values.setdefault(size.name, length) if isinstance(size, Sym) else size
            require(length is wanted or same_shape((length,), (wanted,)))
    return Instance(theorem, tuple(values.items()))


def by_statement(name: str, **values: Expr) -> Reason:
    """The reason for a conclusion. The statement is read, and its hypotheses asked, only if a proof needs it."""
    return lambda: Plan(instantiation, (matrix_instance(name, **values),))


def conclusion(scope: Scope, name: str, **values: Expr) -> Expr:
    """A statement's conclusion, which the scope grants from then on. Raises `Inapplicable` if a hypothesis is not."""
    parts = concluded(matrix_instance(name, **values), scope)
    require(parts)
    [statement] = parts
    scope.reasons.setdefault(statement, by_statement(name, **values))
    return statement
