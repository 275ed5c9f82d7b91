"""What must hold wherever an expression with derivatives and expectations is defined.

Lowering gives conditions that are sufficient for such a form to exist. These are necessary ones.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("diff(sqrt(x), x)", statement=False)
>>> to_text(necessary(problem.claim, problem))
'x >= 0'
"""

from collections.abc import Callable, Set
from functools import partial

from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.refutation.integrability import undefined
from mfproofs.side_conditions.scopes import lowered, scope_of
from mfproofs.terms.entries import over
from mfproofs.terms.laws import Drawn
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    TRUE,
    And,
    Array,
    Assignment,
    At,
    Diff,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    Moment,
    Named,
    Or,
    Sym,
    all_of,
    any_of,
    for_all,
    implies,
    negate,
)


def is_plain(expr: Expr) -> bool:
    """Whether a tree has no derivative and no moment, so that the conditions of its lowered form are exact."""
    return expr.kinds.isdisjoint((Diff, Moment))


def necessary(expr: Expr, problem: Problem) -> Expr:
    """A lowered statement, defined everywhere, that holds wherever a typed tree is defined."""

    def of_part(part: Expr) -> Expr | None:
        if isinstance(part, Moment) and isinstance(part.args[0], Drawn):
            return _integrability(part, problem)
        if isinstance(part, Moment):
            of_arguments = (all_of((necessary(arg, problem), _valid_laws(arg, problem))) for arg in part.args)
            return all_of((_without(all_of(of_arguments), problem.random.keys()), _integrability(part, problem)))
        return conditions(lowered(part, problem)) if is_plain(part) else None

    return _where_reached(expr, of_part, problem)


def _valid_laws(expr: Expr, problem: Problem) -> Expr:
    """The parameters of each variable that a tree reads are in range."""

    def of_part(part: Expr) -> Expr | None:
        base, indices = (part.base, part.indices) if isinstance(part, Index) else (part, ())
        if isinstance(base, Sym) and (variable := problem.random.get(base.name)) and all(map(is_plain, indices)):
            member = {index.name: value for index, value in zip(variable.indices, indices, strict=False)}
            valid = lowered(substitute(variable.valid, member), problem)
            return all_of((conditions(valid), bare(valid)))
        return TRUE if part.free.isdisjoint(problem.random) else None

    return _where_reached(expr, of_part, problem)


def _where_reached(expr: Expr, of_part: Callable[[Expr], Expr | None], problem: Problem) -> Expr:
    """What `of_part` says of the largest parts that it knows, each under its loops and guards."""
    if (statement := of_part(expr)) is not None:
        return statement
    inner = partial(_where_reached, of_part=of_part, problem=problem)
    match expr:
        case Named(body=body) | At((Assignment(value=body),)):
            return inner(body)
        case Fold(_, loops, body) | Array(loops, body):
            if not all(map(is_plain, loops)):
                return TRUE
            ranges = necessary(Fold("all", loops, TRUE), problem)
            return all_of((ranges, for_all(lowered_loops(loops, problem), inner(body))))
        case If(test, then, otherwise) if is_plain(test):
            chosen = bare(lowered(test, problem))
            branches = implies(chosen, inner(then)), implies(negate(chosen), inner(otherwise))
            return all_of((necessary(test, problem), inner(test), *branches))
        case If() | And() | Or():
            return all_of(map(inner, expr.children[:1]))
    return all_of(map(inner, expr.children))


def lowered_loops(loops: tuple[Loop, ...], problem: Problem) -> tuple[Loop, ...]:
    return tuple(Loop(loop.index, *(bare(lowered(part, problem)) for part in loop.children[1:])) for loop in loops)


def _integrability(moment: Moment, problem: Problem) -> Expr:
    lowering = Lowering(problem, scope_of(problem.inferred))

    def of_entry(*indices: Expr) -> Expr:
        return negate(undefined(moment, indices, lowering))

    return bare(over("all", lowering.shape(moment), of_entry, [moment]))


def _without(statement: Expr, random: Set[str]) -> Expr:
    """A statement that is not random, and that holds if this one holds almost surely."""
    match statement:
        case _ if statement.free.isdisjoint(random):
            return statement
        case And(parts):
            return all_of(_without(part, random) for part in parts)
        case Or(parts):
            weaker = [_without(part, random) for part in parts]
            return TRUE if TRUE in weaker else any_of(weaker)
        case Fold(_, loops, body) if all(loop.free.isdisjoint(random) for loop in loops):
            return for_all(loops, _without(body, random))
    return TRUE
