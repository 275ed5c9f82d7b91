"""From a problem as typed to goals about lowered trees, and the use of one proved problem in another."""

from collections.abc import Mapping

from mfproofs.algebra.definedness import bare, conditions
from mfproofs.algebra.lowering import assumed, lowered
from mfproofs.errors import Unsupported
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.names import substitute
from mfproofs.language.problem import Problem
from mfproofs.language.text import to_text
from mfproofs.language.tree import TRUE, Diff, Expr, Moment, Or, Order, Rel, all_of, conjuncts, negate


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

    return Goal(TRUE).asking(TRUE, *map(sharpened, goal.facts)).facts


def opening(problem: Problem) -> Reduction:
    """The claim as typed is defined and holds, if its lowered form is defined and holds."""
    lower = lowered(problem.claim, problem)
    claim = bare(lower)
    if not all(is_pointwise(part) or isinstance(part, (Rel, Order)) for part in conjuncts(claim)):
        raise Unsupported("a limit or an order may be joined to other claims only by `and`")
    goal = Goal(claim, facts_of(problem))
    scope = scope_of(goal.facts)
    doubtful = [part for part in conjuncts(conditions(lower)) if not scope.holds(part)]
    premises = (goal.asking(all_of(doubtful)), goal.asking(claim, *doubtful)) if doubtful else (goal,)
    done = {Diff: "take the derivatives", Moment: "take the expectations"}
    then = "".join(f", {words}" for kind, words in done.items() if kind in problem.claim.kinds)
    note = f"Write out the definitions{then}, and check that every part is defined."
    return Reduction(Goal(problem.claim, problem.hypotheses), "definedness", note, premises)


def lemma(goal: Goal, proved: Problem, values: Mapping[str, Expr]) -> Reduction:
    """An instance of a proved problem: its hypotheses, and then the claim with its conclusion as a fact.

    The caller answers for the problem having been proved. Only its scalars can be given values.
    """
    require(is_pointwise(proved.claim) and not set(values) & set(proved.ranks))
    hypotheses = substitute(lowered(all_of(proved.hypotheses), proved), values)
    needed = all_of((conditions(hypotheses), bare(hypotheses)))
    scope = scope_of(goal.facts)
    doubtful = all_of(part for part in conjuncts(needed) if not scope.holds(part))
    conclusion = substitute(assumed(proved.claim, proved), values)
    premises = defined(goal, *values.values()) if values else ()
    premises += (goal.asking(doubtful),) if doubtful is not TRUE else ()
    instance = ", ".join(f"{name} = {to_text(value)}" for name, value in values.items())
    note = f"Use {to_text(proved.claim)}{f', with {instance}' if instance else ''}."
    return Reduction(goal, "lemma", note, (*premises, goal.asking(goal.claim, conclusion)))
