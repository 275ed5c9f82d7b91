"""Whether facts imply a statement, as a question about polynomials.

The question has the relevant facts, the universal ones at the indices that come up, and what is known of each atom.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from flint import arb, fmpq

from mfproofs.algebra.definedness import conditions
from mfproofs.errors import Unsupported
from mfproofs.kernel.bounds import comparison
from mfproofs.kernel.instances import Fact, Slot, instances, slots
from mfproofs.kernel.solver import Question
from mfproofs.language.evaluation import evaluate
from mfproofs.language.numbers.balls import Balls
from mfproofs.language.tree import Call, Expr, Index, Sym, all_of, eq, implies, negate

_ROUNDS = 2
_MOST_UNKNOWNS = 80
_MOST_COMPARED = 6
_CONSTANT_BITS = 30


def entailed(
    statement: Expr,
    facts: list[Fact],
    about: Callable[[Expr], Iterable[Expr]],
    is_whole: Callable[[Expr], bool],
    units: float,
) -> bool:
    """True only if the statement holds wherever it is defined and the facts hold.

    `about(atom)` gives statements that are true wherever the facts hold and the atom is defined.
    """
    question = Question(is_whole)
    read_at: dict[Slot, dict[Expr, None]] = {}
    stated: set[Expr] = set()
    explained = 0

    def state(truths: Iterable[Expr]) -> None:
        nonlocal explained
        for truth in truths:
            if truth not in stated:
                stated.add(truth)
                question.assume(all_of((conditions(truth), truth)))
        while explained < min(len(question.unknowns), _MOST_UNKNOWNS):
            atom = question.unknowns[explained]
            for slot, index in slots(atom):
                read_at.setdefault(slot, {})[index] = None
            if not isinstance(atom, Sym) and (known := all_of(_explained(atom, question.unknowns[:explained], about))):
                question.assume(implies(conditions(atom), known))
            explained += 1

    state([negate(statement), *(fact.statement for fact in facts if not fact.loops)])
    for _ in range(_ROUNDS):
        state([instance for fact in facts if fact.loops for instance in instances(fact, read_at)])
    return question.is_contradictory(units)


def _explained(atom: Expr, earlier: list[Expr], about: Callable[[Expr], Iterable[Expr]]) -> Iterator[Expr]:
    yield from about(atom)
    if not atom.free and not isinstance(atom, Index):
        yield from enclosure(atom)
    if isinstance(atom, Call):
        alike = [other for other in earlier if isinstance(other, Call) and other.name == atom.name]
        for other in alike[:_MOST_COMPARED]:
            if atom.free or other.free:
                yield implies(conditions(other), all_of(comparison(atom, other)))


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
