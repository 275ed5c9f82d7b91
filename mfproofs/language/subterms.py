"""What the elaboration of a call or a relation needs of the builder that called it."""

from collections.abc import Iterable
from typing import Protocol

from mfproofs.language.definitions import Definition, Environment, Lets
from mfproofs.language.grammar import Syntax
from mfproofs.language.laws import Reader
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Loop, Sym


class SubtermBuilder(Protocol):
    """The members of `building.Builder` with these names."""

    lets: Lets
    read: Reader
    reserved: set[str]
    spoken: set[str]
    arrays: set[str]
    declared: Problem
    sets: dict[str, tuple[Expr, Expr]]
    functions: dict[str, Syntax]
    laws: dict[str, set[str]]
    densities: set[str]

    def build(self, syntax: Syntax, scope: Environment) -> Expr: ...

    def value(self, syntax: Syntax, scope: Environment) -> Expr: ...

    def values(self, parts: Iterable[Syntax], scope: Environment) -> tuple[Expr, ...]: ...

    def statement(self, syntax: Syntax, scope: Environment) -> Expr: ...

    def use(self, definition: Definition, args: tuple[Expr, ...]) -> Expr: ...

    def index(self, name: str, inside: frozenset[str], scope: Environment) -> Sym: ...

    def loops(self, generator: Syntax, scope: Environment) -> tuple[tuple[Loop, ...], Environment]: ...
