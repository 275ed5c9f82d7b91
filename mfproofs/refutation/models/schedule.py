"""The order in which structures are tried, and for how many generations."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mfproofs.refutation.models.families import TRENDS
from mfproofs.refutation.models.finite_laws import tabulable
from mfproofs.refutation.models.functions import BELL, STEPS
from mfproofs.refutation.models.profiles import PROFILES
from mfproofs.refutation.models.regions import REGIONS
from mfproofs.refutation.models.structures import Structure
from mfproofs.terms.analysis import ANALYTIC, Extreme, Interval, Product, Space, Tail
from mfproofs.terms.functionals import Derivative, Property
from mfproofs.terms.probability import ANY_LAW
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Diff, ForAll, Limit, Order, all_of

_RANDOM_TURNS = 3
"""For each option that a structure has."""


def turns(problem: Problem, most_promising: Callable[[], Structure]) -> Iterator[tuple[Structure, int]]:
    """The simplest structures, then those that differ from them in one way, and then any, or the most promising."""
    options = _options(problem)
    first = Structure(**{field: values[0] for field, values in options.items()})
    usual = first._replace(coins=options["coins"][:2][-1])
    second = usual._replace(dimension=options["dimension"][:2][-1])
    yield from ((first, 1), (second, 1), (first, 3), (second, 3))
    for place in range(1, max(map(len, options.values()))):
        for field, values in options.items():
            if place < len(values):
                changed = (second if values[place] == STEPS or field == "tabulates" else usual)._replace(
                    **{field: values[place]}
                )
                yield changed._replace(reach=max(changed.reach, changed.coins)), 2
        yield most_promising(), 4
    rng = np.random.default_rng(0)
    for _ in range(_RANDOM_TURNS * sum(len(values) - 1 for values in options.values())):
        drawn = {field: values[int(len(values) * rng.random() ** 1.5)] for field, values in options.items()}
        yield from ((Structure(**drawn), 4), (most_promising(), 6))


def describe(problem: Problem, tried: Sequence[Structure]) -> str:
    options, kinds = _options(problem), ["round numbers"]
    if len(options["profile"]) > 1:
        others = dict.fromkeys(each.profile for each in tried if each.profile != "square")
        kinds.append("quadratic functions" + (f" (also with a {', '.join(others)} term)" if others else ""))
    if len(options["region"]) > 1:
        kinds.append(f"sets ({', '.join(dict.fromkeys(each.region for each in tried))})")
    if len(options["tail"]) > 1:
        kinds.append(f"sequences ({', '.join(dict.fromkeys(each.tail for each in tried))})")
    if len(options["coins"]) > 1:
        kinds.append(f"laws on up to {2 ** max(each.coins for each in tried)} outcomes")
    return f"a search for a counterexample among {', '.join(kinds)}"


def _options(problem: Problem) -> dict[str, Sequence[Any]]:
    """The values of each field of a structure that make a difference to a problem."""
    laws = [variable for variable in problem.random.values() if variable.law == ANY_LAW]
    kinds = all_of((problem.claim, *problem.assumptions)).kinds
    undeclared = problem.ranks.keys() - problem.shapes.keys() - problem.unknowns
    has_members = problem.sequences or undeclared or any(law.indices for law in laws)
    has_tails = has_members and not kinds.isdisjoint((ForAll, Limit, Order, Product, *ANALYTIC))
    domains = (shape for kind in problem.functions.values() for shape in (*kind.domains, kind.value))
    has_arrays = any((*problem.shapes.values(), *problem.sets, *(law.shape for law in laws), *domains))
    finite = tabulable(problem)
    return {
        "tabulates": [problem.has_outcomes, not problem.has_outcomes] if finite else [False],
        "tail": ["recurrent", *TRENDS, "constant"] if has_tails else ["recurrent"],
        "profile": _profiles(problem),
        "reach": [2, 3, 4],
        "coins": [1, 2, 3, 4][: 3 + (len(laws) + len(finite) > 3)] if laws or finite else [1],
        "region": list(REGIONS) if problem.sets else ["box"],
        "dimension": [1, 2, 3] if has_arrays else [1],
    }


def _profiles(problem: Problem) -> list[str]:
    """Where a function is bounded everywhere and need not be smooth, the bounded ones come first."""
    if not problem.functions:
        return ["square"]
    kinds = all_of((problem.claim, *problem.assumptions)).kinds
    is_bounded = not kinds.isdisjoint((ForAll, Extreme)) and kinds.isdisjoint((Property, Derivative, Diff))
    early = [STEPS, "ramp", "bump"] if is_bounded else ["dipole"] if Tail in kinds else []
    return list(dict.fromkeys(("square", *([] if kinds.isdisjoint((Interval, Space)) else [BELL]), *early, *PROFILES)))
