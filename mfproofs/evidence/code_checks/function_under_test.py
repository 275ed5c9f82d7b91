"""The user's function: how its parameters get their values, and what one call of it does."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from itertools import takewhile
from typing import Any

import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.code_checks.input_space import FloatType, Inputs, is_integer, typed
from mfproofs.evidence.code_checks.reference import ReferenceFormula
from mfproofs.evidence.precision import parameters_of
from mfproofs.evidence.specification import Derived, Specification
from mfproofs.terms.tree import Expr, Sym

_MOST_SHOWN = 40


@dataclass(frozen=True)
class Execution:
    """One call: what it returned or raised, the parameters that it changed, and the CPU time that it took.

    `warnings` has what NumPy saw, as in "divide by zero encountered in log". Other libraries report nothing.
    """

    result: Any
    error: Exception | None
    changed: tuple[str, ...]
    warnings: str
    seconds: float

    @property
    def left_the_range(self) -> bool:
        """Whether some number is known to have overflowed or underflowed."""
        return isinstance(self.error, OverflowError) or "flow" in self.warnings


class _Log(list[str]):
    write = list.append


class FunctionUnderTest:
    """A parameter gets the input or the `let` definition of its name. One with a default may have neither."""

    def __init__(self, function: Callable[..., Any], formula: Derived, dtype: FloatType) -> None:
        self.name = getattr(function, "__name__", "function").replace("<lambda>", "function")
        self.function, self.dtype = function, dtype
        self._as_tensor: Callable[[Any], Any] | None = None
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
        # JAX differentiates only by arguments that come by position.
        self._positional = list(
            takewhile(
                lambda name: name in known and parameters[name].kind <= Parameter.POSITIONAL_OR_KEYWORD, parameters
            )
        )
        self._definitions = {
            name: ReferenceFormula(tree, specification.problem)
            for name, tree in specification.definitions.items()
            if name in parameters
        }

    @property
    def trees(self) -> list[Expr]:
        """All that a point must give a value to."""
        definitions = self.specification.definitions
        return [self.specification.tree, *(definitions.get(name, Sym(name)) for name in self.parameters)]

    @property
    def names(self) -> frozenset[str]:
        """The inputs on which the formula or the function depends."""
        return frozenset().union(*(tree.free for tree in self.trees))

    def arguments(self, points: Sequence[Inputs]) -> list[Inputs | None]:
        """For points of the same sizes, each parameter's value, or None where a definition has no finite one."""
        with np.errstate(all="ignore"):
            defined: dict[str, list[Any]] = {
                name: [None if value is None else typed(value, self.dtype) for value in reference.values(points)]
                for name, reference in self._definitions.items()
            }
        return [
            {name: defined[name][k] if name in defined else typed(point[name], self.dtype) for name in self.parameters}
            if all(values[k] is not None and np.isfinite(values[k]).all() for values in defined.values())
            else None
            for k, point in enumerate(points)
        ]

    def choose_array_type(self, calls: Sequence[Inputs]) -> None:
        """Pass PyTorch's tensors from now on, if the function refuses NumPy's arrays and takes those."""

        def refuses() -> bool:
            return all(self.run(arguments).error for arguments in calls)

        if (torch := sys.modules.get("torch")) and refuses():
            self._as_tensor = lambda value: value if isinstance(value, int) else torch.from_numpy(np.asarray(value))
            if refuses():
                self._as_tensor = None

    def run(self, arguments: Inputs) -> Execution:
        copies = {name: value.copy() for name, value in arguments.items() if isinstance(value, np.ndarray)}
        passed = arguments | copies
        if self._as_tensor:
            passed = {name: self._as_tensor(value) for name, value in passed.items()}
        positional = [passed.pop(name) for name in self._positional]
        named = {self.parameters[name].name: value for name, value in passed.items()}
        log, result, error, start = _Log(), None, None, time.thread_time()
        with np.errstate(all="log", call=log):
            try:
                result = self.function(*positional, **named)
            except Exception as raised:
                error = raised
        changed = tuple(name for name, copy in copies.items() if not np.array_equal(copy, arguments[name]))
        return Execution(result, error, changed, "".join(log), time.thread_time() - start)

    def unseen(self, point: Inputs) -> Inputs:
        """The real inputs of the formula that the function gets in no form."""
        seen = frozenset().union(*(tree.free for tree in self.trees[1:]))
        return {
            name: point[name] for name in sorted(self.specification.tree.free - seen) if not is_integer(point[name])
        }

    def call_text(self, arguments: Inputs) -> str:
        """The call as Python source that repeats it exactly, unless a long array has to be cut short."""
        texts = {name: _literal(value) for name, value in arguments.items()}
        if self._as_tensor:
            tensors = (name for name, value in arguments.items() if not isinstance(value, int))
            texts |= {name: f"torch.tensor({_literal(arguments[name], typed=True)})" for name in tensors}
        parts = [
            texts[name] if each.kind is each.POSITIONAL_ONLY else f"{each.name}={texts[name]}"
            for name, each in self.parameters.items()
        ]
        return f"{self.name}({', '.join(parts)})"


def as_numbers(result: Any) -> Any:
    """What a function returned as an array of real numbers, or None if it is none."""
    try:
        if hasattr(result, "detach"):
            result = result.detach().cpu().numpy()
        array = np.asarray(result.toarray() if hasattr(result, "toarray") else result)
        if result is None or array.dtype.kind not in "biufO":
            return None
        return array.astype(array.dtype if array.dtype in (np.float16, np.float32) else float)
    except (TypeError, ValueError, OverflowError):
        return None


def _literal(value: Any, *, typed: bool = False) -> str:
    if isinstance(value, (int, float)) and not typed:
        return str(value)
    if not np.ndim(value):
        return f"np.{value.dtype}({value!s})"
    dtype = "" if is_integer(value) or value.dtype == float else f", np.{value.dtype}"
    if value.size <= _MOST_SHOWN:
        return f"np.array({value.astype(str).tolist()}{dtype})".replace("'", "")
    if np.all(value == value.flat[0]):
        return f"np.full({len(value) if value.ndim == 1 else value.shape}, {value.flat[0]!s}{dtype})"
    return f"<an array of shape {value.shape}, from {value.min():.3g} to {value.max():.3g}>"
