"""A lowered tree written as a person would: deltas contracted, like sums joined, and each piece as short as it gets.

Unlike the normal form, it keeps what it finds: a function, a defined name or a sum over `j != i` stays whole unless
opening it makes the piece shorter. This is presentation only, to be checked against the normal form.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import product
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel, factor, power
from mfproofs.kernel.algebra.polynomial import Poly, read, term_tree
from mfproofs.kernel.algebra.sums import solved_for
from mfproofs.printing.abbreviations import abbreviated
from mfproofs.printing.compact import compact, shortest, signed_sum, weight, whole_atom
from mfproofs.terms.functions import sqrt
from mfproofs.terms.substitution import rebind, replace, substitute
from mfproofs.terms.tree import (
    FLIPPED,
    HALF,
    ONE,
    TRUE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    Member,
    Mul,
    Named,
    Neg,
    Num,
    Pow,
    Rel,
    Sym,
    all_of,
    call,
    conjuncts,
    mul,
    ne,
    negate,
)
from mfproofs.terms.work import spend

_LETTERS = ("j", "k", "l", "m", "r", "u")
_MOST_NORMALISED = 120


class SummedTerm(NamedTuple):
    loop: Loop
    terms: Poly


class Tidier:
    """`lets` are the definitions of scalars that a result may use, and `taken` the names that no index may have."""

    def __init__(self, lets: Sequence[Named], taken: frozenset[str]) -> None:
        self._lets, self._taken = lets, taken
        self._polys: dict[tuple[Expr, Context], Poly] = {}

    def tidy(self, expr: Expr, context: Context) -> Expr:
        return self._written(self._shallow(expr, context), context)

    def _shallow(self, expr: Expr, context: Context) -> Poly:
        """A polynomial whose atoms are entries, deltas, guards, and whole trees in nameless wrappers."""
        if (expr, context) not in self._polys:
            spend(20)
            self._polys[expr, context] = self._new_shallow(expr, context)
        return self._polys[expr, context]

    def _new_shallow(self, expr: Expr, context: Context) -> Poly:
        match expr:
            case Num() | Sym() | Index(Sym()) if Named not in expr.kinds:
                simpler = context.normal(expr)
                return simpler if simpler.tree.size <= expr.size + 2 else Poly.atom(expr)
            case Add(terms):
                return Poly.sum(self._shallow(term, context) for term in terms)
            case Neg(operand):
                return -self._shallow(operand, context)
            case Mul(factors):
                return reduce(Poly.__mul__, (self._shallow(part, context) for part in factors))
            case Div(above, below):
                return self._shallow(above, context) * power(self._shallow(below, context), -1)
            case Pow(base, Num(k)) if k.denominator <= 2:
                return power(self._shallow(base if k.denominator == 1 else sqrt(base), context), k.numerator)
            case Named("", body=body):
                return self._shallow(body, context)
            case Named(args=args) if entries := self._rewritten_entries(args, context):
                return whole_atom(replace(expr, entries))
            case Named(args=(Sym(first) as one, Sym(second) as other, *_)) if first > second:
                swapped = replace(expr, {one: other, other: one})
                return whole_atom(expr if context.normal(unnamed(expr - swapped)) else swapped)
            case Call("delta" | "sign"):
                return context.normal(unnamed(expr))
            case If(test, then, otherwise):
                return self._choice(test, then, otherwise, context)
            case Fold("sum", loops, body):
                return self._sum(*self._lettered(loops, body, context), context)
            case Fold(kind, loops, body):
                loops, body = self._lettered(loops, body, context)
                return whole_atom(Fold(kind, loops, self.tidy(body, context.under(loops))))
            case Call() | Pow():
                return whole_atom(expr.map(lambda part: self.tidy(part, context)))
        return whole_atom(expr)

    def _rewritten_entries(self, args: Sequence[Expr], context: Context) -> dict[Expr, Expr]:
        """Those entries among some arguments that a symmetry turns into others."""
        forms = {arg: context.normal(arg).tree for arg in args if isinstance(arg, Index) and Named not in arg.kinds}
        return {arg: form for arg, form in forms.items() if isinstance(form, Index) and form is not arg}

    def _choice(self, test: Expr, then: Expr, otherwise: Expr, context: Context) -> Poly:
        """A test on indices becomes a factor: a delta if it is an equation, and else a guard."""
        tests = [part for part in conjuncts(test) if not context.holds(unnamed(part))]
        if not tests or context.holds(negate(unnamed(test))):
            return self._shallow(otherwise if tests else then, context)
        if all(isinstance(part, Rel) and part.free <= _indices(context) for part in tests):
            match tests:
                case [Rel("==", left, right)]:
                    share = context.normal(call("delta", left, right))
                    return share * self._shallow(then - otherwise, context) + self._shallow(otherwise, context)
                case _ if otherwise is ZERO:
                    guards = (
                        Poly.atom(If(_facing(min(part.children, key=lambda side: side.order), part), ONE, ZERO))
                        for part in tests
                    )
                    return reduce(Poly.__mul__, guards, self._shallow(then, context))
        sides = ((then, unnamed(test)), (otherwise, negate(unnamed(test))))
        return whole_atom(If(all_of(tests), *(self.tidy(side, context.assuming(fact)) for side, fact in sides)))

    def _lettered(self, loops: tuple[Loop, ...], body: Expr, context: Context) -> tuple[tuple[Loop, ...], Expr]:
        return rebind(loops, body, context.names | self._taken, _LETTERS)

    def _sum(self, loops: tuple[Loop, ...], body: Expr, context: Context) -> Poly:
        """A sum with its deltas contracted and its guards in the loop. Those of other indices go to outer sums."""
        loop, inner = loops[0], loops[1:]
        summand = self._shallow(Fold("sum", inner, body) if inner else body, context.under([loop]))
        terms = []
        for conditions, rest in summand.collect(lambda atom: _is_delta(atom) or isinstance(atom, If)).items():
            own = sorted((atom for atom, _ in conditions if loop.index.name in atom.free), key=lambda atom: atom.order)
            values = (solved_for(loop.index, read(a.children[0]) - read(a.children[1])) for a in filter(_is_delta, own))
            if value := next(filter(None, values), None):
                term = If(all_of(loop.facts), term_tree(conditions) * rest.tree, ZERO)
                terms.append(self._shallow(substitute(term, {loop.index.name: value}), context))
            else:
                tests = (*conjuncts(loop.where), *(atom.test for atom in own if isinstance(atom, If)))
                guarded = Loop(loop.index, loop.start, loop.stop, all_of(_facing(loop.index, test) for test in tests))
                total = self._closed(Fold("sum", (guarded,), mul((*filter(_is_delta, own), rest.tree))), context)
                terms.append(Poly({frozenset(power for power in conditions if power[0] not in own): 1}) * total)
        return Poly.sum(terms)

    def _closed(self, total: Fold, context: Context) -> Poly:
        """A short sum's closed form if the normal form has one, and else the sum as an atom."""
        if weight(total) < 30:
            with suppress(Unsupported):
                if Fold not in (closed := cancel(context.normal(unnamed(total))).tree).kinds:
                    return self._shallow(closed, context)
        return whole_atom(total)

    def _written(self, poly: Poly, context: Context) -> Expr:
        """The short form of a shallow polynomial: its sums joined by range, then all the rest."""
        poly = self._on_diagonals(poly, context)
        groups: dict[Loop, Poly] = {}
        rest = poly
        for monomial, coefficient in poly.ordered:
            match [(atom, total, exponent) for atom, exponent in monomial if (total := _sum_in(atom))]:
                case [(atom, total, 1)]:
                    [loop], body = self._lettered(total.loops, total.body, context)
                    share = Poly({monomial - {(atom, 1)}: coefficient}) * self._shallow(body, context.under([loop]))
                    groups[loop] = share + groups.get(loop, 0)
                    rest -= Poly({monomial: coefficient})
        joined = []
        for summand in _both_sides_joined(groups):
            summand, rest = self._exchanged(summand, rest, context)
            joined.append(self._summed(summand, context))
        together = signed_sum([*joined, self._scalar(rest, context)])
        return shortest(together, self._scalar(poly, context)) if 1 < len(poly) < 10 and groups else together

    def _on_diagonals(self, poly: Poly, context: Context) -> Poly:
        """Beside `delta(i, j)`, a factor is written at `i` alone if that shortens it."""
        terms = []
        for deltas, part in poly.collect(_is_delta).items():
            for delta, _ in deltas:
                first, second = delta.children
                if isinstance(second, Sym) and first.free | second.free <= part.free:
                    part = min(part, self._shallow(replace(part.tree, {second: first}), context), key=len)
            terms.append(Poly({deltas: 1}) * part)
        return Poly.sum(terms)

    def _exchanged(self, summand: SummedTerm, rest: Poly, context: Context) -> tuple[SummedTerm, Poly]:
        """A sum over a whole range trades terms with the rest: a multiple of its length, or the term at one index."""
        loop, terms = summand
        if loop.where is not TRUE or loop.start is not ZERO:
            return summand, rest
        length = self._shallow(loop.stop, context)
        steady = terms.collect(lambda atom: loop.index.name in atom.free).get(frozenset(), Poly({}))
        moves = dict.fromkeys((Poly({}), rest.by_powers(loop.stop).get(1, Poly({})), -steady))
        options = [(SummedTerm(loop, terms + move), rest - move * length) for move in moves]
        indices = [f.element for f in context.facts if isinstance(f, Member) and f.args == (ZERO, loop.stop)]
        for index, ((_, terms), others) in product(indices if rest else (), options[:2]):
            own = self._shallow(substitute(terms.tree, {loop.index.name: index}), context)
            if len(others + own) < len(others):
                options.append(
                    (SummedTerm(Loop(loop.index, ZERO, loop.stop, ne(loop.index, index)), terms), others + own)
                )
        if len(options) == 1:
            return summand, rest
        return min(options, key=lambda option: weight(compact(option[0].terms)) + weight(compact(option[1])))

    def _summed(self, summand: SummedTerm, context: Context) -> Expr:
        """One sum, with the factors that are free of its index in front."""
        loop, terms = summand
        if not terms:
            return ZERO
        coefficient, powers = factor(terms)
        front = Poly.product((power for power in powers if loop.index.name not in power[0].free), coefficient)
        reciprocal = power(front, -1)
        inside = cancel(terms * reciprocal) if max(len(front), len(reciprocal)) > 1 else terms * reciprocal
        options = []
        for sign in (1, -1):
            body = self._written(inside * sign, context.under([loop]))
            scale, body = _split(body, loop.index.name)
            total = Fold("sum", (loop,), body)
            if isinstance(body, Fold) and body.kind == "sum":
                total = Fold("sum", (loop, *body.loops), body.body)
            factors = self._shallow(scale, context) * front * sign
            factors = factors if len(factors) == 1 else whole_atom(self._written(factors, context))
            options.append(self._scalar(factors * whole_atom(Named("", "()", (), total)), context, normal=False))
            if not isinstance(options[-1], Neg):
                break
        return shortest(*options)

    def _scalar(self, poly: Poly, context: Context, normal: bool = True) -> Expr:
        """The shorter of the polynomial as it stands and its normal form, with whatever names help."""
        named = abbreviated(poly, self._names(poly, lambda body: self._shallow(body, context), context))
        sums = {atom: _sum_in(atom) for atom in named.tree.walk()}
        finished = {
            atom: self.tidy(total, context) for atom, total in sums.items() if total and atom.free <= named.free
        }
        options = [_unwrapped(replace(compact(named), finished))]
        if normal and {Call, Pow, If} & poly.tree.kinds and 2 < weight(options[0]) < _MOST_NORMALISED:
            with suppress(Unsupported):
                form = context.normal(unnamed(poly.tree))
                if len(form) <= 2 * len(poly) + 8:
                    names = self._names(form, lambda body: context.normal(unnamed(body)), context)
                    options.append(_unwrapped(compact(abbreviated(form, names))))
        return _upright(shortest(*options), context)

    def _names(self, poly: Poly, value: Callable[[Expr], Poly], context: Context) -> Sequence[tuple[Expr, Poly]]:
        """The definitions, at indices where they read only what the polynomial reads, each with its value."""
        indices, read_at = [Sym(name) for name in sorted(_indices(context) & poly.free)], _reads(poly.tree)
        lets, self._lets, names = self._lets, (), []  # no name is used in writing out another
        try:
            for let in lets if len(poly.atoms) > 1 else ():
                for args in product(indices, repeat=len(let.args)) if len(let.args) <= 2 else ():
                    body = replace(let.body, dict(zip(let.args, args, strict=True)))
                    if body.free <= poly.free and {at for at in _reads(body) if at[2] in args} <= read_at:
                        with suppress(Unsupported):
                            names.append((Named(let.name, let.brackets, args, body), value(body)))
        finally:
            self._lets = lets
        return names


