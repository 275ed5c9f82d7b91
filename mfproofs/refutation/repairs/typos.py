"""The typos that can be listed: a relation, a name, a sign, an order, a lost condition or power.

Each comes with a cost, from 1 for the likeliest and smallest to about 3, by which the edits are ranked.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Literal

from mfproofs.language.relations import is_statement
from mfproofs.language.shapes import shape_of
from mfproofs.language.text import to_text
from mfproofs.refutation.repairs.sites import Edit, Site, as_chain, links_of, quote, relations, use_of
from mfproofs.refutation.repairs.wording import negated, scaled, times
from mfproofs.terms.functions import exp, log, sqrt
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    FLIPPED,
    ONE,
    OO,
    TRUE,
    ZERO,
    Add,
    Call,
    Diff,
    Div,
    Expr,
    Fold,
    Index,
    Limit,
    Loop,
    MatrixOp,
    Moment,
    Mul,
    Named,
    Neg,
    Num,
    Order,
    Pow,
    Rel,
    Relation,
    Sym,
    all_of,
    call,
    ne,
)

_MOST_NAMES = 12
_RATIOS = tuple(
    (cost, Fraction(ratio) ** power) for cost, ratio in ((1.5, 2), (2, 4), (2.5, 3), (2.6, 8)) for power in (1, -1)
)
NOT_STRICT: dict[Relation, Relation] = {"<": "<=", ">": ">="}
_OTHER_RELATIONS: dict[Relation, tuple[tuple[float, Relation], ...]] = {
    "<": ((1, "<="), (2, ">"), (3, ">=")),
    ">": ((1, ">="), (2, "<"), (3, "<=")),
    "<=": ((2, ">="),),
    ">=": ((2, "<="),),
    "==": ((2.9, "<="), (2.9, ">=")),
    "!=": (),
}
_WEAKER_ORDERS: dict[str, tuple[Literal["O", "Omega"], ...]] = {"Theta": ("O", "Omega"), "o": ("O",)}


def of_relations(claim: Expr) -> Iterator[Edit]:
    for relation, put in relations(claim):
        changes = _orders(relation) if isinstance(relation, Order) else _comparisons(relation, relation is claim)
        yield from (Edit(cost, description, put(new), keeps_sides=True) for cost, description, new in changes)


def _comparisons(relation: Expr, is_whole_claim: bool) -> Iterator[tuple[float, str, Expr]]:
    links = list(links_of(relation))
    for place, (op, left, right) in enumerate(link.fields for link in links):
        which = f"`{op}`" if is_whole_claim and len(links) == 1 else f"the `{op}` after {quote(left)}"
        for cost, new in _OTHER_RELATIONS[op] if Limit not in relation.kinds else ():
            changed = [*links[:place], Rel(new, left, right), *links[place + 1 :]]
            yield cost, f"{which} should be `{new}`", as_chain(changed)
    if len(links) > 1:
        yield 2, "the order should be reversed", as_chain([Rel(FLIPPED[link.op], *link.children) for link in links])
        weakened = [Rel(NOT_STRICT.get(link.op, link.op), *link.children) for link in links]
        yield 1.5, "no inequality should be strict", as_chain(weakened)


def _orders(order: Order) -> Iterator[tuple[float, str, Expr]]:
    """A weaker kind of order, or a bound that is off by a logarithm or in its power."""
    kind, left, main, bound, variable, point = order.fields
    for weaker in _WEAKER_ORDERS.get(kind, ()):
        yield 3.4, f"`{kind}` should be `{weaker}`", Order(weaker, left, main, bound, variable, point)
    logarithm = log(variable) if point is OO else call("abs", log(call("abs", variable)))
    bounds = {times(bound, logarithm): 1.5, bound / logarithm: 1.5}
    match bound:
        case Pow(base, Num(power)) if base is variable:
            bounds |= {variable ** (power + step): 1.8 + abs(step) / 10 for step in (1, -1, 2, -2, 3, -3)}
        case Call("exp", (exponent,)):
            bounds |= {times(bound, variable): 2, bound / variable: 2}
            bounds |= {exp(scaled(exponent, Fraction(1, 2))): 2.2, exp(scaled(exponent, Fraction(2))): 2.2}
        case _:
            larger = (
                bound.numerator if isinstance(bound, Div) and bound.denominator is variable else times(bound, variable)
            )
            bounds |= {larger: 2, bound / variable: 2, sqrt(call("abs", bound)): 2.2, bound**2: 2.2}
    for new, cost in bounds.items():
        yield cost, f"the bound should be {quote(new)}", Order(kind, left, main, new, variable, point)


def at_site(site: Site, problem: Problem, integers: frozenset[str]) -> Iterator[Edit]:
    """`integers` are the problem's sizes and free indices."""
    for first, second in _exchanges(site, problem, integers):
        new = substitute(site.node, {first: Sym(second), second: Sym(first)})
        where = f"in {site.name}" if site.parent else site.where
        yield Edit(1.9 + site.depth / 100, f"`{first}` and `{second}` should change places {where}", site.put(new))
    # Many crude changes make an inequality true, so there the best constant and the relation go first.
    is_inequality = any(link.op != "==" for part, _ in relations(problem.claim) for link in links_of(part))
    for cost, new in (*_renamed(site, problem, integers), *_reshaped(site, problem, integers)):
        if new is not site.node:
            yield Edit(cost + is_inequality + site.depth / 100, _description(site, new), site.put(new), is_blind=True)


