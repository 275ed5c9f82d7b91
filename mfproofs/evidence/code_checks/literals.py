"""The numbers that are written in a function and in its formula, for a branch tends to turn at one of them."""

import functools
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from mfproofs.terms.tree import Expr, Num

_MOST_CONSTANTS = 24
_MOST_OBJECTS = 400
# Their constants would tie the inputs to their versions.
_LIBRARIES = sys.stdlib_module_names | {
    "jax",
    "jaxlib",
    "mpmath",
    "numba",
    "numpy",
    "pandas",
    "scipy",
    "sympy",
    "torch",
}


def constants_in(function: object, formula: Expr) -> list[float]:
    """The magnitudes of the formula's constants, and then of those in the function and in the user's code it calls.

    >>> from mfproofs.terms.tree import Sym
    >>> cutoff = 20
    >>> constants_in(lambda x, floor=1e-9: x if x > cutoff else max(x, -0.5, floor), Sym("x") + 3)
    [3.0, 1e-09, 0.5, 20.0]
    """
    found: list[Any] = [node.value for node in formula.walk() if isinstance(node, Num)]
    queue, seen = [function], set[int]()
    for item in queue:
        if isinstance(item, (int, float, np.integer, np.floating)):
            found.append(item)
        elif id(item) not in seen and len(seen) < _MOST_OBJECTS:
            seen.add(id(item))
            queue.extend(_parts(item))
    magnitudes = (abs(float(each)) for each in found if 0 < abs(each) < sys.float_info.max)
    return list(dict.fromkeys(magnitudes))[:_MOST_CONSTANTS]


def _parts(item: Any) -> Iterator[object]:
    """What an object holds or refers to. Nothing of the user's is run, not even a property."""
    if isinstance(item, (tuple, list)):
        yield from item[:_MOST_CONSTANTS]
    elif isinstance(item, dict):
        yield from list(item.values())[:_MOST_CONSTANTS]
    elif isinstance(item, functools.partial):
        yield from (item.func, item.args, item.keywords)
    elif inspect.ismethod(item):
        yield from (item.__func__, item.__self__)
    elif isinstance(item, FunctionType) and _is_users(item.__globals__.get("__name__")):
        yield from _read_by(item)
    elif not isinstance(item, ModuleType):
        yield inspect.getattr_static(item, "__wrapped__", None)
        if _is_users(type(item).__module__):
            yield from (getattr(item, "__dict__", None), dict(vars(type(item))))


def _read_by(function: FunctionType) -> Iterator[object]:
    yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    codes = [function.__code__]
    for code in codes:
        codes.extend(each for each in code.co_consts if isinstance(each, CodeType))
        yield from code.co_consts
    names = [name for code in codes for name in code.co_names]
    values = [function.__globals__.get(name) for name in names]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    for value in values:
        is_own_module = isinstance(value, ModuleType) and _is_users(value.__name__)
        yield from (vars(value).get(name) for name in names) if is_own_module else (value,)


def _is_users(module: object) -> bool:
    return str(module).partition(".")[0] not in _LIBRARIES or module == "__main__"
