"""Sums of products, multiplied out and compared up to the names of their indices.

That is all that algebra with whole matrices needs, and it is far cheaper than the normal form: no equation is used, and
no factor is looked into. A factor counts as 0 where it is undefined, which changes no tree that is defined.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import count, product
from typing import NamedTuple, cast

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.terms.substitution import rebind, replace
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Fold,
    Loop,
    Member,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    call,
    is_call,
)
from mfproofs.terms.work import spend

_POLYNOMIAL = frozenset((Sym, Num, Add, Neg, Mul))
_NUMERIC = _POLYNOMIAL | {Const, Div, Pow, Call}


class Network(NamedTuple):
    """`scale` times the sum of the product of the `factors`, over indices that run from 0 to their `sizes`."""

    scale: Poly
    sizes: dict[Expr, Expr]
    factors: tuple[Expr, ...]


def networks(expr: Expr, context: Context) -> list[Network]:
    """Terms that add up to the tree. Each sum gets indices of its own, and a delta at one of them is contracted."""
    outer, algebra = expr.free | context.names, context.of(())
    names = (name for k in count() if (name := f"_n{k}") not in outer)

    def is_axis(loop: Loop) -> bool:
        is_fixed = loop.stop.free <= outer and loop.stop.kinds <= _POLYNOMIAL and context.is_whole(loop.stop)
        return is_fixed and loop.start is ZERO and loop.where is TRUE and context.holds(loop.stop >= 0)

    def terms(node: Expr) -> list[Network]:
        match node:
            case Add(parts):
                return [term for part in parts for term in terms(part)]
            case Mul(parts):
                return [reduce(_times, each) for each in product(*map(terms, parts))]
            case Neg(part):
                return terms(Mul((-ONE, part)))
            case Div(above, below) if above is not ONE:
                return terms(Mul((above, Div(ONE, below))))
            case Pow(base, Num(power)) if power == 2:
                return terms(Mul((base, base)))
            case Fold("sum", loops, body):
                loops, body = rebind(loops, body, outer, [next(names) for _ in loops])
                if all(map(is_axis, loops)):
                    sizes: dict[Expr, Expr] = {loop.index: algebra.normal(loop.stop).tree for loop in loops}
                    return [term._replace(sizes=sizes | term.sizes) for term in terms(body)]
        is_number = node.kinds <= _NUMERIC and node.free <= outer and not is_call(node, "delta")
        if is_number and context.holds(conditions(node)):
            return [Network(algebra.normal(node), {}, ())]
        return [Network(Poly.constant(1), {}, (node,))]

    return [_contracted(term, outer, context) for term in terms(expr) if term.scale]


def _times(first: Network, second: Network) -> Network:
    return Network(first.scale * second.scale, first.sizes | second.sizes, first.factors + second.factors)


def _contracted(term: Network, outer: frozenset[str], context: Context) -> Network:
    """A delta that ties a summed index goes. Beside one that stays, its lesser argument stands for the other."""
    scale, sizes, factors = term
    for delta in (factor for factor in factors if is_call(factor, "delta")):
        others, (low, high) = [factor for factor in factors if factor is not delta], _in_order(delta.children)
        for k, x in ((high, low), (low, high)) if isinstance(low, Sym) and isinstance(high, Sym) else ():
            is_inside = k in sizes and x.free <= outer and context.holds(Member(x, "range", (ZERO, sizes[k])))
            if is_inside or sizes.get(k) is sizes.get(x):
                rest = {index: size for index, size in sizes.items() if index is not k or k is x}
                term = _contracted(Network(scale, rest, tuple(replace(f, {k: x}) for f in others)), outer, context)
                return term if k in sizes or k is x else term._replace(factors=(call("delta", x, k), *term.factors))
    return term


def polynomial(term: Network) -> Poly:
    """The term as a product of atoms, one for each connected part. An atom is a sum, perhaps over no index."""
    scale, sizes, factors = term
    spend(40 * len(factors))
    indices = {f: [node for node in f.walk() if node in sizes and node.free <= f.free] for f in factors}
    pattern = {f: (-len(indices[f]), replace(f, dict.fromkeys(indices[f], TRUE)).order) for f in factors}
    waiting = sorted(factors, key=pattern.__getitem__)

    def part_from(start: Expr) -> tuple[Expr, list[Expr]]:
        """The sum of the factors that one is connected with. Its indices are named in the order they are reached."""
        reached = list(indices[start])
        for k in reached:
            reached += dict.fromkeys(j for f in waiting if k in indices[f] for j in indices[f] if j not in reached)
        members = [f for f in waiting if set(indices[f]).intersection(reached)] or [start]
        loops = tuple(Loop(cast(Sym, k), ZERO, sizes[k], TRUE) for k in reached)
        loops, body = rebind(loops, Mul(tuple(members)), (), [f"_c{place}" for place in range(len(loops))])
        return Fold("sum", loops, Mul(_in_order(body.children))), members

    while waiting:
        parts = dict(part_from(start) for start in waiting if pattern[start] == pattern[waiting[0]])
        scale *= Poly.atom(atom := _in_order(parts)[0])
        for member in parts[atom]:
            waiting.remove(member)
    return reduce(Poly.__mul__, (read(sizes[k]) for k in sizes if all(k not in ks for ks in indices.values())), scale)


def _in_order(trees: Iterable[Expr]) -> tuple[Expr, ...]:
    return tuple(sorted(trees, key=lambda tree: tree.order))
