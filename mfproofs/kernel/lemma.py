"""The use of one proved problem in the proof of another."""

from collections.abc import Mapping
from typing import cast

from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.lowering import assumed, lowered
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.logic import defined, is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.text import to_text
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, Expr, Index, Loop, Member, Sym, all_of, conjuncts, for_all, whole


def lemma(goal: Goal, proved: Problem, values: Mapping[str, Expr]) -> Reduction:
    """An instance of a proved problem: its hypotheses, and then the claim with its conclusion as a fact.

    The caller answers for the problem having been proved. Only its scalars can be given values, and its other names
    mean what they do in the goal. An index of its own that the goal lacks ranges over all its values.
    """
    require(all(map(is_pointwise, (proved.claim, *proved.hypotheses))) and not set(values) & set(proved.ranks))
    ranges, hypotheses = _own_indices(proved, goal.free | set(values))
    loops, ends = [], []
    for member in ranges:
        start, stop = (lowered(end, proved) for end in member.args)
        loops.append(Loop(cast(Sym, member.element), bare(start), bare(stop), TRUE))
        ends += [conditions(start), conditions(stop), whole(bare(start)), whole(bare(stop))]
    granted = lowered(all_of(hypotheses), proved)
    needed = substitute(all_of((conditions(granted), bare(granted), *ends)), values)
    conclusion = substitute(for_all(loops, assumed(proved.claim, proved)), values)
    require(_have_one_rank(all_of((needed, conclusion, goal.claim, *goal.facts))), "an array has another rank here")
    scope = scope_of(goal.facts)
    doubtful = all_of(part for part in conjuncts(needed) if not scope.holds(part))
    premises = defined(goal, *values.values()) + ((goal.asking(doubtful),) if doubtful is not TRUE else ())
    instance = ", ".join(f"{name} = {to_text(value)}" for name, value in values.items())
    note = f"Use {to_text(proved.claim)}{f', with {instance}' if instance else ''}."
    return Reduction(goal, "lemma", note, (*premises, goal.asking(goal.claim, conclusion)), proved.claim)


def _own_indices(proved: Problem, taken: frozenset[str]) -> tuple[list[Member], list[Expr]]:
    """The ranges of the indices that nothing else constrains, and the other hypotheses."""
    ranges, others = [], []
    for hypothesis in proved.hypotheses:
        elsewhere = taken.union(*(other.free for other in proved.hypotheses if other is not hypothesis))
        match hypothesis:
            case Member(Sym(name), "range", ends) if name not in elsewhere.union(*(end.free for end in ends)):
                ranges.append(hypothesis)
            case _:
                others.append(hypothesis)
    return ranges, others


def _have_one_rank(statement: Expr) -> bool:
    """Whether each name in a lowered statement has the same number of indices wherever it stands."""
    ranks: dict[Expr, int] = {}
    for node in statement.walk():
        for position, child in enumerate(node.children):
            rank = len(node.indices) if isinstance(node, Index) and position == 0 else 0
            if isinstance(child, Sym) and child.name in statement.free and ranks.setdefault(child, rank) != rank:
                return False
    return True
