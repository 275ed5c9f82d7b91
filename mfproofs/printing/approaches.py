"""Words and formulas for the way in which a variable approaches its point."""

from collections.abc import Sequence

from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.expansion.approaches import INFINITIES, Approach
from mfproofs.kernel.expansion.scale import T
from mfproofs.language.text import to_text
from mfproofs.terms.substitution import fresh, replace
from mfproofs.terms.tree import OO, ZERO, Expr, Pow, Sym

ORDER_MEANINGS = {
    "O": "stays bounded",
    "o": "tends to 0",
    "Theta": "stays bounded, and away from 0",
    "Omega": "stays away from 0",
}
"""What each kind of order says of the remainder over the bound."""


def motion(approach: Approach) -> str:
    """Such as "x tends to 0 from the right"."""
    path, counter = approach.path, _counter(approach)
    if not path.direction:
        position = to_text(replace(path.position, {T: counter}))
        return f"{_tending(approach)} along {position}, for {'whole' if path.integers else 'real'} {counter.name}"
    if approach.node.point in INFINITIES:
        return _tending(approach)
    return f"{_tending(approach)} from the {'right' if path.direction > 0 else 'left'}"


def motions(ways: Sequence[Approach]) -> str:
    """All the approaches to one point."""
    if len(ways) == 1:
        return motion(ways[0])
    return f"{_tending(ways[0])}, {'from each side' if ways[0].path.direction else 'along each class of remainders'}"


def leading_term(approach: Approach, expr: Expr) -> Expr:
    """A tree to which the expression is asymptotic, or 0. It is in the variable, or in a sequence's counter."""
    expander = approach.expander
    if not (leading := expander.germs.leading(approach.germ(expr))):
        return ZERO
    term = expander.constants.steady(leading.constant).tree * expander.germs.written(leading.powers)
    variable, point, direction = approach.node.variable, bare(approach.node.point), approach.path.direction
    if not direction:
        return replace(term, {T: _counter(approach)})
    if point in INFINITIES:
        return replace(term, {T: variable if point is OO else -variable})
    distance = variable - point if direction > 0 else point - variable
    powers = (part for part in term.walk() if isinstance(part, Pow) and part.base is T)
    return replace(term, {T: 1 / distance, **{part: distance**-part.exponent for part in powers}})


def _tending(approach: Approach) -> str:
    return f"{approach.node.variable.name} tends to {to_text(bare(approach.node.point))}"


def _counter(approach: Approach) -> Sym:
    return fresh("k", approach.node.free)
