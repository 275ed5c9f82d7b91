"""Arithmetic and logic on what is known, done as a tree is built. No step changes a value or where it is defined."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import fmpq

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.numbers.traced import tree_of
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.terms.analysis import ANALYTIC
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Add,
    Call,
    Chain,
    Div,
    Expr,
    FoldKind,
    ForAll,
    Given,
    If,
    Index,
    Limit,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Order,
    Pow,
    Rel,
    add,
    all_of,
    eq,
    lift,
    mul,
    negate,
)

_INFINITE = (ForAll, Limit, Order, *ANALYTIC)


def is_total(tree: Expr) -> bool:
    """Whether it is plainly defined everywhere."""
    with suppress(Unsupported):
        return tree.kinds.isdisjoint((Limit, Order)) and conditions(tree) is TRUE
    return False


def simplified(node: Expr) -> Expr:
    """A node whose parts are simplified already.

    >>> from mfproofs.language.text import to_text
    >>> from mfproofs.terms.tree import Sym
    >>> to_text(simplified(Mul((ZERO, Sym("x"), 1 / Sym("y")))))
    '0*(1/y)'
    """
    match node:
        case Given(condition, body) if condition is TRUE:
            return body
        case Add(terms):
            return add(terms)
        case Neg(operand):
            return -operand
        case Mul(factors):
            return mul(factor for factor in factors if ZERO not in factors or factor is ZERO or not is_total(factor))
        case Div(numerator, Num(value)) if value:
            return simplified(Mul((lift(1 / value), numerator)))
        case Pow(base, exponent) if exponent is ONE:
            return base
        case If(test, then, otherwise) if then is otherwise and is_total(test):
            return then
        case Not(operand) if operand in (TRUE, FALSE):
            return negate(operand)
        case ForAll(variables, body) if body is TRUE or variables[0].where is FALSE:
            return TRUE if all(is_total(variable.where) for variable in variables) else node
        case Chain(links):
            return joined("all", links)
        case Rel("==" | "<=" | ">=", left, right) if left is right and is_total(left):
            return TRUE
        case Rel() | Member() | Pow() | Call() | Index() if not node.free and node.kinds.isdisjoint(_INFINITE):
            return _constant(node)
    return node


def joined(kind: FoldKind, terms: Sequence[Expr]) -> Expr:
    """The fold of some terms."""
    if kind in ("max", "min"):
        return reduce(lambda x, y: simplified(Call(kind, (x, y))), terms) if terms else Div(ZERO, ZERO)
    return _every(terms) if kind == "all" else simplified((Add if kind == "sum" else Mul)(tuple(terms)))


def looked_up(table: Any, indices: Sequence[Expr]) -> Expr:
    """An entry of nested lists, for indices that something else keeps in range."""
    if not indices:
        return lift(table)
    index, *rest = indices
    if isinstance(index, Num):
        is_entry = index.value.denominator == 1 and 0 <= index.value < len(table)
        return looked_up(table[int(index.value)], rest) if is_entry else Given(FALSE, ZERO)
    entry = looked_up(table[-1], rest)
    for place in reversed(range(len(table) - 1)):
        entry = simplified(If(eq(index, place), looked_up(table[place], rest), entry))
    return entry


def _every(statements: Sequence[Expr]) -> Expr:
    """That all of them hold. Unlike the parts of an `and`, all must be defined."""
    kept = [statement for statement in dict.fromkeys(statements) if statement is not TRUE]
    if FALSE in kept and all(map(is_total, kept)):
        return FALSE
    needs = all_of(map(conditions, kept[1:]))
    return all_of(kept) if needs is TRUE else Given(all_of((conditions(kept[0]), needs)), all_of(kept))


def _constant(node: Expr) -> Expr:
    with suppress(Unsupported):
        value = evaluate(node, {}, Balls(128))
        if isinstance(value, fmpq):
            return tree_of(value)
        return TRUE if value is Truth.HOLDS else FALSE if value is Truth.FAILS else node
    return node
