"""Normal forms of sums, products, maxima and minima: their ranges, and what moves out of them.

A range of known length is written out. Any other is brought to `range(n)` where the terms allow it, by taking terms
off its ends or by turning a bound such as `range(i + 1, n)` into a condition.
"""

from collections.abc import Iterable
from functools import reduce
from math import floor

from mfproofs.kernel.algebra.axes import parts_of
from mfproofs.kernel.algebra.canonical_indices import opaque, opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.factoring import factor, power
from mfproofs.kernel.algebra.indicators import shielded
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.algebra.rewriting import rewritten
from mfproofs.kernel.algebra.sums import summed
from mfproofs.terms.functions import exp, log
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Call,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    MatrixOp,
    Member,
    Num,
    Pow,
    Sym,
    all_of,
    lift,
    ne,
)
from mfproofs.terms.unrolling import joined, term_at, unrolled

MOST_WRITTEN_OUT = 500
_MOST_END_TERMS = 4


def fold(expr: Fold, context: Context) -> Poly:
    if expr.kind in ("max", "min"):
        return _extreme(expr, context)
    (loop, *inner), body = opened(expr.loops, expr.body, context)
    body = Fold(expr.kind, tuple(inner), body) if inner else body
    loop = Loop(loop.index, context.normal(loop.start).tree, context.normal(loop.stop).tree, loop.where)
    if (simpler := _on_a_plainer_range(Fold(expr.kind, (loop,), body), context)) is not None:
        return context.normal(simpler)
    return _sum(loop, body, context) if expr.kind == "sum" else _product(loop, body, context)


def _on_a_plainer_range(expr: Fold, context: Context) -> Expr | None:
    [loop] = expr.loops
    start, stop = context.normal(loop.start), context.normal(loop.stop)

    def over(low: Expr, high: Expr, where: Expr = loop.where) -> Expr:
        return Fold(expr.kind, (Loop(loop.index, low, high, where),), expr.body)

    if (length := (stop - start).number) is not None:
        return unrolled(expr, int(length)) if length <= MOST_WRITTEN_OUT else None
    if expr.kind == "sum" and (parts := parts_of(expr, context)):
        return joined("sum", [*parts])
    if expr.kind == "sum" and (closed := context.simplified(expr)):
        return closed
    if _runs_backwards(loop, expr.body, context):
        mirrored = term_at(expr, loop.start + loop.stop - 1 - loop.index)
        return Fold(expr.kind, (Loop(loop.index, loop.start, loop.stop, TRUE),), mirrored)
    if expr.kind == "sum" and (wider := _enclosing_range(loop, context)):
        return over(*wider, all_of((loop.index >= loop.start, loop.index < loop.stop, loop.where)))
    if 1 <= stop.offset <= _MOST_END_TERMS and context.holds(loop.stop > loop.start):
        return joined(expr.kind, [over(loop.start, loop.stop - 1), term_at(expr, loop.stop - 1)])
    if expr.kind == "sum" and context.holds(loop.stop >= loop.start):
        if -_MOST_END_TERMS <= stop.offset < 0 and context.holds(conditions(extra := term_at(expr, loop.stop))):
            return over(loop.start, loop.stop + 1) - extra
        if 1 <= start.offset <= _MOST_END_TERMS and context.holds(conditions(extra := term_at(expr, loop.start - 1))):
            return over(loop.start - 1, loop.stop) - extra
    return None


def _runs_backwards(loop: Loop, body: Expr, context: Context) -> bool:
    """Whether the body reads arrays by the loop's index, and always from the far end."""
    indices = {index for node in body.walk() if isinstance(node, Index) for index in node.indices}
    running = [index for index in indices if loop.index.name in index.free]
    if not running or loop.index in running:
        return False
    return all(
        context.under([loop]).normal(index).by_powers(loop.index).get(1) == Poly.constant(-1) for index in running
    )


def _enclosing_range(loop: Loop, context: Context) -> tuple[Expr, Expr] | None:
    """A range that holds the loop's, taken from an index that one of the loop's bounds names."""
    for fact in context.facts:
        match fact:
            case Member(Sym(name), "range", (low, high)) if name in loop.start.free | loop.stop.free:
                if name in context.normal(high - low).free:
                    continue  # an equation writes this range through its own index, so widening would never end
                low = low if name in loop.start.free else loop.start
                high = high if name in loop.stop.free else loop.stop
                if context.holds(all_of((low <= loop.start, loop.stop <= high))):
                    return low, high
    return None


