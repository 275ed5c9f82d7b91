"""Builds suprema, infima and their like, and the values at which they are attained."""

from typing import Literal, cast

from mfproofs.language import domains
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.analysis import Extreme, Optimiser
from mfproofs.terms.tree import Expr, Loop, Variable, all_of


def extreme(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Extreme:
    return Extreme(cast(Literal["sup", "inf", "max", "min"], syntax.text), *_objective(builder, syntax, scope))


def optimiser(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Optimiser:
    variables, body = _objective(builder, syntax, scope)
    if len(variables) > 1:
        raise syntax.place.error(f"`{syntax.text}` takes one loop. For several unknowns, let it run over a vector.")
    return Optimiser(cast(Literal["argmin", "argmax"], syntax.text), (variables[0],), body)


def _objective(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> tuple[tuple[Variable, ...], Expr]:
    if [part.kind for part in syntax.parts] != ["generator"]:
        raise syntax.place.error(f"write `{syntax.text}(f for x in reals)`, with any condition after an `if`.")
    with domains.opened(builder, syntax.parts[0], scope) as (bindings, inner):
        body = builder.value(syntax.parts[0].parts[0], inner)
    return tuple(_variable(binding) for binding in bindings), body


def _variable(binding: Loop | Variable) -> Variable:
    if isinstance(binding, Loop) and binding.index.name in binding.start.free | binding.stop.free:
        raise TreeError("a range cannot use the name of its own index here. Rename the index.", binding)
    return Variable(binding.index, all_of(binding.facts))
