"""Methods that follow the shape of a claim: its connectives, its cases, and the equations among its facts."""

from collections.abc import Iterator
from contextlib import suppress

from mfproofs.budgets import remaining
from mfproofs.heuristics.trees import index_names
from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import read
from mfproofs.kernel.algebra.sums import solved_for
from mfproofs.kernel.consequences import Granted
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise
from mfproofs.provers import rules
from mfproofs.provers.cases import possible
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Method, Search
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    And,
    Call,
    Chain,
    Expr,
    Fold,
    ForAll,
    If,
    Index,
    Loop,
    Member,
    Not,
    Or,
    Pow,
    Rel,
    Sym,
    any_of,
    conjuncts,
    eq,
    ne,
    negate,
)
from mfproofs.theories.functions import function_named

_MOST_SMALL = 24


def at_once(goal: Goal, search: Search) -> Iterator[Reduction]:
    if is_pointwise(goal.claim):
        with suppress(Inapplicable):
            yield rules.normal_form(goal)
        if not isinstance(goal.claim, (And, Chain, Fold, ForAll)) or not goal.claim.children:
            yield rules.side_condition(goal)


def small_at_once(goal: Goal, search: Search) -> Iterator[Reduction]:
    """As `at_once`, for a claim so short that expanding it costs nothing."""
    if goal.claim.size <= _MOST_SMALL:
        yield from at_once(goal, search)


def connectives(goal: Goal, search: Search) -> Iterator[Reduction]:
    match goal.claim:
        case And() | Chain():
            yield rules.conjunction(goal)
        case Fold() | ForAll():
            yield rules.generalisation(goal)
        case Not(operand) if not isinstance(opposite := negate(_as_conjunction(operand)), Not):
            step = rules.cut(goal, opposite)
            if isinstance(opposite, ForAll):
                step = chained(step, rules.polynomial_arithmetic(step.premises[-1], [Granted(opposite)], "smt"))
            yield step


