"""What the evaluator asks of a number system.

A system computes on NumPy arrays of its numbers, entry by entry and with broadcasting. In place of a number an entry
may be a gap, which spreads to all that is computed from it. A system knows nothing of domains: where an operation has
no value it gives an unknown, and only the evaluator turns that into "undefined".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, IntEnum
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.numbers.routines import ROUTINES
from mfproofs.terms.tree import Relation

Values: TypeAlias = Any
"""An array of a system's numbers, or one of them."""

Truths: TypeAlias = Any
"""An integer array of `Truth`s, or one of them."""

Integers: TypeAlias = NDArray[np.int64]

LARGEST_INDEX = 2**52


class Truth(IntEnum):
    """What is certain of a statement. Of statements that must all be defined and hold, the largest prevails."""

    HOLDS = 0
    FAILS = 1
    UNKNOWN = 2
    UNDEFINED = 3


HOLDS, FAILS, UNKNOWN, UNDEFINED = map(int, Truth)


class Gap(Enum):
    """An entry that is certainly no number, or one of which nothing is certain."""

    UNKNOWN = UNKNOWN
    UNDEFINED = UNDEFINED


def truth_of(holds: Any) -> Truths:
    return np.where(holds, HOLDS, FAILS)


def opposite(truths: Truths) -> Truths:
    return np.where(truths <= FAILS, FAILS - truths, truths)


def required(truths: Truths) -> Truths:
    """The truths of a condition for being defined: where it fails, undefined."""
    return np.where(truths == FAILS, UNDEFINED, truths)


def everywhere(truths: Truths) -> bool:
    return not np.count_nonzero(truths)


class Numbers(ABC):
    """A number system. `cost` is the work of one operation on one entry."""

    cost: float
    is_native = False
    """Whether NumPy's own sums and linear algebra may be used on its arrays."""

    def active(self) -> AbstractContextManager[object]:
        """The context that all the other methods must be called in."""
        return nullcontext()

    @abstractmethod
    def convert(self, given: Any) -> Values:
        """A Python number, or nested lists or an array of them, in this system."""

    def export(self, x: Values) -> Values:
        """A result, as callers get it."""
        return x

    @abstractmethod
    def constant(self, name: str) -> Values: ...

    @abstractmethod
    def add(self, x: Values, y: Values) -> Values: ...

    @abstractmethod
    def negate(self, x: Values) -> Values: ...

    def subtract(self, x: Values, y: Values) -> Values:
        return self.add(x, self.negate(y))

    @abstractmethod
    def multiply(self, x: Values, y: Values) -> Values: ...

    @abstractmethod
    def divide(self, x: Values, y: Values) -> Values: ...

    @abstractmethod
    def power(self, x: Values, y: Values) -> Values: ...

    def has_routine(self, name: str) -> bool:
        """Whether `call` knows a function. One that it does not is evaluated by its definition."""
        return name in ROUTINES

    @abstractmethod
    def call(self, name: str, *args: Values) -> Values:
        """A function of the table. Outside its domain the result means nothing."""

    @abstractmethod
    def compare(self, op: Relation, x: Values) -> Truths:
        """Whether `x op 0`."""

    @abstractmethod
    def defined(self, x: Values) -> Truths:
        """`HOLDS` at the numbers, and the kind of each gap."""

    @abstractmethod
    def integers(self, x: Values) -> tuple[Integers, Truths]:
        """The entries as integers, cut off at `LARGEST_INDEX`, and whether they are integers."""

    @abstractmethod
    def select(self, test: Truths, then: Values, otherwise: Values) -> Values:
        """One of two values where the test is certain, and elsewhere its gap."""

    def restrict(self, test: Truths, x: Values) -> Values:
        """`x` where the test holds, undefined where it fails, and elsewhere its gap."""
        return x if everywhere(test) else self.select(required(test), x, x)

    def rearrange(self, change: Callable[[NDArray[Any]], Any], x: Values) -> Values:
        """`x` after a change that only moves, repeats or drops entries."""
        return change(np.asarray(x))


class Objects(Numbers):
    """A system whose numbers are Python objects. A subclass computes on single numbers, and never sees a gap."""

    bits: int
    """The precision of the balls in which it encloses what has no finite formula."""
    takes_balls = True

    @abstractmethod
    def number(self, given: Any) -> Any: ...

    @abstractmethod
    def compute(self, operation: str, *args: Any) -> Any:
        """The number or gap that is the result of one of `+ * / **`, of `negate`, or of a function of the table."""

    @abstractmethod
    def holds(self, op: Relation, x: Any) -> int: ...

    @abstractmethod
    def integer(self, x: Any) -> tuple[int, int]: ...

    def convert(self, given: Any) -> Values:
        return np.frompyfunc(lambda entry: entry if type(entry) is Gap else self.number(entry), 1, 1)(
            np.array(given, dtype=object)
        )

    def add(self, x: Values, y: Values) -> Values:
        return self.call("+", x, y)

    def negate(self, x: Values) -> Values:
        return self.call("negate", x)

    def multiply(self, x: Values, y: Values) -> Values:
        return self.call("*", x, y)

    def divide(self, x: Values, y: Values) -> Values:
        return self.call("/", x, y)

    def power(self, x: Values, y: Values) -> Values:
        return self.call("**", x, y)

    def call(self, name: str, *args: Values) -> Values:
        def compute(*entries: Any) -> Any:
            for entry in entries:
                if type(entry) is Gap:
                    return Gap.UNDEFINED if any(other is Gap.UNDEFINED for other in entries) else entry
            return self.compute(name, *entries)

        return _each(compute, *args)

    def compare(self, op: Relation, x: Values) -> Truths:
        return np.asarray(_each(lambda entry: entry.value if type(entry) is Gap else self.holds(op, entry), x), int)

    def defined(self, x: Values) -> Truths:
        return np.asarray(_each(lambda entry: entry.value if type(entry) is Gap else HOLDS, x), int)

    def integers(self, x: Values) -> tuple[Integers, Truths]:
        def read(entry: Any) -> tuple[int, int]:
            value, truth = (0, entry.value) if type(entry) is Gap else self.integer(entry)
            return max(-LARGEST_INDEX, min(value, LARGEST_INDEX)), truth

        values, truths = np.frompyfunc(read, 1, 2)(x)
        return np.asarray(values, np.int64), np.asarray(truths, int)

    def select(self, test: Truths, then: Values, otherwise: Values) -> Values:
        return np.choose(test, [np.asarray(then, object), np.asarray(otherwise, object), *_gaps()])


def _each(function: Callable[..., Any], *args: Values) -> Any:
    for arg in args:
        if type(arg) is np.ndarray:
            return np.frompyfunc(function, len(args), 1)(*args)
    return function(*args)


@cache
def _gaps() -> tuple[NDArray[Any], ...]:
    return tuple(np.asarray(gap, object) for gap in Gap)