def _sum(loop: Loop, body: Expr, context: Context) -> Poly:
    whole_range = Loop(loop.index, loop.start, loop.stop, TRUE)
    summand = context.under([whole_range]).normal(body if loop.where is TRUE else If(loop.where, body, ZERO))
    if MatrixOp in body.kinds and (parts := parts_of(Fold("sum", (whole_range,), summand.tree), context)):
        return Poly.sum(map(context.normal, parts))
    nonempty = loop.stop > loop.start
    terms = []
    for monomial, coefficient in summand.collect(lambda atom: loop.index.name in atom.free).items():
        if not context.holds(nonempty):
            # A factor may be undefined where there is no term at all, as 1/(n - 1) is under range(n - 1).
            coefficient = shielded(coefficient, nonempty, Poly.constant(1), context)
        terms.append(coefficient * summed((whole_range,), monomial, context))
    return Poly.sum(terms)


def _product(loop: Loop, body: Expr, context: Context) -> Poly:
    inside = context.under([loop])
    if (special := _singled_out(loop, inside.normal(body), context)) is not None:
        others = Loop(loop.index, loop.start, loop.stop, ne(loop.index, special))
        return context.normal(substitute(body, {loop.index.name: special}) * Fold("prod", (others,), body))
    coefficient, powers = factor(inside.normal(body))
    how_many = Fold("sum", (loop,), ONE)
    parts = [context.normal(Pow(lift(coefficient), how_many))]
    for atom, exponent in powers:
        tree = term_tree(frozenset({(atom, exponent)}))
        if loop.index.name not in atom.free and context.holds(conditions(tree)):
            parts.append(context.normal(Pow(tree, how_many)))
        elif inside.holds(atom > 0):
            parts.append(context.normal(exp(Fold("sum", (loop,), log(tree)))))
        elif inside.holds(atom < 0):
            size = exp(exponent * Fold("sum", (loop,), log(-atom)))
            parts.append(context.normal((-ONE) ** (exponent * how_many) * size))
        else:
            whole_part = floor(exponent) if exponent.denominator == 1 else 1
            base = atom if exponent.denominator == 1 else tree
            parts.append(power(_plain_product(loop, base, context), whole_part))
    return reduce(Poly.__mul__, parts)


def _singled_out(loop: Loop, factor_form: Poly, context: Context) -> Expr | None:
    """A value in a whole range at which a delta makes the factor differ from the others."""
    for atom in factor_form.atoms if loop.where is TRUE else ():
        if isinstance(atom, Call) and atom.name == "delta" and loop.index in atom.args:
            value = next(end for end in atom.args if end is not loop.index)
            if loop.index.name not in value.free and context.evident(Member(value, "range", (loop.start, loop.stop))):
                return value
    return None


def _plain_product(loop: Loop, body: Expr, context: Context) -> Poly:
    """A product as an atom. One that leaves out a nonzero factor is the whole product over that factor."""
    for left_out in _left_out(loop):
        missing = substitute(body, {loop.index.name: left_out})
        present = Member(left_out, "range", (loop.start, loop.stop))
        if context.holds(all_of((present, conditions(missing), ne(missing, 0)))):
            return context.normal(Fold("prod", (Loop(loop.index, loop.start, loop.stop, TRUE),), body) / missing)
    return rewritten(Fold("prod", *opaque((loop,), body, context)), context)


def _left_out(loop: Loop) -> Iterable[Expr]:
    others = map(Sym, sorted(loop.where.free - {loop.index.name}))
    return (other for other in others if loop.where in (ne(loop.index, other), ne(other, loop.index)))


def _extreme(expr: Fold, context: Context) -> Poly:
    """A maximum or a minimum: written out if it is short, and else an atom, less the terms free of its indices."""
    loops, body = opened(expr.loops, expr.body, context)
    match loops[0], context.normal(loops[0].stop - loops[0].start).tree:
        case Loop(where=where), Num(length) if 1 <= length <= 8 and len(loops) == 1 and where is TRUE:
            return context.normal(unrolled(expr, int(length)))
    indices = {loop.index.name for loop in loops}
    value = context.under(loops).normal(body)
    varying = Poly({monomial: c for monomial, c in value if any(atom.free & indices for atom, _ in monomial)})
    if not varying:
        return value
    scale, varying_part = varying.primitive()
    kind = expr.kind if scale > 0 else "min" if expr.kind == "max" else "max"
    return value - varying + Poly.atom(Fold(kind, *opaque(loops, varying_part.tree, context))) * scale
