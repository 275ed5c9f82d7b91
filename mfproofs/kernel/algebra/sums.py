"""The sum of one monomial over independent ranges, as a polynomial in canonical atoms.

Inner sums are merged into the outer one, deltas are contracted, and indices that do not meet are parted. Then each
connected sum is simplified by what is known of it, or else labelled as an atom.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations

from flint import fmpq_poly

from mfproofs.kernel.algebra.canonical_indices import labelled, opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, monomial_order, ordered_powers, read, term_tree
from mfproofs.kernel.algebra.rewriting import reduced, rewritten
from mfproofs.terms.substitution import replace, substitute
from mfproofs.terms.tree import ZERO, Add, Call, Expr, Fold, If, Loop, MatrixOp, Member, add
from mfproofs.terms.work import spend

Loops = tuple[Loop, ...]


@lru_cache(maxsize=1 << 12)
def summed(loops: Loops, monomial: Monomial, context: Context) -> Poly:
    """The sum of a monomial that is in normal form inside the loops, and whose atoms all involve their indices."""
    spend(60)
    for step in (_contracted, _divided, _merged, _parted, _by_closed_form, _by_inverse, _by_inner_sum):
        if (result := step(loops, monomial, context)) is not None:
            return result
    atom = labelled(loops, monomial, context)
    if atom and (simpler := context.simplified(atom.atoms[0])):
        return context.normal(replace(atom.tree, {atom.atoms[0]: simpler}))
    return _rewritten(atom, context)


def solved_for(index: Expr, difference: Poly) -> Expr | None:
    """The value of an index at which a polynomial vanishes, if the index has the coefficient 1 or -1 there."""
    slope = difference.terms.get(frozenset({(index, 1)}))
    if slope not in (1, -1):
        return None
    value = Poly.atom(index) - difference * slope
    return None if any(index in atom.walk() for atom in value.atoms) else value.tree


def _total(loops: Loops, summand: Poly, context: Context) -> Poly:
    indices = {loop.index.name for loop in loops}
    parts = reduced(summand, context.under(loops)).collect(lambda atom: bool(atom.free & indices))
    return Poly.sum(coefficient * summed(loops, monomial, context) for monomial, coefficient in parts.items())


def _over(loops: Loops, body: Expr, context: Context) -> Poly:
    summand = context.under(loops).normal(body)
    return _total(loops, summand, context) if loops else summand


def _without(loops: Loops, *dropped: Loop) -> Loops:
    return tuple(loop for loop in loops if loop not in dropped)


def _touching(monomial: Monomial, *loops: Loop) -> Monomial:
    return frozenset(power for power in monomial if any(loop.index.name in power[0].free for loop in loops))


def _contracted(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """A delta that fixes an index leaves one term, provided that its value lies in the range."""
    for atom, exponent in ordered_powers(monomial):
        if isinstance(atom, Call) and atom.name == "delta" and exponent > 0:
            for loop in loops:
                if (value := solved_for(loop.index, read(atom.args[0]) - read(atom.args[1]))) is not None:
                    term = substitute(term_tree(monomial - {(atom, exponent)}), {loop.index.name: value})
                    present = Member(value, "range", (loop.start, loop.stop))
                    return _over(_without(loops, loop), If(present, term, ZERO), context)
    return None


def _divided(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """Long division by a denominator, so that `x/(1 + x)` and `1 - 1/(1 + x)` have one sum."""
    quotient = _long_division(monomial, frozenset(loop.index.name for loop in loops))
    return None if quotient is None else _total(loops, quotient, context)


def _long_division(monomial: Monomial, indices: frozenset[str]) -> Poly | None:
    exponents = dict(monomial)
    for denominator, exponent in ordered_powers(monomial):
        if isinstance(denominator, Add) and exponent < 0:
            divisor = read(denominator)
            running = (term for term in divisor if any(atom.free & indices for atom, _ in term[0]))
            lead, scale = max(running, key=lambda term: monomial_order(term[0]), default=(frozenset(), 0))
            if lead and all(exponents.get(atom, 0) >= k for atom, k in lead):
                cofactor = Poly.product((atom, k - dict(lead).get(atom, 0)) for atom, k in monomial)
                cancelled = cofactor * Poly({frozenset({(denominator, 1)}): 1})
                return (cancelled - cofactor * (divisor - Poly({lead: scale}))) * (1 / Fraction(scale))
    return None


def _merged(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """A sum among the factors joins the outer loops, unless its range depends on them."""
    indices = {loop.index.name for loop in loops}
    for atom, exponent in ordered_powers(monomial):
        if isinstance(atom, Fold) and atom.kind == "sum" and exponent > 0:
            if any(indices & (loop.start.free | loop.stop.free) for loop in atom.loops):
                continue
            inner, body = opened(atom.loops, atom.body, context.under(loops))
            others = Poly.product((other, k - (other is atom)) for other, k in monomial)
            return _total(loops + inner, others * context.under(loops + inner).normal(body), context)
    return None


def _parted(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """Groups of indices that share no factor are summed apart."""
    group = _component(loops, monomial)
    if len(group) == len(loops) or not all(context.holds(loop.stop > loop.start) for loop in loops):
        return None
    parts = (summed(part, _touching(monomial, *part), context) for part in (group, _without(loops, *group)))
    return reduce(Poly.__mul__, parts)


def _component(loops: Loops, monomial: Monomial) -> Loops:
    group = loops[:1]
    while True:
        reached = frozenset().union(*(atom.free for atom, _ in _touching(monomial, *group)))
        grown = tuple(loop for loop in loops if loop in group or loop.index.name in reached)
        if grown == group:
            return group
        group = grown


def _by_closed_form(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """Faulhaber's formula sums a power of an index, also on either side of one `sign(index - value)`."""
    for loop in loops:
        own = dict(_touching(monomial, loop))
        degree = own.pop(loop.index, 0)
        if degree < 0 or len(own) > 1:
            continue
        others, start, stop = _without(loops, loop), loop.start, loop.stop
        match list(own.items()):
            case []:
                total: Expr = If(stop >= start, _power_sum(int(degree), start, stop), ZERO)
                if not context.holds(stop > start) and others:
                    continue
            case [(Call("sign", (argument,)), 1)] if (value := solved_for(loop.index, read(argument))) is not None:
                if not context.under(others).holds(Member(value, "range", (start, stop))):
                    continue
                total = _power_sum(int(degree), value + 1, stop) - _power_sum(int(degree), start, value)
                total *= read(argument).terms[frozenset({(loop.index, 1)})]
            case _:
                continue
        return _over(others, total * term_tree(monomial - _touching(monomial, loop)), context)
    return None


