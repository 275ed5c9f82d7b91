"""Assumed equations as rewrite rules: symmetry, rows that sum to 1, `A**2 == A`, an entry given by a formula.

A rule applies only at indices that the context proves to lie in its range.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import TypeAlias, cast

from mfproofs.kernel.algebra.axes import marks
from mfproofs.kernel.algebra.context import Context, Rewrite
from mfproofs.kernel.algebra.factoring import cancel, power, together
from mfproofs.kernel.algebra.polynomial import Poly
from mfproofs.terms.analysis import Integral, Outcomes
from mfproofs.terms.substitution import rebind, substitute
from mfproofs.terms.tree import (
    TRUE,
    Add,
    Binding,
    Call,
    Expr,
    Fold,
    FunctionSymbol,
    Index,
    Loop,
    MatrixOp,
    Rel,
    Sym,
    Variable,
    all_of,
    conjuncts,
    eq,
    is_universal,
    ne,
)
from mfproofs.terms.work import spend
from mfproofs.theories.functions import function_named

_SOLVED = (Sym, Index, Fold, MatrixOp)
Values = dict[str, Expr]
Slot: TypeAlias = tuple[Expr, int]
"""An array, and a position among its indices."""


def universals(fact: Expr, taken: frozenset[str]) -> Iterator[tuple[tuple[Loop | Variable, ...], Expr]]:
    """The parts of a fact, each with the bindings over which it is stated. Their indices avoid `taken`."""
    for part in conjuncts(fact):
        if is_universal(part):
            bindings, body = rebind(cast(tuple[Loop | Variable, ...], part.bindings), part.body, taken)
            inside = taken | {binding.index.name for binding in bindings}
            yield from ((bindings + inner, leaf) for inner, leaf in universals(body, inside))
        else:
            yield (), part


def over_ranges(fact: Expr, taken: frozenset[str]) -> Iterator[tuple[tuple[Loop, ...], Expr]]:
    """Those parts of a fact that are stated over finite ranges alone."""
    for bindings, part in universals(fact, taken):
        if len(loops := tuple(binding for binding in bindings if isinstance(binding, Loop))) == len(bindings):
            yield loops, part


def rewrites_of(fact: Expr, context: Context) -> Iterator[Rewrite]:
    """The rules that a fact gives, where `context` has the facts before it."""
    for loops, part in over_ranges(fact, context.names | fact.free):
        # A product along an axis of several parts is slow to normalise, and a rule about it would match nothing.
        if isinstance(part, Rel) and part.op == "==" and not (loops and marks(part.left) and Fold in part.kinds):
            for running, instance in ((loops, part), *_on_the_diagonal(loops, part)):
                rules = (_solved(running, equation, context.under(running)) for equation in _readings(instance))
                yield from islice(filter(None, rules), 1)


def _readings(equation: Rel) -> Iterator[Rel]:
    """The equation, and what it says once a function around one side is undone: `m == tanh(h)` gives `h`."""
    yield equation
    for side, other in (equation.children, equation.children[::-1]):
        if isinstance(side, Call) and (inverse := function_named(side.name).inverse):
            yield eq(side.args[0], inverse(other))


def rewritten(atom: Expr, context: Context, relabel: Callable[[Expr], Poly] = Poly.atom) -> Poly:
    """The value that a rule of degree 1 gives to an atom, or else the atom.

    `relabel` brings an instance of a rule's sum to its canonical form, without rewriting it.
    """
    if atom not in context.rewriting:
        for rule in context.rewrites:
            if rule.degree == 1 and (value := _applied(rule, atom, context, relabel)) is not None:
                return value
    return Poly.atom(atom)


def reduced(poly: Poly, context: Context) -> Poly:
    """The polynomial with its powers lowered by the rules of higher degree."""
    for rule in context.rewrites:
        for atom in poly.atoms if rule.degree > 1 else ():
            parts = poly.by_powers(atom) if type(atom) is type(rule.atom) else {}
            if max(parts, default=0) >= rule.degree and (value := _applied(rule, atom, context, Poly.atom)) is not None:
                lowered = {k: divmod(k, rule.degree) if k > 0 else (0, k) for k in parts}
                terms = (
                    parts[k] * value ** int(times) * Poly.product([(atom, r)]) for k, (times, r) in lowered.items()
                )
                return reduced(Poly.sum(terms), context)
    return poly


def in_range(loops: Iterable[Loop | Variable], binding: Values) -> Expr:
    """The statement that the loops reach these values of their indices."""
    return all_of(substitute(fact, binding) for loop in loops for fact in loop.facts)


@lru_cache(maxsize=1 << 13)
def slots(expr: Expr) -> tuple[tuple[Slot, Expr], ...]:
    """Each index at which the tree reads an array, unless the tree binds it."""
    if Index not in expr.kinds:
        return ()
    bound = {node.index.name for node in expr.walk() if isinstance(node, Binding)}
    entries = (node for node in expr.walk() if isinstance(node, Index))
    return tuple(((e.base, k), index) for e in entries for k, index in enumerate(e.indices) if not index.free & bound)


def index_terms(expr: Expr) -> list[Expr]:
    """The distinct indices in a tree's slots."""
    return list(dict.fromkeys(index for _, index in slots(expr)))


