"""Which of the statements in force are likely to bear on a step, and in what order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from mfproofs.documents.context.arbitrary import under_binders
from mfproofs.documents.context.consequences import consequences
from mfproofs.documents.context.extremes import nearness, onto
from mfproofs.documents.context.inequalities import inequalities
from mfproofs.documents.context.library import Library
from mfproofs.documents.context.links import Link, RelationChain
from mfproofs.documents.context.members import at_members
from mfproofs.documents.context.properties import stated
from mfproofs.documents.context.sources import PlacedPremise
from mfproofs.documents.context.stationary import stationarity
from mfproofs.documents.formulas.nodes import ZERO, Node, fresh, name, without_spans
from mfproofs.documents.jobs import Premise
from mfproofs.documents.meaning.patterns import match, relation
from mfproofs.documents.meaning.ranks import stem, stems
from mfproofs.documents.model import Block

_MOST_PREMISES, _MOST_FACTS, _MOST_DEFINITIONS, _FEW = 20, 10, 10, 6
_COUNTS, _USUAL_COUNTS = frozenset("dmnBDKMNT"), frozenset("nNT")


def premises_for(library: Library, link: Link) -> list[PlacedPremise]:
    """Facts first, and then the other premises by their promise."""
    goal = link.relation
    seen: set[object] = set()
    subjects: dict[Node, RelationChain | None] = {}
    found, restatements = [], {goal, goal.having(*goal.parts[::-1])}
    theorems = {scope.proves or scope for scope in link.passage.scopes if scope.proves or scope.kind == "theorem"}
    for source in library.in_force(link):
        statement, chain = source.premise.relation, source.links[0].chain if source.links else None
        # The cases that a step cites may all state the same.
        key = (statement, source.premise.conditions) if source.premise.is_cited else statement
        if key in seen or (_has_order(statement) and not _has_order(goal)):
            continue
        seen |= {key, *(_opposites(statement) if source.premise.fact else ())}
        if theorems and _is_laid_down_in(source, theorems):
            source = source.marked(is_setting=True)
        is_case = source.premise.is_cited and not set(source.premise.conditions) <= set(link.chain.conditions)
        if statement in restatements and source.links and not is_case:
            source = source.marked(needs_proof=True)
        if source.subject and subjects.setdefault(statement.parts[0], chain) is not chain:
            source = source.marked(stale=True)
        found.append(source)
    assumed = {each.premise.relation for each in found if each.premise.given and not each.premise.conditions}
    found = [_without_hypotheses(source, assumed) for source in _with_restatements_whole(found)]
    chosen = []
    for source in _likeliest([source for source in found if not source.premise.fact], goal):
        chosen += [*at_members(source, goal, partial(library.is_member, link)), source]
    implied = [*_from_properties(library, link, found, chosen), *_from_projections(library, link, chosen)]
    implied += stationarity(link, chosen, library.contents.passages)
    implied += (each for source in chosen[:_FEW] for each in under_binders(source, link, found, library.contents))
    chosen = [*implied, *consequences(goal, chosen), *chosen]
    facts = _facts(goal, found, chosen[:_FEW])
    facts += _nonnegative_bounds(goal, found, facts)
    chosen = [*facts, *_positive_counts(library, link, facts), *chosen]
    return [*chosen, *[source for source in _bearing_on(goal, found) if source not in chosen][:_MOST_PREMISES]]


def _facts(goal: Node, found: list[PlacedPremise], likeliest: list[PlacedPremise]) -> list[PlacedPremise]:
    """Those on the names of a step, then those on the names of its premises, or on the `b` of `a > b > 0`."""
    facts, wanted = [source for source in found if source.premise.fact], stems(goal)
    comparisons = (fact for fact in facts if fact.stems & wanted and all(map(stem, fact.premise.relation.parts)))
    around = wanted.union(goal.free, *(source.stems for source in (*likeliest, *comparisons)))
    facts = [fact for fact in facts if fact.stems & around]
    return sorted(facts, key=lambda fact: not fact.stems & wanted)[:_MOST_FACTS]


def _with_restatements_whole(found: list[PlacedPremise]) -> list[PlacedPremise]:
    """Where a chain must be proved before it is used, so must its links, which would give it again."""
    links = {link for source in found if source.premise.needs_proof for link in source.links}
    return [source if links.isdisjoint(source.links) else source.marked(needs_proof=True) for source in found]


def _nonnegative_bounds(goal: Node, found: list[PlacedPremise], facts: list[PlacedPremise]) -> list[PlacedPremise]:
    """A name of an inequality that is assumed to bound a norm or a modulus is not negative."""
    signed = {side for fact in facts if ZERO in fact.premise.relation.parts for side in fact.premise.relation.parts}
    bounds = {}
    for source in found if goal.text != "=" else ():
        premise, (size, bound) = source.premise, (source.premise.relation.parts[0], source.premise.relation.parts[-1])
        if premise.given and premise.relation.text in ("<", "<=") and size.kind in ("norm", "abs") and stem(bound):
            is_fixed = bound.free.isdisjoint(premise.generic) and not premise.hypotheses
            if is_fixed and bound not in signed and bound in goal.walk():
                sign = Premise(relation(without_spans(bound), ">=", ZERO), given=True, fact=True, is_implicit=True)
                bounds[bound] = PlacedPremise(sign, source.passage)
    return list(bounds.values())


def _positive_counts(library: Library, link: Link, facts: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """An `n` up to which the paper sums is positive in an inequality, and under a stroke, a root or a logarithm."""
    goal = link.relation
    operands = [node.parts[-1] for node in goal.walk() if node.kind == "div" or node.text in ("sqrt", "log")]
    counts = (library.letters.limits | _USUAL_COUNTS) & {text for operand in operands for text in stems(operand)}
    if goal.text != "=":
        counts |= library.letters.limits & _USUAL_COUNTS & stems(goal)
    counts &= _COUNTS & goal.free
    summed = {text for node in goal.walk() if node.kind == "range" for text in node.parts[2].names}
    for text in sorted(counts - summed) if goal.text != "=" or "function" in goal.kinds else ():
        sign = relation(name(text), ">", ZERO)
        if all(fact.premise.relation != sign for fact in facts):
            yield PlacedPremise(Premise(sign, given=True, fact=True, is_implicit=True), link.passage)


def _from_properties(
    library: Library, link: Link, found: list[PlacedPremise], chosen: list[PlacedPremise]
) -> Iterator[PlacedPremise]:
    """The last that is said of a function holds, in words or else in a formula for all its arguments."""
    premises = (each for each in found[::-1] if each.premise.given and each.premise.generic)
    in_formulas = [
        (each.passage, known)
        for each in premises
        if not (each.premise.conditions or each.premise.hypotheses) and "call" in each.premise.relation.kinds
        for known in stated(each.premise.relation, frozenset(each.premise.generic))
    ]
    in_words = list(library.properties(link))
    said = list({(known.function, known.name): (passage, known) for passage, known in in_formulas + in_words}.values())
    trees = [link.relation, *(source.premise.relation for source in chosen[:_FEW] if source.subject)]
    implied = inequalities([known for _, known in said], trees, library.contents.is_unconstrained)
    for number, bound, hypotheses in islice(implied, _MOST_FACTS):
        generic = () if hypotheses else tuple(sorted(bound.free & (link.relation.names - link.relation.free)))
        premise = Premise(bound, generic, hypotheses=tuple(hypotheses), given=True, near=True, is_implicit=True)
        yield PlacedPremise(replace(premise, fact=said[number][1].is_range), said[number][0])


def _from_projections(library: Library, link: Link, chosen: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """Those that the step has, and those that define its names."""
    goal = link.relation
    itself = PlacedPremise(Premise(goal, given=True), link.passage)
    found = [(itself, node, node) for node in _projections(goal)]
    found += [
        (each, each.premise.relation.parts[0], each.premise.relation.parts[1]) for each in chosen[:_FEW] if each.subject
    ]
    for source, point, projection in found:
        if (domain := onto(projection)) in library.contents.convex:
            other = name(fresh("u", goal.names | source.premise.relation.names))
            for bound in nearness(point, projection, other):
                premise = replace(source.premise, relation=bound, is_implicit=True, is_definition=False, near=True)
                general = replace(source, premise=replace(premise, is_setting=False), within=((other.text, domain),))
                yield from at_members(general, goal, partial(library.is_member, link))


def _projections(step: Node) -> list[Node]:
    return [without_spans(node) for node in step.walk() if onto(node)]


def _without_hypotheses(source: PlacedPremise, assumed: set[Node]) -> PlacedPremise:
    """What a cited theorem assumes need not be shown where it is assumed too."""
    if assumed.isdisjoint(source.premise.hypotheses):
        return source
    hypotheses = tuple(each for each in source.premise.hypotheses if each not in assumed)
    return replace(source, premise=replace(source.premise, hypotheses=hypotheses))


def _opposites(fact: Node) -> list[Node]:
    """Of `x \\ge 0` and `x \\le 0`, the farther belongs to another case."""
    left, right = fact.parts[0], fact.parts[-1]
    if fact.text not in ("<=", ">="):
        return []
    return [relation(right, fact.text, left), relation(left, ">=" if fact.text == "<=" else "<=", right)]


def _has_order(statement: Node) -> bool:
    """What holds only up to an order says nothing exact."""
    return "remainder" in statement.kinds and any(node.kind == "remainder" and node.parts for node in statement.walk())


def _is_laid_down_in(source: PlacedPremise, theorems: set[Block]) -> bool:
    """Whether it is a definition or a hypothesis of one of them."""
    is_single = len(source.links) <= 1 and not any(each.chain.is_condition for each in source.links)
    return source.premise.given and is_single and not theorems.isdisjoint(source.passage.scopes)


def _bearing_on(goal: Node, found: list[PlacedPremise]) -> list[PlacedPremise]:
    """The parts of the setting that share names with a step, if only through each other, and what it cites."""
    setting = [source for source in found if source.premise.is_setting]
    names, before = goal.free, frozenset[str]()
    while names != before:
        before = names
        names = names.union(*(each.premise.relation.free for each in setting if each.premise.relation.free & names))
    return [each for each in found if each.premise.is_cited or (each in setting and each.premise.relation.free & names)]


def _likeliest(candidates: list[PlacedPremise], goal: Node) -> list[PlacedPremise]:
    """Those near the step, those that define its names or the names in those, and those with little else."""
    wanted, defining = stems(goal), set(_formulas_for([goal], candidates))

    def promise(source: PlacedPremise) -> float:
        shared = len(source.stems & wanted)
        if not (shared or source in defining):
            return 0
        fit = shared / len(source.stems | wanted) + (source.stems <= wanted) / 2
        defines = ((source.subject in wanted) + (source in defining)) / 2
        return fit + 2 * source.premise.near + defines - source.premise.stale / 2

    scores = {source: score * 0.99**rank for rank, source in enumerate(candidates) if (score := promise(source)) > 0}
    first = sorted(scores, key=lambda source: -scores[source])[: _MOST_PREMISES - _FEW]
    latest = [source for source in candidates if source.subject and not source.premise.stale and source not in first]
    further, layer = list[PlacedPremise](), [*first[:_FEW], *(each for each in first[_FEW:] if each in defining)]
    while layer and len(further) < _MOST_DEFINITIONS:
        layer = list(_formulas_for([each.premise.relation for each in layer], latest))
        further += layer
        # Only a definition leads on to the names in it.
        layer = [each for each in layer if each.premise.given or each.premise.introduces]
        latest = [each for each in latest if each not in further]
    return [*first, *further[:_MOST_DEFINITIONS]]


def _formulas_for(trees: list[Node], candidates: list[PlacedPremise]) -> Iterator[PlacedPremise]:
    """Those for the very terms of some trees, or for the arrays of their entries. One for `c_1` is none for `c_2`."""
    terms, operands = defaultdict[str, set[Node]](set), frozenset[str]().union(*map(stems, trees))
    for node in (node for tree in trees for node in tree.walk()):
        terms[stem(node)].add(node)
    for source in (each for each in candidates if each.subject and each.subject in terms):
        if source.subject not in operands and "fold" in source.premise.relation.kinds:
            # The `d` of `d = \min_i d_i` is no array.
            continue
        term, generic = source.premise.defined, frozenset(source.premise.generic)
        if any(match(term, each, generic, {}) for each in terms[source.subject]):
            yield source
