"""Rules that turn one comparison into others: through a monotone function, by branches, or as a case of a wider one."""

from collections.abc import Mapping

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.goals import Dependency, Goal, Inapplicable, is_pointwise, require
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.rules.logic import defined
from mfproofs.kernel.rules.registry import Premises, rule
from mfproofs.terms.sorts import have_one_rank
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import ZERO, Call, Expr, Fold, Lambda, Rel, Relation, call
from mfproofs.theories.functions import function_named


@rule
def increasing_function(goal: Goal, context: Context, left: Expr, right: Expr, name: str) -> Premises:
    """f(left) >= f(right), for a strictly increasing f ⊢ a claim whose sides differ by left - right."""
    op = _rearranged(goal, context, left, right)
    require(function_named(name).trend == 1)
    context.relies_on(Dependency("axiom", f"{function_named(name).title}.trend"))
    mapped = Rel(op, call(name, left), call(name, right))
    return *defined(goal, context, mapped), goal.asking(mapped)


@rule
def common_power(goal: Goal, context: Context, left: Expr, right: Expr, exponent: int) -> Premises:
    """left >= 0, left**k >= right**k ⊢ a claim whose sides differ by left - right; so for >.

    If `right` were above `left`, or level with it, so would its powers be.
    """
    op = _rearranged(goal, context, left, right)
    require(exponent >= 1 and op != "==")
    powers = Rel(op, left**exponent, right**exponent)
    return *defined(goal, context, left, right), goal.asking(left >= 0), goal.asking(powers)


@rule
def both_branches(goal: Goal, context: Context, choice: Expr) -> Premises:
    """The claim with each of its two values in place of an absolute value, a minimum or a maximum ⊢ the claim."""
    match choice:
        case Call("abs", (x,)):
            branches: tuple[Expr, ...] = (x, -x)
        case Call("min" | "max", branches):
            pass
        case _:
            raise Inapplicable("not a choice between two values")
    require(is_pointwise(goal.claim))
    return tuple(goal.asking(replace(goal.claim, {choice: branch})) for branch in branches)


@rule
def special_case(goal: Goal, context: Context, general: Goal, values: Mapping[str, Expr | Lambda]) -> Premises:
    """A more general goal, and its facts at some values of its variables ⊢ its claim at those values.

    This gives names to subterms, changes variables and drops facts. A sequence takes a function, which counts as 0
    where its body is undefined.
    """
    terms = general.claim, *general.facts
    require(all(map(is_pointwise, terms)) and have_one_rank(terms))
    particular = instantiated(general.claim, values)
    if particular is not goal.claim:
        wider, op = difference_of(particular)
        require(_rearranged(goal, context, wider, ZERO) == op)
    facts = [fact for stated in general.facts if (fact := instantiated(stated, values)) not in goal.facts]
    require(have_one_rank((particular, *facts, goal.claim, *goal.facts)))
    needed = (part for fact in facts for part in (conditions(fact), fact))
    unsettled = [goal.asking(part) for part in needed if not (_restates(part, context) or context.holds(part))]
    numbers = (value for value in values.values() if not isinstance(value, Lambda))
    return *defined(goal, context, particular, *numbers), *unsettled, general


def _restates(statement: Expr, context: Context) -> bool:
    """Whether a relation about folds is one of the facts, but for the forms of its sides."""
    if not (isinstance(statement, Rel) and Fold in statement.kinds):
        return False
    alike = (fact for fact in context.facts if isinstance(fact, Rel) and fact.op == statement.op)
    return any(context.is_zero(f.left - statement.left) and context.is_zero(f.right - statement.right) for f in alike)


def _rearranged(goal: Goal, context: Context, left: Expr, right: Expr) -> Relation:
    difference, op = difference_of(goal.claim)
    require(context.is_zero(difference - (left - right)))
    return op
