"""The rules of logic, and those that close a goal at once. Each raises `Inapplicable` unless it applies."""

from collections.abc import Sequence

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import (
    FALSE,
    ZERO,
    And,
    Chain,
    Expr,
    Fold,
    Limit,
    Or,
    Order,
    Rel,
    Sym,
    all_of,
    any_of,
    conjuncts,
    eq,
    negate,
)

_MOST_SHOWN = 30


def is_pointwise(statement: Expr) -> bool:
    """Whether a statement is about one point at a time, with no limit or order in it."""
    return not {Limit, Order} & statement.kinds


def require(condition: object, reason: str = "") -> None:
    if not condition:
        raise Inapplicable(reason)


def defined(goal: Goal, *introduced: Expr) -> tuple[Goal, ...]:
    """The premise, unless it is plain, that trees which a rule brings in are defined wherever the claim is."""
    require(is_pointwise(goal.claim) and all(map(is_pointwise, introduced)), "a limit has rules of its own")
    scope = scope_of(goal.facts)
    granted = conjuncts(conditions(goal.claim))
    needed = [part for expr in introduced for part in conjuncts(conditions(expr))]
    needed = [part for part in needed if part not in granted and not scope.holds(part)]
    return (goal.asking(all_of(needed), *granted),) if needed else ()


def by_algebra(goal: Goal) -> Reduction:
    """An equation whose sides have one normal form."""
    require(is_pointwise(goal.claim))
    match goal.claim:
        case Rel("==" | "<=" | ">=", left, right) if left is right is ZERO:
            return Reduction(goal, "normal form", "The difference of the sides is 0 there.")
        case Rel("==" | "<=" | ">=", left, right) if (scope := scope_of(goal.facts)).is_zero(left - right):
            form = min(scope.normal(left).tree, scope.normal(right).tree, key=lambda tree: tree.size)
            shown = form.size <= _MOST_SHOWN and form not in (left, right)
            note = f"Both sides reduce to {to_text(form)}." if shown else "The difference of the sides reduces to 0."
            return Reduction(goal, "normal form", note)
    raise Inapplicable


def by_facts(goal: Goal) -> Reduction:
    """A claim that its scope confirms."""
    scope = scope_of(goal.facts)
    require(scope.holds(goal.claim))
    if goal.claim in scope.facts:
        return Reduction(goal, "assumption", "This is one of the facts.")
    if not goal.claim.free:
        return Reduction(goal, "enclosure", "Exact arithmetic, or an enclosure of each side, shows it.")
    reason = "It follows from the assumptions, by signs and the ranges of the functions."
    return Reduction(goal, "sign rules", reason)


def by_solver(goal: Goal, units: float) -> Reduction:
    """A claim that z3 derives from the facts, within so much work."""
    scope = scope_of(goal.facts)
    require(is_pointwise(goal.claim))
    require(scope.entails(goal.claim, units / 2, linked=False) or scope.entails(goal.claim, units / 2))
    return Reduction(goal, "polynomial fact", "With each function and sum as an unknown in its range, z3 decides it.")


def by_contradiction(goal: Goal) -> Reduction:
    require(scope_of(goal.facts).holds(FALSE))
    return Reduction(goal, "polynomial fact", "This case cannot occur.")


def conjunction(goal: Goal) -> Reduction:
    """Each part. In an `and`, one that is not always defined may assume those before it."""
    claim = goal.claim
    if isinstance(claim, Chain):
        return Reduction(goal, "conjunction", "Each link holds.", tuple(map(goal.asking, claim.links)))
    if not isinstance(claim, And):
        raise Inapplicable
    scope = scope_of(goal.facts)
    premises = (
        goal.asking(part, *(() if scope.holds(conditions(part)) else filter(is_pointwise, claim.parts[:k])))
        for k, part in enumerate(claim.parts)
    )
    return Reduction(goal, "conjunction", "Each part holds.", tuple(premises))


def disjunction(goal: Goal, chosen: int) -> Reduction:
    """One alternative, where those before it fail, and also those after it that are always defined."""
    claim = goal.claim
    if not (isinstance(claim, Or) and is_pointwise(claim) and 0 <= chosen < len(claim.parts)):
        raise Inapplicable
    scope = scope_of(goal.facts)
    later = (part for part in claim.parts[chosen + 1 :] if scope.holds(conditions(part)))
    premise = goal.asking(claim.parts[chosen], *map(negate, (*claim.parts[:chosen], *later)))
    return Reduction(goal, "disjunction", "Where the other alternatives fail, this one holds.", (premise,))


def every_index(goal: Goal) -> Reduction:
    claim = goal.claim
    if not (isinstance(claim, Fold) and is_pointwise(claim)):
        raise Inapplicable
    loops, body = rebind(claim.loops, claim.body, goal.free)
    premise = goal.asking(body, *(fact for loop in loops for fact in loop.facts))
    return Reduction(goal, "every index", "It holds at an arbitrary index.", (premise,))


def cases(goal: Goal, alternatives: Sequence[Expr]) -> Reduction:
    """The claim in each of some cases that leave nothing out."""
    premises = defined(goal, *alternatives)
    complete = any_of(alternatives)
    if tuple(alternatives) != (alternatives[0], negate(alternatives[0])) and not scope_of(goal.facts).holds(complete):
        premises += (goal.asking(complete),)
    premises += tuple(goal.asking(goal.claim, alternative) for alternative in alternatives)
    return Reduction(goal, "case split", f"Either {', or '.join(map(to_text, alternatives))}.", premises)


def cut(goal: Goal, *steps: Expr) -> Reduction:
    """Some statements first, and then the claim with their help."""
    premises = (*defined(goal, *steps), *map(goal.asking, steps), goal.asking(goal.claim, *steps))
    return Reduction(goal, "intermediate step", f"First show {', and '.join(map(to_text, steps))}.", premises)


def substitution(goal: Goal, old: Expr, new: Expr) -> Reduction:
    """A variable or an entry is replaced, in the claim and the facts, by what the facts say that it equals."""
    premises = defined(goal, old, new)
    if not scope_of(goal.facts).holds(eq(old, new)):
        premises += (goal.asking(eq(old, new)),)
    facts = [replace(fact, {old: new}) for fact in goal.facts if is_pointwise(fact)]
    kept = () if isinstance(old, Sym) and old.name not in new.free else (eq(old, new),)
    changed = replace(goal.claim, {old: new})
    premise = Goal(changed).asking(changed, *(fact for fact in facts if not _is_identity(fact)), *kept)
    return Reduction(goal, "substitution", f"Put {to_text(new)} for {to_text(old)}.", (*premises, premise))


def weakening(goal: Goal, kept: Sequence[Expr]) -> Reduction:
    """The claim from some of the facts alone."""
    require(is_pointwise(goal.claim) and set(kept) <= set(goal.facts))
    return Reduction(goal, "weakening", "The other assumptions are not needed.", (Goal(goal.claim, tuple(kept)),))


def simplification(goal: Goal) -> Reduction:
    """The relation between the normal form of the sides' difference and 0."""
    claim = goal.claim
    if not (isinstance(claim, Rel) and is_pointwise(claim)):
        raise Inapplicable
    simpler = Rel(claim.op, scope_of(goal.facts).normal(claim.left - claim.right).tree, ZERO)
    require(simpler is not claim)
    return Reduction(goal, "normal form", "Bring everything to one side, and simplify.", (goal.asking(simpler),))


def _is_identity(fact: Expr) -> bool:
    return isinstance(fact, Rel) and fact.op == "==" and scope_of(()).is_zero(fact.left - fact.right)
