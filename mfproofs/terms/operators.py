"""The table of operators: every name that a node may carry, with the sorts of what it takes and gives.

What an operator means is stated in `theories/`, or by the rules that name it. One that is not here is no term.
"""

from enum import Enum
from typing import NamedTuple

from mfproofs.terms.tree import Call, Const, Expr, Fold, MatrixOp, Member, Moment, Rel


class Sort(Enum):
    NUMBER = "a number"
    STATEMENT = "a statement"
    ARRAY = "an array"
    FUNCTION = "a function"


class Signature(NamedTuple):
    """The operator takes `arguments`, and up to `repeats` more of the last sort."""

    arguments: tuple[Sort, ...]
    result: Sort
    repeats: int = 0

    @property
    def counts(self) -> range:
        """The numbers of arguments that it takes."""
        return range(len(self.arguments), len(self.arguments) + self.repeats + 1)

    def takes(self, count: int) -> tuple[Sort, ...] | None:
        """The sorts of so many arguments, if it takes that many."""
        return self.arguments + self.arguments[-1:] * (count - len(self.arguments)) if count in self.counts else None


NUMBER, STATEMENT, ARRAY, FUNCTION = Sort
MOST_AXES = 8
OF_WHOLE_MATRICES = ("det", "inv", "pinv", "rank", "eigmin", "eigmax", "operator_norm")
"""The operators on arrays that are still there once a tree is lowered."""


def _each(names: str, *arguments: Sort, result: Sort = NUMBER, repeats: int = 0) -> dict[str, Signature]:
    return dict.fromkeys(names.split(), Signature(arguments, result, repeats))


OPERATORS: dict[type[Expr], dict[str, Signature]] = {
    Const: _each("pi E EulerGamma oo"),
    Call: {
        **_each("exp expm1 log log1p log2 sqrt abs sign floor ceil", NUMBER),
        **_each("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", NUMBER),
        **_each("erf erfc erfinv ndtr sigmoid logit softplus lambertw zeta", NUMBER),
        **_each("gamma loggamma gammaln digamma factorial", NUMBER),
        **_each("min max delta xlogy polygamma binomial beta besseli besselk gammainc gammaincc", NUMBER, NUMBER),
        **_each("betainc", NUMBER, NUMBER, NUMBER),
    },
    Rel: _each("== != < <= > >=", NUMBER, NUMBER, result=STATEMENT),
    Fold: {
        **_each("sum prod max min", NUMBER),
        **_each("all", STATEMENT, result=STATEMENT),
    },
    MatrixOp: {
        **_each("sum trace norm det logdet rank eigmin eigmax operator_norm", ARRAY),
        **_each("transpose diag inv pinv vec eigenvalues", ARRAY, result=ARRAY),
        **_each("matmul outer kron", ARRAY, ARRAY, result=ARRAY),
        **_each("eye", NUMBER, result=ARRAY),
        **_each("ones", NUMBER, result=ARRAY, repeats=MOST_AXES - 1),
    },
    Moment: {
        **_each("E Var entropy", NUMBER),
        **_each("Cov", NUMBER, NUMBER),
    },
    Member: {
        **_each("integers", NUMBER, result=STATEMENT),
        **_each("range", NUMBER, NUMBER, NUMBER, result=STATEMENT),
        **_each("symmetric positive_definite positive_semidefinite graphs", ARRAY, NUMBER, result=STATEMENT),
        **_each("subsets", ARRAY, NUMBER, NUMBER, result=STATEMENT),
        **_each("simplex", ARRAY, NUMBER, result=STATEMENT, repeats=1),
        **_each("reals", ARRAY, NUMBER, result=STATEMENT, repeats=MOST_AXES - 1),
    },
}
"""For each kind of node, its operators. A fold's argument is its body, and a space's first is its element."""
