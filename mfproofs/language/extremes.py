"""Builds suprema, infima and their like, and the values at which they are attained."""

from typing import Literal, cast

from mfproofs.language import domains
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.language.text import to_text
from mfproofs.terms.analysis import Extreme, Optimiser
from mfproofs.terms.tree import Expr, Fold, Loop, Variable, all_of

OTHER_NAMES = {
    **dict.fromkeys(("supremum", "sup"), "sup(f for x in reals)"),
    **dict.fromkeys(("infimum", "inf"), "inf(f for x in reals)"),
    **dict.fromkeys(("minimize", "minimise", "minimum"), "min(f for x in reals)"),
    **dict.fromkeys(("maximize", "maximise", "maximum"), "max(f for x in reals)"),
    **dict.fromkeys(("arg_min", "argmin", "arginf"), "argmin(f for x in reals)"),
    **dict.fromkeys(("arg_max", "argmax", "argsup"), "argmax(f for x in reals)"),
    **dict.fromkeys(("propto", "proportional"), "f == const(x)*g"),
    **dict.fromkeys(("constant", "cst"), "f == g + const(x)"),
    "exists": "any(f <= C*g for C in reals)",
    "forall": "all(f >= 0 for x in reals)",
    "card": "len(S)",
}
"""What people call these forms, in lower case, and how each is written."""


def extreme(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """Over finite ranges, a supremum is a maximum."""
    bindings, body = _objective(builder, syntax, scope)
    if len(loops := tuple(each for each in bindings if isinstance(each, Loop))) == len(bindings):
        return Fold("max" if syntax.text in ("sup", "max") else "min", loops, body)
    return Extreme(cast(Literal["sup", "inf", "max", "min"], syntax.text), tuple(map(_variable, bindings)), body)


def optimiser(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Optimiser:
    bindings, body = _objective(builder, syntax, scope)
    if len(bindings) > 1:
        raise syntax.place.error(f"`{syntax.text}` takes one loop. For several unknowns, let it run over a vector.")
    return Optimiser(cast(Literal["argmin", "argmax"], syntax.text), (_variable(bindings[0]),), body)


def _objective(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> tuple[tuple[Loop | Variable, ...], Expr]:
    if [part.kind for part in syntax.parts] != ["generator"]:
        raise syntax.place.error(f"write `{_mended(builder, syntax)}`, with any condition after an `if`.")
    with domains.opened(builder, syntax.parts[0], scope) as (bindings, inner):
        return bindings, builder.value(syntax.parts[0].parts[0], inner)


def _mended(builder: SubtermBuilder, syntax: Syntax) -> str:
    """The call with a loop, for `sup(f)`, `argmin(f, x)`, `argmin(x, f)`, `sup(f, x > 0)` or `argmax(v)`."""
    parts = sorted(syntax.parts[:2], key=lambda part: part.kind in ("name", "relation", "tuple"))
    if not parts or parts[0].kind == "list":
        return f"{syntax.text}(f for x in reals)"
    first, declared = parts[0], builder.declared
    body, names = first.place.text, sorted(name for name in parts[-1].free - {"reals"} if name.isidentifier())
    name = "x" if "x" in names or not names else names[0]
    shape = declared.shapes.get(name, ())
    if first.text in declared.functions and first.kind == "name":
        name, shape = name if parts[1:] else "x", declared.functions[first.text].domains[0]
        body = f"{body}({name})"
    elif first.kind == "name" and len(declared.shapes.get(first.text, ())) == 1 and not parts[1:]:
        return f"{syntax.text}({body}[i] for i in range({to_text(declared.shapes[first.text][0])}))"
    domain = f"reals({', '.join(map(to_text, shape))})" if shape else "reals"
    test = f" if {parts[1].place.text}" if parts[1:] and parts[1].kind == "relation" and parts[1].text != "in" else ""
    return f"{syntax.text}({body} for {name} in {domain}{test})"


def _variable(binding: Loop | Variable) -> Variable:
    if isinstance(binding, Loop) and binding.index.name in binding.start.free | binding.stop.free:
        raise TreeError("a range cannot use the name of its own index here. Rename the index.", binding)
    return Variable(binding.index, all_of(binding.facts))
