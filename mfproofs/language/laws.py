"""The table of probability laws: how each is typed, where it is defined, and the shape of its values."""

from collections.abc import Callable
from dataclasses import dataclass

from mfproofs.language.names import fresh
from mfproofs.language.problem import Shape
from mfproofs.language.tree import TRUE, ZERO, Expr, Index, Loop, MatrixOp, Member, all_of, eq, for_all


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
    - `rank`: the number of axes of a value.
    - `by_keyword`: whether the last parameter must be typed with its name, because conventions differ.
    """

    name: str
    called: str
    parameters: dict[str, int]
    valid: Callable[..., Expr]
    rank: int = 0
    by_keyword: bool = False
    alternative: Alternative | None = None

    def shape(self, sizes: Shape) -> Shape:
        return sizes[:1] * self.rank


def _probability(p: Expr) -> Expr:
    return all_of((p >= 0, p <= 1))


def _edge_probabilities(matrix: Expr, size: Expr) -> Expr:
    taken = matrix.free | size.free
    i, j = fresh("_i", taken), fresh("_j", taken)
    return for_all((Loop(i, ZERO, size, TRUE), Loop(j, i + 1, size, TRUE)), _probability(Index(matrix, (i, j))))


_TABLE = (
    Law("Bernoulli", "Bernoulli", {"p": 0}, _probability),
    Law("Poisson", "Poisson", {"rate": 0}, lambda rate: rate > 0),
    Law("Uniform", "Uniform", {"a": 0, "b": 0}, lambda a, b: a < b),
    Law("Beta", "Beta", {"a": 0, "b": 0}, lambda a, b: all_of((a > 0, b > 0))),
    Law(
        "Normal",
        "Normal",
        {"m": 0, "var": 0},
        lambda _, var: var > 0,
        by_keyword=True,
        alternative=Alternative("sd", lambda sd: sd**2),
    ),
    Law(
        "Gamma",
        "Gamma",
        {"a": 0, "rate": 0},
        lambda a, rate: all_of((a > 0, rate > 0)),
        by_keyword=True,
        alternative=Alternative("scale", lambda scale: 1 / scale),
    ),
    Law("Categorical", "Categorical", {"phi": 1}, lambda phi, _: all_of((phi >= 0, eq(MatrixOp("sum", (phi,)), 1)))),
    Law("Dirichlet", "Dirichlet", {"alpha": 1}, lambda alpha, _: alpha > 0, rank=1),
    Law(
        "MultivariateNormal",
        "Normal",
        {"m": 1, "cov": 2},
        lambda _, cov, size: Member(cov, "positive_definite", (size,)),
        rank=1,
        by_keyword=True,
    ),
    Law("Graph", "Graph", {"P": 2}, _edge_probabilities, rank=2),
)

LAWS: dict[str, Law] = {law.name: law for law in _TABLE}
