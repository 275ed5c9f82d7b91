"""Instances of the statements in `theories/`, by their names."""

from functools import cache

from mfproofs.kernel.rules.theorems import Instance
from mfproofs.terms.tree import Operand, lift
from mfproofs.theories import library
from mfproofs.theories.functions import function_named


def instance(name: str, /, **values: Operand) -> Instance:
    """The statement `subject.key` at some values."""
    return Instance(library.statement(name), tuple((key, lift(value)) for key, value in values.items()))


def about(function: str, key: str, /, **values: Operand) -> Instance:
    """One of the statements under a function's entry, at some values."""
    return instance(f"{function_named(function).title}.{key}", **values)


@cache
def is_stated(function: str, key: str) -> bool:
    """Whether a function's entry has such a statement."""
    subject, _, _ = function_named(function).title.partition(".")
    return f"{function}.{key}" in library.entries(subject)
