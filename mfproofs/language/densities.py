"""Builds `pdf(LAW, x)`: a law's density, or its mass, as a definition that is shown the way it was typed."""

from functools import partial

from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.random_variables import TypedLaw, typed_law
from mfproofs.language.shapes import Shapes, describe, same_shape
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.tree import TRUE, UNDEFINED, Expr, If, Named


def pdf(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if len(syntax.parts) != 2:
        raise syntax.place.error("write `pdf(LAW, x)`, as in `pdf(Normal(m, var=v), x)`.")
    law, x = law_of(builder, syntax.parts[0], scope), builder.value(syntax.parts[1], scope)
    if not same_shape(shape := Shapes(builder.declared).of(x), law.shape):
        raise syntax.parts[1].place.error(f"a value of this law is {describe(law.shape)}, not {describe(shape)}.")
    density = law.density(x)
    return Named("pdf", "()", (law.shown, x), density if law.valid is TRUE else If(law.valid, density, UNDEFINED))


def law_of(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> TypedLaw:
    """A law that stands inside a claim, and may use the names around it."""
    return typed_law(syntax, partial(builder.value, scope=scope), Shapes(builder.declared), builder.read)
