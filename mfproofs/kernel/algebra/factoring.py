"""Common denominators, factors and quotients of polynomials in atoms, through FLINT.

The atoms count as independent variables. A relation among them that goes unseen can hide a factor, but cannot make
a factorisation wrong.
"""

from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, Rational, common_measure, plain, square_of
from mfproofs.terms.tree import Add, Call, Expr
from mfproofs.terms.work import spend

_MOST_FACTORED_DEGREE = 120
_MOST_SPLIT_EXPONENTIAL = 12
_FACTORED_BITS = 24


class Factored(NamedTuple):
    """`coefficient` times powers of atoms, where an atom may be an irreducible sum."""

    coefficient: Rational
    powers: tuple[tuple[Expr, Rational], ...]


def together(poly: Poly) -> tuple[Poly, Monomial]:
    """A polynomial without negative exponents, and the monomial by which to multiply it."""
    shares = [dict(monomial) for monomial in poly.terms]
    lowest = {atom: low for atom in poly.atoms if (low := min(share.get(atom, 0) for share in shares))}
    if not lowest:
        return poly, frozenset()
    spend(2 * len(poly) * len(poly.atoms))
    sums = frozenset(atom for atom in lowest if isinstance(atom, Add))
    shift = Poly({frozenset((atom, -low) for atom, low in lowest.items() if atom not in sums): 1})
    numerator = Poly.sum(
        _shifted(part, shift) * Poly.product((atom, dict(key).get(atom, 0) - lowest[atom]) for atom in sums)
        for key, part in poly.collect(sums.__contains__).items()
    )
    if any(exponent < 0 for monomial in numerator.terms for _, exponent in monomial):
        # The square of a root has brought a denominator of its own.
        numerator, further = together(numerator)
        return numerator, next(iter(_shifted(Poly({further: 1}), Poly({frozenset(lowest.items()): 1})).terms))
    return numerator, frozenset(lowest.items())


@lru_cache(maxsize=1 << 12)
def factor(poly: Poly) -> Factored:
    """The irreducible factors of the numerator and of the denominator, in a fixed order."""
    numerator, common = together(poly)
    if not numerator:
        return Factored(0, ())
    coefficient: Rational = 1
    exponents: defaultdict[Expr, Rational] = defaultdict(int, common)
    for part, multiplicity in _irreducible(numerator):
        content, part = part.primitive()
        coefficient *= content**multiplicity
        for atom, exponent in next(iter(part.terms)) if len(part) == 1 else ((part.tree, 1),):
            exponents[atom] += exponent * multiplicity
    powers = sorted(((atom, plain(e)) for atom, e in exponents.items() if e), key=lambda power: power[0].order)
    return Factored(plain(coefficient), tuple(powers))


def power(poly: Poly, exponent: int) -> Poly:
    """`poly**exponent`, for any integer."""
    if exponent >= 0 and (len(poly) <= 1 or exponent <= 2):
        return poly**exponent
    coefficient, powers = factor(poly)
    if not coefficient and exponent < 0:
        raise Unsupported("a divisor is 0")
    scale = Poly.constant(Fraction(coefficient) ** (1 if exponent > 0 else -1)) ** abs(exponent)
    return scale * raised([(atom, e * exponent) for atom, e in powers])


def raised(powers: list[tuple[Expr, Rational]]) -> Poly:
    """The product of powers of distinct atoms, with roots and absolute values moved out of the denominator."""
    result = Poly.constant(1)
    kept = []
    for atom, exponent in powers:
        if exponent < 0 and isinstance(atom, Call) and atom.name in ("sqrt", "abs"):
            squares, exponent = divmod(exponent, 2)
            result *= power(square_of(atom) or Poly({}), int(squares))
        kept.append((atom, exponent))
    return result * Poly.product(kept)


def cancel(poly: Poly) -> Poly:
    """The same function as one fraction in lowest terms."""
    if len(poly) <= 1 or not any(isinstance(atom, Add) for atom in poly.atoms):
        return poly
    coefficient, powers = factor(poly)
    return raised(list(powers)) * coefficient


def prime_powers(number: Rational) -> list[tuple[int, int]]:
    """A positive rational as powers of integers, which are prime unless that takes too long to find out."""
    return [
        (int(prime), sign * int(exponent))
        for sign, part in ((1, number.numerator), (-1, number.denominator))
        for prime, exponent in (fmpz(part).factor_smooth(_FACTORED_BITS, 0) if part.bit_length() < 400 else [(part, 1)])
    ]


def _shifted(poly: Poly, shift: Poly) -> Poly:
    """`poly * shift`, where `shift` is one monomial whose exponents need not be in their usual range."""
    [(offsets, _)] = shift
    terms = {}
    for monomial, coefficient in poly:
        exponents = dict(monomial)
        for atom, offset in offsets:
            exponents[atom] = exponents.get(atom, 0) + offset
        terms[frozenset(item for item in exponents.items() if item[1])] = coefficient
    return Poly(terms)


def _irreducible(poly: Poly) -> list[tuple[Poly, int]]:
    """Factors, with multiplicities, of a polynomial that has no negative exponent."""
    if len(poly) == 1 or all(len(monomial) <= 1 and all(e == 1 for _, e in monomial) for monomial in poly.terms):
        return [(poly, 1)]
    shares = [dict(monomial) for monomial in poly.terms]
    steps = {atom: plain(_step([share[atom] for share in shares if atom in share])) for atom in poly.atoms}
    rows = [tuple(share.get(atom, 0) // step for atom, step in steps.items()) for share in shares]
    degree = max(map(sum, rows))
    if degree > _MOST_FACTORED_DEGREE or min(map(min, rows)) < 0:
        return [(poly, 1)]
    spend(200 + len(poly) * (10 * len(steps) + 5 * degree))
    ring = fmpq_mpoly_ctx.get(("x", len(steps)), "lex")
    coefficients = (fmpq(c.numerator, c.denominator) for c in poly.terms.values())
    content, parts = ring.from_dict(dict(zip(rows, coefficients, strict=True))).factor()

    def back(row: tuple[int, ...]) -> Monomial:
        return frozenset((atom, plain(int(k) * step)) for (atom, step), k in zip(steps.items(), row, strict=True) if k)

    factors = [(Poly({back(row): _rational(c) for row, c in part.terms()}), int(k)) for part, k in parts]
    return [(Poly.constant(_rational(content)), 1), *factors]


def _step(exponents: list[Rational]) -> Fraction:
    """The power of an atom that serves as FLINT's variable: the atom itself, unless fractions or size forbid."""
    fine = common_measure([1, *exponents])
    return fine if max(exponents) <= _MOST_SPLIT_EXPONENTIAL * fine else common_measure(exponents)


def _rational(number: fmpq) -> Rational:
    return plain(Fraction(int(number.p), int(number.q)))
