"""Equations that hold up to a constant."""

from typing import Literal

from mfproofs.terms.tree import Expr


class UpToConstant(Expr):
    """The statement `left == right + const(varying)`, or `left == const(varying)*right` for a positive constant."""

    op: Literal["+", "*"]
    left: Expr
    right: Expr
    varying: tuple[Expr, ...]
