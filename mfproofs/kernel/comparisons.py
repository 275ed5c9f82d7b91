"""Rules that turn one comparison into others: by signs, through a monotone function, or as a case of a wider one."""

from collections.abc import Mapping, Sequence

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.kernel.signs import ANY, signs
from mfproofs.language.text import to_text
from mfproofs.terms.functions import FUNCTIONS
from mfproofs.terms.substitution import replace, substitute
from mfproofs.terms.tree import FLIPPED, SIGNS, ZERO, Call, Expr, Fold, Rel, Relation, Sym, call

_MOST_SHOWN = 40


def excess(claim: Expr) -> tuple[Expr, Relation]:
    """A tree and one of `>`, `>=` and `==`, which the claim says that it bears to 0."""
    match claim:
        case Rel(">" | ">=" | "==" as op, left, right) if is_pointwise(claim):
            return left - right, op
        case Rel("<" | "<=" as op, left, right) if is_pointwise(claim):
            return right - left, FLIPPED[op]
    raise Inapplicable("the claim is not a comparison")


def chained(first: Reduction, second: Reduction) -> Reduction:
    """Two steps as one, where the second reduces a premise of the first."""
    require(second.goal in first.premises)
    premises = (*(premise for premise in first.premises if premise != second.goal), *second.premises)
    return Reduction(first.goal, second.rule, f"{first.note} {second.note}", premises)


def by_signs(goal: Goal, form: Expr, asked: Sequence[Rel], plain: Sequence[Rel] = ()) -> Reduction:
    """The excess equals `form`, whose sign follows from the signs of some of its parts.

    Each of `asked` and `plain` compares a part with 0. The former become premises, and the scope confirms the latter.
    """
    difference, op = excess(goal.claim)
    scope, parts = scope_of(goal.facts), (*asked, *plain)
    known = {part.left: SIGNS[part.op] for part in parts}
    require(all(part.right is ZERO for part in parts) and signs(form, lambda part: known.get(part, ANY)) <= SIGNS[op])
    require(scope.is_zero(difference - form) and all(map(scope.holds, plain)))
    shown = f"is {to_text(form)}" if form.size <= _MOST_SHOWN else "is made of parts of known sign"
    premises = (*defined(goal, form, *parts), *map(goal.asking, asked))
    return Reduction(goal, "sign rules", f"The difference of the sides {shown}.", premises)


def by_increasing(goal: Goal, left: Expr, right: Expr, name: str) -> Reduction:
    """The excess is `left - right`, and a strictly increasing function keeps their order."""
    op = _rearranged(goal, left, right)
    require(FUNCTIONS[name].trend == 1)
    mapped = Rel(op, call(name, left), call(name, right))
    note = f"Rearrange, and apply {name} to both sides, which keeps their order."
    return Reduction(goal, "monotonicity", note, (*defined(goal, mapped), goal.asking(mapped)))


def by_power(goal: Goal, left: Expr, right: Expr, exponent: int) -> Reduction:
    """The excess is `left - right`. If `right` were above `left >= 0`, or level with it, so would its powers be."""
    op = _rearranged(goal, left, right)
    require(exponent >= 1 and op != "==")
    premises = (goal.asking(left >= 0), goal.asking(Rel(op, left**exponent, right**exponent)))
    note = f"Rearrange so that the larger side is not negative, and raise both to the power {exponent}."
    return Reduction(goal, "monotonicity", note, (*defined(goal, left, right), *premises))


def by_branches(goal: Goal, choice: Expr) -> Reduction:
    """An absolute value, a minimum or a maximum is one of two trees, and the claim holds with either in its place."""
    match choice:
        case Call("abs", (x,)):
            branches: tuple[Expr, ...] = (x, -x)
        case Call("min" | "max", branches):
            pass
        case _:
            raise Inapplicable("not a choice between two values")
    require(is_pointwise(goal.claim))
    premises = tuple(goal.asking(replace(goal.claim, {choice: branch})) for branch in branches)
    return Reduction(goal, "case split", f"The claim holds whichever of its two values {choice.name} takes.", premises)


def instance(goal: Goal, general: Goal, values: Mapping[str, Expr]) -> Reduction:
    """The goal is what a more general one says when some of its variables have these values.

    This gives names to subterms, changes variables and drops facts. The general facts must hold at the values.
    """
    require(all(map(is_pointwise, (general.claim, *general.facts))))
    particular = substitute(general.claim, values)
    if particular is not goal.claim:
        wider, op = excess(particular)
        require(_rearranged(goal, wider, ZERO) == op)
    scope = scope_of(goal.facts)
    facts = [fact for stated in general.facts if (fact := substitute(stated, values)) not in goal.facts]
    needed = (part for fact in facts for part in (conditions(fact), fact))
    doubtful = [goal.asking(part) for part in needed if not (_restates(part, goal) or scope.holds(part))]
    premises = (*defined(goal, particular, *values.values()), *doubtful, general)
    if not values:
        return Reduction(goal, "weakening", "Only these consequences of the assumptions are needed.", premises)
    names = ", ".join(f"{to_text(Sym(name))} for {to_text(value)}" for name, value in values.items())
    return Reduction(goal, "substitution", f"Write {names}.", premises)


def _restates(statement: Expr, goal: Goal) -> bool:
    """Whether a relation is one of the facts, but for the forms of its sides."""
    scope = scope_of(goal.facts)
    alike = (fact for fact in scope.facts if isinstance(fact, Rel) and fact.fields[0] == statement.fields[0])
    return Fold in statement.kinds and any(
        scope.is_zero(fact.left - statement.children[0]) and scope.is_zero(fact.right - statement.children[1])
        for fact in alike
    )


def _rearranged(goal: Goal, left: Expr, right: Expr) -> Relation:
    difference, op = excess(goal.claim)
    require(scope_of(goal.facts).is_zero(difference - (left - right)))
    return op
