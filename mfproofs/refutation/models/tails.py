"""Guesses of a formula for the later members of a sequence, from a few of them."""

from collections.abc import Sequence
from itertools import pairwise

from mfproofs.errors import Unsupported
from mfproofs.terms.tree import Expr, Num, lift

SEEN = 4
"""So many members are needed."""


def fitted(members: Sequence[Expr], steps: Expr) -> Expr:
    """The member so many steps after the first, if they are rationals whose differences are geometric.

    >>> from mfproofs.language.text import to_text
    >>> from mfproofs.terms.tree import Sym
    >>> [to_text(fitted(list(map(lift, members)), Sym("t"))) for members in ((2, 4, 10, 28), (5, 7, 9, 11))]
    ['1 + 3**t', '5 + 2*t']
    """
    values = [member.value for member in members if isinstance(member, Num)]
    if len(values) == SEEN:
        first, second, third = (later - earlier for earlier, later in pairwise(values))
        if first == second == third:
            return values[0] + first * steps if first else lift(values[0])
        if first and second and second**2 == first * third:
            scale = first / (second / first - 1)
            return (values[0] - scale) + scale * lift(second / first) ** steps
    raise Unsupported("the members follow no simple formula")
