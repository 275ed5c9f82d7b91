"""An estimate of a term, the position at which one is sought, and the short runs of rules that prove one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias, cast

from mfproofs.heuristics.trees import flat_factors, span
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.context.naming import Naming
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.tacticals import Tactic, attempted, idle, then
from mfproofs.refutation.admissible_points import plausible
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.citing import instance
from mfproofs.side_conditions.instances import Fact
from mfproofs.side_conditions.matching import are_alike
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.entries import indices_of
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, ZERO, Array, Expr, Fold, Index, Lambda, Loop, Neg, Rel, Variable, is_call, mul


class Estimate(NamedTuple):
    """A bound on a term. `proof` reduces their comparison. `core` is the part that was changed, and its own bound."""

    bound: Expr
    proof: Tactic
    core: tuple[Expr, ...] = ()


class AssumedBound(NamedTuple):
    """A part of an assumption, which bounds its `side` by the `other`."""

    fact: Fact
    side: Expr
    other: Expr


@dataclass(frozen=True)
class Position:
    """A place in one side of a claim, at which a term may grow if `upward`, and else shrink.

    The `aims` are the other side, and the terms of its folds at the indices of the loops around the position.
    """

    goal: Goal
    upward: bool
    aims: tuple[Expr, ...]
    taken: frozenset[str]
    whole: Expr | None = None
    """The term of which the one at this position is a part."""
    is_joining: bool = False
    """Whether the estimates take their bounds from the aims. Others leave alone what the aims have too."""

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.goal.facts)

    @cached_property
    def wanted(self) -> list[Expr]:
        """The parts of the aims that have a meaning here."""
        names = self.goal.free
        return [node for aim in self.aims for node in aim.walk() if node.free <= names]

    @cached_property
    def assumed(self) -> list[AssumedBound]:
        """The assumed bounds in the position's direction, but for mere signs."""
        found: list[AssumedBound] = []
        for fact in self.scope.parts:
            match fact.statement:
                case Rel("==", left, right):
                    found += [AssumedBound(fact, left, right), AssumedBound(fact, right, left)]
                case Rel("<" | "<=", lesser, greater) | Rel(">" | ">=", greater, lesser):
                    found.append(AssumedBound(fact, *(lesser, greater)[:: 1 if self.upward else -1]))
        return [each for each in found if each.other is not ZERO]

    @cached_property
    def landmarks(self) -> list[Expr]:
        """The terms that are worth reaching: those that are wanted, and those of which a bound is assumed."""
        return [*self.wanted, *(each.side for each in self.assumed)]

    @property
    def is_radicand(self) -> bool:
        return bool(self.whole and is_call(self.whole, "sqrt"))

    def wants(self, term: Expr) -> bool:
        return any(are_alike(term, node, self.scope) for node in self.wanted)

    def comparison(self, term: Expr, bound: Expr) -> Rel:
        return bound >= term if self.upward else term >= bound

    def within(self, whole: Expr, sign: int = 1) -> Position:
        """The position of a part with which the whole rises, or for -1 falls."""
        return replace(self, whole=whole, upward=self.upward == (sign > 0))

    def inside(self, loops: tuple[Loop, ...]) -> Position:
        """Under loops whose indices are not `taken`."""
        names, spans = [loop.index.name for loop in loops], list(map(span, loops))
        twins = (fold for fold in self.wanted if isinstance(fold, Fold) and list(map(span, fold.loops)) == spans)
        terms = (
            substitute(fold.body, {own.index.name: new.index for own, new in zip(fold.loops, loops, strict=True)})
            for fold in twins
        )
        goal = self.goal.asking(self.goal.claim, *(fact for loop in loops for fact in loop.facts))
        return replace(self, goal=goal, aims=(*self.aims, *terms), taken=self.taken.union(names))

    def sign(self, term: Expr) -> int:
        """1 or -1 if the term seems never to have the other sign, and else 0."""
        return 1 if self.seems(term >= 0) else -1 if self.seems(term <= 0) else 0

    def seems(self, statement: Expr) -> bool:
        """Only the estimates that end up in a chain are worth a proof of what they need."""
        return self.scope.evident(statement) or plausible(self.goal.asking(statement))


Source: TypeAlias = Callable[[Expr, Position], Iterator[Estimate]]
"""Gives the estimates of a term as a whole."""


def function_of(loops: Iterable[Loop], body: Expr) -> Lambda:
    return Lambda(tuple(Variable(index, TRUE) for index in indices_of(loops)), body)


def parted(term: Expr, names: frozenset[str]) -> tuple[Expr, Expr]:
    """The product of the factors that are free of some names, and that of the others."""
    factors = flat_factors(term)
    return mul(f for f in factors if names.isdisjoint(f.free)), mul(f for f in factors if names & f.free)


def citing(name: str, /, **values: Expr) -> Tactic:
    """Proves a comparison whose sides differ as those of a statement in `theories/` do."""

    def proof(goal: Goal) -> Reduction:
        chosen = instance(name, **values)
        step, said = rules.theorem(goal, chosen), cast(Rel, chosen.parts(scope_of(goal.facts))[1])
        return then(step, rules.sign_rules, Neg(said.left - said.right), (), [said])

    return proof


def restated(goal: Goal, comparison: Rel, proof: Tactic) -> Reduction:
    """By the proof of a comparison `a >= b` whose sides have the same difference."""
    if comparison is goal.claim:
        return proof(goal)
    return then(rules.sign_rules(goal, comparison.left - comparison.right, [comparison]), proof)


def squared(root: Expr, estimate: Estimate) -> Estimate:
    """An upper bound on a term that is not negative gives one on its square."""
    bound, proof, _ = estimate

    def by_roots(goal: Goal) -> Reduction:
        return by_parts(goal, {bound >= root: proof}, (root, bound), root >= 0)

    return Estimate(bound**2, partial(restated, comparison=bound**2 >= root**2, proof=by_roots))


def by_naming(*parts: Expr) -> Tactic:
    """Proves a comparison that holds whatever the values of some parts."""
    return partial(by_parts, lemmas={}, parts=parts)


def _plainly(goal: Goal) -> Reduction:
    return attempted(partial(rules.side_condition, goal)) or idle(goal)


def by_parts(goal: Goal, lemmas: dict[Expr, Tactic | None], parts: Iterable[Expr], *known: Expr) -> Reduction:
    """From some lemmas and what is `known`, whatever the values of some parts. A lemma with no proof is left open."""
    # A sign that is no fact would be asked with all its conditions, which are many where it has sums.
    lemmas = lemmas | {each: _plainly for each in known if Fold in each.kinds and each not in goal.facts}
    step, names = rules.cut(goal, *lemmas) if lemmas else idle(goal), Naming(goal)
    parts = {part for part in parts if part.free}

    def named(tree: Expr) -> Expr:
        return names.of(tree) if tree in parts else tree if isinstance(tree, (Fold, Array, Index)) else tree.map(named)

    step = then(step, names.reduction, named(goal.claim), [named(each) for each in (*lemmas, *known)])
    step = then(step, _plainly)
    for lemma, proof in lemmas.items():
        step = chained(step, proof(goal.asking(lemma))) if proof else step
    return step
