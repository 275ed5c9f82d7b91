"""The closed forms of the series in a typed expression, and of the integrals that its means are. Each is proved.

>>> from mfproofs.language.reader import read
>>> problem = read("sum(x**k/factorial(k) for k in range(oo))", statement=False)
>>> to_text(without_series(problem).claim)
'exp(x)'
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed
from functools import cache, cached_property

from mfproofs.budgets import attempt, remaining
from mfproofs.calculus.integrator import closed_form, explicit_integrals
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import Lowering
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.language.text import to_text
from mfproofs.provers.derivation.obligations import is_certified
from mfproofs.provers.methods import METHODS
from mfproofs.provers.search import Search
from mfproofs.provers.series.reading import is_explicit, series_in
from mfproofs.provers.series.values import values
from mfproofs.refutation.admissible_points import plausible
from mfproofs.refutation.integrals import steady_facts
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists, Integral, Product, Tail
from mfproofs.terms.entries import axes, indices_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import TRUE, Array, Binding, Expr, Limit, Moment, Named, all_of, eq


def without_series(problem: Problem) -> Problem:
    """The same expression, with closed forms. Raises `Unsupported` if one of its explicit series has none."""
    if problem.claim.kinds.isdisjoint((Tail, Moment)) or problem.has_outcomes:
        return problem
    return changed(problem, claim=ClosedForms(problem).within(problem.claim, must_close=True))


def convergence_conditions(problem: Problem) -> Iterator[Expr]:
    """For each series, what its closed form needs beyond the assumptions."""
    bound = {node.index.name for node in problem.claim.walk() if isinstance(node, Binding)} - problem.claim.free
    for node in filter(_may_be_a_series, problem.claim.walk()):
        with suppress(Unsupported):
            forms = ClosedForms(problem)
            for series in series_in(forms.lowered(node)):
                if (needs := _needs(series, forms.known.facts)) is not TRUE and needs.free.isdisjoint(bound):
                    yield needs


def _may_be_a_series(node: Expr) -> bool:
    return isinstance(node, (Product, Moment)) or (isinstance(node, Integral) and isinstance(node.measure, Tail))


class ClosedForms:
    """Forms that are defined, and equal to some parts of a claim, wherever those parts are evaluated."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._lowering = problem, Lowering(problem, scope_of(problem.inferred))
        self._form = cache(self._new_form)

    @cached_property
    def known(self) -> Goal:
        """The facts that hold throughout. The variable of a limit stays within the assumptions, which so count."""
        return Goal(TRUE, steady_facts(changed(self._problem, claim=_without_approaches(self._problem.claim))))

    def lowered(self, node: Expr) -> Expr:
        return bare(self._lowering.whole(node))

    def within(self, node: Expr, must_close: bool = False) -> Expr:
        """A tree with the closed forms that are found. A mean that has none stays, even if the others `must_close`."""
        if node.kinds.isdisjoint((Tail, Moment)):
            return node
        if not _may_be_a_series(node):
            inner = node.map(lambda child: self.within(child, must_close))
            return inner.body if isinstance(inner, Named) and inner is not node else inner
        try:
            return self._form(node)
        except Unsupported:
            if must_close and not isinstance(node, Moment) and node.free.isdisjoint(self._problem.unknowns):
                raise
        return node

    def _new_form(self, node: Expr) -> Expr:
        loops = axes(self._lowering.shape(node), [self._problem.claim, node, *self._problem.hypotheses])
        lower = self._lowering.entry(node, *indices_of(loops))
        if Integral not in lower.kinds:
            raise Unsupported("the mean has a formula of its own")
        known = self.known.asking(TRUE, *(fact for loop in loops for fact in loop.facts))
        if Integral in (form := _closed(bare(lower), known.facts)).kinds:
            raise Unsupported(f"`{to_text(node)}` has no closed form that is known here")
        claims, search = (conditions(lower), conditions(form), eq(bare(lower), form)), Search(METHODS, plausible)
        with attempt(remaining() / 2):
            if all(is_certified(known.asking(claim), search) for claim in claims):
                return Array(loops, form) if loops else form
        needs = all_of(_needs(series, known.facts) for series in series_in(bare(lower)))
        advice = "" if needs is TRUE else f" unless `{to_text(needs)}`. Add that to the assumptions"
        raise Unsupported(f"`{to_text(node)}` was not shown to converge{advice}")


def _closed(lower: Expr, facts: tuple[Expr, ...]) -> Expr:
    """A guess: the tree with a value for each series and integral that seems to have one."""
    for series in series_in(lower):
        if found := next((each for each in values(series, facts) if each.is_closed), None):
            lower = replace(lower, {series: found.value})
    for integral in explicit_integrals(lower):
        with suppress(Inapplicable):
            lower = replace(lower, {integral: closed_form(integral, facts, with_sympy=True).value})
    return lower


def _needs(series: Integral, facts: tuple[Expr, ...]) -> Expr:
    """The conditions on the parameters that the first value of a series leaves open."""
    found = next(values(series, facts), None) if is_explicit(series) else None
    left = (goal.claim for goal in found.steps.premises if goal.facts == facts) if found else ()
    return all_of(claim for claim in left if is_pointwise(claim) and Exists not in claim.kinds)


def _without_approaches(tree: Expr) -> Expr:
    return _without_approaches(tree.body) if isinstance(tree, Limit) else tree.map(_without_approaches)
