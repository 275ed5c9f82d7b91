"""Whether a counterexample may be held against a step at all, whatever edit is found for it.

The step must assert something exact, it must have been read and modelled as it was meant, and it must have been meant
to follow from just the premises at hand.
"""

from itertools import pairwise

from mfproofs.documents.deciding import reductions
from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.cruxes import crux
from mfproofs.documents.deciding.posing import atoms
from mfproofs.documents.deciding.unsaid import events
from mfproofs.documents.formulas.nodes import NOTHING, ZERO, Node, factors, items, terms
from mfproofs.documents.formulas.symbols import SEMIDEFINITE
from mfproofs.documents.jobs import Job, Premise, Role
from mfproofs.documents.meaning.patterns import occurrences, script_names
from mfproofs.documents.meaning.ranks import letter, stem, stems

SMALLEST_IDENTITY = 10
"""A relation with fewer nodes may as well be a condition on its names."""

_MOST_LOOSE = 2
_MAYBE_CONSTANTS = ("i", "e", "E", r"\mathrm{i}", r"\mathrm{e}", r"\imath")
_GENERIC_CONSTANTS = frozenset("cC")
_MAYBE_OPERATORS = frozenset({"d", "D", r"\mathrm{d}", r"\delta", r"\Delta", r"\partial"})


def may_refute(job: Job) -> bool:
    """Whether a step is claimed to hold exactly, and has no part that is unread or may have been misread."""
    goal = job.goal
    operands = [node for node, _ in occurrences(goal) if node.kind in ("name", "number")]
    is_exact = not job.is_hedged and all("." not in node.text for node in operands)
    may_be_constant = any(node.text in _MAYBE_CONSTANTS and node.text in goal.free for node in operands)
    is_exact &= not _may_absorb(goal)
    is_in_doubt = "unread" in goal.kinds or may_be_constant or _may_be_call(job) or _may_be_operator(goal)
    return job.role is Role.CLAIMED and goal.text not in SEMIDEFINITE and is_exact and not is_in_doubt


def _may_absorb(step: Node) -> bool:
    r"""Whether it is a bound such as `x + Cx \le Cx`, in which a constant may have grown unsaid."""
    lesser, greater = step.parts[:: -1 if step.text in (">", ">=") else 1]
    constants = _GENERIC_CONSTANTS.intersection(map(stem, factors(greater)), stems(lesser))
    return step.text not in ("=", "∝") and bool(constants)


def _may_be_call(job: Job) -> bool:
    r"""Whether it reads `\mu (n + 1)` or `\dot\mu (\log n)` as a product, though a formula near it has `\mu(n)`."""
    heads = _heads(*job.neighbours, *(each.relation for each in job.premises))
    letters = {letter(head.text) for head in heads if head.kind == "name"}
    bracketed = (first for first, second in _adjacent_factors(job.goal) if second.kind in ("add", "function"))
    return any(first in heads or (first.kind == "name" and letter(first.text) in letters) for first in bracketed)


def _heads(*trees: Node) -> set[Node]:
    return {node.parts[0] for tree in trees if "call" in tree.kinds for node in tree.walk() if node.kind == "call"}


def _may_be_operator(step: Node) -> bool:
    """Whether every term has a letter before different things, as in `d(uv) = u dv + v du`."""
    summands = [term for side in step.parts for term in terms(side) if term.names]
    everywhere = _MAYBE_OPERATORS.intersection(*({a.text for a, _ in _adjacent_factors(each)} for each in summands))
    return any(len({b for a, b in _adjacent_factors(step) if a.text == text}) > 2 for text in everywhere)


def _adjacent_factors(tree: Node) -> list[tuple[Node, Node]]:
    return [pair for node in tree.walk() for pair in pairwise(factors(node))]


def is_fair(attempt: Attempt) -> bool:
    return _has_its_premises(attempt) and _is_asserted(attempt) and _is_faithful(attempt)


def _is_faithful(attempt: Attempt) -> bool:
    """Whether a counterexample to the problem is one to the step: what stands in for its parts may take any values.

    That is not so of a power of a matrix, of an order term, of an integrand after a change of variable, of events
    that may imply each other, of an `f` that may be short for `f(x)`, or of an `I` that may be an indicator.
    """
    goal, written = attempt.job.goal, attempt.written
    used = [each.relation for each in attempt.premises]
    kinds = attempt.posed.goal.kinds.union(*(each.kinds for each in attempt.posed.assumptions))
    is_opaque = "opaque" in written.stand_ins and kinds & {"cases", "matrix", "infix"}
    return not (
        attempt.claims
        or is_opaque
        or any(stem(head) in stems(goal) & atoms(goal).keys() for head in _heads(goal, *used))
        or ("expectation" in written.stand_ins and any(_may_be_indicator(attempt, key) for key in stems(goal)))
        or written.stand_ins & {"unread", "misfit"}
        or any(term.kind == "power" for term in written.terms.values())
        or reductions.drops_remainders(attempt.posed.goal, attempt.head)
        or (not attempt.exactly and _changes_variable(goal))
        or (goal.text != "=" and events.are_combined(goal))
    )


