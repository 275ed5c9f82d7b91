"""Where a function of one number may be greatest: at a zero of its slope, at a kink, or at an end of its domain."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.provers.extremes.zeros import zeros
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    And,
    Call,
    Chain,
    Expr,
    If,
    Member,
    Not,
    Or,
    Rel,
    Sym,
    all_of,
    call,
    lift,
    negate,
)

T = Sym("_t")
"""The variable that runs to infinity along a path."""

_MOST_PIECES = 8


class Candidate(NamedTuple):
    """A value of the variable, or a path to one if it uses `T`. It is worth trying where `test` holds."""

    value: Expr
    test: Expr = TRUE


def candidates(x: Sym, where: Expr, body: Expr, scope: Scope) -> list[Candidate]:
    """`scope` knows nothing of `x`."""
    inside = scope.assuming(where)
    is_integer = inside.is_whole(x)
    found = [*_stationary(x, body, scope, inside), *_ends(x, where, scope, is_integer)]
    if is_integer:
        found = [near for each in found for near in _integers_near(each, scope)]
    return list(dict.fromkeys((*found, Candidate(T), Candidate(-T), Candidate(ZERO), Candidate(ONE))))


def _stationary(x: Sym, body: Expr, scope: Scope, inside: Scope) -> Iterator[Candidate]:
    borders: dict[Expr, None] = {}
    for piece, tests in islice(_pieces(body, x, body.free | scope.names), _MOST_PIECES):
        borders |= dict.fromkeys(test for test in tests)
        with suppress(Unsupported):
            within = inside.assuming(all_of(tests))
            for zero in zeros(slope(within.normal(piece), x, within), x, scope):
                yield Candidate(zero, replace(all_of(tests), {x: zero}))
    for border in borders:
        yield from _ends(x, border, scope, is_integer=True)


def _pieces(body: Expr, x: Sym, free: frozenset[str]) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Each formula that the body has on some part of the line, with the tests of that part."""
    choices = (node for node in body.walk() if x.name in node.free and node.free <= free)
    for node in sorted(choices, key=lambda node: node.size):
        if branches := _branches(node, x):
            test, then, otherwise = branches
            for case, value in ((test, then), (negate(test), otherwise)):
                yield from ((piece, (case, *tests)) for piece, tests in _pieces(replace(body, {node: value}), x, free))
            return
    yield body, ()


def _branches(node: Expr, x: Sym) -> tuple[Expr, ...]:
    match node:
        case Call("abs", (inner,)):
            return inner >= 0, inner, -inner
        case Call("max" | "min" as name, (a, b)):
            return a >= b if name == "max" else a <= b, a, b
        case If(test) if x.name in test.free:
            return node.children
    return ()


def _ends(x: Sym, statement: Expr, scope: Scope, is_integer: bool) -> Iterator[Candidate]:
    """The borders of where a statement holds. One that it leaves out is approached from each side."""
    match statement:
        case And(parts) | Or(parts) | Chain(parts):
            yield from (end for part in parts for end in _ends(x, part, scope, is_integer))
        case Not(Rel() | And() | Or() as operand):
            yield from _ends(x, negate(operand), scope, is_integer)
        case Member(element, "range", (start, stop)):
            yield from _ends(x, And((element >= start, element <= stop - 1)), scope, is_integer)
        case Rel(op, left, right):
            for zero in zeros(scope.normal(left - right), x, scope):
                if is_integer or op in ("==", "<=", ">="):
                    yield Candidate(zero)
                else:
                    yield from (Candidate(zero + side / T) for side in (1, -1))


def _integers_near(candidate: Candidate, scope: Scope) -> Iterator[Candidate]:
    value = candidate.value
    if scope.is_whole(value):
        yield from (Candidate(value + lift(step)) for step in (0, 1, -1))
    else:
        yield from (Candidate(call("floor", value) + step) for step in (0, 1))
