"""Sums whose terms are chosen by a test: one that is hidden inside a function, or one that all the sums share."""

from collections.abc import Iterator

from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.provers import rules
from mfproofs.provers.context.congruence import terms_in
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.provers.sums.parts import folds_in, outermost
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import TRUE, ZERO, Binder, Call, Div, Expr, Fold, If, Index, Loop, Mul, Neg, Rel, eq, negate


def by_shared_test(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Multiples of sums over the members of one set are compared member by member."""
    if not isinstance(goal.claim, Rel) or goal.claim.op not in ("==", "<=", ">=") or not is_pointwise(goal.claim):
        return
    sums = folds_in(goal.claim, "sum")
    if len(sums) > 1 and all(len(total.loops) == 1 and Index in total.loops[0].where.kinds for total in sums):
        opened = [rebind(total.loops, total.body, goal.free, ("j",)) for total in sums]
        if len({loops for loops, _ in opened}) == 1:
            terms: dict[Expr, Expr] = {total: body for total, (_, body) in zip(sums, opened, strict=True)}
            difference = difference_of(goal.claim)[0]
            if all(sum(factor in terms for factor in _factors(term)) == 1 for term in terms_in(difference)):
                yield rules.termwise(goal, opened[0][0], outermost(difference, lambda part: terms.get(part, part)))


def _factors(term: Expr) -> tuple[Expr, ...]:
    if isinstance(term, (Mul, Neg)):
        return tuple(factor for child in term.children for factor in _factors(child))
    return _factors(term.numerator) if isinstance(term, Div) else (term,)


def by_outer_choice(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A choice inside a function of a sum's term is made first, so that the normal form can part the sum."""
    if not (isinstance(goal.claim, Rel) and If in goal.claim.kinds and is_pointwise(goal.claim)):
        return
    for total in folds_in(goal.claim, "sum"):
        *outer, last = total.loops
        loops = (*outer, Loop(last.index, last.start, last.stop, TRUE))
        term = total.body if last.where is TRUE else If(last.where, total.body, ZERO)
        if choice := next(_hidden(term, frozenset()), None):
            tests = [node for node in term.walk() if isinstance(node, If) and node.test is choice.test]
            then, otherwise = (replace(term, {node: node.children[side] for node in tests}) for side in (1, 2))
            lifted = Fold("sum", loops, If(choice.test, then, otherwise))
            step = rules.substitution(goal, total, lifted)
            yield _with_equation(step, goal.asking(eq(total, lifted)), loops, term - lifted.body)
            return


def _hidden(term: Expr, bound: frozenset[str], is_inside: bool = False) -> Iterator[If]:
    """The choices in the argument of a function, in a denominator or in a test, that use no index bound in the term."""
    if If not in term.kinds:
        return
    if isinstance(term, If) and is_inside and term.test.free.isdisjoint(bound):
        yield term
    bound |= {binding.index.name for binding in term.bindings} if isinstance(term, Binder) else set()
    for child in term.children:
        hides = isinstance(term, (Call, Rel)) or (isinstance(term, Div) and child is term.denominator)
        yield from _hidden(child, bound, is_inside or hides)


def _with_equation(step: Reduction, equation: Goal, loops: tuple[Loop, ...], difference: Expr) -> Reduction:
    """The two sums are equal term by term, in each case of the choice."""
    if equation not in step.premises:
        return step
    termwise = rules.termwise(equation, loops, difference)
    each = termwise.premises[-1]
    test = next(_hidden(each.claim.children[0], frozenset())).test
    return chained(step, chained(termwise, rules.cases(each, (test, negate(test)))))
