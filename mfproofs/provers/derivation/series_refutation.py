"""Refutes a claim through the proved closed forms of its series, where their terms alone cannot be enclosed.

That is so of a Fourier series, and of a series under a derivative or a limit, which may not be taken term by term.
"""

from dataclasses import replace

from mfproofs.kernel.goals import is_pointwise
from mfproofs.provers import limits
from mfproofs.provers.derivation.limit_values import without_limits
from mfproofs.provers.derivation.series_values import ClosedForms
from mfproofs.refutation import counterexamples
from mfproofs.refutation.closed_forms import evaluable
from mfproofs.refutation.record import Refutation
from mfproofs.side_conditions.scopes import lowered
from mfproofs.terms.analysis import Integral, Tail
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import Diff, Expr, Limit, Named, Rel, Sym, conjuncts


def by_closed_forms(problem: Problem, effort: int) -> Refutation | None:
    """The efforts are those of `counterexamples`."""
    plain = replace(problem, claim=_with_plain_terms(problem.claim, problem))
    forms, names = ClosedForms(plain), tuple(map(Sym, sorted(problem.claim.free - problem.ranks.keys())))
    for typed, link in zip(conjuncts(problem.claim), conjuncts(plain.claim), strict=True):
        if isinstance(link, Rel) and (closed := forms.within(link)) is not typed:
            # A point must give a value to each name, even to one that the closed forms have lost.
            sides = closed.map(lambda side: Named("", "", names, side)) if is_pointwise(closed) else closed
            find = counterexamples.find if is_pointwise(closed) else limits.find
            if refutation := find(evaluable(replace(problem, claim=sides)), effort):
                return replace(refutation, link=typed)
    return None


def _with_plain_terms(tree: Expr, problem: Problem) -> Expr:
    """The tree, with the limits and the derivatives in the terms of its series worked out."""
    if Tail not in tree.kinds or tree.kinds.isdisjoint((Limit, Diff)):
        return tree
    if not (isinstance(tree, Integral) and isinstance(tree.measure, Tail) and tree.free <= problem.claim.free):
        return tree.map(lambda part: _with_plain_terms(part, problem))
    taken = problem.claim.free.union(*(each.free for each in problem.hypotheses))
    (tail,), body = rebind(tree.measures, tree.body, taken)
    inside = replace(problem, claim=body, assumptions=(*problem.assumptions, *tail.facts))
    return Integral((tail,), lowered(without_limits(inside), inside))
