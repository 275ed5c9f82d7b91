"""The rules for limits and orders. They answer for existence too, since `conditions` asks nothing of these nodes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from typing import Any

from mfproofs.algebra.definedness import bare, conditions
from mfproofs.algebra.lowering import lowered
from mfproofs.errors import Unsupported
from mfproofs.kernel import counterexample, logic
from mfproofs.kernel.approaches import (
    INFINITIES,
    Approach,
    Asymptotic,
    Path,
    approaches,
    limits_in,
    sides,
    variables_of,
)
from mfproofs.kernel.expansion.scale import T
from mfproofs.kernel.logic import is_pointwise, require
from mfproofs.kernel.proof import Goal, Reduction, Refutation
from mfproofs.language.evaluation import Point
from mfproofs.language.names import fresh, replace, substitute
from mfproofs.language.problem import Problem
from mfproofs.language.text import to_text
from mfproofs.language.tree import (
    FALSE,
    OO,
    SIGNS,
    TRUE,
    Diff,
    Expr,
    Index,
    Limit,
    Moment,
    Named,
    Order,
    Pow,
    Rel,
    Sym,
    all_of,
    conjuncts,
    eq,
    lift,
)

_MEANINGS = {
    "O": "stays bounded",
    "o": "tends to 0",
    "Theta": "stays bounded, and away from 0",
    "Omega": "stays away from 0",
}


def by_expansion(goal: Goal, witnesses: tuple[Path, ...] = ()) -> Reduction:
    """An order, or a relation with limits in it, from what the expansions leave to be shown of the parameters.

    That is `FALSE` if an expression is not defined near the point. It raises a `Question` if cases are needed.
    """
    claim = goal.claim
    require(isinstance(claim, (Rel, Order)) and not is_pointwise(claim))
    nodes: list[Asymptotic] = [claim] if isinstance(claim, Order) else list(dict.fromkeys(limits_in(claim)))
    found = {node: approaches(node, goal.facts, witnesses) for node in nodes}
    if not all(approach.is_defined() for node in nodes for approach in found[node]):
        needed, note = [FALSE], "The expression is not defined near the point, so this case must not occur."
    elif isinstance(claim, Order):
        needed = [approach.order() for approach in found[claim]]
        note = f"Expand as {_motion(found[claim])}: the remainder over {to_text(bare(claim.bound))} {_MEANINGS[claim.kind]}."
    else:
        values = {node: [approach.limit() for approach in found[node]] for node in nodes}
        needed = [
            _extended(eq(first, other)) for first, *others in values.values() for other in others if other is not first
        ]
        needed.append(_extended(replace(claim, {node: values[node][0] for node in nodes})))
        note = " ".join(f"Expand as {_motion(found[node])}: the limit is {to_text(values[node][0])}." for node in nodes)
    remaining = (part for part in dict.fromkeys(needed) if part is not TRUE)
    return Reduction(goal, "expansion", note, tuple(map(goal.asking, remaining)))


def by_parameters(goal: Goal, alternatives: Sequence[Expr]) -> Reduction:
    """The claim in each of some cases that leave nothing out, and so say nothing of how any point is approached."""
    require(variables_of(goal.claim).isdisjoint(all_of(alternatives).free))
    split = logic.cases(goal.asking(FALSE), alternatives)
    sound = split.premises[: -len(alternatives)]
    note = split.note if len(alternatives) > 1 else f"The expansion needs {to_text(alternatives[0])}."
    rule = split.rule if len(alternatives) > 1 else "intermediate step"
    return Reduction(goal, rule, note, (*sound, *(goal.asking(goal.claim, case) for case in alternatives)))


def refute(problem: Problem, point: Point, sequences: Sequence[Path] = ()) -> Refutation | None:
    """The refutation at exact parameters, along a side or along one of the sequences.

    The point meets the assumptions, so it has values for the variables of limits too. They count only outside these.
    """
    if not counterexample.meets(problem, point):
        return None
    for link in conjuncts(problem.claim):
        with suppress(Unsupported):
            if failure := _failure(problem, link, point, sequences):
                return failure
    return None


def _failure(problem: Problem, link: Expr, point: Point, sequences: Sequence[Path]) -> Refutation | None:
    def refutation(statement: Expr, note: str, values: tuple[str, ...] = ()) -> Refutation | None:
        found = counterexample.refute(changed(problem, claim=statement), point)
        if found is None or not note:
            return found
        moving = variables_of(problem.claim) - _outside(problem.claim)
        shown = {name: value for name, value in found.point.items() if name not in moving}
        return Refutation(shown, link, values or found.values, "expansion", note)

    limits: dict[Expr, Expr] = {}
    notes = []
    for node in [link] if isinstance(link, Order) else limits_in(link):
        seen: dict[Expr, str] = {}
        for approach in _admitted(problem, node, point, sequences):
            way = f"As {_motion([approach])}"
            with suppress(Unsupported):
                if not approach.is_defined():
                    # The conditions on a derivative or a moment are only sufficient.
                    if node.kinds.isdisjoint((Diff, Moment)):
                        return refutation(FALSE, f"{way}, the expression is undefined.")
                elif isinstance(node, Limit):
                    seen.setdefault(value := approach.limit(), f"{way}, the limit is {to_text(value)}.")
                elif (statement := approach.order()) is not TRUE:
                    return refutation(statement, f"{way}, {_true_order(approach)}.")
        if not seen:
            return None
        first, *others = seen
        for other in others:
            if found := refutation(_extended(eq(first, other)), f"There is no limit. {seen[first]} {seen[other]}"):
                return changed(found, values=())
        limits[node] = first
        notes.append(seen[first])
    relation = _unnamed(replace(link, limits))
    infinite = isinstance(relation, Rel) and OO in relation.walk()
    return refutation(_extended(relation), " ".join(notes), tuple(map(to_text, relation.children)) if infinite else ())


def _admitted(problem: Problem, typed: Asymptotic, point: Point, sequences: Sequence[Path]) -> Iterator[Approach]:
    """Approaches within the assumptions, with each other name at its value. Sequences come only after the sides."""
    fixed = {name: value for name, value in point.items() if name not in variables_of(typed)}
    scalars = {name: lift(value) for name, value in fixed.items() if not isinstance(value, list)}
    node = substitute(lowered(typed, problem), scalars)
    assert isinstance(node, (Limit, Order))
    hypotheses = substitute(lowered(all_of(problem.hypotheses), problem), scalars)
    facts = [fact for fact in conjuncts(all_of((conditions(hypotheses), bare(hypotheses)))) if fact.free - fixed.keys()]
    facts += [fact for name in sorted(fixed.keys() - scalars.keys()) for fact in _entries(Sym(name), (), fixed[name])]
    for path in (*sides(node, tuple(facts)), *sequences):
        approach = Approach(node, path._replace(position=substitute(path.position, scalars)), tuple(facts))
        with suppress(Unsupported):
            if approach.path.position.free == {T.name} and approach.arrives() and approach.is_admitted():
                yield approach


def _entries(array: Sym, indices: tuple[Expr, ...], value: Any) -> Iterator[Expr]:
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _entries(array, (*indices, lift(index)), entry)
    else:
        yield eq(Index(array, indices), value)


def _extended(relation: Expr) -> Expr:
    """A relation without infinities. One with an infinite side is settled, provided that the other side is defined."""
    if not isinstance(relation, Rel) or OO not in relation.walk():
        return relation
    left, right = (INFINITIES.get(side, 0) for side in relation.children)
    if any(OO in side.walk() and side not in INFINITIES for side in relation.children):
        raise Unsupported("an infinite limit inside a larger expression")
    return TRUE if (left > right) - (left < right) in SIGNS[relation.op] else FALSE


def _unnamed(expr: Expr) -> Expr:
    return (
        _unnamed(expr.body)
        if isinstance(expr, Named) and OO in expr.walk()
        else expr.map(_unnamed)
        if isinstance(expr, Rel)
        else expr
    )


def _outside(expr: Expr) -> frozenset[str]:
    """The names that occur where they approach no point."""
    if is_pointwise(expr):
        return expr.free
    names = frozenset[str]().union(*map(_outside, expr.children))
    return names - {expr.variable.name} if isinstance(expr, (Limit, Order)) else names


def _motion(found: Sequence[Approach]) -> str:
    node, path = found[0].node, found[0].path
    motion = f"{node.variable.name} tends to {to_text(bare(node.point))}"
    if len(found) > 1:
        return f"{motion} from each side"
    if path.position not in (side.position for side in sides(node, ())):
        counter = fresh("k", node.free)
        along = to_text(substitute(path.position, {T.name: counter}))
        return f"{motion} along {along} for {'whole' if path.integers else 'real'} {counter.name}"
    return motion if node.point in INFINITIES else f"{motion} from the {'right' if _is_above(found[0]) else 'left'}"


def _is_above(approach: Approach) -> bool:
    return approach.path.position is bare(approach.node.point) + 1 / T


def _true_order(approach: Approach) -> str:
    node = approach.node
    assert isinstance(node, Order)
    try:
        error, bound = (
            _in_its_variable(approach.leading_term(part), approach) for part in (node.left - node.main, node.bound)
        )
    except Unsupported:
        return f"it is not so that the remainder over the bound {_MEANINGS[node.kind]}"
    return f"the remainder behaves like {to_text(error)}, and the bound like {to_text(bound)}"


def _in_its_variable(term: Expr, approach: Approach) -> Expr:
    node = approach.node
    if approach.path.position not in (side.position for side in sides(node, ())):
        return substitute(term, {T.name: fresh("k", node.free)})
    if node.point in INFINITIES:
        return substitute(term, {T.name: node.variable * INFINITIES[node.point]})
    distance = node.variable - bare(node.point) if _is_above(approach) else bare(node.point) - node.variable
    powers = {part: distance**-part.exponent for part in term.walk() if isinstance(part, Pow) and part.base is T}
    return replace(term, {T: 1 / distance, **powers})
