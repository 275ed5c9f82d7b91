"""What the text and the LaTeX of a tree share: readable names for internal indices, and where a coefficient goes."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import count

from mfproofs.terms.tree import (
    And,
    Div,
    Expr,
    Loop,
    Member,
    Mul,
    Named,
    Neg,
    Num,
    Rel,
    Sym,
    Variable,
    all_of,
    conjuncts,
)

MARK = "∈"
"""The name of the entry that marks an element as a member of a set."""

_LETTERS = "jklmrstuvw"


def readable_names(expr: Expr) -> dict[str, str]:
    """For each internal name (one that begins with an underscore), a letter that the tree does not use."""
    names = list(dict.fromkeys(node.name for node in expr.walk() if isinstance(node, (Sym, Named))))
    taken = set(names)
    readable = {}
    for name in names:
        if name.startswith("_"):
            readable[name] = next(letter for letter in _letters(name.lstrip("_")) if letter not in taken)
            taken.add(readable[name])
    return readable


def _letters(stem: str) -> Iterator[str]:
    if len(stem) == 1 and stem.islower():
        yield stem
    yield from _LETTERS
    yield from (f"j{k}" for k in count(1))


def without_coefficient(product: Mul) -> Expr | None:
    """`-x` for `-1*x`, and `3*x/2` for `(3/2)*x`. None if the product has no such coefficient."""
    first, *others = product.factors
    if not isinstance(first, Num) or not others or (first.value.denominator == 1 and first.value != -1):
        return None
    if abs(first.value.numerator) != 1:
        others.insert(0, Num(Fraction(abs(first.value.numerator))))
    result = Mul(tuple(others)) if others[1:] else others[0]
    if first.value.denominator != 1:
        result = Div(result, Num(Fraction(first.value.denominator)))
    return Neg(result) if first.value < 0 else result


def domain_of(variable: Variable) -> tuple[Member | None, Expr]:
    """The membership that gives a variable its domain, unless that is the reals, and what else is said of it."""
    match variable.facts:
        case (Member(element) as first, *others) if element is variable.index:
            return first, all_of(others)
    return None, variable.where


def as_membership(statement: Expr) -> tuple[Expr, ...]:
    """The element and the set, if the statement is `i in S`."""
    match statement:
        case And((Member(element, "range"), Rel("==", Named(name, _, pair)))) if name == MARK and pair[0] is element:
            return pair
        case Rel("==", Named(name, _, pair)) if name == MARK:
            return pair
    return ()


def set_of(loop: Loop) -> tuple[Expr, Expr] | None:
    """For `for i in S if condition`, the set and the condition."""
    first, *others = conjuncts(loop.where) or (loop.where,)
    pair = as_membership(first)
    return (pair[1], all_of(others)) if pair and pair[0] is loop.index else None


def keyed(keyword: str, arguments: list[str]) -> list[str]:
    """The arguments of a law, with the keyword of the last if it has one."""
    return [*arguments[:-1], f"{keyword}={arguments[-1]}"] if keyword else arguments


def digits(integer: int) -> str:
    """The integer in full. `str` refuses long ones."""
    return format(Decimal(integer), "f")
