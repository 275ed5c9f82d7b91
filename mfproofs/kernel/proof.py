"""Goals, and the proofs that close them.

A rule of the kernel turns a goal into a `Reduction`: simpler goals that together imply it. A `Proof` is a
reduction with a proof of each of those goals. Only modules of the kernel make reductions, so a prover can choose
which rule to try but cannot make one say anything false.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mfproofs.terms.tree import Expr, conjuncts


class Inapplicable(Exception):
    """A rule does not apply to the goal that it was given."""


@dataclass(frozen=True)
class Goal:
    """At every point where the facts are defined and hold, and the claim is defined, the claim holds.

    So `x/x == 1` is a true goal, and definedness is a goal of its own. A rule must see to it that the claims
    and the new facts of its premises are defined wherever it relies on them.
    """

    claim: Expr
    facts: tuple[Expr, ...] = ()

    @property
    def free(self) -> frozenset[str]:
        return self.claim.free.union(*(fact.free for fact in self.facts))

    def asking(self, claim: Expr, *assuming: Expr) -> Goal:
        """Another claim under the same facts, and any further ones."""
        added = (leaf for fact in assuming for leaf in conjuncts(fact))
        return Goal(claim, tuple(dict.fromkeys((*self.facts, *added))))


@dataclass(frozen=True)
class Reduction:
    """The premises imply the goal, by the named rule. The note tells a reader why, in one plain sentence.

    A step that uses a lemma `cites` its claim.
    """

    goal: Goal
    rule: str
    note: str
    premises: tuple[Goal, ...] = ()
    cites: Expr | None = None


@dataclass(frozen=True)
class Proof:
    step: Reduction
    premises: tuple[Proof, ...] = ()

    def __post_init__(self) -> None:
        if tuple(premise.goal for premise in self.premises) != self.step.premises:
            raise Inapplicable(f"these are not proofs of the premises of {self.step.rule}")

    @property
    def goal(self) -> Goal:
        return self.step.goal

    def walk(self) -> Iterator[Proof]:
        yield self
        for premise in self.premises:
            yield from premise.walk()


@dataclass(frozen=True)
class Refutation:
    """A point that meets the assumptions, and at which the claim is false or undefined.

    `point` is in the form that users see: integers, exact numbers as text, and nested lists of those. `link` is the
    part of the claim that fails, and `values` has its sides there, as text, unless it is undefined.
    """

    point: dict[str, object]
    link: Expr
    values: tuple[str, ...]
    rule: str
    note: str
