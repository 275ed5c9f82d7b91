"""Inequalities between p-norms: Hoelder's and Minkowski's, those of one vector, and those of induced norms."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.kernel.rules.arithmetic import normal_form
from mfproofs.provers.linear_algebra.as_numbers import Candidate, about_numbers, by_solver, conclusions
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.plans import by
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.side_conditions.words.algebra import Algebra
from mfproofs.side_conditions.words.alphabet import Matrix, plus, times, tree_of
from mfproofs.terms.tree import ONE, OO, TRUE, ZERO, Array, Call, Expr, Fold, Index, MatrixOp, Pow, Rel, eq, lift

_MOST_NORMS = 6


class Norm(NamedTuple):
    array: Array
    order: Expr


def by_norms(goal: Goal, search: Search) -> Iterator[Reduction]:
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op not in ("==", "!=") and {Fold, Call} <= claim.kinds):
        return
    trees, scope = [claim, *about_numbers(goal.facts)], scope_of(goal.facts)
    norms = list(dict.fromkeys(norm for tree in trees for norm in _norms_in(tree)))[:_MOST_NORMS]
    if is_pointwise(claim) and norms[1:] and any(norm.order is not lift(2) for norm in norms):
        lemmas = conclusions(_candidates(norms, Algebra(scope, trees)), scope)
        for part in [part for tree in (*trees, *lemmas) for part in _powers_and_folds(tree)] if lemmas else ():
            if (form := scope.normal(part).tree) is not part:
                lemmas[eq(part, form)] = by(normal_form)
        yield from filter(None, [by_solver(goal, lemmas)] if lemmas else ())


def _powers_and_folds(tree: Expr) -> Iterator[Expr]:
    if isinstance(tree, (Fold, Pow, MatrixOp)) or (isinstance(tree, Call) and tree.name == "sqrt"):
        yield tree
    elif not isinstance(tree, Index):
        yield from (part for child in tree.children for part in _powers_and_folds(child))


def _norms_in(tree: Expr) -> Iterator[Norm]:
    match tree:
        case Fold(_, loops) if any(loop.start is not ZERO or loop.where is not TRUE for loop in loops):
            return
        case Fold("max", (outer,), Fold("sum", (inner,), Call("abs", (entry,)))):
            yield from (Norm(Array((outer, inner), entry), OO), Norm(Array((inner, outer), entry), ONE))
        case Fold("max" | "sum" as kind, (loop,), Call("abs", (entry,))):
            yield Norm(Array((loop,), entry), OO if kind == "max" else ONE)
        case Fold("sum", (loop,), Pow(Call("abs", (entry,)), order)):
            yield Norm(Array((loop,), entry), order)
        case Fold("sum", (loop,), Pow(entry, order)) if order is lift(2):
            yield Norm(Array((loop,), entry), order)
        case _ if Fold in tree.kinds and not isinstance(tree, (Fold, Index, MatrixOp)):
            yield from (norm for child in tree.children for norm in _norms_in(child))


def _candidates(norms: list[Norm], algebra: Algebra) -> Iterator[Candidate]:
    read = algebra.read
    for (x, p), (y, q) in permutations(norms, 2):
        if x.loops[1:] or y.loops[1:]:
            yield from [("schur_test", {"M": x})] if read(x) == read(y) and p is ONE else ()
        elif read(x) == read(y):
            if p is not OO:
                yield ("norm_and_largest", {"x": x, "p": p}) if q is OO else ("two_norms", {"x": x, "p": p, "q": q})
        elif (p, q) == (ONE, OO):
            yield "hoelder_at_infinity", {"x": x, "y": y}
        elif {p, q}.isdisjoint((ONE, OO)) and x.order < y.order:
            yield "hoelder", {"x": x, "y": y, "p": p, "q": q}
    for (z, p), (x, q), (y, r) in permutations(norms, 3):
        whole, first, second = read(z), read(x), read(y)
        if p is q is r and not z.loops[1:] and x.order < y.order and (scales := _combination(whole, first, second)):
            values = {"z": z, "x": x, "y": y, "a": scales[0], "b": scales[1]}
            yield ("minkowski_at_infinity", values) if p is OO else ("minkowski", values | {"p": p})
        elif p is q is r and first.columns is second.rows and times(first, second) == whole:
            is_image = second.columns is None
            yield (
                ("norms_of_image", {"z": z, "A": x, "x": y})
                if is_image
                else ("norms_of_product", {"M": z, "A": x, "B": y})
            )


def _combination(whole: Matrix, first: Matrix, second: Matrix) -> tuple[Expr, Expr] | None:
    """Numbers by which the two add up to the whole. Each is read off a word that the other lacks."""
    rest, scales = whole, list[Poly]()
    for own, other in ((first, second), (second, first)):
        words = (word for word in own.terms if own.terms[word].number and (scales or word not in other.terms))
        if own[1:] != whole[1:] or (word := next(words, None)) not in rest.terms or word is None:
            return None
        scales.append(rest.terms[word] * (1 / Fraction(own.terms[word].number or 1)))
        rest = plus(rest, own, -scales[-1])
    return None if rest.terms else (tree_of(scales[0]), tree_of(scales[1]))
