"""Builds the forms that name a law inside a claim: `pdf`, `KL`, `entropy` and `E(f for z in LAW)`.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> to_text(read("E(z**2 for z in Normal(m, sd=s)) > 0").claim)
'E(z**2 for z in Normal(m, sd=s)) > 0'
>>> to_text(read("entropy(Density(q)) > 0", "q in functions(reals), density(q)").claim)
'integral(-log(q(z))*q(z), z, -oo, oo) > 0'
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from mfproofs.language import declarations, domains
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.laws import LAWS, guard_of, integral_over
from mfproofs.language.random_variables import TypedLaw, typed_law
from mfproofs.language.shapes import Shapes, describe, same_shape
from mfproofs.language.source import TreeError
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.analysis import MINUS_OO, Integral, Interval, Space
from mfproofs.terms.functionals import Applied
from mfproofs.terms.functions import log
from mfproofs.terms.laws import ENTRY, Draw, Drawn
from mfproofs.terms.problem import Shape
from mfproofs.terms.substitution import fresh, substitute
from mfproofs.terms.tree import (
    ONE,
    OO,
    TRUE,
    UNDEFINED,
    ZERO,
    Expr,
    ForAll,
    FunctionSymbol,
    If,
    Index,
    Member,
    Moment,
    Mul,
    Named,
    Sym,
    Variable,
    all_of,
    call,
    eq,
)

DENSITY = "Density"


def is_law(syntax: Syntax) -> bool:
    return syntax.kind == "call" and (syntax.text == DENSITY or any(law.called == syntax.text for law in LAWS.values()))


def law_of(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> TypedLaw:
    """A law that stands inside a claim, and may use the names around it."""
    return typed_law(syntax, partial(builder.value, scope=scope), Shapes(builder.declared), builder.read)


def pdf(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    if len(syntax.parts) != 2:
        raise syntax.place.error("write `pdf(LAW, x)`, as in `pdf(Normal(m, var=v), x)`.")
    law, x = _Law(builder, syntax.parts[0], scope), builder.value(syntax.parts[1], scope)
    if law.shape is not None and not same_shape(shape := Shapes(builder.declared).of(x), law.shape):
        raise TreeError(f"a value of this law is {describe(law.shape)}, not {describe(shape)}.", x)
    return law.density(x)


def mean(
    builder: SubtermBuilder, kind: Literal["E", "Var"], generator: Syntax, scope: Environment, of_event: bool
) -> Expr:
    """`E(f for z in LAW)`, and likewise `Var` and `P`."""
    body, loop, *others = generator.parts
    if others or len(loop.parts) > 1 or not is_law(loop.parts[0]):
        forms = "`E(f for z in LAW)`, with one law and no `if`. For two, put one mean inside the other"
        raise loop.place.error(f"write {forms}. An average over a range is `sum(...)/n`.")
    law = _Law(builder, loop.parts[0], scope)
    z = builder.index(loop.text, body.free | loop.parts[0].free, scope)
    z = fresh(z.name, builder.spoken | builder.reserved) if z.name in loop.parts[0].free else z
    inside = replace(scope, values={**scope.values, loop.text: z}, indices=scope.indices - {loop.text})
    if of_event:
        return law.mean(kind, z, lambda: If(builder.statement(body, inside), ONE, ZERO))
    return law.mean(kind, z, lambda: builder.value(body, inside))


def entropy(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    law, z = _Law(builder, syntax, scope), _new_variable(builder)
    if law.named:
        return Named("entropy", "()", (law.named.shown,), Moment("entropy", (Drawn((Draw(z, law.named.shown),), z),)))
    return law.mean("E", z, lambda: -log(law.density(z)))


def divergence(builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> Expr:
    """`KL(P, Q)`: the mean under P of the logarithm of the ratio of the densities."""
    if len(syntax.parts) != 2 or not all(map(is_law, syntax.parts)):
        raise syntax.place.error("write `KL(LAW, LAW)`, as in `KL(Normal(m, var=v), Density(q))`.")
    (first, second), z = (_Law(builder, part, scope) for part in syntax.parts), _new_variable(builder)
    first.shape = (second.shape or ()) if first.shape is None else first.shape
    if not same_shape(first.shape, first.shape if second.shape is None else second.shape):
        raise syntax.place.error("the two laws of `KL` must have values of one shape.")
    if first.is_discrete != second.is_discrete:
        raise syntax.place.error("`KL` is infinite between a discrete law and one with a density.")

    def logarithm() -> Expr:
        # What the first law's own density tests holds almost surely.
        sure = guard_of(first.named.density(z)) if first.named else TRUE
        above, below = (log(law.density(z, sure)) for law in (first, second))
        return above - below

    node = first.mean("E", z, logarithm)
    return Named("KL", "()", (first.named.shown, second.named.shown), node) if first.named and second.named else node


def _new_variable(builder: SubtermBuilder) -> Sym:
    return fresh("z", builder.spoken | builder.reserved)


class _Law:
    """A named law, or the one whose density is an unknown function or a `let`. The `shape` of the last is not known."""

    def __init__(self, builder: SubtermBuilder, syntax: Syntax, scope: Environment) -> None:
        self._builder, self._syntax, self._scope = builder, syntax, scope
        self.named = None if syntax.text == DENSITY else law_of(builder, syntax, scope)
        self.shape: Shape | None = self.named.shape if self.named else None
        if self.named:
            return
        if len(syntax.parts) != 1 or syntax.parts[0].kind not in ("name", "index"):
            raise syntax.place.error("write `Density(q)`, for a function `q` of one argument from `assume` or `let`.")
        if function := declarations.reference(builder, syntax.parts[0], scope):
            name = function.symbol.name
            if name not in builder.densities:
                raise syntax.place.error(f"assume `density({syntax.parts[0].place.text})`, to make `{name}` a law.")
            self.shape = builder.declared.functions[name].domains[0]
        self._is_assumed = function is not None

    @property
    def is_discrete(self) -> bool:
        return self.named is not None and self.named.law.is_discrete

    def density(self, x: Expr, sure: Expr = TRUE) -> Expr:
        """The density at a point, where a test may be known to hold."""
        if not self.named:
            [function], place = self._syntax.parts, self._syntax.place
            argument, scope = (
                Syntax("name", place, (), "_at"),
                replace(self._scope, values={**self._scope.values, "_at": x}),
            )
            is_plain = function.kind == "name"
            called = (
                Syntax("call", place, (argument,), function.text)
                if is_plain
                else Syntax("apply", place, (function, argument))
            )
            return self._builder.value(called, scope)
        density = self.named.density(x)
        density = density.children[1] if sure is guard_of(density) and sure is not TRUE else density
        valid = self.named.valid
        return Named("pdf", "()", (self.named.shown, x), density if valid is TRUE else If(valid, density, UNDEFINED))

    def mean(self, kind: Literal["E", "Var"], z: Sym, function: Callable[[], Expr]) -> Expr:
        """A mean of an unknown function is written as its integral, which is then taken to exist."""
        shape = self.shape or ()
        variable = Variable(z, Member(z, "reals", shape) if shape else TRUE)
        with domains.shapes_restored(self._builder):
            domains.declare(self._builder, variable)
            body = function()
            if self.named and not (self.named.law.has_an_integral and _applies_an_unknown(body, z)):
                return Moment(kind, (Drawn((Draw(z, self.named.shown),), body),))
            first = self._integral(variable, body)
            return first if kind == "E" else self._integral(variable, body**2) - first**2

    def _integral(self, variable: Variable, body: Expr) -> Expr:
        z, shape = variable.index, self.shape or ()
        if self.named and not shape:
            support = substitute(self.named.variable(()).support, {ENTRY.name: z})
            return integral_over(z, support, self.density(z, guard_of(self.named.density(z))), body)
        if len(shape) > 1:
            raise self._syntax.place.error("a density is a function of a number or of a vector.")
        measure, density = Space(z, *shape) if shape else Interval(z, MINUS_OO, OO), self.density(z)
        integral = Integral((measure,), Mul((body, density)))
        if self.named or self._is_assumed:
            return integral
        absolute = Integral((measure,), Mul((call("abs", body), density))) >= 0
        is_law = ForAll((variable,), density >= 0), eq(Integral((measure,), density), 1)
        return If(all_of((*is_law, absolute)), integral, UNDEFINED)


def _applies_an_unknown(body: Expr, z: Sym) -> bool:
    calls = (node for node in body.walk() if isinstance(node, (Index, Applied)) and z.name in node.free)
    return any(isinstance(node.children[0], FunctionSymbol) for node in calls)
