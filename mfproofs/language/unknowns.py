"""Builds what speaks of infinitely many values: unknown functions, and quantifiers over the reals or the integers."""

from collections.abc import Iterable

from mfproofs.language import relations
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.tree import (
    ZERO,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Index,
    Loop,
    Member,
    Not,
    Sym,
    Variable,
    all_of,
    lift,
    whole,
)

DECLARATION = "functions"
_UNBOUNDED = ("reals", "integers")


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


def is_unbounded(loop: Syntax) -> bool:
    """Whether a loop runs over `reals`, `integers`, `range(oo)` or `range(a, oo)`."""
    domain = loop.parts[0]
    if domain.kind == "call" and domain.text == "range":
        return len(domain.parts) in (1, 2) and domain.parts[-1].kind == "oo"
    return domain.kind == "name" and domain.text in _UNBOUNDED


def quantified(builder: SubtermBuilder, generator: Syntax, scope: Environment, negated: bool) -> Expr:
    """`all(...)` of a statement or, if `negated`, of its opposite. Each loop is one binder."""
    names = frozenset().union(*(part.free for part in generator.parts))
    bindings: list[Loop | Variable] = []
    for loop in generator.parts[1:]:
        index = builder.index(loop.text, names, scope)
        ends = (
            _domain(builder, loop.parts[0], index, scope)
            if is_unbounded(loop)
            else relations.bounds(builder, loop.parts[0], scope)
        )
        scope = scope.with_index(loop.text, index)
        tests = tuple([builder.statement(test, scope) for test in loop.parts[1:]])
        bindings.append(
            Variable(index, all_of((*ends, *tests)))
            if is_unbounded(loop)
            else Loop(index, ends[0], ends[1], all_of(tests))
        )
    statement = builder.statement(generator.parts[0], scope)
    statement = Not(statement) if negated else statement
    for binding in reversed(bindings):
        statement = Fold("all", (binding,), statement) if isinstance(binding, Loop) else ForAll((binding,), statement)
    return statement


def _domain(builder: SubtermBuilder, domain: Syntax, index: Sym, scope: Environment) -> tuple[Expr, ...]:
    """What a domain says of a real number."""
    if domain.kind == "name":
        return () if domain.text == "reals" else (whole(index),)
    start = builder.value(domain.parts[0], scope) if domain.parts[1:] else ZERO
    if index.name in start.free:
        raise domain.place.error(
            f"the range of `{index.name}` cannot start at `{index.name}`. Give the index another name."
        )
    return whole(index), index >= start
