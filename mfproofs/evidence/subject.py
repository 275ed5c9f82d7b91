"""The user's function: how its parameters get their values, and what one call of it does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.precision import parameters_of
from mfproofs.evidence.reference import Inputs, Reference, is_integer, typed
from mfproofs.evidence.specification import Derived, Specification
from mfproofs.terms.tree import Expr, Sym


@dataclass(frozen=True)
class Run:
    """One call: what it returned or raised, the parameters that it changed, and whether NumPy saw a number leave
    the range of floats."""

    result: Any
    error: Exception | None
    changed: tuple[str, ...]
    out_of_range: bool


class Subject:
    """A parameter gets the input or the `let` definition of its name. One with a default may have neither."""

    def __init__(self, function: Callable[..., Any], formula: Derived, dtype: Any) -> None:
        self.name = getattr(function, "__name__", "function").replace("<lambda>", "function")
        self._function, self._dtype = function, dtype
        parameters = {"lambda" if name == "lambda_" else name: each for name, each in parameters_of(function).items()}
        self.specification = specification = Specification.of(formula, parameters)
        known = specification.names | specification.definitions.keys()
        for name, parameter in parameters.items():
            if name not in known and parameter.default is parameter.empty:
                raise ClaimError(
                    f"The parameter `{parameter.name}` of {self.name} is no name of the formula, which has "
                    f"{', '.join(sorted(specification.names)) or 'none'}. Rename it, or wrap the function in a lambda."
                )
        self.parameters = {name: parameter for name, parameter in parameters.items() if name in known}
        self._definitions = {
            name: Reference(tree, specification.problem)
            for name, tree in specification.definitions.items()
            if name in parameters
        }

    @property
    def trees(self) -> list[Expr]:
        """All that a point must give a value to."""
        definitions = self.specification.definitions
        return [self.specification.tree, *(definitions.get(name, Sym(name)) for name in self.parameters)]

    def arguments(self, point: Inputs) -> Inputs | None:
        """A fresh value for each parameter, or None where a definition that one needs is undefined."""
        values = point | {name: reference.at(point) for name, reference in self._definitions.items()}
        if any(value is None for value in values.values()):
            return None
        return {name: typed(values[name], self._dtype) for name in self.parameters}

    def run(self, arguments: Inputs) -> Run:
        passed = {name: value.copy() if np.ndim(value) else value for name, value in arguments.items()}
        positional = [passed[name] for name, each in self.parameters.items() if each.kind is each.POSITIONAL_ONLY]
        named = {each.name: passed[name] for name, each in list(self.parameters.items())[len(positional) :]}
        events: list[str] = []
        result = error = None
        with np.errstate(all="call", call=lambda event, _: events.append(event)):
            try:
                result = self._function(*positional, **named)
            except Exception as raised:
                error = raised
        changed = tuple(name for name in passed if not np.array_equal(passed[name], arguments[name]))
        return Run(result, error, changed, isinstance(error, OverflowError) or any("flow" in each for each in events))

    def unseen(self, point: Inputs) -> Inputs:
        """The real inputs of the formula that the function gets in no form."""
        seen = frozenset().union(*(tree.free for tree in self.trees[1:]))
        return {
            name: point[name] for name in sorted(self.specification.tree.free - seen) if not is_integer(point[name])
        }

    def call_text(self, arguments: Inputs) -> str:
        """The call as Python source that repeats it exactly."""
        parts = [
            _literal(arguments[name])
            if each.kind is each.POSITIONAL_ONLY
            else f"{each.name}={_literal(arguments[name])}"
            for name, each in self.parameters.items()
        ]
        return f"{self.name}({', '.join(parts)})"


def _literal(value: Any) -> str:
    if isinstance(value, (int, float)):
        return str(value)
    if not np.ndim(value):
        return f"np.{value.dtype}({value!s})"
    entries = str(value.astype(str).tolist()).replace("'", "")
    return (
        f"np.array({entries})"
        if is_integer(value) or value.dtype == float
        else f"np.array({entries}, np.{value.dtype})"
    )
