"""Whether facts imply a statement, as a question about polynomials.

The question has the relevant facts, the universal ones at the indices that come up, and what is known of each atom.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.algebra.rewriting import Slot, slots
from mfproofs.kernel.bounds import comparison
from mfproofs.kernel.instances import Fact, instances
from mfproofs.kernel.solver import Question
from mfproofs.terms.tree import FALSE, And, Call, Expr, Fold, Not, Or, Sym, all_of, conjuncts, eq, implies, negate

_ROUNDS = 2
_MOST_UNKNOWNS = 80
_MOST_COMPARED = 6
_CONSTANT_BITS = 30


class Background(NamedTuple):
    """What a scope knows. `about(atom)` gives statements that hold wherever the facts do and the atom is defined."""

    facts: list[Fact]
    about: Callable[[Expr], Iterable[Expr]]
    holds: Callable[[Expr], bool]
    is_whole: Callable[[Expr], bool]


def entailed(statement: Expr, background: Background, units: float) -> bool:
    """True only if the statement holds wherever it is defined and the facts hold."""
    case = _Case(background)
    case.state([negate(statement), *(fact.statement for fact in background.facts if not fact.loops)])
    for _ in range(_ROUNDS):
        case.state([part for fact in background.facts if fact.loops for part in instances(fact, case.read_at)])
    return case.question.is_contradictory(units)


class _Case:
    """A question as it is put together."""

    def __init__(self, background: Background) -> None:
        self.background = background
        self.question = Question(background.is_whole)
        self.read_at: dict[Slot, dict[Expr, None]] = {}
        self._granted: set[Expr] = set()
        self._explained = 0

    def state(self, truths: Iterable[Expr]) -> None:
        """Adds statements that are defined and hold, with what is known of the atoms that they bring in."""
        for truth in truths:
            if truth not in self._granted:
                needs = [part for part in conjuncts(conditions(truth)) if part not in self._granted]
                self._granted.update((*needs, truth))
                self.question.assume(all_of((*filter(_is_unquantified, needs), truth)))
        unknowns = self.question.unknowns
        while self._explained < min(len(unknowns), _MOST_UNKNOWNS):
            atom = unknowns[self._explained]
            for slot, index in slots(atom):
                self.read_at.setdefault(slot, {})[index] = None
            if not isinstance(atom, Sym) and (guard := self._guard(atom)) is not FALSE:
                self.question.assume(implies(guard, all_of(self._known(atom, unknowns[: self._explained]))))
            self._explained += 1

    def _guard(self, atom: Expr) -> Expr:
        """A statement under which the atom is defined."""
        needs = [part for part in conjuncts(conditions(atom)) if part not in self._granted]
        if not all(self.background.holds(part) for part in needs if not _is_unquantified(part)):
            return FALSE
        return all_of(filter(_is_unquantified, needs))

    def _known(self, atom: Expr, earlier: list[Expr]) -> Iterator[Expr]:
        yield from self.background.about(atom)
        if not atom.free:
            yield from enclosure(atom)
        if isinstance(atom, Call):
            alike = [other for other in earlier if isinstance(other, Call) and other.name == atom.name]
            for other in alike[:_MOST_COMPARED]:
                if atom.free or other.free:
                    yield implies(self._guard(other), all_of(comparison(atom, other)))


def _is_unquantified(statement: Expr) -> bool:
    match statement:
        case And(parts) | Or(parts):
            return all(map(_is_unquantified, parts))
        case Not(operand):
            return _is_unquantified(operand)
    return not isinstance(statement, Fold)


@lru_cache(maxsize=1 << 10)
def enclosure(constant: Expr) -> tuple[Expr, ...]:
    """Short rational bounds on a constant, from Arb."""
    try:
        value = evaluate(constant, {}, Balls(128))
    except Unsupported:
        return ()
    if isinstance(value, fmpq):
        return (eq(constant, Fraction(int(value.p), int(value.q))),)
    if not (isinstance(value, arb) and value.is_finite()):
        return ()
    (middle, shift), (radius, radius_shift) = (map(int, part.man_exp()) for part in (value.mid(), value.rad()))
    if max(abs(shift), abs(radius_shift)) > 2000:
        return ()
    centre, error = middle * Fraction(2) ** shift, radius * Fraction(2) ** radius_shift
    step = Fraction(2) ** (middle.bit_length() + shift - _CONSTANT_BITS)
    return constant >= (centre - error) // step * step, constant <= -((-centre - error) // step) * step