def _upright(expr: Expr, context: Context) -> Expr:
    """A product with its factors such as `1 - n`, which are negative but for small sizes, turned round."""
    turned = 0

    def turn(part: Expr) -> Expr:
        nonlocal turned
        if isinstance(part, (Mul, Div, Neg)):
            return part.map(turn)
        if isinstance(part, Add) and part.size < 6 and _is_mostly_negative(unnamed(part), context):
            turned += 1
            return signed_sum(-term for term in part.terms)
        return part

    product = expr if isinstance(expr, Add) else turn(expr)
    return -product if turned % 2 else product


def _is_mostly_negative(expr: Expr, context: Context) -> bool:
    sizes = (size >= 100 for size in map(Sym, sorted(expr.free)) if (size >= 1) in context.facts)
    return len(expr.free) == 1 and context.assuming(all_of(sizes)).holds(expr <= 0)


def _reads(expr: Expr) -> set[tuple[Expr, int, Expr]]:
    return {(node.base, *at) for node in expr.walk() if isinstance(node, Index) for at in enumerate(node.indices)}


def unnamed(expr: Expr) -> Expr:
    """The tree with every name and wrapper replaced by what it stands for."""
    if Named not in expr.kinds:
        return expr
    return unnamed(expr.body) if isinstance(expr, Named) else expr.map(unnamed)


