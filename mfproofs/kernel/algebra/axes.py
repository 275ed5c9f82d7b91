"""Axes that are made of others: of `p` copies of one, as in `kron` and `vec`, or of parts, as in `block`.

An index into one shows as `floor(k/q)`, or in the test of a choice between parts. A sum or an `all` over such an axis
is one over pairs, or one over each part.
"""

from collections.abc import Callable
from functools import lru_cache

from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.substitution import fresh, replace, substitute
from mfproofs.terms.tree import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Add,
    And,
    Array,
    Binder,
    Call,
    Expr,
    Fold,
    If,
    Loop,
    Rel,
    Sym,
    call,
    whole,
)
from mfproofs.terms.unrolling import joined
from mfproofs.terms.work import spend

Part = tuple[tuple[Loop, ...], Expr]


def divided(index: Expr, length: Expr) -> tuple[Expr, Expr]:
    """The quotient and the remainder."""
    quotient = call("floor", index / bare(length))
    return (index, ZERO) if length is ONE else (quotient, index - bare(length) * quotient)


def beyond(index: Expr, length: Expr) -> tuple[Expr, Expr]:
    """The test that an index is in the first part, and its place in the second. No typed test is an `And` of one."""
    return And((index < length,)), Add((index, -length))


def apart(expr: Expr, context: Context) -> Expr:
    """An equal tree, with each such axis taken apart. Whole matrices stay as they are."""
    if isinstance(expr, Fold) and expr.kind in ("sum", "all") and (parts := parts_of(expr, context)):
        return joined(expr.kind, [apart(part, context) for part in parts])
    is_done = Fold not in expr.kinds or isinstance(expr, Array) or _binds_any(expr, context.names)
    return expr if is_done else expr.map(lambda child: apart(child, context))


def parts_of(fold: Fold, context: Context) -> list[Fold]:
    """Folds that make up a sum or an `all`, with one axis taken apart. There are none if it has no such axis."""
    if marks(fold.body) and all(loop.start is ZERO and loop.where is TRUE for loop in fold.loops):
        spend(2 * fold.size)
        loops, body = opened(fold.loops, fold.body, context)
        for mark in sorted(marks(body), key=lambda mark: mark.order):
            for place, loop in enumerate(loops):
                if loop.index.name in mark.free and (parts := _parts(loop, mark, body, loops, context)):
                    return [Fold(fold.kind, (*loops[:place], *own, *loops[place + 1 :]), term) for own, term in parts]
    return []


@lru_cache(maxsize=1 << 14)
def marks(expr: Expr) -> frozenset[Expr]:
    """The quotients, and the tests between parts, in whose place a value can be put."""
    is_mark = (isinstance(expr, And) and len(expr.parts) == 1) or (isinstance(expr, Call) and expr.name == "floor")
    inner = (mark for child in expr.children for mark in marks(child) if mark.free <= expr.free)
    return frozenset((*inner, *[expr] * is_mark))


def _parts(loop: Loop, mark: Expr, body: Expr, loops: tuple[Loop, ...], context: Context) -> list[Part]:
    k, indices = loop.index, free_in(*indices_of(loops))

    def are_sizes(*lengths: Expr) -> bool:
        needs = (part for length in lengths for part in (conditions(length), whole(length), length >= 0))
        return indices.isdisjoint(free_in(*lengths, *(each.stop for each in loops))) and all(map(context.holds, needs))

    def in_parts(x: Expr, y: Expr) -> Expr:
        (is_early, x_later), (is_other_early, y_later) = beyond(x, n), beyond(y, n)
        later = If(is_other_early, ZERO, call("delta", x_later, y_later))
        return If(is_early, If(is_other_early, call("delta", x, y), ZERO), later)

    def in_pairs(x: Expr, y: Expr) -> Expr:
        outer, inner = zip(divided(x, n), divided(y, n), strict=True)
        return call("delta", *outer) * call("delta", *inner)

    match mark:
        case And((Rel("<", left, right),)) if are_sizes(n := context.normal(right - left + k).tree):
            if are_sizes(m := context.normal(loop.stop - n).tree):
                body, (test, place) = _with_deltas(body, k, n, in_parts), beyond(k, n)
                first = _chosen(replace(body, {mark: TRUE, test: TRUE}))
                second = _chosen(replace(body, {mark: FALSE, test: FALSE, place: k, k: n + k}))
                return [((Loop(k, ZERO, n, TRUE),), first), ((Loop(k, ZERO, m, TRUE),), second)]
        case Call(_, (ratio,)) if are_sizes(n := context.normal(1 / substitute(ratio, {k.name: ONE})).tree):
            is_quotient = context.holds(n > 0) and context.is_zero(ratio * n - k)
            if is_quotient and are_sizes(m := cancel(context.normal(loop.stop / n)).tree):
                j, (quotient, remainder) = fresh(k.name, indices | body.free | context.names), divided(k, n)
                term = replace(_with_deltas(body, k, n, in_pairs), {mark: k, quotient: k, remainder: j, k: k * n + j})
                return [((Loop(k, ZERO, m, TRUE), Loop(j, ZERO, n, TRUE)), term)]
    return []


def _with_deltas(expr: Expr, index: Expr, length: Expr, form: Callable[[Expr, Expr], Expr]) -> Expr:
    """The tree with each delta at the index in an equal form, wherever no binder would capture a name of `length`."""
    if isinstance(expr, Call) and expr.name == "delta" and index in expr.args:
        return form(*expr.args)
    is_parted = isinstance(expr, If) and expr.test is beyond(index, length)[0] and expr.then.kinds <= {Call, Sym}
    is_done = is_parted or _binds_any(expr, length.free) or not index.free <= expr.free
    return expr if is_done else expr.map(lambda child: _with_deltas(child, index, length, form))


def _chosen(expr: Expr) -> Expr:
    if isinstance(expr, If) and expr.test in (TRUE, FALSE):
        return _chosen(expr.then if expr.test is TRUE else expr.otherwise)
    return expr.map(_chosen) if If in expr.kinds else expr


def _binds_any(expr: Expr, names: frozenset[str]) -> bool:
    return isinstance(expr, Binder) and any(binding.index.name in names for binding in expr.bindings)
