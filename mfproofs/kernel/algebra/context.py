"""What the algebra asks of those who know the assumptions.

The algebra decides no sign and no range by itself. It puts each side condition to a `Context`, and takes the
cautious road when that cannot confirm it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from mfproofs.kernel.algebra.polynomial import Poly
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


class Context(Protocol):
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

    def holds(self, statement: Expr) -> bool:
        """True only if the statement holds wherever the facts hold and it is defined."""

    def evident(self, statement: Expr) -> bool:
        """Like `holds`, but by inspection alone."""

    def assuming(self, fact: Expr) -> Context: ...

    def under(self, loops: Iterable[Loop]) -> Context:
        """The context inside loops, whose indices must be fresh."""
