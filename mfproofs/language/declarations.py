"""Reads the declarations of unknown functions and of convex sets, and the calls of those functions.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("F[0](x) == x", ["F[i] in functions(reals(d), to=reals(d))", "x in reals(d)"])
>>> to_text(problem.assumptions[0])
'F[i] in functions(reals(d), to=reals(d))'
"""

from collections.abc import Iterable

from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.properties import applied
from mfproofs.language.random_variables import syntax_and_keyword
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.functionals import Axes, Reference
from mfproofs.terms.operators import MOST_AXES
from mfproofs.terms.problem import FunctionType, Problem, Shape
from mfproofs.terms.tree import OO, Expr, FunctionSymbol, Index, Member, Named, Sym, lift

FUNCTIONS, SETS = "functions", "convex_sets"
_FORM = (
    "write `f in functions(reals)`, with `reals` or a shape such as `reals(d)` once for each argument, "
    "and then `to=reals(m)` if its value is an array."
)


def declarations_in(assumptions: Iterable[Syntax]) -> dict[str, Syntax]:
    """The declaration of each name that is assumed to be in `functions(...)` or in `convex_sets(...)`."""
    found: dict[str, Syntax] = {}
    for syntax in assumptions:
        if syntax.kind == "and":
            found = declarations_in(syntax.parts) | found
        elif is_declaration(syntax):
            found.setdefault(_head(syntax)[0], syntax)
    return found


def is_declaration(syntax: Syntax) -> bool:
    is_membership = syntax.kind == "relation" and syntax.text == "in"
    return is_membership and syntax.parts[1].kind == "call" and syntax.parts[1].text in (FUNCTIONS, SETS)


def function_types(builder: SubtermBuilder) -> dict[str, FunctionType]:
    return {name: _type(builder, syntax) for name, syntax in builder.functions.items() if not _is_of_set(syntax)}


def set_dimensions(builder: SubtermBuilder) -> dict[str, Expr]:
    return {name: _dimension(builder, syntax) for name, syntax in builder.functions.items() if _is_of_set(syntax)}


def declaration(builder: SubtermBuilder, syntax: Syntax) -> Member:
    """The statement that declares a function or a set. That of a plain function of numbers holds only their count."""
    name, _ = _head(syntax)
    if name not in builder.functions:
        raise syntax.place.error("a function or a set is declared in `assume`, by a statement of its own.")
    if name in builder.arrays or {name, f"{name}()"} & builder.lets.by_key.keys():
        raise syntax.place.error(f"`{name}` already has a meaning, from `let`, `random` or a shape in `assume`.")
    if _is_of_set(syntax):
        if (dimension := _dimension(builder, syntax)) is not builder.declared.sets.get(name):
            raise syntax.place.error(f"`{name}` is declared as something else already.")
        return Member(FunctionSymbol(name), SETS, (dimension,))
    if (kind := _type(builder, syntax)) != builder.declared.functions.get(name):
        raise syntax.place.error(f"`{name}` is declared with other arguments already.")
    shapes = (*kind.domains, kind.value)
    details = (lift(kind.members), *map(Axes, shapes)) if kind.members or any(shapes) else ()
    return Member(FunctionSymbol(name), FUNCTIONS, (lift(len(kind.domains)), *details))


