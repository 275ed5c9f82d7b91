"""Proposes the zeros of a normal form in one variable. Some may be spurious or undefined, and some may be missed.

>>> from mfproofs.language.text import to_text
>>> from mfproofs.side_conditions.scopes import scope_of
>>> x, scope = Sym("x"), scope_of(())
>>> [to_text(zero) for zero in zeros(scope.normal(exp(2 * x) - 3 * exp(x)), x, scope)]
['log(3)']
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from mfproofs.errors import Unsupported
from mfproofs.heuristics.equations import polynomial_roots, roots
from mfproofs.kernel.algebra.factoring import cancel, factor, power
from mfproofs.kernel.algebra.polynomial import Poly, common_measure, read, term_tree
from mfproofs.printing.compact import compact
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.tree import ZERO, Add, Expr, Pow, Sym, add, is_call, lift, mul

_MOST_REWRITES = 2


def zeros(poly: Poly, x: Sym, scope: Scope, rewrites: int = _MOST_REWRITES) -> list[Expr]:
    found: list[Expr] = []
    for base, exponent in factor(poly).powers if x.name in poly.free else ():
        if exponent > 0 and x.name in base.free and not is_call(base, "exp"):
            with suppress(Unsupported):
                found += _of_factor(base, x, scope, rewrites)
    return list(dict.fromkeys(found))


def tidied(tree: Expr, scope: Scope) -> Expr:
    """A short tree with the same normal form."""
    with suppress(Unsupported, ZeroDivisionError):
        return compact(cancel(scope.normal(tree)))
    return tree


def _of_factor(base: Expr, x: Sym, scope: Scope, rewrites: int) -> Iterator[Expr]:
    if isinstance(base, Pow) or is_call(base, "sqrt", "abs"):
        yield from zeros(scope.normal(base.children[0]), x, scope, rewrites)
        return
    poly = read(base) if isinstance(base, Add) else Poly.atom(base)
    moving = [atom for atom in poly.atoms if x.name in atom.free]
    if len(moving) == 1:
        for level in _levels(poly, moving[0]):
            yield from _where(moving[0], x, level, scope)
    elif rewrites and (other := _rewritten(poly, x)):
        yield from zeros(scope.normal(other), x, scope, rewrites - 1)


def _levels(poly: Poly, atom: Expr) -> Iterator[Expr]:
    """The values of an atom at which a polynomial in it is 0, if that has two terms or is a quadratic in a power."""
    parts = poly.by_powers(atom)
    if len(parts) == 1:
        yield ZERO
        return
    least = min(parts)
    step = common_measure(degree - least for degree in parts if degree != least)
    coefficients = {int((degree - least) / step): compact(part) for degree, part in parts.items()}
    for value in polynomial_roots([coefficients.get(k, ZERO) for k in range(max(coefficients) + 1)]):
        root = sqrt(value) if step == 2 else value ** lift(1 / Fraction(step))
        yield from (root,) if step.numerator == 1 else (root, -root if step % 2 == 0 else -((-value) ** (1 / step)))


def _where(atom: Expr, x: Sym, level: Expr, scope: Scope) -> Iterator[Expr]:
    for root in roots(atom, x, level):
        yield tidied(root, scope)


def _rewritten(poly: Poly, x: Sym) -> Expr | None:
    """A tree with the same zeros: logarithms are gathered, a root is squared, or two terms give their logarithms."""
    groups = poly.collect(lambda atom: x.name in atom.free)
    rest = groups.get(frozenset(), Poly({}))
    terms = [(term_tree(monomial), weight) for monomial, weight in groups.items() if monomial]
    if all(is_call(term, "log") for term, _ in terms):
        unit = power(terms[0][1], -1)
        exponents = [cancel(weight * unit).number for _, weight in terms]
        if None not in exponents:
            powers = (term.children[0] ** lift(k or 0) for (term, _), k in zip(terms, exponents, strict=True))
            return mul(powers) - exp((-rest * unit).tree)
    for atom in poly.atoms:
        if is_call(atom, "sqrt") and x.name in atom.free and set(parts := poly.by_powers(atom)) == {0, 1}:
            return parts[1].tree ** 2 * atom.children[0] - parts[0].tree ** 2
    if len(groups) == 2:
        (first, a), (second, b) = groups.items()
        logarithms = (k * log(atom) * side for monomial, side in ((first, 1), (second, -1)) for atom, k in monomial)
        return add(logarithms) - log(compact(cancel(-b * power(a, -1))))
    return None
