"""Matrices and vectors as letters, and their products as words.

A vector is a matrix whose second axis is missing. So `x.T @ A @ y` is a word with no axis at either end, and
`outer(u, v)` one with none in the middle.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from mfproofs.kernel.algebra.factoring import cancel
from mfproofs.kernel.algebra.polynomial import Poly, ordered_powers, term_tree
from mfproofs.kernel.rules.matrices import sum_over
from mfproofs.terms.entries import axes
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import ONE, TRUE, ZERO, Add, Array, Expr, Fold, Loop, Mul, Sym, add, call, mul

Word: TypeAlias = tuple[int, ...]
Terms: TypeAlias = dict[Word, Poly]
"""A sum of words, each with a coefficient that is not 0."""

Axis: TypeAlias = Expr | None
ROW, COLUMN = Sym("_a"), Sym("_b")
UNIT = Poly.constant(1)


class Letter(NamedTuple):
    """The matrix with that `entry` at `ROW` and `COLUMN`."""

    entry: Expr
    rows: Axis
    columns: Axis
    is_diagonal: bool = False


class Matrix(NamedTuple):
    """A sum of words, with its shape."""

    terms: Terms
    rows: Axis
    columns: Axis


class Alphabet:
    """Letters by their numbers. A letter's transpose comes right after it, and so gives way to it if they are equal."""

    def __init__(self) -> None:
        self.letters: list[Letter] = []
        self.transposes: list[int] = []
        self._numbers: dict[Letter, int] = {}

    def number(self, letter: Letter) -> int:
        letter = letter._replace(entry=_with_sums_in_order(letter.entry))
        if letter not in self._numbers:
            entry = _with_sums_in_order(substitute(letter.entry, {ROW.name: COLUMN, COLUMN.name: ROW}))
            other = letter if letter.is_diagonal else Letter(entry, letter.columns, letter.rows)
            pair = sorted({letter, other}, key=lambda each: (each.entry.order, each.rows is None))
            places = range(len(self.letters), len(self.letters) + len(pair))
            self.letters += pair
            self.transposes += places[::-1]
            self._numbers |= dict(zip(pair, places, strict=True))
        return self._numbers[letter]

    def flipped(self, word: Word) -> Word:
        return tuple([self.transposes[letter] for letter in reversed(word)])

    def transposed(self, matrix: Matrix) -> Matrix:
        return Matrix({self.flipped(word): scale for word, scale in matrix.terms.items()}, matrix.columns, matrix.rows)

    def matrix(self, word: Word, size: Axis = None) -> Matrix:
        """One word. An empty one is the identity of that size."""
        ends = (self.letters[word[0]].rows, self.letters[word[-1]].columns) if word else (size, size)
        return Matrix({word: UNIT}, *ends)

    def entry(self, word: Word, row: Axis, column: Axis) -> Expr:
        """The entry of a word at two indices, which are None where it has no axis."""
        if not word:
            return ONE if row is None or column is None else call("delta", row, column)
        letters = [self.letters[letter] for letter in word]
        inner = [
            Loop(Sym(f"_w{place}"), ZERO, letter.columns, TRUE) if letter.columns else None
            for place, letter in enumerate(letters[:-1])
        ]
        indices = [row, *(loop and loop.index for loop in inner), column]
        factors = (_read(letter.entry, *indices[place : place + 2]) for place, letter in enumerate(letters))
        return sum_over([loop for loop in inner if loop], mul(factors))

    def array(self, matrix: Matrix) -> Array:
        """The matrix by its entries, with the axes that it has.

        No index is one that a letter binds, which would be renamed there, and make it another letter.
        """
        entries = (self.letters[letter].entry for word in matrix.terms for letter in word)
        bound = {node for entry in entries for node in entry.walk() if isinstance(node, Sym)}
        loops = axes(tuple(size for size in matrix[1:] if size), bound)
        row, column = loops[0].index if matrix.rows else None, loops[-1].index if matrix.columns else None
        return Array(loops, add(tree_of(c) * self.entry(word, row, column) for word, c in matrix.terms.items()))


def _with_sums_in_order(entry: Expr) -> Expr:
    """The factors under a sum in one order, whichever names its indices had before."""
    match entry:
        case Fold("sum", loops, Mul(factors)):
            return Fold("sum", loops, Mul(tuple(sorted(factors, key=lambda factor: factor.order))))
    return entry.map(_with_sums_in_order) if isinstance(entry, Mul) and Fold in entry.kinds else entry


@lru_cache(maxsize=1 << 13)
def _read(entry: Expr, row: Axis, column: Axis) -> Expr:
    return substitute(entry, {name.name: index for name, index in ((ROW, row), (COLUMN, column)) if index})


def tree_of(poly: Poly) -> Expr:
    """The tree of a polynomial in the atoms of `networks.polynomial`, which reads it back as it is."""
    terms = []
    for monomial, coefficient in poly.ordered:
        plain = frozenset(power for power in monomial if not isinstance(power[0], Fold))
        sums = (atom for atom, k in ordered_powers(monomial - plain) for _ in range(int(k)))
        terms.append(mul((term_tree(plain, coefficient), *map(atom_tree, sums))))
    return add(terms)


def atom_tree(atom: Expr) -> Expr:
    return mul(atom.body.children) if isinstance(atom, Fold) and not atom.loops else atom


def gather(terms: Terms, more: Iterable[tuple[Word, Poly]]) -> Terms:
    """Adds to `terms`, and returns them."""
    for word, scale in more:
        total = terms.pop(word) + scale if word in terms else scale
        if len(total) > 1 and any(isinstance(atom, Add) for atom in total.atoms):
            total = cancel(total)
        if total:
            terms[word] = total
    return terms


def times(first: Matrix, *others: Matrix) -> Matrix:
    for other in others:
        products = ((u + v, a * b) for u, a in first.terms.items() for v, b in other.terms.items())
        first = Matrix(gather({}, products), first.rows, other.columns)
    return first


def plus(first: Matrix, second: Matrix, scale: Poly = UNIT) -> Matrix:
    return first._replace(terms=gather(dict(first.terms), scaled(second.terms, scale).items()))


def scaled(terms: Mapping[Word, Poly], scale: Poly) -> Terms:
    return gather({}, ((word, coefficient * scale) for word, coefficient in terms.items()))
