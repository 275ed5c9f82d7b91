"""A counterexample at two points, told as one to the equation with `const` that they stand for."""

from dataclasses import replace

from mfproofs.language.second_point import SecondPoint
from mfproofs.language.text import to_text
from mfproofs.refutation.record import Refutation
from mfproofs.terms.constancy import UpToConstant
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import conjuncts, is_call


def of_constant(refutation: Refutation, problem: Problem) -> Refutation:
    """The refutation of `at_two_points(problem)`, in the terms of the problem itself."""
    parts = conjuncts(problem.claim)
    equation = next((part for part in parts if isinstance(part, UpToConstant)), None)
    if not equation or refutation.link in parts:
        return refutation
    names = SecondPoint(problem, equation.varying).names
    second = ", ".join(f"{name.name} in place of {to_text(part)}" for part, name in names.items())
    if len(refutation.values) != 2:
        note = f"The second point has {second}. {refutation.note}"
    elif equation.op == "+":
        here, there = refutation.values
        note = f"The left side less the right is {here} at this point, but {there} with {second}."
    elif all(is_call(side, "sign") for side in refutation.link.children):
        note = "The sides have different signs at this point, so neither is a positive multiple of the other."
    else:
        note = f"The ratio of the sides at this point is not what it is with {second}."
    return replace(refutation, link=equation, values=(), note=note)
