"""Solving a scalar equation for one variable, by undoing its operations from the outside in.

The solutions are proposals: some may be spurious or undefined, and some may be missed.
"""

from collections.abc import Callable, Iterable
from itertools import zip_longest

from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.tree import (
    ONE,
    PI,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Rel,
    Sym,
    add,
    call,
    conjuncts,
    eq,
    mul,
)

_HIGHEST_DEGREE = 2

INVERSES: dict[str, Callable[[Expr], tuple[Expr, ...]]] = {
    "exp": lambda y: (log(y),),
    "log": lambda y: (y.args[0] if isinstance(y, Call) and y.name == "log" else exp(y),),
    "sqrt": lambda y: (y * y,),
    "abs": lambda y: (y, -y),
    "sin": lambda y: (call("asin", y), PI - call("asin", y), 2 * PI + call("asin", y)),
    "cos": lambda y: (PI / 2 - call("asin", y), call("asin", y) - PI / 2, 3 * PI / 2 + call("asin", y)),
    "tan": lambda y: (call("atan", y),),
    "asin": lambda y: (call("sin", y),),
    "acos": lambda y: (call("cos", y),),
    "atan": lambda y: (call("tan", y),),
    "sinh": lambda y: (log(y + sqrt(y * y + 1)),),
    "cosh": lambda y: (log(y + sqrt(y * y - 1)), -log(y + sqrt(y * y - 1))),
    "tanh": lambda y: (call("atanh", y),),
    "atanh": lambda y: (call("tanh", y),),
    "sigmoid": lambda y: (call("logit", y),),
    "logit": lambda y: (call("sigmoid", y),),
    "softplus": lambda y: (log(exp(y) - 1),),
}
"""For each function, arguments at which it may take a given value."""


def from_opposite_bounds(facts: Iterable[Expr]) -> list[Expr]:
    """The equation `a == b`, for each pair of facts `a <= b` and `b <= a`."""
    links = (link for fact in facts for link in conjuncts(fact) if isinstance(link, Rel) and link.op in ("<=", ">="))
    pairs = [link.children if link.op == "<=" else link.children[::-1] for link in links]
    return [eq(small, large) for k, (small, large) in enumerate(pairs) if (large, small) in pairs[k + 1 :]]


def coefficients(expr: Expr, variable: Sym) -> list[Expr] | None:
    """Those of `expr` as a polynomial of low degree in the variable, from the constant up, or None."""
    if variable.name not in expr.free:
        return [expr]
    match expr:
        case Sym():
            return [ZERO, ONE]
        case Neg(operand):
            return _product([-ONE, operand], variable)
        case Mul(factors):
            return _product(list(factors), variable)
        case Div(numerator, denominator) if variable.name not in denominator.free:
            return _product([1 / denominator, numerator], variable)
        case Pow(base, Num(degree)) if degree in range(1, _HIGHEST_DEGREE + 1):
            return _product([base] * int(degree), variable)
        case Add(terms):
            parts = [coefficients(term, variable) for term in terms]
            if None not in parts:
                return _trimmed([add(column) for column in zip_longest(*filter(None, parts), fillvalue=ZERO)])
    return None


def _product(factors: list[Expr], variable: Sym) -> list[Expr] | None:
    product: list[Expr] = [ONE]
    for factor in factors:
        part = coefficients(factor, variable)
        if part is None or len(product) + len(part) - 2 > _HIGHEST_DEGREE:
            return None
        terms = [(i + j, x * y) for i, x in enumerate(product) for j, y in enumerate(part) if ZERO not in (x, y)]
        product = [add(term for at, term in terms if at == degree) for degree in range(len(product) + len(part) - 1)]
    return _trimmed(product)


def _trimmed(polynomial: list[Expr]) -> list[Expr]:
    return _trimmed(polynomial[:-1]) if len(polynomial) > 1 and polynomial[-1] is ZERO else polynomial


def roots(expr: Expr, variable: Sym, value: Expr = ZERO) -> tuple[Expr, ...]:
    """Values of the variable at which `expr` may be `value`, which is free of it.

    >>> from mfproofs.language.text import to_text
    >>> x = Sym("x")
    >>> [to_text(root) for root in roots(log(2 * x) - 3, x)]
    ['exp(3)/2']
    """
    if (polynomial := coefficients(expr - value, variable)) is not None:
        return polynomial_roots(polynomial)
    return tuple(root for inner, target in peeled(expr, variable, value) for root in roots(inner, variable, target))


def polynomial_roots(polynomial: list[Expr]) -> tuple[Expr, ...]:
    """The roots of a polynomial of degree 1 or 2, given by its coefficients from the constant up."""
    match _trimmed(polynomial):
        case [constant, slope]:
            return (-constant / slope,)
        case [constant, slope, square] if constant is ZERO:
            return ZERO, -slope / square
        case [constant, slope, square] if slope is ZERO:
            return sqrt(-constant / square), -sqrt(-constant / square)
        case [constant, slope, square]:
            return quadratic_roots(constant, slope, square)
    return ()


def quadratic_roots(constant: Expr, slope: Expr, square: Expr) -> tuple[Expr, Expr]:
    root = sqrt(slope**2 - 4 * square * constant)
    return (root - slope) / (2 * square), (-root - slope) / (2 * square)


def undone(expr: Expr, variable: Sym, value: Expr) -> tuple[Expr, ...]:
    """What the operands with the variable must come to, taken together, for `expr` to be `value`."""
    fixed = [child for child in expr.children if variable.name not in child.free]
    match expr:
        case Neg():
            return (-value,)
        case Add():
            return (value - add(fixed),)
        case Mul():
            return (value / mul(fixed),)
        case Div(above, below) if fixed:
            return (value * below if below in fixed else above / value,)
        case Pow(_, exponent) if exponent in fixed:
            root = value if value is ZERO else call("abs", value) ** (1 / exponent)
            return root, -root
        case Pow(base) if fixed:
            return (log(value) / log(base),)
        case Call(name) if name in INVERSES:
            return INVERSES[name](value)
    return ()


def peeled(expr: Expr, variable: Sym, value: Expr) -> list[tuple[Expr, Expr]]:
    """Equations with the outermost operation undone, each of which implies `expr == value`."""
    moving = [child for child in expr.children if variable.name in child.free]
    match expr:
        case Mul() if value is ZERO:
            return [(factor, ZERO) for factor in moving]
        case Div(numerator, denominator):
            return [(numerator if value is ZERO else numerator - value * denominator, ZERO)]
        case Pow(Call("exp", (inner,)), Num(power)):
            return [] if value is ZERO else [(inner, log(value) / power)]
        case Pow(Call("sqrt", (inner,)), Num(power)):
            return [(inner, value ** (2 / power))]
    return [(moving[0], target) for target in undone(expr, variable, value)] if len(moving) == 1 else []
