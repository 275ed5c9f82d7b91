"""Builds the loops that may run over infinitely many values: over `range(a, oo)`, `integers`, `reals` or a shape."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from mfproofs.language import declarations, properties, relations, sets
from mfproofs.language.definitions import Environment
from mfproofs.language.grammar import Syntax
from mfproofs.language.shapes import SPACES, scoped
from mfproofs.language.subterms import SubtermBuilder
from mfproofs.terms.tree import ZERO, Binding, Expr, Loop, Member, Sym, Variable, all_of, whole

_NUMBERS = ("reals", "integers")


class Generator(NamedTuple):
    """The bindings of a generator, the outermost first, and the scope of its body."""

    bindings: tuple[Loop | Variable, ...]
    scope: Environment


def is_unbounded(builder: SubtermBuilder, loop: Syntax) -> bool:
    """Whether a loop runs over anything but a finite range."""
    domain = loop.parts[0]
    is_named = domain.kind == "name" and domain.text in (*_NUMBERS, *builder.declared.sets)
    return is_tail(loop) or is_named or _is_shape(domain)


def is_tail(loop: Syntax) -> bool:
    """Whether a loop runs over `range(oo)` or `range(a, oo)`."""
    domain = loop.parts[0]
    is_range = domain.kind == "call" and domain.text == "range" and len(domain.parts) in (1, 2)
    return is_range and domain.parts[-1].kind == "oo"


def _is_shape(domain: Syntax) -> bool:
    return domain.kind == "call" and (domain.text == "subsets" or len(domain.parts) in SPACES.get(domain.text, ()))


@contextmanager
def opened(builder: SubtermBuilder, generator: Syntax, scope: Environment) -> Iterator[Generator]:
    """The loops of a generator. Inside the block, the builder knows the shapes of their variables."""
    names = frozenset().union(*(part.free for part in generator.parts))
    bindings: list[Loop | Variable] = []
    with shapes_restored(builder):
        for loop in generator.parts[1:]:
            _refuse_parameter_of_law(builder, loop, names, scope)
            index = builder.index(loop.text, names | loop.parts[0].free, scope)
            binding, scope = _binding(builder, loop, index, scope)
            bindings.append(binding)
        yield Generator(tuple(bindings), scope)


def _refuse_parameter_of_law(builder: SubtermBuilder, loop: Syntax, names: frozenset[str], scope: Environment) -> None:
    """`sup(E(X) for m in reals)` seems to vary the `m` in the law of `X`, which no loop can."""
    if not (builder.laws and is_unbounded(builder, loop)):
        return
    used = {*names, *builder.lets.brought_in(names, scope)}
    for variable, in_law in reversed(builder.laws.items()):
        if variable in used and loop.text in in_law:
            raise loop.place.error(
                f"a loop cannot change `{loop.text}` in the law of `{variable}`. "
                "Rename the loop's variable, or write `E(f for z in LAW)`."
            )
        used |= in_law if variable in used else set()


@contextmanager
def shapes_restored(builder: SubtermBuilder) -> Iterator[None]:
    """A block after which the builder forgets the variables that were `declare`d in it."""
    outside = builder.declared, dict(builder.sets)
    try:
        yield
    finally:
        builder.declared, builder.sets = outside


def declare(builder: SubtermBuilder, binding: Binding) -> None:
    builder.declared = scoped(builder.declared, binding)


def _binding(
    builder: SubtermBuilder, loop: Syntax, index: Sym, scope: Environment
) -> tuple[Loop | Variable, Environment]:
    domain, *tests = loop.parts
    if subset := sets.named(builder, domain, scope):
        scope = scope.with_index(loop.text, index)
        conditions = sets.is_marked(builder, index, subset), *(builder.statement(test, scope) for test in tests)
        return Loop(index, *builder.sets[subset.name], all_of(conditions)), scope
    if not is_unbounded(builder, loop):
        ends, scope = relations.bounds(builder, domain, scope), scope.with_index(loop.text, index)
        return Loop(index, *ends, all_of([builder.statement(test, scope) for test in tests])), scope
    facts = _facts(builder, domain, index, scope)
    declare(builder, Variable(index, all_of(facts)))
    if whole(index) in facts:
        scope = scope.with_index(loop.text, index)
    else:
        scope = replace(scope, values={**scope.values, loop.text: index}, indices=scope.indices - {loop.text})
    return Variable(index, all_of([*facts, *(builder.statement(test, scope) for test in tests)])), scope


def _facts(builder: SubtermBuilder, domain: Syntax, index: Sym, scope: Environment) -> tuple[Expr, ...]:
    """What a domain says of its variable."""
    if region := declarations.region(builder, domain, scope):
        shape = (builder.declared.sets[domain.text],)
        return Member(index, "reals", shape), properties.membership(index, region, shape)
    if domain.kind == "name" and domain.text not in _NUMBERS:
        raise domain.place.error(f"`{domain.text}` is not a set here.")
    if domain.kind == "name":
        return () if domain.text == "reals" else (whole(index),)
    if domain.text == "subsets":
        return (sets.declaration(builder, index, domain, scope),)
    ends = builder.values(domain.parts if _is_shape(domain) else domain.parts[:-1], scope)
    if any(index.name in end.free for end in ends):
        raise domain.place.error(f"the domain of `{index.name}` cannot use `{index.name}`. Rename the loop's variable.")
    if _is_shape(domain):
        return (Member(index, domain.text, ends),)
    return whole(index), index >= (ends[0] if ends else ZERO)
