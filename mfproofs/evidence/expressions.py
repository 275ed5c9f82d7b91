"""The expressions that experiments are given as text, and their values, with every digit certain."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import Point, evaluate
from mfproofs.evidence.precision import WIDE, as_fraction
from mfproofs.language.reader import read
from mfproofs.terms.balls import precision
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Call, Expr, Multiset, Sym

Definitions: TypeAlias = Mapping[str, Any]
"""What `let` takes: text or a number for each name."""

Setting: TypeAlias = Mapping[str, Any]
"""A number for each parameter."""

_SPARE_BITS = 2**18


@dataclass(frozen=True)
class Expression:
    text: str
    problem: Problem

    @staticmethod
    def read(text: str, let: Definitions | None) -> Expression:
        return Expression(text, read(text, let=let, statement=False))

    @property
    def size(self) -> str:
        """The name of the size, which is the only one without a value."""
        names = sorted(self.problem.claim.free) or ["n"]
        if len(names) > 1:
            raise ClaimError(f"`{self.text}` depends on {', '.join(names)}: give all but the size a value in `let`.")
        return names[0]

    @property
    def operand(self) -> str:
        """The text, in brackets unless it is safe without."""
        return self.text if isinstance(self.problem.claim, (Sym, Call)) or self.text.isdigit() else f"({self.text})"

    def at(self, setting: Setting) -> Any:
        """The value, as a `WIDE` number with 20 certain digits."""
        values = self._values(self.problem.claim, setting, WIDE, 70)
        if len(values) != 1:
            raise ClaimError(f"`{self.text}` must be one number, not an array.")
        return values[0]

    def logs(self, sizes: Sequence[int]) -> tuple[Any, ...]:
        """The logarithm of the absolute value at each size."""
        values = {n: self.at({self.size: n}) for n in sizes}
        if zeros := [n for n, value in values.items() if not value]:
            raise ClaimError(f"`{self.text}` is 0 at {self.size} = {zeros[0]}, so nothing can be measured against it.")
        return tuple(WIDE.log(abs(value)) for value in values.values())

    def entries(self, setting: Setting, context: Any) -> list[Any]:
        """All the values of an array or a multiset, at the precision of an mpmath context."""
        tree = self.problem.claim
        if not isinstance(tree, Multiset):
            return self._values(tree, setting, context, context.prec)
        entries = []
        for value, count in zip(tree.values, tree.counts, strict=True):
            (times,) = self._values(count, setting, context, context.prec)
            if not (context.isint(times) and 0 <= times <= 10**7):
                raise ClaimError(f"In `{self.text}`, {context.nstr(times)} is no multiplicity.")
            entries += self._values(value, setting, context, context.prec) * int(times)
        return entries

    def _values(self, tree: Expr, setting: Setting, context: Any, bits: int) -> list[Any]:
        if missing := tree.free - setting.keys():
            raise ClaimError(f"`{min(missing)}` in `{self.text}` has no value: give it one in `at` or in `let`.")
        point = {name: np.frompyfunc(as_fraction, 1, 1)(np.array(setting[name], object)) for name in tree.free}
        try:
            balls = certain_values(tree, point, self.problem, bits, bits + _SPARE_BITS)
        except Unsupported as reason:
            raise ClaimError(f"`{self.text}` cannot be computed: {reason}.") from None
        if balls is None:
            raise ClaimError(f"`{self.text}` is undefined, or cancels beyond reach, at {shown_setting(setting)}.")
        return [context.mpf(centre(ball)) for ball in balls.flat]


def certain_values(tree: Expr, point: Point, problem: Problem, bits: int, most_bits: int) -> Any:
    """An array of balls, each with `bits` certain bits or else around 0 even at `most_bits`. None if there is none."""
    working = 2 * bits
    while True:
        values = np.asarray(evaluate(tree, point, Balls(working), problem), object)
        gaps = {value for value in values.flat if isinstance(value, Gap)}
        if Gap.UNDEFINED in gaps or (gaps and working >= most_bits):
            return None
        if not gaps:
            with precision(working):
                balls = np.asarray(np.frompyfunc(arb, 1, 1)(values), object)
            loose = [ball for ball in balls.flat if ball.rel_accuracy_bits() < bits]
            if not loose:
                return balls
            if working >= most_bits and all(ball.contains(0) for ball in loose):
                return balls if all(ball.rad() < arb(2) ** -(most_bits // 2) for ball in loose) else None
        working *= 4


def centre(ball: Any) -> tuple[int, ...]:
    """The mantissa and the exponent of a certain value, as mpmath takes them."""
    return (0, 0) if ball.contains(0) else tuple(map(int, ball.mid().man_exp()))


def settings(at: Setting | Iterable[Setting]) -> list[Setting]:
    """One setting or several as a list, with the names of each in one order."""
    given: list[Setting] = [at] if isinstance(at, Mapping) else list(at) or [{}]
    if not all(isinstance(setting, Mapping) and setting.keys() == given[0].keys() for setting in given):
        raise ClaimError('`at` is a dict such as {"n": 100, "p": 0.4}, or a list of dicts with the same keys.')
    return [{name: setting[name] for name in given[0]} for setting in given]


def shown_setting(setting: Setting) -> str:
    return ", ".join(f"{name} = {value}" for name, value in setting.items())
