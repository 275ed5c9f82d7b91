"""Estimates of a sum, a product or a maximum as a whole: those of Jensen, Cauchy and Schwarz, and Hoelder."""

from collections.abc import Iterator
from itertools import chain, permutations, product

from mfproofs.heuristics.trees import arrays_in, flat_factors, index_names, span
from mfproofs.provers import rules
from mfproofs.provers.estimates.positions import Estimate, Position, citing, function_of, parted
from mfproofs.provers.tacticals import Tactic
from mfproofs.side_conditions.lengths import is_sum_of_squares
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    HALF,
    ONE,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    FoldKind,
    Loop,
    Pow,
    add,
    all_of,
    call,
    eq,
    is_call,
    lift,
    mul,
)

_MOST_FACTORS = 3


class _Terms:
    """A fold over a range that skips nothing, at its position."""

    def __init__(self, fold: Fold, position: Position) -> None:
        (self.loop,), self.body = rebind(fold.loops, fold.body, position.taken)
        self.position, self.inside = position, position.inside((self.loop,))
        self.scale, rest = parted(self.body, self.loop.index.free)
        self.factors = flat_factors(rest) if rest is not ONE else []

    @property
    def alongside(self) -> list[Fold]:
        """The folds over the same range that the other side has, at any depth."""
        folds = (node for aim in self.position.aims for node in aim.walk() if isinstance(node, Fold))
        return [fold for fold in folds if span(fold.loops[0]) == span(self.loop)]

    def fold(self, term: Expr, kind: FoldKind = "sum") -> Expr:
        if term is ONE and kind == "sum":
            return self.loop.stop - self.loop.start
        return Fold(kind, (self.loop,), term)

    def citing(self, name: str, /, numbers: dict[str, Expr] | None = None, **sequences: Expr) -> Tactic:
        values = {key: function_of([self.loop], term) for key, term in sequences.items()}
        return citing(f"estimates.{name}", a=self.loop.start, b=self.loop.stop, **values, **numbers or {})

    def weighted(self) -> Iterator[tuple[Expr, Expr]]:
        """Each factor that varies, with the product of the others if that is not negative."""
        for place, factor in enumerate(self.factors):
            weight = mul((self.scale, *self.factors[:place], *self.factors[place + 1 :]))
            if self.inside.sign(weight) == 1:
                yield factor, weight


def terms_of(term: Expr, kind: FoldKind, position: Position) -> _Terms | None:
    match term:
        case Fold(own, (Loop(_, _, _, where),)) if own == kind and where is TRUE:
            return _Terms(term, position)
    return None


def of_folds(term: Expr, position: Position) -> Iterator[Estimate]:
    if terms := terms_of(term, "sum", position):
        yield from _by_jensen(terms)
        yield from chain(_by_ratio(terms), _by_hoelder(terms), _by_largest(terms)) if position.upward else ()
    elif position.upward and (terms := terms_of(term, "prod", position)) and terms.inside.sign(terms.body) == 1:
        yield Estimate(exp(terms.fold(terms.body - 1)), terms.citing("product_below_exponential", x=terms.body))
        if position.seems((count := terms.fold(ONE)) > 0):
            yield Estimate((terms.fold(terms.body) / count) ** count, terms.citing("geometric_mean", x=terms.body))
    elif position.upward and (terms := terms_of(term, "max", position)) and terms.inside.sign(terms.body) == 1:
        if any(fold.kind == "sum" for fold in terms.alongside):
            yield Estimate(terms.fold(terms.body), terms.citing("largest_below_sum", x=terms.body))
    elif position.upward and isinstance(term, Pow) and term.exponent is lift(2):
        *scale, last = flat_factors(term.base)
        if terms := terms_of(last, "sum", position):
            yield from _of_square(mul(scale), terms)


