"""The sets of premises that are worth trying on a step, the most promising first.

A step seldom holds while some unknown stands in one place alone. So the search takes next whichever set leaves the
fewest such, among the smallest sets and those with the likeliest premises.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice

from mfproofs.documents.deciding import reductions
from mfproofs.documents.deciding.attempts import LARGE, Attempt
from mfproofs.documents.deciding.posing import Posed, atoms
from mfproofs.documents.deciding.unsaid import conventions, densities, extremes
from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.jobs import Job, Lexicon, Premise
from mfproofs.documents.lowering.analysis import has_exact_form
from mfproofs.documents.lowering.arrays import is_spectral
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.ranks import stem, stems

_MOST_SETS, _MOST_WIDENED, _MOST_PREMISES = 20, 8, 5
_MOST_NODES = 2500
"""The size of all the problems of one step together."""


def attempts(job: Job, barred: frozenset[int]) -> Iterator[Attempt]:
    """Each can be written in the claim language. The first is the step alone. The last have its names written out."""
    usable = [(n, premise) for n, premise in enumerate(job.premises) if not premise.fact and n not in barred]
    usable = [(n, premise) for n, premise in usable if not premise.restates(job.goal)]
    written: set[tuple[str, ...]] = set()
    yield from _variants(job, Posed(job.goal), (), written)
    usable = [(n, premise) for n, premise in usable if not _is_identity(premise.relation, job.lexicon)]
    facts = _consistent_facts(job)
    nodes, tried, is_found = 0, list[Posed](), False
    for posed in islice(_by_promise(job, usable), _MOST_SETS):
        if nodes > _MOST_NODES:
            break
        if len(tried) >= _MOST_WIDENED and posed.loose and job.goal.text == "=":
            # No more premises will join it, so its loose unknowns would have to cancel.
            continue
        tried.append(posed)
        nodes += posed.size
        if posed.used or posed.rules or posed.assumptions or facts:
            for attempt in _variants(job, posed, facts, written):
                yield attempt
                nodes += attempt.sample.work // 40
                is_found |= attempt.looks_true
    beside = (each for each in tried if each.used and all(job.premises[number].near for number in each.used))
    for start in () if is_found else (tried[0], *islice(beside, 1)):
        if len((posed := _written_out(job, start, usable)).used) > len(start.used) + 1:
            yield from _variants(job, posed, facts, written)


def _written_out(job: Job, posed: Posed, usable: Sequence[tuple[int, Premise]]) -> Posed:
    """With each name replaced by its likeliest formula, however many that takes. That of an array is assumed."""
    formulas: dict[Node, tuple[int, Premise]] = {}
    for number, premise in usable:
        # A plain number, or a formula that was derived far away, is as a rule the value in some special case.
        is_general = premise.given or ((premise.introduces or premise.near) and not premise.needs_proof)
        if premise.defined and is_general and (premise.relation.parts[-1].names or premise.is_definition):
            formulas.setdefault(premise.defined, (number, premise))
    while True:
        names = frozenset[str]().union(*map(stems, (posed.goal, *posed.assumptions)))
        arrays = {key.rstrip("_") for key in names if job.lexicon.ranks.get(key.rstrip("_"))} - names
        at_hand = (
            posed.opening(number, premise) if stem(term) in names else posed.using(number, premise)
            for term, (number, premise) in formulas.items()
            if number not in posed.used and stem(term) in names | arrays
        )
        if not (wider := next(filter(None, at_hand), None)):
            return posed
        posed = wider


def _by_promise(job: Job, usable: Sequence[tuple[int, Premise]]) -> Iterator[Posed]:
    """The step alone and under each convention, and then with one more premise at a time."""
    order, seen = count(), set()
    queue = [(0.0, next(order), start) for start in (Posed(job.goal), *conventions.starts(job))]
    for taken in count():
        if not queue:
            return
        yield (posed := heapq.heappop(queue)[2])
        for number, premise in usable if taken < _MOST_WIDENED and len(posed.used) < _MOST_PREMISES else ():
            is_spent = posed.used.count(number) > (_may_serve_twice(premise) and posed.goal.size < LARGE)
            wider = None if is_spent else posed.using(number, premise)
            if wider and (key := (wider.goal, frozenset(wider.assumptions))) not in seen:
                seen.add(key)
                heapq.heappush(queue, (cost(job, wider), next(order), wider))


def _may_serve_twice(premise: Premise) -> bool:
    """At other values, or where it has replaced `E[X]` and has more to say of `E[a X]`."""
    return bool(premise.generic) or (premise.relation.text == "=" and not stem(premise.relation.parts[0]))


def _is_identity(statement: Node, lexicon: Lexicon) -> bool:
    """Whether an equation looks true of any values, as most links of a chain do. It then tells nothing."""
    left, right = statement.parts[0], statement.parts[-1]
    if statement.text != "=" or atoms(left).keys() != atoms(right).keys():
        return False
    return _holds_anyhow(
        statement, tuple((key, lexicon.ranks[key]) for key in sorted(stems(statement) & lexicon.ranks.keys()))
    )


@lru_cache(maxsize=4096)
def _holds_anyhow(statement: Node, ranks: tuple[tuple[str, int], ...]) -> bool:
    with suppress(Misfit):
        return Attempt(Job(statement, lexicon=Lexicon(dict(ranks))), Posed(statement)).looks_true
    return False


def _consistent_facts(job: Job) -> tuple[int, ...]:
    """All the facts, or if no point meets them, as many of the nearest as some point meets."""

    def are_met(facts: tuple[int, ...]) -> bool:
        with suppress(Misfit):
            return bool(Attempt(job, Posed(job.goal), facts).sample)
        return True

    facts = job.facts
    if not facts or are_met(facts) or not are_met(()):
        return facts
    kept: tuple[int, ...] = ()
    for number in facts:
        kept += (number,) * are_met((*kept, number))
    return kept


def contradicts_definitions(attempt: Attempt) -> bool:
    """Whether some inequalities that were only claimed cannot hold along with an equation for a name in the step.

    They may name events or cases that exclude each other, and anything would follow from those.
    """
    job, posed = attempt.job, attempt.posed
    if not takes_bound_on_trust(attempt):
        return False
    for number, premise in enumerate(job.premises):
        is_definition = premise.relation.text == "=" and stem(premise.relation.parts[0]) in stems(job.goal)
        if is_definition and number not in posed.used and (wider := posed.using(number, premise)):
            with suppress(Misfit):
                if not Attempt(job, wider, attempt.facts).sample:
                    return True
    return False


def hides_growth(attempt: Attempt) -> bool:
    """Whether the claim of an order holds a name still, which an equation makes move with the order's variable."""
    goal = attempt.posed.goal
    moving = {text for node in goal.walk() if node.kind == "remainder" for text in node.free}
    equations = (premise.relation.parts for premise in attempt.job.premises if premise.relation.text == "=")
    is_hidden = any(stem(left) in stems(goal) - moving and right.free & moving for left, right in equations)
    return is_hidden and " O(" in attempt.problem.claim


