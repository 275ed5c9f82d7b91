"""The forms that a model may take, and the parameters that a form leaves open."""

from dataclasses import dataclass
from typing import NamedTuple

from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import Expr, Index, Sym


class Structure(NamedTuple):
    """The form of every unknown.

    - `profile` names the part of each function that is not quadratic, and `region` the kind of each convex set.
    - `tail` says how sequences go on. A `"recurrent"` one obeys its assumed recurrence, or is constant if it has none.
    - There are `2**coins` outcomes.
    - Dimensions are near `dimension`, and other integers at most `reach`, as far as the assumptions allow.
    - If it `tabulates`, the named laws on a few values have tables too. The others are independent of all tables.
    """

    profile: str = "square"
    region: str = "box"
    tail: str = "recurrent"
    coins: int = 1
    dimension: int = 1
    reach: int = 2
    tabulates: bool = False


@dataclass(frozen=True)
class Parameter:
    """An array of numbers to be chosen. The first `members` axes count the members of a family.

    `kind` is a space of the language, such as `"reals"` or `"simplex"`, or else one of these:

    - `"law"`, the probabilities of the outcomes, and `"random"`, a table whose next axis runs over the outcomes;
    - `"positive"`, and `"unit"`, which is often 1 or -1;
    - `"minor"`, which is 0 in many candidates, together with all others of that kind.
    """

    name: str
    shape: Shape = ()
    kind: str = "reals"
    members: int = 0

    def at(self, *indices: Expr) -> Expr:
        return Index(Sym(self.name), indices) if indices else Sym(self.name)
