"""Trees as SymPy expressions, on symbols without assumptions.

SymPy tidies an operation only where that drops no quotient, root or function, so the result is defined where the
tree is: `x + x` becomes `2*x`, but `x/x` stays.
"""

from collections.abc import Callable
from typing import Any

import sympy

from mfproofs.errors import ClaimError
from mfproofs.language.display import readable_names
from mfproofs.language.from_sympy import CONSTANTS, FUNCTIONS
from mfproofs.language.shapes import Shapes
from mfproofs.language.source import shortened
from mfproofs.language.text import to_text
from mfproofs.terms.analysis import Integral, Interval
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Add,
    And,
    Assignment,
    At,
    Call,
    Chain,
    Const,
    Diff,
    Div,
    Expr,
    Fold,
    FunctionSymbol,
    Given,
    If,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Member,
    Mul,
    Multiset,
    Named,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
)
from mfproofs.theories.functions import function_named


def to_sympy(expr: Expr, problem: Problem | None = None) -> Any:
    """The SymPy form of `expr`. Whole arrays take their shapes from `problem`, and a vector becomes a column.

    >>> to_sympy(Sym("x") / Sym("x") + 2 * Sym("y"))
    2*y + x/x
    """
    return _Converter(expr, problem or Problem(expr)).convert(expr)


def _guards(expr: Any) -> set[Any]:
    """The parts of an expression that may be undefined, with a denominator counted by its factors."""
    found = {call for call in expr.atoms(sympy.Function) if not isinstance(call, sympy.exp)}
    for power in expr.atoms(sympy.Pow):
        if not power.exp.is_Integer and not (power.base.is_Rational and power.base > 0):
            found.add((power.base, power.exp.is_negative))
        elif power.exp.is_Integer and power.exp < 0:
            bases = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(power.base))
            found |= {(base, "nonzero") for base in bases if not base.is_Rational or base == 0}
    return found


def _tidied(operation: Any, *args: Any) -> Any:
    as_written, tidy = operation(*args, evaluate=False), operation(*args)
    is_faithful = _guards(as_written) <= _guards(tidy) and not tidy.has(sympy.I, sympy.zoo, sympy.nan)
    return tidy if is_faithful else as_written


def _no_counterpart(node: Expr) -> ClaimError:
    return ClaimError(f"`{shortened(to_text(node))}` has no counterpart in SymPy.")


def _total(matrix: Any) -> Any:
    row, column = sympy.Dummy("i"), sympy.Dummy("j")
    return sympy.Sum(matrix[row, column], (row, 0, matrix.rows - 1), (column, 0, matrix.cols - 1))