def _unwrapped(expr: Expr) -> Expr:
    match expr:
        case Named("", body=body):
            return _unwrapped(body)
        case Named():
            return expr
        case If(Rel("!=", left, right), Num(1), Num(0)):
            return 1 - call("delta", *sorted((left, right), key=lambda side: side.order))
        case Pow(base, exponent) if exponent is HALF:
            return sqrt(_unwrapped(base))
        case Mul(factors):
            return mul(map(_unwrapped, factors))
    return expr.map(_unwrapped)


def _indices(context: Context) -> set[str]:
    return {name for fact in context.facts if isinstance(fact, Member) and fact.args for name in fact.element.free}


def _is_delta(atom: Expr) -> bool:
    return isinstance(atom, Call) and atom.name == "delta"


def _sum_in(atom: Expr) -> Fold | None:
    """The sum that an atom wraps, unless the wrapper's brackets mark it as finished."""
    match atom:
        case Named("", "", _, Fold("sum") as total):
            return total
    return None


def _facing(index: Expr, test: Expr) -> Expr:
    """The test with the index on its left."""
    return Rel(FLIPPED[test.op], index, test.left) if isinstance(test, Rel) and test.right is index else test


def _both_sides_joined(groups: dict[Loop, Poly]) -> Iterator[SummedTerm]:
    """The sums, where one over `j < i` and one over `j > i` with the same terms are one over `j != i`."""
    for loop, terms in groups.items():
        if isinstance(where := loop.where, Rel) and where.op in ("<", ">"):
            mirrored, apart = (Rel(op, where.left, where.right) for op in (FLIPPED[where.op], "!="))
            if groups.get(Loop(loop.index, loop.start, loop.stop, mirrored)) == terms:
                if where.op == "<":
                    yield SummedTerm(Loop(loop.index, loop.start, loop.stop, apart), terms)
                continue
        yield SummedTerm(loop, terms)


def _split(body: Expr, index: str) -> tuple[Expr, Expr]:
    """A product as the factors that are free of an index, and the others."""
    match body:
        case Neg(operand):
            scale, rest = _split(operand, index)
            return -scale, rest
        case Mul(factors):
            return mul(part for part in factors if index not in part.free), mul(p for p in factors if index in p.free)
        case Div(above, below):
            (a, b), (c, d) = _split(above, index), _split(below, index)
            return a / c, b / d
    return (ONE, body) if index in body.free else (body, ONE)
