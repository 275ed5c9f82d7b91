"""Keeps the arguments of a `let` apart from the names that its body binds, or that a law uses unseen.

A loop's index is renamed as the loop is built. The variable of a limit, an order or an `at` cannot be, since it also
binds the definitions that stand under it. So the arguments go in under placeholders, and the variable is renamed after.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(read("g(t)", let={"g(u)": "limit(u + t, t, 0)"}, statement=False).claim.body)
'limit(t + t1, t1, 0)'
"""

from collections.abc import Callable, Collection, Mapping

from mfproofs.language.definitions import Definition
from mfproofs.language.source import TreeError
from mfproofs.terms.entries import free_in
from mfproofs.terms.probability import Conditional
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import Expr, Limit, Moment, Order, Sym

Arguments = tuple[Expr, ...]


def without_capture(
    definition: Definition,
    args: Arguments,
    expand: Callable[[Arguments], Expr],
    constrained: Collection[str],
    spoken: Collection[str],
) -> Expr:
    """What `expand` makes of the arguments, none of whose names is taken for a variable of the definition's own.

    A renamed variable would lose what is assumed of it, so one that is `constrained` is refused.
    """
    names = free_in(*args)
    placeholders = {name: fresh(f"_{name}_", names) for name in sorted(names & definition.bound)}
    if not placeholders:
        return expand(args)

    def renamed(node: Expr) -> Expr:
        if node.kinds.isdisjoint((Limit, Order)):
            return node
        name = node.variable.name if isinstance(node, (Limit, Order)) else ""
        if name in placeholders and placeholders[name].name in node.free:
            if name in constrained:
                raise TreeError(
                    f"`{name}` approaches a point here, and is also in an argument of `{definition.name}`, so it is "
                    "unclear which of the two the assumptions are about. Rename one of them.",
                    node,
                )
            node = substitute(node, {name: fresh(name, {*spoken, *names, *node.free})})
        return node.map(renamed)

    body = renamed(expand(tuple(substitute(arg, placeholders) for arg in args)))
    return substitute(body, {placeholder.name: Sym(name) for name, placeholder in placeholders.items()})


def refuse_parameter_of_law(definition: Definition, args: Arguments, body: Expr, laws: Mapping[str, set[str]]) -> None:
    """`f(m) = E(X)` seems to set the `m` in the law of `X`, which no call can. `laws` has the names in each law."""
    passed = {node for arg in args for node in arg.walk()}
    moments = [node for node in body.walk() if isinstance(node, (Moment, Conditional)) and node not in passed]
    for parameter, arg in zip(definition.parameters, args, strict=True):
        if arg is Sym(parameter) and parameter not in definition.moving:
            continue
        for moment in moments:
            if users := sorted(name for name in moment.free & laws.keys() if parameter in laws[name]):
                raise TreeError(
                    f"`{parameter}` is a parameter of `{definition.name}`, but a call cannot change it in the law of "
                    f"`{users[0]}`. Rename the parameter, or declare a variable in `random` for each value.",
                    moment,
                )
