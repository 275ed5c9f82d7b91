"""The rule that refutes a limit or an order, at exact values of its parameters.

What holds near the point holds along every path to it within the assumptions. So one such path is enough: along
it the expression is undefined, or has the wrong order, or a limit that makes the claim false or differs from another.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from mfproofs.errors import Unsupported
from mfproofs.evaluation.points import Point
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.expansion.approaches import (
    INFINITIES,
    Approach,
    Asymptotic,
    Path,
    directions,
    limits_in,
    sides,
    variables_of,
    without_infinities,
)
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.goals import is_pointwise
from mfproofs.language.shapes import Shapes
from mfproofs.language.text import to_text
from mfproofs.printing.approaches import ORDER_MEANINGS, leading_term, motion
from mfproofs.refutation import confirmation
from mfproofs.refutation.record import Refutation
from mfproofs.side_conditions.scopes import lowered, scope_of
from mfproofs.terms import substitution
from mfproofs.terms.entries import free_in
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    FALSE,
    OO,
    ZERO,
    Add,
    Call,
    Diff,
    Div,
    Expr,
    Given,
    Index,
    Limit,
    Moment,
    Mul,
    Neg,
    Order,
    Pow,
    Rel,
    Sym,
    all_of,
    conjuncts,
    eq,
    lift,
)


def refute(problem: Problem, point: Point, sequences: Sequence[Path] = ()) -> Refutation | None:
    """The refutation at a point that meets the assumptions, along a side or along one of the sequences.

    The point has values for the variables of limits and orders too. Those count only outside them.
    """
    if not confirmation.meets(problem, point):
        return None
    for link in conjuncts(problem.claim):
        with suppress(Unsupported):
            for place, part in by_entries(link, point, problem):
                if refutation := _Examination(problem, point, sequences, part).refutation():
                    return replace(refutation, link=link, note=place + refutation.note) if place else refutation
    return None


def by_entries(link: Expr, point: Point, problem: Problem) -> Iterator[tuple[str, Expr]]:
    """A link about numbers, or else each entry of one about arrays, after the words that say which it is."""
    shapes = Shapes(problem)
    shape = shapes.of(link.left) or shapes.of(link.right) if isinstance(link, Rel) and not is_pointwise(link) else ()
    if not shape:
        yield "", link
        return
    sizes = {name: lift(value) for name, value in point.items() if isinstance(value, int)}
    lengths = [scope_of(()).normal(substitution.substitute(size, sizes)).number for size in shape]
    if all(lengths) and variables_of(link).isdisjoint(free_in(*shape)):
        for place in product(*(range(int(length or 0)) for length in lengths)):
            yield f"At the entry {list(place)}: ", _entry(link, tuple(map(lift, place)), shapes)


def _entry(tree: Expr, place: tuple[Expr, ...], shapes: Shapes) -> Expr:
    """The same arithmetic on one entry of each array."""
    if is_pointwise(tree):
        return Index(tree, place) if shapes.of(tree) else tree
    if not isinstance(tree, (Rel, Limit, Add, Neg, Mul, Div, Pow, Call)):
        raise Unsupported("a limit may stand only in arithmetic, a function or a relation")
    return tree.map(lambda child: _entry(child, place, shapes))


@dataclass(frozen=True)
class _Examination:
    problem: Problem
    point: Point
    sequences: Sequence[Path]
    link: Expr

    def refutation(self) -> Refutation | None:
        if is_pointwise(self.link):
            return confirmation.refute(replace(self.problem, claim=self.link), self.point)
        found: dict[Expr, tuple[Expr, str]] = {}
        for node in [self.link] if isinstance(self.link, Order) else limits_in(self.link):
            for approach in self._admitted(node):
                with suppress(Unsupported):
                    if refutation := self._along(node, approach, found):
                        return refutation
            if node not in found:
                return None
        relation = substitution.replace(self.link, {node: value for node, (value, _) in found.items()})
        note = " ".join(words for _, words in found.values())
        if OO not in relation.walk():
            return self._unless(relation, note, with_values=True)
        relation = bare(lowered(relation, self.problem))
        refutation = self._unless(without_infinities(relation), note)
        return refutation and replace(refutation, values=tuple(map(to_text, relation.children)))

    def _along(self, node: Asymptotic, approach: Approach, found: dict[Expr, tuple[Expr, str]]) -> Refutation | None:
        """What one path refutes by itself, or with the first limit that was found. It adds that one to `found`."""
        if not approach.is_defined():
            # The conditions on a derivative or a moment are only sufficient.
            is_certain = node.kinds.isdisjoint((Diff, Moment, Given))
            return self._unless(FALSE, f"As {motion(approach)}, the expression is undefined.") if is_certain else None
        if isinstance(approach.node, Order):
            return self._unless(approach.order(), f"As {motion(approach)}, {_true_order(approach, approach.node)}.")
        value = approach.limit()
        words = f"As {motion(approach)}, the limit is {to_text(value)}."
        first, earlier = found.setdefault(node, (value, words))
        if first is value:
            return None
        return self._unless(without_infinities(eq(first, value)), f"There is no limit. {earlier} {words}")

    def _unless(self, needed: Expr, note: str, with_values: bool = False) -> Refutation | None:
        """The refutation, if a statement that the link needs is certainly not true at the point."""
        found = confirmation.refute(replace(self.problem, claim=needed), self.point)
        if found is None:
            return None
        moving = variables_of(self.problem.claim) - _at_rest(self.problem.claim)
        shown = {name: value for name, value in found.point.items() if name not in moving}
        return Refutation(shown, self.link, found.values if with_values else (), "expansion", note)

    def _admitted(self, typed: Asymptotic) -> Iterator[Approach]:
        """Approaches within the assumptions, with each other name at its value."""
        fixed = {name: value for name, value in self.point.items() if name not in variables_of(typed)}
        scalars = {name: lift(value) for name, value in fixed.items() if not isinstance(value, list)}
        node, hypotheses = (
            substitution.substitute(lowered(tree, self.problem), scalars)
            for tree in (typed, all_of(self.problem.hypotheses))
        )
        assert isinstance(node, (Limit, Order))
        parts = conjuncts(all_of((conditions(hypotheses), bare(hypotheses))))
        facts = tuple(fact for fact in parts if not fact.free <= fixed.keys())
        # Facts that no point meets would answer every question.
        if not confirmation.meets(Problem(FALSE, facts), self.point):
            return
        for name in sorted(fixed.keys() - scalars.keys()):
            facts += tuple(_entries(Sym(name), (), fixed[name]))
        for path in (*sides(node, facts), *self.sequences):
            position = substitution.substitute(path.position, scalars)
            approach = Approach(node, path._replace(position=position), scope_of(facts))
            with suppress(Unsupported):
                if position.free - fixed.keys() == {T.name} and _arrives(approach) and approach.is_admitted():
                    yield approach


def _arrives(approach: Approach) -> bool:
    """Whether the path is defined, and tends to the point from an allowed side without reaching it."""
    point, position = approach.node.point, approach.path.position
    if not approach.expander.is_true(all_of((conditions(position), conditions(point)))):
        return False
    if point in INFINITIES:
        return approach.limit_of(position) is point
    distance = position - bare(point)
    side = approach.expander.germs.sign(approach.germ(distance)) if approach.limit_of(distance) is ZERO else 0
    return side in directions(approach.node)


def _entries(array: Sym, indices: tuple[Expr, ...], value: Any) -> Iterator[Expr]:
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _entries(array, (*indices, lift(index)), entry)
    else:
        yield eq(Index(array, indices), value)


def _at_rest(expr: Expr) -> frozenset[str]:
    """The names that occur somewhere without approaching a point."""
    if is_pointwise(expr):
        return expr.free
    inside = frozenset[str]().union(*map(_at_rest, expr.children))
    return inside - {expr.variable.name} if isinstance(expr, (Limit, Order)) else inside


def _true_order(approach: Approach, order: Order) -> str:
    with suppress(Unsupported):
        remainder, bound = (to_text(leading_term(approach, part)) for part in (order.left - order.main, order.bound))
        return f"the remainder behaves like {remainder}, and the bound like {bound}"
    return f"it is false that the remainder over the bound {ORDER_MEANINGS[order.kind]}"
