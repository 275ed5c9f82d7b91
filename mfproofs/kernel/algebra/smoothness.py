"""Where a lowered tree has a two-sided derivative.

Every function that the variable reaches must be inside its open set of analyticity. At the border between two
branches it is enough that both are differentiable there, with one value and one slope, since the tree is one or the
other at each point nearby. So `x*abs(x)` and Huber's loss are differentiable everywhere.
"""

from collections.abc import Callable
from functools import lru_cache
from functools import partial as fixing
from itertools import accumulate
from operator import or_

from mfproofs.kernel.algebra.chain_rule import outer
from mfproofs.kernel.algebra.definedness import bare, conditions, requirements
from mfproofs.kernel.algebra.derivatives import name_of, partial
from mfproofs.kernel.algebra.pieces import by_cases
from mfproofs.terms.analysis import Exists, Extreme, Integral, Interval, Optimiser
from mfproofs.terms.entries import free_in
from mfproofs.terms.functionals import Derivative, Differentiable, Projection, Property
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    FALSE,
    TRUE,
    Add,
    And,
    Array,
    Call,
    Chain,
    Const,
    Div,
    Expr,
    Fold,
    ForAll,
    Given,
    If,
    Index,
    MatrixOp,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Relation,
    Sym,
    Variable,
    all_of,
    any_of,
    eq,
    implies,
    ne,
    negate,
    whole,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named

_ANALYTIC = frozenset((Num, Const, Sym, Index, Add, Neg, Mul, Div, Pow, Call))
_STRICT: dict[Relation, Relation] = {"<": "<", "<=": "<", ">": ">", ">=": ">", "!=": "!="}


def derivative(expr: Expr, variable: Expr, of_unknowns: bool = False) -> Expr:
    """The partial derivative, with the condition under which it exists."""
    expr = by_cases(expr, name_of(variable))
    return Given(smooth(expr, variable, of_unknowns), partial(bare(expr), variable))


@lru_cache(maxsize=1 << 13)
def smooth(expr: Expr, variable: Expr, of_unknowns: bool = False) -> Expr:
    """A statement, defined everywhere, under which the tree is defined near the point, and `partial` is its slope.

    That slope need not be continuous if it is `of_unknowns`, so only then may the variable reach an unknown function.
    """
    name = name_of(variable)
    if name not in expr.free:
        return conditions(expr)
    spend(20)
    inner = fixing(smooth, variable=variable, of_unknowns=of_unknowns)
    if of_unknowns and (through := outer(expr, name)):
        exists = Differentiable(through.derivative)
        return all_of((inner(exists.term.point), *map(conditions, (*through.indices, exists)), bare(exists)))
    match expr:
        case Given(condition, body):
            return all_of((_lasting(condition, variable, inner), inner(body)))
        case If(Rel(_, left, right) as test, then, otherwise) if name in test.free:
            sides = [bare(then), bare(otherwise)]
            joined = (inner(then), inner(otherwise), eq(*sides), eq(*(partial(side, variable) for side in sides)))
            chosen = (implies(bare(test), inner(then)), implies(negate(bare(test)), inner(otherwise)))
            return all_of((inner(left), inner(right), any_of((ne(bare(left), bare(right)), all_of(joined))), *chosen))
        case If(test) if name in test.free:
            return FALSE
        case Fold(_, loops) | Array(loops) if any(name in loop.free - {loop.index.name} for loop in loops):
            return FALSE
        case Fold(kind, loops, body) if (pieces := by_cases(body, name)) is not body:
            return inner(Fold(kind, loops, pieces))
        case Fold(kind, loops, body) if {loop.index.name for loop in loops} & variable.free:
            return inner(Fold(kind, *rebind(loops, body, variable.free)))
        case Array(loops, body) if {loop.index.name for loop in loops} & variable.free:
            return inner(Array(*rebind(loops, body, variable.free)))
        case Integral((Interval() as interval,), body) if body.kinds <= _ANALYTIC:
            return _for_leibniz(*rebind((interval,), body, expr.free | variable.free), variable, Exists(bare(expr)))
        case Integral() | Extreme() | Optimiser() | Exists():
            return FALSE  # a derivative passes into these only by a theorem
        case Derivative() | Differentiable() | Projection() | Property():
            return FALSE
        case Index(_, indices) if any(name in index.free for index in indices):
            return FALSE
        case Call(function, (*orders, _)) if function_named(function).derivative and name in free_in(*orders):
            return FALSE  # an entry gives the derivative by the last argument alone
        case MatrixOp("det", (matrix,)):
            # A determinant is a polynomial, but the formula for its derivative goes through the inverse.
            return all_of((inner(matrix), ne(bare(expr), 0)))
        case MatrixOp(operator) if operator != "inv":
            return FALSE
        case Call(function, args):
            return all_of((*map(inner, args), function_named(function).analytic(*map(bare, args))))
        case Pow(base, exponent) if not (isinstance(exponent, Num) and exponent.value.denominator == 1):
            b, k = bare(base), bare(exponent)
            fixed_whole = FALSE if name in k.free else all_of((whole(k), any_of((k >= 0, ne(b, 0)))))
            return all_of((inner(base), inner(exponent), any_of((b > 0, fixed_whole))))
    return requirements(expr, inner)


def _for_leibniz(measures: tuple[Interval, ...], body: Expr, variable: Expr, exists: Expr) -> Expr:
    """The integrand is analytic at each end that moves. If it moves itself, it is so on the whole closed interval."""
    [interval], name = measures, name_of(variable)
    x, (a, b) = interval.index, map(bare, interval.outer)
    needs = [substitute(smooth(body, x), {x.name: end}) for end in (a, b) if name in end.free]
    if name in body.free:
        closed = Variable(x, any_of((all_of((x >= a, x <= b)), all_of((x >= b, x <= a)))))
        needs.append(
            ForAll((closed,), all_of((smooth(body, x), smooth(body, variable)))) if interval.is_bounded else FALSE
        )
    return all_of((*(smooth(end, variable) for end in interval.outer), exists, *needs))


def _lasting(statement: Expr, variable: Expr, inner: Callable[[Expr], Expr], total: bool = True) -> Expr:
    """A statement under which this one holds at the point and near it.

    It is defined wherever this one is, and everywhere if this one is not known to be `total` in its place.
    """
    name = name_of(variable)
    if name not in statement.free:
        return statement if total else all_of((conditions(statement), statement))
    match statement:
        case Rel(op, left, right) if op != "==":
            return all_of((inner(left), inner(right), Rel(_STRICT[op], left, right)))
        case Not(Member(element, "integers")) | Member(element, "positive_definite"):
            # Definiteness is open among symmetric matrices, and lowering states the symmetry beside it.
            return all_of((inner(element), statement))
        case Differentiable(term) | Exists(Derivative() as term):
            return inner(term)  # a derivative that has one of its own exists nearby
        case And(parts) | Chain(parts):
            return all_of(_lasting(part, variable, inner, total) for part in parts)
        case Or(parts):
            # An alternative that is made strict fails more often, and so no longer guards those after it.
            moved = accumulate((name in part.free for part in parts), or_, initial=not total)
            return any_of(_lasting(part, variable, inner, not late) for part, late in zip(parts, moved, strict=False))
        case Fold("all", loops, body) if not any(name in loop.free for loop in loops):
            loops, body = rebind(loops, body, variable.free)
            ranges = TRUE if total else conditions(Fold("all", loops, TRUE))
            return all_of((ranges, Fold("all", loops, _lasting(body, variable, inner, total))))
    return FALSE
