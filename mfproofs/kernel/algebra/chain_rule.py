"""The chain rule through an unknown function, or one of its derivatives, of which one argument moves."""

from collections.abc import Callable
from typing import NamedTuple

from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.functionals import Derivative, section
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import ONE, Array, Expr, Fold, FunctionSymbol, Index, Num


class Outer(NamedTuple):
    """The derivative of a term by its moving argument: the entries of `derivative` that begin with `indices`."""

    derivative: Derivative
    indices: tuple[Expr, ...]

    def times(self, inner: Callable[[Expr], Expr], taken: frozenset[str]) -> Expr:
        """The slope of the term, given the slope of any entry of the argument."""
        if not isinstance(point := self.derivative.point, Array):
            return self.derivative * inner(point)
        loops, entry = rebind(point.loops, point.body, taken | free_in(self.derivative, *self.indices))
        return Fold("sum", loops, Index(self.derivative, self.indices + indices_of(loops)) * inner(entry))


def outer(term: Expr, name: str) -> Outer | None:
    match term:
        case Index(Derivative() as operator, indices) if name not in free_in(*indices):
            return (whole := outer(operator, name)) and Outer(whole.derivative, indices)
        case Derivative(times, function, point) if name not in function.free:
            return Outer(Derivative(Num(times.value + 1), function, point), ())
        case Index(symbol, arguments) if type(symbol) is FunctionSymbol and symbol.name != name:
            match [place for place, argument in enumerate(arguments) if name in argument.free]:
                case [k]:
                    return Outer(Derivative(ONE, section(symbol, arguments[:k], arguments[k + 1 :]), arguments[k]), ())
    return None