def reference(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Reference | None:
    """The unknown function that `f` or `f[i]` names, if it names one."""
    head, *indices = syntax.parts if syntax.kind == "index" else (syntax,)
    if head.kind != "name" or head.text in scope.values or head.text not in builder.declared.functions:
        return None
    return _member_of_family(builder, syntax, head.text, builder.values(indices, scope))


def region(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Reference | None:
    """The convex set that a name stands for, if it stands for one."""
    is_set = syntax.kind == "name" and syntax.text in builder.declared.sets and syntax.text not in scope.values
    return Reference(FunctionSymbol(syntax.text), ()) if is_set else None


def refuse_whole_sequences(root: Expr, problem: Problem) -> None:
    """A sequence stands only with an index, in its own declaration, or as the argument of a definition."""
    sequences = set(map(Sym, problem.sequences & root.free))
    for node in root.walk() if sequences else ():
        is_read = isinstance(node, Index) or (isinstance(node, Member) and node.args[:1] == (OO,))
        for part in sequences.intersection([node.body] if isinstance(node, Named) else node.children[is_read:]):
            raise TreeError(f"`{part.name}` is a sequence. Pick a term, as in `{part.name}[t]`.", node)
    if root in sequences:
        raise TreeError("this is a sequence. Pick a term, as in `x[t]`.", root)


def application(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """`f(x)` or `f[i](x)`."""
    if syntax.kind == "apply":
        head, *arguments = syntax.parts
        if not (function := reference(builder, head, scope)):
            mend = f"Write `{head.place.text}*(...)` for a product, or declare a family: `f[i] in functions(reals)`."
            raise syntax.place.error(f"an operator is missing. {mend}")
    elif syntax.text in builder.declared.functions:
        function, arguments = _member_of_family(builder, syntax, syntax.text, ()), list(syntax.parts)
    else:
        raise syntax.place.error(misuse(builder, syntax.text))
    if len(arguments) != (arity := len(builder.declared.functions[function.symbol.name].domains)):
        raise syntax.place.error(f"`{function.symbol.name}` is declared with {arity} argument{'s' * (arity > 1)}.")
    return applied(function, builder.declared.functions[function.symbol.name], builder.values(arguments, scope))


def misuse(builder: SubtermBuilder, name: str) -> str:
    """What to say of a function or a set that stands where a value is needed."""
    if _is_of_set(builder.functions[name]):
        return f"`{name}` is a set. Use it in `x in {name}`, `project(y, {name})` or `on={name}`."
    member = "[i]" * bool(_head(builder.functions[name])[1])
    return f"`{name}` is a function. Call it, as in `{name}{member}(x)`."


def _member_of_family(builder: SubtermBuilder, syntax: Syntax, name: str, indices: tuple[Expr, ...]) -> Reference:
    if len(indices) != (count := builder.declared.functions[name].members):
        declared = builder.functions[name].parts[0].place.text
        mend = f"Pick one, as in `{declared}(x)`." if count else f"For a family, declare `{name}[i] in functions(...)`."
        raise syntax.place.error(f"`{name}` is {'a family of functions' if count else 'one function'}. {mend}")
    return Reference(FunctionSymbol(name), indices)


def _is_of_set(syntax: Syntax) -> bool:
    return syntax.parts[1].text == SETS


def _head(syntax: Syntax) -> tuple[str, frozenset[str]]:
    """The name that is declared, and the indices of its family."""
    head = syntax.parts[0]
    names = head.parts if head.kind == "index" and not _is_of_set(syntax) else (head,)
    if any(name.kind != "name" for name in names) or len({name.text for name in names}) < len(names):
        raise syntax.place.error(f"write `C in {SETS}(d)`." if _is_of_set(syntax) else _FORM)
    return names[0].text, frozenset(name.text for name in names[1:])


def _dimension(builder: SubtermBuilder, syntax: Syntax) -> Expr:
    if len(syntax.parts[1].parts) != 1 or "reals()" in syntax.parts[1].free:
        raise syntax.place.error(f"write `C in {SETS}(d)`, with the length of its vectors.")
    return builder.value(syntax.parts[1].parts[0], Environment())


def _type(builder: SubtermBuilder, syntax: Syntax) -> FunctionType:
    _, indices = _head(syntax)
    spaces = [syntax_and_keyword(part) for part in syntax.parts[1].parts]
    value = _shape(builder, spaces.pop()[0]) if spaces and spaces[-1][1] == "to" else ()
    if not spaces or any(keyword for _, keyword in spaces):
        raise syntax.place.error(_FORM)
    if indices & syntax.parts[1].free:
        raise syntax.place.error("the members of a family have one shape, so it cannot use their index.")
    return FunctionType(len(indices), tuple(_shape(builder, space) for space, _ in spaces), value)


def _shape(builder: SubtermBuilder, space: Syntax) -> Shape:
    is_shape = space.kind == "call" and 1 <= len(space.parts) <= MOST_AXES
    if space.text != "reals" or not (space.kind == "name" or is_shape):
        raise space.place.error(f"{_FORM} A property may be kept to a set, as in `convex(f, on=C)`.")
    return builder.values(space.parts, Environment())
