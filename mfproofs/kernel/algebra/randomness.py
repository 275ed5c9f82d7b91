"""A lowered function of random variables, as a polynomial in statistics.

Wherever the polynomial's conditions hold, the function is almost surely defined and equal to it. A function of a
variable with finitely many values is taken value by value. Logarithms, powers and exponentials of the others are
split over their factors or terms.
"""

from collections.abc import Callable, Iterator, Mapping

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.moment_monomials import (
    Draw,
    Independent,
    Statistic,
    Term,
    draw_of,
    joined_products,
    polynomial_conditions,
    terms_of,
)
from mfproofs.language.moments import OF_COMPLEMENT, Kind, is_natural
from mfproofs.language.text import to_text
from mfproofs.terms.entries import axes, free_in, indices_of, size_of, tabulated
from mfproofs.terms.functions import exp, log
from mfproofs.terms.problem import RandomVariable
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import (
    FALSE,
    HALF,
    ONE,
    OO,
    TRUE,
    ZERO,
    Add,
    And,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    Given,
    If,
    Index,
    Loop,
    Mul,
    Neg,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    any_of,
    call,
    conjuncts,
    eq,
    for_all,
    mul,
    whole,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named


class Randomness:
    """The random variables of a problem, with lowered laws. `mean` gives the expectation of a smaller tree."""

    def __init__(self, variables: Mapping[str, RandomVariable], mean: Callable[[Expr], Expr]) -> None:
        self.variables, self._mean = variables, mean

    def is_random(self, *trees: Expr) -> bool:
        return any(not tree.free.isdisjoint(self.variables) for tree in trees)

    def draw(self, x: Expr) -> Draw | None:
        return draw_of(x, self.variables)

    def polynomial(self, node: Expr) -> Expr:
        if not self.is_random(node):
            return node
        spend(20)
        match node:
            case Mul() | Pow() if (joined := joined_products(node)) is not node:
                return self.polynomial(joined)
            case Add() | Neg() | Mul():
                return node.map(self.polynomial)
            case Div(_, fixed) | If(fixed) if not self.is_random(fixed):
                return node.map(self.polynomial)
            case Pow(base, exponent) if is_natural(folded(exponent)):
                return Pow(self.polynomial(base), folded(exponent))
            case Given(condition, body):
                return Given(self.surely(condition), self.polynomial(body))
            case Fold("sum" | "prod"):
                return self._fold(node)
        if (draw := self.draw(node)) and draw.law.values != "index":
            return self._statistic("x**s", node, ONE)
        if x := next(self._finite_draws(node), None):
            return self._by_values(node, x)
        return self._function(node)

    def _function(self, node: Expr) -> Expr:
        match node:
            case Div(above, below):
                return self.polynomial(above) * self._power(below, -ONE)
            case Pow(base, exponent) if not self.is_random(exponent):
                return self._power(base, folded(exponent))
            case Pow(base, exponent):
                return self._exponential(exponent * log(base), ONE)
            case Call("sqrt", (x,)):
                return self._power(x, HALF)
            case Call("log", (x,)):
                return self._logarithm(x)
            case Call("exp", (x,)):
                return self._exponential(x, ONE)
            case Call("abs", (x,)) if (draw := self.draw(x)) and in_domain("log(x)", draw, ONE) is TRUE:
                return self.polynomial(x)
            case If(Rel() as test, then, otherwise):
                chosen = self._indicator(test)
                return chosen * self.polynomial(then) + (1 - chosen) * self.polynomial(otherwise)
            case Call("xlogy" | "logit" | "sinh" | "cosh" | "abs" | "max" | "min" | "delta" as name, args):
                return self.polynomial(function_named(name).analytic_form(*args))
        raise _unknown(node)

    def _indicator(self, test: Rel) -> Expr:
        match test:
            case Rel("!=", left, right):
                return 1 - self._indicator(eq(left, right))
            case Rel("==", x, value) if self._values_of(x) == "natural" and not self.is_random(value):
                return self._statistic("x == s", x, value)
            case Rel("==", Fold("sum", loops, x), Num(0)) if self._values_of(x) == "binary":
                return self.polynomial(Fold("prod", loops, 1 - x))
            case Rel("=="):
                raise _unknown(If(test, ONE, ZERO))
        return self._exceeds(test.left - test.right if test.op in (">", ">=") else test.right - test.left)

    def _values_of(self, x: Expr) -> str | None:
        draw = self.draw(bare(x))
        return draw.law.values if draw else None

    def _exceeds(self, margin: Expr) -> Expr:
        """The indicator that a margin is positive, where it is a number plus or minus a variable with a density."""
        polynomial = self.polynomial(margin)
        terms = terms_of(bare(polynomial))
        rest = add(term.enclosing(term.coefficient) for term in terms if not term.factors)
        match [term for term in terms if term.factors]:
            case [Term(slope, (Statistic("x**s", x, Num(1)),), ())] if folded(slope) in (ONE, -ONE):
                above = self._statistic("x > s", x, -rest * folded(slope))
                return Given(polynomial_conditions(polynomial), above if folded(slope) is ONE else 1 - above)
        raise _unknown(If(margin > 0, ONE, ZERO))

    def _statistic(self, kind: Kind, x: Expr, s: Expr) -> Expr:
        draw = self.draw(bare(x))
        if draw is None or len(draw.entry) != draw.law.rank:
            raise _unknown(x)
        needs = (conditions(x), conditions(draw.valid), bare(draw.valid), in_domain(kind, draw, s))
        # In a simplex of size 1, the entry is surely 1.
        spread = (size >= 2 for size in draw.variable.shape if kind in OF_COMPLEMENT)
        return Given(all_of((*needs, *spread)), Statistic(kind, bare(x), s))

    def surely(self, statement: Expr) -> Expr:
        """A statement that is not random, under which this one holds almost surely."""
        match statement:
            case _ if not self.is_random(statement):
                return all_of((conditions(statement), statement))
            case And(parts):
                return all_of(map(self.surely, parts))
            case Fold(_, loops, body) if not self.is_random(*loops):
                return all_of((conditions(Fold("all", loops, TRUE)), for_all(loops, self.surely(body))))
        if x := next(self._finite_draws(statement), None):
            loop = self._values(statement, x)
            return for_all([loop], self.surely(_put(statement, x, loop.index)))
        match statement:
            case Or(parts):
                return any_of(map(self.surely, parts))
            case Rel(">" | ">=" | "!=" as op, x, Num(0)):
                return polynomial_conditions(self.polynomial(1 / x if op == "!=" else log(x)))
        return FALSE

    def _finite_draws(self, node: Expr) -> Iterator[Expr]:
        """The entries with finitely many values that a tree reads, at indices that it does not bind."""
        bound = {part.index.name for part in node.walk() if isinstance(part, Loop)}
        for part in node.walk():
            is_finite = (draw := self.draw(part)) and draw.law.values in ("binary", "index")
            if draw and is_finite and len(draw.entry) == draw.law.rank and not part.free & bound:
                yield part

    def _values(self, node: Expr, x: Expr) -> Loop:
        draw = self.draw(x)
        assert draw is not None
        count = draw.law.support(*draw.parameters)[1] if draw.law.values == "index" else ONE + 1
        return axes((count,), [node, *draw.parameters])[0]

    def _by_values(self, node: Expr, x: Expr) -> Expr:
        draw = self.draw(x)
        if draw and draw.law.values == "binary":
            on, off = (self.polynomial(_put(node, x, value)) for value in (ONE, ZERO))
            return self.polynomial(x) * on + (1 - self.polynomial(x)) * off
        loop = self._values(node, x)
        return Fold(
            "sum", (loop,), self._statistic("x == s", x, loop.index) * self.polynomial(_put(node, x, loop.index))
        )

    def _fold(self, node: Fold) -> Expr:
        loop, *inner = node.loops
        body = Fold(node.kind, tuple(inner), node.body) if inner else node.body
        if self.is_random(loop.start, loop.stop):
            if x := next(self._finite_draws(node), None):
                return self._by_values(node, x)
            raise _unknown(node)
        if self.is_random(loop.where):
            every = Loop(loop.index, loop.start, loop.stop, TRUE)
            return self.polynomial(Fold(node.kind, (every,), If(loop.where, body, ZERO if node.kind == "sum" else ONE)))
        if node.kind == "sum":
            return Fold("sum", (loop,), self.polynomial(body))
        if not self._are_independent(node):
            return self._linear_exponential(self.polynomial(Fold("sum", node.loops, log(node.body))))
        reads = (Array(node.loops, part) for part in bare(node.body).walk() if self._is_entry(part))
        return Independent(tuple(reads), Fold("prod", node.loops, self._mean(node.body)))

    def _is_entry(self, node: Expr) -> bool:
        return isinstance(node, Index) and self.is_random(node.base)

    def _are_independent(self, fold: Fold) -> bool:
        """Whether each term of a fold reads one variable of its own under each random name."""
        indices, parts = set[Expr](indices_of(fold.loops)), list(bare(fold.body).walk())
        reads = list(filter(self._is_entry, parts))
        draws = [draw for draw in map(self.draw, reads) if draw]
        inner = free_in(*(part.index for part in parts if isinstance(part, Loop)))
        units = {draw.unit for draw in draws}
        return (
            not self.is_random(*fold.loops)
            and len(draws) == len(reads)
            and sorted(draw.name for draw in {draw.unit: draw for draw in draws}.values())
            == sorted(fold.body.free & self.variables.keys())
            and all(indices <= set(unit) and inner.isdisjoint(free_in(*unit)) for unit in units)
            and all(_meets_edges_once(fold.loops, *draw.entry) for draw in draws if draw.law.edges)
        )

    def _complement(self, node: Expr) -> Expr | None:
        """The random entry `x`, if the tree is `1 - x`."""
        match bare(node):
            case Add((Num(1), Neg(x))) | Add((Neg(x), Num(1))) if self.draw(x):
                return x
        return None

    def _as_given(self, node: Expr, polynomial: Expr) -> Expr:
        return Given(self.surely(conditions(node)), polynomial)

    def _logarithm(self, x: Expr) -> Expr:
        def of(part: Expr) -> Expr:
            return self.polynomial(log(part))

        match x:
            case _ if self.draw(x):
                return self._statistic("log(x)", x, ONE)
            case _ if other := self._complement(x):
                return self._as_given(x, self._statistic("log(1 - x)", other, ONE))
            case Given(condition, body):
                return Given(self.surely(condition), of(body))
            case Mul(factors):
                fixed = mul(factor for factor in factors if not self.is_random(factor))
                return add((log(fixed), *(of(factor) for factor in factors if self.is_random(factor))))
            case Div(above, below):
                return of(above) - of(below)
            case Pow(base, exponent):
                return self.polynomial(exponent) * of(base)
            case Call("sqrt", (base,)):
                return of(base) / 2
            case Call("exp", (exponent,)):
                return self.polynomial(exponent)
            case Fold("prod", loops, body):
                return self.polynomial(Fold("sum", loops, log(body)))
        raise _unknown(log(x))

    def _power(self, x: Expr, s: Expr) -> Expr:
        def of(part: Expr) -> Expr:
            return self.polynomial(Pow(part, s))

        match x:
            case _ if self.draw(x):
                return self._statistic("x**s", x, s)
            case _ if other := self._complement(x):
                return self._as_given(x, self._statistic("(1 - x)**s", other, s))
            case Given(condition, body):
                return Given(self.surely(condition), of(body))
            case Mul(factors):
                return mul(map(of, factors))
            case Pow(base, exponent) if whole(folded(exponent)) is whole(s) is TRUE:
                return self._as_given(x, self.polynomial(Pow(base, folded(exponent) * s)))
        return self._linear_exponential(self._logarithm(x) * s)

    def _exponential(self, x: Expr, scale: Expr) -> Expr:
        """`exp(scale * x)`, for a scale that is not random."""
        match x:
            case _ if not self.is_random(x):
                return exp(scale * x)
            case Add(terms):
                return mul(self._exponential(term, scale) for term in terms)
            case Neg(operand):
                return self._exponential(operand, -scale)
            case Div(above, below) if not self.is_random(below):
                return self._exponential(above, scale / below)
            case Mul(factors) if len(random := [factor for factor in factors if self.is_random(factor)]) == 1:
                return self._exponential(random[0], mul((scale, *(part for part in factors if part is not random[0]))))
            case Fold("sum", loops, body) if self._are_independent(x) and scale.free.isdisjoint(
                i.index.name for i in loops
            ):
                return Given(conditions(scale), self.polynomial(Fold("prod", loops, exp(scale * body))))
        return self._linear_exponential(self.polynomial(x) * scale)

    def _linear_exponential(self, exponent: Expr) -> Expr:
        return Given(polynomial_conditions(exponent), mul(map(self._exponential_of, terms_of(bare(exponent)))))

    def _exponential_of(self, term: Term) -> Expr:
        s = folded(term.enclosing(term.coefficient))
        match term.factors:
            case ():
                return exp(s)
            case (Statistic("x**s", x, Num(1)),) if self._share_a_vector(x):
                return self._of_form("exp(s*x)", term, x)
            case (Statistic("x**s", x, Num(1)), Statistic("x**s", y, Num(1))) if self._share_a_vector(x, y):
                return self._of_form("exp(x @ s @ x)", term, x, y)
            case (Statistic("log(x)", x),) if term.around and self._share_a_vector(x):
                return self._of_form("prod(x**s)", term, x)
            case (Statistic(_, x), *_) if any(isinstance(p, Loop) and p.index.name in x.free for p in term.around):
                pass
            case (Statistic("x**s", x, Num(1)),) if not any(self._finite_draws(x)):
                return self._statistic("exp(s*x)", x, s)
            case (Statistic("x**s", x, Num(1)), other) if other is term.factors[0] and not any(self._finite_draws(x)):
                return self._statistic("exp(s*x**2)", x, s)
            case (Statistic("log(x)" | "log(1 - x)" as kind, x),):
                return self._statistic("x**s" if kind == "log(x)" else "(1 - x)**s", x, s)
        raise Unsupported(
            "the mean of an exponential is known only if its exponent is linear, or quadratic in one Gaussian"
        )

    def _share_a_vector(self, *entries: Expr) -> bool:
        draws = [draw for draw in map(self.draw, entries) if draw and draw.law.rank == 1]
        return len(draws) == len(entries) and len({draw.unit for draw in draws}) == 1

    def _of_form(self, kind: Kind, term: Term, *entries: Expr) -> Expr:
        """The exponential of a form in one random vector or its logarithm, with the coefficients as an array."""
        draws = [draw for draw in map(self.draw, entries) if draw]
        name, member = draws[0].name, draws[0].member
        if any(isinstance(part, Loop) and part.index.name in free_in(*member) for part in term.around):
            raise Unsupported("the exponential of a sum over several random vectors")
        first, places = draws[0].parameters[0], [draw.entry[0] for draw in draws]
        assert isinstance(first, Array)

        def coefficient(*indices: Expr) -> Expr:
            deltas = (call("delta", *pair) for pair in zip(indices, places, strict=True))
            return term.enclosing(mul((term.coefficient, *deltas)))

        s = tabulated((size_of(first),) * len(places), coefficient, (term.coefficient, *term.around, *places))
        return Statistic(kind, Index(Sym(name), (*member, ZERO)), s)


def in_domain(kind: Kind, draw: Draw, s: Expr) -> Expr:
    """A condition under which a statistic is almost surely defined. It is also necessary if `s` is a number."""
    low, high = draw.law.support(*draw.parameters)
    room = _at_most(ZERO, low) if kind in ("x**s", "log(x)") else _at_most(high, ONE)
    has_density = TRUE if draw.law.values == "real" else FALSE
    if kind in ("log(x)", "log(1 - x)"):
        return all_of((has_density, room))
    if kind not in ("x**s", "(1 - x)**s") or is_natural(s):
        return TRUE
    return all_of(
        (TRUE if has_density is TRUE else s >= 0, TRUE if TRUE in (room, whole(s)) else any_of((whole(s), room)))
    )


def folded(expr: Expr) -> Expr:
    """The tree with its arithmetic on numbers done."""
    match expr:
        case Neg(operand):
            return -folded(operand)
        case Div(above, below):
            return folded(above) / folded(below)
        case Add(terms):
            return add(map(folded, terms))
        case Mul(factors):
            return mul(map(folded, factors))
    return expr


def _meets_edges_once(loops: tuple[Loop, ...], i: Expr, j: Expr) -> bool:
    """Whether one end of an edge is fixed, or the loops keep its ends in one order."""
    running = free_in(*indices_of(loops))
    facts = [fact for loop in loops for fact in conjuncts(loop.where)]
    facts += [loop.index > end for loop in loops for end in (i, j) if folded(loop.start) is end + 1]
    facts += [loop.index < loop.stop for loop in loops]
    return not (i.free & running and j.free & running) or any(fact in facts for fact in (i < j, j < i, i > j, j > i))


def _at_most(low: Expr, high: Expr) -> Expr:
    if isinstance(low, Num) and isinstance(high, Num):
        return TRUE if low.value <= high.value else FALSE
    return FALSE if low is OO or high is -OO else low <= high


def _put(node: Expr, x: Expr, value: Expr) -> Expr:
    return replace(node, {x: value, bare(x): value})


def _unknown(node: Expr) -> Unsupported:
    return Unsupported(f"no rule gives the mean of {to_text(bare(node))}")
