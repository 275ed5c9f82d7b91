"""What the elaboration of a call or a relation needs of the builder that called it."""

from collections.abc import Iterable
from typing import Protocol

from mfproofs.language.definitions import Lets, Scope
from mfproofs.language.grammar import Syntax
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Loop


class SubtermBuilder(Protocol):
    """The members of `building.Builder` with these names."""

    lets: Lets
    reserved: set[str]
    spoken: set[str]
    declared: Problem

    def build(self, syntax: Syntax, scope: Scope) -> Expr: ...

    def value(self, syntax: Syntax, scope: Scope) -> Expr: ...

    def values(self, parts: Iterable[Syntax], scope: Scope) -> tuple[Expr, ...]: ...

    def statement(self, syntax: Syntax, scope: Scope) -> Expr: ...

    def loops(self, generator: Syntax, scope: Scope) -> tuple[tuple[Loop, ...], Scope]: ...
