"""Integrals and extremes as atoms of the normal form, with canonical bound names and normal parts."""

from functools import lru_cache
from itertools import count
from typing import cast

from mfproofs.kernel.algebra.canonical_indices import opaque
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.terms.analysis import ANALYTIC, MINUS_OO, Extreme, Integral, Interval, Measure
from mfproofs.terms.probability import Conditioned, Each, Joint
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import OO, Expr, Variable


def known_within(binding: Measure | Variable, context: Context) -> tuple[Expr, ...]:
    """What is known of a bound variable. The ends of an interval are in order only if that is granted."""
    if isinstance(binding, Interval) and binding.is_bounded and context.holds(binding.start <= binding.stop):
        return binding.ascending
    return binding.facts


def canonical(node: Integral | Extreme, context: Context) -> Expr:
    """A term that exists and has the same value, wherever this one exists."""
    taken = context.names | node.free
    names = (name for level in count(_height(node.body) + 1) if (name := f"_m{level}") not in taken)
    stems = [next(names) for _ in node.bindings]
    bindings, body = rebind(cast(tuple[Measure | Variable, ...], node.bindings), node.body, taken, stems)
    normalised = []
    for binding in bindings:
        ends = (end if end in (OO, MINUS_OO) else cancel(context.normal(end)).tree for end in binding.outer)
        inner = (_normal_joint(binding.known, context),) if isinstance(binding, Conditioned) else binding.inner
        normalised.append(type(binding)(binding.index, *ends, *inner))
        for fact in known_within(normalised[-1], context):
            context = context.assuming(fact)
    return node.rebuilt(tuple(normalised), cancel(context.normal(body)).tree)


def _normal_joint(joint: Joint, context: Context) -> Expr:
    def normal(part: Expr) -> Expr:
        return Each(*opaque(part.loops, part.body, context)) if isinstance(part, Each) else context.normal(part).tree

    return joint.map(normal)


@lru_cache(maxsize=1 << 12)
def _height(expr: Expr) -> int:
    """The most names that terms of analysis bind, along any path into a tree."""
    if expr.kinds.isdisjoint(ANALYTIC):
        return 0
    return max(map(_height, expr.children)) + (len(expr.bindings) if isinstance(expr, ANALYTIC) else 0)
