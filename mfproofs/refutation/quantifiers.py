"""A claim about all real numbers, as one about a free name, at whose value a counterexample can be confirmed."""

from dataclasses import replace
from functools import reduce

from mfproofs.language.shapes import scoped
from mfproofs.refutation.unknowns import has_unknowns
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import rebind
from mfproofs.terms.tree import Expr, ForAll, Member, Variable, all_of, implies


def without_quantifiers(problem: Problem) -> Problem:
    """An equivalent problem, in which the quantifiers around the whole claim have become free names.

    A function that is declared and never called is left out.
    """
    if not has_unknowns(problem):
        return problem
    declarations = [each for each in problem.assumptions if isinstance(each, Member) and each.space == "functions"]
    claim, assumptions = problem.claim, tuple(each for each in problem.assumptions if each not in declarations)
    tests = list[Expr]()
    while isinstance(claim, ForAll):
        taken = all_of((claim, *tests, *assumptions, *problem.inferred)).free | problem.random.keys()
        variables, claim = rebind(claim.variables, claim.body, taken)
        facts = [fact for variable in variables for fact in variable.facts]
        # An assumption that is undefined only excludes a point, while a loop's test that is undefined fails the claim.
        assumptions += tuple(
            fact for variable in variables for fact in variable.facts[:1] if _is_domain(fact, variable)
        )
        problem = reduce(scoped, variables, problem)
        tests += (fact for fact in facts if fact not in assumptions)
    claim = implies(all_of(tests), claim) if tests else claim
    ranks = {**problem.ranks, **{name: len(shape) for name, shape in problem.shapes.items()}}
    return replace(problem, claim=claim, assumptions=assumptions, ranks=ranks)


def _is_domain(fact: Expr, variable: Variable) -> bool:
    return isinstance(fact, Member) and fact.element is variable.index and fact.space != "range"
