"""The test for zero. It clears denominators, and then uses the laws that the normal form does not apply."""

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import together
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.algebra.rewriting import reduced
from mfproofs.terms.functions import exp
from mfproofs.terms.tree import ZERO, Add, Call, Expr, Sym, eq, is_call


def is_zero(poly: Poly, context: Context) -> bool:
    """True only if the polynomial is 0 wherever the context's facts hold and it is defined."""
    poly = numerator(poly, context)
    if len(poly) <= 1:
        return not poly
    tests = (_by_delta, _by_exponents, _by_logarithms)
    return any(test(poly, context) for test in tests) or context.simplified(poly.tree) is ZERO


def numerator(poly: Poly, context: Context) -> Poly:
    """A polynomial with the same zeros, and no denominator."""
    while any(exponent < 0 for monomial in poly.terms for _, exponent in monomial):
        cleared, common = together(poly)
        poly = reduced(cleared * Poly({frozenset(power for power in common if power[1] > 0): 1}), context)
    return poly


def _argument(atom: Expr) -> Poly:
    assert isinstance(atom, Call)
    return read(atom.args[0])


def _by_delta(poly: Poly, context: Context) -> bool:
    """With `delta(i, j)` among its atoms, the polynomial is 0 without that delta, and also where `i` is `j`."""
    for atom in poly.atoms:
        match atom:
            case Call("delta", (first, Sym() as second)) | Call("delta", (Sym() as second, first)):
                if second.name not in first.free and is_zero(poly.by_powers(atom).get(0, Poly({})), context):
                    return is_zero(context.assuming(eq(second, first)).normal(poly.tree), context)
                return False
    return False


def _by_exponents(poly: Poly, context: Context) -> bool:
    """Terms whose exponents are one rational function, written in two ways, are added up."""
    if not any(is_call(atom, "exp") and Add in atom.kinds for atom in poly.atoms):
        return False
    parts = poly.collect(lambda atom: is_call(atom, "exp"))
    classes: dict[Poly, Poly] = {}
    for monomial, coefficient in parts.items():
        exponent = Poly.sum(_argument(atom) * k for atom, k in monomial)
        same = next((other for other in classes if is_zero(other - exponent, context)), exponent)
        classes[same] = coefficient + classes.get(same, 0)
    return len(classes) < len(parts) and all(is_zero(coefficient, context) for coefficient in classes.values())


def _by_logarithms(poly: Poly, context: Context) -> bool:
    """A combination of logarithms is 0 if the product of their arguments is 1."""
    parts = poly.collect(lambda atom: not is_call(atom, "log")).values()
    linear = all(len(monomial) == 1 and sum(k for _, k in monomial) == 1 for part in parts for monomial in part.terms)
    return linear and all(is_zero(context.normal(exp(part.primitive()[1].tree)) - 1, context) for part in parts)
