"""Builds the forms of probability: moments and their conditions, `P`, `indicator`, and statements on joint laws.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(read("Pr(X > 0, given=(Y, Z)) <= 1", random=dict.fromkeys("XYZ", "any")).claim)
'P(X > 0, given=(Y, Z)) <= 1'
"""

from typing import Literal, cast

from mfproofs.language import densities, domains, relations
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.shapes import same_shape, shape_of
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.probability import ANY_LAW, Conditional, Dependence, Each, Joint
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import ONE, OO, TRUE, ZERO, Expr, If, Index, Loop, Moment, Named, Sym, all_of

MOMENTS = ("E", "Var", "Cov", "P")
DEPENDENCES = ("independent", "iid", "same_law", "measurable")

_USAGE = {
    "indicator": "`indicator(x > 0)`",
    "E": "`E(X)`, or `E(X, given=Y)` or `E(X, given=(Y, Z))`",
    "Var": "`Var(X)` or `Var(X, given=Y)`",
    "Cov": "`Cov(X, Y)` or `Cov(X, Y, given=Z)`",
    "P": "`P(X > 0)`, `P(X > 0 and Y > 0)` or `P(X > 0, given=Y)`",
    "entropy": "`entropy(X)` or `entropy(LAW)`",
    "independent": "`independent(X, Y, ...)` or `independent(X[i] for i in range(n))`",
    "iid": "`iid(X, Y, ...)` or `iid(X[i] for i in range(n))`",
    "same_law": "`same_law(X, Y)`",
    "measurable": "`measurable(A, given=Y)`",
}


