"""The search for a proof of one inequality.

The first pass takes the best option at every step. Each later pass may depart from that advice once more along any
branch, so an early wrong turn costs a pass and not the whole budget.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import tee

from mfproofs.errors import Unsupported
from mfproofs.kernel.goals import Goal
from mfproofs.provers import rules
from mfproofs.provers.inequalities.complexity import degree, is_analytic
from mfproofs.provers.inequalities.definitions import describe_a_curve
from mfproofs.provers.inequalities.moves import guarded, options
from mfproofs.provers.inequalities.numeric_hints import hints_for
from mfproofs.provers.inequalities.preprocessing import is_scalar
from mfproofs.provers.reductions import Derivation, Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import And, Chain, Expr, Rel, is_call
from mfproofs.terms.work import OutOfWork, spend

_DEPTH, _MORE_DEPTH = 12, 3
_MOST_PASSES = 8
_FOR_OTHERS = 0.3


def before_z3(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Inequalities between real numbers on which z3 would mostly waste its time."""
    if _is_comparison(goal.claim) and _is_beyond_z3(goal):
        yield from _proposal(goal, search)


def after_z3(goal: Goal, search: Search) -> Iterator[Reduction]:
    """Comparisons that z3 has the first go at: equations, polynomials of low degree, and those among integers."""
    if _is_comparison(goal.claim) and not _is_linear(goal.claim) and not _is_beyond_z3(goal):
        yield from _proposal(goal, search)


def _proposal(goal: Goal, search: Search) -> Iterator[Reduction]:
    if proof := _passes_of(search).prove(goal):
        yield proof.step


def _is_comparison(claim: Expr) -> bool:
    return isinstance(claim, Rel) and is_scalar(Goal(claim))


def _is_equation(claim: Expr) -> bool:
    """An equation between signs is a pair of inequalities."""
    return isinstance(claim, Rel) and claim.op == "==" and not any(is_call(side, "sign") for side in claim.children)


def _is_linear(claim: Expr) -> bool:
    return degree(claim) + is_analytic(claim) <= 1


def _is_beyond_z3(goal: Goal) -> bool:
    return is_scalar(goal) and not _is_equation(goal.claim) and (is_analytic(goal.claim) or describe_a_curve(goal))


@lru_cache(maxsize=1)
def _passes_of(search: Search) -> _Passes:
    """One search keeps its options and proofs from round to round."""
    return _Passes(search)


class _Passes:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._proofs: dict[Goal, Derivation] = {}
        self._options: dict[Goal, Iterator[Reduction]] = {}
        self._failed: dict[Goal, tuple[int, int]] = {}
        self._path: list[Goal] = []
        self._is_cut_short = False

    def prove(self, goal: Goal) -> Derivation | None:
        for departures in range(_MOST_PASSES):
            self._is_cut_short = False
            if (proof := self._solve(goal, departures, _DEPTH + _MORE_DEPTH * departures)) or not self._is_cut_short:
                return proof
        self._search.interruptions += 1
        return None

    def _solve(self, goal: Goal, departures: int, depth: int) -> Derivation | None:
        if goal in self._proofs or goal in self._path:
            return self._proofs.get(goal)
        had_departures, had_depth = self._failed.get(goal, (-1, 0))
        if depth <= 0 or (departures <= had_departures and depth <= had_depth):
            self._is_cut_short = True
            return None
        self._path.append(goal)
        try:
            proof = self._by_options(goal, departures, depth)
        finally:
            self._path.pop()
        if proof:
            self._proofs[goal] = proof
        else:
            self._failed[goal] = (departures, depth)
        return proof

    def _by_options(self, goal: Goal, departures: int, depth: int) -> Derivation | None:
        if not (_is_comparison(goal.claim) or isinstance(goal.claim, (And, Chain))):
            return self._search.solve(goal, _FOR_OTHERS)
        for reduction in self._remembered(goal):
            spend(20)
            if any(premise in self._path for premise in reduction.premises):
                continue
            if all(self._solve(premise, departures, depth - 1) for premise in reduction.premises):
                return self._search.close(reduction)
            if (departures := departures - 1) < 0:
                self._is_cut_short = True
                break
        return None

    def _remembered(self, goal: Goal) -> Iterator[Reduction]:
        """The goal's options. They are forgotten if the work runs out while one is being made."""
        self._options[goal], reductions = tee(self._options.get(goal) or self._reductions(goal))
        try:
            yield from reductions
        except OutOfWork:
            del self._options[goal]
            raise

    def _reductions(self, goal: Goal) -> Iterator[Reduction]:
        """The options whose premises seem true, each once."""
        if not _is_comparison(goal.claim):
            yield rules.conjunction(goal)
            return
        seen = set()
        for reduction in guarded(options(goal, self._search)):
            if reduction.premises not in seen and all(map(_seems_true, reduction.premises)):
                seen.add(reduction.premises)
                yield reduction


def _seems_true(goal: Goal) -> bool:
    with suppress(Unsupported):
        if _is_comparison(goal.claim) and is_scalar(goal) and not scope_of(goal.facts).rewrites:
            return not hints_for(scope_of(goal.facts), goal.free).contradicts(goal.claim)
    return True