def rearranged(term: Expr, position: Position) -> Iterator[Estimate]:
    """A fold in another form: without its loop if its terms are all one, or in the parts that the other side has."""
    if not isinstance(term, Fold) or term.kind not in ("sum", "max", "min") or term.loops[1:]:
        return
    (loop,), body = term.loops, term.body
    if loop.index.name not in body.free and loop.where is TRUE and position.seems(loop.stop >= loop.start):
        yield Estimate((loop.stop - loop.start) * body if term.kind == "sum" else body, rules.normal_form)
    elif term.kind == "sum" and (parts := _spread(body))[1:] and any(map(_is_extreme, position.wanted)):
        yield Estimate(add(Fold("sum", term.loops, part) for part in parts), rules.normal_form)


def with_factors_outside(term: Expr, position: Position) -> Iterator[Estimate]:
    """A side in which the terms of sums are products again, as inner sums give up the factors that they do not move."""
    if not position.whole and (hoisted := _hoisted(term, frozenset())) is not term:
        yield Estimate(hoisted, rules.normal_form)


def _hoisted(term: Expr, outer: frozenset[str]) -> Expr:
    match term:
        case Fold("sum", loops, body):
            inner = _hoisted(body, outer | index_names(loops))
            scale, rest = parted(inner, index_names(loops))
            return scale * Fold("sum", loops, rest) if scale.free & outer else Fold("sum", loops, inner)
    return term.map(lambda part: _hoisted(part, outer)) if Fold in term.kinds else term


def _by_ratio(terms: _Terms) -> Iterator[Estimate]:
    """A geometric sum is at most the series that starts at its largest term."""
    index, (start, stop), position = terms.loop.index, span(terms.loop), terms.position
    match terms.factors:
        case [Pow(base, exponent)] if index.name not in base.free and position.seems(stop > start):
            slope = position.scope.normal(substitute(exponent, {index.name: index + 1}) - exponent).tree
            for name, r, place in (("falling", base**slope, start), ("rising", base**-slope, stop - 1)):
                largest = substitute(terms.body, {index.name: place})
                if not slope.free and position.seems(all_of((base > 0, r < 1, largest >= 0))):
                    yield Estimate(largest / (1 - r), terms.citing(f"{name}_terms", {"r": r}, x=terms.body))


def by_telescoping(term: Expr, position: Position) -> Iterator[Estimate]:
    """What is left of a sum in which each term cancels a part of the next, first without an end that only helps."""
    if not (terms := terms_of(term, "sum", position)) or not position.seems(terms.loop.stop >= terms.loop.start):
        return
    index, parts = terms.loop.index, _spread(terms.body)
    for now, later in permutations(parts, 2):
        is_pair = index.name in now.free and arrays_in(now) and arrays_in(now) == arrays_in(later)
        if is_pair and terms.inside.seems(eq(substitute(now, {index.name: index + 1}), -later)):
            rest = [terms.fold(part) for part in parts if part not in (now, later)]
            first, last = (substitute(now, {index.name: end}) for end in span(terms.loop))
            for kept, spare in ((first, last), (-last, -first), (first - last, ZERO)):
                x, c = (now, spare) if position.upward else (-now, -spare)
                if position.seems(c >= 0):
                    yield Estimate(add((kept, *rest)), terms.citing("telescoping", {"c": c}, x=x))


def _spread(term: Expr) -> list[Expr]:
    """The terms, once signs, divisors and the other factors of a product are moved into its one sum."""
    factors = flat_factors(term)
    match [factor for factor in factors if isinstance(factor, Add)]:
        case [total]:
            scale = mul(factor for factor in factors if factor is not total)
            return [part for each in total.terms for part in _spread(scale * each)]
    return [term]


def _is_extreme(term: Expr) -> bool:
    return isinstance(term, Fold) and term.kind in ("max", "min")


def _powers_aimed_at(position: Position) -> list[Expr]:
    """The exponents that the other side has on sums. Any root counts if a bound on a sum of squares is assumed."""
    has_squares = any(is_sum_of_squares(each.side) for each in position.assumed)
    powers = filter(None, map(_as_power, position.wanted))
    return list(dict.fromkeys(p for base, p in powers if Fold in base.kinds or (has_squares and p is HALF)))