def conditions_apart(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The conditions under which arrays are defined are many and mostly plain. No method gains by having them whole."""
    if _is_idle(goal.claim, goal.facts):
        # Without the range of its index, the goal is one that has come up before, or will again.
        step = rules.generalisation(goal)
        yield chained(step, rules.weakening(step.premises[-1], goal.facts))
    elif isinstance(goal.claim, (And, Fold, ForAll)) and _is_condition(goal.claim, goal.facts):
        yield from connectives(goal, search)


def about_sizes(goal: Goal, search: Search) -> Iterator[Reduction]:
    if isinstance(goal.claim, (Or, Member)) and _is_condition(goal.claim, goal.facts):
        yield rules.side_condition(goal)


def _is_idle(claim: Expr, facts: tuple[Expr, ...]) -> bool:
    """Whether an `all` runs over whole axes that are not empty, and says nothing of their indices."""
    if not (isinstance(claim, Fold) and is_pointwise(claim)):
        return False
    is_whole = all(loop.start is ZERO and loop.where is TRUE and (loop.stop >= 1) in facts for loop in claim.loops)
    return is_whole and all(loop.index.name not in claim.body.free for loop in claim.loops)


def _is_condition(claim: Expr, facts: tuple[Expr, ...]) -> bool:
    """Whether a statement opens as only definedness does: with an idle loop, or with a size that is whole."""
    match claim:
        case And((first, *_)) | Or((first, *_)) | Not(first) | Fold(body=first) | ForAll(body=first):
            return is_pointwise(claim) and (_is_idle(claim, facts) or _is_condition(first, facts))
    return isinstance(claim, Member) and claim.space == "integers" and claim in facts


def alternatives(goal: Goal, search: Search) -> Iterator[Reduction]:
    match goal.claim:
        case Or(parts):
            yield from (rules.disjunction(goal, k) for k in reversed(range(len(parts))))
        case Rel("!=", left, right):
            yield from (rules.cut(goal, side) for side in (left > right, left < right))
        case Member(element, "range", (start, stop)):
            yield rules.cut(goal, element >= start, element < stop)


def impossible_case(goal: Goal, search: Search) -> Iterator[Reduction]:
    if len(search.path) > 1:
        yield rules.contradiction(goal)


def elimination(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A variable that an equation among the facts determines is replaced."""
    if is_pointwise(goal.claim):
        for rule in scope_of(goal.facts).rewrites:
            if isinstance(rule.atom, Sym) and rule.degree == 1 and not rule.loops and Fold not in rule.value.kinds:
                yield rules.substitution(goal, rule.atom, rule.value)
                return


def solver(goal: Goal, search: Search) -> Iterator[Reduction]:
    search.interruptions += 1  # more work might always help
    yield rules.by_z3(goal, remaining() * 0.9)


BY_SOLVER = (Method("z3", solver, share=0.9),)
"""The methods for a goal that is left to z3 alone."""


def by_cases(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Split on the first choice that the facts leave open: a test, a sign, a delta, or a base that may be 0."""
    if isinstance(goal.claim, Rel) and is_pointwise(goal.claim):
        scope = scope_of(goal.facts)
        choice = next(_choices(goal.claim, goal.free, scope), None)
        if not choice:
            difference = scope.normal(goal.claim.left - goal.claim.right).tree
            choice = next(_choices(difference, goal.free, scope), None)
        if choice:
            yield rules.cases(goal, possible(choice, scope))


def by_assumed_cases(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Split on a fact that is itself a choice: an `or`, a `!=`, or one with a choice inside."""
    if isinstance(goal.claim, Rel) and is_pointwise(goal.claim):
        scope = scope_of(goal.facts)
        for fact in goal.facts:
            if not fact.free & goal.claim.free:
                continue
            match fact:
                case Rel("!=", left, right) if goal.claim.op != "==":
                    choices: Iterator[tuple[Expr, ...]] = iter([(left < right, left > right)])
                case Or((first, *_)):
                    choices = iter([(first, negate(first))])
                case _:
                    choices = _choices(fact, goal.free, scope)
            for choice in choices:
                if not any(map(scope.holds, choice)):
                    yield rules.cases(goal, choice)
                    return


def by_finite_values(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Split on a variable or an entry that an equation such as `s**2 == 1` confines to a few rational values."""
    scope = scope_of(goal.facts)
    for rule in (rule for rule in scope.rewrites if rule.degree > 1 and is_pointwise(goal.claim)):
        _, powers = factor(scope_of(()).normal(rule.atom**rule.degree - rule.value))
        roots = (solved_for(rule.atom, read(part).primitive()[1]) for part, _ in powers)
        values = [root for root in roots if root is not None and not root.free]
        for atom in goal.claim.walk() if len(values) == rule.degree else ():
            alike = atom is rule.atom or (isinstance(atom, Index) and atom.children[0] in rule.atom.children[:1])
            choice = [eq(atom, value) for value in values]
            if alike and atom.free <= goal.free and not any(map(scope.holds, choice)) and scope.holds(any_of(choice)):
                yield rules.cases(goal, choice)
                return


def _as_conjunction(statement: Expr) -> Expr:
    return And(statement.links) if isinstance(statement, Chain) else statement


def _choices(expr: Expr, free: frozenset[str], scope: Scope) -> Iterator[tuple[Expr, ...]]:
    """The open choices in a tree, the innermost first. Those on a bound index are left alone."""
    bound = index_names(node for node in expr.walk() if isinstance(node, Loop))
    found = (choice for node in expr.walk() for choice in _choices_at(node))
    for choice in sorted(found, key=lambda choice: bool({If, Call} & choice[0].kinds) and choice[0].size):
        if choice[0].free <= free - bound and not any(map(scope.holds, choice)):
            yield choice


def _choices_at(node: Expr) -> Iterator[tuple[Expr, ...]]:
    match node:
        case If(test):
            yield from ((part, negate(part)) for part in conjuncts(test))
        case Call("abs", (x,)):
            yield x >= 0, x < 0
        case Call("max" | "min", (x, y)):
            yield x >= y, x < y
        case Call("sign", (x,)):
            yield x > 0, x < 0, eq(x, 0)
        case Call("delta", (x, y)):
            yield eq(x, y), ne(x, y)
        case Call("xlogy", (x, _)):
            yield eq(x, 0), ne(x, 0)
        case Call("binomial", (n, k)):
            yield from ((part, negate(part)) for part in conjuncts(function_named("binomial").analytic(n, k)))
        case Pow(base, exponent) if exponent.free and base.free:
            yield base > 0, eq(base, 0), base < 0
            yield eq(exponent, 0), ne(exponent, 0)
