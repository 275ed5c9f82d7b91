"""Variables with named laws on a few values, as variables of any law with assumptions that say which it is.

Then they have tables too, so other variables may depend on them, and they may be conditioned on.
"""

from collections.abc import Callable
from dataclasses import replace

from mfproofs.language.shapes import shape_of
from mfproofs.terms.entries import free_in
from mfproofs.terms.probability import ANY_LAW, Dependence, Each, Joint
from mfproofs.terms.problem import Problem, RandomVariable
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    HALF,
    ONE,
    OO,
    TRUE,
    ZERO,
    Expr,
    Fold,
    ForAll,
    If,
    Index,
    Loop,
    Member,
    Moment,
    Sym,
    Variable,
    all_of,
    any_of,
    eq,
    whole,
)


def _chance(x: Expr, value: Expr) -> Expr:
    return Moment("E", (If(eq(x, value), ONE, ZERO),))


def _categorical(x: Expr, problem: Problem, masses: Expr) -> tuple[Expr, ...]:
    [size], k = shape_of(masses, problem), fresh("_value", free_in(x, masses))
    each = Fold("all", (Loop(k, ZERO, size, TRUE),), eq(_chance(x, k), Index(masses, (k,))))
    return Member(x, "range", (ZERO, size)), each


_LAWS: dict[str, Callable[..., tuple[Expr, ...]]] = {
    "Bernoulli": lambda x, _, p: (Member(x, "range", (ZERO, ONE + 1)), eq(_chance(x, ONE), p)),
    "Rademacher": lambda x, _: (any_of((eq(x, 1), eq(x, -1))), eq(_chance(x, ONE), HALF)),
    "Categorical": _categorical,
}
"""Each takes the variable, the problem and the law's parameters."""


def tabulable(problem: Problem) -> list[str]:
    """The variables with such laws, if no named law mentions a random variable."""
    laws = problem.random
    if any(free_in(*variable.parameters) & laws.keys() for variable in laws.values()):
        return []
    return [name for name, variable in laws.items() if variable.law in _LAWS and len(variable.indices) <= 1]


def tabulated(problem: Problem) -> Problem:
    """A problem whose models are models of this one."""
    names = tabulable(problem)
    assumed, members = zip(*(_stated(name, problem.random[name], problem) for name in names), strict=True)
    of_any_law = {
        name: replace(problem.random[name], law=ANY_LAW, parameters=(), valid=TRUE, support=TRUE) for name in names
    }
    assumptions = (*problem.assumptions, *assumed, Dependence("independent", tuple(members)))
    return replace(problem, assumptions=assumptions, random={**problem.random, **of_any_law})


def _stated(name: str, variable: RandomVariable, problem: Problem) -> tuple[Expr, Expr]:
    """That a variable or a family has its law, and what stands for it in the statement of independence."""
    if not variable.indices:
        return all_of(_LAWS[variable.law](Sym(name), problem, *variable.parameters)), Joint((Sym(name),))
    i = Sym("_member")
    x, parameters = (
        Index(Sym(name), (i,)),
        (substitute(each, {variable.indices[0].name: i}) for each in variable.parameters),
    )
    law = ForAll((Variable(i, all_of((whole(i), i >= 0))),), all_of(_LAWS[variable.law](x, problem, *parameters)))
    return law, Each((Loop(i, ZERO, OO, TRUE),), Joint((x,)))
