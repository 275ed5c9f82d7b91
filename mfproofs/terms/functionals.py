"""The terms that take an unknown function or set as a whole: its derivatives, a projection, and its properties.

As typed, a function or a set is a `Reference`. Once lowered it is a *section*: the `Lambda` that passes its variable,
a number or a whole array, to an unknown function. A set is the function that is 0 off the set.

>>> f, i = FunctionSymbol("f"), Sym("i")
>>> is_section(section(f, (i,), ()))
True
"""

from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import TRUE, Expr, FunctionSymbol, Index, Lambda, Num, Sym, Variable


class Axes(Expr):
    """`reals(sizes)` in the declaration of a function, as typed. With no sizes it is the real line."""

    sizes: tuple[Expr, ...]


class Reference(Expr):
    """`f`, `C`, or the member `f[i]` of a family, as typed."""

    symbol: FunctionSymbol
    members: tuple[Expr, ...]


class Applied(Expr):
    """The call of a family's member, or of a function whose value is an array, as typed."""

    symbol: FunctionSymbol
    members: tuple[Expr, ...]
    args: tuple[Expr, ...]


class Derivative(Expr):
    """The Fréchet derivative at a point, taken so many `times`. It has the axes of the point once for each."""

    times: Num
    function: Expr
    point: Expr


class Differentiable(Expr):
    """The statement that a derivative exists. Unlike `Exists`, it is never taken for granted."""

    term: Derivative


class Projection(Expr):
    """The nearest point of a set, if that is closed, convex and not empty. Otherwise it is 0."""

    region: Expr
    point: Expr


class Property(Expr):
    """A statement about a function on the arrays of some `sizes`, and perhaps a set on which it is made.

    It is `member` for a point of a set, and `convex_set` for a set that is closed, convex and not empty. What each
    property means is stated in `theories/convexity.toml`.
    """

    name: str
    functions: tuple[Expr, ...]
    sizes: tuple[Expr, ...]
    args: tuple[Expr, ...]


FUNCTIONALS = (Derivative, Differentiable, Projection, Property)


def section(symbol: FunctionSymbol, before: tuple[Expr, ...], after: tuple[Expr, ...]) -> Lambda:
    """The function of the one argument that stands between the others."""
    variable = fresh("_z", Index(symbol, before + after).free)
    return Lambda((Variable(variable, TRUE),), Index(symbol, (*before, variable, *after)))


def is_section(function: Expr) -> bool:
    match function:
        case Lambda((Variable(Sym(name) as variable, where),), Index(FunctionSymbol() as symbol, arguments)):
            return where is TRUE and [part for part in (symbol, *arguments) if name in part.free] == [variable]
    return False
