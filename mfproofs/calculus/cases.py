"""An integral in all cases of its parameters: its closed form in each, or that it diverges there."""

from collections.abc import Iterator
from enum import Enum
from typing import Literal, NamedTuple

from mfproofs.calculus import breakpoints, gaussians
from mfproofs.calculus.integrator import closed_form
from mfproofs.calculus.products import linear
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.expansion.approaches import INFINITIES, limit_of
from mfproofs.kernel.expansion.constants import Constants, Question
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.integrals import between, is_below
from mfproofs.side_conditions.base import Scope
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Integral, Interval
from mfproofs.terms.functions import log
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import FALSE, TRUE, Expr, Limit, Sym, call, is_call

_MOST_QUESTIONS, _MOST_QUESTIONS_OF_A_SUSPECT = 5, 2


class Lack(Enum):
    """Why a case has no formula."""

    DIVERGES = "it does not exist"
    UNKNOWN = "no closed form was found"


class Case(NamedTuple):
    """Where the `statements` hold, each of them defined where those before it hold, the integral has this `value`."""

    statements: tuple[Expr, ...]
    value: Expr | Lack


def cases(
    integral: Integral, facts: tuple[Expr, ...], with_sympy: bool = False, statements: tuple[Expr, ...] = ()
) -> Iterator[Case]:
    """Cases that leave nothing out. A value is proved but for the replay of its steps."""
    known = Goal(TRUE, facts).asking(TRUE, *statements).facts
    try:
        yield Case(statements, _value(integral, known, with_sympy, is_suspect=bool(statements)))
    except Question as question:
        if len(statements) >= _MOST_QUESTIONS:
            yield Case(statements, Lack.UNKNOWN)
            return
        for case in question.cases:
            if not scope_of(known).assuming(case).holds(FALSE):
                yield from cases(integral, facts, with_sympy, (*statements, case))


def _value(integral: Integral, facts: tuple[Expr, ...], with_sympy: bool, is_suspect: bool) -> Expr | Lack:
    """Divergence is quicker to see than that no way leads to a closed form, so for a suspect it is looked for first."""
    if is_suspect and _always_diverges(integral, facts, _MOST_QUESTIONS_OF_A_SUSPECT):
        return Lack.DIVERGES
    try:
        if not (found := closed_form(integral, facts, with_sympy=with_sympy)).premises:
            return min(found.value, cancel(scope_of(facts).normal(found.value)).tree, key=lambda tree: tree.size)
    except Question:
        raise
    except Unsupported:
        pass
    return Lack.DIVERGES if diverges(integral, facts) else Lack.UNKNOWN


def _always_diverges(integral: Integral, facts: tuple[Expr, ...], questions: int) -> bool:
    try:
        return diverges(integral, facts)
    except Question as question:
        narrowed = (Goal(TRUE, facts).asking(TRUE, case).facts for case in question.cases)
        return questions > 0 and all(_always_diverges(integral, each, questions - 1) for each in narrowed)


def diverges(integral: Integral, facts: tuple[Expr, ...]) -> bool:
    """True only if the integral exists nowhere under the facts. Raises a `Question` if that may depend on a case.

    It does not if, on one side of some point, the integrand has one sign and is at least a multiple of
    `1/(t*log(t))`, where `t` is the distance to that point, or at infinity the variable.
    """
    if not isinstance(integral.measure, Interval):
        return gaussians.diverges(integral, facts)
    known, scope = Goal(TRUE, facts), scope_of(facts)
    x, question = fresh(integral.measure.index.name, known.free | integral.free), None
    integrand = substitute(integral.body, {integral.measure.index.name: x})
    try:
        places = list(_suspect_places(Interval(x, *integral.measure.outer), integrand, known))
    except Question:
        raise
    except (Unsupported, Inapplicable):
        return False
    for point, side in places:
        try:
            size = _amplitude(integrand, x, point, scope) or _weight(x, point) * integrand
            value = limit_of(Limit(size, x, point, side), scope)
            if value in INFINITIES or Constants(scope).is_nonzero(scope.normal(value)):
                return True
        except Question as doubt:
            question = question or doubt
        except Unsupported:
            continue
    if question:
        raise question
    return False


def _amplitude(integrand: Expr, x: Sym, point: Expr, scope: Scope) -> Expr | None:
    """What multiplies one wave, towards an infinite end. Unless it tends to 0, the integrals over half turns do not."""
    if point not in INFINITIES or not any(is_call(node, "sin", "cos") for node in integrand.walk()):
        return None
    form = scope.assuming(x * INFINITIES[point] > 0).normal(integrand)
    match [atom for atom in form.atoms if is_call(atom, "sin", "cos") and x.name in atom.free]:
        case [wave] if form.by_powers(wave).keys() == {1} and (line := linear(wave.children[0], x)):
            return form.by_powers(wave)[1].tree if Constants(scope).is_nonzero(line[1]) else None
    return None


def _weight(x: Sym, point: Expr) -> Expr:
    distance = x if point in INFINITIES else x - point
    return distance * log(call("abs", distance))


def _suspect_places(
    interval: Interval, integrand: Expr, known: Goal
) -> Iterator[tuple[Expr, Literal["+", "-", "both"]]]:
    """The zeros of divisors between the ends, and the ends, each with a side that lies within."""
    scope, (x, start, stop) = scope_of(known.facts), interval.fields
    inside = scope.assuming(between(interval, scope))
    if not Constants(scope).decide(is_below(start, stop)):
        if not Constants(scope).decide(is_below(stop, start)):
            return
        start, stop = stop, start
    for tree in breakpoints.singularities(integrand, x, inside):
        for point in breakpoints.zeros(tree, x, scope):
            if Constants(scope).decide(is_below(start, point)) and Constants(scope).decide(is_below(point, stop)):
                yield from ((point, "+"), (point, "-"))
    yield start, "both" if start in INFINITIES else "+"
    yield stop, "both" if stop in INFINITIES else "-"
