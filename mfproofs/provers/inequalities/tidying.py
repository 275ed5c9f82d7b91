"""From a goal as it comes to one about real variables alone, each of which occurs in the claim."""

from collections.abc import Iterator
from itertools import product

from mfproofs.kernel import comparisons, logic
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.names import fresh, replace, substitute
from mfproofs.language.tree import (
    ZERO,
    Expr,
    Fold,
    Index,
    Limit,
    MatrixOp,
    Member,
    Order,
    Rel,
    Sym,
    all_of,
    conjuncts,
    eq,
)
from mfproofs.provers.inequalities.inequality import Inequality
from mfproofs.provers.inequalities.landscape import landscape_of

_NOT_SCALAR = frozenset({Index, Fold, MatrixOp, Member, Limit, Order})
_MOST_LEAST = 6


def is_scalar(goal: Goal) -> bool:
    return all(_NOT_SCALAR.isdisjoint(part.kinds) for part in (goal.claim, *goal.facts))


def as_reals(goal: Goal) -> Iterator[Reduction]:
    """Entries and sums become variables, and integers become reals. Failing that, a least integer is set apart."""
    scope, changes = scope_of(goal.facts), dict[Expr, Expr]()
    for part in _opaque_parts(goal.claim):
        stem = part.base.name if isinstance(part, Index) and isinstance(part.base, Sym) else "s"
        changes[part] = fresh(stem, goal.free.union(*(name.free for name in changes.values())))
    integers = [x for name in sorted(goal.claim.free) if scope.is_whole(x := Sym(name))]
    known = (*(_sharpened(fact, scope) for fact in goal.facts), *_known_of(list(changes), scope))
    facts = [fact for stated in known if _NOT_SCALAR.isdisjoint((fact := replace(stated, changes)).kinds)]
    claim = replace(goal.claim, changes)
    ranges = [fact for fact in goal.facts if isinstance(fact, Member) and fact.space == "range"]
    facts += [part for fact in ranges for part in (fact.element >= fact.args[0], fact.element <= fact.args[1] - 1)]
    general = Goal(claim).asking(claim, *_linked(claim, [f for f in facts if _NOT_SCALAR.isdisjoint(f.kinds)]))
    yield comparisons.instance(
        goal, general, {name.name: part for part, name in changes.items() if isinstance(name, Sym)}
    )
    for n in integers:
        least = next((k for k in reversed(range(-1, _MOST_LEAST)) if scope.holds(n >= k)), None)
        if least is not None and least < _MOST_LEAST - 1:
            yield logic.cases(goal, (eq(n, least), n >= least + 1))


def projection(problem: Inequality) -> Iterator[Reduction]:
    """A variable that only the facts mention is dropped, and its lower bounds are compared with its upper ones."""
    goal, needed = problem.goal, problem.function.free
    if goal.free == needed:
        return
    claim = Rel(problem.op, problem.function.tree, ZERO) if goal.claim.free != needed else goal.claim
    claim = Rel(problem.op, problem.function.tree, ZERO) if problem.function.tree.size < claim.size else claim
    facts = _linked(claim, list(goal.facts))
    while spare := sorted(all_of(facts).free - needed):
        facts = _linked(claim, _without(Sym(spare[0]), facts))
    yield comparisons.instance(goal, Goal(claim).asking(claim, *facts), {})


def _without(x: Sym, facts: list[Expr]) -> list[Expr]:
    scope = scope_of(tuple(facts))
    land = landscape_of(scope, all_of(facts).free)
    kept = [fact for fact in facts if x.name not in fact.free]
    for low, high in product(land.bounds(x, -1), land.bounds(x, 1)):
        fact = low < high if scope.holds(low < high) else low <= high
        if not scope_of(tuple(kept)).holds(fact):
            kept.append(fact)
    return kept


def _linked(claim: Expr, facts: list[Expr]) -> list[Expr]:
    """The facts that share a name with the claim, or with another such fact."""
    names = claim.free
    while (wider := names.union(*(fact.free for fact in facts if fact.free & names))) != names:
        names = wider
    return [fact for fact in facts if fact.free & names]


def _opaque_parts(expr: Expr) -> list[Expr]:
    if isinstance(expr, (Index, Fold, MatrixOp)):
        return [expr]
    return list(dict.fromkeys(part for child in expr.children for part in _opaque_parts(child)))


def _sharpened(fact: Expr, scope: Scope) -> Expr:
    """A strict inequality between integers has a gap of 1."""
    match fact:
        case Rel("<" | ">" as op, left, right) if scope.is_whole(left) and scope.is_whole(right):
            return left <= right - 1 if op == "<" else left >= right + 1
    return fact


def _known_of(parts: list[Expr], scope: Scope) -> Iterator[Expr]:
    """The universal facts at the indices of the entries, and the sign of each part."""
    indices = list(dict.fromkeys(index for part in parts if isinstance(part, Index) for index in part.indices))
    for fact in scope.facts:
        if isinstance(fact, Fold):
            for values in product(indices, repeat=len(fact.loops)):
                body = substitute(fact.body, dict(zip((loop.index.name for loop in fact.loops), values, strict=True)))
                yield from (
                    part for part in conjuncts(body) if {*_opaque_parts(part)} <= {*parts} and scope.holds(part)
                )
    for part in parts:
        for options in ((part >= 1, part > 0, part >= 0), (part < 0, part < 1, part <= 1)):
            yield from next(([option] for option in options if scope.holds(option)), ())
