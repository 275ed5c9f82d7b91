"""The rule that refutes a claim at a point.

Both the assumptions and the failure are settled on the tree as typed, with exact rationals and balls. Where two
transcendental constants are exactly equal, the normal form says so.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb, fmpq

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import FAILS, HOLDS, UNDEFINED, Truth
from mfproofs.evaluation.numbers.traced import ball_of
from mfproofs.evaluation.points import Point, certain_truth, certified_systems, evaluator_at
from mfproofs.language.relations import is_statement
from mfproofs.language.text import to_text
from mfproofs.refutation.record import Refutation
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    And,
    Binding,
    Chain,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    Multiset,
    Named,
    Num,
    Pow,
    Rel,
    all_of,
    eq,
    for_all,
    lift,
)

_ZERO_TEST = 100_000
_LONGEST_FRACTION = 64
"""In bits. A longer one is shown as a decimal."""


def meets(problem: Problem, point: Point) -> bool:
    """Whether the hypotheses are certainly defined and true at an exact point."""
    return certain_truth(all_of(problem.hypotheses), point, problem, is_zero) is Truth.HOLDS


def refute(problem: Problem, point: Point, *, bits: int | None = None) -> Refutation | None:
    """The refutation at an exact point, if the hypotheses certainly hold there and the claim certainly does not.

    With `bits`, the claim is tried at that one precision and exact ties are left open, which is much quicker.
    """
    if not all_of((problem.claim, *problem.hypotheses)).free <= point.keys():
        return None
    for numbers in [Balls(bits)] if bits else certified_systems(is_zero):
        try:
            with numbers.active():
                here = evaluator_at(point, numbers, problem)
                link = _broken_link(here, problem.claim)
                if link is None and here.truth(problem.claim) == HOLDS:
                    return None
                found = link and _describe(here, link)
        except Unsupported:
            return None
        if link and found:
            values = {name: shown(value) for name, value in point.items()}
            return Refutation(values, link, found[0], "counterexample", found[1]) if meets(problem, point) else None
    return None


def is_zero(constant: Expr) -> bool:
    with attempt(_ZERO_TEST), suppress(Unsupported):
        has_roots = any(isinstance(node, Pow) or node.fields[0] == "sqrt" for node in constant.walk())
        return scope_of(()).is_zero(constant) or (has_roots and scope_of(()).entails(eq(constant, 0)))
    return False


def _broken_link(here: Evaluator, claim: Expr) -> Expr | None:
    """A part of the claim that is certainly false or undefined, and without which the claim cannot be true."""
    parts: Iterable[Expr] = ()
    match claim:
        case And(conjuncts) | Chain(conjuncts):
            return next(filter(None, (_broken_link(here, part) for part in conjuncts)), None)
        case Fold("all", loops, body):
            parts = _instances(here, loops, body)
        case Rel() if Multiset not in claim.kinds:
            parts = _entries(here, claim)
        case _ if Multiset in claim.kinds and not isinstance(claim, Rel):
            # The evaluator does not tell a wrong spectrum from one that is not real, which matters under a `not`.
            raise Unsupported("a spectrum inside a condition")
    inner = next(filter(None, (_broken_link(here, part) for part in parts)), None)
    return inner or (claim if here.truth(claim) in (FAILS, UNDEFINED) else None)


def _instances(here: Evaluator, loops: tuple[Loop, ...], body: Expr) -> Iterable[Expr]:
    """The statement at each value of its first index that is certainly taken, and where it may not hold."""
    inner, lengths, taken = here.entering(loops[:1])
    name, rest = loops[0].index.name, for_all(loops[1:], body)
    indices = np.broadcast_to(inner.integers(loops[0].index)[0], lengths)
    doubtful = np.broadcast_to((taken == HOLDS) & (inner.truth(rest) != HOLDS), lengths)
    return (substitute(rest, {name: lift(int(index))}) for index in indices[doubtful])


def _entries(here: Evaluator, relation: Rel) -> Iterable[Expr]:
    """The relation at each entry of an array where it is false."""
    (left, right), shape = here.aligned((relation.left, relation.right))
    truths = np.broadcast_to(here.numbers.compare(relation.op, here.numbers.subtract(left, right)), shape)
    for position in np.argwhere(truths == FAILS) if shape else ():
        indices = tuple(lift(int(index)) for index in position)
        sides = (Index(side, indices) if here.value(side).shape else side for side in (relation.left, relation.right))
        yield Rel(relation.op, *sides)


def _describe(here: Evaluator, link: Expr) -> tuple[tuple[str, ...], str]:
    """The values of the link's sides, and a sentence on how it fails."""
    if here.truth(link) == UNDEFINED:
        return (), f"The assumptions hold at this point, and {to_text(_culprit(here, link))} is undefined there."
    if not isinstance(link, Rel) or Multiset in link.kinds:
        return (), "The assumptions hold at this point, and the claim does not."
    left, right = (ball_of(np.asarray(here.value(side).values).item()) for side in (link.left, link.right))
    is_tie = here.truth(Rel("==", link.left, link.right)) == HOLDS
    digits = 6
    while not is_tie and digits < 2000 and _decimal(left, digits) == _decimal(right, digits):
        digits += 2 + digits // 8
    how = "its sides are exactly equal" if is_tie else "it is false, by exact arithmetic and rigorous enclosures"
    return (_text(left, digits), _text(right, digits)), f"The assumptions hold at this point, where {how}."


def _culprit(here: Evaluator, node: Expr) -> Expr:
    """The smallest part that makes an undefined node undefined, outside any loop."""
    children = node.children
    match node:
        case Named(body=If(_, Div(Num(0), Num(0)))):
            return node  # a moment: its closed form would only puzzle the reader
        case If(test, then, otherwise):
            children = (test, then if here.truth(test) == HOLDS else otherwise)
        case Named(body=body):
            children = (body,)
        case _ if any(isinstance(child, Binding) for child in children):
            return node
    return next((_culprit(here, child) for child in children if _is_undefined(here, child)), node)


def _is_undefined(here: Evaluator, node: Expr) -> bool:
    with suppress(Unsupported):
        truths = here.truth(node) if is_statement(node) else here.numbers.defined(here.value(node).values)
        return bool(np.any(truths == UNDEFINED))
    return False


def _decimal(value: Any, digits: int) -> str:
    return str(arb(value).mid().str(digits, radius=False))


def _text(value: Any, digits: int) -> str:
    if isinstance(value, fmpq) and value.height_bits() <= max(_LONGEST_FRACTION, 4 * digits):
        return str(value)
    if arb(value).contains(0):
        return "0"
    mantissa, mark, exponent = _decimal(value, digits).partition("e")
    return f"{mantissa}…{mark}{exponent}"


def shown(value: Any) -> object:
    if isinstance(value, list):
        return [shown(entry) for entry in value]
    return value if isinstance(value, int) else to_text(lift(value))
