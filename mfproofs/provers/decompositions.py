"""Writes a difference so that its sign can be seen: as factors, squares, and multiples of what is assumed.

This is how a person shows a polynomial inequality, so it serves both to find a proof and to tell one.

>>> from mfproofs.language.text import to_text
>>> from mfproofs.printing.tidy import unnamed
>>> from mfproofs.terms.tree import Sym
>>> x, y = Sym("x"), Sym("y")
>>> to_text(unnamed(decomposed(x**2 + y**2 >= x * y, scope_of(()), ()).form))
'(2*x - y)**2/4 + 3*y**2/4'
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.factoring import cancel, factor, power
from mfproofs.kernel.algebra.polynomial import Poly, Rational, read
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.kernel.rules.arithmetic import difference_of
from mfproofs.kernel.signs import ANY, NONNEGATIVE, Signs, relations_for, signs, signs_granted
from mfproofs.printing.compact import compact, product_tree, weight
from mfproofs.printing.tidy import unnamed
from mfproofs.provers import rules
from mfproofs.provers.reductions import Reduction
from mfproofs.provers.search import Search
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import (
    ONE,
    SIGNS,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Fold,
    Index,
    Mul,
    Named,
    Num,
    Pow,
    Rel,
    Sym,
    conjuncts,
    lift,
)

_MOST_WORK = 250_000
_MOST_DEPTH = 4
_MOST_TERMS = 30
_MOST_TRIED = 12
_PLAINEST_SUM, _PLAINEST_CALL = 11, 5
_INEQUALITIES = ("<", "<=", ">", ">=")


class Decomposition(NamedTuple):
    """A `form` whose sign follows from those of its parts, which are `granted`, and from the facts that it `uses`.

    Each part that may be written in any equal way stands in a nameless wrapper.
    """

    form: Expr
    granted: tuple[Rel, ...] = ()
    uses: tuple[Rel, ...] = ()


def by_decomposition(goal: Goal, search: Search) -> Iterator[Reduction]:
    """A comparison whose difference is a combination of the newest facts."""
    claim = goal.claim
    if not (isinstance(claim, Rel) and claim.op in _INEQUALITIES and is_pointwise(claim)):
        return
    if (found := decomposed(claim, scope_of(goal.facts), inequalities(goal.facts))) and found.uses:
        yield rules.sign_rules(goal, unnamed(found.form), (), (*found.granted, *map(_facing_up, found.uses)))


def inequalities(facts: Sequence[Expr]) -> list[Rel]:
    """The inequalities among some facts, the newest first."""
    parts = (part for fact in reversed(facts) for part in conjuncts(fact))
    return [part for part in parts if isinstance(part, Rel) and part.op in _INEQUALITIES and is_pointwise(part)]


def decomposed(claim: Rel, scope: Context, facts: Sequence[Rel]) -> Decomposition | None:
    """A form of the claim's larger side less its smaller, from which the claim can be read off."""
    difference, op = difference_of(claim)
    with attempt(_MOST_WORK), suppress(Unsupported):
        for found in islice(_Finder(scope, facts).products(scope.normal(difference), _MOST_DEPTH), _MOST_TRIED):
            if _signs_of(found) <= SIGNS[op]:
                return found
    return None


def _facing_up(fact: Rel) -> Rel:
    difference, op = difference_of(fact)
    return Rel(op, difference, ZERO)


def _signs_of(found: Decomposition) -> Signs:
    told: dict[Expr, Signs] = {}
    for fact in (*found.granted, *map(_facing_up, found.uses)):
        told[fact.left] = told.get(fact.left, ANY) & SIGNS[fact.op]
    return signs(unnamed(found.form), lambda part: told.get(part, ANY))


def _joined(kind: type[Add | Mul], parts: Sequence[Decomposition]) -> Decomposition:
    forms = tuple(part.form for part in parts)
    granted = tuple(fact for part in parts for fact in part.granted)
    return Decomposition(kind(forms), granted, tuple(fact for part in parts for fact in part.uses))


def _is_function(atom: Expr) -> bool:
    return bool(atom.free) and not isinstance(atom, (Sym, Add))


def _wrapped(tree: Expr) -> Expr:
    return tree if isinstance(tree, Num) else Named("", "", (), tree)


