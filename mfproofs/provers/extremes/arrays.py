"""Where a function of an array may be greatest: where its gradient is 0, or is parallel to that of one constraint."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.derivatives import slope
from mfproofs.kernel.algebra.factoring import cancel, factor, power
from mfproofs.kernel.algebra.polynomial import Poly, term_tree
from mfproofs.kernel.algebra.rewriting import over_ranges
from mfproofs.kernel.consequences import instantiated
from mfproofs.provers.extremes.scalars import Candidate, T
from mfproofs.provers.extremes.terms import function_of
from mfproofs.provers.extremes.zeros import tidied, zeros
from mfproofs.side_conditions.base import Scope
from mfproofs.terms.entries import free_in, indices_of
from mfproofs.terms.substitution import fresh, replace, substitute
from mfproofs.terms.tree import (
    TRUE,
    ZERO,
    Array,
    Call,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    MatrixOp,
    Member,
    Pow,
    Rel,
    Sym,
    add,
    all_of,
    call,
    conjuncts,
    is_call,
)

_MULTIPLIER = Sym("_multiplier")


class Constraint(NamedTuple):
    """A function of the whole array, or of a whole row, that stands in this relation to 0."""

    function: Expr
    op: str


class ArrayProblem:
    """An objective in the array `x`, whose entry at the indices of `loops` is the number `u`.

    `each` is what the domain says of that entry alone, and `constraints` are the rest of it.
    """

    def __init__(self, x: Sym, loops: tuple[Loop, ...], where: Expr, body: Expr, scope: Scope) -> None:
        self.x, self.loops, self.body = x, loops, body
        self.entry, self.scope = Index(x, indices_of(loops)), scope.under(loops)
        self.u = fresh("_u", self.scope.names | body.free | where.free)
        self.constraints: list[Constraint] = []
        each = []
        for own, part in over_ranges(where, self.scope.names | where.free):
            statement = substitute(part, {a.index.name: b.index for a, b in zip(own, loops, strict=False)})
            if isinstance(statement, Rel) and not own and (bound := _on_each_entry(statement, loops)):
                statement = bound
            if x.name not in (plain := replace(statement, {self.entry: self.u})).free:
                each.append(plain)
            elif isinstance(statement, Rel) and Fold in statement.kinds and len(own) < len(loops):
                self.constraints.append(_constraint(statement))
        self.each = all_of(each)
        self._inside = scope.assuming(all_of(filter(_is_sign, conjuncts(where)))).under(loops)

    def summands(self, function: Expr) -> dict[tuple[Loop, ...], Expr]:
        """The range and the term in `u` of each sum in a function, if no term has two entries."""
        found: dict[tuple[Loop, ...], Expr] = {}
        with suppress(Unsupported):
            for part, weight in self._inside.normal(function).collect(lambda atom: self.x.name in atom.free).items():
                match term_tree(part):
                    case Fold("sum", own, body) if len(own) == len(self.loops):
                        names = {a.index.name: b.index for a, b in zip(own, self.loops, strict=True)}
                        loops = tuple(Loop(names[each.index.name], *each.fields[1:]) for each in own)
                        term = replace(substitute(body, names), {self.entry: self.u})
                        found[loops] = found.get(loops, ZERO) + weight.tree * term
                    case _ if part:
                        return {}
            return {} if self.x.name in free_in(*found.values()) else found
        return {}

    def summand(self, function: Expr) -> Expr | None:
        """What one entry adds to such a function."""
        parts = ((all_of(loop.facts[0] for loop in loops), term) for loops, term in self.summands(function).items())
        terms = [term if self.scope.holds(reached) else If(reached, term, ZERO) for reached, term in parts]
        return add(terms) if terms else None

    def candidates(self) -> Iterator[Candidate]:
        """Each value is an entry of the array."""
        with suppress(Unsupported):
            gradient = self.gradient(self.body)
            if all(constraint.op != "==" for constraint in self.constraints):
                yield from map(Candidate, self._zeros(self._vanishing(gradient), self._inside))
            for constraint in self.constraints[:1]:
                for entry in (*self._on(constraint, self._vanishing(gradient)), *self._vertices(constraint)):
                    yield Candidate(entry if constraint.op in ("==", "<=", ">=") else (1 - 1 / T) * entry)
        yield from (Candidate(value) for value in (ZERO, T, -T))

    def largest_coefficient(self) -> Expr | None:
        """The size of the slope along one entry, for a linear objective on a simplex or a ball of the 1-norm."""
        gradient = self.gradient(self.body)
        if self.x.name in gradient.free or len(self.loops) != 1 or len(self.constraints) != 1:
            return None
        normal = self.gradient(self.constraints[0].function) if self.constraints[0].op == "==" else None
        if normal is not None:
            return gradient.tree if normal.number is not None else None
        return call("abs", gradient.tree) if _has_bars(self.constraints[0].function, self.x) else None

    def gradient(self, function: Expr) -> Poly:
        return slope(self._inside.normal(function), self.entry, self._inside)

    def _vanishing(self, gradient: Poly) -> Poly:
        """The gradient without the factors that all its entries share, such as the slope of an outer function."""
        indices = {loop.index.name for loop in self.loops}
        if not any(self.x.name in atom.free and atom.free.isdisjoint(indices) for atom in gradient.atoms):
            return gradient
        shared = ((a, k) for a, k in factor(gradient).powers if self.x.name in a.free and a.free.isdisjoint(indices))
        return cancel(gradient * self._inside.normal(term_tree(frozenset((atom, -k) for atom, k in shared))))

    def _zeros(self, gradient: Poly, scope: Scope) -> Iterator[Expr]:
        """The entries of arrays at which every entry of a gradient is 0."""
        if self.x.name not in (alone := replace(gradient.tree, {self.entry: self.u})).free:
            yield from zeros(scope.assuming(self.each).normal(alone), self.u, scope)
        elif inverses := [atom for atom in gradient.atoms if self.x.name in atom.free and MatrixOp in atom.kinds]:
            yield from self._through_inverse(gradient, inverses[0])
        else:
            yield from self._of_linear(gradient, scope)

    def _of_linear(self, gradient: Poly, scope: Scope) -> Iterator[Expr]:
        """The gradient is `hessian @ x + offset`, or that for each column or row of a matrix."""
        offset = scope.normal(self.at(gradient.tree, ZERO)).tree
        for place, row in enumerate(self.loops):
            column = Loop(fresh("_c", scope.names | gradient.free), ZERO, row.stop, TRUE)
            other = Index(self.x, (*self.entry.indices[:place], column.index, *self.entry.indices[place + 1 :]))
            hessian = slope(gradient, other, scope.under([column]))
            if hessian and hessian.free.isdisjoint(self.entry.free - row.index.free):
                scale, matrix = scaled(hessian, row, column)
                inverse = Index(MatrixOp("inv", (Array((row, column), matrix.tree),)), (row.index, column.index))
                total = Fold("sum", (column,), inverse * substitute(offset, {row.index.name: column.index}))
                yield tidied(-total / scale, scope)

    def _through_inverse(self, gradient: Poly, atom: Expr) -> Iterator[Expr]:
        """The gradient of a log-determinant and a trace is a multiple of the inverse, and a constant."""
        parts = gradient.by_powers(atom)
        if set(parts) == {0, 1} and self.x.name not in parts[0].free | parts[1].free and len(self.loops) == 2:
            inverse = Array(self.loops, tidied((-parts[0] * power(parts[1], -1)).tree, self.scope))
            yield Index(MatrixOp("inv", (inverse,)), self.entry.indices)

    def _on(self, constraint: Constraint, gradient: Poly) -> Iterator[Expr]:
        """Lagrange's method."""
        scope = self._inside.assuming(_MULTIPLIER > 0)
        normal = self.gradient(constraint.function)
        for side in (1, -1)[: 1 if constraint.op == "==" else 2]:
            for entry in self._zeros(gradient - normal * Poly.atom(_MULTIPLIER) * side, scope):
                residue = scope.normal(self.at(constraint.function, entry))
                for multiplier in zeros(residue, _MULTIPLIER, self.scope):
                    yield tidied(substitute(entry, {_MULTIPLIER.name: multiplier}), self.scope)

    def _vertices(self, constraint: Constraint) -> Iterator[Expr]:
        """The corners at the indices that have names: of a ball of sums, or of a simplex, which are only approached."""
        if (coefficient := self.largest_coefficient()) is None:
            return
        [loop], size = self.loops, -self.scope.normal(self.at(constraint.function, ZERO)).tree
        ranged = (fact for fact in self.scope.facts if isinstance(fact, Member) and fact.args == (ZERO, loop.stop))
        for index in (fact.element for fact in ranged if fact.element is not loop.index):
            corner = size * call("delta", loop.index, index)
            if constraint.op == "==":
                yield from ((1 - 1 / T) * corner + size / (T * loop.stop), corner)
            else:
                direction = call("sign", substitute(coefficient.children[0], {loop.index.name: index}))
                yield from (corner * direction, -corner * direction)

    def at(self, tree: Expr, entry: Expr) -> Expr:
        return instantiated(tree, {self.x.name: function_of(self.loops, entry)})