class _Converter:
    def __init__(self, root: Expr, problem: Problem) -> None:
        self._names, self._shape = readable_names(root), Shapes(problem).of
        self._converted: dict[Expr, Any] = {}
        uses = (part for node in root.walk() if not isinstance(node, Index) for part in node.children)
        rows = (node.base for node in root.walk() if isinstance(node, Index) and self._shape(node))
        self._whole = {node for node in (root, *uses, *rows) if isinstance(node, Sym) and self._shape(node)}

    def convert(self, node: Expr) -> Any:
        if node not in self._converted:
            is_entrywise = isinstance(node, (Add, Neg, Mul, Div, Pow, Call)) and self._shape(node)
            convert = self._entrywise if is_entrywise else self._convert
            result = convert(node) if self._has_matrices(node) else None
            if result is None:
                raise _no_counterpart(node)
            self._converted[node] = result
        return self._converted[node]

    def _has_matrices(self, node: Expr) -> bool:
        """Whether SymPy takes each array that `node` operates on for a matrix, as it does not a sum or a derivative."""
        if isinstance(node, Named) or (
            isinstance(node, Index) and isinstance(node.base, Sym) and not self._shape(node)
        ):
            return True
        arrays = [child for child in node.children if self._shape(child)]
        return len(self._shape(node)) <= 2 and all(self.convert(array).is_Matrix for array in arrays)

    def _each(self, nodes: tuple[Expr, ...]) -> list[Any]:
        return [self.convert(node) for node in nodes]

    def _axes(self, node: Expr) -> list[Any]:
        sizes = self._each(self._shape(node))
        if any(size.is_integer is False or size.is_negative for size in sizes):
            raise _no_counterpart(node)
        return [*sizes, 1][:2]

    def _convert(self, node: Expr) -> Any:
        match node:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Const(name):
                return CONSTANTS[name]
            case Sym(name):
                name = self._names.get(name, name)
                return sympy.MatrixSymbol(name, *self._axes(node)) if node in self._whole else sympy.Symbol(name)
            case Named(body=body):
                return self.convert(body)
            case Index(FunctionSymbol(name), arguments):
                return sympy.Function(name)(*map(self.convert, arguments))
            case Index():
                return self._entry(node)
            case Add(terms):
                return _tidied(sympy.Add, *self._each(terms))
            case Mul(factors):
                return _tidied(sympy.Mul, *self._each(factors))
            case Neg(operand):
                return _tidied(sympy.Mul, -1, self.convert(operand))
            case Div(numerator, denominator):
                return _tidied(sympy.Mul, self.convert(numerator), _tidied(sympy.Pow, self.convert(denominator), -1))
            case Pow():
                return _tidied(sympy.Pow, *self._each(node.children))
            case Call(name, args) if name in FUNCTIONS:
                return FUNCTIONS[name](*self._each(args), evaluate=False)
            case Call("gammaincc", (a, x)):
                return sympy.uppergamma(*self._each((a, x))) / sympy.gamma(self.convert(a))
            case Call("betainc", (a, b, x)):
                return sympy.betainc_regularized(*self._each((a, b)), 0, self.convert(x))
            case Call(name, args) if definition := function_named(name).definition:
                return self.convert(definition(*args))
            case If(test, then, otherwise):
                cases = (self.convert(then), self.convert(test)), (self.convert(otherwise), True)
                return sympy.Piecewise(*cases, evaluate=False)
            case Given(condition, body):
                return sympy.Piecewise((self.convert(body), self.convert(condition)), evaluate=False)
            case Fold("sum" | "prod" as kind, loops, body):
                for loop in reversed(loops):
                    body = body if loop.where is TRUE else If(loop.where, body, ZERO + int(kind == "prod"))
                limits = [self._limits(loop) for loop in reversed(loops)]
                return (sympy.Sum if kind == "sum" else sympy.Product)(self.convert(body), *limits)
            case Diff(body, variable):
                return sympy.Derivative(self.convert(body), self.convert(variable))
            case At((Assignment(variable, value),), body):
                return sympy.Subs(*self._each((body, variable, value)))
            case Integral((Interval() as interval,), body):
                return sympy.Integral(self.convert(body), tuple(self._each(interval.children)))
            case Limit(side=side):
                return sympy.Limit(*self._each(node.children), "+-" if side == "both" else side)
            case Multiset(values, counts):
                total: dict[Any, Any] = {}
                for eigenvalue, count in zip(self._each(values), self._each(counts), strict=True):
                    total[eigenvalue] = total.get(eigenvalue, 0) + count
                return sympy.Dict(total)
            case MatrixOp():
                return self._matrix(node)
        return self._statement(node)

    def _limits(self, loop: Loop) -> tuple[Any, Any, Any]:
        index, start, stop = self._each((loop.index, loop.start, loop.stop))
        # SymPy counts a reversed range negatively, where ours is empty.
        is_forward = (start == 0 and stop.is_Symbol) or (stop - start).is_nonnegative
        return index, start, (stop if is_forward else sympy.Max(start, stop)) - 1

    def _statement(self, node: Expr) -> Any:
        match node:
            case Rel(op, left, right) if self._shape(left) == self._shape(right) and (
                op == "==" or not self._shape(left)
            ):
                return sympy.Rel(self.convert(left), self.convert(right), op, evaluate=False)
            case And(parts) | Chain(parts):
                return sympy.And(*self._each(parts))
            case Or(parts):
                return sympy.Or(*self._each(parts))
            case Not(operand):
                return sympy.Not(self.convert(operand))
            case Member(element, "integers", _):
                return sympy.Contains(self.convert(element), sympy.Integers, evaluate=False)
            case Member(element, "range", (start, stop)):
                return self.convert(And((Member(element, "integers", ()), element >= start, element < stop)))
        return None

    def _entry(self, node: Index) -> Any:
        indices = self._each(node.indices)
        if isinstance(node.base, Sym) and node.base not in self._whole:
            return sympy.IndexedBase(node.base.name)[tuple(indices)]
        matrix = self.convert(node.base)
        return matrix[indices[0], :].T if self._shape(node) else matrix[tuple([*indices, 0][:2])]

    def _entrywise(self, node: Expr) -> Any:
        arrays = [child for child in node.children if self._shape(child)]
        scalars = self._each(tuple(child for child in node.children if not self._shape(child)))
        match node:
            case Add():
                return sympy.MatAdd(
                    *self._each(tuple(arrays)), *(c * sympy.OneMatrix(*self._axes(node)) for c in scalars)
                )
            case Neg(operand):
                return -self.convert(operand)
            case Mul():
                return _tidied(sympy.Mul, *scalars) * sympy.hadamard_product(*self._each(tuple(arrays)))
            case Div(numerator, denominator):
                return self.convert(numerator * denominator**-1)
        if len(set(arrays)) > 1:
            return None
        entry = Sym("_entry")
        scalar = self.convert(node.map(lambda child: entry if child is arrays[0] else child))
        return self.convert(arrays[0]).applyfunc(sympy.Lambda(self.convert(entry), scalar))

    def _matrix(self, node: MatrixOp) -> Any:
        if node.name in ("eye", "ones"):
            return sympy.Identity(self._axes(node)[0]) if node.name == "eye" else sympy.OneMatrix(*self._axes(node))
        first, last = self.convert(node.args[0]), self.convert(node.args[-1])
        is_vector = len(self._shape(node.args[0])) == 1
        if node.name == "matmul" and is_vector:
            return last.T * first if self._shape(node) else sympy.Trace(first.T * last)
        operations: dict[str, Callable[[], Any]] = {
            "matmul": lambda: sympy.MatMul(first, last),
            "transpose": lambda: first if is_vector else first.T,
            "outer": lambda: first * last.T,
            "sum": lambda: _total(first),
            "norm": lambda: sympy.sqrt(sympy.Trace(first.T * first)),
            "diag": lambda: sympy.DiagMatrix(first) if is_vector else sympy.DiagonalOf(first),
            "trace": lambda: sympy.Trace(first),
            "inv": lambda: sympy.Inverse(first),
            "det": lambda: sympy.Determinant(first),
            "logdet": lambda: sympy.log(sympy.Determinant(first), evaluate=False),
        }
        return operations[node.name]() if node.name in operations else None
