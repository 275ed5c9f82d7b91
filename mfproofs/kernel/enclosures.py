"""Certified evaluation of lowered terms, on Arb's balls and on Taylor series of balls.

An enclosure holds the term's value at every point of the given balls at which it has one. Only finite enclosures
count, and a series is finite only where every function in it is analytic.

>>> from mfproofs.terms.tree import PI
>>> constant_truth(7 * PI < 22)
True
"""

import operator
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

from flint import arb, arb_series, fmpq

from mfproofs.errors import Unsupported
from mfproofs.terms.ball_series import compose
from mfproofs.terms.balls import CONSTANTS, ROUTINES, enclose, enclose_power, precision
from mfproofs.terms.tree import (
    SIGNS,
    Add,
    And,
    Call,
    Chain,
    Const,
    Div,
    Expr,
    Fold,
    If,
    Loop,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
)
from mfproofs.terms.unrolling import term_at
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named

PRECISIONS = (64, 256, 1024, 4096)
_MOST_TERMS = 100_000


class Unbounded(Unsupported):
    """No finite enclosure was found."""


class Enclosures:
    """Terms at a point whose coordinates are balls or series.

    `only_where_defined` allows an enclosure of balls to leave out the points at which the term has no value.
    """

    def __init__(self, point: Mapping[str, Any], only_where_defined: bool = False) -> None:
        self._point, self._only_where_defined = point, only_where_defined
        self._known: dict[Expr, Any] = {Sym(name): value for name, value in point.items()}

    def of(self, term: Expr) -> Any:
        if term not in self._known:
            spend(6)
            self._known[term] = finite(self._new(term))
        return self._known[term]

    def is_true(self, statement: Expr) -> bool:
        """Whether a statement holds throughout, or fails throughout. Raises `Unbounded` if neither is certain."""
        match statement:
            case And(parts) | Chain(parts):
                return all(map(self.is_true, parts))
            case Or(parts):
                return any(map(self.is_true, parts))
            case Not(operand):
                return not self.is_true(operand)
            case Rel(op, left, right) if (sign := _sign(self.of(left) - self.of(right))) is not None:
                return sign in SIGNS[op]
            case Member(element, "integers") if isinstance(value := self.of(element), arb):
                if value.is_integer() or not value.contains_integer():
                    return bool(value.is_integer())
        raise Unbounded

    def _new(self, term: Expr) -> Any:
        match term:
            case Num(value):
                return arb(fmpq(value.numerator, value.denominator))
            case Const(name) if name in CONSTANTS:
                return CONSTANTS[name]()
            case Add(terms):
                return reduce(operator.add, map(self.of, terms))
            case Neg(operand):
                return -self.of(operand)
            case Mul(factors):
                return reduce(operator.mul, map(self.of, factors))
            case Div(above, below):
                return self.of(above) * _reciprocal(self.of(below))
            case Pow(base, exponent):
                return self._power(self.of(base), self.of(exponent))
            case Call("sqrt", (base,)):
                return self._power(self.of(base), arb(0.5))
            case Call("polygamma", (Num(k), x)) if k.denominator == 1 and k >= 0 and isinstance(self.of(x), arb_series):
                return compose("polygamma", self.of(x), int(k))
            case Call(name, args) if name not in ROUTINES and (definition := function_named(name).definition):
                return self.of(definition(*args))
            case Call(name, args):
                return self._call(name, [self.of(arg) for arg in args])
            case If(test, then, otherwise):
                return self.of(then if self.is_true(test) else otherwise)
            case Fold("sum" | "prod" as kind, (loop, *_)):
                values = (self._at(loop.index, k).of(term_at(term, loop.index)) for k in self._range(loop))
                return sum(values, arb(0)) if kind == "sum" else reduce(operator.mul, values, arb(1))
        raise Unbounded

    def _at(self, index: Sym, value: int) -> "Enclosures":
        return Enclosures({**self._point, index.name: arb(value)}, self._only_where_defined)

    def _range(self, loop: Loop) -> range:
        start, stop = (_integer(self.of(end)) for end in (loop.start, loop.stop))
        if start is None or stop is None or stop - start > _MOST_TERMS:
            raise Unbounded
        return range(start, stop)

    def _power(self, base: Any, exponent: Any) -> Any:
        if (k := _integer(exponent)) is not None:
            return _whole_power(base, k)
        if _value(base) > 0:
            return self._call("exp", [exponent * self._call("log", [base])])
        # At a negative base, a power has a value only if its exponent is an integer.
        if self._only_where_defined and exponent > 0 and not exponent.contains_integer() and base.upper() >= 0:
            return arb(0).union(base.upper() ** exponent)
        raise Unbounded

    def _call(self, name: str, args: list[Any]) -> Any:
        if name in ("asin", "acos") and self._only_where_defined:
            ends = (max(min(end, arb(1)), arb(-1)) for end in (args[0].lower(), args[0].upper()))
            return arb.union(*(enclose(name, end) for end in ends))
        if not any(isinstance(arg, arb_series) for arg in args):
            return enclose(name, *args)
        if len(args) > 1:
            raise Unbounded
        finite(enclose(name, _value(args[0])))
        return compose(name, args[0])


@lru_cache(maxsize=1 << 12)
def constant_truth(statement: Expr) -> bool | None:
    """Whether a statement without free names holds if it is defined, or None if no precision tells."""
    for bits in PRECISIONS:
        with precision(bits), suppress(Unsupported):
            return Enclosures({}, only_where_defined=True).is_true(statement)
    return None


def finite(x: Any) -> Any:
    if not all(part.is_finite() for part in (x.coeffs() if isinstance(x, arb_series) else (x,))):
        raise Unbounded
    return x


def _sign(x: Any) -> int | None:
    """The sign throughout a ball. That of a series counts only if it is not 0, since it must hold nearby too."""
    return 1 if _value(x) > 0 else -1 if _value(x) < 0 else 0 if isinstance(x, arb) and x.is_zero() else None


def _integer(x: Any) -> int | None:
    return int(x.unique_fmpz()) if isinstance(x, arb) and x.is_integer() and abs(x) < 2**62 else None


def _value(x: Any) -> Any:
    return x[0] if isinstance(x, arb_series) else x


def _reciprocal(x: Any) -> Any:
    if _value(x).contains(0):
        raise Unbounded
    return 1 / x


def _whole_power(base: Any, k: int) -> Any:
    if k < 0:
        return _whole_power(_reciprocal(base), -k)
    if not isinstance(base, arb_series):
        return enclose_power(base, fmpq(k))
    if k <= 1:
        return base if k else arb_series([1])
    half = _whole_power(base, k // 2)
    return half * half * base if k % 2 else half * half
