"""Every step of a proof, for a reader who wants more than its calculation.

A step shows only the facts that are new to the reader, a goal that is proved twice is spelt out once, and a step that
only restates its goal is left out.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from mfproofs.kernel.goals import Goal
from mfproofs.provers.outcome import Explanation
from mfproofs.records import Decision
from mfproofs.terms.tree import Expr, conjuncts

SAME = "the same claim"
"""What stands for a statement that repeats the one above it, as in each case of a split."""

_BOOKKEEPING = ("definedness", "weakening")
"""Rules whose premises have no facts but the goal's own, in another form."""


@dataclass(frozen=True, eq=False)
class ProofStep:
    """A `routine` step only shows that a formula is defined."""

    statement: Expr
    given: tuple[Expr, ...]
    rule: str
    note: str
    premises: tuple[ProofStep, ...] = ()
    routine: bool = False

    @property
    def size(self) -> int:
        return 1 + sum(premise.size for premise in self.premises)


def proof_steps(decision: Decision) -> ProofStep | None:
    """Every step of the proof, or the one step of the refutation."""
    proof, refutation = decision.outcome.proof, decision.outcome.refutation
    if refutation:
        return ProofStep(refutation.link, (), refutation.rule, refutation.note)
    if proof is None:
        return None
    known = {leaf for hypothesis in decision.problem.hypotheses for leaf in conjuncts(hypothesis)}
    return _step(proof.explanation, known.union(proof.explanation.goal.facts), set())


def _step(proof: Explanation, known: set[Expr], shown: set[Goal]) -> ProofStep:
    goal, rule = proof.goal, proof.rule
    given = tuple(fact for fact in goal.facts if fact not in known)
    if proof.premises and goal in shown:
        return ProofStep(goal.claim, given, rule, "As above.")
    known, premises = known.union(given), []
    for premise in proof.premises:
        restated = premise.goal.facts if rule in _BOOKKEEPING else ()
        premises.append(_step(premise, known.union(restated), shown))
        if not premises[-1].given:
            known = known.union(conjuncts(premise.goal.claim))
    shown.add(goal)
    if rule in _BOOKKEEPING and [premise.statement for premise in premises] == [goal.claim]:
        return replace(premises[0], given=given)
    if rule == "definedness":
        premises[:-1] = (replace(premise, routine=True) for premise in premises[:-1])
    return ProofStep(goal.claim, given, rule, proof.note, tuple(premises))


def method(decision: Decision) -> str:
    """The rules that the verdict rests on, in the order in which a reader meets them."""
    root = proof_steps(decision)
    return ", ".join(dict.fromkeys(_rules(root))) if root else ""


def _rules(step: ProofStep) -> list[str]:
    return [step.rule, *(rule for premise in step.premises for rule in _rules(premise))]
