"""Reads the terms of a certificate, and the arguments of its rules, each by the type that its rule declares.

A term is a row `[kind, field, ...]`, where an integer names an earlier row and a list is a tuple of those. No argument
reaches a rule unless it has its type and its sort, so a rule need check only its own mathematics.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from mfproofs.kernel.consequences import CONSEQUENCES, Consequence
from mfproofs.kernel.goals import Goal, require
from mfproofs.terms import analysis, functionals, laws, probability, tree
from mfproofs.terms.operators import Sort
from mfproofs.terms.problem import Problem
from mfproofs.terms.sorts import have_one_rank, is_binding, sort_of
from mfproofs.terms.tree import Array, Binding, Expr, Lambda, Num, Rel
from mfproofs.theories import library
from mfproofs.theories.library import Theorem

NODES: dict[str, type[Expr]] = {
    name: kind
    for module in (tree, laws, functionals, analysis, probability)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, Expr)
}
_SORTS: dict[type, Sort] = {Rel: Sort.STATEMENT, Array: Sort.ARRAY, Lambda: Sort.FUNCTION}


@cache
def parameters(function: Callable[..., object]) -> dict[str, Any]:
    """The types of a rule's arguments, or of a record's fields."""
    hints = get_type_hints(function, include_extras=True)
    return {name: hint for name, hint in hints.items() if name not in ("goal", "context", "return")}


class Reader:
    def __init__(self, rows: Sequence[Sequence[Any]], problem: Problem, lemmas: Sequence[Problem]) -> None:
        self.problem, self._lemmas = problem, lemmas
        self._terms: list[Expr] = []
        self._handed: list[Expr] = []
        for kind, *fields in rows:
            self._terms.append(Num(Fraction(*fields)) if kind == "Num" else NODES[kind](*map(self._field, fields)))

    def goal(self, step: Mapping[str, Any]) -> Goal:
        return Goal(self._terms[step["claim"]], tuple(map(self._terms.__getitem__, step["facts"])))

    def path(self, entries: Sequence[Sequence[Any]]) -> list[tuple[Expr, str]]:
        return [(self._terms[fact], index) for fact, index in entries]

    def arguments(self, function: Callable[..., object], data: Mapping[str, Any], goal: Goal) -> dict[str, Any]:
        self._handed = []
        arguments = self._fields(function, data)
        require(not self._handed or have_one_rank((goal.claim, *goal.facts, *self._handed)), "a name has two sorts")
        return arguments

    def _field(self, data: Any) -> Any:
        if isinstance(data, list):
            return tuple(map(self._terms.__getitem__, data))
        return data if isinstance(data, str) else self._terms[data]

    def _fields(self, function: Callable[..., object], data: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._value(parameters(function)[name], value) for name, value in data.items()}

    def _value(self, hint: Any, data: Any) -> Any:
        origin, parts = get_origin(hint), get_args(hint)
        if origin is Annotated:
            return self._term(data, *parts)
        if origin is UnionType:
            return self._value(kind if (kind := type(self._terms[data])) in parts else Expr, data)
        if origin is Literal or hint in (int, bool, str):
            require(type(data) is type(parts[0]) and data in parts if parts else type(data) is hint, "a wrong type")
            return data
        if origin is Mapping:
            return {self._value(parts[0], key): self._value(parts[1], value) for key, value in data.items()}
        if origin in (Sequence, tuple):
            hints = parts[:1] * len(data) if origin is Sequence or parts[-1] is ... else parts
            return tuple(self._value(each, entry) for each, entry in zip(hints, data, strict=True))
        if issubclass(hint, Expr):
            return self._term(data, hint, _SORTS.get(hint, Sort.NUMBER))
        return self._record(hint, data)

    def _term(self, data: int, kind: type[Expr], sort: Sort) -> Expr:
        term = self._terms[data]
        require(isinstance(term, kind), "a term of the wrong kind")
        require(is_binding(term) if issubclass(kind, Binding) else sort_of(term) is sort, "a term of the wrong sort")
        self._handed.append(term)
        return term

    def _record(self, kind: type, data: Any) -> Any:
        if kind is Problem:
            return self.problem
        if kind is Theorem and isinstance(data, str):
            return library.statement(data)
        if kind is Theorem:
            return library.lemma_of(self._lemmas[data])
        if kind is Goal:
            # Its names are its own. The rule that takes one checks them where they meet those of the step.
            handed, self._handed = self._handed, []
            goal, self._handed = Goal(**self._fields(Goal, data)), handed
            return goal
        if issubclass(kind, Consequence):
            name, data = data
            require(issubclass(CONSEQUENCES[name], kind), "a consequence of the wrong kind")
            kind = CONSEQUENCES[name]
        return kind(**self._fields(kind, data))
