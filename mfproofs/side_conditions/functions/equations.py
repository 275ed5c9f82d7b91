"""The functional equation that brings a function's argument nearer to a standard one.

Only the choice is made here, by the argument's form. The hypotheses of the equation say whether it applies.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.folds import MOST_WRITTEN_OUT
from mfproofs.kernel.algebra.polynomial import Poly, common_measure, read, term_tree
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.citing import about, is_stated
from mfproofs.side_conditions.functions import higher
from mfproofs.terms.tree import PI, Call, Expr, Member, Num, Sym, is_call

_MOST_STEPS = 200
_MOST_PARTS = 4
_MOST_ORDER = 30
_MOST_ANGLES = 64
_TURN = frozenset({(PI, 1)})


def equations_for(term: Call, scope: Scope) -> Iterator[Instance]:
    """Instances whose left side may be the term, the best first. Its arguments are normal forms."""
    x = read(term.args[-1])
    match term:
        case Call("gamma"):
            yield from _gamma(x, scope)
        case Call("loggamma"):
            yield from _log_derivative(term.name, x)
        case Call("polygamma", (Num(order), _)) if order in range(_MOST_ORDER):
            yield from _log_derivative(term.name, x, k=order)
        case Call("binomial", (n, k)):
            if x.number in range(_MOST_STEPS):
                yield about("binomial", "falling_power", n=n, k=k)
            yield from (about("binomial", key, n=n, k=k) for key in ("by_gamma", "out_of_range"))
        case Call("sin" | "cos" as name):
            yield from _circular(name, x)
        case Call("floor"):
            whole_part = Poly({m: c for m, c in x if m and scope.is_whole(term_tree(m, c))})
            if whole_part and whole_part != x:
                yield about("floor", "shift", x=(x - whole_part).tree, m=whole_part.tree)
            if shift := floor(x.offset):
                yield about("floor", "shift", x=(x - shift).tree, m=shift)
            yield from _quotient(x, scope)
            yield about("floor", "of_integer" if x.number is None else "of_fraction", x=x.tree)
        case Call("erfc", (Call("erfinv", (inner,)),)):
            yield about("erfinv", "undone", x=inner)
        case Call("erfinv") if len(x.atoms) == 1 and is_call(x.atoms[0], "erfc"):
            yield about("erfinv", "of_erf", x=x.atoms[0].children[0])
        case _:
            yield from higher.equations_for(term)
    if not x.free and is_stated(term.name, "values"):
        yield about(term.name, "values")
    # A multiple of pi is left out of the choice of sign, or reflecting and taking out turns would undo each other.
    turning = Poly({monomial: coefficient for monomial, coefficient in x if monomial != _TURN}) or x
    if is_stated(term.name, "symmetry") and turning.primitive()[0] < 0:
        yield about(term.name, "symmetry", x=x.tree)


def _quotient(x: Poly, scope: Scope) -> Iterator[Instance]:
    """For `floor(i + j/q)`, where `j` runs over `range(q)`."""
    for fact in scope.facts:
        match fact:
            case Member(Sym() as j, "range", (Num(0), q)) if j in x.atoms:
                rest = cancel(x - scope.root.normal(j / q)).tree
                if j.name not in rest.free and scope.is_whole(rest):
                    yield about("floor", "of_pair", i=rest, j=j, q=q)


def _gamma(x: Poly, scope: Scope) -> Iterator[Instance]:
    if x.number in range(1, MOST_WRITTEN_OUT):
        yield about("gamma", "of_integer", x=x.tree)
    yield about("gamma", "of_positive", x=x.tree)
    if -_MOST_STEPS < x.offset < 0 or scope.holds(x.tree > -_MOST_PARTS):
        yield about("gamma", "shift_up", x=x.tree)
    if 1 <= x.offset < _MOST_STEPS:
        yield about("gamma", "shift_down", x=(x - 1).tree)


def _log_derivative(name: str, x: Poly, **order: Fraction) -> Iterator[Instance]:
    """For `loggamma` and its derivatives: shift towards 0, then split by Gauss's formula, or reflect."""
    if not -_MOST_STEPS < x.offset < _MOST_STEPS:
        return
    steps = floor(x.offset)
    if steps < 0:
        yield about(name, "shift_up", x=x.tree, m=-steps, **order)
    for down in (steps, steps - 1):
        if down > 0:
            yield about(name, "shift_down", x=(x - down).tree, m=down, **order)
    if order and x.number == Fraction(1, 2):
        yield about(name, "at_a_half", **order)
    if order and x.number is not None and x.number.denominator in (3, 4, 6):
        yield about(name, "at_fractions")
    variable = x - x.offset
    parts = common_measure(variable.terms.values())
    if parts in range(2, _MOST_PARTS + 1):
        yield about(name, "multiplication", x=x.tree, m=parts, **order)
    if variable.primitive()[0] < 0 if variable else Fraction(1, 2) < x.offset < 1:
        yield about(name, "reflection", x=x.tree)


def _circular(name: str, x: Poly) -> Iterator[Instance]:
    """Whole quarter turns are taken out, and an inverse function is undone."""
    quarters = floor(2 * x.terms.get(_TURN, 0))
    if quarters % 2:
        yield about(name, "quarter_turn", x=(x - Poly({_TURN: Fraction(1, 2)})).tree)
    elif quarters:
        yield about(name, "half_turns", x=(x - Poly({_TURN: quarters // 2})).tree, k=quarters // 2)
    half_turns = x * Poly({frozenset({(PI, -1)}): 1})
    if PI in x.atoms and PI not in half_turns.atoms and half_turns.number is None:
        yield about(name, "half_turns", x=0, k=half_turns.tree)
    if isinstance(x.tree, Call) and is_call(x.tree, "asin", "atan"):
        yield about(name, f"of_{x.tree.name}", x=x.tree.args[0])
    multiples = multiples_of_angles(x)
    angles = sum(abs(k.numerator) for k in multiples) + (PI in x.atoms)
    if all(k.denominator == 1 for k in multiples) and 1 < angles <= _MOST_ANGLES:
        first, second = halves(x, Fraction(1))
        yield about(name, "addition", x=first, y=second)


def multiples_of_angles(poly: Poly) -> list[int | Fraction]:
    """The coefficients of the arcsines and arctangents, if the polynomial is a combination of those and of pi."""
    terms = [(term_tree(monomial), coefficient) for monomial, coefficient in poly if monomial != _TURN]
    return [k for _, k in terms] if all(is_call(angle, "asin", "atan") for angle, _ in terms) else []


def halves(angle: Poly, step: Fraction) -> tuple[Expr, Expr]:
    """Two simpler angles with this sum: its last term and the others, or multiples of `step` near its half."""
    monomial, coefficient = angle.ordered[-1]
    part = Poly({monomial: coefficient if len(angle) > 1 else coefficient / step // 2 * step})
    return (angle - part).tree, part.tree
