"""A short tree for a polynomial: factored where that pays, and else parted into pieces that factor.

This is presentation only. Whoever shows the result checks it against the normal form first.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from mfproofs.kernel.algebra.factoring import factor
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, Rational, ordered_powers, read, term_tree
from mfproofs.terms.tree import (
    ONE,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    Index,
    MatrixOp,
    Mul,
    Named,
    Neg,
    Num,
    Pow,
    add,
    call,
    mul,
)
from mfproofs.terms.work import spend

_MOST_DENOMINATORS = 8
_MOST_TERMS_SEARCHED = 24


@lru_cache(maxsize=1 << 14)
def weight(expr: Expr) -> float:
    """About how long a tree is to read. A defined name counts as written, and a nameless wrapper as its content."""
    match expr:
        case Named("", body=body):
            return weight(body)
        case Named(args=args):
            return 1 + sum(map(weight, args))
        case Neg(operand):
            return 0.3 + weight(operand)
        case Pow() | MatrixOp("outer" | "diag" | "ones" | "transpose"):
            return 1.6 + sum(map(weight, expr.children))
        case Num(value):
            return 1 if value.denominator == 1 else 1.5
        case Fold(_, loops, body):
            return weight(body) + sum(3 + weight(loop.where) for loop in loops)
        case Add(parts) | Mul(parts):
            return 0.5 * len(parts) + sum(map(weight, parts))
    return 1 + sum(map(weight, expr.children))


def whole_atom(expr: Expr) -> Poly:
    """A tree as one atom, in a nameless wrapper that keeps the polynomial's arithmetic from looking into it."""
    if isinstance(expr, Num):
        return Poly.constant(expr.value)
    return Poly.atom(expr if isinstance(expr, Named) else Named("", "", (), expr))


def shortest(*trees: Expr) -> Expr:
    return min(trees, key=weight)


@lru_cache(maxsize=1 << 12)
def compact(poly: Poly) -> Expr:
    """
    >>> from mfproofs.language.text import to_text
    >>> from mfproofs.terms.tree import Sym
    >>> x, y = Poly.atom(Sym("x")), Poly.atom(Sym("y"))
    >>> to_text(compact((x - y) ** 2))
    '(x - y)**2'
    """
    spend(50 + 10 * len(poly))
    if len(poly) <= 1:
        return add(product_tree(coefficient, ordered_powers(monomial)) for monomial, coefficient in poly)
    if (merged := _one_logarithm(poly)) is not None:
        return merged
    options = [signed_sum(compact(Poly({monomial: c})) for monomial, c in poly.ordered)]
    if sum(isinstance(atom, Add) for atom in poly.atoms) > _MOST_DENOMINATORS:
        return options[0]
    coefficient, powers = factor(poly)
    if (
        len(powers) != 1
        or powers[0][1] != 1
        or (coefficient not in (1, -1) and read(powers[0][0]) * coefficient == poly)
    ):
        options.append(product_tree(coefficient, list(powers)))
    if len(options) == 1 or any(exponent < 0 for _, exponent in powers):
        for parts in _partitions(poly):
            options.append(signed_sum(map(compact, parts)))
            if len(poly) > _MOST_TERMS_SEARCHED:
                break
    return shortest(*options)


def signed_sum(terms: Iterable[Expr]) -> Expr:
    """The sum, with a number last and a positive term first."""
    flat = add(terms)
    if not isinstance(flat, Add):
        return flat
    ordered = sorted(flat.terms, key=lambda term: isinstance(term, Num))
    first = next((term for term in ordered if not is_negative(term)), ordered[0])
    ordered.remove(first)
    return Add((first, *ordered))


def is_negative(term: Expr) -> bool:
    """Whether a term is written with a minus sign in front."""
    match term:
        case Num(value):
            return value < 0
        case Mul((first, *_)) | Div(first):
            return is_negative(first)
    return isinstance(term, Neg)