def _may_be_indicator(attempt: Attempt, key: str) -> bool:
    return letter(key) == "I" and not attempt.lowering.sheet.ranks.get(key)


def _changes_variable(step: Node) -> bool:
    """Whether each side integrates over a letter that the other does not, so that the integrands need not agree.

    So does a sum over the values of a variable, as `\\sum_s p(s)` is.
    """
    left, right = ({text for node in side.walk() for text in _variables(node)} for side in step.parts)
    return bool(left - right and right - left)


def _variables(binder: Node) -> frozenset[str]:
    if binder.kind == "integral":
        return binder.parts[0].names
    is_over_values = binder.text == "sum" and binder.parts[0].kind == "member"
    calls = (node for node in binder.walk() if node.kind == "call") if is_over_values else ()
    return binder.binds.intersection(argument.text for call in calls for argument in call.parts[1:])


def _is_asserted(attempt: Attempt) -> bool:
    """A link within a chain is. One that opens a chain may only name a case, an event, or the values of some names."""
    job, posed = attempt.job, attempt.posed
    used = attempt.premises
    if job.head:
        return True
    if _names_case(attempt):
        return False
    if job.goal.text not in ("=", "∝"):
        is_argued = bool(job.neighbours[1]) or (job.derived and all(each.given for each in used))
        if not all(side.names for side in job.goal.parts) or (posed.assumptions and not is_argued):
            return False
    if not used:
        return (job.goal.size >= SMALLEST_IDENTITY and ZERO not in job.goal.parts) or not job.goal.names
    is_redefined = job.is_lone and any(each.relation.parts[0] == job.goal.parts[0] for each in used)
    is_by_definition = all(each.given for each in used) and not posed.assumptions and not is_redefined
    return job.derived or any(each.near for each in used) or (is_by_definition and posed.goal.size >= SMALLEST_IDENTITY)


def _names_case(attempt: Attempt) -> bool:
    """Whether it gives a term another value than an earlier formula did, which may belong to another case."""
    job = attempt.job
    left, right = job.goal.parts
    used = attempt.premises
    claimed = [each.relation.parts[-1] for each in used if not each.given and each.relation.parts[0] == left]
    if any(not job.derived or job.is_in_case or (right.names and not value.names) for value in claimed):
        return True
    subject = _valued(job.goal)
    if subject.kind == "matrix":
        return all(is_plain_name(cell) for row in subject.parts for cell in row.parts)
    return is_plain_name(subject) and any(_valued(each.relation) == subject for each in used)


def _valued(statement: Node) -> Node:
    """What an equation sets to a plain number, if it does."""
    return statement.parts[0] if statement.text == "=" and not statement.parts[1].names else NOTHING


def _has_its_premises(attempt: Attempt) -> bool:
    """Whether they leave few unknowns unaccounted for, and none of them is out of date, of another case or a guess."""
    job, posed = attempt.job, attempt.posed
    used = attempt.premises
    is_bound = job.goal.text not in ("=", "∝")
    return not (
        (len(posed.loose) > _MOST_LOOSE and not attempt.problem.random)
        or any(each.stale or (is_bound and each.relation.text == "=" and not each.given) for each in used)
        or any(_is_rival(attempt, each) for each in used)
        or any(map(_sums_part_of_joint_law, posed.unsaid))
    )


def _is_rival(attempt: Attempt, premise: Premise) -> bool:
    """Whether it is an earlier claim of the same form, which most often belongs to another case.

    Such is one that differs from the step only by a plain number, and one that has a side of the step, unless it
    stands just before, that side has names, and the step brings in no other name.
    """
    job, posed = attempt.job, attempt.posed
    if premise.given or premise.is_cited:
        return False
    if shared := set(premise.relation.parts) & set(job.goal.parts):
        known = {node for each in attempt.premises for node in each.relation.walk()}
        operands = (node for node, _ in occurrences(job.goal) if is_plain_name(node) and not script_names(node))
        is_wider = not job.head and any(node not in known and node.free <= job.goal.free for node in operands)
        if is_wider or not (premise.near and all(side.names for side in shared)):
            return True
    return not (job.head or crux(posed.goal).step.names)


def _sums_part_of_joint_law(guess: Node) -> bool:
    total = guess.parts[0]
    if not total.binds or (law := total.parts[-1]).kind != "call":
        return False
    outcomes = items(law.parts[1].parts[0]) if law.parts[1].kind == "given" else ()
    return any(outcome.free.isdisjoint(total.binds) for outcome in outcomes)


def is_plain_name(term: Node) -> bool:
    return bool(stem(term)) and term.kind != "call"
