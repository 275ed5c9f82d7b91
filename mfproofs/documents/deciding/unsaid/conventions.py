r"""What authors leave unsaid: that a bar is an average, a hat a solution, and a multiplier's bracket a constraint."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.posing import Posed, Rule
from mfproofs.documents.deciding.unsaid import (
    densities,
    entropies,
    events,
    extremes,
    independence,
    indicators,
    limits,
    means,
    measures,
    named_laws,
    norms,
    notation,
    subsets,
)
from mfproofs.documents.deciding.unsaid.interchanges import interchanges
from mfproofs.documents.deciding.unsaid.standard_forms import standard_forms
from mfproofs.documents.formulas.nodes import NOTHING, ONE, TWO, Node, factors, make, name, terms, unsigned
from mfproofs.documents.jobs import Job, Premise
from mfproofs.documents.meaning.patterns import occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem
from mfproofs.documents.meaning.usage import root

Convention: TypeAlias = Callable[[Job], Iterator[tuple[Node, Node]]]
"""Gives terms of a step, each with what it is read as."""

_SPELLINGS = (notation.without_arguments, notation.by_members, notation.at_particular_index)


def starts(job: Job) -> Iterator[Posed]:
    """The step under each convention that applies to it, and under those on its notation as well."""
    if measured := dict(measures.spellings(job)):
        first = _rewritten(job, measured)
        premises = tuple(replace(each, relation=first.rewritten(each.relation)) for each in job.premises)
        yield first
        for posed in _starts(replace(job, goal=first.goal, premises=premises)):
            yield replace(posed, rules=(*first.rules, *posed.rules))
    if not any(node.kind == "call" for node in measured):
        yield from _starts(job)


def _starts(job: Job) -> Iterator[Posed]:
    spellings = dict(pair for convention in _SPELLINGS for pair in convention(job))
    conventions = (
        means.divergences,
        means.under_their_laws,
        means.as_sums,
        means.one_by_one,
        means.over_uniform_index,
        indicators.one_value_each,
        indicators.by_indicators,
        independence.factorised,
        subsets.one_member_apart,
        subsets.over_the_whole,
        interchanges,
        named_laws.named_densities,
        named_laws.described_laws,
        extremes.over_balls,
        limits.by_limit_laws,
        _averages,
        _estimates,
        standard_forms,
        entropies.as_sums,
        densities.by_joint_laws,
    )
    found = {convention: pairs for convention in conventions if (pairs := dict(convention(job)))}
    for pairs in filter(None, [*(pairs | spellings for pairs in found.values()), spellings]):
        yield _rewritten(job, pairs)
    if found and len((together := _in_turn(job, conventions)).rules) > max(map(len, found.values())):
        yield together
    if pairs := dict(means.of_sums(job)):
        yield _rewritten(job, pairs | spellings)
    joint = _rewritten(job, found.get(standard_forms, {}))
    if known := tuple(entropies.inequalities(job.goal, joint.goal)):
        yield replace(joint, assumptions=known, unsaid=known)
    if algebra := events.algebra(job):
        yield _rewritten(job, *algebra)
    if (weighted := norms.weighted_norms(job))[0]:
        yield _rewritten(job, *weighted)
    if unsaid := tuple(dict.fromkeys([*_constraints(job), *norms.laws_of_norms(job)])):
        yield Posed(job.goal, unsaid, unsaid=unsaid)


def with_moments_split(attempt: Attempt) -> Iterator[Attempt]:
    """A moment may show its independent parts only once some definitions are written out."""
    job, posed = replace(attempt.job, goal=attempt.posed.goal), attempt.posed
    if posed.used and (pairs := dict(independence.factorised(job))):
        split = _rewritten(job, pairs)
        yield replace(attempt, posed=replace(posed, goal=split.goal, rules=(*posed.rules, *split.rules)))


def _in_turn(job: Job, conventions: Iterable[Convention]) -> Posed:
    """Under all the conventions, each on what those before it leave."""
    rules: tuple[Rule, ...] = ()
    for convention in conventions:
        if pairs := dict(convention(job)):
            posed = _rewritten(job, pairs)
            job, rules = replace(job, goal=posed.goal), (*rules, *posed.rules)
    return Posed(job.goal, rules=rules)


def _rewritten(job: Job, pairs: Mapping[Node, Node], assumptions: tuple[Node, ...] = ()) -> Posed:
    rules = tuple(_rule(pattern, value, job) for pattern, value in pairs.items())
    return Posed(Posed(job.goal, rules=rules).rewritten(job.goal), assumptions, rules=rules)


def _rule(pattern: Node, value: Node, job: Job) -> Rule:
    """It holds at every value of the indices that the step binds."""
    bound = pattern.free & (job.goal.names - job.goal.free)
    return Rule(pattern, value, Premise(relation(pattern, "=", value), tuple(sorted(bound))))


def is_deviation(step: Node, term: Node) -> bool:
    r"""Whether it is a `\sigma` whose square the step has, which is positive without saying."""
    return letter(stem(term)) == "sigma" and term.kind != "call" and make("power", term, TWO) in step.walk()


def _constraints(job: Job) -> Iterator[Node]:
    r"""After a Lagrangian with the term `\lambda (\sum_i x_i - 1)` is made stationary, that sum is 1."""
    differentiated = {
        stem(node.parts[0])
        for premise in job.premises
        for node in premise.relation.walk()
        if node.kind in ("derivative", "gradient") and not premise.relation.parts[-1].names
    }
    for premise in job.premises:
        left, right = premise.relation.parts[0], premise.relation.parts[-1]
        for term in terms(right)[1:] if premise.relation.text == "=" and stem(left) in differentiated else ():
            multiplier, *rest = factors(unsigned(term))
            if letter(multiplier.text) == "lambda" and multiplier.text in job.goal.free and len(rest) == 1:
                first, last = terms(rest[0])[0], terms(rest[0])[-1]
                if len(terms(rest[0])) == 2 and last.kind == "neg" and {first.text, last.parts[0].text} == {"sum", "1"}:
                    yield relation(first if first.binds else last.parts[0], "=", ONE)


def _averages(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""`\bar{x}` is the average of the `x_i` that the step sums, unless the text defines it."""
    defined = {premise.relation.parts[0] for premise in job.premises if premise.relation.text == "="}
    sums = [node for node in job.goal.walk() if node.text == "sum" and node.parts[0].kind == "range"]
    for node in dict.fromkeys(node for node, _ in occurrences(job.goal)):
        barred = re.fullmatch(r"\\bar\{(.*)\}", root(node).text)
        if not barred or node in defined:
            continue
        for total in sums:
            index, first, last = total.parts[0].parts
            member = make("sub", name(barred[1]), index)
            if first == ONE and node.parts[1:] in ((), (last,)) and not total.parts[1] and member in total.walk():
                yield node, make("div", total.having(total.parts[0], NOTHING, member), last)
                break


def _estimates(job: Job) -> Iterator[tuple[Node, Node]]:
    r"""A new `\hat\theta` is the `\theta` of the equation before it."""
    left = job.goal.parts[0]
    if job.head or not job.derived or job.goal.text != "=" or not left.text.startswith(r"\hat{"):
        return
    plain = name(left.text.removeprefix(r"\hat{").removesuffix("}"))
    is_new = not any(left.text in premise.relation.free for premise in job.premises)
    if (
        is_new
        and plain.text not in job.goal.free
        and any(p.near and plain.text in p.relation.free for p in job.premises)
    ):
        yield left, plain
