"""Problems with expectations and integrals, in a form that can be evaluated at a point.

Each moment gives way to its closed form. That has a value only where the moment has the same one, and is undefined
only where the moment is. Anywhere else, the evaluator finds it unknown.

>>> from mfproofs.evaluation.points import evaluate
>>> from mfproofs.evaluation.numbers.balls import Balls
>>> from mfproofs.language.reader import read
>>> mean = evaluable(read("E(1/X)", random={"X": "Gamma(a, rate=6)"}, statement=False)).claim
>>> evaluate(mean, {"a": 3}, Balls()), evaluate(mean, {"a": 1}, Balls()).name
(3, 'UNDEFINED')
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.language.text import to_text
from mfproofs.refutation.integrability import undefined
from mfproofs.refutation.integrals import UNDEFINED, UNKNOWN, by_cases, steady_facts
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Integral, Interval, Space
from mfproofs.terms.entries import free_in, tabulated
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    FALSE,
    At,
    Diff,
    Expr,
    Fold,
    Given,
    If,
    Loop,
    Moment,
    Named,
    Sym,
    all_of,
)

_MOST_DEPTH = 3


def evaluable(problem: Problem) -> Problem:
    """The same problem, with nothing random, and with the closed forms of its integrals."""
    if not (problem.random or any(has_closed_forms(part) for part in (problem.claim, *problem.assumptions))):
        return problem
    lowering = Lowering(problem, scope_of(problem.inferred))
    facts = cache(partial(steady_facts, problem))

    def closed(node: Expr, *indices: Expr) -> Expr:
        if isinstance(node, Integral):
            return by_cases(node, indices, lowering, facts())
        value: Expr = UNKNOWN
        with suppress(Unsupported):
            value = lowering.entry(node, *indices)
        is_undefined = undefined(node, indices, lowering) if isinstance(node, Moment) else FALSE
        form = If(is_undefined, UNDEFINED, Given(conditions(value), _shallower(bare(value), problem)))
        # Under a sum of its own, an integral may have a name on which the facts say something else.
        return form if Fold in form.kinds else visit(form)

    @cache
    def visit(node: Expr) -> Expr:
        if not _is_replaced(node):
            return node.map(visit) if has_closed_forms(node) else node
        array = tabulated(lowering.shape(node), partial(closed, node), [node])
        return Named(to_text(node), "", _scalars(node, problem), array if array.loops else array.body)

    return replace(
        problem, claim=visit(problem.claim), assumptions=tuple(map(visit, problem.assumptions)), random={}, lets=()
    )


def _shallower(value: Expr, problem: Problem) -> Expr:
    """The normal form, if its sums are nested less deeply: a variance has twice as many as it needs."""
    if _depth(value) > _MOST_DEPTH:
        bound = {
            loop.index.name for loop in all_of((problem.claim, *problem.assumptions)).walk() if isinstance(loop, Loop)
        }
        scope = scope_of(tuple(fact for fact in problem.inferred if not fact.free & bound))
        with suppress(Unsupported):
            return min(value, scope.normal(value).tree, key=_depth)
    return value


@lru_cache(maxsize=1 << 12)
def _depth(expr: Expr) -> int:
    own = len(expr.loops) if isinstance(expr, Fold) else 0
    return own + max(map(_depth, expr.children)) if Fold in expr.kinds else 0


def as_typed(expr: Expr, problem: Problem) -> Expr:
    """A part of the claim of `evaluable(problem)`, with the moments back in place of their closed forms."""
    moments = {to_text(node): node for node in problem.claim.walk() if _is_replaced(node)}

    def visit(node: Expr) -> Expr:
        if not (isinstance(node, Named) and node.name in moments):
            return node.map(visit)
        names = (name.name for name in _scalars(moments[node.name], problem))
        return substitute(moments[node.name], dict(zip(names, node.args, strict=True)))

    return visit(expr) if moments else expr


def _is_replaced(node: Expr) -> bool:
    """A derivative of a moment goes whole, as a step in one probability or covariance would leave the law's range."""
    if isinstance(node, Integral):
        return isinstance(node.measure, (Interval, Space)) and Moment not in node.kinds
    return isinstance(node, (Moment, Diff, At)) and Moment in node.kinds


def has_closed_forms(node: Expr) -> bool:
    """Whether `evaluable` changes a tree."""
    return not node.kinds.isdisjoint((Moment, Interval, Space))


def _scalars(moment: Expr, problem: Problem) -> tuple[Sym, ...]:
    """The numbers on which a moment depends, through its laws too. A point must give each, even if it cancels."""
    names = set(moment.free)
    for variable in (problem.random[name] for name in problem.ancestors(moment.free)):
        names |= free_in(*variable.parameters) - free_in(*variable.indices)
    return tuple(map(Sym, sorted(names - problem.random.keys() - problem.ranks.keys())))
