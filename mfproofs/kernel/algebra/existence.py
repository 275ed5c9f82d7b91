"""What is taken to exist: each term of analysis that a problem writes, if its body holds an unknown."""

from mfproofs.terms.analysis import ANALYTIC, Exists
from mfproofs.terms.functionals import Derivative
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, And, Expr, Fold, ForAll, Or, all_of


def is_taken_to_exist(term: Expr, problem: Problem) -> bool:
    if isinstance(term, Derivative):
        return True
    return isinstance(term, ANALYTIC) and not problem.unknowns.isdisjoint(term.body.free & term.free)


def still_to_show(condition: Expr, problem: Problem) -> Expr:
    """A condition of the problem's claim, with all that is taken to exist in it put as true.

    `Exists` stands in a condition only as a demand, so the two are equivalent where those terms exist.
    """
    if isinstance(condition, Exists):
        return TRUE if is_taken_to_exist(condition.term, problem) else condition
    if Exists not in condition.kinds:
        return condition
    match rest := condition.map(lambda part: still_to_show(part, problem)):
        case And(parts):
            return all_of(parts)
        case Or((*_, last)) | Fold("all", _, last) | ForAll(_, last) if last is TRUE:
            return TRUE
    return rest
