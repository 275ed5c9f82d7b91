"""The shape of each expression, by NumPy's rules, except that only scalars broadcast.

Two sizes match only if they are the same polynomial, so shapes that match do so at every point. A statement and a
spectrum have the shape `()`.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import TypeAlias

from mfproofs.language.array_shapes import SHAPES
from mfproofs.language.laws import law_called
from mfproofs.language.source import TreeError, shortened
from mfproofs.language.text import to_text
from mfproofs.terms.analysis import Extreme, Integral, Optimiser, Product, Space
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.functionals import Applied, Derivative, Differentiable, Projection, Property, Reference
from mfproofs.terms.laws import Draw, Drawn, NamedLaw
from mfproofs.terms.operators import OPERATORS, Sort
from mfproofs.terms.probability import Conditional, Dependence, Each, Joint
from mfproofs.terms.problem import Problem, Shape
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    Add,
    And,
    Array,
    Assignment,
    At,
    Binder,
    Binding,
    Call,
    Diff,
    Div,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Given,
    If,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Member,
    Moment,
    Mul,
    Multiset,
    Named,
    Neg,
    Num,
    Order,
    Pow,
    Rel,
    Sym,
    Variable,
)

SPACES = {
    name: [count - 1 for count in signature.counts]
    for name, signature in OPERATORS[Member].items()
    if signature.arguments[0] is Sort.ARRAY
}
"""The spaces that give an array its shape, each with the numbers of sizes that it takes."""

_SQUARE_SPACES = ("symmetric", "positive_definite", "positive_semidefinite", "graphs")
_LARGEST_EXPANSION = 64

_Polynomial: TypeAlias = dict[frozenset[tuple[Expr, int]], Fraction]


def shape_of(expr: Expr, problem: Problem) -> Shape:
    """The sizes of the axes of `expr`. Raises `TreeError` at the first part that does not fit."""
    return Shapes(problem).of(expr)


def space_shape(space: str, sizes: tuple[Expr, ...]) -> Shape:
    if space == "subsets":
        return (sizes[1] - sizes[0],)
    return sizes * 2 if space in _SQUARE_SPACES else sizes


def scoped(problem: Problem, binding: Binding) -> Problem:
    """The problem as it is seen under a binding, whose variable hides any free name that is the same."""
    name, shape = binding.index.name, _bound_shape(binding)
    if isinstance(binding, Draw) and (rank := law_called(binding.law).rank):
        shape = shape_of(binding.law.arguments[0], problem)[:1] * rank
    if shape:
        return replace(problem, shapes={**problem.shapes, name: shape})
    if name not in problem.shapes and name not in problem.ranks:
        return problem
    shapes = {other: sizes for other, sizes in problem.shapes.items() if other != name}
    return replace(problem, shapes=shapes, ranks={other: k for other, k in problem.ranks.items() if other != name})


def _bound_shape(binding: Binding) -> Shape:
    match binding:
        case Space(_, size):
            return (size,)
        case Variable(index, Member(element, space, sizes) | And((Member(element, space, sizes), *_))):
            return space_shape(space, sizes) if element is index and space in SPACES else ()
    return ()


def same_shape(first: Shape, second: Shape) -> bool:
    """Whether the sizes are equal as polynomials, as `n + 1` and `1 + n` are."""
    pairs = zip(first, second, strict=True)
    return len(first) == len(second) and all(a is b or _polynomial(a) == _polynomial(b) for a, b in pairs)


def describe(shape: Shape) -> str:
    sizes = " by ".join(map(_shown, shape))
    return ("a number", f"a vector of length {sizes}", f"a matrix of {sizes}", f"an array of {sizes}")[
        min(len(shape), 3)
    ]


class Shapes:
    """The shapes under one problem's declarations, remembered for each subtree."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._known: dict[Expr, Shape] = {}

    def of(self, node: Expr) -> Shape:
        if node not in self._known:
            self._known[node] = self._find(node)
        return self._known[node]

    def _find(self, node: Expr) -> Shape:
        match node:
            case Num() | NamedLaw() | Member(FunctionSymbol()):
                return ()
            case Index(FunctionSymbol(name), arguments):
                return self._called(node, name, arguments)
            case Applied() | Derivative() | Differentiable() | Projection() | Property():
                return self._functional(node)
            case Sym(name):
                return self._whole(name, node)
            case Add() | Mul() | Neg() | Div() | Pow() | Call() | If() | Given():
                return self._common(node, node.children)
            case Index():
                return self._entry(node)
            case Named(_, _, args, body):
                for argument in args:
                    self.of(argument)
                return self.of(body)
            case Rel():
                self._common(node, node.children)
            case Fold() | Array():
                return self._looped(node)
            case ForAll() | Integral() | Product() | Extreme() | Optimiser():
                return self._bound(node)
            case MatrixOp(name) if name in SHAPES:
                return SHAPES[name](node, self)
            case MatrixOp():
                return self._operation(node)
            case Diff(body, variable):
                return self.of(body) + self.of(variable)
            case At((Assignment(variable, value),), body):
                shape = self.of(value)
                shapes = {**self._problem.shapes, variable.name: shape}
                return shape_of(body, replace(self._problem, shapes=shapes)) if shape else self.of(body)
            case Joint() | Each() | Dependence():
                for part in node.children:
                    self.of(part)
            case Conditional(kind, args, given):
                self.of(given)
                return self._moment(Moment(kind, args))
            case Drawn((draw,), body):
                return Shapes(scoped(self._problem, draw)).of(body)
            case Moment():
                return self._moment(node)
            case Limit(body, variable, point):
                self._scalars((variable, point))
                return self.of(body)
            case Member():
                self._membership(node)
            case UpToConstant(_, left, right, varying):
                self._common(node, (left, right))
                for part in varying:
                    self.of(part)
            case Loop() | Order() | Multiset():
                self._scalars(node.children)
            case _:
                self._common(node, node.children)
        return ()

    def _whole(self, name: str, node: Expr) -> Shape:
        problem = self._problem
        if name in problem.random:
            if problem.random[name].indices:
                raise TreeError(f"`{name}` is a family of random variables. Pick one, as in `{name}[i]`.", node)
            return problem.random[name].shape
        if name in problem.ranks and name not in problem.shapes:
            sizes = "n" if problem.ranks[name] == 1 else ", ".join(f"n{k + 1}" for k in range(problem.ranks[name]))
            raise TreeError(
                f"`{name}` has indices elsewhere, and none here. To use it whole, assume `{name} in reals({sizes})`. "
                "If this is a number, give it another name.",
                node,
            )
        return problem.shapes.get(name, ())

    def _entry(self, node: Index) -> Shape:
        base, indices, problem = node.base, node.indices, self._problem
        self._scalars(indices)
        if isinstance(base, Sym) and base.name in problem.random:
            variable = problem.random[base.name]
            if len(indices) < len(variable.indices):
                raise TreeError(f"the family `{base.name}` takes {len(variable.indices)} indices.", node)
            values = {index.name: value for index, value in zip(variable.indices, indices, strict=False)}
            shape, indices = tuple(substitute(size, values) for size in variable.shape), indices[len(values) :]
        elif isinstance(base, Sym) and base.name not in problem.shapes:
            if (rank := problem.ranks.get(base.name, len(indices))) != len(indices):
                raise TreeError(
                    f"the number of indices of `{base.name}` is {len(indices)} here and {rank} elsewhere. "
                    f"To take a row, first give it a shape, as in `{base.name} in reals(n, d)`.",
                    node,
                )
            return ()
        else:
            shape = self.of(base)
        if len(indices) > len(shape):
            raise TreeError(f"this has too many indices for {describe(shape)}.", node)
        return shape[len(indices) :]

    def _functional(self, node: Expr) -> Shape:
        match node:
            case Applied(symbol, members, arguments):
                self._scalars(members)
                return self._called(node, symbol.name, arguments)
            case Derivative(times, Reference(symbol, members), point):
                self._scalars(members)
                return self._called(node, symbol.name, (point,)) + self.of(point) * int(times.value)
            case Differentiable(term):
                self.of(term)
            case Projection(Reference(symbol), point) | Property("member", (Reference(symbol),), _, (point,)):
                if not same_shape(shape := (self._problem.sets[symbol.name],), self.of(point)):
                    raise TreeError(f"a point of `{symbol.name}` is {describe(shape)}, but {self.told(point)}.", node)
                return shape if isinstance(node, Projection) else ()
            case Property(_, functions, _, constants):
                self._scalars((*constants, *(index for function in functions for index in function.children[1:])))
        return ()

    def _called(self, node: Expr, name: str, arguments: tuple[Expr, ...]) -> Shape:
        """The shape of the value of an unknown function."""
        if (kind := self._problem.functions.get(name)) is None:
            return ()
        if len(arguments) != len(kind.domains):
            raise TreeError(f"the value of `{name}` is a number. For an array, declare it with `to=reals(m)`.", node)
        for argument, domain in zip(arguments, kind.domains, strict=True):
            if not same_shape(domain, self.of(argument)):
                raise TreeError(f"`{name}` takes {describe(domain)}, but {self.told(argument)}.", node)
        return kind.value

    def _common(self, node: Expr, parts: Iterable[Expr]) -> Shape:
        arrays = [part for part in parts if self.of(part)]
        for other in arrays[1:]:
            if not same_shape(self.of(arrays[0]), self.of(other)):
                mend = "Write `@` for a matrix product." if isinstance(node, Mul) else "Only numbers broadcast."
                raise TreeError(f"the shapes differ: {self.told(arrays[0], other)}. {mend}", node)
        return self.of(arrays[0]) if arrays else ()

    def _scalars(self, parts: Iterable[Expr]) -> None:
        for part in parts:
            if self.of(part):
                raise TreeError(f"a number is needed, but {self.told(part)}.", part)

    def _looped(self, node: Fold | Array) -> Shape:
        self._scalars(node.loops)
        shape = self.of(node.body)
        if any(loop.index.name in size.free for loop in node.loops for size in shape):
            raise TreeError("the shape of the terms changes with the index.", node)
        return tuple(loop.stop - loop.start for loop in node.loops) + shape if isinstance(node, Array) else shape

    def _bound(self, node: Binder) -> Shape:
        inner = self
        for binding in node.bindings:
            inner._scalars(binding.outer)
            if (problem := scoped(inner._problem, binding)) is not inner._problem:
                inner = Shapes(problem)
            inner._scalars(binding.inner)
        if not isinstance(node, (Integral, Product)):
            inner._scalars((node.scope,))
            return _bound_shape(node.bindings[0]) if isinstance(node, Optimiser) else ()
        if any(node.bindings[0].index.name in size.free for size in inner.of(node.body)):
            raise TreeError("the shape of the terms changes with the variable.", node)
        return inner.of(node.body)

    def _moment(self, node: Moment) -> Shape:
        if node.kind == "E":
            return self.of(node.args[0])
        arrays = [argument for argument in node.args if self.of(argument)]
        if arrays and node.kind != "entropy":
            mend = "Take entries, or write a covariance matrix as `E(outer(x, x)) - outer(E(x), E(x))`."
            raise TreeError(f"`{node.kind}` takes numbers, but {self.told(arrays[0])}. {mend}", node)
        return ()

    def _membership(self, node: Member) -> None:
        self._scalars(node.args)
        shape, wanted = self.of(node.element), space_shape(node.space, node.args)
        if node.space in SPACES and not same_shape(shape, wanted):
            raise TreeError(f"this asks for {describe(wanted)}, but {self.told(node.element)}.", node)

    def _operation(self, node: MatrixOp) -> Shape:
        if node.name in ("eye", "ones"):
            self._scalars(node.args)
            return node.args * 2 if node.name == "eye" else node.args
        first, last = self.of(node.args[0]), self.of(node.args[-1])
        is_square = len(first) == 2 and same_shape(first[:1], first[1:])
        match node.name:
            case "matmul":
                fits = {len(first), len(last)} <= {1, 2} and same_shape(first[-1:], last[:1])
                needs, shape = "vectors or matrices whose inner sizes agree", first[:-1] + last[1:]
            case "transpose":
                fits, needs, shape = len(first) in (1, 2), "a vector or a matrix", first[::-1]
            case "sum" | "norm":
                fits, needs, shape = bool(first), "an array", ()
            case "outer":
                fits, needs, shape = len(first) == len(last) == 1, "two vectors", first + last
            case "diag":
                fits, needs = len(first) == 1 or is_square, "a vector or a square matrix"
                shape = first[:1] if is_square else first * 2
            case _:
                fits, needs, shape = is_square, "a square matrix", first if node.name == "inv" else ()
        if not fits:
            name = {"matmul": "@", "transpose": ".T"}.get(node.name, node.name)
            mend = "" if first and last else " An assumption such as `A in reals(n, n)` gives an array its shape."
            raise TreeError(f"`{name}` takes {needs}, but {self.told(*node.args)}.{mend}", node)
        return shape

    def agree(self, first: Shape, second: Shape) -> bool:
        return same_shape(first, second)

    def told(self, *parts: Expr) -> str:
        """What each part is, for a message."""
        return " and ".join(f"`{_shown(part)}` is {describe(self.of(part))}" for part in dict.fromkeys(parts))


