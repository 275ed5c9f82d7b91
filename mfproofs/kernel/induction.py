"""Induction on an integer."""

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Operand, Sym, all_of, conjuncts, implies, lift, whole


def induction(goal: Goal, variable: Sym, start: int) -> Reduction:
    """The claim at `start`, and at `n + 1` given what the goal says of `n`, for an integer `n >= start`.

    The other names are held fixed. What the goal says of `n` is that the claim holds if it is defined and the facts
    hold; so it is given whole only if the facts at `n + 1` are seen to imply all of that.
    """
    scope = scope_of(goal.facts)
    require(is_pointwise(goal.claim) and scope.holds(all_of((whole(variable), variable >= start))))

    def at(value: Operand) -> Goal:
        claim, *facts = (substitute(part, {variable.name: lift(value)}) for part in (goal.claim, *goal.facts))
        return Goal(claim).asking(claim, *facts)

    step = at(variable + 1)
    step = step.asking(step.claim, whole(variable), variable >= start)
    granted = scope_of(step.facts).assuming(conditions(step.claim))
    needed = all_of((*(all_of((conditions(fact), fact)) for fact in goal.facts), conditions(goal.claim)))
    doubtful = all_of(part for part in conjuncts(needed) if not granted.holds(part))
    step = step.asking(step.claim, implies(doubtful, goal.claim))
    note = f"It holds at {variable.name} = {start}, and passes from {variable.name} to {variable.name} + 1."
    return Reduction(goal, "induction", note, (at(start), step))
