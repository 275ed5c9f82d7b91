"""What is known of an atom that the solver cannot look into. Each statement holds wherever the atom is defined."""

from collections.abc import Iterator

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definiteness import grade_of_number, leading_minors
from mfproofs.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs
from mfproofs.kernel.smt import MOST_DEGREE
from mfproofs.terms.functions import FUNCTIONS
from mfproofs.terms.tree import (
    ZERO,
    Array,
    Call,
    Div,
    Expr,
    Member,
    Num,
    Pow,
    Rel,
    all_of,
    any_of,
    eq,
    implies,
    ne,
    whole,
)


def bounds(atom: Expr) -> Iterator[Expr]:
    match atom:
        case Div(above, below):
            yield eq(atom * below, above)
        case Pow(base, exponent):
            yield from _of_power(atom, base, exponent)
        case Call(name, args):
            function = FUNCTIONS[name]
            yield from function.bounds(atom, *args)
            if function.smooth and function.definition:
                yield eq(atom, function.definition(*args))


def by_definiteness(atom: Expr, context: Context) -> Signs:
    return (ANY, NONNEGATIVE, POSITIVE)[grade_of_number(atom, context)]


def comparison(one: Expr, other: Expr) -> Iterator[Expr]:
    """How two values of one monotone function compare, where both are defined."""
    match one, other:
        case Call(name, (x,)), Call(same, (y,)) if name == same and FUNCTIONS[name].trend:
            rise = (one - other) * FUNCTIONS[name].trend
            yield from (implies(x > y, rise > 0), implies(x < y, rise < 0), implies(eq(x, y), eq(rise, 0)))


def _of_power(atom: Expr, base: Expr, exponent: Expr) -> Iterator[Expr]:
    yield implies(base > 0, atom > 0)
    yield implies(ne(base, 0), ne(atom, 0))
    yield implies(eq(base, 0), any_of((all_of((exponent > 0, eq(atom, 0))), all_of((eq(exponent, 0), eq(atom, 1))))))
    if not isinstance(exponent, Num):
        side = (base - 1) * exponent
        yield implies(
            base > 0, all_of(implies(Rel(op, side, ZERO), Rel(op, atom - 1, ZERO)) for op in ("<", "==", ">"))
        )
        yield implies(all_of((base >= -1, base <= 1, exponent >= 0)), all_of((atom >= -1, atom <= 1)))
        return
    above, below = exponent.value.numerator, exponent.value.denominator
    if below == 1:
        yield implies(base < 0, atom < 0 if above % 2 else atom > 0)
    if max(abs(above), below) <= MOST_DEGREE:
        yield eq(atom**below, base**above) if above > 0 else eq(atom**below * base**-above, 1)
    else:
        yield implies(base > 1, atom > 1 if above > 0 else atom < 1)
        yield implies(all_of((base > 0, base < 1)), atom < 1 if above > 0 else atom > 1)


def of_membership(statement: Expr) -> Iterator[Expr]:
    """What follows from a statement that the solver sees only as true or false."""
    match statement:
        case Member(Array() as matrix, "positive_definite"):
            yield implies(statement, all_of(leading_minors(matrix)))
        case Member(element, "integers"):
            yield implies(statement, all_of(any_of((element <= k, element >= k + 1)) for k in (-2, -1, 0, 1)))
            yield implies(any_of(eq(element, k) for k in (-1, 0, 1)), whole(element))
