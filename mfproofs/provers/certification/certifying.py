"""Turns a derivation into a proof: elaborated, written as a certificate, and replayed by the kernel."""

from collections.abc import Callable

from mfproofs.errors import InvalidCertificate, Unsupported
from mfproofs.kernel import checker
from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.provers.certification.elaboration import Elaborator
from mfproofs.provers.certification.explaining import explained
from mfproofs.provers.certification.writing import written
from mfproofs.provers.outcome import Proof
from mfproofs.provers.reductions import Derivation
from mfproofs.terms.problem import Problem
from mfproofs.terms.work import attempt, unmetered

_MOST_WORK = 20_000_000


def certified(problem: Problem, derivation: Derivation, solve: Callable[[Goal], Derivation | None]) -> Proof:
    """Raises `InvalidCertificate` if the kernel does not accept it."""
    with unmetered(), attempt(_MOST_WORK):
        try:
            return _certified(problem, derivation, Elaborator(solve))
        except InvalidCertificate:
            return _certified(problem, derivation, Elaborator(solve, wary=True))
    raise InvalidCertificate("it took too much work to spell out")


def _certified(problem: Problem, derivation: Derivation, elaborator: Elaborator) -> Proof:
    try:
        last = elaborator.of_derivation(derivation)
    except (Inapplicable, Unsupported, RecursionError) as fault:
        raise InvalidCertificate(f"a step could not be spelt out ({fault})") from fault
    certificate = {**problem.typed, **written(last)}
    replay = checker.replay(certificate) if problem.typed else checker.check(problem, certificate)
    return Proof(explained(derivation, elaborator.steps), certificate, replay.relies_on)
