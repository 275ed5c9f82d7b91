"""The search for a proof of one inequality.

The first pass takes the best option at every step. Each later pass may depart from that advice once more along any
branch, so an early wrong turn costs a pass and not the whole budget.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import tee

from mfproofs.errors import Unsupported
from mfproofs.kernel import logic
from mfproofs.kernel.proof import Goal, Proof, Reduction
from mfproofs.language.tree import And, Call, Chain, Expr, Fold, Pow, Rel
from mfproofs.provers import structure
from mfproofs.provers.inequalities.complexity import entanglement
from mfproofs.provers.inequalities.inequality import Inequality
from mfproofs.provers.inequalities.options import guarded, options
from mfproofs.provers.inequalities.tidying import is_scalar
from mfproofs.provers.search import Search
from mfproofs.work import spend

_DEPTH, _MORE_DEPTH = 12, 3
_MOST_PASSES = 8
_SHORT = 4
_FOR_OTHERS = 0.3


def propose(goal: Goal, search: Search) -> Iterator[Reduction]:
    if _is_comparison(goal.claim) and _is_analytic(goal.claim):
        if proof := _Passes(search).prove(goal):
            yield proof.step
        search.interruptions += 1


def _is_comparison(claim: Expr) -> bool:
    return isinstance(claim, Rel) and claim.op != "!=" and logic.is_pointwise(claim)


def _is_analytic(expr: Expr) -> bool:
    """Whether a function or a power of something that varies stands outside all sums."""
    if isinstance(expr, Fold) or not expr.free:
        return False
    return isinstance(expr, (Call, Pow)) or any(map(_is_analytic, expr.children))


class _Passes:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._proofs: dict[Goal, Proof] = {}
        self._options: dict[Goal, Iterator[Reduction]] = {}
        self._failed: dict[Goal, tuple[int, int]] = {}
        self._path: list[Goal] = []
        self._is_cut_short = False

    def prove(self, goal: Goal) -> Proof | None:
        for slack in range(_MOST_PASSES):
            self._is_cut_short = False
            if (proof := self._solve(goal, slack, _DEPTH + _MORE_DEPTH * slack)) or not self._is_cut_short:
                return proof
        return None

    def _solve(self, goal: Goal, slack: int, depth: int) -> Proof | None:
        if goal in self._proofs or goal in self._path:
            return self._proofs.get(goal)
        had_slack, had_depth = self._failed.get(goal, (-1, 0))
        if depth <= 0 or (slack <= had_slack and depth <= had_depth):
            self._is_cut_short = True
            return None
        self._path.append(goal)
        proof = self._by_options(goal, slack, depth)
        self._path.pop()
        if proof:
            self._proofs[goal] = proof
        else:
            self._failed[goal] = (slack, depth)
        return proof

    def _by_options(self, goal: Goal, slack: int, depth: int) -> Proof | None:
        if not (_is_comparison(goal.claim) or isinstance(goal.claim, (And, Chain))):
            return self._search.solve(goal, _FOR_OTHERS)
        self._options[goal], reductions = tee(self._options.get(goal) or self._reductions(goal))
        for reduction in reductions:
            spend(20)
            if all(self._solve(premise, slack, depth - 1) for premise in reduction.premises):
                return self._search.close(reduction)
            if (slack := slack - 1) < 0:
                self._is_cut_short = True
                break
        return None

    def _reductions(self, goal: Goal) -> Iterator[Reduction]:
        """The options whose premises seem true, each once."""
        if not _is_comparison(goal.claim):
            yield logic.conjunction(goal)
            return
        if not _is_hard(goal):
            yield from guarded(structure.at_once(goal, self._search))
        seen = set()
        for reduction in guarded(options(goal, self._search)):
            if reduction.premises not in seen and all(map(_seems_true, reduction.premises)):
                seen.add(reduction.premises)
                yield reduction


def _is_hard(goal: Goal) -> bool:
    """Whether z3 is so unlikely to succeed that it is not worth a glance."""
    with suppress(Unsupported):
        function = Inequality(goal).function
        return (
            (len(function) > _SHORT or entanglement(function) > 1)
            and entanglement(function) > 0
            and goal.claim.op != "=="
        )
    return False


def _seems_true(goal: Goal) -> bool:
    if (
        _is_comparison(goal.claim)
        and is_scalar(goal)
        and not any(isinstance(f, Rel) and f.op == "==" for f in goal.facts)
    ):
        with suppress(Unsupported):
            problem = Inequality(goal)
            return not problem.function or problem.seems_true()
    return True
