"""Claims that call for induction at once: a recurrence among the facts, a sum that telescopes, or a bound on a sum.

A bound such as `sum(1/t**2 for t in range(1, T + 1)) <= 2` is too weak to carry itself. SymPy then guesses a stronger
one, from a closed form or an antiderivative, and that is proved by induction.
"""

from collections.abc import Iterator

from mfproofs.kernel.algebra.rewriting import Slot, slots
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.context import guesses
from mfproofs.provers.context.naming import Naming
from mfproofs.provers.induction import by_induction
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Method, Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import replace, substitute
from mfproofs.terms.tree import HALF, TRUE, Expr, Fold, Index, Loop, Num, Rel, Sym, eq

STRONGER = "a stronger bound"
_MOST_GUESSED = 16
_BY_INDUCTION = (Method("induction", by_induction, share=1),)


def by_recurrence(goal: Goal, search: Search) -> Iterator[Reduction]:
    stated = (part for part in scope_of(goal.facts).parts if part.loops and part.subjects & goal.claim.free)
    steps = [(part.loops, part.statement) for part in stated]
    steps += [(node.loops, node.body) for node in goal.claim.walk() if isinstance(node, Fold) and node.kind != "all"]
    if any(_links_neighbours(loop.index, term) for loops, term in steps for loop in loops):
        yield from by_induction(goal, search)


def by_stronger_bound(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The claim with the help of a bound on its one explicit sum, which follows by induction."""
    claim = goal.claim
    if (
        not (isinstance(claim, Rel) and is_pointwise(claim))
        or search.is_inside("induction")
        or search.is_inside(STRONGER)
    ):
        return
    match [node for node in claim.walk() if isinstance(node, Fold)]:
        case [Fold("sum", (Loop(index, Num() as start, stop, where),), term) as total] if where is TRUE and stop.free:
            if term.size > _MOST_GUESSED or Index in term.kinds:
                return
            for invariant in _invariants(total, index, start, stop, term):
                rest = goal.asking(replace(claim, {total: invariant.right}))
                would_do = all(map(search.plausible, (goal.asking(invariant), rest))) and search.solve(rest, 0.3)
                if would_do and search.solve(goal.asking(invariant), 0.6, _BY_INDUCTION):
                    yield _through(goal, invariant, rest.claim)


def _through(goal: Goal, invariant: Rel, rest: Expr) -> Reduction:
    step, names = rules.cut(goal, invariant, rest), Naming(goal)
    changes: dict[Expr, Expr] = {side: names.of(side) for side in invariant.children}
    facts = (invariant.map(changes.__getitem__), replace(goal.claim, {invariant.left: changes[invariant.right]}))
    last = step.premises[-1]
    unchanged = [fact for fact in goal.facts if is_pointwise(fact)]
    return chained(
        step,
        names.reduction(last, replace(goal.claim, {invariant.left: changes[invariant.left]}), (*unchanged, *facts)),
    )


def _links_neighbours(index: Sym, term: Expr) -> bool:
    """Whether a term reads one array at two different places that move with the index."""
    places: dict[Slot, set[Expr]] = {}
    for slot, place in slots(term):
        if index.name in place.free:
            places.setdefault(slot, set()).add(place)
    return any(len(found) > 1 for found in places.values())


def _invariants(total: Fold, index: Sym, start: Expr, stop: Expr, term: Expr) -> Iterator[Rel]:
    """Guesses: the sum lies between integrals of a monotone term, or has a closed form."""
    if (antiderivative := guesses.antiderivative(term, index)) is not None:

        def integral(low: Expr, high: Expr) -> Expr:
            return substitute(antiderivative, {index.name: high}) - substitute(antiderivative, {index.name: low})

        first = substitute(term, {index.name: start})
        for bound in (
            first + integral(start, stop - 1),
            integral(start, stop),
            first + integral(start + HALF, stop - HALF),
        ):
            yield from (total <= bound, total >= bound)
    if (closed := guesses.partial_sum(term, index, start, stop)) is not None:
        yield eq(total, closed)