def _on_the_diagonal(loops: tuple[Loop, ...], equation: Rel) -> Iterator[tuple[tuple[Loop, ...], Rel]]:
    """A product of matrices at equal indices, where two factors may become a square that matches no other instance."""
    match loops, equation.left:
        case (row, column), Fold() if row.fields[1:] == column.fields[1:] and row.where is TRUE:
            yield (row,), eq(*(substitute(side, {column.index.name: row.index}) for side in equation.children))


def _solved(loops: tuple[Loop, ...], equation: Rel, context: Context) -> Rewrite | None:
    """The equation solved for its largest atom: a lone sum if it has one, or else one from its left side."""
    indices = {loop.index.name for loop in loops}
    difference = context.normal(equation.left - equation.right)
    divisors = [atom for monomial in difference.terms for atom, exponent in monomial if exponent < 0]
    if any(atom.free & indices for atom in divisors) or set(difference.atoms) <= set(divisors):
        numerator, common = together(difference)
        difference = numerator * Poly.product((atom, exponent) for atom, exponent in common if exponent > 0)
    left = context.normal(equation.left).atoms
    by_preference = sorted(difference.atoms, key=lambda atom: (not loops and isinstance(atom, Fold), atom in left))
    for atom in reversed(by_preference):
        nested = any(other is not atom and _reads(other, atom, indices) for other in difference.atoms)
        is_mean = isinstance(atom, Integral) and isinstance(atom.measure, Outcomes)
        if nested or not indices <= atom.free or not atom.free or not (is_mean or isinstance(atom, _SOLVED)):
            continue
        parts = difference.by_powers(atom)
        degree = int(max(parts))
        if min(parts) >= 0 and context.holds(ne(parts[degree].tree, 0)):
            value = cancel((parts[degree] * Poly.atom(atom) ** degree - difference) * power(parts[degree], -1))
            return Rewrite(loops, atom, degree, value.tree, any(_permutes(atom, other) for other in value.atoms))
    return None


def _reads(term: Expr, atom: Expr, running: set[str]) -> bool:
    """Whether the atom stands in a term. An entry at the running indices, or under a function, may at bound ones."""
    if not isinstance(atom, Index) or (FunctionSymbol not in term.kinds and {*atom.indices} != {*map(Sym, running)}):
        return atom in term.walk()
    entries = (node.indices for node in term.walk() if isinstance(node, Index) and node.base is atom.base)
    return any(all(a is b or b.free - term.free for a, b in zip(atom.indices, each, strict=True)) for each in entries)


def _permutes(atom: Expr, other: Expr) -> bool:
    is_one_array = isinstance(atom, Index) and isinstance(other, Index) and atom.base is other.base
    return is_one_array and atom is not other and set(atom.children) == set(other.children)


def _applied(rule: Rewrite, atom: Expr, context: Context, relabel: Callable[[Expr], Poly]) -> Poly | None:
    indices = [loop.index.name for loop in rule.loops]
    if type(atom) is not type(rule.atom) or not rule.atom.free.difference(indices) <= atom.free:
        return None
    for binding in _bindings(rule.atom, indices, atom):
        spend(30)
        instance = substitute(rule.atom, binding)
        if isinstance(instance, Index):
            instance = Index(instance.base, tuple(context.normal(index).tree for index in instance.indices))
        value = substitute(rule.value, binding)
        if rule.ordered and not all(part.order < atom.order for part in value.walk() if _permutes(atom, part)):
            continue
        if (rule.ordered and atom in value.walk()) or not context.holds(in_range(rule.loops, binding)):
            continue
        scale = relabel(instance).terms.get(frozenset({(atom, 1)}))
        if scale in (1, -1):
            context.rewriting.add(atom)
            try:
                return context.normal(value) * scale
            finally:
                context.rewriting.discard(atom)
    return None


def _bindings(pattern: Expr, indices: list[str], atom: Expr) -> Iterator[Values]:
    """Values of the indices at which the pattern might be the atom."""
    if isinstance(pattern, Index) and isinstance(atom, Index):
        binding: Values = {}
        for slot, term in zip(pattern.indices, atom.indices, strict=False):
            names = [name for name in indices if name in slot.free]
            if len(names) == 1 and isinstance(slot, (Sym, Add)):
                binding.setdefault(names[0], term if isinstance(slot, Sym) else term - (slot - Sym(names[0])))
        if pattern.base is atom.base and len(binding) == len(indices):
            yield binding
    elif pattern.size == atom.size or not indices:
        for terms in product(index_terms(atom), repeat=len(indices)):
            yield dict(zip(indices, terms, strict=True))