def _shown(expr: Expr) -> str:
    return shortened(to_text(expr))


def _polynomial(size: Expr) -> _Polynomial:
    """The coefficient of each product of atoms. What is no small polynomial is an atom."""
    if isinstance(size, Named):
        return _polynomial(size.body)
    match size if size.size <= _LARGEST_EXPANSION else None:
        case Num(value):
            return _collected([(frozenset(), value)])
        case Add(terms):
            return _collected(item for term in terms for item in _polynomial(term).items())
        case Neg(operand):
            return {monomial: -value for monomial, value in _polynomial(operand).items()}
        case Div(numerator, Num(divisor)) if divisor:
            return {monomial: value / divisor for monomial, value in _polynomial(numerator).items()}
        case Pow(base, Num(power)) if power in (1, 2, 3, 4) and Pow not in base.kinds:
            return _polynomial(Mul((base,) * int(power)))
        case Mul(factors) if size.size <= _LARGEST_EXPANSION // 2:
            return reduce(_times, map(_polynomial, factors))
    return {frozenset({(size, 1)}): Fraction(1)}


def _times(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    return _collected(
        (frozenset((Counter(dict(a)) + Counter(dict(b))).items()), left[a] * right[b]) for a, b in product(left, right)
    )


def _collected(terms: Iterable[tuple[frozenset[tuple[Expr, int]], Fraction]]) -> _Polynomial:
    total: _Polynomial = {}
    for monomial, value in terms:
        total[monomial] = total.get(monomial, 0) + value
    return {monomial: value for monomial, value in total.items() if value}