def product_tree(coefficient: Rational, powers: list[tuple[Expr, Rational]]) -> Expr:
    """A product as one fraction, with its differences turned so that it needs no minus sign if it can do without."""
    powers = sorted(powers, key=lambda power: (isinstance(power[0], Add), weight(power[0])))
    turnable = [atom for atom, exponent in powers if exponent % 2 == 1 and _is_turnable(atom)]
    turned = {atom for atom in turnable if max(read(atom).ordered, key=lambda term: weight(term_tree(term[0])))[1] < 0}
    if turnable and (coefficient < 0) != len(turned) % 2:
        turned ^= {turnable[-1]}
    above: list[Expr] = []
    below: list[Expr] = []
    for atom, exponent in powers:
        if isinstance(atom, Add):
            tree = compact(-read(atom) if atom in turned else read(atom)) ** max(exponent, -exponent)
        else:
            tree = term_tree(frozenset({(atom, max(exponent, -exponent))}))
        (above if exponent > 0 else below).append(tree)
    size = max(coefficient, -coefficient)
    tree = mul((size.numerator, *above)) / mul((size.denominator, *below))
    return -tree if (coefficient < 0) != len(turned) % 2 else tree


def _is_turnable(atom: Expr) -> bool:
    """Whether a factor is a difference that reads as well the other way round. `1 - p` does not."""
    if not isinstance(atom, Add):
        return False
    coefficients = [coefficient for _, coefficient in read(atom).ordered]
    return min(coefficients) < 0 and not (read(atom).offset and coefficients == [1, -1])


def _one_logarithm(poly: Poly) -> Expr | None:
    """A signed sum of logarithms as one, or as a logit."""
    sides: dict[Rational, list[Expr]] = {1: [], -1: []}
    for monomial, coefficient in poly.ordered:
        match term_tree(monomial):
            case Call("log", (argument,)) if coefficient in sides:
                sides[coefficient].append(argument)
            case _:
                return None
    if not sides[1]:
        return -call("log", mul(sides[-1]))
    if len(poly) == 2 and sides[-1] and read(sides[1][0]) + read(sides[-1][0]) == Poly.constant(1):
        probability = shortest(sides[1][0], sides[-1][0])
        return call("logit", probability) if probability is sides[1][0] else -call("logit", probability)
    return call("log", mul(sides[1]) / (mul(sides[-1]) if sides[-1] else ONE))


def _partitions(poly: Poly) -> Iterator[list[Poly]]:
    """Ways to write the polynomial as a sum of fewer pieces than it has terms."""
    frequent = Counter(atom for monomial, _ in poly.ordered for atom, _ in ordered_powers(monomial))
    common = next((atom for atom, count in frequent.most_common() if count < len(poly)), None)
    keys: list[Callable[[Monomial], object]] = [
        lambda monomial: frozenset(power for power in monomial if power[1] < 0),
        lambda monomial: any(atom is common for atom, _ in monomial),
    ]
    ways = [_by_coefficient(poly, kind) for kind in (_is_function, lambda atom: Index in atom.kinds)]
    ways += [_by_key(poly, key) for key in keys]
    return (list(way) for way in dict.fromkeys(map(tuple, ways)) if 1 < len(way) < len(poly))


def _is_function(atom: Expr) -> bool:
    return isinstance(atom, (Call, Named, Fold))


def _by_key(poly: Poly, key: Callable[[Monomial], object]) -> list[Poly]:
    groups: dict[object, dict[Monomial, Rational]] = {}
    for monomial, coefficient in poly.ordered:
        groups.setdefault(key(monomial), {})[monomial] = coefficient
    return [Poly(terms) for terms in groups.values()]


def _by_coefficient(poly: Poly, chosen: Callable[[Expr], bool]) -> list[Poly]:
    """The terms grouped so that monomials in the chosen atoms whose coefficients are proportional come together."""
    shapes = {monomial: part.primitive()[1] for monomial, part in poly.collect(chosen).items()}
    return _by_key(poly, lambda monomial: shapes[frozenset(power for power in monomial if chosen(power[0]))])
