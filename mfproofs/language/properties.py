"""What the properties of a function mean, as statements of the language.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("increasing(f)", "f in functions(reals)")
>>> to_text(meaning(problem.claim, problem))
'all(all(f(x) <= f(y) for y in reals if x <= y) for x in reals)'
"""

from collections.abc import Callable, Collection
from typing import NamedTuple, cast

from mfproofs.terms.analysis import MINUS_OO, Integral, Interval, Space
from mfproofs.terms.functionals import Applied, Derivative, Differentiable, Property, Reference
from mfproofs.terms.problem import FunctionType, Problem, Shape
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import (
    ONE,
    OO,
    TRUE,
    And,
    Expr,
    ForAll,
    Index,
    MatrixOp,
    Member,
    Not,
    Sym,
    Variable,
    all_of,
    call,
    eq,
)

CONSTANTS = {
    **dict.fromkeys(("convex", "concave", "differentiable", "continuous", "increasing", "decreasing", "density"), ""),
    "strongly_convex": "mu",
    "lipschitz": "G",
    "smooth": "L",
}
"""Each property, with the usual name of its constant if it has one."""


class Function(NamedTuple):
    """A function of one argument, by its shapes and by the trees for its value and its gradient at a point."""

    domain: Shape
    codomain: Shape
    value: Callable[[Expr], Expr]
    gradient: Callable[[Expr], Expr]


def applied(function: Reference, kind: FunctionType, args: tuple[Expr, ...]) -> Expr:
    """The typed call of an unknown function."""
    if kind.members or kind.value:
        return Applied(function.symbol, function.members, args)
    return Index(function.symbol, args)


def membership(point: Expr, region: Expr, sizes: Shape) -> Property:
    return Property("member", (region,), sizes, (point,))


def is_stated_by_meaning(statement: Property, problem: Problem) -> bool:
    """Whether a typed property is to be read as its definition. Of the others, theorems say what follows."""
    kind = problem.functions.get(cast(Reference, statement.functions[0]).symbol.name)
    return kind is not None and (bool(kind.value) or statement.name in ("increasing", "decreasing", "density"))


def meaning(statement: Property, problem: Problem) -> Expr:
    """The definition of a typed property of an unknown function."""
    function, *region = cast(tuple[Reference, ...], statement.functions)
    kind, taken = problem.functions[function.symbol.name], {*statement.free, *problem.random, *problem.ranks}
    taken.update(*(size.free for shape in (*kind.domains, kind.value) for size in shape))
    if statement.name == "density":
        return _density(lambda *points: applied(function, kind, points), kind.domains, taken)
    unknown = Function(
        kind.domains[0], kind.value, lambda x: applied(function, kind, (x,)), lambda x: Derivative(ONE, function, x)
    )
    return definition(statement.name, unknown, statement.args, region[0] if region else None, taken)


def definition(
    name: str, f: Function, constants: tuple[Expr, ...], region: Expr | None, taken: Collection[str]
) -> Expr:
    """The statement that a function has a property, everywhere or on a set. Its variables avoid `taken`."""
    x, y, t, r = (fresh(stem, taken) for stem in "xytr")

    def each(point: Sym, statement: Expr, *tests: Expr) -> Expr:
        inside = () if region is None else (membership(point, region, f.domain),)
        return ForAll((_variable(point, f.domain, *inside, *tests),), statement)

    gap, slope = _length(x - y, f.domain), f.gradient(x)
    match name:
        case "convex" | "concave" | "strongly_convex":
            between, chord = f.value(t * x + (1 - t) * y), t * f.value(x) + (1 - t) * f.value(y)
            chord = chord - constants[0] / 2 * t * (1 - t) * gap**2 if constants else chord
            below = between >= chord if name == "concave" else between <= chord
            return each(x, each(y, ForAll((Variable(t, And((t >= 0, t <= 1))),), below)))
        case "lipschitz":
            return each(x, each(y, _length(f.value(x) - f.value(y), f.codomain) <= constants[0] * gap))
        case "smooth":
            change = _length(slope - f.gradient(y), f.codomain + f.domain)
            exists = definition("differentiable", f, (), region, taken) if isinstance(slope, Derivative) else TRUE
            return all_of((exists, each(x, each(y, change <= constants[0] * gap))))
        case "differentiable" if isinstance(slope, Derivative):
            return each(x, Differentiable(slope))
        case "increasing":
            return each(x, each(y, f.value(x) <= f.value(y), x <= y))
        case "decreasing":
            return each(x, each(y, f.value(x) >= f.value(y), x <= y))
        case "continuous":
            near = each(y, _length(f.value(x) - f.value(y), f.codomain) < t, gap < r)
            return each(x, ForAll((Variable(t, t > 0),), Not(ForAll((Variable(r, r > 0),), Not(near)))))
        case "density":
            return _density(f.value, (f.domain,), taken)
    raise KeyError(name)


def _density(value: Callable[..., Expr], domains: tuple[Shape, ...], taken: Collection[str]) -> Expr:
    points: list[Sym] = []
    for _ in domains:
        points.append(fresh("x", {*taken, *(point.name for point in points)}))
    mass = value(*points)
    positive: Expr = mass > 0
    for point, shape in reversed(list(zip(points, domains, strict=True))):
        positive = ForAll((_variable(point, shape),), positive)
        mass = Integral((Space(point, *shape) if shape else Interval(point, MINUS_OO, OO),), mass)
    return And((positive, eq(mass, 1)))


def _variable(point: Sym, shape: Shape, *tests: Expr) -> Variable:
    return Variable(point, all_of((Member(point, "reals", shape) if shape else TRUE, *tests)))


def _length(difference: Expr, shape: Shape) -> Expr:
    return MatrixOp("norm", (difference,)) if shape else call("abs", difference)
