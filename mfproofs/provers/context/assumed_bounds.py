"""Uses an assumption where one of its sides stands in the claim, before anything is expanded."""

from collections.abc import Iterator
from functools import partial

from mfproofs.kernel.algebra.elementary import orientation
from mfproofs.kernel.algebra.rewriting import Slot, in_range, slots
from mfproofs.kernel.consequences import Granted, Specialisation
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.context.congruence import through
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.instances import instances
from mfproofs.side_conditions.matching import matched
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import FLIPPED, Add, Binding, Call, Expr, Fold, Index, Or, Rel, Sym, any_of, call

ASSUMED_BOUND = "an assumed bound"
_MOST_IN_A_ROW = 4


def by_assumed_bound(goal: Goal, search: Search) -> Iterator[Reduction]:
    """One side of the claim is compared with itself with a bound put in, and that with the other side."""
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op not in ("==", "!=") and is_pointwise(claim)):
        return
    if search.depth_in(ASSUMED_BOUND) >= _MOST_IN_A_ROW:
        return
    for pattern, bound, indices in _assumed_bounds(goal):
        yield from through(goal, partial(_bounded, pattern=pattern, bound=bound, variables=indices), search)


def _assumed_bounds(goal: Goal) -> Iterator[tuple[Expr, Expr, frozenset[str]]]:
    """One side of an assumed inequality, the other, and the indices over which it is stated. The newest come first."""
    for fact in sorted(reversed(scope_of(goal.facts).parts), key=lambda part: len(part.loops)):  # noqa: C414
        if isinstance(fact.statement, Rel) and fact.statement.op not in ("==", "!="):
            indices = frozenset(loop.index.name for loop in fact.loops)
            for pattern, bound in (fact.statement.children, fact.statement.children[::-1]):
                if not pattern.kinds.isdisjoint((Index, Fold, Call)) and indices & bound.free <= pattern.free:
                    yield pattern, bound, indices


def by_instance(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A comparison that a universal fact states at some of its indices."""
    claim, scope = goal.claim, scope_of(goal.facts)
    if not isinstance(claim, Rel):
        return
    readings = (claim, Rel(FLIPPED[claim.op], claim.right, claim.left))
    for fact in (part for part in scope.parts if part.loops and isinstance(part.statement, Rel)):
        indices = [loop.index.name for loop in fact.loops]
        for reading in readings if fact.statement.free.difference(indices) <= claim.free else ():
            values = matched(fact.statement, reading, frozenset(indices), {}, scope)
            if values and len(values) == len(indices) and scope.holds(reached := in_range(fact.loops, values)):
                instance = Specialisation(fact.assumption, fact.position, tuple(map(values.__getitem__, indices)))
                yield rules.polynomial_arithmetic(goal, (instance, Granted(reached)), "smt")


def by_plain_indices(goal: Goal, search: Search) -> Iterator[Reduction]:
    """`x[n + 1 - 1]` is written as `x[n]`, which an assumption may match."""
    for _, index in slots(goal.claim) if is_pointwise(goal.claim) else ():
        if isinstance(index, Add) and (plain := scope_of(()).normal(index).tree).size < index.size:
            yield rules.substitution(goal, index, plain)
            return


def by_root(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A variable of known sign whose square is assumed is that root."""
    scope = scope_of(goal.facts)
    for rule in scope.rewrites if is_pointwise(goal.claim) else ():
        is_read = isinstance(rule.atom, Sym) and rule.atom.name in goal.claim.free - rule.value.free
        if is_read and rule.degree == 2 and not rule.loops and (sign := orientation(rule.atom, scope)):
            yield rules.substitution(goal, rule.atom, sign * call("sqrt", rule.value))


def by_assumed_alternatives(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Splits on an assumed `or` about what the claim reads, also one that is assumed at every index."""
    if not (isinstance(goal.claim, Rel) and is_pointwise(goal.claim)):
        return
    scope = scope_of(goal.facts)
    read_at: dict[Slot, dict[Expr, None]] = {}
    for slot, index in slots(goal.claim):
        read_at.setdefault(slot, {})[index] = None
    for fact in (part for part in scope.parts if isinstance(part.statement, Or) and part.subjects & goal.claim.free):
        indices = [loop.index.name for loop in fact.loops]
        for instance in instances(fact, read_at):
            alternatives = substitute(fact.statement, dict(zip(indices, instance.values, strict=True))).children
            is_read = not indices or any(pair in slots(goal.claim) for pair in slots(Or(alternatives)))
            if is_read and not any(map(scope.holds, alternatives)) and scope.holds(any_of(alternatives)):
                yield rules.cases(goal, alternatives)
                return


def _bounded(term: Expr, pattern: Expr, bound: Expr, variables: frozenset[str]) -> Expr:
    """The term with the bound in place of each match of the pattern."""
    if not pattern.free - variables <= term.free or isinstance(term, Binding):
        return term
    if (values := matched(pattern, term, variables, {}, scope_of(()))) is not None:
        return substitute(bound, values)
    return term.map(lambda child: _bounded(child, pattern, bound, variables))
