"""Closed forms as SymPy guesses them. None is believed: whoever asks for one must prove it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.language.reader import read
from mfproofs.side_conditions.scopes import lowered
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import Expr, Num, Sym
from mfproofs.terms.work import spend

_WORK = 100_000


def antiderivative(term: Expr, variable: Sym) -> Expr | None:
    return _guess(term, variable, lambda sympy, f, x: sympy.integrate(f, x, risch=False, meijerg=False, conds="none"))


def partial_sum(term: Expr, index: Sym, start: Expr, stop: Expr) -> Expr | None:
    """The sum of a term over `range(start, stop)`."""
    end = fresh("m", term.free)

    def summed(sympy: Any, f: Any, k: Any) -> Any:
        total = sympy.summation(
            f, (k, int(cast(Num, start).value), sympy.Symbol(end.name, positive=True, integer=True) - 1)
        )
        return total.rewrite(sympy.polygamma)

    found = _guess(term, index, summed)
    return None if found is None else substitute(found, {end.name: stop})


def _guess(term: Expr, variable: Sym, operation: Callable[[Any, Any, Any], Any]) -> Expr | None:
    import sympy

    from mfproofs.printing.to_sympy import to_sympy

    spend(_WORK)
    expression = to_sympy(term, Problem(term))
    positive = {symbol: sympy.Symbol(symbol.name, positive=True) for symbol in expression.free_symbols}
    with suppress(ClaimError, Unsupported, NotImplementedError, sympy.PolynomialError):
        found = operation(sympy, expression.xreplace(positive).doit(), sympy.Symbol(variable.name, positive=True))
        if not found.has(sympy.Integral, sympy.Sum, sympy.Piecewise):
            problem = read(
                found.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in found.free_symbols}), statement=False
            )
            return bare(lowered(problem.claim, problem))
    return None
