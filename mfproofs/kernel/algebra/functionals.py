"""Derivatives of unknown functions, projections and properties, with their parts in normal form."""

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.terms.analysis import Exists
from mfproofs.terms.functionals import Derivative, Differentiable, Projection, Property
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import Expr, Index, Lambda


def with_normal_parts(node: Derivative | Projection | Property, context: Context) -> Expr:
    """The same operator or property, of functions and arguments that are equal to its own where those are defined."""
    return node.map(lambda part: _section(part, context) if isinstance(part, Lambda) else context.normal(part).tree)


def normal_statement(statement: Expr, context: Context) -> Expr | None:
    """A form that two properties share only if they say the same. None for any other kind of statement."""
    match statement:
        case Exists(Derivative() as term) | Differentiable(term):
            return with_normal_parts(term, context)
    return with_normal_parts(statement, context) if isinstance(statement, Property) else None


def _section(function: Lambda, context: Context) -> Lambda:
    """The call itself is left alone, since its variable may stand for an array."""
    (variable,), call = rebind(function.variables, function.body, context.names, stems=("_z",))
    if not isinstance(call, Index):
        raise Unsupported("the function of an operator is not an unknown one")
    arguments = tuple(part if part is variable.index else context.normal(part).tree for part in call.indices)
    return Lambda((variable,), Index(call.base, arguments))