def _power_sum(degree: int, start: Expr, stop: Expr) -> Expr:
    spend(20 * degree**2)
    bernoulli = [Fraction(int(c.p), int(c.q)) for c in fmpq_poly.bernoulli_poly(degree + 1).coeffs()]
    return add(c * (stop**k - start**k) for k, c in enumerate(bernoulli) if c and k) / (degree + 1)


def _by_inverse(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    total = Fold("sum", loops, term_tree(monomial))
    shorter = context.simplified(total) if MatrixOp in total.kinds else None
    return None if shorter is None else context.normal(shorter)


def _by_inner_sum(loops: Loops, monomial: Monomial, context: Context) -> Poly | None:
    """The sum over some of the indices may be one that a rule knows, or that stands in a denominator."""
    known = [rule.atom for rule in context.rewrites]
    known += [part for atom, exponent in monomial if exponent < 0 for part in read(atom).atoms]
    sizes = {len(atom.loops) for atom in known if isinstance(atom, Fold)}
    for inner in _connected_groups(loops, monomial, sizes):
        outer, own = _without(loops, *inner), _touching(monomial, *inner)
        inside = context.under(outer)
        if not any(isinstance(atom, Fold) and _fits(atom, own) for atom in known):
            continue
        part = labelled(inner, own, inside)
        value = _rewritten(part, inside)
        summand = Poly({monomial - own: 1}) * value
        if value != part or not set(part.atoms) <= set(summand.atoms):
            return _total(outer, summand, context)
        for term, scale in summand:
            quotient = _long_division(term, frozenset(loop.index.name for loop in outer))
            if quotient is not None:
                return _total(outer, quotient * scale, context)
    return None


def _fits(atom: Fold, monomial: Monomial) -> bool:
    return len(next(iter(read(atom.body).terms), ())) == len(monomial)


def _connected_groups(loops: Loops, monomial: Monomial, sizes: set[int]) -> Iterator[Loops]:
    for size in sorted(sizes.intersection(range(len(loops)))):
        yield from (group for group in combinations(loops, size) if _component(group, monomial) == group)


def _rewritten(signed_atom: Poly, context: Context) -> Poly:
    def relabel(instance: Expr) -> Poly:
        assert isinstance(instance, Fold)
        loops, body = opened(instance.loops, instance.body, context)
        summand = context.under(loops).normal(body)
        if instance.kind != "sum" or len(summand) != 1:
            return Poly({})
        [(monomial, scale)] = summand
        return labelled(loops, monomial, context) * scale

    return Poly.sum(rewritten(term_tree(atom), context, relabel) * scale for atom, scale in signed_atom)
