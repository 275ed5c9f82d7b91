"""What a typed problem takes to exist, for a reader.

>>> from mfproofs.language.reader import read
>>> from mfproofs.language.text import to_text
>>> problem = read("P(X >= a) <= E(X)/a", ["X >= 0", "a > 0"], random={"X": "any"})
>>> [to_text(term) for term in taken_to_exist(problem)]
['E(X)']
"""

from mfproofs.terms.analysis import ANALYTIC, Product
from mfproofs.terms.functionals import Derivative, Differentiable
from mfproofs.terms.probability import Conditional
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import ONE, ZERO, Diff, Expr, If, Moment, Named, all_of

MAY_NOT_EXIST = (Moment, Conditional, Derivative, Diff, Product, *ANALYTIC)


def taken_to_exist(problem: Problem) -> list[Expr]:
    """The means, integrals, series, derivatives and extremes that are written and hold an unknown.

    A probability is left out, since it always exists.
    """
    if not problem.unknowns:
        return []
    found, seen, waiting = list[Expr](), set[Expr](), [all_of((problem.claim, *problem.assumptions))]
    while waiting:
        if (node := waiting.pop()) in seen or node.free.isdisjoint(problem.unknowns):
            continue
        seen.add(node)
        if isinstance(node, MAY_NOT_EXIST) and not _is_probability(node):
            found.append(node)
        parts = node.term.children if isinstance(node, Differentiable) else node.children
        waiting += (node.body,) if isinstance(node, Named) else reversed(parts)
    return found


def _is_probability(node: Expr) -> bool:
    match node:
        case Moment("E", (If(_, then, otherwise),)):
            return (then, otherwise) == (ONE, ZERO)
    return False
