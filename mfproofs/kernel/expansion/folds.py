"""Sums and products that depend on the variable, through their terms or through their number of terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import factorial
from typing import TYPE_CHECKING

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.canonical_indices import opened
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.folds import MOST_WRITTEN_OUT
from mfproofs.kernel.algebra.polynomial import Poly, read
from mfproofs.kernel.algebra.smoothness import smooth
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.expansion.special import Y, at
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import TRUE, ZERO, Call, Expr, Fold, If, Loop, MatrixOp, Sym, all_of, call, eq
from mfproofs.terms.unrolling import unrolled
from mfproofs.theories.functions import function_named

if TYPE_CHECKING:
    from mfproofs.kernel.expansion.expander import Expander

_SUMMED_TERMS = 4


def written_out(expander: Expander, fold: Fold) -> Expr | None:
    """A fold whose first range is short and concrete, term by term."""
    loop = fold.loops[0]
    length = expander.scope.normal(loop.stop - loop.start).number
    if length is None or length > MOST_WRITTEN_OUT or fold.kind in ("max", "min"):
        return None
    return unrolled(fold, int(length))


def holds_for_each(expander: Expander, statement: Fold) -> bool:
    """True only if an `all` holds for large `T`. Over a fixed range, it is enough that each instance comes to hold."""
    if any(map(expander.varies, statement.loops)) or expander.varies(substitute(statement, {T.name: ZERO})):
        return False
    loops, body = opened(statement.loops, statement.body, expander.scope)
    with suppress(Unsupported):
        return expander.assuming(fact for loop in loops for fact in loop.facts).is_true(body)
    return False


def unfolded(expander: Expander, fold: Fold) -> Expr:
    """A tree that equals the fold for large `T`, and is a step nearer to a germ."""
    is_fixed = not any(map(expander.varies, fold.loops))
    if simpler := written_out(expander, fold) or (termwise(expander, fold) if is_fixed else None):
        return simpler
    if fold not in expander.normal_folds:
        simpler = expander.scope.normal(fold).tree
        expander.normal_folds.update(node for node in simpler.walk() if isinstance(node, Fold))
        return simpler
    match opened(fold.loops, fold.body, expander.scope):
        case [loop], term if fold.kind == "sum" and not is_fixed and loop.where is TRUE:
            if expander.is_true(loop.stop >= loop.start):
                return _telescoped(expander, loop, term) or _approximated(expander, loop, term)
    raise Unsupported("no expansion is known of this sum, product or extreme")


def termwise(expander: Expander, expr: Expr) -> Expr | None:
    """A fold or a matrix form of a fixed size, by Taylor's series, if it is analytic in `1/T` at 0."""
    function = expander.scope.normal(substitute(expr, {T.name: 1 / Y})).tree
    if not _is_analytic(expander, function):
        return None
    tame = expander.tame(function, (*expander.facts, smooth(function, Y)))
    return expander.alias(expander.germs.tame(tame, expander.germ(1 / T)))


def to_first_order(expander: Expander, determinant: Expr, matrix: Expr) -> Expr | None:
    """A determinant as its limit plus `O(1/T)`, if the entries are analytic in `1/T` at 0. It may be singular there."""
    entries = expander.scope.normal(substitute(matrix, {T.name: 1 / Y})).tree
    if not _is_analytic(expander, entries):
        return None
    error = expander.constants.bounded_term(("det", determinant), lambda _: TRUE) / T
    return MatrixOp("det", (at(entries, ZERO),)) + error


def _is_analytic(expander: Expander, function: Expr) -> bool:
    """True only if a tree in `Y` is analytic at 0, and the formulas for its derivatives hold there."""
    if expander.varies(function) or any(_has_pieces(node) for node in function.walk() if Y.name in node.free):
        return False
    return expander.scope.holds(at(smooth(function, Y), ZERO))


def _has_pieces(node: Expr) -> bool:
    """Whether the node may be differentiable without being analytic."""
    match node:
        case Call(name, args) if form := function_named(name).formula or function_named(name).definition:
            return isinstance(form(*args), If)
        case Fold(kind):
            return kind in ("max", "min")
    return isinstance(node, If)


