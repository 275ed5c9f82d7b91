"""A relation between sums, from the same relation between their terms.

The difference of the sides is gathered into one sum in many ways. Floats pick out those whose terms seem to have the
sign that is needed, and the kernel checks that the sum is the difference.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice

from mfproofs.heuristics.trees import index_names
from mfproofs.kernel.algebra.sums import Loops
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.folds import Exchange, symmetrised
from mfproofs.kernel.rules.logic import at_any_value
from mfproofs.printing.compact import compact
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Method, Search
from mfproofs.provers.sums import forms, scalars
from mfproofs.provers.sums.applicability import bounds_sums, compares_sums, runs_with
from mfproofs.provers.sums.forms import Form
from mfproofs.provers.sums.gathering import Gathered, exchanges, frames, gatherings, unconditional, weights
from mfproofs.provers.sums.multipliers import multipliers
from mfproofs.provers.sums.null_terms import null_terms
from mfproofs.provers.sums.parts import folds_in, parts_in
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import ZERO, And, Expr, Fold, add, eq

_SHARE = 0.5
_AS_NUMBERS = (Method("entries and sums as numbers", scalars.as_numbers, share=1),)


def with_all_loops(goal: Goal, search: Search) -> Iterator[Reduction]:
    """All the loops at once, which leaves a goal about numbers."""
    if bounds_sums(goal, search):
        for gathered, swaps in _candidates(goal, search, whole=True):
            yield from _attempts(goal, gathered, swaps, search)


def with_inner_folds(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Some of the loops, which leaves a goal about what runs inside them. An equation may leave any goal."""
    if not compares_sums(goal, search):
        return
    is_equation = difference_of(goal.claim)[1] == "=="
    if is_equation or _is_nested(goal.claim):
        for gathered, swaps in _candidates(goal, search, whole=False):
            if is_equation or runs_with(gathered.term, index_names(gathered.loops)):
                yield from _attempts(goal, gathered, swaps, search, as_numbers=False)


def with_multipliers(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Terms whose sums are 0 are added, such as those of an assumed equation."""
    if not bounds_sums(goal, search):
        return
    scope = scope_of(goal.facts)
    form = forms.tangent(goal)
    if len(form) == 1:
        form += tuple(piece._replace(scale=ZERO) for piece in islice(forms.assumed_sums(scope), 1))
    if len(form) <= 1:
        return
    frame = next(frames(form, scope))
    term = unconditional(next(gatherings(form, frame, None, goal)))
    additions = null_terms(goal, form, Gathered(frame, term))
    swaps = next(exchanges(frame), [])
    if additions and (found := _multipliers_for(goal, frame, swaps, (term, *additions))) and any(found):
        corrected = add((term, *(c * addition for c, addition in zip(found, additions, strict=True) if c)))
        yield from _attempts(goal, Gathered(frame, compact(scope.under(frame).normal(corrected))), swaps, search)


def _multipliers_for(
    goal: Goal, frame: Loops, swaps: Sequence[Exchange], terms: Sequence[Expr]
) -> list[Fraction] | None:
    """The multiples of the other terms that the first one needs, with their entries and sums taken as numbers."""
    symmetric = tuple(symmetrised(frame, term, swaps)[1] for term in terms)
    inside = at_any_value(goal, frame, And(symmetric))
    numbers = scalars.ScalarNames(inside).general(scalars.known(inside))
    first, *others = numbers.claim.children
    return multipliers(numbers.facts, first, others)


def _candidates(goal: Goal, search: Search, whole: bool) -> Iterator[tuple[Gathered, Sequence[Exchange]]]:
    """Sums equal to the difference of the sides whose terms seem to do, over all its loops if `whole`."""
    scope, seen = scope_of(goal.facts), set()
    for form, is_typed in _forms(goal):
        for frame in islice(frames(form, scope), 1 if whole else None):
            for gathered, swaps in _arrangements(form, frame, goal):
                if search.plausible(_each_term(goal, gathered, swaps)):
                    poly = scope.under(gathered.loops).normal(gathered.term)
                    if (poly, len(swaps)) not in seen:
                        seen.add((poly, len(swaps)))
                        yield gathered if is_typed else Gathered(gathered.loops, compact(poly)), swaps


def _arrangements(form: Form, frame: Loops, goal: Goal) -> Iterator[tuple[Gathered, Sequence[Exchange]]]:
    """The form as one sum, by equal shares and then by each weight, first as it is and then symmetrised."""
    for weight in chain([None], weights(form, goal)):
        for gathered in gatherings(form, frame, weight, goal):
            yield from ((gathered, swaps) for swaps in ([], *exchanges(gathered.loops)))


def _each_term(goal: Goal, gathered: Gathered, swaps: Sequence[Exchange]) -> Goal:
    loops, term = symmetrised(*gathered, swaps)
    return at_any_value(goal, loops, eq(term, 0) if difference_of(goal.claim)[1] == "==" else term >= 0)


def _forms(goal: Goal) -> list[tuple[Form, bool]]:
    """Readings of the difference, those with few loops first, each with whether its terms are best left as typed."""
    scope, difference = scope_of(goal.facts), forms.without_roots(difference_of(goal.claim)[0])
    poly = scope.normal(difference)
    typed = (forms.as_typed(difference), forms.as_typed(difference, by_first=True), forms.multiplied(difference))
    plain, tangent = forms.as_typed(poly.tree), () if forms.is_linear(poly) else forms.tangent(goal)
    found = dict.fromkeys((*typed, plain, forms.multiplied(poly.tree), tangent, *forms.one_apart(plain, scope)))
    depths = {form: max((len(piece.loops) for piece in form), default=0) for form in found}
    return [(form, form in typed) for form in sorted(found, key=depths.__getitem__) if depths[form]]


def _attempts(
    goal: Goal, gathered: Gathered, swaps: Sequence[Exchange], search: Search, as_numbers: bool = True
) -> Iterator[Reduction]:
    """The reductions to this sum whose premises are proved, each with a part of the work so that others get a turn."""
    op, each_term = difference_of(goal.claim)[1], _each_term(goal, gathered, swaps)
    if as_numbers and not any(scalars.generalisations(each_term, search)):
        return

    def is_proved(premise: Goal) -> bool:
        is_term = as_numbers and premise.facts == each_term.facts and parts_in(premise.claim)
        return search.solve(premise, _SHARE, _AS_NUMBERS if is_term else None) is not None

    for each in (True, False) if op == ">" else (True,):
        with suppress(Inapplicable):
            step = rules.termwise(goal, *gathered, swaps, each)
            if all(map(search.plausible, step.premises)) and all(map(is_proved, step.premises)):
                yield step


def _is_nested(claim: Expr) -> bool:
    return any(len(total.loops) > 1 or Fold in total.body.kinds for total in folds_in(claim, "sum"))
