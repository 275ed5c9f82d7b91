"""The entries of `let` and `random` as parsed, and what each name can see."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from mfproofs.language.grammar import Syntax
from mfproofs.terms.tree import Expr, Sym

ORDERS: tuple[Literal["O", "o", "Theta", "Omega"], ...] = ("O", "o", "Theta", "Omega")


@dataclass(frozen=True, eq=False)
class Definition:
    """`name`, `name(parameters)` or `name[parameters]`, and what it stands for."""

    name: str
    brackets: Literal["", "()", "[]"]
    parameters: tuple[str, ...]
    head: Syntax
    body: Syntax

    @property
    def key(self) -> str:
        """How a use of it appears in `Syntax.free`. A function and a variable may share a name."""
        return f"{self.name}()" if self.brackets == "()" else self.name

    @cached_property
    def moving(self) -> dict[str, str]:
        """The parameters that the body varies, each with "diff", or with "bound" if it is the variable of a binder."""
        calls = (syntax for syntax in self.body.walk() if syntax.kind == "call" and syntax.text == "diff")
        variables = (part.parts[0] if part.kind == "index" else part for call in calls for part in call.parts[1:])
        uses = {part.text: "diff" for part in variables if part.kind == "name"} | dict.fromkeys(self._binders, "bound")
        return {name: use for name, use in uses.items() if name in self.parameters}

    @cached_property
    def bound(self) -> frozenset[str]:
        """The variables of the body's limits, orders, integrals and `at`s that are not parameters."""
        return frozenset(self._binders) - set(self.parameters)

    @cached_property
    def _binders(self) -> list[str]:
        variables: list[Syntax] = []
        for call in (syntax for syntax in self.body.walk() if syntax.kind == "call"):
            if call.text in ("limit", "at", "integral"):
                variables += call.parts[1:2]
            elif call.text in ORDERS and call.parts:
                variables += call.parts[-1].parts[:1]
        return [variable.text for variable in variables if variable.kind == "name"]


def define(head: Syntax, body: Syntax) -> Definition:
    name, parameters = (head.parts[0], head.parts[1:]) if head.kind == "index" else (head, head.parts)
    names = tuple(parameter.text for parameter in parameters)
    is_named = name.kind == "name" or head.kind == "call"
    if not is_named or any(parameter.kind != "name" for parameter in parameters) or len(set(names)) < len(names):
        raise head.place.error("a key is a name such as `t`, `g(x, y)` or `r[i]`, whose parameters are distinct names.")
    brackets: Literal["", "()", "[]"] = "()" if head.kind == "call" else "[]" if head.kind == "index" else ""
    return Definition(name.text, brackets, names, head, body)


class Lets:
    """The definitions, in order. Each sees only those before it."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.by_key: dict[str, Definition] = {}
        self._positions: dict[str, int] = {}
        self._mentions: dict[str, frozenset[str]] = {}
        for position, definition in enumerate(definitions):
            if definition.key in self.by_key:
                raise definition.head.place.error(f"`{definition.name}` is defined twice.")
            names = definition.body.free - set(definition.parameters)
            self._mentions[definition.key] = frozenset().union(*(self._mentions.get(name, (name,)) for name in names))
            self.by_key[definition.key], self._positions[definition.key] = definition, position

    def visible(self, key: str, scope: Environment) -> Definition | None:
        if key in self.by_key and (scope.within is None or self._positions[key] < self._positions[scope.within.key]):
            return self.by_key[key]
        return None

    def brought_in(self, names: Iterable[str], scope: Environment) -> set[str]:
        """The free names that come into a tree with the parameters, indices and definitions among `names`."""
        found: set[str] = set()
        for name in names:
            if name in scope.values:
                found |= scope.values[name].free
            if self.visible(name, scope) and (name not in scope.values or name in scope.indices):
                found |= self._mentions[name]
        return found


@dataclass(frozen=True)
class Environment:
    """Where a piece of syntax stands: the values of its parameters and loop indices, and the `let` it is part of."""

    values: Mapping[str, Expr] = field(default_factory=dict)
    indices: frozenset[str] = frozenset()
    within: Definition | None = None

    def with_index(self, name: str, index: Sym) -> Environment:
        return replace(self, values={**self.values, name: index}, indices=self.indices | {name})
