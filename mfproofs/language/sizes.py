"""Which free names are sizes, and so integers of at least 1. A name that must be an integer and is not is refused."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from mfproofs.language.source import TreeError
from mfproofs.terms.analysis import Space, Tail
from mfproofs.terms.functionals import Applied, Axes, Reference
from mfproofs.terms.probability import ANY_LAW, Each
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import fresh
from mfproofs.terms.tree import (
    ZERO,
    Add,
    Array,
    Assignment,
    At,
    Binder,
    Binding,
    Div,
    Expr,
    Fold,
    FunctionSymbol,
    Index,
    MatrixOp,
    Member,
    Mul,
    Named,
    Neg,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    conjuncts,
    whole,
)

_Role: TypeAlias = Literal["size", "bound", "index"]
_Use: TypeAlias = tuple[_Role, str, Expr]
"""What a free name is used as, the name, and the expression that it is part of."""

_COUNTING = frozenset((Applied, Reference, Axes, Fold, Array, Each, Index, Member, MatrixOp, Space, Tail))


def infer_sizes(problem: Problem) -> tuple[Expr, ...]:
    """The statements that each size is an integer, and at least 1."""
    uses = _Uses()
    for statement in (*problem.assumptions, problem.claim):
        uses.visit(statement, frozenset())
    for variable in problem.random.values():
        shape = (MatrixOp("ones", variable.shape),) if variable.law == ANY_LAW else ()
        for parameter in (*variable.parameters, *shape):
            uses.visit(parameter, frozenset(index.name for index in variable.indices))
    facts = [fact for assumption in problem.assumptions for fact in conjuncts(assumption)]
    declared = {fact.element.name for fact in facts if isinstance(fact, Member) and isinstance(fact.element, Sym)}
    settled = declared | problem.ranks.keys() | problem.random.keys()
    sizes = sorted({name for role, name, _ in uses.found if role == "size"} - settled)
    settled |= {*sizes, *uses.tested, *_pinned(facts)}
    for role, name, node in uses.found:
        if name not in settled:
            what = "an index" if role == "index" else "part of a range"
            mend = f"Assume `{name} in range({fresh('n', {name}).name})` or `{name} in integers`."
            raise TreeError(f"`{name}` is {what}, but nothing makes it an integer. {mend}", node)
    return tuple(fact for size in map(Sym, sizes) for fact in (whole(size), size >= 1))


def _pinned(facts: Iterable[Expr]) -> Iterator[str]:
    """The names that an equation fixes, and so may make integers."""
    for fact in facts:
        if isinstance(fact, Or):
            yield from _pinned(part for case in fact.parts for part in conjuncts(case))
        elif isinstance(fact, Rel) and fact.op == "==":
            yield from (side.name for side in fact.children if isinstance(side, Sym))


class _Uses:
    """The free names in shapes, ranges and indices, and those that some statement says are integers."""

    def __init__(self) -> None:
        self.found: list[_Use] = []
        self.tested: set[str] = set()
        self._seen: set[tuple[Expr, frozenset[str]]] = set()

    def visit(self, node: Expr, bound: frozenset[str]) -> None:
        if not node.kinds & _COUNTING or (node, bound) in self._seen:
            return
        self._seen.add((node, bound))
        children = node.children
        match node:
            case Fold(_, loops, body) | Array(loops, body) | Each(loops, body):
                for loop in loops:
                    self._range(loop.start, loop.stop, bound)
                    bound |= {loop.index.name}
                    self.visit(loop.where, bound)
                children = (body,)
            case At((Assignment(variable, value),), body):
                self.visit(value, bound)
                children, bound = (body,), bound | {variable.name}
            case Binder():
                for binding in node.bindings:
                    self._ends(binding, bound)
                    bound |= {binding.index.name}
                children = (*(part for binding in node.bindings for part in binding.inner), node.scope)
            case Named():
                children = (node.body,)
            case Index(FunctionSymbol()) | Member(FunctionSymbol(), "functions"):
                pass
            case Index(_, indices) | Applied(_, indices) | Reference(_, indices):
                for index in filter(_is_polynomial, indices):
                    self._note("index", index, bound, node)
            case Member(element, "range" | "integers", limits):
                self.tested |= element.free - bound
                if limits:
                    self._range(limits[0], limits[1], bound)
            case Member(_, "subsets", (start, stop)):
                self._range(start, stop, bound)
            case MatrixOp("subarray", (_, *indices)):
                for index in filter(_is_polynomial, indices):
                    self._note("index", index, bound, node)
            case MatrixOp("slice", (start, *stop)):
                self._range(start, stop[0] if stop else ZERO, bound)
            case Member(_, _, sizes) | Axes(sizes) | MatrixOp("eye" | "ones", sizes):
                for size in sizes:
                    if _is_impossible(size):
                        raise TreeError("a size is an integer, at least 1.", node)
                    self._note("size", size, bound, size)
        for child in children:
            self.visit(child, bound)

    def _ends(self, binding: Binding, bound: frozenset[str]) -> None:
        for end in binding.outer:
            if isinstance(binding, (Space, Tail)):
                self._note("size" if isinstance(binding, Space) else "bound", end, bound, end)
            self.visit(end, bound)

    def _range(self, start: Expr, stop: Expr, bound: frozenset[str]) -> None:
        self._note("bound", start, bound, start)
        self._note("size" if _is_polynomial(stop) else "bound", stop, bound, stop)
        self.visit(start, bound)
        self.visit(stop, bound)

    def _note(self, role: _Role, expr: Expr, bound: frozenset[str], place: Expr) -> None:
        self.found += [(role, name, place) for name in sorted(expr.free - bound)]


def _is_impossible(size: Expr) -> bool:
    match size:
        case Named(body=body):
            return _is_impossible(body)
        case Div(Num() as top, Num() as bottom):
            return not bottom.value or _is_impossible(top / bottom)
    return isinstance(size, Num) and (size.value < 1 or size.value.denominator != 1)


def _is_polynomial(expr: Expr) -> bool:
    match expr:
        case Num() | Sym():
            return True
        case Add() | Mul() | Neg():
            return all(map(_is_polynomial, expr.children))
        case Named(body=base) | Div(base, Num()):
            return _is_polynomial(base)
        case Pow(base, Num(power)):
            return power.denominator == 1 and power >= 0 and _is_polynomial(base)
    return not expr.free
