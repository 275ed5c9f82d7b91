"""Formulas for the places where a polynomial in atoms may vanish. They are guesses, which others check."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from mfproofs.errors import Unsupported
from mfproofs.heuristics.equations import INVERSES, quadratic_roots
from mfproofs.kernel.algebra.factoring import cancel, factor
from mfproofs.kernel.algebra.polynomial import Poly, read, term_tree
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.functions import log
from mfproofs.terms.tree import ZERO, Call, Expr, Sym, is_call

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
    if set(parts) <= {0, step}:
        yield from _undone(atoms[0], Fraction(step), -parts.get(0, ZERO) / parts[step])
    elif set(parts) == {0, step, 2 * step}:
        for root in quadratic_roots(parts[0], parts[step], parts[2 * step]):
            yield from _undone(atoms[0], Fraction(step), root)


def _of_binomial(poly: Poly, atoms: list[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Two products of powers are equal where their logarithms are."""
    groups = poly.collect(atoms.__contains__)
    if len(groups) == 2 and any(is_call(atom, "exp", "sqrt") for atom in atoms):
        (one, above), (other, below) = groups.items()
        yield log(term_tree(one)) - log(term_tree(other)), log(-below.tree / above.tree)


def _undone(atom: Expr, exponent: Fraction, value: Expr) -> list[tuple[Expr, Expr]]:
    """What `atom**exponent == value` says of the tree inside the atom."""
    match atom:
        case Call("exp", (inner,)):
            return [(inner, log(value) / exponent)] if value is not ZERO else []
        case Call("sqrt", (inner,)):
            return [(inner, value ** (2 / exponent))]
        case _ if exponent != 1:
            root = value ** (1 / exponent)
            return [pair for side in (root, -root) for pair in _undone(atom, Fraction(1), side)]
        case Call("log" | "abs" | "atan" | "asin" as name, (inner,)):
            return [(inner, target) for target in INVERSES[name](value)]
    return [(atom, value)] if isinstance(atom, Sym) else []
