"""Ways to write a function as a multiplier of one sign times something whose derivative is simpler."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from mfproofs.kernel.algebra.factoring import cancel, factor, raised
from mfproofs.kernel.algebra.polynomial import Poly, Rational, ordered_powers, read
from mfproofs.provers.inequalities.complexity import functions_in, weight
from mfproofs.provers.inequalities.numeric_hints import NumericHints
from mfproofs.terms.tree import Add, Call, Expr, Sym, is_call

Powers: TypeAlias = tuple[tuple[Expr, Rational], ...]

_MOST_DIVISORS = 6
_SURVIVING = ("exp", "sqrt", "sin", "cos")
"""The functions that no number of derivatives removes."""


class Factoring(NamedTuple):
    """A function, as `scale` times a product of `powers` times `poly`. `divisor` is the part that isolates a term."""

    poly: Poly
    powers: Powers = ()
    scale: Rational = 1
    divisor: Powers = ()


def core(function: Poly, hints: NumericHints) -> Factoring:
    """The factors of the function that change sign, or if there are none, the heaviest."""
    coefficient, powers = factor(function)
    sums = [atom for atom, exponent in powers if exponent == 1 and isinstance(atom, Add)]
    mixed = [(atom, exponent) for atom, exponent in powers if exponent % 2 and not hints.sign(read(atom))]
    kept = mixed or [(atom, 1) for atom in sorted(sums, key=lambda atom: -weight(read(atom)))[:1]]
    rest = tuple(power for power in powers if power not in kept)
    if not (kept and rest) or any(exponent != 1 for _, exponent in kept):
        return Factoring(function)
    return _oriented(Factoring(Poly.product(kept), rest, coefficient), hints)


def plain_forms(function: Poly, x: Sym, base: Factoring) -> list[Factoring]:
    """The function's core, and the function itself if that differs by more than a factor free of `x`."""
    return [base, Factoring(function)] if _moving_part(base, x) else [base]


def isolations(base: Factoring, x: Sym, hints: NumericHints) -> Iterator[Factoring]:
    """The quotients of a core by the coefficient of `x`, and of each term that is not rational in `x`."""
    itself = frozenset((atom, -exponent) for atom, exponent in _moving_part(base, x))
    divisors = {frozenset(divisor): divisor for divisor in _divisors(base.poly, x) if divisor}
    for divisor in [divisor for key, divisor in divisors.items() if key != itself][:_MOST_DIVISORS]:
        yield _quotient(base, divisor, hints)


def every_form(function: Poly, x: Sym, base: Factoring, hints: NumericHints) -> list[Factoring]:
    return [*plain_forms(function, x, base), *isolations(base, x, hints)]


def divided(base: Factoring, term: Poly, hints: NumericHints) -> Factoring:
    return _quotient(base, factor(term).powers, hints)


def _moving_part(form: Factoring, x: Sym) -> frozenset[tuple[Expr, Rational]]:
    return frozenset(power for power in form.powers if x.name in power[0].free)


def _oriented(form: Factoring, hints: NumericHints) -> Factoring:
    """The same product, with a positive multiplier."""
    signs = [hints.sign(read(atom)) for atom, exponent in form.powers if exponent % 2]
    is_negative = (signs.count(-1) + (form.scale < 0)) % 2
    return form._replace(poly=-form.poly, scale=-form.scale) if is_negative else form


def _divisors(poly: Poly, x: Sym) -> Iterator[Powers]:
    def moving(coefficient: Poly) -> Powers:
        return tuple(power for power in factor(coefficient).powers if x.name in power[0].free)

    for atom in poly.atoms:
        if atom is x or (_is_irrational(atom, x) and not is_call(atom, *_SURVIVING)):
            parts = poly.by_powers(atom)
            yield moving(parts[max(parts)])
    groups = poly.collect(lambda atom: _is_irrational(atom, x))
    for key, coefficient in sorted(groups.items(), key=lambda group: len(group[1])):
        surviving = tuple(power for power in ordered_powers(key) if is_call(power[0], *_SURVIVING))
        yield surviving
        yield (*surviving, *moving(coefficient))


def _quotient(base: Factoring, divisor: Powers, hints: NumericHints) -> Factoring:
    inverse = raised([(atom, -exponent) for atom, exponent in divisor])
    dividing = {part for atom, _ in divisor if isinstance(atom, Add) for part in read(atom).atoms}
    groups = base.poly.collect(lambda atom: isinstance(atom, Call) and atom not in dividing)
    poly = Poly.sum(cancel(coefficient * inverse) * Poly({key: 1}) for key, coefficient in groups.items())
    exponents = dict(base.powers)
    for atom, exponent in divisor:
        exponents[atom] = exponents.get(atom, 0) + exponent
    powers = tuple(power for power in exponents.items() if power[1])
    return _oriented(Factoring(poly, powers, base.scale, divisor), hints) if powers else Factoring(poly * base.scale)


def _is_irrational(atom: Expr, x: Sym) -> bool:
    return bool(x.name in atom.free and not isinstance(atom, Add) and (functions_in(atom) or is_call(atom, "sqrt")))
