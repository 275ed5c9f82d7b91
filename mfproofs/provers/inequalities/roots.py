"""Formulas for the places where a polynomial in atoms may vanish. They are guesses, which others check."""

from collections.abc import Iterator
from contextlib import suppress

from mfproofs.errors import Unsupported
from mfproofs.heuristics.equations import peeled, polynomial_roots
from mfproofs.kernel.algebra.factoring import cancel, factor
from mfproofs.kernel.algebra.polynomial import Poly, read, term_tree
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.functions import log
from mfproofs.terms.tree import ZERO, Expr, Sym, is_call

_MOST_SIZE = 60


def solutions(poly: Poly, x: Sym, scope: Scope, depth: int = 4) -> list[Expr]:
    """Values of `x` at which a factor vanishes that has `x` in one atom alone. Some may be undefined or spurious."""
    roots = []
    for part in (read(atom) for atom, _ in factor(poly).powers if x.name in atom.free):
        for inner, target in _equations(part, x):
            with suppress(Unsupported):
                if inner is x:
                    roots.append(cancel(scope.normal(target)).tree)
                elif depth:
                    roots += solutions(scope.normal(inner - target), x, scope, depth - 1)
    return [root for root in dict.fromkeys(roots) if root.size <= _MOST_SIZE and x.name not in root.free]


def _equations(poly: Poly, x: Sym) -> Iterator[tuple[Expr, Expr]]:
    """Pairs of a smaller tree with `x` and a value of it, where the polynomial is linear or quadratic in a power."""
    atoms = [atom for atom in poly.atoms if x.name in atom.free]
    if len(atoms) != 1:
        yield from _of_binomial(poly, atoms)
        return
    parts = {k: part.tree for k, part in poly.by_powers(atoms[0]).items()}
    step = min(k for k in parts if k)
    if set(parts) <= {0, step, 2 * step}:
        for value in polynomial_roots([parts.get(k * step, ZERO) for k in range(3)]):
            yield from [(x, value)] if atoms[0] ** step is x else peeled(atoms[0] ** step, x, value)


def _of_binomial(poly: Poly, atoms: list[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Two products of powers are equal where their logarithms are."""
    groups = poly.collect(atoms.__contains__)
    if len(groups) == 2 and any(is_call(atom, "exp", "sqrt") for atom in atoms):
        (one, above), (other, below) = groups.items()
        yield log(term_tree(one)) - log(term_tree(other)), log(-below.tree / above.tree)
