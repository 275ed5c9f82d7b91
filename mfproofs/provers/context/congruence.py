"""Cancels what the sides of a comparison share, and descends into the parts in which they differ.

One level is taken at a time. The comparisons of the parts are premises, and the step from those to the claim is a
small goal about names, such as `log(p) <= log(q)` given `p <= q`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import TypeAlias, cast

from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.goals import Goal, Inapplicable, is_pointwise, require
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import rules
from mfproofs.provers.context.naming import Naming, arithmetic_facts, as_sequence
from mfproofs.provers.reductions import Reduction, chained
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.substitution import fresh, replace
from mfproofs.terms.tree import (
    FLIPPED,
    ONE,
    TRUE,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    Lambda,
    Loop,
    Mul,
    Neg,
    Num,
    Pow,
    Rel,
    Relation,
    Sym,
    Variable,
    add,
    all_of,
    eq,
    mul,
)
from mfproofs.terms.unrolling import term_at
from mfproofs.theories import library

Pairs: TypeAlias = list[tuple[Expr, Expr]]

_LEAST_CANCELLED = 3
_MOST_PAIRS = 4
_FOR_THE_GENERAL_GOAL = 0.5


def by_congruence(goal: Goal, search: Search) -> Iterator[Reduction]:
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op != "!=" and is_pointwise(claim)):
        return
    left, right = claim.left, claim.right
    for pairs, parts in _differences(left, right):
        with suppress(Inapplicable):
            yield _by_parts(goal, claim, pairs, parts, search)
    if (ours := one_fold(left)) and (theirs := one_fold(right)):
        yield _under_folds(goal, claim, ours, theirs, search)


def through(goal: Goal, change: Callable[[Expr], Expr], search: Search) -> Iterator[Reduction]:
    """A comparison by way of a changed form of one side, where that seems to lie between the two."""
    downward = _from_above(cast(Rel, goal.claim))
    op, larger, smaller = FLIPPED[downward.op], downward.left, downward.right
    for side in (smaller, larger):
        if (between := change(side)) not in (smaller, larger):
            changed, rest = ((smaller, between), (between, larger))[:: 1 if side is smaller else -1]
            first, second = Rel("==" if op == "==" else "<=", *changed), Rel(op, *rest)
            if op == "<" and search.plausible(goal.asking(eq(*rest))):
                first, second = Rel("<", *changed), Rel("<=", *rest)
            if search.plausible(goal.asking(first)) and search.plausible(goal.asking(second)):
                yield _transitively(goal, first, second, search)


def _transitively(goal: Goal, first: Rel, second: Rel, search: Search) -> Reduction:
    step, names = rules.cut(goal, first, second), Naming(goal)
    claim, *facts = (each.map(names.of) for each in (goal.claim, first, second))
    return _with_general_goal_proved(step, names.reduction(step.premises[-1], claim, facts), search)


def _with_general_goal_proved(cut: Reduction, naming: Reduction, search: Search) -> Reduction:
    """The small goal about names goes first, since the parts are not worth proving without it."""
    general = naming.premises[-1]
    require(search.plausible(general) and search.solve(general, _FOR_THE_GENERAL_GOAL, search.general_methods))
    return chained(cut, naming)


def _differences(left: Expr, right: Expr) -> Iterator[tuple[Pairs, list[Expr]]]:
    """Ways to pair what differs in two sides that are otherwise the same, each with all the parts of both."""
    for parts_in, joined in ((terms_in, add), (_factors, mul)):
        ours, theirs = Counter(parts_in(left)), Counter(parts_in(right))
        shared = ours & theirs
        rest, others = list((ours - shared).elements()), list((theirs - shared).elements())
        is_worthwhile = sum(part.size for part in shared) >= _LEAST_CANCELLED or len(rest) == len(others) == 1
        if shared and (rest or others) and is_worthwhile:
            yield [(joined(rest), joined(others))], [*ours, *theirs]
        elif 1 < len(rest) == len(others) <= _MOST_PAIRS:
            yield _matched_up(rest, others), [*ours, *theirs]
    if isinstance(left, (Call, Pow, Div, Neg)) and left.order[1:3] == right.order[1:3] and left is not right:
        pairs = [(a, b) for a, b in zip(left.children, right.children, strict=True) if a is not b]
        yield pairs, [*left.children, *right.children]


def terms_in(side: Expr) -> list[Expr]:
    match side:
        case Add(terms):
            return [part for term in terms for part in terms_in(term)]
        case Neg(Add() as inner):
            return [-part for part in terms_in(inner)]
    return [side]


def _factors(side: Expr) -> list[Expr]:
    match side:
        case Mul(factors):
            return [part for factor in factors for part in _factors(factor)]
        case Div(above, below):
            return [*(_factors(above) if above is not ONE else ()), *(Div(ONE, part) for part in _factors(below))]
    return [side]


def _matched_up(ours: list[Expr], theirs: list[Expr]) -> Pairs:
    """Each part with the most similar one that is left: one over the same range, if there is one."""

    def traits(term: Expr) -> set[object]:
        ranges = {(loop.start, loop.stop) for loop in term.walk() if isinstance(loop, Loop)}
        return {type(term), *term.free, *ranges, *(("range", span) for span in ranges)}

    pairs: Pairs = []
    for one, other in sorted(product(ours, theirs), key=lambda pair: len(traits(pair[0]) ^ traits(pair[1]))):
        if Counter([*(a for a, _ in pairs), one]) <= Counter(ours) and Counter(
            [*(b for _, b in pairs), other]
        ) <= Counter(theirs):
            pairs.append((one, other))
    return pairs


def _by_parts(goal: Goal, claim: Rel, pairs: Pairs, parts: list[Expr], search: Search) -> Reduction:
    cruxes = [_likely(goal, claim.op, *pair, search) for pair in pairs]
    require(claim not in cruxes)
    step, naming = rules.cut(goal, *cruxes), Naming(goal)
    names: dict[Expr, Expr] = {core: naming.of(core) for part in parts if (core := _core(part)).free}
    general, *facts = (replace(each, names) for each in (claim, *cruxes))
    if claim.op != "==" and not general.kinds <= {Rel, Add, Neg, Sym, Num}:
        facts += naming.signs(names)
    return _with_general_goal_proved(step, naming.reduction(step.premises[-1], general, facts), search)


def _core(part: Expr) -> Expr:
    """A term without its sign, or a factor without the 1 above it."""
    match part:
        case Neg(core) | Div(Num(1), core):
            return core
    return part


def _likely(goal: Goal, op: Relation, one: Expr, other: Expr, search: Search) -> Rel:
    """The comparison of two parts that seems true, as near to the claim's as can be."""
    weak = op.rstrip("=") + "=" if op != "==" else op
    for candidate in dict.fromkeys((op, FLIPPED[op], weak, FLIPPED[cast(Relation, weak)])):
        if search.plausible(goal.asking(crux := Rel(cast(Relation, candidate), one, other))):
            return crux
    raise Inapplicable("the parts do not compare")


