"""Canonical names for bound indices.

Inside a finished atom the indices are `_1`, `_2`, ..., counted from the innermost fold outwards, so an atom's form
does not depend on where it stands. While a fold is open, its index has a name such as `_j1`.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count, groupby, permutations, product
from typing import Any

from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.indicators import normal_test
from mfproofs.kernel.algebra.polynomial import Monomial, Poly, Rational, monomial_order, term_tree
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import TRUE, Expr, Fold, Loop, Sym, all_of, conjuncts
from mfproofs.terms.work import spend


def opened(loops: tuple[Loop, ...], body: Expr, context: Context) -> tuple[tuple[Loop, ...], Expr]:
    """The loops and their body, with running indices that the context does not know."""
    return rebind(loops, body, context.names, stems=("_j1",))


def labelled(loops: tuple[Loop, ...], monomial: Monomial, context: Context) -> Poly:
    """The sum of a monomial over independent ranges, as plus or minus one atom, or 0 if it is antisymmetric.

    Of all the ways to name the indices, the one whose normal form is least is taken.
    """
    body = term_tree(monomial)
    names = _final_names(len(loops), body, context)
    found: dict[Monomial, set[Rational]] = {}
    for ordering in _orderings(loops, monomial):
        spend(40 * len(monomial))
        final = tuple(Loop(name, loop.start, loop.stop, TRUE) for name, loop in zip(names, ordering, strict=True))
        renaming = {loop.index.name: name for name, loop in zip(names, ordering, strict=True)}
        renamed = context.under(final).normal(substitute(body, renaming))
        if len(renamed) == 1:
            [(candidate, scale)] = renamed
            found.setdefault(candidate, set()).add(scale)
    if not found:
        return Poly.atom(Fold("sum", final, substitute(body, renaming)))
    least = min(found, key=monomial_order)
    if len(found[least]) > 1:
        return Poly({})
    return Poly.atom(Fold("sum", final, term_tree(least))) * found[least].pop()


def opaque(loops: tuple[Loop, ...], body: Expr, context: Context) -> tuple[tuple[Loop, ...], Expr]:
    """Loops and a body that no rule opens, with normal parts and with final names in the order given."""
    loops, body = _normal_parts(*opened(loops, body, context), context)
    names = _final_names(len(loops), Fold("sum", (), all_of([body, *(loop.where for loop in loops)])), context)
    renaming: dict[str, Expr] = {loop.index.name: name for name, loop in zip(names, loops, strict=True)}
    final = tuple(loop.map(lambda part: substitute(part, renaming)) for loop in loops)
    return _normal_parts(tuple(loop for loop in final if isinstance(loop, Loop)), substitute(body, renaming), context)


def _normal_parts(loops: tuple[Loop, ...], body: Expr, context: Context) -> tuple[tuple[Loop, ...], Expr]:
    normalised = []
    for loop in loops:
        start, stop = context.normal(loop.start).tree, context.normal(loop.stop).tree
        context = context.under([Loop(loop.index, start, stop, TRUE)])
        tests = []
        for test in conjuncts(loop.where):
            tests.append(normal_test(test, context))
            context = context.assuming(test)
        normalised.append(Loop(loop.index, start, stop, all_of(tests)))
    return tuple(normalised), cancel(context.normal(body)).tree


def _final_names(how_many: int, body: Expr, context: Context) -> list[Sym]:
    names = (f"_{level}" for level in count(_height(body) + 1))
    free = (Sym(name) for name in names if name not in context.names and name not in body.free)
    return [next(free) for _ in range(how_many)]


@lru_cache(maxsize=1 << 14)
def _height(expr: Expr) -> int:
    """The highest level among the final names that are bound in a tree."""
    if Loop not in expr.kinds:
        return 0
    own = int(expr.index.name[1:]) if isinstance(expr, Loop) and expr.index.name[1:].isdigit() else 0
    return max(own, *map(_height, expr.children))


def _orderings(loops: tuple[Loop, ...], monomial: Monomial) -> Iterator[tuple[Loop, ...]]:
    """The orders of the loops that are worth comparing: indices that play different parts are never swapped."""
    indices = {loop.index.name for loop in loops}

    def part_played(loop: Loop) -> tuple[Any, ...]:
        uses = ((atom, exponent) for atom, exponent in monomial if loop.index.name in atom.free)
        traits = (
            (type(a).__name__, len(a.free), sorted(n for n in a.free - indices if n[0] != "_"), e) for a, e in uses
        )
        return loop.stop.order, loop.start.order, sorted(traits)

    groups = [tuple(group) for _, group in groupby(sorted(loops, key=part_played), key=part_played)]
    return (tuple(chain(*choice)) for choice in product(*map(permutations, groups)))
