"""What is known of an atom that the solver cannot look into. Each statement holds wherever the atom is defined."""

from collections.abc import Iterator
from itertools import islice, product

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definiteness import grade_of_number, leading_minors
from mfproofs.kernel.algebra.rewriting import Binding, in_range
from mfproofs.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs
from mfproofs.terms.functions import FUNCTIONS
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ZERO,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    Loop,
    Member,
    Num,
    Pow,
    Rel,
    Relation,
    all_of,
    any_of,
    eq,
    implies,
    ne,
    whole,
)

MOST_DEGREE = 40
_MOST_WITNESSES = 6


def bounds(atom: Expr, context: Context) -> Iterator[Expr]:
    if (known := by_definiteness(atom, context)) != ANY:
        yield atom >= 0 if 0 in known else atom > 0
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
        case Fold("sum", loops, body):
            yield from _of_sum(atom, *opened(loops, body, context), context)
        case Fold("prod", loops, body):
            yield from _of_product(atom, *opened(loops, body, context), context)
        case Fold(kind, loops, body):
            yield from _of_extreme(atom, 1 if kind == "max" else -1, *opened(loops, body, context), context)


def by_definiteness(atom: Expr, context: Context) -> Signs:
    return (ANY, NONNEGATIVE, POSITIVE)[grade_of_number(atom, context)]


def comparison(one: Expr, other: Expr) -> Iterator[Expr]:
    """How two values of one monotone function compare, where both are defined."""
    match one, other:
        case Call(name, (x,)), Call(same, (y,)) if name == same and FUNCTIONS[name].trend:
            rise = (one - other) * FUNCTIONS[name].trend
            yield from (implies(x > y, rise > 0), implies(x < y, rise < 0), implies(eq(x, y), eq(rise, 0)))


def witnesses(loops: tuple[Loop, ...], context: Context) -> Iterator[Binding]:
    """A few values that the indices may well take: those of free indices, and the first two of each range."""
    known = [fact for fact in context.facts if isinstance(fact, Member) and fact.space == "range"]
    choices = (
        [*(fact.element for fact in known if fact.args[1] is loop.stop), loop.start, loop.start + 1] for loop in loops
    )
    for values in islice(product(*choices), _MOST_WITNESSES):
        binding: Binding = {}
        for loop, value in zip(loops, values, strict=True):
            binding[loop.index.name] = substitute(value, binding)
        yield binding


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


def _of_sum(atom: Expr, loops: tuple[Loop, ...], body: Expr, context: Context) -> Iterator[Expr]:
    """Terms of one sign add up to that sign, and to at least any one of them."""
    yield implies(loops[0].stop <= loops[0].start, eq(atom, 0))
    inside = context.under(loops)
    for side in (1, -1):
        if inside.holds(side * body >= 0):
            yield side * atom >= 0
            sign_will_do = body.size > 4 and inside.holds(side * body > 0)
            for binding in witnesses(loops, context):
                bound = side * atom > 0 if sign_will_do else side * (atom - substitute(body, binding)) >= 0
                yield implies(in_range(loops, binding), bound)


def _of_product(atom: Expr, loops: tuple[Loop, ...], body: Expr, context: Context) -> Iterator[Expr]:
    yield implies(loops[0].stop <= loops[0].start, eq(atom, 1))
    inside = context.under(loops)
    relations: tuple[Relation, ...] = (">", ">=", "!=")
    yield from (Rel(op, atom, ZERO) for op in relations if inside.holds(Rel(op, body, ZERO)))
    for binding in witnesses(loops, context):
        yield implies(in_range(loops, binding), implies(eq(substitute(body, binding), 0), eq(atom, 0)))
    if inside.holds(body >= 1):
        yield atom >= 1
    elif inside.holds(all_of((body >= -1, body <= 1))):
        yield all_of((atom >= -1, atom <= 1))


def _of_extreme(atom: Expr, side: int, loops: tuple[Loop, ...], body: Expr, context: Context) -> Iterator[Expr]:
    """An extreme is one of its terms, and lies beyond each of them."""
    inside = context.under(loops)
    relations: tuple[Relation, ...] = (">", ">=", "<", "<=")
    yield from (Rel(op, atom, ZERO) for op in relations if inside.holds(Rel(op, body, ZERO)))
    for binding in witnesses(loops, context):
        yield implies(in_range(loops, binding), side * (atom - substitute(body, binding)) >= 0)


def of_statement(statement: Expr, context: Context) -> Iterator[Expr]:
    """What follows from a statement that the solver sees only as true or false."""
    match statement:
        case Member(Array() as matrix, "positive_definite"):
            yield implies(statement, all_of(leading_minors(matrix)))
        case Member(element, "integers"):
            yield implies(statement, all_of(any_of((element <= k, element >= k + 1)) for k in (-2, -1, 0, 1)))
            yield implies(any_of(eq(element, k) for k in (-1, 0, 1)), whole(element))
        case Fold(_, loops, body):
            loops, body = opened(loops, body, context)
            for binding in witnesses(loops, context):
                yield implies(statement, implies(in_range(loops, binding), substitute(body, binding)))
