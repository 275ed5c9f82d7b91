"""Bounds: terms that are known not to be negative, of which a claim may be a combination."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.consequences import Consequence
from mfproofs.kernel.goals import Inapplicable
from mfproofs.kernel.rules.theorems import Concluded, Instance
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.tree import SIGNS, ZERO, Expr, Mul, Neg, Rel, conjuncts


class Bound(NamedTuple):
    """`term`, whose normal form is `poly`, is at least 0 by the rules of signs and some `relations`.

    Those are granted once the `reasons` are stated. Of two proofs, the one whose bounds `cost` less is preferred.
    """

    term: Expr
    poly: Poly
    relations: tuple[Rel, ...] = ()
    reasons: tuple[Consequence, ...] = ()
    cost: float = 1

    @property
    def is_strict(self) -> bool:
        return any(relation.op in ("<", ">") for relation in self.relations)

    def times(self, other: "Bound") -> "Bound":
        relations, reasons = self.relations + other.relations, self.reasons + other.reasons
        return Bound(Mul((self.term, other.term)), self.poly * other.poly, relations, reasons, self.cost + other.cost)


def bounds_in(statement: Expr, scope: Scope, *reasons: Consequence, cost: float = 1) -> Iterator[Bound]:
    """The bounds that the comparisons in a statement give. An equation gives two."""
    for part in conjuncts(statement):
        if isinstance(part, Rel) and part.op != "!=":
            signed = part.left if part.right is ZERO else part.left - part.right
            with suppress(Unsupported):
                poly = scope.normal(signed)
                for side, term in ((1, signed), (-1, Neg(signed))):
                    if poly and -side not in SIGNS[part.op]:
                        # A strict bound goes before a square, as a strict claim needs one.
                        yield Bound(term, poly * side, (part,), reasons, cost if 0 in SIGNS[part.op] else cost / 20)


def concluded_by(instances: Iterable[Instance | None], scope: Scope, cost: float = 1) -> Iterator[Bound]:
    """The bounds from those instances of theorems whose hypotheses the scope grants."""
    for reason in map(Concluded, filter(None, instances)):
        with suppress(Inapplicable, Unsupported):
            yield from bounds_in(reason.statement(scope), scope, reason, cost=cost)
