"""Relations among the sums of a claim that hold term by term, after which z3 may treat each sum as a number.

Terms that are never negative come from the assumed bounds, from absolute values, and from products of those. Two such
terms `g` and `h` give `sum(g) >= 0`, `sum(g)*sum(h) >= sum(g*h)` and `sum(g)*sum(h) >= sum(sqrt(g*h))**2`. A relation
is offered only if its terms are of kinds that the claim has, and each that z3 needs is then proved in its turn.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, product

from mfproofs.algebra.compact import compact
from mfproofs.algebra.factoring import factor, raised
from mfproofs.algebra.polynomial import Monomial
from mfproofs.errors import Unsupported
from mfproofs.kernel import comparisons, logic
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import scope_of
from mfproofs.kernel.folds import Loops, at_an_index
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.functions import sqrt
from mfproofs.language.names import replace
from mfproofs.language.tree import ONE, TRUE, Call, Expr, Fold, Index, Loop, Rel, mul, ne
from mfproofs.provers.search import Search
from mfproofs.provers.sums import scalars
from mfproofs.provers.sums.forms import Piece, assumed_sums, folds_in, is_defined, parts_in, piece_of, shows
from mfproofs.provers.sums.gathering import frames, placed, span, unconditional
from mfproofs.provers.sums.tangents import BY_SOLVER
from mfproofs.provers.sums.termwise import bounds_sums
from mfproofs.work import remaining

_MOST_FACTORS = 8
_MOST_SQUARED = 6
_MOST_SOLVER_WORK = 100_000


def by_side_facts(goal: Goal, search: Search) -> Iterator[Reduction]:
    if not bounds_sums(goal, search) or folds_in(goal.claim, "all"):
        return
    search.interruptions += 1  # more work for z3 might always help
    stated = [fact for fact in goal.facts if folds_in(fact, "sum") and not folds_in(fact, "all")]
    assumed, names = [*scalars.known(goal), *stated], scalars.Names(goal)

    def suffice(relations: Sequence[Expr]) -> bool:
        numbers = names.general((*assumed, *relations))
        return scope_of(numbers.facts).entails(numbers.claim, min(remaining() / 4, _MOST_SOLVER_WORK), linked=False)

    found: dict[Expr, Expr] = {}
    for relations in _relations(goal):
        new = {scope_of(goal.facts).normal(excess(fact)[0]).primitive()[1].tree: fact for fact in relations}
        if new.keys() - found.keys() and suffice(needed := list((found := new | found).values())):
            needed = _fewest(needed, suffice)
            if search.solve(general := names.general((*assumed, *needed)), methods=BY_SOLVER):
                step = names.reduction(goal.asking(goal.claim, *needed), general)
                yield comparisons.chained(logic.cut(goal, *needed), step) if needed else step
            return


def _fewest(facts: list[Expr], suffice: Callable[[Sequence[Expr]], bool]) -> list[Expr]:
    """Some of the facts that still suffice, found by leaving out ever shorter runs of them."""
    length = len(facts)
    while length > 1:
        length = (length + 1) // 2
        for start in reversed(range(0, len(facts), length)):
            facts = fewer if suffice(fewer := facts[:start] + facts[start + length :]) else facts
    return facts


def _relations(goal: Goal) -> Iterator[list[Expr]]:
    """Batches of relations, the plainest first."""
    scope = scope_of(goal.facts)
    typed = [*map(piece_of, folds_in(goal.claim, "sum")), *assumed_sums(scope)]
    atoms = [piece_of(atom) for piece in typed for atom in folds_in(scope.normal(piece.total).tree, "sum")]
    pieces = list(dict.fromkeys((*atoms, *typed)))
    families = []
    for spans, piece in {tuple(map(span, piece.loops)): piece for piece in pieces}.items():
        frame = next(frames((piece, *(Piece(other.total) for other in pieces)), scope))
        alike = (other for other in pieces if tuple(map(span, other.loops)) == spans)
        terms = list(dict.fromkeys(unconditional(next(placed(other, frame, None))) for other in alike))
        families += [_Family(goal, loops, terms) for loops in (frame, *_less_one_index(frame, terms, goal.claim))]
    for kind in (_Family.signs, _Family.means, _Family.pairs):
        yield [relation for family in families for relation in kind(family) if is_defined(relation, goal)]


def _less_one_index(frame: Loops, terms: list[Expr], claim: Expr) -> Iterator[Loops]:
    """The frame without an index at which the claim reads one of its arrays."""
    loop, *others = frame
    for entry in parts_in(claim) if not others else ():
        if isinstance(entry, Index) and len(entry.indices) == 1 and any(entry.base.free <= term.free for term in terms):
            yield (Loop(loop.index, loop.start, loop.stop, ne(loop.index, entry.indices[0])),)


class _Family:
    """Some terms under the same loops, and the relations among sums over those loops."""

    def __init__(self, goal: Goal, loops: Loops, terms: list[Expr]) -> None:
        self._loops = loops
        self._inside, self._scope = at_an_index(goal, loops, TRUE), scope_of(goal.facts).under(loops)
        self._indices = {loop.index.name for loop in loops}
        self._kinds = {kind for term in (ONE, *terms) for kind in self._kinds_in(term)}
        self._summands = [term for term in terms if -1 not in self._scope.signs_by_form(term)]
        if len(self._summands) <= _MOST_SQUARED:
            means = list(self._means())
            self._summands += [g + h + side * mean for g, h, mean in means if g is not ONE for side in (2, -2)]
        bounds = [bound for bound in dict.fromkeys(self._bounds(terms)) if shows(self._inside, bound >= 0)]
        pairs = combinations_with_replacement(bounds[:_MOST_FACTORS], 2)
        self._products = [ONE, *bounds, *map(mul, pairs)]

    def signs(self) -> Iterator[Expr]:
        for g, h in product(self._products, (ONE, *self._summands)):
            if self._is_familiar(g * h) and (g * h).free:
                yield self._total(g * h) >= 0

    def means(self) -> Iterator[Expr]:
        return (self._total(mean) ** 2 <= self._total(g) * self._total(h) for g, h, mean in self._means())

    def pairs(self) -> Iterator[Expr]:
        familiar = filter(self._is_familiar, dict.fromkeys((*self._products[1:], *self._summands)))
        for g, h in combinations_with_replacement(list(familiar), 2):
            if self._is_familiar(g * h):
                yield self._total(g * h) <= self._total(g) * self._total(h)

    def _means(self) -> Iterator[tuple[Expr, Expr, Expr]]:
        for g, h in combinations((ONE, *self._summands), 2):
            yield from ((g, h, root) for root in dict.fromkeys(self._roots(g * h)) if self._is_familiar(root))

    def _total(self, term: Expr) -> Expr:
        return Fold("sum", self._loops, term)

    def _kinds_in(self, term: Expr) -> set[Monomial]:
        """The products of atoms that run with the indices."""
        return set(self._scope.normal(term).collect(lambda atom: bool(atom.free & self._indices)))

    def _is_familiar(self, term: Expr) -> bool:
        return self._kinds_in(term) <= self._kinds

    def _bounds(self, terms: list[Expr]) -> Iterator[Expr]:
        """Trees that may well be never negative: by the facts about the entries read, or by an absolute value."""
        entries = [part for part in parts_in(*terms) if isinstance(part, Index)]
        for fact in scalars.instances(entries, self._scope):
            if isinstance(fact, Rel) and fact.op not in ("==", "!="):
                yield from _without_bars(excess(fact)[0])
        for entry in entries:
            yield from (1 - entry, entry if shows(self._inside, entry >= 0) else 1 + entry)
        for bar in (bar for term in terms for bar in _bars(term)):
            yield from (bar - bar.args[0], bar + bar.args[0])

    def _roots(self, square: Expr) -> Iterator[Expr]:
        """The root that is never negative, and the one without absolute values."""
        with suppress(Unsupported):
            yield compact(self._scope.normal(sqrt(square)))
            coefficient, powers = factor(self._scope.normal(square))
            if coefficient == 1 and all(exponent % 2 == 0 for _, exponent in powers):
                yield compact(raised([(atom, exponent // 2) for atom, exponent in powers]))


def _bars(expr: Expr) -> list[Call]:
    return [node for node in expr.walk() if isinstance(node, Call) and node.name == "abs"]


def _without_bars(expr: Expr) -> list[Expr]:
    """The tree, and its first absolute value with either sign in its place."""
    return [*(replace(expr, {bar: side}) for bar in _bars(expr)[:1] for side in (bar.args[0], -bar.args[0])), expr]