class _Finder:
    """Each generator yields forms of a polynomial that are never negative."""

    def __init__(self, scope: Context, facts: Sequence[Rel]) -> None:
        self._scope = scope
        self._slacks = [(fact, scope.normal(difference_of(fact)[0])) for fact in facts]

    def products(self, poly: Poly, depth: int) -> Iterator[Decomposition]:
        """Plain as it stands, or plain but for one factor, which is a sum of some kind."""
        if plain := self._plain(poly):
            yield plain
        if depth == 0 or not 1 < len(poly) <= _MOST_TERMS or self._plain(-poly):
            return
        coefficient, powers = factor(poly)
        odd = (atom for atom, exponent in powers if isinstance(atom, Add) and exponent == 1)
        for core in sorted(odd, key=weight, reverse=True)[:2]:
            others: list[tuple[Expr, Rational]] = [each for each in powers if each[0] is not core]
            if not others:
                yield from self._sums(poly, depth)
            for sign in (1, -1) if others else ():
                if cofactor := self._cofactor(others, coefficient * sign):
                    yield from (_scaled(found, *cofactor) for found in self._sums(read(core) * sign, depth))

    def _cofactor(self, powers: list[tuple[Expr, Rational]], coefficient: Rational) -> tuple[Decomposition, ...]:
        """The numerator and the denominator of a product, if each can be taken to be plainly positive."""
        above = Poly.product(((atom, k) for atom, k in powers if k > 0), coefficient)
        below = Poly.product((atom, -k) for atom, k in powers if k < 0)
        for sign in (1, -1):
            if (top := self._plain(above * sign)) and (bottom := self._plain(below * sign)):
                return top, bottom
        return ()

    def _sums(self, poly: Poly, depth: int) -> Iterator[Decomposition]:
        atoms = sorted(poly.atoms, key=lambda atom: (bool(atom.free), atom.size), reverse=True)
        for atom in atoms[:3]:
            parts = poly.by_powers(atom)
            if all(k >= 0 and k % 1 == 0 for k in parts):
                yield from self._squares(atom, parts, depth)
                yield from self._divided(poly, atom, depth)

    def _squares(self, atom: Expr, parts: dict[Rational, Poly], depth: int) -> Iterator[Decomposition]:
        """A quadratic in an atom, or in a power of it, with the square completed."""
        half = max(parts) // 2
        if half and set(parts) - {0} == {half, 2 * half} and (lead := self._plain(parts[2 * half])):
            a, b = parts[2 * half], parts[half]
            base = a * Poly.atom(atom) ** int(half) * 2 + b
            square = Pow(compact(base), lift(2)) / compact(a * 4) if a.free else compact(base**2 * power(a * 4, -1))
            first = Decomposition(_wrapped(square), lead.granted)
            yield from self._with_rest(first, cancel(parts.get(0, Poly({})) - b * b * power(a * 4, -1)), depth)

    def _divided(self, poly: Poly, atom: Expr, depth: int) -> Iterator[Decomposition]:
        """A multiple of a fact that is linear in an atom, and a remainder without that atom."""
        for fact, slack in self._slacks:
            line = slack.by_powers(atom)
            is_simpler = _is_function(atom) or not any(map(_is_function, slack.atoms))
            if len(slack) > 1 and set(line) - {0} == {1} and is_simpler:
                root = -line.get(0, Poly({})) * power(line[1], -1)
                quotient, rest = _divided_at(poly, atom, root)
                bracket = Decomposition(difference_of(fact)[0], uses=(fact,))
                quotient = cancel(quotient * power(line[1], -1))
                for multiplier in islice(self.products(quotient, 0 if Call in quotient.tree.kinds else depth - 1), 1):
                    first = bracket if multiplier.form is ONE else _joined(Mul, (multiplier, bracket))
                    yield from self._with_rest(first, rest, depth)

    def _with_rest(self, first: Decomposition, rest: Poly, depth: int) -> Iterator[Decomposition]:
        if not rest:
            yield first
        else:
            yield from (_joined(Add, (first, other)) for other in self.products(rest, depth - 1))

    def _plain(self, poly: Poly) -> Decomposition | None:
        """The polynomial in its short form or term by term, if the rules of signs show that not to be negative."""
        if len(poly) > _MOST_TERMS:
            return None
        coefficient, powers = factor(poly)
        for tree in dict.fromkeys((compact(poly), product_tree(coefficient, list(powers)), poly.tree)):
            granted: list[Rel] = []

            def known(part: Expr, granted: list[Rel] = granted) -> Signs:
                possible = self._plain_signs(part)
                granted.extend(Rel(op, part, ZERO) for op in relations_for(possible))
                return possible

            if signs(tree, known) <= NONNEGATIVE:
                return Decomposition(_wrapped(tree), tuple(granted))
        return None

    def _plain_signs(self, part: Expr) -> Signs:
        """The signs of a tree for which a reader needs no argument, such as a variable or a short linear sum."""
        match part:
            case Call("log", (argument,)):
                return signs_granted(argument - 1, self._scope.holds)
            case Add() if part.free:
                is_linear = all([k for _, k in monomial] in ([], [1]) for monomial, _ in self._scope.normal(part))
                is_plain = is_linear and part.size <= (_PLAINEST_SUM if Call not in part.kinds else _PLAINEST_CALL)
            case _:
                is_plain = not part.free or isinstance(part, (Sym, Index, Fold)) or part.size <= _PLAINEST_CALL
        return signs_granted(part, self._scope.holds) if is_plain else self._scope.stated(part, ZERO)


def _divided_at(poly: Poly, atom: Expr, root: Poly) -> tuple[Poly, Poly]:
    """The quotient and the remainder of a polynomial by `atom - root`, by Horner's scheme."""
    parts, quotient, rest = poly.by_powers(atom), Poly({}), Poly({})
    for k in range(int(max(parts)), -1, -1):
        quotient, rest = quotient * Poly.atom(atom) + rest, rest * root + parts.get(k, 0)
    return quotient, cancel(rest)


def _scaled(core: Decomposition, above: Decomposition, below: Decomposition) -> Decomposition:
    whole = _joined(Mul, (above, core, below))
    top = core.form if above.form is ONE else Mul((above.form, core.form))
    return whole._replace(form=top if below.form is ONE else Div(top, below.form))
