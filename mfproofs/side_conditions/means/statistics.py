"""Statistics: the functions of one random variable in which the axioms of the laws are stated."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from mfproofs.kernel.algebra.expectation import is_natural
from mfproofs.kernel.algebra.sample_space import Read
from mfproofs.side_conditions.means.polynomials import Factor
from mfproofs.terms.entries import indices_of
from mfproofs.terms.functions import exp, log
from mfproofs.terms.laws import ENTRY
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    If,
    Index,
    Member,
    Num,
    Rel,
    all_of,
    any_of,
    call,
    conjuncts,
    mul,
    whole,
)

Kind: TypeAlias = Literal[
    "x**s",
    "log(x)",
    "(1 - x)**s",
    "log(1 - x)",
    "exp(s*x)",
    "exp(s*x**2)",
    "x == s",
    "x > s",
    "prod(x**s)",
    "exp(x @ s @ x)",
]

OF_COMPLEMENT: tuple[Kind, ...] = ("(1 - x)**s", "log(1 - x)")


class Standard(Factor):
    """The function `kind` of the entry `x`, with a constant `s`. For a whole vector, `s` is an array."""

    kind: Kind
    x: Expr
    s: Expr


class Support(NamedTuple):
    """Whether an entry has finitely many values, is an integer, or is real, and its bounds where it has any."""

    values: Literal["finite", "integer", "real"]
    low: Expr | None
    high: Expr | None


def standard(kind: Kind, x: Expr, s: Expr) -> Standard:
    return Standard(_of_vector(kind, x, s) if isinstance(s, Array) else _of_entry(kind, x, s), kind, x, s)


def support_of(read: Read) -> Support:
    support = Support("real", None, None)
    for part in conjuncts(read.of_member(read.law.support)):
        match part:
            case Member(_, "range", (start, stop)):
                return Support("finite", start, stop - 1)
            case Member(_, "integers"):
                support = support._replace(values="integer")
            case Rel(">" | ">=", x, low) if x is ENTRY:
                support = support._replace(low=low)
            case Rel("<" | "<=", x, high) if x is ENTRY:
                support = support._replace(high=high)
    return support


def in_domain(kind: Kind, read: Read, s: Expr) -> Expr:
    """A condition under which a statistic is almost surely defined. It is also necessary if `s` is a number."""
    values, low, high = support_of(read)
    room = _at_most(ZERO, low) if kind in ("x**s", "log(x)") else _at_most(high, ONE)
    if kind in ("log(x)", "log(1 - x)"):
        return room if values == "real" else FALSE
    if kind not in ("x**s", "(1 - x)**s") or is_natural(s):
        return TRUE
    any_power = TRUE if TRUE in (room, whole(s)) else any_of((whole(s), room))
    return all_of((TRUE if values == "real" else s >= 0, any_power))


def _at_most(low: Expr | None, high: Expr | None) -> Expr:
    if isinstance(low, Num) and isinstance(high, Num):
        return TRUE if low.value <= high.value else FALSE
    return FALSE if low is None or high is None else low <= high


def _of_entry(kind: Kind, x: Expr, s: Expr) -> Expr:
    match kind:
        case "x**s" | "log(x)" | "(1 - x)**s" | "log(1 - x)":
            base = 1 - x if kind in OF_COMPLEMENT else x
            return log(base) if kind.startswith("log") else base**s
        case "x == s":
            return call("delta", x, s)
        case "x > s":
            return If(x > s, ONE, ZERO)
    return exp(s * (x if kind == "exp(s*x)" else x**2))


def _of_vector(kind: Kind, x: Expr, s: Array) -> Expr:
    """`x` is any entry of the vector."""
    assert isinstance(x, Index)
    entries = [Index(x.base, (*x.indices[:-1], k)) for k in indices_of(s.loops)]
    if kind == "prod(x**s)":
        return Fold("prod", s.loops, entries[0] ** s.body)
    return exp(Fold("sum", s.loops, mul((s.body, *entries))))
