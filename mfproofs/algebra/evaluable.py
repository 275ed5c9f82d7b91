"""Problems with expectations, in a form that can be evaluated at a point.

Each moment gives way to its closed form. That has a value only where the moment has the same one, and is undefined
only where the moment is. Anywhere else, the evaluator finds it unknown.

>>> from mfproofs.language.evaluation import evaluate
>>> from mfproofs.language.numbers.balls import Balls
>>> from mfproofs.language.reader import read
>>> mean = evaluable(read("E(1/X)", random={"X": "Gamma(a, rate=6)"}, statement=False)).claim
>>> evaluate(mean, {"a": 3}, Balls()), evaluate(mean, {"a": 1}, Balls()).name
(3, 'UNDEFINED')
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from mfproofs.algebra.definedness import bare, conditions
from mfproofs.algebra.lowering import Lowering
from mfproofs.errors import Unsupported
from mfproofs.language.entries import free_in, tabulated
from mfproofs.language.names import substitute
from mfproofs.language.problem import Problem
from mfproofs.language.text import to_text
from mfproofs.language.tree import FALSE, ZERO, At, Diff, Div, Expr, Given, If, Moment, Named, Sym, any_of

_UNDEFINED = Div(ZERO, ZERO)


def evaluable(problem: Problem) -> Problem:
    """The same problem, with nothing random."""
    if not problem.random:
        return problem
    lowering = Lowering(problem)

    def closed(node: Expr, indices: tuple[Expr, ...], is_differentiated: bool) -> Expr:
        # A derivative by one probability or covariance leaves the law's range, which a user may not mean to count.
        bodies = lowering.integrands(node, indices) if isinstance(node, Moment) and not is_differentiated else ()
        undefined = any_of(map(lowering.expectations.undefined, bodies))
        value: Expr = Given(FALSE, ZERO)
        with suppress(Unsupported):
            value = lowering.entry(node, *indices)
        return If(undefined, _UNDEFINED, Given(conditions(value), bare(value)))

    @cache
    def visit(node: Expr, is_differentiated: bool = False) -> Expr:
        if Moment not in node.kinds:
            return node
        if not isinstance(node, (Moment, At)):
            return node.map(lambda child: visit(child, is_differentiated or isinstance(node, Diff)))
        array = tabulated(lowering.shape(node), lambda *indices: closed(node, indices, is_differentiated), [node])
        return Named(to_text(node), "", _scalars(node, problem), array if array.loops else array.body)

    return replace(
        problem, claim=visit(problem.claim), assumptions=tuple(map(visit, problem.assumptions)), random={}, lets=()
    )


def as_typed(expr: Expr, problem: Problem) -> Expr:
    """A part of the claim of `evaluable(problem)`, with the moments back in place of their closed forms."""
    moments = {to_text(node): node for node in problem.claim.walk() if isinstance(node, Moment)}

    def visit(node: Expr) -> Expr:
        if not (isinstance(node, Named) and node.name in moments):
            return node.map(visit)
        names = (name.name for name in _scalars(moments[node.name], problem))
        return substitute(moments[node.name], dict(zip(names, node.args, strict=True)))

    return visit(expr) if moments else expr


def _scalars(moment: Expr, problem: Problem) -> tuple[Sym, ...]:
    """The numbers on which a moment depends, through its laws too. A point must give each, even if it cancels."""
    names = set(moment.free)
    for variable in (problem.random[name] for name in moment.free & problem.random.keys()):
        names |= free_in(*variable.parameters) - free_in(*variable.indices)
    return tuple(map(Sym, sorted(names - problem.random.keys() - problem.ranks.keys())))