def rescaled(site: Site) -> Iterator[Edit]:
    """A term or a number that is off by a small factor, for where no factor can be fitted."""
    node = site.node
    is_term = isinstance(node, Num) or not isinstance(site.parent, (Mul, Div, Neg))
    if is_term and not (site.is_index or site.is_mirror or is_statement(node) or node is ZERO):
        is_inner = not (isinstance(node, Num) or site.parent is None or isinstance(site.parent, Add))
        oddness = site.depth / 20 + 0.6 * is_inner + 0.3 * (site.side == "the left side")
        for cost, ratio in _RATIOS:
            new = scaled(node, ratio)
            words = f"should be {quote(new)}" if isinstance(new, Num) else f"needs a factor of {ratio}"
            yield Edit(cost + oddness - 0.1 * _has_coefficient(node), f"{site.name} {words}", site.put(new))


def _has_coefficient(term: Expr) -> bool:
    return isinstance(term, Num) or (isinstance(term, (Mul, Div, Neg)) and any(map(_has_coefficient, term.children)))


def off_by_one(site: Site) -> Iterator[Edit]:
    """An exponent that counts one step too many or too few."""
    if isinstance(site.parent, Pow) and site.node is site.parent.exponent and site.node.free:
        for new in (site.node + 1, site.node - 1):
            yield Edit(1.4, f"the exponent {site.name} should be {quote(new)}", site.put(new))


def _description(site: Site, new: Expr) -> str:
    match site.node, site.parent:
        case Loop() as old, _ if isinstance(new, Loop):
            return f"`{_clause(old)}` {site.where} should be `{_clause(new)}`"
        case _ if new is negated(site.node):
            return f"{site.name} has the wrong sign"
        case (_, Add()) if new is ZERO:
            return f"the term {site.name} should be dropped"
        case (_, Mul()) if new is ONE:
            return f"the factor {site.name} should be dropped"
        case Sym(), (Index() | Named()) as parent:
            return f"{quote(site.node)} in {quote(parent)} {site.where} should be {quote(new)}"
    return f"{site.name} should be {quote(new)}"


def _clause(loop: Loop) -> str:
    return to_text(Fold("sum", (loop,), ONE)).removeprefix("sum(1 ").removesuffix(")")


def _renamed(site: Site, problem: Problem, integers: frozenset[str]) -> Iterator[tuple[float, Expr]]:
    """Another name of the same kind in place of a name."""
    node, everything = site.node, all_of((problem.claim, *problem.assumptions)).free
    indices = [*site.indices, *map(Sym, sorted(integers))]
    if site.parent and isinstance(node, Sym):
        rank = problem.ranks.get(node.name, 0)
        names = [
            Sym(name)
            for name in sorted(everything - {*problem.functions, *problem.sets})
            if problem.ranks.get(name, 0) == rank
        ]
        yield from ((1.5, other) for other in (indices if site.is_index else names))
    if site.parent and isinstance(node, (Sym, Named)) and not site.is_index:
        args = node.args if isinstance(node, Named) else ()
        yield from ((1.6, use_of(let, args)) for let in problem.lets if len(let.args) == len(args))
        if isinstance(node, Named) and not args:
            yield from ((1.7, Sym(name)) for name in sorted(everything - problem.ranks.keys() - problem.unknowns))