def _telescoped(expander: Expander, loop: Loop, term: Expr) -> Expr | None:
    """The sum through a function whose steps are proved to be the terms."""
    inside, k = expander.scope.under([loop]), loop.index
    for total in _antidifferences(expander, k, term):
        step = substitute(total, {k.name: k + 1}) - total
        ends = substitute(total, {k.name: loop.stop}) - substitute(total, {k.name: loop.start})
        if inside.holds(all_of((conditions(step), eq(step, term)))) and expander.is_true(conditions(ends)):
            return ends
    return None


def _antidifferences(expander: Expander, k: Sym, term: Expr) -> Iterator[Expr]:
    """Guesses for the logarithm or a negative power of a linear term, and for a geometric one."""
    match [power for monomial in read(term).terms for power in monomial]:
        case [(Call("log", (linear,)), 1)] if slope := _slope(linear, k):
            yield k * log(slope) + call("loggamma", linear / slope)
        case [(linear, int(exponent))] if exponent < 0 and (slope := _slope(linear, k)):
            order = -exponent - 1
            yield (-1) ** order * call("polygamma", order, linear / slope) / (factorial(order) * slope**-exponent)
    ratio = expander.scope.normal(substitute(term, {k.name: k + 1}) / term).tree
    if k.name not in ratio.free and not expander.is_true(eq(ratio, 1)):
        yield term / (ratio - 1)


def _slope(linear: Expr, k: Sym) -> Expr | None:
    parts = read(linear).by_powers(k)
    return parts[1].tree if 1 in parts and k.name not in parts[1].free else None


def _approximated(expander: Expander, loop: Loop, term: Expr) -> Expr:
    """The sum as `main + C + O(bound)` at each end that tends to infinity, with bounded terms for what is not known."""
    in_variable = substitute(term, {loop.index.name: T})
    if expander.varies(term) or not expander.is_true(conditions(in_variable)):
        raise Unsupported("no expansion is known of this sum")
    main, bound = _partial_sums(expander, expander.germ(in_variable))

    def up_to(end: Expr) -> Expr:
        unknown = expander.constants.bounded_term(("sum", loop, term, end), lambda _: TRUE)
        if not expander.varies(end):
            return unknown
        if expander.germs.limit(expander.germ(end)) is not None or not expander.is_true(end > 0):
            raise Unsupported("the range of a sum does not grow")
        return substitute(main + unknown * bound, {T.name: end})

    return up_to(loop.stop) - up_to(loop.start)


def _partial_sums(expander: Expander, term: Poly) -> tuple[Expr, Expr]:
    """Trees `main` and `bound` such that the terms before `T` add up to `main + C + O(bound)`.

    If a term is at most a multiple of the steps of a function, and those keep one sign, then the sums are a constant
    and at most that multiple of the function (Stolz and Cesàro). Such functions are taken off one by one.
    """
    main: Expr = ZERO
    taken = 0
    while leading := expander.germs.leading(term):
        size = expander.germs.written(leading.powers)
        bound, step, ratio = _matching_steps(expander, term, size)
        # With a symbolic exponent, each further term would raise questions of its own.
        if taken >= (_SUMMED_TERMS if size.free <= T.free else 1) or expander.varies(ratio.tree):
            return main, bound
        main, term, taken = main + ratio.tree * bound, term - step * ratio, taken + 1
    return main, ZERO


def _matching_steps(expander: Expander, term: Poly, size: Expr) -> tuple[Expr, Poly, Poly]:
    """A function of `T`, its steps, and the limit of the term's ratio to those, which is finite and not 0."""
    germs = expander.germs
    if size.free.isdisjoint(expander.constants.bounded):
        slow = (size * T, size * T * log(T), size * T * log(T) * log(log(T)))
        for guess in (*slow, size, substitute(size, {T.name: T - 1}), size * T / log(size)):
            if expander.is_true(conditions(guess)):
                step = expander.germ(substitute(guess, {T.name: T + 1}) - guess)
                if germs.sign(step) and (ratio := germs.limit(term * germs.power(step, -1))) and germs.leading(ratio):
                    return guess, step, ratio
    raise Unsupported("no expansion is known of this sum")
