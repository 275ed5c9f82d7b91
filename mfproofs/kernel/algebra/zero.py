"""The test for zero. It clears denominators, and then uses the laws that the normal form does not apply."""

from fractions import Fraction
from functools import reduce

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.factoring import together
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, Rational, common_measure, ordered_powers, read, term_tree
from mfproofs.kernel.algebra.rewriting import reduced
from mfproofs.kernel.algebra.sums import solved_for
from mfproofs.terms.functions import exp
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import PI, TRUE, Add, Call, Expr, Fold, Loop, Member, Rel, Sym, all_of, call, eq, is_call

_MOST_MULTIPLE = 64


def is_zero(poly: Poly, context: Context) -> bool:
    """True only if the polynomial is 0 wherever the context's facts hold and it is defined."""
    poly = numerator(poly, context)
    if len(poly) <= 1:
        return not poly or _by_addition_formulas(poly, context)
    tests = (_by_delta, _by_addition_formulas, _by_exponents, _by_logarithms, _by_sine, _by_known_equation)
    return any(test(poly, context) for test in tests)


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


def _by_known_equation(poly: Poly, context: Context) -> bool:
    """Atoms that differ in form alone are brought together by an equation that is always true."""
    for atom in poly.atoms:
        if (equation := _uniting(atom, context)) is not None and equation not in context.facts:
            united = context.assuming(equation)
            return (simpler := united.normal(poly.tree)) != poly and is_zero(simpler, united)
    return False


def _uniting(atom: Expr, context: Context) -> Expr | None:
    match atom:
        case Call("exp", (argument,)):
            return _uniting(argument, context)
        case Call("loggamma" | "polygamma", (*_, argument)):
            # With x = 2*u, Gauss's formula relates the values at x and at x/2.
            for monomial, coefficient in read(argument).ordered:
                if isinstance(variable := term_tree(monomial), Sym) and coefficient.denominator > 1:
                    return eq(variable, coefficient.denominator * fresh("_part", context.names | atom.free))
        case Fold("prod", (Loop(index, start, stop, Rel("!=", difference)),), body):
            left_out = solved_for(index, read(difference))
            if left_out is not None and context.holds(Member(left_out, "range", (start, stop))):
                equation = eq(
                    Fold("prod", (Loop(index, start, stop, TRUE),), body),
                    atom * substitute(body, {index.name: left_out}),
                )
                return equation if context.holds(conditions(equation)) else None
    return None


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


def _by_sine(poly: Poly, context: Context) -> bool:
    """A combination of angles is 0 if its sine is, and it is less than half a turn."""
    angles = [atom for atom in poly.atoms if is_call(atom, "atan", "asin")]
    linear = all(len(monomial) == 1 and sum(k for _, k in monomial) == 1 for monomial in poly.terms)
    if not (linear and angles and set(poly.atoms) <= {PI, *angles}):
        return False
    angle = (poly * (1 / common_measure(poly.terms.values()))).tree
    return is_zero(context.normal(call("sin", angle)), context) and context.holds(all_of((angle > -PI, angle < PI)))


def _by_addition_formulas(poly: Poly, context: Context) -> bool:
    """Every sine and cosine is written through those of the smallest angles, whose squares add up to 1."""
    waves = [atom for atom in poly.atoms if is_call(atom, "sin", "cos")]
    multiples: dict[Monomial, list[Rational]] = {}
    for wave in waves:
        for monomial, coefficient in _argument(wave):
            multiples.setdefault(monomial, []).append(coefficient)
    steps = {monomial: common_measure([1, *coefficients]) for monomial, coefficients in multiples.items()}
    if not waves or any(abs(Fraction(k)) > _MOST_MULTIPLE * steps[m] for m, ks in multiples.items() for k in ks):
        return False
    angles = {monomial: term_tree(monomial, step) for monomial, step in steps.items()}
    values = {}
    for wave in waves:
        cosine, sine = Poly.constant(1), Poly({})
        for monomial, coefficient in _argument(wave).ordered:
            c, s = (context.normal(call(name, angles[monomial])) for name in ("cos", "sin"))
            s *= 1 if coefficient > 0 else -1
            for _ in range(abs(int(coefficient / steps[monomial]))):
                cosine, sine = cosine * c - sine * s, sine * c + cosine * s
        values[wave] = sine if is_call(wave, "sin") else cosine
    expanded = Poly.sum(
        reduce(Poly.__mul__, (values[wave] ** int(k) for wave, k in ordered_powers(monomial)), coefficient)
        for monomial, coefficient in poly.collect(values.__contains__).items()
    )
    expanded = numerator(expanded, context)
    for cosine_atom in (atom for atom in expanded.atoms if isinstance(atom, Call) and atom.name == "cos"):
        square = -(context.normal(call("sin", *cosine_atom.args)) ** 2) + 1
        expanded = Poly.sum(
            part * square ** int(k // 2) * Poly.product([(cosine_atom, k % 2)])
            for k, part in expanded.by_powers(cosine_atom).items()
        )
    return not numerator(expanded, context)
