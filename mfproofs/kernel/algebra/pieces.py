"""A piecewise tree as a choice among smooth pieces: `x*abs(x)` becomes `x*x if x >= 0 else x*-x`."""

from functools import lru_cache

from mfproofs.kernel.algebra.indicators import simple_tests
from mfproofs.terms.tree import ONE, TRUE, ZERO, Binder, Call, Expr, Fold, Given, If, Loop, Rel
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named

_PIECEWISE = ("abs", "min", "max", "sign", "delta")


@lru_cache(maxsize=1 << 13)
def by_cases(expr: Expr, name: str) -> Expr:
    """The same tree, with each choice that depends on the variable made before any arithmetic on its result.

    The body of a binder is left for whoever opens it.
    """
    if name not in expr.free:
        return expr
    spend(20)
    match expr:
        case Call(function, args) if function in _PIECEWISE:
            return by_cases(function_named(function).analytic_form(*args), name)
        case Given(condition, body):
            return Given(condition, by_cases(body, name))
        case Fold("sum" | "prod" as kind, (*outer, loop), body) if name in loop.where.free:
            every = Loop(loop.index, loop.start, loop.stop, TRUE)
            return by_cases(Fold(kind, (*outer, every), If(loop.where, body, ZERO if kind == "sum" else ONE)), name)
        case Binder():
            return expr
        case If(test) if name in test.free and (simpler := simple_tests(expr)) is not expr:
            return by_cases(simpler, name)
        case If(test) if not isinstance(test, Rel):
            return If(test, by_cases(expr.then, name), by_cases(expr.otherwise, name))
        case If(test, then, otherwise):
            return _chosen(by_cases(test, name), by_cases(then, name), by_cases(otherwise, name))
    return _lifted(expr.map(lambda child: by_cases(child, name)), name)


def _lifted(expr: Expr, name: str) -> Expr:
    """A node whose children are by cases, with their choices moved above it."""
    spend(20)
    for child in expr.children:
        if isinstance(child, If) and name in child.test.free:
            then, otherwise = (_with(expr, child, side) for side in (child.then, child.otherwise))
            return If(child.test, _lifted(then, name), _lifted(otherwise, name))
    return expr


def _with(expr: Expr, old: Expr, new: Expr) -> Expr:
    return expr.map(lambda child: new if child is old else child)


def _chosen(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    """`then if test else otherwise`, where the test may itself be a choice between relations."""
    if isinstance(test, If):
        return If(test.test, _chosen(test.then, then, otherwise), _chosen(test.otherwise, then, otherwise))
    return If(test, then, otherwise)
