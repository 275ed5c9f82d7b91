"""Integrals in a form that is quick and exact to evaluate: by cases, each a closed form, or undefined, or the integral.

>>> from mfproofs.evaluation.numbers.balls import Balls
>>> from mfproofs.evaluation.points import evaluate
>>> from mfproofs.language.reader import read
>>> problem = read("integral(x**(-p), x, 1, oo)", statement=False)
>>> form = by_cases(problem.claim, (), Lowering(problem, scope_of(())), ())
>>> evaluate(form, {"p": 3}, Balls()), evaluate(form, {"p": 1}, Balls()).name
(1/2, 'UNDEFINED')
"""

from collections.abc import Iterator
from contextlib import suppress

from mfproofs.budgets import attempt, unmetered
from mfproofs.calculus.cases import Lack, cases
from mfproofs.calculus.integrator import explicit_integrals, facts_about, has_integrals
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal
from mfproofs.refutation.unknowns import has_unknowns
from mfproofs.side_conditions.scopes import lowered, lowered_facts, scope_of
from mfproofs.terms.analysis import Integral, Interval, Space
from mfproofs.terms.problem import Problem, Shape
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    FALSE,
    FLIPPED,
    ZERO,
    Binding,
    Call,
    Const,
    Diff,
    Div,
    Expr,
    Given,
    If,
    Index,
    Limit,
    Member,
    Order,
    Pow,
    Rel,
    add,
    all_of,
    any_of,
    conjuncts,
)

UNDEFINED, UNKNOWN = Div(ZERO, ZERO), Given(FALSE, ZERO)
_MOST_WORK = 600_000


def steady_facts(problem: Problem) -> tuple[Expr, ...]:
    """The facts that hold wherever an integral is evaluated: none on a name that moves, and none on an integral."""
    moving = set[str]()
    for node in all_of((problem.claim, *problem.assumptions)).walk():
        if isinstance(node, Binding):
            moving.add(node.index.name)
        elif isinstance(node, (Diff, Limit, Order)):
            moving |= node.variable.free
    facts = lowered_facts(problem)
    return tuple(fact for fact in facts if Integral not in fact.kinds and fact.free.isdisjoint(moving))


def in_range(indices: tuple[Expr, ...], shape: Shape) -> list[Expr]:
    """The facts about the indices of an entry."""
    return [Member(index, "range", (ZERO, bare(size))) for index, size in zip(indices, shape, strict=True)]


def by_cases(node: Expr, indices: tuple[Expr, ...], lowering: Lowering, facts: tuple[Expr, ...]) -> Expr:
    """A tree that has a value, or is undefined, only where an entry of the typed integral is the same."""
    as_typed = Index(node, indices) if indices else node
    try:
        lower = lowering.entry(node, *indices)
    except Unsupported:
        return as_typed
    integral = bare(lower)
    if not isinstance(integral, Integral):
        return as_typed
    # What lowering asked for, at each point between the ends, cannot be evaluated.
    asked = all_of(part for part in conjuncts(conditions(lower)) if part not in conjuncts(conditions(integral)))
    facts, found, is_complete = (*facts, *in_range(indices, lowering.shape(node))), [], False
    with unmetered(), attempt(_MOST_WORK), suppress(Unsupported):
        if not scope_of(facts).holds(asked):
            return as_typed
        for case in cases(integral, facts_about(integral, facts)):
            found.append(case)
        is_complete = all(value is not Lack.UNKNOWN for _, value in found)
    form: Expr = UNKNOWN if is_complete or isinstance(integral.measure, Space) else _from_its_ends(integral, facts)
    for statements, value in reversed(found):
        if isinstance(value, Expr):
            form = (
                If(_test(statements), Given(conditions(value), value), form)
                if statements
                else Given(conditions(value), value)
            )
    return If(any_of(_test(statements) for statements, value in found if value is Lack.DIVERGES), UNDEFINED, form)


def convergence_conditions(problem: Problem) -> Iterator[Expr]:
    """For each case in which an integral of the claim has a closed form, what sets it apart, as one would type it."""
    if has_integrals(problem.claim) and not has_unknowns(problem):
        with suppress(Unsupported), attempt(_MOST_WORK):
            facts = steady_facts(problem)
            integrals = explicit_integrals(bare(lowered(problem.claim, problem)))
            found = [case for each in dict.fromkeys(integrals) for case in cases(each, facts_about(each, facts))]
            needed = [_needed(statements, facts) for statements, value in found if isinstance(value, Expr)]
            for statements in dict.fromkeys(filter(None, needed)):
                yield all_of(map(_balanced, statements))


def _needed(statements: tuple[Expr, ...], facts: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """Without those that later ones imply."""
    later = (scope_of(facts).assuming(all_of(statements[k + 1 :])) for k in range(len(statements)))
    return tuple(each for each, scope in zip(statements, later, strict=True) if not scope.holds(each))


def _balanced(statement: Expr) -> Expr:
    """A comparison with the positive terms on one side, and the negative ones on the other."""
    if not isinstance(statement, Rel):
        return statement
    difference = scope_of(()).normal(statement.left - statement.right)
    positive = Poly({monomial: c for monomial, c in difference if c > 0})
    left, right = positive.tree, (positive - difference).tree
    return Rel(statement.op, left, right) if left.free else Rel(FLIPPED[statement.op], right, left)


def _from_its_ends(integral: Integral, facts: tuple[Expr, ...]) -> Expr:
    """Balls cannot see that `cos(pi/2)` is 0. So the variable is the distance to an irrational end."""
    measure = integral.measure
    if isinstance(measure, Interval) and measure.is_bounded and not measure.kinds.isdisjoint((Const, Call, Pow)):
        u, half = fresh("u", Goal(integral, facts).free), (measure.stop - measure.start) / 2
        scope = scope_of(facts).assuming(all_of((u > 0, u <= half)))
        sides = [substitute(integral.body, {measure.index.name: x}) for x in (measure.start + u, measure.stop - u)]
        with unmetered(), attempt(_MOST_WORK), suppress(Unsupported):
            if scope_of(facts).holds(half > 0) and all(scope.holds(conditions(side)) for side in sides):
                return add(Integral((Interval(u, ZERO, half),), scope.normal(side).tree) for side in sides)
    return integral


def _test(statements: tuple[Expr, ...]) -> Expr:
    return all_of(part for statement in statements for part in (conditions(statement), statement))