def _as_power(term: Expr) -> tuple[Expr, Expr] | None:
    match term:
        case Call("sqrt", (base,)):
            return base, HALF
        case Pow(base, exponent):
            return base, exponent
    return None


def _by_jensen(terms: _Terms) -> Iterator[Estimate]:
    """A function of each term gives way to the function of their mean, if the other side has such a one."""
    position = terms.position
    around = {part.name for part in position.wanted if isinstance(part, Call) and Fold in part.kinds}
    for factor, w in terms.weighted() if around or _powers_aimed_at(position) else ():
        total = terms.fold(w)
        match factor:
            case Call("log", (x,)) if "log" in around and position.seems(total > 0):
                x = x if position.upward else 1 / x
                bound = total * log(terms.fold(w * x) / total)
                yield Estimate(bound if position.upward else -bound, terms.citing("mean_of_logarithms", w=w, x=x))
            case Call("exp", (x,)) if not position.upward and "exp" in around and position.seems(total > 0):
                yield Estimate(total * exp(terms.fold(w * x) / total), terms.citing("mean_of_exponentials", w=w, x=x))
            case Pow(x, p) if p.free and p in _powers_aimed_at(position) and position.seems(total > 0):
                is_bent = position.seems(all_of((p > 0, p <= 1)) if position.upward else p >= 1)
                if is_bent and terms.inside.sign(x) == 1:
                    name = "mean_of_roots" if position.upward else "mean_of_powers"
                    yield Estimate(total * (terms.fold(w * x) / total) ** p, terms.citing(name, {"p": p}, w=w, x=x))


def _as_products(terms: _Terms) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The term as a weight that is not negative, times two factors of which the second may be 1."""
    for places in product((1, 2, 0), repeat=len(terms.factors)) if len(terms.factors) <= _MOST_FACTORS else ():
        w, x, y = (mul(f for f, own in zip(terms.factors, places, strict=True) if own == k) for k in range(3))
        if next(filter(None, places), 0) == 1 and terms.inside.sign(w) == 1:
            yield w, terms.scale * x, y


def _by_hoelder(terms: _Terms) -> Iterator[Estimate]:
    exponents = _powers_aimed_at(terms.position)
    for w, x, y in _as_products(terms) if exponents else ():
        if HALF in exponents and not (y is ONE and terms.position.is_radicand):
            bound = sqrt(terms.fold(w * x**2)) * sqrt(terms.fold(w if y is ONE else w * y**2))
            yield Estimate(bound, terms.citing("cauchy_schwarz", w=w, x=x, y=y))
        for r, s in permutations(exponents, 2):
            if y is not ONE and terms.position.seems(all_of((r > 0, s > 0, eq(r + s, 1)))):
                p, q = (_reciprocal(r), _reciprocal(s))
                bound = terms.fold(w * _size(x) ** p) ** r * terms.fold(w * _size(y) ** q) ** s
                yield Estimate(bound, terms.citing("hoelder", {"p": p, "q": q}, w=w, x=x, y=y))


def _reciprocal(term: Expr) -> Expr:
    return term.denominator / term.numerator if isinstance(term, Div) else 1 / term


def _size(term: Expr) -> Expr:
    return term if is_call(term, "abs") else call("abs", term)


def _by_largest(terms: _Terms) -> Iterator[Estimate]:
    """One factor at its largest, if the other side has a maximum over the range."""
    if any(fold.kind == "max" for fold in terms.alongside):
        for x, w in terms.weighted():
            yield Estimate(terms.fold(x, "max") * terms.fold(w), terms.citing("below_largest", w=w, x=x))


def _of_square(scale: Expr, terms: _Terms) -> Iterator[Estimate]:
    for w, x, y in _as_products(terms):
        bound = terms.fold(w * (scale * x) ** 2) * terms.fold(w if y is ONE else w * y**2)
        yield Estimate(bound, terms.citing("square_of_sum", w=w, x=scale * x, y=y))
