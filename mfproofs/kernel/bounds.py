"""What is known of an atom that the solver cannot look into. Each statement holds wherever the atom is defined."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definiteness import grade_of_number, leading_minors
from mfproofs.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs
from mfproofs.terms.tree import (
    Array,
    Expr,
    Member,
    all_of,
    implies,
)


def by_definiteness(atom: Expr, context: Context) -> Signs:
    return (ANY, NONNEGATIVE, POSITIVE)[grade_of_number(atom, context)]


def of_membership(statement: Expr) -> Iterator[Expr]:
    """What follows from a statement that the solver sees only as true or false."""
    match statement:
        case Member(Array() as matrix, "positive_definite"):
            yield implies(statement, all_of(leading_minors(matrix)))