def takes_bound_on_trust(attempt: Attempt) -> bool:
    """Whether it uses an inequality that was only claimed, of which the step may be no more than a restatement."""
    return not all(premise.given or premise.relation.text == "=" for premise in attempt.premises)


def is_closed(attempt: Attempt) -> bool:
    """Whether each name has a named law or stands in more than one place, or else a side has no names at all."""
    posed, laws = attempt.with_facts, attempt.job.lexicon.laws
    places = Counter(
        text for tree in (*posed.goal.parts, *posed.assumptions, *laws, *laws.values()) for text in tree.free
    )
    is_a_value = not attempt.problem.random and not all(side.free for side in posed.goal.parts)
    return is_a_value or all(places[text] > 1 for text in posed.goal.free if not text.startswith(r"\mathbb"))


def cost(job: Job, posed: Posed) -> float:
    """Low for a set that is likely to be the one. A bound seldom helps an equation."""
    used = [(number, job.premises[number]) for number in posed.used]
    prices = (0.25 + 0.02 * number + 0.35 * (not premise.near) + 0.4 * premise.stale for number, premise in used)
    idle = sum(premise.relation.text in INEQUALITIES for _, premise in used) if job.goal.text == "=" else 0
    return 0.7 * len(posed.loose) + 0.4 * len(posed.foreign - posed.loose) + sum(prices) + idle


def _variants(job: Job, posed: Posed, facts: tuple[int, ...], written: set[tuple[str, ...]]) -> Iterator[Attempt]:
    """Those whose problems are not among the `written` ones, to which they are added."""
    plain = Attempt(job, posed, facts)
    found = [*plain.simplified(posed.goal), plain]
    if "remainder" not in posed.goal.kinds and posed.goal.text != "∝" and not reductions.antiderivative(posed.goal):
        found += [replace(plain, claims=[step]) for step in reductions.with_series_aligned(posed.goal)]
        found += [replace(plain, claims=claims) for claims in extremes.same_optimisers(posed.goal)]
        if congruent := reductions.congruent(posed.goal):
            found.append(replace(plain, claims=congruent))
        assumed = (node for each in posed.assumptions if "norm" in posed.goal.kinds for node in each.walk())
        if has_exact_form(posed.goal, job.lexicon) or any(is_spectral(node, job.lexicon.ranks) for node in assumed):
            found.append(replace(plain, exactly=True))
    found += [*densities.jointly(plain), *conventions.with_moments_split(plain)]
    for attempt in found:
        with suppress(Misfit):
            if (key := (attempt.problem.claim, *sorted(attempt.problem.assume))) not in written:
                written.add(key)
                yield attempt
