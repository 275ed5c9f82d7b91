"""Normal forms of exponentials, logarithms, powers and absolute values.

A logarithm or a root is split over the absolute values of its argument's factors, which is valid whenever the whole
is defined. The context is asked only whether those bars can be dropped.
"""

from fractions import Fraction
from math import floor

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel, factor, power, prime_powers, raised
from mfproofs.kernel.algebra.polynomial import Poly, Rational, read, term_tree
from mfproofs.terms.tree import ONE, Call, Expr, Fold, Pow, call, lift, ne, whole


def exponential(argument: Poly, context: Context) -> Poly:
    result = Poly.constant(1)
    for monomial, coefficient in cancel(argument).ordered:
        match term_tree(monomial):
            case Call("log", (base,)):
                result *= rational_power(read(base), coefficient, context)
            case tree:
                result *= Poly.product([(call("exp", tree), coefficient)])
    return result


def logarithm(argument: Poly, context: Context) -> Poly:
    scale, magnitudes = _magnitudes(argument, context, nonzero=True)
    if not scale:
        raise Unsupported("the logarithm of 0")
    primes = (Poly.atom(call("log", prime)) * exponent for prime, exponent in prime_powers(scale))
    return Poly.sum([*primes, *(_log_of(magnitude, context) * exponent for magnitude, exponent in magnitudes)])


def rational_power(base: Poly, exponent: Rational, context: Context) -> Poly:
    if exponent.denominator == 1:
        return power(base, int(exponent))
    scale, magnitudes = _magnitudes(base, context, nonzero=exponent < 0)
    result = Poly.constant(1 if scale else 0)
    primes = [(lift(prime), k) for prime, k in prime_powers(scale)] if scale else []
    for magnitude, multiplicity in [*primes, *magnitudes]:
        result *= _power_of(magnitude, multiplicity * exponent)
    return result


def general_power(base: Poly, exponent: Poly, context: Context) -> Poly:
    """`base**exponent`, through `exp` if the base is positive, and else split as far as signs and integers allow."""
    if (number := exponent.number) is not None:
        return rational_power(base, number, context)
    if context.holds(base.tree > 0):
        return exponential(exponent * logarithm(base, context), context)
    if not base and context.holds(ne(exponent.tree, 0)):
        return base
    base = cancel(base)
    nonzero = context.holds(ne(base.tree, 0))
    terms = [(term_tree(monomial), coefficient) for monomial, coefficient in exponent.ordered]
    if all(
        coefficient.denominator == 1
        and context.holds(whole(tree))
        and (nonzero or (coefficient > 0 and context.holds(tree >= 0)))
        for tree, coefficient in terms
    ):
        result = Poly.constant(1)
        for tree, coefficient in terms:
            result *= power(_whole_power(base, tree, nonzero, context), int(coefficient))
        return result
    shift = floor(exponent.offset)
    rest = (exponent - shift).tree
    if nonzero or (shift > 0 and context.holds(rest >= 0)):
        return power(base, shift) * Poly.atom(Pow(base.tree, rest))
    return Poly.atom(Pow(base.tree, exponent.tree))


def absolute(argument: Poly, context: Context) -> Poly:
    coefficient, powers = factor(argument)
    result = Poly.constant(max(coefficient, -coefficient))
    for atom, exponent in powers:
        known = 1 if _surely_nonnegative(atom) or exponent % 2 == 0 else orientation(atom, context)
        result *= raised([(atom, exponent)]) * known if known else raised([(call("abs", atom), exponent)])
    return result


def orientation(expr: Expr, context: Context) -> int:
    """1 if `expr` is known never to be negative, else -1 if it is known never to be positive, else 0."""
    return 1 if context.holds(expr >= 0) else -1 if context.holds(expr <= 0) else 0


def _whole_power(base: Poly, exponent: Expr, nonzero: bool, context: Context) -> Poly:
    """`base**exponent` for an integer exponent, which is natural unless the base is nonzero."""
    if exponent is ONE:
        return base
    coefficient, powers = factor(base)
    if not coefficient:
        return context.normal(call("delta", exponent, 0))
    if any(k.denominator != 1 and not context.holds(atom > 0) for atom, k in powers):
        return Poly.atom(Pow(base.tree, exponent))
    result = context.normal(Pow(lift(max(coefficient, -coefficient)), exponent))
    if coefficient < 0:
        result *= Poly.atom(Pow(-ONE, exponent))
    for atom, multiplicity in powers:
        if context.holds(atom > 0):
            result *= context.normal(Pow(atom, multiplicity * exponent))
        elif context.holds(atom < 0):
            result *= context.normal(Pow(-ONE, multiplicity * exponent) * Pow(-atom, multiplicity * exponent))
        else:
            result *= power(Poly.atom(Pow(atom, exponent)), int(multiplicity))
    return result


def _surely_nonnegative(atom: Expr) -> bool:
    return isinstance(atom, Call) and atom.name in ("exp", "sqrt", "abs")


def _magnitudes(poly: Poly, context: Context, nonzero: bool) -> tuple[Rational, list[tuple[Expr, Rational]]]:
    """A polynomial that is at least 0, or positive if `nonzero`, as a product of powers of nonnegative trees."""
    coefficient, powers = factor(poly)
    signs = {atom: 1 if _surely_nonnegative(atom) else orientation(atom, context) for atom, _ in powers}
    odd = [atom for atom, exponent in powers if exponent % 2]
    unknown = [atom for atom in odd if not signs[atom]]
    # The sign of the whole gives that of one factor, provided that no other factor can be 0.
    if len(unknown) == 1 and (nonzero or all(atom in unknown or context.holds(ne(atom, 0)) for atom, _ in powers)):
        negatives = (coefficient < 0) + sum(signs[atom] < 0 for atom in odd)
        signs[unknown[0]] = -1 if negatives % 2 else 1
    magnitudes = [((read(atom) * signs[atom]).tree if signs[atom] else call("abs", atom), e) for atom, e in powers]
    return max(coefficient, -coefficient), magnitudes


def _log_of(magnitude: Expr, context: Context) -> Poly:
    match magnitude:
        case Call("exp", (argument,)):
            return read(argument)
        case Call("sqrt", (base,)):
            return context.normal(call("log", base)) * Fraction(1, 2)
        case Fold("prod", loops, body) | Call("abs", (Fold("prod", loops, body),)):
            return context.normal(Fold("sum", loops, call("log", call("abs", body))))
    return Poly.atom(call("log", magnitude))


def _power_of(magnitude: Expr, exponent: Rational) -> Poly:
    match magnitude:
        case Call("exp" | "sqrt"):
            return raised([(magnitude, exponent)])
    if exponent.denominator == 1:
        return power(read(magnitude), int(exponent))
    return raised([(call("sqrt", magnitude), 2 * exponent)])