def _constraint(relation: Rel) -> Constraint:
    """A root on one side is undone."""
    for side, other, sign in ((relation.left, relation.right, 1), (relation.right, relation.left, -1)):
        if is_call(side, "sqrt"):
            return Constraint(sign * (side.children[0] - other**2), relation.op)
        if isinstance(side, Pow) and isinstance(side.base, Fold):
            return Constraint(sign * (side.base - other ** (1 / side.exponent)), relation.op)
    return Constraint(relation.left - relation.right, relation.op)


def _on_each_entry(relation: Rel, loops: tuple[Loop, ...]) -> Rel | None:
    """A bound on the largest of some terms, as one on each."""
    match relation:
        case Rel("<" | "<=" as op, Fold("max", own, body), bound) if len(own) == len(loops):
            return Rel(op, substitute(body, {a.index.name: b.index for a, b in zip(own, loops, strict=True)}), bound)
    return None


def _is_sign(statement: Expr) -> bool:
    return isinstance(statement, Fold) and isinstance(statement.body, Rel) and statement.body.op != "=="


def _has_bars(function: Expr, x: Sym) -> bool:
    return any(isinstance(node, Call) and node.name == "abs" and x.name in node.free for node in function.walk())


def scaled(hessian: Poly, *loops: Loop) -> tuple[Expr, Poly]:
    """A number, and the entry of a matrix that is likely to be definite, whose product is the Hessian's."""
    indices = {loop.index.name for loop in loops}
    coefficient, powers = factor(hessian)
    scale = Poly.product(((atom, k) for atom, k in powers if atom.free.isdisjoint(indices)), coefficient)
    matrix = cancel(hessian * power(scale, -1))
    sign = -1 if all(weight < 0 for _, weight in matrix) else 1
    return (scale * sign).tree, matrix * sign