def _exchanges(site: Site, problem: Problem, integers: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Pairs of names of one kind. Those inside a definition or a derivative stay where they are."""
    if site.parent and not isinstance(site.node, (Index, Named, Div, Fold)):
        return
    names = set(site.node.free) - problem.unknowns
    for part in site.node.walk():
        if isinstance(part, (Named, Diff, Moment, Limit)):
            names -= part.free.difference(*(arg.free for arg in part.args)) if isinstance(part, Named) else part.free
    kinds = {name: (problem.ranks.get(name), name in integers or Sym(name) in site.indices) for name in names}
    pairs = combinations(sorted(names) if len(names) <= _MOST_NAMES else (), 2)
    yield from ((first, second) for first, second in pairs if kinds[first] == kinds[second])


def _reshaped(site: Site, problem: Problem, integers: frozenset[str]) -> Iterator[tuple[float, Expr]]:
    """The site's own operation changed or dropped, and then what may stand in for it as a whole."""
    node, parent = site.node, site.parent
    match node:
        case Loop():
            yield from _loops(node, site, integers)
            return
        case Rel(op, left, right):
            yield from ((2, Rel(other, left, right)) for other in FLIPPED if other != op)
            return
        case Div(numerator, denominator):
            yield 2, Div(denominator, numerator)
            yield 2.3, numerator * denominator
            yield 2.3, numerator
        case Pow(base, _) | Call(_, (base,)) | MatrixOp("transpose" | "inv", (base,)) if parent:
            yield 2.4, base
        case MatrixOp("slice"):
            return
        case MatrixOp("eigmin" | "eigmax" as name, args):
            yield 1.8, MatrixOp("eigmin" if name == "eigmax" else "eigmax", args)
        case MatrixOp("norm" | "pnorm", (array, *_)):
            yield from ((2, MatrixOp("pnorm", (array, order))) for order in (ONE, ONE + 1, OO))
            yield 1.9, MatrixOp("norm", (array,))
        case MatrixOp(name, (first, second)):
            yield 2, MatrixOp(name, (second, first))
    if site.is_index:
        yield from ((2.5, node + step) for step in (1, -1) if isinstance(parent, (Index, Named)))
    elif not is_statement(node):
        yield from _revalued(site, problem)


def _revalued(site: Site, problem: Problem) -> Iterator[tuple[float, Expr]]:
    """A value negated, dropped, inverted, or put through a simple function."""
    node, parent = site.node, site.parent
    if not (site.is_mirror or isinstance(parent, (Mul, Div, Neg))):
        yield 1.2, negated(node)
    if isinstance(parent, (Add, Mul)):
        yield 2.1, ZERO if isinstance(parent, Add) else ONE
    if isinstance(parent, Mul):
        yield 2.3, 1 / node
    if parent and node.free and isinstance(node, (Sym, Index, Named, Add, MatrixOp)):
        yield from ((2.6, new) for new in (node**2, sqrt(node), 1 - node, call("abs", node)))
    is_whole = isinstance(node, (Named, MatrixOp)) or (isinstance(node, Sym) and node.name in problem.shapes)
    if is_whole and len(shape_of(node, problem)) == 2:
        yield from ((1.8, MatrixOp(name, (node,))) for name in ("transpose", "inv"))


def _loops(loop: Loop, site: Site, integers: frozenset[str]) -> Iterator[tuple[float, Expr]]:
    index, start, stop, where = loop.fields
    yield 2, Loop(index, start, stop, TRUE)
    for other in (*site.indices[: site.indices.index(index)], *map(Sym, sorted(integers))):
        yield 2, Loop(index, start, stop, all_of((where, ne(index, other))))
        yield 2.2, Loop(index, start, stop, all_of((where, other < index)))
        yield 2, Loop(other, start, stop, where)
    for step in (1, -1):
        yield 2.3, Loop(index, start + step, stop, where)
        yield 2.3, Loop(index, start, stop + step, where)
