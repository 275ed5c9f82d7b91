"""The places in a claim where a typo may have been made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from mfproofs.language.text import to_text
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.functionals import Derivative, Reference
from mfproofs.terms.probability import Joint
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    Add,
    And,
    At,
    Binding,
    Chain,
    Diff,
    Expr,
    Fold,
    ForAll,
    FunctionSymbol,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Moment,
    Mul,
    Named,
    Order,
    Rel,
    Sym,
    add,
    mul,
)

Rebuild: TypeAlias = Callable[[Expr], Expr]

_LONGEST_QUOTE = 48


@dataclass(frozen=True)
class Edit:
    """A changed claim, with any further assumptions. Smaller changes cost less."""

    cost: float
    description: str
    claim: Expr
    assumptions: tuple[Expr, ...] = ()
    keeps_sides: bool = False
    is_blind: bool = False
    """Whether it comes from a list of typos, and was not fitted to the claim's values."""


@dataclass(frozen=True)
class Site:
    """A part of a side. `put` gives the whole claim with something else in its place.

    `indices` are those bound around it, and `is_index` says that it picks an entry or a term rather than a value.
    """

    node: Expr
    put: Rebuild
    side: str
    parent: Expr | None = None
    indices: tuple[Sym, ...] = ()
    is_index: bool = False
    depth: int = 0
    is_mirror: bool = False
    """Whether it is the left of two sides, where a factor or a term would only repeat one on the right."""

    @property
    def where(self) -> str:
        return f"{'on' if self.side.endswith('side') else 'in'} {self.side}"

    @property
    def name(self) -> str:
        return f"{quote(self.node)} {self.where}" if self.parent else self.side


def quote(expr: Expr) -> str:
    text = to_text(expr)
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + '…'}`"


def relations(claim: Expr, put: Rebuild = lambda claim: claim) -> Iterator[tuple[Expr, Rebuild]]:
    """Each relation, chain or order that the claim asserts, with the means to replace it."""
    match claim:
        case And(parts):
            for place, part in enumerate(parts):
                yield from relations(part, partial(_replacing, put, claim, place))
        case Fold("all", loops, body):
            yield from relations(body, partial(_replacing, put, claim, len(loops)))
        case ForAll(variables, body):
            yield from relations(body, partial(_replacing, put, claim, len(variables)))
        case Rel() | Chain() | Order() | UpToConstant():
            yield claim, put


def links_of(relation: Expr) -> tuple[Rel, ...]:
    return relation.links if isinstance(relation, Chain) else (relation,) if isinstance(relation, Rel) else ()


def as_chain(links: list[Rel]) -> Expr:
    return Chain(tuple(links)) if len(links) > 1 else links[0]


def sites(problem: Problem) -> list[Site]:
    """From the outside in. What is differentiated, averaged or taken to a limit is the question, and has none.

    A mean of unknowns is no such question, since it has no value to be found.
    """
    definitions: dict[tuple[str, str], Named] = {(let.name, let.brackets): let for let in problem.lets}
    found = [site for relation, put in relations(problem.claim) for site in _sides(relation, put)]
    for site in found:
        found.extend(_parts(site, definitions, problem.unknowns))
    return found


def _sides(relation: Expr, put: Rebuild) -> Iterator[Site]:
    if isinstance(relation, Order):
        yield Site(relation.main, partial(_replacing, put, relation, 1), "the main term")
        return
    if isinstance(relation, UpToConstant):
        yield Site(relation.right, partial(_replacing, put, relation, 1), "the right side")
        yield Site(relation.left, partial(_replacing, put, relation, 0), "the left side", is_mirror=True)
        return
    links = links_of(relation)
    sides = [links[0].left, *(link.right for link in links)]

    def with_side(place: int, side: Expr) -> Expr:
        new = [*sides[:place], side, *sides[place + 1 :]]
        return put(as_chain([Rel(link.op, *pair) for link, *pair in zip(links, new, new[1:], strict=False)]))

    names = ["the left side", *["the middle"] * (len(links) - 1), "the right side"]
    for place in reversed(range(len(sides))):
        yield Site(sides[place], partial(with_side, place), names[place], is_mirror=place == 0 and len(sides) == 2)


def _parts(site: Site, definitions: dict[tuple[str, str], Named], unknowns: frozenset[str]) -> Iterator[Site]:
    node, indices = site.node, site.indices
    if isinstance(node, Moment) and node.free.isdisjoint(unknowns):
        return
    if isinstance(node, (Diff, Limit, At)) or (isinstance(node, MatrixOp) and node.name == "eigenvalues"):
        return
    if isinstance(node, Named):
        for place, arg in enumerate(node.args if (node.name, node.brackets) in definitions else ()):
            put = partial(_with_argument, site.put, definitions[node.name, node.brackets], node.args, place)
            yield Site(arg, put, site.side, node, indices, site.is_index or arg in indices, site.depth + 1)
        return
    if isinstance(node, Fold):
        indices += tuple(loop.index for loop in node.loops)
    for place, child in enumerate(node.children):
        if isinstance(node, Loop) and child is node.index:
            continue
        if _is_no_value(child) or (isinstance(node, Derivative) and child is not node.point):
            continue
        picks_entry = isinstance(node, Index) and place > 0 and not isinstance(node.base, FunctionSymbol)
        is_index = site.is_index or isinstance(child, Loop) or picks_entry
        put = partial(_replacing, site.put, node, place)
        yield Site(child, put, site.side, node, indices, is_index, site.depth + 1)


def _is_no_value(node: Expr) -> bool:
    return isinstance(node, (FunctionSymbol, Reference, Joint)) or (
        isinstance(node, Binding) and not isinstance(node, Loop)
    )


def use_of(definition: Named, args: tuple[Expr, ...]) -> Expr:
    """A `let` name applied to other arguments than its parameters."""
    pairs = zip(definition.args, args, strict=True)
    return substitute(definition, {name: arg for parameter, arg in pairs for name in parameter.free})


def _with_argument(put: Rebuild, definition: Named, args: tuple[Expr, ...], place: int, arg: Expr) -> Expr:
    return put(use_of(definition, (*args[:place], arg, *args[place + 1 :])))


def _replacing(put: Rebuild, node: Expr, place: int, child: Expr) -> Expr:
    children = iter((*node.children[:place], child, *node.children[place + 1 :]))
    changed = node.map(lambda _: next(children))
    match changed:
        case Add(terms):
            return put(add(terms))
        case Mul(factors):
            return put(mul(factors))
    return put(changed)
