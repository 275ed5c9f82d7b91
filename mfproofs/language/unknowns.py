"""Builds the quantifiers over any domain."""

from mfproofs.language import domains
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.tree import (
    Expr,
    Fold,
    ForAll,
    Loop,
    Not,
)


def quantified(builder: SubtermBuilder, generator: Syntax, scope: Environment, negated: bool) -> Expr:
    """`all(...)` of a statement or, if `negated`, of its opposite. Each loop is one binder."""
    with domains.opened(builder, generator, scope) as (bindings, inner):
        statement = builder.statement(generator.parts[0], inner)
    statement = Not(statement) if negated else statement
    for binding in reversed(bindings):
        statement = Fold("all", (binding,), statement) if isinstance(binding, Loop) else ForAll((binding,), statement)
    return statement
