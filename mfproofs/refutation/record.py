"""What is kept of a refutation."""

from dataclasses import dataclass

from mfproofs.terms.tree import Expr


@dataclass(frozen=True)
class Refutation:
    """A point that meets the assumptions, and at which the claim is false or undefined.

    `point` is in the form that users see: integers, exact numbers as text, and nested lists of those. `link` is the
    part of the claim that fails, and `values` has its sides there, as text, unless it is undefined.
    """

    point: dict[str, object]
    link: Expr
    values: tuple[str, ...]
    rule: str
    note: str
