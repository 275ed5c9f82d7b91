"""Sequences along which the oscillating parts of a limit or an order stand still. The kernel checks each one."""

from collections.abc import Iterator
from fractions import Fraction

from mfproofs.algebra.definedness import bare
from mfproofs.kernel.approaches import INFINITIES, Asymptotic, Path, sides
from mfproofs.kernel.expansion.scale import T
from mfproofs.language.functions import exp, log
from mfproofs.language.tree import (
    HALF,
    ONE,
    PI,
    Add,
    Call,
    Div,
    Expr,
    Limit,
    Member,
    Mul,
    Neg,
    Num,
    Order,
    Pow,
    Sym,
    add,
    mul,
)

_MOST_SEQUENCES = 40
_PERIODS = (2, 4, 3, 6)
_TURNS = tuple(2 * PI * T + PI * Fraction(k, 4) for k in (0, 2, 4, 6, 1))
_STEPS = (T, T + HALF, T + 1 / T, T - 1 / T)


def sequences(claim: Expr, facts: tuple[Expr, ...]) -> tuple[Path, ...]:
    """Candidates for every limit and order in a lowered claim. There are none if nothing in it can oscillate."""
    nodes = (node for node in claim.walk() if isinstance(node, (Limit, Order)))
    positions = dict.fromkeys(position for node in nodes for position in _positions(node, facts))
    return tuple(Path(position, True) for position in positions)[:_MOST_SEQUENCES]


def _positions(node: Asymptotic, facts: tuple[Expr, ...]) -> Iterator[Expr]:
    variable = node.variable
    parts = (part for tree in (node, *facts) for part in tree.walk() if variable.name in part.free)
    phases = [phase for part in parts for phase in _phases(part, variable)]
    if phases and sides(node, facts)[0].integers:
        yield from (INFINITIES[node.point] * (period * T + rest) for period in _PERIODS for rest in range(period))
        yield from (T**2, T**2 - 1)
    for sign in (1, -1):
        for argument, values in phases:
            yield from (position for value in values for position in _solutions(bare(argument), variable, sign * value))


def _phases(part: Expr, variable: Sym) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """The argument in which a node is periodic, and telling values for it."""
    match part:
        case Call("sin" | "cos" | "tan", (angle,)):
            yield angle, _TURNS
        case Call("floor", (argument,)) | Member(argument, "integers") if argument is not variable or isinstance(
            part, Call
        ):
            yield argument, _STEPS
        case Pow(base, exponent) if variable.name not in base.free and not (isinstance(base, Num) and base.value > 0):
            yield exponent, (2 * T, 2 * T + 1, T + HALF)


def _solutions(expr: Expr, variable: Sym, value: Expr) -> Iterator[Expr]:
    """Where the tree takes a value, if the variable occurs in it once, or nearly so, if it occurs in several terms."""
    moving = [child for child in expr.children if variable.name in child.free]
    fixed = [child for child in expr.children if variable.name not in child.free]
    steps: list[Expr] = []
    match expr:
        case Sym():
            yield value
        case Neg():
            steps = [-value]
        case Add():
            steps = [value - add(fixed)]
        case Mul():
            steps = [value / mul(fixed)]
        case Div(above, below) if fixed:
            steps = [value * below if below in fixed else above / value]
        case Pow(base, exponent) if fixed:
            steps = (
                [value ** (ONE / exponent), -(value ** (ONE / exponent))]
                if base in moving
                else [log(value) / log(base)]
            )
        case Call("exp" | "log" | "sqrt" | "abs" as name):
            steps = {"exp": [log(value)], "log": [exp(value)], "sqrt": [value**2], "abs": [value, -value]}[name]
    for step in steps:
        for child in moving:
            yield from _solutions(child, variable, step)
