"""The search for a proof: try each method's reductions in turn, within a budget of work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from mfproofs.budgets import attempt, remaining
from mfproofs.errors import Unsupported
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.provers.reductions import Derivation, Reduction
from mfproofs.terms.work import spend

_MOST_DEPTH = 40
_LEAST_WORK = 300


class Method(NamedTuple):
    """A way to attack a goal.

    `propose` yields reductions, the most promising first, and nothing if the goal is not of its kind. The method
    gets `share` of the work that is left when its turn comes, so that none can starve those after it. If it is
    `decisive`, its reductions lose nothing, and once it has made one no other method is tried.
    """

    name: str
    propose: Callable[[Goal, Search], Iterable[Reduction]]
    share: float = 0.5
    decisive: bool = False


class Search:
    """One claim's search, which remembers what it has proved and what more work would not prove."""

    def __init__(self, methods: Sequence[Method], plausible: Callable[[Goal], bool]) -> None:
        self.methods, self.plausible = methods, plausible
        self.at_the_top: Sequence[Method] = ()
        """If there are any, the only methods for the claim itself."""
        self.general_methods = methods
        """Those with which the search began, before any were put in front of them."""
        self.tried: dict[str, None] = {}
        """The methods that had something to propose, in order."""
        self.interruptions = 0
        """How often a budget or the depth has cut a method short."""
        self.path: list[Goal] = []
        """The goals being worked on, from the first to the current one."""
        self.left_open: dict[Goal, dict[Goal, None]] = {}
        """For a goal, the premises that were attempted as all that some reduction of it still needed."""
        self._active: list[str] = []
        self._proofs: dict[Goal, Derivation] = {}
        self._exhausted: set[tuple[Goal, str]] = set()

    def solve(self, goal: Goal, share: float = 1, methods: Sequence[Method] | None = None) -> Derivation | None:
        """A proof of the goal, if one is found with that share of the remaining work."""
        if goal in self._proofs or goal in self.path:
            return self._proofs.get(goal)
        self.path.append(goal)
        try:
            return self._within(
                share,
                lambda: self._by_any(
                    goal, methods or (self.methods if self.path[1:] else self.at_the_top or self.methods)
                ),
            )
        finally:
            self.path.pop()

    def close(self, reduction: Reduction, is_safe: bool = False) -> Derivation | None:
        """The proof that a reduction gives, if all its premises are proved. None is tried if one looks false,
        unless the reduction `is_safe`: its premises are true if its goal is."""
        spend(20)
        doubtful = (premise for premise in reduction.premises if premise not in self._proofs)
        if self.path and not is_safe and not all(map(self.plausible, doubtful)):
            return None
        proofs = []
        for premise in reduction.premises:
            if (
                is_safe
                or not self.path
                or all(other == premise or other in self._proofs for other in reduction.premises)
            ):
                self.left_open.setdefault(reduction.goal, {})[premise] = None
            if (proof := self.solve(premise)) is None:
                return None
            proofs.append(proof)
        derivation = Derivation(reduction, tuple(proofs))
        return self._proofs.setdefault(reduction.goal, derivation) if self.path else derivation

    def has_proved(self, goal: Goal) -> bool:
        return goal in self._proofs

    def is_inside(self, name: str) -> bool:
        """Whether the current goal came, at any remove, from the method of that name."""
        return self.depth_in(name) > 0

    def depth_in(self, name: str) -> int:
        """How many of the goals that led to the current one were taken up by the method of that name."""
        return self._active[:-1].count(name)

    def _by_any(self, goal: Goal, methods: Sequence[Method]) -> Derivation | None:
        for method in methods:
            made: list[Reduction] = []
            before = self.interruptions
            if (goal, method.name) not in self._exhausted and (proof := self._turn(method, goal, made)):
                return proof
            if made and method.decisive:
                break
            if self.interruptions == before:
                self._exhausted.add((goal, method.name))
        return None

    def _turn(self, method: Method, goal: Goal, made: list[Reduction]) -> Derivation | None:
        """A method that is cut short after proving some subgoals is the best lead, and gets its share once more."""
        share = 1 if method.decisive else method.share
        proved, interruptions = len(self._proofs), self.interruptions
        task = partial(self._by, method, goal, made)
        proof = self._within(share, task)
        is_under_way = share < 1 and len(self._proofs) > proved and self.interruptions > interruptions
        return proof or (self._within(share, task) if is_under_way else None)

    def _by(self, method: Method, goal: Goal, made: list[Reduction]) -> Derivation | None:
        self._active.append(method.name)
        try:
            for reduction in method.propose(goal, self):
                made.append(reduction)
                self.tried[method.name] = None
                if reduction.goal == goal and (proof := self.close(reduction, method.decisive)):
                    return proof
        except (Inapplicable, Unsupported, OverflowError):
            pass  # methods steer by floats, which the numbers in a claim may outgrow
        finally:
            self._active.pop()
        return None

    def _within(self, share: float, task: Callable[[], Derivation | None]) -> Derivation | None:
        if len(self.path) <= _MOST_DEPTH and remaining() * share >= _LEAST_WORK:
            if share == 1:
                return task()
            with attempt(remaining() * share), suppress(RecursionError):
                return task()
        self.interruptions += 1
        return None
