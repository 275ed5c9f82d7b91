"""From a problem as typed to goals about lowered trees."""

from collections.abc import Iterator

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import assumed, lowered
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import is_pointwise
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import FALSE, TRUE, Diff, Expr, Fold, Moment, Or, Order, Rel, conjuncts, eq, negate


def facts_of(problem: Problem) -> tuple[Expr, ...]:
    """Lowered facts that hold at every point that meets the problem's assumptions."""
    goal = Goal(TRUE)
    for hypothesis in problem.hypotheses:
        goal = goal.asking(TRUE, assumed(hypothesis, problem))
    scope = scope_of(goal.facts)

    def sharpened(fact: Expr) -> Expr:
        if isinstance(fact, Or) and len(fact.parts) > 1 and scope.holds(negate(Or(fact.parts[:-1]))):
            return fact.parts[-1]
        return fact

    facts = Goal(TRUE).asking(TRUE, *map(sharpened, goal.facts)).facts
    return (*facts, *_larger_sizes(facts))


def _larger_sizes(facts: tuple[Expr, ...]) -> Iterator[Expr]:
    """`n >= 2` for each size at which the facts about sums cannot hold with a single term."""
    folds = (node for fact in facts for node in fact.walk() if isinstance(node, Fold) and node.kind != "all")
    scope = scope_of(facts)
    for size in dict.fromkeys(loop.stop for fold in folds for loop in fold.loops):
        if (size >= 1) in facts and scope.is_whole(size) and scope.assuming(eq(size, 1)).holds(FALSE):
            yield size >= 2


def opening(problem: Problem) -> Reduction:
    """The claim as typed is defined and holds, if its lowered form is defined and holds."""
    lower = lowered(problem.claim, problem, scope_of(problem.inferred).holds)
    claim = bare(lower)
    if not all(is_pointwise(part) or isinstance(part, (Rel, Order)) for part in conjuncts(claim)):
        raise Unsupported("a limit or an order may be joined to other claims only by `and`")
    goal = Goal(claim, facts_of(problem))
    premises = []
    for part in conjuncts(conditions(lower)):
        # What was hard to show, or is about a sum, stays as a fact: it is often needed again.
        if not scope_of(goal.facts).holds(part):
            premises.append(goal.asking(part))
        elif not (isinstance(part, Rel) and Fold in part.kinds):
            continue
        goal = goal.asking(claim, part)
    done = {Diff: "take the derivatives", Moment: "take the expectations"}
    then = "".join(f", {words}" for kind, words in done.items() if kind in problem.claim.kinds)
    note = f"Write out the definitions{then}, and check that every part is defined."
    return Reduction(Goal(problem.claim, problem.hypotheses), "definedness", note, (*premises, goal))
