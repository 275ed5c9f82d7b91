"""Induction on an integer."""

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.goals import Goal, is_pointwise, require
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import Operand, Sym, all_of, conjuncts, implies, lift, whole


@rule
def induction(goal: Goal, context: Context, variable: Sym, start: int) -> Premises:
    """The goal at `start`, the goal at n + 1 given what it says of n ⊢ the goal, for an integer n >= start.

    The other names are held fixed. What the goal says of `n` is that the claim holds if it is defined and the facts
    hold; so it is given whole only if the facts at `n + 1` are seen to imply all of that.
    """
    require(all(map(is_pointwise, (goal.claim, *goal.facts))))
    require(context.holds(all_of((whole(variable), variable >= start))))

    def at(value: Operand) -> Goal:
        claim, *facts = (substitute(part, {variable.name: lift(value)}) for part in (goal.claim, *goal.facts))
        return Goal(claim).asking(claim, *facts)

    step = at(variable + 1)
    step = step.asking(step.claim, whole(variable), variable >= start)
    later = context.of(step.facts).assuming(conditions(step.claim))
    needed = all_of((*(all_of((conditions(fact), fact)) for fact in goal.facts), conditions(goal.claim)))
    unsettled = all_of(part for part in conjuncts(needed) if not later.holds(part))
    return at(start), step.asking(step.claim, implies(unsettled, goal.claim))