def one_fold(side: Expr) -> Fold | None:
    """The fold that a side is, or the sum of which it is a multiple."""
    match [factor for factor in _factors(side) if Fold in factor.kinds]:
        case [Fold("max" | "min", (loop, *_))] if loop.where is not TRUE:
            return None  # it has no term to stand for those that it skips
        case [Fold(kind) as fold] if side is fold or kind == "sum":
            return fold
    return None


def _under_folds(goal: Goal, claim: Rel, left: Fold, right: Fold, search: Search) -> Reduction:
    """Folds over one range compare as their terms do. That is proved of any two sequences."""
    loop, scope, naming = left.loops[0], scope_of(goal.facts), Naming(goal)
    ends = zip(loop.outer, right.loops[0].outer, strict=True)
    require(left.kind == right.kind and left is not right and all(scope.is_zero(a - b) for a, b in ends))
    index = fresh(loop.index.name, goal.free)
    plain = {fold: as_sequence(fold, naming) for fold in (left, right)}
    terms = Rel(
        claim.op,
        *(replace(side, {fold: term_at(plain[fold], index)}) for side, fold in zip(claim.children, plain, strict=True)),
    )
    is_product_bound = left.kind == "prod" and claim.op != "=="
    statement = all_of((_from_above(terms).right >= 0, terms)) if is_product_bound else terms
    each = Fold("all", (Loop(index, loop.start, loop.stop, TRUE),), statement)
    step = rules.cut(goal, instantiated(each, naming.values))
    general = replace(claim, dict[Expr, Expr](plain.items()))
    special = naming.reduction(step.premises[-1], general, (*arithmetic_facts(goal), each))
    if left.kind == "prod":
        x, y = (Lambda((Variable(index, TRUE),), side) for side in _from_above(terms).children[::-1])
        theorem = library.statement(f"ranges.prod_{'is_monotone' if is_product_bound else 'of_equal_terms'}")
        use = rules.theorem(
            special.premises[-1], Instance(theorem, (("a", loop.start), ("b", loop.stop), ("x", x), ("y", y)))
        )
        special = chained(special, use)
    return _with_general_goal_proved(step, special, search)


def _from_above(comparison: Rel) -> Rel:
    """The same comparison, with its larger side first."""
    return (
        Rel(FLIPPED[comparison.op], comparison.right, comparison.left) if comparison.op in ("<", "<=") else comparison
    )
