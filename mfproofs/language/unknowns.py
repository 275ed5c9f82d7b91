"""Builds what speaks of infinitely many values: unknown functions, and quantifiers over any domain."""

from collections.abc import Iterable

from mfproofs.language import domains
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.tree import (
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Index,
    Loop,
    Member,
    Not,
    lift,
)

DECLARATION = "functions"


def declared_functions(assumptions: Iterable[Syntax]) -> dict[str, int]:
    """The number of arguments of each name that is assumed to be in `functions(...)`."""
    arities: dict[str, int] = {}
    for syntax in assumptions:
        if syntax.kind == "and":
            arities |= declared_functions(syntax.parts)
        elif is_declaration(syntax):
            name, space = syntax.parts
            if (
                name.kind != "name"
                or not space.parts
                or any(part.kind != "name" or part.text != "reals" for part in space.parts)
            ):
                raise syntax.place.error("write `f in functions(reals)`, with `reals` once for each argument.")
            if arities.setdefault(name.text, len(space.parts)) != len(space.parts):
                raise syntax.place.error(f"`{name.text}` is declared with another number of arguments already.")
    return arities


def is_declaration(syntax: Syntax) -> bool:
    return (
        syntax.kind == "relation"
        and syntax.text == "in"
        and (syntax.parts[1].kind, syntax.parts[1].text) == ("call", DECLARATION)
    )


def declaration(builder: SubtermBuilder, syntax: Syntax) -> Member:
    name = syntax.parts[0].text
    if builder.functions.get(name) != len(syntax.parts[1].parts):
        raise syntax.place.error("a function is declared in `assume`, by a statement of its own.")
    if name in builder.arrays or {name, f"{name}()"} & builder.lets.by_key.keys():
        raise syntax.place.error(f"`{name}` already has a meaning, from `let`, `random` or a shape in `assume`.")
    return Member(FunctionSymbol(name), DECLARATION, (lift(builder.functions[name]),))


def application(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Index:
    if len(syntax.parts) != (arity := builder.functions[syntax.text]):
        raise syntax.place.error(f"`{syntax.text}` is declared with {arity} argument{'s' * (arity > 1)}.")
    return Index(FunctionSymbol(syntax.text), builder.values(syntax.parts, scope))


def quantified(builder: SubtermBuilder, generator: Syntax, scope: Environment, negated: bool) -> Expr:
    """`all(...)` of a statement or, if `negated`, of its opposite. Each loop is one binder."""
    with domains.opened(builder, generator, scope) as (bindings, inner):
        statement = builder.statement(generator.parts[0], inner)
    statement = Not(statement) if negated else statement
    for binding in reversed(bindings):
        statement = Fold("all", (binding,), statement) if isinstance(binding, Loop) else ForAll((binding,), statement)
    return statement
