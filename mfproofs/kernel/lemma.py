"""The use of one proved problem in the proof of another."""

from collections.abc import Mapping

from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import assumed, lowered
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Expr, Loop, Member, Sym, all_of, conjuncts, for_all


def lemma(goal: Goal, proved: Problem, values: Mapping[str, Expr]) -> Reduction:
    """An instance of a proved problem: its hypotheses, and then the claim with its conclusion as a fact.

    The caller answers for the problem having been proved. Only its scalars can be given values, and its other names
    mean what they do in the goal. An index of its own that the goal lacks ranges over all its values.
    """
    require(is_pointwise(proved.claim) and not set(values) & set(proved.ranks))
    loops, hypotheses = _own_indices(proved, goal.free | set(values))
    granted = substitute(lowered(all_of(hypotheses), proved), values)
    scope = scope_of(goal.facts)
    doubtful = all_of(part for part in conjuncts(all_of((conditions(granted), bare(granted)))) if not scope.holds(part))
    conclusion = substitute(for_all(loops, assumed(proved.claim, proved)), values)
    premises = defined(goal, *values.values()) + ((goal.asking(doubtful),) if doubtful is not TRUE else ())
    instance = ", ".join(f"{name} = {to_text(value)}" for name, value in values.items())
    note = f"Use {to_text(proved.claim)}{f', with {instance}' if instance else ''}."
    return Reduction(goal, "lemma", note, (*premises, goal.asking(goal.claim, conclusion)), proved.claim)


def _own_indices(proved: Problem, taken: frozenset[str]) -> tuple[list[Loop], list[Expr]]:
    """Loops for the indices that only their ranges constrain, and the other hypotheses."""
    loops, others = [], []
    for hypothesis in proved.hypotheses:
        elsewhere = taken.union(*(other.free for other in proved.hypotheses if other is not hypothesis))
        match hypothesis:
            case Member(Sym(name) as index, "range", ends) if name not in elsewhere.union(*(end.free for end in ends)):
                start, stop = (bare(lowered(end, proved)) for end in ends)
                loops.append(Loop(index, start, stop, TRUE))
            case _:
                others.append(hypothesis)
    return loops, others
