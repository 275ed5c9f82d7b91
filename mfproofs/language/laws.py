"""The table of probability laws: how each is typed, where it is defined, its values, its moments and its entropy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mfproofs.language import moments
from mfproofs.terms.entries import at, axes, size_of
from mfproofs.terms.functions import log
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import (
    ONE,
    OO,
    PI,
    TRUE,
    ZERO,
    Array,
    Expr,
    Fold,
    Index,
    Loop,
    MatrixOp,
    Member,
    add,
    all_of,
    call,
    eq,
    for_all,
)


@dataclass(frozen=True)
class Alternative:
    """Another keyword for a law's last parameter. Its value must be positive, and `convert` gives the parameter."""

    keyword: str
    convert: Callable[[Expr], Expr]


@dataclass(frozen=True)
class Law:
    """A law. `called` is the name that a user types, which two laws may share.

    - `parameters`: their names, in the order of `RandomVariable.parameters`, each with its number of axes. All
      axes have one size.
    - `valid`: given the parameters, and then that size if there is one, the statement that they are in range.
    - `moment`: given some factors and then the parameters, the mean of their product.
    - `support`: given the parameters, the closest bounds on an entry.
    - `entropy`: given the parameters, the entropy in nats, if it has a closed form.
    - `values`: an entry is 0 or 1, is an index below the upper bound, is a natural number, or has a density.
    - `rank`: the number of axes of a value.
    - `entry_entropy`: given the parameters and then the indices, the entropy of one entry.
    - `edges`: whether a value is a symmetric matrix with a zero diagonal, whose other entries are independent.
    - `by_keyword`: whether the last parameter must be typed with its name, because conventions differ.
    """

    name: str
    called: str
    parameters: dict[str, int]
    valid: Callable[..., Expr]
    moment: Callable[..., moments.Integral]
    support: Callable[..., tuple[Expr, Expr]]
    entropy: Callable[..., Expr] | None = None
    values: Literal["binary", "index", "natural", "real"] = "real"
    rank: int = 0
    entry_entropy: Callable[..., Expr] | None = None
    edges: bool = False
    by_keyword: bool = False
    alternative: Alternative | None = None

    def shape(self, sizes: Shape) -> Shape:
        return sizes[:1] * self.rank


def _probability(p: Expr) -> Expr:
    return all_of((p >= 0, p <= 1))


def _pairs(matrix: Expr, size: Expr) -> tuple[Loop, Loop]:
    row, column = axes((size, size), [matrix])
    return row, Loop(column.index, row.index + 1, size, TRUE)


def _edge_probabilities(matrix: Expr, size: Expr) -> Expr:
    row, column = _pairs(matrix, size)
    return for_all((row, column), _probability(Index(matrix, (row.index, column.index))))


def _binary_entropy(p: Expr) -> Expr:
    return -call("xlogy", p, p) - call("xlogy", 1 - p, 1 - p)


def _normal_entropy(var: Expr) -> Expr:
    return (1 + log(2 * PI * var)) / 2


def _graph_entropy(p: Array) -> Expr:
    row, column = _pairs(p, size_of(p))
    return Fold("sum", (row, column), _binary_entropy(at(p, row.index, column.index)))


def _over_entries(vector: Array, term: Callable[[Expr], Expr]) -> Expr:
    return Fold("sum", vector.loops, term(vector.body))


def _shape_entropy(a: Expr) -> Expr:
    """The entropy of a gamma variable of rate 1, less its mean."""
    return call("loggamma", a) - (a - 1) * call("digamma", a)


def _shares_entropy(total: Callable[[Callable[[Expr], Expr]], Expr]) -> Expr:
    """The entropy of a Dirichlet law, given the means to add up a function of its weights."""
    weight = total(lambda a: a)
    return total(_shape_entropy) - call("loggamma", weight) + total(lambda a: a - 1) * call("digamma", weight)


def _beta_entropy(*weights: Expr) -> Expr:
    return _shares_entropy(lambda term: add(map(term, weights)))


_TABLE = (
    Law(
        "Bernoulli",
        "Bernoulli",
        {"p": 0},
        _probability,
        moments.bernoulli,
        lambda _: (ZERO, ONE),
        _binary_entropy,
        "binary",
    ),
    Law(
        "Poisson",
        "Poisson",
        {"rate": 0},
        lambda rate: rate > 0,
        moments.poisson,
        lambda _: (ZERO, OO),
        values="natural",
    ),
    Law(
        "Uniform",
        "Uniform",
        {"a": 0, "b": 0},
        lambda a, b: a < b,
        moments.uniform,
        lambda a, b: (a, b),
        lambda a, b: log(b - a),
    ),
    Law(
        "Beta",
        "Beta",
        {"a": 0, "b": 0},
        lambda a, b: all_of((a > 0, b > 0)),
        moments.beta,
        lambda *_: (ZERO, ONE),
        _beta_entropy,
    ),
    Law(
        "Normal",
        "Normal",
        {"m": 0, "var": 0},
        lambda _, var: var > 0,
        moments.normal,
        lambda *_: (-OO, OO),
        lambda _, var: _normal_entropy(var),
        by_keyword=True,
        alternative=Alternative("sd", lambda sd: sd**2),
    ),
    Law(
        "Gamma",
        "Gamma",
        {"a": 0, "rate": 0},
        lambda a, rate: all_of((a > 0, rate > 0)),
        moments.gamma,
        lambda *_: (ZERO, OO),
        lambda a, rate: a - log(rate) + _shape_entropy(a),
        by_keyword=True,
        alternative=Alternative("scale", lambda scale: 1 / scale),
    ),
    Law(
        "Categorical",
        "Categorical",
        {"phi": 1},
        lambda phi, _: all_of((phi >= 0, eq(MatrixOp("sum", (phi,)), 1))),
        moments.categorical,
        lambda phi: (ZERO, size_of(phi)),
        lambda phi: -_over_entries(phi, lambda p: call("xlogy", p, p)),
        "index",
    ),
    Law(
        "Dirichlet",
        "Dirichlet",
        {"alpha": 1},
        lambda alpha, _: alpha > 0,
        moments.dirichlet,
        lambda _: (ZERO, ONE),
        lambda alpha: _shares_entropy(lambda term: _over_entries(alpha, term)),
        rank=1,
        entry_entropy=lambda alpha, k: _beta_entropy(at(alpha, k), _over_entries(alpha, lambda a: a) - at(alpha, k)),
    ),
    Law(
        "MultivariateNormal",
        "Normal",
        {"m": 1, "cov": 2},
        lambda _, cov, size: Member(cov, "positive_definite", (size,)),
        moments.multivariate_normal,
        lambda *_: (-OO, OO),
        lambda m, cov: (size_of(m) * (1 + log(2 * PI)) + log(MatrixOp("det", (cov,)))) / 2,
        rank=1,
        entry_entropy=lambda _, cov, k: _normal_entropy(at(cov, k, k)),
        by_keyword=True,
    ),
    Law(
        "Graph",
        "Graph",
        {"P": 2},
        _edge_probabilities,
        moments.graph,
        lambda _: (ZERO, ONE),
        _graph_entropy,
        "binary",
        rank=2,
        entry_entropy=lambda p, i, j: _binary_entropy(moments.edge_probability(p, i, j)),
        edges=True,
    ),
)

LAWS: dict[str, Law] = {law.name: law for law in _TABLE}
