"""The normal form: a polynomial in atoms, which is defined and equal to the tree wherever the tree is defined.

Trees with one normal form are equal. Trees with different ones may be equal too, so a difference refutes nothing.
Arrays count as defined at every index, since the conditions on indices are settled before.
"""

from functools import reduce

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra import elementary, matrices
from mfproofs.kernel.algebra.binders import canonical
from mfproofs.kernel.algebra.canonical_indices import opaque
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel, power
from mfproofs.kernel.algebra.folds import fold
from mfproofs.kernel.algebra.functionals import with_normal_parts
from mfproofs.kernel.algebra.indicators import branches
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.algebra.rewriting import reduced, rewritten
from mfproofs.terms.analysis import Extreme, Integral
from mfproofs.terms.functionals import Derivative, Projection
from mfproofs.terms.functions import exp
from mfproofs.terms.tree import (
    HALF,
    Add,
    Array,
    Call,
    Const,
    Div,
    Expr,
    Fold,
    FunctionSymbol,
    If,
    Index,
    MatrixOp,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    call,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named


def normal_form(expr: Expr, context: Context) -> Poly:
    """One step of `context.normal`, which remembers the results."""
    spend(15)
    poly = reduced(_unreduced(expr, context), context)
    return _pinned(poly) if isinstance(expr, (Mul, Div, If)) else poly


def _pinned(poly: Poly) -> Poly:
    """Beside `delta(x, c)` for a number `c`, a factor `x` is that number."""
    for atom in poly.atoms:
        match atom:
            case Call("delta", (x, Num(value)) | (Num(value), x)) if x in poly.atoms:
                pinned = poly.by_powers(atom).get(1, Poly({})).by_powers(x)
                powers = ((int(k), part) for k, part in pinned.items() if k > 0 and k % 1 == 0)
                poly -= Poly.atom(atom) * Poly.sum(part * (Poly.atom(x) ** k - value**k) for k, part in powers)
    return poly


def _unreduced(expr: Expr, context: Context) -> Poly:
    normal = context.normal
    match expr:
        case Num(value):
            return Poly.constant(value)
        case Const("E"):
            return normal(exp(1))
        case Const("pi" | "EulerGamma"):
            return Poly.atom(expr)
        case Sym():
            return rewritten(expr, context)
        case Index(MatrixOp("inv", (Array() as matrix,)), indices):
            return matrices.inverse_entry(matrix, tuple(normal(index).tree for index in indices), context)
        case Index(MatrixOp("pinv", (Array() as matrix,)), indices):
            whole = MatrixOp("pinv", (matrices.normal_matrix(matrix, context),))
            return rewritten(Index(whole, tuple(normal(index).tree for index in indices)), context)
        case Index(FunctionSymbol() as base, arguments):
            return rewritten(Index(base, tuple(cancel(normal(each)).tree for each in arguments)), context)
        case Index(Sym() as base, indices):
            return rewritten(Index(base, tuple(normal(index).tree for index in indices)), context)
        case Derivative():
            return Poly.atom(with_normal_parts(expr, context))
        case Index(Derivative() | Projection() as operator, indices):
            entry = Index(with_normal_parts(operator, context), tuple(normal(index).tree for index in indices))
            return rewritten(entry, context)
        case Add(terms):
            return Poly.sum(map(normal, terms))
        case Neg(operand):
            return -normal(operand)
        case Mul(factors):
            return reduce(Poly.__mul__, map(normal, factors))
        case Div(numerator, denominator):
            return normal(numerator) * _reciprocal(denominator, context)
        case Pow(base, exponent):
            return elementary.general_power(normal(base), normal(exponent), context)
        case Call(name, args):
            return _call(name, args, context)
        case If():
            return branches(expr, context)
        case Fold("sum" | "prod" | "max" | "min"):
            return fold(expr, context)
        case Array(loops, body):
            return Poly.atom(Array(*opaque(loops, body, context)))
        case MatrixOp(name, (Array() as matrix,)) if name != "pinv":
            return matrices.operation(name, matrix, context)
        case Integral() | Extreme():
            return rewritten(canonical(expr, context), context)
    raise Unsupported(f"{type(expr).__name__} has no normal form")


def _reciprocal(expr: Expr, context: Context) -> Poly:
    """One over a product, taken factor by factor, so that nothing is multiplied out only to be factored again."""
    match expr:
        case Mul(factors):
            return reduce(Poly.__mul__, (_reciprocal(part, context) for part in factors))
        case Pow(base, Num(exponent)) if exponent.denominator == 1 and exponent > 0:
            return _reciprocal(base, context) ** int(exponent)
    return power(context.normal(expr), -1)


def _call(name: str, args: tuple[Expr, ...], context: Context) -> Poly:
    normal = context.normal
    match name, args:
        case "exp", (x,):
            return elementary.exponential(normal(x), context)
        case "log", (x,):
            return elementary.logarithm(normal(x), context)
        case "abs", (x,):
            return elementary.absolute(normal(x), context)
        case "max" | "min", (x, y):
            return normal(HALF * (x + y + (1 if name == "max" else -1) * call("abs", x - y)))
    if definition := function_named(name).definition:
        return normal(definition(*args))
    atom = Call(name, tuple(cancel(normal(argument)).tree for argument in args))
    return normal(simpler) if (simpler := context.simplified(atom)) else Poly.atom(atom)
