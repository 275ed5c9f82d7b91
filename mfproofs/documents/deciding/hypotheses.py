"""The ordinary hypothesis that a step lacks: a sign, a symmetry, a sum of 1, or the crux that is left of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from mfproofs.documents.deciding.attempts import Attempt, Provers
from mfproofs.documents.deciding.cruxes import crux
from mfproofs.documents.deciding.restating import is_number
from mfproofs.documents.deciding.unsaid.conventions import is_deviation
from mfproofs.documents.deciding.unsaid.laws import goes_unsaid, is_whole
from mfproofs.documents.findings import StepDecision, StepVerdict
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ONE, ZERO, Node, factors, make
from mfproofs.documents.formulas.symbols import INEQUALITIES
from mfproofs.documents.jobs import Job
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import everywhere, occurrences, relation
from mfproofs.documents.meaning.ranks import letter, stem

_MOST_SIGNS, _MOST_GUESSES = 12, 8
_FOR_A_GLANCE = 0.1
_WEIGHTS = ("w", "W")
_SHARES = frozenset({"p", "q", "w", "pi", "alpha", "lambda", "theta", "gamma", "omega", "rho", "nu", "tau", "phi"})
_DENSITIES = frozenset({"f", "g", "k", "mu", "varphi"})
_SQUARE = re.compile(r"(\w+) in reals\((\w+), \2\)")


def with_signs(attempt: Attempt, provers: Provers) -> tuple[Attempt, tuple[str, ...]] | None:
    """The fewest positive terms with which the step looks true, and those hypotheses in LaTeX."""
    signs = {sign: term for sign, term in attempt.written.signs.items() if sign not in attempt.problem.assume}
    if not (signs and attempt.assuming(list(signs)).looks_true):
        scales = {sign: term for sign, term in _scales(attempt) if sign not in (*signs, *attempt.problem.assume)}
        signs = scales | signs
        if not (scales and attempt.assuming(list(signs)).looks_true):
            return None
    glance = replace(provers, seconds=_FOR_A_GLANCE * provers.seconds)

    def is_refuted(some: list[str]) -> bool:
        return bool(glance(attempt.assuming(some).problem).refutation)

    def is_enough(some: list[str]) -> bool:
        return (wider := attempt.assuming(some)).share_true == 1 and wider.looks_true

    needed = _fewest(list(signs), list(signs), is_enough)
    if len(needed) < len(signs) and is_refuted(needed) and not is_refuted(list(signs)):
        # Samples seldom meet a term at 0, or a sign that matters in one corner.
        needed = _fewest(list(signs), [sign for sign in signs if sign not in needed], lambda some: not is_refuted(some))
    wider, terms = attempt.assuming(needed), dict.fromkeys(signs[sign] for sign in needed)
    if all(is_deviation(attempt.posed.goal, signs[sign]) and "[" not in sign for sign in needed):
        wider.posed = replace(wider.posed, unsaid=tuple(relation(term, ">", ZERO) for term in terms))
        return wider, ()
    needs = tuple(f"{latex(term)} > 0" for term in terms)
    return None if _begs_question(attempt, needs) else (wider, needs)


def _fewest(signs: list[str], spare: list[str], is_enough: Callable[[list[str]], bool]) -> list[str]:
    """Without each of the spare ones in turn, if the others are enough."""
    for sign in spare[:_MOST_SIGNS]:
        fewer = [other for other in signs if other != sign]
        signs = fewer if fewer and is_enough(fewer) else signs
    return signs


def _scales(attempt: Attempt) -> Iterator[tuple[str, Node]]:
    """The sums and logarithms by which both sides of an inequality multiply or divide, each after its sign."""
    goal = attempt.posed.goal
    if goal.text in INEQUALITIES:
        left, right = (dict(_operands_of_products(side)) for side in goal.parts)
        for term, around in left.items():
            if term in right and term.kind in ("add", "function") and is_number(term, attempt.lowering.sheet.ranks):
                with suppress(Misfit):
                    yield attempt.lowering.claim([everywhere(relation(term, ">", ZERO), around)]), term


def _operands_of_products(side: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    products = ((node, around) for node, around in occurrences(side) if node.kind in ("mul", "div"))
    return ((part, around) for node, around in products for part in node.parts)


def guesses(attempt: Attempt, provers: Provers) -> Iterator[tuple[Attempt, tuple[str, ...]]]:
    """Attempts with an ordinary hypothesis more, that look true, and that hypothesis unless it goes unsaid."""
    for wider in normalised(attempt, only_unsaid=True):
        with suppress(Misfit):
            if wider.looks_true:
                yield wider, ()
    if signed := with_signs(attempt, provers):
        yield signed
    for hypothesis, around in list(dict.fromkeys(_ordinary(attempt)))[:_MOST_GUESSES]:
        assumptions = (*attempt.posed.assumptions, everywhere(hypothesis, around))
        wider = replace(attempt, posed=replace(attempt.posed, assumptions=assumptions))
        with suppress(Misfit):
            if wider.looks_true and not _begs_question(attempt, (latex(hypothesis),)):
                yield wider, (latex(hypothesis),)


def _begs_question(attempt: Attempt, needs: tuple[str, ...]) -> bool:
    """Whether a hypothesis compares the very sides of the step."""
    sides = attempt.job.goal.parts
    return any(latex(relation(a, sign, b)) in needs for a, b in (sides, sides[::-1]) for sign in "=>")


def normalised(attempt: Attempt, only_unsaid: bool = False) -> Iterator[Attempt]:
    """The attempt with each thing that looks like a law as one."""
    laws = [
        (hypothesis, around)
        for hypothesis, around in dict.fromkeys(_ordinary(attempt))
        if goes_unsaid(attempt.job, hypothesis) or (not only_unsaid and _may_be_law(hypothesis))
    ]
    # Sums of one law over different ranges are parts of a whole.
    totals = {hypothesis.parts[0] for hypothesis, _ in laws}
    parts = {a for a, b in permutations(totals, 2) if a.parts[-1] == b.parts[-1] and not is_whole(a)}
    laws = [(hypothesis, around) for hypothesis, around in laws if hypothesis.parts[0] not in parts]
    assumed = [everywhere(hypothesis, around) for hypothesis, around in laws]
    for total, around in ((hypothesis.parts[0], around) for hypothesis, around in laws):
        assumed.append(everywhere(relation(total.parts[-1], ">=", ZERO), (*around, total)))
    if laws:
        unsaid = tuple(hypothesis for hypothesis, _ in laws)
        posed = replace(attempt.posed, assumptions=(*attempt.posed.assumptions, *assumed), unsaid=unsaid)
        yield replace(attempt, posed=posed)


def _may_be_law(hypothesis: Node) -> bool:
    total, value = hypothesis.parts
    is_partial = not is_whole(total) if total.kind == "integral" else total.kind == "fold" and bool(total.parts[1])
    return value == ONE and not is_partial and letter(stem(total.parts[-1])) in ("p", "P", "q")


def _may_be_weight(job: Job, term: Node) -> bool:
    """Whether it has a letter that laws and weights go by, or the prose says something of it that was not read."""
    key = stem(term)
    letters = _SHARES | _DENSITIES if term.kind == "call" else _SHARES
    return letter(key).lower() in letters or key.rstrip("_()") in (*job.lexicon.densities, *job.constrained)


def _ordinary(attempt: Attempt) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    goal = attempt.posed.goal
    for found in filter(None, map(_SQUARE.fullmatch, attempt.problem.assume)):
        matrix = attempt.written.terms[found[1]]
        yield relation(make("transpose", matrix), "=", matrix), ()
    for node, around in occurrences(goal):
        if node.binds and node.text in ("sum", ""):
            for factor in factors(node.parts[-1]):
                if stem(factor) and factor.free & node.binds and _may_be_weight(attempt.job, factor):
                    yield relation(node.having(*node.parts[:-1], factor), "=", ONE), around
        elif node.kind == "sub" and len(node.parts) == 3 and node.parts[1] != node.parts[2]:
            swapped = node.having(node.parts[0], node.parts[2], node.parts[1])
            is_weight = letter(stem(node)) in _WEIGHTS and all(index.text not in goal.free for index in node.parts[1:])
            if is_weight or any(swapped == other for other in goal.walk()):
                yield relation(node, "=", swapped), around


def conditional(attempt: Attempt, needs: tuple[str, ...], provers: Provers) -> StepDecision | None:
    outcome = provers(attempt.problem)
    verdict = StepVerdict.CONDITIONAL if needs else StepVerdict.PROVED
    return replace(attempt.decision(verdict, outcome), needs=needs) if outcome.proof else None


def by_crux(attempt: Attempt, provers: Provers) -> StepDecision | None:
    """A step that changes one small part of a large term holds if that change is right."""
    goal = attempt.posed.goal
    left_over, around, _ = crux(goal)
    if 2 * left_over.size > goal.size or not left_over.names or left_over.kinds & {"unread", "remainder"}:
        return None
    wider = Attempt(attempt.job, replace(attempt.posed, assumptions=(everywhere(left_over, around),)))
    with suppress(Misfit):
        return conditional(wider, (latex(left_over),), provers) if wider.looks_true else None
    return None
