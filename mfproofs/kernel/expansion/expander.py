"""From lowered trees in the variable `T` to germs, and from statements about them to their truth for large `T`.

Choices are settled by the eventual sign of their tests. What keeps oscillating becomes a wobble. A tree must be
defined for large `T` before its germ means anything: ask `is_true` of its conditions first.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import count
from math import factorial

from mfproofs.algebra.folds import MOST_WRITTEN_OUT
from mfproofs.algebra.polynomial import Poly
from mfproofs.errors import Unsupported
from mfproofs.kernel.expansion.constants import Constants, Oscillation
from mfproofs.kernel.expansion.germs import Germs, Tame
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.expansion.series import NOUGHT, UNITY
from mfproofs.kernel.expansion.special import Y, tail, taylor_coefficient
from mfproofs.kernel.facts import Scope
from mfproofs.language.functions import FUNCTIONS, exp, log, sqrt
from mfproofs.language.names import substitute
from mfproofs.language.tree import (
    ONE,
    PI,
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
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    call,
    eq,
    implies,
    mul,
    negate,
    whole,
)
from mfproofs.work import spend

_LARGE = 1000


class Expander:
    """Germs under a scope, along the reals or along the integers."""

    def __init__(self, scope: Scope, integers: bool) -> None:
        self._integers = integers
        self.constants = Constants(scope.assuming(all_of((T > _LARGE, whole(T) if integers else TRUE))))
        self.germs = Germs(self.constants)
        self._known: dict[Expr, Poly] = {T: self.germs.scale.variable**UNITY}
        self._aliases: dict[Poly, Expr] = {self._known[T]: T}
        self._moving = {T.name}

    @property
    def scope(self) -> Scope:
        return self.constants.scope

    def germ(self, expr: Expr) -> Poly:
        if expr not in self._known:
            spend(20)
            self._known[expr] = self._moving_germ(expr) if self._varies(expr) else self.scope.normal(expr)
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

    def _varies(self, expr: Expr) -> bool:
        return not (self._moving.isdisjoint(expr.free) and self.constants.wobbles.isdisjoint(expr.free))

    def _alias(self, germ: Poly) -> Expr:
        """A small tree whose germ this is, so that identities can be written as trees."""
        if self.germs.is_constant(germ):
            return germ.tree
        if germ not in self._aliases:
            name = self._aliases[germ] = Sym(f"_alias{len(self._aliases)}")
            self._known[name] = germ
            self._moving.add(name.name)
        return self._aliases[germ]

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
                _, rest, limit = self._modulo_integers(self.germ(element))
                return not self.germs.leading(rest - limit) and self.constants.decide(whole(limit.tree))
            case Fold() if (written := self._written_out(statement)) is not None:
                return self.is_true(written)
        raise Oscillation("a statement does not settle")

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
                inverse = self.germs.power(self.germ(below), -1) if self._varies(below) else self.germ(1 / below)
                return self.germ(above) * inverse
            case Pow(base, exponent):
                return self._power(base, exponent)
            case If(test, then, otherwise):
                return self._choice(test, then, otherwise)
            case Call(name, args):
                return self._call(name, args)
            case Fold():
                simpler = self._written_out(expr) or self.scope.normal(expr).tree
                if simpler is not expr:
                    return self.germ(simpler)
        raise Unsupported(f"no expansion is known of this {type(expr).__name__}")

    def _power(self, base: Expr, exponent: Expr) -> Poly:
        if (number := self.germ(exponent).number) is not None:
            return self.germs.power(self.germ(base), number)
        if base is -ONE:
            simpler = self.scope.normal(base**exponent).tree
            if simpler is not base**exponent:
                return self.germ(simpler)
            return self.germ(self.constants.wobble(simpler, lambda parity: eq(parity**2, 1)))
        sign = self.germs.sign(self.germ(base))
        if sign == 0:
            return NOUGHT if self.germs.leading(self.germ(exponent)) else UNITY
        return self.germ(exp(exponent * log(base)) if sign > 0 else (-ONE) ** exponent * (-base) ** exponent)

    def _choice(self, test: Expr, then: Expr, otherwise: Expr) -> Poly:
        try:
            chosen = then if self.is_true(test) else otherwise
        except Oscillation:
            share = self.constants.wobble(test, _in_unit_interval)
            chosen = share * then + (1 - share) * otherwise
        return self.germ(chosen)

    def _call(self, name: str, args: tuple[Expr, ...]) -> Poly:
        function = FUNCTIONS[name]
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
                return self._floor(argument)
            case "sin" | "cos" if (turned := self._turned(name, argument)) is not None:
                return self.germ(turned)
        orders = [self.germ(order).tree for order in args[:-1]]
        if not all(isinstance(order, Num) for order in orders):
            raise Unsupported("the order of polygamma is not a number")
        return self._smooth(call(name, *orders, Y), argument)

    def _smooth(self, function: Call, argument: Poly) -> Poly:
        """A function of `Y` at a germ: as it is where it is analytic, and else by an identity or by its tail."""
        entry, here = FUNCTIONS[function.name], self._alias(argument)
        if self.germs.is_constant(argument):
            if not self.constants.decide(_at(entry.domain(*function.args), here)):
                raise Unsupported(f"{function.name} is undefined")
            return self.scope.normal(_at(function, here))
        limit, analytic_on = self.germs.limit(argument), entry.analytic_on(*function.args)
        if limit is not None and self.constants.decide(_at(analytic_on, limit.tree)):
            return self.germs.tame(self._tame(function, analytic_on), argument)
        side = self.germs.sign(argument)
        if limit is None and side > 0 and (known := tail(function)):
            rest = self._tame((function - known.head) / known.factor, Y > 0)
            rest = rest._replace(far=lambda: (self.germ(known.coefficient(k)) for k in count()))
            return self.germ(_at(known.head + known.factor * self._alias(self.germs.tame(rest, argument)), here))
        return self.germ(_at(_moved(function, limit, side), here))

    def _tame(self, function: Expr, analytic_on: Expr) -> Tame:
        def taylor(centre: Poly) -> Iterator[Poly]:
            for k in count():
                yield self.germ(_at(taylor_coefficient(function, analytic_on, k).tree, self._alias(centre)))

        return Tame(lambda argument: _at(function, argument), taylor)

    def _binomial(self, top: Expr, bottom: Expr) -> Expr:
        off_poles = FUNCTIONS["gamma"].domain
        if (length := self.germ(bottom).number) in range(MOST_WRITTEN_OUT):
            return mul(top - k for k in range(int(length))) / factorial(int(length))
        if not self.is_true(off_poles(top + 1)):
            raise Unsupported("a binomial coefficient of a negative integer")
        finite = all_of((off_poles(bottom + 1), off_poles(top - bottom + 1)))
        return If(finite, FUNCTIONS["binomial"].analytic_form(top, bottom), ZERO)

    def _large_part(self, germ: Poly) -> tuple[Expr, Poly]:
        """A tree and a bounded germ that add up to this one. The tree shows its whole powers of `T`."""
        terms = []
        while found := self.germs.large_term(germ):
            level, (exponent, coefficient) = found
            term = coefficient * level**exponent
            plain = level is self.germs.scale.variable and self.germs.is_constant(coefficient)
            terms.append(coefficient.tree * T**exponent.tree if plain else self._alias(term))
            germ -= term
        return add(terms), germ

    def _modulo_integers(self, germ: Poly) -> tuple[Expr, Poly, Poly]:
        """An integer and a convergent germ that add up to this one, and the limit of that."""
        large, rest = self._large_part(germ)
        limit = self.germs.limit(rest)
        if limit is None or not self.scope.holds(whole(large)):
            raise Oscillation("a fractional part oscillates")
        return large, rest, self.constants.steady(limit)

    def _floor(self, germ: Poly) -> Poly:
        try:
            large, rest, limit = self._modulo_integers(germ)
            from_below = self.germs.sign(rest - limit) < 0
        except Oscillation:
            return germ - self.germ(self.constants.wobble(germ, _in_unit_interval))
        return self.germ(large + (-call("floor", -limit.tree) - 1 if from_below else call("floor", limit.tree)))

    def _turned(self, name: str, angle: Poly) -> Expr | None:
        """A sine or a cosine by the addition formula, or None if its angle is bounded."""
        try:
            large, rest = self._large_part(angle)
        except Oscillation:
            large, rest = self._alias(angle), NOUGHT
        if large is ZERO:
            return None
        sine, cosine = self._phase(large)
        small_sine, small_cosine = (call(wave, self._alias(rest)) for wave in ("sin", "cos"))
        return sine * small_cosine + cosine * small_sine if name == "sin" else cosine * small_cosine - sine * small_sine

    def _phase(self, angle: Expr) -> tuple[Expr, Expr]:
        """The sine and the cosine of a large angle."""
        if self._integers and not self.scope.normal(call("sin", angle)):
            return ZERO, (-ONE) ** self.scope.normal(angle / PI).tree
        direction = 1 if self.germ(angle).primitive()[0] > 0 else -1
        meaning = self.germ(angle) * direction
        sine = self.constants.wobble(("sin", meaning), lambda sine: all_of((sine >= -1, sine <= 1)))
        return direction * sine, self.constants.wobble(("cos", meaning), lambda cosine: eq(cosine**2 + sine**2, 1))

    def _written_out(self, fold: Fold) -> Expr | None:
        """A fold whose first range is short and concrete, term by term."""
        loop, *inner = fold.loops
        length = self.scope.normal(loop.stop - loop.start).number
        if length is None or length > MOST_WRITTEN_OUT or fold.kind in ("max", "min"):
            return None
        body = Fold(fold.kind, tuple(inner), fold.body) if inner else fold.body
        join = {"sum": add, "prod": mul, "all": all_of}[fold.kind]
        if loop.where is not TRUE:
            body = implies(loop.where, body) if fold.kind == "all" else If(loop.where, body, join(()))
        return join(substitute(body, {loop.index.name: loop.start + k}) for k in range(int(length)))


def _moved(function: Call, limit: Poly | None, side: int) -> Expr:
    """An identity that moves the argument `Y`, of the given sign, from a singular point or from infinity."""
    match function:
        case Call("gamma"):
            if limit is None and side > 0:
                return exp(call("loggamma", Y))
            return PI / (call("sin", PI * Y) * call("gamma", 1 - Y))
        case Call("loggamma") if side > 0:
            return call("loggamma", Y + 1) - log(Y)
        case Call("polygamma", (Num(order), _)) if limit is not None and limit.number is not None:
            return call("polygamma", order, Y + 1) + factorial(int(order)) / (-Y) ** (order + 1)
        case Call("erfc"):
            return 2 - call("erfc", -Y)
        case Call("atan"):
            return side * PI / 2 - call("atan", 1 / Y)
        case Call("asin"):
            return side * (PI / 2 - call("asin", sqrt(1 - Y**2)))
    raise Unsupported(f"no expansion is known of {function.name} there")


def _at(tree: Expr, argument: Expr) -> Expr:
    return substitute(tree, {Y.name: argument})


def _in_unit_interval(wobble: Expr) -> Expr:
    return all_of((wobble >= 0, wobble <= 1))
