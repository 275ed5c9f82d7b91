"""A claim as a combination of bounds and squares, and the steps by which the kernel checks one."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.optimisation.bounds import Bound
from mfproofs.provers.optimisation.multipliers import solutions
from mfproofs.provers.optimisation.parameters import Ratio
from mfproofs.provers.optimisation.systems import System, Unknown
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists, Integral
from mfproofs.terms.tree import (
    ONE,
    ZERO,
    Add,
    Expr,
    Fold,
    FunctionSymbol,
    Index,
    Mul,
    Num,
    Pow,
    Rel,
    conjuncts,
    eq,
    is_universal,
    negate,
)


class Combination(NamedTuple):
    """Bounds and squares, each after its multiplier."""

    bounds: list[tuple[Expr, Bound]]
    squares: list[tuple[Expr, Expr]]


def combinations(
    target: Expr, bounds: Sequence[Bound], scope: Scope, squared: Collection[Expr] = ()
) -> Iterator[Combination]:
    """Ways to write a target as a combination, whose multipliers seem never to be negative."""
    try:
        system = System(target, bounds, scope, squared)
    except Inapplicable:
        return
    for values in solutions(system):
        multiples = [
            (system.parameters.tree(k), system.bounds[each]) for each, k in values.items() if isinstance(each, int)
        ]
        if (squares := _completed_squares(system, values)) is not None:
            yield Combination(multiples, squares)


def reduction(goal: Goal, combination: Combination, helpers: Sequence[Bound] = ()) -> Reduction:
    """The steps that state the bounds and add them up. The `helpers` are stated if a multiplier's sign needs them.

    If a multiplier divides by something that may be 0, the step only splits on that.
    """
    multipliers = [k for k, _ in (*combination.bounds, *combination.squares) if not isinstance(k, Num)]
    plain = scope_of(goal.facts)
    needs = [*(part for k in multipliers for part in conjuncts(conditions(k))), *(k >= 0 for k in multipliers)]
    used = [
        *(() if not helpers or all(plain.holds(need) for need in needs) else helpers),
        *(bound for _, bound in combination.bounds),
    ]
    reasons = list(dict.fromkeys(reason for bound in used for reason in bound.reasons))
    stating = rules.consequence(goal, reasons) if reasons else None
    rest = stating.premises[0] if stating else goal
    scope = scope_of(rest.facts)
    for need in needs:
        if isinstance(need, Rel) and need.op == "!=" and not scope.holds(need):
            return rules.cases(goal, (need, negate(need)))
    is_strict = difference_of(goal.claim)[1] == ">"
    signs = [k > 0 if is_strict and scope.holds(k > 0) else k >= 0 for k in dict.fromkeys(multipliers)]
    asked = [sign for sign in signs if not scope.holds(sign)]
    if asked and (base := _vanishing_base(goal.claim, scope)) is not None:
        helping = rules.consequence(goal, [reason for bound in helpers for reason in bound.reasons])
        return chained(helping, rules.cases(helping.premises[0], (base > 0, eq(base, 0))))
    granted = [relation for _, bound in combination.bounds for relation in bound.relations]
    asked += [relation for relation in granted if not scope.holds(relation)]
    granted = [relation for relation in granted if relation not in asked]
    granted += [square >= 0 for _, square in combination.squares if isinstance(square, Fold)]
    terms = [*((k, bound.term) for k, bound in combination.bounds), *combination.squares]
    form = Add(tuple(term if k is ONE else k if term is ONE else Mul((k, term)) for k, term in terms) or (ZERO,))
    adding = rules.sign_rules(rest, form, asked, [*granted, *(sign for sign in signs if sign not in asked)])
    for premise in adding.premises:
        if isinstance(claim := premise.claim, Rel) and isinstance(claim.left, Integral) and claim.right is ZERO:
            adding = chained(adding, _at_each_outcome(premise, claim.left, claim))
    return chained(stating, adding) if stating else adding


def _at_each_outcome(goal: Goal, mean: Integral, sign: Rel) -> Reduction:
    """The sign of a mean, whose integrand has it by its form."""
    step = rules.integration(goal, mean.measure, sign)
    for premise in step.premises[-2:]:
        with suppress(Inapplicable):
            step = chained(step, rules.side_condition(premise))
    return step


def using(goal: Goal, instance: Instance) -> Reduction:
    """The step that cites a theorem. Its hypotheses about all values are left to the search alone."""
    needs = conjuncts(instance.parts(scope_of(goal.facts))[0])
    hard = [need for need in needs if is_universal(need) and _is_relation(need) and Exists not in need.kinds]
    hard = [need for need in hard if not need.kinds.isdisjoint((FunctionSymbol, Index)) and need not in goal.facts]
    if not hard:
        return rules.theorem(goal, instance)
    step = rules.cut(goal, *hard)
    return chained(step, rules.theorem(step.premises[-1], instance))


def _is_relation(statement: Expr) -> bool:
    return _is_relation(statement.scope) if is_universal(statement) else isinstance(statement, Rel)


def _vanishing_base(claim: Expr, scope: Scope) -> Expr | None:
    """The base of a variable power that may be 0. The normal form is much plainer once that case is apart."""
    bases = (node.base for node in claim.walk() if isinstance(node, Pow) and node.exponent.free)
    unsettled = (base for base in bases if not (scope.holds(base > 0) or scope.holds(eq(base, 0))))
    return next((base for base in unsettled if scope.holds(base >= 0)), None)


def _completed_squares(system: System, values: dict[Unknown, Ratio]) -> list[tuple[Expr, Expr]] | None:
    """The matrix as a sum of squares, by Lagrange's method. It divides by a pivot that may be 0 only if it must."""
    tree, squares = system.parameters.tree, []
    matrix = {each: k for each, k in values.items() if isinstance(each, tuple)}
    matrix |= {(j, i): k for (i, j), k in matrix.items()}

    def is_safe(i: int) -> bool:
        pivot = matrix[i, i]
        shares = (k / pivot for (row, _), k in matrix.items() if row == i)
        return all(share.below.is_constant() for share in shares) or system.scope.holds(tree(pivot) > 0)

    while matrix:
        pivots = sorted((i for i, j in matrix if i == j), key=lambda i: matrix[i, i].size)
        if not pivots:
            return None
        i = next(filter(is_safe, pivots), pivots[0])
        pivot, row = matrix[i, i], {j: k for (own, j), k in sorted(matrix.items()) if own == i}
        parts = (tree(k / pivot) * system.elements[j].entry for j, k in row.items())
        squares.append((tree(pivot), system.elements[i].square_of(parts)))
        for j, a in row.items():
            for k, b in row.items():
                entry = matrix.pop((j, k), system.parameters.constant(0)) - a * b / pivot
                matrix |= {(j, k): entry} if entry else {}
        require(not any(i in entry for entry in matrix))
    return squares
