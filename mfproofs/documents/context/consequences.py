"""What a reader takes from a statement at once: its derivative at a point, or its instances along a range."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, fresh, make, name, number, without_spans
from mfproofs.documents.meaning.patterns import affine, everywhere, instance, occurrences, relation, tidied
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.meaning.values_at import is_explicit, primes, slope, underived

_MOST_SUMMED = 4


def consequences(goal: Node, chosen: list[PlacedPremise]) -> list[PlacedPremise]:
    likeliest = chosen[:_MOST_SUMMED]
    return [*_derivatives_at_points(goal, chosen), *(list(_unrolled(goal, likeliest)) or _summed(goal, likeliest))]


def _derivatives_at_points(goal: Node, chosen: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """For a step with `f'(0)`, what a formula for `f(x)` or `f'(x)` says of `f'` at every point."""
    heads = {node.parts[0] for node in goal.walk() if node.kind == "call" and primes(node.parts[0])}
    for head, source in product(sorted(heads, key=repr), chosen):
        left, right = source.premise.relation.parts[0], source.premise.relation.parts[-1]
        variable = left.parts[-1] if left.parts else left
        call, known = underived(left, variable)
        is_formula = source.premise.relation.text == "=" and call == make("call", head.parts[0], variable)
        is_hidden = any(each.subject in right.free and variable.text in each.premise.relation.free for each in chosen)
        if is_formula and variable.text in source.premise.generic and known <= primes(head) and not is_hidden:
            times = primes(head) - known
            if not times or is_explicit(right, variable.text):
                value = slope(right, variable.text, variable, times) if times else right
                statement = relation(make("call", head, variable), "=", value)
                yield replace(source, premise=replace(source.premise, relation=statement))


def _summed(goal: Node, chosen: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """A recurrence, all along the first range of a step that has its sequence outside that sum."""
    totals = (node for node, around in occurrences(goal) if node.text == "sum" and not around)
    total = next((node for node in totals if node.parts[0].kind == "range" and not node.parts[1]), None)
    if not total or "sign" in total.parts[0].kinds:
        return
    outside = {stem(node) for node, around in occurrences(goal) if total not in around}
    for source in chosen:
        premise, index = source.premise, total.parts[0].parts[0]
        shifts = _shifted(premise.relation, outside) & set(premise.generic)
        if len(shifts) != 1 or premise.relation.text not in ("=", "<=", ">=") or not source.stems & stems(total):
            continue
        if index.text not in premise.relation.free - shifts:
            yield _along(source, min(shifts), total)


def _unrolled(goal: Node, chosen: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """A recurrence, all the way between the two terms of its sequence that a step has, such as `a_0` and `a_T`."""
    for source in chosen:
        premise = source.premise
        for text in sorted(_shifted(premise.relation, set(stems(goal))) & set(premise.generic)):
            if premise.relation.text in ("=", "<=", ">=") and (ends := _ends(goal, premise.relation, text)):
                index = name(fresh("j", goal.names | premise.relation.names))
                yield _along(source, text, make("fold", make("range", index, *ends), NOTHING, ZERO, text="sum"))


def _ends(goal: Node, recurrence: Node, index: str) -> tuple[Node, Node] | None:
    """The first and the last value of the index of a recurrence that lead from one term of a step to the other."""
    shifts: defaultdict[str, set[int]] = defaultdict(set)
    for node, _ in occurrences(recurrence):
        if stem(node) and node.parts and (form := affine(node.parts[-1]) or {}).keys() - {""} == {index}:
            shifts[stem(node)].add(form.get("", 0))
    for key in sorted(key for key, found in shifts.items() if max(found) - min(found) == 1):
        places = {
            node.parts[-1]
            for node, _ in occurrences(goal)
            if node.parts and stem(node) == key and node.free <= goal.free
        }
        starts = [place for place in places if place.text in ("0", "1")]
        stops = [place for place in places if place.names and affine(place)]
        if len(starts) == len(stops) == 1:
            first = tidied(make("add", starts[0], number(-min(shifts[key]))))
            return first, without_spans(tidied(make("add", stops[0], number(-max(shifts[key])))))
    return None


def _along(source: PlacedPremise, index: str, total: Node) -> PlacedPremise:
    """A statement at each index of a sum."""
    premise, values = source.premise, {index: total.parts[0].parts[0]}
    statement, *conditions = (instance(each, values) for each in (premise.relation, *premise.conditions))
    renamed = replace(premise, relation=statement, conditions=tuple(conditions))
    return throughout(replace(source, premise=renamed), (total,))


def throughout(source: PlacedPremise, binders: tuple[Node, ...], asked: Sequence[Node] = ()) -> PlacedPremise:
    """A statement at each value of some bound names. Its conditions, and what else is `asked`, are owed at each."""
    premise = source.premise
    statement, *conditions = (everywhere(each, binders) for each in (premise.relation, *premise.conditions, *asked))
    hypotheses = (*premise.hypotheses, *conditions)
    changed = replace(premise, relation=without_spans(statement), generic=(), conditions=(), hypotheses=hypotheses)
    return replace(source, premise=changed, within=())


def _shifted(statement: Node, among: set[str]) -> set[str]:
    """The `k` of `x_{k + 1}`, for some of the sequences of a statement."""
    terms = (node for node in statement.walk() if node.parts and stem(node) in among - {""})
    forms = (affine(term.parts[-1]) or {} for term in terms)
    return {text for form in forms if len(form) == 2 and "" in form for text in form} - {""}
