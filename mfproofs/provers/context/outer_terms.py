"""Compares nested or guarded sums by the terms of their outermost loops, which are not looked into.

Several sums may stand on a side. Those on the larger side may have a longer range, if their terms are not negative.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.goals import Goal, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.context.congruence import one_fold, terms_in
from mfproofs.provers.context.naming import Naming, arithmetic_facts
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.terms.substitution import fresh, replace, substitute
from mfproofs.terms.tree import TRUE, Expr, Fold, Index, Lambda, Loop, Rel, Sym, Variable, all_of, for_all, negate
from mfproofs.terms.unrolling import term_at
from mfproofs.theories import library

NAME = "the outermost terms"
_FOR_THE_SOLVER = 20_000
_LEAST_SIZE = 20
"""A smaller claim is quicker to expand."""


class _Side(NamedTuple):
    """A side of a comparison, all of whose terms are multiples of sums over one range."""

    tree: Expr
    sums: list[Fold]

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return self.sums[0].loops[0].start, self.sums[0].loops[0].stop

    def term(self, index: Sym, named: dict[Expr, Fold]) -> Expr:
        return replace(self.tree, {total: term_at(named[total], index) for total in self.sums})


def by_outer_terms(goal: Goal, search: Search) -> Iterator[Reduction]:
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op in ("==", "<=", ">=") and claim.size >= _LEAST_SIZE):
        return
    for fact in goal.facts if Fold in claim.kinds else ():
        match fact:
            case Rel("==", Sym() as name, value) if name in claim.children and name.name not in value.free:
                if _side(value):
                    yield rules.substitution(goal, name, value)
                    return
    smaller, larger = (_side(side) for side in (claim.children[::-1] if claim.op == ">=" else claim.children))
    if smaller and larger and is_pointwise(claim) and (smaller.ends == larger.ends or claim.op != "=="):
        loops = (total.loops for total in (*smaller.sums, *larger.sums))
        is_named = all(isinstance(total.body, Index) for total in (*smaller.sums, *larger.sums))
        if not is_named and any(others or loop.where is not TRUE for loop, *others in loops):
            yield _compared(goal, smaller, larger, claim.op == "==", search)


def _side(tree: Expr) -> _Side | None:
    sums = [one_fold(term) for term in terms_in(tree)]
    kept = [total for total in sums if total and total.kind == "sum"]
    is_even = len(kept) == len(sums) and len({total.loops[0].outer for total in kept}) == 1
    return _Side(tree, kept) if is_even else None


def _compared(goal: Goal, smaller: _Side, larger: _Side, is_equation: bool, search: Search) -> Reduction:
    naming = Naming(goal)
    named: dict[Expr, Fold] = {total: _of_sequences(total, naming) for total in (*smaller.sums, *larger.sums)}
    general = replace(goal.claim, dict[Expr, Expr](named.items()))
    index = fresh("k", general.free)  # the theorem's own, so that its hypotheses are facts as they stand
    low, high = smaller.term(index, named), larger.term(index, named)
    # As a fact, an equation between the terms would be a rule by which the normal form rewrites them.
    comparison = all_of((low <= high, low >= high)) if is_equation else low <= high
    stated = [for_all([Loop(index, *smaller.ends, TRUE)], comparison)]
    if smaller.ends != larger.ends:
        within = (larger.ends[0] <= smaller.ends[0], smaller.ends[1] <= larger.ends[1])
        stated = [*within, for_all([Loop(index, *larger.ends, TRUE)], high >= 0), *stated]
        require(all(search.solve(goal.asking(each), 0.2) for each in within))
    *others, termwise = (instantiated(each, naming.values) for each in stated)
    step = rules.cut(goal, *others, termwise)
    kept = [fact for fact in step.premises[-1].facts if fact not in goal.facts or fact in arithmetic_facts(goal)]
    if len(kept) < len(step.premises[-1].facts):
        step = chained(step, rules.weakening(step.premises[-1], kept))
    special = naming.reduction(step.premises[-1], general, (*arithmetic_facts(goal), *stated))
    if smaller.ends != larger.ends:
        terms = (Lambda((Variable(index, TRUE),), term) for term in (low, high))
        values = tuple(zip("abcdxy", (*smaller.ends, *larger.ends, *terms), strict=True))
        instance = Instance(library.statement("ranges.sum_over_a_part"), values)
        special = chained(special, rules.theorem(special.premises[-1], instance))
    elif any(total.loops[0].where is not TRUE for total in named.values()):
        difference = difference_of(general)[0]
        term = replace(difference, {total: term_at(total, index) for total in named.values()})
        special = chained(special, rules.termwise(special.premises[-1], (Loop(index, *smaller.ends, TRUE),), term))
        special = chained(special, rules.by_z3(special.premises[-1], _FOR_THE_SOLVER))
        return _by_guards(chained(step, special), goal.asking(termwise), [*smaller.sums, *larger.sums])
    require(search.solve(special.premises[-1], 0.5, search.general_methods))
    return _by_guards(chained(step, special), goal.asking(termwise), [*smaller.sums, *larger.sums])


def _of_sequences(total: Fold, naming: Naming) -> Fold:
    """The same loops, with entries of new arrays for the term and for the sides of each test."""

    def named(tree: Expr) -> Expr:
        indices = tuple(loop.index for loop in total.loops if loop.index.name in tree.free or tree is total.body)
        if not tree.children and tree is not total.body:
            return tree
        if not indices:
            return naming.of(tree)
        return Index(naming.of(Lambda(tuple(Variable(index, TRUE) for index in indices), tree)), indices)

    def tests(statement: Expr) -> Expr:
        return statement.map(named if isinstance(statement, Rel) else tests) if Rel in statement.kinds else statement

    loops = tuple(Loop(loop.index, loop.start, loop.stop, tests(loop.where)) for loop in total.loops)
    return Fold(total.kind, loops, named(total.body))


def _by_guards(step: Reduction, each: Goal, sums: list[Fold]) -> Reduction:
    """Where the sums skip some terms, those are a case of their own."""
    loop = next((total.loops[0] for total in sums if total.loops[0].where is not TRUE), None)
    if not loop or each not in step.premises:
        return step
    opened = rules.generalisation(each)
    [term] = opened.premises
    index = min(term.free - each.free)
    test = substitute(loop.where, {loop.index.name: Sym(index)})
    return chained(step, chained(opened, rules.cases(term, (test, negate(test)))))
