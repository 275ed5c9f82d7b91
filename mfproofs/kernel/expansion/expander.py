"""From lowered trees in the variable `T` to germs, and from statements about them to their truth for large `T`.

Choices are settled by the eventual sign of their tests. What keeps oscillating becomes a bounded term. A tree must be
defined for large `T` before its germ means anything: ask `is_true` of its conditions first.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import count
from math import factorial

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.folds import MOST_WRITTEN_OUT
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.expansion import folds, periodic
from mfproofs.kernel.expansion.constants import Constants, Oscillation, in_unit_interval
from mfproofs.kernel.expansion.germs import Germs, Tame
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.expansion.series import NOUGHT, UNITY
from mfproofs.kernel.expansion.special import Y, at, tail, taylor_coefficient
from mfproofs.terms.functions import exp, log
from mfproofs.terms.tree import (
    ONE,
    SIGNS,
    TRUE,
    ZERO,
    Add,
    And,
    Call,
    Chain,
    Div,
    Expr,
    Fold,
    If,
    Index,
    MatrixOp,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    all_of,
    call,
    mul,
    negate,
    whole,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named

_LARGE = 1000


class Expander:
    """Germs in a context, along the reals or along the integers."""

    def __init__(self, context: Context, integers: bool) -> None:
        self.facts, self._integers = context.facts, integers
        self.constants = Constants(context.assuming(all_of((T > _LARGE, whole(T) if integers else TRUE))))
        self.germs = Germs(self.constants)
        self.normal_folds: set[Fold] = set()
        """The folds that the normal form has returned, and is not asked about again."""
        self._known: dict[Expr, Poly] = {T: self.germs.scale.variable**UNITY}
        self._aliases: dict[Poly, Expr] = {self._known[T]: T}
        self._moving = {T.name}

    @property
    def scope(self) -> Context:
        return self.constants.scope

    def assuming(self, facts: Iterable[Expr]) -> Expander:
        """A new expander, with further facts about the parameters. It shares no germ with this one."""
        return Expander(self.scope.of((*self.facts, *facts)), self._integers)

    def germ(self, expr: Expr) -> Poly:
        if expr not in self._known:
            spend(20)
            self._known[expr] = self._moving_germ(expr) if self.varies(expr) else self.scope.normal(expr)
        return self._known[expr]

    def is_true(self, statement: Expr) -> bool:
        """True if a statement holds for all large `T`, and False if it fails for all large `T`."""
        if isinstance(statement, (And, Chain)):
            return all(map(self.is_true, statement.children))
        if self._moving.isdisjoint(statement.free):
            return self.constants.decide(statement)
        if self.scope.evident(statement):
            return True
        try:
            return self._settles(statement)
        except Oscillation:
            for truth, candidate in ((True, statement), (False, negate(statement))):
                if self.scope.holds(candidate):
                    return truth
            raise

    def varies(self, expr: Expr) -> bool:
        """Whether a tree depends on `T`, if only through an alias or a bounded term."""
        return not (self._moving.isdisjoint(expr.free) and self.constants.bounded.isdisjoint(expr.free))

    def alias(self, germ: Poly) -> Expr:
        """A small tree whose germ this is, so that identities can be written as trees."""
        if self.germs.is_constant(germ):
            return germ.tree
        if germ not in self._aliases:
            name = self._aliases[germ] = Sym(f"_alias{len(self._aliases)}")
            self._known[name] = germ
            self._moving.add(name.name)
        return self._aliases[germ]

    def tame(self, function: Expr, facts: tuple[Expr, ...]) -> Tame:
        """A tree in `Y`, for arguments that stay where the facts make it analytic."""

        def taylor(centre: Poly) -> Iterator[Poly]:
            for k in count():
                yield self.germ(at(taylor_coefficient(function, self.scope.of(facts), k).tree, self.alias(centre)))

        return Tame(lambda argument: at(function, argument), taylor)

    def _settles(self, statement: Expr) -> bool:
        match statement:
            case Or(parts):
                return any(map(self.is_true, parts))
            case Not(operand):
                return not self.is_true(operand)
            case Rel(op, left, right):
                difference = self.germ(left - right)
                if self.germs.is_constant(difference):
                    return self.constants.decide(Rel(op, difference.tree, ZERO))
                if op in ("==", "!="):
                    return (self.germs.leading(difference) is None) == (op == "==")
                return self.germs.sign(difference) in SIGNS[op]
            case Member(element, "range", (start, stop)):
                return self.is_true(And((whole(element), element >= start, element < stop)))
            case Member(element, "integers"):
                return periodic.is_whole(self, self.germ(element))
            case Fold() if written := folds.written_out(self, statement):
                return self.is_true(written)
            case Fold() if folds.holds_for_each(self, statement):
                return True
        raise Oscillation

    def _moving_germ(self, expr: Expr) -> Poly:
        match expr:
            case Sym():
                return self.scope.normal(expr)
            case Add(terms):
                return Poly.sum(map(self.germ, terms))
            case Neg(operand):
                return -self.germ(operand)
            case Mul(factors):
                return reduce(Poly.__mul__, map(self.germ, factors))
            case Div(above, Mul(factors)):
                return reduce(Poly.__mul__, (self.germ(1 / part) for part in factors), self.germ(above))
            case Div(above, below):
                inverse = self.germs.power(self.germ(below), -1) if self.varies(below) else self.germ(1 / below)
                return self.germ(above) * inverse
            case Pow(base, exponent):
                return self._power(base, exponent)
            case If(test, then, otherwise):
                return self._choice(test, then, otherwise)
            case Call(name, args) if function_named(name).range:
                try:
                    return self._call(name, args)
                except Oscillation:
                    low, high = function_named(name).range
                    return self.germ(
                        low + (high - low) * self.constants.bounded_term(("range", expr), in_unit_interval)
                    )
            case Call(name, args):
                return self._call(name, args)
            case Fold():
                return self.germ(folds.unfolded(self, expr))
            case MatrixOp() | Index() if smooth := folds.termwise(self, expr):
                return self.germ(smooth)
            case MatrixOp("det", (matrix,)) if rough := folds.to_first_order(self, expr, matrix):
                return self.germ(rough)
        raise Unsupported(f"no expansion is known of this {type(expr).__name__}")

    def _power(self, base: Expr, exponent: Expr) -> Poly:
        if (number := self.germ(exponent).number) is not None:
            return self.germs.power(self.germ(base), number)
        if base is -ONE:
            return self.germ(periodic.parity(self, exponent))
        sign = self.germs.sign(self.germ(base))
        if sign == 0:
            return NOUGHT if self.germs.leading(self.germ(exponent)) else UNITY
        return self.germ(exp(exponent * log(base)) if sign > 0 else (-ONE) ** exponent * (-base) ** exponent)

    def _choice(self, test: Expr, then: Expr, otherwise: Expr) -> Poly:
        try:
            chosen = then if self.is_true(test) else otherwise
        except Oscillation:
            # A branch need be defined only where it is taken, but a blend of the two reads both everywhere.
            if not self.is_true(all_of((conditions(then), conditions(otherwise)))):
                raise
            share = self.constants.bounded_term(("test", test), in_unit_interval)
            chosen = share * then + (1 - share) * otherwise
        return self.germ(chosen)

    def _call(self, name: str, args: tuple[Expr, ...]) -> Poly:
        function = function_named(name)
        if name == "abs" and self.germs.is_constant(self.germ(args[0])):
            return self.scope.normal(call(name, self.germ(args[0]).tree))
        if function.definition:
            return self.germ(function.definition(*args))
        if name == "binomial":
            return self.germ(self._binomial(*args))
        argument = self.germ(args[-1])
        match name:
            case "exp":
                return self.germs.exp(argument)
            case "log":
                return self.germs.log(argument)
            case "floor":
                return self.germ(periodic.floor(self, argument))
            case "sin" | "cos" if turned := periodic.wave(self, name, argument):
                return self.germ(turned)
        orders = [self.germ(order).tree for order in args[:-1]]
        if not all(isinstance(order, Num) for order in orders):
            raise Unsupported("the order of polygamma is not a number")
        return self._smooth(call(name, *orders, Y), argument)

    def _smooth(self, function: Call, argument: Poly) -> Poly:
        """A function of `Y` at a germ: as it is where it is analytic, and else by an identity or by its tail."""
        entry, here = function_named(function.name), self.alias(argument)
        if self.germs.is_constant(argument):
            if not self.constants.decide(at(entry.domain(*function.args), here)):
                raise Unsupported(f"{function.name} is undefined")
            return self.scope.normal(at(function, here))
        limit, analytic_on = self.germs.limit(argument), entry.analytic(*function.args)
        if limit is not None and self.constants.decide(at(analytic_on, limit.tree)):
            return self.germs.tame(self.tame(function, (analytic_on,)), argument)
        if limit is None and self.germs.sign(argument) > 0 and (known := tail(function)):
            rest = self.tame((function - known.head) / known.factor, (Y > 0,))
            rest = rest._replace(far=lambda: (self.germ(known.coefficient(k)) for k in count()))
            return self.germ(at(known.head + known.factor * self.alias(self.germs.tame(rest, argument)), here))
        moved = entry.near_infinity if limit is None else entry.near_singularity
        if moved is None or (function.name == "polygamma" and limit and limit.number is None):
            raise Unsupported(f"no expansion is known of {function.name} there")
        return self.germ(at(moved(*function.args), here))

    def _binomial(self, top: Expr, bottom: Expr) -> Expr:
        off_poles = function_named("gamma").domain
        if self.germ(bottom).number in range(MOST_WRITTEN_OUT):
            length = int(self.germ(bottom).offset)
            return mul(top - k for k in range(length)) / factorial(length)
        if not self.is_true(off_poles(top + 1)):
            raise Unsupported("a binomial coefficient of a negative integer")
        finite = all_of((off_poles(bottom + 1), off_poles(top - bottom + 1)))
        return If(finite, function_named("binomial").analytic_form(top, bottom), ZERO)
