"""How the variable of a limit or an order approaches its point, and what the expression does on the way.

Every approach is a change of variable to `T`, which tends to `+oo`. The other names are held fixed, and whatever is
concluded holds for all their admissible values. Where it would not, a `Question` is raised.

>>> from mfproofs.terms.functions import log
>>> from mfproofs.side_conditions.scopes import scope_of
>>> from mfproofs.terms.tree import Sym
>>> x, a = Sym("x"), Sym("a")
>>> limit_of(Limit(x**a * log(x), x, ZERO, "+"), scope_of((a > 0,))) is ZERO
True
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.factoring import power
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.expansion.constants import Question
from mfproofs.kernel.expansion.expander import Expander
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.goals import Dependency, is_pointwise
from mfproofs.terms.substitution import replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    OO,
    SIGNS,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Limit,
    Member,
    Mul,
    Named,
    Neg,
    Order,
    Pow,
    Rel,
    all_of,
    eq,
    ne,
)

Asymptotic: TypeAlias = Limit | Order
INFINITIES = {OO: 1, -OO: -1}
_RESERVED = ("_large", "_argument", "_alias", "_germ", "_level", "_bounded_term")


class Path(NamedTuple):
    """The variable's position as a tree in `T`, which runs through the reals or through the integers.

    A path that covers a whole side has the `direction` from the point to that side.
    """

    position: Expr
    integers: bool
    direction: int = 0


class Approach:
    """A limit or an order along one path, under lowered facts."""

    def __init__(self, node: Asymptotic, path: Path, context: Context) -> None:
        if any(name.startswith(_RESERVED) for name in node.free | context.names):
            raise Unsupported("a name is one of the expansion's own")
        context.relies_on(Dependency("oracle", "asymptotic expansion"))
        self.node, self.path, self._context = node, path, context
        self.expander = Expander(context, path.integers)
        self._germs = self.expander.germs

    def is_admitted(self) -> bool | None:
        """Whether the facts hold all along the end of the path, or nowhere on it. None if neither is known."""
        known: bool | None = True
        for fact in (fact for fact in self._context.facts if self.node.variable.name in fact.free):
            try:
                if not self._is_true(all_of((conditions(fact), fact))):
                    return False
            except Question:
                raise
            except Unsupported:
                known = None
        return known

    def is_defined(self) -> bool:
        """Whether the expressions are defined all along the end of the path, or their conditions fail all along it."""
        node = self.node
        parts = (node.body,) if isinstance(node, Limit) else (node.left, node.main, node.bound)
        return self._is_true(all_of(map(conditions, (node.point, *map(self._without_limits, parts)))))

    def limit(self) -> Expr:
        """A tree in the parameters, or an infinity. Like the methods below, it needs `is_defined`."""
        assert isinstance(self.node, Limit)
        return self.limit_of(self.node.body)

    def order(self) -> Expr:
        """A statement about the parameters that holds exactly where the order does."""
        node = self.node
        assert isinstance(node, Order)
        error, bound = self.germ(node.left - node.main), self._germs.leading(self.germ(node.bound))
        if bound is None:
            return TRUE if node.kind == "Omega" or not self._germs.leading(error) else FALSE
        ratio = self._germs.limit(error * power(bound.powers, -1))
        if ratio is None or node.kind == "O":
            return TRUE if (ratio is None) == (node.kind == "Omega") else FALSE
        constants = self.expander.constants
        if ratio.number is not None or ratio.free & constants.bounded:
            return TRUE if constants.is_nonzero(ratio) != (node.kind == "o") else FALSE
        return eq(ratio.tree, 0) if node.kind == "o" else ne(ratio.tree, 0)

    def limit_of(self, expr: Expr) -> Expr:
        germ = self.germ(expr)
        if (limit := self._germs.limit(germ)) is None:
            return OO if self._germs.sign(germ) > 0 else -OO
        return ZERO if self.expander.constants.vanishes(limit) else self.expander.constants.steady(limit).tree

    def germ(self, expr: Expr) -> Poly:
        return self.expander.germ(self._along(bare(self._without_limits(expr))))

    def _is_true(self, statement: Expr) -> bool:
        return self.expander.is_true(self._along(statement))

    def _along(self, expr: Expr) -> Expr:
        return substitute(expr, {self.node.variable.name: self.path.position})

    def _without_limits(self, expr: Expr) -> Expr:
        """Inner limits are taken first, at each fixed value of the variable on this side of the point."""
        if is_pointwise(expr):
            return expr
        variable, point = self.node.variable, self.node.point
        near = variable * INFINITIES[point] > 1 if point in INFINITIES else ne(variable, bare(point))
        values: dict[Expr, Expr] = {
            inner: limit_of(inner, self._context.of((*self._context.facts, near))) for inner in limits_in(expr)
        }
        if any(value in INFINITIES for value in values.values()) or variable.name in variables_of(expr):
            raise Unsupported("an inner limit is infinite, or has the variable of the outer one")
        return replace(expr, values)


def sides(node: Asymptotic, facts: tuple[Expr, ...], period: int = 1) -> list[Path]:
    """Paths that together hold every value near the point that the variable can take.

    An integer is followed through each class of remainders by the period.
    """
    if not is_pointwise(node.point):
        raise Unsupported("the point of a limit is itself a limit")
    if node.point not in INFINITIES:
        return [Path(bare(node.point) + direction / T, False, direction) for direction in directions(node)]
    sign = INFINITIES[node.point]
    declared = (fact.element for fact in facts if isinstance(fact, Member) and fact.space in ("integers", "range"))
    if (integers := node.variable in declared) and period > 1:
        return [Path(sign * period * T + remainder, True) for remainder in range(period)]
    return [Path(sign * T, integers, -sign)]


def approaches(node: Asymptotic, context: Context, period: int = 1) -> list[Approach]:
    """The sides that the facts do not exclude. They must admit one of those in full."""
    candidates = (Approach(node, path, context) for path in sides(node, context.facts, period))
    admitted = {approach: approach.is_admitted() for approach in candidates}
    if not any(admitted.values()):
        raise Unsupported(f"{node.variable.name} was not shown to approach its point within the assumptions")
    return [approach for approach, known in admitted.items() if known is not False]


def limit_of(node: Limit, context: Context) -> Expr:
    """The value of a lowered limit wherever the facts hold: a tree that is defined there, `OO` or `-OO`."""
    first, *others = (approach.limit() for approach in defined_approaches(node, context))
    for other in others:
        if other is not first and ({first, other} & INFINITIES.keys() or not context.holds(eq(first, other))):
            raise Unsupported("the limits from the two sides differ")
    return first


def limits_in(expr: Expr) -> Iterator[Limit]:
    """The outermost limits in a tree, none of which may be guarded by a test or stand under a binder."""
    if isinstance(expr, Limit):
        yield expr
    elif not is_pointwise(expr):
        if not isinstance(expr, (Rel, Add, Neg, Mul, Div, Pow, Call, Named)):
            raise Unsupported("a limit may stand only in arithmetic, a function or a relation")
        for child in expr.children:
            yield from limits_in(child)


def without_infinities(relation: Expr) -> Expr:
    """The same lowered relation. One with an infinite side is settled, provided that the other side is defined."""
    if not isinstance(relation, Rel) or OO not in relation.walk():
        return relation
    if any(OO in side.walk() and side not in INFINITIES for side in relation.children):
        raise Unsupported("an infinite limit stands inside a larger expression")
    left, right = (INFINITIES.get(side, 0) for side in relation.children)
    return TRUE if (left > right) - (left < right) in SIGNS[relation.op] else FALSE


def variables_of(expr: Expr) -> frozenset[str]:
    """The names that approach a point somewhere in a tree."""
    return frozenset(node.variable.name for node in expr.walk() if isinstance(node, (Limit, Order)))


def defined_approaches(node: Limit, context: Context) -> list[Approach]:
    found = approaches(node, context)
    if not all(approach.is_defined() for approach in found):
        raise Unsupported("the expression is not defined near the point")
    return found


def directions(node: Asymptotic) -> tuple[int, ...]:
    return {"+": (1,), "-": (-1,), "both": (1, -1)}[node.side if isinstance(node, Limit) else "both"]
