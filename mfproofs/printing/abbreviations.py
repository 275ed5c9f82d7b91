"""Putting a user's names, and the sigmoid, back into a polynomial. This is presentation only.

If a name's value can be solved for one atom, that atom is replaced throughout, and the change is kept if it makes the
polynomial shorter. So `log(p) - log(q) + ...` becomes `2*t`, and `exp(x)/(1 + exp(x))**2` a product of sigmoids.
"""

from collections.abc import Iterable, Iterator
from functools import reduce

from mfproofs.kernel.algebra.factoring import cancel, power
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.printing.compact import compact, weight, whole_atom
from mfproofs.terms.tree import Add, Call, Expr, Num, call


def abbreviated(poly: Poly, names: Iterable[tuple[Expr, Poly]]) -> Poly:
    """`names` are pairs of a tree to show and its value, in the polynomial's own atoms."""
    made: list[tuple[Expr, Poly]] = []

    def try_each(solutions: Iterable[tuple[Expr, Poly | None]]) -> Poly:
        options = [(new, [(atom, value)]) for atom, value in solutions if value for new in _changed(poly, atom, value)]
        best, change = min([(poly, []), *options], key=lambda option: weight(compact(option[0])) if options else 0)
        made.extend(change)
        return best

    for name, value in names:
        for atom, solution in made:
            value = next(_changed(value, atom, solution), value)
        poly = try_each((atom, _solved(atom, whole_atom(name), value)) for atom in value.atoms if atom in poly.atoms)
    for atom in poly.atoms:
        match atom:
            case Add((Num(1), Call("exp", (argument,)) as growth)):
                sigmoid = whole_atom(call("sigmoid", argument))
                poly = try_each([(growth, sigmoid * power(-sigmoid + 1, -1))])
    return poly


def _solved(atom: Expr, name: Poly, value: Poly) -> Poly | None:
    parts = value.by_powers(atom)
    match sorted(set(parts) - {0}):
        case [1 | -1 as exponent]:
            return power((name - parts.get(0, 0)) * power(parts[exponent], -1), int(exponent))
    return None


def _changed(poly: Poly, atom: Expr, value: Poly) -> Iterator[Poly]:
    """The polynomial with a value put for an atom, in its denominators too, unless that takes a root."""

    def put(other: Expr) -> Poly:
        if other is atom:
            return value
        return next(_changed(read(other), atom, value), read(other))

    involved = poly.collect(lambda other: other is atom or (isinstance(other, Add) and atom in other.walk()))
    if all(exponent.denominator == 1 for monomial in involved for _, exponent in monomial):
        products = ((part, (power(put(a), int(k)) for a, k in powers)) for powers, part in involved.items())
        total = Poly.sum(reduce(Poly.__mul__, factors, part) for part, factors in products)
        yield min(total, cancel(total), key=len)
