"""Sequences along which the oscillating parts of a limit or an order stand still. The kernel checks each one."""

from collections.abc import Iterator
from itertools import product

from mfproofs.heuristics.equations import undone
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.expansion.approaches import Asymptotic, Path, sides
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.signs import ANY, POSITIVE, signs
from mfproofs.terms.tree import (
    HALF,
    PI,
    Call,
    Expr,
    Limit,
    Member,
    Order,
    Pow,
    Sym,
    all_of,
    whole,
)

_MOST_SEQUENCES = 40
_PERIODS = (2, 4, 3, 6)
_TURNS = (2 * PI * T, *(2 * PI * T + rest for rest in (PI / 2, PI, -PI / 2, PI / 4)))
_STEPS = (T, T + HALF, T + 1 / T, T - 1 / T)
_PARITIES = (2 * T, 2 * T + 1, T + HALF)


def periods(claim: Expr, facts: tuple[Expr, ...]) -> tuple[int, ...]:
    """The periods by whose remainders it may help to follow an integer variable. The first is 1."""
    periodic = any(sides(node, facts)[0].integers and _phases(node, facts) for node in _nodes(claim))
    return (1, *_PERIODS) if periodic else (1,)


def sequences(claim: Expr, facts: tuple[Expr, ...]) -> tuple[Path, ...]:
    """Candidates for every limit and order in a lowered claim. There are none if nothing in it can oscillate."""
    paths = dict.fromkeys(path for node in _nodes(claim) for path in _paths(node, facts))
    return tuple(paths)[:_MOST_SEQUENCES]


def _nodes(claim: Expr) -> list[Asymptotic]:
    return [node for node in claim.walk() if isinstance(node, (Limit, Order))]


def _paths(node: Asymptotic, facts: tuple[Expr, ...]) -> Iterator[Path]:
    for period in periods(node, facts)[1:]:
        yield from sides(node, facts, period)
    shifts = (0, -1) if sides(node, facts)[0].integers else (0,)
    for sign, (argument, values) in product((1, -1), _phases(node, facts)):
        for value, shift in product(values, shifts):
            positions = _solutions(bare(argument), node.variable, sign * value)
            yield from (Path(position + shift, True) for position in positions)


def _phases(node: Asymptotic, facts: tuple[Expr, ...]) -> list[tuple[Expr, tuple[Expr, ...]]]:
    """The arguments in which parts of the node or of the facts are periodic, each with telling values for it."""
    variable, phases = node.variable, list[tuple[Expr, tuple[Expr, ...]]]()
    for part in all_of((node, *facts)).walk():
        match part:
            case _ if variable.name not in part.free or part is whole(variable):
                pass
            case Call("sin" | "cos" | "tan", (angle,)):
                phases.append((angle, _TURNS))
            case Call("floor", (argument,)) | Member(argument, "integers"):
                phases.append((argument, _STEPS))
            case Pow(base, exponent) if variable.name in exponent.free and signs(base, lambda _: ANY) != POSITIVE:
                phases.append((exponent, _PARITIES))
    return phases


def _solutions(expr: Expr, variable: Sym, value: Expr) -> Iterator[Expr]:
    """Where the tree takes a value, if the variable occurs in it once, or nearly so, if it occurs in several terms."""
    if expr is variable:
        yield value
    moving = [child for child in expr.children if variable.name in child.free]
    for target, child in product(undone(expr, variable, value), moving):
        yield from _solutions(child, variable, target)
