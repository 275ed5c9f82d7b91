"""Partial derivatives of lowered trees, by a variable or by an entry of an array.

The chain rule goes through the table of functions, and through sums and products by rules that never capture an index.
"""

from collections.abc import Iterator
from functools import lru_cache

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.chain_rule import outer
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import raised
from mfproofs.kernel.algebra.pieces import by_cases
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.terms.analysis import Integral, Interval
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import fresh, rebind, substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Array,
    Call,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    MatrixOp,
    Mul,
    Named,
    Neg,
    Num,
    Pow,
    Sym,
    add,
    all_of,
    call,
    eq,
    mul,
    ne,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named


def name_of(variable: Expr) -> str:
    """The name of a variable, or of the array of which it is an entry."""
    match variable:
        case Sym(name) | Index(Sym(name)):
            return name
    raise Unsupported("a derivative by something that is neither a variable nor an entry")


@lru_cache(maxsize=1 << 13)
def partial(expr: Expr, variable: Expr) -> Expr:
    """A formula for the derivative, valid where `smoothness.smooth(expr, variable)` holds.

    >>> x = Sym("x")
    >>> partial(log(x), x) is 1 / x
    True
    """
    if name_of(variable) not in expr.free:
        return ZERO
    spend(30)
    match expr:
        case Sym():
            return ONE
        case Index(Sym(), indices) if isinstance(variable, Index) and expr.base is variable.base:
            return mul(ONE if i is j else call("delta", i, j) for i, j in zip(indices, variable.indices, strict=True))
        case Named(body=body):
            return partial(body, variable)
        case Add(terms):
            return add(partial(term, variable) for term in terms)
        case Neg(operand):
            return -partial(operand, variable)
        case Mul() | Div() | Pow() if _is_rational(expr):
            return _of_rational(expr, variable)
        case Pow(base, exponent):
            return _of_power(base, exponent, variable)
        case Call(name, args):
            function = function_named(name)
            if function.derivative is None:
                return partial(function.analytic_form(*args), variable)
            return _times(function.derivative(*args), partial(args[-1], variable))
        case If(test, then, otherwise):
            return If(test, partial(then, variable), partial(otherwise, variable))
        case Fold("sum", loops, body):
            loops, body = rebind(loops, body, variable.free)
            return Fold("sum", loops, partial(by_cases(body, name_of(variable)), variable))
        case Fold("prod", loops, body):
            return _of_product(*rebind(loops, by_cases(body, name_of(variable)), variable.free), variable)
        case Integral((Interval(),) as measures, body):
            (interval,), body = rebind(measures, body, variable.free)
            start, stop = (
                _times(substitute(body, {interval.index.name: e}), partial(e, variable)) for e in interval.outer
            )
            return (ZERO if (rate := partial(body, variable)) is ZERO else Integral((interval,), rate)) + stop - start
        case MatrixOp("det", (Array() as matrix,)):
            loops, (row, column), rate = _of_entries(matrix, variable.free, variable)
            return expr * Fold("sum", loops, Index(MatrixOp("inv", (matrix,)), (column, row)) * rate)
        case Index(MatrixOp("inv", (Array() as matrix,)) as inverse, (i, j)):
            loops, (row, column), rate = _of_entries(matrix, variable.free | expr.free, variable)
            return -Fold("sum", loops, Index(inverse, (i, row)) * rate * Index(inverse, (column, j)))
    if through := outer(expr, name_of(variable)):
        return through.times(lambda entry: partial(entry, variable), variable.free)
    raise Unsupported(f"no rule differentiates this {type(expr).__name__}")


def slope(poly: Poly, variable: Expr, context: Context) -> Poly:
    """The derivative of a normal form, in normal form. It is valid where the form's tree is smooth."""
    terms = []
    for atom in poly.atoms:
        if name_of(variable) in atom.free:
            rate = Poly.sum(part * raised([(atom, k - 1)]) * k for k, part in poly.by_powers(atom).items() if k)
            terms.append(rate * context.normal(partial(atom, variable)))
    return Poly.sum(terms)


def _times(left: Expr, right: Expr) -> Expr:
    return ZERO if ZERO in (left, right) else left * right


def _is_rational(expr: Expr) -> bool:
    if isinstance(expr, Pow):
        return isinstance(expr.exponent, Num) and expr.exponent.value.denominator == 1
    return isinstance(expr, (Add, Neg, Mul, Div))


def _of_power(base: Expr, exponent: Expr, variable: Expr) -> Expr:
    if name_of(variable) in exponent.free:
        return base**exponent * partial(exponent * log(base), variable)
    rate = exponent * base ** (exponent - 1)
    return _times(rate if isinstance(exponent, Num) else If(eq(exponent, 0), ZERO, rate), partial(base, variable))


def _of_product(loops: tuple[Loop, ...], body: Expr, variable: Expr) -> Expr:
    loop, *inner = loops
    factor = Fold("prod", tuple(inner), body) if inner else body
    other = fresh(loop.index.name, loop.free | factor.free | variable.free)
    renaming = {loop.index.name: other}
    where = all_of((substitute(loop.where, renaming), ne(other, loop.index)))
    rest = Fold("prod", (Loop(other, loop.start, loop.stop, where),), substitute(factor, renaming))
    return Fold("sum", (loop,), partial(factor, variable) * rest)


def _of_entries(matrix: Array, taken: frozenset[str], variable: Expr) -> tuple[tuple[Loop, ...], list[Sym], Expr]:
    loops, entry = rebind(matrix.loops, matrix.body, taken)
    assert all(loop.where is TRUE for loop in loops)
    return loops, [loop.index for loop in loops], partial(entry, variable)


def _of_rational(expr: Expr, variable: Expr) -> Expr:
    """The product rule, on the powers of which a product, a quotient or a whole power is made."""
    exponents: dict[Expr, int] = {}
    for base, exponent in _powers(expr, 1, name_of(variable)):
        exponents[base] = exponents.get(base, 0) + exponent
    terms = []
    for moving, exponent in exponents.items():
        if exponent and (rate := partial(moving, variable)) is not ZERO:
            lowered = exponents | {moving: exponent - 1}
            above, below = (mul(base ** (side * k) for base, k in lowered.items() if side * k > 0) for side in (1, -1))
            terms.append(exponent * above / below * rate)
    spend(20 * len(terms) * len(exponents))
    return add(terms)


def _powers(expr: Expr, exponent: int, name: str) -> Iterator[tuple[Expr, int]]:
    match expr if name in expr.free else None:
        case Mul(factors):
            yield from (power for factor in factors for power in _powers(factor, exponent, name))
        case Div(above, below):
            yield from (*_powers(above, exponent, name), *_powers(below, -exponent, name))
        case Pow(base, Num(k)) if k.denominator == 1:
            yield from _powers(base, exponent * int(k), name)
        case _:
            yield expr, exponent
