"""The enclosure of a tree for all `x` from a start on, at one value of every other name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from mfproofs.errors import Unsupported
from mfproofs.evaluation.asymptotics import gamma_family
from mfproofs.evaluation.asymptotics.enclosures import Beyond, Enclosure
from mfproofs.evaluation.numbers.balls import settle
from mfproofs.terms.ball_series import compose, series_length
from mfproofs.terms.tree import (
    ONE,
    PI,
    SIGNS,
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    Given,
    If,
    Mul,
    Named,
    Neg,
    Not,
    Or,
    Pow,
    Rel,
    Sym,
    call,
    lift,
)
from mfproofs.terms.unrolling import unrolled
from mfproofs.theories.functions import function_named

_MOST_UNROLLED = 16
_SMOOTH = ("sin", "cos", "atan", "erfc")
"""The functions with no definition that are smooth on the whole line."""
_GAMMA_FAMILY = {"gamma": gamma_family.gamma, "loggamma": gamma_family.loggamma, "digamma": gamma_family.digamma}


class Expansion:
    """`constant` gives a tree without `x` as a rational or a ball, or raises `Unsupported`.

    Only if `x` runs through the `integers` may a negative number be raised to it.
    """

    def __init__(self, x: Sym, beyond: Beyond, constant: Callable[[Expr], Any], *, integers: bool) -> None:
        self._x, self._beyond, self._constant, self._integers = x, beyond, constant, integers
        self._known: dict[Expr, Enclosure] = {x: beyond.x}

    def of(self, tree: Expr) -> Enclosure:
        """The tree is defined from the start on if this returns."""
        if tree not in self._known:
            self._known[tree] = self._of(tree) if self._varies(tree) else self._beyond.constant(self._constant(tree))
        return self._known[tree]

    def holds(self, statement: Expr) -> bool:
        """The truth that a statement has at every `x`."""
        match statement:
            case Rel(op, left, right):
                return self._beyond.sign(self.of(left - right)) in SIGNS[op]
            case And(parts):
                return all(map(self.holds, parts))
            case Chain(links):
                return all([self.holds(link) for link in links])  # noqa: C419, as each link must be defined
            case Or(parts):
                return any(map(self.holds, parts))
            case Not(operand):
                return not self.holds(operand)
        if self._varies(statement):
            return self._is_integer(statement)
        return bool(self._constant(If(statement, ONE, lift(0))))

    def _varies(self, tree: Expr) -> bool:
        return self._x.name in tree.free

    def _is_integer(self, statement: Expr) -> bool:
        if statement.fields[1:] != ("integers", ()) or not self._is_whole(statement.children[0]):
            raise Unsupported("a test may never settle")
        return True

    def _is_whole(self, tree: Expr) -> bool:
        line = self._beyond.line(self.of(tree))
        return self._integers and line is not None and all(type(each) is fmpq and each.q == 1 for each in line)

    def _of(self, tree: Expr) -> Enclosure:
        beyond = self._beyond
        match tree:
            case Add(terms):
                return beyond.add(*map(self.of, terms))
            case Neg(operand):
                return beyond.times(fmpq(-1), self.of(operand))
            case Mul(factors):
                return reduce(beyond.multiply, map(self.of, factors))
            case Div(above, below):
                return beyond.multiply(self.of(above), beyond.raised(self.of(below), fmpq(-1)))
            case Pow(base, exponent):
                return self._power(base, exponent)
            case Call(name, args):
                return self._call(name, args)
            case If(test, then, otherwise):
                return self.of(then if self.holds(test) else otherwise)
            case Given(condition, body) if self.holds(condition):
                return self.of(body)
            case Named(body=body):
                return self.of(body)
            case Fold("sum" | "prod", (loop,)) if not self._varies(loop.stop - loop.start):
                length = self._constant(loop.stop - loop.start)
                if type(length) is fmpq and length.q == 1 and length <= _MOST_UNROLLED:
                    return self.of(unrolled(tree, int(length)))
        raise Unsupported(f"no expansion is known of this {type(tree).__name__}")

    def _power(self, base: Expr, exponent: Expr) -> Enclosure:
        if not self._varies(exponent):
            return self._beyond.raised(self.of(base), self._constant(exponent))
        if self._varies(base):
            return self.of(call("exp", exponent * call("log", base)))
        if not (self._integers or self._constant(base) >= 0):
            raise Unsupported("a real power of a negative number")
        return self._beyond.exponential(self._constant(base), self.of(exponent))

    def _call(self, name: str, args: tuple[Expr, ...]) -> Enclosure:
        beyond, function = self._beyond, function_named(name)
        if name == "binomial":
            return self._binomial(*args)
        if name == "polygamma" and not self.of(args[0]):
            name, args = "digamma", args[1:]
        if name in _GAMMA_FAMILY:
            return _GAMMA_FAMILY[name](beyond, self.of(*args))
        if name in ("exp", "log", "abs"):
            return {"exp": beyond.exp, "log": beyond.log, "abs": beyond.absolute}[name](self.of(*args))
        if function.definition:
            return self.of(function.definition(*args))
        if name == "zeta" and self.holds(args[0] >= 3):
            # The terms after the second add up to less than the second.
            rest = beyond.multiply(self._between(1, 2), self.of(lift(2) ** -args[0]))
            return beyond.add(self.of(ONE), rest)
        if name == "floor":
            return self.of(*args) if self._is_whole(*args) else beyond.add(self.of(*args), self._between(-1, 0))
        if name not in _SMOOTH:
            raise Unsupported(f"no expansion is known of {name}")
        return self._at_infinity(name, *args) if beyond.grows(self.of(*args)) else self._smooth(name, self.of(*args))

    def _smooth(self, name: str, argument: Enclosure) -> Enclosure:
        return self._beyond.smooth(partial(_taylor, name), argument)

    def _at_infinity(self, name: str, x: Expr) -> Enclosure:
        if name in ("sin", "cos"):
            return self._between(-1, 1)
        sign = self._beyond.sign(self.of(x))
        if name == "atan":
            return self.of(sign * PI / 2 - call("atan", 1 / x))
        if sign < 0:
            return self.of(2 - call("erfc", -x))
        # Mills' ratio, DLMF 7.12.1, whose error lies between 0 and the first term that is left out.
        first = self.of(call("exp", -(x**2)) / (x * call("sqrt", PI)))
        rest = self._beyond.multiply(self._between(-1, 0), self.of(1 / (2 * x**2)))
        return self._beyond.multiply(first, self._beyond.add(self.of(ONE), rest))

    def _between(self, low: int, high: int) -> Enclosure:
        return self._beyond.within(arb(low).union(high))

    def _binomial(self, top: Expr, bottom: Expr) -> Enclosure:
        """The coefficient through gamma. With a constant on top, it is first turned into one whose top grows."""
        if not self._varies(top) and self._is_whole(bottom):
            return self.of((-ONE) ** bottom * call("binomial", bottom - top - 1, bottom))
        factors = self.of(call("gamma", top + 1)), self._over_gamma(bottom + 1), self._over_gamma(top - bottom + 1)
        return reduce(self._beyond.multiply, factors)

    def _over_gamma(self, x: Expr) -> Enclosure:
        """The reciprocal of gamma, which is 0 at the poles."""
        slope, value = self._beyond.line(self.of(x)) or (1, 0)
        if slope == 0:
            return self._beyond.constant(settle(arb(value).rgamma()))
        return () if slope < 0 and self._is_whole(x) and self.holds(x <= 0) else self.of(1 / call("gamma", x))


def _taylor(name: str, point: Any, count: int) -> Sequence[Any]:
    with series_length(count + 1, ctx.prec):
        series = compose(name, arb_series([arb(point), 1]))
        return [series[k] for k in range(count)]
