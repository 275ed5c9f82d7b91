"""Lowered random variables, and the terms that take them along, so that a step about a mean stands by itself."""

from typing import Literal

from mfproofs.terms.tree import Binder, Binding, Expr, Sym

ENTRY = Sym("_entry")
"""Stands for an entry of a random variable, in the statement of its support."""


class NamedLaw(Expr):
    """A law as it was typed. Its last argument may have a `keyword`."""

    called: str
    keyword: str
    arguments: tuple[Expr, ...]


class Draw(Binding):
    """`for index in law`."""

    law: NamedLaw


class Drawn(Binder):
    """`body for z in LAW`. It is only typed, as the one argument of a `Moment`, which is then taken over `z` alone."""

    draws: tuple[Draw]
    body: Expr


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
    """Something taken of `body`, where each of `laws` holds given the earlier ones. It stands only in an `Evaluates`.

    - `mean`: its mean, which is defined if it is almost surely defined and is absolutely integrable.
    - `moment`: the same, for a function of one variable.
    - `entropy`: the entropy of a variable, or of an entry of one.
    - `integrand`: the body itself. Its formula is random too, and `Evaluates` is meant almost surely.
    """

    kind: Literal["mean", "moment", "entropy", "integrand"]
    laws: tuple[Distribution, ...]
    body: Expr