def indicator(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if len(syntax.parts) != 1:
        raise syntax.place.error(f"write {_USAGE['indicator']}. Join several statements with `and`.")
    return If(builder.statement(syntax.parts[0], scope), ONE, ZERO)


def moment(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    name = "P" if syntax.text in ("Pr", "Prob") else syntax.text
    parts, condition = _apart_from_condition(syntax)
    if len(parts) != (2 if name == "Cov" else 1):
        raise syntax.place.error(f"write {_USAGE[name]}.")
    if parts[0].kind == "generator" and name != "Cov" and not condition:
        return densities.mean(builder, "Var" if name == "Var" else "E", parts[0], scope, of_event=name == "P")
    if not builder.declared.random and name in ("E", "P"):
        raise syntax.place.error(_nothing_is_random(name, parts[0]))
    args = (If(builder.statement(parts[0], scope), ONE, ZERO),) if name == "P" else builder.values(parts, scope)
    if name in ("Var", "Cov"):
        _refuse_constant(builder, name, args)
    kind = cast(Literal["E", "Var", "Cov"], "E" if name == "P" else name)
    return Conditional(kind, args, _condition(builder, condition, scope)) if condition else Moment(kind, args)


def entropy(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if len(syntax.parts) != 1:
        raise syntax.place.error(f"write {_USAGE['entropy']}.")
    if densities.is_law(syntax.parts[0]):
        return densities.entropy(builder, syntax.parts[0], scope)
    node = variable = builder.value(syntax.parts[0], scope)
    while isinstance(variable, Named):
        variable = variable.body
    base = variable.base if isinstance(variable, Index) else variable
    if not (isinstance(base, Sym) and base.name in builder.declared.random):
        raise syntax.parts[0].place.error("`entropy` takes one of the variables in `random`, such as `X` or `z[i]`.")
    if builder.declared.random[base.name].law == ANY_LAW:
        raise syntax.parts[0].place.error(
            "`entropy` needs a named law. For a finite one, write the sum over `P(X == k)`."
        )
    return Moment("entropy", (node,))


def dependence(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    kind = cast(Literal["independent", "iid", "same_law", "measurable"], syntax.text)
    parts, condition = _apart_from_condition(syntax)
    is_family = kind in ("independent", "iid") and [part.kind for part in parts] == ["generator"]
    fits = {"measurable": len(parts) == 1, "same_law": len(parts) == 2}.get(kind, is_family or len(parts) > 1)
    if not fits or bool(condition) != (kind == "measurable"):
        raise syntax.place.error(f"write {_USAGE[kind]}.")
    if is_family:
        loops, inner = _family(builder, parts[0], scope)
        return Dependence(kind, (Each(loops, _joint(builder, kind, parts[0].parts[0], inner)),))
    members = tuple([_joint(builder, kind, part, scope) for part in (*parts, *([condition] if condition else ()))])
    if kind in ("iid", "same_law") and not all(_are_alike(builder, members[0], other) for other in members[1:]):
        raise syntax.place.error(f"the arguments of `{kind}` must have one shape.")
    return Dependence(kind, members)


def _apart_from_condition(call: Syntax) -> tuple[tuple[Syntax, ...], Syntax | None]:
    """The arguments of a call before `given=...`, and what follows that keyword."""
    condition = _after_keyword(call.parts[-1]) if call.parts else None
    return (call.parts[:-1] if condition else call.parts), condition


def _after_keyword(syntax: Syntax) -> Syntax | None:
    """The parser takes the sign in `given=X > 0 and Y > 0` for the first link of a chain."""
    if syntax.kind in ("and", "or", "cases") and (first := _after_keyword(syntax.parts[0])):
        return Syntax(syntax.kind, first.place.through(syntax.place), (first, *syntax.parts[1:]))
    sign, _, others = syntax.text.partition(",")
    if syntax.kind != "relation" or sign != "=" or (syntax.parts[0].kind, syntax.parts[0].text) != ("name", "given"):
        return None
    rest = syntax.parts[1:]
    return Syntax("relation", rest[0].place.through(syntax.place), rest, others) if others else rest[0]


def _condition(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if syntax.kind not in _GROUPS and relations.is_statement(event := builder.build(syntax, scope)):
        _refuse_constant(builder, "given", (event,))
        return event
    return _joint(builder, "given", syntax, scope)


_GROUPS = ("tuple", "items", "list", "generator")


def _joint(builder: SubtermBuilder, name: str, syntax: Syntax, scope: Environment) -> Joint:
    """The variables of an expression, a tuple or a list. An event stands for its indicator."""
    if syntax.kind in ("list", "generator"):
        loops, inner = builder.loops(syntax, scope)
        members = _joint(builder, name, syntax.parts[0], inner).parts
        return Joint(tuple(Each(loops, member) for member in members))
    if syntax.kind in _GROUPS:
        return Joint(tuple([part for item in syntax.parts for part in _joint(builder, name, item, scope).parts]))
    node = builder.build(syntax, scope)
    if relations.is_statement(node) and name == "given":
        raise syntax.place.error("join events with `and`. To be told whether one happened, write `indicator(...)`.")
    node = If(node, ONE, ZERO) if relations.is_statement(node) else node
    relations.require_value(node, syntax)
    _refuse_constant(builder, name, (node,))
    return Joint((node,))


def _family(builder: SubtermBuilder, generator: Syntax, scope: Environment) -> tuple[tuple[Loop, ...], Environment]:
    """The loops over the members of a family, which may go on for ever."""
    names = frozenset().union(*(part.free for part in generator.parts))
    loops = []
    for loop in generator.parts[1:]:
        domain, *tests = loop.parts
        if domains.is_tail(loop):
            start, stop = (*builder.values(domain.parts[:-1], scope), ZERO)[0], cast(Expr, OO)
        else:
            start, stop = relations.bounds(builder, domain, scope)
        index = builder.index(loop.text, names, scope)
        scope = scope.with_index(loop.text, index)
        loops.append(Loop(index, start, stop, all_of([builder.statement(test, scope) for test in tests])))
    return tuple(loops), scope


def _are_alike(builder: SubtermBuilder, one: Joint, other: Joint) -> bool:
    def shape(part: Expr) -> Shape:
        if isinstance(part, Each):
            return *(loop.stop - loop.start for loop in part.loops if loop.where is TRUE), *shape(part.body)
        return shape_of(part, builder.declared)

    return len(one.parts) == len(other.parts) and all(map(same_shape, map(shape, one.parts), map(shape, other.parts)))


def _nothing_is_random(name: str, argument: Syntax) -> str:
    names = sorted(each for each in argument.free if each.isidentifier())
    likely = [each for each in names if each[0].isupper()] or names[:1] or ["X"]
    laws = ", ".join(f'"{each}": "any"' for each in likely)
    product = " For a product, write `E*(...)`." if name == "E" else ""
    what = "an expectation" if name == "E" else "a probability"
    return f"`{name}(...)` is {what}, but nothing is `random`. Say what is, as in `random={{{laws}}}`.{product}"


def _refuse_constant(builder: SubtermBuilder, name: str, args: tuple[Expr, ...]) -> None:
    """A name that was left out of `random` would be a constant, whose variance is 0 and proves anything."""
    for arg in args:
        if arg.free and arg.free.isdisjoint(builder.declared.random):
            message = f"nothing in this argument of `{name}` is random, so it would be a constant."
            raise TreeError(f'{message} Give each random variable a law in `random`, which may be "any".', arg)
