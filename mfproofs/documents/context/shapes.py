"""The ranks of the names of a step, from their declarations, their spelling and the formulas around it."""

from collections.abc import Iterable, Mapping, Sequence

from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.meaning.forms import MISFIT, NUMBER, Costs
from mfproofs.documents.meaning.shapes import ShapeProblem, Witness, habit, leaning

_NEAREST, _HALVING = 1.6, 15
"""The weight of what a step's own chain shows, and the number of chains away at which it is half that."""

_TELLING = 4
"""What it must cost to be an array, for a name to be known as a number."""


def ranks_at(
    step: Node, keys: Iterable[str], declared: Mapping[str, int], around: Sequence[tuple[int, Witness]]
) -> dict[str, int]:
    """Of some stems, those of which something is known. Each witness comes with its distance."""
    shown = frozenset[str]().union(*(witness.stems for _, witness in around if witness.shows_array))
    own = Witness([step]).stems
    if own.isdisjoint(shown) and not any(map(declared.get, own)):
        own = frozenset()
    costs = {key: _costs(key, declared, around) for key in {*own, *shown.intersection(keys)}}
    forms = {key: min(each, key=each.__getitem__) for key, each in costs.items()}
    if own:
        forms |= ShapeProblem([step], (), costs.__getitem__).solved().named
    ranks = {key: form.rank for key, form in forms.items() if form or _is_number(costs[key])}
    return {**ranks, **{key: rank for key, rank in declared.items() if key not in own}}


def _costs(key: str, declared: Mapping[str, int], around: Sequence[tuple[int, Witness]]) -> Costs:
    """The strongest objection to each form counts, so that many formulas that say little do not outvote one.

    A mild one counts for next to nothing, as it may be due to other names of which the witness knows nothing.
    """
    if key in declared:
        return {form: 3 * cost for form, cost in leaning(declared[key]).items()}
    objections = dict.fromkeys(habit(key), 0.0)
    for distance, witness in around:
        for form, margin in witness.margins(key).items() if key in witness.stems else ():
            objections[form] = max(objections[form], margin**2 / MISFIT * _NEAREST / (1 + distance / _HALVING))
    return {form: cost + objections[form] for form, cost in habit(key).items()}


def _is_number(costs: Costs) -> bool:
    return all(cost >= costs[NUMBER] + _TELLING for form, cost in costs.items() if form)
