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
from mfproofs.terms.tree import ONE, ZERO, Call, Diff, Div, Expr, If, Moment, Named, Num, Pow, all_of

MAY_NOT_EXIST = (Moment, Conditional, Derivative, Diff, Product, *ANALYTIC)


def taken_to_exist(problem: Problem) -> list[Expr]:
    """The means, integrals, series, derivatives and extremes that are written and hold an unknown.

    A probability is left out, since it always exists, unless its event may be undefined for an unknown's sake.
    """
    if not problem.unknowns:
        return []
    found, seen, waiting = list[Expr](), set[Expr](), [all_of((problem.claim, *problem.assumptions))]
    while waiting:
        if (node := waiting.pop()) in seen or node.free.isdisjoint(problem.unknowns):
            continue
        seen.add(node)
        if isinstance(node, MAY_NOT_EXIST) and not _is_probability(node, problem):
            found.append(node)
        parts = node.term.children if isinstance(node, Differentiable) else node.children
        waiting += (node.body,) if isinstance(node, Named) else reversed(parts)
    return found


def _is_probability(node: Expr, problem: Problem) -> bool:
    match node:
        case Moment("E", (If(event, then, otherwise),)) if (then, otherwise) == (ONE, ZERO):
            return all(problem.unknowns.isdisjoint(_restricted(part).free) for part in event.walk())
    return False


def _restricted(node: Expr) -> Expr:
    """The operand, if any, at some values of which a node may be undefined."""
    match node:
        case Div(_, denominator):
            return denominator
        case Pow(_, Num(power)) if power.denominator == 1 and power >= 0:
            return ZERO
        case Pow(base, _):
            return base
        case Call(name) if name not in ("abs", "exp", "max", "min"):
            return node
    return ZERO
