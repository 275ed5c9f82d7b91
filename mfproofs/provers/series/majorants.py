"""Terms that may bound those of a series up to a constant factor, and whose own series may have a closed form.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> [to_text(each) for each in simpler_terms(read("g**k*r[k]", "k in integers", statement=False).claim, Sym("k"))]
['g**k']
"""

from collections.abc import Iterator
from itertools import islice

from mfproofs.provers.series.reading import has_unknowns
from mfproofs.terms.substitution import replace
from mfproofs.terms.tree import ONE, Add, Call, Div, Expr, Mul, Neg, Sym, is_call, mul

SLOW = ("log", "loggamma", "digamma", "sqrt", "xlogy")
"""The functions that grow, but no faster than the index, or than its square if they come from gamma."""

_AS_GAMMA = ("loggamma", "gamma", "factorial", "binomial")
_MOST_TERMS = 8


def simpler_terms(summand: Expr, k: Sym) -> Iterator[Expr]:
    """The term without its unknown factors. If it has none, it is made simpler in one place."""
    factors = [part for part in _factors(summand) if k.name in part.free]
    explicit = [part for part in factors if not has_unknowns(part, k)]
    variants = [mul(explicit)] if explicit != factors else _variants(explicit, k)
    return islice((each for each in dict.fromkeys(variants) if k.name in each.free), _MOST_TERMS)


def _factors(tree: Expr) -> list[Expr]:
    match tree:
        case Neg(operand):
            return _factors(operand)
        case Mul(parts):
            return [factor for part in parts for factor in _factors(part)]
        case Div(above, below):
            return [*_factors(above), *(ONE / factor for factor in _factors(below))]
    return [tree]


def _variants(factors: list[Expr], k: Sym) -> Iterator[Expr]:
    """A factor is left out, a slow one gives way to a power of the index, or a sum or a function to a part."""
    for place, factor in enumerate(factors):
        others = mul((*factors[:place], *factors[place + 1 :]))
        if is_call(factor, *SLOW):
            yield others * k ** (2 if any(is_call(node, *_AS_GAMMA) for node in factor.walk()) else 1)
        else:
            yield others
    whole = mul(factors)
    for node in (node for node in whole.walk() if isinstance(node, (Add, Call))):
        yield from (replace(whole, {node: part}) for part in node.children if k.name in part.free)
