"""Opens the laws of `theories/probability.toml`, which says what each field means.

>>> LAWS["Gamma"].parameters, LAWS["Gamma"].support
({'a': 0, 'rate': 0}, 'x > 0')
"""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

from mfproofs.errors import Unsupported
from mfproofs.terms.analysis import MINUS_OO, Integral, Interval, Tail
from mfproofs.terms.laws import ENTRY, NamedLaw
from mfproofs.terms.problem import Problem, Shape
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import OO, TRUE, Expr, Fold, If, Loop, Member, Mul, Or, Rel, Sym, all_of, conjuncts, whole

Reader: TypeAlias = Callable[..., Problem]
"""`reader.read`, which itself reads laws."""

_FILE = Path(__file__).parent.parent / "theories" / "probability.toml"


@dataclass(frozen=True)
class Law:
    name: str
    called: str
    parameters: dict[str, int]
    valid: str
    density: str
    support: str = ""
    rank: int = 0
    atomless: bool = False
    edges: bool = False
    by_keyword: bool = False
    alternative: Sequence[str] = ()
    special_case_of: Sequence[str] = ()

    @property
    def is_discrete(self) -> bool:
        return "range" in self.support or "integers" in self.support

    @property
    def has_an_integral(self) -> bool:
        """Whether its values are infinitely many numbers, or all vectors."""
        return not self.support if self.rank else "range" not in self.support

    def at(self, statement: str, parameters: Sequence[Expr], sizes: Shape, read: Reader) -> Expr:
        """One of the law's statements, for these parameters and their size, if they have one."""
        return self._formula(statement, True, (ENTRY, *parameters), sizes, read) if statement else TRUE

    def density_at(self, x: Expr, parameters: Sequence[Expr], sizes: Shape, read: Reader) -> Expr:
        return self._formula(self.density, False, (x, *parameters), sizes, read)

    def generalised(self, parameters: tuple[Expr, ...], read: Reader) -> tuple["Law", tuple[Expr, ...]]:
        """The law of which this one is a special case, or else itself, with the parameters that it then has."""
        if not self.special_case_of:
            return self, parameters
        name, *formulas = self.special_case_of
        return LAWS[name], tuple(self._formula(text, False, (ENTRY, *parameters), (), read) for text in formulas)

    def _formula(self, text: str, is_statement: bool, values: Sequence[Expr], sizes: Shape, read: Reader) -> Expr:
        """A text in `x`, which is one entry in a statement and else a whole value, and in the parameters."""
        ranks = {"x": 0 if is_statement else self.rank, **self.parameters}
        shapes = tuple(f"{name} in reals({', '.join('n' * rank)})" for name, rank in ranks.items() if rank)
        named = dict(zip("n", sizes, strict=False)) | dict(zip(ranks, values, strict=True))
        return _with_values(_tree(text, shapes, is_statement, read), named)

    def converted(self, value: Expr, read: Reader) -> Expr:
        """The last parameter, from a value that was typed with the other keyword."""
        keyword, formula = self.alternative
        return _with_values(_tree(formula, (), False, read), {keyword: value})


def guard_of(density: Expr) -> Expr:
    """The statement without which a density is 0."""
    return density.test if isinstance(density, If) else TRUE


def integral_over(x: Sym, support: Expr, density: Expr, function: Expr) -> Expr:
    """The integral, the series or the finite sum of a function times a density, between the bounds of a support."""
    parts = conjuncts(support)
    low, high = (
        next((part.right for part in parts if isinstance(part, Rel) and part.left is x and part.op[0] == sign), end)
        for sign, end in ((">", MINUS_OO), ("<", OO))
    )
    term = Mul((function, density.then if isinstance(density, If) else density))
    if any(isinstance(part, Member) and part.space == "range" for part in parts):
        raise Unsupported("the mean under a finite law is a sum over its outcomes")
    if whole(x) not in parts:
        return Integral((Interval(x, low, high),), term)
    if high is OO:
        return Integral((Tail(x, low, TRUE),), term)
    return Fold("sum", (Loop(x, low, high + 1, all_of(part for part in parts if isinstance(part, Or))),), term)


@cache
def _tree(text: str, shapes: tuple[str, ...], is_statement: bool, read: Reader) -> Expr:
    return _made_internal(read(text, shapes, statement=is_statement).claim)


def _made_internal(tree: Expr) -> Expr:
    """The tree in names that a user cannot type, since even a bound name would take the shape of a user's array."""
    return Sym(f"_law_{tree.name}") if isinstance(tree, Sym) else tree.map(_made_internal)


def _with_values(tree: Expr, values: dict[str, Expr]) -> Expr:
    return substitute(tree, {f"_law_{name}": value for name, value in values.items()})


def law_called(shown: NamedLaw) -> Law:
    """The law of a call that has been read."""
    alike = [law for law in LAWS.values() if law.called == shown.called]
    return next((law for law in alike if shown.keyword in law.parameters), alike[0])


LAWS = {name: Law(name, **fields) for name, fields in tomllib.loads(_FILE.read_text(encoding="utf-8"))["laws"].items()}
