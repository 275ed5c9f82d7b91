"""How far a polynomial in atoms is from a question that z3 can answer.

z3 takes each function for an unknown of its own. That loses little unless a variable is entangled: inside two
functions, or inside one and also outside it.
"""

from functools import lru_cache

from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.terms.entries import free_in
from mfproofs.terms.tree import Add, Call, Const, Div, Expr, Mul, Num, Pow, call, is_call

GAIN = 2
"""About what one derivative takes off the complexity, so that other moves compare fairly with descents."""

_ALGEBRAIC = ("sqrt", "abs", "min", "max", "sign", "delta")
_HIGHER = {"erfc": 1.5, "gamma": 3, "loggamma": 1.5, "polygamma": 1}
_EASY_DEGREE = 8
_MOST_EXPONENT = 40
_TERMS_A_UNIT = 6


@lru_cache(maxsize=1 << 12)
def functions_in(expr: Expr) -> frozenset[Expr]:
    """The subtrees that vary and are not algebraic, or are of a degree too high for z3."""
    inner = frozenset().union(*map(functions_in, expr.children)) if expr.free else frozenset()
    match expr:
        case Call("cos", args) if expr.free:
            return inner | {call("sin", *args)}
        case Call(name) if expr.free and name not in _ALGEBRAIC:
            return inner | {expr}
        case Pow(_, Num(exponent)) if abs(exponent) <= _MOST_EXPONENT:
            return inner
        case Pow() if expr.free:
            return inner | {expr}
    return inner


def is_analytic(expr: Expr) -> bool:
    """Whether a tree has more than z3 takes with ease: a function, a root, or a degree that is not low."""
    return bool(functions_in(expr)) or degree(expr) > _EASY_DEGREE


@lru_cache(maxsize=1 << 12)
def degree(expr: Expr) -> float:
    """Roughly the degree once denominators are cleared. A root counts as a high power, and a constant as a variable."""
    match expr:
        case Const() | Call() if not expr.free:
            return 1
        case Num():
            return 0
        case Pow(base, Num(k)) if k.denominator == 1:
            return degree(base) * abs(k.numerator)
        case Pow(base) | Call("sqrt", (base,)):
            return degree(base) + _EASY_DEGREE / 2
        case Mul() | Div():
            return sum(map(degree, expr.children))
    return max(map(degree, expr.children), default=1)


def entanglement(poly: Poly) -> int:
    """The uses of each variable beyond the first, where each function is a use and all the rest is one more."""
    functions = frozenset().union(*map(functions_in, poly.atoms))
    outside = free_in(*(atom for atom in poly.atoms if not functions_in(atom)))
    uses = (sum(name in function.free for function in functions) + (name in outside) for name in poly.free)
    return sum(count - 1 for count in uses)


@lru_cache(maxsize=1 << 12)
def weight(poly: Poly) -> float:
    """The weight of one irreducible factor."""
    functions = frozenset().union(*map(functions_in, poly.atoms))
    if len(poly) == 1:
        return 0.1 * len(functions)
    groups = poly.collect(lambda atom: bool(functions_in(atom)))
    higher = max((_HIGHER.get(function.name, 0) for function in functions if isinstance(function, Call)), default=0)
    power = max((sum(k for atom, k in key if not is_call(atom, "exp")) for key in groups), default=0)
    roots = sum(is_call(atom, "sqrt") and bool(atom.free) for atom in poly.atoms)
    nested = sum(len(functions_in(function)) > 1 for function in functions)
    return 1.5 * entanglement(poly) + nested + higher + 0.3 * (len(groups) - 1 + float(power) + roots) + len(poly) / 25


def complexity(poly: Poly) -> float:
    """The weight of all factors of the numerator."""
    return sum(weight(read(atom)) for atom, exponent in factor(poly).powers if exponent > 0 and isinstance(atom, Add))


def bulk(poly: Poly) -> float:
    """A low guess at `complexity` that needs no factoring: many terms with functions seldom factor into a few."""
    return sum(any(functions_in(atom) for atom, _ in monomial) for monomial in poly.terms) / _TERMS_A_UNIT
