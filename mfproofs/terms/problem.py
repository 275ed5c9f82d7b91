"""A claim, or an expression, with everything that its names mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from mfproofs.terms.laws import Drawn
from mfproofs.terms.probability import ANY_LAW, Conditional, Dependence, Joint
from mfproofs.terms.tree import OO, Expr, Moment, Named, Sym, all_of

Shape: TypeAlias = tuple[Expr, ...]


@dataclass(frozen=True)
class RandomVariable:
    """One entry of `random`: a variable, or a family if it has indices. Its law holds given all earlier ones.

    `law` is `any`, or names a law of `theories/probability.toml`. `parameters` are in that entry's own order and form
    (a variance, a rate), whichever keyword was typed, and may use the indices. `valid` says that what was typed is
    in range, and `support` where each entry, written `laws.ENTRY`, then lies.
    """

    indices: tuple[Sym, ...]
    law: str
    parameters: tuple[Expr, ...]
    valid: Expr
    shape: Shape
    support: Expr


class FunctionType(NamedTuple):
    """An unknown function: how many indices pick it from its family, and the shapes of its arguments and its value."""

    members: int
    domains: tuple[Shape, ...]
    value: Shape


@dataclass(frozen=True)
class Problem:
    """What the reader makes of a user's text.

    `assumptions` are as typed, and `inferred` are those that the language adds: each size is an integer, at least 1.
    `shapes` has the arrays with a declared shape, and `ranks` the number of indices of every array that is not
    random, declared or not. `lets` has each definition as a use of it on its own parameters. The first size
    of a sequence is `oo`. `functions` has the unknown functions, and `sets` the dimension of each convex set.

    `typed` has the `claim`, `assume`, `let` and `random` as text. A problem made by changing another has none.
    """

    claim: Expr
    assumptions: tuple[Expr, ...] = ()
    inferred: tuple[Expr, ...] = ()
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    ranks: Mapping[str, int] = field(default_factory=dict)
    random: Mapping[str, RandomVariable] = field(default_factory=dict)
    lets: tuple[Named, ...] = ()
    functions: Mapping[str, FunctionType] = field(default_factory=dict)
    sets: Mapping[str, Expr] = field(default_factory=dict)
    typed: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def sequences(self) -> frozenset[str]:
        return frozenset(name for name, shape in self.shapes.items() if OO in shape)

    @cached_property
    def unknowns(self) -> frozenset[str]:
        """The unknown functions, sequences, sets and laws. A term of analysis that holds one is taken to exist."""
        of_any_law = (name for name, variable in self.random.items() if variable.law == ANY_LAW)
        return self.sequences.union(self.functions, self.sets, of_any_law)

    def ancestors(self, names: frozenset[str]) -> frozenset[str]:
        """The random variables among some names, with all that their laws mention, at any remove."""
        for name, variable in reversed(list(self.random.items())):
            names |= all_of(variable.parameters).free if name in names else frozenset()
        return names.intersection(self.random)

    def is_random(self, node: Expr) -> bool:
        """Whether a typed tree may differ from one outcome to another."""
        if isinstance(node, Conditional):
            return isinstance(node.given, Joint)
        if isinstance(node, Moment) and isinstance(node.args[0], Drawn):
            return self.is_random(node.args[0])
        if isinstance(node, (Moment, Dependence)) or node.free.isdisjoint(self.random):
            return False
        parts = (node.body,) if isinstance(node, Named) else node.children
        return isinstance(node, Sym) or any(map(self.is_random, parts))

    @cached_property
    def has_outcomes(self) -> bool:
        """Whether it asks more of its random variables than the moments of independent ones with named laws."""
        trees = all_of((self.claim, *self.assumptions))
        is_general = not (self.unknowns.isdisjoint(self.random) and trees.kinds.isdisjoint((Conditional, Dependence)))
        return is_general or self.is_random(trees)

    @property
    def hypotheses(self) -> tuple[Expr, ...]:
        return self.inferred + self.assumptions
