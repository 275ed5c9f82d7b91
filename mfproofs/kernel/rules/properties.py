"""The one rule for the properties of unknown functions and sets. What follows from them is in `theories/`."""

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.functionals import normal_statement
from mfproofs.kernel.consequences import Consequence
from mfproofs.kernel.goals import Goal, require
from mfproofs.kernel.rules.logic import doubtful
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.analysis import Exists
from mfproofs.terms.functionals import Derivative, Differentiable
from mfproofs.terms.tree import conjuncts


@rule
def congruence(goal: Goal, context: Context, source: Consequence) -> Premises:
    """⊢ a property, or the existence of a derivative, that a consequence states of the same normal forms.

    `Exists` is defined everywhere, and false where the point is undefined. So that it is defined is a premise.
    """
    wanted, stated = normal_statement(goal.claim, context), conjuncts(source.statement(context))
    require(wanted is not None and any(normal_statement(part, context) is wanted for part in stated))
    match goal.claim:
        case Exists(Derivative() as term):
            return doubtful(goal, context, conditions(Differentiable(term)))
    return ()
