"""What a rule, and the algebra under it, may ask about a goal's facts.

A rule decides no side condition by itself. It puts each to its `Context`, and takes the cautious road unless that
grants it. In a replay, what is granted becomes a premise of the step.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, Protocol

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Dependency
from mfproofs.terms.tree import Expr, Loop


class Rewrite(NamedTuple):
    """An assumed equation, solved as `atom**degree == value` for all indices in the loops.

    If it only permutes the indices of an array, it is `ordered`: it applies only towards the smaller tree.
    """

    loops: tuple[Loop, ...]
    atom: Expr
    degree: int
    value: Expr
    ordered: bool = False


class Context(Hashable, Protocol):
    @property
    def facts(self) -> tuple[Expr, ...]: ...

    @property
    def names(self) -> frozenset[str]:
        """The free names of the facts."""

    @property
    def rewrites(self) -> tuple[Rewrite, ...]: ...

    @property
    def rewriting(self) -> set[Expr]:
        """The atoms whose values are being normalised, and which stay as they are if they come up again."""

    def normal(self, expr: Expr) -> Poly:
        """The normal form: defined, and equal to `expr`, wherever the facts hold and `expr` is defined."""

    def is_zero(self, expr: Expr) -> bool:
        """Whether algebra alone shows the tree to be 0."""

    def is_whole(self, expr: Expr) -> bool:
        """Whether the tree is an integer by its form."""

    def stated(self, left: Expr, right: Expr) -> frozenset[int]:
        """The signs that the facts, read one at a time, allow `left - right`."""

    def evident(self, statement: Expr) -> bool:
        """Whether the statement is a fact, or the rules of signs read it off the facts. That needs no premise."""

    def holds(self, statement: Expr) -> bool:
        """Whether it is evident or granted that the statement holds, wherever the facts hold and it is defined."""

    def simplified(self, term: Expr) -> Expr | None:
        """A form for which `Simplifies(term, form)` is granted, if there is one."""

    def evaluated(self, term: Expr) -> Expr:
        """A formula for which `Evaluates(term, formula)` is granted. Raises `Unsupported` if there is none."""

    def relies_on(self, dependency: Dependency) -> None:
        """Records that the step relies on something."""

    def consults(self, oracle: str, affirms: Callable[[], bool]) -> bool:
        """The answer of an oracle, on which the step then rests."""

    def assuming(self, fact: Expr) -> Context:
        """The context with one more fact, which must be defined wherever the new context is relied on."""

    def under(self, loops: Iterable[Loop]) -> Context:
        """The context inside loops, whose indices must be fresh."""

    def of(self, facts: tuple[Expr, ...]) -> Context:
        """The context of other facts, in the same step."""
