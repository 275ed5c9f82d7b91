"""A relation between sums, from the same relation between their terms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from mfproofs.algebra.compact import compact
from mfproofs.kernel import folds, logic
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.folds import Exchange
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.language.tree import And, Fold, Member, Rel, Sym, add, eq
from mfproofs.provers.search import Method, Search
from mfproofs.provers.sums import forms, scalars
from mfproofs.provers.sums.forms import Form, folds_in
from mfproofs.provers.sums.gathering import Gathered, exchanges, frames, gatherings, unconditional, weights
from mfproofs.provers.sums.multipliers import multipliers
from mfproofs.provers.sums.null_terms import null_terms

_SHARE = 0.5
_AS_NUMBERS = (Method("entries and sums as numbers", scalars.as_numbers, share=1),)


def compares_sums(goal: Goal, search: Search) -> bool:
    """Whether the claim compares folds, other than those that a termwise step above it has made constants."""
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op != "!=" and Fold in claim.kinds and logic.is_pointwise(claim)):
        return False
    for above in reversed(search.path[:-1]):
        if (indices := _indices(goal) - _indices(above)) and isinstance(above.claim, Rel):
            return (
                bool(folds_in(above.claim, "max", "min", "prod"))
                or _runs_with(goal, indices)
                or goal.claim is above.claim
            )
    return True


def bounds_sums(goal: Goal, search: Search) -> bool:
    return compares_sums(goal, search) and excess(goal.claim)[1] != "=="


def for_inequality(goal: Goal, search: Search) -> Iterator[Reduction]:
    """All the loops at once, which leaves a goal about numbers."""
    if bounds_sums(goal, search):
        yield from _gathering(goal, slice(1), search)


def one_loop(goal: Goal, search: Search) -> Iterator[Reduction]:
    """One loop of several, which leaves a goal about the inner sums."""
    if bounds_sums(goal, search):
        yield from _gathering(goal, slice(1, None), search)


def for_equation(goal: Goal, search: Search) -> Iterator[Reduction]:
    if compares_sums(goal, search) and not bounds_sums(goal, search):
        yield from _gathering(goal, slice(None), search)


def with_multipliers(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Terms whose sums are 0 are added, such as those of an assumed equation."""
    if not (bounds_sums(goal, search) and (form := forms.tangent(goal))):
        return
    scope = scope_of(goal.facts)
    frame = next(frames(form, scope))
    term = unconditional(next(gatherings(form, frame, None, goal)))
    additions = null_terms(goal, form, Gathered(frame, term))
    swaps = next(exchanges(frame), [])
    columns = And(tuple(folds.symmetrised(frame, tree, swaps)[1] for tree in (term, *additions)))
    inside = folds.at_an_index(goal, frame, columns)
    numbers = scalars.Names(inside).general(scalars.known(inside))
    if additions and (found := multipliers(numbers, numbers.claim.children[0], numbers.claim.children[1:])):
        mended = add((term, *(c * addition for c, addition in zip(found, additions, strict=True) if c)))
        yield from _attempts(goal, Gathered(frame, compact(scope.under(frame).normal(mended))), swaps, search)


def _gathering(goal: Goal, which: slice, search: Search) -> Iterator[Reduction]:
    scope, seen = scope_of(goal.facts), set()
    for form, is_typed in _forms(goal):
        for frame in list(frames(form, scope))[which] if any(piece.loops for piece in form) else ():
            for weight in chain([None], weights(form, goal)):
                for loops, term in gatherings(form, frame, weight, goal):
                    if (poly := scope.under(loops).normal(term)) not in seen:
                        seen.add(poly)
                        gathered = Gathered(loops, term if is_typed else poly.tree)
                        for swaps in ([], *exchanges(loops)):
                            yield from _attempts(goal, gathered, swaps, search)


def _forms(goal: Goal) -> Iterator[tuple[Form, bool]]:
    """Readings of the difference, each with whether its terms are best left as they stand."""
    difference = excess(goal.claim)[0]
    typed = (forms.as_typed(difference), forms.as_typed(difference, 1), forms.multiplied(difference))
    yield from ((form, True) for form in dict.fromkeys(typed))
    poly = scope_of(goal.facts).normal(difference)
    yield forms.multiplied(poly.tree), False
    if not forms.is_linear(poly):
        yield forms.tangent(goal), False


def _attempts(goal: Goal, gathered: Gathered, swaps: Sequence[Exchange], search: Search) -> Iterator[Reduction]:
    """The reductions to this sum whose premises are proved, each with a part of the work so that others get a turn."""
    op = excess(goal.claim)[1]
    loops, term = folds.symmetrised(*gathered, swaps)
    each_term = folds.at_an_index(goal, loops, eq(term, 0) if op == "==" else term >= 0)
    is_scalar = op != "==" and not _runs_with(each_term, _indices(each_term) - _indices(goal))
    if not search.plausible(each_term) or (is_scalar and not any(scalars.generalisations(each_term, search))):
        return

    def is_proved(premise: Goal) -> bool:
        is_term = is_scalar and premise.facts == each_term.facts
        return search.solve(premise, _SHARE, _AS_NUMBERS if is_term else None) is not None

    for each in (True, False) if op == ">" else (True,):
        with suppress(Inapplicable):
            step = folds.termwise(goal, *gathered, swaps, each)
            if all(map(search.plausible, step.premises)) and all(map(is_proved, step.premises)):
                yield step


def _indices(goal: Goal) -> set[str]:
    ranged = (fact.element for fact in goal.facts if isinstance(fact, Member) and fact.space == "range")
    return {index.name for index in ranged if isinstance(index, Sym)}


def _runs_with(goal: Goal, indices: set[str]) -> bool:
    """Whether a fold in the claim depends on one of these indices."""
    return any(fold.free & indices for fold in folds_in(goal.claim, "sum", "prod", "max", "min"))
