"""A problem's hypotheses at one layout, written out as conditions on single numbers.

What cannot be written out is left away, so the conditions are necessary and need not be sufficient.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import arb

from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator, shape_properties
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import HOLDS, UNKNOWN, Gap, Truths, Values
from mfproofs.evaluation.numbers.traced import build, tree_of
from mfproofs.evaluation.tensors import Tensor, widen
from mfproofs.heuristics.equations import from_opposite_bounds
from mfproofs.terms.tree import (
    FLIPPED,
    And,
    Call,
    Chain,
    Const,
    Expr,
    Fold,
    Member,
    Not,
    Or,
    Rel,
    Relation,
    Sym,
    eq,
    mul,
    negate,
)


class _Symbols(Balls):
    """Exact rationals, and trees for everything else. It takes every tree to be defined."""

    takes_balls = False

    def __init__(self) -> None:
        super().__init__()
        self.cost = 15

    def constant(self, name: Any) -> Any:
        return Const(name)

    def compute(self, operation: str, *args: Any) -> Any:
        if not any(isinstance(arg, Expr) for arg in args):
            value = super().compute(operation, *args)
            if not isinstance(value, arb):
                return value
        return build(operation, *map(_tree, args))

    def holds(self, op: Relation, x: Any) -> int:
        return UNKNOWN if isinstance(x, Expr) else super().holds(op, x)

    def integer(self, x: Any) -> tuple[int, int]:
        return (0, UNKNOWN) if isinstance(x, Expr) else super().integer(x)

    def restrict(self, test: Truths, x: Values) -> Values:
        return super().restrict(np.where(test == UNKNOWN, HOLDS, test), x)


def _tree(entry: Any) -> Expr:
    return entry if isinstance(entry, Expr) else tree_of(entry)


@dataclass
class Constraints:
    """Trees that must be 0, at least 0 (or above it, if marked True) and integers, and the definite matrices."""

    zeros: list[Expr] = field(default_factory=list)
    signs: list[tuple[Expr, bool]] = field(default_factory=list)
    integers: list[Expr] = field(default_factory=list)
    definite: list[str] = field(default_factory=list)
    semidefinite: list[str] = field(default_factory=list)


def entry_names(name: str, shape: tuple[int, ...]) -> list[str]:
    return [f"{name}{list(position)}" if shape else name for position in np.ndindex(shape)]


def constraints_of(
    hypotheses: Sequence[Expr], values: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...]]
) -> Constraints:
    """The constraints on the names in `shapes`, each entry of which is a variable named by `entry_names`."""
    numbers, constraints = _Symbols(), Constraints()
    bound = {name: Tensor(numbers.convert(value), np.shape(value)) for name, value in values.items()}
    for name, shape in shapes.items():
        entries = np.array([Sym(entry) for entry in entry_names(name, shape)], object)
        bound[name] = Tensor(entries.reshape(shape)[()], shape)
    here = Evaluator(numbers, bound)
    with numbers.active():
        for hypothesis in (*hypotheses, *from_opposite_bounds(hypotheses)):
            if not hypothesis.free.isdisjoint(shapes):
                with suppress(Unsupported):
                    _collect(here, hypothesis, np.asarray(True), constraints)
    return constraints


def _collect(here: Evaluator, statement: Expr, taken: Any, into: Constraints) -> None:
    def trees(expr: Expr) -> list[Expr]:
        values, shape = here.value(expr)
        entries, kept = np.broadcast_arrays(np.asarray(values, object), widen(taken, len(shape)))
        return [_tree(entry) for entry in dict.fromkeys(entries[kept]) if type(entry) is not Gap]

    parts = _opened(statement)
    match statement:
        case Fold("all", loops, body):
            inner, _, is_taken = here.entering(loops)
            _collect(inner, body, taken & (is_taken == HOLDS), into)
        case Rel("==", left, right):
            into.zeros += trees(left - right)
        case Rel("<" | "<=" as op, small, large) if not parts:
            into.signs += [(tree, op == "<") for tree in trees(large - small)]
        case Member(element, "integers" | "range"):
            into.integers += trees(element)
        case Member(element, space):
            parts = shape_properties(element, space, here.value(element).shape[-1])
            if space == "positive_definite" and isinstance(element, Sym):
                into.definite.append(element.name)
            elif space == "positive_semidefinite" and isinstance(element, Sym):
                into.semidefinite.append(element.name)
    for part in parts:
        _collect(here, part, taken, into)


def _opened(statement: Expr) -> Iterable[Expr]:
    """Plainer statements that follow from this one by its form alone, if there are any."""
    match statement:
        case And(parts) | Chain(parts):
            return parts
        case Not(Rel() | Or() as operand):
            return (negate(operand),)
        case Rel(">" | ">=" as op, large, small):
            return (Rel(FLIPPED[op], small, large),)
        case Rel("<" | "<=" as op, Call("abs", (inside,)), limit):
            return Rel(op, inside, limit), Rel(op, -inside, limit)
        case Or(cases) if all(isinstance(case, Rel) and case.op == "==" for case in cases):
            return (eq(mul(case.children[0] - case.children[1] for case in cases), 0),)
        case Member(element, "range", (start, stop)):
            return start <= element, element <= stop - 1
    return ()
