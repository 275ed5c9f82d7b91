"""Builds integrals and series."""

from typing import cast

from mfproofs.language import domains, relations
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.analysis import MINUS_OO, Integral, Interval, Measure, Product, Space, Tail
from mfproofs.terms.entries import free_in
from mfproofs.terms.tree import OO, Expr, Fold, FoldKind, Loop, Neg, Rel, Sym, Variable, all_of

_FORM = "write `integral(f, x, a, b)`, or `integral(f, x, reals(d))` for a whole space."
_OVER_THE_INTEGERS = "Take the negative indices apart, as `-k` for `k in range(1, oo)`."


def integral(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """The variable also binds the definitions that stand under it, as that of a limit does."""
    if len(syntax.parts) not in (3, 4):
        raise syntax.place.error(_FORM)
    integrand, name, *domain = syntax.parts
    x = relations.variable(builder, name, scope)
    sizes = free_in(*(size for shape in builder.declared.shapes.values() for size in shape))
    if not isinstance(x, Sym) or x.name in sizes.union(*builder.laws.values()):
        raise name.place.error("the variable of an integral is a plain name that is no part of a shape or a law.")
    measure, is_reversed = _measure(builder, x, domain, scope)
    with domains.shapes_restored(builder):
        domains.declare(builder, measure)
        node = Integral((measure,), builder.value(integrand, scope))
    return Neg(node) if is_reversed else node


def _measure(builder: SubtermBuilder, x: Sym, domain: list[Syntax], scope: Environment) -> tuple[Measure, bool]:
    """The measure, and whether its ends were swapped to put an infinite one in its place."""
    if len(domain) == 1:
        [space] = domain
        if (space.kind, space.text) == ("name", "reals"):
            raise space.place.error("over all the reals, write `integral(f, x, -oo, oo)`.")
        if (space.kind, space.text, len(space.parts)) != ("call", "reals", 1):
            raise space.place.error(_FORM)
        return Space(x, builder.value(space.parts[0], scope)), False
    start, stop = (relations.infinity(end) or builder.value(end, scope) for end in domain)
    if start is stop and start in (OO, MINUS_OO):
        raise domain[1].place.error("an integral cannot have the same infinity at both ends.")
    is_reversed = start is OO or stop is MINUS_OO
    return (Interval(x, stop, start) if is_reversed else Interval(x, start, stop)), is_reversed


def series(builder: SubtermBuilder, kind: FoldKind, generator: Syntax, scope: Environment) -> Expr:
    """A sum or a product of which some loop has no end. Each loop is one binder."""
    for loop in generator.parts[1:]:
        if domains.is_unbounded(builder, loop) and not domains.is_tail(loop):
            mend = _OVER_THE_INTEGERS if loop.parts[0].text == "integers" else "Over the reals, use `integral`."
            raise loop.place.error(f"`{kind}` runs over `range(a, b)` or `range(a, oo)`. {mend}")
    with domains.opened(builder, generator, scope) as (bindings, inner):
        node = builder.value(generator.parts[0], inner)
    for binding in reversed(bindings):
        endless = Integral if kind == "sum" else Product
        node = Fold(kind, (binding,), node) if isinstance(binding, Loop) else endless((_tail(binding),), node)
    return node


def _tail(variable: Variable) -> Tail:
    _, from_start, *tests = variable.facts
    return Tail(variable.index, cast(Rel, from_start).right, all_of(tests))
