"""Relations among the sums of a claim that hold term by term, after which z3 may treat each sum as a number.

The terms that are never negative are the assumed bounds, the absolute values less their arguments, and their products.
Two such terms `g` and `h` give `sum(g) >= 0`, `sum(g)*sum(h) >= sum(g*h)` and `sum(g)*sum(h) >= sum(sqrt(g*h))**2`. A
relation is kept only if it brings in no sum that the claim lacks, and each that the proof uses is proved in its turn.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, combinations_with_replacement

from mfproofs.algebra.compact import compact
from mfproofs.algebra.factoring import factor, raised
from mfproofs.errors import Unsupported
from mfproofs.kernel import comparisons, logic
from mfproofs.kernel.comparisons import excess
from mfproofs.kernel.facts import Scope, scope_of
from mfproofs.kernel.folds import Loops, at_an_index
from mfproofs.kernel.proof import Goal, Reduction
from mfproofs.language.functions import sqrt
from mfproofs.language.tree import ONE, TRUE, Call, Expr, Fold, Index, Rel
from mfproofs.provers import structure
from mfproofs.provers.search import Method, Search
from mfproofs.provers.sums import forms, scalars
from mfproofs.provers.sums.forms import folds_in, is_defined, parts_in, piece_of, shows
from mfproofs.provers.sums.gathering import frames, placed, span, unconditional
from mfproofs.provers.sums.termwise import bounds_sums
from mfproofs.work import remaining

_MOST_TERMS = 14
_MOST_SOLVER_WORK = 150_000
_SOLVER = (Method("z3", structure.solver, share=0.9),)


def by_side_facts(goal: Goal, search: Search) -> Iterator[Reduction]:
    if not bounds_sums(goal, search) or folds_in(goal.claim, "all"):
        return
    scope = scope_of(goal.facts)
    assumed = scalars.known(goal)
    typed = [total for tree in (goal.claim, *assumed) for total in folds_in(tree, "sum")]
    present = [atom for total in typed for atom in folds_in(scope.normal(total).tree, "sum")]
    sums = list(dict.fromkeys((*present, *typed, *(piece.total for piece in forms.assumed_sums(scope)))))
    names = scalars.Names(goal)
    relations = {names.put(fact): fact for fact in _relations(sums, set(present), goal)}

    def general(chosen: Sequence[Expr]) -> Goal:
        return names.general((*assumed, *chosen))

    def suffice(chosen: Sequence[Expr]) -> bool:
        numbers = general(chosen)
        return scope_of(numbers.facts).entails(numbers.claim, min(remaining() / 4, _MOST_SOLVER_WORK), linked=False)

    needed = list(relations.values())
    search.interruptions += 1
    if not (needed and suffice(needed)):
        return
    for fact in needed[::-1]:
        needed = fewer if suffice(fewer := [other for other in needed if other is not fact]) else needed
    if search.solve(general(needed), methods=_SOLVER):
        step = names.reduction(goal.asking(goal.claim, *needed), general(needed))
        yield comparisons.chained(logic.cut(goal, *needed), step) if needed else step


def _relations(sums: list[Expr], present: set[Fold], goal: Goal) -> Iterator[Expr]:
    scope = scope_of(goal.facts)
    pieces = [piece for piece in map(piece_of, sums) if piece.loops]
    by_spans = {tuple(map(span, piece.loops)): piece for piece in pieces}
    for spans, piece in by_spans.items():
        frame = next(frames((piece, *(forms.Piece(total) for total in sums)), scope))
        alike = (other for other in pieces if tuple(map(span, other.loops)) == spans)
        terms = list(dict.fromkeys(unconditional(next(placed(other, frame, None))) for other in alike))
        for relation in _among(frame, terms, goal):
            with suppress(Unsupported):
                atoms = [
                    atom for total in folds_in(relation, "sum") for atom in folds_in(scope.normal(total).tree, "sum")
                ]
                if atoms and present.issuperset(atoms) and is_defined(relation, goal):
                    yield relation


def _among(frame: Loops, terms: list[Expr], goal: Goal) -> Iterator[Expr]:
    """Relations among sums over one frame."""
    inside = at_an_index(goal, frame, TRUE)

    def total(term: Expr) -> Expr:
        return Fold("sum", frame, term)

    summands = [term for term in terms if shows(inside, term >= 0)]
    signed = list(dict.fromkeys((*_bounds(terms, inside), *summands)))[:_MOST_TERMS]
    yield from (total(g) >= 0 for g in signed)
    yield from (total(g * h) >= 0 for g, h in combinations_with_replacement(signed, 2))
    for g, h in combinations((ONE, *summands), 2):
        yield from (total(mean) ** 2 <= total(g) * total(h) for mean in _means(g, h, scope_of(goal.facts).under(frame)))
    for g, h in combinations_with_replacement(signed, 2):
        yield total(g * h) <= total(g) * total(h)


def _bounds(terms: list[Expr], inside: Goal) -> Iterator[Expr]:
    """Trees that are never negative, by the facts about the entries that the terms read or by an absolute value."""
    entries = [part for part in parts_in(*terms) if isinstance(part, Index)]
    for fact in scalars.instances(entries, scope_of(inside.facts)):
        if isinstance(fact, Rel) and fact.op not in ("==", "!="):
            difference = excess(fact)[0]
            yield from (side for side in _without_bars(difference) if shows(inside, side >= 0))
    for entry in entries:
        yield from (
            side
            for side in (1 - entry, 1 + entry if not shows(inside, entry >= 0) else entry)
            if shows(inside, side >= 0)
        )
    for node in (node for term in terms for node in term.walk()):
        if isinstance(node, Call) and node.name == "abs":
            yield from (node - node.args[0], node + node.args[0])


def _without_bars(expr: Expr) -> Iterator[Expr]:
    from mfproofs.language.names import replace

    bars = [node for node in expr.walk() if isinstance(node, Call) and node.name == "abs"]
    yield expr
    yield from (replace(expr, {bar: side * bar.args[0]}) for bar in bars[:1] for side in (1, -1))


def _means(g: Expr, h: Expr, inside: Scope) -> Iterator[Expr]:
    """Square roots of `g*h`: the one that is never negative, and the one without absolute values."""
    with suppress(Unsupported):
        yield compact(inside.normal(sqrt(g * h)))
        coefficient, powers = factor(inside.normal(g * h))
        if coefficient == 1 and all(exponent % 2 == 0 for _, exponent in powers):
            yield compact(raised([(atom, exponent // 2) for atom, exponent in powers]))
