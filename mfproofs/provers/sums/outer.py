"""What stands around the sums of a claim is taken away: extremes, denominators, logarithms, exponentials and roots."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from mfproofs.algebra.compact import compact
from mfproofs.algebra.factoring import factor, power
from mfproofs.algebra.polynomial import Poly
from mfproofs.kernel import comparisons, folds
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.proof import Goal, Inapplicable, Reduction
from mfproofs.language.tree import ZERO, Add, Call, Div, Expr, Fold, Mul, Neg, Num, Pow, Rel, add, eq, mul
from mfproofs.provers.search import Search
from mfproofs.provers.sums.forms import folds_in, shows
from mfproofs.provers.sums.termwise import bounds_sums


def by_extreme(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A maximum or a minimum, in the claim or in a fact about its arrays, is given the index that attains it."""
    if isinstance(goal.claim, Rel):
        related = (fact for fact in goal.facts if fact.free & goal.claim.free)
        trees = (goal.claim, *related)
        for extreme in (node for tree in trees if Fold in tree.kinds for node in tree.walk()):
            if isinstance(extreme, Fold) and extreme.kind in ("max", "min") and extreme.free <= goal.free:
                yield folds.attained(goal, extreme)
                return


def by_factors(goal: Goal, search: Search) -> Iterator[Reduction]:
    """The difference is a product or a quotient, and each factor has the sign that it seems to have."""
    if not bounds_sums(goal, search):
        return
    difference, op = excess(goal.claim)
    for denominator in (node.denominator for node in difference.walk() if isinstance(node, Div)):
        if folds_in(denominator, "sum") and denominator.free <= goal.free:
            numerator = _times(difference, denominator)
            if numerator is not None:
                yield from _by_signs(goal, 1, [(numerator, 1), (denominator, -1)], search)
            break
    coefficient, powers = factor(scope_of(goal.facts).normal(difference))
    if sum(Fold in atom.kinds for atom, _ in powers) > 1 or any(Fold not in a.kinds and k > 0 for a, k in powers):
        yield from _by_signs(
            goal,
            coefficient,
            [
                (Poly.product([(a, 1 if k == int(k) else abs(k))]).tree, int(k) if k == int(k) else 1 if k > 0 else -1)
                for a, k in powers
            ],
            search,
        )


def by_inverse(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A logarithm or a root of sums is put on a side of its own, and undone. So is an exponential on each side."""
    if not bounds_sums(goal, search):
        return
    scope = scope_of(goal.facts)
    poly = scope.normal(excess(goal.claim)[0])
    calls = [atom for atom in poly.atoms if isinstance(atom, Call) and Fold in atom.kinds]
    for atom in sorted(calls, key=lambda atom: -min(c for monomial, c in poly if atom in dict(monomial)) < 0):
        parts = poly.by_powers(atom)
        rest = parts.pop(0, Poly({}))
        with suppress(Inapplicable):
            if atom.name == "log" and set(parts) == {1}:
                yield _exponentiated(goal, atom, parts[1], rest, scope)
            elif atom.name == "sqrt" and len(parts) == 1:
                degree = (Fraction(*parts) / 2).denominator
                sides = ((poly - rest, -rest), (rest, rest - poly))
                yield from (comparisons.by_power(goal, compact(left), compact(right), degree) for left, right in sides)
    if len(poly) == 2 and any(atom.name == "exp" for atom in calls) and not any(map(_has_logarithm, search.path[:-1])):
        greater, lesser = (Poly({monomial: abs(c)}).tree for monomial, c in sorted(poly, key=lambda term: -term[1]))
        yield comparisons.by_increasing(goal, greater, lesser, "log")


def by_vanishing(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A product or a sum that may be 0 is set apart where it is, since it has no logarithm and its roots no tangent."""
    if not bounds_sums(goal, search):
        return
    scope = scope_of(goal.facts)
    bases = [node.children[0] for node in goal.claim.walk() if _is_root(node)]
    for fold in (*folds_in(goal.claim, "prod"), *(total for base in bases for total in folds_in(base, "sum"))):
        if fold.free <= goal.free and shows(goal, fold >= 0) and not scope.holds(fold > 0):
            statement = fold.body > 0 if fold.kind == "prod" else eq(_core(fold.body), 0)
            if not scope.is_zero(fold):
                yield folds.every_or_some(goal, fold.loops, statement)
                return


def _by_signs(
    goal: Goal, coefficient: Fraction | int, powers: list[tuple[Expr, int]], search: Search
) -> Iterator[Reduction]:
    scope, op = scope_of(goal.facts), excess(goal.claim)[1]
    asked, plain, parts = list[Rel](), list[Rel](), []
    for part, exponent in powers:
        wanted = op if exponent > 0 else ">="
        choices = [Rel(wanted, part, ZERO), Rel("<" if wanted == ">" else "<=", part, ZERO)]
        sign = next(
            (
                choice
                for choice in choices
                if (exponent < 0 or Fold not in part.kinds or not isinstance(part, Add)) and shows(goal, choice)
            ),
            None,
        )
        if sign:
            plain.append(sign)
        elif exponent % 2 == 0:
            asked += [Rel("!=", part, ZERO)] if wanted == ">" else []
        elif sign := next((choice for choice in choices if search.plausible(goal.asking(choice))), None):
            asked.append(sign)
        else:
            return
    above = mul((coefficient, *(part**k for part, k in powers if k > 0)))
    with suppress(Inapplicable):
        yield comparisons.by_signs(goal, above / mul(part**-k for part, k in powers if k < 0), asked, plain)


def _times(expr: Expr, denominator: Expr) -> Expr | None:
    """The tree times one of its denominators, cancelled where it stands."""
    match expr:
        case Add(terms):
            parts = [_times(term, denominator) for term in terms]
            return (
                add(part or term * denominator for part, term in zip(parts, terms, strict=True)) if any(parts) else None
            )
        case Neg(operand) if inner := _times(operand, denominator):
            return -inner
        case Div(above, below) if below is denominator:
            return above
    return None


def _exponentiated(goal: Goal, logarithm: Expr, scale: Poly, rest: Poly, scope: Scope) -> Reduction:
    """`scale*logarithm + rest` is compared with 0, and the scale has a sign."""
    side = 1 if scope.holds(scale.tree > 0) else -1
    bound = compact(-rest * power(scale, -1))
    left, right = (logarithm, bound)[::side]
    if scale.number == side:
        return comparisons.by_increasing(goal, left, right, "exp")
    divided = Rel(excess(goal.claim)[1], left - right, ZERO)
    size = (scale * side).tree
    first = comparisons.by_signs(goal, Mul((size, divided.left)), [divided], [size > 0])
    return comparisons.chained(first, comparisons.by_increasing(goal.asking(divided), left, right, "exp"))


def _has_logarithm(goal: Goal) -> bool:
    return any(isinstance(node, Call) and node.name == "log" and Fold in node.kinds for node in goal.claim.walk())


def _is_root(node: Expr) -> bool:
    if isinstance(node, Pow):
        return not (isinstance(node.exponent, Num) and node.exponent.value.denominator == 1)
    return isinstance(node, Call) and node.name == "sqrt"


def _core(term: Expr) -> Expr:
    """What makes a term 0: the term, without the powers and the absolute values around it."""
    is_wrapped = isinstance(term, Pow) or (isinstance(term, Call) and term.name in ("abs", "sqrt"))
    return _core(term.children[0]) if is_wrapped else term
