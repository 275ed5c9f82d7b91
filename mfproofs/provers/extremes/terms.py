"""The extremes in a goal, the shapes of their variables, and what samples say of statements about them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from mfproofs.kernel.algebra.definedness import conditions
from mfproofs.kernel.consequences import instantiated
from mfproofs.kernel.goals import Goal
from mfproofs.refutation.admissible_points import plausible
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.analysis import Exists, Extreme, Optimiser
from mfproofs.terms.entries import axes, free_in
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import (
    TRUE,
    Add,
    And,
    Array,
    Binder,
    Call,
    Chain,
    Const,
    Div,
    Expr,
    Fold,
    If,
    Index,
    Lambda,
    Loop,
    MatrixOp,
    Member,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Rel,
    Sym,
    Variable,
    all_of,
    conjuncts,
    is_universal,
)
from mfproofs.terms.unrolling import unrolled

Term: TypeAlias = Extreme | Optimiser
Point: TypeAlias = tuple[Expr, ...]
"""A number or a `Lambda` for each variable."""

KINDS = (Extreme, Optimiser)
_LONGEST_UNROLLED = 8
_NUMERIC = frozenset(
    (
        *(Num, Const, Sym, Index, Add, Neg, Mul, Div, Pow, Call, If, Fold, Array, MatrixOp, Loop),
        *(Rel, Chain, And, Or, Not, Member),
    )
)


def has_extremes(goal: Goal) -> bool:
    """Whether a goal has any, unless they are only in facts that its claim plainly does not need."""
    if not goal.claim.kinds.isdisjoint(KINDS):
        return True
    return not all(fact.kinds.isdisjoint(KINDS) for fact in goal.facts) and not scope_of(goal.facts).holds(goal.claim)


def closed_terms(tree: Expr, bound: frozenset[str] = frozenset()) -> Iterator[Term]:
    """The extremes that use no name which the tree binds, the inner ones first."""
    if not tree.kinds.isdisjoint(KINDS):
        inside = bound | {binding.index.name for binding in tree.bindings} if isinstance(tree, Binder) else bound
        yield from (term for child in tree.children for term in closed_terms(child, inside))
        if isinstance(tree, KINDS) and tree.free.isdisjoint(bound):
            yield tree


def terms_of(goal: Goal) -> list[Term]:
    """Those of the claim, and then those of which a fact says more than that they exist."""
    trees = (goal.claim, *(fact for fact in goal.facts if not isinstance(fact, Exists)))
    return list(dict.fromkeys(term for tree in trees for term in closed_terms(tree)))


def is_known_to_exist(term: Term, goal: Goal) -> bool:
    trees = (tree for tree in (goal.claim, *goal.facts) if type(term) in tree.kinds)
    return any(
        _is_stated(Exists(term), each)
        for tree in trees
        for each in (conditions(tree), tree)[: 1 + (tree is not goal.claim)]
    )


def _is_stated(existence: Exists, statement: Expr) -> bool:
    """Whether a statement says so outright, or does at every value of some variables."""
    parts = conjuncts(statement)
    return existence in parts or any(_is_stated(existence, part.body) for part in parts if is_universal(part))


def sense(term: Term) -> int:
    """1 if larger values are better, and else -1."""
    return 1 if term.kind in ("sup", "max", "argmax") else -1


def read(binder: Binder, point: Sequence[Expr]) -> tuple[Expr, Expr]:
    """The statement that a point is in a binder's domain, and its scope there. The kernel's rules make the same."""
    bindings, scope = rebind(binder.bindings, binder.scope, free_in(*point))
    domain = all_of(fact for each in bindings if isinstance(each, (Loop, Variable)) for fact in each.facts)
    values = {binding.index.name: value for binding, value in zip(bindings, point, strict=True)}
    return instantiated(domain, values), instantiated(scope, values)


def rank_in(name: Sym, tree: Expr) -> int:
    return next((len(node.indices) for node in tree.walk() if isinstance(node, Index) and node.base is name), 0)


def axes_of(name: Sym, tree: Expr, taken: frozenset[str]) -> tuple[Loop, ...] | None:
    """Loops over the axes of an array, from the first loops that run along them in a tree. A number has none."""
    sizes: dict[int, Expr] = {}

    def visit(node: Expr, stops: dict[Expr, Expr]) -> None:
        if isinstance(node, (Fold, Array)):
            stops = stops | {loop.index: loop.stop for loop in node.loops if loop.stop.free <= tree.free}
        if isinstance(node, Index) and node.base is name:
            for place, index in enumerate(node.indices):
                if index in stops:
                    sizes.setdefault(place, stops[index])
        for child in node.children if name.name in node.free else ():
            visit(child, stops)

    visit(tree, {})
    if len(sizes) < rank_in(name, tree):
        return None
    return axes(tuple(sizes[place] for place in sorted(sizes)), [tree, *map(Sym, taken)])


def function_of(loops: Sequence[Loop], entry: Expr) -> Expr:
    """The value of a variable with these axes."""
    return Lambda(tuple(Variable(loop.index, TRUE) for loop in loops), entry) if loops else entry


def whole_array(name: Sym, rank: int) -> Expr:
    """A free name, as the value of a variable of its rank."""
    indices = tuple(Sym(f"_e{place}") for place in range(rank))
    return Lambda(tuple(Variable(index, TRUE) for index in indices), Index(name, indices)) if rank else name


def term_by_term(tree: Expr) -> Expr:
    """The tree with each sum, product and `all` over a short constant range written out."""
    match tree:
        case Fold("sum" | "prod" | "all", (Loop(_, Num(start), Num(stop)), *_)) if stop - start <= _LONGEST_UNROLLED:
            return term_by_term(unrolled(tree, int(stop - start)))
    return tree.map(term_by_term) if Fold in tree.kinds else tree


def is_numeric(tree: Expr) -> bool:
    """Whether a tree has a value at a sample point."""
    return tree.kinds <= _NUMERIC


def seems_true(goal: Goal) -> bool:
    """As `plausible`, with each term that has no value at a sample point as a free number or entry."""
    names: dict[Expr, Sym] = {}

    def plain(node: Expr, bound: tuple[Sym, ...] = ()) -> Expr:
        if is_numeric(node):
            return node
        if type(node) not in _NUMERIC or (isinstance(node, Index) and not is_numeric(node.base)):
            name = names.setdefault(node, Sym(f"_unknown{len(names)}"))
            indices = tuple(index for index in bound if index.name in node.free)
            return Index(name, indices) if indices else name
        inside = (*bound, *(loop.index for loop in node.loops)) if isinstance(node, (Fold, Array)) else bound
        return node.map(lambda child: plain(child, inside))

    facts = tuple(plain(fact) for fact in goal.facts if _is_about_numbers(fact))
    return not _is_about_numbers(goal.claim) or plausible(Goal(plain(goal.claim), facts))


@lru_cache(maxsize=1 << 12)
def _is_about_numbers(statement: Expr) -> bool:
    """Whether a statement is made of comparisons, by connectives and finite loops."""
    if isinstance(statement, (And, Or, Not, Chain)):
        return all(map(_is_about_numbers, statement.children))
    if is_universal(statement):
        return isinstance(statement, Fold) and _is_about_numbers(statement.body)
    return isinstance(statement, (Rel, Member))
