"""Lowered random variables, and the terms that take them along, so that a step about a mean stands by itself."""

from typing import Literal

from mfproofs.terms.tree import Expr, Sym

ENTRY = Sym("_entry")
"""Stands for an entry of a random variable, in the statement of its support."""


class NamedLaw(Expr):
    """A law as it was typed. It is only shown, among the arguments of a `Named`. The last may have a `keyword`."""

    called: str
    keyword: str
    arguments: tuple[Expr, ...]


class Distribution(Expr):
    """A `RandomVariable` with its name, lowered. `valid` is defined everywhere, and `support` where `valid` holds."""

    name: str
    law: str
    indices: tuple[Sym, ...]
    parameters: tuple[Expr, ...]
    shape: tuple[Expr, ...]
    valid: Expr
    support: Expr


class UnderLaws(Expr):
    """Something taken of `body`, in which the names of `laws` are independent. It stands only in an `Evaluates`.

    - `mean`: its mean, which is defined if it is almost surely defined and is absolutely integrable.
    - `moment`: the same, for a function of one variable.
    - `entropy`: the entropy of a variable, or of an entry of one.
    - `integrand`: the body itself. Its formula is random too, and `Evaluates` is meant almost surely.
    """

    kind: Literal["mean", "moment", "entropy", "integrand"]
    laws: tuple[Distribution, ...]
    body: Expr
