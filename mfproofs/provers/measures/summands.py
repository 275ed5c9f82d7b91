"""Compares two sums over the same ranges by their terms, before any mean in those is opened."""

from mfproofs.kernel.goals import Goal, Inapplicable, require
from mfproofs.provers import rules
from mfproofs.provers.context.naming import Naming, arithmetic_facts
from mfproofs.provers.measures.steps import proving_first, settled, then
from mfproofs.provers.reductions import Reduction
from mfproofs.terms.entries import indices_of
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import TRUE, Add, Expr, Fold, Index, Lambda, Loop, Rel, Relation, Variable


def by_summands(goal: Goal) -> Reduction:
    """The claim at each value of the loops of its two sums, if its sides are the same but for those."""
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op in ("==", "<=", ">=")):
        raise Inapplicable("the claim is no weak comparison")
    sides = [side.terms if isinstance(side, Add) else (side,) for side in claim.children]
    sums = [[term for term in ours if term not in theirs] for ours, theirs in (sides, sides[::-1])]
    match sums:
        case [[Fold("sum") as left], [Fold("sum") as right]] if len(sides[0]) == len(sides[1]):
            each = _termwise(claim.op, left, right, goal.free)
        case _:
            raise Inapplicable("the sides do not differ by two sums")

    def from_each(last: Goal) -> Reduction:
        names = Naming(last)
        one, other = (_of_a_sequence(total, names) for total in (left, right))
        plain: dict[Expr, Expr] = {term: names.of(term) for term in sides[0] if term is not left and term.free}
        general = _termwise(claim.op, one, other, goal.free)
        step = settled(
            names.reduction(last, replace(claim, plain | {left: one, right: other}), (*arithmetic_facts(last), general))
        )
        first, second = general.body.children
        difference = second - first if claim.op == "<=" else first - second
        return then(
            step, last, lambda named: settled(rules.termwise(named, each.loops, difference)), rules.side_condition
        )

    step = rules.cut(goal, each)
    require(len(step.premises) == 2)
    return then(proving_first(step, goal.asking(each), from_each), goal, rules.generalisation)


def _termwise(op: Relation, left: Fold, right: Fold, taken: frozenset[str]) -> Fold:
    """The statement that the terms compare, over the first loops of two sums as far as those are the same."""
    loops, body = rebind(left.loops, left.body, taken)
    twins, other = rebind(right.loops, right.body, taken, [loop.index.name for loop in loops])
    count = next(
        (k for k, pair in enumerate(zip(loops, twins, strict=False)) if pair[0] is not pair[1]),
        min(len(loops), len(twins)),
    )
    require(count)
    return Fold("all", loops[:count], Rel(op, _within(loops[count:], body), _within(twins[count:], other)))


def _within(loops: tuple[Loop, ...], body: Expr) -> Expr:
    return Fold("sum", loops, body) if loops else body


def _of_a_sequence(total: Fold, names: Naming) -> Fold:
    """The sum with the entries of a new sequence as its terms."""
    indices = indices_of(total.loops)
    sequence = names.of(Lambda(tuple(Variable(index, TRUE) for index in indices), total.body))
    return Fold("sum", total.loops, Index(sequence, indices))
